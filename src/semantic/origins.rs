//! The dotted name under which something was imported, which is what a rename goes by.
//!
//! A `Symbol` says what a name is. That is too much here: a shim may make the old and the new
//! name the same thing, and the old definition may be gone.

use std::rc::Rc;

use super::QualifiedName;
use super::memo::Memo;
use super::resolver::Resolver;
use super::scopes::Variable;
use super::store::ProjectFile;
use super::symbol::Symbol;
use crate::syntax::{Kind, Node, Source};

/// How many re-exports are followed.
const MOST_HOPS: usize = 16;

/// One thing that a name may be.
#[derive(Clone)]
pub struct Origin<'a> {
    pub path: Vec<&'a str>,
    pub binding: Binding<'a>,
}

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    /// One item of an import.
    Import(Node<'a>),
    /// A star import, a builtin, or a global that nothing binds.
    Implicit,
    /// `clock = datetime.datetime`
    Assignment,
    /// A `def` or a `class` at the top level.
    Definition,
}

#[derive(Default)]
pub struct NameOrigins<'a> {
    pub all: Vec<Origin<'a>>,
    /// Its writes disagree, as in `try: import a` and `except ImportError: a = None`.
    pub is_mixed: bool,
}

pub struct Origins<'a> {
    resolver: Rc<Resolver<'a>>,
    of_variables: Memo<Rc<Variable<'a>>, Rc<NameOrigins<'a>>>,
}

impl<'a> Origins<'a> {
    pub(super) fn new(resolver: Rc<Resolver<'a>>) -> Self {
        Self { resolver, of_variables: Memo::default() }
    }

    /// What `name` may be if it stands at `place`.
    pub fn of_name(&self, name: &'a str, place: Node<'a>) -> Rc<NameOrigins<'a>> {
        let variable = self.resolver.scopes.lookup(name, place);
        self.of_variables.get(variable.clone(), || Rc::new(self.of_variable(name, &variable)))
    }

    fn of_variable(&self, name: &'a str, variable: &Variable<'a>) -> NameOrigins<'a> {
        let writes = self.resolver.scopes.writes(variable);
        if writes.is_empty() && variable.is_global() {
            let origin = |name: &QualifiedName<'a>| Origin {
                path: name.parts().to_vec(),
                binding: Binding::Implicit,
            };
            let names = self.resolver.names_of_unbound(name, self.resolver.source);
            return NameOrigins { all: names.iter().map(origin).collect(), is_mixed: false };
        }
        let all: Vec<_> = writes.iter().filter_map(|&write| self.of_write(write)).collect();
        let is_mixed = all.len() < writes.len()
            || all.windows(2).any(|pair| pair[0].path != pair[1].path)
            || self.resolver.scopes.may_fall_through(variable);
        NameOrigins { all, is_mixed }
    }

    fn of_write(&self, write: Node<'a>) -> Option<Origin<'a>> {
        let binder = write.parent()?;
        if let Some(name) = self.resolver.name_bound_by(binder) {
            let binding =
                if binder.is(Kind::Alias) { Binding::Import(binder) } else { Binding::Definition };
            return Some(Origin { path: name.parts().to_vec(), binding });
        }
        let (_, value) = binder.as_assignment()?;
        let imported = self.resolver.imported_names(value);
        let name = imported.only()?.as_library()?;
        Some(Origin { path: name.parts().to_vec(), binding: Binding::Assignment })
    }

    /// What one item of an import binds. `import a.b` binds `a`.
    pub fn of_import(&self, alias: Node<'a>) -> Option<Vec<&'a str>> {
        Some(self.resolver.import_path(alias)?.parts().to_vec())
    }

    /// The absolute name of the module of a `from` import.
    pub fn module_of(&self, statement: Node<'a>) -> Option<Vec<&'a str>> {
        let name = self.resolver.absolute_name(statement.source(), statement.imported_module()?)?;
        Some(name.parts().to_vec())
    }

    /// The absolute name of the module that an import here would call `dotted`.
    pub fn absolute_module(&self, dotted: &str) -> Option<String> {
        let relative = dotted.trim_start_matches('.');
        let dots = dotted.len() - relative.len();
        if dots == 0 {
            return Some(dotted.to_owned());
        }
        let mut words = self.own_package();
        words.truncate(words.len().checked_sub(dots - 1)?);
        let inner = relative.split_terminator('.');
        Some(words.into_iter().chain(inner).collect::<Vec<_>>().join("."))
    }

    /// The dotted name of the module under analysis.
    pub fn own_name(&self) -> Vec<&'a str> {
        self.resolver.name_of(self.resolver.source).parts().to_vec()
    }

    /// The package that `from . import x` means here.
    pub fn own_package(&self) -> Vec<&'a str> {
        let name = self.resolver.absolute_name(self.resolver.source, ".");
        name.map(|name| name.parts().to_vec()).unwrap_or_default()
    }

    /// The project's modules that the first words of `path` name, outermost first.
    fn modules_along(&self, path: &[&'a str]) -> Vec<&'a ProjectFile> {
        let top =
            path.first().and_then(|top| self.resolver.module_named(self.resolver.source, top));
        let Some(Symbol::Module(top)) = top else {
            return Vec::new();
        };
        let mut modules = vec![top];
        for word in &path[1..] {
            match self.resolver.store.submodule(modules[modules.len() - 1], word) {
                Some(inner) => modules.push(inner),
                None => break,
            }
        }
        modules
    }

    /// How many words of `path` name a module of the project. It is 0 for a library.
    pub fn project_module_length(&self, path: &[&'a str]) -> usize {
        self.modules_along(path).len()
    }

    /// Whether `path` is a module of the project, or goes on with a global that such a module binds.
    pub fn ends_in_project(&self, path: &[&'a str]) -> bool {
        let modules = self.modules_along(path);
        let Some(word) = path.get(modules.len()) else { return true };
        let source = modules.last().and_then(|module| self.resolver.open(module));
        source.is_some_and(|source| !self.writes_of_global(source, word).is_empty())
    }

    /// `path`, and then each name that it has further along the project's re-exports.
    ///
    /// With `from clocks import Clock` in compat.py, `compat.Clock.now` is `clocks.Clock.now`.
    pub fn through_re_exports(&self, path: &[&'a str]) -> Vec<Vec<&'a str>> {
        self.follow(path, |_| true)
    }

    /// Like [`Self::through_re_exports`], but stops at an import that names the last word.
    pub fn through_re_exported_owners(&self, path: &[&'a str]) -> Vec<Vec<&'a str>> {
        self.follow(path, |hop| hop.is_star || !hop.is_of_last_word)
    }

    fn follow(&self, path: &[&'a str], accepts: impl Fn(&Hop) -> bool) -> Vec<Vec<&'a str>> {
        let mut names = vec![path.to_vec()];
        while names.len() < MOST_HOPS {
            match self.hop(&names[names.len() - 1]) {
                Some(hop) if accepts(&hop) && !names.contains(&hop.path) => names.push(hop.path),
                _ => break,
            }
        }
        names
    }

    fn hop(&self, path: &[&'a str]) -> Option<Hop<'a>> {
        let modules = self.modules_along(path);
        let (word, rest) = path[modules.len()..].split_first()?;
        let source = self.resolver.open(modules.last()?)?;
        let (imported, is_star) = match self.writes_of_global(source, word)[..] {
            [] => (self.star_provider(source, word)?, true),
            [write] => {
                (self.of_import(write.parent().filter(|parent| parent.is(Kind::Alias))?)?, false)
            }
            _ => return None,
        };
        Some(Hop {
            path: [&imported[..], rest].concat(),
            is_star,
            is_of_last_word: rest.is_empty(),
        })
    }

    fn writes_of_global(&self, source: &'a Source, name: &str) -> Vec<Node<'a>> {
        let scopes = &self.resolver.scopes;
        scopes.writes(&scopes.member(source, None, name)).to_vec()
    }

    /// The path of `name` in the module that a star import of `source` takes it from.
    fn star_provider(&self, source: &'a Source, name: &'a str) -> Option<Vec<&'a str>> {
        let stars = self.resolver.star_imports(source);
        let binds_it = |star: &&Node<'a>| {
            let module = self.resolver.star_source(**star);
            module.is_some_and(|module| {
                self.resolver.exports(module).may_give(name)
                    && !self.writes_of_global(module, name).is_empty()
            })
        };
        let only_star = if stars.len() == 1 { stars.first() } else { None };
        let star = stars.iter().rfind(binds_it).or(only_star)?;
        Some([&self.module_of(*star)?[..], &[name]].concat())
    }
}

/// One step through a re-export.
struct Hop<'a> {
    path: Vec<&'a str>,
    is_star: bool,
    is_of_last_word: bool,
}
