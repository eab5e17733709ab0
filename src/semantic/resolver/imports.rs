//! What one import names.

use super::{Resolver, Search};
use crate::semantic::QualifiedName;
use crate::semantic::library::is_builtin;
use crate::semantic::store::Found;
use crate::semantic::summary::{Summary, walk_back};
use crate::semantic::symbol::{Meanings, Symbol};
use crate::syntax::{Kind, Node, Source, is_word_char};

/// The last words of the functions and mappings that may give a module.
const IMPORTERS: [&str; 6] =
    ["import_module", "module_from_spec", "__import__", "modules", "get", "reload"];

pub(in crate::semantic) enum Imported<'a> {
    Module(Symbol<'a>),
    /// `from module import name`
    Member(Symbol<'a>, &'a str),
}

impl<'a> Resolver<'a> {
    /// What one item of an import binds, or `None` if that cannot be told.
    pub(in crate::semantic) fn imported(&self, alias: Node<'a>) -> Option<Imported<'a>> {
        let label = alias.imported_label()?.text();
        if let Some(module) = alias.root().imported_module() {
            return Some(Imported::Member(self.module_named(alias.source(), module)?, label));
        }
        // `import a.b` binds `a`.
        let module = if alias.is_renamed() { label } else { alias.bound_name()?.text() };
        self.module_named(alias.source(), module).map(Imported::Module)
    }

    /// The module that an import in `source` means by `dotted`, which may start with dots.
    pub(in crate::semantic) fn module_named(
        &self,
        source: &'a Source,
        dotted: &'a str,
    ) -> Option<Symbol<'a>> {
        self.modules.get((source, dotted), || self.find_module(source, dotted))
    }

    fn find_module(&self, source: &'a Source, dotted: &'a str) -> Option<Symbol<'a>> {
        let name = QualifiedName::parse(dotted);
        let (start, rest) = match leading_dots(dotted) {
            0 => {
                let (first, rest) = name.parts().split_first()?;
                (self.top_module(source, first)?, rest)
            }
            dots => {
                let package = self.store.package_above(self.file_of(source), dots)?;
                (Symbol::Module(package), name.parts())
            }
        };
        rest.iter().try_fold(start, |outer, part| match outer {
            Symbol::Library(path) => Some(Symbol::Library(path.with(part))),
            Symbol::Module(package) => self.submodule(package, part).map(Symbol::Module),
            _ => None,
        })
    }

    fn top_module(&self, source: &'a Source, name: &'a str) -> Option<Symbol<'a>> {
        let file = self.file_of(source);
        self.top_modules.get((file, name), || match self.store.top_module(file, name) {
            Found::InProject(module) => Some(Symbol::Module(module)),
            Found::Outside => Some(Symbol::Library(QualifiedName::new(&[name]).canonical())),
            Found::Ambiguous => None,
        })
    }

    /// Whether the module that an import in `source` means depends on how the program is started.
    pub(in crate::semantic) fn is_ambiguous(&self, source: &'a Source, dotted: &'a str) -> bool {
        let name = QualifiedName::parse(dotted);
        leading_dots(dotted) == 0
            && name.parts().first().is_some_and(|top| self.top_module(source, top).is_none())
    }

    /// What a string such as `"app.views.settings"` may stand for, as `mock.patch` would follow it.
    pub(in crate::semantic) fn meanings_of_dotted(
        &self,
        source: &'a Source,
        dotted: &'a str,
    ) -> Meanings<'a> {
        let name = QualifiedName::parse(dotted);
        let Some((top, rest)) = name.parts().split_first() else { return Meanings::unknown() };
        let mut found = self.top_module(source, top).map_or_else(Meanings::unknown, Meanings::of);
        let mut search = Search::new();
        for part in rest {
            let owners = std::mem::take(&mut found.symbols);
            for owner in &owners {
                found.add(self.of_member(owner, part, &mut search));
            }
        }
        found
    }

    /// `importlib.import_module("a")`, `sys.modules["a"]` and the like. `None` for anything else.
    pub(super) fn of_dynamic_import(
        &self,
        node: Node<'a>,
        search: &mut Search<'a>,
    ) -> Option<Meanings<'a>> {
        let (importer, name) = match node.as_call() {
            Some((function, arguments)) => (function, name_among(&arguments)?),
            None => node.as_subscript()?,
        };
        if search.stops_at_imports {
            return None;
        }
        // Resolving every callee would open the files of all that is called.
        let last_word = self.importer_called(importer)?;
        let imports = self.of_expression(importer, importer, search).library_names().any(|path| {
            matches!(
                path.parts(),
                ["importlib", "import_module"]
                    | ["importlib", "util", "module_from_spec"]
                    | ["builtins", "__import__"]
                    | ["sys", "modules"]
                    | ["sys", "modules", "get"]
            )
        });
        if last_word == "reload" {
            let reloaded = self.of_expression(name, name, search);
            return matches!(reloaded.symbols[..], [Symbol::Module(_)]).then_some(reloaded);
        }
        if !imports {
            return None;
        }
        let name = name.argument_value().bare();
        if name.is(Kind::Name) && name.text() == "__name__" {
            return Some(Meanings::of(Symbol::Module(self.file_of(node.source()))));
        }
        let literal = name.as_literal().filter(|literal| !literal.has_fields());
        let named = literal.and_then(|literal| self.module_named(node.source(), literal.body));
        // `__import__("a.b")` gives `a`, and a relative name depends on a second argument.
        let is_open = name.text().contains('.')
            && (last_word == "__import__" || name.text()[1..].starts_with('.'));
        Some(Meanings { is_open, ..Meanings::of(named.unwrap_or(Symbol::SomeModule)) })
    }

    /// Which of [`IMPORTERS`] a callee may be, under its own name or under another.
    fn importer_called(&self, callee: Node<'a>) -> Option<&'static str> {
        let source = callee.source();
        let aliases = self.importer_aliases.get(source, || {
            let aliases_of = |importer: &'static str| {
                let aliases = walk_back(source, importer, Summary::aliases);
                aliases.into_iter().map(move |alias| (alias.text(), importer))
            };
            IMPORTERS.into_iter().filter(|&word| word != "get").flat_map(aliases_of).collect()
        });
        let word = callee.last_word()?;
        let renamed =
            aliases.iter().find(|&&(alias, _)| alias == word).map(|&(_, importer)| importer);
        IMPORTERS.into_iter().find(|&importer| importer == word).or(renamed)
    }

    /// The dotted name of what an import, or a `def` or `class` at the top level, binds.
    pub(in crate::semantic) fn name_bound_by(&self, binder: Node<'a>) -> Option<QualifiedName<'a>> {
        if binder.is(Kind::Alias) {
            return self.import_path(binder);
        }
        let is_at_top = binder.source()[binder.statement()].scope().is_none();
        if !is_at_top || !binder.is_definition() {
            return None;
        }
        Some(self.name_of(binder.source()).with(binder.bound_name()?.text()))
    }

    /// The dotted names of a global that nothing binds: a star import's, a builtin, or else its own.
    pub(in crate::semantic) fn names_of_unbound(
        &self,
        name: &'a str,
        source: &'a Source,
    ) -> Vec<QualifiedName<'a>> {
        let stars = self.star_imports(source);
        let modules =
            stars.iter().filter_map(|star| self.absolute_name(source, star.imported_module()?));
        let home = match is_builtin(name) {
            Some(_) => QualifiedName::new(&["builtins"]),
            None => self.name_of(source),
        };
        modules.chain([home]).map(|module| module.with(name)).collect()
    }

    /// The absolute dotted name of what one item of an import binds.
    pub fn import_path(&self, alias: Node<'a>) -> Option<QualifiedName<'a>> {
        let label = alias.imported_label()?.text();
        match alias.root().imported_module() {
            Some(module) => Some(self.absolute_name(alias.source(), module)?.with(label)),
            None if alias.is_renamed() => Some(QualifiedName::parse(label)),
            None => Some(QualifiedName::new(&[alias.bound_name()?.text()])),
        }
    }

    /// The absolute name of a module that an import in `source` calls `dotted`.
    pub fn absolute_name(&self, source: &'a Source, dotted: &'a str) -> Option<QualifiedName<'a>> {
        let name = QualifiedName::parse(dotted);
        let dots = leading_dots(dotted);
        if dots == 0 {
            return Some(name);
        }
        let package = self.store.package_above(self.file_of(source), dots)?;
        let start = QualifiedName::new(&self.store.name_of(package));
        Some(name.parts().iter().fold(start, |outer, part| outer.with(part)))
    }

    /// The dotted name of a module.
    pub fn name_of(&self, source: &'a Source) -> QualifiedName<'a> {
        QualifiedName::new(&self.store.name_of(self.file_of(source)))
    }
}

/// The name of the module, among the arguments of an importer.
fn name_among<'a>(arguments: &[Node<'a>]) -> Option<Node<'a>> {
    let is_named = |argument: &&Node| matches!(argument.as_keyword(), Some(("name", _)));
    arguments.iter().find(is_named).or(arguments.first()).copied()
}

fn leading_dots(dotted: &str) -> usize {
    dotted.chars().take_while(|&c| !is_word_char(c)).filter(|&c| c == '.').count()
}
