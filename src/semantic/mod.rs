//! What a file means. Every fact is computed on first use, from the statements that mention it.

mod annotations;
mod callers;
mod classes;
mod compiled;
mod effects;
mod flow;
mod imports;
mod library;
mod liveness;
mod paths;
mod reflection;
mod types;
mod values;
mod variables;

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use callers::{CallerSearch, Callers, NameUse};
pub use compiled::DEFAULT_SKIP_DECORATORS;
pub use paths::{PathChain, PathFacts, PathOp, Segment, Step};
pub use types::Type;
pub use variables::{Home, Scope, Variable};

use crate::syntax::{Source, StatementId, Version};

/// The answer to a question about the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Unknown,
}

/// One file under analysis. Its methods are spread over this folder by subject.
pub struct Module<'a> {
    pub source: &'a Source,
    pub target: Version,
    skip_decorators: &'a [String],
    declarations: Memo<(StatementId, String), variables::Declaration>,
    variables: Memo<(Home<'a>, String), Rc<Variable<'a>>>,
    graphs: Memo<Scope, Rc<flow::Graph>>,
    reflective_scopes: OnceCell<reflection::Reflection>,
    file_facts: Memo<FileFact, bool>,
    last_star_import: OnceCell<Option<StatementId>>,
    compiled_definitions: OnceCell<rustc_hash::FxHashSet<StatementId>>,
    members: Memo<(StatementId, &'a str), Option<classes::Member<'a>>>,
    inference: RefCell<values::Inference<'a>>,
}

impl<'a> Module<'a> {
    pub fn new(source: &'a Source, target: Version, skip_decorators: &'a [String]) -> Self {
        Self {
            source,
            target,
            skip_decorators,
            declarations: Memo::default(),
            variables: Memo::default(),
            graphs: Memo::default(),
            reflective_scopes: OnceCell::new(),
            file_facts: Memo::default(),
            last_star_import: OnceCell::new(),
            compiled_definitions: OnceCell::new(),
            members: Memo::default(),
            inference: RefCell::default(),
        }
    }
}

/// A yes-or-no question about the whole file.
#[derive(PartialEq, Eq, Hash)]
enum FileFact {
    Patches(String),
    AssignsAttribute(String),
    DefinesMethod(&'static str),
    DefinesTextualNumberEnum,
    UsesKeyword(String),
    InspectsSignatures,
    UsesAsValue(String),
}

/// Remembers answers. Computing one may ask for others.
struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.0.borrow().get(&key) {
            return value.clone();
        }
        let value = compute();
        self.0.borrow_mut().entry(key).or_insert(value).clone()
    }
}
