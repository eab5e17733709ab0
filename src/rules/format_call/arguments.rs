//! Pairs each placeholder with its argument, and remembers the order in which they are shown.

use rustc_hash::FxHashMap;

use super::template::Key;
use crate::fix::{Doubts, Reason, Skip};
use crate::rules::Context;
use crate::rules::f_string::evaluation;
use crate::syntax::{Kind, Node};

pub struct Arguments<'a> {
    values: Vec<Node<'a>>,
    positions: FxHashMap<Key, usize>,
    /// The positions of the values that have been taken so far, in order.
    used: Vec<usize>,
}

impl<'a> Arguments<'a> {
    pub fn read(arguments: &[Node<'a>]) -> Result<Self, Reason> {
        let mut positions = FxHashMap::default();
        for (position, argument) in arguments.iter().enumerate() {
            if matches!(argument.kind(), Kind::Starred | Kind::DoubleStarred) {
                return Err(Skip::Unpacked.into());
            }
            let key = match argument.as_keyword() {
                Some((label, _)) => Key::Keyword(label.to_owned()),
                None => Key::Position(position),
            };
            positions.insert(key, position);
        }
        let values = arguments.iter().map(|argument| argument.argument_value()).collect();
        Ok(Self { values, positions, used: Vec::new() })
    }

    /// The value of the next placeholder.
    pub fn take(&mut self, key: &Key) -> Result<Node<'a>, Reason> {
        let position = *self.positions.get(key).ok_or(Skip::Mismatch)?;
        self.used.push(position);
        Ok(self.values[position])
    }

    pub fn in_new_order(&self) -> Vec<Node<'a>> {
        self.used.iter().map(|&position| self.values[position]).collect()
    }

    /// Checks that the values may be evaluated in the order in which they were taken.
    pub fn check_order(&self, context: &Context<'a>, doubts: &mut Doubts) -> Result<(), Reason> {
        evaluation::check_order(context, &self.values, &self.used, doubts)
    }
}
