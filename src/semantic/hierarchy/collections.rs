//! Which methods a subclass of `dict`, `list`, `set` or `tuple` has of its own.

use super::Hierarchy;
use crate::semantic::QualifiedName;
use crate::semantic::library::{Overrides, is_dict};
use crate::syntax::Node;

/// Each way to differ from the base, with the methods that bring it about.
type Methods = &'static [(Overrides, &'static [&'static str])];

const OF_DICT: Methods = &[
    (Overrides::OWN_KEYS, &["keys", "__iter__", "__contains__"]),
    (Overrides::OWN_ITEMS, &["items", "values", "__getitem__", "__len__"]),
    (Overrides::OWN_UPDATE, &["update", "__setitem__"]),
];

const OF_OTHER_COLLECTION: Methods = &[
    (Overrides::OWN_LENGTH, &["__iter__", "__reversed__", "__getitem__", "__len__"]),
    (Overrides::OWN_UPDATE, &["update", "add"]),
];

impl<'a> Hierarchy<'a> {
    pub(super) fn collection_overrides(
        &self,
        class: Node<'a>,
        bases: &[QualifiedName],
    ) -> Overrides {
        let table = if bases.iter().any(is_dict) {
            OF_DICT
        } else if bases.iter().any(is_other_collection) {
            OF_OTHER_COLLECTION
        } else {
            return Overrides::empty();
        };
        let has_any = |methods: &[&str]| methods.iter().any(|it| self.has_member(class, it));
        table.iter().filter(|(_, methods)| has_any(methods)).map(|&(found, _)| found).collect()
    }
}

fn is_other_collection(name: &QualifiedName) -> bool {
    matches!(
        name.parts(),
        ["builtins", "list" | "set" | "tuple" | "str"] | ["typing", "List" | "Set" | "Tuple"]
    )
}
