//! What a fix does to imports, as data, and whether two fixes can be made in one round.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Import;
use crate::semantic::Scope;
use crate::syntax::StatementId;
use crate::text::Span;

#[derive(Clone, Debug, Default)]
pub struct ImportChanges {
    pub(super) added: Vec<Addition>,
    pub(super) replaced: Vec<Replacement>,
    pub(super) claims: Vec<Claim>,
    pub(super) maybe_unused: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Addition {
    /// If this is an import, the new one joins its block. Otherwise it starts a block just above.
    pub anchor: StatementId,
    pub import: Import,
}

#[derive(Clone, Debug)]
pub(super) struct Replacement {
    pub statement: StatementId,
    pub item: Span,
    pub with: Vec<Import>,
    /// Imports that are there already and have taken over from it. One of them gets its comments.
    pub successors: Vec<Import>,
}

impl ImportChanges {
    /// Whether any import is added, replaced or removed.
    pub fn edits_imports(&self) -> bool {
        !self.added.is_empty() || !self.replaced.is_empty()
    }

    /// The statements that lose an item.
    pub fn statements(&self) -> impl Iterator<Item = StatementId> + Clone {
        let by_statement = self.replaced.chunk_by(|a, b| a.statement == b.statement);
        by_statement.map(|replacements| replacements[0].statement)
    }

    /// The names whose imports may be unused afterwards. `a.b` stands for `import a.b` alone.
    pub fn maybe_unused(&self) -> &[String] {
        &self.maybe_unused
    }
}

/// What a fix needs a name to be in one scope, or does to it there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    pub scope: Scope,
    pub name: String,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    /// The name comes from further out, or is a builtin.
    Unbound,
    Import(Import),
    Removed(Import),
    /// One cell of a marimo notebook binds it for all the others.
    BoundByCell(StatementId),
}

impl Meaning {
    fn agrees_with(&self, other: &Self) -> bool {
        use Meaning::*;
        match (self, other) {
            (Import(one), Import(other)) => one.agrees_with(other),
            (Import(needed), Removed(gone)) | (Removed(gone), Import(needed)) => !needed.is(gone),
            (Removed(_), _) | (_, Removed(_)) => true,
            _ => self == other,
        }
    }
}

impl Claim {
    pub fn contradicts(&self, other: &Self) -> bool {
        (self.scope, &self.name) == (other.scope, &other.name)
            && !self.meaning.agrees_with(&other.meaning)
    }
}

/// The claims of the fixes that a round has taken so far.
#[derive(Default)]
pub struct Claims<'c> {
    meanings: FxHashMap<(Scope, &'c str), BTreeSet<&'c Meaning>>,
    replaced_items: BTreeSet<Span>,
}

impl<'c> Claims<'c> {
    /// Takes the claims of one more fix, unless they contradict an earlier one. That fix must then
    /// wait, and be judged again on the new text.
    pub fn admit(&mut self, changes: &'c ImportChanges) -> bool {
        let agrees = |claim: &Claim| {
            let earlier = self.meanings.get(&(claim.scope, claim.name.as_str()));
            earlier.into_iter().flatten().all(|meaning| meaning.agrees_with(&claim.meaning))
        };
        let items = changes.replaced.iter().map(|replacement| replacement.item);
        let is_replaced_twice = items.clone().any(|item| self.replaced_items.contains(&item));
        if is_replaced_twice || !changes.claims.iter().all(agrees) {
            return false;
        }
        self.replaced_items.extend(items);
        for claim in &changes.claims {
            self.meanings.entry((claim.scope, &claim.name)).or_default().insert(&claim.meaning);
        }
        true
    }
}
