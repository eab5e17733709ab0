//! Whether spliced text is Python. The grammar accepts arguments in orders that Python does not.

use crate::syntax::{Kind, Node, Parsing, Source};

pub(super) fn is_valid_expression(text: &str) -> bool {
    is_valid_statement(&format!("({text})"))
}

pub(super) fn is_valid_statement(text: &str) -> bool {
    let source = Source::new(text.to_owned(), Parsing::Everything);
    let mut nodes = source.all().filter_map(|id| source.parse(id)).flat_map(Node::subtree);
    source.error().is_none() && nodes.all(is_well_placed)
}

fn is_well_placed(node: Node) -> bool {
    let outer = node.parent().map(Node::kind);
    match node.kind() {
        Kind::DoubleStarred => matches!(outer, Some(Kind::Call | Kind::Dict | Kind::Lambda)),
        Kind::Starred => outer != Some(Kind::Parenthesized),
        _ => node.as_call().is_none_or(|(_, arguments)| are_in_order(&arguments)),
    }
}

fn are_in_order(arguments: &[Node]) -> bool {
    let mut keywords = Vec::new();
    let mut after_mapping = false;
    for argument in arguments {
        match argument.kind() {
            Kind::Keyword => {
                let label = argument.child(0).map(Node::text);
                if keywords.contains(&label) {
                    return false;
                }
                keywords.push(label);
            }
            Kind::DoubleStarred => after_mapping = true,
            Kind::Starred if !after_mapping => {}
            _ if after_mapping || !keywords.is_empty() => return false,
            _ => {}
        }
    }
    true
}
