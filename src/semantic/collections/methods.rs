//! Whether a collection's methods are sure to do what the builtin's do.

use super::Collections;
use crate::semantic::library::{Overrides, is_plain_base, is_standard_name};
use crate::semantic::summary::Summary;
use crate::semantic::{Answer, Type};
use crate::syntax::{Kind, Node};

/// Which of a dict's views must agree with the dict.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// `keys()`, with a loop over it and with `in`.
    Keys,
    /// Also `items()` and `values()`, with its lookups.
    All,
}

impl<'a> Collections<'a> {
    /// Whether a value's views agree with it, as those of a dict do. `No` if it cannot be iterated.
    pub fn iterates_as_dict(&self, node: Node<'a>, view: View) -> Answer {
        if self.is_namespace(node.bare()) {
            return Answer::Yes;
        }
        let value = self.types.value_of(node);
        if value.class().is_some_and(|class| self.cannot_be_iterated(class)) {
            return Answer::No;
        }
        let overrides = match view {
            View::Keys => Overrides::OWN_KEYS,
            View::All => Overrides::OWN_KEYS | Overrides::OWN_ITEMS,
        };
        let is_dict = match value.class() {
            // An instance of one of the project's subclasses counts as an object too.
            Some(class) => {
                value.kinds.contains(Type::DICT)
                    && value.kinds.is(Type::DICT | Type::OBJECT)
                    && !self.types.classes.hierarchy.ancestry(class).has_unseen_base()
            }
            None => value.kinds.is(Type::DICT),
        };
        if is_dict && !self.formats.may_override(node, overrides) {
            return Answer::Yes;
        }
        Answer::Unknown
    }

    /// `item.__dict__`, `vars(item)` or `globals()`
    fn is_namespace(&self, node: Node<'a>) -> bool {
        let is_attribute = matches!(node.as_attribute(), Some((_, "__dict__")));
        let called = node.as_call().and_then(|(function, _)| self.types.names.builtin(function));
        // A class may make `__dict__` a property.
        let is_redefined =
            || Summary::of(node.source(), "__dict__").stores().any(|it| it.is(Kind::Name));
        (is_attribute || matches!(called, Some("vars" | "globals" | "locals"))) && !is_redefined()
    }

    fn cannot_be_iterated(&self, class: Node<'a>) -> bool {
        let hierarchy = &self.types.classes.hierarchy;
        let ancestry = hierarchy.ancestry(class);
        !ancestry.is_open()
            && ancestry.library_bases.iter().all(is_plain_base)
            && !hierarchy.has_member(class, "__iter__")
    }

    /// The dict of `table.keys()`, `table.values()` or `table.items()`, if it is proved to be one.
    pub(super) fn dict_behind_view(&self, call: Node<'a>) -> Option<Node<'a>> {
        let (dict, "keys" | "values" | "items", arguments) = call.bare().as_method_call()? else {
            return None;
        };
        let is_plain =
            arguments.is_empty() && self.iterates_as_dict(dict, View::All) == Answer::Yes;
        is_plain.then_some(dict.bare())
    }

    /// The same for `table.items()` alone.
    pub fn dict_behind_items(&self, call: Node<'a>) -> Option<Node<'a>> {
        let (_, "items", _) = call.bare().as_method_call()? else { return None };
        self.dict_behind_view(call)
    }

    /// Whether `update` stores each item, on a value that is used as a `builtin` dict or set.
    pub fn updates_plainly(&self, node: Node<'a>, builtin: Type) -> Answer {
        let value = self.types.value_of(node);
        if value.kinds.overrides().contains(Overrides::OWN_UPDATE) {
            return Answer::No;
        }
        // An annotation admits a `Counter`. Without one, a subclass is `defaultdict` or `OrderedDict`.
        if value.kinds.is(builtin) && !value.kinds.contains(Type::DECLARED) {
            return Answer::Yes;
        }
        let lacks_update = |class| {
            let hierarchy = &self.types.classes.hierarchy;
            self.cannot_be_iterated(class) && !hierarchy.has_member(class, "update")
        };
        Answer::no_if(
            !value.kinds.intersects(builtin)
                || value.class().is_some_and(lacks_update)
                || (!value.kinds.is(builtin) && self.may_be_made_as_another(node)),
        )
    }

    /// `cells = [None] * size`, or `solver = z3.Solver()`
    fn may_be_made_as_another(&self, node: Node<'a>) -> bool {
        let names = &self.types.names;
        let operands =
            |it: Node<'a>| if it.is(Kind::Binary) { it.children().collect() } else { Vec::new() };
        let mut origins = names.resolver.sources(node, operands).into_iter();
        origins.any(|origin| {
            let maker = origin.as_call().and_then(|(function, _)| names.library(function));
            self.types.estimate_of(origin).kinds.is(Type::LIST)
                || maker.is_some_and(|name| !is_standard_name(&name))
        })
    }

    /// Whether a value is a builtin collection that gives as many items as its length says, each time.
    pub(super) fn is_sized(&self, node: Node<'a>) -> bool {
        let kinds = self.types.of(node);
        if kinds.is(Type::DICT) {
            return self.iterates_as_dict(node, View::All) == Answer::Yes;
        }
        kinds.is(Type::LIST | Type::TUPLE | Type::SET | Type::STR | Type::BYTES)
            && !self.formats.may_override(node, Overrides::OWN_LENGTH)
    }

    /// Whether a value may be a set or a dict. A set copies those in a way of its own.
    pub fn may_be_hashed(&self, node: Node<'a>) -> bool {
        let node = node.bare();
        let gives_iterator = |(function, _): (Node<'a>, _)| {
            let builtin = self.types.names.builtin(function);
            matches!(builtin, Some("range" | "zip" | "map" | "filter" | "enumerate" | "reversed"))
        };
        if node.is(Kind::Generator)
            || node.as_call().is_some_and(gives_iterator)
            || self.dict_behind_view(node).is_some()
        {
            return false;
        }
        // A `frozenset` is an object.
        self.types.of(node).intersects(Type::SET | Type::DICT | Type::OBJECT)
    }
}
