//! How the project uses the names in a signature.

use super::Index;
use super::search::{Relation, Rows};
use super::subjects::Subject;
use crate::semantic::Answer;
use crate::semantic::summary::{Summary, uses_of, walk_back};
use crate::syntax::{Kind, Node, Source};

/// Functions and attributes that expose the names or kinds of a function's parameters.
const INSPECTORS: [&str; 9] = [
    "signature",
    "from_callable",
    "getfullargspec",
    "getargspec",
    "getcallargs",
    "get_type_hints",
    "get_annotations",
    "__code__",
    "__annotations__",
];

const KEYWORDS: Relation =
    Relation { name: "keywords", read: |_, source, word| read_keywords(source, word) };

const QUOTED: Relation = Relation {
    name: "quoted",
    read: |_, source, word| {
        Rows::word_if(quoted(source, word).iter().any(|&key| !is_key_for_percent(key)))
    },
};

const KEYS: Relation = Relation {
    name: "keys",
    read: |_, source, word| {
        Rows::word_if(quoted(source, word).into_iter().any(|key| entry_of(key).is_some()))
    },
};

/// From the name of a function to the keywords that it is called with.
const CALLS: Relation =
    Relation { name: "calls", read: |_, source, word| read_calls(source, word) };

const INSPECTED: Relation =
    Relation { name: "inspected", read: |index, source, word| index.read_inspected(source, word) };

/// The word is that of an inspector.
const INSPECTS: Relation = Relation {
    name: "inspects",
    read: |index, source, word| {
        Rows::word_if(uses_of(source, word).into_iter().any(|it| index.is_inspector(it)))
    },
};

const VALUES: Relation = Relation {
    name: "values",
    read: |_, source, word| {
        Rows::word_if(Summary::of(source, word).uses().any(|it| it.called_by().is_none()))
    },
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NameUse {
    /// `f(name=...)`, with any function.
    Keyword(String),
    /// `function(name=...)` or `x.function(name=...)`.
    KeywordOf { name: String, function: String },
    /// `"name"`, perhaps a key of `**kwargs`.
    Quoted(String),
    /// `inspect.signature(name)`, `name.__code__` and the like.
    Inspected(String),
}

impl<'a> Index<'a> {
    /// Whether any file of the project has this use.
    pub fn occurs(&self, name_use: &NameUse) -> Answer {
        match name_use {
            NameUse::Keyword(name) => match self.holds(&KEYWORDS, name, &[Subject::Word]) {
                Answer::No => {
                    Answer::no_if(self.holds(&KEYWORDS, name, &[Subject::Unparsed]) == Answer::No)
                }
                answer => answer,
            },
            NameUse::KeywordOf { name, function } => {
                self.holds(&CALLS, function, &[Subject::Keyword(name.clone())])
            }
            NameUse::Quoted(name) => self.holds(&QUOTED, name, &[Subject::Word]),
            NameUse::Inspected(name) => self.holds(&INSPECTED, name, &[Subject::Word]),
        }
    }

    /// Whether this file passes `name` by keyword to anything, or uses it as a key.
    pub fn is_keyword_in_file(&self, name: &str) -> bool {
        let source = self.resolver.source;
        self.holds_in(source, &KEYWORDS, name, &[Subject::Word, Subject::Unparsed])
            || self.holds_in(source, &KEYS, name, &[Subject::Word])
    }

    /// Whether this file both inspects some signature and uses the function `name` as a value.
    pub fn may_be_inspected_in_file(&self, name: &str) -> bool {
        let source = self.resolver.source;
        self.inspects_any_signature(source)
            && self.holds_in(source, &VALUES, name, &[Subject::Word])
    }

    fn inspects_any_signature(&self, source: &'a Source) -> bool {
        INSPECTORS.iter().any(|word| self.holds_in(source, &INSPECTS, word, &[Subject::Word]))
    }

    /// For something that has the name of an inspector. One of the library may be passed on, too.
    fn is_inspector(&self, node: Node<'a>) -> bool {
        let is_of_library = || {
            let meanings = self.resolver.meanings(node);
            meanings.library_names().any(|name| matches!(name.parts(), ["inspect" | "typing", ..]))
        };
        matches!(node.as_attribute(), Some((_, "__code__" | "__annotations__")))
            || node.called_by().is_some_and(|call| call.child(1).is_some())
            || is_of_library()
    }

    fn read_inspected(&self, source: &'a Source, function: &str) -> Rows<'a> {
        let mut is_inspected = false;
        let aliases = walk_back(source, function, |summary| {
            is_inspected |=
                summary.uses().flat_map(stand_ins).any(|value| self.is_inspected(value));
            summary.aliases()
        });
        Rows { aliases, ..Rows::word_if(is_inspected) }
    }

    fn is_inspected(&self, function: Node<'a>) -> bool {
        let inspector = match function.passed_to() {
            Some((call, 0)) => call.child(0),
            _ => function.user().filter(|user| user.is(Kind::Attribute)),
        };
        let mut words = inspector.into_iter().flat_map(|it| self.resolver.last_words(it));
        words.any(|word| INSPECTORS.contains(&word)) || self.is_handed_to_inspecting_file(function)
    }

    /// `scale = validated(scale)`, where the file that defines `validated` inspects signatures.
    fn is_handed_to_inspecting_file(&self, function: Node<'a>) -> bool {
        if function.is(Kind::Call) {
            return false;
        }
        let Some(callee) = function.passed_to().and_then(|(call, _)| call.child(0)) else {
            return false;
        };
        let mut definitions = self.resolver.definitions_behind(callee).into_iter();
        definitions.any(|definition| self.inspects_any_signature(definition.source()))
    }
}

/// A function or a class, and what stands for it in `Class.__init__` and `Class()`.
fn stand_ins(function: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(function), |inner| {
        let is_special =
            |user: &Node| matches!(user.as_attribute(), Some((_, name)) if name.ends_with("__"));
        inner.called_by().or(inner.user().filter(is_special))
    })
}

fn read_calls<'a>(source: &'a Source, function: &str) -> Rows<'a> {
    let mut subjects = Vec::new();
    let aliases = walk_back(source, function, |summary| {
        for callee in summary.uses_beside_keywords().flat_map(stand_ins) {
            // `partial(f, name=...)` passes it to `f`.
            let call = callee
                .called_by()
                .or(callee.passed_to().filter(|&(_, at)| at == 0).map(|(call, _)| call));
            let keywords = call.into_iter().flat_map(Node::children).filter_map(Node::as_keyword);
            subjects.extend(keywords.map(|(label, _)| Subject::Keyword(label.to_owned())));
        }
        summary.aliases()
    });
    Rows { subjects, aliases }
}

fn read_keywords<'a>(source: &'a Source, name: &str) -> Rows<'a> {
    let summary = Summary::of(source, name);
    let is_passed = summary.keyword_calls().next().is_some()
        || summary.strings().any(|word| word.may_be_keyword());
    let mut rows = Rows::word_if(is_passed);
    rows.subjects.extend(summary.has_unparsed_call().then_some(Subject::Unparsed));
    rows
}

/// The strings that have `word` between quotes.
fn quoted<'a>(source: &'a Source, word: &str) -> Vec<Node<'a>> {
    let summary = Summary::of(source, word);
    summary.strings().filter(|word| word.is_whole_literal()).map(|word| word.string).collect()
}

fn entry_of(key: Node) -> Option<Node> {
    key.user().filter(|entry| entry.is(Kind::Pair))
}

/// `"%(name)s" % {"name": value}` calls nothing with that key.
fn is_key_for_percent(key: Node) -> bool {
    let mapping = entry_of(key).and_then(Node::parent);
    let operation = mapping.and_then(Node::user).and_then(Node::as_binary);
    operation
        .is_some_and(|(template, operator, _)| operator == "%" && template.bare().is(Kind::String))
}
