//! A file's code as plain text, and the search for whole words in it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::lexer::{is_word_byte, word_end};
use crate::text::Span;

/// A search for each variable of a huge function would be quadratic. So a text that has been read
/// this many times over gets an index of its words.
const READINGS_BEFORE_INDEX: usize = 200;

#[derive(Default)]
pub struct Code {
    text: String,
    bytes_read: AtomicUsize,
    index: OnceLock<FxHashMap<Box<[u8]>, Vec<usize>>>,
}

impl Code {
    pub fn new(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }

    /// The offsets in `span` at which `word` stands as a whole word, in order.
    pub fn offsets_of(&self, word: &str, span: Span) -> Vec<usize> {
        let bytes = self.text.as_bytes();
        let bytes_read = self.bytes_read.fetch_add(span.len(), Ordering::Relaxed);
        if bytes_read > READINGS_BEFORE_INDEX * bytes.len() && is_one_word(word) {
            let index = self.index.get_or_init(|| index_of(bytes));
            let all = index.get(word.as_bytes()).map_or(&[][..], Vec::as_slice);
            let before = |limit: usize| all.partition_point(|&offset| offset < limit);
            return all[before(span.start)..before(span.end)].to_vec();
        }
        let is_boundary = |at: usize| !bytes.get(at).copied().is_some_and(is_word_byte);
        memmem::find_iter(&bytes[span.start..span.end], word)
            .map(|offset| span.start + offset)
            .filter(|&start| is_boundary(start.wrapping_sub(1)) && is_boundary(start + word.len()))
            .collect()
    }
}

/// The module `my-script.py` has a name that is not.
fn is_one_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(is_word_byte)
}

fn index_of(bytes: &[u8]) -> FxHashMap<Box<[u8]>, Vec<usize>> {
    let mut index = FxHashMap::<Box<[u8]>, Vec<usize>>::default();
    let mut at = 0;
    while at < bytes.len() {
        let end = word_end(bytes, at);
        match index.get_mut(&bytes[at..end]) {
            _ if end == at => {}
            Some(offsets) => offsets.push(at),
            None => _ = index.insert(bytes[at..end].into(), vec![at]),
        }
        at = end + 1;
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_gives_what_a_search_does() {
        let text = "a1 = xa1.a-b(a1, a12)\n".repeat(3);
        let code = Code::new(text.clone());
        let second_line = Span::new(22, 44);
        while code.index.get().is_none() {
            code.offsets_of("a1", code.whole());
        }
        for code in [code, Code::new(text)] {
            assert_eq!(code.offsets_of("a1", second_line), [22, 35]);
            assert_eq!(code.offsets_of("a-b", second_line), [31]);
            assert!(code.offsets_of("xa", second_line).is_empty());
        }
    }
}
