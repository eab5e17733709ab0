//! Whether a value may still be read: after a loop, in a handler, or by a closure.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::flow::{Exits, Phase, Point, point_of};
use super::{Answer, Home, Module, Scope, Variable};
use crate::syntax::{Access, Node, StatementId, StatementKind};

/// Keeps the cost linear in a function that binds one name very often.
const MOST_WRITES_SEARCHED: usize = 256;

pub(super) struct Liveness<'a> {
    /// The points from which a read can be reached before the value is replaced.
    live: FxHashSet<Point>,
    /// The occurrences in closures, in order.
    captures: Vec<Node<'a>>,
}

impl<'a> Module<'a> {
    fn liveness<'v>(&self, variable: &'v Variable<'a>, scope: Scope) -> &'v Liveness<'a> {
        variable.liveness.get_or_init(|| {
            let (mut pending, mut captures) = (Vec::new(), Vec::new());
            for &name in self.occurrences(variable) {
                if self.runs_later(name, scope) {
                    captures.push(name);
                }
                // A closure counts as reading where it is made.
                let outward =
                    std::iter::successors(Some(name.statement()), |&id| self.source[id].scope);
                match outward.take_while(|&id| Some(id) != scope).last() {
                    Some(own) if own != name.statement() => pending.push((own, Phase::Enter)),
                    _ if name.access().reads() => pending.push(point_of(self.source, name)),
                    _ => {}
                }
            }
            let (graph, writes) = (self.graph(scope), self.placed_writes(variable, scope));
            let mut live: FxHashSet<_> = pending.iter().copied().collect();
            while let Some(point) = pending.pop() {
                let passing = graph
                    .edges_into(point)
                    .filter(|edge| edge.is_exception || !writes.overwrites(edge.from));
                pending.extend(passing.map(|edge| edge.from).filter(|&from| live.insert(from)));
            }
            Liveness { live, captures }
        })
    }

    fn is_live_at(
        &self,
        variable: &Variable<'a>,
        for_loop: StatementId,
        exit: fn(&Exits) -> Option<Point>,
    ) -> bool {
        let scope = self.source[for_loop].scope;
        let point = self.graph(scope).loops.get(&for_loop).and_then(exit);
        point.is_some_and(|point| self.liveness(variable, scope).live.contains(&point))
    }

    /// Whether the variable belongs to the scope that `statement` is in.
    pub fn is_local(&self, variable: &Variable<'a>, statement: StatementId) -> bool {
        variable.home == Home::Scope(self.source[statement].scope)
    }

    /// Whether code after a `for` may read the value that the loop left in a local variable.
    pub fn is_read_after(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        self.is_live_at(variable, for_loop, |exits| exits.next)
            || self.is_read_on_error(variable, for_loop)
    }

    /// Whether a local variable may be read once the loop has raised.
    pub fn is_read_on_error(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        self.is_live_at(variable, for_loop, |exits| exits.on_error)
    }

    /// Whether a local variable may be read after a `break` or `continue` beside the loop.
    pub fn is_read_after_jump(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        self.is_live_at(variable, for_loop, |exits| exits.on_break)
            || self.is_live_at(variable, for_loop, |exits| exits.on_continue)
    }

    /// Whether a local variable may be read, and so found unbound, before anything writes it.
    pub fn is_read_unbound(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        let scope = self.source[for_loop].scope;
        let entry = (scope.unwrap_or(0), Phase::Enter);
        scope.is_some() && self.liveness(variable, scope).live.contains(&entry)
    }

    /// The outermost loop of the same scope around a statement.
    pub fn outermost_loop(&self, statement: StatementId) -> Option<StatementId> {
        let headers = self
            .source
            .enclosing(statement)
            .take_while(|&id| Some(id) != self.source[statement].scope);
        headers
            .filter(|&id| matches!(self.source[id].kind, StatementKind::For | StatementKind::While))
            .last()
    }

    /// Whether a closure made outside the loop may exist, and use the local variable, while it runs.
    pub fn is_captured_around(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        let scope = self.source[for_loop].scope;
        let own = self.statements_of(for_loop);
        let horizon = self.source[self.outermost_loop(for_loop).unwrap_or(for_loop)].end;
        let mut earlier = self
            .liveness(variable, scope)
            .captures
            .iter()
            .take_while(|name| name.statement() < horizon);
        earlier.any(|name| !own.contains(&name.statement()))
    }

    /// Whether a closure made by the loop's own code uses the local variable.
    pub fn is_captured_inside(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        let captures = &self.liveness(variable, self.source[for_loop].scope).captures;
        !within(captures, self.statements_of(for_loop)).is_empty()
    }

    /// Whether a closure, or any other file, may rebind the variable while `statement` runs.
    pub fn may_be_rebound(&self, variable: &Variable<'a>, statement: StatementId) -> Answer {
        match variable.home {
            Home::Expression(_) => Answer::No,
            Home::Scope(scope) if self.placed_writes(variable, scope).has_untimed() => {
                Answer::Unknown
            }
            Home::Scope(_)
                if self.is_local(variable, statement) || self.writes(variable).len() <= 1 =>
            {
                Answer::No
            }
            Home::Scope(_) => Answer::Unknown,
        }
    }

    /// Whether a name is certain to be bound where it is read.
    pub fn is_bound(&self, name: Node<'a>) -> Answer {
        let variable = self.variable(name);
        let writes = self.writes(&variable);
        if writes.len() > MOST_WRITES_SEARCHED {
            return Answer::Unknown;
        }
        let is_assignment =
            |write: &&Node<'a>| write.parent().and_then(Node::as_assignment).is_some();
        let nearest = writes
            [..writes.partition_point(|write| write.statement() < name.statement())]
            .iter()
            .rev()
            .take(64);
        let is_bound = nearest.filter(is_assignment).any(|&write| self.has_run_before(write, name));
        if is_bound && !writes.iter().any(|write| write.access() == Access::Delete) {
            Answer::Yes
        } else {
            Answer::Unknown
        }
    }

    /// The occurrences of a variable in a range of statements.
    pub fn occurrences_in<'v>(
        &self,
        variable: &'v Variable<'a>,
        statements: Range<StatementId>,
    ) -> &'v [Node<'a>] {
        within(self.occurrences(variable), statements)
    }

    /// A header and everything in its block.
    pub fn statements_of(&self, header: StatementId) -> Range<StatementId> {
        header..self.source[header].end
    }
}

fn within<'v, 'a>(names: &'v [Node<'a>], statements: Range<StatementId>) -> &'v [Node<'a>] {
    let before = |limit: StatementId| names.partition_point(|name| name.statement() < limit);
    &names[before(statements.start)..before(statements.end)]
}
