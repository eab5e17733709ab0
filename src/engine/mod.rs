//! Text in; findings and new text out. Check, diff, fix and review all use this one result.

mod definitions;
mod document;
mod edits;
mod file;
mod find;
mod fingerprint;
mod grade;
mod history;
mod overlaps;
mod preview;
mod rewrite;
mod shared_imports;
mod suppression;
mod verify;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use definitions::{Definition, definitions};
pub use document::Document;
pub use file::{Cause, Examined, Fixed, Refusal, examine};
pub use find::find;
pub use fingerprint::fingerprint;
pub use grade::Grade;
pub use preview::Previews;
pub use rewrite::{Choice, Rewritten, rewrite};

use crate::fix::{Fix, ImportEditor, Site};
use crate::rules::{ProjectRule, RULES, RuleId, RuleSettings};
use crate::semantic::{Analysis, Dialect, Location};
use crate::syntax::{Source, SyntaxError};

/// Everything that decides what happens to one text.
pub struct Job<'a> {
    pub settings: &'a RuleSettings,
    pub project_rules: &'a [Arc<ProjectRule>],
    /// By [`RuleId`].
    pub selected: &'a [bool],
    /// An `__init__.py` or a stub, where any import may be a re-export.
    pub keeps_imports: bool,
    pub is_notebook: bool,
    pub location: Location<'a>,
}

impl Job<'_> {
    pub fn analysis<'s>(&'s self, source: &'s Source) -> Analysis<'s> {
        let dialect = Dialect {
            target: self.settings.target,
            skip_decorators: &self.settings.skip_decorators,
            format_packages: &self.settings.format_packages,
        };
        Analysis::new(source, self.location, dialect)
    }

    fn import_editor<'s>(&'s self, source: &'s Source) -> ImportEditor<'s> {
        let RuleSettings { import_style, line_length, .. } = self.settings;
        ImportEditor::new(source, self.location, import_style, *line_length)
    }

    /// What `--explain` prints.
    pub fn rule_page(&self, rule: RuleId) -> Cow<'static, str> {
        match RULES.get(rule) {
            Some(rule) => rule.page.into(),
            None => self.project_rules[rule - RULES.len()].page().into(),
        }
    }

    pub fn rule_name(&self, rule: RuleId) -> &str {
        RULES.get(rule).map_or_else(
            || self.project_rules[rule - RULES.len()].spec.name.as_str(),
            |rule| rule.name,
        )
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: RuleId,
    pub site: Site,
    pub grade: Grade,
}

impl Finding {
    /// The fix of a refuted site is known to be wrong, so nobody is shown it.
    pub fn offered_fix(&self) -> Option<&Fix> {
        if self.grade == Grade::Refuted { None } else { self.site.verdict.fix() }
    }
}

#[derive(Debug)]
pub enum Failure {
    /// The offset is in the original text.
    Syntax(SyntaxError),
    /// The names of the rules that kept finding work.
    Unsettled(Vec<String>),
    /// Why the fixed text would not compile.
    Invalid(String),
    /// Our fault.
    Bug(String),
}

/// Runs `work`, and turns a panic into a failure of this one file.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Failure::Bug(message.unwrap_or("a panic").to_owned())
    })
}

/// The offset and a warning for each rule that a suppression comment misspells.
fn misspelt_suppressions(source: &Source, job: &Job) -> Vec<(usize, String)> {
    // Few files have such a comment, and this search is much faster than reading their comments.
    if !source.has_word("pathfix") {
        return Vec::new();
    }
    let names = (0..RULES.len() + job.project_rules.len()).map(|rule| job.rule_name(rule));
    let codes = RULES.iter().flat_map(|rule| rule.ruff_codes.iter().copied());
    suppression::unknown_names(source, &names.chain(codes).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_bug_report() {
        let outcome = contain(|| -> u8 { panic!("index {} is out of range", 7) });
        assert!(
            matches!(outcome, Err(Failure::Bug(message)) if message == "index 7 is out of range")
        );
    }
}
