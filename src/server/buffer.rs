//! A Python document that is open in the editor.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Instant;

use lsp_types::{LanguageKind, TextDocumentContentChangeEvent as Change, TextDocumentItem};

use super::positions::{Encoding, Positions};
use super::uri::{is_untitled, path_of};
use crate::files;
use crate::syntax::{Parsing, Source};

pub struct Buffer {
    /// As the editor spells it. `None` if it has no name yet.
    pub path: Option<PathBuf>,
    pub version: i32,
    /// `None` while it is as it was opened.
    pub edited_at: Option<Instant>,
    text: String,
    encoding: Encoding,
    is_half_typed: OnceCell<bool>,
}

impl Buffer {
    /// `None` for a document that is not ours to check. The cell of a notebook is no whole module,
    /// so its fixes could be wrong, and an old revision in a diff view is not part of the project.
    pub fn open(document: TextDocumentItem, encoding: Encoding) -> Option<Self> {
        let path = path_of(&document.uri);
        let is_called_python = document.language_id == LanguageKind::Python;
        let is_ours = match &path {
            Some(path) if files::is_notebook(path) => false,
            Some(path) if path.is_file() && !files::is_python_if_named(path) => false,
            Some(path) => is_called_python || files::has_python_extension(path),
            None => is_called_python && is_untitled(&document.uri),
        };
        let TextDocumentItem { version, text, .. } = document;
        let (edited_at, is_half_typed) = Default::default();
        is_ours.then_some(Self { path, version, edited_at, text, encoding, is_half_typed })
    }

    pub fn change(&mut self, version: i32, changes: Vec<Change>) {
        self.version = version;
        self.edited_at = Some(Instant::now());
        self.is_half_typed.take();
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let span = Positions::new(&self.text, 0, self.encoding).span(part.range);
                    self.text.replace_range(span.start..span.end, &part.text);
                }
            }
        }
    }

    /// The text, without the byte order mark that some editors leave in it.
    pub fn code(&self) -> &str {
        self.text.strip_prefix('\u{feff}').unwrap_or(&self.text)
    }

    /// Whether any statement fails to parse. A check only notices those that it needs to read.
    pub fn is_half_typed(&self) -> bool {
        let parse = || Source::new(self.code().to_owned(), Parsing::Everything).error().is_some();
        *self.is_half_typed.get_or_init(parse)
    }

    /// For offsets in [`Self::code`].
    pub fn positions(&self) -> Positions<'_> {
        Positions::new(&self.text, self.text.len() - self.code().len(), self.encoding)
    }
}
