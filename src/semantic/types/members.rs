//! The value of an attribute.

use super::definitions::Definition;
use super::value::Detail;
use super::{Type, Types, Value, library};
use crate::semantic::Answer;
use crate::semantic::classes::Member;
use crate::semantic::library::is_standard_name;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node};

impl<'a> Types<'a> {
    pub(super) fn evaluate_attribute(&self, node: Node<'a>) -> Value<'a> {
        let Some((object, name)) = node.as_attribute() else { return Value::UNKNOWN };
        if let Some(value) = self.special_attribute(object, name) {
            return value;
        }
        match self.names.symbol_at(object, object) {
            Some(module @ Symbol::Library(_)) => return self.member_of_module(&module, name, node),
            Some(module @ Symbol::Module(_)) => {
                let value = self.member_of_module(&module, name, node);
                let is_lost = !value.is_unknown() && self.may_be_replaced(object);
                return if is_lost { value.or(Type::UNKNOWN) } else { value };
            }
            _ => {}
        }
        let owner = self.evaluate_owner(object);
        if owner.kinds.is(Type::NONE) {
            return Value::NOTHING;
        }
        let read_through = match owner.detail {
            Detail::Class(class) => Some(class),
            _ => None,
        };
        let member = self.member_of(&owner, node);
        let value = match (member, read_through) {
            (Some(Member::Field { value: Some(value), .. }), None)
                if self.classes.may_receive_class(object) && self.may_be_descriptor(value) =>
            {
                Value::UNKNOWN
            }
            (Some(Member::Field { declaration, value }), None) => {
                self.with_default(self.annotation_of(declaration), value)
            }
            (Some(Member::Field { declaration, value: Some(value) }), Some(class))
                if self.classes.keeps_values(class) && !self.may_be_descriptor(value) =>
            {
                self.with_default(self.annotation_of(declaration), Some(value))
            }
            (Some(Member::Assigned(value)), Some(class))
                if self.classes.is_enum_member(class, name, value)
                    && !self.may_be_replaced(object) =>
            {
                Value { kinds: Type::UNKNOWN - Type::TUPLE, detail: Detail::Instance(class) }
            }
            (Some(Member::Property(getter)), None) => self.declared_result(getter),
            _ => library::attribute(&owner, name).unwrap_or(Value::UNKNOWN),
        };
        // `Status.OPEN` comes from `Status`, and `Settings.Mode` from what the class body assigns.
        let origin = match member {
            Some(Member::Assigned(assigned)) => {
                owner.kinds | self.definition(Definition::Initial(assigned)).kinds
            }
            Some(Member::Field { .. } | Member::Property(_)) if !value.is_unknown() => {
                Type::empty()
            }
            _ => owner.kinds,
        };
        let value = value.coming_from(origin.overrides());
        let Some(class) = owner.class() else { return value };
        if !value.is_unknown() {
            return value;
        }
        // self.status = Status.OPEN
        let assigned = self.classes.values_of_attribute(class, name).into_iter();
        value.coming_from(assigned.map(|it| self.origin_of(Definition::Initial(it))).collect())
    }

    /// Whether reading an attribute is known to run no property or other descriptor.
    pub fn is_plain_data(&self, attribute: Node<'a>) -> bool {
        let Some((object, name)) = attribute.as_attribute() else { return false };
        if matches!(name, "__class__" | "__name__" | "__qualname__" | "__module__") {
            return true;
        }
        // A module's `__getattr__` answers for a name that it does not bind.
        if matches!(self.names.symbol_at(object, object), Some(Symbol::Module(_))) {
            return !self.names.resolver.meanings(attribute).is_open;
        }
        // `os.sep` is data, and the `settings.DEBUG` of a framework may not be.
        if let Some(name) = self.names.library(attribute) {
            return is_standard_name(&name);
        }
        let owner = self.value_of(object);
        let Some(class) = owner.class() else {
            return owner.library_class().is_some()
                || owner.kinds.is(Type::SCALAR | Type::ANY_PATH);
        };
        let hierarchy = &self.classes.hierarchy;
        let has_hook =
            ["__getattr__", "__getattribute__"].iter().any(|it| hierarchy.has_member(class, it));
        if has_hook || hierarchy.ancestry(class).has_unseen_base() {
            return false;
        }
        // A subclass may make it a property.
        if self.names.index.is_method_of_a_class(name) != Answer::No {
            return false;
        }
        match self.member_of(&owner, attribute) {
            Some(Member::Field { value: None, .. }) => true,
            Some(Member::Field { value: Some(value), .. } | Member::Assigned(value)) => {
                !self.may_be_descriptor(value)
            }
            Some(_) => false,
            // Only instances have it, unless a subclass gives it a descriptor.
            None => self.names.index.is_member_of_a_class(name) == Answer::No,
        }
    }

    /// In `name: str = Column()`, the annotation is for instances. The class gives the column.
    fn may_be_descriptor(&self, value: Node<'a>) -> bool {
        self.definition(Definition::Initial(value)).kinds.contains(Type::OBJECT)
    }

    /// The value before a dot, which may be one of the project's classes.
    pub(super) fn evaluate_owner(&self, object: Node<'a>) -> Value<'a> {
        match self.names.definition(object) {
            Some(class) if class.is(Kind::Class) => self.class_itself(class),
            _ => self.evaluate(object),
        }
    }

    /// The class of the project that the value before a dot is, or is an instance of.
    pub(in crate::semantic) fn class_of_owner(&self, object: Node<'a>) -> Option<Node<'a>> {
        let named = self.names.definition(object).filter(|header| header.is(Kind::Class));
        named.or_else(|| match self.value_of(object).detail {
            Detail::Instance(class) | Detail::Class(class) => Some(class),
            _ => None,
        })
    }

    /// What the class of `owner` declares about `attribute`.
    pub(super) fn member_of(&self, owner: &Value<'a>, attribute: Node<'a>) -> Option<Member<'a>> {
        let (Detail::Instance(class) | Detail::Class(class)) = owner.detail else { return None };
        let (_, name) = attribute.as_attribute()?;
        let source = attribute.source();
        self.classes.member(class, &source.mangle(name, source[attribute.statement()].scope()))
    }

    fn special_attribute(&self, object: Node<'a>, name: &'a str) -> Option<Value<'a>> {
        let kinds = match name {
            "__module__" => Type::STR | Type::NONE,
            "__name__" | "__qualname__" => Type::STR,
            "__class__" => Type::OBJECT,
            _ => return None,
        };
        let source = object.source();
        if self.classes.assigns_attribute(source, name) {
            return None;
        }
        // An instance has no `__name__` of its own, so a proxy's `__getattr__` would answer.
        let may_be_proxy = kinds == Type::STR
            && self.classes.defines_method(source, "__getattr__")
            && !self.is_a_class(object);
        let may_be_own = || {
            name != "__class__"
                && !self.is_a_class(object)
                && self.must_fear(|| self.names.index.is_given_other_than_text(name) != Answer::No)
        };
        (!may_be_proxy && !may_be_own()).then(|| kinds.into())
    }

    /// Whether `node` is `type(x)`, `x.__class__`, `cls` or the name of a class.
    fn is_a_class(&self, node: Node<'a>) -> bool {
        matches!(node.as_attribute(), Some((_, "__class__")))
            || node
                .as_call()
                .is_some_and(|(function, _)| self.names.builtin(function) == Some("type"))
            || matches!(self.evaluate_owner(node).detail, Detail::Class(_))
    }

    pub(super) fn class_itself(&self, class: Node<'a>) -> Value<'a> {
        let value = Value { kinds: Type::OBJECT, detail: Detail::Class(class) };
        value.coming_from(self.classes.hierarchy.overrides_of(class))
    }

    /// An instance of a class or of any subclass. Only a builtin base rules out that it is a tuple.
    pub(super) fn instance_of(&self, class: Node<'a>) -> Value<'a> {
        let ancestry = self.classes.hierarchy.ancestry(class);
        let by_base =
            ancestry.certain_bases.iter().map(library::annotated).find(|kinds| !kinds.is_unknown());
        // Such a class may redefine what its base does, so it counts as something else as well.
        let kinds = by_base.map_or(Type::UNKNOWN, |kinds| (kinds - Type::FRACTION) | Type::OBJECT);
        Value { kinds, detail: Detail::Instance(class) }
            .coming_from(self.classes.hierarchy.overrides_of(class))
    }
}
