//! Merges the operands of a chain of `+` into as few literals as read well.

use crate::fix::{Reason, Skip};
use crate::rules::f_string::{Item, Piece, Template, is_text_literal};
use crate::syntax::{Literal, Node, Part, Source};
use crate::text::Span;

/// One literal, or one operand that is not a literal.
#[derive(Clone, Copy)]
struct Term<'a> {
    span: Span,
    literal: Option<Literal<'a>>,
}

pub fn merge<'a>(sum: Node<'a>, operands: &[Node<'a>]) -> Result<Template<'a>, Reason> {
    let source = sum.source();
    let terms: Vec<Term> = operands.iter().copied().flat_map(terms_of).collect();
    let (Some(first), Some(last)) = (terms.first(), terms.last()) else {
        return Err(Skip::MixedQuotes.into());
    };
    let span = first.span.join(last.span);
    let first_literal = terms.iter().find_map(|term| term.literal).ok_or(Skip::MixedQuotes)?;
    let usual_quote = &first_literal.quote[..1];

    let mut pieces = Vec::new();
    let mut start = 0;
    for end in 1..=terms.len() {
        let gap = match terms.get(end) {
            Some(&next) => line_break(source, terms[end - 1], next),
            None => Some(String::new()),
        };
        if let Some(gap) = gap {
            pieces.push(piece(&terms[start..end], usual_quote, gap)?);
            start = end;
        }
    }
    Ok(Template { pieces, span, keeps_indentation: false, has_doubled_braces: false })
}

fn terms_of(operand: Node) -> Vec<Term> {
    if !is_text_literal(operand) {
        return vec![Term { span: operand.span(), literal: None }];
    }
    let tokens = operand.bare().string_tokens().into_iter();
    tokens
        .map(|token| Term { span: token.span(), literal: Some(Literal::new(token.text)) })
        .collect()
}

/// What to put between two terms, if the author's line break there is worth keeping.
fn line_break(source: &Source, before: Term, after: Term) -> Option<String> {
    let between = Span::new(before.span.end, after.span.start);
    if !source.text()[between].contains('\n') {
        return None;
    }
    let newline = source.newline(between.start);
    let comments = source.comments(between);
    let ends_text_line = before.literal.is_some_and(|literal| literal.body.ends_with("\\n"));
    let splits_text = before.literal.is_some() && after.literal.is_some();
    if comments.is_empty() && !ends_text_line && !splits_text {
        return None;
    }
    let mut gap = String::new();
    for comment in comments {
        let is_beside = gap.is_empty() && !source.starts_line(comment.start);
        gap.extend([if is_beside { "  " } else { newline }, comment.text]);
    }
    Some(gap + newline)
}

fn piece<'a>(terms: &[Term<'a>], usual_quote: &'a str, gap: String) -> Result<Piece<'a>, Reason> {
    let literals: Vec<Literal> = terms.iter().filter_map(|term| term.literal).collect();
    let mut items = Vec::new();
    for term in terms {
        match term.literal {
            Some(literal) => items.extend(literal.parts().into_iter().map(Item::Text)),
            None => items.push(Item::Field),
        }
    }
    if items.windows(2).any(would_fuse) {
        return Err(Skip::MixedQuotes.into());
    }
    let prefix = prefix(&literals)?;
    let own_quote = literals.first().map_or(usual_quote, |first| first.quote);
    let quote = match literals.iter().find(|literal| literal.quote.len() == 3) {
        Some(triple) => check_triple_quote(triple.quote, &items)?,
        None => single_quote(own_quote, prefix, &mut items)?,
    };
    Ok(Piece { literal: Literal { text: "", prefix, quote, body: "" }, items, gap: gap.into() })
}

/// `"\1" + "7"` is not `"\17"`.
fn would_fuse(pair: &[Item]) -> bool {
    let [Item::Text(Part::Escape(escape, _)), Item::Text(Part::Char('0'..='7'))] = pair else {
        return false;
    };
    escape.len() < 4 && escape.ends_with(|last: char| last.is_ascii_digit())
}

/// The result is raw if its backslashes were, or with none if any part was, as a regex is.
fn prefix<'a>(literals: &[Literal<'a>]) -> Result<&'a str, Reason> {
    let mut with_backslashes = literals.iter().filter(|literal| literal.body.contains('\\'));
    let Some(first) = with_backslashes.next() else {
        return Ok(if literals.iter().any(Literal::is_raw) { "r" } else { "" });
    };
    if with_backslashes.any(|other| other.is_raw() != first.is_raw()) {
        return Err(Skip::MixedQuotes.into());
    }
    Ok(first.prefix)
}

/// Whether `item` has `quote` where it would end a literal.
fn holds_quote(item: &Item, quote: &str) -> bool {
    match item {
        Item::Text(Part::Char(c)) => quote.starts_with(*c),
        Item::Text(Part::Field(field)) => field.contains(quote),
        Item::Text(Part::Escape(..)) | Item::Field => false,
    }
}

fn check_triple_quote<'a>(quote: &'a str, items: &[Item]) -> Result<&'a str, Reason> {
    let is_quote = |item: &Item| holds_quote(item, quote);
    let is_in_field = |item: &Item| matches!(item, Item::Text(Part::Field(_))) && is_quote(item);
    let ends_early = items.windows(3).any(|run| run.iter().all(is_quote))
        || items.last().is_some_and(is_quote)
        || items.iter().any(is_in_field);
    if ends_early { Err(Skip::MixedQuotes.into()) } else { Ok(quote) }
}

/// The author's quote, or the other if only that needs no escapes. Failing both, it adds escapes.
fn single_quote<'a>(own: &'a str, prefix: &str, items: &mut [Item]) -> Result<&'a str, Reason> {
    let (other, escaped) = if own == "'" { ("\"", "\\'") } else { ("'", "\\\"") };
    for quote in [own, other] {
        if !items.iter().any(|item| holds_quote(item, quote)) {
            return Ok(quote);
        }
    }
    let is_raw = prefix.contains(['r', 'R']);
    for item in items.iter_mut().filter(|item| holds_quote(item, own)) {
        match *item {
            Item::Text(Part::Char(c)) if !is_raw => {
                *item = Item::Text(Part::Escape(escaped, Some(c)));
            }
            _ => return Err(Skip::MixedQuotes.into()),
        }
    }
    Ok(own)
}
