//! Which of the project's modules an expression may be, in a form that all threads can share.

use super::References;
use crate::semantic::QualifiedName;
use crate::semantic::is_standard;
use crate::semantic::store::{FileId, ProjectFile};
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node};

#[derive(PartialEq)]
pub(super) enum Handle {
    File(FileId),
    /// A module that we did not find may still be the project's, through another `sys.path`.
    Named(String),
}

impl Handle {
    pub fn may_be(&self, module: &ProjectFile) -> bool {
        match self {
            Self::File(id) => *id == module.id,
            Self::Named(dotted) => module.may_be_named(QualifiedName::parse(dotted).parts()),
        }
    }
}

impl<'a> References<'a> {
    /// The modules that `node` may be. One whose name is worked out at run time is not among them.
    pub(super) fn handles_of(&self, node: Node<'a>) -> Vec<Handle> {
        let meanings = self.resolver.meanings(node);
        // An import that depends on `sys.path` may be any module of that name.
        if node.is(Kind::Name) && meanings.symbols.is_empty() && !meanings.aliases.is_empty() {
            return vec![Handle::Named(node.text().to_owned())];
        }
        let handle = |symbol: &Symbol<'a>| match symbol {
            Symbol::Module(file) => Some(Handle::File(file.id)),
            Symbol::Library(name) => match name.parts() {
                ["__main__"] => Some(Handle::File(self.resolver.file_of(node.source()).id)),
                [top, ..] if is_standard(top) => None,
                _ => Some(Handle::Named(name.to_string())),
            },
            Symbol::SomeModule | Symbol::Variable(_) => None,
        };
        meanings.symbols.iter().filter_map(handle).collect()
    }
}
