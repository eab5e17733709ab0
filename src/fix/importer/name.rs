//! A dotted name that a fix writes, and the imports that would serve for it.

use super::Import;
use super::precedent::{Precedent, Style};
use crate::semantic::{Analysis, is_builtin};
use crate::syntax::Node;

pub struct NewName<'a> {
    /// That of a builtin starts with `builtins`.
    pub path: Vec<&'a str>,
    /// How many words name a module.
    module_length: usize,
    /// A built-in rule means the standard library's own object. A project's rule means whatever
    /// has that name.
    pub(super) is_library: bool,
    /// How the rule itself imports and writes it.
    preferred: Option<Spelling>,
}

/// The code for a name, and the import that it goes through.
#[derive(Clone)]
pub struct Spelling {
    pub import: Import,
    pub code: String,
}

impl<'a> NewName<'a> {
    /// `known_length` is `None` if the rule does not say where the module ends.
    pub fn new(
        analysis: &Analysis<'a>,
        mut path: Vec<&'a str>,
        known_length: Option<usize>,
    ) -> Self {
        let is_module = known_length.is_some() || analysis.origins.project_module_length(&path) > 0;
        if is_builtin(path[0]).is_some() && !is_module {
            path.insert(0, "builtins");
        }
        let module_length = known_length.unwrap_or_else(|| module_length(analysis, &path));
        Self { path, module_length, is_library: false, preferred: None }
    }

    /// A member of a standard module, such as `pathlib.Path`.
    pub fn in_library(dotted: &'a str) -> Self {
        let path: Vec<_> = dotted.split('.').collect();
        Self { module_length: path.len() - 1, path, is_library: true, preferred: None }
    }

    /// Has a spelling tried before any other new import.
    pub fn preferring(self, preferred: Option<Spelling>) -> Self {
        Self { preferred, ..self }
    }

    pub fn module_length(&self) -> usize {
        self.module_length
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.path[..], ["builtins", _, ..])
    }

    /// Whether an import can bind it. None binds `Class.method`.
    pub fn can_be_imported(&self) -> bool {
        self.importable_length() == self.path.len()
    }

    /// How many words a `from` import can bind: the module's, and one more.
    fn importable_length(&self) -> usize {
        self.path.len().min(self.module_length + 1)
    }

    /// The code for this name where its first `length` words are called `start`.
    pub fn after(&self, start: &str, length: usize) -> String {
        [&[start], &self.path[length..]].concat().join(".")
    }

    /// Through the import that binds as much of it as one can. That is relative if `like` is.
    pub fn shortest(&self, analysis: &Analysis<'a>, like: Option<Node>) -> Spelling {
        self.binding(analysis, self.importable_length(), like)
    }

    /// Through the import of the first `length` words that binds the last of them.
    fn binding(&self, analysis: &Analysis<'a>, length: usize, like: Option<Node>) -> Spelling {
        let import = match &self.path[..length] {
            [module @ .., name] if !module.is_empty() => {
                Import::member(&module_spelling(analysis, module, like), name)
            }
            top => Import::module(&top.join(".")),
        };
        Spelling { import, code: self.after(self.path[length - 1], length) }
    }

    /// The new imports that would do, best first.
    pub(super) fn choices(&self, analysis: &Analysis<'a>, precedent: &Precedent) -> Vec<Spelling> {
        let module = self.path[..self.module_length].join(".");
        let shortest = self.shortest(analysis, precedent.alias());
        let plain = Spelling { import: Import::module(&module), code: self.path.join(".") };
        if self.is_library {
            // The project may have a `pathlib.py` of its own.
            let is_importable = analysis.names.is_library_module(&module);
            return if is_importable { vec![shortest, plain] } else { Vec::new() };
        }
        let from_package = self.binding(analysis, self.module_length, precedent.alias());
        let mut styles = [
            (Style::FromModule, shortest),
            (Style::FromPackage, from_package),
            (Style::Plain, plain),
        ];
        // Where a variable hides a builtin, `from builtins import list` would be hidden as well.
        let wanted = if self.is_builtin() { Style::Plain } else { precedent.style };
        styles.sort_by_key(|(style, _)| *style != wanted);
        self.preferred.iter().cloned().chain(styles.map(|(_, spelling)| spelling)).collect()
    }

    /// `from new import read as new_read`. A built-in rule had better leave its site alone.
    pub(super) fn last_resort(
        &self,
        analysis: &Analysis<'a>,
        precedent: &Precedent,
    ) -> Option<Spelling> {
        if self.is_library {
            return None;
        }
        let length = self.importable_length();
        let alias = format!("{}_{}", self.path[length.saturating_sub(2)], self.path[length - 1]);
        let import = self.shortest(analysis, precedent.alias()).import.bound_as(&alias);
        Some(Spelling { import, code: self.after(&alias, length) })
    }
}

/// The name of `module` in an import: relative, if the import `like` is and the package is the same.
pub fn module_spelling(analysis: &Analysis, module: &[&str], like: Option<Node>) -> String {
    let old_module = like.and_then(|alias| alias.root().imported_module());
    if !old_module.is_some_and(|name| name.starts_with('.')) {
        return module.join(".");
    }
    let package = analysis.origins.own_package();
    match package.iter().zip(module).take_while(|(a, b)| a == b).count() {
        0 => module.join("."),
        shared => ".".repeat(package.len() - shared + 1) + &module[shared..].join("."),
    }
}

/// How many words of `path` name a module. A library's files are not read, so there it is a guess.
pub fn module_length<'a>(analysis: &Analysis<'a>, path: &[&'a str]) -> usize {
    let in_project = analysis.origins.project_module_length(path);
    let first_class = path.iter().skip(1).position(|word| word.starts_with(char::is_uppercase));
    let guess = match path {
        ["os", "path", ..] => 2,
        ["builtins" | "datetime" | "os" | "sys", ..] => 1,
        _ => first_class.map_or(path.len() - 1, |index| index + 1).max(1),
    };
    // A package of the project may lack the module so far.
    let is_known = analysis.origins.ends_in_project(path);
    if is_known { in_project } else { guess.max(in_project) }
}
