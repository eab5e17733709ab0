//! The settings for one file, which may name a Python of its own.

use std::borrow::Cow;
use std::path::Path;

use super::Settings;
use super::target::{Basis, Declaration, PythonTarget, declared_in_file};
use crate::rules::{Lint, RULES, RuleSettings};
use crate::system::path_text;

pub struct FileSettings<'a> {
    pub rules: Cow<'a, RuleSettings>,
    /// Which rules run, by rule id.
    pub selected: Cow<'a, [bool]>,
    pub target: Cow<'a, PythonTarget>,
    /// The selected rules that the target is too old for.
    too_new: Vec<&'static str>,
    /// Whether the user has set `target-version`, and so knows the target.
    is_target_chosen: bool,
}

impl Settings {
    /// `path` is absolute, and `bytes` are the file's content.
    pub fn for_file(&self, path: &Path, bytes: &[u8], is_notebook: bool) -> FileSettings<'_> {
        let own =
            declared_in_file(bytes, is_notebook).into_iter().chain(self.tools.target_of(path));
        let revised = Declaration::oldest(own).and_then(|own| self.target.revised_by(own));
        let target = revised.map_or(Cow::Borrowed(&self.target), Cow::Owned);
        let mut settings = FileSettings::new(self, target, self.selected_for(path));
        self.add_lints(path, &mut settings.rules);
        settings
    }

    fn add_lints(&self, path: &Path, rules: &mut Cow<RuleSettings>) {
        for lint in Lint::ALL {
            let Some(is_reported) = self.tools.reports(lint, path) else { continue };
            if is_reported {
                rules.to_mut().lints.push(lint);
            }
            // Our own `line-length` holds, whatever the linters check.
            if lint == Lint::LongLine && self.get(|layer| layer.line_length).is_none() {
                rules.to_mut().enforces_line_length = Some(is_reported);
            }
        }
    }

    /// What holds for a file of which nothing more is said.
    pub fn for_any_file(&self) -> FileSettings<'_> {
        FileSettings::new(self, Cow::Borrowed(&self.target), Cow::Borrowed(&self.selected))
    }
}

impl<'a> FileSettings<'a> {
    fn new(
        folder: &'a Settings,
        target: Cow<'a, PythonTarget>,
        mut selected: Cow<'a, [bool]>,
    ) -> Self {
        let mut rules = Cow::Borrowed(&folder.rules);
        if target.version != rules.target {
            rules.to_mut().target = target.version;
        }
        let mut too_new = Vec::new();
        for (id, rule) in RULES.iter().enumerate() {
            if selected[id] && rule.since > target.version {
                selected.to_mut()[id] = false;
                too_new.push(rule.name);
            }
        }
        if target.basis == Basis::Python2 {
            selected.to_mut().fill(false);
        }
        let is_target_chosen = folder.get(|layer| layer.target_version) == Some(target.version);
        Self { rules, selected, target, too_new, is_target_chosen }
    }

    pub fn is_python_2(&self) -> bool {
        self.target.basis == Basis::Python2
    }

    /// Says why the file called `shown` is left alone, if it is for Python 2.
    pub fn python_2_note(&self, shown: &Path) -> Option<String> {
        if !self.is_python_2() {
            return None;
        }
        let origin = &self.target.origin;
        Some(match self.target {
            Cow::Owned(_) => {
                format!("{}: {origin} names Python 2, so left alone", path_text(shown))
            }
            Cow::Borrowed(_) => {
                format!("{origin} allows only Python 2, so those files are left alone")
            }
        })
    }

    /// Names the rules that the target turns off, unless the user has chosen that target.
    pub fn too_new_note(&self) -> Option<String> {
        if self.is_target_chosen {
            return None;
        }
        let needed = RULES.iter().filter(|rule| self.too_new.contains(&rule.name));
        let minor = needed.map(|rule| rule.since.0).max()?;
        let verb = if self.target.basis == Basis::Cautious { "may allow" } else { "allows" };
        let (origin, names) = (&self.target.origin, self.too_new.join(", "));
        Some(format!(
            "{origin} {verb} Pythons older than 3.{minor}, so these rules are off: {names}; \
             set target-version to end this note"
        ))
    }
}
