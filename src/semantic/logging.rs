//! Calls that log a message, as linters and reviewers recognise them.

use std::cell::OnceCell;
use std::rc::Rc;

use super::names::Names;
use crate::syntax::{Kind, Node};

const METHODS: [&str; 9] =
    ["debug", "info", "warning", "warn", "error", "exception", "critical", "fatal", "log"];

pub struct Logging<'a> {
    names: Rc<Names<'a>>,
    is_mostly_lazy: OnceCell<bool>,
}

/// `logger.info(message, *arguments)`
struct LoggingCall<'a> {
    message: Node<'a>,
    has_arguments: bool,
}

impl<'a> Logging<'a> {
    pub(super) fn new(names: Rc<Names<'a>>) -> Self {
        Self { names, is_mostly_lazy: OnceCell::new() }
    }

    /// The logging call that has `node` as its message.
    pub fn call_with_message(&self, node: Node<'a>) -> Option<Node<'a>> {
        let mut outer = node.ancestors();
        let call = outer.find(|it| !matches!(it.kind(), Kind::Parenthesized | Kind::Keyword))?;
        (self.read(call)?.message == node.bare()).then_some(call)
    }

    /// Whether the file leaves the formatting to the logger in at least half of the calls that format.
    pub fn is_mostly_lazy(&self) -> bool {
        *self.is_mostly_lazy.get_or_init(|| {
            let candidates = METHODS.iter().flat_map(|method| self.names.statements_naming(method));
            let nodes = self.names.resolver.source.candidates(candidates).flat_map(Node::subtree);
            let (mut lazy, mut eager) = (0, 0);
            for call in nodes.filter_map(|node| self.read(node)) {
                if is_formatted(call.message) {
                    eager += 1;
                } else if call.has_arguments {
                    lazy += 1;
                }
            }
            lazy > 0 && lazy >= eager
        })
    }

    fn read(&self, call: Node<'a>) -> Option<LoggingCall<'a>> {
        if !call.is(Kind::Call) {
            return None;
        }
        let method = self.logging_method(call.child(0)?)?;
        let (_, arguments) = call.as_call()?;
        // logger.log(level, message)
        let position = usize::from(method == "log");
        let positional: Vec<_> = arguments.iter().filter(|it| !it.is(Kind::Keyword)).collect();
        let by_keyword = || {
            let mut keywords = arguments.iter().filter_map(|argument| argument.as_keyword());
            keywords.find(|&(label, _)| label == "msg").map(|(_, value)| value)
        };
        let message = positional.get(position).map(|&&it| it).or_else(by_keyword)?;
        Some(LoggingCall {
            message: message.bare(),
            has_arguments: positional.len() > position + 1,
        })
    }

    fn logging_method(&self, function: Node<'a>) -> Option<&'a str> {
        if let Some((receiver, method)) = function.bare().as_attribute() {
            return (METHODS.contains(&method) && self.is_logger(receiver)).then_some(method);
        }
        // from logging import info
        let mut words = self.names.resolver.last_words(function).into_iter();
        let method = words.find(|word| METHODS.contains(word))?;
        self.is_from_logging(function).then_some(method)
    }

    /// Linters go by the name, so that counts as well as where the value comes from.
    fn is_logger(&self, receiver: Node<'a>) -> bool {
        let callee = |node: Node<'a>| node.as_call().map_or(node, |(function, _)| function);
        let sources = self.names.resolver.sources(receiver, |_| Vec::new());
        sources.into_iter().map(callee).any(|origin| {
            origin.last_word().is_some_and(is_logger_name) || self.is_from_logging(origin)
        })
    }

    fn is_from_logging(&self, node: Node<'a>) -> bool {
        self.names.resolve(node).is_some_and(|found| found.name.parts().starts_with(&["logging"]))
    }
}

/// `log`, `_LOG`, `access_log` or `getLogger`, but not `dialog`.
fn is_logger_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.split('_').any(|word| word == "log" || word.ends_with("logger") || word == "logging")
}

/// Whether a message is put together before the call.
fn is_formatted(message: Node) -> bool {
    match message.kind() {
        Kind::String => message.children().next().is_some(),
        Kind::Binary => true,
        _ => matches!(message.as_method_call(), Some((_, "format", _))),
    }
}
