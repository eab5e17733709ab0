use std::sync::{Mutex, PoisonError};

use memchr::{memchr, memchr_iter, memrchr};
use unicode_width::UnicodeWidthStr;

use super::Span;

/// A place as users count it: from 1, with columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The cell of a notebook; `line` then counts within it.
    pub cell: Option<usize>,
    pub line: usize,
    pub column: usize,
}

impl Position {
    /// The place just after `text`.
    pub fn after(text: &str) -> Self {
        Lines::new(text).position(text, text.len())
    }
}

/// Counting the line feeds in so many bytes is much faster than noting where each one is.
const STRETCH: usize = 512;

/// An index of the lines of one text. Finding a line reads at most four stretches, however long it is.
pub struct Lines {
    /// How many line feeds come before each stretch, and at last how many there are in all.
    feeds_before: Vec<usize>,
    /// The last offset asked for and its column, so that a long line is counted once.
    last: Mutex<(usize, usize)>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let mut feeds_before = vec![0; text.len() / STRETCH + 2];
        for stretch in 0..feeds_before.len() - 1 {
            let feeds = count_feeds(bytes_of_stretch(text, stretch));
            feeds_before[stretch + 1] = feeds_before[stretch] + feeds;
        }
        Self { feeds_before, last: Mutex::default() }
    }

    /// The line that holds `offset`, with its line end.
    pub fn whole_line(&self, text: &str, offset: usize) -> Span {
        let offset = offset.min(text.len());
        Span::new(self.line_start(text, offset), self.line_end(text, offset))
    }

    fn line_start(&self, text: &str, offset: usize) -> usize {
        let own = offset / STRETCH;
        if let Some(feed) = memrchr(b'\n', &text.as_bytes()[own * STRETCH..offset]) {
            return own * STRETCH + feed + 1;
        }
        let first_without = self.feeds_before.partition_point(|&n| n < self.feeds_before[own]);
        let Some(earlier) = first_without.checked_sub(1) else { return 0 };
        let feed = memrchr(b'\n', bytes_of_stretch(text, earlier));
        feed.map_or(0, |feed| earlier * STRETCH + feed + 1)
    }

    fn line_end(&self, text: &str, offset: usize) -> usize {
        let own = offset / STRETCH;
        if let Some(feed) = memchr(b'\n', &bytes_of_stretch(text, own)[offset % STRETCH..]) {
            return offset + feed + 1;
        }
        let later = self.feeds_before.partition_point(|&n| n <= self.feeds_before[own + 1]) - 1;
        let feed = memchr(b'\n', bytes_of_stretch(text, later));
        feed.map_or(text.len(), |feed| later * STRETCH + feed + 1)
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let own = offset / STRETCH;
        let feeds = self.feeds_before[own] + count_feeds(&text.as_bytes()[own * STRETCH..offset]);
        let start = self.line_start(text, offset);
        let count = |from: usize, to: usize| text[from..to].chars().count();
        let mut last_asked = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let column = match *last_asked {
            (last, _) if self.line_start(text, last) != start => count(start, offset),
            (last, column) if last <= offset => column + count(last, offset),
            (last, column) => column - count(offset, last),
        };
        *last_asked = (offset, column);
        Position { cell: None, line: feeds + 1, column: column + 1 }
    }
}

/// Empty past the end of the text.
fn bytes_of_stretch(text: &str, stretch: usize) -> &[u8] {
    let rest = text.as_bytes().get(stretch * STRETCH..).unwrap_or_default();
    &rest[..rest.len().min(STRETCH)]
}

fn count_feeds(bytes: &[u8]) -> usize {
    memchr_iter(b'\n', bytes).count()
}

/// Display columns, with a tab as four, which is how formatters measure a line.
pub fn width(text: &str) -> usize {
    let tabs = text.bytes().filter(|&byte| byte == b'\t').count();
    3 * tabs + if text.is_ascii() { text.len() } else { text.width() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_has_the_line_and_column_that_a_plain_reading_gives() {
        let mut random = fastrand::Rng::with_seed(0);
        let lengths = [0, 1, 40, STRETCH - 1, STRETCH, 3 * STRETCH];
        for line_count in (0..6).cycle().take(60) {
            let mut line = |_| "x".repeat(random.choice(lengths).unwrap());
            let text = Vec::from_iter((0..line_count).map(&mut line)).join("\n");
            let lines = Lines::new(&text);
            for offset in 0..=text.len() {
                let (before, after) = text.split_at(offset);
                let start = before.rfind('\n').map_or(0, |feed| feed + 1);
                let end = after.find('\n').map_or(text.len(), |feed| offset + feed + 1);
                assert_eq!(lines.whole_line(&text, offset), Span::new(start, end));
                let Position { line, column, .. } = lines.position(&text, offset);
                assert_eq!((line, column), (before.split('\n').count(), offset - start + 1));
            }
        }
    }
}
