//! The text of a settings file, ours or another tool's, and ways to look into its TOML.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Error;
use crate::system::path_text;
use crate::text::Position;

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

pub(super) struct Document {
    pub path: PathBuf,
    /// How messages name it.
    pub shown: String,
    pub text: String,
}

impl Document {
    /// `None` if there is no regular file at `path`. Opening a FIFO would wait for ever.
    pub fn read(path: &Path, cwd: &Path) -> io::Result<Option<Self>> {
        if !path.is_file() {
            return Ok(None);
        }
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        // This obeys a byte order mark. Windows PowerShell writes UTF-16 with one.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Some(Self { path: path.to_owned(), shown: shown(path, cwd), text: text.into_owned() }))
    }

    /// The text of `--config KEY=VALUE`.
    pub fn inline(text: &str) -> Self {
        Self { path: PathBuf::new(), shown: "--config".to_owned(), text: text.to_owned() }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn is_pyproject(&self) -> bool {
        self.path.ends_with("pyproject.toml")
    }

    pub fn parse(&self) -> Result<DeTable<'_>, Error> {
        match DeTable::parse(&self.text) {
            Ok(table) => Ok(table.into_inner()),
            Err(error) => Err(self.error(error.span().unwrap_or_default(), error.message())),
        }
    }

    pub fn error(&self, span: Range<usize>, message: impl Display) -> Error {
        let before = self.text.get(..span.start).unwrap_or_default();
        let Position { line, column, .. } = Position::after(before);
        Error(format!("{}:{line}:{column}: {message}", self.shown))
    }

    /// For a text that cannot be parsed. It may be in a wide encoding, with zeros between letters.
    pub fn mentions(&self, word: &str) -> bool {
        self.text.replace('\0', "").contains(word)
    }

    /// Names a value's origin, as in "line-length in ruff.toml".
    pub fn place_of(&self, key: &str) -> String {
        format!("{key} in {}", self.shown)
    }
}

pub(super) fn shown(path: &Path, cwd: &Path) -> String {
    path_text(path.strip_prefix(cwd).unwrap_or(path))
}

/// The value at a path of keys.
pub(super) fn lookup<'t, 'a>(table: &'t DeTable<'a>, keys: &[&str]) -> Option<&'t Value<'a>> {
    let (last, outer) = keys.split_last()?;
    lookup_table(table, outer)?.get(*last)
}

pub(super) fn lookup_table<'t, 'a>(
    table: &'t DeTable<'a>,
    keys: &[&str],
) -> Option<&'t DeTable<'a>> {
    keys.iter().try_fold(table, |table, key| table.get(*key)?.get_ref().as_table())
}

pub(super) fn as_number(value: &Value) -> Option<usize> {
    let integer = value.get_ref().as_integer()?;
    usize::from_str_radix(integer.as_str(), integer.radix()).ok()
}

/// The strings in a list, or a lone string. Other tools' mistakes are theirs to report.
pub(super) fn strings<'t>(value: &'t Value) -> Vec<&'t str> {
    match value.get_ref().as_array() {
        Some(items) => items.iter().filter_map(|item| item.get_ref().as_str()).collect(),
        None => value.get_ref().as_str().into_iter().collect(),
    }
}
