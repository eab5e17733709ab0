//! The encodings in which each byte is one character.
//!
//! The tables are CPython's own. `encoding_rs` has those of the web, which lack the DOS code pages
//! and give other characters for some bytes of ISO 8859-9, KOI8-U and the Windows code pages.

use rustc_hash::FxHashMap;

const TABLES: &str = include_str!("code_pages.txt");

#[derive(Clone, Debug, PartialEq)]
pub(super) struct CodePage {
    /// By byte; `None` for an invalid one.
    characters: Vec<Option<char>>,
}

impl CodePage {
    /// Punctuation in `name` does not matter, and it is in lower case.
    pub fn named(name: &str) -> Option<Self> {
        let letters = |name: &str| name.replace(['-', '_', '.'], "");
        let wanted = letters(name);
        let lines = TABLES.lines().filter(|line| !line.starts_with('#'));
        let (_, points) = lines
            .filter_map(|line| line.split_once(" :"))
            .find(|(names, _)| names.split(' ').any(|name| letters(name) == wanted))?;
        let character = |point| char::from_u32(u32::from_str_radix(point, 16).ok()?);
        let last: Vec<_> = points.split_ascii_whitespace().map(character).collect();
        let first = (0..=u8::MAX).take(256 - last.len()).map(|byte| Some(char::from(byte)));
        Some(Self { characters: first.chain(last).collect() })
    }

    /// The text, or the offset of the first invalid byte.
    pub fn decode(&self, bytes: &[u8]) -> Result<String, usize> {
        let character =
            |(offset, &byte): (usize, &u8)| self.characters[usize::from(byte)].ok_or(offset);
        bytes.iter().enumerate().map(character).collect()
    }

    /// `None` if the code page lacks a character.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let mut bytes = FxHashMap::default();
        for (byte, character) in (0..=u8::MAX).zip(&self.characters) {
            bytes.entry(*character).or_insert(byte);
        }
        text.chars().map(|character| bytes.get(&Some(character)).copied()).collect()
    }
}
