//! The text of an f-string to be, and a way to read it from adjacent literals.

use std::borrow::Cow;
use std::iter::Peekable;

use crate::syntax::{Literal, Node, Part};
use crate::text::Span;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Text(Part<'a>),
    /// The place of the next field.
    Field,
}

/// What becomes one literal.
pub struct Piece<'a> {
    /// Gives the prefix and the quotes.
    pub literal: Literal<'a>,
    pub items: Vec<Item<'a>>,
    /// The whitespace and comments up to the next piece.
    pub gap: Cow<'a, str>,
}

impl<'a> Piece<'a> {
    pub fn text(&self) -> impl Iterator<Item = Part<'a>> {
        self.items.iter().filter_map(|item| match item {
            Item::Text(part) => Some(*part),
            Item::Field => None,
        })
    }

    pub fn count_fields(&self) -> usize {
        self.items.iter().filter(|item| matches!(item, Item::Field)).count()
    }
}

pub struct Template<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// The code whose comments are in the gaps.
    pub span: Span,
    /// Whether the pieces can stay where they are on their lines.
    pub keeps_indentation: bool,
    /// Whether its literal braces are written double already, as for `format`.
    pub has_doubled_braces: bool,
}

impl Template<'_> {
    /// Drops the `""` that authors put on a last line to hold `% (...)` or `.format(...)`.
    fn drop_empty_end(&mut self) {
        while let [.., before, last] = &mut self.pieces[..]
            && last.items.is_empty()
            && !before.gap.contains('#')
        {
            before.gap = "".into();
            self.pieces.pop();
        }
    }
}

/// Reads the characters of adjacent literals as one text, and builds a template from it.
pub struct Reader<'a> {
    template: Template<'a>,
    /// Each part, with the index of its piece.
    parts: Peekable<std::vec::IntoIter<(usize, Part<'a>)>>,
    /// The piece of the part that `advance` gave last. A field belongs where it starts.
    current: usize,
}

impl<'a> Reader<'a> {
    pub fn new(string: Node<'a>) -> Self {
        let text = string.source().text();
        let tokens = string.string_tokens();
        let mut pieces = Vec::new();
        let mut parts = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let literal = Literal::new(token.text);
            let gap = tokens.get(index + 1).map_or("", |next| &text[token.end()..next.start]);
            parts.extend(literal.parts().into_iter().map(|part| (index, part)));
            pieces.push(Piece {
                literal,
                items: Vec::with_capacity(literal.body.len()),
                gap: gap.into(),
            });
        }
        // Parentheses around the template go, and its lines were indented for them.
        let keeps_indentation = string.with_parentheses() == string;
        let span = string.span();
        let template = Template { pieces, span, keeps_indentation, has_doubled_braces: false };
        Self { template, parts: parts.into_iter().peekable(), current: 0 }
    }

    /// The next part, and the character that it stands for if that is known.
    pub fn advance(&mut self) -> Option<(Part<'a>, Option<char>)> {
        let (piece, part) = self.parts.next()?;
        self.current = piece;
        Some((part, character(part)))
    }

    /// Consumes the next character, if it is known and wanted.
    pub fn take(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        let &(_, part) = self.parts.peek()?;
        let next = character(part).filter(|&next| is_wanted(next))?;
        self.parts.next();
        Some(next)
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.take(&is_wanted)).collect()
    }

    /// Consumes `wanted`, if it is next.
    pub fn eat(&mut self, wanted: char) -> bool {
        self.take(|next| next == wanted).is_some()
    }

    pub fn push(&mut self, item: Item<'a>) {
        self.template.pieces[self.current].items.push(item);
    }

    pub fn finish(mut self) -> Template<'a> {
        self.template.drop_empty_end();
        self.template
    }
}

fn character(part: Part) -> Option<char> {
    match part {
        Part::Char(c) => Some(c),
        Part::Escape(_, value) => value,
        Part::Field(_) => None,
    }
}
