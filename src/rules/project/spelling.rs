//! How to write a dotted name in a file, and the import that this needs.

use super::dotted::Dotted;
use crate::fix::{Fix, Import, import_before, is_in_first_block};
use crate::rules::Context;
use crate::semantic::{Analysis, Binding};
use crate::syntax::Node;

/// A dotted name that a rule writes.
pub(super) struct NewName<'a> {
    pub path: Vec<&'a str>,
    /// How many words name a module.
    module_length: usize,
    /// The file's imports that lead to it.
    imports: Vec<Node<'a>>,
}

/// How a file imports things. New code follows the code that it replaces.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// `import a.b`, then `a.b.c`
    Plain,
    /// `from a import b`, then `b.c`
    FromPackage,
    /// `from a.b import c`, then `c`
    FromModule,
}

/// The import that the replaced code went through.
#[derive(Clone, Copy)]
pub(super) struct Precedent<'a> {
    pub style: Style,
    pub alias: Option<Node<'a>>,
}

impl<'a> Precedent<'a> {
    pub const NONE: Self = Self { style: Style::FromModule, alias: None };

    pub fn of(analysis: &Analysis<'a>, old: &Dotted<'a>) -> Self {
        let origins = analysis.origins.of_name(old.words[0], old.place);
        let Some(origin) = origins.all.first() else { return Self::NONE };
        let Binding::Import(alias) = origin.binding else { return Self::NONE };
        let whole = [&origin.path[..], &old.words[1..]].concat();
        let style = if alias.root().imported_module().is_none() {
            Style::Plain
        } else if origin.path.len() <= module_length(analysis, &whole) {
            Style::FromPackage
        } else {
            Style::FromModule
        };
        Self { style, alias: Some(alias) }
    }

    /// A fix that only adds `imports`.
    pub fn importing(self, context: &Context, mut imports: Vec<Import>) -> Fix {
        imports.sort();
        imports.dedup();
        match self.nested_statement() {
            Some(statement) if !imports.is_empty() => {
                import_before(statement, &imports, context.settings.line_length)
            }
            _ => Fix { imports, ..Fix::default() },
        }
    }

    /// The old import, if it is not one of those that start the file. The new one goes beside it,
    /// since a function may import late to break a cycle, and `if TYPE_CHECKING` not at all.
    fn nested_statement(self) -> Option<Node<'a>> {
        let statement = self.alias?.root();
        (!is_in_first_block(statement)).then_some(statement)
    }
}

impl<'a> NewName<'a> {
    /// `known_length` is `None` if the rule does not say where the module ends.
    pub fn new(analysis: &Analysis<'a>, path: Vec<&'a str>, known_length: Option<usize>) -> Self {
        let source = analysis.source;
        let mentions = path.iter().flat_map(|word| source.mentions(word, source.all()));
        let statements = mentions.map(|mention| mention.statement);
        let statements = source.candidates(statements.filter(|&id| source[id].kind.is_import()));
        let leads_here = |alias: &Node<'a>| {
            analysis.origins.of_import(*alias).is_some_and(|bound| path.starts_with(&bound))
        };
        let imports = statements.flat_map(Node::aliases).filter(leads_here).collect();
        let module_length = known_length.unwrap_or_else(|| module_length(analysis, &path));
        Self { path, module_length, imports }
    }

    pub fn module_length(&self) -> usize {
        self.module_length
    }

    /// How many words a `from` import can bind: the module's, and one more.
    pub fn importable_length(&self) -> usize {
        self.path.len().min(self.module_length + 1)
    }

    /// The import of the first `length` words that binds the last of them.
    pub fn direct_import(
        &self,
        analysis: &Analysis<'a>,
        length: usize,
        like: Option<Node>,
    ) -> Import {
        match &self.path[..length] {
            [module @ .., name] if !module.is_empty() => {
                Import::member(&module_spelling(analysis, module, like), name)
            }
            top => Import::module(&top.join(".")),
        }
    }

    /// The code for this name where its first `length` words are called `start`.
    pub fn after(&self, start: &str, length: usize) -> String {
        [&[start], &self.path[length..]].concat().join(".")
    }

    /// A way to write it with the imports that the file has.
    pub fn visible_spelling(
        &self,
        analysis: &Analysis<'a>,
        place: Node<'a>,
        precedent: Precedent<'a>,
    ) -> Option<String> {
        if let ["builtins", name, ..] = self.path[..]
            && analysis.scopes.writes(&analysis.scopes.lookup(name, place)).is_empty()
        {
            return Some(self.after(name, 2));
        }
        let through = |&alias: &Node<'a>| {
            let name = alias.bound_name()?;
            let origins = analysis.origins.of_name(name.text(), place);
            let is_in_force = analysis.scopes.lookup(name.text(), place)
                == analysis.scopes.variable(name)
                && !origins.is_mixed
                && (analysis.scopes.has_run_before(name, place) || runs_before(alias, precedent));
            let bound_length = origins.all.first()?.path.len();
            (is_in_force && self.is_loaded_by(alias, bound_length))
                .then(|| self.after(name.text(), bound_length))
        };
        let source = analysis.source;
        let is_around = |alias: &&Node| {
            source.inside(source[alias.statement()].scope()).contains(&place.statement())
        };
        // The name that the old code used comes first, and then the shortest.
        let old_name = precedent.alias.and_then(Node::bound_name).map(Node::text);
        let rank = |spelling: &String| (spelling.split('.').next() != old_name, spelling.len());
        self.imports.iter().filter(is_around).filter_map(through).min_by_key(rank)
    }

    /// `import xml` does not make `xml.dom` work, and nor does `import xml.sax`.
    fn is_loaded_by(&self, alias: Node, bound_length: usize) -> bool {
        let label = alias.imported_label().map_or("", Node::text);
        let is_plain = alias.root().imported_module().is_none() && !alias.is_renamed();
        let shared = label.split('.').zip(&self.path).take_while(|(a, b)| a == *b).count();
        let loaded = if is_plain { shared } else { bound_length };
        loaded >= self.module_length || self.path[0] == "os"
    }

    /// The code for this name at `place`, and any import that it needs. `preferred` is the
    /// import to try first, with the spelling that it allows.
    pub fn spell(
        &self,
        analysis: &Analysis<'a>,
        place: Node<'a>,
        precedent: Precedent<'a>,
        preferred: Option<(Import, String)>,
    ) -> Option<(String, Option<Import>)> {
        if let Some(spelling) = self.visible_spelling(analysis, place, precedent) {
            return Some((spelling, None));
        }
        let nested = precedent.nested_statement();
        let can_be_added = |import: &Import| match nested {
            Some(statement) => {
                [place, statement].iter().all(|&at| is_unused(analysis, import.bound_name(), at))
            }
            None => {
                import.can_be_added(analysis, place) && !hides_a_builtin(analysis, import, place)
            }
        };
        let mut choices = preferred.into_iter().chain(self.choices(analysis, precedent));
        let (import, spelling) = choices.find(|(import, _)| can_be_added(import))?;
        Some((spelling, Some(import)))
    }

    /// Each import that would do, with the spelling that it allows, best first.
    fn choices(&self, analysis: &Analysis<'a>, precedent: Precedent) -> Vec<(Import, String)> {
        let direct = |length: usize| {
            (
                self.direct_import(analysis, length, precedent.alias),
                self.after(self.path[length - 1], length),
            )
        };
        let module = self.path[..self.module_length].join(".");
        let mut styles = [
            (Style::FromModule, direct(self.importable_length())),
            (Style::FromPackage, direct(self.module_length)),
            (Style::Plain, (Import::module(&module), self.path.join("."))),
        ];
        styles.sort_by_key(|(style, _)| *style != precedent.style);
        let mut choices: Vec<_> = styles.into_iter().map(|(_, choice)| choice).collect();

        // The last resort is `from new import read as new_read`.
        let length = self.importable_length();
        let alias = format!("{}_{}", self.path[length.saturating_sub(2)], self.path[length - 1]);
        let import = self.direct_import(analysis, length, precedent.alias).bound_as(&alias);
        choices.push((import, self.after(&alias, length)));
        choices
    }
}

/// Whether `alias` has run wherever the old import has.
fn runs_before(alias: Node, precedent: Precedent) -> bool {
    let source = alias.source();
    precedent.alias.is_some_and(|old| {
        let (new, old) = (alias.statement(), old.statement());
        let only_imports_between = || (old..new).all(|id| source[id].kind.is_import());
        source[new].parent() == source[old].parent() && only_imports_between()
    })
}

/// Whether nothing in the file binds or reads what `name` would be at `place`.
pub(super) fn is_unused<'a>(analysis: &Analysis<'a>, name: &str, place: Node<'a>) -> bool {
    analysis.scopes.occurrences(&analysis.scopes.lookup(name, place)).is_empty()
}

/// Whether the file reads the name without binding it: a builtin, or one from a star import.
fn hides_a_builtin<'a>(analysis: &Analysis<'a>, import: &Import, place: Node<'a>) -> bool {
    let variable = analysis.scopes.lookup(import.bound_name(), place);
    analysis.scopes.writes(&variable).is_empty()
        && !analysis.scopes.occurrences(&variable).is_empty()
}

/// The name of `module` in an import: relative, if the import `like` is and the package is the same.
pub(super) fn module_spelling(analysis: &Analysis, module: &[&str], like: Option<Node>) -> String {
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
pub(super) fn module_length<'a>(analysis: &Analysis<'a>, path: &[&'a str]) -> usize {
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
