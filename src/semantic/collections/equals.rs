//! Compares the lengths of a call's arguments, at the moment of the call.
//!
//! Each has a [`Length`]. Assignments and guards say that other lengths are equal to it, for as long as
//! nothing changes the collections concerned. Two iterables are equally long if they reach the same one.

use super::Stretch;
use super::guards::Guard;
use super::lengths::{Length, Ruler};
use crate::semantic::Type;
use crate::syntax::{Kind, Node, StatementId};

/// No more lengths than this are found for one iterable.
const MOST_EQUALS: usize = 16;

pub(super) struct Search<'s, 'a> {
    pub ruler: Ruler<'s, 'a>,
    pub call: Node<'a>,
    pub guards: &'s [Guard<'a>],
}

impl<'a> Search<'_, 'a> {
    pub fn are_equal(&self, iterables: &[Node<'a>]) -> bool {
        let Some((&first, others)) = iterables.split_first() else { return false };
        let ours = self.equals_of(first);
        let is_as_long = |&other: &Node<'a>| {
            let theirs = self.equals_of(other);
            self.differences(&ours, &theirs).contains(&0)
        };
        !ours.is_empty() && others.iter().all(is_as_long)
    }

    pub fn are_unequal(&self, iterables: &[Node<'a>]) -> bool {
        let all: Vec<_> = iterables.iter().map(|&it| self.equals_of(it)).collect();
        let differ = |ours: &[Length<'a>], theirs: &[Length<'a>]| {
            self.differences(ours, theirs).iter().any(|&difference| difference != 0)
        };
        all.iter().any(|ours| all.iter().any(|theirs| differ(ours, theirs)))
    }

    /// By how much each of `ours` exceeds each of `theirs` that it can be compared with.
    fn differences(&self, ours: &[Length<'a>], theirs: &[Length<'a>]) -> Vec<isize> {
        let pairs = ours.iter().flat_map(|&our| theirs.iter().map(move |&their| (our, their)));
        pairs.filter_map(|(our, their)| self.difference(our, their)).collect()
    }

    fn difference(&self, one: Length<'a>, other: Length<'a>) -> Option<isize> {
        use Length::*;
        match (one, other) {
            (Exactly(ours), Exactly(theirs)) => Some(ours as isize - theirs as isize),
            (Relative { base, offset }, Relative { base: their_base, offset: their_offset }) => {
                self.ruler
                    .collections
                    .are_same_place(base, their_base)
                    .then_some(offset - their_offset)
            }
            _ => None,
        }
    }

    /// The length of `iterable`, and the others that are known to be equal to it.
    fn equals_of(&self, iterable: Node<'a>) -> Vec<Length<'a>> {
        let Some(own) = self.ruler.of_iterable(iterable) else { return Vec::new() };
        let since_call = Stretch::default();
        if self.ruler.needs_proof && !self.holds_still(own, &since_call) {
            return Vec::new();
        }
        let (mut found, mut next) = (vec![own], 0);
        while let Some(&length) = found.get(next).filter(|_| next < MOST_EQUALS) {
            next += 1;
            let Length::Relative { base, offset } = length else { continue };
            let equals = self.by_assignment(base).into_iter().chain(self.by_guards(base));
            for equal in equals.filter_map(|equal| equal.plus(offset)) {
                if !found.iter().any(|&known| self.difference(known, equal).is_some()) {
                    found.push(equal);
                }
            }
        }
        found
    }

    /// `sizes = [len(word) for word in words]`
    fn by_assignment(&self, base: Node<'a>) -> Option<Length<'a>> {
        let (collections, own) = (self.ruler.collections, self.call.statement());
        let (source, types) = (base.source(), &collections.types);
        let value = types.flow.only_value(base)?;
        let write = value.parent()?.target()?;
        let is_number = types.of(base).is(Type::INTEGER);
        let length =
            if is_number { self.ruler.of_number(value)? } else { self.ruler.of_iterable(value)? };
        // `first, second = rows` binds no name to `rows`.
        if !write.is(Kind::Name) {
            return None;
        }
        // COLUMNS = ("name", "size")
        if length.base().is_none() && collections.is_frozen(base, own) {
            return Some(length);
        }
        // `rows = rows[1:]` is about the `rows` of before.
        let is_about_itself = length.base().is_some_and(|it| collections.are_same_place(it, base));
        let is_in_flow = source[write.statement()].scope() == source[own].scope()
            && types.scopes.has_run_before(write, self.call);
        if is_about_itself || !is_in_flow {
            return None;
        }
        let since = Stretch::of(write.statement()..own);
        let since_write = Stretch { first_write: Some(write), ..since.clone() };
        let is_still_so = self.holds_still(length, &since)
            && self.holds_still(Length::Relative { base, offset: 0 }, &since_write);
        is_still_so.then_some(length)
    }

    /// `assert len(names) == len(sizes)`
    fn by_guards(&self, base: Node<'a>) -> Vec<Length<'a>> {
        let own_length = Length::Relative { base, offset: 0 };
        let mut equals = Vec::new();
        for guard in self.guards.iter().rev() {
            let [Some(left), Some(right)] = guard.sides.map(|it| self.ruler.of_number(it)) else {
                continue;
            };
            let is_own = |side| self.difference(side, own_length) == Some(0);
            let other = match (is_own(left), is_own(right)) {
                (true, _) => right,
                (_, true) => left,
                _ => continue,
            };
            if equals.iter().any(|&known| self.difference(known, other).is_some()) {
                continue;
            }
            let between = guard.sides[0].statement()..self.call.statement();
            let since = Stretch::of(between.filter(|id| !guard.bypassed.contains(id)));
            if self.holds_still(left, &since) && self.holds_still(right, &since) {
                equals.push(other);
            }
        }
        equals
    }

    /// Whether a length stays the same through `earlier`, and until the call has all its arguments.
    fn holds_still(&self, length: Length<'a>, earlier: &Stretch<'a>) -> bool {
        let Some(base) = length.base() else { return true };
        let (collections, own) = (self.ruler.collections, self.call.statement());
        if collections.types.flow.runs_later(self.call, base.source()[own].scope()) {
            return false;
        }
        let mut stretch = earlier.clone();
        match self.loop_since(earlier) {
            Some(header) => stretch.statements.extend(own..base.source()[header].end()),
            None => {
                stretch.statements.push(own);
                stretch.last_uses = vec![self.call];
            }
        }
        collections.keeps_length(base, &stretch)
    }

    /// The outermost loop that may run the call again, without running `earlier` from its start.
    fn loop_since(&self, earlier: &Stretch<'a>) -> Option<StatementId> {
        let &start = earlier.statements.first()?;
        self.call.source().loop_that_repeats(self.call.statement(), start)
    }
}
