//! The walk backwards, from a word to every name that a file gives to what it stands for.

use rustc_hash::FxHashSet;

use super::Summary;
use crate::syntax::{Kind, Node, Source, StatementId};

/// Shows `visit` the summary of `word`, and then that of each name that `visit` returns, which are
/// usually [`Summary::aliases`]. Returns all those names.
pub fn walk_back<'a>(
    source: &'a Source,
    word: &str,
    mut visit: impl FnMut(&Summary<'a>) -> Vec<Node<'a>>,
) -> Vec<Node<'a>> {
    let mut names = visit(&Summary::of(source, word));
    let (mut next, mut seen) = (0, FxHashSet::from_iter([word]));
    while let Some(name) = names.get(next).map(|name| name.text()) {
        next += 1;
        if seen.insert(name) {
            names.extend(visit(&Summary::of(source, name)));
        }
    }
    names
}

/// The names and attributes of a file that may stand for something called `word`.
pub fn uses_of<'a>(source: &'a Source, word: &str) -> Vec<Node<'a>> {
    let mut uses = Vec::new();
    walk_back(source, word, |summary| {
        uses.extend(summary.uses());
        summary.aliases()
    });
    uses
}

/// The statements that may hold [`uses_of`] a word, once for each. Few of them are parsed.
pub fn statements_naming(source: &Source, word: &str) -> Vec<StatementId> {
    let mut statements = Vec::new();
    walk_back(source, word, |summary| {
        statements.extend(summary.statements());
        summary.aliases()
    });
    statements
}

/// The names that an assignment may bind to `value`, as to the `b` of `name = a if test else b`.
pub fn names_given_to(mut value: Node) -> Vec<Node> {
    while let Some(user) = value.user() {
        let is_passed_on = match user.kind() {
            Kind::Conditional => user.as_conditional().is_some_and(|it| !it.test.holds(value)),
            kind => matches!(kind, Kind::Or | Kind::And | Kind::Tuple | Kind::List),
        };
        if is_passed_on {
            value = user;
            continue;
        }
        if user.is(Kind::AugmentedAssign) || user.assigned_value().map(Node::bare) != Some(value) {
            break;
        }
        let is_display = matches!(value.kind(), Kind::Tuple | Kind::List);
        // `pair = (a, b)` is no name for `a`.
        let targets = user.children().filter(|target| !(is_display && target.is(Kind::Name)));
        let parts = targets.take_while(|target| target.bare() != value).flat_map(Node::subtree);
        return parts.filter(|part| part.is(Kind::Name) && part.access().writes()).collect();
    }
    Vec::new()
}
