//! Splits long strings into adjacent literals at spaces.

use std::ops::Range;

use super::atoms::Atoms;
use super::flat::Flat;
use super::literals::{can_carry, is_newline, spell, syllables, words};
use crate::syntax::TokenKind::Comment;
use crate::syntax::{Literal, Part};

impl Atoms<'_> {
    /// Lays out `range`, whose run of rewritten strings starts at `first`.
    pub fn fill(
        &self,
        range: Range<usize>,
        first: usize,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let is_in_run = |&index: &usize| self[index].is_refillable || self[index].is(Comment);
        let run = (first..range.end).take_while(is_in_run);
        let last = run.filter(|&index| self[index].is_refillable).last()?;
        let (head, rest) = self.flat_around(range.clone(), first..last + 1)?;
        let before = if head.code.is_empty() { "" } else { self.space_before(first) };
        let after = if rest.code.is_empty() { "" } else { self.space_before(last + 1) };
        let ending = format!("{after}{}{tail}", rest.code);
        let has_pragma = |index: usize| index + 1 < range.end && self[index + 1].is_pragma();

        let mut filler = Filler {
            atoms: self,
            indent,
            lines: Vec::new(),
            start: format!("{indent}{}{before}", head.code),
            words: Vec::new(),
        };
        for index in first..=last {
            if self[index].is(Comment) {
                filler.add_comment(index);
                continue;
            }
            let literal = Literal::new(self.text_of(index));
            let lines_before = filler.lines.len();
            if literal.quote.len() > 1 || has_pragma(index) {
                filler.words.push(literal.parts());
            } else {
                filler.add_words(&literal, if index == last { &ending } else { "" });
            }
            // What did not fit moves into the next literal, unless that starts a new line of text.
            let overflow = filler.words.concat();
            let flows_on = filler.lines.len() > lines_before
                && index < last
                && self[index + 1].is_refillable
                && !has_pragma(index + 1)
                && can_carry(&literal, &overflow, &Literal::new(self.text_of(index + 1)))
                && !overflow.last().is_some_and(is_newline);
            if !flows_on {
                filler.end_line(&literal);
            }
        }
        let mut lines = filler.lines;
        let last_line = Flat { code: lines.pop()?, ..rest };
        lines.push(last_line.line("", &ending));
        Some(lines)
    }
}

/// Puts as many words on each line as fit.
struct Filler<'f, 'a> {
    atoms: &'f Atoms<'a>,
    indent: &'f str,
    lines: Vec<String>,
    /// What comes before the literal on the line that is being filled.
    start: String,
    /// The words of that line so far.
    words: Vec<Vec<Part<'a>>>,
}

impl<'a> Filler<'_, 'a> {
    fn add_comment(&mut self, index: usize) {
        let comment = &self.atoms[index];
        match self.lines.last_mut() {
            Some(line) if comment.is_trailing_comment() => line.extend(["  ", comment.token.text]),
            _ => self.lines.push(format!("{}{}", self.indent, comment.token.text)),
        }
    }

    /// `ending` is the code that must fit after the last word.
    fn add_words(&mut self, literal: &Literal<'a>, ending: &str) {
        let mut pending = words(literal);
        pending.reverse();
        while let Some(word) = pending.pop() {
            let ending = if pending.is_empty() { ending } else { "" };
            if !self.fits(self.indent, literal, &word, ending) {
                let syllables = syllables(&word);
                if syllables.len() > 1 {
                    pending.extend(syllables.into_iter().rev());
                    continue;
                }
            }
            let longer = [self.words.concat(), word.clone()].concat();
            if !self.words.is_empty() && !self.fits(&self.start, literal, &longer, ending) {
                self.end_line(literal);
            }
            self.words.push(word);
        }
    }

    fn fits(&self, start: &str, literal: &Literal, parts: &[Part], ending: &str) -> bool {
        self.atoms.fits(&format!("{start}{}{ending}", literal.with_parts(parts)))
    }

    fn end_line(&mut self, literal: &Literal) {
        self.lines.push(format!("{}{}", self.start, spell(literal, &self.words.concat())));
        self.start = self.indent.to_owned();
        self.words.clear();
    }
}
