//! String literals: where they end, and the text, escapes and fields inside them.

use super::lexer::{line_end, word_start};
use super::{SyntaxError, error};
use crate::text::Span;

/// CPython allows 150 levels of nested f-strings.
const NESTING_LIMIT: usize = 400;

pub(super) fn is_prefix(word: &[u8]) -> bool {
    match word {
        [one] => b"rbuft".contains(&(one | 0x20)),
        [b'r' | b'R', other] | [other, b'r' | b'R'] => b"bft".contains(&(other | 0x20)),
        _ => false,
    }
}

/// Whether the literal whose opening quote is at `quote` is an f-string or a t-string.
#[inline]
pub(super) fn has_fields(bytes: &[u8], quote: usize) -> bool {
    let word = &bytes[word_start(bytes, quote)..quote];
    is_prefix(word) && word.iter().any(|byte| matches!(byte | 0x20, b'f' | b't'))
}

#[cold]
pub(super) fn unclosed(quote: usize) -> SyntaxError {
    SyntaxError { offset: quote, message: "this string is never closed".to_owned() }
}

/// A replacement field of an f-string or t-string.
#[derive(Clone, Copy)]
pub(super) struct Field {
    /// With its braces.
    pub whole: Span,
    pub expression: Span,
    /// `{x=}` prints its own source text.
    pub shows_source: bool,
}

/// The end of the literal whose opening quote is at `quote`.
pub(super) fn scan(bytes: &[u8], quote: usize) -> Result<usize, SyntaxError> {
    Scanner::new(bytes, quote, 0).literal(None)
}

/// The fields of the literal that starts at `start`, those in format specs included, in order.
pub(super) fn fields(bytes: &[u8], start: usize) -> Vec<Field> {
    let quote = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let mut found = Vec::new();
    let scanner = Scanner::new(bytes, quote, 0);
    if scanner.formatted && scanner.literal(Some(&mut found)).is_ok() {
        found.sort_by_key(|field| field.whole.start);
    }
    found
}

struct Scanner<'a> {
    bytes: &'a [u8],
    opening: usize,
    quote: &'a [u8],
    raw: bool,
    formatted: bool,
    nesting: usize,
}

impl<'a> Scanner<'a> {
    fn new(bytes: &'a [u8], opening: usize, nesting: usize) -> Self {
        let word = &bytes[word_start(bytes, opening)..opening];
        let raw = is_prefix(word) && word.iter().any(|byte| byte | 0x20 == b'r');
        let length = if bytes[opening..].starts_with(&[bytes[opening]; 3]) { 3 } else { 1 };
        let quote = &bytes[opening..opening + length];
        Self { bytes, opening, quote, raw, formatted: has_fields(bytes, opening), nesting }
    }

    fn unclosed<T>(&self) -> Result<T, SyntaxError> {
        Err(unclosed(self.opening))
    }

    fn literal(&self, mut found: Option<&mut Vec<Field>>) -> Result<usize, SyntaxError> {
        let (bytes, quote) = (self.bytes, self.quote[0]);
        let line_break = if self.quote.len() == 1 { b'\n' } else { quote };
        let mut at = self.opening + self.quote.len();
        loop {
            let rest = bytes.get(at..).unwrap_or_default();
            let next = if self.formatted {
                rest.iter().position(|&b| b == quote || b == line_break || b == b'\\' || b == b'{')
            } else {
                memchr::memchr3(quote, line_break, b'\\', rest)
            };
            let Some(distance) = next else {
                return self.unclosed();
            };
            at += distance;
            at = match bytes[at] {
                b'\n' => return self.unclosed(),
                b'\\' => self.after_escape(at),
                b'{' if bytes.get(at + 1) == Some(&b'{') => at + 2,
                b'{' => self.field(at, self.nesting + 1, found.as_deref_mut())?,
                _ if bytes[at..].starts_with(self.quote) => return Ok(at + self.quote.len()),
                _ => at + 1,
            };
        }
    }

    fn after_escape(&self, backslash: usize) -> usize {
        match &self.bytes[backslash + 1..] {
            [b'\r', b'\n', ..] => backslash + 3,
            [b'{' | b'}', ..] if self.formatted => backslash + 1,
            [b'N', b'{', ..] if self.formatted && !self.raw => backslash + 3,
            _ => backslash + 2,
        }
    }

    /// Scans the field that opens at `open`, and returns the offset after it.
    fn field(
        &self,
        open: usize,
        nesting: usize,
        mut found: Option<&mut Vec<Field>>,
    ) -> Result<usize, SyntaxError> {
        if nesting > NESTING_LIMIT {
            return error(open, format!("f-strings are nested more than {NESTING_LIMIT} deep"));
        }
        let bytes = self.bytes;
        let (mut at, mut depth, mut code_end) = (open + 1, 0usize, open + 1);
        loop {
            match bytes.get(at..).unwrap_or_default() {
                [] => return self.unclosed(),
                [b'"' | b'\'', ..] => at = Scanner::new(bytes, at, nesting).literal(None)? - 1,
                [b'#', ..] => {
                    at = line_end(bytes, at);
                    continue;
                }
                [b'!', b'=', ..] => at += 1,
                [b'}' | b':' | b'!', ..] if depth == 0 => break,
                [b'(' | b'[' | b'{', ..] => depth += 1,
                [b')' | b']' | b'}', ..] => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
            if !bytes[at - 1].is_ascii_whitespace() {
                code_end = at;
            }
        }
        loop {
            at = match bytes.get(at..).unwrap_or_default() {
                [b'}', ..] => break,
                [b'{', ..] => self.field(at, nesting + 1, found.as_deref_mut())?,
                [b'\\', b'N', b'{', rest @ ..] if !self.raw => {
                    at + 4 + rest.iter().take_while(|&&b| b != b'}').count()
                }
                [b'\\', ..] => self.after_escape(at),
                rest if rest.is_empty() || rest.starts_with(self.quote) => {
                    return error(open, "this `{` is never closed");
                }
                _ => at + 1,
            };
        }
        if let Some(found) = found {
            let shows_source = bytes[code_end - 1] == b'=';
            let expression = Span::new(open + 1, code_end - usize::from(shows_source));
            found.push(Field { whole: Span::new(open, at + 1), expression, shows_source });
        }
        Ok(at + 1)
    }
}

/// One string token, taken apart.
#[derive(Clone, Copy, Debug)]
pub struct Literal<'a> {
    pub text: &'a str,
    pub prefix: &'a str,
    pub quote: &'a str,
    pub body: &'a str,
}

/// The smallest pieces of a literal's body that may be moved or rewritten on their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// A character that stands for itself. In an f-string, a doubled brace is one of these.
    Char(char),
    /// A backslash sequence, and the ASCII character that it spells, if any.
    Escape(&'a str, Option<char>),
    /// A replacement field with its braces.
    Field(&'a str),
}

impl Part<'_> {
    /// A lone backslash or a short octal escape would absorb what comes next: `"\1" "7"`.
    pub fn is_open_ended(&self) -> bool {
        let Self::Escape(spelling, _) = self else {
            return false;
        };
        spelling.len() < 4 && spelling[1..].bytes().all(|byte| byte.is_ascii_digit())
    }
}

impl<'a> Literal<'a> {
    /// `text` is a whole string token.
    pub fn new(text: &'a str) -> Self {
        let (prefix, rest) = text.split_at(text.find(['"', '\'']).unwrap_or(0));
        let length = if rest.starts_with("\"\"\"") || rest.starts_with("'''") { 3 } else { 1 };
        let body = rest.get(length..rest.len().saturating_sub(length)).unwrap_or_default();
        Self { text, prefix, quote: rest.get(..length).unwrap_or_default(), body }
    }

    fn has(&self, letter: char) -> bool {
        self.prefix.chars().any(|c| c.eq_ignore_ascii_case(&letter))
    }

    pub fn is_raw(&self) -> bool {
        self.has('r')
    }

    pub fn is_bytes(&self) -> bool {
        self.has('b')
    }

    pub fn is_template(&self) -> bool {
        self.has('t')
    }

    /// Whether this is an f-string or a t-string.
    pub fn has_fields(&self) -> bool {
        self.has('f') || self.is_template()
    }

    pub fn parts(&self) -> Vec<Part<'a>> {
        let (formatted, raw) = (self.has_fields(), self.is_raw());
        let mut fields = fields(self.text.as_bytes(), 0).into_iter().map(|field| field.whole);
        let mut at = self.prefix.len() + self.quote.len();
        let end = at + self.body.len();
        let mut parts = Vec::with_capacity(self.body.len());
        while let Some(c) = self.text.get(at..end).and_then(|rest| rest.chars().next()) {
            let rest = &self.text[at..end];
            let (part, length) = match c {
                '\\' if !raw => escape(rest),
                '{' | '}' if formatted && rest[1..].starts_with(c) => (Part::Char(c), 2),
                '{' if formatted => {
                    let whole =
                        fields.find(|field| field.start == at).unwrap_or(Span::new(at, end));
                    (Part::Field(&self.text[whole]), whole.len())
                }
                _ => (Part::Char(c), c.len_utf8()),
            };
            parts.push(part);
            at += length;
        }
        parts
    }

    /// A literal with this one's quotes that holds `parts`. It is an f-string only if it must be.
    pub fn with_parts(&self, parts: &[Part]) -> String {
        let formatted = parts.iter().any(|part| matches!(part, Part::Field(_)));
        let mut text = String::with_capacity(self.text.len() + 16);
        text.extend(self.prefix.chars().filter(|c| c.eq_ignore_ascii_case(&'r')));
        text.extend(formatted.then_some('f'));
        text.push_str(self.quote);
        for part in parts {
            match *part {
                Part::Char(c @ ('{' | '}')) if formatted => text.extend([c, c]),
                Part::Char(c) => text.push(c),
                Part::Escape(spelling, _) | Part::Field(spelling) => text.push_str(spelling),
            }
        }
        text + self.quote
    }

    /// The value, if it has no fields and no escapes beyond ASCII.
    pub fn value(&self) -> Option<String> {
        let char_of = |part| match part {
            Part::Char(c) => Some(c),
            Part::Escape(_, value) => value,
            Part::Field(_) => None,
        };
        if self.body.len() > super::limits::TEMPLATE_BYTES {
            return None;
        }
        if !self.has_fields() && !self.body.contains('\\') {
            return Some(self.body.to_owned());
        }
        self.parts().into_iter().map(char_of).collect()
    }
}

/// The escape at the start of `rest`, and its length. An unknown one is a plain backslash.
fn escape(rest: &str) -> (Part<'_>, usize) {
    let digits = |from: usize, most: usize, radix: u32| {
        let count = rest[from..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&rest[from..from + count], radix).ok();
        (from + count, code.and_then(char::from_u32).filter(char::is_ascii))
    };
    let (length, value) = match rest.as_bytes().get(1..).unwrap_or_default() {
        [b'\r', b'\n', ..] => (3, None),
        [b'\n' | b'a' | b'b' | b'f' | b'r' | b't' | b'v', ..] => (2, None),
        [b'n', ..] => (2, Some('\n')),
        [same @ (b'\\' | b'\'' | b'"'), ..] => (2, Some(char::from(*same))),
        [b'0'..=b'7', ..] => digits(1, 3, 8),
        [b'x', ..] => digits(2, 2, 16),
        [b'u', ..] => digits(2, 4, 16),
        [b'U', ..] => digits(2, 8, 16),
        [b'N', b'{', name @ ..]
            if name.iter().find(|byte| !byte.is_ascii_alphanumeric() && !b" -".contains(byte))
                == Some(&b'}') =>
        {
            let length = rest.find('}').map_or(rest.len(), |at| at + 1);
            (length, rest[..length].eq_ignore_ascii_case("\\N{percent sign}").then_some('%'))
        }
        _ => return (Part::Escape("\\", Some('\\')), 1),
    };
    (Part::Escape(&rest[..length], value), length)
}
