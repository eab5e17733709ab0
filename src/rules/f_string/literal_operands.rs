//! An operand that is a literal joins the text: `"%r of %s" % ("main", n)` gives `f"'main' of {n}"`.

use super::{Field, Piece};
use crate::syntax::{Kind, Literal, Node, Part};

/// What a piece becomes once its literal operands have joined it.
pub(super) struct Joined<'a> {
    /// Gives the prefix and the quotes.
    pub literal: Literal<'a>,
    /// For each field of the piece, the text that takes its place, if any.
    pub texts: Vec<Option<Vec<Part<'a>>>>,
}

/// `own` are the fields of `piece`. `has_variable` says whether any field of the site is no literal.
pub(super) fn join<'a>(
    site: Node,
    piece: &Piece<'a>,
    own: &[Field<'a>],
    has_variable: bool,
) -> Joined<'a> {
    // A statement that is only a plain string may be a docstring.
    let is_statement = site.with_parentheses().span() == site.root().span();
    let fitting_text = |field| text_of(field, has_variable).filter(|text| can_join(piece, text));
    let mut texts: Vec<_> =
        own.iter().map(|field| if is_statement { None } else { fitting_text(field) }).collect();

    let mut literal = piece.literal;
    let other = if literal.quote == "'" { "\"" } else { "'" };
    let is_in_operand = |quote| texts.iter().flatten().any(|text| holds_quote(text, quote));
    let can_change_quotes = literal.quote.len() == 1
        && !is_in_operand(other)
        && !piece.text().any(|part| spelling_holds(part, other));
    if is_in_operand(literal.quote) && can_change_quotes {
        literal.quote = other;
    }
    for text in &mut texts {
        text.take_if(|text| holds_quote(text, literal.quote));
    }
    Joined { literal, texts }
}

pub(super) fn is_literal(operand: Node) -> bool {
    matches!(operand.bare().kind(), Kind::String | Kind::Int | Kind::Bool | Kind::None)
}

/// What a field always shows, if that is plain to see.
fn text_of<'a>(field: &Field<'a>, has_variable: bool) -> Option<Vec<Part<'a>>> {
    let operand = field.argument.bare();
    if !field.spec.is_empty() || field.expression != operand.text() {
        return None;
    }
    let string = operand.as_literal().filter(|it| !it.is_bytes() && !it.is_template());
    if let (Some(string), None | Some('s')) = (string, field.conversion) {
        let has_raw_backslash = string.is_raw() && string.body.contains('\\');
        return (!has_raw_backslash && !string.body.contains('\n')).then(|| string.parts());
    }
    // Code that formats nothing but literals, as `"%r" % (1,)` does, is about formatting itself.
    if !has_variable {
        return None;
    }
    let shown = match operand.kind() {
        Kind::Bool | Kind::None => operand.text().to_owned(),
        Kind::Int => operand.as_index()?.to_string(),
        _ => format!("'{}'", operand.as_text().filter(|text| is_its_own_repr(text))?),
    };
    Some(shown.chars().map(Part::Char).collect())
}

fn is_its_own_repr(text: &str) -> bool {
    text.chars().all(|c| matches!(c, ' '..='~') && c != '\'' && c != '\\')
}

/// Whether `text` means the same inside the piece, whatever its neighbours there.
fn can_join(piece: &Piece, text: &[Part]) -> bool {
    let has_escape = text.iter().any(|part| matches!(part, Part::Escape(..)));
    if text.last().is_some_and(Part::is_open_ended) || (has_escape && piece.literal.is_raw()) {
        return false;
    }
    // "\1%s" % "7" is not "\17".
    let may_extend_escape = matches!(text.first(), None | Some(Part::Char('0'..='7')));
    if may_extend_escape && piece.text().any(|part| part.is_open_ended()) {
        return false;
    }
    // A raw literal cannot end in a backslash, nor a triple-quoted one in a quote.
    let is_delicate = piece.literal.is_raw() || piece.literal.quote.len() == 3;
    !(text.is_empty() && is_delicate)
}

fn holds_quote(text: &[Part], quote: &str) -> bool {
    text.iter().any(|&part| !matches!(part, Part::Escape(..)) && spelling_holds(part, quote))
}

fn spelling_holds(part: Part, quote: &str) -> bool {
    match part {
        Part::Char(c) => quote.starts_with(c),
        Part::Escape(spelling, _) | Part::Field(spelling) => spelling.contains(&quote[..1]),
    }
}
