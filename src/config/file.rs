//! Reads `[tool.pathfix]` or pathfix.toml. Every complaint names the file and the line.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::globs::Globs;
use super::{Catalogue, Error, Format, Options, parse_fact, parse_target, unknown};
use crate::fix::Fact;
use crate::rules::{ProjectRule, ProjectRuleSpec, RULES};
use crate::text::Position;

#[rustfmt::skip]
const KEYS: [&str; 24] = [
    "select", "extend-select", "ignore", "per-file-ignores", "exclude", "extend-exclude",
    "force-exclude", "target-version", "line-length", "unsafe-fixes", "safe-only", "show-skipped",
    "skip-decorators", "plain-fields", "min-parent-chain", "baseline", "output-format",
    "statistics", "exit-zero", "quiet", "threads", "rules", "extend-format-packages", "assume",
];
const RULE_KEYS: [&str; 7] = ["name", "pattern", "replace", "message", "safe", "imports", "where"];

type Value<'a> = Spanned<DeValue<'a>>;

/// A TOML file being read.
pub(super) struct File<'a> {
    /// What its relative paths start from.
    pub base: &'a Path,
    /// How to name it in messages.
    pub shown: &'a Path,
    pub text: &'a str,
}

/// The value at a path of keys.
pub(super) fn lookup<'t, 'a>(table: &'t DeTable<'a>, keys: &[&str]) -> Option<&'t Value<'a>> {
    let (first, rest) = keys.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, key| value.get_ref().as_table()?.get(*key))
}

pub(super) fn as_number(value: &Value) -> Option<usize> {
    let integer = value.get_ref().as_integer()?;
    usize::from_str_radix(integer.as_str(), integer.radix()).ok()
}

impl<'a> File<'a> {
    fn error(&self, span: Range<usize>, message: impl std::fmt::Display) -> Error {
        let Position { line, column, .. } =
            Position::after(self.text.get(..span.start).unwrap_or_default());
        Error(format!("{}:{line}:{column}: {message}", self.shown.display()))
    }

    pub fn parse(&self) -> Result<DeTable<'a>, Error> {
        DeTable::parse(self.text)
            .map(Spanned::into_inner)
            .map_err(|error| self.error(error.span().unwrap_or_default(), error.message()))
    }

    /// Our settings in the file: under `[tool.pathfix]`, or else at the top if `is_our_own`.
    pub fn options(
        &self,
        document: &DeTable<'a>,
        is_our_own: bool,
    ) -> Result<Option<Options>, Error> {
        match lookup(document, &["tool", "pathfix"]) {
            Some(value) => self.read(self.table("tool.pathfix", value)?).map(Some),
            None if is_our_own => self.read(document).map(Some),
            None => Ok(None),
        }
    }

    fn expected(&self, key: &str, value: &Value, wanted: &str) -> Error {
        self.error(value.span(), format!("`{key}` must be {wanted}"))
    }

    fn table<'t>(&self, key: &str, value: &'t Value<'a>) -> Result<&'t DeTable<'a>, Error> {
        value.get_ref().as_table().ok_or_else(|| self.expected(key, value, "a table"))
    }

    fn flag(&self, key: &str, value: &Value) -> Result<bool, Error> {
        value.get_ref().as_bool().ok_or_else(|| self.expected(key, value, "true or false"))
    }

    fn number(&self, key: &str, value: &Value, least: usize) -> Result<usize, Error> {
        let number =
            as_number(value).filter(|number| (least..=usize::from(u16::MAX)).contains(number));
        number.ok_or_else(|| {
            self.expected(key, value, &format!("a whole number from {least} to {}", u16::MAX))
        })
    }

    fn string(&self, key: &str, value: &Value) -> Result<String, Error> {
        value
            .get_ref()
            .as_str()
            .map(str::to_owned)
            .ok_or_else(|| self.expected(key, value, "a string"))
    }

    fn list(
        &self,
        key: &str,
        value: &Value,
        check: impl Fn(&str) -> Result<(), String>,
    ) -> Result<Vec<String>, Error> {
        let items = value
            .get_ref()
            .as_array()
            .ok_or_else(|| self.expected(key, value, "a list of strings"))?;
        let item = |item: &Value| {
            let text = item
                .get_ref()
                .as_str()
                .ok_or_else(|| self.expected(key, item, "a list of strings"))?;
            check(text)
                .map(|()| text.to_owned())
                .map_err(|message| self.error(item.span(), message))
        };
        items.iter().map(item).collect()
    }

    fn globs(&self, patterns: Vec<String>, span: Range<usize>) -> Result<Globs, Error> {
        Globs::new(patterns, self.base).map_err(|message| self.error(span, message))
    }

    fn read(&self, table: &DeTable<'a>) -> Result<Options, Error> {
        let rules = table.get("rules").map_or(Ok(Vec::new()), |value| self.rules(value))?;
        let catalogue = Catalogue::new(rules.iter().map(|rule| rule.spec.name.as_str()));
        let is_rule = |word: &str| catalogue.check(word);
        let mut options = Options::default();
        for (spelt, value) in table {
            let key: &str = spelt.get_ref();
            let any_strings = || self.list(key, value, |_| Ok(()));
            match key {
                "select" => options.select = Some(self.list(key, value, is_rule)?),
                "extend-select" => options.extend_select = self.list(key, value, is_rule)?,
                "ignore" => options.ignore = self.list(key, value, is_rule)?,
                "per-file-ignores" => {
                    for (pattern, names) in self.table(key, value)? {
                        let globs =
                            self.globs(vec![pattern.get_ref().to_string()], pattern.span())?;
                        options
                            .per_file_ignores
                            .push((globs, self.list(pattern.get_ref(), names, is_rule)?));
                    }
                }
                "exclude" => options.exclude = Some(self.globs(any_strings()?, value.span())?),
                "extend-exclude" => {
                    options.extend_exclude = Some(self.globs(any_strings()?, value.span())?)
                }
                "force-exclude" => options.force_exclude = Some(self.flag(key, value)?),
                "target-version" => {
                    options.target_version = Some(
                        parse_target(&self.string(key, value)?)
                            .map_err(|message| self.error(value.span(), message))?,
                    )
                }
                "line-length" => options.line_length = Some(self.number(key, value, 1)?),
                "unsafe-fixes" => options.unsafe_fixes = Some(self.flag(key, value)?),
                "assume" => {
                    let names = self.list(key, value, |name| parse_fact(name).map(drop))?;
                    options.assume =
                        names.iter().filter_map(|name| Fact::named(name.trim())).collect();
                }
                "safe-only" => options.safe_only = Some(self.flag(key, value)?),
                "show-skipped" => options.show_skipped = Some(self.flag(key, value)?),
                "skip-decorators" => options.skip_decorators = Some(any_strings()?),
                "plain-fields" => options.plain_fields = Some(self.flag(key, value)?),
                "extend-format-packages" => options.extend_format_packages = any_strings()?,
                "min-parent-chain" => options.min_parent_chain = Some(self.number(key, value, 2)?),
                "baseline" => options.baseline = Some(self.base.join(self.string(key, value)?)),
                "output-format" => options.output_format = Some(self.format(key, value)?),
                "statistics" => options.statistics = Some(self.flag(key, value)?),
                "exit-zero" => options.exit_zero = Some(self.flag(key, value)?),
                "quiet" => options.quiet = Some(self.flag(key, value)?),
                "threads" => options.threads = Some(self.number(key, value, 1)?),
                "rules" => {}
                _ => return Err(self.error(spelt.span(), unknown("key", key, KEYS))),
            }
        }
        Ok(Options { rules: Arc::new(rules), ..options })
    }

    fn format(&self, key: &str, value: &Value) -> Result<Format, Error> {
        let name = self.string(key, value)?;
        let known: Vec<_> =
            Format::value_variants().iter().filter_map(Format::to_possible_value).collect();
        Format::from_str(&name, false).map_err(|_| {
            self.error(
                value.span(),
                unknown("output format", &name, known.iter().map(|known| known.get_name())),
            )
        })
    }

    fn rules(&self, value: &Value<'a>) -> Result<Vec<ProjectRule>, Error> {
        let entries = value.get_ref().as_array().ok_or_else(|| {
            self.expected("rules", value, "a list of tables, written [[tool.pathfix.rules]]")
        })?;
        let mut rules: Vec<ProjectRule> = Vec::new();
        for entry in entries {
            let spec = self.rule(entry)?;
            let name = spec.name.clone();
            let complain =
                |message: &str| self.error(entry.span(), format!("rule `{name}`: {message}"));
            if name.is_empty()
                || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
            {
                return Err(complain("a name may hold only letters, digits, `-`, `_` and `.`"));
            } else if name == "ALL"
                || RULES.iter().any(|rule| rule.name == name)
                || rules.iter().any(|rule| rule.spec.name == name)
            {
                return Err(complain("this name is taken"));
            }
            rules.push(ProjectRule::new(spec).map_err(|message| complain(&message))?);
        }
        Ok(rules)
    }

    fn rule(&self, entry: &Value<'a>) -> Result<ProjectRuleSpec, Error> {
        let table = self.table("rules", entry)?;
        let optional = |key: &str| table.get(key).map(|value| self.string(key, value)).transpose();
        let name = optional("name")?;
        let label = name.as_ref().map_or("a rule".to_owned(), |name| format!("rule `{name}`"));
        if let Some(key) = table.keys().find(|key| !RULE_KEYS.contains(&key.get_ref().as_ref())) {
            return Err(self.error(
                key.span(),
                format!("{label}: {}", unknown("key", key.get_ref(), RULE_KEYS)),
            ));
        }
        let required = |key: &str| {
            optional(key)?
                .ok_or_else(|| self.error(entry.span(), format!("{label} needs a `{key}`")))
        };
        let mut constraints = Vec::new();
        for (variable, value) in table
            .get("where")
            .map(|value| self.table("where", value))
            .transpose()?
            .into_iter()
            .flatten()
        {
            // ast-grep writes `A = { regex = "..." }`.
            let regex = value
                .get_ref()
                .as_table()
                .and_then(|inner| inner.get("regex").filter(|_| inner.len() == 1))
                .unwrap_or(value);
            constraints
                .push((variable.get_ref().to_string(), self.string(variable.get_ref(), regex)?));
        }
        Ok(ProjectRuleSpec {
            name: required("name")?,
            pattern: required("pattern")?,
            replace: required("replace")?,
            message: optional("message")?,
            safe: table.get("safe").map_or(Ok(false), |value| self.flag("safe", value))?,
            imports: table
                .get("imports")
                .map_or(Ok(Vec::new()), |value| self.list("imports", value, |_| Ok(())))?,
            constraints,
        })
    }
}
