//! Whether the project's own classes have an attribute that we know from a builtin type.

use super::Index;
use super::search::{Relation, Rows};
use super::subjects::{Subject, is_definition};
use crate::semantic::Answer;
use crate::semantic::summary::Summary;
use crate::syntax::{Kind, Node};

const MEMBERS: Relation = Relation {
    name: "members",
    read: |_, source, word| Rows::word_if(Summary::of(source, word).stores().any(is_member)),
};

const METHODS: Relation = Relation {
    name: "methods",
    read: |_, source, word| {
        Rows::word_if(
            Summary::of(source, word).stores().any(|it| is_member(it) && is_definition(&it)),
        )
    },
};

/// `self.__name__ = None`, or the same in a class body.
const NON_TEXT_MEMBERS: Relation = Relation {
    name: "members that are no text",
    read: |_, source, word| {
        let is_own = |target: &Node| {
            is_member(*target) || target.object().is_some_and(|it| it.text() == "self")
        };
        let is_text =
            |value: Node| value.bare().is(Kind::String) || value.last_word() == Some(word);
        let summary = Summary::of(source, word);
        let mut values =
            summary.stores().filter(is_own).filter_map(|target| target.user()?.assigned_value());
        Rows::word_if(!values.all(is_text))
    },
};

fn is_member(name: Node) -> bool {
    let source = name.source();
    name.is(Kind::Name) && source.is_class(source[name.statement()].scope())
}

impl Index<'_> {
    /// Whether a class of the project defines or declares a method or an attribute called `name`.
    pub(in crate::semantic) fn is_member_of_a_class(&self, name: &str) -> Answer {
        self.holds(&MEMBERS, name, &[Subject::Word])
    }

    /// Whether a class of the project has a `def` called `name`, as a property is.
    pub(in crate::semantic) fn is_method_of_a_class(&self, name: &str) -> Answer {
        self.holds(&METHODS, name, &[Subject::Word])
    }

    /// Whether a class of the project gives an attribute such as `__name__` what may not be text.
    pub(in crate::semantic) fn is_given_other_than_text(&self, name: &str) -> Answer {
        self.holds(&NON_TEXT_MEMBERS, name, &[Subject::Word])
    }
}
