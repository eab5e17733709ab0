//! A pattern as a tree of its own, which threads can share.

use super::SIGIL;
use super::element::{Element, elements};
use super::snippet::global_name;
use crate::syntax::{Kind, Node};

pub(super) enum Form {
    Token(String),
    Node(Kind, Vec<Form>),
    Variable(Variable),
    /// A dotted name that matches whatever resolves to it.
    Path(Vec<String>),
    /// `"$A"`: the text inside a literal that opens with this prefix and quote.
    Literal {
        opening: String,
        body: Variable,
    },
}

pub(super) struct Variable {
    /// `None` for `$_` and `$$$`, which capture nothing.
    pub name: Option<String>,
    pub count: Count,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    One,
    Any,
    AtLeastOne,
}

/// The metavariable that `text` is.
pub(super) fn variable(text: &str) -> Option<Variable> {
    let name = text.strip_prefix(SIGIL)?.trim_start_matches(SIGIL);
    if !name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_') {
        return None;
    }
    let is_anonymous = name.is_empty() || name.starts_with('_');
    let sigils = text.matches(SIGIL).count();
    Some(Variable {
        name: (!is_anonymous).then(|| name.to_owned()),
        count: if sigils >= 3 { Count::Any } else { Count::One },
    })
}

impl Form {
    pub fn of(node: Node, resolves: bool) -> Self {
        if resolves && let Some(words) = global_name(node) {
            return Self::Path(words.into_iter().map(str::to_owned).collect());
        }
        if let Some(mut variable) = variable(node.text()) {
            if variable.count == Count::One && is_only_lambda_parameter(node) {
                variable.count = Count::AtLeastOne;
            }
            return Self::Variable(variable);
        }
        if node.is(Kind::String)
            && let Some(literal) = node.as_literal()
            && let Some(body) = variable(literal.body)
        {
            return Self::Literal { opening: [literal.prefix, literal.quote].concat(), body };
        }
        let parts = elements(node).into_iter().map(|element| Self::of_element(element, resolves));
        Self::Node(node.kind(), parts.collect())
    }

    fn of_element(element: Element, resolves: bool) -> Self {
        match element {
            Element::Child(child) => Self::of(child, resolves),
            // A part of a module's path, as in `from old.$MODULE import x`.
            Element::Token(_, text) => {
                variable(text).map_or_else(|| Self::Token(text.to_owned()), Self::Variable)
            }
        }
    }

    /// The dotted names in it that resolve.
    pub fn paths(&self) -> Vec<&[String]> {
        match self {
            Self::Path(path) => vec![path],
            Self::Node(_, parts) => parts.iter().flat_map(Self::paths).collect(),
            _ => Vec::new(),
        }
    }

    /// The `k` of a form `k=value`.
    pub fn keyword(&self) -> Option<&str> {
        let Self::Node(Kind::Keyword, parts) = self else { return None };
        let Self::Node(Kind::Label, label) = parts.first()? else { return None };
        let Self::Token(name) = label.first()? else { return None };
        Some(name)
    }

    /// The metavariable, if this is one that stands for a run of items.
    pub fn as_run(&self) -> Option<&Variable> {
        match self {
            Self::Variable(variable) if variable.count != Count::One => Some(variable),
            _ => None,
        }
    }
}

/// In ast-grep, the `$X` of `lambda $X: ...` is the whole parameter list.
fn is_only_lambda_parameter(node: Node) -> bool {
    node.parent().is_some_and(|parent| {
        parent.is(Kind::Lambda)
            && parent.children().count() == 2
            && parent.first_child() == Some(node)
    })
}
