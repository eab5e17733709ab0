//! One file, from its path to its part of the output. Nothing is written here.

use std::path::{Path, PathBuf};

use super::Mode;
use super::changes::FileChange;
use crate::config::{FileSettings, Format, has_python_2_statement};
use crate::engine::{self, Choice, Examined, Finding, Fixed, Grade, Job, Previews, Refusal};
use crate::evidence::Seen;
use crate::files::{self, Baseline, DiskSnapshot, Entry, Target, describe};
use crate::fix::Verdict;
use crate::observe::{Evidence, FixedText};
use crate::report::{self, Diagnostic, Palette, Tally};
use crate::semantic::Location;
use crate::syntax::{Parsing, Source};
use crate::system::path_text;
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
    pub target: &'a Target,
    pub bytes: &'a [u8],
    pub examined: &'a Examined<'a>,
    own: &'a FileSettings<'a>,
    note: Option<String>,
}

/// `path` from `folder`, if it lies inside.
pub fn relative<'p>(path: &'p Path, folder: &Path) -> &'p Path {
    match path.strip_prefix(folder) {
        Ok(inside) if !inside.as_os_str().is_empty() => inside,
        _ => path,
    }
}

fn read(target: &Target) -> Result<Vec<u8>, Fault> {
    files::read(&target.path).map_err(|error| Fault::new(describe(&error)))
}

impl<'a> Plan<'a> {
    pub fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        relative(path, self.cwd)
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
        let settings = &target.settings;
        let is_stub = target.path.extension().is_some_and(|extension| extension == "pyi");
        let is_notebook = files::is_notebook(&target.path);
        let recall = |text: &str| match self.evidence {
            Some(evidence) => evidence.about(&target.path, text),
            None => Seen::default(),
        };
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
            let own = settings.for_file(&target.path, bytes, is_notebook);
            let job = Job {
                settings: &own.rules,
                project_rules: settings.project_rules(),
                selected: &own.selected,
                keeps_imports: is_stub || target.path.ends_with("__init__.py"),
                is_notebook: is_notebook && !own.is_python_2(),
                parsing: self.parsing,
                location: Location { project: &self.snapshot.project, path: &target.path },
            };
            // Python 2 may not even have an outline, so it is examined as an empty file.
            let code: &[u8] = if own.is_python_2() { b"" } else { bytes };
            let mut examined = engine::examine(code, known, &job, recall)?;
            let shown = self.shown(&target.path);
            let mut note = own.python_2_note(shown);
            // A hook names its files, and would repeat this on each commit.
            if !self.named_folders.is_empty() || settings.is_on(|layer| layer.show_skipped) {
                note = note.or_else(|| own.too_new_note());
            }
            if let Some(language) = examined.document.other_language() {
                note = Some(format!(
                    "{}: its language is {language}, so left alone",
                    path_text(shown)
                ));
            }
            if !examined.findings.is_empty() && has_python_2_statement(&examined.document.source) {
                examined.findings.clear();
                note =
                    Some(format!("{}: has a Python 2 statement, so left alone", path_text(shown)));
            }
            then(File { plan: self, target, bytes, examined: &examined, own: &own, note })
        };
        engine::contain(work).map_err(Fault::from)?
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
            Mode::Diff | Mode::Fix => self.examined.fix(),
            Mode::Check if self.plan.format == Some(Format::Lintrunner) => self.fix_reported(),
            _ => Ok(self.examined.fix_nothing()),
        }
    }

    /// lintrunner takes a fix for a complaint, so those that the baseline hides are left out.
    fn fix_reported(&self) -> Result<Fixed, Refusal> {
        let hidden = self.baselined(&self.examined.fix_nothing(), &mut Tally::default());
        self.examined.fix_chosen(|origin, finding| {
            let is_hidden = origin.is_some_and(|index| hidden[index]);
            Choice::fix_if(finding.grade.is_wanted(self.examined.job.settings) && !is_hidden)
        })
    }

    /// Counts what was fixed, and reports what remains.
    pub fn conclude(&self, fixed: Fixed) -> Outcome {
        let mut outcome = Outcome { warnings: self.examined.warnings(), ..Outcome::default() };
        outcome.tally.files = 1;
        outcome.note.clone_from(&self.note);
        outcome.guessed_target = self.own.target.guess();
        outcome.tally.stale_evidence = usize::from(self.has_stale_evidence());
        let remaining = self.remaining(&fixed, &mut outcome.tally);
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

    /// The findings to report, in the order of their places in the original text.
    fn remaining<'f>(&self, fixed: &'f Fixed, tally: &mut Tally) -> Vec<(&'f Finding, Span)> {
        let hidden = self.baselined(fixed, tally);
        let mut remaining = Vec::new();
        for ((finding, place), is_hidden) in fixed.rewritten.remaining.iter().zip(hidden) {
            if !is_hidden && self.is_shown(finding) {
                remaining.push((finding, *place));
            }
        }
        remaining.sort_by_key(|(finding, place)| (place.start, finding.rule));
        remaining
    }

    fn fixed_findings(&self, fixed: &Fixed) -> Vec<&Finding> {
        let indices = fixed.rewritten.fixed.iter();
        let mut findings: Vec<_> = indices.map(|&index| &self.examined.findings[index]).collect();
        findings.sort_by_key(|finding| finding.site.span.start);
        findings
    }

    fn count(&self, fixed: &Fixed, remaining: &[(&Finding, Span)], tally: &mut Tally) {
        let job = self.examined.job;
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
        let mut previews = Previews::new(self.examined.source_after(fixed), self.examined.job, all);
        if format == Format::Full && self.plan.mode == Mode::Check && !remaining.is_empty() {
            previews.combine(self.examined);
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
        report::lintrunner_messages(&self.target.path, &offered, &remaining, self.bytes, new)
    }

    pub fn diagnostic<'d>(
        &'d self,
        finding: &'d Finding,
        span: Span,
        previews: &'d Previews<'d>,
    ) -> Diagnostic<'d> {
        Diagnostic {
            path: relative(&self.target.path, self.plan.report_root),
            rule: self.examined.job.rule_name(finding.rule),
            finding,
            document: &self.examined.document,
            span,
            previews,
        }
    }

    pub fn is_shown(&self, finding: &Finding) -> bool {
        let settings = &self.target.settings;
        match finding.site.verdict {
            Verdict::Safe(_) | Verdict::Manual(_) => true,
            Verdict::Unsafe(..) => !settings.hides_unsafe_findings,
            Verdict::Skipped(_) => settings.is_on(|layer| layer.show_skipped),
        }
    }
}
