//! Strings that name the old thing. Whether they should change is for a person to say.

use rustc_hash::FxHashSet;

use super::{Found, Renamer};
use crate::fix::Skip;
use crate::rules::project::dotted::Dotted;
use crate::syntax::{Node, is_word_char};

impl<'a> Renamer<'_, 'a> {
    pub(super) fn string_sites(&self) -> Vec<Found> {
        let source = self.context.source;
        let quoted_types = Dotted::all_ending_in(self.analysis, self.last_word());
        let quoted_types: FxHashSet<_> = quoted_types.iter().map(|dotted| dotted.place).collect();
        let mentions = source.mentions(self.last_word(), source.all()).into_iter();
        let mut strings: Vec<_> = mentions
            .filter(|&mention| source.expression_at(mention).is_none())
            .filter_map(|mention| source.string_at(mention))
            .collect();
        strings.dedup();
        strings.retain(|string| {
            !quoted_types.contains(string)
                && (self.spells_old_name(*string) || self.is_attribute_by_name(*string))
        });
        let site =
            |string: Node| Found { span: string.span(), outcome: Err(Skip::NamedInString.into()) };
        strings.into_iter().map(site).collect()
    }

    /// `mock.patch("old.tools.parse")`, `"old.tools:parse"` or `import_module("old")`
    fn spells_old_name(&self, string: Node<'a>) -> bool {
        if string.root().is_string_statement() {
            return false;
        }
        let Some(literal) = string.as_literal() else { return false };
        let words: Vec<_> = literal.body.split(['.', ':']).collect();
        // The rest of `f"old.tools.{name}"` does not matter.
        let is_word = |word: &&&str| !word.is_empty() && word.chars().all(is_word_char);
        let names = words.iter().take_while(is_word).count();
        if literal.body.contains(' ')
            || (self.from.len() == 1 && !self.is_given_to_an_importer(string))
        {
            return false;
        }
        (1..=names).any(|length| self.is_old_name(&words[..length]))
    }

    /// One word, or one with an extension, is too often something else: `"mock"`, `"mock.txt"`.
    fn is_given_to_an_importer(&self, string: Node<'a>) -> bool {
        let taker = string.user().and_then(|user| user.child(0)?.dotted_words());
        taker.is_some_and(|words| {
            matches!(
                words[..],
                [
                    ..,
                    "patch"
                        | "setattr"
                        | "import_module"
                        | "importorskip"
                        | "__import__"
                        | "modules"
                ]
            )
        })
    }

    /// `mock.patch.object(tools, "parse")` or `getattr(tools, "parse")`
    fn is_attribute_by_name(&self, string: Node<'a>) -> bool {
        if string.as_text().as_deref() != Some(self.last_word()) {
            return false;
        }
        let Some((call, 1)) = string.passed_to() else { return false };
        let owner = call
            .as_call()
            .and_then(|(_, arguments)| Dotted::of_node(arguments[0].argument_value().bare()));
        owner.is_some_and(|mut dotted| {
            dotted.words.push(self.last_word());
            self.may_be_old_name(&dotted)
        })
    }
}
