//! What a reviewer would rather not see in an f-string.

use rustc_hash::FxHashSet;

use super::{Field, Item, Template, as_template, is_text_literal, summands};
use crate::fix::{Reason, Skip};
use crate::rules::Context;
use crate::syntax::{Kind, Node, Part};
use crate::text::width;

/// However deep the indentation or short the lines, a field this wide is acceptable.
const ALWAYS_ACCEPTED: usize = 40;
/// Enough for `"argument" if self.arity == 1 else "arguments"`.
const WIDEST_CONDITIONAL: usize = 50;
/// A wider argument is better written once.
const WIDEST_REPEATED: usize = 30;

pub(super) fn check_site(template: &Template, fields: &[Field]) -> Result<(), Reason> {
    if !template.has_doubled_braces {
        check_braces(template)?;
    }
    let mut seen = FxHashSet::default();
    for argument in fields.iter().map(|field| field.argument) {
        if !seen.insert(argument.span()) && width(argument.text()) > WIDEST_REPEATED {
            return Err(Skip::RepeatedArgument.about(argument.text()));
        }
    }
    Ok(())
}

pub(super) fn check_expression(expression: Node) -> Result<(), Reason> {
    // f"<{name + '.py'}>"
    if summands(expression.bare()).is_some_and(|all| all.into_iter().any(is_text_literal)) {
        return Err(Skip::ConcatenationInField.into());
    }
    // f"{ {1, 2} }"
    if matches!(expression.bare().kind(), Kind::Set | Kind::Dict) {
        return Err(Skip::TouchingBraces.into());
    }
    for node in expression.subtree() {
        if node.is_comprehension() {
            return Err(Skip::ComprehensionInField.into());
        }
        if node.is(Kind::Lambda) {
            return Err(Skip::LambdaInField.into());
        }
        if node.is(Kind::Conditional) && joined_width(node.text()) > WIDEST_CONDITIONAL {
            return Err(Skip::ConditionalInField.into());
        }
    }
    Ok(())
}

fn joined_width(code: &str) -> usize {
    let with_spaces: usize = code.lines().map(|line| width(line.trim()) + 1).sum();
    with_spaces.saturating_sub(1)
}

/// Whether `expression` holds an f-string, or something that should become one.
pub fn holds_formatting(expression: Node) -> bool {
    expression.subtree().any(|node| {
        if node.is(Kind::String) {
            return node.children().next().is_some();
        }
        if let Some((left, "%", _)) = node.as_binary() {
            return as_template(left).is_some();
        }
        matches!(node.as_attribute(), Some((object, "format")) if as_template(object).is_some())
    })
}

/// A field cannot be wrapped, so it must fit on a line of its own.
pub(super) fn check_width(context: &Context, site: Node, expression: &str) -> Result<(), Reason> {
    let indentation = context.source.indentation(site.root().span().start);
    let taken = width(indentation) + r#"    f"{}""#.len();
    let room = context.settings.line_length.saturating_sub(taken);
    if width(expression) > room.max(ALWAYS_ACCEPTED) {
        return Err(Skip::LongField.about(expression));
    }
    Ok(())
}

/// The lines of a triple-quoted `literal` cannot be wrapped, so they must go on fitting if they did.
pub(super) fn check_lines(context: &Context, site: Node, literal: &str) -> Result<(), Reason> {
    let limit = context.settings.line_length;
    let has_long_line = |code: &str| code.lines().skip(1).any(|line| width(line) > limit);
    if has_long_line(literal) && !has_long_line(site.text()) {
        return Err(Skip::LongTemplateLine.into());
    }
    Ok(())
}

/// Turns away `"{%s}"`, which would become `f"{{{name}}}"`.
fn check_braces(template: &Template) -> Result<(), Reason> {
    let is_brace = |item: &Item| matches!(item, Item::Text(Part::Char('{' | '}')));
    let is_field = |item: &Item| matches!(item, Item::Field);
    let touch = |pair: &[Item]| {
        pair.iter().any(is_brace) && pair.iter().all(|item| is_brace(item) || is_field(item))
    };
    // A piece without fields stays a plain literal, and its braces stay single.
    let mut formatted = template.pieces.iter().filter(|piece| piece.count_fields() > 0);
    if formatted.any(|piece| piece.items.windows(2).any(touch)) {
        return Err(Skip::TouchingBraces.into());
    }
    Ok(())
}
