//! Text in; findings and new text out. Check, diff, fix and review all use this one result.

mod definitions;
mod document;
mod file;
mod fingerprint;
mod grade;
mod history;
mod preview;
mod releases;
mod rewrite;
mod suppression;

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use definitions::{Definition, definitions};
pub use document::Document;
pub use file::{Examined, Fixed, Refusal, examine};
pub use fingerprint::fingerprint;
pub use grade::Grade;
pub use preview::Previews;
pub use rewrite::{Choice, Rewritten, rewrite};

use crate::evidence::Seen;
use crate::fix::{Fix, Layout, Site, Verdict};
use crate::rules::{self, Context, ProjectRule, RULES, RuleId, RuleSettings};
use crate::semantic::{Analysis, Dialect, Location};
use crate::syntax::{Parsing, Source, StatementKind, SyntaxError};
use crate::text::Span;
use suppression::Suppressions;

/// Everything that decides what happens to one text.
pub struct Job<'a> {
    pub settings: &'a RuleSettings,
    pub project_rules: &'a [Arc<ProjectRule>],
    /// By [`RuleId`].
    pub selected: &'a [bool],
    /// An `__init__.py` or a stub, where any import may be a re-export.
    pub keeps_imports: bool,
    pub is_notebook: bool,
    pub parsing: Parsing,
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
    if source.occurrences(rules::SUPPRESSION_WORD).is_empty() {
        return Vec::new();
    }
    let names = (0..RULES.len() + job.project_rules.len()).map(|rule| job.rule_name(rule));
    let codes = RULES.iter().flat_map(|rule| rule.ruff_codes.iter().copied());
    suppression::unknown_names(source, &names.chain(codes).collect::<Vec<_>>())
}

/// Every site in the text, skipped ones included, in the order of the rules.
pub fn find(source: &Source, job: &Job, seen: &Seen) -> Result<Vec<Finding>, Failure> {
    let analysis = job.analysis(source);
    let suppressions = OnceCell::new();
    let applies = |rule: RuleId, span: Span| {
        let codes = RULES.get(rule).map_or(&[][..], |rule| rule.ruff_codes);
        !suppressions.get_or_init(|| Suppressions::read(source)).covers(
            source,
            span,
            job.rule_name(rule),
            codes,
        )
    };
    let context =
        Context { analysis: &analysis, source, settings: job.settings, seen, applies: &applies };
    let mut sites = rules::find_sites(&context, |rule| job.selected[rule]);
    for (rule, own) in
        (RULES.len()..).zip(job.project_rules).filter(|(rule, _)| job.selected[*rule])
    {
        sites.extend(own.check(rule, &context).into_iter().map(|site| (rule, site)));
    }
    let mut findings = Vec::with_capacity(sites.len());
    for (rule, mut site) in sites {
        let statement = source.statement_before(site.span.start).unwrap_or(0);
        if !places_of_comments(source, &site).all(|span| applies(rule, span)) {
            continue;
        }
        if analysis.compiled.contains(statement) {
            site.verdict = Verdict::Skipped(
                "the function is compiled from its source (see `skip-decorators`)".into(),
            );
        }
        let grade = Grade::of(&site.verdict, job.settings, seen);
        grade::tell_refutations(&mut site.verdict, seen);
        findings.push(Finding { rule, site, grade });
    }
    match source.error() {
        None => Ok(findings),
        Some(_) if suppression::is_skipped_file(source.text()) => Ok(Vec::new()),
        Some(error) => Err(Failure::Syntax(error.clone())),
    }
}

/// Where a comment may silence a site: on it, on the rest of its signature, or on a line that its fix
/// takes away, such as the `out = []` above a loop.
fn places_of_comments(source: &Source, site: &Site) -> impl Iterator<Item = Span> {
    let own = match source.statement_before(site.span.start) {
        Some(id) if source[id].kind == StatementKind::Def => source[id].span(),
        _ => site.span,
    };
    let changes = site.verdict.fix().into_iter().flat_map(|fix| &fix.changes);
    let removed = changes
        .filter(|change| change.layout == Layout::Verbatim || change.edit.span.covers(site.span));
    removed.map(|change| change.edit.span).chain([own])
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
