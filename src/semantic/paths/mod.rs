//! Paths: how an expression builds one, what is known about it, and what code does with it.

mod chain;
mod facts;
mod functions;
mod spelling;
mod uses;

use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use chain::{PathChain, PathOp, Segment, Step};
pub use facts::PathFacts;
pub use functions::{Difference, Method, Need, Outcome, Parameter};
pub use uses::{PathArgument, PathUse, is_discarded, parameters_for};

use super::Answer;
use super::effects::Effects;
use super::flow::Flow;
use super::memo::Memo;
use super::names::Names;
use super::scopes::Scopes;
use super::types::Types;
use crate::syntax::{Kind, Node, StatementId, Version};

pub struct Paths<'a> {
    scopes: Rc<Scopes<'a>>,
    names: Rc<Names<'a>>,
    flow: Rc<Flow<'a>>,
    types: Rc<Types<'a>>,
    effects: Rc<Effects<'a>>,
    target: Version,
    /// By the key of a variable that a library function is reached through.
    rebound: Memo<usize, bool>,
    /// By the key of a variable that holds a file object.
    shows_file_name: Memo<usize, bool>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(effects: Rc<Effects<'a>>, target: Version) -> Self {
        let types = effects.types.clone();
        let (scopes, names, flow) = (types.scopes.clone(), types.names.clone(), types.flow.clone());
        let (rebound, shows_file_name) = (Memo::default(), Memo::default());
        Self { scopes, names, flow, types, effects, target, rebound, shows_file_name }
    }

    /// The statements that may use the `os` module, or any name that stands for a part of it.
    pub fn statements_using_os(&self) -> Vec<StatementId> {
        let (mut pending, mut words) = (vec!["os"], FxHashSet::default());
        let mut statements = FxHashSet::default();
        while let Some(word) = pending.pop() {
            if !words.insert(word) {
                continue;
            }
            for id in self.names.statements_naming(word) {
                if statements.insert(id) {
                    pending.extend(self.names_given_to_os(id));
                }
            }
        }
        statements.into_iter().collect()
    }

    /// The names that `from os import path` or `join = os.path.join` binds.
    fn names_given_to_os(&self, id: StatementId) -> Vec<&'a str> {
        let source = self.names.resolver.source;
        let may_bind =
            source[id].kind.is_import() || source[id].targets_end() > source[id].span().start;
        if !may_bind {
            return Vec::new();
        }
        let is_from_os = |node: Node<'a>| {
            self.names.resolve(node).is_some_and(|found| found.name.parts().starts_with(&["os"]))
        };
        let Some(statement) = source.parse(id) else { return Vec::new() };
        if !statement.is(Kind::Import) && !statement.assigned_value().is_some_and(is_from_os) {
            return Vec::new();
        }
        let bound =
            statement.subtree().filter(|node| node.is(Kind::Name) && node.access().writes());
        bound.map(Node::text).collect()
    }

    /// Whether an expression is `os.getcwd()`.
    pub fn is_working_directory(&self, node: Node<'a>) -> bool {
        let Some((function, arguments)) = node.as_call() else { return false };
        arguments.is_empty()
            && self
                .names
                .resolve(function)
                .is_some_and(|found| found.name.parts() == ["os", "getcwd"])
    }

    /// Whether any file of the project may put a stand-in where a library function is expected:
    /// `patch("os.remove")`, `patch("store.os")` or `patch("store.open", create=True)`.
    pub fn may_be_patched(&self, function: Node<'a>) -> bool {
        let Some(name) = self.names.library(function) else { return true };
        let references = &self.names.references;
        let is_rebound = |word: Node<'a>| {
            let variable = self.scopes.variable(word);
            let ask = || references.is_rebound_elsewhere(&variable) != Answer::No;
            self.rebound.get(variable.key(), ask)
        };
        references.is_patched_elsewhere(&name) != Answer::No
            || function.subtree().filter(|part| part.is(Kind::Name)).any(is_rebound)
    }
}
