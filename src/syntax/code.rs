//! A file's code as plain text, and the search for whole words in it.

use std::cell::LazyCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem::Finder;

use super::lexer::is_word_byte;
use super::word_filter::{Filter, WordFilter};
use crate::text::Span;

/// Building a filter costs about as much as reading the text this many times over.
const READINGS_BEFORE_FILTER: usize = 16;

#[derive(Default)]
pub struct Code {
    text: String,
    bytes_read: AtomicUsize,
    filter: OnceLock<Filter>,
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

    /// Saves building a filter that the project has already.
    pub fn adopt_filter(&self, filter: Filter) {
        _ = self.filter.set(filter);
    }

    /// The offsets in `span` at which `word` stands as a whole word, in order.
    pub fn offsets_of(&self, word: &str, span: Span) -> Vec<usize> {
        let bytes = self.text.as_bytes();
        let is_boundary = |at: usize| !bytes.get(at).copied().is_some_and(is_word_byte);
        let (finder, mut offsets) = (LazyCell::new(|| Finder::new(word)), Vec::new());
        let mut search = |part: Span| {
            let matches = finder.find_iter(&bytes[part.start..part.end]).map(|at| part.start + at);
            offsets.extend(
                matches
                    .filter(|&at| is_boundary(at.wrapping_sub(1)) && is_boundary(at + word.len())),
            );
        };
        // The module `my-script.py` has a name that is no word.
        let is_one_word = !word.is_empty() && word.bytes().all(is_word_byte);
        match self.filter_if_it_pays(span) {
            Some(filter) if is_one_word => filter.parts_with(word, span).for_each(search),
            _ => search(span),
        }
        offsets
    }

    fn filter_if_it_pays(&self, to_read: Span) -> Option<&Filter> {
        if self.filter.get().is_none()
            && self.bytes_read.fetch_add(to_read.len(), Ordering::Relaxed)
                > READINGS_BEFORE_FILTER * self.text.len()
        {
            self.filter.get_or_init(|| Filter::Own(WordFilter::of(&self.text)));
        }
        self.filter.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_stay_the_same_once_there_is_a_filter() {
        let text: String = (0..3000).map(|n| format!("a{n} = xa{n}.a-b + a{}\n", n % 7)).collect();
        let filtered = Code::new(text.clone());
        filtered.adopt_filter(Filter::Own(WordFilter::of(&text)));
        let mut random = fastrand::Rng::with_seed(0);
        for word in (0..3000).map(|n| format!("a{n}")).chain(["a-b".to_owned()]) {
            let span = Span::new(random.usize(..5000), text.len() - random.usize(..5000));
            let plain = Code::new(text.clone()).offsets_of(&word, span);
            assert_eq!(filtered.offsets_of(&word, span), plain, "{word} in {span:?}");
        }
        assert_eq!(filtered.offsets_of("a2999", filtered.whole()).len(), 1);
    }
}
