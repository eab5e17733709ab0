//! Step 2: hides strings, comments and line continuations, and notes what calls for a flag.

use super::masks::{Masks, WIDTH};
use super::{Flags, LiteralRange, Survey, after_continuation, is_padding};
use crate::syntax::lexer::word_end;
use crate::syntax::{SyntaxError, strings};

pub(super) fn hide(survey: &mut Survey) {
    let mut reader = Reader { bytes: survey.text.as_bytes(), survey, last_string: None };
    let mut at = 0;
    loop {
        at = reader.survey.masks.next(at, |block| block.quoting | block.notable);
        if at == reader.bytes.len() {
            return;
        }
        match reader.read(at) {
            Ok(next) => at = next,
            Err(error) => return survey.record_fault(at, error),
        }
    }
}

struct Reader<'a, 'text> {
    survey: &'a mut Survey<'text>,
    bytes: &'text [u8],
    last_string: Option<AfterString>,
}

/// An offset up to which only padding, comments and `)` have followed a string.
#[derive(Clone, Copy)]
struct AfterString {
    offset: usize,
    has_parenthesis: bool,
}

impl Reader<'_, '_> {
    /// Deals with what starts at `at`, and returns the offset after it.
    fn read(&mut self, at: usize) -> Result<usize, SyntaxError> {
        match self.bytes[at] {
            b'"' | b'\'' => self.string(at),
            b'#' => Ok(self.comment(at)),
            b'\\' => {
                let end = after_continuation(self.bytes, at)?;
                self.survey.masks.hide(at, end);
                Ok(end)
            }
            b'%' => {
                self.percent(at);
                Ok(at + 1)
            }
            b':' => {
                if self.bytes.get(at + 1) == Some(&b'=') {
                    self.survey.flags.push((at, Flags::WALRUS));
                    self.survey.masks.hide(at, at + 1);
                }
                Ok(at + 1)
            }
            _ => {
                self.survey.flags.push((at, Flags::NON_ASCII_CODE));
                Ok(word_end(self.bytes, at))
            }
        }
    }

    fn string(&mut self, quote: usize) -> Result<usize, SyntaxError> {
        let has_fields = strings::has_fields(self.bytes, quote);
        let end = if has_fields {
            self.string_with_fields(quote)?
        } else {
            let end = plain_string_end(&self.survey.masks, self.bytes, quote);
            end.ok_or_else(|| strings::unclosed(quote))?
        };
        self.survey.masks.hide(quote, end);
        self.survey.literals.push(LiteralRange {
            range: quote as u32..end as u32,
            is_string: true,
            has_fields,
        });
        self.last_string = Some(AfterString { offset: end, has_parenthesis: false });
        Ok(end)
    }

    fn string_with_fields(&mut self, quote: usize) -> Result<usize, SyntaxError> {
        let end = strings::scan(self.bytes, quote)?;
        let mut at = quote;
        let mut flags = Flags::empty();
        // Looking for quotes as well keeps the search from running far past the string.
        while at < end {
            match self.bytes[at..] {
                [b':', b'=', ..] => flags |= Flags::WALRUS,
                [0x80..=0xff, ..] => flags |= Flags::NON_ASCII_CODE,
                _ => {}
            }
            at = self.survey.masks.next(at + 1, |block| block.notable | block.quoting);
        }
        if !flags.is_empty() {
            self.survey.flags.push((quote, flags));
        }
        Ok(end)
    }

    fn comment(&mut self, hash: usize) -> usize {
        let end = self.survey.masks.next(hash, |block| block.newlines);
        // The `#` stays in view, as the end of its statement.
        self.survey.masks.hide(hash + 1, end);
        self.survey.literals.push(LiteralRange {
            range: hash as u32..end as u32,
            is_string: false,
            has_fields: false,
        });
        self.last_string =
            self.after_string(hash).map(|after| AfterString { offset: end, ..after });
        end
    }

    fn percent(&mut self, at: usize) {
        let Some(after) = self.after_string(at) else {
            return;
        };
        if after.has_parenthesis {
            // Only the next step can tell `("%s") % x` from `_("%s") % x`.
            self.survey.masks.blocks[at / WIDTH].brackets |= 1 << (at % WIDTH);
        } else {
            self.survey.flags.push((at, Flags::PERCENT_AFTER_STRING));
        }
    }

    fn after_string(&self, offset: usize) -> Option<AfterString> {
        let last = self.last_string?;
        let mut has_parenthesis = last.has_parenthesis;
        for &byte in self.bytes[last.offset..offset].iter().rev() {
            if byte == b')' {
                has_parenthesis = true;
            } else if !is_padding(byte) {
                return None;
            }
        }
        Some(AfterString { offset, has_parenthesis })
    }
}

/// What [`strings::scan`] gives for a string without fields, but found in the masks.
#[inline(always)]
fn plain_string_end(masks: &Masks, bytes: &[u8], opening: usize) -> Option<usize> {
    let quote = bytes[opening];
    let is_tripled = |at: usize| bytes.get(at + 1..at + 3) == Some(&[quote; 2]);
    let is_long = is_tripled(opening);
    let (length, line_breaks) = if is_long { (3, 0) } else { (1, u64::MAX) };
    let mut at = opening + length;
    loop {
        at = masks.next(at, |block| block.quoting | (block.newlines & line_breaks));
        let byte = *bytes.get(at)?;
        if byte == quote && (!is_long || is_tripled(at)) {
            return Some(at + length);
        }
        at += match byte {
            b'\n' => return None,
            b'\\' if bytes.get(at + 1) == Some(&b'\r') => 3,
            b'\\' => 2,
            _ => 1,
        };
    }
}
