//! The outline scan, which finds every statement and how they nest.
//!
//! It knows strings, comments, brackets and indentation, and no expressions. Each entry is one
//! simple statement or one header, so `if a: b; c` gives three.
//!
//! Every file is scanned on every run, so the work is arranged as in simdjson. Vector instructions
//! turn the text into bit masks, and each later step visits only the bytes that concern it:
//!
//! ```text
//! text            x = f(a=1, b=":")  # c=d
//! 1. classify       =  (  =   ="=")  #  =     marks the bytes of each class
//! 2. literals                  ^^^    ^^^^    hides strings and comments
//! 3. brackets          ^^^^^^^^^^^            hides what is in brackets
//! 4. statements     =                #        reads what is left
//! ```

mod brackets;
mod classify;
mod entry;
mod first_word;
mod literals;
mod masks;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::{SyntaxError, error};
pub use entry::{Flags, Statement, StatementId, StatementKind};
use masks::Masks;
pub(super) use masks::{pack, set_bits};

#[derive(Default)]
pub(super) struct Outline {
    pub statements: Vec<Statement>,
    /// In order. A string in a field is part of the f-string around it.
    pub literals: Vec<LiteralRange>,
}

/// Where a string or a comment stands.
pub(super) struct LiteralRange {
    pub range: Range<u32>,
    pub is_string: bool,
    pub has_fields: bool,
}

/// What the steps before the last one have learnt about a text.
struct Survey<'a> {
    text: &'a str,
    masks: Masks,
    literals: Vec<LiteralRange>,
    /// Offsets whose statements need a flag.
    flags: Vec<(usize, Flags)>,
    /// The first fault, and the offset at which a reader would notice it. It is reported when the
    /// last step gets that far, so that a file's earliest error wins whichever step finds it.
    fault: Option<(usize, SyntaxError)>,
}

impl Survey<'_> {
    #[cold]
    fn record_fault(&mut self, noticed_at: usize, error: SyntaxError) {
        if self.fault.as_ref().is_none_or(|(earlier, _)| noticed_at < *earlier) {
            self.fault = Some((noticed_at, error));
        }
    }
}

pub(super) fn scan(text: &str) -> Result<Outline, SyntaxError> {
    refuse_stray_controls(text.as_bytes())?;
    let masks = Masks::of(text.as_bytes());
    let mut survey = Survey { text, masks, literals: Vec::new(), flags: Vec::new(), fault: None };
    literals::hide(&mut survey);
    brackets::hide(&mut survey);
    let mut statements = statements::read(&survey)?;
    for (offset, flags) in survey.flags {
        add_flags(&mut statements, offset, flags);
    }
    Ok(Outline { statements, literals: survey.literals })
}

fn add_flags(statements: &mut [Statement], offset: usize, flags: Flags) {
    let id = statements.partition_point(|statement| statement.span().end <= offset);
    let Some(statement) = statements.get_mut(id) else {
        return;
    };
    // The string before this `%` belongs to another statement.
    if flags == Flags::PERCENT_AFTER_STRING && offset == statement.span().start {
        return;
    }
    statement.flags |= flags;
}

fn refuse_stray_controls(bytes: &[u8]) -> Result<(), SyntaxError> {
    for at in memchr::memchr2_iter(b'\0', b'\r', bytes) {
        if bytes[at] == 0 {
            return error(at, "the file contains a NUL byte");
        }
        if bytes.get(at + 1) != Some(&b'\n') {
            let message = "a carriage return (CR) without a line feed; use LF or CRLF line ends";
            return error(at, message);
        }
    }
    Ok(())
}

fn refuse_conflict_marker(bytes: &[u8], at: usize) -> Result<(), SyntaxError> {
    match bytes.get(at..at + 7) {
        Some(b"<<<<<<<" | b"=======" | b">>>>>>>" | b"|||||||") => {
            error(at, "an unresolved merge conflict marker")
        }
        _ => Ok(()),
    }
}

/// The start of the line that a backslash outside a string joins to its own.
fn after_continuation(bytes: &[u8], backslash: usize) -> Result<usize, SyntaxError> {
    match &bytes[backslash + 1..] {
        [b'\n', ..] => Ok(backslash + 2),
        [b'\r', b'\n', ..] => Ok(backslash + 3),
        _ => error(backslash, "a backslash outside a string must end its line"),
    }
}

/// The first offset from `at` that is not a space or a line continuation.
fn after_spaces(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match &bytes[at..] {
            [b' ' | b'\t' | b'\x0c', ..] => at += 1,
            [b'\\', b'\n', ..] => at += 2,
            [b'\\', b'\r', b'\n', ..] => at += 3,
            _ => return at,
        }
    }
}

/// Whether a byte that is outside strings and comments only separates tokens.
#[inline]
fn is_padding(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b'\x0c' | b'\\')
}
