//! The project index: who reads, rebinds, patches or calls something, in any file.
//!
//! A [`Relation`](search::Relation) reads the summaries of one word, and resolves what it finds.
//! That is done once for all the files that ask about the word, and each question is then a lookup.
//! A file that holds the word and cannot be read may do anything, so it makes the answer unknown.

mod callers;
mod escapes;
mod log_records;
mod loggers;
mod members;
mod patches;
mod readers;
mod search;
mod subjects;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use callers::NameUse;

use super::memo::{Memo, SharedMemo};
use super::reflection::Reflection;
use super::resolver::Resolver;
use super::store::ProjectFile;
use super::{Answer, QualifiedName};
use crate::syntax::Source;
use subjects::Subject;

/// By the name of a relation, and a word.
pub(super) type Shared = SharedMemo<(&'static str, String), Arc<search::Table>>;

pub struct Index<'a> {
    pub(super) resolver: Rc<Resolver<'a>>,
    pub(super) reflection: Rc<Reflection<'a>>,
    tables: &'a Shared,
    /// The rows of one file. The text under analysis may differ from its file in the store.
    rows: Memo<(&'a Source, &'static str, String), Rc<FxHashSet<Subject>>>,
    rebound: Memo<usize, Answer>,
    escaped: Memo<&'a ProjectFile, Answer>,
    patched_in: Memo<(&'a Source, QualifiedName<'a>), bool>,
}

impl<'a> Index<'a> {
    pub(super) fn new(reflection: Rc<Reflection<'a>>, tables: &'a Shared) -> Self {
        Self {
            resolver: reflection.resolver.clone(),
            reflection,
            tables,
            rows: Memo::default(),
            rebound: Memo::default(),
            escaped: Memo::default(),
            patched_in: Memo::default(),
        }
    }
}
