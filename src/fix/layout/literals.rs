//! Joins string literals, and takes them apart into words.

use crate::syntax::{Literal, Part};

/// One literal for two adjacent ones. Unlike quotes give way if the text allows.
pub(super) fn join(first: &str, second: &str) -> Option<String> {
    let mut first = Literal::new(first);
    let mut second = Literal::new(second);
    let parts = [first.parts(), second.parts()].concat();
    if first.quote.len() == 1 && second.quote.len() == 1 {
        let first_can_yield = !first.body.contains(second.quote);
        let second_can_yield = !second.body.contains(first.quote);
        if second_can_yield && (first.quote == "\"" || !first_can_yield) {
            second.quote = first.quote;
        } else if first_can_yield {
            first.quote = second.quote;
        }
    }
    are_alike(&first, &second).then(|| first.with_parts(&parts))
}

/// Whether text can move from one literal to the other and mean the same.
fn are_alike(first: &Literal, second: &Literal) -> bool {
    first.quote.len() == 1
        && first.quote == second.quote
        && first.is_raw() == second.is_raw()
        && !first.parts().last().is_some_and(is_open_ended)
}

/// A lone backslash or a short octal escape would absorb what comes next: `"\1" "7"`.
fn is_open_ended(part: &Part) -> bool {
    let Part::Escape(spelling, _) = part else {
        return false;
    };
    spelling.len() < 4 && spelling[1..].bytes().all(|byte| byte.is_ascii_digit())
}

/// `parts` as a literal like `model`. Single quotes that only served to hold double ones give way.
pub(super) fn spell(model: &Literal, parts: &[Part]) -> String {
    let text = model.with_parts(parts);
    let gives_way = model.quote == "'" && model.body.contains('"') && !text.contains(['"', '\\']);
    if gives_way { Literal { quote: "\"", ..*model }.with_parts(parts) } else { text }
}

/// Whether the overflow of `from` can start the literal `to`.
pub(super) fn can_carry(from: &Literal, overflow: &[Part], to: &Literal) -> bool {
    if !are_alike(&Literal { quote: to.quote, ..*from }, to) {
        return false;
    }
    from.quote == to.quote || !Literal::new(&from.with_parts(overflow)).body.contains(to.quote)
}

pub(super) fn is_newline(part: &Part) -> bool {
    matches!(part, Part::Escape(_, Some('\n')))
}

/// The words of a literal, each with the spaces or the `\n` after it.
pub(super) fn words<'a>(literal: &Literal<'a>) -> Vec<Vec<Part<'a>>> {
    let is_same_word = |before: &Part, after: &Part| {
        let ends_word = *before == Part::Char(' ') || is_newline(before);
        !ends_word || *after == Part::Char(' ')
    };
    literal.parts().chunk_by(is_same_word).map(<[Part]>::to_vec).collect()
}

/// Breaks a word before each field, for when it is too long for a line of its own.
pub(super) fn syllables<'a>(word: &[Part<'a>]) -> Vec<Vec<Part<'a>>> {
    let is_same_syllable = |before: &Part, after: &Part| {
        // A literal cannot end in a backslash.
        let is_backslash = matches!(before, Part::Char('\\') | Part::Escape("\\", _));
        is_backslash || !matches!(after, Part::Field(_))
    };
    word.chunk_by(is_same_syllable).map(<[Part]>::to_vec).collect()
}
