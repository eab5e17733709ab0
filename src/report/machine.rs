//! JSON, GitHub annotations and GitLab code quality. These formats are promises: only add to them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use super::{Diagnostic, printable};
use crate::engine::fingerprint;
use crate::fix::Layout;
use crate::syntax::StatementId;
use crate::system::path_text;
use crate::text::{Edit, Position};

pub(super) fn json(diagnostic: &Diagnostic) -> Value {
    let (start, end) = (diagnostic.start(), diagnostic.end());
    let edit = |edit: &Edit| {
        let (start, end) =
            (diagnostic.edit_position(edit.span.start), diagnostic.edit_position(edit.span.end));
        json!({
            "cell": start.cell,
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
            "text": edit.text,
        })
    };
    json!({
        "path": path_text(diagnostic.path),
        "cell": start.cell,
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
        "rule": diagnostic.rule,
        "message": diagnostic.finding.site.message,
        "safety": diagnostic.safety(),
        "reason": diagnostic.reason(),
        "doubts": doubts(diagnostic),
        "evidence": diagnostic.finding.grade.evidence(),
        "replacement": replacement(diagnostic),
        "edits": diagnostic.edits().iter().map(edit).collect::<Vec<_>>(),
    })
}

pub(super) fn doubts(diagnostic: &Diagnostic) -> Value {
    let doubts = diagnostic.doubts();
    doubts.map(|doubt| json!({"name": doubt.fact.name(), "text": doubt.text})).collect()
}

/// The new code for the site itself, before wrapping and without imports or edits elsewhere.
fn replacement(diagnostic: &Diagnostic) -> Option<String> {
    let site = diagnostic.finding.site.span;
    let fix = diagnostic.finding.offered_fix()?;
    if let Some(statement) = fix.imports.statements().next() {
        return import_in_place(diagnostic, statement);
    }
    let changes = &fix.changes;
    let mut whole_lines = changes.iter().filter(|change| change.layout == Layout::Verbatim);
    if whole_lines.any(|change| change.edit.span.covers(site)) {
        return None;
    }
    let changes = changes.iter().filter(|change| change.layout != Layout::Verbatim);
    let edits: Vec<_> = changes
        .map(|change| &change.edit)
        .filter(|edit| edit.span.start <= site.end && site.start <= edit.span.end)
        .collect();
    let region = edits.iter().fold(site, |region, edit| region.join(edit.span));
    Some(crate::text::apply(diagnostic.source().text(), region, edits))
}

/// An import that moves to another line, or is merged with others, has no new code in its old place.
fn import_in_place(diagnostic: &Diagnostic, statement: StatementId) -> Option<String> {
    let source = diagnostic.source();
    let edits = diagnostic.previews.alone(diagnostic.finding);
    let edit = edits.iter().find(|edit| edit.span.covers(source[statement].span()))?;
    let comment = source.trailing_comment(statement).map_or("", |comment| comment.text);
    let code = edit.text.trim().trim_end_matches(comment).trim_end();
    (!code.is_empty() && !code.contains('\n')).then(|| code.to_owned())
}

/// A notebook's lines mean nothing to a tool that shows its JSON, so the cell goes in the text.
pub(super) fn flattened(diagnostic: &Diagnostic) -> (Position, Position, String) {
    let (start, end) = (diagnostic.start(), diagnostic.end());
    let top = Position { cell: None, line: 1, column: 1 };
    match start.cell {
        Some(cell) => {
            (top, top, format!("cell {cell}, line {}: {}", start.line, diagnostic.description()))
        }
        None => (start, end, diagnostic.description()),
    }
}

pub(super) fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| {
        printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let (start, end, message) = flattened(diagnostic);
    let level = if diagnostic.is_skipped() { "notice" } else { "error" };
    // GitHub rejects columns on an annotation that spans lines.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        String::new()
    };
    let (title, file) = (
        property(&format!("pathfix ({})", diagnostic.rule)),
        property(&path_text(diagnostic.path)),
    );
    format!(
        "::{level} title={title},file={file},line={},endLine={}{columns}::{}\n",
        start.line,
        end.line,
        data(&message)
    )
}

/// What a service tracks each of a file's findings by. It is unique, and does not depend on the line.
pub(super) fn identities(diagnostics: &[Diagnostic]) -> Vec<String> {
    let mut copies = FxHashMap::<_, usize>::default();
    let identity = |diagnostic: &Diagnostic| {
        let place = FxBuildHasher.hash_one((&path_text(diagnostic.path), diagnostic.rule));
        let code = fingerprint(diagnostic.source(), diagnostic.finding.site.span);
        let copy = copies.entry((place, code)).and_modify(|count| *count += 1).or_default();
        format!("{place:016x}{code:016x}{copy:x}")
    };
    diagnostics.iter().map(identity).collect()
}

pub(super) fn gitlab((diagnostic, identity): (&Diagnostic, String)) -> Value {
    let (start, end, message) = flattened(diagnostic);
    json!({
        "description": message,
        "check_name": diagnostic.rule,
        "fingerprint": identity,
        "severity": if diagnostic.is_skipped() { "info" } else { "minor" },
        "location": {
            "path": path_text(diagnostic.path),
            "lines": {"begin": start.line, "end": end.line},
        },
    })
}
