//! Calls that log a message, as linters and reviewers recognise them, and who receives them.

mod receivers;

use std::cell::OnceCell;
use std::rc::Rc;

pub use receivers::Receiver;

use super::names::Names;
use super::types::Types;
use crate::syntax::{Kind, Node, StatementId};

const METHODS: [&str; 9] =
    ["debug", "info", "warning", "warn", "error", "exception", "critical", "fatal", "log"];

pub struct Logging<'a> {
    names: Rc<Names<'a>>,
    types: Rc<Types<'a>>,
    is_mostly_lazy: OnceCell<bool>,
}

/// `logger.info(message, *arguments)`
#[derive(Clone, Copy)]
pub struct LoggingCall<'a> {
    pub call: Node<'a>,
    pub function: Node<'a>,
    pub method: &'a str,
    /// Without its parentheses.
    pub message: Node<'a>,
    /// Whether the message is where it could be passed without its keyword.
    pub is_in_position: bool,
    pub has_arguments: bool,
}

impl<'a> Logging<'a> {
    pub(super) fn new(types: Rc<Types<'a>>) -> Self {
        Self { names: types.names.clone(), types, is_mostly_lazy: OnceCell::new() }
    }

    /// The logging calls that put their message together themselves.
    pub fn eager_calls(&self) -> Vec<LoggingCall<'a>> {
        let source = self.names.resolver.source;
        let may_format =
            |&id: &StatementId| source.text()[source[id].span()].contains(['{', '%', '+']);
        let statements = source.candidates(self.likely_statements().filter(may_format));
        let calls = statements.flat_map(Node::subtree).filter_map(|node| self.read_any(node));
        let is_logged = |found: &LoggingCall<'a>| {
            self.is_recognised(found)
                || found.function.object().is_some_and(|it| self.is_typed_as_logger(it))
        };
        calls.filter(|found| is_formatted(found.message) && is_logged(found)).collect()
    }

    fn likely_statements(&self) -> impl Iterator<Item = StatementId> {
        METHODS.iter().flat_map(|method| self.names.statements_naming(method))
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
            let statements = self.names.resolver.source.candidates(self.likely_statements());
            let nodes = statements.flat_map(Node::subtree);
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
        self.read_any(call).filter(|found| self.is_recognised(found))
    }

    /// A call of something that has the name of a logger's method.
    fn read_any(&self, call: Node<'a>) -> Option<LoggingCall<'a>> {
        if !call.is(Kind::Call) {
            return None;
        }
        let function = call.child(0)?.bare();
        let words = match function.as_attribute() {
            Some((_, method)) => vec![method],
            // from logging import info
            None => self.names.resolver.last_words(function),
        };
        let method = words.into_iter().find(|word| METHODS.contains(word))?;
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
            call,
            function,
            method,
            message: message.bare(),
            is_in_position: positional.len() >= position
                && arguments.get(position).is_some_and(|it| it.argument_value() == message),
            has_arguments: positional.len() > position + 1,
        })
    }

    fn is_recognised(&self, found: &LoggingCall<'a>) -> bool {
        let index = &self.names.index;
        match found.function.object() {
            Some(receiver) => index.looks_like_logger(receiver),
            None => index.is_from_logging(found.function),
        }
    }
}

/// Whether a message is put together before the call.
fn is_formatted(message: Node) -> bool {
    match message.kind() {
        Kind::String => message.children().next().is_some(),
        Kind::Binary => true,
        _ => matches!(message.as_method_call(), Some((_, "format", _))),
    }
}
