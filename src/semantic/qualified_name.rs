//! Dotted names.

use std::fmt;

/// A dotted name such as `os.path.join`. Builtins are in `builtins`.
///
/// Match on its parts: `matches!(name.parts(), ["os", "path", "join"])`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct QualifiedName<'a>(Vec<&'a str>);

impl<'a> QualifiedName<'a> {
    pub fn new(parts: &[&'a str]) -> Self {
        Self(parts.into())
    }

    /// Reads `a.b.c`. The dots that start a relative name are left out.
    pub fn parse(dotted: &'a str) -> Self {
        let parts = dotted.split(|c: char| c == '.' || c == '\\' || c.is_whitespace());
        Self(parts.filter(|part| !part.is_empty()).collect())
    }

    pub fn parts(&self) -> &[&'a str] {
        &self.0
    }

    pub fn with(mut self, part: &'a str) -> Self {
        self.0.push(part);
        self
    }

    pub fn as_builtin(&self) -> Option<&'a str> {
        match self.parts() {
            ["builtins", name] => Some(name),
            _ => None,
        }
    }

    /// One spelling for names that are the same thing.
    pub(super) fn canonical(mut self) -> Self {
        if let Some(first @ &mut "typing_extensions") = self.0.first_mut() {
            *first = "typing";
        }
        self
    }
}

impl fmt::Display for QualifiedName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.join("."))
    }
}
