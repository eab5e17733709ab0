//! Imports of the old name, each with the uses of what it binds.

use super::{Found, NAME_IS_TAKEN, Renamer};
use crate::fix::{Doubts, Fix, Import, Layout, Reason, replace_import, replace_module};
use crate::rules::project::dotted::Dotted;
use crate::rules::project::spelling::{Precedent, Style, is_unused, module_spelling};
use crate::semantic::{Analysis, Answer, Binding, Home, Origin, Scope};
use crate::syntax::{Access, Node, StatementKind, is_word_char};
use crate::text::Edit;

impl<'a> Renamer<'_, 'a> {
    pub(super) fn import_sites(&self) -> Vec<Found> {
        let source = self.context.source;
        let may_name_it = |&id: &usize| {
            let text = &source.text()[source[id].span()];
            source[id].kind.is_import() && (text.contains(self.last_word()) || text.contains(" ."))
        };
        let site = |node: Node, fix: Result<Fix, Reason>| Found {
            span: node.span(),
            outcome: fix.map(|fix| (fix, Doubts::default())),
        };
        let mut found = Vec::new();
        for statement in source.candidates(source.all().filter(may_name_it)) {
            let module = self.analysis.origins.module_of(statement);
            if let Some(inner) =
                module.as_deref().and_then(|module| module.strip_prefix(&self.from[..]))
            {
                found.extend(
                    self.move_statement(statement, inner).map(|fix| site(statement, Ok(fix))),
                );
                continue;
            }
            for alias in statement.aliases() {
                let outcome = if self.imports_old_module(alias) {
                    self.rewrite_module_import(alias)
                } else if module.is_some()
                    && self
                        .analysis
                        .origins
                        .of_import(alias)
                        .is_some_and(|path| self.is_old_name(&path))
                {
                    self.rewrite_binding(alias)
                } else {
                    None
                };
                found.extend(outcome.map(|fix| site(alias, fix)));
            }
        }
        found
    }

    /// `from old.inner import a, b`, where `old` is renamed.
    fn move_statement(&self, statement: Node<'a>, inner: &[&'a str]) -> Option<Fix> {
        let module = [&self.to.path[..], inner].concat();
        // The new module may be no more than `from old import *`.
        if module == self.analysis.origins.own_name() {
            return None;
        }
        replace_module(
            statement,
            &module_spelling(self.analysis, &module, Some(statement)),
            self.context.settings.line_length,
        )
    }

    /// Whether this is `import old` or `import old.inner`, where `old` is renamed.
    pub(super) fn imports_old_module(&self, alias: Node<'a>) -> bool {
        self.context.source[alias.statement()].kind == StatementKind::Import
            && label_words(alias).starts_with(&self.from)
    }

    fn rewrite_module_import(&self, alias: Node<'a>) -> Option<Result<Fix, Reason>> {
        let inner = &label_words(alias)[self.from.len()..];
        let module = [&self.to.path[..], inner].concat();
        if module == self.analysis.origins.own_name() {
            return None;
        }
        let name = alias.bound_name()?;
        let import = Import::module(&module.join("."));
        if alias.is_renamed() {
            return Some(Ok(self.replace(alias, &[import.bound_as(name.text())])));
        }
        // `import mock` becomes `from unittest import mock`, and `import old` becomes `import new`.
        let binds_it_whole = inner.is_empty() && self.from.len() == 1;
        let is_alone = self.analysis.scopes.writes(&self.analysis.scopes.variable(name)).len() == 1;
        if binds_it_whole && (is_alone || self.analysis.origins.of_name(name.text(), name).is_mixed)
        {
            return self.rewrite_binding(alias);
        }
        Some(self.rewrite_package_import(alias, name, import))
    }

    /// `import old.tools` binds `old`, and its uses spell the whole path.
    fn rewrite_package_import(
        &self,
        alias: Node<'a>,
        name: Node<'a>,
        import: Import,
    ) -> Result<Fix, Reason> {
        if self.analysis.origins.of_name(name.text(), name).is_mixed {
            return Err(Reason::about("`{}` is also bound to something else", name.text()));
        }
        let mut uses = self.uses_through(name, self.last_word());
        uses.retain(|dotted| dotted.words == self.from);
        let new_top = self.to.path[0];
        let is_free = |place: Node<'a>| {
            let origins = self.analysis.origins.of_name(new_top, place);
            let is_the_package = |origin: &Origin| {
                matches!(origin.binding, Binding::Import(_)) && origin.path == [new_top]
            };
            is_unused(self.analysis, new_top, place)
                || (!origins.is_mixed && origins.all.iter().all(is_the_package))
        };
        if !is_free(name) || !uses.iter().all(|dotted| is_free(dotted.place)) {
            return Err(NAME_IS_TAKEN.into());
        }
        let mut imports = vec![import];
        // `old.other` may have leant on this import.
        let has_other_uses = self.uses_through(name, name.text()).len() > uses.len();
        let has_other_imports =
            self.analysis.scopes.writes(&self.analysis.scopes.variable(name)).len() > 1;
        if has_other_uses && !has_other_imports && new_top != name.text() {
            imports.push(Import::module(&self.from[..self.from.len().max(2) - 1].join(".")));
        }
        let mut fix = self.replace(alias, &imports);
        for dotted in uses {
            fix.add(Edit::replace(dotted.span(), self.to.path.join(".")), Layout::Code);
        }
        Ok(fix)
    }

    /// For an import that binds a name to the old thing itself. `None` if it is left as it is.
    fn rewrite_binding(&self, alias: Node<'a>) -> Option<Result<Fix, Reason>> {
        let name = alias.bound_name()?;
        let uses = self.uses_through(name, name.text());
        if self.own_name_for_new.is_some() {
            let serves_the_definition =
                uses.iter().all(|dotted| self.defines_new_name(dotted.place))
                    || self.own_name_for_new.as_deref() == Some(&[name.text()]);
            return (!serves_the_definition)
                .then(|| Err("this module defines the new name".into()));
        }
        let length = self.to.importable_length();
        let import = self.to.direct_import(self.analysis, length, Some(alias));
        // `from old import parse as parse` marks a re-export, and is no choice of a name.
        let has_chosen_name = alias.is_renamed() && name.text() != self.last_word();
        let may_change_name = !has_chosen_name && !self.must_keep_name(alias, name, &uses);
        if may_change_name && let Some(fix) = self.rename_variable(alias, name, &import, &uses) {
            return Some(Ok(fix));
        }
        if length == self.to.path.len() {
            let is_explicit = alias.is_renamed() && !has_chosen_name;
            let import = if import.bound_name() == name.text() && !is_explicit {
                import
            } else {
                import.bound_as(name.text())
            };
            return Some(Ok(self.replace(alias, &[import])));
        }
        // No import binds a name to `Class.method`.
        let fix = (!self.must_keep_name(alias, name, &uses))
            .then(|| self.rename_variable(alias, name, &import, &uses));
        Some(fix.flatten().ok_or_else(|| {
            Reason::about("`{}` must stay bound, and the new name cannot be imported", name.text())
        }))
    }

    /// Replaces the import, and writes the new name at each use. `None` if that name is taken.
    fn rename_variable(
        &self,
        alias: Node<'a>,
        name: Node<'a>,
        import: &Import,
        uses: &[Dotted<'a>],
    ) -> Option<Fix> {
        let places = || uses.iter().map(|dotted| dotted.place).chain([name]);
        let precedent = Precedent { style: Style::FromModule, alias: Some(alias) };
        let visible = |place| self.to.visible_spelling(self.analysis, place, precedent);
        let shortest = self.to.after(import.bound_name(), self.to.importable_length());
        let is_imported = places().all(|place| visible(place).as_ref() == Some(&shortest));
        let is_free = import.bound_name() == name.text()
            || (places().all(|place| is_unused(self.analysis, import.bound_name(), place))
                && (!self.analysis.scopes.variable(name).is_global()
                    || import.can_be_added(self.analysis, name)));
        if !is_imported && !is_free {
            return None;
        }
        let imports = if is_imported { &[] } else { std::slice::from_ref(import) };
        let mut fix = self.replace(alias, imports);
        for dotted in uses.iter().filter(|_| shortest != name.text()) {
            fix.add(Edit::replace(dotted.span(), shortest.clone()), Layout::Code);
        }
        Some(fix)
    }

    /// Whether something that this fix cannot change knows the variable by its name.
    fn must_keep_name(&self, alias: Node<'a>, name: Node<'a>, uses: &[Dotted<'a>]) -> bool {
        let variable = self.analysis.scopes.variable(name);
        let is_only_read = |other: &Node| *other == name || other.access() == Access::Read;
        let is_fixed =
            |dotted: &Dotted| dotted.obstacle().is_some() || !(self.applies)(dotted.span());
        !self.analysis.scopes.occurrences(&variable).iter().all(is_only_read)
            || uses.iter().any(is_fixed)
            || self.is_named_in_comment_or_doctest(name)
            || self.may_be_re_export(alias, name, uses)
    }

    fn may_be_re_export(&self, alias: Node<'a>, name: Node<'a>, uses: &[Dotted<'a>]) -> bool {
        let Analysis { scopes, reflection, references, origins, .. } = self.analysis;
        let variable = scopes.variable(name);
        let scope = self.scope_of(name);
        if variable.is_in_class_body() || reflection.is_read_by_name(scope) != Answer::No {
            return true;
        }
        let is_declared = reflection.is_exported(name.text())
            || (alias.is_renamed() && name.text() == self.last_word());
        variable.is_global()
            && (is_declared
                || uses.is_empty()
                || origins.own_package() == origins.own_name()
                || references.is_read_elsewhere(name.text()) != Answer::No
                || references.is_rebound_elsewhere(&variable) != Answer::No)
    }

    fn is_named_in_comment_or_doctest(&self, name: Node<'a>) -> bool {
        let source = self.context.source;
        let extent = self.scope_of(name).map_or(source.whole(), |id| source.extent(id));
        let lines = source.text()[source.whole_lines(extent)].lines();
        let mut code =
            lines.filter_map(|line| line.split_once("# type:").or(line.split_once(">>> ")));
        code.any(|(_, rest)| rest.split(|c| !is_word_char(c)).any(|word| word == name.text()))
    }

    /// The dotted names that start with the variable that `bound` binds, and end in `last_word`.
    fn uses_through(&self, bound: Node<'a>, last_word: &str) -> Vec<Dotted<'a>> {
        let scopes = &self.analysis.scopes;
        let variable = scopes.variable(bound);
        let mut uses = Dotted::in_scope_ending_in(self.analysis, self.scope_of(bound), last_word);
        uses.retain(|dotted| {
            let is_whole =
                last_word != bound.text() || dotted.words.len() == 1 || dotted.words == self.from;
            is_whole
                && dotted.words[0] == bound.text()
                && scopes.lookup(dotted.words[0], dotted.place) == variable
        });
        uses
    }

    fn scope_of(&self, name: Node<'a>) -> Scope {
        match self.analysis.scopes.variable(name).home {
            Home::Scope(scope) => scope,
            Home::Expression(_) => None,
        }
    }

    fn replace(&self, alias: Node<'a>, imports: &[Import]) -> Fix {
        replace_import(alias, imports, self.context.settings.line_length)
    }
}

fn label_words<'a>(alias: Node<'a>) -> Vec<&'a str> {
    let label = alias.imported_label().map_or("", Node::text);
    label.split('.').map(str::trim).collect()
}
