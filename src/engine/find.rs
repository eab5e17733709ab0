//! Runs the rules over one text, and grades the sites that no comment silences.

use std::cell::OnceCell;

use super::suppression::{self, FLYNT, Suppressions};
use super::{Failure, Finding, Grade, Job, grade, overlaps};
use crate::evidence::Seen;
use crate::fix::{Layout, Site, Skip, Verdict};
use crate::rules::{self, Context, Family, RULES, Rule, RuleId};
use crate::syntax::{Node, Source, StatementKind};
use crate::text::Span;

/// Every site in the text, skipped ones included, in the order of the rules.
pub fn find(source: &Source, job: &Job, seen: &Seen) -> Result<Vec<Finding>, Failure> {
    let analysis = job.analysis(source);
    let suppressions = OnceCell::new();
    let is_silenced = |names: &[&str], span: Span| {
        suppressions.get_or_init(|| Suppressions::read(source)).covers(source, span, names)
    };
    let applies = |id: RuleId, span: Span| {
        if is_silenced(&[job.rule_name(id)], span) {
            return false;
        }
        let Some(rule) = RULES.get(id) else { return true };
        let is_closed_to_flynt = rule.family == Family::Strings && is_silenced(&[FLYNT], span);
        !is_closed_to_flynt && !is_silenced(rule.ruff_codes, span)
    };
    let context = Context {
        analysis: &analysis,
        source,
        settings: job.settings,
        seen,
        applies: &applies,
        is_silenced: &is_silenced,
    };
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
            site.verdict = Verdict::Skipped(Skip::Compiled.into());
        }
        let is_too_new = |rule: &Rule| {
            analysis.version_guard.newest_syntax().is_some_and(|newest| rule.since > newest)
        };
        if site.verdict.fix().is_some() && RULES.get(rule).is_some_and(is_too_new) {
            site.verdict = Verdict::Skipped(Skip::VersionGuard.into());
        }
        let grade = Grade::of(&site.verdict, job.settings, seen);
        grade::tell_refutations(&mut site.verdict, seen);
        findings.push(Finding { rule, site, grade });
    }
    overlaps::yield_to_lazy_logging(&mut findings);
    overlaps::yield_to_project_rules(source, &mut findings);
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
    let imports = site.verdict.fix().into_iter().flat_map(|fix| fix.imports.statements());
    let emptied =
        imports.filter_map(|id| source.parse(id)).filter(|root| root.aliases().count() == 1);
    removed.map(|change| change.edit.span).chain(emptied.map(Node::span)).chain([own])
}
