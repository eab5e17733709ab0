//! The statement that a new import goes beside: the import that it replaces, unless it needs a
//! later change to `sys.path`.

use super::binding::Bindings;
use super::{Import, Obstacle};
use crate::semantic::{Analysis, Scope, is_standard};
use crate::syntax::{Node, Source, StatementId, StatementKind};

/// There are several anchors, all in one scope, if the old name was imported in several branches.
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
        anchors.push(first_imports(source, bindings.isolated_function(), user));
    }
    let need = Need { analysis, import, is_placed: precedent.has_import() };
    for anchor in &mut anchors {
        *anchor = need.below_set_up(*anchor, user, user)?;
    }
    Ok(anchors)
}

/// For an import that takes over from `alias`, and so must come before each read of that.
pub(super) fn for_replacement<'a>(
    analysis: &Analysis<'a>,
    alias: Node<'a>,
    import: &Import,
) -> Result<StatementId, Obstacle> {
    let (source, own) = (analysis.source, alias.statement());
    let need = Need { analysis, import, is_placed: true };
    if need.set_ups_below(own).is_empty() {
        return Ok(own);
    }
    // What a star import binds may be read anywhere.
    let Some(bound) = alias.bound_name() else { return need.below_set_up(own, own, own) };
    let variable = analysis.scopes.variable(bound);
    let reads = analysis.scopes.occurrences(&variable).iter().filter(|name| name.access().reads());
    let first_read = reads.map(|read| read.statement()).min();
    need.below_set_up(own, first_read.unwrap_or(source.all().end - 1), own)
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
    if scope.is_none() && source.starts_cell(0) {
        start = (0..user).rfind(|&id| source.starts_cell(id)).unwrap_or(0) + 1;
    }
    let is_docstring = |id| id == start && source.parse(id).is_some_and(Node::is_string_statement);
    let is_preamble = |id| (is_docstring(id) || source.is_preamble(id)) && is_skipped(id);
    (start..user).find(|&id| !is_preamble(id)).unwrap_or(user)
}

/// Works out whether an import needs a set-up of `sys.path`.
struct Need<'n, 'a> {
    analysis: &'n Analysis<'a>,
    import: &'n Import,
    /// An old import shows where the author would put it.
    is_placed: bool,
}

impl Need<'_, '_> {
    /// Those that follow `anchor` in its block, at any depth. It is empty if none could matter.
    fn set_ups_below(&self, anchor: StatementId) -> Vec<StatementId> {
        let source = self.analysis.source;
        let package = self.import.top_package();
        if package.is_empty() || is_standard(package) {
            return Vec::new();
        }
        let rest_of_block = anchor..source.inside(source[anchor].parent()).end;
        let mut set_ups = self.analysis.importing.path_set_ups().to_vec();
        set_ups.retain(|id| {
            rest_of_block.contains(id) && source[*id].scope() == source[anchor].scope()
        });
        set_ups
    }

    /// `anchor`, or else a later one that is above `first_read` in a block around `seen_from`.
    fn below_set_up(
        &self,
        anchor: StatementId,
        first_read: StatementId,
        seen_from: StatementId,
    ) -> Result<StatementId, Obstacle> {
        let source = self.analysis.source;
        let mut set_ups = self.set_ups_below(anchor);
        if set_ups.is_empty() {
            return Ok(anchor);
        }
        // The file's own import of the package shows which set-ups it takes.
        let example = self.first_import_of_package(source[anchor].scope());
        set_ups.retain(|&id| id < example.unwrap_or(first_read));
        let Some(&last) = set_ups.last() else { return Ok(anchor) };
        let may_be_own = || self.analysis.importing.may_be_in_project(self.import.top_package());
        if example.is_none() && self.is_placed && !may_be_own() {
            return Ok(anchor);
        }
        let below = statement_after(source, last, seen_from).filter(|&id| id <= first_read);
        let Some(below) = below else {
            return if example.is_some() { Err(Obstacle::PathIsSetLater) } else { Ok(anchor) };
        };
        let is_usable =
            |id: &StatementId| source[*id].parent() == source[below].parent() && *id < first_read;
        Ok(example.filter(is_usable).unwrap_or(below))
    }

    fn first_import_of_package(&self, scope: Scope) -> Option<StatementId> {
        let (source, package) = (self.analysis.source, self.import.top_package());
        let aliases = self.analysis.names.imports_mentioning(package);
        let is_example = |alias: &&Node| {
            Import::of_alias(**alias).top_package() == package
                && source[alias.statement()].scope() == scope
        };
        aliases.iter().find(is_example).map(|alias| alias.statement())
    }
}

/// The next statement after `id` and the compound ones around it, in a block that holds `other` too.
fn statement_after(source: &Source, id: StatementId, other: StatementId) -> Option<StatementId> {
    let mut around = std::iter::once(id).chain(source.enclosing(id));
    let outermost = around.find(|&inner| source.inside(source[inner].parent()).contains(&other))?;
    let mut siblings = std::iter::successors(source.next_sibling(outermost), |&previous| {
        source.next_sibling(previous)
    });
    siblings.find(|&next| {
        !source[next].kind.is_clause()
            && source[next].kind != StatementKind::Case
            && !source.starts_cell(next)
    })
}
