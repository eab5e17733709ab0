//! Settings: read from files and flags, and resolved for each folder.

mod advice;
mod document;
mod file;
mod glob_list;
mod globs;
mod ini;
mod options;
mod per_file;
mod presence;
mod project_rules;
mod resolver;
mod selection;
mod settings;
mod show;
mod target;
mod tools;
mod values;

pub use advice::advise_exclusions;
pub use globs::Globs;
pub use options::{Format, Options, parse_fact};
pub use per_file::FileSettings;
pub use presence::Presence;
pub use resolver::{Request, Resolver, Sources};
pub use settings::{Settings, check_rule_names};
pub use show::show;
pub use target::{has_python_2_statement, parse_target};

use selection::Catalogue;

/// A problem that stops the run before any file is touched.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Error(pub String);

impl Error {
    pub fn with_hint_at_rules(unknown_rule: String) -> Self {
        Self(format!("{unknown_rule} (--list-rules shows them all)"))
    }
}

/// Words an unknown name, with the nearest known one.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match crate::text::nearest(word, known) {
        Some(nearest) => format!("unknown {what} `{word}`; did you mean `{nearest}`?"),
        None => format!("unknown {what} `{word}`"),
    }
}
