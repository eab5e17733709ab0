//! The settings in force in one folder: flags over the nearest file over the defaults.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;

use super::globs::Globs;
use super::neighbours::Neighbours;
use super::{Catalogue, Format, Options};
use crate::rules::{ProjectRule, RULES, RuleSettings};
use crate::semantic::DEFAULT_SKIP_DECORATORS;
use crate::syntax::Version;

const DEFAULT_TARGET: Version = Version(11);
const DEFAULT_LINE_LENGTH: usize = 88;

pub struct Settings {
    /// The file that they come from.
    pub origin: Option<PathBuf>,
    pub rules: RuleSettings,
    selected: Vec<bool>,
    /// The selected rules that the target is too old for.
    pub too_new: Vec<&'static str>,
    flags: Arc<Options>,
    file: Arc<Options>,
}

impl Settings {
    pub(super) fn new(
        flags: Arc<Options>,
        file: Arc<Options>,
        origin: Option<PathBuf>,
        neighbours: Neighbours,
        is_review: bool,
    ) -> Self {
        let target = flags
            .target_version
            .or(file.target_version)
            .or(neighbours.python_floor)
            .or(neighbours.ruff_target);
        let unsafe_fixes = flags
            .unsafe_fixes
            .or(flags.safe_only.map(|_| false))
            .or(file.unsafe_fixes)
            .unwrap_or(false);
        // `--no-unsafe-fixes` and `--safe-only` ask for proved fixes, whatever the file says.
        let wants_proof = flags.unsafe_fixes == Some(false) || flags.safe_only.is_some();
        let assumed_in_file = if wants_proof { &[][..] } else { &file.assume };
        let rules = RuleSettings {
            assumed: flags.assume.iter().chain(assumed_in_file).copied().collect(),
            target: target.unwrap_or(DEFAULT_TARGET),
            line_length: flags
                .line_length
                .or(file.line_length)
                .or(neighbours.line_length)
                .unwrap_or(DEFAULT_LINE_LENGTH),
            unsafe_fixes,
            finishes_chains: unsafe_fixes || is_review,
            plain_fields: flags.plain_fields.or(file.plain_fields),
            format_packages: file.extend_format_packages.clone(),
            forbids_f_string_in_raise: false,
            min_parent_chain: file.min_parent_chain.unwrap_or(2),
            skip_decorators: file.skip_decorators.clone().unwrap_or_else(|| {
                DEFAULT_SKIP_DECORATORS.iter().map(|&path| path.to_owned()).collect()
            }),
        };
        let mut settings =
            Self { origin, rules, selected: Vec::new(), too_new: Vec::new(), flags, file };
        settings.selected = settings.catalogue().select(&[&settings.file, &settings.flags]);
        for (rule, selected) in RULES
            .iter()
            .zip(&mut settings.selected)
            .filter(|(rule, _)| rule.since > settings.rules.target)
        {
            settings.too_new.extend(std::mem::take(selected).then_some(rule.name));
        }
        settings
    }

    fn catalogue(&self) -> Catalogue<'_> {
        Catalogue::new(self.project_rules().iter().map(|rule| rule.spec.name.as_str()))
    }

    /// By rule id.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        RULES
            .iter()
            .map(|rule| rule.name)
            .chain(self.project_rules().iter().map(|rule| rule.spec.name.as_str()))
    }

    pub fn project_rules(&self) -> &[ProjectRule] {
        &self.file.rules
    }

    /// Which rules run on a file, by rule id.
    pub fn selected_for(&self, path: &Path) -> Cow<'_, [bool]> {
        let mut selected = Cow::Borrowed(self.selected.as_slice());
        for (_, ignored) in
            self.file.per_file_ignores.iter().filter(|(globs, _)| globs.matches_within(path))
        {
            let catalogue = self.catalogue();
            for (id, is_selected) in selected.to_mut().iter_mut().enumerate() {
                *is_selected &= !ignored.iter().any(|word| catalogue.covers(word, id));
            }
        }
        selected
    }

    fn exclusions(&self) -> impl Iterator<Item = &Globs> {
        let own = self.flags.exclude.as_ref().or(self.file.exclude.as_ref());
        [own, self.file.extend_exclude.as_ref(), self.flags.extend_exclude.as_ref()]
            .into_iter()
            .flatten()
    }

    /// For an entry met in a walk, whose folders have been asked about already.
    pub fn excludes(&self, path: &Path) -> bool {
        self.exclusions().any(|globs| globs.matches(path))
    }

    /// For a path named on the command line.
    pub fn excludes_within(&self, path: &Path) -> bool {
        self.exclusions().any(|globs| globs.matches_within(path))
    }

    pub fn get<T>(&self, key: impl Fn(&Options) -> Option<T>) -> Option<T> {
        key(&self.flags).or_else(|| key(&self.file))
    }

    pub fn is_on(&self, key: impl Fn(&Options) -> Option<bool>) -> bool {
        self.get(key).unwrap_or(false)
    }

    pub fn baseline(&self) -> Option<&Path> {
        self.flags.baseline.as_deref().or(self.file.baseline.as_deref())
    }

    pub fn format(&self) -> Format {
        self.get(|layer| layer.output_format).unwrap_or_default()
    }
}

/// As TOML, for `--show-settings`.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let list = |items: Vec<&str>| toml::Value::from(items).to_string();
        let strings = |items: &[String]| list(items.iter().map(String::as_str).collect());
        let on = |key: fn(&Options) -> Option<bool>| self.is_on(key).to_string();
        match &self.origin {
            Some(path) => writeln!(out, "# From {}", path.display())?,
            None => writeln!(out, "# No settings file")?,
        }
        let ignores: Vec<_> = self
            .file
            .per_file_ignores
            .iter()
            .map(|(globs, names)| {
                format!("{} = {}", quoted(&globs.patterns.concat()), strings(names))
            })
            .collect();
        let rows = [
            (
                "select",
                Some(list(
                    self.rule_names()
                        .zip(&self.selected)
                        .filter_map(|(name, &selected)| selected.then_some(name))
                        .collect(),
                )),
            ),
            ("per-file-ignores", Some(format!("{{{}}}", ignores.join(", ")))),
            (
                "exclude",
                Some(list(
                    self.exclusions()
                        .flat_map(|globs| &globs.patterns)
                        .map(String::as_str)
                        .collect(),
                )),
            ),
            ("force-exclude", Some(on(|layer| layer.force_exclude))),
            ("target-version", Some(format!("\"py3{}\"", self.rules.target.0))),
            ("line-length", Some(self.rules.line_length.to_string())),
            ("unsafe-fixes", Some(self.rules.unsafe_fixes.to_string())),
            ("assume", Some(list(self.rules.assumed.iter().map(|fact| fact.name()).collect()))),
            ("safe-only", Some(on(|layer| layer.safe_only))),
            ("show-skipped", Some(on(|layer| layer.show_skipped))),
            ("skip-decorators", Some(strings(&self.rules.skip_decorators))),
            ("plain-fields", self.rules.plain_fields.map(|plain| plain.to_string())),
            ("# ruff selects EM102", Some(self.rules.forbids_f_string_in_raise.to_string())),
            ("extend-format-packages", Some(strings(&self.rules.format_packages))),
            ("min-parent-chain", Some(self.rules.min_parent_chain.to_string())),
            ("baseline", self.baseline().map(|path| quoted(&path.to_string_lossy()))),
            (
                "output-format",
                self.format().to_possible_value().map(|value| quoted(value.get_name())),
            ),
            ("statistics", Some(on(|layer| layer.statistics))),
            ("exit-zero", Some(on(|layer| layer.exit_zero))),
            ("quiet", Some(on(|layer| layer.quiet))),
            ("threads", self.get(|layer| layer.threads).map(|threads| threads.to_string())),
        ];
        rows.into_iter().try_for_each(|(key, value)| match value {
            Some(value) => writeln!(out, "{key} = {value}"),
            None => writeln!(out, "# {key} is not set"),
        })
    }
}
