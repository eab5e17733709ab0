//! The names that a module goes by: its own, and those that other modules give it and may hand on.

use std::sync::Arc;

use super::escapes::WHOLE_USES;
use super::handles::{Find, Finds};
use super::{References, Search};
use crate::semantic::project::{Listed, ProjectFile};
use crate::syntax::{Kind, Mention, Node, Source};
use crate::text::Span;

/// Where the new name of a module is bound.
pub(super) struct NewName(Listed, Span);

impl<'a> References<'a> {
    pub(super) fn names_of(&self, file: &'a ProjectFile) -> Vec<&'a str> {
        let (project, own) = (self.resolver.project(), file.short_name());
        let spelling = |find: &Find<NewName>| {
            let NewName(file, span) = find.detail;
            Some(&project.source(project.listed(file))?.text()[span])
        };
        let renamings = self.renamings_by_word(own);
        let mut names: Vec<_> = renamings.about(file).filter_map(spelling).chain([own]).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn renamings_by_word(&self, word: &'a str) -> Arc<Finds<NewName>> {
        let project = self.resolver.project();
        project.references.renamings.get(word.to_owned(), || {
            let mut found = Vec::new();
            for nominee in Search::new(&WHOLE_USES, word).nominees(project).iter() {
                let Some((source, mentions)) = self.open(nominee) else { continue };
                if !mentions.iter().any(|&mention| may_be_renamed(source, mention, word)) {
                    continue;
                }
                let witness = project.listed(nominee.file).id();
                for name in self.global_aliases(source, word) {
                    let find = |module| Find {
                        witness,
                        module,
                        detail: NewName(nominee.file, name.span()),
                    };
                    found.extend(self.handles_of(name).into_iter().map(find));
                }
            }
            Arc::new(Finds { found, unknown: Vec::new() })
        })
    }

    /// The targets at the top level of a file that may be given what is called `word`.
    fn global_aliases(&self, source: &'a Source, word: &'a str) -> impl Iterator<Item = Node<'a>> {
        let mentions = self.resolver.mentions_through_aliases(source, word).into_iter();
        let at_top = mentions.filter(move |&(mention, spelling)| {
            spelling != word
                && source[mention.statement].scope().is_none()
                && source.may_bind(mention)
        });
        let names = at_top.filter_map(|(mention, _)| source.node_at(mention, Kind::Name));
        names.filter(|name| name.access().writes())
    }
}

fn may_be_renamed(source: &Source, mention: Mention, word: &str) -> bool {
    let (before, after) = source.around(mention, word);
    after.starts_with(" as ")
        || (after.starts_with(['\n', '\r']) && before.trim_end().ends_with('='))
}
