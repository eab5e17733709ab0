//! Whether ruff's settings switch one of its rules on.

use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;

use super::ruff_patterns::Patterns;
use crate::config::document::{Value, lookup, strings};
use crate::config::selection::digits_matched;
use crate::rules::Lint;

#[derive(Clone, Default)]
pub struct Selection {
    /// `None` while the settings choose no rules at all.
    is_selected: Option<bool>,
    /// Beside `select = []`, an `ignore` also counts in the file that extends it.
    carried_ignore: Option<usize>,
    /// The patterns that switch the rule off, from the key of the same name.
    per_file_ignores: Option<Arc<Patterns>>,
    extend_per_file_ignores: Vec<Arc<Patterns>>,
}

impl Selection {
    /// Lays one file's settings over those of the file that it extends.
    pub fn apply(&mut self, lint: Lint, table: &DeTable, folder: &Path) {
        self.apply_lists(lint, table);
        let ignoring = |key| {
            let entries = lint_value(table, key)?.get_ref().as_table()?.iter();
            let relevant = entries.filter(|(_, words)| {
                strings(words).into_iter().any(|word| specificity(word, lint).is_some())
            });
            let keys = relevant.map(|(key, _)| &**key.get_ref()).collect();
            Some(Arc::new(Patterns::of_table(keys, folder)))
        };
        self.per_file_ignores = ignoring("per-file-ignores").or(self.per_file_ignores.take());
        self.extend_per_file_ignores.extend(ignoring("extend-per-file-ignores"));
    }

    /// The narrowest selector decides, and `ignore` wins a tie.
    fn apply_lists(&mut self, lint: Lint, table: &DeTable) {
        const ADDING: [&str; 2] = ["select", "extend-select"];
        const IGNORING: [&str; 2] = ["ignore", "extend-ignore"];
        let list = |key| lint_value(table, key).map(strings);
        let narrowest = |keys: [&'static str; 2]| {
            let words = keys.into_iter().filter_map(list).flatten();
            words.filter_map(|word| specificity(word, lint)).max()
        };
        let added = narrowest(ADDING);
        let own_ignore = narrowest(IGNORING);
        let ignored = own_ignore.max(self.carried_ignore.take());
        let select = list("select");
        if added.is_some() || ignored.is_some() || select.is_some() {
            self.is_selected = Some(added > ignored);
        } else if ADDING.into_iter().chain(IGNORING).any(|key| list(key).is_some()) {
            self.is_selected.get_or_insert(false);
        }
        let adds_nothing = list("extend-select").is_none_or(|words| words.is_empty());
        if select.is_some_and(|words| words.is_empty()) && adds_nothing {
            self.carried_ignore = own_ignore;
        }
    }

    /// `None` if the settings choose no rules at all.
    pub fn is_on_in(&self, file: &Path) -> Option<bool> {
        let mut ignores = self.per_file_ignores.iter().chain(&self.extend_per_file_ignores);
        Some(self.is_selected? && ignores.all(|keys| keys.selecting(file).is_empty()))
    }
}

/// A key of `[lint]`. Ruff still accepts these keys at the top level, where they once were.
pub fn lint_value<'t, 'a>(table: &'t DeTable<'a>, key: &str) -> Option<&'t Value<'a>> {
    lookup(table, &["lint", key]).or_else(|| table.get(key))
}

/// How narrowly a selector points at a rule, if it does. Names and categories are in preview.
fn specificity(selector: &str, lint: Lint) -> Option<usize> {
    let rule = lint.in_ruff();
    if selector == "ALL" {
        return Some(0);
    }
    if selector == rule.category {
        return Some(1);
    }
    let prefix = if selector == rule.name { rule.code } else { selector };
    digits_matched(prefix, rule.code).map(|digits| digits + 2)
}
