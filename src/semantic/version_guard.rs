//! A file that refuses an older Python must still parse on it, or its message is never shown.
//!
//! ```python
//! if sys.version_info < (3, 9):
//!     sys.exit("This needs Python 3.9.")
//! ```

use std::cell::OnceCell;
use std::rc::Rc;

use super::resolver::Resolver;
use super::summary::{names_given_to, walk_back};
use crate::syntax::{Kind, Node, ParameterKind, Source, StatementId, StatementKind, Version};

const VERSION_WORDS: [&str; 4] =
    ["version_info", "hexversion", "python_version", "python_version_tuple"];

pub struct VersionGuard<'a> {
    resolver: Rc<Resolver<'a>>,
    newest_syntax: OnceCell<Option<Version>>,
}

impl<'a> VersionGuard<'a> {
    pub(super) fn new(resolver: Rc<Resolver<'a>>) -> Self {
        Self { resolver, newest_syntax: OnceCell::new() }
    }

    /// If the file has a guard, the newest Python whose syntax it needs already.
    pub fn newest_syntax(&self) -> Option<Version> {
        let source = self.resolver.source;
        *self.newest_syntax.get_or_init(|| {
            let mut tests = Vec::new();
            for word in VERSION_WORDS {
                walk_back(source, word, |summary| {
                    tests.extend(summary.uses().map(Node::statement));
                    // current = sys.version_info[:2]
                    let values =
                        summary.assigned_uses().filter_map(|it| it.root().assigned_value());
                    values
                        .flat_map(|value| names_given_to(value.bare()))
                        .chain(summary.aliases())
                        .collect()
                });
            }
            let has_guard = tests.into_iter().any(|id| self.is_guard(id));
            has_guard.then(|| newest_syntax_in(source))
        })
    }

    /// For a statement that reads the version.
    fn is_guard(&self, id: StatementId) -> bool {
        let source = self.resolver.source;
        let (refuses_if_true, refuses_if_false) = match source[id].kind {
            StatementKind::Assert => (false, source[id].scope().is_none()),
            StatementKind::If | StatementKind::Elif => {
                let otherwise =
                    source.next_clause(id).filter(|&next| source[next].kind == StatementKind::Else);
                (self.stops_program(id), otherwise.is_some_and(|clause| self.stops_program(clause)))
            }
            _ => return false,
        };
        let test = source.parse(id).and_then(Node::expression);
        refuses_if_false || (refuses_if_true && !test.is_some_and(is_true_of_newer))
    }

    /// Whether a block exits, or raises while the file is being imported.
    fn stops_program(&self, header: StatementId) -> bool {
        let source = self.resolver.source;
        let is_exit = |node: Node<'a>| {
            let words = self
                .resolver
                .last_words(node.bare().as_call().map_or(node, |(function, _)| function));
            words.iter().any(|word| matches!(*word, "exit" | "_exit" | "quit" | "SystemExit"))
        };
        source.body(header).into_iter().any(|id| match source[id].kind {
            StatementKind::Raise if source[id].scope().is_none() => true,
            StatementKind::Raise | StatementKind::Simple => {
                source.parse(id).is_some_and(|root| root.expression().is_some_and(is_exit))
            }
            _ => false,
        })
    }
}

/// `sys.version_info >= (3, 13)`
fn is_true_of_newer(test: Node) -> bool {
    let Some((_, operator, bound)) = test.bare().as_comparison() else { return false };
    operator.starts_with('>') && matches!(bound.bare().kind(), Kind::Tuple | Kind::Int)
}

/// As far as our fixes are concerned, which write f-strings and `/`.
fn newest_syntax_in(source: &Source) -> Version {
    let signatures = source.containing("/").filter(|&id| source[id].kind == StatementKind::Def);
    let mut parameters = source.candidates(signatures).flat_map(Node::parameters);
    if parameters.any(|parameter| parameter.parameter_kind() == ParameterKind::Slash) {
        return Version(8);
    }
    Version(if source.has_f_string() { 6 } else { 0 })
}
