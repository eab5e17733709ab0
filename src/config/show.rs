//! `--show-settings`: the values in force as TOML, each under a comment that gives its origin.

use std::fmt::Write;

use clap::ValueEnum;
use toml::Value;

use super::{FileSettings, Options, Settings};
use crate::system::path_text;

/// Whether a layer sets some key.
type Sets = fn(&Options) -> bool;

pub fn show(settings: &Settings, file: &FileSettings) -> String {
    let mut page = Page { settings, text: String::new() };
    match &settings.origin {
        Some(path) => page.comment(&format!("From {}", path_text(path))),
        None => page.comment("No settings file"),
    }
    page.comment("A value with no comment above it is the default.");
    page.choice_of_rules(file);
    page.choice_of_files();
    page.borrowed_values(file);
    page.fixes();
    page.output();
    page.text
}

struct Page<'a> {
    settings: &'a Settings,
    text: String,
}

impl Page<'_> {
    fn choice_of_rules(&mut self, file: &FileSettings) {
        let by_rule = self.settings.rule_names().zip(file.selected.iter());
        let names: Vec<_> = by_rule.filter_map(|(name, &is_on)| is_on.then_some(name)).collect();
        self.sum("select", names, |layer| {
            layer.select.is_some() || !layer.extend_select.is_empty() || !layer.ignore.is_empty()
        });

        let ignores = self.settings.layers.get(|layer| layer.per_file_ignores.as_ref());
        let rows =
            ignores.into_iter().flat_map(|table| table.keys.patterns.iter().zip(&table.rules));
        let rows = rows.map(|(key, words)| {
            format!("{} = {}", Value::from(key.as_str()), Value::from(words.clone()))
        });
        let table = format!("{{{}}}", rows.collect::<Vec<_>>().join(", "));
        self.origin(|layer| layer.per_file_ignores.is_some());
        self.line("per-file-ignores", table);
    }

    fn choice_of_files(&mut self) {
        let patterns = self.settings.exclusions().flat_map(|globs| globs.patterns.clone());
        self.sum("exclude", patterns.collect::<Vec<_>>(), |layer| {
            layer.exclude.is_some() || layer.extend_exclude.is_some()
        });
        self.switch("force-exclude", |layer| layer.force_exclude);
    }

    /// Those that other tools' settings can give.
    fn borrowed_values(&mut self, file: &FileSettings) {
        let target = &file.target;
        match target.guess() {
            Some(guess) => self.comment(&guess),
            None if file.is_python_2() => {
                self.comment(&format!("from {}: Python 2, which is left alone", target.origin));
            }
            None => self.comment(&format!("from {}", target.origin)),
        }
        self.line("target-version", Value::from(format!("py3{}", target.version.0)));

        let own = self.settings.layers.get(|layer| layer.line_length.map(|_| &layer.origin));
        if let Some(origin) = own.or(self.settings.tools.line_length().map(|found| &found.origin)) {
            self.comment(&format!("from {origin}"));
        }
        self.line("line-length", file.rules.line_length);
        if let Some(sorting) = self.settings.tools.sorting() {
            _ = write!(
                self.text,
                "\n# New imports follow {}.\n\n",
                sorting.origin.replace('\n', " ")
            );
        }
        let codes: Vec<_> = file.rules.lints.iter().map(|lint| lint.in_ruff().code).collect();
        if !codes.is_empty() {
            let codes = codes.join(", ");
            _ = write!(self.text, "\n# Fixes keep to these checks of other linters: {codes}.\n\n");
        }
    }

    fn fixes(&mut self) {
        let rules = &self.settings.rules;
        if let Some(layer) = self.settings.layers.deciding_unsafe_fixes() {
            self.comment(&format!("from {}", layer.origin));
        }
        self.line("unsafe-fixes", rules.unsafe_fixes);
        let facts: Vec<_> = rules.assumed.iter().map(|fact| fact.name()).collect();
        self.sum("assume", facts, |layer| layer.assume.is_some());
        self.switch("safe-only", |layer| layer.safe_only);
        self.switch("show-skipped", |layer| layer.show_skipped);
        let decorators = rules.skip_decorators.clone();
        self.value("skip-decorators", decorators, |layer| layer.skip_decorators.is_some());
        self.optional("path-style", |layer| {
            Some(layer.path_style?.to_possible_value()?.get_name().into())
        });
        self.optional("plain-fields", |layer| layer.plain_fields.map(Value::from));
        self.sum("extend-format-packages", rules.format_packages.clone(), |layer| {
            !layer.extend_format_packages.is_empty()
        });
        self.origin(|layer| layer.min_parent_chain.is_some());
        self.line("min-parent-chain", rules.min_parent_chain);
    }

    fn output(&mut self) {
        self.optional("baseline", |layer| Some(layer.baseline.as_ref()?.to_str()?.into()));
        if let Some(format) = self.settings.format().to_possible_value() {
            self.value("output-format", format.get_name(), |layer| layer.output_format.is_some());
        }
        self.switch("statistics", |layer| layer.statistics);
        self.switch("exit-zero", |layer| layer.exit_zero);
        self.switch("quiet", |layer| layer.quiet);
        self.optional("threads", |layer| Some(u32::try_from(layer.threads?).ok()?.into()));
    }

    /// A key that the strongest layer decides.
    fn value(&mut self, key: &str, value: impl Into<Value>, sets: Sets) {
        self.origin(sets);
        self.line(key, value.into());
    }

    /// A key that several layers may add to.
    fn sum(&mut self, key: &str, value: impl Into<Value>, sets: Sets) {
        let layers = self.settings.layers.iter().filter(|layer| sets(layer));
        let origins: Vec<_> = layers.map(|layer| layer.origin.as_str()).collect();
        if !origins.is_empty() {
            self.comment(&format!("from {}", origins.join(" and ")));
        }
        self.line(key, value.into());
    }

    fn switch(&mut self, key: &str, get: fn(&Options) -> Option<bool>) {
        self.origin(|layer| get(layer).is_some());
        self.line(key, self.settings.is_on(get));
    }

    /// A key with no default.
    fn optional(&mut self, key: &str, get: fn(&Options) -> Option<Value>) {
        self.origin(|layer| get(layer).is_some());
        match self.settings.get(get) {
            Some(value) => self.line(key, value),
            None => self.comment(&format!("{key} is not set")),
        }
    }

    fn origin(&mut self, sets: impl Fn(&Options) -> bool) {
        if let Some(layer) = self.settings.layers.iter().rev().find(|layer| sets(layer)) {
            self.comment(&format!("from {}", layer.origin));
        }
    }

    fn line(&mut self, key: &str, value: impl std::fmt::Display) {
        _ = writeln!(self.text, "{key} = {value}");
    }

    fn comment(&mut self, text: &str) {
        _ = writeln!(self.text, "# {}", text.replace('\n', " "));
    }
}
