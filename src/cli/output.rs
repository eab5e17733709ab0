//! Prints what a run found: its failures, its findings and its statistics.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::console::Console;
use super::process::{Outcome, Plan};
use super::{Mode, info};
use crate::config::{Error, Format, Settings};
use crate::files::Discovery;
use crate::report::{self, describe_fault};
use crate::system::{absolute, real};
use crate::text::Fault;

/// Whether a program reads the format and would choke on a table of statistics.
pub fn is_for_a_service(format: Format) -> bool {
    matches!(format, Format::Github | Format::Gitlab | Format::Sarif | Format::Lintrunner)
}

/// The folder that the paths of findings start from. CI services look them up in the repository.
pub fn report_root(format: Option<Format>, cwd: &Path, discovery: &Discovery) -> PathBuf {
    if !matches!(format, Some(Format::Github | Format::Gitlab | Format::Sarif)) {
        return cwd.to_owned();
    }
    let is_repository = |folder: &&Path| folder.join(".git").exists();
    let first_file = discovery.targets.first().map_or(cwd, |target| &target.path);
    let checkout = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"]
        .into_iter()
        .filter_map(|name| std::env::var_os(name).filter(|folder| !folder.is_empty()))
        .map(|folder| real(&absolute(cwd, Path::new(&folder))))
        .find(|folder| first_file.starts_with(folder));
    let checkout = checkout.as_deref();
    // The service's own checkout comes first, since the nearest repository may be a submodule.
    let root = checkout
        .filter(is_repository)
        .or_else(|| cwd.ancestors().find(is_repository).filter(|root| first_file.starts_with(root)))
        .or_else(|| first_file.ancestors().find(is_repository))
        .or(checkout);
    root.unwrap_or(cwd).to_owned()
}

/// Prints each warning and failure, in path order. Returns what lintrunner must be told of them.
pub fn report_faults(
    plan: &Plan,
    discovery: &Discovery,
    outcomes: &[Outcome],
    console: &Console,
) -> String {
    let mut faults = BTreeMap::new();
    for (path, cause) in &discovery.problems {
        faults.insert(path, Fault::new(cause));
    }
    for (target, outcome) in discovery.targets.iter().zip(outcomes) {
        for warning in &outcome.warnings {
            console.warn(&describe_fault(plan.shown(&target.path), warning));
        }
        if let Some(refusal) = &outcome.refusal {
            faults.insert(&target.path, refusal.fault.clone());
        }
    }
    let mut messages = String::new();
    for (path, fault) in faults {
        console.error(&describe_fault(plan.shown(path), &fault));
        if plan.format == Some(Format::Lintrunner) {
            messages += &report::lintrunner_fault(path, &fault);
        }
    }
    messages
}

/// Prints each file's output inside the format's frame, and then `trailer`.
pub fn print(
    plan: &Plan,
    outcomes: &[Outcome],
    trailer: &str,
    all_settings: &[&Settings],
    console: &Console,
) -> Result<(), Error> {
    let outputs = outcomes.iter().map(|outcome| outcome.output.as_slice());
    let outputs: Vec<_> = outputs.filter(|output| !output.is_empty()).collect();
    let [open, separator, close] = match plan.format {
        Some(format) => report::frame(format, || rule_summaries(all_settings), outputs.is_empty()),
        None => Default::default(),
    };
    let mut pieces = vec![open.as_bytes()];
    for (index, output) in outputs.into_iter().enumerate() {
        if index > 0 {
            pieces.push(separator.as_bytes());
        }
        pieces.push(output);
    }
    pieces.extend([close.as_bytes(), trailer.as_bytes()]);

    let (Mode::Fix, Some(input)) = (plan.mode, plan.stdin) else {
        return console.print(pieces);
    };
    // An editor replaces its buffer with standard output, so nothing else may go there.
    for piece in pieces {
        console.say(piece);
    }
    let change = outcomes.first().and_then(|outcome| outcome.change.as_ref());
    console.print([change.map_or(input, |change| &change.new)])
}

fn rule_summaries(all_settings: &[&Settings]) -> Vec<(String, String)> {
    let rules = all_settings.iter().flat_map(|settings| info::rule_summaries(settings));
    BTreeMap::from_iter(rules).into_iter().collect()
}
