//! Whether a value may be of a class whose `format()` differs from its `str()`, or whose `!=` is its own.
//!
//! It may be of any class that inference finds for it, and of any that its file can see.
//! A file sees the classes that it defines, those that it imports by name or by module from the
//! project, those of the standard library that it names, and whatever a listed package may hand it.

mod library;
mod plain;
mod visible;

use std::cell::OnceCell;
use std::rc::Rc;

pub(super) use visible::Shared;

use super::Type;
use super::hierarchy::Hierarchy;
use super::library::Overrides;
use super::resolver::Resolver;
use super::types::{Types, Value};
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
    pub fn may_differ(&self, node: Option<Node<'a>>) -> bool {
        if node.is_some_and(is_literal) {
            return false;
        }
        let differs_by_package = self.uses_listed_package()
            && self.may_differ_among(node, Overrides::PACKAGE_FORMAT, Overrides::all());
        if !differs_by_package && !self.may_differ_among(node, self.visible(), Overrides::all()) {
            return false;
        }
        if node.is_some_and(|node| self.is_caught_error(node)) {
            return self.visible().contains(Overrides::OWN_FORMAT_OF_ERROR);
        }
        !node.is_some_and(|node| self.is_plain_in_packages(node))
            || self.may_differ_among(node, self.visible(), Overrides::all() - self.of_packages())
    }

    /// The same, if a value may only be of the classes that inference finds for it.
    pub fn is_known_to_differ(&self, node: Node<'a>) -> bool {
        let counted = Overrides::all() - Overrides::PACKAGE_FORMAT;
        self.may_differ_among(Some(node), Overrides::empty(), counted)
    }

    /// What the listed packages account for. In such a package itself, that is its own classes too.
    fn of_packages(&self) -> Overrides {
        if self.is_in_listed_package() {
            return Overrides::PACKAGE_FORMAT
                | Overrides::OWN_FORMAT
                | Overrides::OWN_FORMAT_OF_SCALAR;
        }
        Overrides::PACKAGE_FORMAT
    }

    /// `around` is for the classes that a value may have unknown to inference. Only `counted` counts.
    fn may_differ_among(
        &self,
        node: Option<Node<'a>>,
        around: Overrides,
        counted: Overrides,
    ) -> bool {
        let estimate = node.map_or(Value::UNKNOWN, |node| self.types.estimate_of(node));
        let found = estimate.kinds.overrides() & counted;
        let possible = found | (around & counted);
        let differs = |value: &Value| {
            self.differs(value.kinds, if is_of_known_class(value) { found } else { possible })
        };
        // A proof may search the project, and most files see no class that calls for one.
        self.differs(Type::UNKNOWN, possible)
            && (differs(&estimate) || node.is_some_and(|node| differs(&self.types.value_of(node))))
    }

    fn differs(&self, kinds: Type, overrides: Overrides) -> bool {
        let may_be_subclass_of =
            |base: Type| kinds.contains(Type::SUBCLASS) && kinds.intersects(base);
        let may_be_any_class =
            kinds.contains(Type::OBJECT) || may_be_subclass_of(Type::COLLECTION | Type::ANY_PATH);
        let has_format = overrides.intersects(Overrides::OWN_FORMAT | Overrides::PACKAGE_FORMAT);
        let by_own_format = (has_format && may_be_any_class)
            || (overrides.contains(Overrides::OWN_FORMAT_OF_SCALAR)
                && may_be_subclass_of(Type::SCALAR));
        let by_old_enum = (overrides.contains(Overrides::STR_ENUM)
            && may_be_subclass_of(Type::STR))
            || (overrides.contains(Overrides::NUMBER_ENUM) && may_be_subclass_of(Type::NUMBER))
            || (overrides.contains(Overrides::OTHER_ENUM)
                && (may_be_any_class || may_be_subclass_of(Type::BYTES)));
        by_own_format || (by_old_enum && self.target < Version(11))
    }

    /// Whether a value may be of a subclass of a builtin that has one of the `wanted` overrides.
    /// `around` gives those of the classes that it may have unknown to inference.
    fn may_have(
        &self,
        value: Node<'a>,
        wanted: Overrides,
        around: impl FnOnce() -> Overrides,
    ) -> bool {
        let value = self.types.value_of(value);
        value.kinds.contains(Type::SUBCLASS)
            && (value.kinds.overrides().intersects(wanted) || around().intersects(wanted))
    }

    /// Whether a value may be of such a subclass that inference finds, or that its file can see.
    pub(super) fn may_override(&self, value: Node<'a>, wanted: Overrides) -> bool {
        self.may_have(value, wanted, || self.visible())
    }

    /// Whether `a != b` may be other than the opposite of `a == b`.
    pub fn may_override_inequality(&self, comparison: Node<'a>) -> bool {
        let is_seen = || {
            self.types.classes.defines_method(comparison.source(), "__ne__")
                || self.visible().contains(Overrides::OWN_INEQUALITY)
        };
        comparison.children().any(|operand| {
            let kinds = self.types.of(operand);
            let is_builtin = kinds.is_exactly(Type::SCALAR | Type::COLLECTION | Type::ANY_PATH);
            !is_builtin && (kinds.overrides().contains(Overrides::OWN_INEQUALITY) || is_seen())
        })
    }

    /// Whether a number may be an enum member that `%d` takes and `{:d}` refuses.
    pub fn may_refuse_number_spec(&self, value: Node<'a>) -> bool {
        self.may_override(value, Overrides::NO_NUMBER_SPEC)
    }

    /// Whether a number or a `str` may be of a subclass that reads a format spec in its own way.
    pub fn may_have_own_spec(&self, value: Node<'a>) -> bool {
        self.may_override(value, Overrides::NO_NUMBER_SPEC | Overrides::OWN_FORMAT_OF_SCALAR)
    }

    /// Whether an integer may refuse `{:x}` or `{:c}`. A subclass anywhere in the project counts.
    pub fn may_refuse_integer_spec(&self, value: Node<'a>) -> bool {
        let refusing = Overrides::NO_NUMBER_SPEC | Overrides::OWN_FORMAT_OF_SCALAR;
        self.may_refuse_number_spec(value)
            || self.may_have(value, refusing, || self.hierarchy.overrides_of_any_integer())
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
        self.types.of(value).contains(Type::STR)
            && (self.may_have(value, wanted, || self.hierarchy.overrides_of_any_text())
                || self.may_override(value, wanted))
    }
}

/// What a call of a class made is of no subclass.
fn is_of_known_class(value: &Value) -> bool {
    value.library_class().is_some()
        || (value.class().is_some() && !value.kinds.contains(Type::SUBCLASS))
}

fn is_literal(node: Node) -> bool {
    matches!(node.bare().kind(), Kind::String | Kind::Int | Kind::Float)
}
