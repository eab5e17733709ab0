//! Finds, in one pass over a text, the words that would otherwise each need a search of their own.
//!
//! This only saves time. A word that is not among the triggers is searched for when it is asked for.

use aho_corasick::packed::{Config, MatchKind, Searcher};

pub struct Triggers {
    words: Vec<&'static str>,
    /// For each word, the words that it starts with, itself among them.
    prefixes: Vec<Vec<usize>>,
    /// `None` if the processor lacks the vector instructions that make one pass pay.
    searcher: Option<Searcher>,
}

/// Each trigger, and the offsets at which a text has it.
#[derive(Default)]
pub(super) struct Sightings(Vec<(&'static str, Vec<usize>)>);

impl Triggers {
    pub fn new(mut words: Vec<&'static str>) -> Self {
        words.sort_unstable();
        words.dedup();
        let prefixes_of = |word: &&str| {
            (0..words.len()).filter(|&other| word.starts_with(words[other])).collect()
        };
        let prefixes = words.iter().map(prefixes_of).collect();
        let mut builder = Config::new().match_kind(MatchKind::LeftmostLongest).builder();
        let searcher = builder.extend(&words).build();
        Self { words, prefixes, searcher }
    }

    pub(super) fn sightings(&self, text: &str) -> Sightings {
        let Some(searcher) = &self.searcher else {
            return Sightings::default();
        };
        let mut sightings: Vec<_> = self.words.iter().map(|&word| (word, Vec::new())).collect();
        let mut from = 0;
        while let Some(found) = searcher.find_in(text, (from..text.len()).into()) {
            for &word in &self.prefixes[found.pattern().as_usize()] {
                sightings[word].1.push(found.start());
            }
            // Another word may start inside this one.
            from = found.start() + 1;
        }
        Sightings(sightings)
    }
}

impl Sightings {
    /// `None` if `word` was not looked for.
    pub fn of(&self, word: &str) -> Option<&[usize]> {
        let (_, offsets) = self.0.iter().find(|(trigger, _)| *trigger == word)?;
        Some(offsets)
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::{Parsing, Source, Triggers};

    #[test]
    fn one_pass_finds_what_separate_searches_do() {
        let words = ["dir", "dirname", "pardir", "name", "absent"];
        let triggers = Triggers::new(words.to_vec());
        for copies in [0, 1, 50] {
            let text = "pardirname = dir(dirname.name) # dir\n".repeat(copies);
            let [plain, prepared] = [(); 2].map(|()| Source::new(text.clone(), Parsing::OnDemand));
            prepared.look_for(&triggers);
            for word in words.into_iter().chain(["undeclared", "par"]) {
                assert_eq!(prepared.occurrences(word), plain.occurrences(word), "{word}");
                assert_eq!(plain.occurrences(word).len(), text.matches(word).count());
            }
        }
    }
}
