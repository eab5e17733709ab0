//! Puts a question to every file, in two steps.
//!
//! A [`Sieve`] first picks the mentions of a word that could matter, without parsing. That does not
//! depend on whose word it is, so the hundred modules that ask "who patches my `os`?" share the step.
//! Each question then looks only at what is left.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Question, References, either};
use crate::semantic::Answer;
use crate::semantic::store::{FileId, FileStore};
use crate::syntax::{Mention, Source};

pub struct Sieve {
    /// Tells it from the other sieves in shared tables.
    pub name: &'static str,
    /// Given the text before and after the word.
    pub by_text: fn(&str, &str) -> bool,
    /// Given a mention and its word. A file is outlined only if its text passes.
    pub by_outline: fn(&Source, Mention, &str) -> bool,
}

impl Sieve {
    /// Keeps every mention.
    pub const ALL: Self = Self::of_text("all", |_, _| true);

    pub const fn of_text(name: &'static str, by_text: fn(&str, &str) -> bool) -> Self {
        Self { name, by_text, by_outline: |_, _, _| true }
    }

    pub fn mentions_in(&self, source: &Source, word: &str) -> Vec<Mention> {
        let mut mentions = source.mentions_where(word, source.all(), self.by_text);
        mentions.retain(|&mention| (self.by_outline)(source, mention, word));
        mentions
    }
}

#[derive(Clone, Copy)]
pub struct Search<'w> {
    sieve: &'static Sieve,
    word: &'w str,
    also: Option<&'w str>,
}

pub(super) type SearchKey = (&'static str, String, Option<String>);

/// A file that is worth a question.
#[derive(Clone)]
pub struct Nominee {
    pub file: FileId,
    pub content: Nominated,
}

#[derive(Clone)]
pub enum Nominated {
    Mentions(Arc<[Mention]>),
    /// Its outline is broken, so it cannot be run as it is.
    Broken,
    Unreadable,
}

impl<'w> Search<'w> {
    pub fn new(sieve: &'static Sieve, word: &'w str) -> Self {
        Self { sieve, word, also: None }
    }

    /// Only the files that hold a second word too can matter.
    pub fn beside(self, word: &'w str) -> Self {
        Self { also: Some(word), ..self }
    }

    fn nominee(self, project: &FileStore, file: FileId) -> Option<Nominee> {
        let Ok(code) = project.code(&project[file]) else {
            return Some(Nominee { file, content: Nominated::Unreadable });
        };
        let (text, mut offsets) = (code.text(), code.offsets_of(self.word, code.whole()));
        offsets.retain(|&at| (self.sieve.by_text)(&text[..at], &text[at + self.word.len()..]));
        if offsets.is_empty() {
            return None;
        }
        let Some(source) = project.source(&project[file]) else {
            return Some(Nominee { file, content: Nominated::Broken });
        };
        let mention = |offset| Some(Mention { statement: source.statement_at(offset)?, offset });
        let passes = |&mention: &Mention| (self.sieve.by_outline)(source, mention, self.word);
        let mentions: Vec<_> = offsets.into_iter().filter_map(mention).filter(passes).collect();
        if mentions.is_empty() {
            return None;
        }
        Some(Nominee { file, content: Nominated::Mentions(mentions.into()) })
    }
}

/// Answers for one file, given the mentions that the sieve has left.
pub(super) type Ask<'q, 'a> = &'q dyn Fn(&'a Source, &[Mention]) -> Answer;

/// The files that said yes, or could not be asked.
pub(super) type Witnesses = Arc<[Witness]>;

pub(super) struct Witness {
    pub file: FileId,
    answer: Answer,
}

impl<'a> References<'a> {
    pub(in crate::semantic) fn nominees(&self, search: Search) -> Arc<[Nominee]> {
        let store = self.resolver.store;
        let key = (search.sieve.name, search.word.to_owned(), search.also.map(str::to_owned));
        self.shared.searches.get(key, || {
            let mut files = store.files_with(search.word);
            if let Some(also) = search.also {
                let holders = FxHashSet::from_iter(store.files_with(also));
                files.retain(|file| holders.contains(file));
            }
            files.into_iter().filter_map(|file| search.nominee(store, file.id)).collect()
        })
    }

    /// The source of a nominee and its mentions, or `None` if it cannot be asked.
    pub(super) fn open<'n>(&self, nominee: &'n Nominee) -> Option<(&'a Source, &'n [Mention])> {
        let source = self.resolver.open(&self.resolver.store[nominee.file])?;
        let Nominated::Mentions(mentions) = &nominee.content else { return None };
        Some((source, mentions))
    }

    pub(super) fn witnesses(
        &self,
        question: Question,
        search: Search,
        ask: Ask<'_, 'a>,
    ) -> Witnesses {
        let witness = |nominee: &Nominee| {
            let asked = self.open(nominee).map(|(source, mentions)| ask(source, mentions));
            let (file, answer) = (nominee.file, asked.unwrap_or(Answer::Unknown));
            (answer != Answer::No).then(|| Witness { file, answer })
        };
        let ask_each = || self.nominees(search).iter().filter_map(witness).collect();
        self.shared.witnesses.get(question, ask_each)
    }

    /// Asks every file of the snapshot but the one under analysis.
    pub(super) fn ask_others(
        &self,
        question: Question,
        search: Search,
        ask: Ask<'_, 'a>,
    ) -> Answer {
        let witnesses = self.witnesses(question, search, ask);
        let others = witnesses.iter().filter(|witness| witness.file != self.own_file().id);
        others.fold(Answer::No, |all, witness| either(all, witness.answer))
    }

    /// Asks the text under analysis, and then if need be every other file.
    pub(super) fn ask_all(&self, question: Question, search: Search, ask: Ask<'_, 'a>) -> Answer {
        self.answers.get(question.clone(), || {
            let source = self.resolver.source;
            let sift = || search.sieve.mentions_in(source, search.word).into();
            let mentions = self.own_mentions.get((search.sieve.name, search.word.to_owned()), sift);
            let own = ask(source, &mentions);
            if own == Answer::Yes {
                return own;
            }
            either(own, self.ask_others(question, search, ask))
        })
    }
}
