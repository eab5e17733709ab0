//! What a name can stand for.

use std::fmt;
use std::rc::Rc;

use super::Variable;
use super::project::ProjectFile;

/// A dotted name such as `os.path.join`. Builtins are in `builtins`.
///
/// Match on its parts: `matches!(name.parts(), ["os", "path", "join"])`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct QualifiedName<'a>(Vec<&'a str>);

impl<'a> QualifiedName<'a> {
    pub fn new(parts: &[&'a str]) -> Self {
        Self(parts.into())
    }

    /// Reads `a.b.c`. The dots that start a relative name are left out.
    pub fn parse(dotted: &'a str) -> Self {
        let parts = dotted.split(|c: char| c == '.' || c == '\\' || c.is_whitespace());
        Self(parts.filter(|part| !part.is_empty()).collect())
    }

    pub fn parts(&self) -> &[&'a str] {
        &self.0
    }

    pub fn with(mut self, part: &'a str) -> Self {
        self.0.push(part);
        self
    }

    pub fn as_builtin(&self) -> Option<&'a str> {
        match self.parts() {
            ["builtins", name] => Some(name),
            _ => None,
        }
    }

    /// One spelling for names that are the same thing.
    pub(super) fn canonical(mut self) -> Self {
        if let Some(first @ &mut "typing_extensions") = self.0.first_mut() {
            *first = "typing";
        }
        self
    }
}

impl fmt::Display for QualifiedName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.join("."))
    }
}

#[derive(Clone, PartialEq)]
pub enum Symbol<'a> {
    /// A builtin, or something in a module that is not the project's.
    Library(QualifiedName<'a>),
    Module(&'a ProjectFile),
    /// A module whose name is worked out at run time.
    SomeModule,
    /// A variable of the project that is no mere alias: a function, a class or a value.
    Variable(Rc<Variable<'a>>),
}

impl<'a> Symbol<'a> {
    pub fn as_library(&self) -> Option<&QualifiedName<'a>> {
        match self {
            Self::Library(name) => Some(name),
            _ => None,
        }
    }
}

/// Everything that an expression may stand for.
#[derive(Clone, Default)]
pub(super) struct Meanings<'a> {
    pub symbols: Vec<Symbol<'a>>,
    /// It may be something else too, as after a star import from a library.
    pub is_open: bool,
    /// The variables that the search went through.
    pub aliases: Vec<Rc<Variable<'a>>>,
}

impl<'a> Meanings<'a> {
    pub fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub fn of(symbol: Symbol<'a>) -> Self {
        Self { symbols: vec![symbol], ..Self::default() }
    }

    pub fn add(&mut self, other: Self) {
        self.is_open |= other.is_open;
        self.aliases.extend(other.aliases);
        for symbol in other.symbols {
            if !self.symbols.contains(&symbol) {
                self.symbols.push(symbol);
            }
        }
    }

    pub fn only(&self) -> Option<&Symbol<'a>> {
        match &self.symbols[..] {
            [only] if !self.is_open => Some(only),
            _ => None,
        }
    }

    pub fn library_names(&self) -> impl Iterator<Item = &QualifiedName<'a>> {
        self.symbols.iter().filter_map(Symbol::as_library)
    }
}
