//! Splits a run of atoms over lines by black's rules: at delimiters, else at the last bracket.

use std::ops::Range;

use super::atoms::Atoms;
use crate::syntax::Precedence;
use crate::syntax::TokenKind::{Close, Comment, Open, String as Text};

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

/// Where a line may be split, from the last resort to the first choice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Delimiter {
    /// Before a method that is called on the result of a call.
    Dot,
    Operator(std::cmp::Reverse<Precedence>),
    String,
    And,
    Or,
    Conditional,
    Comma,
    Clause,
}

impl Atoms<'_> {
    /// The lines for `range`, with `tail` after its last code.
    pub fn wrap(&self, range: Range<usize>, indent: &str, level: Level, tail: &str) -> Vec<String> {
        let in_brackets = matches!(level, Level::Body | Level::Element);
        let dropped =
            self.optional_parentheses(range.clone()).filter(|_| level == Level::Statement);
        let must_explode = in_brackets
            && (self.is_exploded(range.clone()) || self.has_commented_clauses(range.clone()));
        let flat = self.flat(range.clone(), dropped).filter(|_| !must_explode);
        if let Some(flat) = &flat {
            // A comment that is last already would be last after any split, too.
            let measured = if self[range.end - 1].is(Comment) {
                format!("{indent}{}{tail}", flat.code)
            } else {
                flat.measured(indent, tail)
            };
            let explodes = level == Level::Body
                && self.is_collection(range.start - 1)
                && self.commas(range.clone()).next().is_some();
            if self.fits(&measured) && !explodes {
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
            .or_else(|| self.split_at_bracket(range.clone(), indent, tail))
            .or_else(|| flat.map(|flat| vec![flat.line(indent, tail)]))
            .unwrap_or_else(|| self.split_at_comments(range, indent, tail))
    }

    fn deeper(&self, indent: &str) -> String {
        format!("{indent}{}", self.style.indent_unit)
    }

    /// Each delimiter of `range`, with the index of the atom that would start the next line.
    fn delimiters(&self, range: Range<usize>) -> Vec<(Delimiter, usize)> {
        let (mut found, mut in_target, mut in_clauses, mut lambdas) = (Vec::new(), false, false, 0);
        for index in self.top_level(range.clone()) {
            let text = self.text_of(index);
            let before = self.previous(index).filter(|_| index > range.start);
            let after_operand = before.is_some_and(|before| before.token.ends_operand());
            let was_in_target = in_target;
            in_target = text == "for" || (in_target && text != "in");
            in_clauses |= text == "for";
            lambdas += i32::from(text == "lambda") - i32::from(text == ":" && lambdas > 0);
            let delimiter = match text {
                _ if !after_operand && !matches!(text, ",") || was_in_target || lambdas > 0 => {
                    continue;
                }
                "," => {
                    let has_comment = index + 1 < range.end
                        && self[index + 1].is(Comment)
                        && !self[index + 1].starts_line();
                    found.push((Delimiter::Comma, index + 1 + usize::from(has_comment)));
                    continue;
                }
                "for" | "async" => Delimiter::Clause,
                "if" if in_clauses => Delimiter::Clause,
                "if" | "else" => Delimiter::Conditional,
                "." if before.is_some_and(|before| before.is(Close)) => Delimiter::Dot,
                "or" => Delimiter::Or,
                "and" => Delimiter::And,
                "in" | "not" | "is" => {
                    Delimiter::Operator(std::cmp::Reverse(Precedence::Comparison))
                }
                _ if self[index].is(Text) => Delimiter::String,
                _ => match Precedence::of_operator(text) {
                    Some(precedence) if precedence != Precedence::Power => {
                        Delimiter::Operator(std::cmp::Reverse(precedence))
                    }
                    _ => continue,
                },
            };
            let own_comments = (range.start..index)
                .rev()
                .take_while(|&above| self[above].is(Comment) && self[above].starts_line());
            found.push((delimiter, own_comments.last().unwrap_or(index)));
        }
        found
    }

    /// The commas between the elements of `range`.
    pub fn commas(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let end = self.code_of(range.clone()).end;
        self.delimiters(range)
            .into_iter()
            .filter(move |&(kind, next)| kind == Delimiter::Comma && next < end)
            .map(|(_, next)| next)
    }

    /// Whether `range` has several elements and a trailing comma, which asks for one per line.
    pub fn is_exploded(&self, range: Range<usize>) -> bool {
        self.text_of(self.code_of(range.clone()).end - 1) == ","
            && self.commas(range).next().is_some()
    }

    /// Whether `range` is the inside of a comprehension with a comment, which asks for one clause per line.
    fn has_commented_clauses(&self, range: Range<usize>) -> bool {
        let above = range.start.checked_sub(1).filter(|&index| self[index].starts_line());
        above.into_iter().chain(self.top_level(range.clone())).any(|index| self[index].is(Comment))
            && self.delimiters(range).iter().any(|&(kind, _)| kind == Delimiter::Clause)
    }

    /// Whether `open` starts a display, whose elements never share a line of their own.
    pub fn is_collection(&self, open: usize) -> bool {
        self[open].is(Open) && !self.is_trailer(open)
    }

    fn split_in_brackets(
        &self,
        range: Range<usize>,
        indent: &str,
        level: Level,
        tail: &str,
    ) -> Option<Vec<String>> {
        let code = self.code_of(range.clone());
        let first_code = code.clone().find(|&index| !self[index].is(Comment))?;
        let after_code =
            (code.end..range.end).find(|&index| self[index].starts_line()).unwrap_or(range.end);
        let comment_lines = |comments: Range<usize>| {
            comments.map(|index| format!("{indent}{}", self.text_of(index))).collect::<Vec<_>>()
        };
        if first_code > range.start || after_code < range.end {
            let level = if first_code > range.start && self.commas(code).next().is_none() {
                Level::Element
            } else {
                level
            };
            let own = self.wrap(first_code..after_code, indent, level, tail);
            return Some(
                [comment_lines(range.start..first_code), own, comment_lines(after_code..range.end)]
                    .concat(),
            );
        }
        let mut delimiters = self.delimiters(range.clone());
        let is_chain = delimiters.iter().filter(|&&(kind, _)| kind == Delimiter::Dot).count() > 1;
        delimiters.retain(|&(kind, next)| next < code.end && (is_chain || kind != Delimiter::Dot));
        let first_choice = delimiters.iter().map(|&(kind, _)| kind).max();
        if first_choice <= Some(Delimiter::String)
            && (first_choice.is_none()
                || delimiters.iter().all(|&(kind, _)| kind == Delimiter::String))
            && let Some(lines) = self.wrap_strings(range.clone(), indent, tail)
        {
            return Some(lines);
        }
        let starts: Vec<_> = delimiters
            .iter()
            .filter(|&&(kind, _)| Some(kind) == first_choice)
            .map(|&(_, next)| next)
            .collect();
        let adds_comma = first_choice? == Delimiter::Comma
            && level == Level::Body
            && self.text_of(code.end - 1) != ",";
        let ends = starts.iter().copied().chain([range.end]);
        let pieces = [range.start].into_iter().chain(starts.iter().copied()).zip(ends);
        let tail_of = |end: usize| {
            if end < range.end {
                ""
            } else if adds_comma {
                ","
            } else {
                tail
            }
        };
        Some(
            pieces
                .flat_map(|(start, end)| {
                    self.wrap(start..end, indent, Level::Element, tail_of(end))
                })
                .collect(),
        )
    }

    /// Strings after `name=` or `key:` get parentheses of their own before they are split.
    fn wrap_strings(&self, range: Range<usize>, indent: &str, tail: &str) -> Option<Vec<String>> {
        let first = self.top_level(range.clone()).find(|&index| self[index].is_refillable)?;
        if first > range.start && matches!(self.text_of(first - 1), "=" | ":") {
            let code = self.code_of(range.clone());
            let end = self
                .top_level(first..code.end)
                .find(|&index| matches!(self.text_of(index), "," | ":"))
                .unwrap_or(code.end);
            return self.parenthesize(range, first..end, indent, tail);
        }
        self.parenthesize_operand(range.clone(), first, indent, tail)
            .or_else(|| self.fill(range, first, indent, tail))
    }

    /// Split strings before `.method()` or `[index]` would look as if only the last were meant.
    fn parenthesize_operand(
        &self,
        range: Range<usize>,
        first: usize,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let end = (first..range.end)
            .find(|&index| !self[index].is_refillable)
            .filter(|&end| end > first)?;
        matches!(self.text_of(end), "." | "[" | "*")
            .then(|| self.parenthesize(range, first..end, indent, tail))?
    }

    /// The expression of a statement that may be put in parentheses to split it.
    fn wrappable(&self, statement: Range<usize>) -> Option<Range<usize>> {
        let code = self.code_of(statement);
        let mut top =
            self.top_level(code.clone()).take_while(|&index| self.text_of(index) != "lambda");
        let is_assignment = |&index: &usize| {
            self.text_of(index).ends_with('=')
                && Precedence::of_operator(self.text_of(index)).is_none()
        };
        let range = match self.text_of(code.start) {
            "return" => code.start + 1..code.end,
            "if" | "elif" | "while" => code.start + 1..code.end - 1,
            "for" => top.find(|&index| self.text_of(index) == "in")? + 1..code.end - 1,
            "assert" => self.commas(code.clone()).next().unwrap_or(code.start + 1)..code.end,
            _ if self.text_of(code.end - 1) == ":" => return None,
            _ => {
                top.filter(is_assignment).last().filter(|&index| self.text_of(index) != ":=")? + 1
                    ..code.end
            }
        };
        Some(range).filter(|range| !range.is_empty())
    }

    /// The opening one, if the statement's expression is in parentheses only to span lines.
    pub fn optional_parentheses(&self, statement: Range<usize>) -> Option<usize> {
        let value = self.wrappable(statement)?;
        let inside = value.start + 1..value.end - 1;
        let is_needed = |index| matches!(self.text_of(index), "," | "for" | "yield" | ":=");
        let is_wrapped =
            self.text_of(value.start) == "(" && self[value.start].partner == value.end - 1;
        let spans_lines = || (inside.start..value.end).any(|index| self[index].starts_line());
        (is_wrapped
            && !inside.is_empty()
            && !self.top_level(inside.clone()).any(is_needed)
            && spans_lines())
        .then_some(value.start)
    }

    fn split_statement(&self, range: Range<usize>, indent: &str) -> Option<Vec<String>> {
        if let Some(keyword) = range.clone().take(2).find(|&index| self.text_of(index) == "def") {
            let open =
                self.top_level(keyword..range.end).find(|&index| self.text_of(index) == "(")?;
            return Some(self.split_at(range, open, indent, ""));
        }
        let value = self.wrappable(range.clone())?;
        if let Some(lines) = self
            .parenthesize_operand(range.clone(), value.start, indent, "")
            .filter(|lines| lines.iter().all(|line| self.fits(line)))
        {
            return Some(lines);
        }
        let mut delimiters = self.delimiters(value.clone());
        delimiters.retain(|&(kind, _)| kind != Delimiter::Dot);
        let has_brackets =
            self.top_level(value.clone()).any(|index| self[index].partner > index + 1);
        let ends_in_brackets = self[value.end - 1].partner + 2 < value.end;
        let by_brackets = || {
            let lines = self.split_at_bracket(range.clone(), indent, "")?;
            lines.iter().all(|line| self.fits(line)).then_some(lines)
        };
        match delimiters[..] {
            [] if has_brackets && !self[value.start].is_refillable => {
                let in_parentheses = || {
                    self.parenthesize(range.clone(), value.clone(), indent, "")
                        .filter(|lines| lines.iter().all(|line| self.fits(line)))
                };
                let is_one_bracket = self[value.start].partner == value.end - 1;
                by_brackets().or_else(|| if is_one_bracket { None } else { in_parentheses() })
            }
            [(Delimiter::Operator(_), _)] if ends_in_brackets => {
                by_brackets().or_else(|| self.parenthesize(range, value, indent, ""))
            }
            _ if self.top_level(value.clone()).any(|index| {
                matches!(self.text_of(index), "yield" | "*") && index == value.start
            }) =>
            {
                None
            }
            _ => self.parenthesize(range, value, indent, ""),
        }
    }

    /// Puts `value`, a part of `range`, on lines of its own inside new parentheses.
    fn parenthesize(
        &self,
        range: Range<usize>,
        value: Range<usize>,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let (head, rest) = self.flat_around(range, value.clone())?;
        let is_tight =
            head.code.is_empty() || (head.code.ends_with('=') && self[value.start].gap.is_empty());
        let space = if is_tight { "" } else { " " };
        let after = if rest.code.is_empty() { "" } else { self.space_before(value.end) };
        let mut lines = vec![format!("{indent}{}{space}(", head.code)];
        let level =
            if self.commas(value.clone()).next().is_some() { Level::Body } else { Level::Element };
        lines.extend(self.wrap(value, &self.deeper(indent), level, ""));
        lines.push(
            super::flat::Flat { code: format!("){after}{}", rest.code), ..rest }.line(indent, tail),
        );
        Some(lines)
    }

    /// Splits at the last bracket that leaves a first line that fits.
    fn split_at_bracket(
        &self,
        range: Range<usize>,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let is_candidate =
            |&open: &usize| self[open].partner > open + 1 && self[open].partner < range.end;
        let brackets: Vec<_> = self.top_level(range.clone()).filter(is_candidate).collect();
        let head_fits = |&&open: &&usize| {
            self.flat(range.start..open + 1, None)
                .is_some_and(|head| head.comment.is_none() && self.fits(&head.line(indent, "")))
        };
        let is_short_index = |&&open: &&usize| {
            self.text_of(open) == "[" && self.is_trailer(open) && self[open].partner == open + 2
        };
        let last_first = || brackets.iter().take(100).rev();
        let preferred = last_first().filter(|open| !is_short_index(open)).find(head_fits);
        let open = *preferred
            .or_else(|| last_first().find(head_fits))
            .or(brackets.iter().find(|open| !is_short_index(open)))?;
        Some(self.split_at(range, open, indent, tail))
    }

    fn split_at(&self, range: Range<usize>, open: usize, indent: &str, tail: &str) -> Vec<String> {
        let close = self[open].partner;
        let body_start =
            open + 1 + usize::from(self[open + 1].is(Comment) && !self[open + 1].starts_line());
        let mut lines = self.wrap(range.start..body_start, indent, Level::Fragment, "");
        if body_start < close {
            let level = if body_start == open + 1 || self.commas(body_start..close).next().is_some()
            {
                Level::Body
            } else {
                Level::Element
            };
            lines.extend(self.wrap(body_start..close, &self.deeper(indent), level, ""));
        }
        lines.extend(self.wrap(close..range.end, indent, Level::Fragment, tail));
        lines
    }

    /// The last resort: keeps only the line breaks that comments and split strings need.
    fn split_at_comments(&self, range: Range<usize>, indent: &str, tail: &str) -> Vec<String> {
        let last_code = self.code_of(range.clone()).end - 1;
        let mut lines: Vec<String> = Vec::new();
        for index in range.clone() {
            let atom = &self[index];
            let must_break = index == range.start
                || self[index - 1].is(Comment)
                || (atom.is(Comment) && atom.starts_line());
            match lines.last_mut().filter(|_| !must_break) {
                Some(line) => line.extend([
                    if atom.is(Comment) { "  " } else { self.space_before(index) },
                    atom.token.text,
                ]),
                None => lines.push(format!("{indent}{}", atom.token.text)),
            }
            if let Some(line) = lines.last_mut().filter(|_| index == last_code) {
                line.push_str(tail);
            }
        }
        lines
    }
}
