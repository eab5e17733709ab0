//! Positions that stay the same when code is laid out afresh.

use serde::{Deserialize, Serialize};

use crate::syntax::{Literal, Part, Token, TokenKind, tokens};
use crate::text::Span;

/// A half-open range of a text's [`Words`].
///
/// Evidence files hold these, so changing what counts as a word needs a new format version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(pub usize, pub usize);

impl Place {
    pub fn covers(self, other: Self) -> bool {
        self.0 <= other.0 && other.1 <= self.1
    }

    pub fn len(self) -> usize {
        self.1 - self.0
    }
}

/// The tokens of a text that wrapping leaves alone.
///
/// Comments, commas and grouping parentheses are no words. A run of string literals is an opening
/// word, the words of its f-string fields, and a closing word.
#[derive(Clone, Debug, Default)]
pub struct Words(Vec<Span>);

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        words.add_code(text, Span::new(0, text.len()));
        words
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The words that `span` touches.
    pub fn place(&self, span: Span) -> Place {
        let first = self.0.partition_point(|word| word.end <= span.start);
        let end = self.0.partition_point(|word| word.start < span.end);
        Place(first, end.max(first))
    }

    pub(super) fn span(&self, index: usize) -> Span {
        self.0[index]
    }

    /// How each word is spelt in `text`. The ends of all strings are spelt alike, as empty.
    pub(super) fn spellings<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let spelling = |word: &Span| {
            let spelling = &text[*word];
            if spelling.ends_with(['"', '\'']) { "" } else { spelling }
        };
        self.0.iter().map(spelling).collect()
    }

    fn add_code(&mut self, text: &str, span: Span) {
        // A format spec, as in `{x:'>9}`, need not be made of tokens.
        let mut code = tokens(text, span).unwrap_or_default();
        code.retain(|token| token.kind != TokenKind::Comment);
        let mut open_calls = Vec::new();
        for (index, token) in code.iter().enumerate() {
            let previous = index.checked_sub(1).map(|index| &code[index]);
            let is_word = match token.text {
                _ if token.kind == TokenKind::String => {
                    self.add_string(text, token, previous, code.get(index + 1));
                    false
                }
                "," => false,
                "(" => {
                    let is_call = previous.is_some_and(Token::ends_operand);
                    open_calls.push(is_call);
                    is_call
                }
                ")" => open_calls.pop().unwrap_or(false),
                _ => true,
            };
            if is_word {
                self.0.push(token.span());
            }
        }
    }

    fn add_string(
        &mut self,
        text: &str,
        token: &Token,
        before: Option<&Token>,
        after: Option<&Token>,
    ) {
        let is_string = |token: &Token| token.kind == TokenKind::String;
        if !before.is_some_and(is_string) {
            let quote = token.text.find(['"', '\'']).unwrap_or(0);
            self.0.push(Span::new(token.start, token.start + quote + 1));
        }
        let literal = Literal::new(token.text);
        let parts = if literal.has_fields() { literal.parts() } else { Vec::new() };
        for part in parts {
            if let Part::Field(field) = part {
                let start = field.as_ptr().addr() - text.as_ptr().addr();
                self.add_code(text, Span::new(start, start + field.len()));
            }
        }
        if !after.is_some_and(is_string) {
            self.0.push(Span::new(token.end() - 1, token.end()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spellings(text: &str) -> Vec<&str> {
        Words::of(text).spellings(text)
    }

    #[test]
    fn layout_changes_no_word() {
        let wrapped = "x = (\n    f'a {b} '  # why\n    \"c\" % g(\n        d,\n    )\n)\n";
        assert_eq!(spellings("x = f\"a {b} c\" % g(d)\n"), spellings(wrapped));
    }

    #[test]
    fn a_call_is_not_its_function() {
        let words = Words::of("(f())");
        assert_eq!(words.place(Span::new(1, 2)), Place(0, 1));
        assert_eq!(words.place(Span::new(1, 4)), Place(0, 3));
        assert_eq!(words.place(Span::new(0, 5)), Place(0, 3));
    }
}
