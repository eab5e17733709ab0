//! Finds the units that a change has left too long, or needlessly split. No others are touched.

use super::atoms::Atoms;
use super::units::Unit;
use super::wrap::Level;
use crate::text::{Edit, Span, width};

/// A unit with more tokens than this is data, and keeps its layout.
const LARGEST_WRAPPED: usize = 5_000;

impl Atoms<'_> {
    pub fn tidy_statement(&self, indent: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.tidy(&Unit { range: self.all(), level: Level::Statement }, indent, &mut edits);
        edits
    }

    fn tidy(&self, unit: &Unit, indent: &str, edits: &mut Vec<Edit>) {
        if !unit.range.clone().any(|index| self[index].is_changed) {
            return;
        }
        if let Some(line) = self.newly_joined(unit, indent) {
            edits.push(Edit::replace(self.span_of(unit), line));
            return;
        }
        let inner_units = self.units_in(unit);
        if let Some(text) = self.rewrapped(unit, &inner_units, indent) {
            edits.push(Edit::replace(self.span_of(unit), text));
            return;
        }
        for inner in inner_units {
            let start = inner.range.start;
            let own_indent = self[start].gap.rsplit('\n').next().unwrap_or_default();
            self.tidy(&inner, if start == unit.range.start { indent } else { own_indent }, edits);
        }
    }

    fn span_of(&self, unit: &Unit) -> Span {
        // A comma may have been moved in front of a comment, so the last atom need not end last.
        let last_two = unit.range.clone().rev().take(2);
        let end = last_two.map(|index| self[index].token.end()).max().unwrap_or(0);
        Span::new(self[unit.range.start].token.start, end)
    }

    /// The unit on one line, if it fits there and only the change made that so.
    fn newly_joined(&self, unit: &Unit, indent: &str) -> Option<String> {
        let range = || unit.range.clone();
        let code = self.code_of(range());
        if !code.clone().skip(1).any(|index| self[index].starts_line()) {
            return None;
        }
        let flat = match unit.level {
            Level::Statement => self.flat_statement(range())?,
            Level::Body if self.is_display_body(code) => return None,
            _ if self.is_exploded(range()) => return None,
            _ => self.flat(range())?,
        };
        let limit = self.style.line_length as isize;
        let new_width = width(&flat.measured(indent, "")) as isize;
        if new_width > limit {
            return None;
        }
        let shrinkage: isize = range().map(|index| self[index].shrinkage).sum();
        let was_split_by_choice = self.style.keeps_lines || new_width + shrinkage <= limit;
        if was_split_by_choice && !range().any(|index| self[index].needs_layout) {
            return None;
        }
        Some(flat.line("", ""))
    }

    /// The unit wrapped afresh, if a change outside its inner units calls for that.
    fn rewrapped(&self, unit: &Unit, inner_units: &[Unit], indent: &str) -> Option<String> {
        if unit.range.len() > LARGEST_WRAPPED {
            return None;
        }
        let span = self.span_of(unit);
        let changed = self.own_changes(unit, inner_units);
        let is_forced = changed.iter().any(|&index| self[index].needs_layout);
        if !is_forced && (self.style.keeps_lines || !self.has_long_line(&changed, span, indent)) {
            return None;
        }
        let after = self.wrap(unit.range.clone(), indent, unit.level, "");
        let before = format!("{indent}{}", &self.text[span]);
        let is_better = self.excess(after.iter().map(String::as_str)) < self.excess(before.lines());
        if !is_forced && !is_better {
            return None;
        }
        Some(after.join(self.style.newline)[indent.len()..].to_owned())
    }

    /// The changed atoms of `unit` that are in none of its inner units.
    fn own_changes(&self, unit: &Unit, inner_units: &[Unit]) -> Vec<usize> {
        let mut own = Vec::new();
        let mut from = unit.range.start;
        for inner in inner_units {
            own.extend(from..inner.range.start);
            from = inner.range.end;
        }
        own.extend(from..unit.range.end);
        own.retain(|&index| self[index].is_changed);
        own
    }

    /// Whether one of the `changed` atoms is on a line that is too long and has no pragma.
    fn has_long_line(&self, changed: &[usize], unit: Span, indent: &str) -> bool {
        let count = self.all().end;
        let mut line_end = 0;
        for &index in changed {
            if index < line_end {
                continue;
            }
            line_end = (index + 1..count).find(|&next| self[next].starts_line()).unwrap_or(count);
            let last = &self[line_end - 1];
            if last.is_pragma() && !last.is_changed {
                continue;
            }
            let last_code = &self[self.code_of(index..line_end).end - 1];
            let line = match self.text[..self[index].token.start].rfind('\n') {
                Some(at) if at >= unit.start => self.text[at + 1..last_code.token.end()].to_owned(),
                _ => format!("{indent}{}", &self.text[unit.start..last_code.token.end()]),
            };
            if !line.contains('\n') && !self.fits(&line) {
                return true;
            }
        }
        false
    }

    /// How many columns stick out past the line length.
    fn excess<'l>(&self, lines: impl Iterator<Item = &'l str>) -> usize {
        lines.map(|line| width(line).saturating_sub(self.style.line_length)).sum()
    }
}
