//! What a write puts in a variable, through unpacking and iteration, and its type through cycles.

use rustc_hash::FxHashMap;

use super::{Module, Type};
use crate::syntax::{Access, Flags, Kind, Node, ParameterKind, StatementKind};

/// Each question may look at this many expressions; the rest count as unknown.
const STEPS_PER_QUERY: usize = 400;

/// A value, described well enough to take it apart.
#[derive(Clone)]
pub(super) enum Value<'a> {
    Expression(Node<'a>),
    /// Anything that this annotation admits.
    Annotated(Node<'a>),
    Of(Type),
    Tuple(Vec<Value<'a>>),
    AnyOf(Vec<Value<'a>>),
}

pub(super) const UNKNOWN: Value = Value::Of(Type::UNKNOWN);

#[derive(Default)]
pub(super) struct Inference<'a> {
    settled: FxHashMap<Node<'a>, Type>,
    /// The writes being inferred, outermost first, each with the type assumed so far.
    open: Vec<(Node<'a>, Type)>,
    /// The outermost open write whose assumed type has been used.
    assumed_from: Option<usize>,
    steps_left: usize,
}

impl<'a> Module<'a> {
    pub(super) fn begin_query(&self) {
        let mut inference = self.inference.borrow_mut();
        if inference.open.is_empty() {
            inference.steps_left = STEPS_PER_QUERY;
        }
    }

    pub(super) fn spend_step(&self) -> bool {
        let steps_left = &mut self.inference.borrow_mut().steps_left;
        *steps_left = steps_left.saturating_sub(1);
        *steps_left > 0
    }

    /// A write that depends on itself, as `n += 1` does in a loop, is iterated until its type is stable.
    pub(super) fn written_type(&self, write: Node<'a>) -> Type {
        let (depth, outer_assumption) = {
            let mut state = self.inference.borrow_mut();
            if let Some(&found) = state.settled.get(&write) {
                return found;
            } else if let Some(depth) = state.open.iter().position(|(open, _)| *open == write) {
                state.assumed_from =
                    Some(state.assumed_from.map_or(depth, |other| other.min(depth)));
                return state.open[depth].1;
            }
            state.open.push((write, Type::empty()));
            (state.open.len() - 1, state.assumed_from.take())
        };
        loop {
            let found = self.type_of_write(write);
            let mut state = self.inference.borrow_mut();
            let assumed = state.open[depth].1;
            let found = found | assumed;
            if state.assumed_from.is_some() && found != assumed && !found.contains(Type::UNKNOWN) {
                state.open[depth].1 = found;
                continue;
            }
            state.open.pop();
            let still_assumed = state.assumed_from.filter(|&other| other < depth);
            if still_assumed.is_none() || found.contains(Type::UNKNOWN) {
                state.settled.insert(write, found);
            }
            state.assumed_from = still_assumed.into_iter().chain(outer_assumption).min();
            return found;
        }
    }

    fn type_of_write(&self, write: Node<'a>) -> Type {
        let Some(parent) = write.parent() else {
            return Type::UNKNOWN;
        };
        let declared = || self.type_of_value(&self.written_value(write));
        match parent.kind() {
            _ if write.access() == Access::Delete => Type::empty(),
            Kind::Alias => self
                .certain_path(write)
                .map_or(Type::UNKNOWN, |path| super::library::constant(&path)),
            Kind::AnnotatedAssign => match parent.child(2).map(|value| self.infer(value)) {
                Some(actual) if !actual.contains(Type::UNKNOWN) => actual,
                _ => declared(),
            },
            // `x: str = None` is common enough not to believe the annotation alone.
            Kind::Parameter
                if parent.default_value().is_some_and(|default| default.is(Kind::None)) =>
            {
                declared() | Type::NONE
            }
            Kind::Parameter
                if parent.default_value().is_some_and(|default| default.is(Kind::Tuple)) =>
            {
                declared() | Type::TUPLE
            }
            _ => declared(),
        }
    }

    /// What is assigned to a target, which may be part of a larger one.
    pub(super) fn written_value(&self, target: Node<'a>) -> Value<'a> {
        let Some(parent) = target.parent() else {
            return UNKNOWN;
        };
        let statement = &self.source[target.statement()];
        let last = || parent.last_child().map_or(UNKNOWN, Value::Expression);
        match parent.kind() {
            Kind::Assign | Kind::Walrus => last(),
            Kind::AugmentedAssign => Value::Expression(parent),
            Kind::AnnotatedAssign => parent.annotation().map_or(UNKNOWN, Value::Annotated),
            Kind::For if !statement.flags.contains(Flags::ASYNC) => self.item_of(last()),
            Kind::ForClause if parent.text().starts_with("for") => self.item_of(last()),
            Kind::Parenthesized => self.written_value(parent),
            Kind::Starred if target.access() == Access::Write => Value::Of(Type::LIST),
            Kind::Tuple | Kind::List if !parent.children().any(|part| part.is(Kind::Starred)) => {
                let position = parent.children().take_while(|&part| part != target).count();
                self.part_of(self.written_value(parent), position, parent.children().count())
            }
            Kind::Parameter if parent.parent() == Some(target.root()) => {
                match parent.parameter_kind() {
                    ParameterKind::Star => Value::Of(Type::TUPLE),
                    ParameterKind::DoubleStar => Value::Of(Type::DICT),
                    _ => parent.annotation().map_or(UNKNOWN, Value::Annotated),
                }
            }
            Kind::Def | Kind::Class
                if self.source.decorators(target.statement()).next().is_none() =>
            {
                Value::Of(Type::OBJECT)
            }
            Kind::Statement if statement.kind == StatementKind::Except => Value::Of(Type::OBJECT),
            _ => UNKNOWN,
        }
    }

    pub(super) fn type_of_value(&self, value: &Value<'a>) -> Type {
        match value {
            Value::Expression(node) => self.infer(*node),
            Value::Annotated(annotation) => self.annotated_type(*annotation),
            Value::Of(known) => *known,
            Value::Tuple(_) => Type::TUPLE,
            Value::AnyOf(values) => {
                values.iter().fold(Type::empty(), |all, value| all | self.type_of_value(value))
            }
        }
    }

    /// One of the `count` parts that `value` unpacks into.
    fn part_of(&self, value: Value<'a>, position: usize, count: usize) -> Value<'a> {
        let parts = match &value {
            Value::Tuple(parts) => Some(parts.clone()),
            Value::AnyOf(values) => {
                return Value::AnyOf(
                    values
                        .iter()
                        .map(|value| self.part_of(value.clone(), position, count))
                        .collect(),
                );
            }
            Value::Expression(node) => {
                display_items(*node).or_else(|| self.annotated_parts(self.declared(*node)?))
            }
            Value::Annotated(annotation) => self.annotated_parts(*annotation),
            Value::Of(_) => None,
        };
        match parts {
            Some(mut parts) if parts.len() == count => parts.swap_remove(position),
            Some(_) => UNKNOWN,
            // `for (a) in b` has the tree of `for (a,) in b`.
            None if count == 1 => UNKNOWN,
            None => self.item_of(value),
        }
    }

    /// What iterating over `value` gives.
    pub(super) fn item_of(&self, value: Value<'a>) -> Value<'a> {
        let node = match value {
            _ if !self.spend_step() => return UNKNOWN,
            Value::Annotated(annotation) => return self.annotated_item(annotation),
            Value::Expression(node) => node.bare(),
            _ => return UNKNOWN,
        };
        let item = |node: Node<'a>| self.item_of(Value::Expression(node));
        if let Some(items) = display_items(node) {
            return Value::AnyOf(items);
        } else if node.is_comprehension() && !node.is(Kind::DictComprehension) {
            return node.child(0).map_or(UNKNOWN, Value::Expression);
        } else if let Some((function, arguments)) = node.as_call() {
            let mut plain =
                arguments.iter().copied().filter(|argument| !argument.is(Kind::Keyword));
            match (self.certain_path(function).as_deref(), function.as_attribute()) {
                (Some("builtins.range"), _) => return Value::Of(Type::INT),
                (Some("builtins.divmod"), _)
                    if arguments.iter().all(|&number| self.infer(number).is(Type::INTEGER)) =>
                {
                    return Value::Of(Type::INT);
                }
                (_, Some((folder, "glob" | "rglob" | "iterdir")))
                    if self.infer(folder).is(Type::PATH) =>
                {
                    return Value::Of(self.infer(folder));
                }
                (Some("builtins.enumerate"), _) => {
                    return Value::Tuple(vec![
                        Value::Of(Type::INT),
                        plain.next().map_or(UNKNOWN, item),
                    ]);
                }
                (Some("builtins.zip"), _) if plain.clone().all(Node::is_plain_argument) => {
                    return Value::Tuple(plain.map(item).collect());
                }
                (
                    Some(
                        "builtins.sorted" | "builtins.reversed" | "builtins.list"
                        | "builtins.tuple" | "builtins.set",
                    ),
                    _,
                ) => {
                    return plain.next().map_or(UNKNOWN, item);
                }
                (Some("os.path.split" | "os.path.splitext" | "os.listdir"), _) => {
                    return Value::Of(Type::STR | Type::BYTES | Type::SUBCLASS);
                }
                (
                    _,
                    Some((text, "split" | "rsplit" | "splitlines" | "partition" | "rpartition")),
                ) => {
                    let owner = self.infer(text);
                    return if owner.is(Type::STR) { Value::Of(owner) } else { UNKNOWN };
                }
                (_, Some((mapping, view @ ("keys" | "values" | "items")))) => {
                    return match (
                        self.declared(mapping)
                            .and_then(|annotation| self.annotated_entry(annotation)),
                        view,
                    ) {
                        (Some((key, _)), "keys") => key,
                        (Some((_, value)), "values") => value,
                        (Some((key, value)), _) => Value::Tuple(vec![key, value]),
                        (None, _) => UNKNOWN,
                    };
                }
                _ => {}
            }
        }
        match self.infer(node) {
            text if text.is(Type::STR) => Value::Of(text),
            bytes if bytes.is(Type::BYTES) => Value::Of(Type::INT),
            // Only a tuple still holds what it was made with.
            Type::TUPLE => match self
                .only_write(node)
                .and_then(Node::parent)
                .filter(|parent| parent.is(Kind::Parameter))
            {
                Some(variadic) => variadic.annotation().map_or(UNKNOWN, Value::Annotated),
                None => self.only_value(node).map_or(UNKNOWN, item),
            },
            _ => self.declared(node).map_or(UNKNOWN, |annotation| self.annotated_item(annotation)),
        }
    }

    /// What `object[index]` gives.
    pub(super) fn indexed(&self, object: Node<'a>, index: Node<'a>) -> Value<'a> {
        let is_integer = || self.infer(index).is(Type::INTEGER);
        if let Some(annotation) = self.declared(object) {
            let part = || self.annotated_parts(annotation)?.get(index.as_index()?).cloned();
            let entry = || Some(self.annotated_entry(annotation)?.1);
            return entry().or_else(part).unwrap_or_else(|| {
                if is_integer() { self.annotated_item(annotation) } else { UNKNOWN }
            });
        }
        let is_sequence = self.infer(object).is_exactly(Type::LIST | Type::TUPLE)
            || object
                .as_call()
                .and_then(|(function, _)| self.certain_path(function))
                .is_some_and(|path| path.starts_with("os.path.split"));
        if is_sequence && is_integer() { self.item_of(Value::Expression(object)) } else { UNKNOWN }
    }

    /// The one write whose value a name may hold.
    pub(super) fn only_write(&self, name: Node<'a>) -> Option<Node<'a>> {
        let name = Some(name.bare()).filter(|name| name.is(Kind::Name))?;
        match self.reaching_writes(name)?[..] {
            [write] if !self.may_be_written_unseen(&self.variable(name)) => Some(write),
            _ => None,
        }
    }

    /// The expression that a name was assigned, if there is just one.
    pub(super) fn only_value(&self, name: Node<'a>) -> Option<Node<'a>> {
        self.only_write(name)?.parent()?.as_assignment().map(|(_, value)| value)
    }
}

/// The items of a tuple or list display without unpacking.
fn display_items(node: Node) -> Option<Vec<Value>> {
    let node = Some(node.bare()).filter(|node| matches!(node.kind(), Kind::Tuple | Kind::List))?;
    node.children()
        .take(STEPS_PER_QUERY + 1)
        .enumerate()
        .map(|(index, item)| {
            (index < STEPS_PER_QUERY && !item.is(Kind::Starred)).then_some(Value::Expression(item))
        })
        .collect()
}
