//! The statement that a new import goes beside: as a rule, the import that it replaces.

use super::binding::Bindings;
use super::set_up::{Placement, may_follow_import};
use super::{Import, Obstacle};
use crate::semantic::{Analysis, Scope};
use crate::syntax::{Node, Source, StatementId};

/// There are several anchors if the old name was imported in several branches.
pub(super) fn for_addition(
    bindings: &Bindings,
    import: &Import,
) -> Result<Vec<StatementId>, Obstacle> {
    let Bindings { analysis, place, precedent } = *bindings;
    let (source, user) = (analysis.source, place.statement());
    if import.is_future() {
        return Ok(vec![first_code(source, None, user, |id| !source[id].kind.is_import())]);
    }
    let mut anchors: Vec<_> = precedent.aliases.iter().map(|alias| alias.statement()).collect();
    if anchors.is_empty() {
        let mut functions = source.scopes_from(source[user].scope());
        let scope = match bindings.isolated_function() {
            None if precedent.is_deferred => functions.find(|&id| !source.is_class(Some(id))),
            isolated => isolated,
        };
        anchors.push(first_imports(source, scope, user));
    }
    let has_precedent = precedent.has_import();
    let below_set_up = |anchor| {
        Placement { analysis, import, anchor, has_precedent, first_read: user, seen_from: user }
            .anchor_below_set_up()
    };
    anchors.into_iter().map(below_set_up).collect()
}

/// For an import that takes over from `alias`, and so must come before each read of that.
pub(super) fn for_replacement<'a>(
    analysis: &Analysis<'a>,
    alias: Node<'a>,
    import: &Import,
) -> Result<StatementId, Obstacle> {
    let anchor = alias.statement();
    let first_read = match alias.bound_name() {
        Some(bound) => {
            let variable = analysis.scopes.variable(bound);
            let mut names = analysis.scopes.occurrences(&variable).iter();
            let read = names.find(|name| name.access().reads());
            read.map_or(analysis.source.all().end, |read| read.statement())
        }
        // What a star import binds may be read anywhere.
        None => anchor,
    };
    Placement { analysis, import, anchor, has_precedent: true, first_read, seen_from: anchor }
        .anchor_below_set_up()
}

/// The first import of a scope, or else the start of its code.
fn first_imports(source: &Source, scope: Scope, user: StatementId) -> StatementId {
    let mut above_user = source.block(scope).take_while(|&id| id < user);
    let first = above_user.find(|&id| source[id].kind.is_import() && !source.is_preamble(id));
    first.unwrap_or_else(|| first_code(source, scope, user, |_| true))
}

/// The first statement of a scope, or of the notebook cell of `user`, after the part of its
/// preamble that `is_skipped`.
fn first_code(
    source: &Source,
    scope: Scope,
    user: StatementId,
    is_skipped: impl Fn(StatementId) -> bool,
) -> StatementId {
    let mut start = source.inside(scope).start;
    if scope.is_none() && source.has_cells() {
        start = (0..user).rfind(|&id| source.starts_cell(id)).unwrap_or(0) + 1;
    }
    let is_docstring = |id| id == start && source.parse(id).is_some_and(Node::is_string_statement);
    let is_preamble = |id| (is_docstring(id) || source.is_preamble(id)) && is_skipped(id);
    (start..user).find(|&id| !is_preamble(id) && may_follow_import(source, id)).unwrap_or(user)
}
