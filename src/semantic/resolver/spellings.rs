//! Nominates the places where something may be named, under its own word or under an alias.

use rustc_hash::FxHashSet;

use super::Resolver;
use crate::syntax::{Kind, Mention, Node, Source, StatementId};

impl<'a> Resolver<'a> {
    /// Every mention of `word` in a file, and of each name that the file gives to it.
    pub(in crate::semantic) fn mentions_through_aliases(
        &self,
        source: &'a Source,
        word: &'a str,
    ) -> Vec<(Mention, &'a str)> {
        let (mut pending, mut seen, mut found) = (vec![word], FxHashSet::default(), Vec::new());
        while let Some(spelling) = pending.pop() {
            if !seen.insert(spelling) {
                continue;
            }
            for mention in source.mentions(spelling, source.all()) {
                found.push((mention, spelling));
                pending.extend(aliases_made_at(source, mention, spelling));
            }
        }
        found
    }

    /// The statements of the text under analysis that may use the library name `word`.
    pub fn statements_naming(&self, word: &'a str) -> Vec<StatementId> {
        let mentions = self.mentions_through_aliases(self.source, word);
        mentions.into_iter().map(|(mention, _)| mention.statement).collect()
    }

    /// Like [`Self::expressions_naming`], for those that are called.
    pub(in crate::semantic) fn callees_naming(
        &self,
        source: &'a Source,
        word: &'a str,
    ) -> Vec<Node<'a>> {
        let may_be_called = |(mention, spelling): &(Mention, &str)| {
            let after = source.text()[mention.offset + spelling.len()..].trim_start();
            after.starts_with(['(', ')', '\\', '#'])
        };
        let mentions =
            self.mentions_through_aliases(source, word).into_iter().filter(may_be_called);
        let nodes = mentions.filter_map(|(mention, _)| source.expression_at(mention));
        nodes.filter(|node| node.called_by().is_some()).collect()
    }

    /// The names and attributes of a file that may stand for something called `word`.
    pub(in crate::semantic) fn expressions_naming(
        &self,
        source: &'a Source,
        word: &'a str,
    ) -> Vec<Node<'a>> {
        let mentions = self.mentions_through_aliases(source, word).into_iter();
        let in_code = mentions.filter(|(mention, _)| !source[mention.statement].kind.is_import());
        in_code.filter_map(|(mention, _)| source.expression_at(mention)).collect()
    }
}

/// The new names in `import word as new` and `new = dotted.word`.
fn aliases_made_at<'a>(source: &'a Source, mention: Mention, word: &str) -> Vec<&'a str> {
    let statement = &source[mention.statement];
    let rest = &source.text()[mention.offset + word.len()..statement.span().end];
    if statement.kind.is_import() {
        if !rest.contains("as") {
            return Vec::new();
        }
        let end = mention.offset + word.len();
        let ends_in_word =
            |alias: &Node| alias.imported_label().is_some_and(|label| label.span().end == end);
        let aliases = source.parse(mention.statement).into_iter().flat_map(Node::aliases);
        return aliases.filter(ends_in_word).filter_map(Node::bound_name).map(Node::text).collect();
    }
    let ends_assignment = statement.targets_end() > statement.span().start
        && rest.trim_start_matches([' ', '\t', '\r', '\n', ')']).is_empty();
    if !ends_assignment {
        return Vec::new();
    }
    let Some(value) = source.expression_at(mention) else { return Vec::new() };
    let assignment = value.root();
    if assignment.assigned_value().map(Node::bare) != Some(value) {
        return Vec::new();
    }
    let targets =
        assignment.children().filter(|child| child.is(Kind::Name) && child.access().writes());
    targets.map(Node::text).collect()
}
