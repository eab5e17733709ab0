//! Finds the parts of a *primary*: an atom and its trailers, as in `rows[0].get(key)`.
//!
//! Brackets and dots alone show how these nest, so they need no grammar.

use super::keywords::is_constant;
use super::lexer::top_level;
use super::{Kind, Token, TokenKind};

type Tokens<'a> = &'a [Token<'a>];

/// The length of the primary that `tokens` start with.
pub(super) fn length(tokens: Tokens) -> Option<usize> {
    let mut length = atom_length(tokens)?;
    while let Some(trailer) = first_trailer(&tokens[length..]) {
        length += trailer.len();
    }
    Some(length)
}

pub(super) fn atom_length(tokens: Tokens) -> Option<usize> {
    let first = tokens.first()?;
    match first.kind {
        TokenKind::Word => (first.is_name() || is_constant(first.text)).then_some(1),
        TokenKind::Number => Some(1),
        TokenKind::String => Some(strings_at_start(tokens).len()),
        TokenKind::Open => Some(first.distance_to_partner()? + 1).filter(|&n| n <= tokens.len()),
        _ => (first.text == "...").then_some(1),
    }
}

/// The adjacent string literals that `tokens` start with.
pub(super) fn strings_at_start<'a>(tokens: Tokens<'a>) -> Tokens<'a> {
    let count = tokens.iter().take_while(|token| token.kind == TokenKind::String).count();
    &tokens[..count]
}

/// The `.name`, `(...)` or `[...]` that `tokens` start with.
pub(super) fn first_trailer<'a>(tokens: Tokens<'a>) -> Option<Tokens<'a>> {
    let first = tokens.first()?;
    match first.text {
        "." if tokens.get(1)?.is_name() => Some(&tokens[..2]),
        "(" | "[" => tokens.get(..=first.distance_to_partner()?),
        _ => None,
    }
}

/// What comes before the last trailer of a primary, and that trailer. `None` for a bare atom.
pub(super) fn split_last_trailer<'a>(primary: Tokens<'a>) -> Option<(Tokens<'a>, Tokens<'a>)> {
    let last = primary.last()?;
    let trailer_length = match last.kind {
        TokenKind::Word => 2,
        TokenKind::Close => last.distance_to_partner()? + 1,
        _ => return None,
    };
    (trailer_length < primary.len()).then(|| primary.split_at(primary.len() - trailer_length))
}

/// What a trailer makes of its primary, or `None` if it takes the grammar to read it.
pub(super) fn kind_of_trailer(trailer: Tokens) -> Option<Kind> {
    match trailer[0].text {
        "." => Some(Kind::Attribute),
        "(" => has_plain_items(inside(trailer)).then_some(Kind::Call),
        _ => {
            let has_slice = find(inside(trailer), ":").is_some();
            (!has_slice && has_plain_items(inside(trailer))).then_some(Kind::Subscript)
        }
    }
}

/// What an atom in brackets is, or `None` if it takes the grammar to read it.
pub(super) fn kind_of_display(display: Tokens) -> Option<Kind> {
    let contents = inside(display);
    if !has_plain_items(contents) {
        return None;
    }
    let starts_with_entry = || {
        let first = items(contents).next().unwrap_or_default();
        first.first().is_none_or(|token| token.text == "**") || find(first, ":").is_some()
    };
    Some(match display[0].text {
        "(" if contents.is_empty() || find(contents, ",").is_some() => Kind::Tuple,
        "(" => Kind::Parenthesized,
        "[" => Kind::List,
        _ if starts_with_entry() => Kind::Dict,
        _ => Kind::Set,
    })
}

/// The tokens between a pair of brackets.
pub(super) fn inside<'a>(brackets: Tokens<'a>) -> Tokens<'a> {
    &brackets[1..brackets.len() - 1]
}

/// Whether the commas in `contents` only separate expressions, since no `for` or `yield` claims one.
fn has_plain_items(contents: Tokens) -> bool {
    !top_level(contents).any(|index| matches!(contents[index].text, "for" | "yield"))
}

/// The first `separator` that is outside brackets and belongs to no lambda.
pub(super) fn find(tokens: Tokens, separator: &str) -> Option<usize> {
    top_level(tokens).find(|&index| tokens[index].text == separator)
}

/// What stands between the commas of `contents`, which may end in one.
pub(super) fn items<'a>(mut contents: Tokens<'a>) -> impl Iterator<Item = Tokens<'a>> {
    std::iter::from_fn(move || {
        if contents.is_empty() {
            return None;
        }
        let (item, rest) = contents.split_at(find(contents, ",").unwrap_or(contents.len()));
        contents = rest.get(1..).unwrap_or_default();
        Some(item)
    })
}
