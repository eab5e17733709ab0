//! What a module gives to `from module import *`.

use rustc_hash::FxHashSet;

use super::Summary;
use crate::syntax::{Kind, Node, Source, is_word_char};

pub struct Exports {
    /// Every word in a string of a statement about `__all__`.
    words: FxHashSet<String>,
    is_declared: bool,
    /// It is one plain list, so that `words` is all of it.
    is_complete: bool,
    /// The module may bind names that its text does not show.
    pub may_fill_globals: bool,
}

impl Exports {
    pub fn of(source: &Source) -> Self {
        let names = names_in(source, "__all__");
        let nodes = names.iter().flat_map(|name| name.root().subtree());
        let words = nodes
            .flat_map(Node::string_tokens)
            .flat_map(|token| token.text.split(|c| !is_word_char(c)))
            .map(str::to_owned)
            .collect();
        let is_plain_list = |name: &Node| {
            let Some((_, value)) = name.root().as_assignment() else { return false };
            source[name.statement()].parent().is_none()
                && matches!(value.bare().kind(), Kind::List | Kind::Tuple)
                && value.bare().children().all(|item| item.as_text().is_some())
        };
        let is_complete = matches!(&names[..], [only] if is_plain_list(only));
        Self {
            words,
            is_declared: !names.is_empty(),
            is_complete,
            may_fill_globals: may_fill_globals(source),
        }
    }

    pub fn lists(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// Whether a star import of this module may take `name`, if the module has it.
    pub fn may_give(&self, name: &str) -> bool {
        if self.is_complete {
            return self.lists(name);
        }
        self.is_declared || !name.starts_with('_')
    }
}

fn names_in<'a>(source: &'a Source, word: &str) -> Vec<Node<'a>> {
    Summary::of(source, word).expressions_in(|_| true).filter(|node| node.is(Kind::Name)).collect()
}

/// `reflection` is more exact, but rests on the resolver, which asks this.
fn may_fill_globals(source: &Source) -> bool {
    let is_at_top = |name: &Node| source[name.statement()].scope().is_none();
    ["globals", "exec"].iter().any(|word| !names_in(source, word).is_empty())
        || ["locals", "vars"].iter().any(|word| names_in(source, word).iter().any(is_at_top))
}
