//! Ruff's settings, resolved as ruff does: one file, on top of those that it extends.

use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::LineLength;
use super::isort::Sorting;
use super::ruff_patterns::{FileSelector, Patterns, without_dots};
use crate::config::document::{Document, Value, lookup, lookup_table, strings};
use crate::config::selection::digits_matched;
use crate::config::target::{Declaration, Floor};

/// More files than this in a chain of `extend` means that it loops.
const LONGEST_CHAIN: usize = 32;

#[derive(Default)]
pub struct Ruff {
    pub folder: PathBuf,
    pub line_length: Option<LineLength>,
    pub target: Option<Declaration>,
    pub sorting: Option<Sorting>,
    per_file_targets: Vec<(FileSelector, Declaration)>,
    selects_em102: bool,
    /// Beside `select = []`, an `ignore` also counts in the file that extends it.
    carried_ignore: Option<usize>,
    /// The patterns that switch EM102 off, from the key of the same name.
    per_file_ignores: Vec<FileSelector>,
    extend_per_file_ignores: Vec<FileSelector>,
    lint_exclude: Option<Patterns>,
    exclude: Option<Patterns>,
    extend_exclude: Vec<Patterns>,
}

impl Ruff {
    /// `table` is the top of a ruff.toml, or `[tool.ruff]`.
    pub fn new(file: &Document, table: &DeTable, cwd: &Path) -> Self {
        let mut ruff = Self { folder: file.folder().to_owned(), ..Self::default() };
        ruff.apply(file, table, cwd, 1);
        ruff
    }

    /// For a ruff.toml that cannot be read. It still hides the files further up.
    pub fn unreadable(folder: &Path, shown: &str) -> Self {
        let target = Declaration { floor: Floor::Unknown, origin: shown.to_owned() };
        Self { folder: folder.to_owned(), target: Some(target), ..Self::default() }
    }

    /// Lays one file's settings over those of the file that it extends.
    fn apply(&mut self, file: &Document, table: &DeTable, cwd: &Path, length: usize) {
        if let Some(name) = table.get("extend").and_then(|value| value.get_ref().as_str())
            && self.apply_extended(&file.folder().join(expand(name)), cwd, length + 1).is_none()
        {
            let origin = file.place_of("ruff's extend");
            self.target = Some(Declaration { floor: Floor::Unknown, origin });
        }
        if let Some(value) = table.get("line-length") {
            self.line_length = LineLength::of(value, "ruff", file);
        }
        if let Some(isort) = lint_value(table, "isort").and_then(|value| value.get_ref().as_table())
        {
            self.sorting = Some(Sorting::of_ruff(file, isort, self.sorting.as_ref()));
        }
        self.apply_targets(file, table);
        self.apply_selection(table);
        self.apply_patterns(file, table);
    }

    /// `None` if the file cannot be read.
    fn apply_extended(&mut self, path: &Path, cwd: &Path, length: usize) -> Option<()> {
        if length > LONGEST_CHAIN {
            return None;
        }
        let file = Document::read(&without_dots(path), cwd).ok()??;
        let document = file.parse().ok()?;
        let keys: &[&str] = if file.is_pyproject() { &["tool", "ruff"] } else { &[] };
        if let Some(table) = lookup_table(&document, keys) {
            self.apply(&file, table, cwd, length);
        }
        Some(())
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
        self.per_file_targets.clear();
        for (pattern, value) in targets {
            let selector = FileSelector::new(pattern.get_ref(), file.folder());
            self.per_file_targets
                .push((selector, declare(value, "ruff's per-file-target-version")));
        }
    }

    /// The narrowest selector decides, and `ignore` wins a tie.
    fn apply_selection(&mut self, table: &DeTable) {
        let list = |key| lint_value(table, key).map(strings);
        let narrowest = |keys: [&'static str; 2]| {
            keys.into_iter().filter_map(list).flatten().filter_map(em102_specificity).max()
        };
        let added = narrowest(["select", "extend-select"]);
        let own_ignore = narrowest(["ignore", "extend-ignore"]);
        let ignored = own_ignore.max(self.carried_ignore.take());
        let select = list("select");
        if added.is_some() || ignored.is_some() || select.is_some() {
            self.selects_em102 = added > ignored;
        }
        let adds_nothing = list("extend-select").is_none_or(|words| words.is_empty());
        if select.is_some_and(|words| words.is_empty()) && adds_nothing {
            self.carried_ignore = own_ignore;
        }
    }

    fn apply_patterns(&mut self, file: &Document, table: &DeTable) {
        let patterns =
            |keys: &[&str]| Some(Patterns::new(strings(lookup(table, keys)?), file.folder()));
        self.exclude = patterns(&["exclude"]).or(self.exclude.take());
        self.lint_exclude = patterns(&["lint", "exclude"]).or(self.lint_exclude.take());
        self.extend_exclude.extend(patterns(&["extend-exclude"]));

        let ignoring_em102 = |key| {
            let entries = lint_value(table, key)?.get_ref().as_table()?.iter();
            let relevant = entries.filter(|(_, words)| {
                strings(words).into_iter().any(|word| em102_specificity(word).is_some())
            });
            let patterns = relevant.map(|(key, _)| FileSelector::new(key.get_ref(), file.folder()));
            Some(patterns.collect::<Vec<_>>())
        };
        if let Some(patterns) = ignoring_em102("per-file-ignores") {
            self.per_file_ignores = patterns;
        }
        let more = ignoring_em102("extend-per-file-ignores");
        self.extend_per_file_ignores.extend(more.unwrap_or_default());
    }

    pub fn target_of(&self, file: &Path) -> Option<Declaration> {
        let matching = self.per_file_targets.iter().filter(|(selector, _)| selector.selects(file));
        Declaration::oldest(matching.map(|(_, declaration)| declaration.clone()))
    }

    /// Whether ruff would report an f-string as an exception's message in `file`.
    pub fn reports_em102(&self, file: &Path) -> bool {
        if !self.selects_em102 {
            return false;
        }
        let mut ignores = self.per_file_ignores.iter().chain(&self.extend_per_file_ignores);
        let is_ignored = ignores.any(|selector| selector.selects(file));
        !is_ignored && self.exclusion_of(file).is_none()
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

/// A key of `[lint]`. Ruff still accepts these keys at the top level, where they once were.
fn lint_value<'t, 'a>(table: &'t DeTable<'a>, key: &str) -> Option<&'t Value<'a>> {
    lookup(table, &["lint", key]).or_else(|| table.get(key))
}

/// How narrowly a selector points at EM102, if it does. Names and categories are in preview.
fn em102_specificity(selector: &str) -> Option<usize> {
    match selector {
        "ALL" => Some(0),
        "pedantic" => Some(1),
        "f-string-in-exception" => em102_specificity("EM102"),
        _ => digits_matched(selector, "EM102").map(|digits| digits + 2),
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
