//! Turns the test of `if test: continue` into a comprehension's filter.

use crate::rules::Context;
use crate::syntax::{Kind, Node, Precedence};
use crate::text::Span;

/// The opposite of `test`, as a person would write it where that is sure to mean the same.
pub(super) fn negate<'a>(context: &Context<'a>, test: Node<'a>, minimum: Precedence) -> String {
    if !context.source.comments(test.span()).is_empty() {
        return format!("not {}", test.text_for(Precedence::Atom));
    }
    let bare = test.bare();
    if bare.is(Kind::Not)
        && let Some(operand) = bare.operand()
    {
        return operand.text_for(minimum).into_owned();
    }
    if bare.is(Kind::Comparison)
        && let [(operator, span)] = &bare.comparison_operators()[..]
        && let Some(opposite) = opposite(context, bare, operator)
    {
        return with_operator(bare, *span, opposite);
    }
    format!("not {}", test.text_for(Precedence::Not))
}

/// `<` has none, since NaN is neither less nor more.
fn opposite<'a>(
    context: &Context<'a>,
    comparison: Node<'a>,
    operator: &str,
) -> Option<&'static str> {
    let is_regular = || !context.analysis.formats.may_override_inequality(comparison);
    match operator {
        "is" => Some("is not"),
        "is not" => Some("is"),
        "in" => Some("not in"),
        "not in" => Some("in"),
        "==" if is_regular() => Some("!="),
        "!=" if is_regular() => Some("=="),
        _ => None,
    }
}

/// The text of `comparison`, with `operator` at `place` and spaces around it.
fn with_operator(comparison: Node, place: Span, operator: &str) -> String {
    let text = comparison.source().text();
    let left = text[comparison.span().start..place.start].trim_end_matches(' ');
    let right = &text[place.end..comparison.span().end];
    let space = if right.starts_with(char::is_whitespace) { "" } else { " " };
    format!("{left} {operator}{space}{right}")
}
