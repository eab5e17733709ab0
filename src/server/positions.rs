//! Places as the protocol counts them: from 0, with CR as a line end too, and columns in code units.

use lsp_types::{Position, Range};

use crate::text::Span;

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    fn units(self, text: &str) -> usize {
        match self {
            Self::Utf16 if !text.is_ascii() => text.encode_utf16().count(),
            _ => text.len(),
        }
    }
}

pub struct Positions<'t> {
    text: &'t str,
    encoding: Encoding,
    line_starts: Vec<usize>,
    /// Offsets count from here.
    origin: usize,
}

impl<'t> Positions<'t> {
    pub fn new(text: &'t str, origin: usize, encoding: Encoding) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let line_ends = breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let line_starts = [0].into_iter().chain(line_ends.map(|at| at + 1)).collect();
        Self { text, encoding, line_starts, origin }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.origin + offset;
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let character = self.encoding.units(&self.text[self.line_starts[line]..offset]);
        Position { line: line as u32, character: character as u32 }
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    /// A place past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let start = self.line_starts.get(position.line as usize);
        let mut offset = start.copied().unwrap_or(self.text.len());
        let mut units = 0;
        for c in self.text[offset..].chars().take_while(|c| !matches!(c, '\r' | '\n')) {
            units += self.encoding.units(c.encode_utf8(&mut [0; 4]));
            if units > position.character as usize {
                break;
            }
            offset += c.len_utf8();
        }
        offset.saturating_sub(self.origin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_code_units_and_each_line_end_counts_once() {
        let text = "a\r\né😀b\rc\n";
        let b = text.find('b').unwrap();
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let positions = Positions::new(text, 0, encoding);
            let range = positions.range(Span::new(b, text.len()));
            assert_eq!(range, Range::new(Position::new(1, column), Position::new(3, 0)));
            assert_eq!(positions.span(range), Span::new(b, text.len()));
            assert_eq!(positions.offset(Position::new(0, 99)), 1);
            assert_eq!(positions.offset(Position::new(99, 0)), text.len());
            // In the middle of a character.
            assert_eq!(positions.offset(Position::new(1, column - 1)), text.find('😀').unwrap());
        }
    }
}
