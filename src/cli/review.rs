//! `--review`: asks about each fix, in the manner of `git add -p`.

use std::collections::{BTreeMap, BTreeSet};

use super::changes;
use super::console::Console;
use super::process::{File, Outcome, Plan};
use super::prompt::{Prompt, Reply};
use crate::engine::{self, Choice, Finding, Previews, Refusal};
use crate::files::Target;
use crate::fix::{Doubts, Fact};
use crate::report::{self, describe_fault};
use crate::rules::RuleId;
use crate::system::interrupt;
use crate::text::{Fault, Span};

/// What `a` accepts at once: a rule, and the whole set of doubted facts.
type Group = (String, BTreeSet<Fact>);

/// The answers about one file.
struct Answers {
    /// The content that they were given for.
    bytes: Vec<u8>,
    /// Each site that is not to be left, as it was shown.
    by_site: BTreeMap<(RuleId, Span), (Choice, Finding)>,
}

struct Reviewer<'a> {
    console: &'a Console,
    prompt: Prompt<'a>,
    position: usize,
    total: usize,
    accepted: BTreeSet<Group>,
    has_quit: bool,
    /// Since the snapshot was taken, we have waited for an answer, and files may have been saved.
    has_waited: bool,
}

/// `outcomes` come from checking each target. They stay as they are for the files not reached.
pub fn review(plan: &Plan, targets: &[Target], outcomes: &mut [Outcome], console: &Console) {
    let mut reviewer = Reviewer {
        console,
        prompt: Prompt::new(console),
        position: 0,
        total: outcomes.iter().map(|outcome| outcome.tally.offered()).sum(),
        accepted: BTreeSet::new(),
        has_quit: false,
        has_waited: false,
    };
    let mut fresh = None;
    for (target, outcome) in targets.iter().zip(outcomes) {
        if reviewer.is_done() {
            break;
        }
        if outcome.tally.offered() == 0 {
            continue;
        }
        let asking = Plan { snapshot: fresh.as_ref().unwrap_or(plan.snapshot), ..*plan };
        let answers = asking.examine(target, |file| Ok(reviewer.ask_about(&file)));
        if answers.as_ref().is_ok_and(|answers| answers.by_site.is_empty()) {
            continue;
        }
        if std::mem::take(&mut reviewer.has_waited) {
            fresh = Some(plan.snapshot.afresh());
        }
        let writing = Plan { snapshot: fresh.as_ref().unwrap_or(plan.snapshot), ..*plan };
        let decided = answers
            .and_then(|answers| writing.examine(target, |file| answers.apply(&file, console)));
        *outcome = decided.unwrap_or_else(Outcome::failed);
        changes::save(plan, target, outcome, console);
    }
}

impl Answers {
    /// `file` has been examined again. An answer only counts if its question is still the same.
    fn apply(&self, file: &File, console: &Console) -> Result<Outcome, Refusal> {
        if file.bytes != self.bytes {
            let message = "not written: the file changed after it was read; run again";
            return Err(Fault::new(message).into());
        }
        let mut unused: BTreeSet<_> = self.by_site.keys().copied().collect();
        let mut choices = Vec::new();
        for finding in &file.checked.examined.findings {
            let site = (finding.rule, finding.site.span);
            let choice = match self.by_site.get(&site) {
                Some((Choice::Fix, shown)) => Choice::fix_if(is_as_shown(finding, shown)),
                Some((choice, _)) => *choice,
                None => Choice::Leave,
            };
            if choice != Choice::Leave {
                unused.remove(&site);
            }
            choices.push(choice);
        }
        for (_, span) in unused {
            let place = file.checked.examined.document.position(span.start);
            let fault =
                Fault::at(place, "left alone, because a change in another file bears on it");
            console.warn(&describe_fault(file.plan.shown(&file.checked.target.path), &fault));
        }
        let choose = |origin: Option<usize>, finding: &Finding| match origin {
            Some(index) if finding.offered_fix().is_some() => choices[index],
            _ => Choice::Leave,
        };
        Ok(file.conclude(file.checked.examined.fix_chosen(choose)?))
    }
}

/// Whether the fix is the one that was shown, and has gained no doubt since.
fn is_as_shown(finding: &Finding, shown: &Finding) -> bool {
    let (Some(fix), Some(shown_fix)) = (finding.offered_fix(), shown.offered_fix()) else {
        return false;
    };
    let edits = fix.changes.iter().map(|change| &change.edit);
    let shown_edits = shown_fix.changes.iter().map(|change| &change.edit);
    edits.eq(shown_edits) && doubted_facts(finding).is_subset(&doubted_facts(shown))
}

fn doubted_facts(finding: &Finding) -> BTreeSet<Fact> {
    finding.site.verdict.doubts().map(Doubts::facts).unwrap_or_default()
}

impl Reviewer<'_> {
    /// What `a` accepted stays accepted after `q`, but Ctrl-C stops everything.
    fn is_done(&self) -> bool {
        interrupt::was_interrupted() || (self.has_quit && self.accepted.is_empty())
    }

    fn ask_about(&mut self, file: &File) -> Answers {
        let (job, findings) = (file.checked.examined.job, &file.checked.examined.findings);
        let source = &file.checked.examined.document.source;
        let previews = Previews::new(source, job, findings);
        let analysis = job.analysis(source);
        let mut queue: Vec<_> = findings.iter().collect();
        queue.retain(|finding| file.checked.is_shown(finding) && finding.offered_fix().is_some());
        queue.sort_by_key(|finding| finding.site.span.start);
        let mut by_site = BTreeMap::new();
        let palette = self.console.out;
        for finding in queue {
            if self.is_done() {
                break;
            }
            let describe = || {
                let diagnostic = file.diagnostic(finding, finding.site.span, &previews);
                report::for_review(&diagnostic, &engine::definitions(&analysis, finding), palette)
            };
            let group = (job.rule_name(finding.rule).to_owned(), doubted_facts(finding));
            let choice = self.decide(group, describe);
            if choice != Choice::Leave {
                by_site.insert((finding.rule, finding.site.span), (choice, finding.clone()));
            }
        }
        Answers { bytes: file.bytes.to_vec(), by_site }
    }

    fn decide(&mut self, group: Group, describe: impl FnOnce() -> String) -> Choice {
        self.position += 1;
        if self.accepted.contains(&group) {
            return Choice::Fix;
        }
        if self.has_quit {
            return Choice::Leave;
        }
        let (_, facts) = &group;
        let noun = if facts.is_empty() { "fix" } else { "unsafe fix" };
        let question = format!("({}/{}) Apply this {noun}", self.position, self.total);
        self.has_waited = true;
        match self.prompt.ask(&describe(), &question) {
            Reply::Yes => Choice::Fix,
            Reply::No => Choice::Leave,
            Reply::Ignore => Choice::Ignore,
            Reply::All => {
                self.accepted.insert(group);
                Choice::Fix
            }
            Reply::Quit => {
                self.has_quit = true;
                Choice::Leave
            }
        }
    }
}
