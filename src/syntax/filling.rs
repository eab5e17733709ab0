//! Has the grammar read an expression's shape, and fills the real operands back in.

use super::grammar::{self, Failure, ShapeNode};
use super::keywords::is_operator_keyword;
use super::primary::strings_at_start;
use super::shape::Shape;
use super::tree::{Access, Builder, Kind, too_deep};
use super::{SyntaxError, Token, cannot_parse, expression};
use crate::text::Span;

/// Parses `tokens`, which are not empty, and adds the result to `builder`.
pub(super) fn parse(
    text: &str,
    tokens: &[Token],
    builder: &mut Builder,
) -> Result<(), SyntaxError> {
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

impl<'a> Filler<'a> {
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
        let last = self.operand_at(self.shape.owner(node.end as usize - 1));
        Span::new(self.tokens[first].start, last[last.len() - 1].end())
    }

    /// The tokens that one place in the shape stands for, given the first of them.
    fn operand_at(&self, first: usize) -> &'a [Token<'a>] {
        if let Some(element) = self.shape.element_at(first) {
            return &self.tokens[element];
        }
        let count = strings_at_start(&self.tokens[first..]).len().max(1);
        &self.tokens[first..first + count]
    }

    /// Adds what an `a` of the shape stands for.
    fn operand(&mut self, node: &ShapeNode) -> Result<(), SyntaxError> {
        let tokens = self.operand_at(self.shape.owner(node.start as usize));
        match (node.kind, tokens) {
            (Kind::Label, [name]) if name.is_name() => self.leaf(Kind::Label, name),
            // `a.None` or `f(a + b=c)`
            (Kind::Label, _) => cannot_parse(tokens[0].start, tokens[0].text),
            // To the grammar, as to Python 3.6, `async` and `await` may be names.
            (_, [word]) if is_operator_keyword(word.text) => self.leaf(Kind::Name, word),
            _ => expression::parse(self.text, tokens, self.builder),
        }
    }

    fn leaf(&mut self, kind: Kind, token: &Token) -> Result<(), SyntaxError> {
        self.builder.leaf(kind, token.span(), Access::Read)
    }
}
