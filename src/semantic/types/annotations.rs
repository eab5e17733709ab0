//! Reads annotations, which the safety contract takes to be true.

use super::{Class, Type, Types, Value, library};
use crate::semantic::QualifiedName;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node};

impl<'a> Types<'a> {
    /// What a parameter, a variable or the result of a function is declared to be.
    pub(super) fn annotation_of(&self, annotated: Node<'a>) -> Value<'a> {
        annotated
            .annotation()
            .map_or(Value::UNKNOWN, |annotation| self.annotation(annotation, annotation))
    }

    /// The values that `node` admits. Its names are looked up at `place`, which differs inside quotes.
    pub(super) fn annotation(&self, node: Node<'a>, place: Node<'a>) -> Value<'a> {
        let value = self.one_level_down(|| self.read_annotation(node.bare(), place));
        let has_unread_contents = value.kinds.is(Type::DICT) && value.mapped().is_none();
        if !value.is_unknown() && value.class().is_none() && !has_unread_contents {
            return value;
        }
        // `Mapped[Status]` may well give a `Status`, and so may `Counter[Status]`.
        let origins = node
            .bare()
            .indices()
            .map(|argument| self.annotation(argument, place).kinds.overrides());
        value.coming_from(origins.collect())
    }

    fn read_annotation(&self, node: Node<'a>, place: Node<'a>) -> Value<'a> {
        if let Some((left, "|", right)) = node.as_binary() {
            return self.annotation(left, place).join(&self.annotation(right, place));
        }
        let generic = match node.kind() {
            Kind::None => return Type::NONE.into(),
            Kind::String => return self.quoted(node, place),
            Kind::Subscript => node.object().unwrap_or(node),
            _ => node,
        };
        if let Some(class) =
            self.names.definition_at(generic, place).filter(|header| header.is(Kind::Class))
        {
            return self.instance_of(class);
        }
        match self.names.symbol_at(generic, place) {
            Some(Symbol::Library(name)) => {
                let value = self.of_library(&name, &node.indices().collect::<Vec<_>>(), place);
                value.coming_from(self.classes.hierarchy.overrides_of_library(&name))
            }
            // It may be one of several classes, as after `try: from fast import Money`.
            _ if generic.source() == place.source() => {
                Value::UNKNOWN.coming_from(self.evaluate(generic).kinds.overrides())
            }
            _ => Value::UNKNOWN,
        }
    }

    fn quoted(&self, string: Node<'a>, place: Node<'a>) -> Value<'a> {
        let Some(code) = string.as_text() else { return Value::UNKNOWN };
        let snippet = self.names.resolver.store.snippet(&format!("({code})"));
        if snippet.all().len() != 1 {
            return Value::UNKNOWN;
        }
        let expression = snippet.parse(0).and_then(Node::expression);
        expression.map_or(Value::UNKNOWN, |expression| self.annotation(expression, place))
    }

    fn of_library(
        &self,
        name: &QualifiedName,
        arguments: &[Node<'a>],
        place: Node<'a>,
    ) -> Value<'a> {
        let read = |argument: &Node<'a>| self.annotation(*argument, place);
        if matches!(name.parts(), ["logging", "Logger" | "LoggerAdapter"]) {
            let kinds = Type::OBJECT | Type::SUBCLASS | Type::DECLARED;
            return Value { kinds, ..Value::of_library_class(Class::Logger) };
        }
        let kinds = library::annotated(name);
        let (["builtins" | "typing" | "collections", generic] | ["collections", "abc", generic]) =
            name.parts()
        else {
            return kinds.into();
        };
        match (generic.to_lowercase().as_str(), arguments) {
            ("final" | "classvar" | "annotated", [inner, ..]) => read(inner),
            ("optional", [inner]) => read(inner).or(Type::NONE),
            ("union", [_, ..]) => Value::any_of(arguments.iter().map(read)),
            ("literal", [_, ..]) => {
                Value::any_of(arguments.iter().map(|&value| self.literal(value))).or(Type::DECLARED)
            }
            ("list" | "sequence" | "mutablesequence" | "deque", [item]) => {
                Value::sequence(kinds, read(item)).trusted()
            }
            ("set" | "frozenset" | "iterable" | "iterator" | "collection", [item])
            | ("generator", [item, ..]) => Value::iterable(kinds, read(item)).trusted(),
            (
                "dict" | "mapping" | "mutablemapping" | "defaultdict" | "ordereddict",
                [key, value],
            ) => Value::mapping(kinds, read(key), read(value)).trusted(),
            ("tuple", [item, more]) if more.is(Kind::Ellipsis) => {
                Value::sequence(kinds, read(item)).trusted()
            }
            ("tuple", [_, ..]) if !arguments.iter().any(|&part| self.is_unpacked(part, place)) => {
                Value { kinds, ..Value::tuple(arguments.iter().map(read).collect()) }
            }
            _ => kinds.into(),
        }
    }

    /// `*Ts` or `Unpack[Ts]` stands for any number of items.
    fn is_unpacked(&self, part: Node<'a>, place: Node<'a>) -> bool {
        let is_unpack = |generic: Node<'a>| {
            let meanings = self.names.resolver.meanings_at(generic, place);
            meanings.library_names().any(|name| name.parts() == ["typing", "Unpack"])
        };
        let generic = part.bare().as_subscript().map(|(generic, _)| generic);
        !part.is_plain_argument() || generic.is_some_and(is_unpack)
    }

    fn literal(&self, value: Node<'a>) -> Value<'a> {
        let is_plain =
            value.subtree().all(|part| !matches!(part.kind(), Kind::Name | Kind::Attribute));
        if is_plain { self.evaluate(value) } else { Value::UNKNOWN }
    }
}
