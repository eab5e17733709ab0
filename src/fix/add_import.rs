//! Decides whether an import is in force at a place, or can be added for it.

use super::Import;
use super::import_block::preamble_shares_a_line;
use crate::semantic::{Analysis, Answer, QualifiedName};
use crate::syntax::Node;

impl Import {
    /// Whether this import is certain to be in force at `place`.
    pub fn is_visible<'a>(&self, analysis: &Analysis<'a>, place: Node<'a>) -> bool {
        let variable = analysis.scopes.lookup(self.bound_name(), place);
        let writes = analysis.scopes.writes(&variable);
        let has_run = |write: &Node<'a>| {
            analysis.scopes.has_run_before(*write, place)
                && Self::of_write(*write).as_ref() == Some(self)
        };
        self.is_compatible(writes) && writes.iter().any(has_run)
    }

    /// Whether adding this at the top of the file would work at `place` and disturb nothing.
    pub fn can_be_added<'a>(&self, analysis: &Analysis<'a>, place: Node<'a>) -> bool {
        let variable = analysis.scopes.lookup(self.bound_name(), place);
        let writes = analysis.scopes.writes(&variable);
        if !variable.is_global()
            || preamble_shares_a_line(analysis.source)
            || !self.is_compatible(writes)
        {
            return false;
        }
        !writes.is_empty() || self.new_name_disturbs_nothing(analysis)
    }

    /// A new global may meet a star import in either direction, or join a list of the globals.
    fn new_name_disturbs_nothing(&self, analysis: &Analysis) -> bool {
        let name = self.bound_name();
        // Whatever a star import calls `pathlib` is that module, but its `Path` may be any class.
        let is_module = self.name.is_none() && self.alias.is_none();
        if !is_module
            && (analysis.names.may_come_from_star(name, &self.module)
                || analysis.reflection.lists_globals() != Answer::No)
        {
            return false;
        }
        let module = QualifiedName::parse(if is_module { name } else { &self.module });
        let imported = self.name.iter().fold(module, |module, member| module.with(member));
        analysis.references.would_shadow_elsewhere(name, &imported) == Answer::No
    }

    /// Whether all `writes` bind the name to what this import would.
    fn is_compatible(&self, writes: &[Node]) -> bool {
        writes
            .iter()
            .all(|&write| Self::of_write(write).is_some_and(|other| self.agrees_with(&other)))
    }

    /// How to write a library function such as `pathlib.Path` at `place`, and any import it needs.
    pub fn spell<'a>(
        analysis: &Analysis<'a>,
        path: &str,
        place: Node<'a>,
    ) -> Option<(String, Option<Self>)> {
        if let Some(spelling) = analysis.names.visible_spelling(&QualifiedName::parse(path), place)
        {
            return Some((spelling, None));
        }
        let (package, name) = path.rsplit_once('.')?;
        if !analysis.names.is_library_module(package) {
            return None;
        }
        let mut choices = vec![(name, Self::member(package, name)), (path, Self::module(package))];
        choices.retain(|(_, import)| import.can_be_added(analysis, place));

        let variable = |import: &Self| analysis.scopes.lookup(import.bound_name(), place);
        let is_unused = |import: &Self| analysis.scopes.occurrences(&variable(import)).is_empty();
        let is_imported_too_late =
            |import: &Self| !analysis.scopes.writes(&variable(import)).is_empty();
        let fresh = choices.iter().find(|(_, import)| is_unused(import));
        let repeated = || choices.iter().find(|(_, import)| is_imported_too_late(import));
        let (spelling, import) = fresh.or_else(repeated)?;
        Some(((*spelling).to_owned(), Some(import.clone())))
    }
}
