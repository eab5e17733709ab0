//! Splits long strings into adjacent literals at spaces.

use std::ops::Range;

use super::atoms::Atoms;
use super::flat::Flat;
use super::literals::{
    Word, can_carry, count_words, displaced_quote, ends_clause, is_newline, label_start, spell,
    syllables, words,
};
use crate::syntax::TokenKind::Comment;
use crate::syntax::{Literal, Part};

/// A piece with fewer words than this is an orphan.
const FEWEST_WORDS: usize = 3;
/// How many more words may move down to an orphan, so that the line above ends at a comma or a stop.
const CLAUSE_REACH: usize = 6;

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

        let cuts_strings = (self.style.cuts_strings)();
        let mut filler = Filler {
            atoms: self,
            indent,
            lines: Vec::new(),
            start: format!("{indent}{}{before}", head.code),
            rows: vec![Vec::new()],
        };
        for index in first..=last {
            if self[index].is(Comment) {
                filler.add_comment(index);
                continue;
            }
            let literal = Literal::new(self.text_of(index));
            let ending = if index == last { ending.as_str() } else { "" };
            if literal.quote.len() > 1 || has_pragma(index) || !cuts_strings {
                filler.add_word(literal.parts());
            } else {
                filler.add_words(&literal, ending);
            }
            // What did not fit moves into the next literal, unless that starts a new line of text.
            let overflow = filler.last_row();
            let flows_on = filler.rows.len() > 1
                && index < last
                && self[index + 1].is_refillable
                && !has_pragma(index + 1)
                && can_carry(&literal, &overflow, &Literal::new(self.text_of(index + 1)))
                && !overflow.last().is_some_and(is_newline);
            if !flows_on {
                filler.mend_orphan(&literal, ending);
                filler.rows.push(Vec::new());
            }
            filler.write_full_rows(&literal);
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
    /// What comes before the first of `rows` on its line.
    start: String,
    /// The words of each line that is not written yet. The last is still being filled.
    rows: Vec<Vec<Word<'a>>>,
}

impl<'a> Filler<'_, 'a> {
    fn add_comment(&mut self, index: usize) {
        let comment = &self.atoms[index];
        match self.lines.last_mut() {
            Some(line) if comment.is_trailing_comment() => line.extend(["  ", comment.token.text]),
            _ => self.lines.push(format!("{}{}", self.indent, comment.token.text)),
        }
    }

    fn last_row(&self) -> Vec<Part<'a>> {
        self.rows.last().map(|row| row.concat()).unwrap_or_default()
    }

    fn add_word(&mut self, word: Word<'a>) {
        if let Some(row) = self.rows.last_mut() {
            row.push(word);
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
            let start = if self.rows.len() == 1 { &self.start } else { self.indent };
            let so_far = self.last_row();
            let longer = [so_far.as_slice(), &word].concat();
            if !so_far.is_empty() && !self.fits(start, literal, &longer, ending) {
                self.start_row(literal, &word, ending);
            }
            self.add_word(word);
        }
    }

    /// Starts a line for `word`. If that is the value of `"last name: {name}"`, its label comes too.
    fn start_row(&mut self, literal: &Literal, word: &[Part<'a>], ending: &str) {
        let mut full = self.rows.pop().unwrap_or_default();
        let mut label = Vec::new();
        if let Some(at) = label_start(&full, word) {
            let labelled = [full[at..].concat().as_slice(), word].concat();
            if self.fits(self.indent, literal, &labelled, ending) {
                label = full.split_off(at);
            }
        }
        self.rows.extend([full, label]);
    }

    fn fits(&self, start: &str, literal: &Literal, parts: &[Part], ending: &str) -> bool {
        self.atoms.fits(&format!("{start}{}{ending}", literal.with_parts(parts)))
    }

    /// Moves words down to a last line that has only one or two.
    fn mend_orphan(&mut self, literal: &Literal, ending: &str) {
        let [.., above, last] = &self.rows[..] else {
            return;
        };
        let follows_newline = above.concat().last().is_some_and(is_newline);
        if count_words(last) >= FEWEST_WORDS || follows_newline {
            return;
        }
        let words = [above.as_slice(), last].concat();
        let is_balanced = |&at: &usize| {
            count_words(&words[..at]) >= FEWEST_WORDS
                && count_words(&words[at..]) >= FEWEST_WORDS
                && self.fits(self.indent, literal, &words[at..].concat(), ending)
        };
        let mut breaks: Vec<usize> = (1..above.len()).rev().filter(is_balanced).collect();
        let keeps_label =
            |&at: &usize| label_start(&words[..at], &words[at]).is_none_or(|start| start == at);
        if breaks.iter().any(keeps_label) {
            breaks.retain(keeps_label);
        }
        let at_clause = breaks.iter().take(CLAUSE_REACH).find(|&&at| ends_clause(&words[at - 1]));
        if let Some(&at) = at_clause.or(breaks.first()) {
            self.rows.truncate(self.rows.len() - 2);
            self.rows.extend([words[..at].to_vec(), words[at..].to_vec()]);
        }
    }

    /// Writes all rows but the one that is being filled.
    fn write_full_rows(&mut self, literal: &Literal) {
        let displaced = displaced_quote(literal, self.atoms.style.usual_quote);
        let full = self.rows.len() - 1;
        for row in self.rows.drain(..full) {
            let piece = spell(literal, &row.concat(), displaced);
            self.lines.push(format!("{}{piece}", self.start));
            self.start = self.indent.to_owned();
        }
    }
}
