use std::sync::{Mutex, PoisonError};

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

/// An index of the line starts of one text.
pub struct Lines {
    /// 32 bits are enough for the largest file that is read.
    starts: Vec<u32>,
    /// The last offset asked for and its column, so that a long line is counted once.
    last: Mutex<(usize, usize)>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let breaks = || memchr::memchr_iter(b'\n', text.as_bytes());
        let mut starts = Vec::with_capacity(breaks().count() + 1);
        starts.push(0);
        starts.extend(breaks().map(|at| at as u32 + 1));
        Self { starts, last: Mutex::default() }
    }

    fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// The line that holds `offset`, with its line end.
    pub fn whole_line(&self, text: &str, offset: usize) -> Span {
        let index = self.index(offset);
        let end = self.starts.get(index + 1).map_or(text.len(), |&next| next as usize);
        Span::new(self.starts[index] as usize, end)
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let index = self.index(offset);
        let count = |from: usize, to: usize| text[from..to].chars().count();
        let mut last_asked = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let column = match *last_asked {
            (last, _) if self.index(last) != index => count(self.starts[index] as usize, offset),
            (last, column) if last <= offset => column + count(last, offset),
            (last, column) => column - count(offset, last),
        };
        *last_asked = (offset, column);
        Position { cell: None, line: index + 1, column: column + 1 }
    }
}

/// Display columns, with a tab as four, which is how formatters measure a line.
pub fn width(text: &str) -> usize {
    let tabs = text.bytes().filter(|&byte| byte == b'\t').count();
    3 * tabs + if text.is_ascii() { text.len() } else { text.width() }
}
