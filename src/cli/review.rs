//! `--review`: asks about each fix, in the manner of `git add -p`.

use std::collections::BTreeSet;
use std::io::{BufRead, IsTerminal};
use std::sync::mpsc;

use super::console::Console;
use super::process::{Examined, Outcome, Plan};
use super::schedule::Scheduler;
use crate::engine::{self, Failure, suppression_fix};
use crate::files::Target;
use crate::fix::{Doubts, Fact, Verdict};
use crate::report;

const HELP: &str = "\
y - apply this fix
n - leave this site as it is
a - apply this fix and the rest with this rule and these doubts
i - write a comment that ignores this site from now on
q - quit; the fixes accepted so far are saved
? - show this help
";

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Yes,
    No,
    Ignore,
}

struct Reviewer<'a> {
    console: &'a Console,
    position: usize,
    total: usize,
    /// The rules and sets of doubts that `a` has accepted.
    accepted: BTreeSet<(String, BTreeSet<Fact>)>,
    has_quit: bool,
    /// `None` is the end of input, or Ctrl-C.
    replies: mpsc::Receiver<Option<Vec<u8>>>,
}

/// `found` is the outcome of checking each target; it stands for the files that are not reached.
pub fn review(
    plan: &Plan,
    targets: &[Target],
    mut found: Vec<Outcome>,
    scheduler: &Scheduler,
    console: &Console,
) -> Vec<Outcome> {
    let total = found.iter().map(|outcome| outcome.tally.findings()).sum();
    let mut reviewer = Reviewer {
        console,
        position: 0,
        total,
        accepted: BTreeSet::new(),
        has_quit: false,
        replies: replies(),
    };
    for (index, (target, outcome)) in targets.iter().zip(&mut found).enumerate() {
        // What `a` accepted stays accepted after `q`.
        if outcome.tally.findings() > 0 && !(reviewer.has_quit && reviewer.accepted.is_empty()) {
            *outcome =
                plan.examine(target, &scheduler.callers(index), |file| reviewer.review_file(file));
        }
    }
    found
}

/// The lines of standard input. They are read on another thread so that Ctrl-C can act as `q`.
fn replies() -> mpsc::Receiver<Option<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(16);
    let interrupter = sender.clone();
    crate::files::on_interrupt(move || _ = interrupter.try_send(None));
    std::thread::spawn(move || {
        let lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
        _ = lines.map(Some).chain([None]).try_for_each(|line| sender.send(line));
    });
    receiver
}

impl Reviewer<'_> {
    fn review_file(&mut self, mut file: Examined) -> Result<Outcome, Failure> {
        let source = &file.document.source;
        let is_asked = |&index: &usize| {
            file.is_shown(&file.findings[index])
                && file.findings[index].site.verdict.fix().is_some()
        };
        let mut queue: Vec<_> = (0..file.findings.len()).filter(is_asked).collect();
        queue.sort_by_key(|&index| file.findings[index].site.span.start);
        let mut answers = vec![Answer::No; file.findings.len()];
        for index in queue {
            answers[index] = self.decide(&file, index);
        }
        for (finding, _) in
            file.findings.iter_mut().zip(&answers).filter(|(_, answer)| **answer == Answer::Ignore)
        {
            finding.site.verdict = Verdict::Safe(suppression_fix(
                source,
                finding.site.span,
                file.job.rule_name(finding.rule),
            ));
        }
        // An ignored finding is only ever applied as the comment that took the place of its fix.
        let is_wanted = |origin: Option<usize>, finding: &engine::Finding| match origin
            .map(|index| answers[index])
        {
            Some(Answer::Ignore) => finding.site.verdict.fix().is_some_and(|fix| {
                fix.changes.iter().all(|change| change.layout == crate::fix::Layout::Verbatim)
            }),
            answer => answer == Some(Answer::Yes),
        };
        let mut rewritten = engine::rewrite(source, &file.findings, file.job, is_wanted)?;
        rewritten.fixed.retain(|&index| answers[index] == Answer::Yes);
        if file.job.callers.has_unanswered() {
            return Ok(Outcome::failed(crate::text::Fault::new(
                "not written: the file changed after it was read; run again",
            )));
        }
        Ok(file.conclude(&rewritten))
    }

    fn decide(&mut self, file: &Examined, index: usize) -> Answer {
        let finding = &file.findings[index];
        let group = (
            file.job.rule_name(finding.rule).to_owned(),
            finding.site.verdict.doubts().map(Doubts::facts).unwrap_or_default(),
        );
        self.position += 1;
        if self.accepted.contains(&group) {
            return Answer::Yes;
        } else if self.has_quit {
            return Answer::No;
        }
        let palette = self.console.out;
        self.show(
            report::full(&file.diagnostic(finding, finding.site.span), palette)
                .trim_end_matches('\n'),
        );
        loop {
            let safety = if !group.1.is_empty() { "unsafe fix" } else { "fix" };
            self.show(&format!(
                "\n{}",
                palette.bold(format!(
                    "({}/{}) Apply this {safety} [y,n,a,i,q,?]? ",
                    self.position, self.total
                ))
            ));
            let reply = self.read_reply();
            let answer = match reply.as_str() {
                "y" | "yes" => Answer::Yes,
                "n" | "no" => Answer::No,
                "i" => Answer::Ignore,
                "a" => {
                    self.accepted.insert(group);
                    Answer::Yes
                }
                "q" => {
                    self.has_quit = true;
                    Answer::No
                }
                _ => {
                    self.show(HELP.trim_end());
                    continue;
                }
            };
            self.show("\n");
            return answer;
        }
    }

    /// The end of input counts as `q`. A scripted answer is echoed, as a terminal would.
    fn read_reply(&mut self) -> String {
        let line = if self.has_quit { None } else { self.replies.recv().ok().flatten() };
        let reply = line
            .as_ref()
            .map_or("q".to_owned(), |line| String::from_utf8_lossy(line).trim().to_lowercase());
        if line.is_none() || !std::io::stdin().is_terminal() {
            self.show(&format!("{}\n", report::printable(&reply)));
        }
        reply
    }

    fn show(&mut self, text: &str) {
        self.has_quit |= self.console.print([text.as_bytes()]).is_err();
    }
}
