//! The import that the replaced code went through. New code follows it, in style and in place.

use super::name::module_length;
use crate::semantic::{Analysis, Binding, Home, Scope};
use crate::syntax::{Kind, Node};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    /// `import a.b`, then `a.b.c`
    Plain,
    /// `from a import b`, then `b.c`
    FromPackage,
    /// `from a.b import c`, then `c`
    #[default]
    FromModule,
}

/// The default stands for code that went through no import.
#[derive(Default)]
pub struct Precedent<'a> {
    pub(super) style: Style,
    /// Items of imports in one scope. Wherever the old code worked, one of them has run.
    pub(super) aliases: Vec<Node<'a>>,
    /// A function made the old import for the whole file, by `global`. So it was put off on purpose.
    pub(super) is_deferred: bool,
    /// The fix takes the items away.
    pub(super) is_replaced: bool,
}

impl<'a> Precedent<'a> {
    /// For old code that starts with the dotted name `words` at `place`.
    pub fn of(analysis: &Analysis<'a>, words: &[&'a str], place: Node<'a>) -> Self {
        let origins = analysis.origins.of_name(words[0], place);
        let Some(origin) = origins.all.first() else { return Self::default() };
        let style = match origin.binding {
            Binding::Import(alias) if alias.root().imported_module().is_none() => Style::Plain,
            Binding::Import(_) => {
                let whole = [&origin.path[..], &words[1..]].concat();
                let is_module = origin.path.len() <= module_length(analysis, &whole);
                if is_module { Style::FromPackage } else { Style::FromModule }
            }
            _ => Style::FromModule,
        };
        let is_in_function = |alias: Node| analysis.source[alias.statement()].scope().is_some();
        let is_deferred = analysis.scopes.lookup(words[0], place).is_global()
            && matches!(origin.binding, Binding::Import(alias) if is_in_function(alias));
        let aliases = imports_behind(analysis, words, place);
        Self { style, aliases, is_deferred, is_replaced: false }
    }

    /// For the uses of what `alias` binds, in a fix that replaces it.
    pub(super) fn replacing(alias: Node<'a>) -> Self {
        Self { aliases: vec![alias], is_replaced: true, ..Self::default() }
    }

    /// Whether it says anything about where a new import goes.
    pub fn is_known(&self) -> bool {
        self.has_import() || self.is_deferred
    }

    pub(super) fn has_import(&self) -> bool {
        !self.aliases.is_empty()
    }

    pub(super) fn alias(&self) -> Option<Node<'a>> {
        self.aliases.first().copied()
    }

    /// Where the old import stands, if there is one.
    pub(super) fn scope(&self) -> Option<Scope> {
        self.alias().map(|alias| alias.source()[alias.statement()].scope())
    }

    pub(super) fn is_lazy(&self) -> bool {
        self.has_import() && self.aliases.iter().all(|alias| alias.root().is_lazy_import())
    }
}

fn imports_behind<'a>(analysis: &Analysis<'a>, words: &[&str], place: Node<'a>) -> Vec<Node<'a>> {
    let (source, scopes) = (analysis.source, &analysis.scopes);
    let variable = scopes.lookup(words[0], place);
    let writes = scopes.writes(&variable);
    // A new import in a class body would make an attribute.
    let may_have_company = |write: &&Node| {
        let scope = source[write.statement()].scope();
        variable.home == Home::Scope(scope) && !source.is_class(scope)
    };
    let statements = writes.iter().filter(may_have_company).filter_map(|write| write.parent());
    let aliases: Vec<_> = statements.filter(|parent| parent.is(Kind::Alias)).collect();

    // `import old` and `import old.tools` both bind `old`.
    let shared_words = |alias: &Node| {
        let label = alias.imported_label().map_or("", Node::text);
        label.split('.').zip(words).take_while(|(a, b)| a == *b).count()
    };
    let mut certain = aliases.clone();
    certain.retain(|&alias| scopes.has_run_before(alias, place));
    // Of equals the last is taken: in a notebook the nearest cell, and else the top of the file.
    if !source.has_cells() {
        certain.reverse();
    }
    match certain.into_iter().max_by_key(shared_words) {
        Some(alias) => vec![alias],
        None if aliases.len() == writes.len() => aliases,
        None => Vec::new(),
    }
}
