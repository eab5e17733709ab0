//! Which words a text may hold. This only nominates: it may say yes in error, and never says no in error.

use memchr::memmem;

const BLOCK: usize = 64;

#[inline(always)]
fn is_word_byte(byte: u8) -> bool {
    // No branches, so that a loop over a block becomes vector instructions.
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte >= 0x80)
}

/// Where `word` stands in `text` as a whole word.
pub fn word_offsets<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let bytes = text.as_bytes();
    let is_boundary = move |at: usize| !bytes.get(at).copied().is_some_and(is_word_byte);
    memmem::find_iter(bytes, word)
        .filter(move |&at| is_boundary(at.wrapping_sub(1)) && is_boundary(at + word.len()))
}

/// A Bloom filter of a text's words, an eighth of the text's size.
pub struct WordFilter(Box<[u64]>);

#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    fn slot(self, slots: usize) -> usize {
        (((self.0 >> 32) * slots as u64) >> 32) as usize
    }

    fn bits(self) -> u64 {
        (1 << (self.0 & 63)) | (1 << ((self.0 >> 6) & 63)) | (1 << ((self.0 >> 12) & 63))
    }
}

impl WordFilter {
    pub fn of(text: &[u8]) -> Self {
        let mut slots = vec![0; text.len() / BLOCK + 1].into_boxed_slice();

        // The start of a word that the last block left unfinished.
        let mut unfinished = None;
        for (number, block) in text.chunks(BLOCK).enumerate() {
            let base = number * BLOCK;
            let inside = word_mask(block);
            let after_word = (inside << 1) | u64::from(unfinished.is_some());
            let (mut starts, mut ends) = (inside & !after_word, !inside & after_word);
            if let Some(start) = unfinished.take_if(|_| ends != 0) {
                add(&mut slots, key_at(text, start, base + take_lowest(&mut ends)));
            }
            while ends != 0 {
                let (start, end) = (take_lowest(&mut starts), take_lowest(&mut ends));
                add(&mut slots, key_at(text, base + start, base + end));
            }
            if starts != 0 {
                unfinished = Some(base + take_lowest(&mut starts));
            }
        }
        if let Some(start) = unfinished {
            add(&mut slots, key_at(text, start, text.len()));
        }
        Self(slots)
    }

    pub fn key(word: &[u8]) -> Key {
        key_at(word, 0, word.len())
    }

    pub fn may_hold(&self, key: Key) -> bool {
        self.0[key.slot(self.0.len())] & key.bits() == key.bits()
    }
}

#[inline(always)]
fn add(slots: &mut [u64], key: Key) {
    slots[key.slot(slots.len())] |= key.bits();
}

#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let position = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    position
}

/// One bit for each byte of `block`, set where that byte belongs to a word.
#[inline]
fn word_mask(block: &[u8]) -> u64 {
    let mut padded = [0; BLOCK];
    let block = block.first_chunk::<BLOCK>().unwrap_or_else(|| {
        padded[..block.len()].copy_from_slice(block);
        &padded
    });
    let mut flags = [0; BLOCK];
    for index in 0..BLOCK {
        flags[index] = u8::from(is_word_byte(block[index]));
    }
    // This product gathers the lowest bits of eight bytes in its top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let groups = flags.as_chunks::<8>().0.iter().enumerate();
    groups.fold(0, |mask, (index, eight)| mask | (gather(eight) << (8 * index)))
}

/// Hashes the length of a word, its first eight bytes and its last.
#[inline(always)]
fn key_at(text: &[u8], start: usize, end: usize) -> Key {
    let eight = match text[start..].first_chunk::<8>() {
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
    Key(product as u64 ^ (product >> 64) as u64)
}

#[cold]
fn padded_tail(tail: &[u8]) -> [u8; 8] {
    std::array::from_fn(|index| tail.get(index).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_holds_every_word_and_few_others() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut asked, mut mistaken) = (0, 0);
        for _ in 0..300 {
            let word = |random: &mut fastrand::Rng| -> String {
                let longest = if random.u8(..20) == 0 { 200 } else { 20 };
                (0..random.usize(1..longest)).map(|_| random.alphanumeric()).collect()
            };
            let words: Vec<_> = (0..random.usize(1..40)).map(|_| word(&mut random)).collect();
            let filter =
                WordFilter::of(words.join(["(", " ", ".\n  "][random.usize(..3)]).as_bytes());
            assert!(words.iter().all(|word| filter.may_hold(WordFilter::key(word.as_bytes()))));
            asked += 1;
            mistaken += usize::from(filter.may_hold(WordFilter::key(b"absent_word")));
        }
        assert!(mistaken * 10 < asked, "{mistaken} of {asked}");
    }
}
