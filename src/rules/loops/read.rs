//! Finds the loops that do nothing but fill a collection.

use super::{Clause, Collection, FillingLoop};
use crate::syntax::{Kind, Node, Source, StatementId, StatementKind};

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
    action.contains("append") || action.contains("add") || targets.contains(']')
}

fn read(source: &Source, header: StatementId) -> Option<FillingLoop<'_>> {
    let mut clauses = Vec::new();
    let mut id = header;
    while source[id].kind != StatementKind::Simple {
        let clause = read_clause(source, id, header)?;
        // A guard's `continue` is no clause.
        id += if matches!(clause, Clause::If { is_negated: true, .. }) { 2 } else { 1 };
        clauses.push(clause);
    }
    if id + 1 != source[header].end() {
        return None;
    }
    let root = source.parse(id)?;
    let action = if root.is(Kind::Assign) { read_store(root)? } else { read_call(root)? };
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

fn read_clause(source: &Source, id: StatementId, header: StatementId) -> Option<Clause<'_>> {
    // An `else` has no place in a comprehension.
    if source.next_clause(id).is_some() {
        return None;
    }
    let ends_block = id == header || source.next_sibling(id).is_none();
    let only_continues =
        source[id].end() == id + 2 && source[id + 1].kind == StatementKind::Continue;
    match source[id].kind {
        StatementKind::For if ends_block => {
            let iteration = source.parse(id)?.as_iteration()?;
            // `for x in *rows:` parses, and only Python's compiler refuses it.
            (!iteration.iterable.is(Kind::Starred)).then_some(Clause::For(iteration))
        }
        StatementKind::If if ends_block || only_continues => {
            let test = source.parse(id)?.expression()?;
            Some(Clause::If { test, is_negated: !ends_block })
        }
        _ => None,
    }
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
