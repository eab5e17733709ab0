//! The checks that both loop rules share: moving the body into a new scope must change nothing.

use super::{Clause, FillingLoop, is_type_comment, suspends};
use crate::fix::{Doubts, Fact, Reason};
use crate::rules::Context;
use crate::semantic::{Answer, Module, Variable};
use crate::syntax::{Access, Kind, Node, Version};

const MOST_FOR_CLAUSES: usize = 2;

pub(super) const RECEIVER_CHANGES: &str = "`{}` is not the same object on every turn";

impl<'a> FillingLoop<'a> {
    /// `Err` if the rewrite is wrong or reads worse, and otherwise the doubts about it.
    pub(super) fn check_new_scope(&self, context: &Context<'a>) -> Result<Doubts, Reason> {
        let module = context.module;
        let scope = context.source[self.header].scope;
        if module.is_class(scope) {
            return Err("in a class body, the loop variable becomes an attribute".into());
        }
        if self.iterations().count() > MOST_FOR_CLAUSES {
            return Err("more than two `for` clauses would read worse".into());
        }
        self.check_expressions(context)?;
        self.check_accumulator_unused(module)?;
        self.check_targets(module)?;
        // After the brackets it would give the collection's type, and inside them it is an error.
        //
        //     for row in rows:  # type: int
        if self.comments(context).iter().any(|comment| is_type_comment(comment.text)) {
            return Err("the loop's `# type:` comment would have nowhere to go".into());
        }
        let mut doubts = Doubts::default();
        if module.is_read_by_name(scope) != Answer::No {
            doubts.add(Fact::NoReflection);
        }
        Ok(doubts)
    }

    fn check_expressions(&self, context: &Context<'a>) -> Result<(), Reason> {
        let mut iterable_nodes = self.iterations().flat_map(|clause| clause.iterable.subtree());
        if iterable_nodes.any(|node| node.is(Kind::Walrus)) {
            return Err("a comprehension's iterable cannot hold a walrus".into());
        }
        for node in self.inner_nodes() {
            if node.is(Kind::Yield) {
                return Err("a comprehension cannot hold `yield`".into());
            }
            // out.append(__last := row)
            if node.is(Kind::Walrus) && node.text().starts_with("__") {
                let reason = "some Pythons mishandle a walrus to a private name in a comprehension";
                return Err(reason.into());
            }
            if is_bare_super(node) || context.module.sees_locals(node) {
                return Err(Reason::about("`{}` would see another scope", node.text()));
            }
            // out.append([await job for job in batch])
            if context.settings.target < Version(11)
                && suspends(node)
                && node.ancestors().any(Node::is_comprehension)
            {
                return Err("a nested asynchronous comprehension needs Python 3.11".into());
            }
        }
        Ok(())
    }

    /// Whether `node` may be another way to write the accumulator.
    pub(super) fn names_accumulator(&self, module: &Module<'a>, node: Node<'a>) -> bool {
        let accumulator = self.accumulator;
        if node == accumulator {
            return false;
        }
        let attribute_name = |node: Node<'a>| node.as_attribute().map(|(_, name)| name);
        match (node.kind(), accumulator.kind()) {
            (Kind::Name, Kind::Name) => module.variable(node) == module.variable(accumulator),
            // `other.rows` may be `self.rows`.
            (Kind::Attribute, Kind::Attribute) => {
                attribute_name(node) == attribute_name(accumulator)
            }
            // `groups` leads to `groups[key]`.
            (Kind::Name, Kind::Subscript) => accumulator
                .object()
                .is_some_and(|owner| owner != node && owner.text() == node.text()),
            _ => node.text() == accumulator.text(),
        }
    }

    fn check_accumulator_unused(&self, module: &Module<'a>) -> Result<(), Reason> {
        let statements = module.statements_of(self.header).filter_map(|id| module.source.parse(id));
        let nodes: Vec<Node> = statements.flat_map(Node::subtree).collect();

        //     for word in words:
        //         groups[word].append(1)
        let writes = nodes.iter().filter(|node| node.is(Kind::Name) && node.access().writes());
        let written: Vec<&str> = writes.map(|name| name.text()).collect();
        let is_written = |part: Node| part.is(Kind::Name) && written.contains(&part.text());
        if self.accumulator.subtree().any(is_written) {
            return Err(Reason::about(RECEIVER_CHANGES, self.accumulator.text()));
        }

        //     if word not in seen:
        //         seen.append(word)
        if nodes.iter().any(|&node| self.names_accumulator(module, node)) {
            let reason = "the loop reads `{}` while filling it";
            return Err(Reason::about(reason, self.accumulator.text()));
        }
        Ok(())
    }

    fn check_targets(&self, module: &Module<'a>) -> Result<(), Reason> {
        for (position, clause) in self.clauses.iter().enumerate() {
            let Clause::For(iteration) = clause else { continue };
            for part in iteration.target.subtree() {
                match part.kind() {
                    Kind::Name => self.check_variable(module, part, position)?,
                    Kind::Tuple | Kind::List | Kind::Starred | Kind::Parenthesized => {}
                    // for self.current in rows:
                    _ => return Err(Reason::about("the loop assigns to `{}`", part.text())),
                }
            }
        }
        Ok(())
    }

    /// `name` is bound by the clause at `position`, and would become the comprehension's own.
    fn check_variable(
        &self,
        module: &Module<'a>,
        name: Node<'a>,
        position: usize,
    ) -> Result<(), Reason> {
        let skip = |reason| Err(Reason::about(reason, name.text()));
        let variable = module.variable(name);
        let in_loop = module.occurrences_in(&variable, module.statements_of(self.header));

        if !module.is_local(&variable, self.header) {
            return skip("`{}` is declared global or nonlocal");
        }
        //     for row in rows:
        //         out.append(row := row.strip())
        if in_loop.iter().any(|other| other.access() == Access::MaybeWrite) {
            return skip("a walrus rebinds the loop variable `{}`");
        }
        //     for row in rows:
        //         for cell in cell.neighbours:
        if self.is_read_before_bound(in_loop, position) {
            return skip("`{}` is read before its own `for` binds it");
        }
        //     def current(): return row
        //     for row in rows:
        //         out.append(current())
        if module.is_captured_around(&variable, self.header)
            || module.may_be_rebound(&variable, self.header) != Answer::No
        {
            return skip("a closure uses `{}`");
        }
        //     for row in rows:
        //         out.append(row)
        //     print(row)
        if self.is_used_later(module, &variable, in_loop) {
            return skip("`{}` is used after the loop");
        }
        //     for row in rows:
        //         out.append(lambda: row)
        //     row = None
        if module.is_captured_inside(&variable, self.header)
            && self.is_rebound_later(module, &variable)
        {
            return skip("a closure uses `{}`");
        }
        let is_global = module.source[self.header].scope.is_none();
        if is_global && module.is_exported(name.text()) {
            return Err("`__all__` names the loop variable".into());
        }
        Ok(())
    }

    /// Whether a clause up to `position` reads one of `occurrences` before any target has bound it.
    fn is_read_before_bound(&self, occurrences: &[Node<'a>], position: usize) -> bool {
        let holds_one = |outer: Node<'a>| occurrences.iter().any(|&name| outer.holds(name));
        for (index, clause) in self.clauses[..=position].iter().enumerate() {
            // The first iterable stays in the old scope.
            if index > 0 && holds_one(clause.value()) {
                return true;
            }
            if clause.iteration().is_some_and(|iteration| holds_one(iteration.target)) {
                return false;
            }
        }
        false
    }

    fn is_used_later(
        &self,
        module: &Module<'a>,
        variable: &Variable<'a>,
        in_loop: &[Node<'a>],
    ) -> bool {
        // If only this loop names it, and not in the first iterable, no flow graph is needed.
        let is_only_here = in_loop.len() == module.occurrences(variable).len();
        if is_only_here && !in_loop.iter().any(|&name| self.first_iterable().holds(name)) {
            return false;
        }
        module.is_read_after(variable, self.header) || module.is_read_unbound(variable, self.header)
    }

    /// Whether a statement below, or another turn of an outer loop, writes the variable.
    fn is_rebound_later(&self, module: &Module<'a>, variable: &Variable<'a>) -> bool {
        let loop_end = module.source[self.header].end;
        let is_written_below =
            module.writes(variable).last().is_some_and(|write| write.statement() >= loop_end);
        is_written_below || module.outermost_loop(self.header).is_some()
    }

    /// The first expression of the body that may run code that we cannot see.
    pub(super) fn first_with_effects(&self, module: &Module<'a>) -> Option<Node<'a>> {
        let mut expressions = self.inner_expressions().into_iter();
        if let Some(found) = expressions.find(|&node| module.has_effects(node) != Answer::No) {
            return Some(found);
        }
        let use_has_effects = |clause: &&Clause<'a>| match **clause {
            Clause::For(inner) => module.iteration_has_effects(inner.iterable) != Answer::No,
            Clause::If { test, .. } => module.test_has_effects(test) != Answer::No,
        };
        self.clauses[1..].iter().find(use_has_effects).map(|clause| clause.value())
    }

    pub(super) fn runs_no_unknown_code(&self, module: &Module<'a>) -> bool {
        module.has_effects(self.first_iterable()) == Answer::No
            && module.iteration_has_effects(self.first_iterable()) == Answer::No
            && self.first_with_effects(module).is_none()
    }
}

/// `super()` finds its class and its instance in the scope that calls it.
fn is_bare_super(node: Node) -> bool {
    let Some((function, arguments)) = node.as_call() else {
        return false;
    };
    function.text() == "super" && arguments.is_empty()
}
