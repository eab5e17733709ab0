//! One imported name, as data.

use crate::syntax::{Kind, Node, Parsing, Source};

/// `[lazy] import module [as alias]` or `[lazy] from module import name [as alias]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// With the leading dots of a relative import.
    pub(super) module: String,
    pub(super) name: Option<String>,
    pub(super) alias: Option<String>,
    pub(super) is_lazy: bool,
}

impl Import {
    /// `import module`
    pub fn module(module: &str) -> Self {
        Self { module: module.to_owned(), name: None, alias: None, is_lazy: false }
    }

    /// `from module import name`
    pub fn member(module: &str, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..Self::module(module) }
    }

    /// The same import with `as alias`.
    pub fn bound_as(self, alias: &str) -> Self {
        Self { alias: Some(alias.to_owned()), ..self }
    }

    /// The same name from another module.
    pub fn moved_to(self, module: &str) -> Self {
        Self { module: module.to_owned(), ..self }
    }

    pub(super) fn lazy_if(self, condition: bool) -> Self {
        Self { is_lazy: self.is_lazy || condition, ..self }
    }

    /// The imports that a statement makes, unless it is no import or one of `*`.
    pub fn parse(statement: &str) -> Option<Vec<Self>> {
        let source = Source::new(statement.trim().to_owned(), Parsing::Everything);
        if source.all().len() != 1 {
            return None;
        }
        let root = source.parse(0)?;
        if !root.is(Kind::Import) {
            return None;
        }
        let imports: Vec<_> = root.aliases().map(Self::of_alias).collect();
        (!imports.iter().any(Self::is_star)).then_some(imports)
    }

    /// The import that an `Alias` node makes.
    pub fn of_alias(alias: Node) -> Self {
        let label = alias.imported_label().map_or("*", Node::text);
        let mut import = match alias.root().imported_module() {
            Some(module) => Self::member(&without_spaces(module), label),
            None => Self::module(&without_spaces(label)),
        };
        if alias.is_renamed() {
            import.alias = alias.bound_name().map(|bound| bound.text().to_owned());
        }
        import.lazy_if(alias.root().is_lazy_import())
    }

    /// The import that binds the name `write`, if an import does.
    pub(super) fn of_write(write: Node) -> Option<Self> {
        write.parent().filter(|parent| parent.is(Kind::Alias)).map(Self::of_alias)
    }

    pub(super) fn is_from(&self) -> bool {
        self.name.is_some()
    }

    pub(super) fn is_star(&self) -> bool {
        self.name.as_deref() == Some("*")
    }

    pub(super) fn is_future(&self) -> bool {
        self.module == "__future__"
    }

    /// `from builtins import list`, which binds what is there anyway.
    pub(super) fn is_of_builtin(&self) -> bool {
        self.module == "builtins" && self.is_from() && self.alias.is_none()
    }

    /// `import a.b`, which binds `a`.
    pub(super) fn binds_package(&self) -> bool {
        !self.is_from() && self.alias.is_none()
    }

    /// Whether the two are the same, lazy or not.
    pub(super) fn is(&self, other: &Self) -> bool {
        (&self.module, &self.name, &self.alias) == (&other.module, &other.name, &other.alias)
    }

    /// The first part of the module's path, which is empty for a relative import.
    pub fn top_package(&self) -> &str {
        self.module.split('.').next().unwrap_or_default()
    }

    pub fn bound_name(&self) -> &str {
        self.alias.as_deref().or(self.name.as_deref()).unwrap_or(self.top_package())
    }

    /// Whether this and `other` bind their name to the same thing, as `import a.b` and `import a.c` do.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        self.is(other) || (self.binds_package() && other.binds_package())
    }

    /// The dotted name of what it binds. A relative one starts with an empty word.
    pub fn bound_path(&self) -> Vec<&str> {
        if self.binds_package() {
            return vec![self.top_package()];
        }
        self.module.split('.').chain(self.name.as_deref()).collect()
    }

    /// Its statement, up to the first item.
    pub(super) fn head(&self) -> String {
        let lazy = if self.is_lazy { "lazy " } else { "" };
        if self.is_from() {
            format!("{lazy}from {} import ", self.module)
        } else {
            format!("{lazy}import ")
        }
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

/// `a . b` is valid, and so is a backslash between the words.
fn without_spaces(dotted: &str) -> String {
    dotted.replace(|c: char| c.is_ascii_whitespace() || c == '\\', "")
}
