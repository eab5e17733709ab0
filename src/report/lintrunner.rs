//! Messages for lintrunner: one JSON object on each line, and at most one replacement for each file.

use std::path::Path;

use serde_json::{Value, json};

use super::machine::flattened;
use super::{Diagnostic, json_text};
use crate::system::path_text;
use crate::text::{Fault, Position};

fn message(
    path: &Path,
    position: Option<Position>,
    severity: &str,
    name: &str,
    description: &str,
) -> Value {
    json!({
        "path": path_text(path),
        "line": position.map(|position| position.line),
        "char": position.map(|position| position.column),
        "code": "PATHFIX",
        "severity": severity,
        "name": name,
        "description": description,
        "original": null,
        "replacement": null,
    })
}

/// One message that carries all that would be `fixed`, then one for each finding that would remain.
/// lintrunner takes only UTF-8, so for another encoding nothing is carried.
pub fn lintrunner_messages(
    path: &Path,
    fixed: &[Diagnostic],
    remaining: &[Diagnostic],
    old: &[u8],
    new: Option<&[u8]>,
) -> String {
    let mut messages = Vec::new();
    if let Some(first) = fixed.first() {
        let line = |diagnostic: &Diagnostic| {
            let start = diagnostic.start();
            let cell = start.cell.map(|cell| format!("cell {cell}, ")).unwrap_or_default();
            format!("{cell}line {}: {} ({})", start.line, diagnostic.description(), diagnostic.rule)
        };
        let mut all = message(
            path,
            Some(flattened(first).0),
            "warning",
            first.rule,
            &fixed.iter().map(line).collect::<Vec<_>>().join("\n"),
        );
        if let (Ok(old), Some(Ok(new))) = (str::from_utf8(old), new.map(str::from_utf8)) {
            (all["original"], all["replacement"]) = (old.into(), new.into());
        }
        messages.push(all);
    }
    for diagnostic in remaining {
        let (start, _, description) = flattened(diagnostic);
        messages.push(message(path, Some(start), "advice", diagnostic.rule, &description));
    }
    messages.iter().map(|message| json_text(message) + "\n").collect()
}

pub fn lintrunner_fault(path: &Path, fault: &Fault) -> String {
    let position = fault.position.filter(|position| position.cell.is_none());
    json_text(&message(path, position, "error", "cannot-process", &fault.message)) + "\n"
}
