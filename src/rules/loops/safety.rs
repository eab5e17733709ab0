//! The checks that the loop rules share: moving the body into a new scope must change nothing.

use super::{Clause, Collection, FillingLoop, is_type_comment, suspends};
use crate::fix::{Doubts, Fact, Reason, Skip};
use crate::rules::Context;
use crate::semantic::{Analysis, Answer, Variable};
use crate::syntax::{Access, Kind, Node, Source, Version};

const MOST_FOR_CLAUSES: usize = 2;

impl<'a> FillingLoop<'a> {
    /// `Err` if the rewrite is wrong or reads worse, and otherwise the doubts about it.
    pub(super) fn check_new_scope(&self, context: &Context<'a>) -> Result<Doubts, Reason> {
        let analysis = context.analysis;
        let scope = context.source[self.header].scope();
        if analysis.source.is_class(scope) {
            return Err(Skip::LoopInClassBody.into());
        }
        if self.iterations().count() > MOST_FOR_CLAUSES {
            return Err(Skip::TooManyClauses.into());
        }
        self.check_expressions(context)?;
        self.check_accumulator_unused(analysis)?;
        self.check_targets(analysis)?;
        // After the brackets it would give the collection's type, and inside them it is an error.
        //
        //     for row in rows:  # type: int
        if self.comments(context).iter().any(|comment| is_type_comment(comment.text)) {
            return Err(Skip::TypeComment.into());
        }
        let mut doubts = Doubts::default();
        if analysis.reflection.is_read_by_name(scope) != Answer::No
            || self.may_be_read_from_outside(analysis)
        {
            doubts.add(Fact::NoReflection);
        }
        Ok(doubts)
    }

    /// A module's loop leaves globals behind, which whoever is handed the module can read.
    fn may_be_read_from_outside(&self, analysis: &Analysis<'a>) -> bool {
        let mut parts = self.iterations().flat_map(|clause| clause.target.subtree());
        let may_be_read = |part: Node| {
            part.is(Kind::Name) && analysis.index.is_read_elsewhere(part.text()) != Answer::No
        };
        analysis.source[self.header].scope().is_none() && parts.any(may_be_read)
    }

    fn check_expressions(&self, context: &Context<'a>) -> Result<(), Reason> {
        let mut iterable_nodes = self.iterations().flat_map(|clause| clause.iterable.subtree());
        if iterable_nodes.any(|node| node.is(Kind::Walrus)) {
            return Err(Skip::WalrusInIterable.into());
        }
        for node in self.inner_nodes() {
            if node.is(Kind::Yield) {
                return Err(Skip::YieldInComprehension.into());
            }
            // out.append(__last := row)
            if node.is(Kind::Walrus) && node.text().starts_with("__") {
                return Err(Skip::PrivateWalrus.into());
            }
            if is_bare_super(context.analysis, node)
                || context.analysis.reflection.sees_locals(node)
            {
                return Err(Skip::SeesAnotherScope.about(node.text()));
            }
            // out.append([await job for job in batch])
            if context.settings.target < Version(11)
                && suspends(node)
                && node.ancestors().any(Node::is_comprehension)
            {
                return Err(Skip::NestedAsync.into());
            }
        }
        Ok(())
    }

    /// Whether `node` may be another way to write the accumulator.
    pub(super) fn names_accumulator(&self, analysis: &Analysis<'a>, node: Node<'a>) -> bool {
        let accumulator = self.accumulator;
        if node == accumulator {
            return false;
        }
        let attribute_name = |node: Node<'a>| node.as_attribute().map(|(_, name)| name);
        match (node.kind(), accumulator.kind()) {
            (Kind::Name, Kind::Name) => {
                analysis.scopes.variable(node) == analysis.scopes.variable(accumulator)
            }
            // `other.rows` may be `self.rows`.
            (Kind::Attribute, Kind::Attribute) => {
                attribute_name(node) == attribute_name(accumulator)
            }
            // `groups` leads to `groups[key]`.
            (Kind::Name, Kind::Subscript) => accumulator
                .object()
                .is_some_and(|owner| owner != node && owner.text() == node.text()),
            // The `members` of `team.members` is no variable.
            (Kind::Label, _) => false,
            _ => node.text() == accumulator.text(),
        }
    }

    fn check_accumulator_unused(&self, analysis: &Analysis<'a>) -> Result<(), Reason> {
        let statements =
            analysis.source.statements_of(self.header).filter_map(|id| analysis.source.parse(id));
        let nodes: Vec<Node> = statements.flat_map(Node::subtree).collect();

        //     for word in words:
        //         groups[word].append(1)
        let others = nodes.iter().filter(|&&node| node != self.accumulator);
        let writes = others.filter(|node| node.is(Kind::Name) && node.access().writes());
        let written: Vec<&str> = writes.map(|name| name.text()).collect();
        let is_written = |part: Node| part.is(Kind::Name) && written.contains(&part.text());
        if self.accumulator.subtree().any(is_written) {
            return Err(Skip::ReceiverChanges.about(self.accumulator.text()));
        }

        //     if word not in seen:
        //         seen.append(word)
        if nodes.iter().any(|&node| self.names_accumulator(analysis, node)) {
            return Err(Skip::ReadWhileFilling.about(self.accumulator.text()));
        }
        Ok(())
    }

    fn check_targets(&self, analysis: &Analysis<'a>) -> Result<(), Reason> {
        for (position, clause) in self.clauses.iter().enumerate() {
            let Clause::For(iteration) = clause else { continue };
            for part in iteration.target.subtree() {
                match part.kind() {
                    Kind::Name => self.check_variable(analysis, part, position)?,
                    Kind::Tuple | Kind::List | Kind::Starred | Kind::Parenthesized => {}
                    // for self.current in rows:
                    _ => return Err(Skip::TargetIsNoName.about(part.text())),
                }
            }
        }
        Ok(())
    }

    /// `name` is bound by the clause at `position`, and would become the comprehension's own.
    fn check_variable(
        &self,
        analysis: &Analysis<'a>,
        name: Node<'a>,
        position: usize,
    ) -> Result<(), Reason> {
        let skip = |reason: Skip| Err(reason.about(name.text()));
        let variable = analysis.scopes.variable(name);
        let in_loop =
            analysis.scopes.occurrences_in(&variable, analysis.source.statements_of(self.header));

        if !variable.is_local_to(self.header) {
            return skip(Skip::TargetIsShared);
        }
        //     for row in rows:
        //         out.append(row := row.strip())
        if in_loop.iter().any(|other| other.access() == Access::MaybeWrite) {
            return skip(Skip::TargetIsRebound);
        }
        //     for row in rows:
        //         for cell in cell.neighbours:
        if self.is_read_before_bound(in_loop, position) {
            return skip(Skip::TargetIsReadEarly);
        }
        //     def current(): return row
        //     for row in rows:
        //         out.append(current())
        if analysis.liveness.is_captured_around(&variable, self.header)
            || analysis.flow.may_be_rebound(&variable, self.header) != Answer::No
        {
            return skip(Skip::TargetIsCaptured);
        }
        //     for row in rows:
        //         out.append(row)
        //     print(row)
        if self.is_used_later(analysis, &variable, in_loop) {
            return skip(Skip::TargetIsUsedLater);
        }
        //     for row in rows:
        //         out.append(lambda: row)
        //     row = None
        if analysis.liveness.is_captured_inside(&variable, self.header)
            && self.is_rebound_later(analysis, &variable)
        {
            return skip(Skip::TargetIsCaptured);
        }
        //     for self in children:
        //         out.append(self)
        //     super().close()
        if is_instance_of_super(analysis.source, name) {
            return skip(Skip::TargetIsUsedLater);
        }
        let is_global = analysis.source[self.header].scope().is_none();
        if is_global && analysis.reflection.is_exported(name.text()) {
            return Err(Skip::TargetIsExported.into());
        }
        if is_global && analysis.index.is_read_elsewhere(name.text()) == Answer::Yes {
            return skip(Skip::TargetIsReadElsewhere);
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
        analysis: &Analysis<'a>,
        variable: &Variable<'a>,
        in_loop: &[Node<'a>],
    ) -> bool {
        // If only this loop names it, and not in the first iterable, no flow graph is needed.
        let is_only_here = in_loop.len() == analysis.scopes.occurrences(variable).len();
        if is_only_here && !in_loop.iter().any(|&name| self.first_iterable().holds(name)) {
            return false;
        }
        analysis.liveness.is_read_after(variable, self.header)
            || analysis.liveness.is_read_unbound(variable, self.header)
    }

    /// Whether a statement below, or another turn of an outer loop, writes the variable.
    fn is_rebound_later(&self, analysis: &Analysis<'a>, variable: &Variable<'a>) -> bool {
        let loop_end = analysis.source[self.header].end();
        let is_written_below = analysis
            .scopes
            .writes(variable)
            .last()
            .is_some_and(|write| write.statement() >= loop_end);
        is_written_below || analysis.source.outermost_loop(self.header).is_some()
    }

    /// ```python
    /// for option in options:
    ///     found["timeout"] = parse(option)
    /// ```
    pub(super) fn check_key_varies(&self) -> Result<(), Reason> {
        let targets = self.iterations().flat_map(|clause| clause.target.subtree());
        let walruses = self.inner_nodes().filter(|node| node.access().writes());
        let changing: Vec<&str> = targets.chain(walruses).map(Node::text).collect();
        let may_vary = |node: Node| {
            matches!(node.kind(), Kind::Call | Kind::Lambda) || changing.contains(&node.text())
        };
        match self.key_parts.first() {
            Some(key) if !self.key_parts.iter().flat_map(|part| part.subtree()).any(may_vary) => {
                Err(Skip::SameKey.about(key.text()))
            }
            _ => Ok(()),
        }
    }

    /// `found[key] = value` evaluates the value first, and a comprehension the key.
    pub(super) fn note_if_key_order_matters(&self, analysis: &Analysis<'a>, doubts: &mut Doubts) {
        if self.collection == Collection::Dict
            && analysis.mutation.order_may_matter(&self.key_parts, self.element) != Answer::No
        {
            doubts.add(Fact::IndependentKey);
        }
    }

    /// The first expression of the body that may run code that we cannot see.
    pub(super) fn first_with_effects(&self, analysis: &Analysis<'a>) -> Option<Node<'a>> {
        let mut expressions = self.inner_expressions().into_iter();
        if let Some(found) = expressions.find(|&node| analysis.effects.of(node) != Answer::No) {
            return Some(found);
        }
        let use_has_effects = |clause: &&Clause<'a>| match **clause {
            Clause::For(inner) => analysis.effects.of_iterating(inner.iterable) != Answer::No,
            Clause::If { test, .. } => analysis.effects.of_testing(test) != Answer::No,
        };
        self.clauses[1..].iter().find(use_has_effects).map(|clause| clause.value())
    }

    pub(super) fn runs_no_unknown_code(&self, analysis: &Analysis<'a>) -> bool {
        analysis.effects.of(self.first_iterable()) == Answer::No
            && analysis.effects.of_iterating(self.first_iterable()) == Answer::No
            && self.first_with_effects(analysis).is_none()
    }

    /// Whether the loop does not even run a property, which could look at a global.
    pub(super) fn runs_no_code(&self, analysis: &Analysis<'a>) -> bool {
        let mut expressions = self.inner_expressions().into_iter().chain([self.first_iterable()]);
        self.runs_no_unknown_code(analysis)
            && expressions.all(|node| analysis.effects.may_observe(node) == Answer::No)
    }
}

/// Whether `name` is the first parameter of a function that may call `super()`, which reads it.
fn is_instance_of_super(source: &Source, name: Node) -> bool {
    let Some(function) = source[name.statement()].scope() else {
        return false;
    };
    let first = source.parse(function).and_then(|header| header.parameters().next()?.bound_name());
    first.is_some_and(|first| first.text() == name.text()) && source.has_word_in(function, "super")
}

/// `super()` finds its class and its instance in the scope that calls it.
fn is_bare_super<'a>(analysis: &Analysis<'a>, node: Node<'a>) -> bool {
    let Some((function, arguments)) = node.as_call() else {
        return false;
    };
    arguments.is_empty() && analysis.names.may_be_builtin(function, "super")
}
