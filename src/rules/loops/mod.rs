//! Loops that do nothing but fill a list, a set or a dict.

mod render;
mod safety;
pub mod to_comprehension;
pub mod to_extend;

use super::Context;
use crate::syntax::{Flags, Kind, Node, Source, StatementId, StatementKind};
use crate::text::Span;

#[derive(Clone, Copy)]
enum Clause<'a> {
    For {
        target: Node<'a>,
        iterable: Node<'a>,
        is_async: bool,
    },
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
            Self::For { iterable, .. } => iterable,
            Self::If { test, .. } => test,
        }
    }

    fn target(self) -> Option<Node<'a>> {
        match self {
            Self::For { target, .. } => Some(target),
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

struct FillingLoop<'a> {
    header: StatementId,
    /// From `for` to the end of the body.
    span: Span,
    clauses: Vec<Clause<'a>>,
    collection: Collection,
    accumulator: Node<'a>,
    key: Option<Node<'a>>,
    element: Node<'a>,
}

impl<'a> FillingLoop<'a> {
    /// Every such loop in the file. The inner loop of a nest comes after the whole nest.
    fn find(context: &Context<'a>, is_candidate: impl Fn(StatementId) -> bool) -> Vec<Self> {
        let source = context.source;
        let headers = source
            .candidates(
                source.all().filter(|&id| has_filling_outline(source, id) && is_candidate(id)),
            )
            .map(Node::statement);
        headers
            .filter(|&id| source[id].kind == StatementKind::For)
            .filter_map(|id| Self::read(source, id))
            .collect()
    }

    fn read(source: &'a Source, header: StatementId) -> Option<Self> {
        let (mut clauses, mut id) = (Vec::new(), header);
        while source[id].kind != StatementKind::Simple {
            let is_last = id == header || source.next_sibling(id).is_none();
            let is_guard = !is_last
                && source[id].end == id + 2
                && source[id + 1].kind == StatementKind::Continue;
            clauses.push(match source[id].kind {
                _ if source.next_clause(id).is_some() => return None,
                StatementKind::For if is_last => {
                    let (target, iterable) = source.parse(id)?.pair()?;
                    Clause::For {
                        target,
                        iterable,
                        is_async: source[id].flags.contains(Flags::ASYNC),
                    }
                }
                StatementKind::If if is_last || is_guard => {
                    Clause::If { test: source.parse(id)?.child(0)?, is_negated: is_guard }
                }
                _ => return None,
            });
            id += if is_guard { 2 } else { 1 };
        }
        let action = source.parse(id).filter(|_| id + 1 == source[header].end)?;
        let (collection, accumulator, key, element) = match action.kind() {
            Kind::Assign => {
                let (target, value) = action.as_assignment()?;
                let (mapping, key) = target
                    .pair()
                    .filter(|(_, key)| target.is(Kind::Subscript) && !key.is(Kind::Starred))?;
                target.children().all(|index| !index.is(Kind::Slice)).then_some((
                    Collection::Dict,
                    mapping,
                    Some(key),
                    value,
                ))?
            }
            Kind::Statement => match action.child(0)?.as_method_call()? {
                (_, _, arguments) if arguments.len() != 1 || !arguments[0].is_plain_argument() => {
                    return None;
                }
                (list, "append", arguments) => (Collection::List, list, None, arguments[0]),
                (set, "add", arguments) => (Collection::Set, set, None, arguments[0]),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self {
            header,
            span: source.extent(header),
            clauses,
            collection,
            accumulator: accumulator.bare(),
            key,
            element,
        })
    }

    /// The key's parts: several for `d[a, b] = ...`.
    fn key_parts(&self) -> Vec<Node<'a>> {
        self.key
            .and_then(Node::parent)
            .into_iter()
            .flat_map(|subscript| subscript.children().skip(1))
            .collect()
    }

    /// The expressions that move into the new scope: all but the first iterable.
    fn inner_expressions(&self) -> Vec<Node<'a>> {
        self.clauses
            .iter()
            .skip(1)
            .map(|clause| clause.value())
            .chain(self.key_parts())
            .chain([self.element])
            .collect()
    }

    fn first_iterable(&self) -> Node<'a> {
        self.clauses[0].value()
    }

    fn is_async(&self) -> bool {
        self.clauses.iter().any(|clause| matches!(clause, Clause::For { is_async: true, .. }))
    }

    /// Whether it only copies the items of its iterable.
    fn is_plain_copy(&self) -> bool {
        let element = self.element.bare();
        matches!(self.clauses[..], [Clause::For { target, is_async: false, .. }] if self.key.is_none() && target.is(Kind::Name) && target.text() == element.text())
    }
}

/// Judged without parsing: a `for` that holds only `for`, `if` and `continue`, and then one action.
fn has_filling_outline(source: &Source, header: StatementId) -> bool {
    use StatementKind::*;
    let last = source[header].end - 1;
    if source[header].kind != For
        || source[last].kind != Simple
        || !(header + 1..last).all(|id| matches!(source[id].kind, For | If | Continue))
    {
        return false;
    }
    let action = &source.text()[source[last].span];
    action.contains("append")
        || action.contains("add")
        || source.text()[source[last].span.start..source[last].targets_end].contains(']')
}
