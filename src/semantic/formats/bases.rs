//! All that a class may derive from, where its bases are not certain.

use std::rc::Rc;

use super::Formats;
use crate::semantic::QualifiedName;
use crate::semantic::classes::{Ancestry, MOST_ANCESTORS, bases};
use crate::semantic::library::is_standard;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node};

impl<'a> Formats<'a> {
    /// Counts every meaning of a base, as after `try: from aenum import Enum`.
    pub(super) fn possible_ancestry(&self, class: Node<'a>) -> Rc<Ancestry<'a>> {
        let certain = self.types.classes.ancestry(class);
        let is_known =
            |base: &QualifiedName| base.parts().first().is_some_and(|top| is_standard(top));
        if !certain.is_open && certain.library_bases.iter().all(is_known) {
            return certain;
        }
        let mut found =
            Ancestry { classes: vec![class], is_open: certain.is_open, ..Ancestry::default() };
        let mut pending = Vec::from_iter(bases(class));
        for _ in 0..MOST_ANCESTORS {
            let Some(base) = pending.pop() else { break };
            let meanings = self.resolver.meanings(base);
            let mut is_unseen = meanings.is_open;
            for symbol in &meanings.symbols {
                match symbol {
                    Symbol::Library(name) => {
                        is_unseen |= !is_known(name);
                        found.library_bases.push(name.clone());
                    }
                    Symbol::Variable(variable) => {
                        for write in self.resolver.scopes.writes(variable) {
                            let statement = write.root();
                            if statement.is(Kind::Class) && !found.classes.contains(&statement) {
                                found.classes.push(statement);
                                pending.extend(bases(statement));
                            }
                            // text_type = str
                            pending.extend(statement.assigned_value());
                        }
                    }
                    Symbol::Module(_) | Symbol::SomeModule => {}
                }
            }
            if is_unseen {
                found.library_bases.extend(suggested_by_spelling(base));
            }
        }
        Rc::new(found)
    }
}

/// What a base from outside the project may be. A spelling only ever adds caution.
fn suggested_by_spelling<'a>(base: Node) -> impl Iterator<Item = QualifiedName<'a>> {
    let word = base.as_attribute().map_or(base.text(), |(_, word)| word);
    let names: &[&'static str] = match word {
        "str" => &["builtins.str"],
        "int" => &["builtins.int"],
        "IntEnum" | "IntFlag" => &["enum.IntEnum"],
        // A backport need not print its value, as the library's does.
        "StrEnum" => &["builtins.str", "enum.Enum"],
        _ if word.ends_with("Enum") || word.ends_with("Choices") || word == "Flag" => {
            &["enum.Enum"]
        }
        _ => &[],
    };
    names.iter().map(|name| QualifiedName::parse(name))
}
