//! The pages of rules and doubts, for the code under the cursor.

use std::collections::BTreeSet;

use lsp_types::{Contents, Hover, MarkupContent, MarkupKind, Position};

use super::buffer::Buffer;
use super::diagnostics::Mark;
use crate::rules::built_in_page;
use crate::text::{Lines, Span};

pub fn hover(buffer: &Buffer, marks: &[Mark], position: Position) -> Option<Hover> {
    let positions = buffer.positions();
    let offset = positions.offset(position);
    let (span, pages) = match name_in_comment(buffer.code(), offset) {
        Some(name) => (name, vec![built_in_page(&buffer.code()[name])?]),
        None => {
            let around = marks.iter().filter(|mark| holds(mark.span, offset));
            let innermost = around.min_by_key(|mark| mark.span.len())?;
            (innermost.span, pages_of(innermost, offset))
        }
    };
    let content = MarkupContent { kind: MarkupKind::Markdown, value: pages.join("\n") };
    Some(Hover { contents: Contents::MarkupContent(content), range: Some(positions.range(span)) })
}

fn holds(span: Span, offset: usize) -> bool {
    span.start <= offset && offset < span.end
}

/// The doubts about the code at `offset` come first, then the rule, and then the other doubts.
fn pages_of(mark: &Mark, offset: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    for (fact, subject) in &mark.doubts {
        if subject.is_some_and(|subject| holds(subject, offset)) {
            pages.push(fact.page());
        }
    }
    pages.push(&mark.rule_page);
    for (fact, _) in &mark.doubts {
        pages.push(fact.page());
    }
    let mut seen = BTreeSet::new();
    pages.retain(|page| seen.insert(*page));
    pages
}

/// The name at `offset`, if that is in a `# pathfix: ignore[...]`.
fn name_in_comment(code: &str, offset: usize) -> Option<Span> {
    let line = Lines::new(code).whole_line(code, offset);
    let (before, after) = code[line].split_at(offset - line.start);
    let (_, comment) = before.rsplit_once('#')?;
    if !comment.trim_start().starts_with("pathfix:") {
        return None;
    }
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let start = line.start + before.trim_end_matches(is_of_name).len();
    let end = line.end - after.trim_start_matches(is_of_name).len();
    Some(Span::new(start, end))
}
