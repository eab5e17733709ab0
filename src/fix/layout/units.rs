//! The runs of lines that can be laid out on their own.
//!
//! A *unit* starts a line and ends one: the statement, the body of a bracket that has lines to
//! itself, or one element of such a body.

use std::ops::Range;

use super::atoms::{Atoms, cut};
use super::wrap::Level;
use crate::syntax::TokenKind::{Comment, Open, String as Text};

#[derive(Clone)]
pub(super) struct Unit {
    pub range: Range<usize>,
    pub level: Level,
}

impl Atoms<'_> {
    /// The units directly inside `unit`.
    pub fn units_in(&self, unit: &Unit) -> Vec<Unit> {
        if unit.level != Level::Statement {
            let starts = self.element_starts(unit.range.clone());
            if !starts.is_empty() {
                let element = |range| Unit { range, level: Level::Element };
                return cut(unit.range.clone(), &starts).into_iter().map(element).collect();
            }
        }
        let mut bodies = Vec::new();
        let mut index = unit.range.start;
        while index < unit.range.end {
            if let Some(body) = self.body_of(index) {
                index = body.range.end;
                bodies.push(body);
            } else {
                index += 1;
            }
        }
        bodies
    }

    /// The atoms that start the second and later elements of `range`, each at the start of a line.
    fn element_starts(&self, range: Range<usize>) -> Vec<usize> {
        let is_closer = |index: usize| self[index].partner < index;
        let later = self.top_level(range).skip(1);
        let breaks = later.filter(|&index| self[index].starts_line() && !is_closer(index));

        let mut starts: Vec<usize> =
            breaks.clone().filter(|&index| self.follows_comma(index)).collect();
        if starts.is_empty() {
            // Without commas, the elements are operands or clauses.
            let is_settled = |index: usize| !self[index].needs_layout;
            let starts_operand = |&index: &usize| {
                !self.continues_string(index) && is_settled(index) && is_settled(index - 1)
            };
            starts = breaks.filter(starts_operand).collect();
        }
        // A line break that a change has made has no indentation to go by.
        starts.retain(|&index| {
            let is_inside_change = self[index].needs_layout && self[index - 1].needs_layout;
            !is_inside_change && self[index].gap != "\n"
        });
        starts
    }

    fn continues_string(&self, index: usize) -> bool {
        let follows_string = self.previous(index).is_some_and(|before| before.is(Text));
        follows_string && (self[index].is(Text) || self[index].is(Comment))
    }

    /// The inside of the bracket at `open`, if that has lines to itself.
    fn body_of(&self, open: usize) -> Option<Unit> {
        let close = self[open].partner;
        if !self[open].is(Open) || self[open].needs_layout || !self[close].starts_line() {
            return None;
        }
        let first = (open + 1..close).find(|&index| !self[index].is_trailing_comment())?;
        if !self[first].starts_line() {
            return None;
        }
        let level = if first == open + 1 { Level::Body } else { Level::Element };
        Some(Unit { range: first..close, level })
    }
}
