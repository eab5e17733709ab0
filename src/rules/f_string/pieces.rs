//! Writes a template's literals, with the fields in them and the comments beside them.

use super::{Field, Item, Piece, Template, literal_operands, quoting, readability};
use crate::fix::{Reason, Skip};
use crate::rules::Context;
use crate::syntax::{Literal, Node, Part, Version};

/// What stands in the place of a field.
enum Filling<'a> {
    Field(String),
    /// The argument is a literal, whose content simply joins the template.
    Text(Vec<Part<'a>>),
}

/// `comments` has the comment, if any, that follows each field.
pub(super) fn write<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    template: &Template<'a>,
    fields: &[Field<'a>],
    comments: &[Option<&str>],
) -> Result<String, Reason> {
    let newline = context.source.newline(site.span().start);
    let mut text = String::new();
    let mut own = 0..0;
    let has_variable = fields.iter().any(|field| !literal_operands::is_literal(field.argument));
    for (index, piece) in template.pieces.iter().enumerate() {
        own = own.end..own.end + piece.count_fields();
        let joined = literal_operands::join(site, piece, &fields[own.clone()], has_variable);
        let mut fillings = Vec::with_capacity(own.len());
        for (field, text) in fields[own.clone()].iter().zip(joined.texts) {
            fillings.push(match text {
                Some(text) => Filling::Text(text),
                None => Filling::Field(spell_field(context, site, &joined.literal, field)?),
            });
        }
        let comments = &comments[own.clone()];
        let written = write_piece(piece, joined.literal, &fillings, comments, newline)?;
        if piece.literal.quote.len() == 3 {
            readability::check_lines(context, site, &written)?;
        }
        text.push_str(&written);

        let ends_in_comment = comments.last().is_some_and(Option::is_some);
        if ends_in_comment {
            if piece.gap.contains('#') {
                return Err(Skip::CommentAmongArguments.into());
            }
        } else if piece.gap.is_empty() && index + 1 < template.pieces.len() {
            // A literal that is now empty would make a triple quote with the one that it touches.
            text.push(' ');
        } else {
            text.push_str(&piece.gap);
        }
    }
    Ok(text)
}

/// A piece is cut before the next field after each one that has a comment.
fn write_piece(
    piece: &Piece,
    outer: Literal,
    fillings: &[Filling],
    comments: &[Option<&str>],
    newline: &str,
) -> Result<String, Reason> {
    let mut text = String::new();
    let mut parts = Vec::with_capacity(piece.items.len());
    let mut due_comment = None;
    let mut fields = fillings.iter().zip(comments);
    for item in &piece.items {
        if let Item::Text(part) = item {
            parts.push(*part);
            continue;
        }
        if let Some(comment) = due_comment {
            // A raw literal may now end in a backslash, and a triple-quoted one in a quote.
            if outer.is_raw() || outer.quote.len() > 1 {
                return Err(Skip::CommentAmongArguments.into());
            }
            text.extend([&literal(&outer, std::mem::take(&mut parts)), "  ", comment, newline]);
        }
        let Some((filling, comment)) = fields.next() else { break };
        match filling {
            Filling::Field(field) => parts.push(Part::Field(field)),
            Filling::Text(content) => parts.extend(content),
        }
        due_comment = *comment;
    }
    text.push_str(&literal(&outer, parts));
    if let Some(comment) = due_comment {
        text.extend(["  ", comment, newline]);
    }
    Ok(text)
}

/// Doubles each stray backslash that would otherwise escape its new neighbour: `"\%s"`.
pub fn literal(outer: &Literal, mut parts: Vec<Part>) -> String {
    const ESCAPABLE: &str = "{}\n\rabfnrtvxuUN01234567'\"";
    for index in 0..parts.len() {
        let is_stray = parts[index] == Part::Escape("\\", Some('\\'));
        let is_harmless =
            || matches!(parts.get(index + 1), Some(&Part::Char(next)) if !ESCAPABLE.contains(next));
        if is_stray && !is_harmless() {
            parts[index] = Part::Escape("\\\\", Some('\\'));
        }
    }
    outer.with_parts(&parts)
}

fn spell_field(
    context: &Context,
    site: Node,
    outer: &Literal,
    field: &Field,
) -> Result<String, Reason> {
    let expression = quoting::fit(&field.expression, outer.quote, syntax_version(context))?;
    if readability::holds_formatting(field.argument) {
        return Err(Skip::NestedFString.into());
    }
    readability::check_width(context, site, &expression)?;
    Ok(field.spell(&expression))
}

/// The oldest Python that must be able to parse the file.
fn syntax_version(context: &Context) -> Version {
    let target = context.settings.target;
    context.analysis.version_guard.newest_syntax().map_or(target, |newest| newest.min(target))
}
