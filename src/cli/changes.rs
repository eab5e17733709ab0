//! Carries out what was decided. `--fix` and `--diff` differ only here.

use std::path::{Path, PathBuf};

use super::console::Console;
use super::process::{Outcome, Plan};
use super::schedule::Scheduler;
use crate::config::Error;
use crate::files::{self, Target, describe};
use crate::report;
use crate::system::{path_text, real, relative};
use crate::text::Fault;

/// A file's content as it was read, and as it should be.
pub struct FileChange {
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// Writes one file's change. If that fails, so does the outcome.
pub fn save(plan: &Plan, target: &Target, outcome: &mut Outcome, console: &Console) {
    let Some(change) = outcome.change.take() else {
        return;
    };
    let on_wait = || console.waiting_for(plan.shown(&target.path));
    if let Err(error) = files::replace(&target.path, &change.old, &change.new, &on_wait) {
        *outcome = Outcome::failed(Fault::new(format!("not written: {}", describe(&error))));
    }
}

pub fn save_all(
    plan: &Plan,
    targets: &[Target],
    outcomes: &mut [Outcome],
    scheduler: &Scheduler,
    console: &Console,
) {
    let changed = changed(targets, outcomes).collect();
    scheduler.for_each(changed, |(target, outcome)| save(plan, target, outcome, console));
}

/// Turns each change into its part of one patch. Returns a note if that applies in another folder.
pub fn render_patch(
    plan: &Plan,
    targets: &[Target],
    outcomes: &mut [Outcome],
    scheduler: &Scheduler,
) -> Result<Option<String>, Error> {
    let with_real_path = |(target, outcome)| (patched_path(plan, target), outcome);
    let changed: Vec<_> = changed(targets, outcomes).map(with_real_path).collect();
    let roots = changed.iter().map(|(path, _)| natural_root(plan, path));
    let Some(root) = roots.reduce(|a, b| common_folder(&a, &b)) else {
        return Ok(None);
    };
    if root.as_os_str().is_empty() {
        let message = "one patch cannot change files on several drives; run --diff for each drive";
        return Err(Error(message.to_owned()));
    }
    scheduler.for_each(changed, |(path, outcome)| {
        if let Some(FileChange { old, new }) = outcome.change.take() {
            outcome.output = report::patch(relative(&path, &root), &old, &new, plan.palette);
        }
    });
    Ok((root != plan.cwd).then(|| format!("apply the patch in {}", path_text(&root))))
}

fn changed<'a>(
    targets: &'a [Target],
    outcomes: &'a mut [Outcome],
) -> impl Iterator<Item = (&'a Target, &'a mut Outcome)> {
    targets.iter().zip(outcomes).filter(|(_, outcome)| outcome.change.is_some())
}

/// git cannot patch through a symlink.
fn patched_path(plan: &Plan, target: &Target) -> PathBuf {
    if plan.stdin.is_some() { target.path.clone() } else { real(&target.path) }
}

/// Where a patch of this file alone would apply: git takes no path that leaves its folder.
fn natural_root(plan: &Plan, path: &Path) -> PathBuf {
    if path.starts_with(plan.cwd) {
        return plan.cwd.to_owned();
    }
    let project = files::project_root(path, plan.cwd, plan.named_folders);
    common_folder(&project, path)
}

fn common_folder(a: &Path, b: &Path) -> PathBuf {
    let shared = a.components().zip(b.components()).take_while(|(a, b)| a == b);
    shared.map(|(part, _)| part).collect()
}
