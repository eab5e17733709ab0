//! Which rules the words in `select`, `extend-select`, `ignore` and `per-file-ignores` stand for.

use std::sync::Arc;

use super::Options;
use crate::rules::{Family, ProjectRule, RULES, Rule, RuleId};

/// How narrowly a word points at a rule. Of two words that disagree, the narrower wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Specificity {
    All,
    /// A family, or one of ruff's codes with this many digits: none for `UP`, three for `UP031`.
    Group(usize),
    Name,
}

/// The rules in force under one settings file: the built-in ones, then the project's.
pub struct Catalogue<'a> {
    project_rules: Vec<&'a str>,
}

impl<'a> Catalogue<'a> {
    pub fn new(project_rules: impl IntoIterator<Item = &'a Arc<ProjectRule>>) -> Self {
        let names = project_rules.into_iter().map(|rule| rule.spec.name.as_str());
        Self { project_rules: names.collect() }
    }

    fn ids(&self) -> std::ops::Range<RuleId> {
        0..RULES.len() + self.project_rules.len()
    }

    fn name(&self, id: RuleId) -> &'a str {
        match RULES.get(id) {
            Some(rule) => rule.name,
            None => self.project_rules[id - RULES.len()],
        }
    }

    /// Refuses a word that stands for no rule, and suggests the nearest that does.
    pub fn check(&self, word: &str) -> Result<(), String> {
        if self.ids().any(|id| self.covers(word, id)) {
            return Ok(());
        }
        let names = self.ids().map(|id| self.name(id));
        let families = Family::ALL.map(Family::name);
        let codes = RULES.iter().flat_map(|rule| rule.ruff_codes).copied();
        Err(super::unknown("rule", word, names.chain(families).chain(["ALL"]).chain(codes)))
    }

    pub fn covers(&self, word: &str, id: RuleId) -> bool {
        self.specificity(word, id).is_some()
    }

    fn specificity(&self, word: &str, id: RuleId) -> Option<Specificity> {
        // A project's rule keeps its name when a release brings an opt-in rule of that name.
        if RULES.get(id).is_some_and(|rule| self.project_rules.contains(&rule.name)) {
            return None;
        }
        if word == "ALL" {
            return Some(Specificity::All);
        }
        if word == self.name(id) {
            return Some(Specificity::Name);
        }
        // A project may call a rule of its own `paths` or `UP031`. The word then means that rule.
        if self.project_rules.contains(&word) {
            return None;
        }
        group_specificity(word, RULES.get(id)?)
    }

    /// Whether each rule is selected, by id, once the layers are applied from first to last.
    pub fn select(&self, layers: &[Arc<Options>]) -> Vec<bool> {
        let is_selected = |id| {
            let is_default = RULES.get(id).is_none_or(|rule: &Rule| rule.is_default);
            layers.iter().fold(is_default, |before, layer| self.apply(layer, id, before))
        };
        self.ids().map(is_selected).collect()
    }

    fn apply(&self, layer: &Options, id: RuleId, was_selected: bool) -> bool {
        let adding = layer.select.iter().flatten().chain(&layer.extend_select);
        let added = adding.filter_map(|word| self.specificity(word, id)).max();
        let ignored = layer.ignore.iter().filter_map(|word| self.specificity(word, id)).max();
        if added.is_none() && ignored.is_none() {
            return was_selected && layer.select.is_none();
        }
        added > ignored
    }
}

fn group_specificity(word: &str, rule: &Rule) -> Option<Specificity> {
    if word == rule.family.name() {
        return Some(Specificity::Group(0));
    }
    let digits = rule.ruff_codes.iter().find_map(|code| digits_matched(word, code))?;
    Some(Specificity::Group(digits))
}

/// How many digits `prefix` has, if ruff takes it to cover `code`. `P` does not cover `PTH100`.
pub(super) fn digits_matched(prefix: &str, code: &str) -> Option<usize> {
    let rest = code.strip_prefix(prefix)?;
    if !rest.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(prefix.bytes().filter(u8::is_ascii_digit).count())
}
