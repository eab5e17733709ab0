//! The settings in force in one folder: flags, over `--config KEY=VALUE`, over our nearest file,
//! over what other tools say, over the defaults.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::globs::Globs;
use super::resolver::OwnFile;
use super::target::{Basis, PythonTarget};
use super::tools::{DEFAULT_LINE_LENGTH, Tools};
use super::{Catalogue, Error, Format, Options};
use crate::fix::Fact;
use crate::rules::{PathStyle, ProjectRule, RULES, RuleSettings};
use crate::semantic::DEFAULT_SKIP_DECORATORS;

pub struct Settings {
    /// The file that they come from.
    pub origin: Option<PathBuf>,
    /// A file may need changes to these: see [`Settings::for_file`].
    pub rules: RuleSettings,
    pub target: PythonTarget,
    pub hides_unsafe_findings: bool,
    /// By rule id, whatever the target.
    pub(super) selected: Vec<bool>,
    pub(super) layers: Layers,
    pub(super) tools: Arc<Tools>,
    own_file: Option<OwnFile>,
}

/// Our own settings, from the weakest layer to the strongest.
pub(super) struct Layers {
    all: Vec<Arc<Options>>,
    /// Where those of the command line start.
    first_ordered: usize,
}

impl Layers {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Options> {
        self.all.iter().map(AsRef::as_ref)
    }

    fn ordered(&self) -> impl DoubleEndedIterator<Item = &Options> {
        self.all[self.first_ordered..].iter().map(AsRef::as_ref)
    }

    /// The value in the strongest layer that has one.
    pub fn get<'a, T>(&'a self, key: impl Fn(&'a Options) -> Option<T>) -> Option<T> {
        self.iter().rev().find_map(key)
    }

    /// The layer that decides on unsafe fixes. `--safe-only` says no to those below it.
    pub fn deciding_unsafe_fixes(&self) -> Option<&Options> {
        let has_key = |layer: &&Options| layer.unsafe_fixes.is_some();
        let decides = |layer: &&Options| has_key(layer) || layer.safe_only == Some(true);
        self.ordered().rfind(decides).or_else(|| self.iter().rfind(has_key))
    }

    /// `--assume` adds to the key, unless the command line asks for proved fixes. So does `--path-style`.
    fn assumed(&self) -> Vec<Fact> {
        let Some((flags, keys)) = self.all.split_last() else { return Vec::new() };
        let obeys_keys = flags.unsafe_fixes != Some(false) && flags.safe_only != Some(true);
        let mut facts = flags.assume.clone().unwrap_or_default();
        if obeys_keys {
            let from_key = keys.iter().rev().find_map(|layer| layer.assume.as_ref());
            facts.extend(from_key.into_iter().flatten());
        }
        let style = if obeys_keys { self.get(|layer| layer.path_style) } else { flags.path_style };
        if style.is_some_and(|style| style != PathStyle::Exact) {
            facts.push(Fact::PathStyle);
        }
        facts
    }

    /// A review is there to decide on unsafe fixes, so only its own command line can hide them.
    fn hides_unsafe_findings(&self, is_review: bool) -> bool {
        let safe_only = if is_review {
            self.ordered().rev().find_map(|layer| layer.safe_only)
        } else {
            self.get(|layer| layer.safe_only)
        };
        safe_only.unwrap_or(false)
    }

    fn target(&self) -> Option<PythonTarget> {
        let is_ordered = self.ordered().any(|layer| layer.target_version.is_some());
        let basis = if is_ordered { Basis::Ordered } else { Basis::Declared };
        self.get(|layer| {
            Some(PythonTarget {
                version: layer.target_version?,
                basis,
                origin: layer.origin.clone(),
            })
        })
    }

    fn project_rules(&self) -> &[Arc<ProjectRule>] {
        self.get(|layer| layer.rules.as_deref()).unwrap_or_default()
    }

    fn rule_settings(&self, target: &PythonTarget, tools: &Tools, is_review: bool) -> RuleSettings {
        let unsafe_fixes =
            self.deciding_unsafe_fixes().is_some_and(|layer| layer.unsafe_fixes == Some(true));
        let line_length = self.get(|layer| layer.line_length);
        let borrowed_length = tools.line_length().map(|length| length.columns);
        let skip_decorators = self.get(|layer| layer.skip_decorators.clone());
        let default_decorators =
            || DEFAULT_SKIP_DECORATORS.iter().map(|&name| name.into()).collect();
        let format_packages = self.iter().flat_map(|layer| &layer.extend_format_packages);
        RuleSettings {
            target: target.version,
            line_length: line_length.or(borrowed_length).unwrap_or(DEFAULT_LINE_LENGTH),
            enforces_line_length: line_length.or(borrowed_length).map(|_| true),
            import_style: tools.sorting().map(|sorting| sorting.style.clone()).unwrap_or_default(),
            unsafe_fixes,
            assumed: self.assumed().into_iter().collect(),
            finishes_chains: unsafe_fixes || is_review,
            path_style: self.get(|layer| layer.path_style),
            plain_fields: self.get(|layer| layer.plain_fields),
            format_packages: format_packages.cloned().collect(),
            lints: Vec::new(),
            min_parent_chain: self.get(|layer| layer.min_parent_chain).unwrap_or(2),
            skip_decorators: skip_decorators.unwrap_or_else(default_decorators),
        }
    }
}

impl Settings {
    pub(super) fn new(
        own_file: Option<OwnFile>,
        ordered: &[Arc<Options>],
        tools: Arc<Tools>,
        is_review: bool,
    ) -> Self {
        let from_file = own_file.iter().map(|file| &file.options);
        let layers = Layers {
            first_ordered: from_file.len(),
            all: from_file.chain(ordered).cloned().collect(),
        };
        let target = layers.target().unwrap_or_else(|| tools.target());
        Self {
            origin: own_file.as_ref().map(|file| file.path.clone()),
            rules: layers.rule_settings(&target, &tools, is_review),
            target,
            hides_unsafe_findings: layers.hides_unsafe_findings(is_review),
            selected: Catalogue::new(layers.project_rules()).select(&layers.all),
            layers,
            tools,
            own_file,
        }
    }

    pub(super) fn own_file(&self) -> Option<&OwnFile> {
        self.own_file.as_ref()
    }

    /// By rule id.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        let own = self.project_rules().iter().map(|rule| rule.spec.name.as_str());
        RULES.iter().map(|rule| rule.name).chain(own)
    }

    pub fn project_rules(&self) -> &[Arc<ProjectRule>] {
        self.layers.project_rules()
    }

    /// Each word for rules that the command line uses.
    fn ordered_rule_words(&self) -> impl Iterator<Item = &str> {
        self.layers.ordered().flat_map(Options::rule_words)
    }

    /// Which rules are selected for a file, by rule id, whatever its target.
    pub(super) fn selected_for(&self, path: &Path) -> Cow<'_, [bool]> {
        let mut selected = Cow::Borrowed(self.selected.as_slice());
        let Some(ignores) = self.layers.get(|layer| layer.per_file_ignores.as_ref()) else {
            return selected;
        };
        for words in ignores.keys.selecting(path).into_iter().map(|key| &ignores.rules[key]) {
            let catalogue = Catalogue::new(self.project_rules());
            for (id, is_selected) in selected.to_mut().iter_mut().enumerate() {
                *is_selected &= !words.iter().any(|word| catalogue.covers(word, id));
            }
        }
        selected
    }

    pub(super) fn exclusions(&self) -> impl Iterator<Item = &Globs> {
        let extensions = self.layers.iter().filter_map(|layer| layer.extend_exclude.as_ref());
        self.layers.get(|layer| layer.exclude.as_ref()).into_iter().chain(extensions)
    }

    /// Whether a pattern matches `path` itself. A walk has asked about its folders already.
    pub fn excludes(&self, path: &Path) -> bool {
        self.exclusions().any(|globs| globs.excludes(path))
    }

    /// Whether a pattern matches `path` or one of its folders.
    pub fn excludes_within(&self, path: &Path) -> bool {
        self.exclusions().any(|globs| globs.excludes_within(path))
    }

    pub fn get<T>(&self, key: impl Fn(&Options) -> Option<T>) -> Option<T> {
        self.layers.get(key)
    }

    pub fn is_on(&self, key: impl Fn(&Options) -> Option<bool>) -> bool {
        self.get(key).unwrap_or(false)
    }

    pub fn baseline(&self) -> Option<&Path> {
        self.layers.get(|layer| layer.baseline.as_deref())
    }

    pub fn format(&self) -> Format {
        self.get(|layer| layer.output_format).unwrap_or_default()
    }
}

/// A name on the command line must be a rule under at least one of the settings in use.
pub fn check_rule_names(settings: &[&Settings]) -> Result<(), Error> {
    let project_rules = settings.iter().flat_map(|settings| settings.project_rules());
    let catalogue = Catalogue::new(project_rules);
    let mut words = settings.iter().take(1).flat_map(|settings| settings.ordered_rule_words());
    words.try_for_each(|word| catalogue.check(word)).map_err(Error::with_hint_at_rules)
}
