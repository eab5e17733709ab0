//! The tokens of one statement, with what the layout needs to know about each.

use std::ops::{Index, Range};

use super::Style;
use crate::fix::{Change, Layout};
use crate::syntax::{Token, TokenKind, tokens};
use crate::text::{Span, width};

pub(super) struct Atom<'a> {
    pub token: Token<'a>,
    /// The whitespace before it.
    pub gap: &'a str,
    /// For a bracket, the other one.
    pub partner: usize,
    pub is_changed: bool,
    /// A string that may be split or joined.
    pub is_refillable: bool,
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

    /// A comment that a tool reads, and that must stay on its line.
    pub fn is_pragma(&self) -> bool {
        let words = [
            "noqa", "type:", "pylint:", "pyright:", "pyre-", "pragma", "nosec", "pathfix:", "fmt:",
            "ruff:", "mypy:", "ty:",
        ];
        self.is(TokenKind::Comment)
            && self.token.text.split('#').any(|part| {
                words.iter().any(|word| part.trim_start().to_lowercase().starts_with(word))
            })
    }
}

pub(super) struct Atoms<'a> {
    pub text: &'a str,
    pub style: Style<'a>,
    items: Vec<Atom<'a>>,
}

impl<'a> Index<usize> for Atoms<'a> {
    type Output = Atom<'a>;

    fn index(&self, index: usize) -> &Atom<'a> {
        &self.items[index]
    }
}

impl<'a> Atoms<'a> {
    pub fn new(text: &'a str, style: Style<'a>) -> Option<Self> {
        let (mut items, mut open, mut end) = (Vec::<Atom>::new(), Vec::new(), 0);
        for token in tokens(text, Span::new(0, text.len())).ok()? {
            let mut partner = items.len();
            match token.kind {
                TokenKind::Open => open.push(partner),
                TokenKind::Close => {
                    partner = std::mem::replace(&mut items[open.pop()?].partner, partner)
                }
                _ => {}
            }
            let gap = &text[std::mem::replace(&mut end, token.end())..token.start];
            items.push(Atom {
                token,
                gap,
                partner,
                is_changed: false,
                is_refillable: false,
                needs_layout: false,
                shrinkage: 0,
            });
        }
        (open.is_empty() && !items.is_empty()).then_some(Self { text, style, items })
    }

    /// Notes which atoms came from `changes`, made in the `region` of `old`.
    pub fn mark_changes(&mut self, old: &str, region: Span, changes: &[&Change]) {
        let (mut old_end, mut new_end) = (region.start, 0);
        for Change { edit, layout } in changes {
            let start = new_end + edit.span.start - old_end;
            (old_end, new_end) = (edit.span.end, start + edit.text.len());
            let first = self.items.partition_point(|atom| atom.token.end() <= start);
            let after = self.items.partition_point(|atom| atom.token.start < new_end);
            let needs_layout = match layout {
                Layout::Strings { reindent } => *reindent,
                _ => {
                    edit.text.ends_with('\n')
                        || self.items[first..after].iter().skip(1).any(Atom::starts_line)
                }
            };
            for (index, atom) in self.items[first..after].iter_mut().enumerate() {
                atom.is_changed = *layout != Layout::Verbatim;
                atom.needs_layout = needs_layout;
                atom.is_refillable =
                    matches!(layout, Layout::Strings { .. }) && atom.is(TokenKind::String);
                atom.shrinkage +=
                    if index == 0 { shrinkage(&old[edit.span], &edit.text) } else { 0 };
            }
        }
        // A comma belongs before the comment that a change put in front of it.
        for index in 1..self.items.len() {
            if self[index].token.text == ","
                && self[index - 1].is(TokenKind::Comment)
                && self[index - 1].is_changed
            {
                self.items.swap(index - 1, index);
                (
                    self.items[index - 1].gap,
                    self.items[index - 1].partner,
                    self.items[index].partner,
                ) = ("", index - 1, index);
                if let Some(next) = self.items.get_mut(index + 1) {
                    next.gap = "\n";
                }
            }
        }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.items.len()
    }

    pub fn text_of(&self, index: usize) -> &'a str {
        self.items.get(index).map_or("", |atom| atom.token.text)
    }

    /// The atoms of `range` that are outside the brackets that it opens and closes.
    pub fn top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let end = range.end;
        let next = move |&index: &usize| {
            let partner = self[index].partner;
            Some(if partner > index && partner < end { partner } else { index + 1 })
                .filter(|&next| next < end)
        };
        std::iter::successors(Some(range.start).filter(|&start| start < end), next)
    }

    /// `range` without the comment at its end.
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

    /// Whether the bracket at `open` belongs to a call, a subscript or a signature.
    pub fn is_trailer(&self, open: usize) -> bool {
        self.previous(open).is_some_and(|before| before.token.ends_operand())
    }

    pub fn fits(&self, line: &str) -> bool {
        width(line) <= self.style.line_length
    }
}

/// How much narrower a change makes a joined line. One that removes a line break makes any join new.
fn shrinkage(old: &str, new: &str) -> isize {
    let joined =
        |code: &str| code.lines().map(|line| width(line.trim()) + 1).sum::<usize>() as isize;
    if old.lines().count() > new.lines().count() {
        isize::from(i16::MAX)
    } else {
        joined(old) - joined(new)
    }
}
