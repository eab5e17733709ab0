//! A run's use of baselines: loading them, hiding what they record, and writing one.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::Mode;
use super::args::Args;
use super::console::Console;
use super::process::{File, Outcome, Plan};
use crate::check::Comparison;
use crate::config::Error;
use crate::engine::Fixed;
use crate::files::{self, Baseline, Discovery, Entry, Target, describe};
use crate::report::{Tally, count};
use crate::system::{absolute, interrupt, path_text, relative};

/// The baselines that the settings name, or the one to write.
pub fn load(
    args: &Args,
    mode: Mode,
    cwd: &Path,
    discovery: &Discovery,
) -> Result<Vec<Baseline>, Error> {
    let complain =
        |path: &Path, cause: String| Error(format!("{}: {cause}", path_text(relative(path, cwd))));
    if let Some(path) = &args.write_baseline {
        let path = absolute(cwd, path);
        let earlier = Baseline::load_to_overwrite(&path);
        let earlier = earlier.and_then(|earlier| refuse_losses(earlier, discovery));
        return Ok(vec![earlier.map_err(|cause| complain(&path, cause))?]);
    }
    // A review is there to work through what a baseline hides.
    if mode == Mode::Review {
        return Ok(Vec::new());
    }
    let paths = discovery.targets.iter().filter_map(|target| target.settings.baseline());
    let load = |path| Baseline::load(path).map_err(|cause| complain(path, cause));
    BTreeSet::from_iter(paths).into_iter().map(load).collect()
}

/// An entry that cannot be read may be about any file, so only a run over them all may replace it.
fn refuse_losses(baseline: Baseline, discovery: &Discovery) -> Result<Baseline, String> {
    if baseline.has_losses && !baseline.is_within(&discovery.folders) {
        return Err(
            "the baseline is damaged, and this run does not cover the entries that would be \
                    lost; restore it, or run --write-baseline on the whole project"
                .to_owned(),
        );
    }
    Ok(baseline)
}

/// Replaces the entries that this run covered, and keeps the rest. Returns the closing line.
pub fn write(
    plan: &Plan,
    discovery: &Discovery,
    outcomes: Vec<Outcome>,
    console: &Console,
) -> Result<String, Error> {
    let path = &plan.baselines[0].path;
    let mut written = 0;
    // The file is read afresh, since another run may have written it while this one worked.
    let revise = |old: &[u8]| {
        let earlier = Baseline::recover(path, old);
        let earlier = earlier.and_then(|earlier| refuse_losses(earlier, discovery));
        let mut baseline = earlier.map_err(io::Error::other)?;
        for (target, outcome) in discovery.targets.iter().zip(&outcomes) {
            if outcome.refusal.is_none() {
                let key = baseline.key(&target.path);
                baseline.record(key, &outcome.entries, |rule| has_run(target, rule));
            }
        }
        let entries = baseline.entries();
        written = entries.len();
        Ok(Baseline::text_of(&entries)?.into_bytes())
    };
    let name = path_text(plan.shown(path));
    interrupt::exit_on_interrupt();
    files::update(path, &|| console.waiting_for(plan.shown(path)), revise).map_err(|error| {
        Error(format!("{name}: cannot write the baseline: {}", describe(&error)))
    })?;
    Ok(format!("Recorded {} in {name}; --baseline {name} hides them.", count(written, "finding")))
}

/// If a rule has not run on a file, nothing is known of its findings there.
fn has_run(target: &Target, rule: &str) -> bool {
    let selected = target.settings.for_file(&target.path, b"", false).selected;
    let mut rules = target.settings.rule_names().zip(selected.iter());
    rules.any(|(name, &is_selected)| is_selected && name == rule)
}

impl File<'_> {
    pub fn entries_to_record(&self, fixed: &Fixed) -> Vec<Entry> {
        self.checked.entries(&self.plan.baselines[0], fixed).1
    }

    fn own_baseline(&self) -> Option<&Baseline> {
        if self.plan.mode == Mode::WriteBaseline {
            return None;
        }
        let path = self.checked.target.settings.baseline()?;
        self.plan.baselines.iter().find(|baseline| baseline.path == path)
    }

    /// Which of the remaining findings the baseline hides. It counts them, and its stale entries.
    pub fn baselined(&self, fixed: &Fixed, tally: &mut Tally) -> Comparison {
        let comparison = self.checked.compare(self.own_baseline(), fixed);
        tally.baselined += comparison.is_hidden.iter().filter(|&&is_hidden| is_hidden).count();
        // A patch has fixed nothing yet.
        if self.plan.mode != Mode::Diff {
            let rules = comparison.unmatched_rules.iter();
            tally.stale = rules.filter(|rule| has_run(self.checked.target, rule)).count();
        }
        comparison
    }
}
