//! The odd types that a file can see: in itself, and in what it imports from the project.

use rustc_hash::FxHashSet;

use super::library::of_library_name;
use super::{DEFAULT_FORMAT_PACKAGES, Formats, OddTypes, Sighted};
use crate::semantic::QualifiedName;
use crate::semantic::references::{Search, Sieve};
use crate::semantic::resolver::Imported;
use crate::semantic::store::ProjectFile;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node, Source, StatementKind};

const TEXT_CLASSES: Sieve = Sieve::of_text("text classes", may_derive_from_str);

impl<'a> Formats<'a> {
    pub(super) fn in_sight(&self) -> OddTypes {
        *self.in_sight.get_or_init(|| {
            let source = self.resolver.source;
            let own = self.of_own_classes(source) | self.of_library_names(source);
            imports(source).fold(own, |odd, alias| odd | self.of_import(alias))
        })
    }

    /// The odd subclasses of `str` anywhere in the project. A caller may pass one where `str` is asked for.
    pub(super) fn text_in_project(&self) -> OddTypes {
        let project = self.resolver.store;
        self.shared.get(Sighted::WholeProject, || {
            let searches = [Search::new(&Sieve::ALL, "Enum"), Search::new(&TEXT_CLASSES, "class")];
            let nominees =
                searches.map(|search| self.types.names.references.nominees(search.beside("str")));
            let files = nominees.iter().flat_map(|all| all.iter()).map(|nominee| nominee.file);
            let readable =
                files.map(|file| &project[file]).filter(|file| project.source(file).is_some());
            let sources = readable.filter_map(|file| self.resolver.open(file));
            sources.fold(OddTypes::empty(), |odd, source| odd | self.of_own_classes(source))
        })
    }

    pub(super) fn uses_listed_package(&self) -> bool {
        *self.uses_listed_package.get_or_init(|| {
            let is_listed = |name: &QualifiedName| {
                let is_in = |package: &String| {
                    name.parts().starts_with(QualifiedName::parse(package).parts())
                };
                name.parts().first().is_some_and(|top| DEFAULT_FORMAT_PACKAGES.contains(top))
                    || self.dialect.format_packages.iter().any(is_in)
            };
            let imported = |alias: Node<'a>| {
                let dotted =
                    alias.root().imported_module().or(alias.imported_label().map(Node::text))?;
                (!dotted.starts_with('.')).then(|| QualifiedName::parse(dotted))
            };
            imports(self.resolver.source).filter_map(imported).any(|name| is_listed(&name))
                || is_listed(&self.resolver.name_of(self.resolver.source))
        })
    }

    fn of_import(&self, alias: Node<'a>) -> OddTypes {
        let source = alias.source();
        let label = alias.imported_label().map(Node::text);
        let (dotted, name) = match alias.root().imported_module() {
            Some(from) => (from, label),
            None => (label.unwrap_or_default(), None),
        };
        // `import shop.tools` brings `shop` into sight too.
        let package = match self.resolver.imported(alias) {
            Some(Imported::Module(Symbol::Module(package))) => self.of_member(package, None),
            _ => OddTypes::empty(),
        };
        match self.resolver.module_named(source, dotted) {
            Some(Symbol::Module(module)) => package | self.of_member(module, name),
            Some(Symbol::Library(name)) if name.parts().first() == Some(&"markupsafe") => {
                OddTypes::ODD_TEXT
            }
            None if self.resolver.is_ambiguous(source, dotted) => OddTypes::all(),
            _ => package,
        }
    }

    /// What importing `name` from a module brings into sight, or without a name the module itself.
    fn of_member(&self, module: &'a ProjectFile, name: Option<&'a str>) -> OddTypes {
        let Some(name) = name else {
            return self.shared.get(Sighted::Module(module.id), || self.of_module(module));
        };
        self.shared.get(Sighted::Member(module.id, name.to_owned()), || {
            let meanings = self.resolver.meanings_of_member(&Symbol::Module(module), name);
            let known = meanings
                .symbols
                .iter()
                .fold(OddTypes::empty(), |odd, symbol| odd | self.of_imported(symbol));
            // A package may find its names at run time, with a `__getattr__`.
            if meanings.is_open { known | self.of_member(module, None) } else { known }
        })
    }

    fn of_imported(&self, symbol: &Symbol<'a>) -> OddTypes {
        let Symbol::Variable(variable) = symbol else {
            return match symbol {
                Symbol::Module(module) => self.of_member(module, None),
                Symbol::Library(name) => of_library_name(name),
                _ => OddTypes::empty(),
            };
        };
        // A function or a class may give, or hold, any class that is defined beside it.
        let beside = self.of_own_classes(variable.source);
        let statements =
            self.resolver.scopes.writes(variable).iter().filter_map(|write| write.parent());
        // MODE = Mode.DEV
        let names = statements
            .filter_map(Node::assigned_value)
            .flat_map(|value| value.subtree().take(MOST_NODES));
        let named = names.filter(|node| matches!(node.kind(), Kind::Name | Kind::Attribute));
        named.fold(beside, |odd, node| {
            odd | self.of_classes_among(&self.resolver.meanings(node).symbols)
        })
    }

    /// The classes that a module defines or, as a package does, gathers from others.
    fn of_module(&self, module: &'a ProjectFile) -> OddTypes {
        let mut odd = OddTypes::empty();
        let mut pending = Vec::from_iter(self.resolver.open(module));
        let mut seen = FxHashSet::default();
        while let Some(source) = pending.pop() {
            if !seen.insert(source) {
                continue;
            }
            odd |= self.of_own_classes(source);
            let stars = self.resolver.star_imports(source);
            pending.extend(stars.iter().filter_map(|&star| self.resolver.star_source(star)));
            let is_lazy = self.types.classes.defines_method(source, "__getattr__");
            for alias in imports(source)
                .filter(|alias| is_lazy || source[alias.statement()].scope().is_none())
            {
                let Some(Imported::Member(from, name)) = self.resolver.imported(alias) else {
                    continue;
                };
                let meanings = self.resolver.meanings_of_member(&from, name);
                odd |= self.of_classes_among(&meanings.symbols);
                // from . import enums
                if let [Symbol::Module(submodule)] = meanings.symbols[..]
                    && from == Symbol::Module(module)
                {
                    odd |= self
                        .resolver
                        .open(submodule)
                        .map_or(odd, |inner| self.of_own_classes(inner));
                }
            }
        }
        odd
    }

    fn of_classes_among(&self, symbols: &[Symbol<'a>]) -> OddTypes {
        let mut odd = OddTypes::empty();
        for symbol in symbols {
            match symbol {
                Symbol::Library(name) => odd |= of_library_name(name),
                Symbol::Variable(variable) => {
                    let headers =
                        self.resolver.scopes.writes(variable).iter().map(|write| write.root());
                    odd = headers
                        .filter(|header| header.is(Kind::Class))
                        .fold(odd, |odd, class| odd | self.of_class(class));
                }
                Symbol::Module(_) | Symbol::SomeModule => {}
            }
        }
        odd
    }

    fn of_own_classes(&self, source: &'a Source) -> OddTypes {
        let find = || {
            let headers = source.all().filter(|&id| source[id].kind == StatementKind::Class);
            let classes = headers.filter_map(|id| source.parse(id));
            classes.fold(self.of_made_classes(source), |odd, class| odd | self.of_class(class))
        };
        match self.resolver.as_in_snapshot(source) {
            Some(file) => self.shared.get(Sighted::ClassesOf(file.id), find),
            None => find(),
        }
    }
}

/// Only the start of a large value is read for the classes that it names.
const MOST_NODES: usize = 200;

/// Given the text around the word `class`.
fn may_derive_from_str(before: &str, after: &str) -> bool {
    let indented = before.trim_end_matches([' ', '\t', '\x0c']);
    if !indented.is_empty() && !indented.ends_with('\n') {
        return false;
    }
    let header = after.lines().next().unwrap_or_default();
    ["(str", "str,", "str)"].iter().any(|base| header.contains(base))
}

fn imports(source: &Source) -> impl Iterator<Item = Node<'_>> {
    source.imports().filter_map(|id| source.parse(id)).flat_map(Node::aliases)
}
