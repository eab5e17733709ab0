//! Puts a run of atoms on one line.

use std::ops::Range;

use super::atoms::Atoms;
use super::fill::join_literals;
use crate::syntax::TokenKind::{Close, Comment, Open, String as Text};

/// The code of a line, and the comment to put after it.
pub(super) struct Flat<'a> {
    pub code: String,
    pub comment: Option<&'a str>,
    /// A pragma is not measured, as formatters do not measure it.
    pub is_pragma: bool,
}

impl Flat<'_> {
    pub fn line(&self, indent: &str, tail: &str) -> String {
        let comment = self.comment.map(|comment| {
            if self.code.is_empty() { comment.to_owned() } else { format!("  {comment}") }
        });
        format!("{indent}{}{tail}{}", self.code, comment.unwrap_or_default())
    }

    pub fn measured(&self, indent: &str, tail: &str) -> String {
        if self.is_pragma {
            format!("{indent}{}{tail}", self.code)
        } else {
            self.line(indent, tail)
        }
    }
}

impl<'a> Atoms<'a> {
    /// What goes before the atom at `index` when it follows its neighbour on a line.
    pub fn space_before(&self, index: usize) -> &'a str {
        let (atom, Some(before)) = (&self[index], self.previous(index)) else {
            return "";
        };
        let is_tight = before.is(Open)
            || atom.is(Close)
            || matches!(atom.token.text, "," | ":")
            || (atom.token.text == "." && !before.is(crate::syntax::TokenKind::Number))
            || before.token.text == "."
            || (before.token.text == "=" && before.gap.is_empty())
            || (atom.is(Open) && before.token.ends_operand());
        match () {
            () if !atom.starts_line() && !self[index - 1].is(Comment) => atom.gap,
            () if is_tight => "",
            () => " ",
        }
    }

    /// Whether the bracket that closes at `close` has a trailing comma that its grammar does not need.
    pub fn has_magic_comma(&self, close: usize) -> bool {
        let open = self[close].partner;
        let makes_tuple =
            (self.text_of(open) == "(") != self.is_trailer(open) && self.text_of(open) != "{";
        self.previous(close).is_some_and(|before| before.token.text == ",")
            && !(makes_tuple
                && self
                    .top_level(open + 1..close)
                    .filter(|&index| self.text_of(index) == ",")
                    .count()
                    == 1)
    }

    /// `None` if a comment, a trailing comma or a string needs a line break, or the line is far too long.
    /// The parentheses that open at `dropped` are left out.
    pub fn flat(&self, range: Range<usize>, dropped: Option<usize>) -> Option<Flat<'a>> {
        let mut flat = Flat { code: String::new(), comment: None, is_pragma: false };
        let mut skipped: Vec<usize> =
            dropped.into_iter().flat_map(|open| [open, self[open].partner]).collect();
        let (mut last_literal, mut space): (Option<usize>, Option<&str>) = (None, None);
        for index in range.clone() {
            let atom = &self[index];
            if atom.is(Comment) {
                // A coverage pragma would come to exclude all of the line that it joined.
                let may_float = (atom.is_changed && !atom.token.text.contains("pragma"))
                    || index + 1 == range.end;
                if flat.comment.is_some() || !may_float || (atom.starts_line() && range.len() > 1) {
                    return None;
                }
                (flat.comment, flat.is_pragma) = (Some(atom.token.text), atom.is_pragma());
                continue;
            }
            let is_exploded = atom.is(Close)
                && atom.partner >= range.start
                && (atom.starts_line() || self[atom.partner].is_changed)
                && self.has_magic_comma(index);
            if is_exploded
                || atom.token.text.contains('\n')
                || flat.code.len() / 8 > self.style.line_length
            {
                return None;
            } else if atom.partner < range.end && self.holds_only_new_strings(index) {
                skipped.extend([index, atom.partner]);
            }
            if skipped.contains(&index) {
                if atom.is(Open) {
                    let touches_word = self
                        .previous(index)
                        .is_some_and(|before| before.is(crate::syntax::TokenKind::Word));
                    space =
                        space.or(Some(if touches_word { " " } else { self.space_before(index) }));
                }
                continue;
            }
            match last_literal.filter(|_| atom.is(Text) && atom.starts_line()) {
                Some(start) => {
                    let joined = join_literals(&flat.code[start..], atom.token.text)
                        .filter(|_| atom.is_refillable && flat.comment.is_none())?;
                    flat.code.replace_range(start.., &joined);
                }
                None => {
                    let gap = space.take().unwrap_or_else(|| self.space_before(index));
                    flat.code.push_str(if flat.code.is_empty() { "" } else { gap });
                    last_literal = atom.is(Text).then_some(flat.code.len());
                    flat.code.push_str(atom.token.text);
                }
            }
        }
        Some(flat)
    }

    /// What comes before and after `middle` in `range`, each on one line.
    pub fn flat_around(
        &self,
        range: Range<usize>,
        middle: Range<usize>,
    ) -> Option<(Flat<'a>, Flat<'a>)> {
        let head =
            self.flat(range.start..middle.start, None).filter(|head| head.comment.is_none())?;
        Some((head, self.flat(middle.end..range.end, None)?))
    }

    /// Whether the parentheses that open at `index` exist only to let rewritten strings span lines.
    fn holds_only_new_strings(&self, index: usize) -> bool {
        let mut inside = index + 1..self[index].partner;
        self.text_of(index) == "("
            && !inside.is_empty()
            && !self.is_trailer(index)
            && inside.all(|inner| self[inner].is_refillable || self[inner].is(Comment))
            && !self.text_of(self[index].partner + 1).starts_with(char::is_alphabetic)
    }

    /// All atoms on one line, without trailing commas.
    pub fn joined(&self) -> Option<String> {
        let is_spare_comma = |index: usize| {
            self.text_of(index) == ","
                && index + 1 < self.all().end
                && self[index + 1].is(Close)
                && self.has_magic_comma(index + 1)
        };
        let kept = self.all().filter(|&index| !is_spare_comma(index));
        let line: String =
            kept.flat_map(|index| [self.space_before(index), self.text_of(index)]).collect();
        (!line.contains('\n')).then_some(line)
    }
}
