//! Lays out a changed statement as black would, touching as little of it as possible.
//!
//! It works on tokens, which `atoms` reads and `changes` marks, and follows the file's `habits`.
//!
//! - `tidy` finds the smallest of the `units` around each change that needs a new layout.
//! - `flat` joins that unit if it now fits on one line.
//! - `wrap` splits it if not: at `delimiters`, at brackets, or in the ways open to a `statement`.
//! - `fill` splits long strings, with the help of `literals`.

mod atoms;
mod changes;
mod delimiters;
mod fill;
mod flat;
mod habits;
mod literals;
mod statement;
mod tidy;
mod units;
mod wrap;

use std::cell::OnceCell;

use super::{Change, Layout};
use crate::syntax::Source;
use crate::text::{Edit, Span, apply};
use atoms::Atoms;
pub use habits::usual_quote;

#[derive(Clone, Copy)]
pub struct LineLength {
    pub columns: usize,
    /// Whether a string is cut to keep to it. With `None`, the habit of the file decides.
    pub is_enforced: Option<bool>,
}

struct Style<'a> {
    line_length: usize,
    cuts_strings: &'a dyn Fn() -> bool,
    indent_unit: &'a str,
    newline: &'a str,
    usual_quote: habits::UsualQuote<'a>,
    /// Only new code that brings its own line breaks is laid out.
    keeps_lines: bool,
}

/// Turns sorted, disjoint changes into the edits to make.
pub fn lay_out(source: &Source, changes: &[&Change], line_length: LineLength) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::with_capacity(changes.len());
    let mut rest = changes;
    while let Some(first) = rest.first() {
        let Some(region) = region_of(source, first) else {
            edits.push(first.edit.clone());
            rest = &rest[1..];
            continue;
        };
        let count = rest.iter().take_while(|change| region.covers(change.edit.span)).count();
        let (group, later) = rest.split_at(count);
        rest = later;

        let overlaps_previous = edits.last().is_some_and(|edit| edit.span.end > region.start);
        let overlaps_next = later.first().is_some_and(|next| next.edit.span.start < region.end);
        if !overlaps_previous
            && !overlaps_next
            && let Some(edit) = lay_out_statement(source, region, group, line_length)
        {
            edits.push(edit);
        } else {
            edits.extend(group.iter().map(|change| change.edit.clone()));
        }
    }
    edits
}

/// The statements that a change touches, with the comment after them, if they have their lines to
/// themselves.
fn region_of(source: &Source, change: &Change) -> Option<Span> {
    if change.layout == Layout::Verbatim {
        return None;
    }
    let span = change.edit.span;
    let last_byte = span.end.max(span.start + 1) - 1;
    let first = source.statement_before(span.start)?;
    let last = source.statement_before(last_byte)?;
    let comment = source.trailing_comment(last);
    let end = comment.map_or(source[last].span().end, |comment| comment.end());
    let region = span.join(Span::new(source[first].span().start, end));

    let is_blank = |start: usize, end: usize| {
        end <= start || source.text()[start..end].trim_ascii().is_empty()
    };
    // The `;` of `x = 1;  # note` must not be wrapped as part of the code.
    let code_end = span.end.max(source[last].span().end);
    if comment.is_some_and(|comment| !is_blank(code_end, comment.start)) {
        return None;
    }
    let ends_line = is_blank(region.end, source.line(region.end).end);
    (source.starts_line(region.start) && ends_line).then_some(region)
}

/// One edit for the whole group, or `None` if its changes look right as they are.
fn lay_out_statement(
    source: &Source,
    region: Span,
    changes: &[&Change],
    line_length: LineLength,
) -> Option<Edit> {
    let text = apply(source.text(), region, changes.iter().map(|change| &change.edit));
    // A change to several statements is a new statement, which has no layout to keep.
    let is_one_statement =
        source.statement_before(region.start) == source.statement_before(region.end - 1);
    let is_by_hand = |change: &&Change| source.is_laid_out_by_hand(change.edit.span.start);
    let quote = OnceCell::new();
    let usual_quote = || *quote.get_or_init(|| habits::usual_quote(source, region));
    let keeps_to_length = || habits::keeps_to_length(source, line_length.columns);
    let style = Style {
        line_length: line_length.columns,
        cuts_strings: &|| line_length.is_enforced.unwrap_or_else(keeps_to_length),
        indent_unit: habits::indent_unit(source, region),
        usual_quote: &usual_quote,
        newline: source.newline(region.start),
        keeps_lines: is_one_statement && changes.iter().any(is_by_hand),
    };
    let mut atoms = Atoms::new(&text, style)?;
    atoms.mark_changes(source.text(), region, changes);
    let edits = atoms.tidy_statement(source.indentation(region.start));
    if edits.is_empty() {
        return None;
    }
    Some(Edit::replace(region, apply(&text, Span::new(0, text.len()), &edits)))
}

/// An expression without comments on one line, or `None` if a string in it spans lines.
pub fn on_one_line(expression: &str) -> Option<String> {
    if !expression.contains('\n') {
        return Some(expression.to_owned());
    }
    let style = Style {
        line_length: usize::MAX,
        cuts_strings: &|| false,
        indent_unit: "",
        newline: "\n",
        usual_quote: &|| None,
        keeps_lines: false,
    };
    Atoms::new(expression, style)?.joined()
}
