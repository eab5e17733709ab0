//! Reverse facts: who reads, rebinds, patches or calls something, anywhere in the project.
//!
//! They share one search. Words nominate files and places, and the resolver decides. A file that is
//! nominated and cannot be read may do anything, so it makes the answer unknown.

mod callers;
mod escapes;
mod members;
mod modules;
mod patches;
mod readers;

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

pub use callers::NameUse;

use super::Answer;
use super::memo::{Memo, SharedMemo};
use super::project::{FileId, ProjectFile};
use super::reflection::Reflection;
use super::resolver::Resolver;
use crate::syntax::{Code, Source, Word};

/// A question that is put to every file. The answers belong to the snapshot, so all threads share them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Use(NameUse),
    Patches(Owner<FileId, String>, String),
    /// By one of the names that the module goes by.
    LetsEscape(FileId, String),
    Renames(FileId),
    /// A global, in the files that hold a second word too.
    Reads(FileId, String, String),
    StarImports(FileId),
    DefinesMember(String),
}

/// A module whose attributes are asked about.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Owner<InProject, Outside> {
    Project(InProject),
    Library(Outside),
}

/// The files that said yes, or could not be asked.
type Witnesses = Arc<[(std::path::PathBuf, Answer)]>;

#[derive(Default)]
pub struct SharedFacts {
    witnesses: SharedMemo<Question, Witnesses>,
    tuple_classes: OnceLock<members::TupleClasses>,
}

/// How to find the files that are worth a question.
struct Nomination<'w> {
    /// Such a file holds all of these words.
    words: &'w [&'w str],
    /// Given the text before and after an occurrence of the first word.
    is_promising: &'w dyn Fn(&str, &str) -> bool,
}

pub struct References<'a> {
    pub(super) resolver: Rc<Resolver<'a>>,
    pub(super) reflection: Rc<Reflection<'a>>,
    /// What the text under analysis says, which may differ from its file in the snapshot.
    own_answers: Memo<Question, Answer>,
    escaped: Memo<&'a ProjectFile, Answer>,
    patched_here: Memo<(&'a Source, super::QualifiedName<'a>), bool>,
}

impl<'a> References<'a> {
    pub(super) fn new(reflection: Rc<Reflection<'a>>) -> Self {
        Self {
            resolver: reflection.resolver.clone(),
            reflection,
            own_answers: Memo::default(),
            escaped: Memo::default(),
            patched_here: Memo::default(),
        }
    }

    fn own_file(&self) -> &'a ProjectFile {
        self.resolver.file_of(self.resolver.source)
    }

    fn witnesses(
        &self,
        question: Question,
        nomination: &Nomination,
        ask: &dyn Fn(&'a Source) -> Answer,
    ) -> Witnesses {
        let project = self.resolver.project();
        let ask_file = |file: &'a ProjectFile| {
            let answer = match project.shared_text(file) {
                Some(code) if !nomination.accepts(code) => Answer::No,
                _ => self.resolver.open(file).map_or(Answer::Unknown, ask),
            };
            (answer != Answer::No).then(|| (file.path.clone(), answer))
        };
        let search =
            || project.files_with(nomination.words).into_iter().filter_map(ask_file).collect();
        project.references.witnesses.get(question, search)
    }

    /// Asks every file of the snapshot but the one under analysis.
    fn ask_others(
        &self,
        question: Question,
        nomination: &Nomination,
        ask: &dyn Fn(&'a Source) -> Answer,
    ) -> Answer {
        let witnesses = self.witnesses(question, nomination, ask);
        let others = witnesses.iter().filter(|(path, _)| *path != self.own_file().path);
        others.fold(Answer::No, |all, (_, answer)| either(all, *answer))
    }

    /// Asks the text under analysis, and then if need be every other file.
    fn ask_all(
        &self,
        question: Question,
        nomination: &Nomination,
        ask: &dyn Fn(&'a Source) -> Answer,
    ) -> Answer {
        let own = self.own_answers.get(question.clone(), || ask(self.resolver.source));
        if own == Answer::Yes {
            return own;
        }
        either(own, self.ask_others(question, nomination, ask))
    }
}

impl Nomination<'_> {
    fn accepts(&self, code: &Code) -> bool {
        let Some(word) = self.words.first() else { return true };
        let text = code.text();
        let is_promising = |at: usize| (self.is_promising)(&text[..at], &text[at + word.len()..]);
        code.offsets_of(&Word::new(word)).into_iter().any(is_promising)
    }
}

fn either(first: Answer, second: Answer) -> Answer {
    match (first, second) {
        (Answer::Yes, _) | (_, Answer::Yes) => Answer::Yes,
        (Answer::No, Answer::No) => Answer::No,
        _ => Answer::Unknown,
    }
}

fn yes_if(holds: bool) -> Answer {
    if holds { Answer::Yes } else { Answer::No }
}

fn anywhere(_: &str, _: &str) -> bool {
    true
}

/// The code that follows, past any spaces, line breaks and comments.
fn next_code(mut after: &str) -> &str {
    loop {
        after = after.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
        match after.strip_prefix('#') {
            Some(comment) => after = comment.split_once('\n').map_or("", |(_, rest)| rest),
            None => return after,
        }
    }
}

fn follows_dot(before: &str) -> bool {
    before.trim_end_matches(|c: char| c.is_whitespace() || c == '\\').ends_with('.')
}

fn precedes_quote(after: &str) -> bool {
    after.starts_with(['"', '\''])
}

fn precedes_equals(after: &str) -> bool {
    let next = next_code(after);
    next.starts_with('=') && !next.starts_with("==")
}
