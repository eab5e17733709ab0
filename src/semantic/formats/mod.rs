//! Which types a file can see whose `format()` differs from their `str()`.
//!
//! A file sees the classes that it defines, those that it imports by name or by module from the
//! project, those of the standard library that it names, and whatever a listed package may hand it.

mod library;
mod visible;

use std::cell::OnceCell;
use std::rc::Rc;

pub(super) use visible::Shared;

use super::Type;
use super::hierarchy::Hierarchy;
use super::library::Overrides;
use super::resolver::Resolver;
use super::types::Types;
use crate::syntax::{Kind, Node, Version};

pub struct Formats<'a> {
    shared: &'a Shared,
    types: Rc<Types<'a>>,
    resolver: Rc<Resolver<'a>>,
    target: Version,
    hierarchy: Rc<Hierarchy<'a>>,
    visible: OnceCell<Overrides>,
    uses_listed_package: OnceCell<bool>,
}

impl<'a> Formats<'a> {
    pub(super) fn new(types: Rc<Types<'a>>, target: Version, shared: &'a Shared) -> Self {
        let resolver = types.names.resolver.clone();
        Self {
            hierarchy: types.classes.hierarchy.clone(),
            types,
            resolver,
            target,
            shared,
            visible: OnceCell::new(),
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
            && self.differs(kinds(), self.narrowed(value, Overrides::OWN_FORMAT))
        {
            return true;
        }
        // Most files see nothing overrides, and then only a call can bring a class from further away.
        let overrides = self.visible();
        let callee = value.and_then(|node| node.bare().as_call()).map(|(function, _)| function);
        let calls_project =
            || callee.is_some_and(|function| self.types.names.definition(function).is_some());
        (self.differs(Type::UNKNOWN, overrides) || calls_project())
            && self.differs(kinds(), self.narrowed(value, overrides))
    }

    fn differs(&self, kinds: Type, overrides: Overrides) -> bool {
        let may_be_subclass_of =
            |base: Type| kinds.contains(Type::SUBCLASS) && kinds.intersects(base);
        let may_be_any_class =
            kinds.contains(Type::OBJECT) || may_be_subclass_of(Type::COLLECTION | Type::ANY_PATH);
        let by_own_format = (overrides.contains(Overrides::OWN_FORMAT) && may_be_any_class)
            || (overrides.contains(Overrides::OWN_FORMAT_OF_SCALAR)
                && may_be_subclass_of(Type::SCALAR));
        let by_old_enum = (overrides.contains(Overrides::STR_ENUM)
            && may_be_subclass_of(Type::STR))
            || (overrides.contains(Overrides::NUMBER_ENUM) && may_be_subclass_of(Type::NUMBER))
            || (overrides.contains(Overrides::OTHER_ENUM)
                && (may_be_any_class || may_be_subclass_of(Type::BYTES)));
        by_own_format || (by_old_enum && self.target < Version(11))
    }

    /// What may be odd about one value, given all that is `around` it.
    fn narrowed(&self, value: Option<Node<'a>>, around: Overrides) -> Overrides {
        let Some(value) = value.map(|node| self.types.value_of(node)) else { return around };
        if value.library_class().is_some() {
            return Overrides::empty();
        }
        let Some(class) = value.class() else { return around };
        // What a call of the class itself made is of no subclass.
        let is_exact = !value.kinds.contains(Type::SUBCLASS);
        if is_exact {
            self.hierarchy.overrides_of(class)
        } else {
            self.hierarchy.overrides_of(class) | around
        }
    }

    /// Whether a number may be an enum member that `%d` takes and `{:d}` refuses.
    pub fn may_refuse_number_spec(&self, value: Node<'a>) -> bool {
        self.types.of(value).contains(Type::SUBCLASS)
            && self.narrowed(Some(value), self.visible()).contains(Overrides::NO_NUMBER_SPEC)
    }

    /// The same under `%x` or `%c`, where a subclass of `int` anywhere in the project counts.
    pub fn may_refuse_integer_spec(&self, value: Node<'a>) -> bool {
        let refusing = Overrides::NO_NUMBER_SPEC | Overrides::OWN_FORMAT_OF_SCALAR;
        self.may_refuse_number_spec(value)
            || (self.types.of(value).contains(Type::SUBCLASS)
                && self.hierarchy.overrides_of_any_integer().intersects(refusing))
    }

    /// Whether a `str` may be of a subclass that `str()`, `format()` or `+` does not take for its characters.
    pub fn may_override_text(&self, value: Node<'a>) -> bool {
        self.may_be_text_that_is(value, Overrides::OWN_TEXT)
    }

    /// Whether a value may be a member of an enum that is mixed with `str`.
    pub fn may_be_text_enum(&self, value: Node<'a>) -> bool {
        self.may_be_text_that_is(value, Overrides::STR_ENUM)
    }

    fn may_be_text_that_is(&self, value: Node<'a>, wanted: Overrides) -> bool {
        if !self.types.of(value).contains(Type::STR | Type::SUBCLASS) {
            return false;
        }
        // Looking at the imports opens many files, and often the project has such a class anyway.
        let mut around = self.hierarchy.overrides_of_any_text();
        if !around.intersects(wanted) {
            around |= self.visible();
        }
        self.narrowed(Some(value), around).intersects(wanted)
    }
}
