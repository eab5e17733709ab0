//! A verdict rests on what the code means, so another spelling of a case must get the same ones.

use std::collections::BTreeMap;

use libtest_mimic::Failed;
use serde_json::Value;

use crate::case::Case;
use crate::scratch::Scratch;
use crate::support::python;
use crate::{cpython, snapshot};

/// Older versions do not say where the names in an f-string are.
const OLDEST_PYTHON: u32 = 12;

pub fn check(scratch: &Scratch, case: &Case) -> Result<(), Failed> {
    let Some(python) = python(case.minor.max(OLDEST_PYTHON)) else { return Ok(()) };
    let findings = scratch.findings(&case.files);
    let expected = verdicts(&findings);
    let mut failures = String::new();
    let mut programs = case.files.clone();
    // Settings may parse as Python too.
    programs.retain(|name, _| !name.ends_with(".toml") && !name.starts_with('.'));
    for (way, files) in cpython::respell(python, &programs, &site_lines(&findings)) {
        if files == programs {
            continue;
        }
        let found = verdicts(&scratch.findings(&files));
        if found != expected {
            let changes = snapshot::changes(&programs, &files);
            failures += &format!("when {way}, it gets\n{found}instead of\n{expected}{changes}");
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.into()) }
}

/// What no spelling may change: each site's rule and grade, its doubts, and whether it needs `!s`.
fn verdicts(findings: &[Value]) -> String {
    let verdict = |finding: &Value| {
        let doubts = finding["doubts"].as_array().into_iter().flatten();
        let names: Vec<_> = doubts.filter_map(|doubt| doubt["name"].as_str()).collect();
        let conversions = finding["replacement"].as_str().unwrap_or_default().matches("!s").count();
        let (path, rule, safety) = (&finding["path"], &finding["rule"], &finding["safety"]);
        format!("{path} {rule} {safety} {names:?}, {conversions} with !s\n")
    };
    findings.iter().map(verdict).collect()
}

/// The lines of the sites and of their edits, by path.
fn site_lines(findings: &[Value]) -> BTreeMap<String, Vec<u64>> {
    let mut lines = BTreeMap::<String, Vec<u64>>::new();
    for finding in findings {
        let in_file = lines.entry(finding["path"].as_str().unwrap().to_owned()).or_default();
        for place in finding["edits"].as_array().into_iter().flatten().chain([finding]) {
            in_file.extend(place["line"].as_u64().unwrap()..=place["end_line"].as_u64().unwrap());
        }
    }
    lines
}
