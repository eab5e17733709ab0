//! Whether a value may still be read: after a loop, in a handler, or by a closure.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::flow::Flow;
use super::graph::{Exits, Phase, Point, point_of};
use super::memo::Memo;
use super::scopes::{Scope, Variable, within};
use crate::syntax::{Node, StatementId};

pub struct Liveness<'a> {
    flow: Rc<Flow<'a>>,
    live_points: Memo<usize, Rc<FxHashSet<Point>>>,
    captures: Memo<usize, Rc<[Node<'a>]>>,
}

impl<'a> Liveness<'a> {
    pub(super) fn new(flow: Rc<Flow<'a>>) -> Self {
        Self { flow, live_points: Memo::default(), captures: Memo::default() }
    }

    /// The points from which a read can be reached before the value is replaced. `variable` is local
    /// to the scope of `for_loop`.
    fn live_points(&self, variable: &Variable<'a>, for_loop: StatementId) -> Rc<FxHashSet<Point>> {
        let scope = variable.source[for_loop].scope();
        self.live_points.get(variable.key(), || {
            let occurrences = self.flow.scopes.occurrences(variable).iter();
            let mut pending: Vec<_> =
                occurrences.filter_map(|&name| point_of_read(name, scope)).collect();
            let graph = self.flow.graph(variable.source, scope);
            let writes = self.flow.placed_writes(variable, scope);
            let mut live: FxHashSet<_> = pending.iter().copied().collect();
            while let Some(point) = pending.pop() {
                for edge in graph.edges_into(point) {
                    if writes.lets_through(edge) && live.insert(edge.from) {
                        pending.push(edge.from);
                    }
                }
            }
            Rc::new(live)
        })
    }

    /// The occurrences of such a variable in closures, in order.
    fn captures(&self, variable: &Variable<'a>, for_loop: StatementId) -> Rc<[Node<'a>]> {
        let scope = variable.source[for_loop].scope();
        self.captures.get(variable.key(), || {
            let occurrences = self.flow.scopes.occurrences(variable).iter().copied();
            occurrences.filter(|&name| self.flow.runs_later(name, scope)).collect()
        })
    }

    fn is_live_at(
        &self,
        variable: &Variable<'a>,
        for_loop: StatementId,
        exit: fn(&Exits) -> Option<Point>,
    ) -> bool {
        let graph = self.flow.graph(variable.source, variable.source[for_loop].scope());
        let Some(point) = graph.loops.get(&for_loop).and_then(exit) else { return false };
        self.live_points(variable, for_loop).contains(&point)
    }

    /// Whether code after a `for` may read the value that the loop left in a local variable.
    pub fn is_read_after(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        self.is_live_at(variable, for_loop, |exits| exits.next)
            || self.is_read_on_error(variable, for_loop)
    }

    /// Whether any code may read a value that a `for` gives to a local variable, or would notice if
    /// the loop did not bind it.
    pub fn is_target_used(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        self.live_points(variable, for_loop).contains(&(for_loop + 1, Phase::Enter))
            || self.is_read_unbound(variable, for_loop)
            || !self.captures(variable, for_loop).is_empty()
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
        let Some(function) = variable.source[for_loop].scope() else { return false };
        self.live_points(variable, for_loop).contains(&(function, Phase::Enter))
    }

    /// Whether a closure made outside the loop may exist, and use the local variable, while it runs.
    pub fn is_captured_around(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        let source = variable.source;
        let own = source.statements_of(for_loop);
        // An outer loop brings us back here after a closure further down has been made.
        let horizon = source[source.outermost_loop(for_loop).unwrap_or(for_loop)].end();
        let captures = self.captures(variable, for_loop);
        within(&captures, 0..horizon).iter().any(|name| !own.contains(&name.statement()))
    }

    /// Whether a closure made by the loop's own code uses the local variable.
    pub fn is_captured_inside(&self, variable: &Variable<'a>, for_loop: StatementId) -> bool {
        let captures = self.captures(variable, for_loop);
        !within(&captures, variable.source.statements_of(for_loop)).is_empty()
    }
}

/// The point of `scope` at which a name is read. A closure counts as reading where it is made.
fn point_of_read(name: Node, scope: Scope) -> Option<Point> {
    let outward = name.source().scopes_from(Some(name.statement()));
    match outward.take_while(|&id| Some(id) != scope).last() {
        Some(closure) if closure != name.statement() => Some((closure, Phase::Enter)),
        _ => name.access().reads().then(|| point_of(name)),
    }
}
