//! Whether evaluating an expression may run code that we cannot see.
//!
//! Such code may mutate anything, rebind globals and raise `StopIteration`.

use super::library::{self, Use};
use super::{Answer, Module, Type};
use crate::syntax::{Kind, Node};

const COMPARISONS: [&str; 6] = ["__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"];

impl<'a> Module<'a> {
    pub fn has_effects(&self, node: Node<'a>) -> Answer {
        let mut lambda: Option<Node> = None;
        for part in node.subtree() {
            if lambda.is_some_and(|body| body.holds(part)) {
                continue;
            }
            match part.kind() {
                Kind::Await | Kind::Yield => return Answer::Yes,
                Kind::Lambda => lambda = part.last_child(),
                _ if !self.is_inert(part) => return Answer::Unknown,
                _ => {}
            }
        }
        Answer::No
    }

    /// Whether running through `iterable` may have effects, apart from evaluating it.
    pub fn iteration_has_effects(&self, iterable: Node<'a>) -> Answer {
        if self.is_inert_iterable(iterable) { Answer::No } else { Answer::Unknown }
    }

    /// Whether testing `node` for truth may have effects, apart from evaluating it.
    pub fn test_has_effects(&self, node: Node<'a>) -> Answer {
        if self.only_reads(node, &["__bool__", "__len__"]) { Answer::No } else { Answer::Unknown }
    }

    /// Whether `list(iterable)` may differ from a loop over it, by asking for its length first.
    pub fn length_has_effects(&self, iterable: Node<'a>) -> Answer {
        if self.only_reads(iterable, &["__len__", "__length_hint__"]) {
            Answer::No
        } else {
            Answer::Unknown
        }
    }

    /// Whether it could matter which of two expressions is evaluated first.
    pub fn order_may_matter(&self, first: &[Node<'a>], second: Node<'a>) -> Answer {
        let all = || first.iter().chain([&second]).flat_map(|part| part.subtree());
        let is_settled =
            first.iter().all(|&part| self.is_constant(part)) || self.is_constant(second);
        // If both fail, they fail with the same class of exception.
        let subscripts: Vec<_> = all()
            .filter(|node| node.is(Kind::Subscript))
            .filter_map(Node::pair)
            .map(|(object, index)| (object.text(), index.kind()))
            .collect();
        let only = |read: Kind| {
            all().all(|node| {
                node.is(read)
                    || matches!(
                        node.kind(),
                        Kind::Name
                            | Kind::Label
                            | Kind::Tuple
                            | Kind::Int
                            | Kind::String
                            | Kind::Parenthesized
                    )
            })
        };
        let fail_alike = only(Kind::Attribute)
            || (only(Kind::Subscript) && subscripts.iter().all(|read| *read == subscripts[0]));
        if (is_settled || fail_alike) && !all().any(|node| node.is(Kind::Walrus)) {
            Answer::No
        } else {
            Answer::Unknown
        }
    }

    /// Whether an expression cannot fail, and no other code could change what it gives.
    fn is_constant(&self, expression: Node<'a>) -> bool {
        let reads_only_immutables = |node: Node<'a>| {
            let mut names =
                node.subtree().filter(|inner| inner.is(Kind::Name) && inner.called_by().is_none());
            self.has_effects(node) == Answer::No
                && names.all(|name| self.type_of(name).is_immutable())
        };
        expression.subtree().all(|node| match node.kind() {
            Kind::Name => self.may_be_rebound(&self.variable(node), node.statement()) == Answer::No,
            Kind::Int
            | Kind::Float
            | Kind::Bool
            | Kind::None
            | Kind::Label
            | Kind::Parenthesized => true,
            Kind::Tuple | Kind::List | Kind::Dict | Kind::Pair => true,
            Kind::Attribute => node.called_by().is_some(),
            Kind::String | Kind::Unary => reads_only_immutables(node),
            Kind::Binary => {
                node.as_binary().is_some_and(|(_, operator, right)| {
                    matches!(operator, "+" | "-" | "*") || right.as_index() > Some(0)
                }) && reads_only_immutables(node)
            }
            Kind::Call => node.as_call().is_some_and(|(function, arguments)| {
                match self.builtin(function).as_deref() {
                    Some("id" | "type") => true,
                    Some("list" | "set" | "dict") => arguments.is_empty(),
                    Some(name) => {
                        matches!(name, "len" | "str" | "repr") && reads_only_immutables(node)
                    }
                    None => arguments.is_empty() && reads_only_immutables(node),
                }
            }),
            _ => false,
        })
    }

    /// Whether this node's own operation runs no unknown code; its children are asked separately.
    fn is_inert(&self, node: Node<'a>) -> bool {
        let child = |position| node.child(position).unwrap_or(node);
        match node.kind() {
            Kind::Call => self.is_inert_call(node),
            Kind::Unary => self.is_builtin_value(child(0)),
            Kind::Binary => node.as_binary().is_some_and(|(left, operator, right)| {
                (operator == "%" && self.type_of(left).is(Type::STR))
                    || (self.is_builtin_value(left) && self.is_builtin_value(right))
            }),
            Kind::Comparison => node
                .comparison_operators()
                .iter()
                .zip(node.children().zip(node.children().skip(1)))
                .all(|((operator, _), (left, right))| match operator.as_str() {
                    "is" | "is not" => true,
                    "in" | "not in" => {
                        self.is_inert_iterable(right) && self.only_reads(left, &COMPARISONS)
                    }
                    _ => {
                        self.only_reads(left, &COMPARISONS) && self.only_reads(right, &COMPARISONS)
                    }
                }),
            Kind::Not | Kind::And | Kind::Or | Kind::IfClause => {
                self.test_has_effects(child(0)) == Answer::No
            }
            Kind::Conditional => self.test_has_effects(child(1)) == Answer::No,
            Kind::Starred | Kind::DoubleStarred => {
                node.access().writes() || self.is_inert_iterable(child(0))
            }
            Kind::ForClause => node.text().starts_with("for") && self.is_inert_iterable(child(1)),
            _ => true,
        }
    }

    fn is_builtin_value(&self, node: Node<'a>) -> bool {
        let found = self.type_of(node);
        found.is(Type::SCALAR) || found.is_exactly(Type::SCALAR | Type::COLLECTION | Type::PATH)
    }

    /// Measuring, testing or comparing a value counts as reading it, unless this file says otherwise.
    fn only_reads(&self, node: Node<'a>, methods: &[&'static str]) -> bool {
        !methods.iter().any(|method| self.defines_method(method)) || self.is_builtin_value(node)
    }

    fn is_inert_iterable(&self, node: Node<'a>) -> bool {
        let node = node.bare();
        if let Some((function, arguments)) = node.as_call() {
            match (self.builtin(function).as_deref(), function.as_attribute()) {
                (Some("range"), _) => return true,
                (Some("enumerate" | "zip" | "reversed"), _) => {
                    return arguments.iter().all(|&argument| {
                        self.type_of(argument).is(Type::INTEGER) || self.is_inert_iterable(argument)
                    });
                }
                (_, Some((mapping, "keys" | "values" | "items"))) => {
                    return self.type_of(mapping).is_exactly(Type::DICT);
                }
                _ => {}
            }
        }
        let found = self.type_of(node);
        node.is(Kind::Generator)
            || found.is(Type::STR)
            || found.is_exactly(Type::COLLECTION | Type::STR | Type::BYTES)
            || (found.is(Type::COLLECTION) && !self.defines_method("__iter__"))
    }

    fn is_inert_call(&self, call: Node<'a>) -> bool {
        let Some((function, arguments)) = call.as_call() else {
            return false;
        };
        let value = |argument: &Node<'a>| {
            if argument.is(Kind::Keyword) {
                argument.child(1).unwrap_or(*argument)
            } else {
                *argument
            }
        };
        let mut values = arguments.iter().map(value);
        let path = self.certain_path(function);
        let usage = match (path.as_deref(), function.as_attribute()) {
            (Some("builtins.enumerate" | "builtins.zip" | "builtins.reversed"), _) => {
                return self.is_inert_iterable(call);
            }
            (Some(path), _) => library::use_of_arguments(path),
            (None, Some((receiver, method))) => match (self.type_of(receiver), method) {
                (owner, "join") if owner.is(Type::STR) => Some(Use::Iterates),
                (owner, _)
                    if owner.is(Type::STR) && library::method_result(owner, method).is_some() =>
                {
                    Some(Use::Reads)
                }
                (Type::DICT, "get" | "keys" | "values" | "items") => Some(Use::Reads),
                _ => None,
            },
            _ => None,
        };
        match usage {
            Some(Use::Reads) => true,
            Some(Use::Calls(method)) => values.all(|value| self.only_reads(value, &[method])),
            Some(Use::Computes) => values.all(|value| self.is_builtin_value(value)),
            Some(Use::Iterates) => {
                let methods: &[_] = if path.is_some() {
                    &["__lt__", "__gt__", "__add__", "__radd__", "__bool__", "__hash__"]
                } else {
                    &[]
                };
                !methods.iter().any(|method| self.defines_method(method))
                    && values.all(|value| {
                        self.type_of(value).is(Type::NUMBER) || self.is_inert_iterable(value)
                    })
            }
            None => false,
        }
    }

    /// Whether a generator is the argument of a call that runs through it and keeps no hold of it.
    pub(super) fn is_consumed_at_once(&self, generator: Node<'a>) -> bool {
        let Some((function, _)) = generator.parent().and_then(Node::as_call) else {
            return false;
        };
        match function.as_attribute() {
            Some((separator, "join")) => separator.is(Kind::String),
            _ => self.certain_path(function).is_some_and(|path| {
                path == "builtins.next" || library::use_of_arguments(&path) == Some(Use::Iterates)
            }),
        }
    }
}
