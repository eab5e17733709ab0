//! `from module import *`, and the `__all__` that limits it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Resolver;
use crate::semantic::memo::SharedMemo;
use crate::semantic::scopes::Variable;
use crate::semantic::store::FileId;
use crate::semantic::summary::Exports;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Node, Source, StatementId, StatementKind};

/// A star import that may bind a name.
#[derive(Clone)]
pub(in crate::semantic) struct Provider<'a> {
    statement: StatementId,
    /// The other module's variable, or `None` if we cannot see into that module.
    pub variable: Option<Rc<Variable<'a>>>,
}

#[derive(Default)]
pub(in crate::semantic) struct Shared {
    exports: SharedMemo<FileId, Arc<Exports>>,
    /// Whether a star import of a file may bind a name.
    star_names: SharedMemo<(FileId, String), bool>,
}

impl<'a> Resolver<'a> {
    pub(in crate::semantic) fn exports(&self, source: &'a Source) -> Arc<Exports> {
        let find = || Arc::new(Exports::of(source));
        self.exports.get(source, || match self.stored_file(source) {
            Some(file) => self.shared.exports.get(file.id, find),
            None => find(),
        })
    }

    pub(in crate::semantic) fn star_imports(&self, source: &'a Source) -> Rc<[Node<'a>]> {
        let is_star = |&id: &StatementId| {
            source[id].kind == StatementKind::From
                && source.text()[source[id].span()].ends_with('*')
        };
        let find = || source.imports().filter(is_star).filter_map(|id| source.parse(id)).collect();
        self.star_imports.get(source, find)
    }

    /// The star imports whose value a global may hold at `place`, or by the end of its module.
    pub(in crate::semantic) fn star_providers(
        &self,
        variable: &Rc<Variable<'a>>,
        place: Option<Node<'a>>,
    ) -> Vec<Provider<'a>> {
        let stars = self.star_imports(variable.source);
        let Some(last_star) = stars.last() else { return Vec::new() };
        if !variable.is_global() {
            return Vec::new();
        }
        let overwritten_at = self.last_certain_write(variable, place).map(Node::statement);
        if overwritten_at > Some(last_star.statement()) {
            return Vec::new();
        }
        let mut providers = self.all_star_providers(variable);
        providers.retain(|provider| Some(provider.statement) > overwritten_at);
        providers
    }

    /// The star imports that may bind a global at any time.
    pub(in crate::semantic) fn all_star_providers(
        &self,
        variable: &Rc<Variable<'a>>,
    ) -> Vec<Provider<'a>> {
        let stars = self.star_imports(variable.source);
        let find =
            || stars.iter().filter_map(|&star| self.provider(star, &variable.name)).collect();
        self.providers.get(variable.clone(), find).to_vec()
    }

    pub(in crate::semantic) fn may_come_from_star(&self, name: &str, except: &str) -> bool {
        let stars = self.star_imports(self.source);
        let mut others = stars.iter().filter(|star| star.imported_module() != Some(except));
        others.any(|&star| self.provider(star, name).is_some())
    }

    fn provider(&self, star: Node<'a>, name: &str) -> Option<Provider<'a>> {
        let statement = star.statement();
        let Some(source) = self.star_source(star) else {
            // A library does not export a name such as `__file__`.
            let is_special = name.starts_with("__") && name.ends_with("__");
            return (!is_special).then_some(Provider { statement, variable: None });
        };
        // A package's submodules become its attributes as they are imported.
        if self.store.submodule(self.file_of(source), name).is_some() {
            return Some(Provider { statement, variable: None });
        }
        let variable = Some(self.scopes.member(source, None, name));
        let key = (self.file_of(source).id, name.to_owned());
        let is_exported = self.shared.star_names.get(key, || self.may_export(source, name));
        is_exported.then_some(Provider { statement, variable })
    }

    /// The project's module behind a star import.
    pub(in crate::semantic) fn star_source(&self, star: Node<'a>) -> Option<&'a Source> {
        match self.module_named(star.source(), star.imported_module()?)? {
            Symbol::Module(module) => self.open(module),
            _ => None,
        }
    }

    /// A module, and those of the project that it imports with `*`, at any remove.
    pub(in crate::semantic) fn star_closure(&self, source: &'a Source) -> Vec<&'a Source> {
        let (mut found, mut next, mut seen) = (vec![source], 0, FxHashSet::from_iter([source]));
        while let Some(&source) = found.get(next) {
            next += 1;
            let stars = self.star_imports(source);
            let further = stars.iter().filter_map(|&star| self.star_source(star));
            found.extend(further.filter(|&further| seen.insert(further)));
        }
        found
    }

    /// Whether `from source import *` may bind `name`, through any further star imports.
    fn may_export(&self, source: &'a Source, name: &str) -> bool {
        let (mut pending, mut seen) = (vec![source], FxHashSet::default());
        while let Some(source) = pending.pop() {
            let exports = self.exports(source);
            if !seen.insert(source) || !exports.may_give(name) {
                continue;
            }
            let is_bound = !self.scopes.writes(&self.scopes.member(source, None, name)).is_empty();
            if exports.lists(name) || is_bound || exports.may_fill_globals {
                return true;
            }
            for &star in self.star_imports(source).iter() {
                match self.star_source(star) {
                    Some(further) => pending.push(further),
                    None => return true,
                }
            }
        }
        false
    }
}
