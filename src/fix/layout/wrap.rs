//! Splits a run of atoms over lines by black's rules: at delimiters, else at the last bracket.
//!
//! Each function gives whole lines. `tail` is code to put after the last one, such as a new comma.

use std::ops::Range;

use super::atoms::{Atoms, cut};
use super::delimiters::{Delimiter, Split};
use super::flat::Flat;
use crate::syntax::TokenKind::Comment;

/// Trying a bracket costs a pass over the line, so later ones are not tried.
const MOST_BRACKETS_TRIED: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Statement,
    /// All that is inside one pair of brackets.
    Body,
    /// Part of what is inside brackets.
    Element,
    /// What comes before or after a bracket that was split.
    Fragment,
}

impl Atoms<'_> {
    pub fn wrap(&self, range: Range<usize>, indent: &str, level: Level, tail: &str) -> Vec<String> {
        let flat = self.flat_unless_exploded(range.clone(), level);
        if let Some(flat) = &flat {
            // A comment that is last already would be last after any split, too.
            let measured = if self[range.end - 1].is(Comment) {
                flat.without_comment(indent, tail)
            } else {
                flat.measured(indent, tail)
            };
            let is_display = level == Level::Body && self.is_display_body(range.clone());
            if self.fits(&measured) && !is_display {
                return vec![flat.line(indent, tail)];
            }
        }
        let split = match level {
            Level::Statement => self.split_statement(range.clone(), indent),
            Level::Body | Level::Element => {
                self.split_in_brackets(range.clone(), indent, level, tail)
            }
            Level::Fragment => None,
        };
        split
            .or_else(|| self.split_at_last_bracket(range.clone(), indent, tail))
            .or_else(|| flat.map(|flat| vec![flat.line(indent, tail)]))
            .unwrap_or_else(|| self.split_at_comments(range, indent, tail))
    }

    fn flat_unless_exploded(&self, range: Range<usize>, level: Level) -> Option<Flat<'_>> {
        match level {
            Level::Statement => self.flat_statement(range),
            Level::Fragment => self.flat(range),
            Level::Body | Level::Element => {
                if self.is_exploded(range.clone()) || self.has_commented_clauses(range.clone()) {
                    return None;
                }
                self.flat(range)
            }
        }
    }

    fn deeper(&self, indent: &str) -> String {
        format!("{indent}{}", self.style.indent_unit)
    }

    fn split_in_brackets(
        &self,
        range: Range<usize>,
        indent: &str,
        level: Level,
        tail: &str,
    ) -> Option<Vec<String>> {
        let code = self.code_of(range.clone());
        let start = code.clone().find(|&index| !self[index].is(Comment))?;
        let end = (code.end..range.end).find(|&index| self[index].starts_line());
        let inner = start..end.unwrap_or(range.end);
        if inner != range {
            return Some(self.wrap_between_comments(range, inner, indent, level, tail));
        }

        let splits = self.useful_splits(range.clone());
        let has_only_strings = splits.iter().all(|split| split.delimiter == Delimiter::String);
        if has_only_strings && let Some(lines) = self.wrap_strings(range.clone(), indent, tail) {
            return Some(lines);
        }
        let best = splits.iter().map(|split| split.delimiter).max()?;
        let chosen = splits.iter().filter(|split| split.delimiter == best);
        let starts: Vec<usize> = chosen.map(|split| split.next).collect();
        let adds_comma =
            best == Delimiter::Comma && level == Level::Body && self.text_of(code.end - 1) != ",";
        let last_tail = if adds_comma { "," } else { tail };

        let mut lines = Vec::new();
        for piece in cut(range.clone(), &starts) {
            let tail = if piece.end == range.end { last_tail } else { "" };
            lines.extend(self.wrap(piece, indent, Level::Element, tail));
        }
        Some(lines)
    }

    /// Wraps `inner`, which is `range` without the comment lines above and below it.
    fn wrap_between_comments(
        &self,
        range: Range<usize>,
        inner: Range<usize>,
        indent: &str,
        mut level: Level,
        tail: &str,
    ) -> Vec<String> {
        let above = range.start..inner.start;
        let below = inner.end..range.end;
        if !above.is_empty() && !self.has_several_elements(self.code_of(range)) {
            level = Level::Element;
        }
        let comment_line = |index| format!("{indent}{}", self.text_of(index));
        let mut lines: Vec<String> = above.map(comment_line).collect();
        lines.extend(self.wrap(inner, indent, level, tail));
        lines.extend(below.map(comment_line));
        lines
    }

    /// Leaves out a trailing comma, and the dot of a lone method call.
    fn useful_splits(&self, range: Range<usize>) -> Vec<Split> {
        let code_end = self.code_of(range.clone()).end;
        let mut splits = self.splits(range);
        let is_dot = |split: &Split| split.delimiter == Delimiter::Dot;
        let is_chain = splits.iter().filter(|split| is_dot(split)).count() > 1;
        splits.retain(|split| split.next < code_end && (is_chain || !is_dot(split)));
        splits
    }

    fn wrap_strings(&self, range: Range<usize>, indent: &str, tail: &str) -> Option<Vec<String>> {
        let first = self.top_level(range.clone()).find(|&index| self[index].is_refillable)?;
        if self.stays_one_literal(first) {
            return None;
        }
        let code_end = self.code_of(range.clone()).end;
        let ends_value = |&index: &usize| matches!(self.text_of(index), "," | ":");
        let value = first..self.top_level(first..code_end).find(ends_value).unwrap_or(code_end);
        // Strings after `name=` or `key:` get parentheses of their own before they are split.
        if first > range.start && matches!(self.text_of(first - 1), "=" | ":") {
            return self.parenthesize(range, value, indent, tail);
        }
        if let Some(lines) = self.parenthesize_operand(range.clone(), first, indent, tail) {
            return Some(lines);
        }
        let lines = self.fill(range.clone(), first, indent, tail)?;
        if !self[first].is_item || lines.len() == 1 {
            return Some(lines);
        }
        let inside = self.fill(value.clone(), first, &self.deeper(indent), "")?;
        self.enclose(range, value, inside, indent, tail)
    }

    /// Whether the string at `index` has no neighbour, and is not to be cut.
    pub fn stays_one_literal(&self, index: usize) -> bool {
        let mut later = (index + 1..self.all().end).filter(|&next| !self[next].is(Comment));
        let has_neighbour = later.next().is_some_and(|next| self[next].is_refillable);
        self[index].is_refillable && !has_neighbour && !(self.style.cuts_strings)()
    }

    /// Split strings before `.method()` or `[index]` would look as if only the last were meant.
    pub fn parenthesize_operand(
        &self,
        range: Range<usize>,
        first: usize,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let end = (first..range.end).find(|&index| !self[index].is_refillable)?;
        if end == first || !matches!(self.text_of(end), "." | "[" | "*") {
            return None;
        }
        self.parenthesize(range, first..end, indent, tail)
    }

    /// Puts `value`, a part of `range`, on lines of its own inside new parentheses.
    pub fn parenthesize(
        &self,
        range: Range<usize>,
        value: Range<usize>,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let level =
            if self.has_several_elements(value.clone()) { Level::Body } else { Level::Element };
        let inside = self.wrap(value.clone(), &self.deeper(indent), level, "");
        self.enclose(range, value, inside, indent, tail)
    }

    /// `range` with the lines of `inside`, between new parentheses, in place of `value`.
    fn enclose(
        &self,
        range: Range<usize>,
        value: Range<usize>,
        inside: Vec<String>,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let (head, rest) = self.flat_around(range, value.clone())?;
        let is_keyword_argument = head.code.ends_with('=') && self[value.start].gap.is_empty();
        let before = if head.code.is_empty() || is_keyword_argument { "" } else { " " };
        let after = if rest.code.is_empty() { "" } else { self.space_before(value.end) };
        let closing = Flat { code: format!("){after}{}", rest.code), ..rest };

        let mut lines = vec![format!("{indent}{}{before}(", head.code)];
        lines.extend(inside);
        lines.push(closing.line(indent, tail));
        Some(lines)
    }

    /// Splits at the last bracket that leaves a first line that fits.
    pub fn split_at_last_bracket(
        &self,
        range: Range<usize>,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let has_body = |&open: &usize| (open + 2..range.end).contains(&self[open].partner);
        let brackets: Vec<usize> = self.top_level(range.clone()).filter(has_body).collect();
        let head_fits = |&open: &usize| {
            self.flat(range.start..open + 1)
                .is_some_and(|head| head.comment.is_none() && self.fits(&head.line(indent, "")))
        };
        let is_worth_splitting = |&open: &usize| !self.is_short_index(open);
        let last_first = || brackets.iter().copied().take(MOST_BRACKETS_TRIED).rev();
        let open = last_first()
            .filter(is_worth_splitting)
            .find(head_fits)
            .or_else(|| last_first().find(head_fits))
            .or_else(|| brackets.iter().copied().find(is_worth_splitting))?;
        Some(self.split_at_bracket(range, open, indent, tail))
    }

    /// As in `row[0]`.
    fn is_short_index(&self, open: usize) -> bool {
        self.text_of(open) == "[" && self.is_trailer(open) && self[open].partner == open + 2
    }

    pub fn split_at_bracket(
        &self,
        range: Range<usize>,
        open: usize,
        indent: &str,
        tail: &str,
    ) -> Vec<String> {
        let close = self[open].partner;
        let has_comment = self[open + 1].is_trailing_comment();
        let body = open + 1 + usize::from(has_comment)..close;
        let mut lines = self.wrap(range.start..body.start, indent, Level::Fragment, "");
        if !body.is_empty() {
            let is_body = !has_comment || self.has_several_elements(body.clone());
            let level = if is_body { Level::Body } else { Level::Element };
            lines.extend(self.wrap(body, &self.deeper(indent), level, ""));
        }
        lines.extend(self.wrap(close..range.end, indent, Level::Fragment, tail));
        lines
    }

    /// The last resort: keeps only the line breaks that comments need.
    fn split_at_comments(&self, range: Range<usize>, indent: &str, tail: &str) -> Vec<String> {
        let last_code = self.code_of(range.clone()).end - 1;
        let mut lines = Vec::new();
        let mut line = indent.to_owned();
        for index in range.clone() {
            let atom = &self[index];
            if index > range.start {
                if self[index - 1].is(Comment) || atom.is_lone_comment() {
                    lines.push(std::mem::replace(&mut line, indent.to_owned()));
                } else if atom.is(Comment) {
                    line.push_str("  ");
                } else {
                    line.push_str(self.space_before(index));
                }
            }
            line.push_str(atom.token.text);
            if index == last_code {
                line.push_str(tail);
            }
        }
        lines.push(line);
        lines
    }
}
