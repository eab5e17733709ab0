//! Finds the statements that a path rule might change, without parsing any.

use memchr::memmem;

use crate::rules::Context;
use crate::syntax::StatementId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    /// A name from `os` or `os.path`, or an alias of it.
    Name(&'static str),
    /// A `..` part in a string.
    DotDot,
    /// `.parent` or `.parents`, with more steps beside it.
    Parent,
}

impl Trigger {
    pub fn statements(self, context: &Context) -> Vec<StatementId> {
        let (needle, fits): (_, fn(&str, &str) -> bool) = match self {
            Self::Name(name) => return context.analysis.names.statements_naming(name),
            Self::DotDot => ("..", is_whole_part),
            Self::Parent => ("parent", is_inner_attribute),
        };
        let text = context.source.text();
        memmem::find_iter(text.as_bytes(), needle)
            .filter(|&at| fits(&text[..at], &text[at + needle.len()..]))
            .filter_map(|at| context.source.statement_at(at))
            .collect()
    }
}

/// Tells `"../x"` from `"wait..."`.
fn is_whole_part(before: &str, after: &str) -> bool {
    const EDGES: [char; 3] = ['"', '\'', '/'];
    before.ends_with(EDGES) && after.starts_with(EDGES)
}

/// Whether a dot comes before the word, and another step may come after it.
fn is_inner_attribute(before: &str, after: &str) -> bool {
    let is_attribute = before.trim_end_matches([' ', '\t']).ends_with(['.', '\n']);
    let rest = after.trim_start_matches('s').trim_start();
    is_attribute && rest.starts_with(['.', '[', ')', '#', '\\'])
}
