//! Whether it matters which of two expressions is evaluated first.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::effects::{Effects, evaluated_parts};
use super::memo::Memo;
use super::types::{self, Types, Value};
use super::{Answer, Type, library};
use crate::syntax::{Flags, Kind, Node, StatementKind};

/// A call is followed into this many functions, of this many statements each. Past that, it may do anything.
const MOST_FUNCTIONS: usize = 16;
const MOST_STATEMENTS: usize = 60;

pub struct Mutation<'a> {
    pub(super) effects: Rc<Effects<'a>>,
    types: Rc<Types<'a>>,
    harmless: Memo<Node<'a>, bool>,
}

impl<'a> Mutation<'a> {
    pub(super) fn new(effects: Rc<Effects<'a>>) -> Self {
        Self { types: effects.types.clone(), effects, harmless: Memo::default() }
    }

    /// Whether evaluating `later` may change how the value of `earlier` prints.
    pub fn may_change(&self, later: Node<'a>, earlier: Node<'a>) -> Answer {
        let is_safe = self.effects.of(later) == Answer::No
            || self.types.of(earlier).is_immutable()
            || self.is_out_of_reach(earlier, later)
            || self.changes_nothing(later);
        Answer::no_if(is_safe)
    }

    /// Whether `value` is a container of immutable things that `code` has no way to get hold of.
    fn is_out_of_reach(&self, value: Node<'a>, code: Node<'a>) -> bool {
        let contents = self.types.value_of(value);
        let holds_immutables = |value: &Value| value.kinds.is_immutable();
        if !contents.kinds.is_exactly(Type::COLLECTION)
            || !holds_immutables(&contents.item())
            || !contents.mapped().map_or(!contents.kinds.contains(Type::DICT), holds_immutables)
        {
            return false;
        }
        let value = value.bare();
        if contents.kinds == Type::TUPLE || is_new_container(value) {
            return true;
        }
        if !value.is(Kind::Name) {
            return false;
        }
        let (scopes, flow) = (&self.types.scopes, &self.types.flow);
        let variable = scopes.variable(value);
        let is_made_here = |write: &Node<'a>| {
            write
                .parent()
                .and_then(Node::as_assignment)
                .is_some_and(|(_, made)| is_new_container(made.bare()))
        };
        let can_be_reached =
            |&name: &Node<'a>| code.holds(name) || flow.runs_later(name, scopes.scope_of(value));
        self.types.is_private_container(&variable)
            && scopes.writes(&variable).iter().all(is_made_here)
            && !scopes.occurrences(&variable).iter().any(can_be_reached)
    }

    /// Whether an expression, and every function of the project that it calls, only computes a value.
    fn changes_nothing(&self, expression: Node<'a>) -> bool {
        self.harmless.get(expression, || {
            let (mut pending, mut functions) = (vec![expression], FxHashSet::default());
            while let Some(code) = pending.pop() {
                for part in evaluated_parts(code).filter(|&part| !self.is_harmless_step(part)) {
                    let Some(function) = self.plain_function_called_by(part) else { return false };
                    if functions.insert(function) {
                        let Some(body) = body_of(function) else { return false };
                        pending.extend(body);
                    }
                    if functions.len() > MOST_FUNCTIONS {
                        return false;
                    }
                }
            }
            true
        })
    }

    /// Whether a node's own operation only computes a value. Its children are asked separately.
    pub(super) fn step_changes_nothing(&self, step: Node<'a>) -> bool {
        if self.is_harmless_step(step) {
            return true;
        }
        let body = self.plain_function_called_by(step).and_then(body_of);
        body.is_some_and(|statements| statements.into_iter().all(|it| self.changes_nothing(it)))
    }

    fn is_harmless_step(&self, node: Node<'a>) -> bool {
        let source = node.source();
        let is_immutable =
            |part: Option<Node<'a>>| part.is_some_and(|part| self.types.of(part).is_immutable());
        match node.kind() {
            Kind::Await | Kind::Yield | Kind::WithItem | Kind::Import | Kind::Def | Kind::Class => {
                false
            }
            Kind::Attribute | Kind::Subscript => {
                !node.access().writes() && self.effects.is_inert(node)
            }
            // `items += more` changes a list in place.
            Kind::AugmentedAssign => is_immutable(node.target()),
            Kind::For => node
                .as_iteration()
                .is_some_and(|header| self.effects.of_iterating(header.iterable) == Answer::No),
            // Unpacking may run through an iterator.
            Kind::Tuple | Kind::List if node.subtree().any(|part| part.access().writes()) => {
                let unpacked = node.parent().and_then(Node::assigned_value);
                unpacked.is_some_and(|value| self.effects.of_iterating(value) == Answer::No)
            }
            Kind::Statement => !matches!(
                source[node.statement()].kind,
                StatementKind::Global | StatementKind::Nonlocal
            ),
            Kind::Call => self.effects.is_inert(node) || self.is_harmless_call(node),
            _ => self.effects.is_inert(node),
        }
    }

    /// A method of text, or of a library object, or a function of the library that is given only immutable things.
    fn is_harmless_call(&self, call: Node<'a>) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        let mut values = arguments.iter().map(|argument| argument.argument_value());
        if let Some(name) = self.types.names.library(function) {
            let is_known =
                library::is_exception(&name) || types::library::result(&name).kinds.is_immutable();
            return is_known && values.all(|value| self.types.of(value).is_immutable());
        }
        let Some((receiver, method)) = function.as_attribute() else { return false };
        let owner = self.types.value_of(receiver);
        let is_of_library =
            owner.library_class().is_some() && types::library::method(&owner, method, 0).is_some();
        if is_of_library {
            return values.all(|value| self.types.of(value).is_immutable());
        }
        self.types.is_text_method(receiver, method, &arguments)
    }

    fn plain_function_called_by(&self, call: Node<'a>) -> Option<Node<'a>> {
        let (callee, _) = call.as_call()?;
        let function = self.types.names.definition(callee).filter(|header| header.is(Kind::Def))?;
        let (source, id) = (function.source(), function.statement());
        let is_plain =
            source.decorators(id).next().is_none() && !source[id].flags.contains(Flags::ASYNC);
        (is_plain && self.types.names.is_stable(callee)).then_some(function)
    }

    /// Whether it could matter that `second` is evaluated before all of `first`, or after.
    pub fn order_may_matter(&self, first: &[Node<'a>], second: Node<'a>) -> Answer {
        let nodes: Vec<_> = first.iter().chain([&second]).flat_map(|part| part.subtree()).collect();
        if nodes.iter().any(|node| node.is(Kind::Walrus)) {
            return Answer::Unknown;
        }
        let has_constant_side =
            first.iter().all(|&part| self.is_constant(part)) || self.is_constant(second);
        Answer::no_if(has_constant_side || fail_alike(&nodes))
    }

    /// Whether an expression cannot fail, and no other code could change what it gives.
    fn is_constant(&self, expression: Node<'a>) -> bool {
        expression.subtree().all(|node| match node.kind() {
            Kind::Name => {
                self.types.flow.may_be_rebound(&self.types.scopes.variable(node), node.statement())
                    == Answer::No
            }
            Kind::Int
            | Kind::Float
            | Kind::Bool
            | Kind::None
            | Kind::Label
            | Kind::Parenthesized => true,
            Kind::Tuple | Kind::List | Kind::Dict | Kind::Pair => true,
            Kind::Attribute => node.called_by().is_some(),
            Kind::String | Kind::Unary => self.reads_only_immutables(node),
            Kind::Binary => {
                // `a / b` fails on zero.
                let cannot_fail = node.as_binary().is_some_and(|(_, operator, right)| {
                    matches!(operator, "+" | "-" | "*") || right.as_index() > Some(0)
                });
                cannot_fail && self.reads_only_immutables(node)
            }
            Kind::Call => self.is_constant_call(node),
            _ => false,
        })
    }

    fn is_constant_call(&self, call: Node<'a>) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        match self.types.names.builtin(function) {
            Some("id" | "type") => arguments.len() == 1,
            Some("list" | "set" | "dict") => arguments.is_empty(),
            Some("len" | "str" | "repr") => self.reads_only_immutables(call),
            Some(_) => false,
            None => arguments.is_empty() && self.reads_only_immutables(call),
        }
    }

    fn reads_only_immutables(&self, node: Node<'a>) -> bool {
        let mut names =
            node.subtree().filter(|inner| inner.is(Kind::Name) && inner.called_by().is_none());
        self.effects.of(node) == Answer::No && names.all(|name| self.types.of(name).is_immutable())
    }
}

fn is_new_container(value: Node) -> bool {
    matches!(
        value.kind(),
        Kind::List | Kind::Set | Kind::Dict | Kind::ListComprehension | Kind::SetComprehension
    )
}

fn body_of(function: Node) -> Option<Vec<Node>> {
    let source = function.source();
    let statements = source.inside(Some(function.statement()));
    if statements.len() > MOST_STATEMENTS {
        return None;
    }
    statements.map(|id| source.parse(id)).collect()
}

/// Whether all that can fail among `nodes` fails with the same class of exception: they are all
/// attributes, or all the same kind of index into one object.
fn fail_alike(nodes: &[Node]) -> bool {
    use Kind::*;
    let mut reads = nodes
        .iter()
        .filter(|node| !matches!(node.kind(), Name | Label | Tuple | Int | String | Parenthesized));
    let describe = |read: &Node<'_>| match read.kind() {
        Attribute => Some(Option::None),
        Subscript => {
            read.pair().map(|(object, index)| Some((object.text().to_owned(), index.kind())))
        }
        _ => Option::None,
    };
    let Some(first) = reads.next().map(describe) else { return true };
    first.is_some() && reads.all(|read| describe(read) == first)
}
