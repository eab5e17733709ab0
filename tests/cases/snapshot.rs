//! The pinned verdicts and diffs in testdata/snapshots/: one file for each suite.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use libtest_mimic::Failed;
use similar::{ChangeTag, TextDiff};

use crate::case::{Case, Expectation, Files, PROGRAM, Suite, file_stems, testdata};
use crate::check::Outcome;
use crate::support::{is_set, with_lf};

const BLESS: &str = "PATHFIX_BLESS";

pub fn render(case: &Case, outcome: &Outcome) -> String {
    let mut text: String = outcome.report.lines().map(verdict).collect();
    if text.is_empty() {
        text += "no findings\n";
    }
    // A layout case spells out its own result.
    let is_layout = matches!(case.expectation, Expectation::Layout(_));
    if !is_layout && outcome.safe.files != case.files {
        text += "with --fix:\n";
        text += &changes(&case.files, &outcome.safe.files);
    }
    if outcome.with_unsafe.files != outcome.safe.files {
        text += "further, with --unsafe-fixes:\n";
        text += &changes(&outcome.safe.files, &outcome.with_unsafe.files);
    }
    text
}

/// Shortens `case.py:2:12: RULE MESSAGE (unsafe: REASON)` to `2:12 RULE unsafe: REASON`.
fn verdict(finding: &str) -> String {
    let Some((place, rest)) = finding.split_once(": ") else {
        return format!("{finding}\n");
    };
    let place = place.strip_prefix("case.py:").unwrap_or(place);
    let (rule, description) = rest.split_once(' ').unwrap_or((rest, ""));
    let verdict = match description.find(" (unsafe").or_else(|| description.find(" (skipped")) {
        Some(start) => {
            let verdict = &description[start + " (".len()..];
            verdict.strip_suffix(')').unwrap_or(verdict)
        }
        None => "safe",
    };
    format!("{place} {rule} {verdict}\n")
}

/// The lines that differ, each with its number on its own side.
pub fn changes(before: &Files, after: &Files) -> String {
    let mut text = String::new();
    for (name, new) in after {
        let old = &before[name];
        if old != new && (name != PROGRAM || after.len() > 1) {
            _ = writeln!(text, "in {name}");
        }
        for change in TextDiff::from_lines(old, new).iter_all_changes() {
            let (sign, index) = match change.tag() {
                ChangeTag::Equal => continue,
                ChangeTag::Delete => ('-', change.old_index()),
                ChangeTag::Insert => ('+', change.new_index()),
            };
            let number = index.unwrap() + 1;
            let line = format!("{number:3} {sign} {}", change.value());
            // Editors strip trailing blanks, so mark the rare line that has some.
            let end = if change.value().ends_with(" \n") { " [blank at end]" } else { "" };
            _ = writeln!(text, "{}{end}", line.trim_end());
        }
    }
    text
}

/// One snapshot file. Tests share it, so it is locked from reading to writing.
struct Stored {
    path: PathBuf,
    /// Each case's name and snapshot.
    entries: Vec<(String, String)>,
    _lock: MutexGuard<'static, ()>,
}

impl Stored {
    fn read(suite: &str) -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        let lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        let path = testdata().join(format!("snapshots/{suite}.snap"));
        let text = format!("\n{}", with_lf(&std::fs::read_to_string(&path).unwrap_or_default()));
        let mut entries = Vec::new();
        for entry in text.split("\n#### ").skip(1) {
            let (name, snapshot) = entry.split_once('\n').unwrap_or((entry, ""));
            entries.push((name.to_owned(), snapshot.to_owned()));
        }
        Self { path, entries, _lock: lock }
    }

    /// Writes the entries in the order of the suite's cases.
    fn write(mut self, suite: &Suite) {
        let place = |name: &str| suite.cases.iter().position(|case| case.name == name);
        self.entries.sort_by_cached_key(|(name, _)| place(name));
        let block = |(name, snapshot): &(String, String)| format!("#### {name}\n{snapshot}");
        let blocks: Vec<_> = self.entries.iter().map(block).collect();
        std::fs::write(&self.path, blocks.join("\n")).unwrap();
    }
}

pub fn check(suite: &Suite, case: &Case, actual: &str) -> Result<(), Failed> {
    let mut stored = Stored::read(&suite.name);
    let entry = stored.entries.iter().find(|(name, _)| *name == case.name);
    let pinned = entry.map(|(_, snapshot)| snapshot.as_str());
    if pinned == Some(actual) {
        return Ok(());
    }
    if is_set(BLESS) {
        stored.entries.retain(|(name, _)| *name != case.name);
        stored.entries.push((case.name.clone(), actual.to_owned()));
        stored.write(suite);
        return Ok(());
    }
    let Some(pinned) = pinned else {
        return Err(format!("it has no snapshot; {BLESS}=1 records this one:\n{actual}").into());
    };
    let diff = TextDiff::from_lines(pinned, actual).unified_diff().to_string();
    Err(format!("the snapshot differs; if the change is right, set {BLESS}=1:\n{diff}").into())
}

/// Every snapshot belongs to a case. Blessing deletes those that do not.
pub fn check_orphans(suites: &[Arc<Suite>]) -> Result<(), Failed> {
    let mut orphans = Vec::new();
    for file in file_stems(&testdata().join("snapshots"), ".snap") {
        let mut stored = Stored::read(&file);
        let Some(suite) = suites.iter().find(|suite| suite.name == file) else {
            orphans.push(format!("{file}.snap"));
            if is_set(BLESS) {
                std::fs::remove_file(&stored.path)?;
            }
            continue;
        };
        // Each case claims one entry, so a second copy is an orphan too.
        let mut unclaimed: Vec<_> = suite.cases.iter().map(|case| &case.name).collect();
        stored.entries.retain(|(name, _)| {
            let place = unclaimed.iter().position(|case| *case == name);
            match place {
                Some(place) => _ = unclaimed.remove(place),
                None => orphans.push(format!("{file}::{name}")),
            }
            place.is_some()
        });
        if is_set(BLESS) {
            stored.write(suite);
        }
    }
    if orphans.is_empty() || is_set(BLESS) {
        return Ok(());
    }
    Err(format!("these snapshots have no case; {BLESS}=1 deletes them: {orphans:#?}").into())
}
