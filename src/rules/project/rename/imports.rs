//! Imports of the old name, each with the uses of what it binds.

use super::{Found, Renamer};
use crate::fix::{Doubts, Fix, Import, Importer, Layout, Obstacle, Reason, Skip, module_spelling};
use crate::rules::project::dotted::Dotted;
use crate::semantic::{Analysis, Answer, Home, Scope, is_builtin};
use crate::syntax::{Access, Kind, Node, StatementKind, is_word_char};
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
                found.extend(self.move_statement(statement, inner).map(|fix| site(statement, fix)));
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
    fn move_statement(
        &self,
        statement: Node<'a>,
        inner: &[&'a str],
    ) -> Option<Result<Fix, Reason>> {
        let module = [&self.to.path[..], inner].concat();
        // The new module may be no more than `from old import *`.
        if module == self.analysis.origins.own_name() {
            return None;
        }
        let module = module_spelling(self.analysis, &module, Some(statement));
        let moved = |alias| (alias, Import::of_alias(alias).moved_to(&module));
        Some(self.replace(statement.aliases().map(moved)))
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
            return Some(self.replace([(alias, import.bound_as(name.text()))]));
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
        if self.analysis.origins.of_name(name.text(), name).is_mixed || self.is_read_in_class(name)
        {
            return Err(Skip::BoundTwice.about(name.text()));
        }
        let mut uses = self.uses_through(name, self.last_word());
        uses.retain(|dotted| dotted.words == self.from);
        let (new_top, scopes) = (self.to.path[0], &self.analysis.scopes);
        let mut importer = Importer::new(self.analysis);
        let mut places = uses.iter().map(|dotted| dotted.place).chain([name]);
        if !places.all(|place| importer.may_bind_package(&import, alias, place)) {
            return Err(Skip::NewNameIsTaken.into());
        }
        let mut imports = vec![import];
        // `old.other` may have leant on this import.
        let has_other_uses = self.uses_through(name, name.text()).len() > uses.len();
        if has_other_uses && new_top != name.text() {
            let variable = scopes.variable(name);
            let mut others = scopes.writes(&variable).iter().filter_map(|write| write.parent());
            match others.find(|&other| self.stays_beside(other, alias)) {
                Some(other) => importer.keep(other),
                None => {
                    imports.push(Import::module(&self.from[..self.from.len().max(2) - 1].join(".")))
                }
            }
        }
        importer.replace(alias, &imports).map_err(reason_for)?;
        for dotted in &uses {
            importer.use_import(&imports[0], alias.statement(), dotted.place);
        }
        Ok(renaming(importer, &uses, &self.to.path.join(".")))
    }

    /// Whether `other` is an import that this rule leaves, in the block of `alias` or at the top level.
    fn stays_beside(&self, other: Node<'a>, alias: Node<'a>) -> bool {
        let block_of = |node: Node| self.context.source[node.statement()].parent();
        other.is(Kind::Alias)
            && !self.imports_old_module(other)
            && (block_of(other).is_none() || block_of(other) == block_of(alias))
    }

    /// For an import that binds a name to the old thing itself. `None` if it is left as it is.
    fn rewrite_binding(&self, alias: Node<'a>) -> Option<Result<Fix, Reason>> {
        let name = alias.bound_name()?;
        let uses = self.uses_through(name, name.text());
        if self.own_name_for_new.is_some() {
            let serves_the_definition =
                uses.iter().all(|dotted| self.defines_new_name(dotted.place))
                    || self.own_name_for_new.as_deref() == Some(&[name.text()]);
            return (!serves_the_definition).then(|| Err(Skip::NewNameIsHere.into()));
        }
        Some(self.replace_binding(alias, name, &uses))
    }

    fn replace_binding(
        &self,
        alias: Node<'a>,
        name: Node<'a>,
        uses: &[Dotted<'a>],
    ) -> Result<Fix, Reason> {
        // `from old import parse as parse` marks a re-export, and is no choice of a name.
        let has_chosen_name = alias.is_renamed() && name.text() != self.last_word();
        let keeps_chosen_name =
            has_chosen_name && self.to.can_be_imported() && !self.to.is_builtin();
        if !keeps_chosen_name && !self.must_keep_name(alias, name, uses) {
            let mut importer = Importer::new(self.analysis);
            let places: Vec<_> = uses.iter().map(|dotted| dotted.place).collect();
            if let Some(code) = importer.rebind(alias, &places, &self.to).map_err(reason_for)? {
                let changed = if code == name.text() { &[] } else { uses };
                return Ok(renaming(importer, changed, &code));
            }
        }
        if !self.to.can_be_imported() {
            return Err(Skip::MustStayBound.about(name.text()));
        }
        let import = self.to.shortest(self.analysis, Some(alias)).import;
        let is_explicit = alias.is_renamed() && !has_chosen_name;
        let needs_alias = import.bound_name() != name.text() || is_explicit;
        let import = if needs_alias { import.bound_as(name.text()) } else { import };
        self.replace([(alias, import)])
    }

    /// Whether something that this fix cannot change knows the variable by its name.
    fn must_keep_name(&self, alias: Node<'a>, name: Node<'a>, uses: &[Dotted<'a>]) -> bool {
        let variable = self.analysis.scopes.variable(name);
        let is_only_read = |other: &Node| *other == name || other.access() == Access::Read;
        let is_fixed =
            |dotted: &Dotted| dotted.obstacle().is_some() || !(self.applies)(dotted.span());
        !self.analysis.scopes.occurrences(&variable).iter().all(is_only_read)
            || uses.iter().any(is_fixed)
            || self.is_read_in_class(name)
            || self.may_read_builtin(name, uses)
            || self.is_named_in_comment_or_doctest(name)
            || self.may_be_re_export(alias, name, uses)
    }

    /// Whether a class that binds the name too may read this variable first.
    fn is_read_in_class(&self, name: Node<'a>) -> bool {
        let scopes = &self.analysis.scopes;
        let variable = scopes.variable(name);
        let mut others = scopes.occurrences(&variable).iter().map(|&other| scopes.variable(other));
        others.any(|other| other != variable && scopes.may_fall_through(&other))
    }

    /// Whether a use may get the builtin, where the import has not run:
    ///
    /// ```python
    /// if PY2:
    ///     from io import open
    /// ```
    fn may_read_builtin(&self, name: Node<'a>, uses: &[Dotted<'a>]) -> bool {
        let has_run = |dotted: &Dotted<'a>| self.analysis.scopes.has_run_before(name, dotted.place);
        is_builtin(name.text()).is_some()
            && self.to.path != ["builtins", name.text()]
            && !uses.iter().all(has_run)
    }

    fn may_be_re_export(&self, alias: Node<'a>, name: Node<'a>, uses: &[Dotted<'a>]) -> bool {
        let Analysis { scopes, reflection, index, origins, importing, .. } = self.analysis;
        let variable = scopes.variable(name);
        let scope = self.scope_of(name);
        if variable.is_in_class_body()
            || importing.is_in_other_cell(name.text(), scope)
            || reflection.is_read_by_name(scope) != Answer::No
        {
            return true;
        }
        let is_declared = reflection.is_exported(name.text())
            || (alias.is_renamed() && name.text() == self.last_word());
        variable.is_global()
            && (is_declared
                || uses.is_empty()
                || origins.own_package() == origins.own_name()
                || index.is_read_elsewhere(name.text()) != Answer::No
                || index.is_rebound_elsewhere(&variable) != Answer::No)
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

    /// A fix that replaces items of an import, and changes no use.
    fn replace(&self, items: impl IntoIterator<Item = (Node<'a>, Import)>) -> Result<Fix, Reason> {
        let mut importer = Importer::new(self.analysis);
        for (alias, import) in items {
            importer.replace(alias, &[import]).map_err(reason_for)?;
        }
        Ok(Fix { imports: importer.finish(), ..Fix::default() })
    }
}

/// The fix that makes the changes of `importer`, and writes `code` at each of the `uses`.
fn renaming(importer: Importer, uses: &[Dotted], code: &str) -> Fix {
    let edits = uses.iter().map(|dotted| Edit::replace(dotted.span(), code));
    Fix { imports: importer.finish(), ..Fix::new(edits, Layout::Code) }
}

fn reason_for(obstacle: Obstacle) -> Reason {
    obstacle.reason(Skip::NewNameIsTaken)
}

fn label_words<'a>(alias: Node<'a>) -> Vec<&'a str> {
    let label = alias.imported_label().map_or("", Node::text);
    label.split('.').map(str::trim).collect()
}
