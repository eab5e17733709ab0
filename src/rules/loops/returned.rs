//! A collection that is returned straight after its loop needs no name.

use super::FillingLoop;
use super::creation::Creation;
use crate::rules::Context;
use crate::semantic::Answer;
use crate::syntax::{Flags, Kind, Node, StatementKind};
use crate::text::Span;

impl<'a> FillingLoop<'a> {
    /// The `return out` after the loop, if it can take the comprehension in place of the name.
    pub(super) fn mergeable_return(
        &self,
        context: &Context<'a>,
        creation: Creation<'a>,
    ) -> Option<Node<'a>> {
        let source = context.source;
        let next = source.next_sibling(self.header)?;
        if source[next].kind != StatementKind::Return
            || source[next].flags.contains(Flags::SHARES_LINE)
        {
            return None;
        }
        let statement = source.parse(next)?;
        let returned = statement.expression()?.bare();
        if !returned.is(Kind::Name) || returned.text() != self.accumulator.text() {
            return None;
        }

        let after_loop = Span::new(self.span_with_comment(context).end, statement.span().end);
        let has_comment = creation.comment().is_some()
            || !source.comments(after_loop).is_empty()
            || source.trailing_comment(next).is_some();
        if has_comment || self.needs_name(context, creation, statement) {
            return None;
        }
        Some(statement)
    }

    /// Whether anything but the `return` may use the variable that holds this collection.
    fn needs_name(&self, context: &Context<'a>, creation: Creation<'a>, exit: Node<'a>) -> bool {
        let analysis = context.analysis;
        let variable = analysis.scopes.variable(self.accumulator);
        let scope = context.source[self.header].scope();
        if !variable.is_local_to(self.header)
            || analysis.liveness.is_captured_around(&variable, self.header)
            || analysis.reflection.is_read_by_name(scope) != Answer::No
        {
            return true;
        }
        let mut others = analysis.scopes.occurrences(&variable).to_vec();
        let is_annotated = |name: &Node<'a>| {
            name.root().is(Kind::AnnotatedAssign) && name.root().target() == Some(*name)
        };
        if others.iter().any(is_annotated) {
            return true;
        }
        others.retain(|name| !(creation.id()..=exit.statement()).contains(&name.statement()));
        if others.is_empty() {
            return false;
        }
        // A `finally` may still read it, and with no write left it would mean a global.
        self.is_guarded(context.source) || !others.iter().any(|name| name.access().writes())
    }
}
