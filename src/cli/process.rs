//! One file, from its bytes to its part of the output.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Mode;
use crate::config::Format;
use crate::engine::{self, Document, Failure, Finding, Grade, Job, Rewritten};
use crate::files::{self, Baseline, Entry, Target, describe};
use crate::fix::Verdict;
use crate::report::{self, Diagnostic, Palette, Tally};
use crate::rules::RULES;
use crate::semantic::Callers;
use crate::syntax::Parsing;
use crate::text::{Fault, Span};

/// What is the same for every file of a run.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub mode: Mode,
    pub cwd: &'a Path,
    /// `None` if findings are only counted.
    pub format: Option<Format>,
    pub palette: Palette,
    pub parsing: Parsing,
    pub baselines: &'a [Baseline],
    /// The content of the one target, if it came from standard input.
    pub stdin: Option<&'a [u8]>,
    pub named_folders: &'a [PathBuf],
}

#[derive(Default)]
pub struct Outcome {
    pub output: Vec<u8>,
    pub tally: Tally,
    pub fault: Option<Fault>,
    /// They do not change the exit status.
    pub warnings: Vec<Fault>,
    /// A project rule does not settle, so no file may be written.
    pub is_unsettled: bool,
    /// The fixed content of standard input.
    pub fixed_input: Option<Vec<u8>>,
    /// For `--write-baseline`.
    pub entries: Vec<Entry>,
}

impl Outcome {
    pub fn failed(fault: Fault) -> Self {
        let mut outcome = Self { fault: Some(fault), ..Self::default() };
        outcome.tally.failed = 1;
        outcome
    }
}

/// A file that has been read and examined.
pub struct Examined<'a> {
    pub plan: &'a Plan<'a>,
    pub target: &'a Target,
    pub bytes: &'a [u8],
    pub document: &'a Document,
    pub job: &'a Job<'a>,
    pub findings: Vec<Finding>,
}

impl<'a> Plan<'a> {
    pub fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.cwd)
            .ok()
            .filter(|relative| !relative.as_os_str().is_empty())
            .unwrap_or(path)
    }

    /// The folder that a file's patch applies in: git takes no path that leaves it.
    pub fn patch_root(&self, path: &Path) -> PathBuf {
        if path.starts_with(self.cwd) {
            self.cwd.to_owned()
        } else {
            files::project_root(path, self.cwd, self.named_folders)
        }
    }

    pub fn read(&self, target: &Target) -> Result<Cow<'a, [u8]>, Fault> {
        match self.stdin {
            Some(bytes) => Ok(bytes.into()),
            None => files::read(&target.path, target.size)
                .map(Cow::from)
                .map_err(|error| Fault::new(describe(&error))),
        }
    }

    /// Reads a file, finds its sites and hands them to `finish`. Whatever goes wrong fails this file only.
    pub fn examine(
        &self,
        target: &Target,
        callers: &Callers,
        finish: impl FnOnce(Examined) -> Result<Outcome, Failure>,
    ) -> Outcome {
        let work = || {
            let bytes = self.read(target)?;
            let document = Document::open(&bytes, files::is_notebook(&target.path), self.parsing)?;
            let settings = &target.settings;
            let job = Job {
                settings: &settings.rules,
                project_rules: settings.project_rules(),
                selected: &settings.selected_for(&target.path),
                keeps_imports: target.path.ends_with("__init__.py")
                    || target.path.extension().is_some_and(|extension| extension == "pyi"),
                callers,
            };
            let examined = |findings| Examined {
                plan: self,
                target,
                bytes: &bytes,
                document: &document,
                job: &job,
                findings,
            };
            Ok(engine::find(&document.source, &job).map(examined).and_then(finish).unwrap_or_else(
                |failure| {
                    let is_unsettled = matches!(failure, Failure::Unsettled(_));
                    Outcome { is_unsettled, ..Outcome::failed(document.explain(failure)) }
                },
            ))
        };
        engine::contain(work)
            .map_err(Fault::from)
            .and_then(|outcome| outcome)
            .unwrap_or_else(Outcome::failed)
    }

    pub fn process(&self, target: &Target, callers: &Callers) -> Outcome {
        self.examine(target, callers, |file| file.finish())
    }
}

impl Examined<'_> {
    fn finish(&self) -> Result<Outcome, Failure> {
        let mode = self.plan.mode;
        let wants_text =
            matches!(mode, Mode::Diff | Mode::Fix) || self.plan.format == Some(Format::Lintrunner);
        let is_wanted = |_, finding: &Finding| finding.grade.is_wanted(self.job.settings);
        if self.job.callers.has_unanswered() {
            // It will be examined again once the project has been searched.
            return Ok(Outcome::default());
        } else if self.findings.iter().any(|finding| finding.rule >= RULES.len()) {
            // Every mode refuses a rule that never settles, and only applying it can tell.
            engine::rewrite(&self.document.source, &self.findings, self.job, |_, finding| {
                finding.rule >= RULES.len()
            })?;
        }
        let as_found = || Rewritten::unchanged(&self.findings);
        let rewritten = match mode {
            Mode::Check if wants_text => {
                let hidden = self.baselined(&as_found(), &mut Tally::default());
                engine::rewrite(
                    &self.document.source,
                    &self.findings,
                    self.job,
                    |origin, finding| {
                        is_wanted(origin, finding) && !origin.is_some_and(|index| hidden[index])
                    },
                )?
            }
            _ if wants_text => {
                engine::rewrite(&self.document.source, &self.findings, self.job, is_wanted)?
            }
            _ => as_found(),
        };
        Ok(self.conclude(&rewritten))
    }

    /// Saves or prints the new text, and reports what remains.
    pub fn conclude(&self, rewritten: &Rewritten) -> Outcome {
        let new_bytes = match rewritten
            .source
            .as_ref()
            .map(|source| self.document.bytes_with(source.text()))
            .transpose()
        {
            Ok(new_bytes) => new_bytes,
            Err(fault) => return Outcome::failed(fault),
        };
        let mut outcome = Outcome::default();
        match (self.plan.mode, &new_bytes) {
            _ if self.job.callers.has_unanswered() => return outcome,
            (Mode::Diff, Some(new)) => {
                // git cannot patch through a symlink.
                let real =
                    self.target.path.canonicalize().ok().filter(|real| {
                        real.starts_with(self.plan.cwd) && self.plan.stdin.is_none()
                    });
                let path = real.as_ref().unwrap_or(&self.target.path);
                outcome.output = report::patch(
                    path.strip_prefix(self.plan.patch_root(path)).unwrap_or(path),
                    self.bytes,
                    new,
                    self.plan.palette,
                );
            }
            (Mode::Fix, Some(new)) if self.plan.stdin.is_some() => {
                outcome.fixed_input = Some(new.clone())
            }
            (Mode::Fix | Mode::Review, Some(new)) => {
                if let Err(error) = files::replace(&self.target.path, self.bytes, new) {
                    return Outcome::failed(Fault::new(format!(
                        "not written: {}",
                        describe(&error)
                    )));
                }
            }
            (Mode::WriteBaseline, _) => outcome.entries = self.entries_to_record(rewritten),
            _ => {}
        }
        for (offset, message) in engine::misspelt_suppressions(&self.document.source, self.job) {
            outcome.warnings.push(Fault::at(self.document.position(offset), message));
        }
        let tally = &mut outcome.tally;
        tally.files = 1;
        let hidden = self.baselined(rewritten, tally);
        let source = rewritten.source.as_ref().unwrap_or(&self.document.source);
        let visible = rewritten
            .remaining
            .iter()
            .zip(hidden)
            .filter(|((finding, _), is_hidden)| !is_hidden && self.is_shown(finding));
        let mut remaining: Vec<_> = visible
            .map(|((finding, span), _)| Diagnostic { source, ..self.diagnostic(finding, *span) })
            .collect();
        remaining.sort_by_key(|diagnostic| (diagnostic.span.start, diagnostic.finding.rule));
        remaining.iter().for_each(|diagnostic| tally.report(diagnostic.rule, diagnostic.finding));
        let mut fixed: Vec<_> = rewritten
            .fixed
            .iter()
            .map(|&index| self.diagnostic(&self.findings[index], self.findings[index].site.span))
            .collect();
        fixed.sort_by_key(|diagnostic| diagnostic.span.start);
        if self.plan.mode == Mode::Check {
            fixed.iter().for_each(|diagnostic| tally.report(diagnostic.rule, diagnostic.finding));
        } else {
            (tally.fixed, tally.changed_files) = (fixed.len(), usize::from(new_bytes.is_some()));
            tally.fixed_on_trust = fixed
                .iter()
                .filter(|diagnostic| diagnostic.finding.grade == Grade::Assumed)
                .count();
            fixed.clear();
        }
        match self.plan.format {
            Some(Format::Lintrunner) => {
                outcome.output = report::lintrunner_messages(
                    &self.target.path,
                    &fixed,
                    &remaining,
                    self.bytes,
                    new_bytes.as_deref(),
                )
                .into()
            }
            Some(format) => {
                outcome.output = report::render(format, &remaining, self.plan.palette).into()
            }
            None => {}
        }
        outcome.output.shrink_to_fit();
        outcome
    }

    pub fn diagnostic<'d>(&'d self, finding: &'d Finding, span: Span) -> Diagnostic<'d> {
        Diagnostic {
            path: self.plan.shown(&self.target.path),
            rule: self.job.rule_name(finding.rule),
            finding,
            document: self.document,
            span,
            source: &self.document.source,
            line_length: self.job.settings.line_length,
        }
    }

    pub fn is_shown(&self, finding: &Finding) -> bool {
        match finding.site.verdict {
            Verdict::Safe(_) => true,
            Verdict::Unsafe(..) => !self.target.settings.is_on(|layer| layer.safe_only),
            Verdict::Skipped(_) => self.target.settings.is_on(|layer| layer.show_skipped),
        }
    }
}
