//! A text as bit masks, one bit for each byte, and searches in them.

use super::classify;

/// The bytes in a block.
pub(super) const WIDTH: usize = u64::BITS as usize;

/// The classes of 64 bytes of text. The lowest bit stands for the first byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    /// Quotes and backslashes.
    pub quoting: u64,
    /// `#`, `%`, a `:` that may start `:=`, and all that is not ASCII.
    pub notable: u64,
    pub brackets: u64,
    pub newlines: u64,
    /// What can end a simple statement: a line feed, `#` or `;`.
    pub ends: u64,
    pub colons: u64,
    pub equals: u64,
    pub spaces: u64,
    /// The bytes that later steps must pass over.
    pub hidden: u64,
}

pub(super) struct Masks {
    pub blocks: Vec<Block>,
    text_length: usize,
}

/// The bits of a block for `offset` and the bytes after it.
#[inline(always)]
fn from_offset(offset: usize) -> u64 {
    u64::MAX << (offset % WIDTH)
}

impl Masks {
    pub fn of(bytes: &[u8]) -> Self {
        Self { blocks: classify::blocks(bytes), text_length: bytes.len() }
    }

    /// The first offset from `start` that is in `class`, or else the end of the text.
    #[inline(always)]
    pub fn next(&self, start: usize, class: impl Fn(&Block) -> u64) -> usize {
        let (mut index, mut wanted) = (start / WIDTH, from_offset(start));
        while let Some(block) = self.blocks.get(index) {
            let found = class(block) & wanted;
            if found != 0 {
                return index * WIDTH + found.trailing_zeros() as usize;
            }
            (index, wanted) = (index + 1, u64::MAX);
        }
        self.text_length
    }

    /// The last offset before `end` that is in `class`, or `start` if that comes later.
    #[inline(always)]
    pub fn last(&self, start: usize, end: usize, class: impl Fn(&Block) -> u64) -> usize {
        let (mut index, mut wanted) = (end / WIDTH, !from_offset(end));
        loop {
            let found = class(&self.blocks[index]) & wanted;
            if found != 0 || index * WIDTH <= start {
                let last = found.checked_ilog2().unwrap_or(0) as usize;
                return start.max(index * WIDTH + last);
            }
            (index, wanted) = (index - 1, u64::MAX);
        }
    }

    #[inline(always)]
    pub fn hide(&mut self, start: usize, end: usize) {
        let mut wanted = from_offset(start);
        for block in &mut self.blocks[start / WIDTH..end / WIDTH] {
            block.hidden |= wanted;
            wanted = u64::MAX;
        }
        self.blocks[end / WIDTH].hidden |= wanted & !from_offset(end);
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let lowest = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// Turns bytes that are 0 or 1 into bits.
#[inline(always)]
pub fn pack(marks: [u8; WIDTH]) -> u64 {
    // Multiplying by this gathers the lowest bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut mask = 0;
    for (index, eight) in marks.as_chunks().0.iter().enumerate() {
        let bits = u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56;
        mask |= bits << (8 * index);
    }
    mask
}
