//! A file's bytes as Python source, and the way back.

use std::borrow::Cow;

use super::Failure;
use crate::syntax::{Parsing, Source, find_magics};
use crate::text::{Encoding, Fault, Notebook, Position, decode};

pub struct Document {
    pub source: Source,
    encoding: Encoding,
    notebook: Option<Notebook>,
}

impl Document {
    /// `known` is an earlier reading of the file. If it has the same text, its work is not repeated.
    pub fn open(
        bytes: &[u8],
        is_notebook: bool,
        parsing: Parsing,
        known: Option<&Source>,
    ) -> Result<Self, Fault> {
        let (text, encoding) = decode(bytes)?;
        let (notebook, code) = take_out_code(text, is_notebook)?;
        let source = match known {
            Some(known) if known.text() == code => known.twin(parsing),
            _ => Source::new(code.into_owned(), parsing),
        };
        Ok(Self { source, encoding, notebook })
    }

    /// For Python code that an editor has decoded.
    pub fn of_text(text: &str, parsing: Parsing) -> Result<Self, Fault> {
        let encoding = Encoding::declared_in(text)?;
        Ok(Self { source: Source::new(text.to_owned(), parsing), encoding, notebook: None })
    }

    /// The text that [`Self::open`] would give.
    pub fn code_in(bytes: &[u8], is_notebook: bool) -> Result<Cow<'_, str>, Fault> {
        let (text, _) = decode(bytes)?;
        Ok(take_out_code(text, is_notebook)?.1)
    }

    /// The language of a notebook that is not in Python.
    pub fn other_language(&self) -> Option<&str> {
        self.notebook.as_ref()?.other_language.as_deref()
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

fn take_out_code(text: Cow<str>, is_notebook: bool) -> Result<(Option<Notebook>, Cow<str>), Fault> {
    if !is_notebook {
        return Ok((None, text));
    }
    let (notebook, module) = Notebook::parse(text.into_owned(), find_magics)?;
    Ok((Some(notebook), module.into()))
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::new(match failure {
            Failure::Syntax(error) => error.message,
            Failure::Unsettled(rules) => format!(
                "the rule `{}` never settles: its result keeps matching",
                rules.join("` or `")
            ),
            Failure::Invalid(cause) => format!(
                "the fixed text would not compile ({cause}), so the file was left alone. Unless a \
                 rule of the project's own wrote that, please report this bug, with the file"
            ),
            Failure::Bug(cause) => format!(
                "internal error ({cause}); the file was left alone. Please report this bug, with the file"
            ),
        })
    }
}
