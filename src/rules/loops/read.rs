//! Finds the loops that do nothing but fill a collection.

use super::{Clause, Collection, FillingLoop};
use crate::syntax::{Iteration, Kind, Node, Source, StatementId, StatementKind};

/// Every such loop whose header `is_candidate`. The inner loop of a nest comes after the whole nest.
pub(super) fn find(
    source: &Source,
    is_candidate: impl Fn(StatementId) -> bool,
) -> Vec<FillingLoop<'_>> {
    let loops = source.all().filter(|&id| source[id].kind == StatementKind::For);
    let likely = loops.filter(|&id| has_filling_outline(source, id) && is_candidate(id));
    let headers = source.candidates(likely).filter(|root| root.is(Kind::For));
    headers.filter_map(|root| read(source, root.statement())).collect()
}

/// Judged without parsing: a `for` that holds only `for`, `if` and `continue`, and then one action.
fn has_filling_outline(source: &Source, header: StatementId) -> bool {
    use StatementKind::*;
    let last = source[header].end() - 1;
    if source[last].kind != Simple {
        return false;
    }
    if !(header + 1..last).all(|id| matches!(source[id].kind, For | If | Continue)) {
        return false;
    }
    let action = &source.text()[source[last].span()];
    let targets = &source.text()[source[last].span().start..source[last].targets_end()];
    ["append", "add", "+="].iter().any(|sign| action.contains(sign)) || targets.contains(']')
}

fn read(source: &Source, header: StatementId) -> Option<FillingLoop<'_>> {
    let mut clauses = vec![Clause::For(read_iteration(source, header)?)];
    let mut body = source.body(header);
    let id = loop {
        match body[..] {
            [only] if source[only].kind == StatementKind::Simple => break only,
            [only] => {
                clauses.push(read_clause(source, only)?);
                body = source.body(only);
            }
            [guard, ..] => {
                clauses.push(read_guard(source, guard)?);
                body.remove(0);
            }
            [] => return None,
        }
    };
    let root = source.parse(id)?;
    let action = match root.kind() {
        Kind::Assign => read_store(root)?,
        Kind::AugmentedAssign => read_addition(root)?,
        _ => read_call(root)?,
    };
    Some(FillingLoop {
        header,
        span: source.extent(header),
        clauses,
        collection: action.collection,
        accumulator: action.accumulator.bare(),
        key_parts: action.key_parts,
        element: action.element,
    })
}

fn read_iteration(source: &Source, id: StatementId) -> Option<Iteration<'_>> {
    // An `else` has no place in a comprehension.
    if source.next_clause(id).is_some() {
        return None;
    }
    let iteration = source.parse(id)?.as_iteration()?;
    // `for x in *rows:` parses, and only Python's compiler refuses it.
    (!iteration.iterable.is(Kind::Starred)).then_some(iteration)
}

/// A `for` or an `if` that holds the rest of the loop.
fn read_clause(source: &Source, id: StatementId) -> Option<Clause<'_>> {
    match source[id].kind {
        StatementKind::For => read_iteration(source, id).map(Clause::For),
        StatementKind::If => {
            Some(Clause::If { test: source.parse(id)?.expression()?, is_negated: false })
        }
        _ => None,
    }
}

/// `if test: continue`
fn read_guard(source: &Source, id: StatementId) -> Option<Clause<'_>> {
    let only_continues =
        matches!(source.body(id)[..], [only] if source[only].kind == StatementKind::Continue);
    if source[id].kind != StatementKind::If || !only_continues {
        return None;
    }
    Some(Clause::If { test: source.parse(id)?.expression()?, is_negated: true })
}

/// The last statement of a loop.
struct Action<'a> {
    collection: Collection,
    accumulator: Node<'a>,
    key_parts: Vec<Node<'a>>,
    element: Node<'a>,
}

/// `accumulator[key] = element`
fn read_store(statement: Node) -> Option<Action> {
    let (target, element) = statement.as_assignment()?;
    let key_parts: Vec<Node> = target.indices().collect();
    if key_parts.first()?.is(Kind::Starred) || key_parts.iter().any(|part| part.is(Kind::Slice)) {
        return None;
    }
    Some(Action { collection: Collection::Dict, accumulator: target.object()?, key_parts, element })
}

/// `accumulator += [element]`
fn read_addition(statement: Node) -> Option<Action> {
    let (accumulator, "+", added) = statement.as_binary()? else { return None };
    let items: Vec<Node> = added.bare().children().collect();
    match items[..] {
        [element] if added.bare().is(Kind::List) && element.is_plain_argument() => Some(Action {
            collection: Collection::List,
            accumulator,
            key_parts: Vec::new(),
            element,
        }),
        _ => None,
    }
}

/// `accumulator.append(element)` or `accumulator.add(element)`
fn read_call(statement: Node) -> Option<Action> {
    let (accumulator, method, arguments) = statement.expression()?.as_method_call()?;
    let collection = match method {
        "append" => Collection::List,
        "add" => Collection::Set,
        _ => return None,
    };
    match arguments[..] {
        [element] if element.is_plain_argument() => {
            Some(Action { collection, accumulator, key_parts: Vec::new(), element })
        }
        _ => None,
    }
}
