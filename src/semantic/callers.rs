//! How the rest of the project uses the names in a signature.
//!
//! A rule asks [`Callers`]. If nobody has searched for that use yet, the question is noted, and
//! whoever runs the engine searches the project with [`CallerSearch`] and runs it again.

use std::cell::RefCell;

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::Answer;
use crate::syntax::{Kind, Mention, Node, Parsing, Source, is_word_char};

/// Functions and attributes that expose the names or kinds of a function's parameters.
pub(super) const INSPECTORS: [&str; 6] =
    ["signature(", "argspec(", "getcallargs(", "get_type_hints(", ".__code__", ".__annotations__"];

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

/// What one file's rules may know of the project.
pub struct Callers<'a> {
    searched: &'a FxHashSet<NameUse>,
    found: &'a FxHashSet<NameUse>,
    unanswered: RefCell<Vec<NameUse>>,
}

impl<'a> Callers<'a> {
    pub fn new(searched: &'a FxHashSet<NameUse>, found: &'a FxHashSet<NameUse>) -> Self {
        Self { searched, found, unanswered: RefCell::default() }
    }

    pub fn occurs(&self, name_use: NameUse) -> Answer {
        if !self.searched.contains(&name_use) {
            self.unanswered.borrow_mut().push(name_use);
            Answer::Unknown
        } else if self.found.contains(&name_use) {
            Answer::Yes
        } else {
            Answer::No
        }
    }

    pub fn has_unanswered(&self) -> bool {
        !self.unanswered.borrow().is_empty()
    }

    pub fn into_unanswered(self) -> Vec<NameUse> {
        self.unanswered.into_inner()
    }
}

/// Looks for a set of uses, in one file at a time.
pub struct CallerSearch<'a> {
    wanted: &'a FxHashSet<NameUse>,
    /// Matches where a wanted name is quoted or is followed by `=`.
    names: Option<regex::Regex>,
}

impl<'a> CallerSearch<'a> {
    pub fn new(wanted: &'a FxHashSet<NameUse>) -> Self {
        let (mut private, mut receivers) = (false, FxHashSet::default());
        for name_use in wanted {
            match name_use {
                NameUse::KeywordOf { name, .. } => _ = receivers.insert(regex::escape(name)),
                NameUse::Keyword(_) | NameUse::Quoted(_) => private = true,
                NameUse::Inspected(_) => {}
            }
        }
        let private = private.then(|| r#"__[0-9A-Za-z_\u{80}-\u{10ffff}]*[0-9A-Za-z\u{80}-\u{10ffff}]_?(?:["']|(?:[ \t\r\n\\]|#[^\n]*\n)*=)"#.to_owned());
        let alternatives: Vec<_> =
            receivers.into_iter().map(|name| format!("{name}[ \\t]*=")).chain(private).collect();
        Self {
            wanted,
            names: regex::Regex::new(&alternatives.join("|"))
                .ok()
                .filter(|_| !alternatives.is_empty()),
        }
    }

    pub fn uses_in(&self, text: &str) -> Vec<NameUse> {
        let mut uses = inspections(text);
        let mut keywords = Vec::new();
        for found in self.names.iter().flat_map(|names| names.find_iter(text)) {
            let start = text[..found.start()].trim_end_matches(is_word_char).len();
            let word = word_after(&text[start..]);
            if found.as_str().ends_with('=') {
                let is_wanted = !word.contains("__")
                    || self.wanted.contains(&NameUse::Keyword(word.to_owned()));
                keywords.extend(
                    (is_wanted && !text[found.end()..].starts_with('=')).then_some((start, word)),
                );
            } else if text[..start].ends_with(['"', '\'']) {
                uses.push(NameUse::Quoted(word.to_owned()));
            }
        }
        if !keywords.is_empty() {
            let source = Source::new(text.to_owned(), Parsing::OnDemand);
            uses.extend(
                keywords.into_iter().flat_map(|(offset, word)| keyword_uses(&source, offset, word)),
            );
        }
        uses.retain(|name_use| self.wanted.contains(name_use));
        uses
    }
}

fn word_after(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_word_char).len()]
}

fn keyword_uses(source: &Source, offset: usize, word: &str) -> Vec<NameUse> {
    let label = source
        .statement_at(offset)
        .and_then(|statement| source.node_at(Mention { statement, offset }, Kind::Label));
    let Some(keyword) = label.and_then(Node::parent).filter(|parent| parent.is(Kind::Keyword))
    else {
        // In a file that cannot be read, any such text may be a call.
        return source.error().map(|_| NameUse::Keyword(word.to_owned())).into_iter().collect();
    };
    // `partial(f, name=...)` passes it to `f`.
    let functions = keyword.parent().into_iter().flat_map(|call| call.children().take(2));
    let last_words = functions
        .map(|function| function.as_attribute().map_or(function.text(), |(_, method)| method));
    let of_functions = last_words.map(|function| NameUse::KeywordOf {
        name: word.to_owned(),
        function: function.to_owned(),
    });
    of_functions.chain([NameUse::Keyword(word.to_owned())]).collect()
}

fn inspections(text: &str) -> Vec<NameUse> {
    let is_dotted = |c: char| is_word_char(c) || c == '.';
    let subjects = INSPECTORS.iter().flat_map(|inspector| {
        memmem::find_iter(text.as_bytes(), inspector).map(|at| match inspector.starts_with('.') {
            true => &text[text[..at].trim_end_matches(is_word_char).len()..at],
            false => {
                let argument = text[at + inspector.len()..].trim_start();
                let dotted =
                    &argument[..argument.len() - argument.trim_start_matches(is_dotted).len()];
                // `signature(Class().method)` names the method after the call.
                argument[dotted.len()..].strip_prefix("().").map_or(dotted, word_after)
            }
        })
    });
    // `Class.__init__` stands for the class.
    subjects
        .filter_map(|dotted| dotted.rsplit('.').find(|part| !part.ends_with("__")))
        .map(|name| NameUse::Inspected(name.to_owned()))
        .collect()
}
