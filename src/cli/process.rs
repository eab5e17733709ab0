//! One file, from its path to its part of the output. Nothing is written here.

use std::path::{Path, PathBuf};

use super::Mode;
use super::changes::FileChange;
use crate::check::{Checked, Checker, Contents};
use crate::config::Format;
use crate::engine::{self, Choice, Finding, Fixed, Grade, Previews, Refusal};
use crate::files::{self, Baseline, DiskSnapshot, Entry, Target, describe};
use crate::observe::{Evidence, FixedText};
use crate::report::{self, Diagnostic, Palette, Tally};
use crate::syntax::{Parsing, Source};
use crate::system::relative;
use crate::text::{Fault, Span};

/// What is the same for every file of a run.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub mode: Mode,
    pub cwd: &'a Path,
    /// `None` if findings are only counted.
    pub format: Option<Format>,
    /// The folder that the paths of findings start from.
    pub report_root: &'a Path,
    pub palette: Palette,
    pub parsing: Parsing,
    pub baselines: &'a [Baseline],
    pub evidence: Option<&'a Evidence>,
    /// The content of the one target, if it came from standard input.
    pub stdin: Option<&'a [u8]>,
    pub named_folders: &'a [PathBuf],
    pub snapshot: &'a DiskSnapshot,
}

/// What was decided about one file.
#[derive(Default)]
pub struct Outcome {
    pub output: Vec<u8>,
    pub tally: Tally,
    pub refusal: Option<Refusal>,
    /// They do not change the exit status.
    pub warnings: Vec<Fault>,
    /// Why the file's Python version held rules back.
    pub note: Option<String>,
    /// Which Python was assumed for it and why, if none is declared.
    pub guessed_target: Option<String>,
    /// What `--fix` writes and `--diff` shows.
    pub change: Option<FileChange>,
    /// The evidence about the changed file.
    pub fixed_text: Option<FixedText>,
    /// For `--write-baseline`.
    pub entries: Vec<Entry>,
}

impl Outcome {
    pub fn failed(refusal: impl Into<Refusal>) -> Self {
        let mut outcome = Self { refusal: Some(refusal.into()), ..Self::default() };
        outcome.tally.failed = 1;
        outcome
    }
}

/// A file of this run that has been read and examined.
pub struct File<'a> {
    pub plan: &'a Plan<'a>,
    pub bytes: &'a [u8],
    pub checked: Checked<'a>,
}

fn read(target: &Target) -> Result<Vec<u8>, Fault> {
    files::read(&target.path).map_err(|error| Fault::new(describe(&error)))
}

impl<'a> Plan<'a> {
    pub fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        relative(path, self.cwd)
    }

    pub fn checker(&self) -> Checker<'a> {
        let project = &self.snapshot.project;
        Checker { cwd: self.cwd, project, parsing: self.parsing, evidence: self.evidence }
    }

    /// The file as the analysis of another has read it, unless it may have been edited since: by a
    /// reviewer, or by the command of `--observe`.
    fn source_at_hand(&self, target: &Target) -> Option<&'a Source> {
        if self.stdin.is_some() || self.mode == Mode::Review || self.evidence.is_some() {
            return None;
        }
        self.snapshot.project.store.source_at_hand(&target.path)
    }

    /// Reads a file, finds its sites and hands them to `then`. Whatever goes wrong fails this file only.
    pub fn examine<T>(
        &self,
        target: &Target,
        then: impl FnOnce(File) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let work = || {
            let known = self.source_at_hand(target);
            let contents;
            let bytes = match self.stdin.or(known.map(|source| source.text().as_bytes())) {
                Some(bytes) => bytes,
                None => {
                    contents = read(target)?;
                    &*contents
                }
            };
            let with_plan = |checked: Checked| then(File { plan: self, bytes, checked });
            self.checker().examine(target, Contents::Bytes { bytes, known }, with_plan)
        };
        engine::contain(work)?
    }

    pub fn process(&self, target: &Target) -> Outcome {
        let decide = |file: File| Ok(file.conclude(file.fix()?));
        self.examine(target, decide).unwrap_or_else(Outcome::failed)
    }
}

impl File<'_> {
    /// Makes the fixes that the mode calls for, in memory.
    fn fix(&self) -> Result<Fixed, Refusal> {
        match self.plan.mode {
            Mode::Diff | Mode::Fix => self.checked.examined.fix(),
            Mode::Check if self.plan.format == Some(Format::Lintrunner) => self.fix_reported(),
            _ => Ok(self.checked.examined.fix_nothing()),
        }
    }

    /// lintrunner takes a fix for a complaint, so those that the baseline hides are left out.
    fn fix_reported(&self) -> Result<Fixed, Refusal> {
        let hidden =
            self.baselined(&self.checked.examined.fix_nothing(), &mut Tally::default()).is_hidden;
        self.checked.examined.fix_chosen(|origin, finding| {
            let is_hidden = origin.is_some_and(|index| hidden[index]);
            Choice::fix_if(
                finding.grade.is_wanted(self.checked.examined.job.settings) && !is_hidden,
            )
        })
    }

    /// Counts what was fixed, and reports what remains.
    pub fn conclude(&self, fixed: Fixed) -> Outcome {
        let mut outcome =
            Outcome { warnings: self.checked.examined.warnings(), ..Outcome::default() };
        outcome.tally.files = 1;
        outcome.note = self.note();
        outcome.guessed_target = self.checked.settings.target.guess();
        outcome.tally.stale_evidence = usize::from(self.has_stale_evidence());
        let comparison = self.baselined(&fixed, &mut outcome.tally);
        let remaining = self.checked.reported(&fixed, &comparison);
        self.count(&fixed, &remaining, &mut outcome.tally);
        if let Some(format) = self.plan.format {
            outcome.output = self.render(format, &fixed, &remaining).into_bytes();
            outcome.output.shrink_to_fit();
        }
        match self.plan.mode {
            Mode::Check => {}
            Mode::WriteBaseline => outcome.entries = self.entries_to_record(&fixed),
            Mode::Diff | Mode::Fix | Mode::Review => {
                outcome.fixed_text = self.fixed_text(&fixed.rewritten);
                outcome.change =
                    fixed.bytes.map(|new| FileChange { old: self.bytes.to_vec(), new });
            }
        }
        outcome
    }

    /// Why the file, or some of its rules, were left out.
    fn note(&self) -> Option<String> {
        let Checked { target, settings, note, .. } = &self.checked;
        // A hook names its files, and would repeat this on each commit.
        let tells_of_rules = !self.plan.named_folders.is_empty()
            || target.settings.is_on(|layer| layer.show_skipped);
        if note.is_none() && tells_of_rules { settings.too_new_note() } else { note.clone() }
    }

    fn fixed_findings(&self, fixed: &Fixed) -> Vec<&Finding> {
        let indices = fixed.rewritten.fixed.iter();
        let mut findings: Vec<_> =
            indices.map(|&index| &self.checked.examined.findings[index]).collect();
        findings.sort_by_key(|finding| finding.site.span.start);
        findings
    }

    fn count(&self, fixed: &Fixed, remaining: &[(&Finding, Span)], tally: &mut Tally) {
        let job = self.checked.examined.job;
        for (finding, _) in remaining {
            tally.report(job.rule_name(finding.rule), finding);
        }
        // A check only offers its fixes, so they are still findings.
        let is_offer = self.plan.mode == Mode::Check;
        for finding in self.fixed_findings(fixed) {
            if is_offer {
                tally.report(job.rule_name(finding.rule), finding);
            } else {
                tally.fixed += 1;
                tally.fixed_proved += usize::from(finding.grade == Grade::Proved);
                tally.fixed_confirmed += usize::from(finding.grade == Grade::Confirmed);
                tally.fixed_on_trust += usize::from(finding.grade == Grade::Assumed);
            }
        }
        tally.changed_files = usize::from(!is_offer && fixed.bytes.is_some());
    }

    fn render(&self, format: Format, fixed: &Fixed, remaining: &[(&Finding, Span)]) -> String {
        let all = fixed.rewritten.remaining.iter().map(|(finding, _)| finding);
        let mut previews = Previews::new(
            self.checked.examined.source_after(fixed),
            self.checked.examined.job,
            all,
        );
        if format == Format::Full && self.plan.mode == Mode::Check && !remaining.is_empty() {
            previews.combine(self.checked.examined);
        }
        let diagnostic = |&(finding, place)| self.diagnostic(finding, place, &previews);
        let remaining: Vec<_> = remaining.iter().map(diagnostic).collect();
        if format != Format::Lintrunner {
            return report::render(format, &remaining, self.plan.palette);
        }
        let mut offered = Vec::new();
        if self.plan.mode == Mode::Check {
            for finding in self.fixed_findings(fixed) {
                offered.push(self.diagnostic(finding, finding.site.span, &previews));
            }
        }
        let new = fixed.bytes.as_deref();
        report::lintrunner_messages(
            &self.checked.target.path,
            &offered,
            &remaining,
            self.bytes,
            new,
        )
    }

    pub fn diagnostic<'d>(
        &'d self,
        finding: &'d Finding,
        span: Span,
        previews: &'d Previews<'d>,
    ) -> Diagnostic<'d> {
        Diagnostic {
            path: relative(&self.checked.target.path, self.plan.report_root),
            rule: self.checked.examined.job.rule_name(finding.rule),
            finding,
            document: &self.checked.examined.document,
            span,
            previews,
        }
    }
}
