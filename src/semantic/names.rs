//! What a name or an attribute is certain to stand for, once patches and star imports are allowed for.

use std::rc::Rc;

use super::Answer;
use super::QualifiedName;
use super::index::Index;
use super::memo::Memo;
use super::resolver::Resolver;
use super::scopes::Scopes;
use super::store::Found;
use super::summary::{statements_naming, uses_of};
use super::symbol::{Meanings, Symbol};
use crate::syntax::{Kind, Node, StatementId, StatementKind};

/// The library name that an expression most likely is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved<'a> {
    pub name: QualifiedName<'a>,
    /// False if a star import or a patch in its file may have replaced it.
    pub is_certain: bool,
}

pub struct Names<'a> {
    pub(super) scopes: Rc<Scopes<'a>>,
    pub(super) resolver: Rc<Resolver<'a>>,
    pub(super) index: Rc<Index<'a>>,
    imports_by_word: Memo<String, Rc<[Node<'a>]>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(index: Rc<Index<'a>>) -> Self {
        let resolver = index.resolver.clone();
        Self { scopes: resolver.scopes.clone(), resolver, index, imports_by_word: Memo::default() }
    }

    pub fn resolve(&self, node: Node<'a>) -> Option<Resolved<'a>> {
        if !matches!(node.bare().kind(), Kind::Name | Kind::Attribute) {
            return None;
        }
        self.likely_library(&self.resolver.meanings(node), node)
    }

    /// The library name that `node` is certain to be.
    pub fn library(&self, node: Node<'a>) -> Option<QualifiedName<'a>> {
        self.resolve(node).filter(|found| found.is_certain).map(|found| found.name)
    }

    /// The builtin that `node` is certain to be.
    pub fn builtin(&self, node: Node<'a>) -> Option<&'a str> {
        self.library(node)?.as_builtin()
    }

    /// Whether `node` may be the builtin `name`, by that name or another.
    pub fn may_be_builtin(&self, node: Node<'a>, name: &str) -> bool {
        self.resolver.last_words(node).contains(&name)
    }

    /// What `name` would stand for if a fix wrote it at `place`.
    pub fn resolve_spelling(&self, name: &str, place: Node<'a>) -> Option<Resolved<'a>> {
        self.likely_library(&self.resolver.meanings_of_spelling(name, place), place)
    }

    /// Whether a fix may write the builtin `name` at `place`.
    pub fn has_builtin(&self, name: &str, place: Node<'a>) -> bool {
        let found = self.resolve_spelling(name, place);
        found.is_some_and(|found| found.is_certain && found.name.as_builtin() == Some(name))
    }

    /// Whether an `except` or a `with` around `node` names the builtin `exception`.
    pub fn is_ready_for(&self, exception: &str, node: Node<'a>) -> bool {
        let (source, statement) = (node.source(), node.statement());
        let managers =
            source.enclosing(statement).filter(|&id| source[id].kind == StatementKind::With);
        let headers =
            source.handlers_around(statement).chain(managers.filter_map(|id| source.parse(id)));
        let mut names = headers.flat_map(Node::subtree).filter(|node| node.is(Kind::Name));
        names.any(|name| self.builtin(name) == Some(exception))
    }

    /// Whether a star import of this file may bind `name`, apart from one of the module `except`.
    pub fn may_come_from_star(&self, name: &str, except: &str) -> bool {
        self.resolver.may_come_from_star(name, except)
    }

    fn likely_library(&self, meanings: &Meanings<'a>, place: Node<'a>) -> Option<Resolved<'a>> {
        let [Symbol::Library(name)] = &meanings.symbols[..] else { return None };
        let is_certain = !meanings.is_open && !self.index.is_patched_in(place.source(), name);
        Some(Resolved { name: name.clone(), is_certain })
    }

    /// The one thing that `node` is, read as if it stood at `place`. It says nothing of rebinding
    /// from other files, for which see [`Self::is_stable`].
    pub(super) fn symbol_at(&self, node: Node<'a>, place: Node<'a>) -> Option<Symbol<'a>> {
        if node.source() == place.source() {
            let meanings = self.resolver.meanings(node);
            return self.certain(&meanings, place);
        }
        self.certain(&self.resolver.meanings_at(node, place), place)
    }

    fn certain(&self, meanings: &Meanings<'a>, place: Node<'a>) -> Option<Symbol<'a>> {
        match meanings.only()? {
            Symbol::Library(name) if self.index.is_patched_in(place.source(), name) => None,
            symbol => Some(symbol.clone()),
        }
    }

    /// The header of the one `def` or `class` that `node` is, read as if it stood at `place`.
    pub(super) fn definition_at(&self, node: Node<'a>, place: Node<'a>) -> Option<Node<'a>> {
        let Symbol::Variable(variable) = self.symbol_at(node, place)? else { return None };
        let [write] = self.scopes.writes(&variable) else { return None };
        let header = write.parent()?;
        header.is_definition().then_some(header)
    }

    pub(super) fn definition(&self, node: Node<'a>) -> Option<Node<'a>> {
        self.definition_at(node, node)
    }

    /// Whether no file rebinds any of the variables that `node` is resolved through.
    pub(super) fn is_stable(&self, node: Node<'a>) -> bool {
        let meanings = self.resolver.meanings(node);
        meanings.aliases.iter().all(|alias| self.index.is_rebound_elsewhere(alias) == Answer::No)
    }

    /// Whether another file may put a mock behind `node` by the time that a function reads it, as
    /// `patch("clock.time")` and `patch("time.time")` do. What runs on import comes before any patch.
    pub fn may_be_mocked(&self, node: Node<'a>) -> bool {
        if !node.source().is_in_function(node.statement()) {
            return false;
        }
        let library = self.library(node);
        // Asking about every `len` would make every file search the project.
        if library.as_ref().is_some_and(|name| name.as_builtin().is_some()) {
            return false;
        }
        let is_patched = |name: Node<'a>| {
            self.index.is_patched_by_name(&self.scopes.variable(name)) != Answer::No
        };
        node.subtree().find(|part| part.is(Kind::Name)).is_some_and(is_patched)
            || library.is_some_and(|name| self.index.is_patched_elsewhere(&name) != Answer::No)
    }

    /// Whether importing `module` here gives the library's, and no file of the project.
    pub fn is_library_module(&self, module: &str) -> bool {
        let file = self.resolver.own_file();
        let top = module.split('.').next().unwrap_or_default();
        matches!(self.resolver.store.top_module(file, top), Found::Outside)
    }

    /// Whether a call marks text for translation. The tools that extract it go by the spelling, so
    /// that counts as well as what was imported.
    pub fn is_gettext_call(&self, call: Node<'a>) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        if self.resolver.last_words(function).into_iter().any(is_gettext_name) {
            return true;
        }
        // Following a name may open other files, and only a literal can be extracted.
        let is_text = |node: Node| {
            node.subtree()
                .find(|it| !matches!(it.kind(), Kind::Binary | Kind::Parenthesized))
                .is_some_and(|it| it.is(Kind::String))
        };
        if !arguments.first().copied().is_some_and(is_text) {
            return false;
        }
        // translate = catalog.gettext
        self.resolver.sources(function, |_| Vec::new()).into_iter().any(|origin| {
            let meanings = self.resolver.meanings(origin);
            let imported = meanings.library_names().filter_map(|name| name.parts().last().copied());
            imported.chain(origin.last_word()).any(is_gettext_name)
        })
    }

    /// The library name of a decorator, with or without arguments.
    pub fn decorator(&self, decorator: Node<'a>) -> Option<QualifiedName<'a>> {
        self.library(decorator.as_call().map_or(decorator, |(function, _)| function))
    }

    /// The statements that may use the library name `word`, under it or under an alias.
    pub fn statements_naming(&self, word: &str) -> Vec<StatementId> {
        statements_naming(self.resolver.source, word)
    }

    /// The names and attributes that may be the library name `word`, under it or under an alias.
    pub fn uses_of(&self, word: &str) -> Vec<Node<'a>> {
        uses_of(self.resolver.source, word)
    }

    /// The items of all the imports that hold `word`, in order.
    pub fn imports_mentioning(&self, word: &str) -> Rc<[Node<'a>]> {
        self.imports_by_word.get(word.to_owned(), || {
            let source = self.resolver.source;
            let mentions = source.mentions(word, source.all());
            let mut statements: Vec<_> = mentions.iter().map(|mention| mention.statement).collect();
            statements.retain(|&id| source[id].kind.is_import());
            statements.dedup();
            let imports = statements.into_iter().filter_map(|id| source.parse(id));
            imports.flat_map(Node::aliases).collect()
        })
    }
}

/// The usual keywords of extractors, with those of Sphinx and OpenStack.
fn is_gettext_name(word: &str) -> bool {
    matches!(word, "_" | "__" | "N_" | "_n" | "_LC" | "_LE" | "_LI" | "_LW")
        || word.contains("gettext")
}
