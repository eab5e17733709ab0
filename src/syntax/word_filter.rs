//! Where in a text a word may stand. This is a prefilter: it may say yes in error, and never says no.
//!
//! Each *page* of the text has a Bloom filter of the words that start in it, an eighth of its size.
//! A word picks one of the page's slots, and sets a few bits there.

use std::sync::Arc;

use super::lexer::is_word_byte_without_branches;
use super::outline::set_bits;
use crate::text::Span;

const BLOCK: usize = 64;
const PAGE: usize = 4096;
const SLOTS: usize = 64;
const BITS_OF_A_WORD: u32 = 7;

/// A block and the one after it, in which the words of the first may end.
type Window = [u8; 2 * BLOCK];

pub struct WordFilter {
    pages: Box<[[u64; SLOTS]]>,
}

/// What a filter knows a word by.
#[derive(Clone, Copy)]
struct WordKey {
    slot: usize,
    bits: u64,
}

/// Looking up a word's bits is cheaper than working out each.
static PATTERNS: [u64; 256] = {
    let (mut patterns, mut index, mut random) = ([0u64; 256], 0, 1u64);
    while index < patterns.len() {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        patterns[index] |= 1 << (random >> 58);
        if patterns[index].count_ones() == BITS_OF_A_WORD {
            index += 1;
        }
    }
    patterns
};

impl WordKey {
    /// `word` is not empty.
    fn of(word: &str) -> Self {
        Self::at(&padded(word.as_bytes()), 0, word.len().min(BLOCK))
    }

    /// Hashes the length of a word, its first eight bytes and its last. Longer words than a block
    /// are cut to that length.
    #[inline(always)]
    fn at(window: &Window, start: usize, length: usize) -> Self {
        let start = start % BLOCK;
        let eight = window[start..].first_chunk().map_or(0, |eight| u64::from_le_bytes(*eight));
        let head = if length < 8 { eight & ((1 << (8 * length)) - 1) } else { eight };
        let last = window[(start + length).wrapping_sub(1) % window.len()];
        let tail = (length as u64) << 8 | u64::from(last);
        // A product's top bits, which are used here, take little from a factor's top byte.
        let hash = (head ^ head >> 32 ^ tail << 20).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let pattern = PATTERNS[usize::from((hash >> 50) as u8)];
        Self { slot: (hash >> 58) as usize, bits: pattern.rotate_left((hash >> 44) as u32) }
    }

    fn may_be_in(self, slot: u64) -> bool {
        slot & self.bits == self.bits
    }
}

#[cold]
fn padded(tail: &[u8]) -> Window {
    let mut window = [b' '; _];
    let length = tail.len().min(window.len());
    window[..length].copy_from_slice(&tail[..length]);
    window
}

impl WordFilter {
    pub fn of(text: &str) -> Self {
        #[cfg(target_arch = "x86_64")]
        if avx2::is_available() {
            // SAFETY: the processor has all that the function asks for.
            return unsafe { avx2::filter(text.as_bytes()) };
        }
        Self::build(text.as_bytes(), portable_word_mask)
    }

    /// `word_mask` gives one bit for each byte, set where that byte belongs to a word.
    #[inline(always)]
    fn build(text: &[u8], word_mask: impl Fn(&[u8; BLOCK]) -> u64) -> Self {
        let mut pages = vec![[0; SLOTS]; text.len() / PAGE + 1].into_boxed_slice();
        let (mut previous, mut current) = (0u64, word_mask(&padded(text).as_chunks().0[0]));
        let mut tail;
        for base in (0..text.len()).step_by(BLOCK) {
            let window = match text[base..].first_chunk() {
                Some(window) => window,
                None => {
                    tail = padded(&text[base..]);
                    &tail
                }
            };
            let next = word_mask(&window.as_chunks().0[1]);
            let gaps = !(u128::from(next) << BLOCK | u128::from(current));
            let follows_word = current << 1 | previous >> (BLOCK - 1);
            let page = &mut pages[base / PAGE];
            for start in set_bits(current & !follows_word) {
                let length = ((gaps >> (start % BLOCK)) as u64).trailing_zeros() as usize;
                let key = WordKey::at(window, start, length);
                page[key.slot] |= key.bits;
            }
            (previous, current) = (current, next);
        }
        Self { pages }
    }
}

/// Where the filter of one text is stored.
pub enum Filter {
    Own(WordFilter),
    InTable { table: Arc<FilterTable>, first_page: usize },
}

impl Filter {
    /// The parts of `span` that are worth searching for `word`. No two hold the same occurrence.
    pub(super) fn parts_with(&self, word: &str, span: Span) -> impl Iterator<Item = Span> {
        let key = WordKey::of(word);
        let slot = move |page: usize| match self {
            Self::Own(filter) => filter.pages[page][key.slot],
            Self::InTable { table, first_page } => table.slot(first_page + page, key),
        };
        let pages =
            (span.start / PAGE..=span.end / PAGE).filter(move |&page| key.may_be_in(slot(page)));
        // A word that starts in a page may end after it.
        pages.map(move |page| {
            Span::new(span.start.max(page * PAGE), span.end.min((page + 1) * PAGE - 1 + word.len()))
        })
    }
}

/// How many pages one part of a [`FilterTable`] holds. A power of two would crowd the processor's cache.
const PAGES_IN_A_BATCH: usize = 125 * GROUP;
const GROUP: usize = 8;

/// The filters of many texts, stored slot by slot, so that a word is looked up in one sweep of memory.
#[derive(Default)]
pub struct FilterTable {
    batches: Vec<Box<[[u64; PAGES_IN_A_BATCH]]>>,
    page_count: usize,
}

impl FilterTable {
    pub fn page_count(&self) -> usize {
        self.page_count
    }

    pub fn push(&mut self, filter: &WordFilter) {
        for page in &filter.pages {
            let (batch, place) =
                (self.page_count / PAGES_IN_A_BATCH, self.page_count % PAGES_IN_A_BATCH);
            if place == 0 {
                self.batches.push(vec![[0; _]; SLOTS].into());
            }
            for (row, &slot) in self.batches[batch].iter_mut().zip(page) {
                row[place] = slot;
            }
            self.page_count += 1;
        }
    }

    fn slot(&self, page: usize, key: WordKey) -> u64 {
        self.batches[page / PAGES_IN_A_BATCH][key.slot][page % PAGES_IN_A_BATCH]
    }

    /// The numbers of the pages in which `word` may start, in order. It is one word, and not empty.
    pub fn pages_with(&self, word: &str) -> Vec<usize> {
        let key = WordKey::of(word);
        let mut numbers = Vec::new();
        for (index, batch) in self.batches.iter().enumerate() {
            for (group, slots) in batch[key.slot].as_chunks::<GROUP>().0.iter().enumerate() {
                // Few groups have a match, and testing all of one at once needs no branch.
                if slots.iter().fold(false, |any, &slot| any | key.may_be_in(slot)) {
                    let first = index * PAGES_IN_A_BATCH + group * GROUP;
                    numbers.extend(
                        (0..GROUP).filter(|&at| key.may_be_in(slots[at])).map(|at| first + at),
                    );
                }
            }
        }
        numbers
    }
}

fn portable_word_mask(block: &[u8; BLOCK]) -> u64 {
    super::outline::pack(block.map(|byte| u8::from(is_word_byte_without_branches(byte))))
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256i, _mm256_movemask_epi8};

    use super::{BLOCK, WordFilter, is_word_byte_without_branches};

    pub fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
    }

    #[target_feature(enable = "avx2,bmi1,bmi2")]
    pub fn filter(text: &[u8]) -> WordFilter {
        WordFilter::build(text, |block| {
            let mut marks = [0; BLOCK];
            for (mark, &byte) in marks.iter_mut().zip(block) {
                *mark = if is_word_byte_without_branches(byte) { u8::MAX } else { 0 };
            }
            // SAFETY: any 64 bytes are two valid vectors.
            let [low, high] = unsafe { std::mem::transmute::<[u8; BLOCK], [__m256i; 2]>(marks) };
            let (low, high) = (_mm256_movemask_epi8(low) as u32, _mm256_movemask_epi8(high) as u32);
            // Otherwise LLVM turns the mask back into a vector, a bit at a time.
            std::hint::black_box(u64::from(high) << 32 | u64::from(low))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_words(random: &mut fastrand::Rng) -> Vec<String> {
        let count = random.usize(1..1500);
        let mut word = || -> String {
            let longest = if random.u8(..100) == 0 { 2 * PAGE } else { 20 };
            (0..random.usize(1..longest))
                .map(|_| random.choice(['a', 'Z', '_', '7', 'é']).unwrap())
                .collect()
        };
        (0..count).map(|_| word()).collect()
    }

    #[test]
    fn the_page_of_each_word_is_found_on_both_paths_and_in_a_table() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut table = FilterTable::default();
        table.push(&WordFilter::of(&" ".repeat((PAGES_IN_A_BATCH - 5) * PAGE)));
        for separator in ["(", " ", ".\n  "].repeat(10) {
            let words = random_words(&mut random);
            let text = words.join(separator);
            let filter = WordFilter::of(&text);
            assert_eq!(filter.pages, WordFilter::build(text.as_bytes(), portable_word_mask).pages);
            let (first_page, mut start) = (table.page_count(), 0);
            table.push(&filter);
            for word in &words {
                assert!(table.pages_with(word).contains(&(first_page + start / PAGE)), "{word}");
                start += word.len() + separator.len();
            }
        }
        assert!(table.batches.len() > 1);
    }

    #[test]
    fn few_absent_words_seem_to_be_in_a_page() {
        let text: String = (0..150).map(|number| format!("n{number:x} ")).collect();
        let mut table = FilterTable::default();
        table.push(&WordFilter::of(&text));
        let absent = (0..10_000).map(|number| format!("w{number}"));
        let mistaken = absent.filter(|word| !table.pages_with(word).is_empty()).count();
        assert!(mistaken < 30, "{mistaken} of 10,000");
    }
}
