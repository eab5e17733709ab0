//! Writes the template and its arguments, in the quotes that the file's formatter would give them.

use super::Message;
use super::placeholder::Placeholder;
use crate::fix::{Change, Fix, Layout, Reason, Skip, usual_quote};
use crate::rules::Context;
use crate::rules::f_string::{self, Item, Piece, Template};
use crate::semantic::LoggingCall;
use crate::syntax::{Kind, Literal, Node, Part};
use crate::text::Edit;

/// The literals of `template`, with `placeholders` in the places of its fields.
pub(super) fn template(
    context: &Context,
    message: Node,
    template: &Template,
    placeholders: &[Placeholder],
) -> Result<String, Reason> {
    let usual = usual_quote(context.source, message.span());
    let mut placeholders = placeholders.iter();
    let mut text = String::new();
    for (index, piece) in template.pieces.iter().enumerate() {
        let mut parts = Vec::new();
        for item in &piece.items {
            match *item {
                Item::Text(Part::Field(field)) if field.contains('#') && field.contains('\n') => {
                    return Err(Skip::CommentInArgument.into());
                }
                Item::Field | Item::Text(Part::Field(_)) => {
                    let placeholder = placeholders.next().ok_or(Skip::Mismatch)?;
                    parts.extend(placeholder.text.chars().map(Part::Char));
                }
                Item::Text(percent @ (Part::Char('%') | Part::Escape(_, Some('%')))) => {
                    parts.extend([percent, percent]);
                }
                Item::Text(part) => parts.push(part),
            }
        }
        text += &f_string::literal(&in_usual_quotes(piece, usual), parts);
        // A literal that is empty would make a triple quote with the one that it touches.
        let touches_next = piece.gap.is_empty() && index + 1 < template.pieces.len();
        text += if touches_next { " " } else { &piece.gap };
    }
    Ok(text)
}

/// `f'{row["id"]}'` had its quotes only for the sake of its field.
fn in_usual_quotes<'a>(piece: &Piece<'a>, usual: Option<char>) -> Literal<'a> {
    let is_quote =
        |part: Part| matches!(part, Part::Char('"' | '\'') | Part::Escape(_, Some('"' | '\'')));
    match usual {
        _ if piece.literal.quote.len() > 1 || piece.text().any(is_quote) => piece.literal,
        Some('"') => Literal { quote: "\"", ..piece.literal },
        Some(_) => Literal { quote: "'", ..piece.literal },
        None => piece.literal,
    }
}

pub(super) fn fix<'a>(
    context: &Context<'a>,
    found: &LoggingCall<'a>,
    message: &Message<'a>,
) -> Result<Fix, Reason> {
    let source = context.source;
    // No argument may follow `msg=...`.
    let old = found.message.with_parentheses();
    let old = old.parent().filter(|it| it.is(Kind::Keyword)).unwrap_or(old);

    let usual = usual_quote(source, old.span());
    let mut arguments = String::new();
    for argument in &message.arguments {
        // In a field, a string had to have the other quotes.
        let requoted = match usual.or(Literal::new(&message.template).quote.chars().next()) {
            _ if !argument.value.is_in_field() => None,
            Some('"') => f_string::requote(&argument.code, "'"),
            _ => f_string::requote(&argument.code, "\""),
        };
        arguments.extend([", ", requoted.as_deref().unwrap_or(&argument.code)]);
    }
    let is_kept = |comment: &str| message.template.contains(comment) || arguments.contains(comment);
    if !source.comments(old.span()).iter().all(|comment| is_kept(comment.text)) {
        return Err(Skip::CommentAmongArguments.into());
    }

    // Where the message had lines to itself, its arguments may need theirs.
    let reindent = source.starts_line(old.span().start) || old.text().contains('\n');
    let template = Change {
        edit: Edit::replace(old.span(), &message.template),
        layout: Layout::Strings { reindent, is_item: false },
    };
    let arguments = Change { edit: Edit::insert(old.span().end, arguments), layout: Layout::Code };
    Ok(Fix { changes: vec![template, arguments], ..Fix::default() })
}
