//! Whether an expression or a string may refer to a given module.

use super::{Owner, References};
use crate::semantic::QualifiedName;
use crate::semantic::store::ProjectFile;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node, Source};

pub(super) type Module<'a> = Owner<&'a ProjectFile, QualifiedName<'a>>;

impl<'a> Module<'a> {
    pub(super) fn key(&self) -> Owner<crate::semantic::store::FileId, String> {
        match self {
            Self::Project(file) => Owner::Project(file.id),
            Self::Library(name) => Owner::Library(name.to_string()),
        }
    }

    pub(super) fn short_name(&self) -> &'a str {
        match self {
            Self::Project(file) => file.short_name(),
            Self::Library(name) => name.parts().last().copied().unwrap_or_default(),
        }
    }
}

impl<'a> References<'a> {
    /// Whether an expression may be `module`, or a string that names it.
    pub(super) fn may_refer_to(&self, node: Node<'a>, module: &Module<'a>) -> bool {
        let node = node.bare();
        if let Some(literal) = node.as_literal() {
            return self.may_spell(node.source(), literal.body, module);
        }
        if node.is(Kind::Name) {
            match (node.text(), module) {
                ("__name__", Owner::Project(file)) => {
                    return self.resolver.file_of(node.source()) == *file;
                }
                ("__builtins__", Owner::Library(name)) => return name.parts() == ["builtins"],
                _ => {}
            }
        }
        let meanings = self.resolver.meanings(node);
        if meanings.symbols.iter().any(|symbol| self.may_be(symbol, node.source(), module)) {
            return true;
        }
        // An import that depends on `sys.path`, or `package.net` for a parameter called `package`.
        let last_word = node.as_attribute().map_or(node.text(), |(_, word)| word);
        matches!(module, Owner::Project(_))
            && meanings.symbols.is_empty()
            && last_word == module.short_name()
    }

    /// Whether `node` may be one of the project's modules for all we know, as a parameter may.
    pub(super) fn may_be_any_module(&self, node: Node<'a>) -> bool {
        let node = node.bare();
        if node.is(Kind::String) || matches!(node.text(), "self" | "cls") {
            return false;
        }
        let meanings = self.resolver.meanings(node);
        let is_unknown_value = |symbol: &Symbol<'a>| match symbol {
            Symbol::Variable(variable) => {
                let mut writes = self.resolver.scopes.writes(variable).iter();
                !writes.all(|write| {
                    write
                        .parent()
                        .is_some_and(|header| matches!(header.kind(), Kind::Def | Kind::Class))
                })
            }
            Symbol::Library(name) => name.parts() == ["__main__"],
            Symbol::Module(_) => false,
            Symbol::SomeModule => true,
        };
        meanings.is_open || meanings.symbols.iter().any(is_unknown_value)
    }

    pub(super) fn may_be(
        &self,
        symbol: &Symbol<'a>,
        source: &'a Source,
        module: &Module<'a>,
    ) -> bool {
        match (symbol, module) {
            (Symbol::SomeModule, _) => true,
            (Symbol::Library(name), Owner::Library(wanted)) => name == wanted,
            (Symbol::Library(name), Owner::Project(file)) if name.parts() == ["__main__"] => {
                self.resolver.file_of(source) == *file
            }
            (_, Owner::Project(file)) => self.resolver.may_be_module(symbol, file),
            (_, Owner::Library(_)) => false,
        }
    }

    /// Whether the text of a string, as in `patch("app.net")`, may name `module`.
    pub(super) fn may_spell(
        &self,
        source: &'a Source,
        dotted: &'a str,
        module: &Module<'a>,
    ) -> bool {
        // The rest of the name is worked out at run time: `f"{__name__}"` or `PREFIX + ""`.
        if dotted.is_empty() || dotted.ends_with(['}', ')']) || dotted.ends_with("%s") {
            return matches!(module, Owner::Project(_));
        }
        let name = QualifiedName::parse(dotted);
        match module {
            Owner::Project(file) if dotted == "__main__" => self.resolver.file_of(source) == *file,
            _ if name.parts().last() == Some(&module.short_name()) => true,
            // `app.views.config` may be whatever `app.views` imports under that name.
            _ => {
                let meanings = self.resolver.meanings_of_dotted(source, dotted);
                meanings.symbols.iter().any(|symbol| self.may_be(symbol, source, module))
            }
        }
    }
}
