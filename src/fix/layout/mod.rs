//! Lays out a changed statement as black would, touching as little of it as possible.
//!
//! It works on tokens. `tidy` finds the smallest run of lines around each change that needs a new
//! layout, `flat` joins it if it now fits, `wrap` splits it if not, and `fill` splits long strings.

mod atoms;
mod fill;
mod flat;
mod tidy;
mod wrap;

use super::{Change, Layout};
use crate::syntax::Source;
use crate::text::{Edit, Span, apply};
use atoms::Atoms;

struct Style<'a> {
    line_length: usize,
    indent_unit: &'a str,
    newline: &'a str,
    /// Only new code that brings its own line breaks is laid out.
    keeps_lines: bool,
}

/// Turns sorted, disjoint changes into the edits to make.
pub fn lay_out(source: &Source, changes: &[&Change], line_length: usize) -> Vec<Edit> {
    let mut edits = Vec::with_capacity(changes.len());
    let mut rest = changes;
    while let Some(first) = rest.first() {
        let Some(region) = region_of(source, first) else {
            edits.push(first.edit.clone());
            rest = &rest[1..];
            continue;
        };
        let (group, later) =
            rest.split_at(rest.iter().take_while(|change| region.covers(change.edit.span)).count());
        rest = later;
        let is_clear = edits.last().is_none_or(|edit: &Edit| edit.span.end <= region.start)
            && rest.first().is_none_or(|next| next.edit.span.start >= region.end);
        match lay_out_statement(source, region, group, line_length).filter(|_| is_clear) {
            Some(edit) => edits.push(edit),
            None => edits.extend(group.iter().map(|change| change.edit.clone())),
        }
    }
    edits
}

/// The statements that a change touches, with the comment after them, if they have their lines to themselves.
fn region_of(source: &Source, change: &Change) -> Option<Span> {
    let span = Some(change.edit.span).filter(|_| change.layout != Layout::Verbatim)?;
    let (first, last) = (
        source.statement_before(span.start)?,
        source.statement_before(span.end.max(span.start + 1) - 1)?,
    );
    let comment = source.trailing_comment(last);
    let end = comment.map_or(source[last].span.end, |comment| comment.end());
    let region = span.join(Span::new(source[first].span.start, end));
    let after = Span::new(region.end, source.line(region.end).end.max(region.end));
    // Up to the comment there may be a `;`, which must not be wrapped as part of the code.
    let code_end = span.end.max(source[last].span.end);
    let gap = Span::new(code_end, comment.map_or(0, |comment| comment.start).max(code_end));
    let is_blank = |padding: Span| source.text()[padding].trim_ascii().is_empty();
    (source.starts_line(region.start) && is_blank(gap) && is_blank(after)).then_some(region)
}

/// One edit for the whole group, or `None` if its changes look right as they are.
fn lay_out_statement(
    source: &Source,
    region: Span,
    changes: &[&Change],
    line_length: usize,
) -> Option<Edit> {
    let text = apply(source.text(), region, changes.iter().map(|change| &change.edit));
    // A change to several statements is a new statement, which has no layout to keep.
    let is_one_statement =
        source.statement_before(region.start) == source.statement_before(region.end - 1);
    let style = Style {
        line_length,
        indent_unit: indent_unit(source, region),
        newline: source.newline(region.start),
        keeps_lines: is_one_statement
            && changes.iter().any(|change| source.is_laid_out_by_hand(change.edit.span.start)),
    };
    let mut atoms = Atoms::new(&text, style)?;
    atoms.mark_changes(source.text(), region, changes);
    let edits = atoms.tidy_statement(source.indentation(region.start));
    (!edits.is_empty())
        .then(|| Edit::replace(region, apply(&text, Span::new(0, text.len()), &edits)))
}

/// The step by which the code around `region` is indented.
fn indent_unit(source: &Source, region: Span) -> &str {
    let own = source.statement_before(region.start);
    let step = |id: usize| {
        let outer = source.indentation(source[source[id].parent?].span.start);
        source
            .indentation(source[id].span.start)
            .strip_prefix(outer)
            .filter(|step| !step.is_empty())
    };
    own.into_iter().chain(source.all().take(200)).find_map(step).unwrap_or("    ")
}

/// An expression without comments on one line, or `None` if a string in it spans lines.
pub fn on_one_line(expression: &str) -> Option<String> {
    if !expression.contains('\n') {
        return Some(expression.to_owned());
    }
    let style =
        Style { line_length: usize::MAX, indent_unit: "", newline: "\n", keeps_lines: false };
    Atoms::new(expression, style)?.joined()
}
