use std::fmt::Write;

use crate::syntax::{Literal, Part, Source, TokenKind, tokens};
use crate::text::Span;

/// Identifies a site's code in a way that survives moving it and running a formatter on it.
///
/// Baseline files store this, so changing it needs a new baseline format.
pub fn fingerprint(source: &Source, span: Span) -> u64 {
    let mut hash = Fnv(0xcbf2_9ce4_8422_2325);
    for token in tokens(source.text(), span).unwrap_or_default() {
        match token.kind {
            TokenKind::Comment => {}
            _ if matches!(token.text, "(" | ")" | "," | ";") => {}
            TokenKind::String => hash.add_literal(token.text),
            TokenKind::Number => {
                let spelling = token.text.to_lowercase();
                _ = write!(
                    hash,
                    " {} ",
                    spelling.parse::<f64>().map_or(spelling, |value| value.to_string())
                );
            }
            _ => _ = write!(hash, " {} ", token.text),
        }
    }
    hash.0
}

/// FNV-1a, spelt out because a stored hash must never change with a dependency.
struct Fnv(u64);

impl Write for Fnv {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 = text
            .bytes()
            .fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
        Ok(())
    }
}

impl Fnv {
    /// Adds only the content, so that quotes, and splitting into adjacent literals, do not matter.
    fn add_literal(&mut self, literal: &str) {
        for part in Literal::new(literal).parts() {
            _ = match part {
                Part::Char('\r') => Ok(()),
                Part::Char(c) | Part::Escape(_, Some(c)) => self.write_char(c),
                Part::Escape(spelling, None) => {
                    self.write_str(&spelling.to_lowercase().replace('\r', ""))
                }
                Part::Field(field) => self.write_str(
                    &field.replace(|c: char| c.is_whitespace() || "\"'()".contains(c), ""),
                ),
            };
        }
    }
}
