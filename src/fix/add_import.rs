//! Decides whether an import is in force at a place, or can be added for it.

use super::Import;
use super::import_block::preamble_shares_a_line;
use crate::semantic::{Home, Module};
use crate::syntax::Node;

impl Import {
    /// Whether this import is certain to be in force at `place`.
    pub fn is_visible<'a>(&self, module: &Module<'a>, place: Node<'a>) -> bool {
        let variable = module.lookup(self.bound_name(), place);
        let writes = module.writes(&variable);
        let has_run = |write: &Node<'a>| {
            module.has_run_before(*write, place) && Self::of_write(*write).as_ref() == Some(self)
        };
        self.is_compatible(writes) && writes.iter().any(has_run)
    }

    /// Whether adding this at the top of the file would work at `place` and disturb nothing.
    pub fn can_be_added<'a>(&self, module: &Module<'a>, place: Node<'a>) -> bool {
        let variable = module.lookup(self.bound_name(), place);
        variable.home == Home::Scope(None)
            && !preamble_shares_a_line(module.source)
            && self.is_compatible(module.writes(&variable))
    }

    /// Whether all `writes` bind the name to what this import would.
    fn is_compatible(&self, writes: &[Node]) -> bool {
        // `import a.b` and `import a.c` both bind `a` to the package.
        let binds_package = |import: &Self| import.name.is_none() && import.alias.is_none();
        let agrees = |other: Self| other == *self || (binds_package(&other) && binds_package(self));
        writes.iter().all(|&write| Self::of_write(write).is_some_and(agrees))
    }

    /// How to write a library function such as `pathlib.Path` at `place`, and any import it needs.
    pub fn spell<'a>(
        module: &Module<'a>,
        path: &str,
        place: Node<'a>,
    ) -> Option<(String, Option<Self>)> {
        if let Some(spelling) = module.visible_spelling(path, place) {
            return Some((spelling, None));
        }
        let (package, name) = path.rsplit_once('.')?;
        let mut choices = vec![(name, Self::member(package, name)), (path, Self::module(package))];
        choices.retain(|(_, import)| import.can_be_added(module, place));

        let variable = |import: &Self| module.lookup(import.bound_name(), place);
        let is_unused = |import: &Self| module.occurrences(&variable(import)).is_empty();
        let is_imported_too_late = |import: &Self| !module.writes(&variable(import)).is_empty();
        let fresh = choices.iter().find(|(_, import)| is_unused(import));
        let repeated = || choices.iter().find(|(_, import)| is_imported_too_late(import));
        let (spelling, import) = fresh.or_else(repeated)?;
        Some(((*spelling).to_owned(), Some(import.clone())))
    }
}
