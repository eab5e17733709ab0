//! Which imported names the sites of one text share. It spares most findings the search for an import
//! that they leave unused.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Finding;
use crate::syntax::{Source, StatementId};
use crate::text::Span;

/// A function or a class, or `None` for the module.
type Scope = Option<StatementId>;

/// The sites that use one import.
struct Users {
    first_end: usize,
    last_start: usize,
}

pub(super) struct SharedImports<'a> {
    source: &'a Source,
    /// For each name, the scopes with an import that mentions it.
    importers: FxHashMap<&'a str, FxHashSet<Scope>>,
    users: FxHashMap<(&'a str, Scope), Users>,
}

impl<'a> SharedImports<'a> {
    pub fn new(source: &'a Source, findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut shared_imports =
            Self { source, importers: FxHashMap::default(), users: FxHashMap::default() };
        for finding in findings {
            for name in
                finding.site.verdict.fix().into_iter().flat_map(|fix| fix.imports.maybe_unused())
            {
                shared_imports.add(name, finding.site.span);
            }
        }
        shared_imports
    }

    fn add(&mut self, name: &'a str, site: Span) {
        self.importers.entry(name).or_insert_with(|| scopes_importing(self.source, name));
        let alone = Users { first_end: site.end, last_start: site.start };
        let users = self.users.entry((name, self.home(name, site))).or_insert(alone);
        users.first_end = users.first_end.min(site.end);
        users.last_start = users.last_start.max(site.start);
    }

    /// The innermost scope around `site` that imports `name`.
    fn home(&self, name: &str, site: Span) -> Scope {
        let importers = self.importers.get(name)?;
        let innermost = self.source[self.source.statement_before(site.start)?].scope();
        let mut scopes = std::iter::successors(innermost, |&id| self.source[id].scope());
        scopes.find(|&id| importers.contains(&Some(id)))
    }

    /// Whether another site, clear of this one, needs the same import of `name`.
    pub fn is_used_elsewhere(&self, name: &str, site: Span) -> bool {
        let users = self.users.get(&(name, self.home(name, site)));
        users.is_some_and(|users| users.first_end <= site.start || site.end <= users.last_start)
    }
}

fn scopes_importing(source: &Source, name: &str) -> FxHashSet<Scope> {
    let mentions = source.mentions(name, source.all()).into_iter();
    let statements = mentions.map(|mention| &source[mention.statement]);
    statements.filter(|statement| statement.kind.is_import()).map(|import| import.scope()).collect()
}
