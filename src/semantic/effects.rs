//! Whether evaluating an expression may run code that we cannot see.
//!
//! Such code may mutate anything, rebind globals and raise `StopIteration`.

use std::rc::Rc;

use super::library::{self, Use};
use super::summary::Summary;
use super::types::{self, Types};
use super::{Answer, Type};
use crate::syntax::{Kind, Node};

const COMPARISONS: [&str; 6] = ["__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"];
/// What `sorted`, `sum`, `any` or `set` may call on the items.
const ITEM_METHODS: [&str; 6] = ["__lt__", "__gt__", "__add__", "__radd__", "__bool__", "__hash__"];

pub struct Effects<'a> {
    pub(super) types: Rc<Types<'a>>,
}

impl<'a> Effects<'a> {
    pub(super) fn new(types: Rc<Types<'a>>) -> Self {
        Self { types }
    }

    pub fn of(&self, node: Node<'a>) -> Answer {
        for part in evaluated_parts(node) {
            if matches!(part.kind(), Kind::Await | Kind::Yield) {
                return Answer::Yes;
            }
            if !self.is_inert(part) {
                return Answer::Unknown;
            }
        }
        Answer::No
    }

    /// Whether running through `iterable` may have effects, apart from evaluating it.
    pub fn of_iterating(&self, iterable: Node<'a>) -> Answer {
        Answer::no_if(self.is_inert_iterable(iterable))
    }

    /// Whether testing `node` for truth may have effects, apart from evaluating it.
    pub fn of_testing(&self, node: Node<'a>) -> Answer {
        Answer::no_if(self.only_reads(node, &["__bool__", "__len__"]))
    }

    /// Whether `list(iterable)` may differ from a loop over it, by asking for its length first.
    pub fn of_measuring(&self, iterable: Node<'a>) -> Answer {
        Answer::no_if(self.only_reads(iterable, &["__len__", "__length_hint__"]))
    }

    /// Whether `dict(iterable)` may differ from a loop over its pairs, by taking it for a mapping.
    pub fn of_copying_pairs(&self, iterable: Node<'a>) -> Answer {
        let iterable = iterable.bare();
        let gives_pairs = |(function, _): (Node<'a>, _)| match function.as_attribute() {
            Some((_, "items")) => {
                let summary = Summary::of(iterable.source(), "items");
                !summary.stores().any(|name| name.parent().is_some_and(Node::is_definition))
            }
            _ => matches!(
                self.types.names.builtin(function),
                Some("zip" | "enumerate" | "map" | "filter" | "reversed")
            ),
        };
        Answer::no_if(
            iterable.is(Kind::Generator)
                || iterable.as_call().is_some_and(gives_pairs)
                || self.types.of(iterable).is_exactly(Type::LIST | Type::TUPLE | Type::SET),
        )
    }

    /// Whether an expression may run a property or a special method, which has no effects but may
    /// look at any global.
    pub fn may_observe(&self, node: Node<'a>) -> Answer {
        let may_be_custom = |value: Node<'a>| {
            !self.is_builtin_value(value) && self.types.names.library(value).is_none()
        };
        let may_run_code = |part: Node<'a>| match part.kind() {
            Kind::Attribute | Kind::Subscript => part.object().is_some_and(may_be_custom),
            Kind::Call => part.children().skip(1).map(Node::argument_value).any(may_be_custom),
            Kind::String | Kind::Binary | Kind::Comparison => part.children().any(may_be_custom),
            _ => false,
        };
        Answer::no_if(!evaluated_parts(node).any(may_run_code))
    }

    /// Whether this node's own operation runs no unknown code; its children are asked separately.
    pub(super) fn is_inert(&self, node: Node<'a>) -> bool {
        let is_quiet_test =
            |test: Option<Node<'a>>| test.is_some_and(|test| self.of_testing(test) == Answer::No);
        match node.kind() {
            Kind::Call => self.is_inert_call(node),
            Kind::Subscript => !node.object().is_some_and(|mapping| self.is_defaultdict(mapping)),
            Kind::Unary => node.operand().is_some_and(|operand| self.is_builtin_value(operand)),
            Kind::Binary => node.as_binary().is_some_and(|(left, operator, right)| {
                let is_formatting = operator == "%" && self.types.of(left).is(Type::STR);
                is_formatting || (self.is_builtin_value(left) && self.is_builtin_value(right))
            }),
            Kind::Comparison => self.is_inert_comparison(node),
            Kind::Not => is_quiet_test(node.operand()),
            Kind::And | Kind::Or => is_quiet_test(node.as_boolean().map(|(left, _)| left)),
            Kind::IfClause => is_quiet_test(node.expression()),
            Kind::Conditional => is_quiet_test(node.as_conditional().map(|choice| choice.test)),
            Kind::Starred | Kind::DoubleStarred => {
                node.access().writes()
                    || node.operand().is_some_and(|unpacked| self.is_inert_iterable(unpacked))
            }
            Kind::ForClause => node
                .as_iteration()
                .is_some_and(|clause| !clause.is_async && self.is_inert_iterable(clause.iterable)),
            _ => true,
        }
    }

    /// Reading a missing key adds it.
    fn is_defaultdict(&self, node: Node<'a>) -> bool {
        let source = node.source();
        if !node.is(Kind::Name) || source.mentions("defaultdict", source.all()).is_empty() {
            return false;
        }
        let scopes = &self.types.scopes;
        let variable = scopes.variable(node);
        let values =
            scopes.writes(&variable).iter().filter_map(|write| write.parent()?.assigned_value());
        let mut makers =
            values.filter_map(|value| self.types.names.resolve(value.bare().as_call()?.0));
        makers.any(|maker| maker.name.parts() == ["collections", "defaultdict"])
    }

    fn is_inert_comparison(&self, comparison: Node<'a>) -> bool {
        let neighbours = comparison.children().zip(comparison.children().skip(1));
        let operators = comparison.comparison_operators();
        operators.iter().zip(neighbours).all(|((operator, _), (left, right))| {
            match operator.as_str() {
                "is" | "is not" => true,
                "in" | "not in" => {
                    self.is_inert_iterable(right) && self.only_reads(left, &COMPARISONS)
                }
                _ => self.only_reads(left, &COMPARISONS) && self.only_reads(right, &COMPARISONS),
            }
        })
    }

    fn is_builtin_value(&self, node: Node<'a>) -> bool {
        let found = self.types.of(node);
        found.is(Type::SCALAR) || found.is_exactly(Type::SCALAR | Type::COLLECTION | Type::ANY_PATH)
    }

    fn file_defines(&self, node: Node<'a>, methods: &[&'static str]) -> bool {
        methods.iter().any(|method| self.types.classes.defines_method(node.source(), method))
    }

    /// Measuring, testing or comparing a value counts as reading it, unless its file says otherwise.
    fn only_reads(&self, node: Node<'a>, methods: &[&'static str]) -> bool {
        !self.file_defines(node, methods) || self.is_builtin_value(node)
    }

    fn is_inert_iterable(&self, node: Node<'a>) -> bool {
        let node = node.bare();
        if let Some((function, arguments)) = node.as_call() {
            let is_inert_argument = |&argument: &Node<'a>| {
                self.types.of(argument).is(Type::INTEGER) || self.is_inert_iterable(argument)
            };
            match (self.types.names.builtin(function), function.as_attribute()) {
                (Some("range"), _) => return true,
                (Some("enumerate" | "zip" | "reversed"), _) => {
                    return arguments.iter().all(is_inert_argument);
                }
                (_, Some((mapping, "keys" | "values" | "items"))) => {
                    return self.types.of(mapping).is_exactly(Type::DICT);
                }
                _ => {}
            }
        }
        if node.is(Kind::Generator) {
            return true;
        }
        let found = self.types.of(node);
        found.is(Type::STR)
            || found.is_exactly(Type::COLLECTION | Type::STR | Type::BYTES)
            || (found.is(Type::COLLECTION) && !self.file_defines(node, &["__iter__"]))
    }

    fn is_inert_call(&self, call: Node<'a>) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        let name = self.types.names.library(function);
        let usage = match name.as_ref().map(|name| name.parts()) {
            Some(["builtins", "enumerate" | "zip" | "reversed"]) => {
                return self.is_inert_iterable(call);
            }
            // `type(name, bases, body)` makes a class, which runs the hooks of its bases.
            Some(["builtins", "type"]) if arguments.len() != 1 => return false,
            _ => name
                .as_ref()
                .and_then(library::use_of_arguments)
                .or_else(|| self.use_by_method(function)),
        };
        let mut values = arguments.iter().map(|argument| argument.argument_value());
        match usage {
            Some(Use::Reads) => true,
            Some(Use::Calls(method)) => values.all(|value| self.only_reads(value, &[method])),
            Some(Use::Computes) => values.all(|value| self.is_builtin_value(value)),
            Some(Use::Iterates) if name.is_some() && self.file_defines(call, &ITEM_METHODS) => {
                false
            }
            Some(Use::Iterates) => values.all(|value| {
                self.types.of(value).is(Type::NUMBER) || self.is_inert_iterable(value)
            }),
            None => false,
        }
    }

    fn use_by_method(&self, function: Node<'a>) -> Option<Use> {
        let (receiver, method) = function.as_attribute()?;
        let owner = self.types.value_of(receiver);
        if owner.kinds.is(Type::STR | Type::BYTES) {
            let is_known = types::library::method(&owner, method, 0).is_some();
            return if method == "join" {
                Some(Use::Iterates)
            } else {
                is_known.then_some(Use::Reads)
            };
        }
        let is_lookup =
            owner.kinds == Type::DICT && matches!(method, "get" | "keys" | "values" | "items");
        is_lookup.then_some(Use::Reads)
    }
}

/// The nodes of an expression, but for the bodies of its lambdas.
pub(super) fn evaluated_parts(node: Node) -> impl Iterator<Item = Node> {
    let mut skipped: Option<Node> = None;
    node.subtree().filter(move |&part| {
        if skipped.is_some_and(|body| body.holds(part)) {
            return false;
        }
        skipped = part.lambda_body().or(skipped);
        true
    })
}
