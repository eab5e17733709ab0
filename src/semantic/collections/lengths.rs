//! How many items an expression gives, in terms of a variable. This reads one expression, at one moment.

use super::Collections;
use crate::semantic::Type;
use crate::syntax::{Kind, Node};

#[derive(Clone, Copy)]
pub(super) enum Length<'a> {
    Exactly(usize),
    /// The length of `base`, or its value if it is a number, plus `offset`; but at least zero.
    Relative {
        base: Node<'a>,
        offset: isize,
    },
}

impl<'a> Length<'a> {
    fn of_base(base: Node<'a>) -> Self {
        Self::Relative { base, offset: 0 }
    }

    pub fn base(self) -> Option<Node<'a>> {
        match self {
            Self::Exactly(_) => None,
            Self::Relative { base, .. } => Some(base),
        }
    }

    /// `None` if the sum has no such form: `rows[1:] + [None]` is longer than an empty `rows`.
    pub fn plus(self, more: isize) -> Option<Self> {
        match self {
            Self::Exactly(count) => Some(Self::Exactly(count.saturating_add_signed(more))),
            Self::Relative { offset, .. } if offset < 0 && more > 0 => None,
            Self::Relative { base, offset } => Some(Self::Relative { base, offset: offset + more }),
        }
    }
}

/// Reads lengths, either as proofs or as what the author evidently meant.
#[derive(Clone, Copy)]
pub(super) struct Ruler<'r, 'a> {
    pub collections: &'r Collections<'a>,
    /// If not, any variable is taken to be a sequence.
    pub needs_proof: bool,
}

impl<'a> Ruler<'_, 'a> {
    pub fn of_iterable(self, node: Node<'a>) -> Option<Length<'a>> {
        let node = node.bare();
        match node.kind() {
            Kind::List | Kind::Tuple => count_items(node).map(Length::Exactly),
            Kind::String => {
                // Python reads a line end in the source as one character.
                let text = node.as_text().filter(|text| !text.contains('\r'))?;
                Some(Length::Exactly(text.chars().count()))
            }
            Kind::ListComprehension | Kind::Generator => {
                let [_, clause] = node.children().collect::<Vec<_>>()[..] else { return None };
                self.of_iterable(clause.as_iteration()?.iterable)
            }
            Kind::Call => self.of_call(node),
            Kind::Subscript => self.of_slice(node),
            Kind::Binary => self.of_operation(node),
            _ => {
                node.dotted_words()?;
                let is_sized = !self.needs_proof || self.collections.is_sized(node);
                is_sized.then_some(Length::of_base(node))
            }
        }
    }

    /// For `3`, `count`, `len(rows)` or `len(rows) - 1`.
    pub fn of_number(self, node: Node<'a>) -> Option<Length<'a>> {
        let (node, types) = (node.bare(), &self.collections.types);
        if let Some(count) = node.as_index() {
            return Some(Length::Exactly(count));
        }
        if let Some((left, "-", right)) = node.as_binary() {
            return self.of_number(left)?.plus(-signed(right.as_index()?)?);
        }
        // A length is never negative, so adding to it adds items.
        if let Some((left, "+", right)) = node.as_binary()
            && left.bare().is(Kind::Call)
        {
            return self.of_number(left)?.plus(signed(right.as_index()?)?);
        }
        if let Some((function, arguments)) = node.as_call() {
            let [measured] = arguments[..] else { return None };
            let is_len = types.names.builtin(function) == Some("len");
            return if is_len { self.of_iterable(measured) } else { None };
        }
        let is_integer = node.is(Kind::Name) && types.of(node).is(Type::INTEGER);
        is_integer.then_some(Length::of_base(node))
    }

    fn of_call(self, call: Node<'a>) -> Option<Length<'a>> {
        if let Some(dict) = self.collections.dict_behind_view(call) {
            return dict.dotted_words().map(|_| Length::of_base(dict));
        }
        let (function, arguments) = call.as_call()?;
        let name = self.collections.types.names.library(function)?;
        match (name.parts(), &arguments[..]) {
            (
                ["builtins", "list" | "tuple" | "sorted" | "reversed" | "enumerate"],
                &[items, ..],
            ) => self.of_iterable(items),
            (["builtins", "range"], &[count]) | (["itertools", "repeat"], &[_, count]) => {
                self.of_number(count)
            }
            (["builtins", "range"], &[start, stop]) => {
                self.of_number(stop)?.plus(-signed(start.as_index()?)?)
            }
            (["itertools", "islice"], &[items, start, stop]) if stop.bare().is(Kind::None) => {
                self.of_iterable(items)?.plus(-signed(start.as_index()?)?)
            }
            _ => None,
        }
    }

    /// `rows[1:]`, `rows[:-1]` or `rows[::-1]`
    fn of_slice(self, subscript: Node<'a>) -> Option<Length<'a>> {
        let (whole, slice) = subscript.as_subscript()?;
        let dropped = match slice.as_slice()? {
            [None, None, Some(step)] if negated_index(step) == Some(1) => 0,
            [start, stop, None] => {
                start.map_or(Some(0), Node::as_index)? + stop.map_or(Some(0), negated_index)?
            }
            _ => return None,
        };
        if !self.is_sequence(whole) {
            return None;
        }
        self.of_iterable(whole)?.plus(-signed(dropped)?)
    }

    /// `[0] * count` or `[0] + rows`
    fn of_operation(self, operation: Node<'a>) -> Option<Length<'a>> {
        let (left, operator, right) = operation.as_binary()?;
        let (count, other) = match count_items(left.bare()) {
            Some(count) => (count, right),
            None => (count_items(right.bare())?, left),
        };
        match operator {
            "*" if count == 1 => self.of_number(other),
            // Added to an array, a list gives no more items.
            "+" if self.is_sequence(other) => self.of_iterable(other)?.plus(signed(count)?),
            _ => None,
        }
    }

    fn is_sequence(self, node: Node<'a>) -> bool {
        let kinds = || self.collections.types.of(node);
        !self.needs_proof || kinds().is(Type::LIST | Type::TUPLE | Type::STR)
    }
}

/// For a list or a tuple that is written out.
fn count_items(display: Node) -> Option<usize> {
    let is_written_out = matches!(display.kind(), Kind::List | Kind::Tuple)
        && display.children().all(Node::is_plain_argument);
    is_written_out.then(|| display.children().count())
}

/// The `2` of `-2`. `rows[:-0]` is empty, so that has none.
fn negated_index(node: Node) -> Option<usize> {
    let node = node.bare();
    let is_negated = node.is(Kind::Unary) && node.text().starts_with('-');
    node.operand()?.as_index().filter(|&index| is_negated && index > 0)
}

fn signed(count: usize) -> Option<isize> {
    count.try_into().ok()
}
