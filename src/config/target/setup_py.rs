//! Finds `python_requires` in the tokens of a setup.py, which is never run.

use super::Floor;
use super::requirement::{either, floor};
use crate::syntax::{Literal, Token, TokenKind, tokens};
use crate::text::Span;

const KEYWORD: &str = "python_requires";

/// `None` if the script does not set it.
pub(super) fn python_requires(text: &str) -> Option<Floor> {
    if !text.contains(KEYWORD) {
        return None;
    }
    let Some(script) = Script::new(text) else {
        return Some(Floor::Unknown);
    };
    if !script.tokens.iter().any(|token| spells(token, KEYWORD)) {
        return None;
    }
    let floors = script.values_of(KEYWORD).filter_map(|value| match value {
        // In `python_requires=python_requires`, the variable's own values are among these.
        Value::Name(KEYWORD) => None,
        Value::Name(name) => Some(script.floor_of_variable(name)),
        other => Some(other.floor()),
    });
    Some(floors.reduce(either).unwrap_or(Floor::Unknown))
}

enum Value<'a> {
    Text(String),
    Name(&'a str),
    Computed,
}

impl Value<'_> {
    fn floor(self) -> Floor {
        match self {
            Self::Text(requirement) => floor(&requirement),
            Self::Name(_) | Self::Computed => Floor::Unknown,
        }
    }
}

struct Script<'a> {
    text: &'a str,
    /// Without comments.
    tokens: Vec<Token<'a>>,
    /// How many brackets are open after each token.
    depths: Vec<usize>,
}

impl<'a> Script<'a> {
    fn new(text: &'a str) -> Option<Self> {
        let mut tokens = tokens(text, Span::new(0, text.len())).ok()?;
        tokens.retain(|token| token.kind != TokenKind::Comment);
        let (mut depths, mut depth) = (Vec::new(), 0_usize);
        for token in &tokens {
            match token.kind {
                TokenKind::Open => depth += 1,
                TokenKind::Close => depth = depth.saturating_sub(1),
                _ => {}
            }
            depths.push(depth);
        }
        Some(Self { text, tokens, depths })
    }

    fn text_at(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn floor_of_variable(&self, name: &str) -> Floor {
        self.values_of(name).map(Value::floor).reduce(either).unwrap_or(Floor::Unknown)
    }

    /// The value in each `name=value`, `"name": value` and `options["name"] = value`.
    fn values_of(&self, name: &str) -> impl Iterator<Item = Value<'a>> {
        let mentions = (0..self.tokens.len()).filter(move |&at| spells(&self.tokens[at], name));
        mentions.filter_map(|at| {
            let start = match (self.tokens[at].kind, self.text_at(at + 1), self.text_at(at + 2)) {
                (TokenKind::Word, "=", _) | (TokenKind::String, ":", _) => at + 2,
                (TokenKind::String, "]", "=") => at + 3,
                _ => return None,
            };
            Some(self.value_at(start))
        })
    }

    fn value_at(&self, start: usize) -> Value<'a> {
        let value = match &self.tokens[start..self.end_of_value(start)] {
            [open, inner @ .., close] if open.text == "(" && close.text == ")" => inner,
            whole => whole,
        };
        match value {
            [name] if name.is_name() => Value::Name(name.text),
            pieces => {
                let text: Option<String> = pieces.iter().map(plain_string).collect();
                text.map_or(Value::Computed, Value::Text)
            }
        }
    }

    /// The index after the expression that starts at `start`.
    fn end_of_value(&self, start: usize) -> usize {
        let depth = self.depths[start - 1];
        let ends_before = |index: usize| {
            let (previous, token) = (self.tokens[index - 1], self.tokens[index]);
            if self.depths[index - 1] > depth {
                return false;
            }
            let gap = &self.text[previous.end()..token.start];
            let starts_statement = depth == 0 && gap.contains('\n') && !gap.starts_with(" \\");
            starts_statement || token.kind == TokenKind::Close || matches!(token.text, "," | ";")
        };
        (start..self.tokens.len()).find(|&index| ends_before(index)).unwrap_or(self.tokens.len())
    }
}

/// Whether a token is `name`, bare or in quotes.
fn spells(token: &Token, name: &str) -> bool {
    token.text.trim_matches(['"', '\'']) == name
}

fn plain_string(token: &Token) -> Option<String> {
    if token.kind != TokenKind::String {
        return None;
    }
    let literal = Literal::new(token.text);
    if literal.has_fields() { None } else { literal.value() }
}
