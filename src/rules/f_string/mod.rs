//! The f-string builder that the three string rules share.
//!
//! A rule reads its site into a [`Template`] and one [`Field`] for each gap in it, and calls [`fix`].
//! `values` and `evaluation` hold the questions that the rules have in common.

mod comments;
pub mod evaluation;
mod field;
mod pieces;
mod quoting;
pub mod readability;
mod template;
pub mod values;

pub use field::{Field, code, code_with_lookups, string_key};
pub use template::{Item, Piece, Reader, Template};

use super::{Context, Lint};
use crate::fix::{Fix, Layout, Reason, Skip};
use crate::syntax::{Kind, Literal, Node, StatementKind, is_word_char, limits};
use crate::text::{Edit, Span};

/// `node` without its parentheses, if it is a `str` made of literals that have no fields.
pub fn as_template(node: Node) -> Option<Node> {
    let string = node.bare();
    if !string.is(Kind::String) {
        return None;
    }
    let mut literals = string.string_tokens().into_iter().map(|token| Literal::new(token.text));
    literals.all(|literal| !literal.is_bytes() && !literal.has_fields()).then_some(string)
}

/// Whether formatting here is no site at all: in a field, or in the text that a call translates.
pub fn is_off_limits<'a>(context: &Context<'a>, node: Node<'a>) -> bool {
    let has_it_as_argument =
        |outer: &Node| outer.is(Kind::Call) && outer.child(0).is_some_and(|it| !it.holds(node));
    let mut calls = node.ancestors().filter(has_it_as_argument);
    node.is_in_field() || calls.any(|call| context.analysis.names.is_gettext_call(call))
}

/// Turns away a site where no f-string may stand. `text` is the code that holds its literals.
pub fn check_place(context: &Context, site: Node, text: Span) -> Result<(), Reason> {
    if text.len() > limits::TEMPLATE_BYTES {
        return Err(Skip::HugeTemplate.into());
    }
    if site.is_source_shown() {
        return Err(Skip::SourceShown.into());
    }
    if context.settings.lints.contains(&Lint::FStringInRaise) && is_exception_message(context, site)
    {
        return Err(Skip::ForbiddenInRaise.into());
    }
    Ok(())
}

/// Whether `site` is the `message` of `raise Error(message, ...)`.
fn is_exception_message(context: &Context, site: Node) -> bool {
    if context.source[site.statement()].kind != StatementKind::Raise {
        return false;
    }
    let Some((_, arguments)) = site.root().expression().and_then(|raised| raised.bare().as_call())
    else {
        return false;
    };
    arguments.first().is_some_and(|first| first.bare() == site)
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
    let comments = comments::by_field(source, site, template, fields)?;
    let mut text = pieces::write(context, site, template, fields, &comments)?;

    let has_comments = comments.iter().any(Option::is_some);
    let spans_lines = has_comments || template.pieces.iter().any(|piece| piece.gap.contains('\n'));
    let reindent = has_comments || (spans_lines && !template.keeps_indentation);
    if reindent && !site.is_in_brackets() {
        text = format!("({text})");
    }

    // One literal needs no parentheses, unless they hold a comment.
    let enclosed = site.with_parentheses().span();
    let encloses_comment = source.comments(enclosed).len() > source.comments(site.span()).len();
    let replaced = if spans_lines || encloses_comment { site.span() } else { enclosed };

    // return"%s"%(x)if x else""
    if source.text()[..replaced.start].ends_with(is_word_char) {
        text.insert(0, ' ');
    }
    if source.text()[replaced.end..].starts_with(is_word_char) {
        text.push(' ');
    }
    let fix = Fix::new([Edit::replace(replaced, text)], Layout::Strings { reindent });
    Ok(Fix { watched: values::shown_by(context, fields), ..fix })
}
