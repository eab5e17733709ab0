//! SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::machine::{doubts, flattened};
use super::{Diagnostic, json_text};
use crate::text::{Edit, Position};

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Everything before the array of results.
pub(super) fn opening(rules: &[(String, String)]) -> String {
    let rules: Vec<_> = rules
        .iter()
        .map(|(name, summary)| json!({"id": name, "shortDescription": {"text": summary}}))
        .collect();
    let tool = json!({"driver": {"name": "pathfix", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    format!(
        r#"{{"$schema":"{schema}","version":"2.1.0","runs":[{{"tool":{},"columnKind":"unicodeCodePoints","results":"#,
        json_text(&tool)
    )
}

pub(super) const CLOSING: &str = "}]}";

fn region(start: Position, end: Position) -> Value {
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

pub(super) fn result(diagnostic: &Diagnostic) -> Value {
    let (start, end, message) = flattened(diagnostic);
    let bytes = diagnostic
        .path
        .as_os_str()
        .as_encoded_bytes()
        .iter()
        .map(|&byte| if cfg!(windows) && byte == b'\\' { b'/' } else { byte });
    let scheme = if diagnostic.path.is_absolute() { "file://" } else { "" };
    let artifact =
        json!({"uri": format!("{scheme}{}", percent_encode(&bytes.collect::<Vec<_>>(), RESERVED))});
    let mut result = json!({
        "ruleId": diagnostic.rule,
        "level": if diagnostic.safety() == "skipped" { "note" } else { "warning" },
        "message": {"text": message},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region(start, end)}}],
        "properties": {
            "safety": diagnostic.safety(),
            "doubts": doubts(diagnostic),
            "evidence": diagnostic.finding.grade.evidence(),
        },
    });
    let replacement = |edit: &Edit| {
        let deleted = region(
            diagnostic.edit_position(edit.span.start),
            diagnostic.edit_position(edit.span.end),
        );
        json!({"deletedRegion": deleted, "insertedContent": {"text": edit.text}})
    };
    let replacements: Vec<_> = diagnostic.edits().iter().map(replacement).collect();
    if !replacements.is_empty() && diagnostic.start().cell.is_none() {
        result["fixes"] = json!([{"description": {"text": message}, "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}]}]);
    }
    result
}
