//! Reduces an expression to its *shape* before the grammar sees it, and fills the result back in.
//!
//! A shape is one line in which every operand is `a`: `"%s" % (x.y, 1)` becomes `(a%(a.a,a))`.
//! That hides all that tree-sitter-python gets wrong about strings, comments, line breaks and
//! soft keywords. Unpacking stars and walruses, which it binds too tightly, are written as
//! lambdas, the one prefix operator with their precedence. An argument or element of any
//! size is an operand too, with a shape of its own. So shapes are short and repeat, and few are parsed.

use std::ops::Range;

use super::grammar::{self, ShapeNode};
use super::keywords::{is_constant, is_operator_keyword, is_statement_keyword};
use super::lexer::{code_tokens, top_level};
use super::tree::{Access, Builder, Kind};
use super::{SyntaxError, Token, TokenKind, error, limits, strings};
use crate::text::Span;

struct Shape {
    text: Vec<u8>,
    /// For each byte of `text`, the first token that it stands for.
    owners: Vec<u32>,
    /// The tokens of each element that is left to a shape of its own, in order.
    elements: Vec<Range<usize>>,
}

/// What is open at one level of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    lambda_parameters: usize,
    in_target: bool,
    in_braces: bool,
    /// Its commas and colons only separate expressions.
    has_plain_elements: bool,
}

impl Shape {
    fn of(tokens: &[Token]) -> Result<Self, SyntaxError> {
        let mut shape = Self {
            text: Vec::with_capacity(tokens.len() * 2),
            owners: Vec::with_capacity(tokens.len() * 2),
            elements: Vec::new(),
        };
        let (mut level, mut outer) = (Level::default(), Vec::new());
        shape.push("(", 0);
        let mut resume = 0;
        for (index, token) in tokens.iter().enumerate() {
            if index < resume {
                continue;
            } else if let Some(end) =
                (level.has_plain_elements).then(|| element_end(tokens, index)).flatten()
            {
                shape.push("a", index);
                shape.elements.push(index..end);
                resume = end;
                continue;
            }
            let previous = index.checked_sub(1).map(|index| &tokens[index]);
            let after_operand = previous.is_some_and(Token::ends_operand);
            match (token.kind, token.text) {
                (TokenKind::String, _)
                    if previous.is_some_and(|token| token.kind == TokenKind::String) => {}
                (TokenKind::Word, word) if is_operator_keyword(word) => {
                    level.lambda_parameters += usize::from(word == "lambda");
                    level.in_target = word == "for" || (level.in_target && word != "in");
                    [" ", word, " "].into_iter().for_each(|text| shape.push(text, index));
                }
                (TokenKind::Word, word) if is_statement_keyword(word) => {
                    return cannot_parse(token);
                }
                _ if token.ends_operand() && token.kind != TokenKind::Close => {
                    if after_operand {
                        return cannot_parse(token);
                    }
                    let is_walrus = token.is_name()
                        && tokens.get(index + 1).is_some_and(|next| next.text == ":=");
                    shape.push(if is_walrus { "lambda w" } else { "a" }, index);
                }
                (_, ":=") => shape.push(":", index),
                // The grammar gives each of these the other's precedence.
                (_, "&") => shape.push("^", index),
                (_, "^") => shape.push("&", index),
                (_, "*" | "**")
                    if previous.is_some_and(|token| matches!(token.text, "*" | "**")) =>
                {
                    return cannot_parse(token);
                }
                (_, "*") if !after_operand && level.lambda_parameters == 0 && !level.in_target => {
                    shape.push("lambda s:", index);
                }
                (_, "**")
                    if !after_operand
                        && level.lambda_parameters == 0
                        && (!level.in_braces
                            || starts_comprehension(previous, &tokens[index..])) =>
                {
                    shape.push("lambda d:", index);
                }
                (kind, text) => {
                    match kind {
                        TokenKind::Open => {
                            outer.push(level);
                            let has_plain_elements = !level.in_target
                                && !inside(&tokens[index..])
                                    .any(|token| matches!(token.text, "for" | "lambda" | "yield"));
                            level = Level {
                                lambda_parameters: 0,
                                in_braces: text == "{",
                                has_plain_elements,
                                ..level
                            };
                        }
                        TokenKind::Close => level = outer.pop().unwrap_or_default(),
                        _ if text == ":" => {
                            level.lambda_parameters = level.lambda_parameters.saturating_sub(1)
                        }
                        _ => {}
                    }
                    if kind == TokenKind::Operator
                        && previous.is_some_and(|token| token.kind == kind)
                    {
                        shape.push(" ", index);
                    }
                    shape.push(text, index);
                }
            }
        }
        shape.push(")", tokens.len() - 1);
        Ok(shape)
    }

    fn push(&mut self, text: &str, owner: usize) {
        self.text.extend_from_slice(text.as_bytes());
        self.owners.resize(self.text.len(), owner as u32);
    }
}

/// The tokens directly inside the bracket that `rest` starts with.
fn inside<'a>(rest: &'a [Token<'a>]) -> impl Iterator<Item = &'a Token<'a>> {
    let depths = rest.iter().scan(0, |depth, token| {
        *depth +=
            i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close);
        (*depth > 0).then_some((*depth, token))
    });
    depths.filter(|(depth, _)| *depth == 1).map(|(_, token)| token)
}

/// If an element of several tokens starts at `start`, the index after it.
fn element_end(tokens: &[Token], start: usize) -> Option<usize> {
    let is_separator = |token: &Token| matches!(token.text, "," | ":" | "=");
    let before = &tokens[start - 1];
    if !(before.kind == TokenKind::Open || is_separator(before)) || tokens[start].text == "**" {
        return None;
    }
    let mut depth = 0;
    let length = tokens[start..].iter().position(|token| {
        depth +=
            i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close);
        depth < 0 || (depth == 0 && is_separator(token))
    })?;
    (length > 1).then_some(start + length)
}

/// Whether `rest`, which starts with `**`, is the element of `{**a for a in b}`.
fn starts_comprehension(previous: Option<&Token>, rest: &[Token]) -> bool {
    let mut ends = top_level(rest)
        .map(|index| rest[index].text)
        .filter(|text| matches!(*text, "," | "for" | "}"));
    previous.is_some_and(|token| token.text == "{") && ends.next() == Some("for")
}

pub(super) fn cannot_parse<T>(token: &Token) -> Result<T, SyntaxError> {
    let shown: String = token.text.chars().take_while(|&c| c != '\n').take(20).collect();
    error(token.start, format!("cannot parse this statement at `{shown}`"))
}

/// Parses `tokens`, which are not empty, as an expression and adds it to `builder`.
pub(super) fn expression(
    text: &str,
    tokens: &[Token],
    builder: &mut Builder,
) -> Result<(), SyntaxError> {
    if tokens.len() > limits::EXPRESSION_TOKENS {
        return error(
            tokens[0].start,
            format!("this expression has more than {} tokens", limits::EXPRESSION_TOKENS),
        );
    }
    let shape = Shape::of(tokens)?;
    let nodes = match grammar::parse(&shape.text) {
        Ok(nodes) => nodes,
        Err(grammar::Failure::TooDeep) => return super::tree::too_deep(tokens[0].start),
        Err(grammar::Failure::At(offset)) => {
            return cannot_parse(
                &tokens[shape.owners[offset.min(shape.owners.len() - 1)] as usize],
            );
        }
    };
    Filler { text, tokens, owners: &shape.owners, elements: &shape.elements, builder }.fill(&nodes)
}

/// Copies a parsed shape into a statement's tree, with real spans and operands.
struct Filler<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    owners: &'a [u32],
    elements: &'a [Range<usize>],
    builder: &'a mut Builder,
}

impl Filler<'_> {
    fn fill(&mut self, nodes: &[ShapeNode]) -> Result<(), SyntaxError> {
        // For each open node: where it ends in `nodes`, its index in the tree, and its role.
        let mut open: Vec<(usize, usize, Access)> = Vec::new();
        for (position, node) in nodes.iter().enumerate() {
            let first = self.owners[node.start as usize] as usize;
            let last = self.owners[node.end as usize - 1] as usize;
            let last =
                self.element_at(last).map_or_else(|| self.run_end(last), |element| element.end - 1);
            let span = Span::new(self.tokens[first].start, self.tokens[last].end());
            open.push((node.after as usize, self.builder.next(), node.access));
            let token = &self.tokens[first];
            let element =
                self.element_at(first).filter(|_| matches!(node.kind, Kind::Name | Kind::Label));
            match node.kind {
                Kind::Label if element.is_some() => return cannot_parse(token),
                Kind::Name if element.is_some() => {
                    open.pop();
                    expression(self.text, &self.tokens[first..=last], self.builder)?;
                }
                Kind::Name => self.builder.open(operand_kind(token), span)?,
                Kind::Label if !token.is_name() => return cannot_parse(token),
                kind => self.builder.open(kind, span)?,
            }
            if node.kind == Kind::Name && element.is_none() && token.kind == TokenKind::String {
                self.fields(first, last)?;
            }
            while let Some((_, index, access)) = open.pop_if(|(after, ..)| *after == position + 1) {
                self.builder.close();
                if access != Access::Read {
                    self.builder.mark_target(index, access)?;
                }
            }
        }
        Ok(())
    }

    fn element_at(&self, first: usize) -> Option<Range<usize>> {
        self.elements
            .binary_search_by_key(&first, |element| element.start)
            .ok()
            .map(|found| self.elements[found].clone())
    }

    /// The last of the adjacent string literals that start at `index`.
    fn run_end(&self, index: usize) -> usize {
        index
            + self.tokens[index..]
                .iter()
                .take_while(|token| token.kind == TokenKind::String)
                .count()
                .saturating_sub(1)
    }

    fn fields(&mut self, first: usize, last: usize) -> Result<(), SyntaxError> {
        for literal in
            self.tokens[first..=last].iter().filter(|token| !token.text.starts_with(['"', '\'']))
        {
            for field in strings::fields(self.text.as_bytes(), literal.start) {
                let tokens = code_tokens(self.text, field.expression)?;
                if tokens.is_empty() {
                    return error(field.whole.start, "this f-string field is empty");
                } else if field.shows_source {
                    self.builder.open(Kind::ShownField, field.expression)?;
                }
                expression(self.text, &tokens, self.builder)?;
                if field.shows_source {
                    self.builder.close();
                }
            }
        }
        Ok(())
    }
}

fn operand_kind(token: &Token) -> Kind {
    match (token.kind, token.text) {
        (TokenKind::String, _) => Kind::String,
        (TokenKind::Number, text) if text.starts_with("0x") || text.starts_with("0X") => Kind::Int,
        (TokenKind::Number, text) if text.ends_with(['j', 'J']) => Kind::Imaginary,
        (TokenKind::Number, text) if text.contains(['.', 'e', 'E']) => Kind::Float,
        (TokenKind::Number, _) => Kind::Int,
        (_, "...") => Kind::Ellipsis,
        (_, "None") => Kind::None,
        (_, word) if is_constant(word) => Kind::Bool,
        _ => Kind::Name,
    }
}
