//! The one place that adds, replaces and removes imports.
//!
//! A rule tells an [`Importer`] which names its fix writes, and which imports it replaces. That gives
//! the fix its [`ImportChanges`], which are plain data. The engine picks fixes whose [`Claims`]
//! agree, and an [`ImportEditor`] makes the changes of all of them together.
//!
//! | Step | Modules |
//! |---|---|
//! | How to write a name | `name`, `precedent`, `binding` |
//! | Beside which statement its import goes | `anchor`, `set_up` |
//! | Which imports nothing needs any more | `unused` |
//! | The old imports, as data | `block`, `row`, `statement`, `comments` |
//! | The new text | `editor`, `arrange`, `order` |

mod anchor;
mod arrange;
mod binding;
mod block;
mod changes;
mod comments;
mod editor;
mod import;
mod name;
mod obstacle;
mod order;
mod precedent;
mod row;
mod set_up;
mod statement;
mod style;
mod unused;

pub use changes::{Claims, ImportChanges};
pub use editor::ImportEditor;
pub use import::Import;
pub use name::{NewName, Spelling, module_length, module_spelling};
pub use obstacle::Obstacle;
pub use precedent::Precedent;
pub use style::{ImportStyle, Sorter, section};
pub use unused::MaybeUnused;

use std::collections::BTreeSet;

use crate::semantic::{Analysis, Scope};
use crate::syntax::{Flags, Node, StatementId};
use binding::{Availability, Bindings};
use changes::{Addition, Claim, Meaning, Replacement};

/// Gathers the import changes of one fix.
pub struct Importer<'i, 'a> {
    analysis: &'i Analysis<'a>,
    added: BTreeSet<Addition>,
    replaced: Vec<Replacement>,
    claims: BTreeSet<Claim>,
    maybe_unused: BTreeSet<String>,
}

impl<'i, 'a> Importer<'i, 'a> {
    pub fn new(analysis: &'i Analysis<'a>) -> Self {
        let (added, replaced, claims, maybe_unused) = Default::default();
        Self { analysis, added, replaced, claims, maybe_unused }
    }

    pub fn finish(self) -> ImportChanges {
        ImportChanges {
            added: Vec::from_iter(self.added),
            replaced: self.replaced,
            claims: Vec::from_iter(self.claims),
            maybe_unused: Vec::from_iter(self.maybe_unused),
        }
    }

    /// The code for `name` at `place`, through an import that is there or else a new one.
    pub fn spell(
        &mut self,
        name: &NewName<'a>,
        place: Node<'a>,
        precedent: &Precedent<'a>,
    ) -> Result<String, Obstacle> {
        let bindings = Bindings { analysis: self.analysis, place, precedent };
        if let Some(existing) = bindings.existing_spelling(name) {
            self.rely_on(existing.code.split('.').next().unwrap_or_default(), place);
            return Ok(existing.code);
        }
        let (mut repeated, mut obstacle) = (None, Obstacle::NameIsTaken);
        for choice in name.choices(self.analysis, precedent) {
            let anchors = anchor::for_addition(&bindings, &choice.import)?;
            match self.availability(&bindings, &choice.import, &anchors) {
                Availability::Free => {
                    self.add(&choice.import, &anchors, &bindings);
                    return Ok(choice.code);
                }
                Availability::Repeated => _ = repeated.get_or_insert((choice, anchors)),
                Availability::ReadUnbound => {}
                Availability::Blocked(cause) => obstacle = obstacle.max(cause),
            }
        }
        let (choice, anchors) = match repeated {
            Some(repeated) => repeated,
            None => {
                let choice = name.last_resort(self.analysis, precedent).ok_or(obstacle)?;
                let anchors = anchor::for_addition(&bindings, &choice.import)?;
                if self.availability(&bindings, &choice.import, &anchors) != Availability::Free {
                    return Err(obstacle);
                }
                (choice, anchors)
            }
        };
        self.add(&choice.import, &anchors, &bindings);
        Ok(choice.code)
    }

    /// Sees to it that this very import is in force at `place`.
    pub fn require(
        &mut self,
        import: &Import,
        place: Node<'a>,
        precedent: &Precedent<'a>,
    ) -> Result<(), Obstacle> {
        let bindings = Bindings { analysis: self.analysis, place, precedent };
        if bindings.has(import) {
            self.rely_on(import.bound_name(), place);
            return Ok(());
        }
        let anchors = anchor::for_addition(&bindings, import)?;
        if let Availability::Blocked(obstacle) = self.availability(&bindings, import, &anchors) {
            return Err(obstacle);
        }
        self.add(import, &anchors, &bindings);
        Ok(())
    }

    /// Puts the `new` imports, which may be none, in the place of one item of an import.
    pub fn replace(&mut self, alias: Node<'a>, new: &[Import]) -> Result<(), Obstacle> {
        let (source, statement) = (self.analysis.source, alias.statement());
        if source[statement].flags.contains(Flags::SHARES_LINE) && alias.root().text().contains('#')
        {
            return Err(Obstacle::Comment);
        }
        let scope = source[statement].scope();
        let mut in_place = Vec::new();
        for import in new {
            let import = import.clone().lazy_if(alias.root().is_lazy_import());
            if !import.is_star() {
                self.claim(scope, import.bound_name(), Meaning::Import(import.clone()));
            }
            match anchor::for_replacement(self.analysis, alias, &import)? {
                anchor if anchor == statement => in_place.push(import),
                anchor => _ = self.added.insert(Addition { anchor, import }),
            }
        }
        let old = Import::of_alias(alias);
        self.claim(scope, old.bound_name(), Meaning::Removed(old.clone()));
        self.replaced.push(Replacement {
            statement,
            item: alias.span(),
            with: in_place,
            successors: Vec::new(),
        });
        Ok(())
    }

    /// Replaces the import of a variable, so that each of its `uses` can be written as `name`.
    /// Returns the code for them, or `None` if that means something else.
    pub fn rebind(
        &mut self,
        alias: Node<'a>,
        uses: &[Node<'a>],
        name: &NewName<'a>,
    ) -> Result<Option<String>, Obstacle> {
        let Some(bound) = alias.bound_name() else { return Ok(None) };
        let Spelling { import, code } = name.shortest(self.analysis, Some(alias));
        let (analysis, precedent) = (self.analysis, &Precedent::replacing(alias));
        let places = || uses.iter().copied().chain([bound]);
        let mut everywhere = places().map(|place| Bindings { analysis, place, precedent });

        if everywhere.clone().all(|bindings| bindings.has(&import)) {
            self.replace(alias, &[])?;
            if let Some(removal) = self.replaced.last_mut() {
                removal.successors.push(import.clone());
            }
            for place in places() {
                // A builtin may take over from the very import that goes.
                if import.is_of_builtin() {
                    self.claim_builtin(import.bound_name(), place);
                } else {
                    self.rely_on(import.bound_name(), place);
                }
            }
            return Ok(Some(code));
        }
        let anchors = [alias.statement()];
        let is_free = |bindings: Bindings<'_, 'a>| {
            self.availability(&bindings, &import, &anchors) == Availability::Free
        };
        if import.bound_name() != bound.text() && !everywhere.all(is_free) {
            return Ok(None);
        }
        self.replace(alias, std::slice::from_ref(&import))?;
        for place in places() {
            self.use_import(&import, alias.statement(), place);
        }
        Ok(Some(code))
    }

    /// Whether `place` would see the package that `import a.b` binds, if that stood where `alias` does.
    pub fn may_bind_package(&self, import: &Import, alias: Node<'a>, place: Node<'a>) -> bool {
        let precedent = &Precedent::replacing(alias);
        let bindings = Bindings { analysis: self.analysis, place, precedent };
        let availability = self.availability(&bindings, import, &[alias.statement()]);
        matches!(availability, Availability::Free | Availability::Repeated)
            || (!alias.holds(place) && bindings.has_package(import))
    }

    /// Notes that the fix writes `name` at `place`, and that it must go on meaning what it does.
    pub fn rely_on(&mut self, name: &str, place: Node<'a>) {
        let scopes = &self.analysis.scopes;
        let variable = scopes.lookup(name, place);
        let writes = scopes.writes(&variable);
        if writes.is_empty() {
            self.claim_builtin(name, place);
        }
        for &write in writes {
            if let Some(import) = Import::of_write(write) {
                self.use_import(&import, write.statement(), place);
            }
        }
    }

    /// Notes that the fix writes code at `place` that goes through an import at `statement`.
    pub fn use_import(&mut self, import: &Import, statement: StatementId, place: Node<'a>) {
        self.claims.extend(claims_for_use(self.analysis, import, statement, place));
    }

    /// Notes that the fix counts on one item of an import to stay.
    pub fn keep(&mut self, alias: Node<'a>) {
        self.use_import(&Import::of_alias(alias), alias.statement(), alias);
    }

    /// Notes that the import of a name may be unused afterwards. `a.b` stands for `import a.b` alone.
    pub fn drop_if_unused(&mut self, name: &str) {
        self.maybe_unused.insert(name.to_owned());
    }

    /// What the file allows, and what this fix has done so far.
    fn availability(
        &self,
        bindings: &Bindings<'_, 'a>,
        import: &Import,
        anchors: &[StatementId],
    ) -> Availability {
        let claims = claims_for_use(self.analysis, import, anchors[0], bindings.place);
        let is_removal = |claim: &&Claim| matches!(claim.meaning, Meaning::Removed(_));
        let mut own = self.claims.iter().filter(|claim| !is_removal(claim));
        if own.any(|earlier| claims.iter().any(|claim| claim.contradicts(earlier))) {
            return Availability::Blocked(Obstacle::NameIsTaken);
        }
        bindings.availability(import, self.analysis.source[anchors[0]].scope())
    }

    fn add(&mut self, import: &Import, anchors: &[StatementId], bindings: &Bindings<'_, 'a>) {
        let import = import.clone().lazy_if(bindings.precedent.is_lazy() && !import.is_future());
        self.use_import(&import, anchors[0], bindings.place);
        for &anchor in anchors {
            self.added.insert(Addition { anchor, import: import.clone() });
        }
    }

    fn claim_builtin(&mut self, name: &str, place: Node<'a>) {
        let source = self.analysis.source;
        for scope in source.scopes_from(source[place.statement()].scope()) {
            self.claim(Some(scope), name, Meaning::Unbound);
        }
        self.claim(None, name, Meaning::Unbound);
    }

    fn claim(&mut self, scope: Scope, name: &str, meaning: Meaning) {
        self.claims.insert(Claim { scope, name: name.to_owned(), meaning });
    }
}

/// What must hold for `place` to see an import that stands at `statement`.
fn claims_for_use(
    analysis: &Analysis,
    import: &Import,
    statement: StatementId,
    place: Node,
) -> Vec<Claim> {
    let source = analysis.source;
    let claim = |scope, meaning| Claim { scope, name: import.bound_name().to_owned(), meaning };
    let home = source[statement].scope();
    let mut claims = vec![claim(home, Meaning::Import(import.clone()))];
    let around = source.scopes_from(source[place.statement()].scope()).map(Some);
    let between = around.take_while(|&scope| scope != home);
    claims.extend(between.map(|scope| claim(scope, Meaning::Unbound)));
    if let Some(cell) = home.filter(|&header| analysis.importing.is_marimo_cell(header)) {
        claims.push(claim(None, Meaning::BoundByCell(cell)));
    }
    claims
}
