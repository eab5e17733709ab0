//! What the project's other tools say: its packaging, ruff, black, flake8, pylint and isort.

mod black;
mod flake8;
mod isort;
mod pylint;
mod ruff;
mod ruff_patterns;
mod ruff_selection;
mod unowned;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::DeTable;

use super::document::{Document, Value, as_number, lookup_table, shown};
use super::presence::{Presence, SettingsFile};
use super::target::{Declaration, Packaging, PythonTarget};
use crate::rules::Lint;
use black::Black;
use flake8::Flake8;
use isort::Sorting;
use pylint::Pylint;
use ruff::Ruff;
pub(super) use ruff::RuffReader;

/// The default of both ruff and black.
pub(super) const DEFAULT_LINE_LENGTH: usize = 88;

#[derive(Clone)]
pub(super) struct LineLength {
    pub columns: usize,
    pub origin: String,
}

impl LineLength {
    fn of(value: &Value, tool: &str, file: &Document) -> Option<Self> {
        // Black also takes a number in quotes.
        let columns = as_number(value).or_else(|| value.get_ref().as_str()?.parse().ok())?;
        Self::new(columns, file.place_of(&format!("{tool}'s line-length")))
    }

    fn new(columns: usize, origin: String) -> Option<Self> {
        (columns > 0).then(|| Self { columns: columns.min(u16::MAX.into()), origin })
    }
}

/// The nearest settings of each tool, as seen from one folder.
#[derive(Clone, Default)]
pub(super) struct Tools {
    packaging: Packaging,
    /// The nearest target of ruff or black, unless `packaging` is nearer still.
    formatter_target: Option<Declaration>,
    ruff: Option<Arc<Ruff>>,
    black: Option<Arc<Black>>,
    flake8: Option<Flake8>,
    pylint: Option<Arc<Pylint>>,
    isort: Option<Sorting>,
    /// The outermost folder with a settings file of any tool.
    folder: Option<PathBuf>,
}

impl Tools {
    /// Reads the files of one folder, except the pyproject.toml, which the caller has parsed.
    pub fn read_folder(&mut self, folder: &Path, present: Presence, cwd: &Path, ruff: &RuffReader) {
        self.folder = Some(folder.to_owned());
        let read = |file: SettingsFile| {
            if present.has(file) {
                Document::read(&folder.join(file.name()), cwd)
            } else {
                Ok(None)
            }
        };
        let shown = |file: SettingsFile| shown(&folder.join(file.name()), cwd);
        // Each replaces the one before, and both replace `[tool.ruff]`.
        for name in [SettingsFile::Ruff, SettingsFile::HiddenRuff] {
            match read(name) {
                Ok(Some(file)) => self.read_ruff_toml(&file, ruff),
                Ok(None) => {}
                Err(_) => self.ruff = Some(Arc::new(Ruff::unreadable(folder, &shown(name)))),
            }
        }
        match read(SettingsFile::SetupPy) {
            Ok(Some(file)) => self.packaging.read_setup_py(&file),
            Ok(None) => {}
            Err(_) => self.note_unreadable(&shown(SettingsFile::SetupPy)),
        }
        match read(SettingsFile::SetupCfg) {
            Ok(Some(file)) => {
                self.packaging.read_setup_cfg(&file);
                self.read_shared_ini(&file);
            }
            Ok(None) => {}
            Err(_) => self.note_unreadable(&shown(SettingsFile::SetupCfg)),
        }
        if let Ok(Some(file)) = read(SettingsFile::Tox) {
            self.read_shared_ini(&file);
        }
        if let Ok(Some(file)) = read(SettingsFile::Flake8) {
            self.flake8 = self.flake8.take().or_else(|| Flake8::read(&file));
        }
        // A file of pylint's own replaces its sections in a shared one.
        for name in [SettingsFile::HiddenPylintToml, SettingsFile::PylintToml] {
            if let Ok(Some(file)) = read(name)
                && let Ok(document) = file.parse()
            {
                self.pylint = Pylint::of_toml(&file, &document).map(Arc::new);
            }
        }
        for name in [SettingsFile::HiddenPylint, SettingsFile::Pylint] {
            if let Ok(Some(file)) = read(name) {
                self.pylint = Pylint::of_ini(&file, "").map(Arc::new);
            }
        }
        // isort looks for this file first.
        if let Ok(Some(file)) = read(SettingsFile::Isort) {
            self.isort = Sorting::of_isort_ini(&file, ["settings", "isort"]).or(self.isort.take());
        }
    }

    /// For setup.cfg and tox.ini. Each tool takes the first file that concerns it.
    fn read_shared_ini(&mut self, file: &Document) {
        if self.flake8.is_none() {
            self.flake8 = Flake8::read(file);
        }
        if self.pylint.is_none() {
            self.pylint = Pylint::of_ini(file, "pylint").map(Arc::new);
        }
        if self.isort.is_none() {
            self.isort = Sorting::of_isort_ini(file, ["isort", "tool:isort"]);
        }
    }

    pub fn read_pyproject(&mut self, file: &Document, document: &DeTable, ruff: &RuffReader) {
        self.packaging.read_pyproject(file, document);
        if let Some(table) = lookup_table(document, &["tool", "ruff"]) {
            self.ruff = Some(Arc::new(ruff.read(file, table)));
        }
        if let Some(table) = lookup_table(document, &["tool", "black"]) {
            self.black = Some(Arc::new(Black::new(file, table)));
        }
        if let Some(table) = lookup_table(document, &["tool", "isort"]) {
            self.isort = Some(Sorting::of_isort_table(file, table));
        }
        self.pylint = Pylint::of_toml(file, document).map(Arc::new);
    }

    pub fn read_broken_pyproject(&mut self, file: &Document) {
        self.packaging.read_broken_pyproject(file);
    }

    pub fn note_unreadable(&mut self, shown: &str) {
        self.packaging.note_unreadable(shown);
    }

    fn read_ruff_toml(&mut self, file: &Document, reader: &RuffReader) {
        let ruff = match file.parse() {
            Ok(table) => reader.read(file, &table),
            Err(_) => Ruff::unreadable(file.folder(), &file.place_of("the invalid TOML")),
        };
        self.ruff = Some(Arc::new(ruff));
    }

    /// Completes what one folder's own files say with what applies in the folder around it.
    pub fn inside(self, outer: &Self) -> Self {
        let ruff_target = self.ruff.iter().filter_map(|ruff| ruff.target.clone());
        let black_target = self.black.iter().filter_map(|black| black.target.clone());
        let mut formatter_target = Declaration::oldest(ruff_target.chain(black_target));
        let mut packaging = self.packaging;
        // A package that names its own Pythons is a project of its own, as in a monorepo.
        if packaging.required.is_none() {
            formatter_target = formatter_target.or_else(|| outer.formatter_target.clone());
            packaging.required = outer.packaging.required.clone();
            packaging.classified = packaging.classified.or(outer.packaging.classified.clone());
        }
        Self {
            packaging,
            formatter_target,
            ruff: self.ruff.or_else(|| outer.ruff.clone()),
            black: self.black.or_else(|| outer.black.clone()),
            flake8: self.flake8.or_else(|| outer.flake8.clone()),
            pylint: self.pylint.or_else(|| outer.pylint.clone()),
            isort: self.isort.or_else(|| outer.isort.clone()),
            folder: outer.folder.clone().or(self.folder),
        }
    }

    pub fn target(&self) -> PythonTarget {
        let declared = self.packaging.required.iter().chain(&self.formatter_target).cloned();
        PythonTarget::of_project(Declaration::oldest(declared), self.packaging.classified.clone())
    }

    /// What ruff's `per-file-target-version` says.
    pub fn target_of(&self, file: &Path) -> Option<Declaration> {
        self.ruff.as_ref()?.target_of(file)
    }

    /// Whether any linter would report `lint` in `file`. `None` if none has settings that say.
    pub fn reports(&self, lint: Lint, file: &Path) -> Option<bool> {
        let by_ruff = self.ruff.as_ref().and_then(|ruff| ruff.reports(lint, file));
        let by_pylint = self.pylint.as_ref().map(|pylint| pylint.reports(lint));
        let by_flake8 =
            self.flake8.as_ref().map(|flake8| lint == Lint::LongLine && flake8.reports_long_lines);
        by_ruff.max(by_pylint).max(by_flake8)
    }

    /// `None` stands for the default.
    pub fn line_length(&self) -> Option<&LineLength> {
        let of_ruff = self.ruff.as_ref().and_then(|ruff| ruff.line_length.as_ref());
        let of_black = self.black.as_ref().and_then(|black| black.line_length.as_ref());
        let of_flake8 = self.flake8.as_ref().and_then(|flake8| flake8.line_length.as_ref());
        let of_pylint = self.pylint.as_ref().and_then(|pylint| pylint.line_length.as_ref());
        let of_linters = of_flake8.into_iter().chain(of_pylint).min_by_key(|length| length.columns);
        match (&self.ruff, &self.black) {
            (Some(ruff), Some(black)) if ruff.folder.starts_with(&black.folder) => {
                of_ruff.or(of_black)
            }
            // Black wraps at its own default, however much flake8 allows.
            (_, Some(_)) => of_black.or(of_ruff),
            // So may ruff, but it may also be just a linter beside a stricter flake8.
            (Some(_), None) => {
                of_ruff.or(of_linters.filter(|length| length.columns < DEFAULT_LINE_LENGTH))
            }
            (None, None) => of_linters,
        }
    }

    /// Ruff's settings for imports, unless isort's own are nearer.
    pub fn sorting(&self) -> Option<&Sorting> {
        let Some(ruff) = &self.ruff else { return self.isort.as_ref() };
        match &self.isort {
            Some(isort) if !ruff.folder.starts_with(&isort.folder) => Some(isort),
            isort => ruff.sorting.as_ref().or(isort.as_ref()),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }
}
