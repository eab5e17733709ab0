//! Which other files can see a global: by an import, an attribute, a string or a star import.

use rustc_hash::FxHashSet;

use super::context::{ends_line, follows_dot, follows_quote, next_code, precedes_quote};
use super::{Owner, Question, References, Search, Sieve, either, yes_if};
use crate::semantic::store::ProjectFile;
use crate::semantic::symbol::Symbol;
use crate::semantic::{Answer, QualifiedName};
use crate::syntax::{Kind, Mention, Node, Source, StatementKind};

/// The words by which a file gets hold of a module without spelling its name.
const WAYS_TO_ANY_MODULE: [&str; 4] = ["import_module", "__import__", "modules", "__main__"];

const READS: Sieve = Sieve { name: "reads", by_text: may_take, by_outline: may_take_here };
const STAR_IMPORTS: Sieve = Sieve::of_text("stars", |_, after| next_code(after).starts_with('*'));

impl<'a> References<'a> {
    /// Whether another file may read the global `name` of the module under analysis.
    pub fn is_read_elsewhere(&self, name: &str) -> Answer {
        self.is_seen_elsewhere(name, &|source| self.relies_on_star_for(source, name))
    }

    /// Whether a new import of `imported` as `name` would reach, through a star import, a file that
    /// means something else by that name.
    pub fn would_shadow_elsewhere(&self, name: &str, imported: &QualifiedName) -> Answer {
        let Some(importers) = self.star_importers(name) else { return Answer::Unknown };
        // `inspect.getmembers(plugin, inspect.isclass)` would find a new class.
        let is_member = imported.parts().len() > 1;
        if is_member && self.escapes(self.own_file()) != Answer::No {
            return Answer::Unknown;
        }
        if self.resolver.store.submodule(self.own_file(), name).is_some() {
            return Answer::Yes;
        }
        let means_another = |source: &'a Source| {
            let means_it = |node: Node<'a>| {
                let meanings = self.resolver.meanings(node);
                matches!(&meanings.symbols[..], [Symbol::Library(only)] if only.parts() == imported.parts())
            };
            !self.global_reads(source, name).into_iter().all(means_it)
        };
        let is_taken = |file: &'a ProjectFile| self.is_named_from_outside(file, name) != Answer::No;
        let clashes = |&(file, source): &(_, _)| means_another(source) || is_taken(file);
        yes_if(importers.iter().any(clashes))
    }

    /// Whether a file that cannot be read may get `name` from this one by a star import.
    pub fn has_unreadable_star_importer(&self, name: &str) -> bool {
        self.star_importers(name).is_none()
    }

    fn is_seen_elsewhere(&self, name: &str, uses_star: &dyn Fn(&'a Source) -> bool) -> Answer {
        let own = self.own_file();
        let directly = self.is_named_from_outside(own, name);
        if directly != Answer::No {
            return directly;
        }
        let Some(importers) = self.star_importers(name) else { return Answer::Unknown };
        let through_star = |&(file, source): &(_, _)| {
            either(yes_if(uses_star(source)), self.is_named_from_outside(file, name))
        };
        match importers.iter().map(through_star).fold(Answer::No, either) {
            Answer::No => {
                let mut holders = [own].into_iter().chain(importers.iter().map(|&(file, _)| file));
                Answer::no_if(holders.all(|holder| self.escapes(holder) == Answer::No))
            }
            answer => answer,
        }
    }

    /// Whether a file takes `name` from `module` by naming both.
    fn is_named_from_outside(&self, module: &'a ProjectFile, name: &str) -> Answer {
        let ask = |source: &'a Source, mentions: &[Mention]| {
            yes_if(mentions.iter().any(|&mention| self.takes_from(source, mention, name, module)))
        };
        // `from . import name` does not spell its package.
        let leads = if module.is_package() {
            vec![name.to_owned()]
        } else {
            [self.names_of(module), WAYS_TO_ANY_MODULE.map(str::to_owned).into()].concat()
        };
        let answers = leads.iter().map(|lead| {
            let question = Question::Reads(module.id, name.to_owned(), lead.to_owned());
            self.ask_others(question, Search::new(&READS, name).beside(lead), &ask)
        });
        answers.fold(Answer::No, either)
    }

    fn takes_from(
        &self,
        source: &'a Source,
        mention: Mention,
        name: &str,
        module: &'a ProjectFile,
    ) -> bool {
        let (before, after) = source.around(mention, name);
        let owner = Owner::Project(module);
        if source[mention.statement].kind == StatementKind::From {
            let alias = source.node_at(mention, Kind::Label).and_then(Node::parent);
            let Some(alias) = alias.filter(|alias| alias.is(Kind::Alias)) else { return false };
            let from = alias.root().imported_module();
            return from.is_some_and(|dotted| self.resolver.may_name(source, dotted, module));
        }
        if !follows_dot(before) {
            // getattr(net, "TIMEOUT")
            let call = source
                .string_at(mention)
                .and_then(Node::passed_to)
                .and_then(|(call, _)| call.as_call());
            return call.is_some_and(|(_, arguments)| {
                !arguments[0].is(Kind::String) && self.may_refer_to(arguments[0], &owner)
            });
        }
        if let Some(attribute) = source.expression_at(mention) {
            return attribute.object().is_some_and(|object| self.may_refer_to(object, &owner));
        }
        // patch("net.os.getcwd")
        let Some(dotted) = before.strip_suffix('.') else { return false };
        if !after.starts_with(['"', '\'', '.']) {
            return false;
        }
        let start = dotted.rfind(['"', '\'', ' ', '\n']).map_or(0, |edge| edge + 1);
        source.string_at(mention).is_some() && self.may_spell(source, &dotted[start..], &owner)
    }

    /// The modules that get `name` from the one under analysis by a chain of star imports, or `None`
    /// if one of them cannot be read.
    fn star_importers(&self, name: &str) -> Option<Vec<(&'a ProjectFile, &'a Source)>> {
        let mut found = Vec::new();
        let mut pending = vec![(self.own_file(), self.resolver.source)];
        let mut seen = FxHashSet::from_iter([self.own_file()]);
        while let Some((module, source)) = pending.pop() {
            if !self.resolver.exports(source).may_give(name) {
                continue;
            }
            for importer in self.direct_star_importers(module) {
                if seen.insert(importer) {
                    found.push((importer, self.resolver.open(importer)?));
                    pending.extend(found.last());
                }
            }
        }
        Some(found)
    }

    fn direct_star_importers(&self, module: &'a ProjectFile) -> Vec<&'a ProjectFile> {
        let search = Search::new(&STAR_IMPORTS, "import");
        // `from . import *` does not spell its package.
        let search = if module.is_package() { search } else { search.beside(module.short_name()) };
        let ask = |source: &'a Source, _: &[Mention]| {
            let stars = self.resolver.star_imports(source);
            let mut modules = stars.iter().filter_map(|star| star.imported_module());
            yes_if(modules.any(|dotted| self.resolver.may_name(source, dotted, module)))
        };
        let witnesses = self.witnesses(Question::StarImports(module.id), search, &ask);
        witnesses.iter().map(|witness| &self.resolver.store[witness.file]).collect()
    }

    /// Whether a file with a star import may use the `name` that it gets from there.
    fn relies_on_star_for(&self, source: &'a Source, name: &str) -> bool {
        let scopes = &self.resolver.scopes;
        let variable = scopes.member(source, None, name);
        let own_import =
            scopes.writes(&variable).iter().find(|write| write.root().is(Kind::Import));
        let is_own =
            |read: Node<'a>| own_import.is_some_and(|&import| scopes.has_run_before(import, read));
        let is_reflective = self.reflection.is_read_by_name_in(source, None) != Answer::No;
        let is_in_text = source.has_word(name);
        // A doctest or a quoted annotation may be the only use.
        let reads = self.global_reads(source, name);
        let is_unseen_use =
            is_in_text && own_import.is_none() && scopes.writes(&variable).is_empty();
        is_reflective || is_unseen_use || !reads.into_iter().all(is_own)
    }

    fn global_reads(&self, source: &'a Source, name: &str) -> Vec<Node<'a>> {
        let scopes = &self.resolver.scopes;
        let variable = scopes.member(source, None, name);
        scopes.occurrences(&variable).iter().copied().filter(|node| node.access().reads()).collect()
    }
}

/// An import of the name does not take an attribute of it.
fn may_take(before: &str, after: &str) -> bool {
    follows_dot(before)
        || precedes_quote(after)
        || !next_code(after).starts_with(['.', '(', '['])
        || ends_line(after)
}

fn may_take_here(source: &Source, mention: Mention, name: &str) -> bool {
    let (before, after) = source.around(mention, name);
    source[mention.statement].kind == StatementKind::From
        || follows_dot(before)
        || (follows_quote(before) && precedes_quote(after))
}
