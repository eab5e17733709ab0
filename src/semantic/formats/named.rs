//! The classes that a file defines or names, and those that stand beside something that it names.
//!
//! These are fewer than it can see: `import torch` alone does not bring those of `torch.export`.

use super::Formats;
use crate::semantic::library::{self, Overrides};
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node};

impl<'a> Formats<'a> {
    pub(super) fn named(&self) -> Overrides {
        *self.named.get_or_init(|| {
            let source = self.resolver.source;
            let imported: Overrides =
                source.import_items().map(|item| self.named_by(item)).collect();
            imported | self.hierarchy.overrides_in(source)
        })
    }

    fn named_by(&self, item: Node<'a>) -> Overrides {
        let Some(bound) = item.bound_name() else { return self.of_import(item) };
        let meanings = self.resolver.meanings(bound);
        if meanings.symbols.is_empty() {
            return self.of_import(item);
        }
        let mut found = self.of_symbols(&meanings.symbols);
        if meanings.symbols.iter().any(|symbol| symbol.as_variable().is_none()) {
            // tables.views.Visible
            let scopes = &self.resolver.scopes;
            let variable = scopes.variable(bound);
            let reads = scopes.occurrences(&variable).iter();
            for attribute in reads.flat_map(|&read| attributes_after(read)) {
                found |= self.of_symbols(&self.resolver.meanings(attribute).symbols);
            }
        }
        found
    }

    fn of_symbols(&self, symbols: &[Symbol<'a>]) -> Overrides {
        let of_symbol = |symbol: &Symbol<'a>| match symbol {
            Symbol::Variable(_) => self.of_imported(symbol),
            Symbol::Library(name) => library::overrides(name),
            Symbol::Module(module) => self
                .resolver
                .open(module)
                .map_or(Overrides::all(), |it| self.hierarchy.overrides_in(it)),
            Symbol::SomeModule => Overrides::empty(),
        };
        symbols.iter().map(of_symbol).collect()
    }
}

/// The `a.b` and `a.b.c` around an `a`.
fn attributes_after(name: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(name), |node| node.user().filter(|it| it.is(Kind::Attribute)))
        .skip(1)
}
