//! `from module import *`, and the `__all__` that limits it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Resolver;
use crate::semantic::memo::SharedMemo;
use crate::semantic::scopes::Variable;
use crate::semantic::store::FileId;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node, Source, StatementId, StatementKind, is_word_char};

/// A star import that may bind a name.
#[derive(Clone)]
pub(in crate::semantic) struct Provider<'a> {
    statement: StatementId,
    /// The other module's variable, or `None` if we cannot see into that module.
    pub variable: Option<Rc<Variable<'a>>>,
}

pub(in crate::semantic) type ExportsByFile = SharedMemo<FileId, Arc<Exports>>;

/// What a module says in `__all__`.
#[derive(Default)]
pub(in crate::semantic) struct Exports {
    /// Every word in a string of a statement about `__all__`.
    words: FxHashSet<String>,
    is_declared: bool,
    /// It is one plain list, so that `words` is all of it.
    is_complete: bool,
}

impl Exports {
    fn of(source: &Source) -> Self {
        let mentions = source.mentions("__all__", source.all());
        let names: Vec<_> = mentions
            .into_iter()
            .filter_map(|mention| source.node_at(mention, Kind::Name))
            .collect();
        let nodes = names.iter().flat_map(|name| name.root().subtree());
        let words = nodes
            .flat_map(Node::string_tokens)
            .flat_map(|token| token.text.split(|c| !is_word_char(c)))
            .map(str::to_owned)
            .collect();
        let is_plain_list = |name: &Node| {
            let Some((_, value)) = name.root().as_assignment() else { return false };
            source[name.statement()].parent().is_none()
                && matches!(value.bare().kind(), Kind::List | Kind::Tuple)
                && value.bare().children().all(|item| item.as_text().is_some())
        };
        let is_complete = matches!(&names[..], [only] if is_plain_list(only));
        Self { words, is_declared: !names.is_empty(), is_complete }
    }

    pub fn lists(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// Whether a star import of this module may take `name`, if the module has it.
    pub fn may_give(&self, name: &str) -> bool {
        if self.is_complete {
            return self.lists(name);
        }
        self.is_declared || !name.starts_with('_')
    }
}

impl<'a> Resolver<'a> {
    pub(in crate::semantic) fn exports(&self, source: &'a Source) -> Arc<Exports> {
        let find = || Arc::new(Exports::of(source));
        self.exports.get(source, || match self.as_in_snapshot(source) {
            Some(file) => self.shared_exports.get(file.id, find),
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
        let Some(last_star) = stars.last().filter(|_| variable.is_global()) else {
            return Vec::new();
        };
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
        self.may_export(source, name).then_some(Provider { statement, variable })
    }

    /// The project's module behind a star import.
    pub(in crate::semantic) fn star_source(&self, star: Node<'a>) -> Option<&'a Source> {
        match self.module_named(star.source(), star.imported_module()?)? {
            Symbol::Module(module) => self.open(module),
            _ => None,
        }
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
            if exports.lists(name) || is_bound || may_fill_own_globals(source) {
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

/// Whether a module may bind names that its text does not show. `reflection` is more exact, but rests on this layer.
fn may_fill_own_globals(source: &Source) -> bool {
    let names = |word| {
        let mentions = source.mentions(word, source.all()).into_iter();
        mentions.filter_map(|mention| source.node_at(mention, Kind::Name))
    };
    let is_at_top = |name: Node| source[name.statement()].scope().is_none();
    names("globals").chain(names("exec")).next().is_some()
        || names("locals").chain(names("vars")).any(is_at_top)
}
