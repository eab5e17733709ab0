//! What a name can stand for.

use std::rc::Rc;

use super::QualifiedName;
use super::scopes::Variable;
use super::store::ProjectFile;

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

    pub fn as_variable(&self) -> Option<&Rc<Variable<'a>>> {
        match self {
            Self::Variable(variable) => Some(variable),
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
