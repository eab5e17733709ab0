//! The comparisons that are known to have found two numbers equal on the way to an expression.

use crate::syntax::{Kind, Node, Source, StatementId, StatementKind};

/// How far up a guard is looked for.
const MOST_STATEMENTS_ABOVE: usize = 50;

/// `len(names) == len(sizes)`
pub(super) struct Guard<'a> {
    pub sides: [Node<'a>; 2],
    /// Statements after it that cannot have run, since they leave.
    pub bypassed: std::ops::Range<StatementId>,
}

pub(super) fn guards_before(node: Node) -> Vec<Guard> {
    let (source, own) = (node.source(), node.statement());
    let mut guards = Vec::new();
    for outer in node.ancestors() {
        if let Some(choice) = outer.as_conditional().filter(|choice| !choice.test.holds(node)) {
            add_shown_by(choice.test, choice.body.holds(node), &mut guards);
        } else if let Some((left, _)) = outer.as_boolean().filter(|(_, right)| right.holds(node)) {
            add_shown_by(left, outer.is(Kind::And), &mut guards);
        }
    }
    let first = source.inside(source[own].scope()).start;
    for id in first.max(own.saturating_sub(MOST_STATEMENTS_ABOVE))..own {
        let Some(outcome) = outcome_before(source, id, own) else { continue };
        if source.mentions("len", id..id + 1).is_empty() {
            continue;
        }
        let Some(test) = source.parse(id).and_then(Node::expression) else { continue };
        let known = guards.len();
        add_shown_by(test, outcome, &mut guards);
        for guard in guards[known..].iter_mut().filter(|_| !outcome) {
            guard.bypassed = source.inside(Some(id));
        }
    }
    guards
}

/// How the test of statement `id` must have come out, whenever `later` runs.
fn outcome_before(source: &Source, id: StatementId, later: StatementId) -> Option<bool> {
    use StatementKind::*;
    let is_in_same_block = source.inside(source[id].parent()).contains(&later);
    match source[id].kind {
        _ if !is_in_same_block => None,
        Assert => Some(true),
        If | Elif if source.inside(Some(id)).contains(&later) => Some(true),
        If | Elif
            if source.clauses_from(id).any(|it| source.statements_of(it).contains(&later)) =>
        {
            Some(false)
        }
        If => {
            let last = source.block(Some(id)).last()?;
            matches!(source[last].kind, Raise | Return | Continue | Break).then_some(false)
        }
        _ => None,
    }
}

fn add_shown_by<'a>(test: Node<'a>, outcome: bool, guards: &mut Vec<Guard<'a>>) {
    let mut pending = vec![(test, outcome)];
    while let Some((test, outcome)) = pending.pop() {
        let test = test.bare();
        match (test.kind(), outcome) {
            (Kind::Not, _) => pending.extend(test.operand().map(|operand| (operand, !outcome))),
            (Kind::And, true) | (Kind::Or, false) => {
                pending.extend(test.children().map(|side| (side, outcome)));
            }
            (Kind::Comparison, _) => guards.extend(equal_sides(test, outcome)),
            _ => {}
        }
    }
}

fn equal_sides(comparison: Node, outcome: bool) -> Vec<Guard> {
    let operators = comparison.comparison_operators();
    // A chain that is false may have failed at any link.
    if !outcome && operators.len() > 1 {
        return Vec::new();
    }
    let equality = if outcome { "==" } else { "!=" };
    let neighbours = comparison.children().zip(comparison.children().skip(1));
    let links = neighbours.zip(operators).filter(|(_, (operator, _))| operator == equality);
    links.map(|((left, right), _)| Guard { sides: [left, right], bypassed: 0..0 }).collect()
}
