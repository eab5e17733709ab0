//! The classes that a file can see: its own, and those that it imports from the project.

use rustc_hash::FxHashSet;

use super::Formats;
use super::library::of_whole_module;
use crate::semantic::QualifiedName;
use crate::semantic::library::{self, Overrides};
use crate::semantic::memo::SharedMemo;
use crate::semantic::resolver::Imported;
use crate::semantic::store::{FileId, ProjectFile};
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node};

const STAR: &str = "*";

/// By a module, the name that is imported from it if any, and the value of `extend-format-packages`.
pub(in crate::semantic) type Shared = SharedMemo<(FileId, Option<String>, Vec<String>), Overrides>;

impl<'a> Formats<'a> {
    pub(super) fn visible(&self) -> Overrides {
        *self.visible.get_or_init(|| {
            let source = self.resolver.source;
            let imported: Overrides =
                source.import_items().map(|item| self.of_import(item)).collect();
            imported | self.hierarchy.overrides_in(source)
        })
    }

    /// Whether the file imports from a package that is listed for its formats, or is part of one.
    pub(super) fn uses_listed_package(&self) -> bool {
        *self.uses_listed_package.get_or_init(|| {
            let modules = self.resolver.source.import_items().map(module_of);
            let mut absolute = modules.filter(|module| !module.starts_with('.'));
            self.is_in_listed_package()
                || absolute.any(|module| self.is_listed(&QualifiedName::parse(module)))
        })
    }

    pub(super) fn is_in_listed_package(&self) -> bool {
        self.is_listed(&self.resolver.name_of(self.resolver.source))
    }

    fn is_listed(&self, name: &QualifiedName) -> bool {
        library::is_in_format_package(name, self.hierarchy.format_packages)
    }

    fn of_import(&self, item: Node<'a>) -> Overrides {
        let (source, dotted) = (item.source(), module_of(item));
        let name =
            item.root().imported_module().map(|_| item.imported_label().map_or(STAR, Node::text));
        // `import shop.tools` brings `shop` with it.
        let package = match self.resolver.imported(item) {
            Some(Imported::Module(Symbol::Module(package))) => self.of_member(package, None),
            _ => Overrides::empty(),
        };
        let named = match self.resolver.module_named(source, dotted) {
            Some(Symbol::Module(module)) => self.of_member(module, name),
            Some(Symbol::Library(module)) => {
                // A script in a package finds the files beside it.
                let sibling = self.resolver.store.sibling(self.resolver.own_file(), module.parts());
                let beside = sibling.map(|it| self.of_member(it, name)).unwrap_or_default();
                let imported = self.resolver.import_path(item).unwrap_or(module);
                beside | self.of_library_import(item, &imported)
            }
            None if self.resolver.is_ambiguous(source, dotted) => Overrides::all(),
            _ => Overrides::empty(),
        };
        package | named
    }

    /// What comes with `name` from a module, or without a name with the module itself.
    fn of_member(&self, module: &'a ProjectFile, name: Option<&'a str>) -> Overrides {
        let key = (module.id, name.map(str::to_owned), self.hierarchy.format_packages.to_vec());
        self.shared.get(key, || {
            let name = match name {
                None => return self.of_module(module),
                Some(STAR) => {
                    return self.of_module(module) | self.of_libraries_behind_star(module);
                }
                Some(name) => name,
            };
            let meanings = self.resolver.meanings_of_member(&Symbol::Module(module), name);
            let known: Overrides =
                meanings.symbols.iter().map(|symbol| self.of_imported(symbol)).collect();
            if !meanings.is_open {
                return known;
            }
            // It may come from a star import of a library, or from a `__getattr__`.
            let lazy = meanings
                .aliases
                .iter()
                .map(|global| self.hierarchy.overrides_of_lazy_export(global));
            known | lazy.collect() | self.of_member(module, Some(STAR))
        })
    }

    fn of_imported(&self, symbol: &Symbol<'a>) -> Overrides {
        let variable = match symbol {
            Symbol::Module(module) => return self.of_member(module, None),
            Symbol::Library(name) => return self.of_re_export(name),
            Symbol::SomeModule => return Overrides::empty(),
            Symbol::Variable(variable) => variable,
        };
        // MODE = Mode.DEV
        let statements =
            self.resolver.scopes.writes(variable).iter().filter_map(|write| write.parent());
        let parts = statements
            .filter_map(Node::assigned_value)
            .flat_map(|value| value.subtree().take(MOST_NODES));
        let names = parts.filter(|node| matches!(node.kind(), Kind::Name | Kind::Attribute));
        let named: Overrides = names
            .map(|name| self.of_classes_among(&self.resolver.meanings(name).symbols))
            .collect();
        // A function or a class may give, or hold, any class that is defined beside it.
        named | self.hierarchy.overrides_in(variable.source)
    }

    fn of_re_export(&self, name: &QualifiedName) -> Overrides {
        self.hierarchy.overrides_of_library(name) | of_whole_module(name)
    }

    /// A star import of a module takes what that has imported too, such as its `np`.
    fn of_libraries_behind_star(&self, module: &'a ProjectFile) -> Overrides {
        let mut found = Overrides::empty();
        let Some(source) = self.resolver.open(module) else { return found };
        for source in self.resolver.star_closure(source) {
            let exports = self.resolver.exports(source);
            let is_given =
                |item: &Node| item.bound_name().is_none_or(|name| exports.may_give(name.text()));
            for item in source
                .import_items()
                .filter(|item| source[item.statement()].scope().is_none())
                .filter(is_given)
            {
                if let Some(Symbol::Library(name)) =
                    self.resolver.module_named(source, module_of(item))
                {
                    found |= self.hierarchy.overrides_of_library(&name);
                }
            }
        }
        found
    }

    /// The classes that a module defines or, as a package does, gathers from others.
    fn of_module(&self, module: &'a ProjectFile) -> Overrides {
        let mut found = Overrides::empty();
        let mut pending = Vec::from_iter(self.resolver.open(module));
        let mut seen = FxHashSet::default();
        while let Some(source) = pending.pop() {
            if !seen.insert(source) {
                continue;
            }
            found |= self.hierarchy.overrides_in(source);
            let stars = self.resolver.star_imports(source);
            pending.extend(stars.iter().filter_map(|&star| self.resolver.star_source(star)));
            let is_lazy = self.types.classes.defines_method(source, "__getattr__");
            for item in source
                .import_items()
                .filter(|item| is_lazy || source[item.statement()].scope().is_none())
            {
                let Some(Imported::Member(from, name)) = self.resolver.imported(item) else {
                    continue;
                };
                let meanings = self.resolver.meanings_of_member(&from, name);
                found |= self.of_classes_among(&meanings.symbols);
                // from . import enums
                if let [Symbol::Module(submodule)] = meanings.symbols[..]
                    && from == Symbol::Module(self.resolver.file_of(source))
                    && let Some(inner) = self.resolver.open(submodule)
                {
                    found |= self.hierarchy.overrides_in(inner);
                    pending.extend(submodule.is_package().then_some(inner));
                }
            }
        }
        found
    }

    fn of_classes_among(&self, symbols: &[Symbol<'a>]) -> Overrides {
        let headers = self.resolver.writes_of(symbols).into_iter().map(Node::root);
        let classes = headers.filter(|header| header.is(Kind::Class));
        let in_library = symbols.iter().filter_map(Symbol::as_library).map(library::overrides);
        classes.map(|class| self.hierarchy.overrides_of(class)).chain(in_library).collect()
    }
}

/// Only the start of a large value is read for the classes that it names.
const MOST_NODES: usize = 200;

/// The `a.b` of `import a.b` and of `from a.b import c`.
fn module_of(item: Node<'_>) -> &str {
    item.root().imported_module().or(item.imported_label().map(Node::text)).unwrap_or_default()
}
