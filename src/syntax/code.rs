//! A file's code as plain text, and searches in it.
//!
//! The more a text is searched, the more is built to make that cheap: first nothing, then a filter
//! that names the pages worth reading, and at last an index of all its words.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::lexer::{is_word_byte, word_end};
use super::triggers::{Sightings, Triggers};
use super::word_filter::{Filter, FilterTable, PAGE, WordFilter, WordKey};
use crate::text::Span;

/// How many times over the text may be read before each of them pays.
const READINGS_BEFORE_FILTER: usize = 5;
const READINGS_BEFORE_INDEX: usize = 200;
/// Looking at one page of a filter takes as long as reading this many bytes.
const COST_OF_A_PAGE: usize = 32;

#[derive(Default)]
pub struct Code {
    text: String,
    sightings: OnceLock<Sightings>,
    /// The offsets of each word for which the whole text has been searched.
    remembered: RwLock<FxHashMap<Box<str>, Arc<[usize]>>>,
    bytes_read: AtomicUsize,
    filter: OnceLock<Filter>,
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

    /// Saves building a filter that is there already.
    pub fn adopt_filter(&self, filter: Filter) {
        _ = self.filter.set(filter);
    }

    pub(super) fn look_for(&self, triggers: &Triggers) {
        self.sightings.get_or_init(|| triggers.sightings(&self.text));
    }

    pub(super) fn occurrences(&self, needle: &str) -> Vec<usize> {
        match self.sighted(needle) {
            Some(offsets) => offsets.to_vec(),
            None => self.find_all(&Finder::new(needle), self.whole()).collect(),
        }
    }

    fn sighted(&self, needle: &str) -> Option<&[usize]> {
        self.sightings.get()?.of(needle)
    }

    /// The matches may overlap.
    fn find_all(&self, finder: &Finder, span: Span) -> impl Iterator<Item = usize> {
        let bytes = &self.text.as_bytes()[..span.end];
        let mut from = span.start;
        std::iter::from_fn(move || {
            let offset = from + finder.find(bytes.get(from..)?)?;
            from = offset + 1;
            Some(offset)
        })
    }

    fn is_whole_word(&self, offset: usize, length: usize) -> bool {
        let is_boundary =
            |at: usize| !self.text.as_bytes().get(at).copied().is_some_and(is_word_byte);
        is_boundary(offset.wrapping_sub(1)) && is_boundary(offset + length)
    }

    /// Shows `visit` each offset in `span` at which `word` stands as a whole word, in order.
    pub(super) fn for_each_offset(&self, word: &str, span: Span, mut visit: impl FnMut(usize)) {
        let mut visit_part = |all: &[usize]| {
            let before = |limit: usize| all.partition_point(|&offset| offset < limit);
            all[before(span.start)..before(span.end)].iter().copied().for_each(&mut visit);
        };
        if let Some(offsets) = self.indexed(word) {
            return visit_part(offsets);
        }
        // The same word is often asked about again.
        if span.len() > self.text.len() / 4 {
            return visit_part(&self.remembered_offsets(word));
        }
        self.search(&Word::new(word), span, visit);
    }

    fn remembered_offsets(&self, word: &str) -> Arc<[usize]> {
        if let Some(known) =
            self.remembered.read().unwrap_or_else(PoisonError::into_inner).get(word)
        {
            return known.clone();
        }
        let offsets: Arc<[usize]> = match self.sighted(word) {
            Some(all) => {
                all.iter().copied().filter(|&at| self.is_whole_word(at, word.len())).collect()
            }
            None => self.offsets_of(&Word::new(word)).into(),
        };
        let mut remembered = self.remembered.write().unwrap_or_else(PoisonError::into_inner);
        remembered.insert(word.into(), offsets.clone());
        offsets
    }

    /// Every offset at which `word` stands as a whole word. The answer is not remembered.
    pub fn offsets_of(&self, word: &Word) -> Vec<usize> {
        let mut offsets = Vec::new();
        self.search(word, self.whole(), |offset| offsets.push(offset));
        offsets
    }

    /// Like [`Self::offsets_of`], for the words that start in one page.
    pub fn offsets_in_page(&self, word: &Word, page: usize) -> impl Iterator<Item = usize> {
        self.whole_words(word, word.reach_from(page, self.whole()))
    }

    fn whole_words(&self, word: &Word, span: Span) -> impl Iterator<Item = usize> {
        self.find_all(word.finder.get_or_init(|| Finder::new(word.text)), span)
            .filter(|&offset| self.is_whole_word(offset, word.text.len()))
    }

    fn search(&self, word: &Word, span: Span, mut visit: impl FnMut(usize)) {
        let (Some(key), Some(filter)) = (word.key, self.filter_if_it_pays()) else {
            self.bytes_read.fetch_add(span.len(), Ordering::Relaxed);
            return self.whole_words(word, span).for_each(visit);
        };
        let pages = span.start / PAGE..span.end / PAGE + 1;
        let mut bytes_read = pages.len() * COST_OF_A_PAGE;
        for page in pages.filter(|&page| filter.may_hold(key, page)) {
            let part = word.reach_from(page, span);
            bytes_read += part.len();
            self.whole_words(word, part).for_each(&mut visit);
        }
        self.bytes_read.fetch_add(bytes_read, Ordering::Relaxed);
    }

    fn has_been_read(&self, times: usize) -> bool {
        self.bytes_read.load(Ordering::Relaxed) > times * self.text.len()
    }

    fn filter_if_it_pays(&self) -> Option<&Filter> {
        if self.text.len() > PAGE && self.has_been_read(READINGS_BEFORE_FILTER) {
            self.filter.get_or_init(|| Filter::Own(WordFilter::of(&self.text)));
        }
        self.filter.get()
    }

    /// `None` until an index pays.
    fn indexed(&self, word: &str) -> Option<&[usize]> {
        let pays = self.text.len() > PAGE && self.has_been_read(READINGS_BEFORE_INDEX);
        if !pays || !is_one_word(word) {
            return None;
        }
        let index = self.index.get_or_init(|| index_of(self.text.as_bytes()));
        Some(index.get(word.as_bytes()).map_or(&[], Vec::as_slice))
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

/// A word that is ready to be searched for in many texts.
pub struct Word<'w> {
    text: &'w str,
    /// Often the filters rule out every page, and none is needed.
    finder: OnceCell<Finder<'w>>,
    /// `None` if it is no single word, so that a filter cannot tell where it is.
    key: Option<WordKey>,
}

impl<'w> Word<'w> {
    pub fn new(text: &'w str) -> Self {
        Self { text, finder: OnceCell::new(), key: is_one_word(text).then(|| WordKey::of(text)) }
    }

    /// The pages of `table` in which it may start, or `None` if it is no single word.
    pub fn pages_in(&self, table: &FilterTable) -> Option<Vec<usize>> {
        Some(table.pages_with(self.key?))
    }

    /// The part of `span` that holds all the occurrences that start in `page`, and no others.
    fn reach_from(&self, page: usize, span: Span) -> Span {
        let end = span.end.min((page + 1) * PAGE - 1 + self.text.len());
        Span::new(span.start.max(page * PAGE).min(end), end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_stay_the_same_as_the_filter_and_the_index_are_built() {
        let text: String = (0..3000).map(|n| format!("a{} = xa{0}.a-b\n", n % 40)).collect();
        let code = Code::new(text.clone());
        let mut random = fastrand::Rng::with_seed(0);
        let line_starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        while code.index.get().is_none() {
            let word =
                [format!("a{}", random.u8(..50)), "a-b".to_owned()][random.usize(..2)].clone();
            let [one, other] = [(); 2].map(|()| *random.choice(&line_starts).unwrap());
            let span = Span::new(one.min(other), one.max(other));
            let matches = text.as_str()[span].match_indices(&word).map(|(at, _)| span.start + at);
            let expected: Vec<_> =
                matches.filter(|&at| code.is_whole_word(at, word.len())).collect();
            let mut found = Vec::new();
            code.for_each_offset(&word, span, |offset| found.push(offset));
            assert_eq!(found, expected, "{word} in {span:?}");
        }
        assert!(code.filter.get().is_some());
    }
}
