//! Whether spliced text is Python.

use rustc_hash::FxHashSet;

use crate::syntax::{Node, Parsing, Source};

pub(super) fn is_valid_expression(text: &str) -> bool {
    is_valid_statement(&format!("({text})"))
}

pub(super) fn is_valid_statement(text: &str) -> bool {
    let source = Source::new(text.to_owned(), Parsing::Everything);
    let mut nodes = source.all().filter_map(|id| source.parse(id)).flat_map(Node::subtree);
    source.error().is_none() && !nodes.any(repeats_keyword)
}

/// `f(a=1, a=2)` parses, but does not compile.
fn repeats_keyword(node: Node) -> bool {
    let mut labels = FxHashSet::default();
    node.children().filter_map(Node::as_keyword).any(|(label, _)| !labels.insert(label))
}
