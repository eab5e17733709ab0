//! Moves a new import below the change to `sys.path` that it needs.

use super::{Import, Obstacle};
use crate::semantic::{Analysis, Whereabouts};
use crate::syntax::{Node, Source, StatementId};

/// What decides where one new import goes.
pub(super) struct Placement<'r, 'a> {
    pub analysis: &'r Analysis<'a>,
    pub import: &'r Import,
    /// Where it would go otherwise.
    pub anchor: StatementId,
    /// The anchor is an import that it replaces.
    pub has_precedent: bool,
    /// It must come before this statement.
    pub first_read: StatementId,
    /// It must be in a block around this one.
    pub seen_from: StatementId,
}

impl Placement<'_, '_> {
    pub fn anchor_below_set_up(&self) -> Result<StatementId, Obstacle> {
        let (importing, package) = (&self.analysis.importing, self.import.top_package());
        if package.is_empty() || importing.is_always_importable(package) {
            return Ok(self.anchor);
        }
        match self.first_import_of_package() {
            Some(example) if example <= self.anchor => Ok(self.anchor),
            Some(example) => self.following(example),
            None => self.without_example(),
        }
    }

    /// The file's own import of the package shows which set-ups that takes.
    fn following(&self, example: StatementId) -> Result<StatementId, Obstacle> {
        let source = self.analysis.source;
        let mut set_ups = self.set_ups_below_anchor();
        set_ups.retain(|&id| id < example);
        let is_usable = example < self.first_read
            && self.rest_of_block().contains(&example)
            && source.inside(source[example].parent()).contains(&self.seen_from);
        // The set-up may be out of sight, as in `import _paths`.
        if is_usable && (!set_ups.is_empty() || self.whereabouts() == Whereabouts::OffThePath) {
            return Ok(example);
        }
        let scopes = [self.anchor, example].map(|id| source[id].scope());
        match set_ups.into_iter().rfind(|&id| scopes.contains(&source[id].scope())) {
            Some(last) => self.statement_after(last).ok_or(Obstacle::PathIsSetLater),
            None => Ok(self.anchor),
        }
    }

    fn without_example(&self) -> Result<StatementId, Obstacle> {
        let source = self.analysis.source;
        let set_ups = self.set_ups_below_anchor();
        // An old import below a set-up may be all that the set-up is for.
        let first_set_up = self.analysis.importing.path_set_ups().first();
        let has_set_up_above = first_set_up.is_some_and(|&first| first < self.anchor);
        if set_ups.is_empty() || (self.has_precedent && has_set_up_above) {
            return Ok(self.anchor);
        }
        let whereabouts = self.whereabouts();
        if self.has_precedent && whereabouts == Whereabouts::Outside {
            return Ok(self.anchor);
        }
        let mut above_read = set_ups.into_iter().filter(|&id| id < self.first_read);
        let last = above_read.rfind(|&id| source[id].scope() == source[self.anchor].scope());
        match last.and_then(|last| self.statement_after(last)) {
            Some(below) => Ok(below),
            None if whereabouts == Whereabouts::OffThePath && !has_set_up_above => {
                Err(Obstacle::PathIsSetLater)
            }
            None => Ok(self.anchor),
        }
    }

    fn whereabouts(&self) -> Whereabouts {
        self.analysis.importing.whereabouts(self.import.top_package())
    }

    fn rest_of_block(&self) -> std::ops::Range<StatementId> {
        let source = self.analysis.source;
        self.anchor..source.inside(source[self.anchor].parent()).end
    }

    fn set_ups_below_anchor(&self) -> Vec<StatementId> {
        let set_ups = self.analysis.importing.path_set_ups().iter().copied();
        set_ups.filter(|id| self.rest_of_block().contains(id)).collect()
    }

    /// One in the scope of the anchor, or else one in a function around the first read.
    fn first_import_of_package(&self) -> Option<StatementId> {
        let (source, package) = (self.analysis.source, self.import.top_package());
        let aliases = self.analysis.names.imports_mentioning(package);
        let is_of_package = |alias: &&Node| Import::of_alias(**alias).top_package() == package;
        let mut examples = aliases.iter().filter(is_of_package).map(|alias| alias.statement());
        let is_around_read = |&id: &StatementId| {
            source[id].scope() > source[self.anchor].scope()
                && source.inside(source[id].scope()).contains(&self.first_read)
        };
        let in_same_scope =
            examples.clone().find(|&id| source[id].scope() == source[self.anchor].scope());
        in_same_scope.or_else(|| examples.find(is_around_read))
    }

    /// The next statement after a set-up and the compound ones around it, if the import may go there.
    fn statement_after(&self, set_up: StatementId) -> Option<StatementId> {
        let source = self.analysis.source;
        let mut around = std::iter::once(set_up).chain(source.enclosing(set_up));
        let outermost =
            around.find(|&id| source.inside(source[id].parent()).contains(&self.seen_from))?;
        let mut later = source.block(source[outermost].parent()).filter(|&id| id > outermost);
        later.find(|&id| may_follow_import(source, id)).filter(|&id| id <= self.first_read)
    }
}

/// A magic such as `%%time` works only on the first line of its cell.
pub(super) fn may_follow_import(source: &Source, id: StatementId) -> bool {
    let opens_cell = id > 0 && source.starts_cell(id - 1);
    !(source[id].kind.is_clause() || source.starts_cell(id) || (opens_cell && source.is_magic(id)))
}
