//! The enums of the standard library that a file names, or names a member of.

use super::Formats;
use crate::semantic::QualifiedName;
use crate::semantic::library::{self, Overrides};
use crate::syntax::{Kind, Node};

impl<'a> Formats<'a> {
    /// For one item of an import. `imported` is the library name that it gives, perhaps through
    /// modules of the project.
    pub(super) fn of_library_import(
        &self,
        item: Node<'a>,
        imported: &QualifiedName<'a>,
    ) -> Overrides {
        let mut found = library::overrides(imported);
        if !has_enums(imported) {
            return found;
        }
        // from signal import *
        let Some(bound) = item.bound_name() else { return of_whole_module(imported) };
        let scopes = &self.resolver.scopes;
        let variable = scopes.variable(bound);
        for read in scopes.occurrences(&variable).iter().filter(|name| name.access().reads()) {
            let dotted = read.with_attributes();
            for name in self.resolver.meanings(dotted).library_names() {
                // getattr(signal, name)
                if dotted.passed_to().is_some() {
                    found |= of_whole_module(name);
                }
                if !library::overrides(name).is_empty() && !self.is_passed_to_library(dotted) {
                    found |= library::overrides(name);
                }
            }
        }
        found
    }

    /// A flag in `re.compile(pattern, re.I)` goes nowhere else.
    fn is_passed_to_library(&self, value: Node<'a>) -> bool {
        let user = value
            .ancestors()
            .find(|outer| !matches!(outer.kind(), Kind::Keyword | Kind::Parenthesized));
        let Some((function, _)) = user.and_then(Node::as_call) else { return false };
        // A socket gives its family and its kind back, and a context its protocol.
        let keeps_it =
            |callee: &QualifiedName| matches!(callee.parts(), ["socket", "socket"] | ["ssl", ..]);
        !function.holds(value)
            && self
                .resolver
                .meanings(function)
                .library_names()
                .any(|callee| has_enums(callee) && !keeps_it(callee))
    }
}

fn has_enums(name: &QualifiedName) -> bool {
    matches!(name.parts(), ["http" | "inspect" | "re" | "signal" | "socket" | "ssl" | "pstats", ..])
}

pub(super) fn of_whole_module(module: &QualifiedName) -> Overrides {
    match module.parts() {
        ["re"] => Overrides::NO_NUMBER_SPEC,
        ["http" | "signal" | "socket" | "ssl" | "pstats"] | ["http", "client" | "server"] => {
            Overrides::NUMBER_ENUM
        }
        _ => Overrides::empty(),
    }
}
