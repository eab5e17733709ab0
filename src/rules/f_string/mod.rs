//! The f-string builder that the three string rules share.
//!
//! A rule reads its site into a [`Template`] and one [`Field`] for each gap in it, and calls [`fix`].
//! `values` and `evaluation` hold the questions that the rules have in common.

mod comments;
pub mod evaluation;
mod field;
mod literal_operands;
mod pieces;
mod place;
mod quoting;
mod readability;
mod template;
pub mod values;

pub use field::{Field, code, code_with_lookups, string_key};
pub use pieces::literal;
pub use place::{check_place, is_off_limits, is_silenced_in_logging};
pub use quoting::requote;
pub use readability::holds_formatting;
pub use template::{Item, Piece, Reader, Template};

use super::Context;
use crate::fix::{Fix, Layout, Reason, Skip};
use crate::syntax::{Kind, Literal, Node, is_word_char};
use crate::text::Edit;

/// `node` without its parentheses, if it is a `str` made of literals that have no fields.
pub fn as_template(node: Node) -> Option<Node> {
    let string = node.bare();
    if !string.is(Kind::String) {
        return None;
    }
    let mut literals = string.string_tokens().into_iter().map(|token| Literal::new(token.text));
    literals.all(|literal| !literal.is_bytes() && !literal.has_fields()).then_some(string)
}

/// A `str` literal or an f-string.
pub fn is_text_literal(operand: Node) -> bool {
    let string = operand.bare();
    if !string.is(Kind::String) {
        return false;
    }
    let first = Literal::new(string.text());
    !first.is_bytes() && !first.is_template()
}

pub fn as_sum(node: Node) -> Option<(Node, Node)> {
    match node.as_binary()? {
        (left, "+", right) if node.is(Kind::Binary) => Some((left, right)),
        _ => None,
    }
}

/// The operands of a chain of `+`.
pub fn summands(sum: Node) -> Option<Vec<Node>> {
    as_sum(sum)?;
    let mut operands = Vec::new();
    let mut rest = sum;
    while let Some((left, right)) = as_sum(rest) {
        operands.push(right);
        rest = left;
    }
    operands.push(rest);
    operands.reverse();
    Some(operands)
}

/// Replaces `site` with `template`, whose gaps hold `fields`.
pub fn fix<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    template: &Template<'a>,
    fields: &[Field<'a>],
) -> Result<Fix, Reason> {
    let source = context.source;
    let mut in_fields = fields.iter().flat_map(|field| field.argument.subtree());
    if let Some(call) = in_fields.find(|&node| context.analysis.names.is_gettext_call(node)) {
        return Err(Skip::TranslationInField.about(call.text()));
    }
    readability::check_site(template, fields)?;
    let comments = comments::by_field(source, site, template, fields)?;
    let mut text = pieces::write(context, site, template, fields, &comments)?;

    let has_comments = comments.iter().any(Option::is_some);
    let spans_lines = has_comments || template.pieces.iter().any(|piece| piece.gap.contains('\n'));
    let mut reindent = has_comments || (spans_lines && !template.keeps_indentation);

    // One literal needs no parentheses, unless they hold a comment.
    let enclosed = site.with_parentheses().span();
    let encloses_comment = source.comments(enclosed).len() > source.comments(site.span()).len();
    let replaced = if spans_lines || encloses_comment { site.span() } else { enclosed };

    let mut is_item = replaced == enclosed && is_item_of_collection(site);
    let has_split_item = is_item && template.pieces.len() > 1;
    if has_split_item || (reindent && !site.is_in_brackets()) {
        text = format!("({text})");
        (reindent, is_item) = (true, false);
    }
    // The line break after a last comment may be there already.
    if source.text()[replaced.end..source.line(replaced.end).end].trim().is_empty() {
        text.truncate(text.trim_end().len());
    }

    // return"%s"%(x)if x else""
    if source.text()[..replaced.start].ends_with(is_word_char) {
        text.insert(0, ' ');
    }
    if source.text()[replaced.end..].starts_with(is_word_char) {
        text.push(' ');
    }
    let fix = Fix::new([Edit::replace(replaced, text)], Layout::Strings { reindent, is_item });
    Ok(Fix { watched: values::shown_by(context, fields), ..fix })
}

fn is_item_of_collection(site: Node) -> bool {
    site.user().is_some_and(|user| matches!(user.kind(), Kind::List | Kind::Tuple | Kind::Set))
}
