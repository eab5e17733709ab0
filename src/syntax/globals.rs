//! The words that may bind a file's globals. Every importer asks for these, so they are listed once.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::lexer::{is_word_byte, word_end};
use super::{Mention, Source, StatementKind};

/// Each word's hash and place, sorted.
pub(super) struct Globals(Vec<(u32, u32)>);

fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}

impl Globals {
    pub fn of(source: &Source) -> Self {
        let declarations = source.all().filter(|&id| source[id].kind == StatementKind::Global);
        let declaring: FxHashSet<_> = declarations.map(|id| source[id].scope()).collect();
        let (bytes, mut words) = (source.text().as_bytes(), Vec::new());
        for id in source.all() {
            if source[id].scope().is_some() && !declaring.contains(&source[id].scope()) {
                continue;
            }
            let part = source.binding_part(id);
            let mut at = part.start;
            while at < part.end {
                let end = word_end(bytes, at);
                if is_word_byte(bytes[at]) {
                    words.push((hash(&bytes[at..end]), at as u32));
                }
                at = end + 1;
            }
        }
        words.sort_unstable();
        Self(words)
    }

    pub fn mentions(&self, source: &Source, word: &str) -> Vec<Mention> {
        let (bytes, wanted) = (source.text().as_bytes(), hash(word.as_bytes()));
        let from = &self.0[self.0.partition_point(|&(hash, _)| hash < wanted)..];
        from.iter()
            .take_while(|&&(hash, _)| hash == wanted)
            .map(|&(_, offset)| offset as usize)
            .filter(|&offset| &bytes[offset..word_end(bytes, offset)] == word.as_bytes())
            .filter_map(|offset| Some(Mention { statement: source.statement_at(offset)?, offset }))
            .collect()
    }
}
