//! A node seen as a row of children and the tokens between them.

use crate::syntax::lexer::code_tokens;
use crate::syntax::{Kind, Node};
use crate::text::Span;

#[derive(Clone, Copy)]
pub(super) enum Element<'a> {
    Token(Span, &'a str),
    Child(Node<'a>),
}

impl<'a> Element<'a> {
    pub fn span(self) -> Span {
        match self {
            Self::Token(span, _) => span,
            Self::Child(node) => node.span(),
        }
    }

    pub fn node(self) -> Option<Node<'a>> {
        match self {
            Self::Token(..) => None,
            Self::Child(node) => Some(node),
        }
    }
}

/// The elements of a node, without comments and the commas that only separate.
pub(super) fn elements(node: Node) -> Vec<Element> {
    // In `f(x for x in y)` the parentheses are the generator's, so no call lists its own.
    if node.is(Kind::Call) {
        return node.children().map(Element::Child).collect();
    }
    let mut found = Vec::new();
    let mut done = node.span().start;
    for child in node.children() {
        // The name that `import a.b` binds lies inside its label.
        if child.span().start >= done {
            add_gap(&mut found, node, Span::new(done, child.span().start));
            found.push(Element::Child(child));
            done = child.span().end;
        }
    }
    add_gap(&mut found, node, Span::new(done, node.span().end));
    found
}

fn add_gap<'a>(found: &mut Vec<Element<'a>>, node: Node<'a>, gap: Span) {
    let text = node.source().text();
    if node.is(Kind::String) && node.children().next().is_some() {
        // The text around the fields of an f-string.
        found.push(Element::Token(gap, text[gap].trim()));
        return;
    }
    for token in code_tokens(text, gap).unwrap_or_default() {
        if token.text != "," || comma_makes_a_tuple(node) {
            found.push(Element::Token(token.span(), token.text));
        }
    }
}

/// `a[1,]` is not `a[1]`.
fn comma_makes_a_tuple(node: Node) -> bool {
    node.is(Kind::Subscript) && node.children().take(3).count() == 2
}

/// Whether two rows are the same code, apart from layout and comments.
pub(super) fn is_same_code(left: &[Element], right: &[Element]) -> bool {
    let mut pending = vec![(left.to_vec(), right.to_vec())];
    while let Some((left, right)) = pending.pop() {
        if left.len() != right.len() {
            return false;
        }
        for pair in left.into_iter().zip(right) {
            match pair {
                (Element::Token(_, a), Element::Token(_, b)) if a == b => {}
                (Element::Child(a), Element::Child(b)) if a.text() == b.text() => {}
                (Element::Child(a), Element::Child(b)) if a.kind() == b.kind() => {
                    pending.push((elements(a), elements(b)));
                }
                _ => return false,
            }
        }
    }
    true
}
