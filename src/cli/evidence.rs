//! `--observe` and `--evidence`: gets the evidence before a run decides, and keeps it afterwards.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::args::Args;
use super::console::Console;
use super::process::{File, Outcome, Plan};
use super::schedule::Scheduler;
use crate::config::Error;
use crate::engine::{Refusal, Rewritten};
use crate::evidence::Watch;
use crate::files::{self, Target, describe};
use crate::observe::{self, Evidence, Failure, FilePlan, FileResult, FixedText};
use crate::report::count;
use crate::system::{absolute, path_text};

/// What this step needs of a run.
pub struct Observer<'a> {
    pub args: &'a Args,
    /// It has no evidence yet.
    pub plan: Plan<'a>,
    pub targets: &'a [Target],
    pub console: &'a Console,
    pub is_quiet: bool,
}

/// A file that has something to observe: the index of its target, and what a run saw there.
type Observed = (usize, FilePlan, Vec<Watch>);

impl Observer<'_> {
    /// `None` if neither flag is given.
    pub fn gather(&self, scheduler: &Scheduler) -> Result<Option<Evidence>, Error> {
        let file = self.file();
        let Some(command) = &self.args.observe else {
            let load = |file: PathBuf| {
                Evidence::load(&file, &self.root()).map_err(|cause| self.error_in(&file, &cause))
            };
            return file.map(load).transpose();
        };
        let root = self.root();
        let Some(file) = file else {
            let mut evidence = Evidence::empty(&root);
            for (_, plan, watches) in self.observe(command, &root, scheduler)? {
                evidence.merge(&plan, watches);
            }
            return Ok(Some(evidence));
        };
        // A long run must not end in a file that cannot be written.
        Evidence::check_can_add_to(&file).map_err(|cause| self.error_in(&file, &cause))?;
        let observed = self.observe(command, &root, scheduler)?;
        let add = |evidence: &mut Evidence| {
            for (_, plan, watches) in &observed {
                evidence.merge(plan, watches.clone());
            }
            self.foresee_fixes(evidence, &observed, scheduler);
        };
        self.update(&file, add).map(Some)
    }

    /// Makes the evidence file hold for the files that the run has changed.
    pub fn follow_fixes(&self, outcomes: &mut [Outcome]) -> Result<(), Error> {
        let changed = self.targets.iter().zip(outcomes);
        let texts: Vec<_> = changed
            .filter_map(|(target, outcome)| Some((&target.path, outcome.fixed_text.take()?)))
            .collect();
        let Some(file) = self.file() else {
            return Ok(());
        };
        if texts.is_empty() {
            return Ok(());
        }
        let add = |evidence: &mut Evidence| {
            for (path, text) in &texts {
                evidence.add_text(path, text.clone());
            }
        };
        self.update(&file, add).map(drop)
    }

    fn file(&self) -> Option<PathBuf> {
        self.args.evidence.as_ref().map(|path| absolute(self.plan.cwd, path))
    }

    /// The folder from which the evidence names its files.
    fn root(&self) -> PathBuf {
        let root_of =
            |file: &Path| files::project_root(file, self.plan.cwd, self.plan.named_folders);
        // It must not depend on which files are named: the first may lie in a submodule.
        let here = root_of(&self.plan.cwd.join("any.py"));
        match self.targets.first() {
            Some(first) if !first.path.starts_with(&here) => root_of(&first.path),
            _ => here,
        }
    }

    fn error_in(&self, file: &Path, cause: &str) -> Error {
        Error(format!("{}: {cause}", path_text(self.plan.shown(file))))
    }

    fn note(&self, note: &str) {
        if !self.is_quiet {
            self.console.note(note);
        }
    }

    fn observe(
        &self,
        command: &str,
        root: &Path,
        scheduler: &Scheduler,
    ) -> Result<Vec<Observed>, Error> {
        let everything = (0..self.targets.len()).collect();
        let planned = self.examine_each(&self.plan, everything, scheduler, plan_of);
        let (indices, plans): (Vec<_>, Vec<_>) = planned.into_iter().unzip();
        if plans.is_empty() {
            self.note("no site has a doubt that a run can check, so the command was not run");
            return Ok(Vec::new());
        }
        self.note(&format!("running `{command}` with probes in {}", count(plans.len(), "file")));
        let run = match observe::observe(command, &plans, root) {
            Ok(run) => run,
            Err(Failure::Error(message)) => return Err(Error(message)),
            Err(Failure::Interrupted(signal)) => observe::exit_for(signal),
        };
        if let Some(how) = observe::failure_of(run.status) {
            self.console.warn(&format!("the command {how}; what did run is still used"));
        }
        self.warn_of_losses(&indices, &run.files);
        let results = indices.into_iter().zip(plans).zip(run.files);
        Ok(results.map(|((index, plan), result)| (index, plan, result.watches)).collect())
    }

    /// One warning for each cause. `indices` are those of the files' targets.
    fn warn_of_losses(&self, indices: &[usize], files: &[FileResult]) {
        let mut by_cause = BTreeMap::<&str, Vec<&Path>>::new();
        for (&index, file) in indices.iter().zip(files) {
            for cause in &file.losses {
                by_cause.entry(cause).or_default().push(&self.targets[index].path);
            }
        }
        for (cause, paths) in by_cause {
            let mut place = path_text(self.plan.shown(paths[0]));
            if paths.len() > 1 {
                place += &format!(" and {}", count(paths.len() - 1, "other file"));
            }
            self.console
                .warn(&format!("{cause}, so the sites concerned in {place} are not confirmed"));
        }
    }

    /// Adds the texts that the usual commands would make. They may well be run without
    /// `--evidence`, or applied as a patch, and then nothing tells the file of their changes.
    fn foresee_fixes(&self, evidence: &mut Evidence, observed: &[Observed], scheduler: &Scheduler) {
        let plan = Plan { evidence: Some(evidence), ..self.plan };
        let indices = observed.iter().map(|(index, ..)| *index).collect();
        let texts_of = |file: File| {
            let futures = file.checked.examined.likely_fixes()?;
            Ok(Some(
                futures.iter().filter_map(|future| file.fixed_text(future)).collect::<Vec<_>>(),
            ))
        };
        for (index, texts) in self.examine_each(&plan, indices, scheduler, texts_of) {
            for text in texts {
                evidence.add_text(&self.targets[index].path, text);
            }
        }
    }

    /// What `work` makes of some of the targets, in their order. The run itself reports those that fail.
    fn examine_each<T: Send>(
        &self,
        plan: &Plan,
        indices: Vec<usize>,
        scheduler: &Scheduler,
        work: impl Fn(File) -> Result<Option<T>, Refusal> + Sync,
    ) -> Vec<(usize, T)> {
        let (targets, results) = (self.targets, Mutex::new(Vec::new()));
        scheduler.for_each(indices, |index| {
            if let Ok(Some(result)) = plan.examine(&targets[index], &work) {
                results.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
            }
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by_key(|(index, _)| *index);
        results
    }

    /// Reads the file afresh, since another run may have added to it meanwhile.
    fn update(&self, file: &Path, change: impl Fn(&mut Evidence)) -> Result<Evidence, Error> {
        let root = self.root();
        let mut evidence = Evidence::empty(&root);
        let revise = |old: &[u8]| {
            if !old.is_empty() {
                evidence = Evidence::parse(old, &root).map_err(io::Error::other)?;
            }
            change(&mut evidence);
            evidence.to_bytes()
        };
        let on_wait = || self.console.waiting_for(self.plan.shown(file));
        if let Err(error) = files::update(file, &on_wait, revise) {
            let cause = format!("cannot write the evidence: {}", describe(&error));
            return Err(self.error_in(file, &cause));
        }
        Ok(evidence)
    }
}

fn plan_of(file: File) -> Result<Option<FilePlan>, Refusal> {
    // Python runs a notebook's cells, and never its file.
    if file.checked.examined.job.is_notebook || file.checked.examined.findings.is_empty() {
        return Ok(None);
    }
    let findings = file.checked.examined.findings_in_final_form()?;
    let text = file.checked.examined.document.source.text();
    let sites = findings.iter().map(|finding| &finding.site);
    Ok(FilePlan::new(&file.checked.target.path, file.bytes, text, sites))
}

impl File<'_> {
    /// The evidence about the fixed text, if the original had any and has changed.
    pub fn fixed_text(&self, rewritten: &Rewritten) -> Option<FixedText> {
        if self.checked.examined.seen.is_empty() {
            return None;
        }
        let source = rewritten.source.as_ref()?;
        Some(FixedText::new(source.text(), &rewritten.seen))
    }

    /// Whether a run saw another text of this file, which still has something to observe.
    pub fn has_stale_evidence(&self) -> bool {
        let text = self.checked.examined.document.source.text();
        let is_stale = |evidence: &Evidence| evidence.is_stale(&self.checked.target.path, text);
        let findings = self.checked.examined.findings.iter();
        let mut doubts = findings.filter_map(|finding| finding.site.verdict.doubts());
        self.plan.evidence.is_some_and(is_stale)
            && doubts.any(|doubts| doubts.iter().any(|doubt| doubt.is_observable()))
    }
}
