//! Puts a run of atoms on one line.

use std::ops::Range;

use super::atoms::Atoms;
use super::literals;
use crate::syntax::TokenKind::{Close, Comment, Number, Open, String as Text, Word};

/// Joining stops once a line has this many bytes for each column allowed.
const HOPELESS_FACTOR: usize = 8;

/// The code of a line, and the comment to put after it.
#[derive(Default)]
pub(super) struct Flat<'a> {
    pub code: String,
    pub comment: Option<&'a str>,
    pub is_pragma: bool,
}

impl Flat<'_> {
    pub fn line(&self, indent: &str, tail: &str) -> String {
        let mut line = self.without_comment(indent, tail);
        if let Some(comment) = self.comment {
            let space = if self.code.is_empty() { "" } else { "  " };
            line.extend([space, comment]);
        }
        line
    }

    pub fn without_comment(&self, indent: &str, tail: &str) -> String {
        format!("{indent}{}{tail}", self.code)
    }

    /// The part of the line that must fit. Formatters do not measure a pragma.
    pub fn measured(&self, indent: &str, tail: &str) -> String {
        if self.is_pragma { self.without_comment(indent, tail) } else { self.line(indent, tail) }
    }
}

impl<'a> Atoms<'a> {
    /// What goes before the atom at `index` when it follows its neighbour on a line.
    pub fn space_before(&self, index: usize) -> &'a str {
        let atom = &self[index];
        let Some(before) = self.previous(index) else {
            return "";
        };
        if !atom.starts_line() && !self[index - 1].is(Comment) {
            return atom.gap;
        }
        let is_tight = before.is(Open)
            || atom.is(Close)
            || matches!(atom.token.text, "," | ":")
            || (atom.token.text == "." && !before.is(Number))
            || before.token.text == "."
            || (before.token.text == "=" && before.gap.is_empty())
            || (atom.is(Open) && before.token.ends_operand());
        if is_tight { "" } else { " " }
    }

    /// Whether the bracket that closes at `close` has a trailing comma that its grammar does not need.
    fn has_magic_comma(&self, close: usize) -> bool {
        if !self.follows_comma(close) {
            return false;
        }
        // `(a,)` and `table[a,]` need theirs.
        let open = self[close].partner;
        let comma_makes_tuple = match self.text_of(open) {
            "(" => !self.is_trailer(open),
            "[" => self.is_trailer(open),
            _ => false,
        };
        let commas = self.top_level(open + 1..close).filter(|&index| self.text_of(index) == ",");
        !comma_makes_tuple || commas.count() > 1
    }

    /// `None` if a comment, a trailing comma or a string needs a line break, or the line is far too long.
    pub fn flat(&self, range: Range<usize>) -> Option<Flat<'a>> {
        self.flat_without(range, Vec::new())
    }

    /// Like [`Self::flat`], without any parentheses that only let the statement span lines.
    pub fn flat_statement(&self, range: Range<usize>) -> Option<Flat<'a>> {
        let dropped = match self.optional_parentheses(range.clone()) {
            Some(open) => vec![open, self[open].partner],
            None => Vec::new(),
        };
        self.flat_without(range, dropped)
    }

    fn flat_without(&self, range: Range<usize>, mut dropped: Vec<usize>) -> Option<Flat<'a>> {
        let mut flat = Flat::default();
        // Where the last atom starts in the line, if it is a string.
        let mut last_literal: Option<usize> = None;
        // The space that was due before a dropped parenthesis.
        let mut owed_space: Option<&str> = None;
        for index in range.clone() {
            let atom = &self[index];
            if atom.is(Comment) {
                if flat.comment.is_some() || !self.may_end_line(index, range.clone()) {
                    return None;
                }
                flat.comment = Some(atom.token.text);
                flat.is_pragma = atom.is_pragma();
                continue;
            }
            let is_hopeless = flat.code.len() / HOPELESS_FACTOR > self.style.line_length;
            if is_hopeless || self.needs_line_break(index, range.start) {
                return None;
            }
            if atom.partner < range.end && self.holds_only_new_strings(index) {
                dropped.extend([index, atom.partner]);
            }
            if dropped.contains(&index) {
                if atom.is(Open) {
                    owed_space.get_or_insert(self.space_for_dropped(index));
                }
                continue;
            }
            if let Some(start) = last_literal
                && atom.is(Text)
                && atom.starts_line()
            {
                if !atom.is_refillable || flat.comment.is_some() {
                    return None;
                }
                let joined = literals::join(&flat.code[start..], atom.token.text)?;
                flat.code.replace_range(start.., &joined);
                continue;
            }
            let space = owed_space.take().unwrap_or_else(|| self.space_before(index));
            if !flat.code.is_empty() {
                flat.code.push_str(space);
            }
            last_literal = atom.is(Text).then_some(flat.code.len());
            flat.code.push_str(atom.token.text);
        }
        Some(flat)
    }

    /// Whether the comment at `index` may go after all the code of `range`.
    fn may_end_line(&self, index: usize, range: Range<usize>) -> bool {
        let comment = &self[index];
        if comment.starts_line() && range.len() > 1 {
            return false;
        }
        // A coverage pragma would come to exclude all of the line that it joined.
        let may_move = comment.is_changed && !comment.token.text.contains("pragma");
        may_move || index + 1 == range.end
    }

    /// Whether an atom spans lines, or closes a bracket since `start` that a comma holds open.
    fn needs_line_break(&self, index: usize, start: usize) -> bool {
        let atom = &self[index];
        let is_held_open = atom.is(Close)
            && atom.partner >= start
            && (atom.starts_line() || self[atom.partner].is_changed)
            && self.has_magic_comma(index);
        is_held_open || atom.token.text.contains('\n')
    }

    /// `return("a")` needs a space once it loses its parentheses.
    fn space_for_dropped(&self, open: usize) -> &'a str {
        let follows_word = self.previous(open).is_some_and(|before| before.is(Word));
        if follows_word { " " } else { self.space_before(open) }
    }

    /// What comes before and after `middle` in `range`, each on one line.
    pub fn flat_around(
        &self,
        range: Range<usize>,
        middle: Range<usize>,
    ) -> Option<(Flat<'a>, Flat<'a>)> {
        let head = self.flat(range.start..middle.start)?;
        if head.comment.is_some() {
            return None;
        }
        Some((head, self.flat(middle.end..range.end)?))
    }

    /// Whether the parentheses that open at `open` exist only to let rewritten strings span lines.
    fn holds_only_new_strings(&self, open: usize) -> bool {
        let close = self[open].partner;
        let mut inside = open + 1..close;
        self.text_of(open) == "("
            && !inside.is_empty()
            && !self.is_trailer(open)
            && inside.all(|inner| self[inner].is_refillable || self[inner].is(Comment))
            && !self.text_of(close + 1).starts_with(char::is_alphabetic)
    }

    /// All atoms on one line, without trailing commas.
    pub fn joined(&self) -> Option<String> {
        let mut line = String::new();
        for index in self.all() {
            let precedes_close = self.items.get(index + 1).is_some_and(|next| next.is(Close));
            if self.text_of(index) == "," && precedes_close && self.has_magic_comma(index + 1) {
                continue;
            }
            line.extend([self.space_before(index), self.text_of(index)]);
        }
        (!line.contains('\n')).then_some(line)
    }
}
