//! A run's use of baselines: loading them, hiding what they record, and writing one.

use std::collections::BTreeSet;
use std::path::Path;

use super::Mode;
use super::args::Args;
use super::process::{Examined, Outcome};
use crate::config::Error;
use crate::engine::{Finding, Rewritten, fingerprint};
use crate::files::{Baseline, Discovery, Entry, Unreadable, absolute, describe, path_text};
use crate::report::{Tally, count};
use crate::semantic::Module;

/// The baselines that the settings name, or the one to write.
pub fn load(
    args: &Args,
    mode: Mode,
    cwd: &Path,
    discovery: &Discovery,
) -> Result<Vec<Baseline>, Error> {
    let complain = |path: &Path, cause: String| {
        Error(format!("{}: {cause}", path_text(path.strip_prefix(cwd).unwrap_or(path))))
    };
    if let Some(path) = args.write_baseline.as_ref().map(|path| absolute(cwd, path)) {
        return match Baseline::load(&path) {
            Ok(earlier) => Ok(vec![earlier]),
            Err(Unreadable::Newer(cause)) => Err(complain(&path, cause)),
            Err(_) if !Baseline::may_overwrite(&path) => Err(complain(
                &path,
                "this file is not a baseline, so it was not overwritten".to_owned(),
            )),
            Err(Unreadable::Other(_)) => Ok(vec![Baseline::empty(&path)]),
        };
    }
    let paths: BTreeSet<_> = discovery
        .targets
        .iter()
        .filter_map(|target| target.settings.baseline())
        .filter(|_| mode != Mode::Review)
        .collect();
    let load = |path| {
        Baseline::load(path)
            .map_err(|(Unreadable::Newer(cause) | Unreadable::Other(cause))| complain(path, cause))
    };
    paths.into_iter().map(load).collect()
}

/// Entries for files outside the named paths are kept.
pub fn write(
    baseline: &mut Baseline,
    cwd: &Path,
    discovery: &Discovery,
    outcomes: Vec<Outcome>,
) -> Result<String, Error> {
    let present = discovery.targets.iter().map(|target| baseline.key(&target.path)).collect();
    baseline.forget_others(&discovery.folders, &present);
    for (target, outcome) in
        discovery.targets.iter().zip(outcomes).filter(|(_, outcome)| outcome.fault.is_none())
    {
        baseline.record(baseline.key(&target.path), outcome.entries);
    }
    let name = path_text(baseline.path.strip_prefix(cwd).unwrap_or(&baseline.path));
    let written = baseline.save().map_err(|error| {
        Error(format!("{name}: cannot write the baseline: {}", describe(&error)))
    })?;
    Ok(format!("Recorded {} in {name}; --baseline {name} hides them.", count(written, "finding")))
}

impl Examined<'_> {
    /// The file's findings, and its earlier entries for rules that did not run.
    pub fn entries_to_record(&self, rewritten: &Rewritten) -> Vec<Entry> {
        let baseline = &self.plan.baselines[0];
        let key = baseline.key(&self.target.path);
        let (_, earlier) = baseline.compare(&key, &[]);
        let kept = earlier.into_iter().filter(|entry| self.was_left_out(&entry.rule)).cloned();
        self.entries(&key, rewritten).into_iter().map(|(_, entry)| entry).chain(kept).collect()
    }

    /// Whether a rule exists but did not run, so that nothing is known of its findings.
    fn was_left_out(&self, rule: &str) -> bool {
        self.target
            .settings
            .rule_names()
            .zip(self.job.selected)
            .any(|(name, selected)| name == rule && !selected)
    }

    /// A baseline entry for each remaining finding that has a fix, with its index.
    fn entries(&self, key: &str, rewritten: &Rewritten) -> Vec<(usize, Entry)> {
        let source = rewritten.source.as_ref().unwrap_or(&self.document.source);
        let module = Module::new(source, self.job.settings.target, &[]);
        let entry = |finding: &Finding| {
            let own =
                source.statement_before(finding.site.span.start).and_then(|id| source[id].scope);
            let mut scopes: Vec<_> = std::iter::successors(own, |&id| source[id].scope)
                .filter_map(|id| module.defined_name(id))
                .collect();
            scopes.reverse();
            let (rule, code) = (
                self.job.rule_name(finding.rule).to_owned(),
                fingerprint(source, finding.site.span),
            );
            Entry {
                path: key.to_owned(),
                rule,
                fingerprint: format!("{code:016x}"),
                scope: scopes.join("."),
            }
        };
        let fixable = rewritten
            .remaining
            .iter()
            .enumerate()
            .filter(|(_, (finding, _))| finding.site.verdict.fix().is_some());
        fixable.map(|(index, (finding, _))| (index, entry(finding))).collect()
    }

    /// Which of the remaining findings the baseline hides. A review is there to work through them.
    pub fn baselined(&self, rewritten: &Rewritten, tally: &mut Tally) -> Vec<bool> {
        let mut hidden = vec![false; rewritten.remaining.len()];
        let own = self
            .target
            .settings
            .baseline()
            .filter(|_| !matches!(self.plan.mode, Mode::Review | Mode::WriteBaseline));
        if let Some(baseline) =
            self.plan.baselines.iter().find(|baseline| Some(baseline.path.as_path()) == own)
        {
            let key = baseline.key(&self.target.path);
            let (indices, entries): (Vec<_>, Vec<_>) =
                self.entries(&key, rewritten).into_iter().unzip();
            let (is_recorded, unmatched) = baseline.compare(&key, &entries);
            indices
                .into_iter()
                .zip(is_recorded)
                .for_each(|(index, is_recorded)| hidden[index] = is_recorded);

            tally.baselined = hidden.iter().filter(|&&is_hidden| is_hidden).count();
            // A patch has fixed nothing yet.
            tally.stale = unmatched
                .iter()
                .filter(|entry| self.plan.mode != Mode::Diff && !self.was_left_out(&entry.rule))
                .count();
        }
        hidden
    }
}
