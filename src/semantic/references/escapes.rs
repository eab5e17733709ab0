//! Whether a module is handed to code that may read or write its globals without naming them.
//!
//! ```python
//! for key, value in overrides.items():
//!     setattr(settings, key, value)
//! ```

use std::sync::Arc;

use super::trails::{Trail, WHOLE_USES};
use super::{References, Search, either, yes_if};
use crate::semantic::Answer;
use crate::semantic::store::{FileId, ProjectFile};
use crate::syntax::{Source, StatementId};

/// What the files of a project do with the modules that go by one word.
#[derive(Default)]
pub(super) struct Trails {
    found: Vec<(FileId, Trail)>,
    /// The files that may do anything, since they could not be asked.
    unknown: Vec<FileId>,
}

impl<'a> References<'a> {
    pub(super) fn escapes(&self, file: &'a ProjectFile) -> Answer {
        self.escaped.get(file, || {
            let names = self.names_of(file);
            let by_name = names.iter().map(|word| self.escapes_as(word, file));
            by_name.fold(yes_if(self.hands_itself_out(file)), either)
        })
    }

    /// A module's own name, and each global name that other modules give it and may hand on.
    pub(super) fn names_of(&self, file: &'a ProjectFile) -> Vec<String> {
        let (mut names, mut next) = (vec![file.short_name().to_owned()], 0);
        while let Some(word) = names.get(next) {
            next += 1;
            let trails = self.trails(word);
            for (module, name) in trails.found.iter().flat_map(|(_, trail)| &trail.renamed) {
                if module.may_be(file) && !names.contains(name) {
                    names.push(name.clone());
                }
            }
        }
        names
    }

    fn escapes_as(&self, word: &str, file: &'a ProjectFile) -> Answer {
        let (trails, own) = (self.trails(word), self.own_file().id);
        let mut in_others = trails.found.iter().filter(|(witness, _)| *witness != own);
        if self.lets_escape(self.resolver.source, word, file)
            || in_others.any(|(_, trail)| trail.lets_escape(file))
        {
            return Answer::Yes;
        }
        Answer::no_if(trails.unknown.iter().all(|&witness| witness == own))
    }

    fn trails(&self, word: &str) -> Arc<Trails> {
        self.shared.trails.get(word.to_owned(), || {
            let mut trails = Trails::default();
            for nominee in self.nominees(Search::new(&WHOLE_USES, word)).iter() {
                let witness = nominee.file;
                let Some((source, mentions)) = self.open(nominee) else {
                    trails.unknown.push(witness);
                    continue;
                };
                let trail = self.trail(source, word, mentions);
                if !trail.is_empty() {
                    trails.found.push((witness, trail));
                }
            }
            Arc::new(trails)
        })
    }

    /// `sys.modules[__name__]`
    fn hands_itself_out(&self, file: &'a ProjectFile) -> bool {
        let does = |source: &'a Source| {
            let imports_main =
                |id: StatementId| source.text()[source[id].span()].contains("import __main__");
            let importers = ["modules", "import_module", "__import__"];
            (importers.iter().any(|word| source.has_word(word))
                || source.imports().any(imports_main))
                && ["__name__", "__main__"].iter().any(|word| self.lets_escape(source, word, file))
        };
        if file == self.own_file() {
            return does(self.resolver.source);
        }
        let shared = &self.shared.hands_itself_out;
        shared.get(file.id, || self.resolver.open(file).is_some_and(does))
    }

    fn lets_escape(&self, source: &'a Source, word: &str, file: &ProjectFile) -> bool {
        self.trail(source, word, &WHOLE_USES.mentions_in(source, word)).lets_escape(file)
    }
}
