//! The tokens of one statement, with what the layout needs to know about each.

use std::ops::{Index, Range};

use super::Style;
use crate::syntax::{Token, TokenKind, tokens};
use crate::text::{Span, width};

/// How the comments that tools read begin.
const PRAGMAS: &[&str] = &[
    "noqa", "type:", "pylint:", "pyright:", "pyre-", "pragma", "nosec", "pathfix:", "fmt:",
    "ruff:", "mypy:", "ty:",
];

pub(super) struct Atom<'a> {
    pub token: Token<'a>,
    /// The whitespace before it.
    pub gap: &'a str,
    /// For a bracket, the index of the other one. For any other atom, its own.
    pub partner: usize,
    pub is_changed: bool,
    /// A string that may be split or joined.
    pub is_refillable: bool,
    /// Such a string needs parentheses once it is split.
    pub is_item: bool,
    /// Its indentation means nothing.
    pub needs_layout: bool,
    /// On the first atom of a change: how much narrower the change made a joined line.
    pub shrinkage: isize,
}

impl Atom<'_> {
    pub fn starts_line(&self) -> bool {
        self.gap.contains('\n')
    }

    pub fn is(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// A comment on a line of its own.
    pub fn is_lone_comment(&self) -> bool {
        self.is(TokenKind::Comment) && self.starts_line()
    }

    /// A comment after code.
    pub fn is_trailing_comment(&self) -> bool {
        self.is(TokenKind::Comment) && !self.starts_line()
    }

    /// A comment that a tool reads, and that must stay on its line.
    pub fn is_pragma(&self) -> bool {
        let is_directive = |part: &str| {
            let part = part.trim_start().to_lowercase();
            PRAGMAS.iter().any(|word| part.starts_with(word))
        };
        self.is(TokenKind::Comment) && self.token.text.split('#').any(is_directive)
    }
}

pub(super) struct Atoms<'a> {
    pub text: &'a str,
    pub style: Style<'a>,
    pub items: Vec<Atom<'a>>,
}

impl<'a> Index<usize> for Atoms<'a> {
    type Output = Atom<'a>;

    fn index(&self, index: usize) -> &Atom<'a> {
        &self.items[index]
    }
}

impl<'a> Atoms<'a> {
    /// `None` if `text` has no tokens, or its brackets do not match.
    pub fn new(text: &'a str, style: Style<'a>) -> Option<Self> {
        let mut items: Vec<Atom> = Vec::new();
        let mut unclosed = Vec::new();
        let mut previous_end = 0;
        for token in tokens(text, Span::new(0, text.len())).ok()? {
            let index = items.len();
            let mut partner = index;
            if token.kind == TokenKind::Open {
                unclosed.push(index);
            } else if token.kind == TokenKind::Close {
                partner = unclosed.pop()?;
                items[partner].partner = index;
            }
            items.push(Atom {
                token,
                gap: &text[previous_end..token.start],
                partner,
                is_changed: false,
                is_refillable: false,
                is_item: false,
                needs_layout: false,
                shrinkage: 0,
            });
            previous_end = token.end();
        }
        (unclosed.is_empty() && !items.is_empty()).then_some(Self { text, style, items })
    }

    pub fn all(&self) -> Range<usize> {
        0..self.items.len()
    }

    /// Empty past the end.
    pub fn text_of(&self, index: usize) -> &'a str {
        self.items.get(index).map_or("", |atom| atom.token.text)
    }

    /// The atoms of `range` that are outside the brackets that it opens and closes.
    pub fn top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let end = range.end;
        let within = move |index: usize| (index < end).then_some(index);
        std::iter::successors(within(range.start), move |&index| {
            let partner = self[index].partner;
            let closes_in_range = index < partner && partner < end;
            within(if closes_in_range { partner } else { index + 1 })
        })
    }

    /// `range` without the comments at its end.
    pub fn code_of(&self, mut range: Range<usize>) -> Range<usize> {
        while range.len() > 1 && self[range.end - 1].is(TokenKind::Comment) {
            range.end -= 1;
        }
        range
    }

    /// The code atom before `index`.
    pub fn previous(&self, index: usize) -> Option<&Atom<'a>> {
        self.items[..index].iter().rfind(|atom| !atom.is(TokenKind::Comment))
    }

    pub fn follows_comma(&self, index: usize) -> bool {
        self.previous(index).is_some_and(|before| before.token.text == ",")
    }

    /// Whether the bracket at `open` belongs to a call, a subscript or a signature.
    pub fn is_trailer(&self, open: usize) -> bool {
        self.previous(open).is_some_and(|before| before.token.ends_operand())
    }

    pub fn fits(&self, line: &str) -> bool {
        width(line) <= self.style.line_length
    }

    pub fn all_fit(&self, lines: &[String]) -> bool {
        lines.iter().all(|line| self.fits(line))
    }
}

/// `range` cut before each of `starts`.
pub(super) fn cut(range: Range<usize>, starts: &[usize]) -> Vec<Range<usize>> {
    let bounds = [&[range.start], starts, &[range.end]].concat();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
