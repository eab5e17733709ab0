//! The control-flow graph of one scope, and the writes that reach a read.
//!
//! The graph needs only the outline. It may hold paths that cannot happen, and lacks none that can.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Home, Module, Scope, Variable};
use crate::syntax::{Access, Kind, Node, Source, StatementId, StatementKind};

/// Past these, a variable's value counts as unknown, which keeps huge functions linear.
const MOST_POINTS_SEARCHED: usize = 400;
const MOST_REACHING_WRITES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Phase {
    /// The statement's own expressions run.
    Enter,
    /// A loop takes its next turn, or a block is left.
    Branch,
    /// A `for` or `except` binds its target.
    Bind,
}

pub(super) type Point = (StatementId, Phase);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    to: Point,
    pub from: Point,
    /// Control may leave `from` half done.
    pub is_exception: bool,
}

/// Where control goes from a block. `None` leaves the scope.
#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    pub next: Option<Point>,
    pub on_error: Option<Point>,
    pub on_break: Option<Point>,
    pub on_continue: Option<Point>,
}

pub(super) struct Graph {
    edges: Vec<Edge>,
    /// What surrounds each `for` statement.
    pub loops: FxHashMap<StatementId, Exits>,
}

impl Graph {
    fn new(source: &Source, scope: Scope) -> Self {
        let mut graph = Self { edges: Vec::new(), loops: FxHashMap::default() };
        if let Some(header) = scope {
            graph.link((header, Phase::Enter), Some((header + 1, Phase::Enter)));
        }
        graph.add_block(source, scope, Exits::default());
        graph.edges.sort_unstable();
        graph
    }

    pub fn edges_into(&self, point: Point) -> impl Iterator<Item = &Edge> {
        let first = self.edges.partition_point(|edge| edge.to < point);
        self.edges[first..].iter().take_while(move |edge| edge.to == point)
    }

    fn link(&mut self, from: Point, to: Option<Point>) {
        self.edges.extend(to.map(|to| Edge { to, from, is_exception: false }));
    }

    fn may_raise(&mut self, from: Point, exits: Exits) {
        self.edges.extend(exits.on_error.map(|to| Edge { to, from, is_exception: true }));
    }

    fn add_block(&mut self, source: &Source, header: Option<StatementId>, exits: Exits) {
        for id in source.block(header).filter(|&id| !source[id].kind.is_clause()) {
            let clauses: Vec<_> =
                std::iter::successors(source.next_clause(id), |&clause| source.next_clause(clause))
                    .collect();
            let following = source.next_sibling(clauses.last().copied().unwrap_or(id));
            let exits =
                Exits { next: following.map(|next| (next, Phase::Enter)).or(exits.next), ..exits };
            if source[id].kind == StatementKind::Try {
                self.add_try(source, id, &clauses, exits);
            } else {
                std::iter::once(id)
                    .chain(clauses)
                    .for_each(|clause| self.add_statement(source, clause, exits));
            }
        }
    }

    fn add_body(&mut self, source: &Source, from: Point, exits: Exits) {
        self.link(from, Some((from.0 + 1, Phase::Enter)));
        self.add_block(source, Some(from.0), exits);
    }

    fn add_statement(&mut self, source: &Source, id: StatementId, exits: Exits) {
        use StatementKind::*;
        let (enter, branch, bind) = ((id, Phase::Enter), (id, Phase::Branch), (id, Phase::Bind));
        let otherwise = source.next_clause(id).map(|clause| (clause, Phase::Enter)).or(exits.next);
        let looping = |head| Exits {
            next: Some(head),
            on_continue: Some(head),
            on_break: exits.next,
            ..exits
        };
        self.may_raise(enter, exits);
        match source[id].kind {
            If | Elif => {
                self.add_body(source, enter, exits);
                self.link(enter, otherwise);
            }
            Else => self.add_body(source, enter, exits),
            While => {
                self.add_body(source, enter, looping(enter));
                if !matches!(&source.text()[source[id].span], "while True:" | "while 1:") {
                    self.link(enter, otherwise);
                }
            }
            For => {
                self.loops.insert(id, Exits { next: otherwise, ..exits });
                self.link(enter, Some(branch));
                self.link(branch, Some(bind));
                self.link(branch, otherwise);
                self.may_raise(branch, exits);
                self.may_raise(bind, exits);
                self.add_body(source, bind, looping(branch));
            }
            // A context manager may swallow any exception.
            With => {
                let inside = Exits { on_error: Some(branch), ..exits };
                self.may_raise(enter, inside);
                self.add_body(source, enter, Exits { next: Some(branch), ..inside });
                self.link(branch, exits.next);
                self.link(branch, exits.on_error);
            }
            Match => {
                let mut untried = enter;
                for case in source.block(Some(id)).map(|case| (case, Phase::Enter)) {
                    self.link(untried, Some(case));
                    self.may_raise(case, exits);
                    self.add_body(source, case, exits);
                    untried = case;
                }
                self.link(untried, exits.next);
            }
            Return | Raise => {}
            Break => self.link(enter, exits.on_break),
            Continue => self.link(enter, exits.on_continue),
            _ => self.link(enter, exits.next),
        }
    }

    /// A jump out of a `try` reaches its `finally` by the exception edge that every point has.
    fn add_try(&mut self, source: &Source, id: StatementId, clauses: &[StatementId], outer: Exits) {
        let of_kind =
            |kind| clauses.iter().copied().filter(move |&clause| source[clause].kind == kind);
        let entry = |kind| of_kind(kind).next().map(|clause| (clause, Phase::Enter));
        let (finally, otherwise) = (entry(StatementKind::Finally), entry(StatementKind::Else));
        let guarded =
            Exits { next: finally.or(outer.next), on_error: finally.or(outer.on_error), ..outer };
        let mut unhandled = (id, Phase::Branch);
        self.add_body(
            source,
            (id, Phase::Enter),
            Exits { next: otherwise.or(guarded.next), on_error: Some(unhandled), ..outer },
        );
        for handler in of_kind(StatementKind::Except) {
            let (enter, done, bind) =
                ((handler, Phase::Enter), (handler, Phase::Branch), (handler, Phase::Bind));
            self.link(unhandled, Some(enter));
            self.link(enter, Some(bind));
            self.may_raise(enter, guarded);
            // After one `except*` ends or raises, the next may run too.
            let is_group =
                source.text()[source[handler].span]["except".len()..].trim_start().starts_with('*');
            let on_error = if is_group { Some(done) } else { guarded.on_error };
            self.add_body(source, bind, Exits { next: Some(done), on_error, ..guarded });
            self.link(done, guarded.next);
            unhandled = enter;
            if is_group {
                self.link(enter, Some(done));
                unhandled = done;
            }
        }
        self.link(unhandled, guarded.on_error);
        if let Some(otherwise) = otherwise {
            self.add_body(source, otherwise, guarded);
        }
        if let Some(finally) = finally {
            let done = (finally.0, Phase::Branch);
            self.add_body(source, finally, Exits { next: Some(done), ..outer });
            [outer.next, outer.on_error, outer.on_break, outer.on_continue]
                .into_iter()
                .for_each(|to| self.link(done, to));
        }
    }
}

/// A variable's writes, sorted by when they happen.
#[derive(Default)]
pub(super) struct PlacedWrites<'a> {
    at: FxHashMap<Point, Vec<Node<'a>>>,
    /// Made by a closure or a generator, so at any time.
    anytime: Vec<Node<'a>>,
}

impl PlacedWrites<'_> {
    /// Whether finishing `point` is certain to replace the value.
    pub fn overwrites(&self, point: Point) -> bool {
        self.at
            .get(&point)
            .is_some_and(|writes| writes.iter().any(|write| write.access() != Access::MaybeWrite))
    }

    pub fn has_untimed(&self) -> bool {
        !self.anytime.is_empty()
    }
}

/// The point at which a node of the scope's own code runs.
pub(super) fn point_of(source: &Source, node: Node) -> Point {
    let binds_late = match source[node.statement()].kind {
        StatementKind::For => node.root().child(0).is_some_and(|target| target.holds(node)),
        StatementKind::Except => {
            node.access() == Access::Write && node.parent() == Some(node.root())
        }
        _ => false,
    };
    (node.statement(), if binds_late { Phase::Bind } else { Phase::Enter })
}

impl<'a> Module<'a> {
    pub(super) fn graph(&self, scope: Scope) -> Rc<Graph> {
        self.graphs.get(scope, || Rc::new(Graph::new(self.source, scope)))
    }

    /// Whether `node` runs outside the flow of `scope`: in a nested function, a lambda or a lazy generator.
    pub(super) fn runs_later(&self, node: Node<'a>, scope: Scope) -> bool {
        let is_lazy = |outer: Node<'a>| match outer.kind() {
            Kind::Lambda => outer.last_child().is_some_and(|body| body.holds(node)),
            Kind::Generator => {
                !outer.first_iterable().is_some_and(|first| first.holds(node))
                    && !self.is_consumed_at_once(outer)
            }
            _ => false,
        };
        self.scope_of(node) != scope
            || self.source[node.statement()].kind == StatementKind::TypeAlias
            || node.ancestors().any(is_lazy)
    }

    pub(super) fn placed_writes<'v>(
        &self,
        variable: &'v Variable<'a>,
        scope: Scope,
    ) -> &'v PlacedWrites<'a> {
        if let Some(placed) = variable.placed_writes.get() {
            return placed;
        }
        let mut placed = PlacedWrites::default();
        for &write in self.writes(variable) {
            let is_in_generator = write.ancestors().any(|outer| outer.is(Kind::Generator));
            if self.scope_of(write) != scope || is_in_generator {
                placed.anytime.push(write);
            } else {
                placed.at.entry(point_of(self.source, write)).or_default().push(write);
            }
        }
        variable.placed_writes.get_or_init(|| placed)
    }

    /// The writes whose value `read` may see, or `None` if they cannot be listed.
    pub(super) fn reaching_writes(&self, read: Node<'a>) -> Option<Vec<Node<'a>>> {
        let variable = self.variable(read);
        let all = self.writes(&variable);
        // A class body falls back on the globals where its own name is unbound.
        let in_class = matches!(variable.home, Home::Scope(scope) if self.is_class(scope));
        let everything = || (all.len() <= MOST_REACHING_WRITES && !in_class).then(|| all.to_vec());
        let Home::Scope(scope) = variable.home else {
            return everything();
        };
        if (all.len() <= 1 && !in_class) || self.runs_later(read, scope) {
            return everything();
        }
        let (graph, placed) = (self.graph(scope), self.placed_writes(&variable, scope));
        let start = point_of(self.source, read);
        let mut found: Vec<_> =
            placed.anytime.iter().copied().take(MOST_REACHING_WRITES + 1).collect();
        found.extend(
            placed.at.get(&start).into_iter().flatten().filter(|&&write| may_precede(write, read)),
        );
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(point) = pending.pop() {
            for edge in graph.edges_into(point) {
                found.extend(placed.at.get(&edge.from).into_iter().flatten());
                if (edge.is_exception || !placed.overwrites(edge.from)) && seen.insert(edge.from) {
                    pending.push(edge.from);
                }
                if (in_class && Some(edge.from.0) == scope)
                    || seen.len() > MOST_POINTS_SEARCHED
                    || found.len() > 4 * MOST_REACHING_WRITES
                {
                    return everything();
                }
            }
        }
        found.sort_by_key(|write| write.span());
        found.dedup();
        let may_be_deleted = in_class && found.iter().any(|write| write.access() == Access::Delete);
        (found.len() <= MOST_REACHING_WRITES && !may_be_deleted).then_some(found)
    }
}

/// Whether a write may happen before a read in the same statement.
fn may_precede(write: Node, read: Node) -> bool {
    let root = read.root();
    let is_evaluated_first = match root.kind() {
        Kind::AugmentedAssign | Kind::Def | Kind::Class => true,
        Kind::Assign | Kind::AnnotatedAssign => {
            root.last_child().is_some_and(|value| value.holds(read))
        }
        _ => false,
    };
    write.access() == Access::MaybeWrite || !is_evaluated_first
}
