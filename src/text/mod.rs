//! Ranges, lines, edits and encodings. Nothing here knows Python's grammar.

mod code_page;
mod edit;
mod encoding;
mod lines;
mod notebook;
mod span;

pub use edit::{Edit, OffsetMap, apply};
pub use encoding::{Encoding, decode, without_bom};
pub use lines::{Lines, Position, width};
pub use notebook::{CELL_MARKER, MAGIC_MARKER, Notebook};
pub use span::Span;

/// Why a file's content cannot be handled, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub position: Option<Position>,
    pub message: String,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { position: None, message: message.into() }
    }

    pub fn at(position: Position, message: impl Into<String>) -> Self {
        Self { position: Some(position), message: message.into() }
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(score, _)| *score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
