//! The checks that both loop rules share: moving the body into a new scope must change nothing.

use super::{Clause, FillingLoop};
use crate::fix::{Doubts, Fact, Reason};
use crate::rules::Context;
use crate::semantic::{Answer, Module, Variable};
use crate::syntax::{Access, Kind, Node, Version};

const MOST_FOR_CLAUSES: usize = 2;

impl<'a> FillingLoop<'a> {
    /// `Err` if the rewrite is wrong or reads worse, and otherwise the doubts about it.
    pub(super) fn check_new_scope(&self, context: &Context<'a>) -> Result<Doubts, Reason> {
        let module = context.module;
        let scope = context.source[self.header].scope;
        if module.is_class(scope) {
            return Err("in a class body, the loop variable becomes an attribute".into());
        } else if self.clauses.iter().filter_map(|clause| clause.target()).count()
            > MOST_FOR_CLAUSES
        {
            return Err("more than two `for` clauses would read worse".into());
        }
        self.check_expressions(context)?;
        self.check_accumulator_unused(module)?;
        let mut is_exported = false;
        for (position, target) in self
            .clauses
            .iter()
            .enumerate()
            .filter_map(|(position, clause)| Some((position, clause.target()?)))
        {
            for name in target.subtree() {
                match name.kind() {
                    Kind::Name => self.check_variable(module, name, position)?,
                    Kind::Tuple | Kind::List | Kind::Starred | Kind::Parenthesized => continue,
                    _ => return Err(Reason::about("the loop assigns to `{}`", name.text())),
                }
                is_exported |= scope.is_none() && module.is_exported(name.text());
            }
        }
        if is_exported {
            return Err("`__all__` names the loop variable".into());
        }
        let mut doubts = Doubts::default();
        if module.is_read_by_name(scope) != Answer::No {
            doubts.add(Fact::NoReflection);
        }
        Ok(doubts)
    }

    fn check_expressions(&self, context: &Context<'a>) -> Result<(), Reason> {
        let mut iterables = self
            .clauses
            .iter()
            .filter(|clause| clause.target().is_some())
            .flat_map(|clause| clause.value().subtree());
        if iterables.any(|node| node.is(Kind::Walrus)) {
            return Err("a comprehension's iterable cannot hold a walrus".into());
        }
        for node in self.inner_expressions().into_iter().flat_map(Node::subtree) {
            let is_bare_super = node.as_call().is_some_and(|(function, arguments)| {
                function.text() == "super" && arguments.is_empty()
            });
            let is_async_inside = (node.is(Kind::Await)
                || (node.is(Kind::ForClause) && node.text().starts_with("async")))
                && node.ancestors().any(Node::is_comprehension);
            if node.is(Kind::Yield) {
                return Err("a comprehension cannot hold `yield`".into());
            } else if node.is(Kind::Walrus) && node.text().starts_with("__") {
                return Err(
                    "some Pythons mishandle a walrus to a private name in a comprehension".into()
                );
            } else if is_bare_super || context.module.sees_locals(node) {
                return Err(Reason::about("`{}` would see another scope", node.text()));
            } else if is_async_inside && context.settings.target < Version(11) {
                return Err("a nested asynchronous comprehension needs Python 3.11".into());
            }
        }
        Ok(())
    }

    /// Whether `node` may be another way to write the accumulator.
    pub(super) fn names_accumulator(&self, module: &Module<'a>, node: Node<'a>) -> bool {
        match (node.kind(), self.accumulator.kind()) {
            _ if node == self.accumulator => false,
            (Kind::Name, Kind::Name) => module.variable(node) == module.variable(self.accumulator),
            (Kind::Attribute, Kind::Attribute) => {
                node.child(1).map(Node::text) == self.accumulator.child(1).map(Node::text)
            }
            (Kind::Name, Kind::Subscript) => self
                .accumulator
                .child(0)
                .is_some_and(|owner| owner != node && owner.text() == node.text()),
            _ => node.text() == self.accumulator.text(),
        }
    }

    fn check_accumulator_unused(&self, module: &Module<'a>) -> Result<(), Reason> {
        let nodes = || {
            module
                .statements_of(self.header)
                .filter_map(|id| module.source.parse(id))
                .flat_map(Node::subtree)
        };
        let written: Vec<_> = nodes()
            .filter(|node| node.is(Kind::Name) && node.access().writes())
            .map(Node::text)
            .collect();
        if self
            .accumulator
            .subtree()
            .any(|part| part.is(Kind::Name) && written.contains(&part.text()))
        {
            return Err(Reason::about(
                "`{}` is not the same object on every turn",
                self.accumulator.text(),
            ));
        } else if nodes().any(|node| self.names_accumulator(module, node)) {
            return Err(Reason::about(
                "the loop reads `{}` while filling it",
                self.accumulator.text(),
            ));
        }
        Ok(())
    }

    /// `name` is bound by the clause at `position`.
    fn check_variable(
        &self,
        module: &Module<'a>,
        name: Node<'a>,
        position: usize,
    ) -> Result<(), Reason> {
        let variable = module.variable(name);
        let own = module.occurrences_in(&variable, module.statements_of(self.header));
        let is_bound_earlier = |by: usize| {
            self.clauses[..by]
                .iter()
                .filter_map(|clause| clause.target())
                .any(|target| own.iter().any(|&other| target.holds(other)))
        };
        let is_read_too_early = |(index, clause): (usize, &Clause<'a>)| {
            index > 0
                && !is_bound_earlier(index)
                && own.iter().any(|&other| clause.value().holds(other))
        };
        let kind = match () {
            () if !module.is_local(&variable, self.header) => "`{}` is declared global or nonlocal",
            () if own.iter().any(|other| other.access() == Access::MaybeWrite) => {
                "a walrus rebinds the loop variable `{}`"
            }
            () if self.clauses[..=position].iter().enumerate().any(is_read_too_early) => {
                "`{}` is read before its own `for` binds it"
            }
            () if module.is_captured_around(&variable, self.header)
                || module.may_be_rebound(&variable, self.header) != Answer::No =>
            {
                "a closure uses `{}`"
            }
            () if self.is_used_later(module, &variable) => "`{}` is used after the loop",
            () if module.is_captured_inside(&variable, self.header)
                && self.is_rebound_elsewhere(module, &variable) =>
            {
                "a closure uses `{}`"
            }
            () => return Ok(()),
        };
        Err(Reason::about(kind, name.text()))
    }

    fn is_used_later(&self, module: &Module<'a>, variable: &Variable<'a>) -> bool {
        let own = module.occurrences_in(variable, module.statements_of(self.header));
        // If only this loop names it, and not in the first iterable, no flow graph is needed.
        let is_private = own.len() == module.occurrences(variable).len()
            && !own.iter().any(|&name| self.first_iterable().holds(name));
        !is_private
            && (module.is_read_after(variable, self.header)
                || module.is_read_unbound(variable, self.header))
    }

    /// Closures made by the loop share its variable, so they would notice any later write.
    fn is_rebound_elsewhere(&self, module: &Module<'a>, variable: &Variable<'a>) -> bool {
        let is_written_later = module
            .writes(variable)
            .last()
            .is_some_and(|write| write.statement() >= module.source[self.header].end);
        is_written_later || module.outermost_loop(self.header).is_some()
    }
}
