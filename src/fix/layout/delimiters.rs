//! The places where black would split a line that is inside brackets.

use std::cmp::Reverse;
use std::ops::Range;

use super::atoms::Atoms;
use crate::syntax::{Precedence, TokenKind};

/// From the last resort to the first choice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Delimiter {
    /// Before a method that is called on the result of a call.
    Dot,
    Operator(Reverse<Precedence>),
    /// Between adjacent literals.
    String,
    And,
    Or,
    Conditional,
    Comma,
    /// Before a comprehension's `for` or `if`.
    Clause,
}

#[derive(Clone, Copy)]
pub(super) struct Split {
    pub delimiter: Delimiter,
    /// The atom that would start the next line.
    pub next: usize,
}

impl Atoms<'_> {
    pub fn splits(&self, range: Range<usize>) -> Vec<Split> {
        let mut found = Vec::new();
        let mut in_target = false;
        let mut in_clauses = false;
        let mut open_lambdas = 0;
        for index in self.top_level(range.clone()) {
            // Nothing is split in `for a, b in` or in `lambda a, b`.
            let was_in_target = in_target;
            match self.text_of(index) {
                "for" => (in_target, in_clauses) = (true, true),
                "in" => in_target = false,
                "lambda" => open_lambdas += 1,
                ":" if open_lambdas > 0 => open_lambdas -= 1,
                _ => {}
            }
            if was_in_target || open_lambdas > 0 {
                continue;
            }
            if self.text_of(index) == "," {
                let has_comment = index + 1 < range.end && self[index + 1].is_trailing_comment();
                let next = index + 1 + usize::from(has_comment);
                found.push(Split { delimiter: Delimiter::Comma, next });
            } else if index > range.start
                && let Some(delimiter) = self.delimiter_before(index, in_clauses)
            {
                let above = (range.start..index).rev();
                let own_comments = above.take_while(|&above| self[above].is_lone_comment());
                found.push(Split { delimiter, next: own_comments.last().unwrap_or(index) });
            }
        }
        found
    }

    fn delimiter_before(&self, index: usize, in_clauses: bool) -> Option<Delimiter> {
        let before = self.previous(index)?;
        // The sign of `-x` is no delimiter.
        if !before.token.ends_operand() {
            return None;
        }
        Some(match self.text_of(index) {
            "for" | "async" => Delimiter::Clause,
            "if" if in_clauses => Delimiter::Clause,
            "if" | "else" => Delimiter::Conditional,
            "." if before.is(TokenKind::Close) => Delimiter::Dot,
            "or" => Delimiter::Or,
            "and" => Delimiter::And,
            "in" | "not" | "is" => Delimiter::Operator(Reverse(Precedence::Comparison)),
            "**" => return None,
            _ if self[index].is(TokenKind::String) => Delimiter::String,
            operator => Delimiter::Operator(Reverse(Precedence::of_operator(operator)?)),
        })
    }

    /// Where the second of the comma-separated elements of `range` starts.
    pub fn second_element(&self, range: Range<usize>) -> Option<usize> {
        let end = self.code_of(range.clone()).end;
        let is_inner_comma =
            |split: &Split| split.delimiter == Delimiter::Comma && split.next < end;
        Some(self.splits(range).into_iter().find(is_inner_comma)?.next)
    }

    pub fn has_several_elements(&self, range: Range<usize>) -> bool {
        self.second_element(range).is_some()
    }

    /// Whether `range` has several elements and a trailing comma, which asks for one on each line.
    pub fn is_exploded(&self, range: Range<usize>) -> bool {
        let last = self.code_of(range.clone()).end - 1;
        self.text_of(last) == "," && self.has_several_elements(range)
    }

    /// Whether `body` is the several elements of a display, which never share a line of their own.
    pub fn is_display_body(&self, body: Range<usize>) -> bool {
        let open = body.start - 1;
        self[open].is(TokenKind::Open) && !self.is_trailer(open) && self.has_several_elements(body)
    }

    /// Whether `range` is the inside of a comprehension with a comment, which asks for one clause
    /// on each line.
    pub fn has_commented_clauses(&self, range: Range<usize>) -> bool {
        let has_comment_above = range.start > 0 && self[range.start - 1].is_lone_comment();
        let is_comment = |index: usize| self[index].is(TokenKind::Comment);
        if !has_comment_above && !self.top_level(range.clone()).any(is_comment) {
            return false;
        }
        self.splits(range).iter().any(|split| split.delimiter == Delimiter::Clause)
    }
}
