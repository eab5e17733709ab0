//! Finds the statements that a path rule might change, and parses few of them.

use crate::rules::Context;
use crate::syntax::{Mention, Node, Source, StatementId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    /// A name from `os` or `os.path`, or an alias of it.
    Name(&'static str),
    /// `dirname` or `split`, twice in one statement.
    TwoClimbs,
    /// A `..` part in a string.
    DotDot,
    /// `.parent` or `.parents`, in a statement with another of them or with `absolute`.
    Parent,
    /// Any `.parent` or `.parents` in a file that uses `__file__`, once a style is chosen.
    Mixture,
}

impl Trigger {
    pub fn statements(self, context: &Context) -> Vec<StatementId> {
        match self {
            Self::Name(name) => context.analysis.names.statements_naming(name),
            Self::TwoClimbs => with_two_climbs(context),
            Self::DotDot => with_dot_dot(context.source),
            Self::Parent => with_parent_and_more(context.source),
            Self::Mixture => may_mix_styles(context),
        }
    }
}

fn repeated(mut statements: Vec<StatementId>) -> Vec<StatementId> {
    statements.sort_unstable();
    let copies = statements.chunk_by(|a, b| a == b);
    copies.filter(|copies| copies.len() > 1).map(|copies| copies[0]).collect()
}

fn with_two_climbs(context: &Context) -> Vec<StatementId> {
    let analysis = context.analysis;
    let mut statements = analysis.names.statements_naming("dirname");
    if may_split_paths(context) {
        statements.extend(analysis.paths.heads_of_splits().into_iter().map(Node::statement));
    }
    repeated(statements)
}

/// Most files only split text, and need not be parsed for it.
fn may_split_paths(context: &Context) -> bool {
    if !context.source.has_word("split") {
        return false;
    }
    let names = &context.analysis.names;
    context.source.has_word("path")
        || !names.imports_mentioning("split").is_empty()
        || names.may_come_from_star("split", "os.path")
}

fn with_dot_dot(source: &Source) -> Vec<StatementId> {
    let text = source.text();
    // Tells `"../x"` from `"..."`.
    let is_whole_part = |&offset: &usize| {
        let edges = ['"', '\'', '/'];
        text[..offset].ends_with(edges) && text[offset + "..".len()..].starts_with(edges)
    };
    let offsets = source.occurrences("..").into_iter().filter(is_whole_part);
    let mentions = offsets
        .filter_map(|offset| Some(Mention { statement: source.statement_at(offset)?, offset }));
    mentions
        .filter(|&mention| source.may_be_quoted(mention))
        .map(|mention| mention.statement)
        .collect()
}

fn with_parent_and_more(source: &Source) -> Vec<StatementId> {
    // This finds `parents` too.
    let mut statements: Vec<_> = source.containing("parent").collect();
    if !statements.is_empty() {
        statements.extend(source.containing("absolute"));
    }
    repeated(statements)
}

fn may_mix_styles(context: &Context) -> Vec<StatementId> {
    if context.settings.chosen_path_style().is_none() || !context.source.has_word("__file__") {
        return Vec::new();
    }
    context.source.containing("parent").collect()
}
