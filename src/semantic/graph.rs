//! The control-flow graph of one scope.
//!
//! It needs only the outline. It may hold paths that cannot happen, and lacks none that can.

use rustc_hash::FxHashMap;

use super::Scope;
use crate::syntax::{Access, Node, Source, StatementId, StatementKind};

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

/// Where control falls off the end of the scope.
pub(super) const END: Point = (StatementId::MAX, Phase::Enter);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    to: Point,
    pub from: Point,
    pub cause: Cause,
}

/// Why control takes an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cause {
    Finished,
    /// The test of an `if`, `while` or `assert` came out so.
    Tested(bool),
    /// Control may leave `from` half done.
    Exception,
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
    pub fn new(source: &Source, scope: Scope) -> Self {
        let mut graph = Self { edges: Vec::new(), loops: FxHashMap::default() };
        if let Some(header) = scope {
            graph.link((header, Phase::Enter), Some((header + 1, Phase::Enter)));
        }
        graph.add_block(source, scope, Exits { next: Some(END), ..Exits::default() });
        graph.edges.sort_unstable();
        graph
    }

    pub fn edges_into(&self, point: Point) -> impl Iterator<Item = &Edge> {
        let first = self.edges.partition_point(|edge| edge.to < point);
        self.edges[first..].iter().take_while(move |edge| edge.to == point)
    }

    fn link(&mut self, from: Point, to: Option<Point>) {
        self.link_for(Cause::Finished, from, to);
    }

    fn link_for(&mut self, cause: Cause, from: Point, to: Option<Point>) {
        self.edges.extend(to.map(|to| Edge { to, from, cause }));
    }

    fn may_raise(&mut self, from: Point, exits: Exits) {
        self.link_for(Cause::Exception, from, exits.on_error);
    }

    fn add_block(&mut self, source: &Source, header: Option<StatementId>, exits: Exits) {
        for id in source.block(header).filter(|&id| !source[id].kind.is_clause()) {
            let clauses: Vec<_> = source.clauses_from(id).skip(1).collect();
            let following = source.next_sibling(clauses.last().copied().unwrap_or(id));
            let exits =
                Exits { next: following.map(|next| (next, Phase::Enter)).or(exits.next), ..exits };
            if source[id].kind == StatementKind::Try {
                self.add_try(source, id, &clauses, exits);
            } else {
                for clause in std::iter::once(id).chain(clauses) {
                    self.add_statement(source, clause, exits);
                }
            }
        }
    }

    fn add_body(&mut self, source: &Source, from: Point, exits: Exits) {
        self.link(from, Some((from.0 + 1, Phase::Enter)));
        self.add_block(source, Some(from.0), exits);
    }

    fn add_tested_body(&mut self, source: &Source, test: Point, exits: Exits) {
        self.link_for(Cause::Tested(true), test, Some((test.0 + 1, Phase::Enter)));
        self.add_block(source, Some(test.0), exits);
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
                self.add_tested_body(source, enter, exits);
                self.link_for(Cause::Tested(false), enter, otherwise);
            }
            Else => self.add_body(source, enter, exits),
            While => {
                self.add_tested_body(source, enter, looping(enter));
                if !is_endless(source, id) {
                    self.link_for(Cause::Tested(false), enter, otherwise);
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
            Assert => self.link_for(Cause::Tested(true), enter, exits.next),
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
            let is_group = source.text()[source[handler].span()]["except".len()..]
                .trim_start()
                .starts_with('*');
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
            for to in [outer.next, outer.on_error, outer.on_break, outer.on_continue] {
                self.link(done, to);
            }
        }
    }
}

/// `while True:`
fn is_endless(source: &Source, header: StatementId) -> bool {
    let test = source.text()[source[header].span()]["while".len()..].trim_end_matches(':');
    matches!(test.trim(), "True" | "1")
}

/// The point at which a node of the scope's own code runs.
pub(super) fn point_of(node: Node) -> Point {
    let root = node.root();
    let binds_late = match node.source()[node.statement()].kind {
        StatementKind::For => root.as_iteration().is_some_and(|header| header.target.holds(node)),
        StatementKind::Except => node.access() == Access::Write && node.parent() == Some(root),
        _ => false,
    };
    (node.statement(), if binds_late { Phase::Bind } else { Phase::Enter })
}
