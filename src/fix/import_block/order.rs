//! The order in which isort puts sections, statements and names.

use std::cmp::Reverse;

use crate::fix::Import;
use crate::semantic::is_standard;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Future,
    Standard,
    /// Other people's packages, and those of the project's own that are not known to be.
    Packages,
    Own,
    Relative,
}

impl Section {
    pub fn of(import: &Import) -> Self {
        match import.module.as_str() {
            "__future__" => Self::Future,
            relative if relative.starts_with('.') => Self::Relative,
            module if is_standard(module) => Self::Standard,
            _ => Self::Packages,
        }
    }
}

type MemberKey = (MemberKind, Vec<u8>, String, Option<String>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StatementKey {
    comes_after_plain_imports: bool,
    levels_up: Reverse<usize>,
    module: Vec<u8>,
    is_from: bool,
    member: MemberKey,
}

/// Orders the statements of a section by their first import. `import x` comes before
/// `from x import y`, unless the file `mixes_styles`.
pub(super) fn statement_key(first: &Import, mixes_styles: bool) -> StatementKey {
    let is_from = first.name.is_some();
    let module = first.module.trim_start_matches('.');
    StatementKey {
        comes_after_plain_imports: is_from && !mixes_styles,
        levels_up: Reverse(first.module.len() - module.len()),
        module: natural(module),
        is_from,
        member: member_key(first),
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MemberKind {
    Star,
    Constant,
    Class,
    Other,
}

/// Orders the names of one module.
pub(super) fn member_key(import: &Import) -> MemberKey {
    let name = import.name.as_deref().unwrap_or_default();
    let is_upper_case = name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    let kind = if name == "*" {
        MemberKind::Star
    } else if is_upper_case && name.len() > 1 {
        MemberKind::Constant
    } else if name.starts_with(char::is_uppercase) {
        MemberKind::Class
    } else {
        MemberKind::Other
    };
    (kind, natural(name), name.to_owned(), import.alias.clone())
}

/// A key that ignores case and compares numbers by value, so that `int8` is before `int16`.
fn natural(name: &str) -> Vec<u8> {
    const WIDEST_NUMBER: usize = 20;
    let lower = name.to_lowercase();
    let mut key = Vec::with_capacity(name.len());
    for run in lower.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + WIDEST_NUMBER.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}
