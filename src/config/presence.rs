//! Which settings files a folder holds. A walk knows from its listing, and so need not ask.

use std::ffi::OsStr;
use std::path::Path;

#[derive(Clone, Copy)]
pub(super) enum SettingsFile {
    Pathfix,
    Pyproject,
    Ruff,
    HiddenRuff,
    SetupCfg,
    SetupPy,
    Tox,
    Flake8,
    Isort,
    Pylint,
    HiddenPylint,
    PylintToml,
    HiddenPylintToml,
}

/// In the order of [`SettingsFile`].
const NAMES: [&str; 13] = [
    "pathfix.toml",
    "pyproject.toml",
    "ruff.toml",
    ".ruff.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    ".flake8",
    ".isort.cfg",
    "pylintrc",
    ".pylintrc",
    "pylintrc.toml",
    ".pylintrc.toml",
];

impl SettingsFile {
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Presence([bool; NAMES.len()]);

impl Presence {
    /// Asks the file system, for a folder that has not been listed.
    pub(super) fn probe(folder: &Path) -> Self {
        Self(NAMES.map(|name| folder.join(name).exists()))
    }

    /// Records one name of a listing. Case is left to the file system, which may ignore it.
    pub fn note(&mut self, name: &OsStr) {
        if let Some(index) = NAMES.iter().position(|known| name.eq_ignore_ascii_case(known)) {
            self.0[index] = true;
        }
    }

    pub(super) fn has(self, file: SettingsFile) -> bool {
        self.0[file as usize]
    }

    pub(super) fn is_empty(self) -> bool {
        self == Self::default()
    }
}
