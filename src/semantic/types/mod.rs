//! The types of expressions, as far as the rules need them.
//!
//! There is one evaluator, [`Types::evaluate`]. It follows facts forwards, from a use to the
//! definitions that it names, in any file. It never infers from all callers or all subclasses.

mod annotations;
mod calls;
mod containers;
mod definitions;
mod expressions;
mod kinds;
pub(super) mod library;
mod members;
mod narrowing;
mod solver;
#[cfg(test)]
mod tests;
mod uses;
mod value;

use std::cell::Cell;
use std::rc::Rc;

pub use kinds::Type;
pub(super) use value::{Class, Value};

use super::Answer;
use super::classes::Classes;
use super::flow::Flow;
use super::graph::Edge;
use super::memo::Memo;
use super::names::Names;
use super::scopes::{Scopes, Variable};
use super::summary::Summary;
use crate::syntax::{Kind, Node, Source};
use definitions::Definition;

pub struct Types<'a> {
    /// An evaluator that takes no patch or override from another file into account, and so never
    /// searches the project. What it does not know cannot be proved. `None` in that evaluator itself.
    estimates: Option<Box<Self>>,
    /// In that evaluator: it has passed over some check, so its values are no proofs.
    has_trusted: Cell<bool>,
    pub(super) scopes: Rc<Scopes<'a>>,
    pub(super) names: Rc<Names<'a>>,
    pub(super) classes: Rc<Classes<'a>>,
    pub(super) flow: Rc<Flow<'a>>,
    solver: solver::Solver<'a, Definition<'a>>,
    /// How deep the evaluator is in the expression of one question or one definition.
    depth: Cell<usize>,
    answers: Memo<Node<'a>, Value<'a>>,
    narrowings: Memo<(Node<'a>, bool), Option<narrowing::Paths<'a>>>,
    /// By the key of a variable, an edge, and whether uses count.
    shown_by_edges: Memo<(usize, Edge, bool), Type>,
    fractional_attributes: Memo<(&'a Source, &'a str), bool>,
    private_containers: Memo<Rc<Variable<'a>>, bool>,
}

impl<'a> Types<'a> {
    pub(super) fn new(classes: Rc<Classes<'a>>, flow: Rc<Flow<'a>>) -> Self {
        let estimates = Some(Box::new(Self::estimating(classes.clone(), flow.clone())));
        Self { estimates, ..Self::estimating(classes, flow) }
    }

    fn estimating(classes: Rc<Classes<'a>>, flow: Rc<Flow<'a>>) -> Self {
        Self {
            estimates: None,
            has_trusted: Cell::new(false),
            scopes: flow.scopes.clone(),
            names: flow.names.clone(),
            classes,
            flow,
            solver: solver::Solver::default(),
            depth: Cell::new(0),
            answers: Memo::default(),
            narrowings: Memo::default(),
            shown_by_edges: Memo::default(),
            fractional_attributes: Memo::default(),
            private_containers: Memo::default(),
        }
    }

    pub fn of(&self, node: Node<'a>) -> Type {
        self.value_of(node).kinds
    }

    /// For the other parts of the analysis. The evaluator itself never asks this.
    pub(super) fn value_of(&self, node: Node<'a>) -> Value<'a> {
        self.answers.get(node, || {
            if let Some(estimates) = &self.estimates {
                let estimate = estimates.value_of(node);
                if estimate.is_unknown() || !estimates.has_trusted.get() {
                    return estimate;
                }
            }
            let value = self.evaluate(node);
            if value.kinds.has_no_value() { Value::UNKNOWN } else { value }
        })
    }

    /// The least that `node` may be. It proves nothing, and shows which classes the value comes from.
    pub(super) fn estimate_of(&self, node: Node<'a>) -> Value<'a> {
        self.estimates.as_deref().unwrap_or(self).value_of(node)
    }

    /// Asks something that only a proof needs to know.
    fn must_fear(&self, is_at_risk: impl FnOnce() -> bool) -> bool {
        self.has_trusted.set(true);
        self.estimates.is_some() && is_at_risk()
    }

    fn may_be_replaced(&self, node: Node<'a>) -> bool {
        self.must_fear(|| !self.names.is_stable(node))
    }

    /// Whether the right operand of `%` is a tuple, or else takes over the formatting.
    pub fn is_tuple_operand(&self, operand: Node<'a>) -> Answer {
        let estimate = self.estimate_of(operand).kinds;
        if estimate.answer(Type::TUPLE) == Answer::Unknown {
            return Answer::Unknown;
        }
        let kinds = self.of(operand);
        match kinds.answer(Type::TUPLE) {
            Answer::No if self.may_reflect_remainder(operand, kinds) => Answer::Unknown,
            answer => answer,
        }
    }

    /// Whether there is a sign that a value may come from a `/`, a float or a clock.
    pub fn may_be_fraction(&self, node: Node<'a>) -> bool {
        let kinds = self.of(node);
        if kinds.contains(Type::FRACTION) || !kinds.contains(Type::FLOAT) {
            return kinds.contains(Type::FLOAT);
        }
        let node = node.bare();
        let node = self.flow.only_value(node).map_or(node, Node::bare);
        let is_arithmetic =
            |outer: Node| matches!(outer.kind(), Kind::Binary | Kind::Unary | Kind::Parenthesized);
        let is_operand = |part: &Node<'a>| {
            part.ancestors().take_while(|outer| node.holds(*outer)).all(is_arithmetic)
        };
        node.subtree().filter(is_operand).any(|operand| self.is_assigned_a_fraction(operand))
    }

    /// Any `x.elapsed = time.time() - start` in the file is a sign for every `y.elapsed`.
    fn is_assigned_a_fraction(&self, attribute: Node<'a>) -> bool {
        let Some((_, name)) = attribute.as_attribute() else { return false };
        let source = attribute.source();
        self.fractional_attributes.get((source, name), || self.assigns_a_fraction(source, name))
    }

    fn assigns_a_fraction(&self, source: &'a Source, name: &str) -> bool {
        let summary = Summary::of(source, name);
        let mut statements = summary.stores().filter_map(Node::parent);
        statements.any(|statement| {
            let divides = matches!(statement.as_binary(), Some((_, "/", _)));
            divides
                || statement
                    .assigned_value()
                    .is_some_and(|value| self.of(value).contains(Type::FRACTION))
        })
    }

    /// Whether `text % operand` may call a `__rmod__` of this file, as it does for a subclass of `str`.
    fn may_reflect_remainder(&self, operand: Node<'a>, kinds: Type) -> bool {
        kinds.intersects(Type::SUBCLASS | Type::OBJECT)
            && self.classes.defines_method(operand.source(), "__rmod__")
    }
}
