//! Splits a whole statement, which has no brackets around it yet.

use std::ops::Range;

use super::atoms::Atoms;
use super::delimiters::{Delimiter, Split};
use crate::syntax::Precedence;

impl Atoms<'_> {
    pub fn split_statement(&self, range: Range<usize>, indent: &str) -> Option<Vec<String>> {
        if let Some(keyword) = range.clone().take(2).find(|&index| self.text_of(index) == "def") {
            let mut signature = self.top_level(keyword..range.end);
            let open = signature.find(|&index| self.text_of(index) == "(")?;
            return Some(self.split_at_bracket(range, open, indent, ""));
        }
        let value = self.wrappable(range.clone())?;
        if let Some(lines) = self.parenthesize_operand(range.clone(), value.start, indent, "")
            && self.all_fit(&lines)
        {
            return Some(lines);
        }

        let if_fitting = |lines: Vec<String>| self.all_fit(&lines).then_some(lines);
        let at_bracket = || if_fitting(self.split_at_last_bracket(range.clone(), indent, "")?);
        let in_parentheses = || self.parenthesize(range.clone(), value.clone(), indent, "");
        // Formatters drop parentheses that do not make a string fit.
        if value.len() == 1 && self.stays_one_literal(value.start) {
            let flat = || Some(vec![self.flat(range.clone())?.line(indent, "")]);
            return in_parentheses().and_then(if_fitting).or_else(flat);
        }
        let mut splits = self.splits(value.clone());
        splits.retain(|split| split.delimiter != Delimiter::Dot);

        // x = function(a, b)
        let opens_body = |index: usize| self[index].partner > index + 1;
        let has_brackets = self.top_level(value.clone()).any(opens_body);
        if splits.is_empty() && has_brackets && !self[value.start].is_refillable {
            let is_one_bracket = self[value.start].partner == value.end - 1;
            if is_one_bracket {
                return at_bracket();
            }
            return at_bracket().or_else(|| if_fitting(in_parentheses()?));
        }
        // x = a + function(b)
        let has_one_operator =
            matches!(splits[..], [Split { delimiter: Delimiter::Operator(_), .. }]);
        let ends_in_brackets = self[value.end - 1].partner + 2 < value.end;
        if has_one_operator && ends_in_brackets {
            return at_bracket().or_else(in_parentheses);
        }
        if matches!(self.text_of(value.start), "yield" | "*") {
            return None;
        }
        in_parentheses()
    }

    /// The expression of a statement that may be put in parentheses to split it.
    fn wrappable(&self, statement: Range<usize>) -> Option<Range<usize>> {
        let code = self.code_of(statement);
        let after_keyword = code.start + 1;
        let last = code.end - 1;
        // The `=` of `lambda a=1: a` assigns nothing.
        let mut outer =
            self.top_level(code.clone()).take_while(|&index| self.text_of(index) != "lambda");
        let range = match self.text_of(code.start) {
            "return" => after_keyword..code.end,
            "if" | "elif" | "while" => after_keyword..last,
            "for" => outer.find(|&index| self.text_of(index) == "in")? + 1..last,
            "assert" => self.second_element(code.clone()).unwrap_or(after_keyword)..code.end,
            _ if self.text_of(last) == ":" => return None,
            _ => {
                let sign = outer.filter(|&index| is_assignment(self.text_of(index))).last()?;
                if self.text_of(sign) == ":=" {
                    return None;
                }
                sign + 1..code.end
            }
        };
        (!range.is_empty()).then_some(range)
    }

    /// The opening one, if the statement's expression is in parentheses only to span lines.
    pub fn optional_parentheses(&self, statement: Range<usize>) -> Option<usize> {
        let value = self.wrappable(statement)?;
        let (open, close) = (value.start, value.end - 1);
        if self.text_of(open) != "(" || self[open].partner != close || close == open + 1 {
            return None;
        }
        let needs_them = |index| matches!(self.text_of(index), "," | "for" | "yield" | ":=");
        if self.top_level(open + 1..close).any(needs_them) {
            return None;
        }
        let spans_lines = (open + 1..=close).any(|index| self[index].starts_line());
        spans_lines.then_some(open)
    }
}

fn is_assignment(token: &str) -> bool {
    token.ends_with('=') && Precedence::of_operator(token).is_none()
}
