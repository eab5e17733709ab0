//! What keeps an open file from being examined, and how the user learns of it.

use std::path::{Path, PathBuf};

use crate::config::Error;
use crate::engine::{Cause, Refusal};
use crate::report::describe_fault;
use crate::system::path_text;

pub enum Obstacle {
    Excluded,
    Settings(String),
    /// With the file's name, as messages give it.
    Refused(PathBuf, Refusal),
}

impl Obstacle {
    /// With several folders, the user must learn whose `pyproject.toml` is meant.
    pub fn of_settings(Error(message): &Error, cwd: &Path) -> Self {
        let starts_with_full_path = Path::new(message).is_absolute();
        if starts_with_full_path {
            return Self::Settings(message.clone());
        }
        Self::Settings(format!("{message} (in {})", path_text(cwd)))
    }

    /// Its offset, if that is what this is.
    pub fn syntax_error(&self) -> Option<usize> {
        match self {
            Self::Refused(_, Refusal { cause: Cause::Syntax(offset), .. }) => Some(*offset),
            _ => None,
        }
    }

    pub fn describe(&self) -> Option<String> {
        match self {
            Self::Excluded => None,
            Self::Settings(message) => Some(message.clone()),
            Self::Refused(name, refusal) => Some(describe_fault(name, &refusal.fault)),
        }
    }

    /// A mistake in the buffer itself is usually one that is still being typed.
    pub fn needs_attention(&self) -> bool {
        match self {
            Self::Excluded => false,
            Self::Settings(_) => true,
            Self::Refused(_, refusal) => matches!(refusal.cause, Cause::Unsettled | Cause::Bug),
        }
    }
}
