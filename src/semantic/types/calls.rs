//! The value of a call.

use super::definitions::Definition;
use super::value::Detail;
use super::{Class, Type, Types, Value, library};
use crate::semantic::classes::Member;
use crate::semantic::library::keeps_result;
use crate::semantic::symbol::Symbol;
use crate::semantic::{Answer, QualifiedName};
use crate::syntax::{Flags, Kind, Node};

impl<'a> Types<'a> {
    pub(super) fn evaluate_call(&self, call: Node<'a>) -> Value<'a> {
        let Some((function, arguments)) = call.as_call() else { return Value::UNKNOWN };
        if let Some(name) = self.names.library(function) {
            let value =
                self.call_of_library(&name, &arguments).unwrap_or_else(|| library::result(&name));
            let value = value.coming_from(self.classes.hierarchy.overrides_of_library(&name));
            // A mock prints as text does, but `{:d}` refuses one that `%d` takes.
            let may_give_number =
                value.kinds.intersects(Type::NUMBER) || value.library_class().is_some();
            if !value.is_unknown()
                && may_give_number
                && self.must_fear(|| self.names.may_be_mocked(function))
            {
                return value.or(Type::UNKNOWN);
            }
            // `os.sep.join(parts)` is a method of a constant.
            if !value.is_unknown() || name.parts().len() <= 2 {
                return value;
            }
        }
        if let Some(header) = self.names.definition(function) {
            return self.call_of_definition(function, header);
        }
        let Some((receiver, _)) = function.as_attribute() else {
            return Value::UNKNOWN.coming_from(self.evaluate(function).kinds.overrides());
        };
        self.call_of_method(&self.evaluate_owner(receiver), function, &arguments)
    }

    fn call_of_definition(&self, callee: Node<'a>, header: Node<'a>) -> Value<'a> {
        // Whoever replaces an annotated function must keep to its annotation.
        if header.annotation().is_some() {
            return self.result_of(header, self.annotation_of(header));
        }
        let value = if header.is(Kind::Class) {
            self.new_instance(header).coming_from(self.classes.hierarchy.overrides_of(header))
        } else if self.keeps_result(header) {
            self.result_of(header, self.definition(Definition::Returns(header)))
        } else {
            Value::UNKNOWN
        };
        if value.is_unknown() || !self.may_be_replaced(callee) {
            value
        } else {
            value.or(Type::UNKNOWN)
        }
    }

    fn new_instance(&self, class: Node<'a>) -> Value<'a> {
        if self.classes.builds_plain_instance(class) {
            return Value { kinds: Type::OBJECT, detail: Detail::Instance(class) };
        }
        // A class that is written so may not have a `__new__`.
        let is_named_tuple = class.class_arguments().any(|base| {
            self.names.library(base).is_some_and(|name| name.parts() == ["typing", "NamedTuple"])
        });
        if is_named_tuple { self.instance_of(class) } else { Value::UNKNOWN }
    }

    fn keeps_result(&self, function: Node<'a>) -> bool {
        let mut decorators = function.source().decorators(function.statement());
        decorators.all(|decorator| {
            self.names.decorator(decorator).is_some_and(|name| keeps_result(&name))
        })
    }

    /// What calling `function` gives, if its body returns `returned`.
    fn result_of(&self, function: Node<'a>, returned: Value<'a>) -> Value<'a> {
        if !self.keeps_result(function) {
            return Value::UNKNOWN.coming_from(returned.kinds.overrides());
        }
        let is_async = function.source()[function.statement()].flags.contains(Flags::ASYNC);
        if is_async { Value::awaitable(returned) } else { returned }
    }

    /// What a method or a property returns, whichever subclass overrides it.
    pub(super) fn declared_result(&self, method: Node<'a>) -> Value<'a> {
        match method.annotation() {
            Some(_) => self.annotation_of(method),
            None => Value::UNKNOWN.coming_from(self.origin_of(Definition::Returns(method))),
        }
    }

    fn call_of_method(
        &self,
        owner: &Value<'a>,
        function: Node<'a>,
        arguments: &[Node<'a>],
    ) -> Value<'a> {
        let Some((receiver, name)) = function.as_attribute() else { return Value::UNKNOWN };
        if owner.kinds.is(Type::NONE) {
            return Value::NOTHING;
        }
        match self.member_of(owner, function) {
            Some(Member::Method(method)) => {
                return self.result_of(method, self.declared_result(method));
            }
            Some(_) => return Value::UNKNOWN.coming_from(owner.kinds.overrides()),
            None => {}
        }
        let count = if arguments.iter().all(|argument| argument.is_plain_argument()) {
            arguments.len()
        } else {
            usize::MAX
        };
        self.container_method(owner, name, arguments)
            .or_else(|| library::method(owner, name, count))
            .unwrap_or_else(|| {
                self.method_of_unknown(receiver, name, arguments)
                    .coming_from(owner.kinds.overrides())
            })
    }

    fn container_method(
        &self,
        owner: &Value<'a>,
        name: &str,
        arguments: &[Node<'a>],
    ) -> Option<Value<'a>> {
        let Some(value) = owner.mapped().cloned() else {
            return (name == "pop" && owner.is_sequence()).then(|| owner.item());
        };
        let view = |item| Value::iterable(Type::OBJECT, item);
        Some(match (name, arguments) {
            ("keys", []) => view(owner.item()),
            ("values", []) => view(value),
            ("items", []) => view(Value::tuple(vec![owner.item(), value])),
            ("get" | "pop", &[key]) if key.is_plain_argument() => value.or(Type::NONE),
            ("get" | "pop", &[_, default]) => value.join(&self.evaluate(default.argument_value())),
            _ => return None,
        })
    }

    fn method_of_unknown(
        &self,
        receiver: Node<'a>,
        name: &str,
        arguments: &[Node<'a>],
    ) -> Value<'a> {
        if matches!(name, "total_seconds" | "timestamp" | "time" | "monotonic" | "mean") {
            return (Type::UNKNOWN | Type::FRACTION).into();
        }
        if matches!(name, "__str__" | "__repr__") {
            return (Type::STR | Type::SUBCLASS).into();
        }
        if !self.is_text_method(receiver, name, arguments) {
            return Value::UNKNOWN;
        }
        let like_text = Value::of(Type::UNKNOWN - Type::TUPLE);
        match name {
            "split" | "rsplit" | "splitlines" => Value::sequence(like_text.kinds, like_text),
            "partition" | "rpartition" => Value::sequence(Type::UNKNOWN, like_text),
            _ => like_text,
        }
    }

    /// Whether a method of that name, on any object, is taken to be the one that text has.
    pub(in crate::semantic) fn is_text_method(
        &self,
        receiver: Node<'a>,
        name: &str,
        arguments: &[Node<'a>],
    ) -> bool {
        // `utils.strip(lines)` is a function of a module.
        let may_be_module = || {
            let meanings = self.names.resolver.meanings(receiver);
            meanings.symbols.iter().any(|symbol| !matches!(symbol, Symbol::Variable(_)))
        };
        library::is_text_method(name, arguments)
            && !may_be_module()
            && !self.must_fear(|| self.names.index.is_member_of_a_class(name) != Answer::No)
    }

    /// The result of a library function that depends on its arguments.
    fn call_of_library(&self, name: &QualifiedName, arguments: &[Node<'a>]) -> Option<Value<'a>> {
        if arguments
            .iter()
            .any(|argument| matches!(argument.kind(), Kind::Starred | Kind::DoubleStarred))
        {
            return None;
        }
        let plain: Vec<_> =
            arguments.iter().copied().filter(|argument| argument.is_plain_argument()).collect();
        let item = |iterable: Node<'a>| self.evaluate(iterable).item();
        let all = || {
            Value::any_of(arguments.iter().map(|argument| self.evaluate(argument.argument_value())))
                .kinds
        };
        let for_numbers = |result: fn(Type) -> Type| {
            let kinds = all();
            Value::of(if kinds.is(Type::NUMBER) { result(kinds) } else { Type::UNKNOWN | kinds })
        };
        Some(match (name.parts(), &plain[..]) {
            (["builtins", "abs"], [_]) | (["builtins", "min" | "max"], [_, _, ..]) => {
                for_numbers(|kinds| kinds | Type::INT)
            }
            (["builtins", "round"], [_, ..]) if arguments.len() == 2 => {
                for_numbers(|kinds| kinds | Type::INT)
            }
            (["builtins", "round"] | ["math", "floor" | "ceil" | "trunc"], [_]) => {
                // A subclass may round in its own way.
                let is_plain = all().is_exactly(Type::NUMBER)
                    || (name.as_builtin().is_some() && all().is(Type::NUMBER));
                if is_plain { Type::INT.into() } else { Value::UNKNOWN }
            }
            (["builtins", "min" | "max"], &[items]) if arguments.len() == 1 => item(items),
            (["builtins", "next"] | ["random", "choice"], &[items]) => item(items),
            (["builtins", "sum"], &[items]) if arguments.len() == 1 => {
                Type::of_operation(Type::INT, "+", item(items).kinds).into()
            }
            (["builtins", "divmod"], [_, _]) if all().is(Type::INTEGER) => {
                Value::tuple(vec![Type::of_operation(all(), "//", Type::INT).into(); 2])
            }
            (["builtins", "enumerate"], &[items, ..]) => {
                Value::iterable(Type::OBJECT, Value::tuple(vec![Type::INT.into(), item(items)]))
            }
            (["builtins", "enumerate"], []) => {
                Value::iterable(Type::OBJECT, Value::tuple(vec![Type::INT.into(), Value::UNKNOWN]))
            }
            (["builtins", "map"], &[function, _]) => {
                let builtin =
                    self.names.library(function).filter(|it| it.as_builtin().is_some())?;
                Value::iterable(Type::OBJECT, library::result(&builtin))
            }
            (["builtins", "zip"], _) => {
                Value::iterable(Type::OBJECT, Value::tuple(plain.into_iter().map(item).collect()))
            }
            (["builtins", "sorted" | "list"], &[items]) => Value::sequence(Type::LIST, item(items)),
            (["builtins", "tuple"], &[items]) => Value::sequence(Type::TUPLE, item(items)),
            (["builtins", "set"], &[items]) => Value::iterable(Type::SET, item(items)),
            (["builtins", "reversed" | "iter"], &[items]) => {
                Value::iterable(Type::UNKNOWN, item(items))
            }
            (["os", "getenv"], [_]) if arguments.len() == 1 => (Type::STR | Type::NONE).into(),
            (["os", "getenv"], [_, ..]) => {
                self.evaluate(arguments[1].argument_value()).or(Type::STR)
            }
            (["logging", "LoggerAdapter"], &[logger, ..]) => Some(self.evaluate(logger))
                .filter(|it| it.library_class() == Some(Class::Logger))?,
            (["typing", "cast"], &[annotation, _]) => self.annotation(annotation, annotation),
            _ => return None,
        })
    }
}
