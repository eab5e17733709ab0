//! Builds the table of a relation from the files that hold a word, and looks things up in it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Index;
use super::subjects::Subject;
use crate::semantic::Answer;
use crate::semantic::store::{FileId, ProjectFile};
use crate::syntax::{Node, Source};

/// Something that a file can do with a word, such as patch an attribute of that name.
pub(super) struct Relation {
    pub name: &'static str,
    pub read: for<'a> fn(&Index<'a>, &'a Source, &str) -> Rows<'a>,
}

/// What one file does with a word.
#[derive(Default)]
pub(super) struct Rows<'a> {
    pub subjects: Vec<Subject>,
    /// The names that it gives to what the word stands for. Other files may go on with those.
    pub aliases: Vec<Node<'a>>,
}

impl From<Vec<Subject>> for Rows<'_> {
    fn from(subjects: Vec<Subject>) -> Self {
        Self { subjects, aliases: Vec::new() }
    }
}

impl Rows<'_> {
    pub fn word_if(holds: bool) -> Self {
        Vec::from_iter(holds.then_some(Subject::Word)).into()
    }
}

/// What every file does with a word.
pub struct Table {
    files: FxHashMap<Subject, Vec<FileId>>,
    searched: Searched,
}

/// How far a walk across the project got.
#[derive(Default)]
pub struct Searched {
    /// The first words, and their aliases.
    words: Vec<String>,
    /// The files that may hold one of them, and cannot be read or have a broken outline.
    pub unreadable: Vec<FileId>,
}

impl<'a> Index<'a> {
    /// Carries the walk backwards across files. `visit` is given each file that may hold one of
    /// `words`, and returns the new names that it finds there.
    pub(in crate::semantic) fn walk(
        &self,
        words: Vec<String>,
        mut visit: impl FnMut(&'a Source, &str) -> Vec<Node<'a>>,
    ) -> Searched {
        let (resolver, store) = (&self.resolver, self.resolver.store);
        let mut seen = FxHashSet::from_iter(words.clone());
        let (mut searched, mut next) = (Searched { words, ..Searched::default() }, 0);
        while let Some(word) = searched.words.get(next).cloned() {
            next += 1;
            for file in store.files_with(&word) {
                let Some(source) = resolver.open_if_readable(file) else {
                    searched.unreadable.extend(store.may_hold(file, &word).then_some(file.id));
                    continue;
                };
                for name in visit(source, &word) {
                    let variable = resolver.scopes.variable(name);
                    let is_importable = variable.is_global() || variable.is_in_class_body();
                    if is_importable && seen.insert(name.text().to_owned()) {
                        searched.words.push(name.text().to_owned());
                    }
                }
            }
        }
        searched
    }

    fn table(&self, relation: &Relation, word: &str) -> Arc<Table> {
        self.tables.get((relation.name, word.to_owned()), || {
            let mut files = FxHashMap::<Subject, Vec<FileId>>::default();
            let searched = self.walk(vec![word.to_owned()], |source, word| {
                let rows = (relation.read)(self, source, word);
                for subject in rows.subjects {
                    files.entry(subject).or_default().push(self.resolver.file_of(source).id);
                }
                rows.aliases
            });
            files.values_mut().for_each(Vec::dedup);
            Arc::new(Table { files, searched })
        })
    }

    /// Whether one file relates `word` to any of `subjects`.
    pub(super) fn holds_in(
        &self,
        source: &'a Source,
        relation: &Relation,
        word: &str,
        subjects: &[Subject],
    ) -> bool {
        let read = || Rc::new(FxHashSet::from_iter((relation.read)(self, source, word).subjects));
        let rows = self.rows.get((source, relation.name, word.to_owned()), read);
        subjects.iter().any(|subject| rows.contains(subject))
    }

    /// Whether any file does. The text under analysis answers for its own, and is asked first.
    pub(super) fn holds(&self, relation: &Relation, word: &str, subjects: &[Subject]) -> Answer {
        let holds_here = |word: &str| self.holds_in(self.resolver.source, relation, word, subjects);
        if holds_here(word) {
            return Answer::Yes;
        }
        let (table, own) = (self.table(relation, word), self.resolver.own_file().id);
        if self.files_in(&table, subjects).any(|file| file != own)
            || table.searched.words[1..].iter().any(|it| holds_here(it))
        {
            return Answer::Yes;
        }
        let mut answer = Answer::No;
        for &file in table.searched.unreadable.iter().filter(|&&file| file != own) {
            self.resolver.store.miss(&self.resolver.store[file]);
            answer = Answer::Unknown;
        }
        answer
    }

    /// The files that do, or may since they cannot be read.
    pub(super) fn files_where(
        &self,
        relation: &Relation,
        word: &str,
        subjects: &[Subject],
    ) -> Vec<&'a ProjectFile> {
        let table = self.table(relation, word);
        let files = self.files_in(&table, subjects).chain(table.searched.unreadable.clone());
        files.map(|file| &self.resolver.store[file]).collect()
    }

    /// The files that have a row for any of `subjects`, by whichever name.
    fn files_in(&self, table: &Table, subjects: &[Subject]) -> impl Iterator<Item = FileId> {
        let linked = subjects.iter().flat_map(|subject| self.through_links(subject));
        let direct = subjects.iter().filter_map(|subject| table.files.get(subject));
        direct.chain(linked.filter_map(|subject| table.files.get(&subject))).flatten().copied()
    }
}
