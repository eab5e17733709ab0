//! The value of an attribute.

use super::value::Detail;
use super::{Type, Types, Value, library};
use crate::semantic::classes::Member;
use crate::semantic::symbol::Symbol;
use crate::syntax::Node;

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
                let is_lost = value != Value::UNKNOWN && !self.names.is_stable(object);
                return if is_lost { Value::UNKNOWN } else { value };
            }
            _ => {}
        }
        let owner = self.evaluate_owner(object);
        if owner.kinds.is(Type::NONE) {
            return Value::NOTHING;
        }
        let is_on_class = matches!(owner.detail, Detail::Class(_));
        match self.member_of(&owner, node) {
            Some(Member::Field(field))
                if !is_on_class || self.classes.is_stored_on_class(field) =>
            {
                self.with_default(self.annotation_of(field), field.assigned_value())
            }
            Some(Member::Property(getter)) if !is_on_class => self.annotation_of(getter),
            _ => library::attribute(&owner, name).unwrap_or(Value::UNKNOWN),
        }
    }

    /// The value before a dot, which may be one of the project's classes.
    pub(super) fn evaluate_owner(&self, object: Node<'a>) -> Value<'a> {
        match self.names.definition(object) {
            Some(class) if class.is(crate::syntax::Kind::Class) => {
                Value { kinds: Type::OBJECT, detail: Detail::Class(class) }
            }
            _ => self.evaluate(object),
        }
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
        (!may_be_proxy).then(|| kinds.into())
    }

    /// Whether `node` is `type(x)`, `x.__class__`, `cls` or the name of a class.
    fn is_a_class(&self, node: Node<'a>) -> bool {
        matches!(node.as_attribute(), Some((_, "__class__")))
            || node
                .as_call()
                .is_some_and(|(function, _)| self.names.builtin(function) == Some("type"))
            || matches!(self.evaluate_owner(node).detail, Detail::Class(_))
    }

    /// An instance of a class or of any subclass. Only a builtin base rules out that it is a tuple.
    pub(super) fn instance_of(&self, class: Node<'a>) -> Value<'a> {
        let ancestry = self.classes.hierarchy.ancestry(class);
        let by_base =
            ancestry.certain_bases.iter().map(library::annotated).find(|kinds| !kinds.is_unknown());
        // Such a class may redefine what its base does, so it counts as something else as well.
        let kinds = by_base.map_or(Type::UNKNOWN, |kinds| (kinds - Type::FRACTION) | Type::OBJECT);
        Value { kinds, detail: Detail::Instance(class) }
    }
}
