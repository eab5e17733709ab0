//! `rename = { from = "old.tools.parse", to = "new.read" }`
//!
//! An import of the old name is one site, together with the uses of the name that it binds. A use
//! that goes through another import, such as `tools.parse`, is a site of its own.

mod imports;
mod strings;
mod uses;

use super::Found;
use super::dotted::Dotted;
use crate::fix::{NewName, module_length};
use crate::rules::Context;
use crate::semantic::Analysis;
use crate::syntax::{Node, StatementKind, is_keyword, is_word_char};
use crate::text::Span;

pub(super) struct Rename {
    from: Vec<String>,
    to: Vec<String>,
    /// How many words of `to` name a module, if it is written `module:name`.
    module_length: Option<usize>,
}

impl Rename {
    pub fn new(from: &str, to: &str) -> Result<Self, String> {
        let module_length = to.split_once(':').map(|(module, _)| module.split('.').count());
        let (from, to) = (words_of("from", from)?, words_of("to", to)?);
        if to.starts_with(&from) {
            return Err("`to` starts with `from`, so the result would be renamed again".to_owned());
        }
        Ok(Self { from, to, module_length })
    }

    /// `applies` says whether no comment silences the rule on the lines of a span.
    pub fn find<'a>(&'a self, context: &Context<'a>, applies: &dyn Fn(Span) -> bool) -> Vec<Found> {
        let analysis = context.analysis;
        let from: Vec<_> = self.from.iter().map(String::as_str).collect();
        let last_word = from[from.len() - 1];
        let source = context.source;
        let is_mentioned = source.containing(last_word).next().is_some();
        // `from ..tools import parse` may lead into `old` without the word.
        let may_be_implied = || source.containing("from .").next().is_some();
        if !is_mentioned && !may_be_implied() {
            return Vec::new();
        }
        // The files of a renamed module are its definition.
        if analysis.origins.own_name().starts_with(&from) {
            return Vec::new();
        }
        let to = self.to.iter().map(String::as_str).collect();
        let to = NewName::new(analysis, to, self.module_length);
        let renamer = Renamer {
            context,
            analysis,
            own_name_for_new: own_name_for(analysis, &to),
            from,
            to,
            applies,
        };
        let mut found = renamer.import_sites();
        found.extend(renamer.use_sites());
        found.extend(renamer.string_sites());
        found.sort_by_key(|site| site.span);
        found
    }
}

fn words_of(key: &str, dotted: &str) -> Result<Vec<String>, String> {
    let words: Vec<_> = dotted.replacen(':', ".", 1).split('.').map(str::to_owned).collect();
    let is_name = |word: &String| {
        word.starts_with(|c: char| !c.is_ascii_digit())
            && word.chars().all(is_word_char)
            && !is_keyword(word)
    };
    if words.iter().all(is_name) {
        Ok(words)
    } else {
        Err(format!("`{key}` must be a dotted name such as `package.module.name`, not `{dotted}`"))
    }
}

/// If this file defines the new name or passes it on, the words that it has here.
fn own_name_for<'a>(analysis: &Analysis<'a>, new: &NewName<'a>) -> Option<Vec<&'a str>> {
    let own = analysis.origins.own_name();
    let is_here = |path: &Vec<&'a str>| {
        path.starts_with(&own)
            && analysis.origins.project_module_length(path) > 0
            && module_length(analysis, path) == own.len()
    };
    let path = analysis.origins.through_re_exports(&new.path).into_iter().find(is_here)?;
    (!own.is_empty()).then(|| path[own.len()..].to_vec())
}

/// One rename in one file.
struct Renamer<'r, 'a> {
    context: &'r Context<'a>,
    analysis: &'a Analysis<'a>,
    from: Vec<&'a str>,
    to: NewName<'a>,
    /// Set in the module that has the new name. It is empty if that module is the new name.
    own_name_for_new: Option<Vec<&'a str>>,
    applies: &'r dyn Fn(Span) -> bool,
}

impl<'a> Renamer<'_, 'a> {
    fn last_word(&self) -> &'a str {
        self.from[self.from.len() - 1]
    }

    /// Whether `path` is the old name. A re-export of that very name is not, because its own import
    /// is mended and it goes on working.
    fn is_old_name(&self, path: &[&'a str]) -> bool {
        if path.last() != Some(&self.last_word()) {
            return false;
        }
        let names = self.analysis.origins.through_re_exported_owners(path);
        names.iter().take_while(|&name| *name != self.to.path).any(|name| *name == self.from)
    }

    /// Whether a dotted name in this file may be the old name.
    fn may_be_old_name(&self, dotted: &Dotted<'a>) -> bool {
        let origins = self.analysis.origins.of_name(dotted.words[0], dotted.place);
        origins
            .all
            .iter()
            .any(|origin| self.is_old_name(&[&origin.path[..], &dotted.words[1..]].concat()))
    }

    /// Whether `place` is a part of the new name's definition, which may well use the old one:
    ///
    /// ```python
    /// def read(text):
    ///     return parse(text)
    /// ```
    fn defines_new_name(&self, place: Node<'a>) -> bool {
        let Some(words) = &self.own_name_for_new else { return false };
        let Some(&name) = words.last() else { return true };
        let source = self.context.source;
        let binds_it = |id| {
            let is_binder = matches!(
                source[id].kind,
                StatementKind::Def | StatementKind::Class | StatementKind::Simple
            );
            let bound = source.parse(id).and_then(|root| root.bound_name().or(root.target()));
            is_binder && bound.is_some_and(|bound| bound.text() == name)
        };
        std::iter::once(place.statement()).chain(source.enclosing(place.statement())).any(binds_it)
    }
}
