//! Reverse facts: who reads, rebinds, patches or calls something, anywhere in the project.
//!
//! They share one search. Words nominate files and places, and the resolver decides. A file that is
//! nominated and cannot be read may do anything, so it makes the answer unknown.

mod callers;
mod context;
mod escapes;
mod handles;
mod members;
mod modules;
mod patches;
mod readers;
mod search;
mod trails;
mod tuples;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

pub use callers::NameUse;
pub(super) use search::{Search, Sieve};

use super::Answer;
use super::memo::{Memo, SharedMemo};
use super::reflection::Reflection;
use super::resolver::Resolver;
use super::store::{FileId, ProjectFile};
use crate::syntax::{Mention, Source};
use search::{Nominated, Nominee, SearchKey, Witnesses};

/// A question that is put to every file. The answers belong to the snapshot, so all threads share them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Use(NameUse),
    Patches(Owner<FileId, String>, String),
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

#[derive(Default)]
pub struct SharedFacts {
    searches: SharedMemo<SearchKey, Arc<[Nominee]>>,
    witnesses: SharedMemo<Question, Witnesses>,
    /// By a word that modules go by.
    trails: SharedMemo<String, Arc<escapes::Trails>>,
    hands_itself_out: SharedMemo<FileId, bool>,
    tuple_classes: OnceLock<tuples::TupleClasses>,
}

pub struct References<'a> {
    shared: &'a SharedFacts,
    pub(super) resolver: Rc<Resolver<'a>>,
    pub(super) reflection: Rc<Reflection<'a>>,
    /// These count the text under analysis, which may differ from its file in the snapshot.
    answers: Memo<Question, Answer>,
    rebound: Memo<usize, Answer>,
    /// By the name of a sieve, and a word.
    own_mentions: Memo<(&'static str, String), Rc<[Mention]>>,
    own_tuple_classes: OnceCell<tuples::TupleClasses>,
    escaped: Memo<&'a ProjectFile, Answer>,
    patched_here: Memo<(&'a Source, super::QualifiedName<'a>), bool>,
}

impl<'a> References<'a> {
    pub(super) fn new(reflection: Rc<Reflection<'a>>, shared: &'a SharedFacts) -> Self {
        Self {
            shared,
            resolver: reflection.resolver.clone(),
            reflection,
            answers: Memo::default(),
            rebound: Memo::default(),
            own_mentions: Memo::default(),
            own_tuple_classes: OnceCell::new(),
            escaped: Memo::default(),
            patched_here: Memo::default(),
        }
    }

    fn own_file(&self) -> &'a ProjectFile {
        self.resolver.own_file()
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
