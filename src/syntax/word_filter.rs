//! Where in a text a word may stand. This only nominates: it may say yes in error, and never says no.
//!
//! Each *page* of the text has a Bloom filter of the words that end in it, an eighth of its size.

use super::lexer::is_word_byte_without_branches;
use crate::text::Span;

const BLOCK: usize = 64;
pub(super) const PAGE: usize = 4096;
const SLOTS: usize = 64;

pub struct WordFilter {
    pages: Box<[[u64; SLOTS]]>,
    text_length: usize,
}

/// What a filter needs to know of a word.
#[derive(Clone, Copy)]
pub(super) struct WordKey {
    hash: u64,
    length: usize,
}

impl WordKey {
    pub fn of(word: &str) -> Self {
        Self::at(word.as_bytes(), 0, word.len())
    }

    /// Hashes the length of a word, its first eight bytes and its last.
    #[inline(always)]
    fn at(text: &[u8], start: usize, end: usize) -> Self {
        let eight = match text.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(eight) => *eight,
            None => padded_tail(&text[start..]),
        };
        let length = end - start;
        // Shifting drops the bytes that follow a short word.
        let head = u64::from_le_bytes(eight) << (8 * (8 - length.clamp(1, 8)));
        let last = text.get(end.wrapping_sub(1)).copied().unwrap_or(0);
        let tail = (length as u64) << 8 | u64::from(last);
        let product =
            u128::from(head ^ 0x9e37_79b9_7f4a_7c15) * u128::from(tail ^ 0xd1b5_4a32_d192_ed03);
        Self { hash: product as u64 ^ (product >> 64) as u64, length }
    }

    #[inline(always)]
    fn slot(self) -> usize {
        (self.hash >> 58) as usize
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        let bit = |shift: u32| 1 << ((self.hash >> shift) & 63);
        bit(0) | bit(32) | bit(40) | bit(48)
    }

    fn may_be_in(self, page: &[u64; SLOTS]) -> bool {
        page[self.slot()] & self.bits() == self.bits()
    }
}

#[cold]
fn padded_tail(tail: &[u8]) -> [u8; 8] {
    std::array::from_fn(|index| tail.get(index).copied().unwrap_or(0))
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
        let mut edges = Edges { offsets: [0; _], count: 0, is_in_word: false };
        for (number, page) in pages.iter_mut().enumerate() {
            let base = number * PAGE;
            let (blocks, rest) = text[base..text.len().min(base + PAGE)].as_chunks();
            for (index, block) in blocks.iter().enumerate() {
                edges.add(base + index * BLOCK, word_mask(block));
            }
            if blocks.len() < PAGE / BLOCK {
                let mut last = [b' '; BLOCK];
                last[..rest.len()].copy_from_slice(rest);
                edges.add(base + blocks.len() * BLOCK, word_mask(&last));
            }
            for &[start, end] in edges.offsets[..edges.count].as_chunks().0 {
                let key = WordKey::at(text, start as usize, end as usize);
                page[key.slot()] |= key.bits();
            }
            edges.keep_unfinished_word();
        }
        Self { pages, text_length: text.len() }
    }

    pub(super) fn text_length(&self) -> usize {
        self.text_length
    }

    pub(super) fn may_hold(&self, key: WordKey) -> bool {
        self.pages.iter().any(|page| key.may_be_in(page))
    }

    /// The parts of `span` that may hold the word, in order. No occurrence lies in two of them.
    pub(super) fn places(&self, key: WordKey, span: Span) -> impl Iterator<Item = Span> {
        let numbers = span.start / PAGE..=span.end / PAGE;
        numbers.filter(move |&number| key.may_be_in(&self.pages[number])).map(move |number| {
            // The byte after the word is in this page.
            let start = (number * PAGE).saturating_sub(key.length);
            Span::new(start.max(span.start), span.end.min((number + 1) * PAGE - 1))
        })
    }
}

/// The offsets at which the words of one page start and end, by turns.
struct Edges {
    offsets: [u32; PAGE + 2 * BLOCK],
    count: usize,
    is_in_word: bool,
}

impl Edges {
    #[inline(always)]
    fn add(&mut self, base: usize, word_mask: u64) {
        let mut edges = word_mask ^ (word_mask << 1 | u64::from(self.is_in_word));
        self.is_in_word = word_mask >> (BLOCK - 1) == 1;
        let free = &mut self.offsets[self.count..][..BLOCK];
        self.count += edges.count_ones() as usize;
        // Writing a few too many is cheaper than a loop whose end no processor could predict.
        for group in free.as_chunks_mut::<16>().0 {
            for offset in group {
                *offset = base as u32 + edges.trailing_zeros();
                edges &= edges.wrapping_sub(1);
            }
            if edges == 0 {
                break;
            }
        }
    }

    #[inline(always)]
    fn keep_unfinished_word(&mut self) {
        self.offsets[0] = self.offsets[self.count.saturating_sub(1)];
        self.count %= 2;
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
            && is_x86_feature_detected!("popcnt")
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn filter(text: &[u8]) -> WordFilter {
        WordFilter::build(text, |block| {
            let mut marks = [0; BLOCK];
            for (mark, &byte) in marks.iter_mut().zip(block) {
                *mark = if is_word_byte_without_branches(byte) { u8::MAX } else { 0 };
            }
            // SAFETY: any 64 bytes are two valid vectors.
            let [low, high] = unsafe { std::mem::transmute::<[u8; BLOCK], [__m256i; 2]>(marks) };
            let (low, high) = (_mm256_movemask_epi8(low) as u32, _mm256_movemask_epi8(high) as u32);
            u64::from(high) << 32 | u64::from(low)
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
    fn each_word_lies_in_one_of_its_places_on_both_paths() {
        let mut random = fastrand::Rng::with_seed(1);
        for separator in ["(", " ", ".\n  "].repeat(10) {
            let words = random_words(&mut random);
            let text = words.join(separator);
            let filter = WordFilter::of(&text);
            assert_eq!(filter.pages, WordFilter::build(text.as_bytes(), portable_word_mask).pages);
            let mut start = 0;
            for word in &words {
                let own = Span::new(start, start + word.len());
                let places = filter.places(WordKey::of(word), Span::new(0, text.len()));
                assert_eq!(places.filter(|place| place.covers(own)).count(), 1, "{word}");
                start = own.end + separator.len();
            }
        }
    }

    #[test]
    fn few_pages_seem_to_hold_an_absent_word() {
        let text: String = (0..100_000).map(|number| format!("name_{:x} ", number % 200)).collect();
        let filter = WordFilter::of(&text);
        let absent = (0..1000).map(|number| WordKey::of(&format!("w{number}")));
        let mistaken = absent.filter(|&key| filter.may_hold(key)).count();
        assert!(mistaken < 20, "{mistaken} of 1000");
    }
}
