//! Loops that do nothing but fill a list, a set or a dict.
//!
//! `read` finds them, `safety` checks that the body can move into a new scope, and `render` writes
//! it there, unless `shorthand` knows a call that does the same. `creation` and `returned` deal with
//! the statements before and after the loop, and `existing` with a collection that is not new.

mod creation;
mod existing;
mod first_fill;
mod negation;
mod read;
mod render;
mod returned;
mod safety;
mod shorthand;
pub mod to_comprehension;
pub mod to_extend;
pub mod to_update;

use crate::syntax::{Iteration, Kind, Node, StatementId};
use crate::text::Span;

#[derive(Clone, Copy)]
enum Clause<'a> {
    For(Iteration<'a>),
    /// `is_negated` for `if test: continue`.
    If {
        test: Node<'a>,
        is_negated: bool,
    },
}

impl<'a> Clause<'a> {
    /// The expression that the clause evaluates.
    fn value(self) -> Node<'a> {
        match self {
            Self::For(iteration) => iteration.iterable,
            Self::If { test, .. } => test,
        }
    }

    fn iteration(self) -> Option<Iteration<'a>> {
        match self {
            Self::For(iteration) => Some(iteration),
            Self::If { .. } => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Collection {
    List,
    Set,
    Dict,
}

impl Collection {
    fn builtin(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Set => "set",
            Self::Dict => "dict",
        }
    }

    /// The method that adds all the items of an iterable.
    fn method_for_many(self) -> &'static str {
        if self == Self::List { "extend" } else { "update" }
    }
}

/// ```python
/// for row in rows:                # header, and the first clause
///     if row.is_open:             # another clause
///         found[row.id] = row     # accumulator[key] = element
/// ```
struct FillingLoop<'a> {
    header: StatementId,
    /// From `for` to the end of the body.
    span: Span,
    clauses: Vec<Clause<'a>>,
    collection: Collection,
    accumulator: Node<'a>,
    /// Empty but for a dict, and several for `found[a, b] = ...`.
    key_parts: Vec<Node<'a>>,
    element: Node<'a>,
}

impl<'a> FillingLoop<'a> {
    fn iterations(&self) -> impl Iterator<Item = Iteration<'a>> {
        self.clauses.iter().filter_map(|clause| clause.iteration())
    }

    fn first_iterable(&self) -> Node<'a> {
        self.clauses[0].value()
    }

    /// The expressions that move into the new scope: all but the first iterable.
    fn inner_expressions(&self) -> Vec<Node<'a>> {
        let mut expressions: Vec<Node> =
            self.clauses[1..].iter().map(|clause| clause.value()).collect();
        expressions.extend(&self.key_parts);
        expressions.push(self.element);
        expressions
    }

    /// Every node of the inner expressions.
    fn inner_nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.inner_expressions().into_iter().flat_map(Node::subtree)
    }
}

/// Whether `node` is an `await` or an `async for` clause.
fn suspends(node: Node) -> bool {
    node.is(Kind::Await) || node.as_iteration().is_some_and(|clause| clause.is_async)
}

/// Whether `comment` gives a type, as `# type: int` does and `# type: ignore` does not.
fn is_type_comment(comment: &str) -> bool {
    let content = comment.trim_start_matches('#').trim_start();
    content.strip_prefix("type:").is_some_and(|rest| !rest.trim_start().starts_with("ignore"))
}
