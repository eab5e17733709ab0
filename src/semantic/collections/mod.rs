//! Dicts, sets and sequences: whether they have the builtin's methods, what may change them, and how
//! long they are.

mod changes;
mod equals;
mod guards;
mod lengths;
mod methods;
mod zips;

use std::rc::Rc;

pub use changes::Stretch;
pub use methods::View;
pub use zips::Lengths;

use super::formats::Formats;
use super::mutation::Mutation;
use super::types::Types;
use crate::syntax::Node;

pub struct Collections<'a> {
    types: Rc<Types<'a>>,
    mutation: Rc<Mutation<'a>>,
    formats: Rc<Formats<'a>>,
}

impl<'a> Collections<'a> {
    pub(super) fn new(mutation: Rc<Mutation<'a>>, formats: Rc<Formats<'a>>) -> Self {
        Self { types: mutation.effects.types.clone(), mutation, formats }
    }

    /// Whether two expressions are one variable, or the same attributes of it.
    pub fn are_same_place(&self, one: Node<'a>, other: Node<'a>) -> bool {
        let (one, other) = (one.bare(), other.bare());
        let (Some(words), Some(other_words)) = (one.dotted_words(), other.dotted_words()) else {
            return false;
        };
        let variable_of = |place| self.types.scopes.variable(first_name(place));
        words == other_words && variable_of(one) == variable_of(other)
    }
}

/// The `a` of `a.b.c`.
fn first_name(mut place: Node) -> Node {
    while let Some(object) = place.bare().object() {
        place = object;
    }
    place.bare()
}
