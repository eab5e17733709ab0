//! Step 3: matches brackets, and hides what is between them.

use super::masks::{WIDTH, set_bits};
use super::{Flags, Survey, refuse_conflict_marker};
use crate::syntax::lexer::word_start;
use crate::syntax::limits::BRACKET_LEVELS;
use crate::syntax::{SyntaxError, is_keyword};

/// For each opening bracket, the byte that closes it. For other bytes, zero.
static CLOSERS: [u8; 256] = {
    let mut table = [0; 256];
    table[b'(' as usize] = b')';
    table[b'[' as usize] = b']';
    table[b'{' as usize] = b'}';
    table
};

/// The open brackets, by depth from 1. The entry above the top is the last one closed.
struct Stack {
    offsets: [u32; BRACKET_LEVELS + 2],
    closers: [u8; BRACKET_LEVELS + 2],
}

pub(super) fn hide(survey: &mut Survey) {
    let bytes = survey.text.as_bytes();
    let mut stack = Stack { offsets: [0; _], closers: [0; _] };
    let mut depth = 0;
    for index in 0..survey.masks.blocks.len() {
        let block = &survey.masks.blocks[index];
        let starts_inside = depth > 0;
        // The brackets at which the depth leaves zero or comes back to it.
        let mut outermost = 0;
        for bit in set_bits(block.brackets & !block.hidden) {
            let at = index * WIDTH + bit;
            let byte = bytes[at];
            let closer = CLOSERS[usize::from(byte)];
            // Opening and closing take the same path: no processor could predict a branch here.
            let opens = usize::from(closer != 0);
            let closes = usize::from(byte == stack.closers[depth]);
            let new_depth = depth + opens - closes;
            if new_depth == depth || new_depth > BRACKET_LEVELS {
                irregular(survey, &stack, depth, at);
                continue;
            }
            stack.offsets[depth + 1] = at as u32;
            stack.closers[depth + 1] = closer;
            outermost |= u64::from(depth + new_depth == 1) << bit;
            depth = new_depth;
        }
        let inside = between_pairs(outermost) ^ if starts_inside { u64::MAX } else { 0 };
        refuse_conflict_markers(survey, index, inside);
        survey.masks.blocks[index].hidden |= inside;
    }
    if depth > 0 {
        let offset = stack.offsets[depth] as usize;
        let message = format!("this `{}` is never closed", char::from(bytes[offset]));
        survey.record_fault(bytes.len(), SyntaxError { offset, message });
    }
}

/// Sets the bits from the first set bit up to the second, from the third up to the fourth, and so on.
fn between_pairs(mut mask: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        mask ^= mask << shift;
    }
    mask
}

fn refuse_conflict_markers(survey: &mut Survey, index: usize, inside: u64) {
    let block = &survey.masks.blocks[index];
    let before_unindented_line = block.newlines & !(block.spaces >> 1);
    for bit in set_bits(before_unindented_line & inside & !block.hidden) {
        let newline = index * WIDTH + bit;
        if let Err(error) = refuse_conflict_marker(survey.text.as_bytes(), newline + 1) {
            survey.record_fault(newline, error);
        }
    }
}

/// Deals with a bracket that is out of place, or a `%` that the step before has left to this one.
#[cold]
fn irregular(survey: &mut Survey, stack: &Stack, depth: usize, at: usize) {
    if survey.fault.as_ref().is_some_and(|(noticed_at, _)| *noticed_at < at) {
        return;
    }
    let bytes = survey.text.as_bytes();
    let (offset, message) = match char::from(bytes[at]) {
        '%' => {
            let last_closed = stack.offsets[depth + 1] as usize;
            if !opens_call(survey.text, last_closed) {
                survey.flags.push((at, Flags::PERCENT_AFTER_STRING));
            }
            return;
        }
        '(' | '[' | '{' => (at, format!("brackets are nested more than {BRACKET_LEVELS} deep")),
        closing if depth == 0 => (at, format!("this `{closing}` closes nothing")),
        closing => {
            let offset = stack.offsets[depth] as usize;
            let opening = char::from(bytes[offset]);
            (offset, format!("this `{opening}` is never closed: a `{closing}` comes first"))
        }
    };
    survey.record_fault(at, SyntaxError { offset, message });
}

/// Whether a parenthesis surely opens the arguments of a call.
fn opens_call(text: &str, parenthesis: usize) -> bool {
    let word = &text[word_start(text.as_bytes(), parenthesis)..parenthesis];
    // `1if("%s") % x else y` has a keyword after a number.
    let may_be_keyword = is_keyword(word)
        || matches!(word, "match" | "case")
        || word.starts_with(|c: char| c.is_ascii_digit());
    !word.is_empty() && !may_be_keyword
}
