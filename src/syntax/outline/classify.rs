//! Step 1: sorts the bytes of a text into classes, 64 at a time.

use super::masks::{Block, WIDTH};

pub(super) fn blocks(bytes: &[u8]) -> Vec<Block> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::blocks(bytes) };
    }
    each_block(bytes, portable::block)
}

/// The last block, which is never full, is filled up with spaces.
#[inline(always)]
fn each_block(bytes: &[u8], classify: impl Fn(&[u8; WIDTH]) -> Block) -> Vec<Block> {
    let (whole, rest) = bytes.as_chunks();
    let mut last = [b' '; WIDTH];
    last[..rest.len()].copy_from_slice(rest);
    let mut blocks = Vec::with_capacity(whole.len() + 1);
    for chunks in [whole, &[last]] {
        for chunk in chunks {
            blocks.push(classify(chunk));
        }
    }
    blocks
}

/// Makes a block from `any_of`, which marks the bytes that are in a set.
#[inline(always)]
fn block_from(any_of: impl Fn(&[u8]) -> u64, non_ascii: u64) -> Block {
    let (colons, equals) = (any_of(b":"), any_of(b"="));
    // The `=` of a `:=` may be in the next block.
    let walruses = colons & (equals >> 1 | 1 << (WIDTH - 1));
    Block {
        quoting: any_of(b"\"'\\"),
        notable: any_of(b"#%") | walruses | non_ascii,
        brackets: any_of(b"()[]{}"),
        newlines: any_of(b"\n"),
        ends: any_of(b"\n#;"),
        colons,
        equals,
        spaces: any_of(b" "),
        hidden: 0,
    }
}

/// Plain Rust, in a form that the compiler can vectorise for any processor.
mod portable {
    use super::super::masks::pack;
    use super::{Block, WIDTH, block_from};

    pub fn block(chunk: &[u8; WIDTH]) -> Block {
        block_from(|set| any_of(chunk, set), pack(chunk.map(|byte| byte >> 7)))
    }

    #[inline(always)]
    fn any_of(chunk: &[u8; WIDTH], set: &[u8]) -> u64 {
        let mut marks = [0; WIDTH];
        for wanted in set {
            for (mark, byte) in marks.iter_mut().zip(chunk) {
                *mark |= u8::from(byte == wanted);
            }
        }
        pack(marks)
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{
        __m256i, _mm256_cmpeq_epi8, _mm256_movemask_epi8, _mm256_or_si256, _mm256_set1_epi8,
        _mm256_setzero_si256,
    };

    use super::{Block, WIDTH, block_from, each_block};

    #[target_feature(enable = "avx2")]
    pub fn blocks(bytes: &[u8]) -> Vec<Block> {
        each_block(bytes, |chunk| {
            // SAFETY: any 64 bytes are two valid vectors.
            let [low, high] = unsafe { std::mem::transmute::<[u8; WIDTH], [__m256i; 2]>(*chunk) };
            block_from(|set| top_bits(any_of(low, set), any_of(high, set)), top_bits(low, high))
        })
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn any_of(bytes: __m256i, set: &[u8]) -> __m256i {
        let mut marks = _mm256_setzero_si256();
        for &wanted in set {
            let equal = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted as i8));
            marks = _mm256_or_si256(marks, equal);
        }
        marks
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn top_bits(low: __m256i, high: __m256i) -> u64 {
        let (low, high) = (_mm256_movemask_epi8(low) as u32, _mm256_movemask_epi8(high) as u32);
        // Otherwise LLVM turns the masks back into vectors, a bit at a time, to combine them.
        std::hint::black_box(u64::from(high) << 32 | u64::from(low))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn byte_by_byte(chunk: &[u8; WIDTH]) -> Block {
        let mask = |is_marked: &dyn Fn(u8) -> bool| {
            (0..WIDTH).map(|index| u64::from(is_marked(chunk[index])) << index).sum()
        };
        block_from(|set| mask(&|byte| set.contains(&byte)), mask(&|byte| !byte.is_ascii()))
    }

    #[test]
    fn the_vector_and_portable_paths_agree_with_a_plain_reading() {
        // Each byte value comes at each place in a block, since 257 and 64 share no factor.
        let every_byte: Vec<u8> = (0..257 * WIDTH).map(|index| (index % 257) as u8).collect();
        let mut random = fastrand::Rng::with_seed(0);
        let alphabet = b"\"'\\#%()[]{}\n;:= a\xc3";
        let dense = (0..200).map(|length| {
            (0..length).map(|_| alphabet[random.usize(..alphabet.len())]).collect::<Vec<_>>()
        });
        for text in dense.chain([every_byte]) {
            let expected = each_block(&text, byte_by_byte);
            assert_eq!(each_block(&text, portable::block), expected);
            assert_eq!(blocks(&text), expected);
        }
    }
}
