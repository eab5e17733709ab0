//! The writes that reach a read.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Answer;
use super::graph::{Cause, END, Edge, Graph, Point, point_of};
use super::library::{self, Use};
use super::memo::Memo;
use super::names::Names;
use super::scopes::{Home, Scope, Scopes, Variable, scope_of};
use crate::syntax::{Access, Kind, Node, Source, StatementId, StatementKind};

/// Past these, a variable's value counts as unknown, which keeps huge functions linear.
const MOST_POINTS_SEARCHED: usize = 600;
const MOST_REACHING_WRITES: usize = 64;
const MOST_WRITES_SEARCHED: usize = 256;

/// A variable's writes, sorted by when they happen.
#[derive(Default)]
pub(super) struct PlacedWrites<'a> {
    at: FxHashMap<Point, Vec<Node<'a>>>,
    /// Made by a closure or a generator, so at any time.
    anytime: Vec<Node<'a>>,
}

impl<'a> PlacedWrites<'a> {
    fn at(&self, point: Point) -> &[Node<'a>] {
        self.at.get(&point).map_or(&[], Vec::as_slice)
    }

    /// Whether a value from before `edge` may still be in the variable after it.
    pub fn lets_through(&self, edge: &Edge) -> bool {
        let overwrites =
            self.at(edge.from).iter().any(|write| write.access() != Access::MaybeWrite);
        edge.cause == Cause::Exception || !overwrites
    }

    pub fn has_untimed(&self) -> bool {
        !self.anytime.is_empty()
    }
}

pub struct Flow<'a> {
    pub(super) scopes: Rc<Scopes<'a>>,
    pub(super) names: Rc<Names<'a>>,
    graphs: Memo<(&'a Source, Scope), Rc<Graph>>,
    placed: Memo<usize, Rc<PlacedWrites<'a>>>,
    reaching: Memo<Node<'a>, Option<Rc<[Node<'a>]>>>,
}

impl<'a> Flow<'a> {
    pub(super) fn new(names: Rc<Names<'a>>) -> Self {
        Self {
            scopes: names.scopes.clone(),
            names,
            graphs: Memo::default(),
            placed: Memo::default(),
            reaching: Memo::default(),
        }
    }

    pub(super) fn graph(&self, source: &'a Source, scope: Scope) -> Rc<Graph> {
        self.graphs.get((source, scope), || Rc::new(Graph::new(source, scope)))
    }

    /// Whether a function can end without a `return`.
    pub(super) fn may_fall_off(&self, function: Node<'a>) -> bool {
        self.graph(function.source(), Some(function.statement())).edges_into(END).next().is_some()
    }

    /// Whether `node` runs outside the flow of `scope`: in a nested function, a lambda or a lazy generator.
    pub fn runs_later(&self, node: Node<'a>, scope: Scope) -> bool {
        let delays_it = |outer: Node<'a>| {
            if let Some(body) = outer.lambda_body() {
                return body.holds(node);
            }
            outer.is(Kind::Generator)
                && !outer.first_iterable().is_some_and(|first| first.holds(node))
                && !self.is_consumed_at_once(outer)
        };
        scope_of(node) != scope
            || node.source()[node.statement()].kind == StatementKind::TypeAlias
            || node.ancestors().any(delays_it)
    }

    /// Whether a generator is the argument of a call that runs through it and keeps no hold of it.
    fn is_consumed_at_once(&self, generator: Node<'a>) -> bool {
        let Some((function, _)) = generator.parent().and_then(Node::as_call) else {
            return false;
        };
        if let Some((separator, "join")) = function.as_attribute() {
            return separator.is(Kind::String);
        }
        self.names.library(function).is_some_and(|name| {
            name.as_builtin() == Some("next")
                || library::use_of_arguments(&name) == Some(Use::Iterates)
        })
    }

    pub(super) fn placed_writes(
        &self,
        variable: &Variable<'a>,
        scope: Scope,
    ) -> Rc<PlacedWrites<'a>> {
        self.placed.get(variable.key(), || {
            let mut placed = PlacedWrites::default();
            for &write in self.scopes.writes(variable) {
                let is_in_generator = write.ancestors().any(|outer| outer.is(Kind::Generator));
                if scope_of(write) != scope || is_in_generator {
                    placed.anytime.push(write);
                } else {
                    placed.at.entry(point_of(write)).or_default().push(write);
                }
            }
            Rc::new(placed)
        })
    }

    /// The writes in its own file whose value `read` may see, or `None` if they cannot be listed.
    pub fn reaching_writes(&self, read: Node<'a>) -> Option<Rc<[Node<'a>]>> {
        self.reaching.get(read, || {
            let variable = self.scopes.variable(read);
            let all = self.scopes.writes(&variable);
            // A class body falls back on the globals where its own name is unbound.
            let in_class = variable.is_in_class_body();
            if all.len() > 1 || in_class {
                let traced = self.trace(read, (), |(), _| ());
                if let Some(traced) = traced {
                    return Some(traced.into_iter().map(|(write, ())| write).collect());
                }
            }
            (all.len() <= MOST_REACHING_WRITES && !in_class).then(|| all.into())
        })
    }

    /// Walks back from `read` to each write that reaches it. `learn` adds what taking an edge shows.
    ///
    /// `None` if the read is outside its variable's flow, or the walk is too long.
    pub(super) fn trace<Known: Copy + Eq + Hash>(
        &self,
        read: Node<'a>,
        nothing: Known,
        learn: impl Fn(Known, &Edge) -> Known,
    ) -> Option<Vec<(Node<'a>, Known)>> {
        let variable = self.scopes.variable(read);
        let Home::Scope(scope) = variable.home else { return None };
        if self.runs_later(read, scope) {
            return None;
        }
        let graph = self.graph(read.source(), scope);
        let placed = self.placed_writes(&variable, scope);
        let start = point_of(read);
        let in_statement = placed.at(start).iter().filter(|&&write| may_precede(write, read));
        let untimed = placed.anytime.iter().take(MOST_REACHING_WRITES + 1);
        let mut found: FxHashSet<_> =
            untimed.chain(in_statement).map(|&write| (write, nothing)).collect();
        let (mut pending, mut seen) = (vec![(start, nothing)], FxHashSet::default());
        while let Some((point, known)) = pending.pop() {
            for edge in graph.edges_into(point) {
                let written = placed.at(edge.from);
                found.extend(written.iter().map(|&write| (write, known)));
                // What a statement shows about the value that it writes says nothing of the one before.
                let known = if written.is_empty() { learn(known, edge) } else { known };
                if placed.lets_through(edge) && seen.insert((edge.from, known)) {
                    pending.push((edge.from, known));
                }
                let leaves_class = variable.is_in_class_body() && Some(edge.from.0) == scope;
                if leaves_class
                    || seen.len() > MOST_POINTS_SEARCHED
                    || found.len() > MOST_REACHING_WRITES
                {
                    return None;
                }
            }
        }
        if variable.is_in_class_body()
            && found.iter().any(|(write, _)| write.access() == Access::Delete)
        {
            return None;
        }
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_by_key(|(write, _)| write.span());
        Some(found)
    }

    /// Whether a name holds nothing but what its own writes gave it.
    pub(super) fn has_only_own_values(&self, name: Node<'a>) -> bool {
        let (variable, resolver) = (self.scopes.variable(name), &self.names.resolver);
        resolver.star_providers(&variable, Some(name)).is_empty()
            && resolver.builtin_behind(&variable, Some(name)).is_none()
            && self.names.index.is_rebound_elsewhere(&variable) == Answer::No
    }

    /// The expression that a name was assigned, if it can hold no other.
    pub fn only_value(&self, name: Node<'a>) -> Option<Node<'a>> {
        let name = name.bare();
        if !name.is(Kind::Name) {
            return None;
        }
        let [write] = self.reaching_writes(name)?[..] else { return None };
        let (_, value) = write.parent()?.as_assignment()?;
        self.has_only_own_values(name).then_some(value)
    }

    /// Whether a closure, or any other file, may rebind the variable while `statement` runs.
    pub fn may_be_rebound(&self, variable: &Variable<'a>, statement: StatementId) -> Answer {
        let Home::Scope(scope) = variable.home else { return Answer::No };
        if self.placed_writes(variable, scope).has_untimed() {
            return Answer::Unknown;
        }
        let writes = self.scopes.writes(variable);
        if !variable.is_local_to(statement) && writes.len() > 1 {
            return Answer::Unknown;
        }
        // Nobody swaps a function or an import while a statement runs, but `stats.COUNT += 1` is common.
        let holds_data = || writes.iter().any(|write| write.root().assigned_value().is_some());
        if variable.is_global() && holds_data() {
            return Answer::no_if(self.names.index.is_rebound_elsewhere(variable) == Answer::No);
        }
        Answer::No
    }

    /// Whether a name is certain to be bound where it is read.
    pub fn is_bound(&self, name: Node<'a>) -> Answer {
        let variable = self.scopes.variable(name);
        let writes = self.scopes.writes(&variable);
        if writes.len() > MOST_WRITES_SEARCHED
            || writes.iter().any(|write| write.access() == Access::Delete)
        {
            return Answer::Unknown;
        }
        let binds_it = |write: &Node<'a>| {
            let (source, header) = (write.source(), write.statement());
            let is_loop_target =
                write.root().as_iteration().is_some_and(|it| it.target.holds(*write));
            let binds_at_once = write
                .parent()
                .is_some_and(|binder| binder.is(Kind::Def) || binder.as_assignment().is_some());
            write.access() == Access::Parameter
                || (is_loop_target && source.inside(Some(header)).contains(&name.statement()))
                || (binds_at_once && self.scopes.has_run_before(*write, name))
        };
        if writes.iter().any(binds_it) { Answer::Yes } else { Answer::Unknown }
    }
}

/// Whether a write may happen before a read in the same statement.
fn may_precede(write: Node, read: Node) -> bool {
    let root = read.root();
    let is_evaluated_first = match root.kind() {
        Kind::AugmentedAssign | Kind::Def | Kind::Class => true,
        _ => root.assigned_value().is_some_and(|value| value.holds(read)),
    };
    write.access() == Access::MaybeWrite || !is_evaluated_first
}
