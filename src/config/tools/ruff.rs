//! Ruff's settings, resolved as ruff does: one file, on top of those that it extends.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use toml::de::DeTable;

use super::LineLength;
use super::isort::Sorting;
use super::ruff_patterns::{Patterns, without_dots};
use super::ruff_selection::{Selection, lint_value};
use crate::config::document::{Document, Value, lookup, lookup_table, strings};
use crate::config::target::{Declaration, Floor};
use crate::rules::Lint;

/// More files than this in a chain of `extend` means that it loops.
const LONGEST_CHAIN: usize = 32;

/// Its lists of patterns are shared with the files that extend it.
#[derive(Clone, Default)]
pub struct Ruff {
    pub folder: PathBuf,
    pub line_length: Option<LineLength>,
    pub target: Option<Declaration>,
    pub sorting: Option<Sorting>,
    /// The keys of the table, and the value of each.
    per_file_targets: Option<Arc<(Patterns, Vec<Declaration>)>>,
    /// In the order of [`Lint::ALL`].
    selections: [Selection; Lint::ALL.len()],
    lint_exclude: Option<Arc<Patterns>>,
    exclude: Option<Arc<Patterns>>,
    extend_exclude: Vec<Arc<Patterns>>,
}

/// Reads ruff's settings. Hundreds of subprojects may extend one file, which is then read once.
pub struct RuffReader {
    cwd: PathBuf,
    /// By the file, and by how many others led to it. `None` if it cannot be read.
    extended: Mutex<FxHashMap<(PathBuf, usize), Option<Ruff>>>,
}

impl RuffReader {
    pub fn new(cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), extended: Mutex::default() }
    }

    /// `table` is the top of a ruff.toml, or `[tool.ruff]`.
    pub(super) fn read(&self, file: &Document, table: &DeTable) -> Ruff {
        self.read_link(file, table, 1)
    }

    /// `length` counts the files of the chain so far.
    fn read_link(&self, file: &Document, table: &DeTable, length: usize) -> Ruff {
        let mut ruff = match table.get("extend").and_then(|value| value.get_ref().as_str()) {
            Some(name) => {
                let path = without_dots(&file.folder().join(expand(name)));
                let unreadable =
                    || Ruff::unreadable(file.folder(), &file.place_of("ruff's extend"));
                self.extended(path, length + 1).unwrap_or_else(unreadable)
            }
            None => Ruff::default(),
        };
        ruff.apply(file, table);
        ruff
    }

    fn extended(&self, path: PathBuf, length: usize) -> Option<Ruff> {
        let known = || self.extended.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (path, length);
        if let Some(ruff) = known().get(&key) {
            return ruff.clone();
        }
        let ruff = self.read_extended(&key.0, length);
        known().entry(key).or_insert(ruff).clone()
    }

    fn read_extended(&self, path: &Path, length: usize) -> Option<Ruff> {
        if length > LONGEST_CHAIN {
            return None;
        }
        let file = Document::read(path, &self.cwd).ok()??;
        let document = file.parse().ok()?;
        let keys: &[&str] = if file.is_pyproject() { &["tool", "ruff"] } else { &[] };
        let table = lookup_table(&document, keys);
        Some(table.map(|table| self.read_link(&file, table, length)).unwrap_or_default())
    }
}

impl Ruff {
    /// For a ruff.toml that cannot be read. It still hides the files further up.
    pub fn unreadable(folder: &Path, shown: &str) -> Self {
        let target = Declaration { floor: Floor::Unknown, origin: shown.to_owned() };
        Self { folder: folder.to_owned(), target: Some(target), ..Self::default() }
    }

    /// Lays one file's settings over those of the file that it extends.
    fn apply(&mut self, file: &Document, table: &DeTable) {
        file.folder().clone_into(&mut self.folder);
        if let Some(value) = table.get("line-length") {
            self.line_length = LineLength::of(value, "ruff", file);
        }
        if let Some(isort) = lint_value(table, "isort").and_then(|value| value.get_ref().as_table())
        {
            self.sorting = Some(Sorting::of_ruff(file, isort, self.sorting.as_ref()));
        }
        self.apply_targets(file, table);
        for (lint, selection) in Lint::ALL.into_iter().zip(&mut self.selections) {
            selection.apply(lint, table, file.folder());
        }
        self.apply_patterns(file, table);
    }

    fn apply_targets(&mut self, file: &Document, table: &DeTable) {
        let declare = |value: &Value, key: &str| Declaration {
            floor: value.get_ref().as_str().map_or(Floor::Unknown, Floor::of_tag),
            origin: file.place_of(key),
        };
        if let Some(value) = table.get("target-version") {
            self.target = Some(declare(value, "ruff's target-version"));
        }
        let Some(targets) = lookup_table(table, &["per-file-target-version"]) else { return };
        let keys = targets.keys().map(|key| &**key.get_ref()).collect();
        let values = targets.values().map(|value| declare(value, "ruff's per-file-target-version"));
        self.per_file_targets =
            Some(Arc::new((Patterns::of_table(keys, file.folder()), values.collect())));
    }

    fn apply_patterns(&mut self, file: &Document, table: &DeTable) {
        let patterns = |keys: &[&str]| {
            Some(Arc::new(Patterns::new(strings(lookup(table, keys)?), file.folder())))
        };
        self.exclude = patterns(&["exclude"]).or(self.exclude.take());
        self.lint_exclude = patterns(&["lint", "exclude"]).or(self.lint_exclude.take());
        self.extend_exclude.extend(patterns(&["extend-exclude"]));
    }

    pub fn target_of(&self, file: &Path) -> Option<Declaration> {
        let (keys, targets) = self.per_file_targets.as_deref()?;
        Declaration::oldest(keys.selecting(file).into_iter().map(|key| targets[key].clone()))
    }

    /// Whether ruff would report `lint` in `file`. `None` if its settings choose no rules.
    pub fn reports(&self, lint: Lint, file: &Path) -> Option<bool> {
        Some(self.selections[lint as usize].is_on_in(file)? && self.exclusion_of(file).is_none())
    }

    /// The pattern that keeps ruff's linter from `file`, and the folder that it starts from.
    pub fn exclusion_of(&self, file: &Path) -> Option<(&str, &Path)> {
        for patterns in self.exclude.iter().chain(&self.extend_exclude) {
            if let Some(pattern) = patterns.matching_within(file, &self.folder) {
                return Some((pattern, &patterns.base));
            }
        }
        // Ruff tries these on the file alone, not on its folders.
        let patterns = self.lint_exclude.as_ref()?;
        Some((patterns.matching(file)?, &patterns.base))
    }
}

/// Expands a leading `~`, `$NAME` and `${NAME}`, as ruff does in `extend`.
fn expand(path: &str) -> PathBuf {
    let mut pieces = path.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = match piece.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some(braced) => braced,
            None => {
                let end = piece.find(|c: char| !c.is_alphanumeric() && c != '_');
                piece.split_at(end.unwrap_or(piece.len()))
            }
        };
        expanded += &std::env::var(name).unwrap_or_else(|_| format!("${name}"));
        expanded += rest;
    }
    match (expanded.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(expanded),
    }
}
