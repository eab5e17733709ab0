//! `--review`: asks about each fix, in the manner of `git add -p`.

use std::collections::BTreeSet;

use super::changes;
use super::console::Console;
use super::process::{File, Outcome, Plan};
use super::prompt::{Prompt, Reply};
use crate::engine::{Choice, Finding, Previews, Refusal};
use crate::files::{self, Target};
use crate::fix::{Doubts, Fact};
use crate::report;

/// What `a` accepts at once: a rule, and the whole set of doubted facts.
type Group = (String, BTreeSet<Fact>);

struct Reviewer<'a> {
    console: &'a Console,
    prompt: Prompt<'a>,
    position: usize,
    total: usize,
    accepted: BTreeSet<Group>,
    has_quit: bool,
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
    };
    for (target, outcome) in targets.iter().zip(outcomes) {
        if reviewer.is_done() {
            break;
        }
        if outcome.tally.offered() == 0 {
            continue;
        }
        // A review is slow, and files may be saved meanwhile.
        let snapshot = plan.snapshot.afresh();
        let reviewed = Plan { snapshot: &snapshot, ..*plan }
            .examine(target, |file| reviewer.review_file(&file));
        *outcome = reviewed.unwrap_or_else(Outcome::failed);
        changes::save(plan, target, outcome, console);
    }
}

impl Reviewer<'_> {
    /// What `a` accepted stays accepted after `q`, but Ctrl-C stops everything.
    fn is_done(&self) -> bool {
        files::was_interrupted() || (self.has_quit && self.accepted.is_empty())
    }

    fn review_file(&mut self, file: &File) -> Result<Outcome, Refusal> {
        let choices = self.ask_about(file);
        let choose = |origin: Option<usize>, finding: &Finding| match origin {
            Some(index) if finding.offered_fix().is_some() => choices[index],
            _ => Choice::Leave,
        };
        let fixed = file.examined.fix_chosen(choose)?;
        Ok(file.conclude(fixed))
    }

    /// A choice for each of the file's findings.
    fn ask_about(&mut self, file: &File) -> Vec<Choice> {
        let findings = &file.examined.findings;
        let previews = Previews::new(&file.examined.document.source, file.examined.job, findings);
        let mut queue: Vec<_> = findings.iter().enumerate().collect();
        queue.retain(|(_, finding)| file.is_shown(finding) && finding.offered_fix().is_some());
        queue.sort_by_key(|(_, finding)| finding.site.span.start);
        let mut choices = vec![Choice::Leave; findings.len()];
        for (index, finding) in queue {
            if self.is_done() {
                break;
            }
            choices[index] = self.decide(file, finding, &previews);
        }
        choices
    }

    fn decide<'f>(
        &mut self,
        file: &'f File,
        finding: &'f Finding,
        previews: &'f Previews<'f>,
    ) -> Choice {
        self.position += 1;
        let facts = finding.site.verdict.doubts().map(Doubts::facts).unwrap_or_default();
        let noun = if facts.is_empty() { "fix" } else { "unsafe fix" };
        let group = (file.examined.job.rule_name(finding.rule).to_owned(), facts);
        if self.accepted.contains(&group) {
            return Choice::Fix;
        }
        if self.has_quit {
            return Choice::Leave;
        }
        let diagnostic = file.diagnostic(finding, finding.site.span, previews);
        let description = report::full(&diagnostic, self.console.out);
        let question = format!("({}/{}) Apply this {noun}", self.position, self.total);
        match self.prompt.ask(&description, &question) {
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
