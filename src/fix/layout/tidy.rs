//! Finds the runs of lines that a change has left too long, or needlessly split.
//!
//! A *unit* starts a line and ends one: the statement, the body of a bracket that has lines to
//! itself, or one element of such a body. Units without a change are never touched.

use std::ops::Range;

use super::atoms::Atoms;
use super::wrap::Level;
use crate::syntax::TokenKind::{Comment, Open, String as Text};
use crate::text::{Edit, Span, width};

/// A unit with more tokens than this is data, and keeps its layout.
const LARGEST_WRAPPED: usize = 5_000;

impl Atoms<'_> {
    pub fn tidy_statement(&self, indent: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.tidy(self.all(), indent, Level::Statement, &mut edits);
        edits
    }

    fn tidy(&self, unit: Range<usize>, indent: &str, level: Level, edits: &mut Vec<Edit>) {
        if !unit.clone().any(|index| self[index].is_changed) {
            return;
        }
        // A comma may have been moved in front of a comment, so the last atom need not end last.
        let end =
            unit.clone().rev().take(2).map(|index| self[index].token.end()).max().unwrap_or(0);
        let span = Span::new(self[unit.start].token.start, end);
        if let Some(line) = self.newly_joined(unit.clone(), indent, level) {
            return edits.push(Edit::replace(span, line));
        }
        let parts = self.parts_of(unit.clone(), level);
        let mut own = Vec::new();
        let mut from = unit.start;
        for part in
            parts.iter().map(|(part, _)| part.clone()).chain(std::iter::once(unit.end..unit.end))
        {
            own.extend(
                (std::mem::replace(&mut from, part.end)..part.start)
                    .filter(|&index| self[index].is_changed),
            );
        }
        let is_forced = own.iter().any(|&index| self[index].needs_layout);
        let is_too_long = || !self.style.keeps_lines && self.needs_wrapping(&own, span, indent);
        if unit.len() <= LARGEST_WRAPPED && (is_forced || is_too_long()) {
            let lines = self.wrap(unit.clone(), indent, level, "");
            let before = format!("{indent}{}", &self.text[span]);
            let is_no_better =
                self.excess(lines.iter().map(String::as_str)) >= self.excess(before.lines());
            if is_forced || !is_no_better {
                return edits
                    .push(Edit::replace(span, &lines.join(self.style.newline)[indent.len()..]));
            }
        }
        for (part, level) in parts {
            let indent = self[part.start]
                .gap
                .rsplit('\n')
                .next()
                .filter(|_| part.start > unit.start)
                .unwrap_or(indent);
            self.tidy(part, indent, level, edits);
        }
    }

    /// The unit on one line, if it fits there and only the change made that so.
    fn newly_joined(&self, unit: Range<usize>, indent: &str, level: Level) -> Option<String> {
        let code = self.code_of(unit.clone());
        let is_split = code.clone().skip(1).any(|index| self[index].starts_line());
        if !is_split || (level != Level::Statement && self.is_exploded(unit.clone())) {
            return None;
        }
        let dropped = self.optional_parentheses(unit.clone()).filter(|_| level == Level::Statement);
        let flat = self.flat(unit.clone(), dropped)?;
        let joined = width(&flat.measured(indent, "")) as isize;
        let shrinkage: isize = unit.clone().map(|index| self[index].shrinkage).sum();
        let limit = self.style.line_length as isize;
        let was_split_by_choice = (self.style.keeps_lines || joined + shrinkage <= limit)
            && !unit.clone().any(|index| self[index].needs_layout);
        let explodes = level == Level::Body
            && self.is_collection(unit.start - 1)
            && self.commas(code).next().is_some();
        (joined <= limit && !was_split_by_choice && !explodes).then(|| flat.line("", ""))
    }

    /// Whether one of the `changed` atoms is on a line that is too long and has no pragma.
    fn needs_wrapping(&self, changed: &[usize], unit: Span, indent: &str) -> bool {
        let mut checked_to = 0;
        changed.iter().any(|&index| {
            if index < checked_to {
                return false;
            }
            let end = (index + 1..self.all().end)
                .find(|&next| self[next].starts_line())
                .unwrap_or(self.all().end);
            checked_to = end;
            let last = self.code_of(index..end).end - 1;
            let start = self.text[..self[index].token.start]
                .rfind('\n')
                .map_or(0, |at| at + 1)
                .max(unit.start);
            let line = &self.text[start..self[last].token.end()];
            let line = format!("{}{line}", if start == unit.start { indent } else { "" });
            let is_pinned = self[end - 1].is_pragma() && !self[end - 1].is_changed;
            !(is_pinned || line.contains('\n') || self.fits(&line))
        })
    }

    /// How many columns stick out past the line length.
    fn excess<'l>(&self, lines: impl Iterator<Item = &'l str>) -> usize {
        lines.map(|line| width(line).saturating_sub(self.style.line_length)).sum()
    }

    /// The units directly inside `unit`.
    fn parts_of(&self, unit: Range<usize>, level: Level) -> Vec<(Range<usize>, Level)> {
        let breaks = || {
            self.top_level(unit.clone())
                .skip(1)
                .filter(|&index| self[index].starts_line() && self[index].partner >= index)
        };
        let follows = |index: usize, is_wanted: &dyn Fn(&super::atoms::Atom) -> bool| {
            self.previous(index).is_some_and(is_wanted)
        };
        if level != Level::Statement {
            let mut starts: Vec<_> = breaks()
                .filter(|&index| follows(index, &|before| before.token.text == ","))
                .collect();
            if starts.is_empty() {
                let continues_string = |index: usize| {
                    (self[index].is(Text) || self[index].is(Comment))
                        && follows(index, &|before| before.is(Text))
                };
                starts = breaks()
                    .filter(|&index| {
                        !continues_string(index)
                            && !self[index].needs_layout
                            && !self[index - 1].needs_layout
                    })
                    .collect();
            }
            starts.retain(|&index| {
                !(self[index].needs_layout && self[index - 1].needs_layout)
                    && self[index].gap != "\n"
            });
            if !starts.is_empty() {
                let ends = starts.iter().copied().chain([unit.end]);
                return [unit.start]
                    .into_iter()
                    .chain(starts.iter().copied())
                    .zip(ends)
                    .map(|(start, end)| (start..end, Level::Element))
                    .collect();
            }
        }
        let (mut bodies, mut index) = (Vec::new(), unit.start);
        while index < unit.end {
            let close = self[index].partner;
            let first = (index + 1..close)
                .find(|&inner| self[inner].starts_line() || !self[inner].is(Comment));
            match first.filter(|&first| {
                self[index].is(Open) && self[first].starts_line() && self[close].starts_line()
            }) {
                Some(first) if !self[index].needs_layout => {
                    bodies.push((
                        first..close,
                        if first == index + 1 { Level::Body } else { Level::Element },
                    ));
                    index = close;
                }
                _ => index += 1,
            }
        }
        bodies
    }
}
