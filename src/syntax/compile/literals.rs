//! Strings and numbers that the lexer takes and CPython does not.

use super::{CompileError, TOO_NEW};
use crate::syntax::strings::{Field, fields};
use crate::syntax::{Kind, Literal, Node, Part, Version};

pub(super) fn error_in_string(string: Node, target: Version) -> Option<CompileError> {
    let tokens = string.string_tokens();
    let literals: Vec<_> = tokens.iter().map(|token| Literal::new(token.text)).collect();
    let family = |literal: &Literal| (literal.is_bytes(), literal.is_template());
    if literals.windows(2).any(|pair| family(&pair[0]) != family(&pair[1])) {
        return Some("adjacent strings of different types");
    }
    literals.iter().find_map(|literal| error_in_literal(literal, target))
}

fn error_in_literal(literal: &Literal, target: Version) -> Option<CompileError> {
    if literal.is_bytes() && !literal.body.is_ascii() {
        return Some("a bytes literal that is not ASCII");
    }
    if literal.is_template() && target < Version(14) {
        return Some(TOO_NEW);
    }
    if !literal.has_fields() && !literal.body.contains('\\') {
        return None;
    }
    let parts = literal.parts();
    let is_cut_short = |index: usize| is_cut_short(literal, parts[index], parts.get(index + 1));
    if (0..parts.len()).any(is_cut_short) {
        return Some("an escape that is cut short");
    }
    if literal.has_fields() && has_single_closing_brace(literal, &parts) {
        return Some("a single `}` in an f-string");
    }
    let fields = fields(literal.text.as_bytes(), 0);
    fields.iter().find_map(|field| error_in_field(literal, field, &fields, target))
}

/// `"\x1"`, `"\u12"` or `"\N"`
fn is_cut_short(literal: &Literal, part: Part, next: Option<&Part>) -> bool {
    let Part::Escape(escape, _) = part else { return false };
    match escape.as_bytes() {
        [b'\\', b'x', digits @ ..] => digits.len() < 2,
        _ if literal.is_bytes() => false,
        [b'\\', b'u', digits @ ..] => digits.len() < 4,
        [b'\\', b'U', digits @ ..] => digits.len() < 8,
        [b'\\'] => next == Some(&Part::Char('N')),
        _ => false,
    }
}

/// Written back, each brace of the text is doubled. So it comes out longer if one was single.
fn has_single_closing_brace(literal: &Literal, parts: &[Part]) -> bool {
    let length_when_written = |part: &Part| match *part {
        Part::Char('{' | '}') => 2,
        Part::Char(c) => c.len_utf8(),
        Part::Escape(spelling, _) | Part::Field(spelling) => spelling.len(),
    };
    parts.iter().map(length_when_written).sum::<usize>() > literal.body.len()
}

fn error_in_field(
    literal: &Literal,
    field: &Field,
    all: &[Field],
    target: Version,
) -> Option<CompileError> {
    let rest = &literal.text[field.expression.end..field.whole.end];
    let rest = rest.trim_start().trim_start_matches('=').trim_start();
    if let Some(conversion) = rest.strip_prefix('!') {
        let letters = conversion.split([':', '}']).next().unwrap_or_default();
        if !matches!(letters.trim_end(), "s" | "r" | "a") {
            return Some("an unknown conversion in an f-string");
        }
    }
    if target >= Version(12) {
        return None;
    }
    let code = &literal.text[field.expression];
    let breaks_line = literal.quote.len() == 1 && code.contains('\n');
    let has_comment = crate::syntax::lexer::comments(literal.text, field.expression)
        .is_ok_and(|comments| !comments.is_empty());
    // `f"{a:{b:{c}}}"`. The fields around one come just before it.
    let earlier = &all[..all.partition_point(|other| other.whole.start < field.whole.start)];
    let nearest = earlier.iter().rev().take(2);
    let is_too_deep = nearest.filter(|outer| outer.whole.covers(field.whole)).count() == 2;
    let needs_312 = code.contains(literal.quote) || code.contains('\\');
    (needs_312 || breaks_line || has_comment || is_too_deep).then_some(TOO_NEW)
}

/// `0777`, `1__0`, `1_` or `0b2`
pub(super) fn error_in_number(number: Node) -> Option<CompileError> {
    let text = number.text().to_ascii_lowercase();
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text.as_str()),
    };
    let is_digit = |c: char| c.is_digit(radix);
    let is_valid = if radix == 10 {
        let has_leading_zero = digits.starts_with('0') && digits.contains(|c| !"0_".contains(c));
        let separates_digits = |(at, _): (usize, &str)| {
            digits[..at].ends_with(is_digit) && digits[at + 1..].starts_with(is_digit)
        };
        !(number.is(Kind::Int) && has_leading_zero)
            && digits.match_indices('_').all(separates_digits)
    } else {
        let mut groups = digits.strip_prefix('_').unwrap_or(digits).split('_');
        groups.all(|group| !group.is_empty() && group.chars().all(is_digit))
    };
    (!is_valid).then_some("a malformed number")
}
