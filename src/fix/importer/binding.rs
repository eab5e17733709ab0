//! Which imports are in force at one place, and which names a new import could take there.

use super::{Import, NewName, Obstacle, Precedent, Spelling};
use crate::semantic::{Analysis, Answer, Home, QualifiedName, Scope, Variable, is_builtin};
use crate::syntax::{Access, Node, StatementId};

/// Whether a new import may bind its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Availability {
    Free,
    /// The scope has that very import, where it does not help.
    Repeated,
    /// Other code reads the name, and gets it from the builtins or a star import.
    ReadUnbound,
    Blocked(Obstacle),
}

const TAKEN: Availability = Availability::Blocked(Obstacle::NameIsTaken);

/// The names at the `place` where a fix writes code.
#[derive(Clone, Copy)]
pub(super) struct Bindings<'b, 'a> {
    pub analysis: &'b Analysis<'a>,
    pub place: Node<'a>,
    pub precedent: &'b Precedent<'a>,
}

impl<'a> Bindings<'_, 'a> {
    /// A way to write `name` that needs no new import.
    pub fn existing_spelling(&self, name: &NewName<'a>) -> Option<Spelling> {
        if name.is_builtin() && self.has_builtin(name.path[1]) {
            return Some(name.shortest(self.analysis, None));
        }
        let words = if name.is_library { &name.path[..1] } else { &name.path };
        let mut spellings = Vec::new();
        for word in words {
            let aliases = self.analysis.names.imports_mentioning(word);
            spellings.extend(aliases.iter().filter_map(|&alias| self.through(alias, name)));
        }
        // A project's rule keeps to the name that the old code used. After that the shortest is best.
        let old_name = self.precedent.alias().and_then(Node::bound_name).map(Node::text);
        spellings.into_iter().min_by_key(|spelling| {
            let is_old_name = !name.is_library && Some(spelling.import.bound_name()) == old_name;
            (!is_old_name, spelling.code.len())
        })
    }

    fn through(&self, alias: Node<'a>, name: &NewName<'a>) -> Option<Spelling> {
        let Analysis { names, origins, .. } = self.analysis;
        let bound = alias.bound_name()?.text();
        let path = if name.is_library {
            names.resolve_spelling(bound, self.place)?.name.parts().to_vec()
        } else {
            let is_mixed = || origins.of_name(bound, self.place).is_mixed;
            origins.of_import(alias).filter(|path| name.path.starts_with(path) && !is_mixed())?
        };
        let import = Import::of_alias(alias);
        let leads_there = name.path.starts_with(&path) && loads_module(&import, &path, name);
        (leads_there && self.is_in_force(alias))
            .then(|| Spelling { import, code: name.after(bound, path.len()) })
    }

    /// Whether what `import` would bind is bound to that already.
    pub fn has(&self, import: &Import) -> bool {
        if import.is_of_builtin() && self.has_builtin(import.bound_name()) {
            return true;
        }
        // `from .io import read` and `from pkg.io import read` are one import.
        let origins = &self.analysis.origins;
        let wanted = origins.absolute_module(&import.module);
        self.is_bound_by(import.bound_name(), |found| {
            origins.absolute_module(&found.module) == wanted
                && found.moved_to(&import.module).is(import)
        })
    }

    /// Whether the package that `import a.b` binds is bound already, if only by `import a.c`.
    pub fn has_package(&self, import: &Import) -> bool {
        self.is_bound_by(import.bound_name(), |found| found.agrees_with(import))
    }

    /// Whether all that binds `name` agrees, and includes an import in force that `is_wanted`.
    fn is_bound_by(&self, name: &str, is_wanted: impl Fn(Import) -> bool) -> bool {
        let scopes = &self.analysis.scopes;
        let variable = scopes.lookup(name, self.place);
        let writes = scopes.writes(&variable);
        let imports: Vec<_> = writes.iter().filter_map(|&write| Import::of_write(write)).collect();
        let is_unmixed = imports.len() == writes.len()
            && imports.iter().all(|other| other.agrees_with(&imports[0]));
        let mut aliases = writes.iter().filter_map(|write| write.parent());
        is_unmixed
            && aliases.any(|alias| is_wanted(Import::of_alias(alias)) && self.is_in_force(alias))
    }

    /// Whether nothing hides a builtin, once the import that the fix replaces has gone.
    fn has_builtin(&self, name: &str) -> bool {
        let Analysis { scopes, names, source, .. } = self.analysis;
        let variable = scopes.lookup(name, self.place);
        let writes = scopes.writes(&variable);
        if writes.is_empty() {
            // `from os import *` brings another `open`.
            return is_builtin(name).is_none() || names.has_builtin(name, self.place);
        }
        // `from six.moves import range`
        let is_replaced = |write: &Node<'a>| {
            self.precedent.is_replaced && write.parent() == self.precedent.alias()
        };
        if !writes.iter().all(is_replaced) {
            return false;
        }
        match variable.home {
            Home::Scope(Some(function)) => source
                .parse(function)
                .is_some_and(|header| Self { place: header, ..*self }.has_builtin(name)),
            _ => true,
        }
    }

    /// Whether an item of an import has run by then, is not hidden, and may be relied on.
    fn is_in_force(&self, alias: Node<'a>) -> bool {
        let (source, scopes) = (self.analysis.source, &self.analysis.scopes);
        let Some(bound) = alias.bound_name() else { return false };
        let variable = scopes.variable(bound);
        if variable != scopes.lookup(bound.text(), self.place)
            || scopes.writes(&variable).iter().any(|write| write.access() == Access::Delete)
            || !(scopes.has_run_before(bound, self.place) || self.runs_with_precedent(alias))
        {
            return false;
        }
        let Some(function) = self.isolated_function() else { return true };
        let body = source.inside(Some(function));
        body.contains(&alias.statement()) || !scopes.occurrences_in(&variable, body).is_empty()
    }

    /// Whether `alias` has run wherever the old import has.
    fn runs_with_precedent(&self, alias: Node) -> bool {
        let source = self.analysis.source;
        let runs_with = |old: &Node| {
            let (new, old) = (alias.statement(), old.statement());
            source[new].parent() == source[old].parent()
                && (old..new).all(|id| source[id].kind.is_import())
        };
        self.precedent.has_import() && self.precedent.aliases.iter().all(runs_with)
    }

    /// The function around the place that may be run without the imports outside it.
    pub fn isolated_function(&self) -> Option<StatementId> {
        let Analysis { source, importing, .. } = self.analysis;
        let innermost = self.precedent.scope().unwrap_or(source[self.place.statement()].scope());
        // A decorator such as `@dsl.component` may supply the few other names that the body reads.
        let may_be_shipped = |header: StatementId| {
            self.precedent.scope() == Some(Some(header)) && importing.is_handed_over(header)
        };
        source.scopes_from(innermost).find(|&header| {
            importing.is_marimo_cell(header)
                || may_be_shipped(header)
                || importing.is_self_contained(header)
        })
    }

    /// For a new import in `scope`, which is around the place.
    pub fn availability(&self, import: &Import, scope: Scope) -> Availability {
        let scopes = &self.analysis.scopes;
        let variable = scopes.lookup(import.bound_name(), self.place);
        let is_hidden = !matches!(variable.home, Home::Scope(home) if home <= scope);
        let writes = scopes.writes(&variable);
        let others: Vec<_> = writes.iter().filter_map(|&write| Import::of_write(write)).collect();
        let is_compatible =
            others.len() == writes.len() && others.iter().all(|other| import.agrees_with(other));
        if is_hidden || !is_compatible {
            return TAKEN;
        }
        match scope {
            Some(function) if variable.home != Home::Scope(scope) => {
                self.for_new_local(&variable, function)
            }
            None if writes.is_empty() => self.for_new_global(&variable, import),
            _ if others.iter().any(|other| other.is(import)) => Availability::Repeated,
            _ => Availability::Free,
        }
    }

    /// `outer` is what the name has meant in the function so far.
    fn for_new_local(&self, outer: &Variable<'a>, function: StatementId) -> Availability {
        let Analysis { source, scopes, reflection, importing, .. } = self.analysis;
        let is_read = !scopes.occurrences_in(outer, source.inside(Some(function))).is_empty();
        if is_read
            || reflection.is_read_by_name(Some(function)) != Answer::No
            || importing.is_in_other_cell(&outer.name, Some(function))
        {
            return TAKEN;
        }
        Availability::Free
    }

    /// A new global may meet a star import in either direction, or join a list of the globals.
    fn for_new_global(&self, variable: &Variable<'a>, import: &Import) -> Availability {
        let Analysis { scopes, names, reflection, index, importing, .. } = self.analysis;
        let name = import.bound_name();
        if importing.is_in_other_cell(name, None) || reflection.lists_all_globals() != Answer::No {
            return TAKEN;
        }
        // Whatever a star import calls `pathlib` is that module, but its `Path` may be any class.
        if !import.binds_package()
            && (names.may_come_from_star(name, &import.module)
                || reflection.lists_globals() != Answer::No)
        {
            return TAKEN;
        }
        let imported = QualifiedName::new(&import.bound_path());
        match index.would_shadow_elsewhere(name, &imported) {
            Answer::No if scopes.occurrences(variable).is_empty() => Availability::Free,
            Answer::No => Availability::ReadUnbound,
            _ if index.has_unreadable_star_importer(name) => {
                Availability::Blocked(Obstacle::UnreadableFile)
            }
            _ => TAKEN,
        }
    }
}

/// `import xml` does not make `xml.dom` work, and nor does `import xml.sax`.
fn loads_module(import: &Import, bound_path: &[&str], name: &NewName) -> bool {
    let shared = import.module.split('.').zip(&name.path).take_while(|(a, b)| a == *b).count();
    let loaded = if import.binds_package() { shared } else { bound_path.len() };
    loaded >= name.module_length() || name.path[0] == "os" || name.is_library
}
