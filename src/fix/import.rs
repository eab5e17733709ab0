//! One imported name, as data.

use std::fmt;

use crate::syntax::{Kind, Node, Parsing, Source};

/// `import module [as alias]` or `from module import name [as alias]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// With the leading dots of a relative import.
    pub(super) module: String,
    pub(super) name: Option<String>,
    pub(super) alias: Option<String>,
}

impl Import {
    /// `import module`
    pub fn module(module: &str) -> Self {
        Self { module: module.to_owned(), name: None, alias: None }
    }

    /// `from module import name`
    pub fn member(module: &str, name: &str) -> Self {
        Self { module: module.to_owned(), name: Some(name.to_owned()), alias: None }
    }

    /// The same import with `as alias`.
    pub fn bound_as(self, alias: &str) -> Self {
        Self { alias: Some(alias.to_owned()), ..self }
    }

    /// The imports that a statement makes.
    pub fn parse(statement: &str) -> Option<Vec<Self>> {
        let source = Source::new(statement.trim().to_owned(), Parsing::Everything);
        if source.all().len() != 1 {
            return None;
        }
        let root = source.parse(0)?;
        if !root.is(Kind::Import) {
            return None;
        }
        root.aliases().map(Self::of_alias).collect()
    }

    /// The import that an `Alias` node makes, unless it is `*`.
    pub fn of_alias(alias: Node) -> Option<Self> {
        let (label, bound) = alias.pair()?;
        let mut import = match alias.root().imported_module() {
            Some(module) => Self::member(module, label.text()),
            None => Self::module(label.text()),
        };
        if label.span().start != bound.span().start {
            import.alias = Some(bound.text().to_owned());
        }
        Some(import)
    }

    /// The import that binds the name `write`, if an import does.
    pub(super) fn of_write(write: Node) -> Option<Self> {
        let parent = write.parent()?;
        if parent.is(Kind::Alias) { Self::of_alias(parent) } else { None }
    }

    /// The first part of the module's path, which is empty for a relative import.
    pub fn top_package(&self) -> &str {
        self.module.split('.').next().unwrap_or_default()
    }

    pub fn bound_name(&self) -> &str {
        self.alias.as_deref().or(self.name.as_deref()).unwrap_or(self.top_package())
    }

    /// Whether this and `other` bind their name to the same thing, as `import a.b` and `import a.c` do.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let binds_package = |import: &Self| import.name.is_none() && import.alias.is_none();
        self == other || (binds_package(self) && binds_package(other))
    }

    /// The dotted name of what it binds. A relative one starts with an empty word.
    pub fn bound_path(&self) -> Vec<&str> {
        if self.name.is_none() && self.alias.is_none() {
            return vec![self.top_package()];
        }
        self.module.split('.').chain(self.name.as_deref()).collect()
    }

    /// What follows the word `import`.
    pub(super) fn item(&self) -> String {
        let name = self.name.as_ref().unwrap_or(&self.module);
        match &self.alias {
            Some(alias) => format!("{name} as {alias}"),
            None => name.clone(),
        }
    }
}

impl fmt::Display for Import {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.name.is_some() {
            write!(out, "from {} ", self.module)?;
        }
        write!(out, "import {}", self.item())
    }
}
