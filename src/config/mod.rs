//! Settings: read from files and flags, and resolved for each folder.

mod file;
mod globs;
mod neighbours;
mod options;
mod resolver;
mod selection;
mod settings;

pub use globs::Globs;
pub use options::{Format, Options, parse_fact, parse_target};
pub use resolver::{Resolver, Sources};
pub use selection::Catalogue;
pub use settings::Settings;

/// A problem that stops the run before any file is touched.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Error(pub String);

/// Words an unknown name, with the nearest known one.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match crate::text::nearest(word, known) {
        Some(nearest) => format!("unknown {what} `{word}`; did you mean `{nearest}`?"),
        None => format!("unknown {what} `{word}`"),
    }
}
