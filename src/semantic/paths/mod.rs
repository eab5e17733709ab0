//! Paths: how an expression builds one, what is known about it, and what code does with it.

mod chain;
mod facts;
mod functions;
mod segment;
mod spelling;
mod templates;
mod uses;

use std::rc::Rc;

pub use chain::{PathChain, PathOp, Step};
pub use facts::PathFacts;
pub use functions::{Difference, Method, Need, Outcome, Parameter, STARTS_RELY_ON};
pub use segment::Segment;
pub use uses::{PathArgument, PathUse, is_discarded, parameters_for};

use super::Answer;
use super::effects::Effects;
use super::flow::Flow;
use super::memo::Memo;
use super::names::Names;
use super::scopes::Scopes;
use super::summary::{names_given_to, walk_back};
use super::types::{Type, Types};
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

    /// The statements that use the `os` module, or any name that this file gives to a part of it.
    pub fn statements_using_os(&self) -> Vec<StatementId> {
        let resolver = &self.names.resolver;
        let is_from_os = |name: Node<'a>| {
            resolver.imported_names(name).library_names().any(|it| it.parts().starts_with(&["os"]))
        };
        let mut candidates = Vec::new();
        walk_back(resolver.source, "os", |summary| {
            candidates.extend(summary.statements());
            // from os.path import join
            let imports = summary.statements().filter(|&id| summary.source[id].kind.is_import());
            let items = imports.filter_map(|id| summary.source.parse(id)).flat_map(Node::aliases);
            // join = os.path.join
            let parts = summary.assigned_uses().map(Node::with_attributes).flat_map(names_given_to);
            items
                .filter_map(Node::bound_name)
                .chain(parts)
                .filter(|&name| is_from_os(name))
                .collect()
        });
        let uses_os =
            |root: &Node<'a>| root.subtree().any(|it| it.is(Kind::Name) && is_from_os(it));
        let stars = resolver.star_imports(resolver.source);
        if stars.iter().any(|star| matches!(star.imported_module(), Some("os" | "os.path"))) {
            candidates = resolver.source.all().collect();
        }
        resolver.source.candidates(candidates).filter(uses_os).map(Node::statement).collect()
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

    /// Whether an expression is put into `sys.path`, or is looked for there.
    pub fn is_search_path_entry(&self, node: Node<'a>) -> bool {
        let Some(user) = node.user() else { return false };
        let list = match (user.as_method_call(), user.as_comparison()) {
            (Some((list, "append" | "insert" | "remove" | "index" | "count", _)), _) => list,
            (_, Some((_, operator, list))) if operator.ends_with("in") => list,
            _ => return false,
        };
        self.names.resolve(list).is_some_and(|found| found.name.parts() == ["sys", "path"])
    }

    /// The names by which this file has imported `pathlib` or its classes, if another may replace one.
    pub fn patched_pathlib_names(&self) -> Vec<Node<'a>> {
        let items = self.names.imports_mentioning("pathlib");
        let is_patched = |&name: &Node<'a>| {
            self.names.index.is_patched_by_name(&self.scopes.variable(name)) != Answer::No
        };
        let is_of_pathlib = |name: &Node<'a>| {
            let Some(found) = self.names.resolve(*name) else { return false };
            matches!(found.name.parts(), ["pathlib"] | ["pathlib", "Path"])
        };
        let names = items.iter().filter_map(|item| item.bound_name());
        names.filter(is_of_pathlib).filter(is_patched).collect()
    }

    /// Whether `path` may be of a subclass of `Path` that has its own `method`.
    pub fn may_override(&self, path: Node<'a>, method: &str) -> bool {
        let kinds = self.types.of(path);
        kinds.contains(Type::PATH | Type::SUBCLASS)
            && !kinds.is_unknown()
            && self.types.classes.hierarchy.is_overridden_below_path(method)
    }

    /// Whether any file of the project may put a stand-in where a library function is expected:
    /// `patch("os.remove")`, `patch("store.os")` or `patch("store.open", create=True)`.
    pub fn may_be_patched(&self, function: Node<'a>) -> bool {
        let Some(name) = self.names.library(function) else { return true };
        let index = &self.names.index;
        let is_rebound = |word: Node<'a>| {
            let variable = self.scopes.variable(word);
            let ask = || index.is_rebound_elsewhere(&variable) != Answer::No;
            self.rebound.get(variable.key(), ask)
        };
        index.is_patched_elsewhere(&name) != Answer::No
            || function.subtree().filter(|part| part.is(Kind::Name)).any(is_rebound)
    }
}
