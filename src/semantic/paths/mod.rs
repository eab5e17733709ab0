//! Paths: how an expression builds one, what is known about it, and what code does with it.

mod chain;
mod facts;
mod functions;
mod shape;
mod uses;

use std::rc::Rc;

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

    /// The statements that may use the `os` module, or a name that is imported from it.
    pub fn statements_using_os(&self) -> Vec<StatementId> {
        let source = self.names.resolver.source;
        let mut statements = self.names.statements_naming("os");
        let mut imports = statements.clone();
        imports.retain(|&id| source[id].kind.is_import());
        imports.dedup();
        let aliases = imports.into_iter().filter_map(|id| source.parse(id)).flat_map(Node::aliases);
        let mut words: Vec<_> = aliases.filter_map(Node::bound_name).map(Node::text).collect();
        words.sort_unstable();
        words.dedup();
        for word in words.into_iter().filter(|&word| word != "os") {
            statements.extend(self.names.statements_naming(word));
        }
        statements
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
