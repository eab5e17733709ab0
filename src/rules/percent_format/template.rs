//! Reads the placeholders of a printf-style template, which may be several adjacent literals.

use std::iter::Peekable;

use crate::fix::Reason;
use crate::syntax::{Literal, Node, Part};
use crate::text::Span;

const INVALID: &str = "the template has an invalid placeholder";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    Absent,
    Fixed(u32),
    /// `*`: taken from the arguments.
    Starred,
}

pub(super) struct Placeholder {
    pub key: Option<String>,
    pub flags: String,
    pub width: Count,
    pub precision: Count,
    pub conversion: char,
}

pub(super) enum Item<'a> {
    Text(Part<'a>),
    Placeholder(Placeholder),
}

/// One literal. A placeholder belongs to the literal in which it starts.
pub(super) struct Piece<'a> {
    pub literal: Literal<'a>,
    pub span: Span,
    pub items: Vec<Item<'a>>,
}

pub(super) struct Template<'a> {
    pub string: Node<'a>,
    pub pieces: Vec<Piece<'a>>,
}

impl<'a> Template<'a> {
    pub fn parse(string: Node<'a>) -> Result<Self, Reason> {
        let tokens = string.string_tokens();
        let mut pieces: Vec<_> = tokens
            .iter()
            .map(|token| Piece {
                literal: Literal::new(token.text),
                span: token.span(),
                items: Vec::new(),
            })
            .collect();
        let parts = tokens.iter().enumerate().flat_map(|(index, token)| {
            Literal::new(token.text).parts().into_iter().map(move |part| (index, part))
        });
        let mut reader = Reader(parts.peekable());
        while let Some((index, part)) = reader.0.next() {
            pieces[index].items.push(match value(part) {
                Some('%') if reader.take(|c| c == '%').is_some() => Item::Text(Part::Char('%')),
                Some('%') => Item::Placeholder(reader.placeholder().ok_or(INVALID)?),
                _ => Item::Text(part),
            });
        }
        Ok(Self { string, pieces })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> + Clone {
        self.pieces.iter().flat_map(|piece| &piece.items).filter_map(|item| match item {
            Item::Placeholder(placeholder) => Some(placeholder),
            Item::Text(_) => None,
        })
    }
}

fn value(part: Part) -> Option<char> {
    match part {
        Part::Char(c) => Some(c),
        Part::Escape(_, value) => value,
        Part::Field(_) => None,
    }
}

struct Reader<I: Iterator>(Peekable<I>);

impl<'a, I: Iterator<Item = (usize, Part<'a>)>> Reader<I> {
    fn take(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        self.0
            .next_if(|&(_, part)| value(part).is_some_and(&is_wanted))
            .and_then(|(_, part)| value(part))
    }

    fn take_all(&mut self, is_wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.take(&is_wanted)).collect()
    }

    /// Reads what follows a `%`.
    fn placeholder(&mut self) -> Option<Placeholder> {
        let key = if self.take(|c| c == '(').is_some() { Some(self.key()?) } else { None };
        let flags = self.take_all(|c| "-+ #0".contains(c));
        let width = self.count()?;
        let precision = match self.take(|c| c == '.') {
            Some(_) => Some(self.count()?)
                .filter(|&count| count != Count::Absent)
                .unwrap_or(Count::Fixed(0)),
            None => Count::Absent,
        };
        self.take(|c| "hlL".contains(c));
        let conversion = self.take(|c| "diouxXeEfFgGcrsa".contains(c))?;
        Some(Placeholder { key, flags, width, precision, conversion })
    }

    /// A key may hold balanced parentheses.
    fn key(&mut self) -> Option<String> {
        let (mut key, mut depth) = (String::new(), 1);
        loop {
            let c = self.take(|_| true)?;
            depth += i32::from(c == '(') - i32::from(c == ')');
            if depth == 0 {
                return Some(key);
            }
            key.push(c);
        }
    }

    fn count(&mut self) -> Option<Count> {
        if self.take(|c| c == '*').is_some() {
            return Some(Count::Starred);
        }
        let digits = self.take_all(|c| c.is_ascii_digit());
        if digits.is_empty() { Some(Count::Absent) } else { digits.parse().ok().map(Count::Fixed) }
    }
}
