//! The loops from which mypy learns what an empty collection is for.

use super::{FillingLoop, is_type_comment};
use crate::rules::Context;
use crate::semantic::Scope;
use crate::syntax::{Kind, Node, Source, StatementKind};

impl<'a> FillingLoop<'a> {
    /// Whether mypy learns the type of the accumulator from this loop. It learns from `append`, and
    /// from an `extend` or an `update` that is given a collection, but not from a generator.
    pub(super) fn gives_accumulator_its_type(&self, context: &Context<'a>) -> bool {
        let source = context.source;
        let Some(word) = self.accumulator.last_word() else { return false };
        let scope = source[self.header].scope();
        let mentions = source.mentions(word, source.inside(scope).start..self.header);
        let nodes = mentions.into_iter().filter_map(|mention| source.expression_at(mention));
        let mut earlier =
            nodes.filter(|&node| self.names_accumulator(context.analysis, node)).peekable();
        let is_parameter = || {
            let parameters =
                scope.and_then(|id| source.parse(id)).into_iter().flat_map(Node::parameters);
            parameters.filter_map(Node::bound_name).any(|name| name.text() == word)
        };
        earlier.peek().is_some()
            && earlier.all(|name| self.is_created_without_type(context, name))
            && !is_parameter()
            && is_type_checked(source, scope)
    }

    /// `out = []`
    fn is_created_without_type(&self, context: &Context<'a>, name: Node<'a>) -> bool {
        let statement = name.root();
        let comment = context.source.trailing_comment(statement.statement());
        let is_empty = |(_, value): (Node, Node<'a>)| self.is_empty(context, value.bare());
        statement.is(Kind::Assign)
            && statement.as_assignment().is_some_and(is_empty)
            && !comment.is_some_and(|comment| is_type_comment(comment.text))
    }
}

/// mypy checks a function that has an annotation. A file that has such a function is likely to be checked.
fn is_type_checked(source: &Source, scope: Scope) -> bool {
    let is_annotated = |header: Node| {
        header.annotation().is_some() || header.parameters().any(|it| it.annotation().is_some())
    };
    let functions = match scope {
        Some(function) => function..function + 1,
        None => source.all(),
    };
    let headers = functions.filter(|&id| source[id].kind == StatementKind::Def);
    headers.filter_map(|id| source.parse(id)).any(is_annotated)
}
