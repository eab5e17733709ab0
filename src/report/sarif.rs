//! SARIF 2.1.0, with the fields that GitHub's code scanning requires.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::machine::{doubts, flattened};
use super::{Diagnostic, json_text};
use crate::system::path_bytes;
use crate::text::{Edit, Position};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// GitHub's limit is 1,024 characters, and escaping may double them.
const LONGEST_DESCRIPTION: usize = 500;

/// Everything before the array of results. `rules` pairs names with summaries.
pub(super) fn opening(rules: &[(String, String)]) -> String {
    let rules: Vec<_> = rules.iter().map(|(name, summary)| rule(name, summary)).collect();
    let driver = json!({"name": "pathfix", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let tool = json_text(&json!({"driver": driver}));
    let run = format!(r#"{{"tool":{tool},"columnKind":"unicodeCodePoints","results":"#);
    format!(r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{run}"#)
}

pub(super) const CLOSING: &str = "}]}";

fn rule(name: &str, summary: &str) -> Value {
    let mut description: String = summary.chars().take(LONGEST_DESCRIPTION).collect();
    if description.trim().is_empty() {
        description = name.to_owned();
    }
    json!({
        "id": name,
        "shortDescription": message(&description),
        "fullDescription": message(&description),
        "help": message(&format!("{summary}\n\nRun `pathfix --explain {name}` to read more.")),
    })
}

/// In a message, `{0}` is a placeholder (section 3.11.5) and `[a](b)` is a link (3.11.6).
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn region(start: Position, end: Position) -> Value {
    json!({
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}

fn artifact(path: &Path) -> Value {
    let uri = percent_encode(&path_bytes(path), RESERVED).to_string();
    if path.is_absolute() {
        json!({"uri": format!("file:///{}", uri.trim_start_matches('/'))})
    } else {
        json!({"uri": uri, "uriBaseId": "%SRCROOT%"})
    }
}

pub(super) fn result((diagnostic, identity): (&Diagnostic, String)) -> Value {
    let (start, end, description) = flattened(diagnostic);
    let artifact = artifact(diagnostic.path);
    let location = json!({"artifactLocation": artifact, "region": region(start, end)});
    let mut result = json!({
        "ruleId": diagnostic.rule,
        "level": if diagnostic.is_skipped() { "note" } else { "warning" },
        "message": message(&description),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"pathfix/v1": identity},
        "properties": {
            "safety": diagnostic.safety(),
            "doubts": doubts(diagnostic),
            "evidence": diagnostic.finding.grade.evidence(),
        },
    });
    // The positions in a notebook's cells are not those of its JSON.
    if diagnostic.start().cell.is_some() {
        return result;
    }
    let edits = diagnostic.edits();
    if !edits.is_empty() {
        let replacements: Vec<_> = edits.iter().map(|edit| replacement(diagnostic, edit)).collect();
        let change = json!({"artifactLocation": artifact, "replacements": replacements});
        result["fixes"] =
            json!([{"description": message(&description), "artifactChanges": [change]}]);
    }
    result
}

fn replacement(diagnostic: &Diagnostic, edit: &Edit) -> Value {
    let start = diagnostic.edit_position(edit.span.start);
    let end = diagnostic.edit_position(edit.span.end);
    json!({"deletedRegion": region(start, end), "insertedContent": {"text": edit.text}})
}
