//! Reads our own keys, from `[tool.pathfix]`, pathfix.toml or `--config KEY=VALUE`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use toml::de::DeTable;

use super::document::{Document, lookup};
use super::globs::{self, Globs};
use super::options::PerFileIgnores;
use super::project_rules::CompiledRules;
use super::values::Entry;
use super::{Catalogue, Error, Options, parse_fact, parse_target, unknown};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "select", "extend-select", "ignore", "per-file-ignores", "exclude", "extend-exclude",
    "force-exclude", "target-version", "line-length", "unsafe-fixes", "safe-only", "show-skipped",
    "skip-decorators", "plain-fields", "min-parent-chain", "baseline", "output-format",
    "statistics", "exit-zero", "quiet", "threads", "rules", "extend-format-packages", "assume",
    "path-style",
];

pub(super) struct Reader<'a> {
    pub file: &'a Document,
    /// What relative paths start from.
    pub base: &'a Path,
    pub compiled: &'a CompiledRules,
}

impl Reader<'_> {
    /// Our settings in a file: under `[tool.pathfix]`, or else at the top, except in pyproject.toml.
    pub fn read_file(&self, document: &DeTable) -> Result<Option<Options>, Error> {
        let table = match lookup(document, &["tool", "pathfix"]) {
            Some(value) => Entry { file: self.file, key: "tool.pathfix", value }.table()?,
            None if self.file.is_pyproject() => return Ok(None),
            None => document,
        };
        let mut options = self.start(table)?;
        let rules = options.rules.clone().unwrap_or_default();
        let catalogue = Catalogue::new(&rules);
        self.read_keys(table, &mut options, &|word| catalogue.check(word))?;
        Ok(Some(options))
    }

    /// Rule names are checked later, since they may belong to a file that is yet to be found.
    pub fn read_override(&self, table: &DeTable) -> Result<Options, Error> {
        let mut options = self.start(table)?;
        self.read_keys(table, &mut options, &|_| Ok(()))?;
        Ok(options)
    }

    /// Reads `rules`, which other keys may name.
    fn start(&self, table: &DeTable) -> Result<Options, Error> {
        let entry = table.get("rules").map(|value| Entry { file: self.file, key: "rules", value });
        let rules = entry.map(|entry| self.compiled.read(entry)).transpose()?;
        Ok(Options { origin: self.file.shown.clone(), rules, ..Options::default() })
    }

    fn read_keys(
        &self,
        table: &DeTable,
        options: &mut Options,
        check_rule: &dyn Fn(&str) -> Result<(), String>,
    ) -> Result<(), Error> {
        let rule_words =
            |entry: Entry| entry.parsed_list(|word| check_rule(word).map(|()| word.to_owned()));
        for (key, value) in table {
            let entry = Entry { file: self.file, key: key.get_ref(), value };
            match entry.key {
                "select" => options.select = Some(rule_words(entry)?),
                "extend-select" => options.extend_select = rule_words(entry)?,
                "ignore" => options.ignore = rule_words(entry)?,
                "per-file-ignores" => {
                    options.per_file_ignores = Some(self.per_file(entry, rule_words)?);
                }
                "exclude" => options.exclude = Some(self.globs(entry)?),
                "extend-exclude" => options.extend_exclude = Some(self.globs(entry)?),
                "force-exclude" => options.force_exclude = Some(entry.flag()?),
                "target-version" => options.target_version = Some(entry.parsed(parse_target)?),
                "line-length" => options.line_length = Some(entry.number(1)?),
                "unsafe-fixes" => options.unsafe_fixes = Some(entry.flag()?),
                "assume" => options.assume = Some(entry.parsed_list(parse_fact)?),
                "safe-only" => options.safe_only = Some(entry.flag()?),
                "show-skipped" => options.show_skipped = Some(entry.flag()?),
                "skip-decorators" => options.skip_decorators = Some(entry.strings()?),
                "plain-fields" => options.plain_fields = Some(entry.flag()?),
                "extend-format-packages" => options.extend_format_packages = entry.strings()?,
                "min-parent-chain" => options.min_parent_chain = Some(entry.number(2)?),
                "baseline" => options.baseline = Some(self.path(entry)?),
                "output-format" => options.output_format = Some(choice(entry, "output format")?),
                "path-style" => options.path_style = Some(choice(entry, "path style")?),
                "statistics" => options.statistics = Some(entry.flag()?),
                "exit-zero" => options.exit_zero = Some(entry.flag()?),
                "quiet" => options.quiet = Some(entry.flag()?),
                "threads" => options.threads = Some(entry.number(1)?),
                "rules" => {}
                other => {
                    let complaint = unknown("key", other, KEYS.iter().copied());
                    return Err(self.file.error(key.span(), complaint));
                }
            }
        }
        Ok(())
    }

    /// Either slash separates on every system, unless a file does have a backslash in its name.
    fn path(&self, entry: Entry) -> Result<PathBuf, Error> {
        let text = entry.string()?;
        let as_written = self.base.join(&text);
        Ok(if as_written.exists() { as_written } else { self.base.join(text.replace('\\', "/")) })
    }

    fn globs(&self, entry: Entry) -> Result<Globs, Error> {
        Globs::new(entry.strings()?, self.base).map_err(|message| entry.error(message))
    }

    /// A table from patterns to rules.
    fn per_file(
        &self,
        entry: Entry,
        rule_words: impl Fn(Entry) -> Result<Vec<String>, Error>,
    ) -> Result<PerFileIgnores, Error> {
        let (mut patterns, mut rules) = (Vec::new(), Vec::new());
        for (pattern, value) in entry.table()? {
            globs::parse(pattern.get_ref(), self.base)
                .map_err(|message| self.file.error(pattern.span(), message))?;
            patterns.push(pattern.get_ref().to_string());
            rules.push(rule_words(Entry { key: pattern.get_ref(), value, ..entry })?);
        }
        let keys = Globs::new(patterns, self.base).map_err(|message| entry.error(message))?;
        Ok(PerFileIgnores { keys, rules })
    }
}

/// One of the words that the flag of the same name takes.
fn choice<T: ValueEnum>(entry: Entry, what: &str) -> Result<T, Error> {
    entry.parsed(|word| {
        T::from_str(word, false).map_err(|_| {
            let known: Vec<_> =
                T::value_variants().iter().filter_map(T::to_possible_value).collect();
            unknown(what, word, known.iter().map(|value| value.get_name()))
        })
    })
}
