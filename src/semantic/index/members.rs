//! Whether the project's own classes have an attribute that we know from a builtin type.

use super::Index;
use super::search::{Relation, Rows};
use super::subjects::Subject;
use crate::semantic::Answer;
use crate::semantic::summary::Summary;
use crate::syntax::{Kind, Node};

const MEMBERS: Relation = Relation {
    name: "members",
    read: |_, source, word| Rows::word_if(Summary::of(source, word).stores().any(is_member)),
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
}
