//! The one owner of parentheses: how tightly an expression binds, and what a place requires.

use std::borrow::Cow;

use super::{Kind, Node};

/// From loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
pub enum Precedence {
    Yield, Walrus, Tuple, Lambda, Conditional, Or, And, Not, Comparison,
    BitOr, BitXor, BitAnd, Shift, Sum, Product, Unary, Power, Await,
    /// `1.real` does not parse.
    Integer,
    Atom,
}

impl Precedence {
    pub fn of_operator(operator: &str) -> Option<Self> {
        Some(match operator {
            "<" | ">" | "<=" | ">=" | "==" | "!=" => Self::Comparison,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&" => Self::BitAnd,
            "<<" | ">>" => Self::Shift,
            "+" | "-" => Self::Sum,
            "*" | "/" | "//" | "%" | "@" => Self::Product,
            "**" => Self::Power,
            _ => return None,
        })
    }

    /// What the right operand of a left-associative operator needs.
    fn tighter(self) -> Self {
        match self {
            Self::BitOr => Self::BitXor,
            Self::BitXor => Self::BitAnd,
            Self::BitAnd => Self::Shift,
            Self::Shift => Self::Sum,
            Self::Sum => Self::Product,
            _ => Self::Unary,
        }
    }
}

impl<'a> Node<'a> {
    pub fn precedence(self) -> Precedence {
        match self.kind() {
            Kind::Yield => Precedence::Yield,
            Kind::Tuple if !self.has_own_parentheses() => Precedence::Tuple,
            Kind::Walrus => Precedence::Walrus,
            Kind::Lambda => Precedence::Lambda,
            Kind::Conditional => Precedence::Conditional,
            Kind::Or => Precedence::Or,
            Kind::And => Precedence::And,
            Kind::Not => Precedence::Not,
            Kind::Comparison => Precedence::Comparison,
            Kind::Binary => {
                let operator = self.as_binary().map_or("", |(_, operator, _)| operator);
                Precedence::of_operator(operator).unwrap_or(Precedence::BitOr)
            }
            Kind::Unary => Precedence::Unary,
            Kind::Await => Precedence::Await,
            Kind::Int => Precedence::Integer,
            _ => Precedence::Atom,
        }
    }

    /// The loosest expression that could stand in this node's place without parentheses.
    pub fn required_precedence(self) -> Precedence {
        let Some(parent) = self.parent() else {
            return Precedence::Yield;
        };
        let is_first = parent.first_child() == Some(self);
        match parent.kind() {
            Kind::Parenthesized => Precedence::Yield,
            Kind::Assign | Kind::AugmentedAssign | Kind::AnnotatedAssign | Kind::For => {
                Precedence::Tuple
            }
            Kind::Statement if parent.span() == self.span() => Precedence::Tuple,
            Kind::Attribute | Kind::Subscript | Kind::Call if is_first => Precedence::Atom,
            Kind::Await => Precedence::Integer,
            Kind::Unary => Precedence::Unary,
            Kind::Binary => match parent.precedence() {
                Precedence::Power if is_first => Precedence::Await,
                precedence if is_first => precedence,
                precedence => precedence.tighter(),
            },
            Kind::Comparison | Kind::Starred | Kind::DoubleStarred => Precedence::BitOr,
            Kind::Not => Precedence::Not,
            Kind::And => Precedence::And,
            Kind::Conditional if parent.last_child() == Some(self) => Precedence::Lambda,
            Kind::Or | Kind::Conditional | Kind::ForClause | Kind::IfClause => Precedence::Or,
            Kind::String | Kind::ShownField => Precedence::Conditional,
            _ => Precedence::Lambda,
        }
    }

    /// The text of this expression for a place that requires `minimum`, with parentheses
    /// only if it needs them there or they hold a comment.
    pub fn text_for(self, minimum: Precedence) -> Cow<'a, str> {
        let bare = self.bare();
        let text = self.source().text();
        let padding =
            [&text[self.span().start..bare.span().start], &text[bare.span().end..self.span().end]];
        if padding.iter().any(|gap| gap.contains('#')) {
            self.text().into()
        } else if bare.precedence() < minimum {
            format!("({})", bare.text()).into()
        } else {
            bare.text().into()
        }
    }
}
