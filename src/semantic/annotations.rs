//! Reads annotations, which the safety contract takes to be true.

use super::values::{UNKNOWN, Value};
use super::{Module, Type, library};
use crate::syntax::{Flags, Kind, Node};

impl<'a> Module<'a> {
    /// The annotation that describes the value of an expression.
    pub(super) fn declared(&self, node: Node<'a>) -> Option<Node<'a>> {
        let node = Some(node.bare()).filter(|_| self.spend_step())?;
        let value = match node.kind() {
            Kind::Name => self.written_value(self.only_write(node)?),
            Kind::Attribute => return self.attribute_annotation(node),
            Kind::Subscript => node
                .pair()
                .filter(|(_, index)| !index.is(Kind::Slice))
                .map(|(object, index)| self.indexed(object, index))?,
            Kind::Call => return self.return_annotation(node, false),
            Kind::Await => return self.return_annotation(node.child(0)?.bare(), true),
            _ => return None,
        };
        match value {
            Value::Annotated(annotation) => Some(annotation),
            Value::Expression(assigned) => self.declared(assigned),
            _ => None,
        }
    }

    fn return_annotation(&self, call: Node<'a>, is_awaited: bool) -> Option<Node<'a>> {
        let (function, _) = call.as_call()?;
        let definition = match function.kind() {
            Kind::Attribute => self.method(function)?,
            _ => self.only_write(function)?.parent().filter(|parent| parent.is(Kind::Def))?,
        };
        let is_async = self.source[definition.statement()].flags.contains(Flags::ASYNC);
        let keeps_result = |decorator| {
            let path = self.decorator_path(decorator).unwrap_or_default();
            library::is_harmless_decorator(&path)
                && !path.starts_with("contextlib.")
                && !path.ends_with("property")
        };
        definition.annotation().filter(|_| {
            is_async == is_awaited
                && self.source.decorators(definition.statement()).all(keeps_result)
        })
    }

    /// The path of a generic such as `list[int]`, and its arguments.
    fn generic(&self, annotation: Node<'a>) -> Option<(String, Vec<Node<'a>>)> {
        let mut parts = Some(annotation.bare()).filter(|node| node.is(Kind::Subscript))?.children();
        Some((self.certain_path(parts.next()?)?, parts.collect()))
    }

    /// The annotation inside qualifiers such as `Final[...]`.
    pub(super) fn unqualified(&self, annotation: Node<'a>) -> Node<'a> {
        match self.generic(annotation) {
            Some((path, arguments))
                if matches!(
                    path.as_str(),
                    "typing.Final" | "typing.ClassVar" | "typing.Annotated"
                ) =>
            {
                arguments.first().map_or(annotation, |&inner| self.unqualified(inner))
            }
            _ => annotation.bare(),
        }
    }

    pub(super) fn annotated_type(&self, annotation: Node<'a>) -> Type {
        if !self.spend_step() {
            return Type::UNKNOWN;
        }
        let annotation = self.unqualified(annotation);
        let any_of = |members: &[Node<'a>]| {
            members.iter().fold(Type::empty(), |all, &member| all | self.annotated_type(member))
        };
        if let Some((left, "|", right)) = annotation.as_binary() {
            return any_of(&[left, right]);
        } else if let Some((path, arguments)) = self.generic(annotation) {
            return match path.as_str() {
                "typing.Optional" => any_of(&arguments) | Type::NONE,
                "typing.Union" => any_of(&arguments),
                "typing.Literal" => {
                    arguments.iter().fold(Type::empty(), |all, &value| all | self.infer(value))
                }
                _ => library::annotated(&path),
            };
        }
        let found = match annotation.as_text() {
            _ if annotation.is(Kind::None) => Type::NONE,
            Some(quoted) => self.quoted_type(&quoted, annotation),
            None => self
                .certain_path(annotation)
                .map_or(Type::UNKNOWN, |path| library::annotated(&path)),
        };
        match found {
            Type::UNKNOWN => {
                self.annotated_class(annotation).map_or(found, |class| self.instance_type(class))
            }
            _ => found,
        }
    }

    /// An annotation in quotes has no tree, so only unions of names and generics are understood.
    fn quoted_type(&self, text: &str, place: Node<'a>) -> Type {
        let mut depth = 0;
        let members = text.split(|c| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            depth == 0 && (c == '|' || c == ',')
        });
        let member_type = |member: &str| {
            let (head, arguments) = member
                .trim()
                .strip_suffix(']')
                .and_then(|generic| generic.split_once('['))
                .unwrap_or((member.trim(), ""));
            let (name, rest) = head.split_at(head.find('.').unwrap_or(head.len()));
            let resolved = self.resolve_spelling(
                Some(name).filter(|name| !name.is_empty() && self.spend_step())?,
                place,
            );
            Some(match (resolved.filter(|resolved| resolved.is_certain)?.path + rest).as_str() {
                "builtins.None" => Type::NONE,
                "typing.Optional" => self.quoted_type(arguments, place) | Type::NONE,
                "typing.Union" => self.quoted_type(arguments, place),
                path => library::annotated(path),
            })
        };
        members
            .fold(Type::empty(), |all, member| all | member_type(member).unwrap_or(Type::UNKNOWN))
    }

    /// The `X` of `Optional[X]` or `X | None`, for a use that would fail on `None`.
    pub(super) fn without_none(&self, annotation: Node<'a>) -> Node<'a> {
        let annotation = self.unqualified(annotation);
        match (annotation.as_binary(), self.generic(annotation)) {
            (Some((inner, "|", none)), _) if none.is(Kind::None) => inner,
            (_, Some((path, arguments))) if path == "typing.Optional" && arguments.len() == 1 => {
                arguments[0]
            }
            _ => annotation,
        }
    }

    /// The last part of a generic's path in lower case, if it comes from the standard library.
    fn container(&self, annotation: Node<'a>) -> Option<(String, Vec<Node<'a>>)> {
        let (path, arguments) = self.generic(self.without_none(annotation))?;
        let (module, name) = path.rsplit_once('.')?;
        matches!(module, "builtins" | "typing" | "collections" | "collections.abc")
            .then(|| (name.to_lowercase(), arguments))
    }

    pub(super) fn annotated_item(&self, annotation: Node<'a>) -> Value<'a> {
        let Some((name, arguments)) = self.container(annotation) else {
            return UNKNOWN;
        };
        match (name.as_str(), &arguments[..]) {
            (
                "list" | "set" | "frozenset" | "sequence" | "iterable" | "iterator" | "collection"
                | "deque",
                &[item],
            ) => Value::Annotated(item),
            ("generator", &[item, ..]) => Value::Annotated(item),
            ("tuple", &[item, more]) if more.is(Kind::Ellipsis) => Value::Annotated(item),
            ("tuple", parts) => Value::AnyOf(parts.iter().copied().map(Value::Annotated).collect()),
            _ => self.annotated_entry(annotation).map_or(UNKNOWN, |(key, _)| key),
        }
    }

    /// The key and the value of a mapping.
    pub(super) fn annotated_entry(&self, annotation: Node<'a>) -> Option<(Value<'a>, Value<'a>)> {
        let (name, arguments) = self.container(annotation)?;
        match (name.as_str(), &arguments[..]) {
            (
                "dict" | "mapping" | "mutablemapping" | "defaultdict" | "ordereddict",
                &[key, value],
            ) => Some((Value::Annotated(key), Value::Annotated(value))),
            _ => None,
        }
    }

    /// The parts of a tuple of fixed length.
    pub(super) fn annotated_parts(&self, annotation: Node<'a>) -> Option<Vec<Value<'a>>> {
        let (_, parts) = self.container(annotation).filter(|(name, _)| name == "tuple")?;
        parts
            .into_iter()
            .map(|part| {
                (!matches!(part.kind(), Kind::Ellipsis | Kind::Starred))
                    .then_some(Value::Annotated(part))
            })
            .collect()
    }
}
