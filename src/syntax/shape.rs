//! Reduces an expression to its *shape* before the grammar sees it.
//!
//! A shape is one line in which every operand is `a`: `"%s" % x` becomes `(a%a)`. That hides
//! all that tree-sitter-python gets wrong about strings, comments, line breaks and soft keywords.
//!
//! A whole call or attribute is an operand too, and so is each part of a slice. These *elements* are
//! parsed in their turn, so `f(x) + y.z` becomes `(a+a)`. Shapes are short and repeat, and few need parsing.
//!
//! The grammar binds unpacking stars and walruses too tightly. They are written as lambdas, the
//! one prefix operator with their precedence, and the parameter says which was meant.

use std::ops::Range;

use super::keywords::{is_operator_keyword, is_statement_keyword};
use super::lexer::{outside_brackets, top_level};
use super::{SyntaxError, Token, TokenKind, cannot_parse, primary};

const OPERAND: &str = "a";
pub(super) const STAR: &str = "lambda s:";
pub(super) const DOUBLE_STAR: &str = "lambda d:";
/// Stands for the name before `:=`, which becomes the colon.
pub(super) const WALRUS: &str = "lambda w";

pub(super) struct Shape {
    pub text: Vec<u8>,
    /// For each byte of `text`, the first token that it stands for.
    owners: Vec<u32>,
    /// The tokens of each element that is left to a shape of its own, in order.
    elements: Vec<Range<usize>>,
}

impl Shape {
    /// `tokens` are not empty. The shape has parentheses around it.
    pub fn of(tokens: &[Token]) -> Result<Self, SyntaxError> {
        let capacity = 2 * tokens.len() + 2;
        let shape = Self {
            text: Vec::with_capacity(capacity),
            owners: Vec::with_capacity(capacity),
            elements: Vec::new(),
        };
        let mut writer = Writer { tokens, shape, level: Level::default(), outer: Vec::new() };
        writer.push("(", 0);
        let mut index = 0;
        while index < tokens.len() {
            if let Some(end) = writer.item_end(index).or_else(|| writer.primary_end(index)) {
                writer.push(OPERAND, index);
                writer.shape.elements.push(index..end);
                index = end;
            } else {
                writer.token(index)?;
                index += 1;
            }
        }
        writer.push(")", tokens.len() - 1);
        Ok(writer.shape)
    }

    /// The first token that the byte at `offset` stands for.
    pub fn owner(&self, offset: usize) -> usize {
        self.owners[offset.min(self.owners.len() - 1)] as usize
    }

    /// The tokens of the element that starts with the token `first`, if one does.
    pub fn element_at(&self, first: usize) -> Option<Range<usize>> {
        let found = self.elements.binary_search_by_key(&first, |element| element.start).ok()?;
        Some(self.elements[found].clone())
    }
}

/// What is open at one level of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The lambdas whose colon is still to come.
    open_lambdas: usize,
    /// Between `for` and `in`.
    in_target: bool,
    in_braces: bool,
    /// Its commas and colons only separate expressions.
    has_plain_elements: bool,
}

struct Writer<'a> {
    tokens: &'a [Token<'a>],
    shape: Shape,
    level: Level,
    outer: Vec<Level>,
}

impl<'a> Writer<'a> {
    fn push(&mut self, text: &str, owner: usize) {
        self.shape.text.extend_from_slice(text.as_bytes());
        self.shape.owners.resize(self.shape.text.len(), owner as u32);
    }

    fn before(&self, index: usize) -> Option<&'a Token<'a>> {
        self.tokens[..index].last()
    }

    fn follows_operand(&self, index: usize) -> bool {
        self.before(index).is_some_and(Token::ends_operand)
    }

    fn token(&mut self, index: usize) -> Result<(), SyntaxError> {
        let token = &self.tokens[index];
        match token.kind {
            TokenKind::Open => self.open_bracket(index),
            TokenKind::Close => {
                self.level = self.outer.pop().unwrap_or_default();
                self.push(token.text, index);
            }
            TokenKind::Word if is_operator_keyword(token.text) => self.keyword(index),
            TokenKind::Word if is_statement_keyword(token.text) => {
                return cannot_parse(token.start, token.text);
            }
            TokenKind::Operator if token.text != "..." => self.operator(index)?,
            _ => self.operand(index)?,
        }
        Ok(())
    }

    fn operand(&mut self, index: usize) -> Result<(), SyntaxError> {
        let token = &self.tokens[index];
        // Adjacent strings are one operand.
        let is_string = |token: &Token| token.kind == TokenKind::String;
        if is_string(token) && self.before(index).is_some_and(is_string) {
            return Ok(());
        }
        if self.follows_operand(index) {
            return cannot_parse(token.start, token.text);
        }
        let is_assigned = self.tokens.get(index + 1).is_some_and(|next| next.text == ":=");
        self.push(if is_assigned && token.is_name() { WALRUS } else { OPERAND }, index);
        Ok(())
    }

    fn keyword(&mut self, index: usize) {
        let word = self.tokens[index].text;
        match word {
            "lambda" => self.level.open_lambdas += 1,
            "for" => self.level.in_target = true,
            "in" => self.level.in_target = false,
            _ => {}
        }
        for text in [" ", word, " "] {
            self.push(text, index);
        }
    }

    fn operator(&mut self, index: usize) -> Result<(), SyntaxError> {
        let token = &self.tokens[index];
        let before = self.before(index).map_or("", |before| before.text);
        let spelling = match token.text {
            // `***a` and `f(,)`
            "*" | "**" if matches!(before, "*" | "**") => {
                return cannot_parse(token.start, token.text);
            }
            "," if matches!(before, "(" | "[" | "{") => {
                return cannot_parse(token.start, token.text);
            }
            // The grammar takes a vertical tab for a space, and Python does not.
            text if text.starts_with(char::is_control) => return cannot_parse(token.start, text),
            "*" if self.unpacks(index) && !self.level.in_target => STAR,
            "**" if self.unpacks(index) && !self.is_dict_entry(index) => DOUBLE_STAR,
            ":=" => ":",
            ":" => {
                self.level.open_lambdas = self.level.open_lambdas.saturating_sub(1);
                ":"
            }
            // The grammar gives each of these the other's precedence.
            "&" => "^",
            "^" => "&",
            text => text,
        };
        // `< <` must not become `<<`.
        if self.before(index).is_some_and(|before| before.kind == TokenKind::Operator) {
            self.push(" ", index);
        }
        self.push(spelling, index);
        Ok(())
    }

    /// Whether the star at `index` neither multiplies nor marks a lambda's parameter.
    fn unpacks(&self, index: usize) -> bool {
        !self.follows_operand(index) && self.level.open_lambdas == 0
    }

    /// The grammar knows the `**` of `{**a, **b}`, but not that of `{**a for a in b}`.
    fn is_dict_entry(&self, index: usize) -> bool {
        if !self.level.in_braces {
            return false;
        }
        if self.before(index).is_some_and(|before| before.text != "{") {
            return true;
        }
        let rest = &self.tokens[index..];
        let mut words = top_level(rest).map(|index| rest[index].text);
        words.find(|word| matches!(*word, "," | "for" | "}")) != Some("for")
    }

    fn open_bracket(&mut self, index: usize) {
        let bracket = self.tokens[index].text;
        let in_target = self.level.in_target;
        let length = self.tokens[index].distance_to_partner().unwrap_or(1);
        let contents = self.tokens.get(index + 1..index + length).unwrap_or_default();
        self.outer.push(self.level);
        self.level = Level {
            open_lambdas: 0,
            in_target,
            in_braces: bracket == "{",
            has_plain_elements: !in_target && has_plain_elements(contents),
        };
        self.push(bracket, index);
    }

    /// If an argument, an item or a part of a slice starts at `start` and has several tokens, the
    /// index after it.
    fn item_end(&self, start: usize) -> Option<usize> {
        let is_separator = |token: &Token| matches!(token.text, "," | ":" | "=");
        if !self.level.has_plain_elements || self.tokens[start].text == "**" {
            return None;
        }
        let before = self.before(start)?;
        if before.kind != TokenKind::Open && !is_separator(before) {
            return None;
        }
        let rest = &self.tokens[start..];
        let mut depth = 0;
        let length = outside_brackets(rest).find(|&index| {
            depth += change_of_depth(&rest[index]);
            depth < 0 || is_separator(&rest[index])
        })?;
        (length > 1).then_some(start + length)
    }

    /// Likewise for a primary that is an operand. A target or a parameter is left to the grammar.
    fn primary_end(&self, start: usize) -> Option<usize> {
        // `a.b`, or `async(1)` in code from before 3.7.
        let is_trailer =
            self.before(start).is_some_and(|before| matches!(before.text, "." | "async"));
        let is_bound = self.level.in_target || self.level.open_lambdas > 0;
        if is_trailer || is_bound || self.follows_operand(start) {
            return None;
        }
        let length = primary::length(&self.tokens[start..])?;
        let is_assigned = self.tokens.get(start + length).is_some_and(|next| next.text == ":=");
        let is_part = 1 < length && length < self.tokens.len();
        (is_part && !is_assigned).then_some(start + length)
    }
}

fn change_of_depth(token: &Token) -> isize {
    isize::from(token.kind == TokenKind::Open) - isize::from(token.kind == TokenKind::Close)
}

/// Whether no keyword claims a comma or a colon in the brackets that `contents` are the inside of.
fn has_plain_elements(contents: &[Token]) -> bool {
    !outside_brackets(contents).any(|at| matches!(contents[at].text, "for" | "lambda" | "yield"))
}
