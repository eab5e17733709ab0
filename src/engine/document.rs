//! A file's bytes as Python source, and the way back.

use super::Failure;
use crate::syntax::{Parsing, Source, find_magics};
use crate::text::{Encoding, Fault, Notebook, Position, decode};

pub struct Document {
    pub source: Source,
    encoding: Encoding,
    notebook: Option<Notebook>,
}

impl Document {
    pub fn open(bytes: &[u8], is_notebook: bool, parsing: Parsing) -> Result<Self, Fault> {
        let (text, encoding) = decode(bytes)?;
        let (notebook, text) = match is_notebook {
            true => Notebook::parse(text, find_magics)
                .map(|(notebook, module)| (Some(notebook), module))?,
            false => (None, text),
        };
        Ok(Self { source: Source::new(text, parsing), encoding, notebook })
    }

    pub fn position(&self, offset: usize) -> Position {
        let position = self.source.position(offset);
        self.notebook.as_ref().map_or(position, |notebook| notebook.locate(position))
    }

    /// The file's bytes with `text` as its code.
    pub fn bytes_with(&self, text: &str) -> Result<Vec<u8>, Fault> {
        match &self.notebook {
            Some(notebook) => self.encoding.encode(&notebook.rebuild(text)?),
            None => self.encoding.encode(text),
        }
    }

    pub fn explain(&self, failure: Failure) -> Fault {
        match failure {
            Failure::Syntax(error) => Fault::at(self.position(error.offset), error.message),
            other => other.into(),
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::new(match failure {
            Failure::Syntax(error) => error.message,
            Failure::Unsettled(rules) => format!(
                "the rule `{}` never settles: its result keeps matching",
                rules.join("` or `")
            ),
            Failure::Bug(cause) => format!(
                "internal error ({cause}); the file was left alone. Please report this bug, with the file"
            ),
        })
    }
}
