//! Python's syntax: the outline of a file, and trees for the statements that are asked for.

mod code;
mod compile;
#[cfg(test)]
mod cpython_tests;
mod definitions;
mod expression;
mod filling;
mod globals;
mod grammar;
mod hand_layout;
mod keywords;
mod lexer;
mod magics;
mod outline;
mod parts;
mod pattern;
mod placement;
mod precedence;
mod primary;
mod shape;
mod slots;
mod source;
mod statement;
mod strings;
mod template;
mod tree;
mod views;
mod word_filter;

pub use code::Code;
pub use compile::{CompileError, compile_errors};
pub use grammar::use_allocator;
pub use keywords::is_keyword;
pub use lexer::{Token, TokenKind, is_word_char, tokens};
pub use magics::find_magics;
pub use outline::{Flags, Statement, StatementId, StatementKind};
pub use parts::Iteration;
pub use pattern::{Capture, Match, Pattern, Resolve};
pub use precedence::Precedence;
pub use source::{Mention, Parsing, Source};
pub use strings::{Literal, Part};
pub use template::{FillError, GlobalName, Template};
pub use tree::{Access, Kind, Node};
pub use views::{FieldView, ParameterKind};
pub use word_filter::{Filter, FilterTable, WordFilter};

/// Limits on what is read. Each is well above what CPython accepts or people write.
pub mod limits {
    pub const FILE_BYTES: usize = 64 << 20;
    pub const STATEMENTS: usize = 1_000_000;
    pub const TEMPLATE_BYTES: usize = 1 << 20;
    pub const INDENTATION_LEVELS: usize = 200;
    pub const BRACKET_LEVELS: usize = 500;
    pub const EXPRESSION_DEPTH: usize = 10_000;
    pub const EXPRESSION_TOKENS: usize = 1_000_000;
    /// Room on a thread's stack for the deepest expression that these allow.
    pub const STACK_BYTES: usize = 64 << 20;
}

/// A minor version of Python 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

fn error<T>(offset: usize, message: impl Into<String>) -> Result<T, SyntaxError> {
    Err(SyntaxError { offset, message: message.into() })
}

/// An error that quotes the start of `code`, which is at `offset`.
fn cannot_parse<T>(offset: usize, code: &str) -> Result<T, SyntaxError> {
    let shown: String = code.chars().take_while(|&c| c != '\n').take(20).collect();
    error(offset, format!("cannot parse this statement at `{shown}`"))
}
