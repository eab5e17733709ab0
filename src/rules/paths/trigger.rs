//! Finds the statements that a path rule might change, without parsing any.

use crate::rules::Context;
use crate::syntax::{Source, StatementId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    /// A name from `os` or `os.path`, or an alias of it.
    Name(&'static str),
    /// Two such names in one statement.
    NameTwice(&'static str),
    /// A `..` part in a string.
    DotDot,
    /// `.parent` or `.parents`, in a statement with another of them or with `absolute`.
    Parent,
}

impl Trigger {
    pub fn statements(self, context: &Context) -> Vec<StatementId> {
        match self {
            Self::Name(name) => context.analysis.names.statements_naming(name),
            Self::NameTwice(name) => repeated(context.analysis.names.statements_naming(name)),
            Self::DotDot => with_dot_dot(context.source),
            Self::Parent => with_parent_and_more(context.source),
        }
    }
}

fn repeated(mut statements: Vec<StatementId>) -> Vec<StatementId> {
    statements.sort_unstable();
    let copies = statements.chunk_by(|a, b| a == b);
    copies.filter(|copies| copies.len() > 1).map(|copies| copies[0]).collect()
}

fn with_dot_dot(source: &Source) -> Vec<StatementId> {
    let mut places = Vec::new();
    for needle in ["\"..", "'..", "/.."] {
        for offset in source.occurrences(needle) {
            // Tells `"../x"` from `"..."`.
            let is_whole_part =
                source.text()[offset + needle.len()..].starts_with(['"', '\'', '/']);
            if is_whole_part && let Some(statement) = source.statement_at(offset) {
                places.push((statement, offset));
            }
        }
    }
    places.sort_unstable();

    let mut statements = Vec::new();
    for places in places.chunk_by(|a, b| a.0 == b.0) {
        let statement = places[0].0;
        // A huge table should not be parsed for a path in one of its comments.
        let comments = source.comments(source[statement].span());
        let is_in_comment = |offset: usize| {
            let next = comments.partition_point(|comment| comment.end() <= offset);
            comments.get(next).is_some_and(|comment| comment.start <= offset)
        };
        if places.iter().any(|&(_, offset)| !is_in_comment(offset)) {
            statements.push(statement);
        }
    }
    statements
}

fn with_parent_and_more(source: &Source) -> Vec<StatementId> {
    let text = source.text();
    let may_follow_dot = |offset: &usize| {
        text[..*offset].trim_end_matches([' ', '\t', '\x0c']).ends_with(['.', '\n'])
    };
    let attributes = source.occurrences("parent").into_iter().filter(may_follow_dot);
    let statements: Vec<_> = attributes.filter_map(|offset| source.statement_at(offset)).collect();
    let has_more = |copies: &&[StatementId]| {
        copies.len() > 1 || text[source[copies[0]].span()].contains("absolute")
    };
    statements.chunk_by(|a, b| a == b).filter(has_more).map(|copies| copies[0]).collect()
}
