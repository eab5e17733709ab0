//! Whether the project's own classes have an attribute that we know from a builtin type.

use super::context::precedes_equals;
use super::{Question, References, Search, Sieve, yes_if};
use crate::semantic::Answer;
use crate::syntax::{Access, Kind, Mention, Source};

const DEFINITIONS: Sieve = Sieve::of_text("definitions", |before, after| {
    before.trim_end().ends_with("def") || precedes_equals(after)
});

impl<'a> References<'a> {
    /// Whether a class of the project defines a method or an attribute called `name`.
    pub(in crate::semantic) fn is_member_of_a_class(&self, name: &str) -> Answer {
        let ask = |source: &'a Source, _: &[Mention]| {
            let mentions = source.mentions(name, source.all()).into_iter();
            let in_classes = mentions.filter(|&mention| {
                source.is_class(source[mention.statement].scope()) && source.may_bind(mention)
            });
            let mut names = in_classes.filter_map(|mention| source.node_at(mention, Kind::Name));
            yes_if(names.any(|name| name.access() == Access::Write))
        };
        self.ask_all(
            Question::DefinesMember(name.to_owned()),
            Search::new(&DEFINITIONS, name),
            &ask,
        )
    }
}
