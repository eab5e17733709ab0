//! Joins string literals, and takes them apart into words.

use super::habits::UsualQuote;
use crate::syntax::{Literal, Part};

pub(super) type Word<'a> = Vec<Part<'a>>;

/// The most words that are taken for the label of a field.
const LONGEST_LABEL: usize = 3;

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
        && !first.parts().last().is_some_and(Part::is_open_ended)
}

/// The file's usual quote, if `literal` has the other only because its text holds that one.
pub(super) fn displaced_quote(literal: &Literal, usual_quote: UsualQuote) -> Option<&'static str> {
    let (other, quote) = match literal.quote {
        "'" => ('"', "\""),
        "\"" => ('\'', "'"),
        _ => return None,
    };
    let was_forced = literal.parts().contains(&Part::Char(other));
    (was_forced && usual_quote() == Some(other)).then_some(quote)
}

/// `parts`, which are some of `model`, as a literal with its quotes.
///
/// A piece that can have the `displaced` quote gets it back, as the file's formatter would give it.
pub(super) fn spell(model: &Literal, parts: &[Part], displaced: Option<&str>) -> String {
    let text = model.with_parts(parts);
    let has_escaped_quote = text.contains(&format!("\\{}", model.quote));
    match displaced {
        Some(quote) if !text.contains(quote) && !has_escaped_quote => {
            Literal { quote, ..*model }.with_parts(parts)
        }
        _ => text,
    }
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
pub(super) fn words<'a>(literal: &Literal<'a>) -> Vec<Word<'a>> {
    let is_same_word = |before: &Part, after: &Part| {
        let ends_word = *before == Part::Char(' ') || is_newline(before);
        !ends_word || *after == Part::Char(' ')
    };
    literal.parts().chunk_by(is_same_word).map(<[Part]>::to_vec).collect()
}

/// Breaks a word before each field, for when it is too long for a line of its own.
pub(super) fn syllables<'a>(word: &[Part<'a>]) -> Vec<Word<'a>> {
    let is_same_syllable = |before: &Part, after: &Part| {
        // A literal cannot end in a backslash.
        let is_backslash = matches!(before, Part::Char('\\') | Part::Escape("\\", _));
        is_backslash || !matches!(after, Part::Field(_))
    };
    word.chunk_by(is_same_syllable).map(<[Part]>::to_vec).collect()
}

/// Lone punctuation does not count.
pub(super) fn count_words(words: &[Word]) -> usize {
    let has_meaning = |part: &Part| match part {
        Part::Char(c) => c.is_alphanumeric(),
        Part::Escape(..) => false,
        Part::Field(_) => true,
    };
    words.iter().filter(|word| word.iter().any(has_meaning)).count()
}

pub(super) fn ends_clause(word: &[Part]) -> bool {
    match word.iter().rfind(|&&part| part != Part::Char(' ')) {
        Some(Part::Char(c)) => ".,:;?!".contains(*c),
        last => last.is_some_and(is_newline),
    }
}

/// In a list such as `"name: {a} last name: {b}"`, where among `words` the label of `next` starts.
pub(super) fn label_start(words: &[Word], next: &[Part]) -> Option<usize> {
    let is_field = |part: &Part| matches!(part, Part::Field(_));
    let before_field = &next[..next.iter().position(is_field)?];
    let lead_in = [words.last()?.as_slice(), before_field].concat();
    let last_mark = lead_in.iter().rfind(|&&part| part != Part::Char(' '))?;
    if !matches!(last_mark, Part::Char(':' | '=')) {
        return None;
    }
    // It starts after the value before it.
    let mut starts = (1..=words.len()).rev().take(LONGEST_LABEL + 1);
    starts.find(|&at| words[at - 1].iter().any(is_field))
}
