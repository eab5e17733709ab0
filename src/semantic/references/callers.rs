//! How the project uses the names in a signature.

use super::context::{follows_quote, precedes_equals, precedes_quote};
use super::{Question, References, Search, Sieve, either, yes_if};
use crate::semantic::Answer;
use crate::semantic::summary::uses_of;
use crate::syntax::{Kind, Mention, Node, Source};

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

const KEYWORDS: Sieve = Sieve::of_text("keywords", |_, after| precedes_equals(after));
const QUOTED: Sieve =
    Sieve::of_text("quoted", |before, after| follows_quote(before) && precedes_quote(after));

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

impl<'a> References<'a> {
    /// Whether any file of the project has this use.
    pub fn occurs(&self, name_use: &NameUse) -> Answer {
        let question = Question::Use(name_use.clone());
        match name_use {
            NameUse::Keyword(name) => {
                self.ask_all(question, Search::new(&KEYWORDS, name), &passes_by_keyword)
            }
            NameUse::KeywordOf { name, function } => {
                let ask = |source, mentions: &[Mention]| self.passes_to(source, mentions, function);
                self.ask_all(question, Search::new(&KEYWORDS, name).beside(function), &ask)
            }
            NameUse::Quoted(name) => self.ask_all(question, Search::new(&QUOTED, name), &quotes),
            NameUse::Inspected(name) => self.is_inspected(name),
        }
    }

    fn passes_to(&self, source: &'a Source, mentions: &[Mention], function: &str) -> Answer {
        let keywords = mentions.iter().filter_map(|&mention| keyword_at(source, mention));
        // `partial(f, name=...)` passes it to `f`.
        let mut callees =
            keywords.filter_map(Node::parent).flat_map(|call| call.children().take(2));
        yes_if(callees.any(|callee| self.may_be_called(callee, function)))
    }

    /// Whether `node` may be something that is called `name`, or an alias of it.
    fn may_be_called(&self, node: Node<'a>, name: &str) -> bool {
        // `Class.__init__` and `Class()` stand for the class.
        let mut parts =
            std::iter::successors(Some(node.bare()), |part| match part.as_attribute() {
                Some((object, special)) if special.ends_with("__") => Some(object),
                _ => part.as_call().map(|(function, _)| function),
            });
        parts.any(|part| {
            let last_word = part.as_attribute().map_or(part.text(), |(_, word)| word);
            if last_word == name {
                return true;
            }
            uses_of(part.source(), name).contains(&part)
        })
    }

    fn is_inspected(&self, name: &str) -> Answer {
        let by_inspector = |inspector: &'static str| {
            let ask = |source: &'a Source, _: &[Mention]| {
                let mut subjects = self.inspected_by(source, inspector).into_iter();
                yes_if(subjects.any(|subject| self.may_be_called(subject, name)))
            };
            let question = Question::Use(NameUse::Inspected(format!("{inspector}({name})")));
            self.ask_all(question, Search::new(&Sieve::ALL, name).beside(inspector), &ask)
        };
        INSPECTORS.into_iter().map(by_inspector).fold(Answer::No, either)
    }

    /// What a file hands to an inspector. An inspector that is itself passed on counts as its own subject.
    fn inspected_by(&self, source: &'a Source, inspector: &'static str) -> Vec<Node<'a>> {
        let subject = |node: Node<'a>| {
            if inspector.starts_with("__") {
                return node.object();
            }
            match node.called_by().and_then(Node::as_call) {
                Some((_, arguments)) => arguments.first().map(|first| first.argument_value()),
                None => self.is_library_inspector(node).then_some(node),
            }
        };
        uses_of(source, inspector).into_iter().filter_map(subject).collect()
    }

    fn is_library_inspector(&self, node: Node<'a>) -> bool {
        let meanings = self.resolver.meanings(node);
        meanings.library_names().any(|name| matches!(name.parts(), ["inspect" | "typing", ..]))
    }

    /// Whether this file passes `name` by keyword to anything, or uses it as a key.
    pub fn is_keyword_in_file(&self, name: &str) -> bool {
        let source = self.resolver.source;
        let question =
            Question::Use(NameUse::KeywordOf { name: name.to_owned(), function: String::new() });
        let is_key = |mention: Mention| {
            let after = &source.text()[mention.offset + name.len()..];
            let string = source.string_at(mention).filter(|_| precedes_quote(after));
            string.and_then(Node::user).is_some_and(|user| user.is(Kind::Pair))
        };
        let ask = || {
            let has_key = source.mentions(name, source.all()).into_iter().any(is_key);
            either(yes_if(has_key), passes_by_keyword(source, &KEYWORDS.mentions_in(source, name)))
        };
        self.answers.get(question, ask) != Answer::No
    }

    /// Whether this file both inspects some signature and uses the function `name` as a value.
    pub fn may_be_inspected_in_file(&self, name: &str) -> bool {
        let source = self.resolver.source;
        let ask = |name: &str, compute: &dyn Fn() -> bool| {
            let question = Question::Use(NameUse::Inspected(name.to_owned()));
            self.answers.get(question, || yes_if(compute())) == Answer::Yes
        };
        let inspects =
            || INSPECTORS.iter().any(|inspector| !self.inspected_by(source, inspector).is_empty());
        let is_a_value = || {
            let mentions = source.mentions(name, source.all()).into_iter();
            let mut nodes = mentions.filter_map(|mention| source.expression_at(mention));
            nodes.any(|node| node.access().reads() && node.called_by().is_none())
        };
        ask("", &inspects) && ask(name, &is_a_value)
    }
}

fn keyword_at(source: &Source, mention: Mention) -> Option<Node<'_>> {
    source.node_at(mention, Kind::Label)?.parent().filter(|parent| parent.is(Kind::Keyword))
}

fn passes_by_keyword(source: &Source, mentions: &[Mention]) -> Answer {
    let at = |mention: Mention| {
        if source.parse(mention.statement).is_none() {
            return Answer::Unknown;
        }
        // A doctest or `eval` may run `f(name=1)` from a string.
        let before = source.text()[..mention.offset].trim_end();
        let is_call_in_text =
            source.string_at(mention).is_some() && before.ends_with(['(', ',', '.']);
        yes_if(keyword_at(source, mention).is_some() || is_call_in_text)
    };
    mentions.iter().copied().map(at).fold(Answer::No, either)
}

fn quotes(source: &Source, mentions: &[Mention]) -> Answer {
    yes_if(
        mentions.iter().any(|&mention| !source.string_at(mention).is_some_and(is_key_for_percent)),
    )
}

/// `"%(name)s" % {"name": value}` calls nothing with that key.
fn is_key_for_percent(key: Node) -> bool {
    let mapping = key.user().filter(|entry| entry.is(Kind::Pair)).and_then(Node::parent);
    let operation = mapping.and_then(Node::user).and_then(Node::as_binary);
    operation
        .is_some_and(|(template, operator, _)| operator == "%" && template.bare().is(Kind::String))
}
