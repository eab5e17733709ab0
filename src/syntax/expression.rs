//! Parses an expression: has the grammar read its shape, and fills the real operands back in.

use super::grammar::{self, Failure, ShapeNode};
use super::keywords::is_constant;
use super::lexer::code_tokens;
use super::shape::Shape;
use super::tree::{Access, Builder, Kind, too_deep};
use super::{SyntaxError, Token, TokenKind, cannot_parse, error, limits, strings};
use crate::text::Span;

/// Parses `tokens`, which are not empty, and adds the result to `builder`.
pub(super) fn parse(
    text: &str,
    tokens: &[Token],
    builder: &mut Builder,
) -> Result<(), SyntaxError> {
    if tokens.len() > limits::EXPRESSION_TOKENS {
        let message = format!("this expression has more than {} tokens", limits::EXPRESSION_TOKENS);
        return error(tokens[0].start, message);
    }
    let shape = Shape::of(tokens)?;
    match grammar::parse(&shape.text) {
        Ok(nodes) => Filler { text, tokens, shape: &shape, builder }.fill(&nodes),
        Err(Failure::TooDeep) => too_deep(tokens[0].start),
        Err(Failure::At(offset)) => {
            let token = &tokens[shape.owner(offset)];
            cannot_parse(token.start, token.text)
        }
    }
}

/// Copies a parsed shape into a statement's tree, with real spans and operands.
struct Filler<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    shape: &'a Shape,
    builder: &'a mut Builder,
}

/// A node whose children are still being copied.
struct OpenNode {
    /// The position in the shape's nodes after its last descendant.
    after: usize,
    index_in_tree: usize,
    access: Access,
}

impl Filler<'_> {
    /// This is a loop because a long sum nests too deeply for recursion.
    fn fill(&mut self, nodes: &[ShapeNode]) -> Result<(), SyntaxError> {
        let mut open = Vec::new();
        for (position, node) in nodes.iter().enumerate() {
            let index_in_tree = self.builder.next();
            if matches!(node.kind, Kind::Name | Kind::Label) {
                self.operand(node)?;
                self.mark(index_in_tree, node.access)?;
            } else {
                self.builder.open(node.kind, self.span_of(node))?;
                let after = node.after as usize;
                open.push(OpenNode { after, index_in_tree, access: node.access });
            }
            while let Some(finished) = open.pop_if(|node| node.after == position + 1) {
                self.builder.close();
                self.mark(finished.index_in_tree, finished.access)?;
            }
        }
        Ok(())
    }

    fn mark(&mut self, index_in_tree: usize, access: Access) -> Result<(), SyntaxError> {
        if access == Access::Read {
            return Ok(());
        }
        self.builder.mark_target(index_in_tree, access)
    }

    fn span_of(&self, node: &ShapeNode) -> Span {
        let first = self.shape.owner(node.start as usize);
        let last = self.shape.owner(node.end as usize - 1);
        let after = match self.shape.element_at(last) {
            Some(element) => element.end,
            None => last + strings_at_start(&self.tokens[last..]).len().max(1),
        };
        Span::new(self.tokens[first].start, self.tokens[after - 1].end())
    }

    /// Adds what an `a` of the shape stands for.
    fn operand(&mut self, node: &ShapeNode) -> Result<(), SyntaxError> {
        let first = self.shape.owner(node.start as usize);
        let token = &self.tokens[first];
        let element = self.shape.element_at(first);
        if node.kind == Kind::Label {
            // `a.None` or `f(a + b=c)`
            if element.is_some() || !token.is_name() {
                return cannot_parse(token.start, token.text);
            }
            return self.builder.leaf(Kind::Label, token.span(), Access::Read);
        }
        match element {
            Some(element) => parse(self.text, &self.tokens[element], self.builder),
            None if token.kind == TokenKind::String => {
                self.string(strings_at_start(&self.tokens[first..]))
            }
            None => self.builder.leaf(operand_kind(token), token.span(), Access::Read),
        }
    }

    fn string(&mut self, literals: &[Token]) -> Result<(), SyntaxError> {
        let span = literals[0].span().join(literals[literals.len() - 1].span());
        self.builder.open(Kind::String, span)?;
        for literal in literals {
            let has_prefix = !literal.text.starts_with(['"', '\'']);
            if !has_prefix {
                continue;
            }
            for field in strings::fields(self.text.as_bytes(), literal.start) {
                self.field(field)?;
            }
        }
        self.builder.close();
        Ok(())
    }

    fn field(&mut self, field: strings::Field) -> Result<(), SyntaxError> {
        let tokens = code_tokens(self.text, field.expression)?;
        if tokens.is_empty() {
            return error(field.whole.start, "this f-string field is empty");
        }
        if !field.shows_source {
            return parse(self.text, &tokens, self.builder);
        }
        self.builder.open(Kind::ShownField, field.expression)?;
        parse(self.text, &tokens, self.builder)?;
        self.builder.close();
        Ok(())
    }
}

/// The adjacent string literals that `tokens` start with.
fn strings_at_start<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let count = tokens.iter().take_while(|token| token.kind == TokenKind::String).count();
    &tokens[..count]
}

fn operand_kind(token: &Token) -> Kind {
    match token.text {
        number if token.kind == TokenKind::Number => number_kind(number),
        "..." => Kind::Ellipsis,
        "None" => Kind::None,
        word if is_constant(word) => Kind::Bool,
        _ => Kind::Name,
    }
}

fn number_kind(number: &str) -> Kind {
    // The `e` of `0xe` is a digit.
    if number.starts_with("0x") || number.starts_with("0X") {
        Kind::Int
    } else if number.ends_with(['j', 'J']) {
        Kind::Imaginary
    } else if number.contains(['.', 'e', 'E']) {
        Kind::Float
    } else {
        Kind::Int
    }
}
