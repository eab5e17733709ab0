//! Which types a file can see whose `format()` differs from their `str()`.
//!
//! A file sees the classes that it defines, those that it imports by name or by module from the
//! project, those of the standard library that it names, and whatever a listed package may hand it.

mod bases;
mod classes;
mod library;
mod sight;

use std::cell::OnceCell;
use std::rc::Rc;

use super::memo::SharedMemo;
use super::resolver::Resolver;
use super::store::FileId;
use super::types::Types;
use super::{Dialect, Type};
use crate::syntax::{Kind, Node, StatementId, Version};

/// Packages whose values are known to format differently from how they print.
pub const DEFAULT_FORMAT_PACKAGES: &[&str] = &[
    "astropy",
    "cupy",
    "dask",
    "gmpy2",
    "jax",
    "keras",
    "mlx",
    "mpmath",
    "mxnet",
    "numpy",
    "paddle",
    "pandas",
    "pint",
    "scipy",
    "sklearn",
    "sympy",
    "tensorflow",
    "torch",
    "uncertainties",
    "xarray",
];

bitflags::bitflags! {
    /// The odd things that a class, or some class in sight, does.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct OddTypes: u8 {
        const OWN_FORMAT = 1;
        const OWN_FORMAT_OF_SCALAR = 1 << 1;
        /// Before 3.11 it formats as its value, and prints as its name.
        const STR_ENUM = 1 << 2;
        const NUMBER_ENUM = 1 << 3;
        /// An enum mixed with some other type, such as `bytes` or `Decimal`.
        const OTHER_ENUM = 1 << 6;
        /// An enum that is a number, and refuses a number's format spec in some version.
        const TEXTUAL_NUMBER = 1 << 4;
        /// A subclass of `str` that prints or adds in its own way.
        const ODD_TEXT = 1 << 5;
    }
}

/// A part of the project whose odd types are worked out once for all threads.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Sighted {
    Class(FileId, StatementId),
    ClassesOf(FileId),
    Module(FileId),
    Member(FileId, String),
    WholeProject,
}

pub(super) type Shared = SharedMemo<Sighted, OddTypes>;

pub struct Formats<'a> {
    shared: &'a Shared,
    types: Rc<Types<'a>>,
    resolver: Rc<Resolver<'a>>,
    dialect: Dialect<'a>,
    in_sight: OnceCell<OddTypes>,
    uses_listed_package: OnceCell<bool>,
}

impl<'a> Formats<'a> {
    pub(super) fn new(types: Rc<Types<'a>>, dialect: Dialect<'a>, shared: &'a Shared) -> Self {
        let resolver = types.names.resolver.clone();
        Self {
            types,
            resolver,
            dialect,
            shared,
            in_sight: OnceCell::new(),
            uses_listed_package: OnceCell::new(),
        }
    }

    /// Whether `format(x)` may differ from `str(x)`. `None` is a value that has no node of its own.
    pub fn may_differ(&self, value: Option<Node<'a>>) -> bool {
        let is_literal =
            |node: Node| matches!(node.bare().kind(), Kind::String | Kind::Int | Kind::Float);
        if value.is_some_and(is_literal) {
            return false;
        }
        let kinds = || value.map_or(Type::UNKNOWN, |node| self.types.of(node));
        if self.uses_listed_package()
            && self.differs(kinds(), self.narrowed(value, OddTypes::OWN_FORMAT))
        {
            return true;
        }
        // Most files see nothing odd, and then only a call can bring a class from further away.
        let odd = self.in_sight();
        let callee = value.and_then(|node| node.bare().as_call()).map(|(function, _)| function);
        let calls_project =
            || callee.is_some_and(|function| self.types.names.definition(function).is_some());
        (self.differs(Type::UNKNOWN, odd) || calls_project())
            && self.differs(kinds(), self.narrowed(value, odd))
    }

    fn differs(&self, kinds: Type, odd: OddTypes) -> bool {
        let may_be_subclass_of =
            |base: Type| kinds.contains(Type::SUBCLASS) && kinds.intersects(base);
        let may_be_any_class =
            kinds.contains(Type::OBJECT) || may_be_subclass_of(Type::COLLECTION | Type::ANY_PATH);
        let by_own_format = (odd.contains(OddTypes::OWN_FORMAT) && may_be_any_class)
            || (odd.contains(OddTypes::OWN_FORMAT_OF_SCALAR) && may_be_subclass_of(Type::SCALAR));
        let by_old_enum = (odd.contains(OddTypes::STR_ENUM) && may_be_subclass_of(Type::STR))
            || (odd.contains(OddTypes::NUMBER_ENUM) && may_be_subclass_of(Type::NUMBER))
            || (odd.contains(OddTypes::OTHER_ENUM)
                && (may_be_any_class || may_be_subclass_of(Type::BYTES)));
        by_own_format || (by_old_enum && self.dialect.target < Version(11))
    }

    /// What may be odd about one value, given all that is `around` it.
    fn narrowed(&self, value: Option<Node<'a>>, around: OddTypes) -> OddTypes {
        let Some(value) = value.map(|node| self.types.value_of(node)) else { return around };
        if value.library_class().is_some() {
            return OddTypes::empty();
        }
        let Some(class) = value.class() else { return around };
        // What a call of the class itself made is of no subclass.
        let is_exact = !value.kinds.contains(Type::SUBCLASS);
        if is_exact { self.of_class(class) } else { self.of_class(class) | around }
    }

    /// Whether a number may be an enum member that `%d` takes and `{:d}` refuses.
    pub fn may_refuse_number_spec(&self, value: Node<'a>) -> bool {
        self.types.of(value).contains(Type::SUBCLASS)
            && self.narrowed(Some(value), self.in_sight()).contains(OddTypes::TEXTUAL_NUMBER)
    }

    /// Whether a `str` may be of a subclass that `str()`, `format()` or `+` does not take for its characters.
    pub fn may_be_odd_text(&self, value: Node<'a>) -> bool {
        self.may_be_text_that_is(value, OddTypes::ODD_TEXT)
    }

    /// Whether a value may be a member of an enum that is mixed with `str`.
    pub fn may_be_text_enum(&self, value: Node<'a>) -> bool {
        self.may_be_text_that_is(value, OddTypes::STR_ENUM)
    }

    fn may_be_text_that_is(&self, value: Node<'a>, wanted: OddTypes) -> bool {
        if !self.types.of(value).contains(Type::STR | Type::SUBCLASS) {
            return false;
        }
        // Looking at the imports opens many files, and often the project has such a class anyway.
        let mut around = self.text_in_project();
        if !around.intersects(wanted) {
            around |= self.in_sight();
        }
        self.narrowed(Some(value), around).intersects(wanted)
    }
}
