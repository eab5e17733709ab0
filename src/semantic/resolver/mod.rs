//! The walk forwards: it follows a name through aliases and imports to all that it may stand for.
//!
//! This reads the code as it is written. `names` adds what patches and other files may have changed.

mod imports;
mod sources;
mod stars;

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use imports::Imported;
pub(super) use stars::Shared;

use super::QualifiedName;
use super::library::is_builtin;
use super::memo::Memo;
use super::scopes::{Scopes, Variable};
use super::store::{FileStore, ProjectFile};
use super::summary::Exports;
use super::symbol::{Meanings, Symbol};
use crate::syntax::{Access, Kind, Node, Source};

/// One question may pass this many variables and dots. Past that, its answer is open.
const MOST_STEPS: usize = 64;
/// A variable with more writes than this is a value, and no alias.
const MOST_WRITES_OF_ALIAS: usize = 16;

/// The state of one question, so that its answer depends on no other.
struct Search<'a> {
    steps_left: usize,
    /// The variables that are being followed.
    path: Vec<Rc<Variable<'a>>>,
    /// An import counts as the dotted name that it spells, and no other file is opened.
    stops_at_imports: bool,
}

impl Search<'_> {
    fn new() -> Self {
        Self { steps_left: MOST_STEPS, path: Vec::new(), stops_at_imports: false }
    }

    fn take_step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }
}

pub struct Resolver<'a> {
    /// The text under analysis.
    pub source: &'a Source,
    pub scopes: Rc<Scopes<'a>>,
    pub store: &'a FileStore,
    shared: &'a Shared,
    /// The path of the text under analysis, and its file.
    path: &'a Path,
    own: OnceCell<&'a ProjectFile>,
    /// The file behind each other source that has been opened.
    files: RefCell<FxHashMap<&'a Source, &'a ProjectFile>>,
    meanings: Memo<Node<'a>, Rc<Meanings<'a>>>,
    /// By the file that imports them, and their spelling there.
    modules: Memo<(&'a Source, &'a str), Option<Symbol<'a>>>,
    top_modules: Memo<(&'a ProjectFile, &'a str), Option<Symbol<'a>>>,
    submodules: Memo<(&'a ProjectFile, &'a str), Option<&'a ProjectFile>>,
    /// The other names that a file gives to `import_module` and its like.
    importer_aliases: Memo<&'a Source, Rc<[(&'a str, &'static str)]>>,
    star_imports: Memo<&'a Source, Rc<[Node<'a>]>>,
    providers: Memo<Rc<Variable<'a>>, Rc<[stars::Provider<'a>]>>,
    exports: Memo<&'a Source, Arc<Exports>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        source: &'a Source,
        path: &'a Path,
        store: &'a FileStore,
        shared: &'a Shared,
        scopes: Rc<Scopes<'a>>,
    ) -> Self {
        Self {
            source,
            scopes,
            store,
            shared,
            path,
            own: OnceCell::new(),
            files: RefCell::default(),
            meanings: Memo::default(),
            modules: Memo::default(),
            top_modules: Memo::default(),
            submodules: Memo::default(),
            importer_aliases: Memo::default(),
            star_imports: Memo::default(),
            providers: Memo::default(),
            exports: Memo::default(),
        }
    }

    /// The file that the text under analysis stands in for.
    pub fn own_file(&self) -> &'a ProjectFile {
        self.own.get_or_init(|| self.store.locate(self.path))
    }

    pub fn file_of(&self, source: &'a Source) -> &'a ProjectFile {
        self.stored_file(source).unwrap_or_else(|| self.own_file())
    }

    /// The file behind a source that came from the snapshot. What is known of such a source holds for
    /// all threads, and what is known of the text under analysis does not.
    pub fn stored_file(&self, source: &'a Source) -> Option<&'a ProjectFile> {
        self.files.borrow().get(source).copied()
    }

    /// A file as the store has it. If it cannot be read, the user is told that an answer lacks it.
    pub fn open(&self, file: &'a ProjectFile) -> Option<&'a Source> {
        let source = self.open_if_readable(file);
        if source.is_none() {
            self.store.miss(file);
        }
        source
    }

    pub fn open_if_readable(&self, file: &'a ProjectFile) -> Option<&'a Source> {
        let source = self.store.source(file)?;
        self.files.borrow_mut().insert(source, file);
        Some(source)
    }

    pub(super) fn submodule(
        &self,
        package: &'a ProjectFile,
        name: &'a str,
    ) -> Option<&'a ProjectFile> {
        self.submodules.get((package, name), || self.store.submodule(package, name))
    }

    /// What a name, an attribute or a call that imports a module may stand for.
    pub(super) fn meanings(&self, node: Node<'a>) -> Rc<Meanings<'a>> {
        self.meanings.get(node, || Rc::new(self.meanings_at(node, node)))
    }

    /// Like [`Self::meanings`], for an expression that is read as if it stood at `place`.
    pub(super) fn meanings_at(&self, node: Node<'a>, place: Node<'a>) -> Meanings<'a> {
        self.of_expression(node, place, &mut Search::new())
    }

    /// The dotted names under which `node` may have been imported or defined, whatever they lead to.
    pub(super) fn imported_names(&self, node: Node<'a>) -> Meanings<'a> {
        self.of_expression(node, node, &mut Search { stops_at_imports: true, ..Search::new() })
    }

    /// The last word of each of those, and the last word of `node` itself.
    pub(super) fn last_words(&self, node: Node<'a>) -> Vec<&'a str> {
        let imported = self.imported_names(node);
        let words = imported.library_names().filter_map(|name| name.parts().last().copied());
        words.chain(node.last_word()).collect()
    }

    /// What `name` would stand for at `place`.
    pub(super) fn meanings_of_spelling(&self, name: &str, place: Node<'a>) -> Meanings<'a> {
        let variable = self.scopes.lookup(name, place);
        self.of_variable(&variable, Some(place), &mut Search::new())
    }

    /// What `owner.name` may stand for.
    pub(super) fn meanings_of_member(&self, owner: &Symbol<'a>, name: &'a str) -> Meanings<'a> {
        self.of_member(owner, name, &mut Search::new())
    }

    fn of_expression(
        &self,
        node: Node<'a>,
        place: Node<'a>,
        search: &mut Search<'a>,
    ) -> Meanings<'a> {
        let node = node.bare();
        if !search.take_step() {
            return Meanings::unknown();
        }
        if node.is(Kind::Name) {
            let variable = if node.source() == place.source() {
                self.scopes.variable(node)
            } else {
                self.scopes.lookup(node.text(), place)
            };
            if search.stops_at_imports
                && variable.is_global()
                && self.scopes.writes(&variable).is_empty()
            {
                let names = self.names_of_unbound(node.text(), variable.source);
                let symbols = names.into_iter().map(Symbol::Library).collect();
                return Meanings { symbols, ..Meanings::default() };
            }
            return self.of_variable(&variable, Some(place), search);
        }
        let Some((object, name)) = node.as_attribute() else {
            return self.of_dynamic_import(node, search).unwrap_or_else(Meanings::unknown);
        };
        let owners = self.of_expression(object, place, search);
        let mut found = Meanings { symbols: Vec::new(), ..owners };
        for owner in &owners.symbols {
            found.add(self.of_member(owner, name, search));
        }
        found
    }

    fn of_member(
        &self,
        owner: &Symbol<'a>,
        name: &'a str,
        search: &mut Search<'a>,
    ) -> Meanings<'a> {
        let module = match owner {
            Symbol::Library(path) => return Meanings::of(Symbol::Library(path.clone().with(name))),
            Symbol::Module(module) => *module,
            Symbol::SomeModule | Symbol::Variable(_) => return Meanings::unknown(),
        };
        let submodule = self.submodule(module, name).map(Symbol::Module);
        let Some(source) = self.open(module) else {
            return submodule.map_or_else(Meanings::unknown, Meanings::of);
        };
        let variable = self.scopes.member(source, None, name);
        // In a package's `__init__.py`, `from . import tools` finds the submodule and not itself.
        let is_unbound =
            self.scopes.writes(&variable).is_empty() || search.path.contains(&variable);
        match submodule {
            Some(submodule) if is_unbound => Meanings::of(submodule),
            _ => self.of_variable(&variable, None, search),
        }
    }

    /// `place` is where the variable is read, or `None` if another module reads it.
    fn of_variable(
        &self,
        variable: &Rc<Variable<'a>>,
        place: Option<Node<'a>>,
        search: &mut Search<'a>,
    ) -> Meanings<'a> {
        if search.path.contains(variable) || !search.take_step() {
            return Meanings::unknown();
        }
        let writes = self.scopes.writes(variable);
        let mut found = Meanings { aliases: vec![variable.clone()], ..Meanings::default() };
        search.path.push(variable.clone());
        if writes.len() > MOST_WRITES_OF_ALIAS {
            found.add(Meanings::of(Symbol::Variable(variable.clone())));
        } else {
            for &write in writes.iter().filter(|write| write.access() != Access::Delete) {
                let itself = || Meanings::of(Symbol::Variable(variable.clone()));
                found.add(self.of_alias(write, search).unwrap_or_else(itself));
            }
        }
        found.add(self.of_fallbacks(variable, place, search));
        search.path.pop();
        found.is_open |= found.symbols.is_empty();
        found
    }

    /// What an import or an `alias = dotted.name` binds. `None` for any other write.
    fn of_alias(&self, write: Node<'a>, search: &mut Search<'a>) -> Option<Meanings<'a>> {
        let statement = write.parent()?;
        if search.stops_at_imports
            && let Some(name) = self.name_bound_by(statement)
        {
            return Some(Meanings::of(Symbol::Library(name)));
        }
        if statement.is(Kind::Alias) {
            return Some(match self.imported(statement) {
                Some(Imported::Module(module)) => Meanings::of(module),
                Some(Imported::Member(module, name)) => self.of_member(&module, name, search),
                None => Meanings::unknown(),
            });
        }
        if statement.is(Kind::AugmentedAssign) {
            return None;
        }
        let value = statement.assigned_value()?.bare();
        if !matches!(value.kind(), Kind::Name | Kind::Attribute) {
            return self.of_dynamic_import(value, search);
        }
        let found = self.of_expression(value, value, search);
        (!found.symbols.is_empty()).then_some(found)
    }

    /// What a variable may be where none of its own writes holds: a star import's, or a builtin.
    fn of_fallbacks(
        &self,
        variable: &Rc<Variable<'a>>,
        place: Option<Node<'a>>,
        search: &mut Search<'a>,
    ) -> Meanings<'a> {
        let mut found = Meanings::default();
        if variable.is_in_class_body() && !self.is_bound_at(variable, place) {
            let global = self.scopes.member(variable.source, None, &variable.name);
            if !self.scopes.writes(&global).is_empty() || is_builtin(&variable.name).is_some() {
                found.add(self.of_variable(&global, place, search));
            }
        }
        if !variable.is_global() || search.stops_at_imports {
            return found;
        }
        for provider in self.star_providers(variable, place) {
            found.add(match provider.variable {
                Some(theirs) => self.of_variable(&theirs, None, search),
                None => Meanings::unknown(),
            });
        }
        if let Some(name) = self.builtin_behind(variable, place) {
            found.add(Meanings::of(Symbol::Library(QualifiedName::new(&["builtins", name]))));
            found
                .symbols
                .extend(self.submodule_over_builtin(variable.source, name).map(Symbol::Module));
        }
        found
    }

    /// In `commands/__init__.py`, `list` is the module `commands/list.py` once that has been imported.
    fn submodule_over_builtin(
        &self,
        source: &'a Source,
        name: &'static str,
    ) -> Option<&'a ProjectFile> {
        if source == self.source && !self.path.ends_with("__init__.py") {
            return None;
        }
        self.submodule(self.file_of(source), name)
    }

    /// The builtin that a global falls back on, if it may be unbound where it is read:
    ///
    /// ```python
    /// if sys.version_info < (3,):
    ///     round = int
    /// round(2.5)
    /// ```
    pub(super) fn builtin_behind(
        &self,
        variable: &Variable<'a>,
        place: Option<Node<'a>>,
    ) -> Option<&'static str> {
        let name = is_builtin(&variable.name)?;
        let may_be_seen = variable.is_global() && place.is_some();
        (may_be_seen && !self.is_bound_at(variable, place)).then_some(name)
    }

    fn is_bound_at(&self, variable: &Variable<'a>, place: Option<Node<'a>>) -> bool {
        self.last_certain_write(variable, place).is_some()
    }

    /// The last write that is certain to have run at `place`, or by the end of the module.
    fn last_certain_write(
        &self,
        variable: &Variable<'a>,
        place: Option<Node<'a>>,
    ) -> Option<Node<'a>> {
        let writes = self.scopes.writes(variable);
        if writes.len() > MOST_WRITES_OF_ALIAS * MOST_STEPS
            || writes.iter().any(|write| write.access() == Access::Delete)
        {
            return None;
        }
        let source = variable.source;
        let is_certain = |write: &Node<'a>| {
            let id = write.statement();
            // The target of a `for`, `with` or `except` is bound only inside its block.
            let binds_in_block = source[id].kind.is_header() && !write.root().is_definition();
            match place {
                _ if write.access() == Access::MaybeWrite => false,
                Some(place) if binds_in_block => {
                    source.inside(Some(id)).contains(&place.statement())
                }
                Some(place) => self.scopes.has_run_before(*write, place),
                None => !binds_in_block && source[id].parent().is_none(),
            }
        };
        writes.iter().copied().rfind(is_certain)
    }
}
