//! Tells what kind of statement a word starts, with one look in a table.

use std::hint::select_unpredictable;

use super::StatementKind::{self, *};
use super::{Flags, after_spaces};
use crate::syntax::is_keyword;
use crate::syntax::lexer::{is_word_byte, word_end};

/// Marks the words whose meaning depends on what is around them, as that of `case` does.
const ASK_CONTEXT: StatementKind = Case;

#[rustfmt::skip]
const WORDS: [(&str, StatementKind); 27] = [
    ("if", If), ("elif", Elif), ("else", Else), ("for", For), ("while", While), ("try", Try),
    ("except", Except), ("finally", Finally), ("with", With), ("def", Def), ("class", Class),
    ("import", Import), ("from", From), ("global", Global), ("nonlocal", Nonlocal),
    ("return", Return), ("raise", Raise), ("break", Break), ("continue", Continue),
    ("pass", Pass), ("del", Del), ("assert", Assert),
    ("async", ASK_CONTEXT), ("case", ASK_CONTEXT), ("lazy", ASK_CONTEXT), ("match", ASK_CONTEXT),
    ("type", ASK_CONTEXT),
];

/// No word has more than eight letters, so each is kept as a number.
static TABLE: [(u64, StatementKind); 64] = {
    let mut table = [(u64::MAX, Simple); 64];
    let mut index = 0;
    while index < WORDS.len() {
        let (word, kind) = WORDS[index];
        let key = padded(word.as_bytes());
        assert!(table[slot(key)].0 == u64::MAX, "two words share a slot: pick another multiplier");
        table[slot(key)] = (key, kind);
        index += 1;
    }
    table
};

#[inline(always)]
const fn slot(key: u64) -> usize {
    (key.wrapping_mul(0xad45_f23d_3b1a_11df) >> 58) as usize
}

/// Up to eight bytes as a number, the first one lowest.
#[inline(always)]
const fn padded(bytes: &[u8]) -> u64 {
    if let Some(eight) = bytes.first_chunk() {
        return u64::from_le_bytes(*eight);
    }
    let mut eight = [0; 8];
    eight.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
    u64::from_le_bytes(eight)
}

/// Keeps the lower-case letters that eight bytes start with, and counts them.
#[inline(always)]
fn leading_letters(eight: u64) -> (u64, usize) {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    // Adding carries into a byte's top bit if the byte is at least `least`.
    let at_least = |least: u8| (eight & (0x7f * EACH_BYTE)) + u64::from(0x80 - least) * EACH_BYTE;
    let letters = at_least(b'a') & !at_least(b'z' + 1) & !eight;
    let others = !letters & (0x80 * EACH_BYTE);
    let before_first_other = (others >> 7).wrapping_sub(1) & !(others >> 7);
    (eight & before_first_other, others.trailing_zeros() as usize / 8)
}

/// The kind of the statement at `start`. `Match` means only that its first word is `match`.
#[inline(always)]
pub(super) fn classify(text: &str, start: usize, is_in_match: bool) -> (StatementKind, Flags) {
    let rest = &text.as_bytes()[start..];
    let (key, length) = leading_letters(padded(rest));
    let (word, kind) = TABLE[slot(key)];
    let is_found = (word == key) & !rest.get(length).copied().is_some_and(is_word_byte);
    let otherwise = select_unpredictable(rest.first() == Some(&b'@'), Decorator, Simple);
    let kind = select_unpredictable(is_found, kind, otherwise);
    if kind == ASK_CONTEXT {
        return classify_by_context(text, start, start + length, is_in_match);
    }
    (kind, Flags::empty())
}

#[cold]
fn classify_by_context(
    text: &str,
    start: usize,
    end: usize,
    is_in_match: bool,
) -> (StatementKind, Flags) {
    let next = after_spaces(text.as_bytes(), end);
    let second = &text[next..word_end(text.as_bytes(), next)];
    let kind = match (&text[start..end], second) {
        ("async", "def") => return (Def, Flags::ASYNC),
        ("async", "for") => return (For, Flags::ASYNC),
        ("async", "with") => return (With, Flags::ASYNC),
        ("lazy", "import") => Import,
        ("lazy", "from") => From,
        ("match", _) => Match,
        ("case", _) if is_in_match => Case,
        ("type", _) if !second.is_empty() && !is_keyword(second) => TypeAlias,
        _ => Simple,
    };
    (kind, Flags::empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_counts_only_as_a_whole_word() {
        for (word, kind) in WORDS.into_iter().filter(|(_, kind)| *kind != ASK_CONTEXT) {
            assert_eq!(classify(word, 0, false).0, kind);
            assert_eq!(classify(&word[..word.len() - 1], 0, false).0, Simple);
            for next in (0..=0xff).map(char::from) {
                let expected = if crate::syntax::is_word_char(next) { Simple } else { kind };
                assert_eq!(classify(&format!("{word}{next}x = 1"), 0, false).0, expected);
            }
        }
    }
}
