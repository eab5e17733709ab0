//! Whether the iterables of a `zip` give equally many items.

use super::equals::Search;
use super::guards::guards_before;
use super::lengths::Ruler;
use super::{Collections, Stretch};
use crate::semantic::Type;
use crate::semantic::library::{Use, use_of_arguments};
use crate::syntax::{Kind, Node};

/// Comparing them is quadratic, so any more are left in doubt.
const MOST_ITERABLES: usize = 32;
/// How many names and wrappers are followed to an endless iterator.
const DEEPEST_WRAPPER: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Lengths {
    Equal,
    /// The code makes them differ, as `zip(rows, rows[1:])` does.
    Unequal,
    /// One of them never ends.
    Endless,
    Unknown,
}

impl<'a> Collections<'a> {
    /// For a call of `zip`.
    pub fn lengths_in(&self, call: Node<'a>) -> Lengths {
        let iterables: Vec<Node> = call.children().skip(1).collect();
        if iterables.iter().any(|&iterable| self.is_endless(iterable, DEEPEST_WRAPPER)) {
            return Lengths::Endless;
        }
        if self.are_equal_by_construction(&iterables) {
            return Lengths::Equal;
        }
        if iterables.len() > MOST_ITERABLES {
            return Lengths::Unknown;
        }
        let guards = guards_before(call);
        let search = |needs_proof| Search {
            ruler: Ruler { collections: self, needs_proof },
            call,
            guards: &guards,
        };
        // A proof of a type may search the project, so ask first whether it would help.
        let are_equal = search(false).are_equal(&iterables) && search(true).are_equal(&iterables);
        if are_equal && self.keep_their_lengths(call, &iterables) {
            Lengths::Equal
        } else if search(false).are_unequal(&iterables) {
            Lengths::Unequal
        } else {
            Lengths::Unknown
        }
    }

    /// `zip(*pairs)`, or `zip(table.keys(), table.values())`, which fails at once if the dict changes size.
    fn are_equal_by_construction(&self, iterables: &[Node<'a>]) -> bool {
        if let [only] = iterables {
            return only.operand().is_some_and(|rows| self.has_even_rows(rows));
        }
        let dicts: Option<Vec<Node>> =
            iterables.iter().map(|&it| self.dict_behind_view(it)).collect();
        dicts.is_some_and(|dicts| dicts.iter().all(|&dict| self.are_same_place(dict, dicts[0])))
    }

    fn has_even_rows(&self, rows: Node<'a>) -> bool {
        self.dict_behind_items(rows).is_some()
            || self.types.value_of(rows).item().has_fixed_length()
    }

    fn is_endless(&self, node: Node<'a>, depth: usize) -> bool {
        let (node, Some(depth)) = (node.bare(), depth.checked_sub(1)) else { return false };
        let is_endless = |inner: Node<'a>| self.is_endless(inner, depth);
        if node.is(Kind::Generator) {
            return node.first_iterable().is_some_and(is_endless);
        }
        let Some((function, arguments)) = node.as_call() else {
            return self.types.flow.only_value(node).is_some_and(is_endless);
        };
        let Some(found) = self.types.names.resolve(function) else { return false };
        match (found.name.parts(), &arguments[..]) {
            (["itertools", "count" | "cycle"], _) | (["itertools", "repeat"], [_]) => true,
            (["itertools", "chain"], parts) => parts.iter().copied().any(is_endless),
            (["builtins", "enumerate" | "iter"], &[inner]) => is_endless(inner),
            (["builtins", "map" | "filter"], &[_, inner]) => is_endless(inner),
            _ => false,
        }
    }

    /// Whether nothing resizes the collections that the `zip` runs through, until it is used up.
    fn keep_their_lengths(&self, call: Node<'a>, iterables: &[Node<'a>]) -> bool {
        let ruler = Ruler { collections: self, needs_proof: true };
        let live = iterables.iter().filter(|&&iterable| !self.is_snapshot(iterable));
        let mut bases = live.filter_map(|&iterable| ruler.of_iterable(iterable)?.base());
        let consumption = self.consumption_of(call);
        bases.all(|base| {
            self.is_frozen(base, call.statement())
                || consumption.as_ref().is_some_and(|stretch| self.keeps_length(base, stretch))
        })
    }

    /// `rows[1:]` or `range(len(rows))`, which a later change to `rows` does not reach.
    fn is_snapshot(&self, iterable: Node<'a>) -> bool {
        let iterable = iterable.bare();
        let called =
            iterable.as_call().and_then(|(function, _)| self.types.names.builtin(function));
        matches!(iterable.kind(), Kind::Subscript | Kind::Binary | Kind::ListComprehension)
            || matches!(called, Some("list" | "tuple" | "sorted" | "range"))
    }

    /// The code that runs from the call until its result is used up. `None` if that outlives it.
    fn consumption_of(&self, call: Node<'a>) -> Option<Stretch<'a>> {
        let (source, id) = (call.source(), call.statement());
        let mut iterator = call;
        loop {
            let user = iterator.user()?;
            iterator = match user.kind() {
                Kind::For => return Some(Stretch::of(source.statements_of(id))),
                Kind::ForClause if user.parent()?.is(Kind::Generator) => user.parent()?,
                Kind::ForClause => return Some(ending_with(user.parent()?)),
                Kind::Call if self.takes_all_at_once(user) => return Some(ending_with(user)),
                Kind::Call if self.types.names.builtin(user.child(0)?) == Some("enumerate") => user,
                _ => return None,
            };
        }
    }

    /// `list(pairs)` or `", ".join(pairs)`
    fn takes_all_at_once(&self, call: Node<'a>) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        let [_] = arguments[..] else { return false };
        if let Some((separator, "join")) = function.as_attribute() {
            return self.types.of(separator).is(Type::STR);
        }
        let name = self.types.names.library(function);
        name.is_some_and(|name| use_of_arguments(&name) == Some(Use::Iterates))
    }
}

fn ending_with(consumer: Node) -> Stretch {
    Stretch { last_uses: vec![consumer], ..Stretch::of([consumer.statement()]) }
}
