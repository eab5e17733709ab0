//! Splits part of a text into tokens.

use smallvec::SmallVec;

use super::{SyntaxError, is_keyword, strings};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    /// One literal, with its prefix and any f-string fields.
    String,
    Open,
    Close,
    Operator,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub start: usize,
    pub text: &'a str,
    /// How many tokens away the other bracket of a pair is. Only [`code_tokens`] sets it.
    to_partner: u32,
    is_keyword: bool,
}

impl<'a> Token<'a> {
    fn new(kind: TokenKind, start: usize, text: &'a str) -> Self {
        let is_keyword = kind == TokenKind::Word && is_keyword(text);
        Self { kind, start, text, to_partner: 0, is_keyword }
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.end())
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// For a bracket that has a partner, how many tokens away that is.
    pub(super) fn distance_to_partner(&self) -> Option<usize> {
        (self.to_partner > 0).then_some(self.to_partner as usize)
    }

    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Word && !self.is_keyword
    }

    /// Whether an operand can end here, so that a bracket after it is a call or a subscript.
    pub fn ends_operand(&self) -> bool {
        match self.kind {
            TokenKind::Word => !self.is_keyword || super::keywords::is_constant(self.text),
            TokenKind::Number | TokenKind::String | TokenKind::Close => true,
            TokenKind::Operator => self.text == "...",
            TokenKind::Open | TokenKind::Comment => false,
        }
    }
}

#[inline]
pub(super) const fn is_word_byte(byte: u8) -> bool {
    // For one byte at a time, a table is fastest.
    const TABLE: &[bool; 256] = &{
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = is_word_byte_without_branches(byte as u8);
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

/// A loop over this becomes vector instructions.
#[inline(always)]
pub(super) const fn is_word_byte_without_branches(byte: u8) -> bool {
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte >= 0x80)
}

pub fn is_word_char(c: char) -> bool {
    u8::try_from(c).map_or(true, is_word_byte)
}

pub(super) fn word_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count()
}

pub(super) fn word_start(bytes: &[u8], end: usize) -> usize {
    end - bytes[..end].iter().rev().take_while(|&&byte| is_word_byte(byte)).count()
}

/// The offset of the next line end, or of the end of the text.
pub(super) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at)
}

/// The tokens of `span`, which starts and ends between tokens.
pub fn tokens(text: &str, span: Span) -> Result<Vec<Token<'_>>, SyntaxError> {
    let bytes = &text.as_bytes()[..span.end];
    let mut found = Vec::with_capacity((span.len() / 4).min(256));
    let mut at = span.start;
    while let Some(&byte) = bytes.get(at) {
        let (kind, end) = match byte {
            b' ' | b'\t' | b'\n' | b'\r' | b'\x0c' | b'\\' => {
                at += 1;
                continue;
            }
            b'#' => (TokenKind::Comment, line_end(bytes, at)),
            b'(' | b'[' | b'{' => (TokenKind::Open, at + 1),
            b')' | b']' | b'}' => (TokenKind::Close, at + 1),
            b'"' | b'\'' => (TokenKind::String, strings::scan(bytes, at)?),
            b'0'..=b'9' => (TokenKind::Number, number_end(bytes, at)),
            b'.' if bytes.get(at + 1).is_some_and(u8::is_ascii_digit) => {
                (TokenKind::Number, number_end(bytes, at))
            }
            _ if is_word_byte(byte) => {
                let end = word_end(bytes, at);
                if matches!(bytes.get(end), Some(b'"' | b'\''))
                    && strings::is_prefix(&bytes[at..end])
                {
                    (TokenKind::String, strings::scan(bytes, end)?)
                } else {
                    (TokenKind::Word, end)
                }
            }
            _ => (TokenKind::Operator, at + operator_length(&bytes[at..])),
        };
        found.push(Token::new(kind, at, &text[at..end]));
        at = end;
    }
    Ok(found)
}

/// The comments among the [`tokens`] of `span`. A huge table need not be split up for them.
pub(super) fn comments(text: &str, span: Span) -> Result<Vec<Token<'_>>, SyntaxError> {
    let bytes = &text.as_bytes()[..span.end];
    let (mut found, mut at) = (Vec::new(), span.start);
    while let Some(distance) = memchr::memchr3(b'#', b'"', b'\'', &bytes[at..]) {
        let start = at + distance;
        if bytes[start] != b'#' {
            at = strings::scan(bytes, start)?;
            continue;
        }
        at = line_end(bytes, start);
        found.push(Token::new(TokenKind::Comment, start, &text[start..at]));
    }
    Ok(found)
}

/// Like [`tokens`], without comments, and with the brackets paired.
pub(super) fn code_tokens(text: &str, span: Span) -> Result<Vec<Token<'_>>, SyntaxError> {
    let mut found = tokens(text, span)?;
    found.retain(|token| token.kind != TokenKind::Comment);
    pair_brackets(&mut found);
    Ok(found)
}

fn pair_brackets(tokens: &mut [Token]) {
    let mut open = SmallVec::<[usize; 16]>::new();
    for index in 0..tokens.len() {
        if tokens[index].kind == TokenKind::Open {
            open.push(index);
        } else if tokens[index].kind == TokenKind::Close
            && let Some(opening) = open.pop()
            && matches!(
                (tokens[opening].text, tokens[index].text),
                ("(", ")") | ("[", "]") | ("{", "}")
            )
        {
            let distance = (index - opening) as u32;
            tokens[opening].to_partner = distance;
            tokens[index].to_partner = distance;
        }
    }
}

/// Stops before a keyword that touches the number, as in `1if x else 2`.
fn number_end(bytes: &[u8], start: usize) -> usize {
    let run = |from: usize, is_digit: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| is_digit(byte) || **byte == b'_').count()
    };
    match &bytes[start..] {
        [b'0', b'x' | b'X', ..] => return run(start + 2, u8::is_ascii_hexdigit),
        [b'0', b'o' | b'O' | b'b' | b'B', ..] => return run(start + 2, u8::is_ascii_digit),
        _ => {}
    }
    let mut end = run(start, u8::is_ascii_digit);
    if bytes.get(end) == Some(&b'.') {
        end = run(end + 1, u8::is_ascii_digit);
    }
    if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
        &bytes[end..]
    {
        end = run(end + 2, u8::is_ascii_digit);
    }
    end + usize::from(matches!(bytes.get(end), Some(b'j' | b'J')))
}

fn operator_length(rest: &[u8]) -> usize {
    match rest {
        [b'.', b'.', b'.', ..] => 3,
        [a @ (b'*' | b'/' | b'<' | b'>'), b, more @ ..] if a == b => {
            2 + usize::from(more.first() == Some(&b'='))
        }
        [b'-', b'>', ..] => 2,
        [first, b'=', ..] if b"+-*/%&|^@<>=!:".contains(first) => 2,
        _ => 1,
    }
}

/// The indices of the tokens that are outside all brackets. The outermost brackets count as outside.
pub(super) fn outside_brackets<'a>(tokens: &'a [Token]) -> impl Iterator<Item = usize> + 'a {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (index, token) = (next, tokens.get(next)?);
        next += if token.kind == TokenKind::Open { token.to_partner.max(1) as usize } else { 1 };
        Some(index)
    })
}

/// Like [`outside_brackets`], without the parameter lists of lambdas.
pub(super) fn top_level<'a>(tokens: &'a [Token]) -> impl Iterator<Item = usize> + 'a {
    let mut lambdas = 0usize;
    outside_brackets(tokens).filter(move |&index| {
        let is_outside = lambdas == 0;
        match tokens[index].text {
            "lambda" => lambdas += 1,
            ":" => lambdas = lambdas.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}
