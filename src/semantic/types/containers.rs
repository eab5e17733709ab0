//! Displays, comprehensions and subscripts, and whether a variable's list stays as it was made.

use std::rc::Rc;

use super::value::Detail;
use super::{Class, Type, Types, Value, library};
use crate::semantic::Answer;
use crate::semantic::library::{Use, use_of_arguments};
use crate::semantic::scopes::{Home, Variable};
use crate::syntax::{Kind, Node, StatementKind};

/// The items of a longer display are unknown.
const LONGEST_DISPLAY: usize = 100;

impl<'a> Types<'a> {
    pub(super) fn evaluate_display(&self, display: Node<'a>) -> Value<'a> {
        let kinds = match display.kind() {
            Kind::Tuple => Type::TUPLE,
            Kind::List => Type::LIST,
            Kind::Set => Type::SET,
            _ => Type::DICT,
        };
        let items: Vec<_> = display.children().take(LONGEST_DISPLAY + 1).collect();
        if items.len() > LONGEST_DISPLAY || !items.iter().all(|item| item.is_plain_argument()) {
            return kinds.into();
        }
        if kinds == Type::DICT {
            let entries = items.iter().filter_map(|item| item.as_entry());
            let keys = Value::any_of(entries.clone().map(|(key, _)| self.evaluate(key)));
            return Value::mapping(
                kinds,
                keys,
                Value::any_of(entries.map(|(_, value)| self.evaluate(value))),
            );
        }
        let values = items.into_iter().map(|item| self.evaluate(item));
        match kinds {
            Type::TUPLE => Value::tuple(values.collect()),
            Type::LIST => Value::sequence(kinds, Value::any_of(values)),
            _ => Value::iterable(kinds, Value::any_of(values)),
        }
    }

    pub(super) fn evaluate_comprehension(&self, node: Node<'a>) -> Value<'a> {
        let element = || self.evaluate_part(node.element());
        match node.kind() {
            Kind::ListComprehension => Value::sequence(Type::LIST, element()),
            Kind::SetComprehension => Value::iterable(Type::SET, element()),
            Kind::Generator => Value::iterable(Type::OBJECT, element()).trusted(),
            _ => Type::DICT.into(),
        }
    }

    pub(super) fn evaluate_subscript(&self, node: Node<'a>) -> Value<'a> {
        let Some((object, index)) = node.as_subscript() else { return Value::UNKNOWN };
        let owner = self.evaluate(object).without(Type::NONE);
        if owner.kinds.is(Type::STR) {
            return owner.kinds.into();
        }
        if index.is(Kind::Slice) {
            return slice_of(&owner);
        }
        if let Some(value) = owner.mapped() {
            return value.clone();
        }
        if owner.library_class() == Some(Class::Match) {
            return library::method(&owner, "group", 1).unwrap_or(Value::UNKNOWN);
        }
        if let (Detail::Tuple(parts), Some(position)) = (&owner.detail, index.as_index()) {
            return parts.get(position).cloned().unwrap_or(Value::UNKNOWN);
        }
        // An index of unknown type may be a slice.
        if owner.is_sequence() && self.evaluate(index).kinds.is(Type::INTEGER) {
            return owner.item();
        }
        Value::UNKNOWN.coming_from(owner.kinds.overrides())
    }

    /// What is known of `value` when it is read back from `variable`.
    pub(super) fn stored_in(&self, variable: &Rc<Variable<'a>>, value: Value<'a>) -> Value<'a> {
        let shared = value.clone().shared();
        if shared != value && self.is_private_container(variable) {
            value.with_shared_contents()
        } else {
            shared
        }
    }

    /// Whether a local list, set or dict is only ever looked into, so that nothing else can reach it
    /// and nothing is put into it.
    pub(in crate::semantic) fn is_private_container(&self, variable: &Rc<Variable<'a>>) -> bool {
        self.private_containers.get(variable.clone(), || {
            let Home::Scope(scope @ Some(_)) = variable.home else { return false };
            let is_reflected =
                self.names.index.reflection.is_read_by_name_in(variable.source, scope)
                    != Answer::No;
            if variable.is_in_class_body() || is_reflected {
                return false;
            }
            self.scopes.occurrences(variable).iter().all(|&name| match name.parent() {
                // `a = b = []` gives it a second name.
                Some(statement) if name.access().writes() => statement.as_assignment().is_some(),
                _ => self.only_looks_into(name),
            })
        })
    }

    pub(in crate::semantic) fn only_looks_into(&self, name: Node<'a>) -> bool {
        if let Some((call, position)) = name.passed_to() {
            let Some((function, arguments)) = call.as_call() else { return false };
            if let Some((separator, "join")) = function.as_attribute() {
                return separator.is(Kind::String);
            }
            // `min(a, b)` and `dict(key=a)` hand back, or keep, the very object.
            let plain = arguments.iter().filter(|argument| argument.is_plain_argument());
            let is_run_through =
                position == 0 && arguments[0].is_plain_argument() && plain.count() == 1;
            let Some(callee) = self.names.library(function) else { return false };
            return matches!(
                callee.as_builtin(),
                Some("len" | "enumerate" | "zip" | "reversed" | "repr" | "print")
            ) || (is_run_through && use_of_arguments(&callee) == Some(Use::Iterates));
        }
        let Some(user) = name.user() else { return false };
        match user.kind() {
            Kind::Subscript => user.access() == crate::syntax::Access::Read,
            Kind::Attribute => {
                let takes_out = matches!(
                    user.as_attribute(),
                    Some((
                        _,
                        "pop"
                            | "remove"
                            | "sort"
                            | "reverse"
                            | "index"
                            | "count"
                            | "get"
                            | "keys"
                            | "values"
                            | "items"
                    ))
                );
                takes_out && user.called_by().is_some()
            }
            Kind::For
            | Kind::ForClause
            | Kind::Not
            | Kind::Comparison
            | Kind::Starred
            | Kind::String => true,
            // A `match` may capture it under another name.
            Kind::Statement => {
                use StatementKind::*;
                matches!(name.source()[name.statement()].kind, If | Elif | While)
            }
            // The operands of `"..." % (a, b)`.
            Kind::Tuple => {
                matches!(user.user().and_then(Node::as_binary), Some((left, "%", _)) if left.is(Kind::String))
            }
            // `first, second = parts`
            Kind::Assign => user.as_assignment().is_some_and(|(target, _)| target.is(Kind::Tuple)),
            _ => false,
        }
    }
}

fn slice_of<'a>(owner: &Value<'a>) -> Value<'a> {
    let is_builtin = owner.kinds.is_exactly(Type::LIST | Type::TUPLE | Type::BYTES | Type::STR);
    let kinds = if is_builtin { owner.kinds } else { Type::UNKNOWN };
    if owner.is_sequence() { Value::sequence(kinds, owner.item()) } else { kinds.into() }
}
