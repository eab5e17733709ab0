//! Splits a long string into adjacent literals at spaces, and joins short ones.

use std::ops::Range;

use super::atoms::Atoms;
use crate::syntax::TokenKind::Comment;
use crate::syntax::{Literal, Part};

/// Whether text can move from one literal to the other and mean the same.
fn are_alike(first: &Literal, second: &Literal) -> bool {
    // An octal escape or a lone backslash would absorb what comes next.
    let is_open_ended = matches!(first.parts().last(), Some(Part::Escape(spelling, _)) if spelling.len() < 4 && spelling[1..].bytes().all(|byte| byte.is_ascii_digit()));
    first.quote.len() == 1
        && first.quote == second.quote
        && first.is_raw() == second.is_raw()
        && !is_open_ended
}

/// One literal for two adjacent ones. Unlike quotes give way if the text allows.
pub(super) fn join_literals(first: &str, second: &str) -> Option<String> {
    let (mut first, mut second) = (Literal::new(first), Literal::new(second));
    let parts = [first.parts(), second.parts()].concat();
    if first.quote.len() == 1 && second.quote.len() == 1 {
        if !second.body.contains(first.quote)
            && (first.quote == "\"" || first.body.contains(second.quote))
        {
            second.quote = first.quote;
        } else if !first.body.contains(second.quote) {
            first.quote = second.quote;
        }
    }
    are_alike(&first, &second).then(|| first.with_parts(&parts))
}

/// `parts` as a literal like `model`. Single quotes that only served to hold double ones give way.
fn spell(model: &Literal, parts: &[Part]) -> String {
    let text = model.with_parts(parts);
    let gives_way = model.quote == "'" && model.body.contains('"') && !text.contains(['"', '\\']);
    if gives_way { Literal { quote: "\"", ..*model }.with_parts(parts) } else { text }
}

/// Whether the overflow of `from` can start the literal `to`.
fn can_carry(from: &Literal, overflow: &[Part], to: &Literal) -> bool {
    let requoted = Literal { quote: to.quote, ..*from };
    are_alike(&requoted, to)
        && (from.quote == to.quote
            || !Literal::new(&from.with_parts(overflow)).body.contains(to.quote))
}

/// The words of a literal, each with the spaces or the `\n` after it.
fn words<'a>(literal: &Literal<'a>) -> Vec<Vec<Part<'a>>> {
    let parts = literal.parts();
    let is_joined = |a: &Part, b: &Part| {
        !matches!((a, b), (Part::Char(' '), _) | (Part::Escape(_, Some('\n')), _))
            || *b == Part::Char(' ')
    };
    parts.chunk_by(is_joined).map(<[Part]>::to_vec).collect()
}

/// Breaks a word before each field, where it is too long for a line of its own.
fn syllables<'a>(word: &[Part<'a>]) -> Vec<Vec<Part<'a>>> {
    let is_joined = |a: &Part, b: &Part| {
        !matches!(b, Part::Field(_)) || matches!(a, Part::Char('\\') | Part::Escape("\\", _))
    };
    word.chunk_by(is_joined).map(<[Part]>::to_vec).collect()
}

impl Atoms<'_> {
    /// Lays out `range`, whose run of rewritten strings starts at `first`. Overflow moves into the next literal.
    pub fn fill(
        &self,
        range: Range<usize>,
        first: usize,
        indent: &str,
        tail: &str,
    ) -> Option<Vec<String>> {
        let last = (first..range.end)
            .take_while(|&index| self[index].is_refillable || self[index].is(Comment))
            .filter(|&index| self[index].is_refillable)
            .last()?;
        let (head, rest) = self.flat_around(range.clone(), first..last + 1)?;
        let space = if rest.code.is_empty() { "" } else { self.space_before(last + 1) };
        let ending = format!("{space}{}{tail}", rest.code);
        let mut start = format!(
            "{indent}{}{}",
            head.code,
            if head.code.is_empty() { "" } else { self.space_before(first) }
        );
        let (mut lines, mut line): (Vec<String>, Vec<Part>) = (Vec::new(), Vec::new());
        for index in first..=last {
            if self[index].is(Comment) {
                match lines.last_mut().filter(|_| !self[index].starts_line()) {
                    Some(previous) => previous.extend(["  ", self.text_of(index)]),
                    None => lines.push(format!("{indent}{}", self.text_of(index))),
                }
                continue;
            }
            let literal = Literal::new(self.text_of(index));
            let has_pragma = index + 1 < range.end && self[index + 1].is_pragma();
            let mut pending = if literal.quote.len() > 1 || has_pragma {
                vec![literal.parts()]
            } else {
                words(&literal)
            };
            pending.reverse();
            let (mut has_overflowed, is_splittable) =
                (false, literal.quote.len() == 1 && !has_pragma);
            while let Some(word) = pending.pop() {
                let after = if index == last && pending.is_empty() { ending.as_str() } else { "" };
                let fits = |start: &str, parts: &[Part]| {
                    self.fits(&format!("{start}{}{after}", literal.with_parts(parts)))
                };
                if is_splittable && !fits(indent, &word) && syllables(&word).len() > 1 {
                    pending.extend(syllables(&word).into_iter().rev());
                    continue;
                } else if !line.is_empty() && !fits(&start, &[line.as_slice(), &word].concat()) {
                    lines.push(
                        std::mem::replace(&mut start, indent.to_owned())
                            + &spell(&literal, &std::mem::take(&mut line)),
                    );
                    has_overflowed = true;
                }
                line.extend(word);
            }
            let flows_on = has_overflowed
                && index < last
                && self[index + 1].is_refillable
                && !(index + 2 < range.end && self[index + 2].is_pragma())
                && can_carry(&literal, &line, &Literal::new(self.text_of(index + 1)))
                && !matches!(line.last(), Some(Part::Escape(_, Some('\n'))));
            if !flows_on {
                lines.push(
                    std::mem::replace(&mut start, indent.to_owned())
                        + &spell(&literal, &std::mem::take(&mut line)),
                );
            }
        }
        let last_line = super::flat::Flat { code: lines.pop()?, ..rest };
        lines.push(last_line.line("", &ending));
        Some(lines)
    }
}
