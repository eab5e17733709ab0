//! Which rule wins a site that two could rewrite.

use std::collections::BTreeSet;

use super::{Finding, Grade};
use crate::fix::{Skip, Verdict};
use crate::rules::{Family, RULES};
use crate::syntax::Source;
use crate::text::Span;

/// Skips each f-string that would take the place of a message which the logger can format itself.
pub(super) fn yield_to_lazy_logging(findings: &mut [Finding]) {
    let is_of =
        |finding: &Finding, family| RULES.get(finding.rule).is_some_and(|it| it.family == family);
    let lazy =
        findings.iter().filter(|it| is_of(it, Family::Logging) && it.site.verdict.fix().is_some());
    let taken: BTreeSet<Span> = lazy.map(|finding| finding.site.span).collect();
    for finding in findings {
        if is_of(finding, Family::Strings) && taken.contains(&finding.site.span) {
            finding.site.verdict = Verdict::Skipped(Skip::TakenByLazyLogging.into());
            finding.grade = Grade::Skipped;
        }
    }
}

/// Skips each built-in site whose fix would take away what a project rule has matched, or whose code
/// that rule's fix takes away.
pub(super) fn yield_to_project_rules(source: &Source, findings: &mut [Finding]) {
    let first_own = findings.partition_point(|finding| finding.rule < RULES.len());
    let (built_in, own) = findings.split_at_mut(first_own);
    if own.is_empty() {
        return;
    }
    let mut contested = Vec::new();
    for (own_index, index) in nested_pairs(own, built_in) {
        if !carries_over(source, &own[own_index], built_in[index].site.span) {
            contested.push(index);
        }
    }
    for (index, own_index) in nested_pairs(built_in, own) {
        if !carries_over(source, &built_in[index], own[own_index].site.span) {
            contested.push(index);
        }
    }
    for index in contested {
        built_in[index].site.verdict = Verdict::Skipped(Skip::TakenByProjectRule.into());
        built_in[index].grade = Grade::Skipped;
    }
}

/// The indices of each of `outer` with each of `inner` that lies in it, where both have a fix.
fn nested_pairs(outer: &[Finding], inner: &[Finding]) -> Vec<(usize, usize)> {
    let starts = spans_with_fixes(inner);
    let mut pairs = Vec::new();
    for (span, outer_index) in spans_with_fixes(outer) {
        let first = starts.partition_point(|(other, _)| other.start < span.start);
        let inside = starts[first..].iter().take_while(|(other, _)| other.start < span.end);
        let covered = inside.filter(|(other, _)| span.covers(*other));
        pairs.extend(covered.map(|&(_, inner_index)| (outer_index, inner_index)));
    }
    pairs
}

/// Sorted, and each with its index.
fn spans_with_fixes(findings: &[Finding]) -> Vec<(Span, usize)> {
    let fixable = findings.iter().enumerate().filter(|(_, it)| it.site.verdict.fix().is_some());
    let mut spans: Vec<_> = fixable.map(|(index, finding)| (finding.site.span, index)).collect();
    spans.sort_unstable();
    spans
}

/// Whether the code at `inner` is still there after the fix of `outer`, as a capture is.
fn carries_over(source: &Source, outer: &Finding, inner: Span) -> bool {
    let changes = outer.site.verdict.fix().into_iter().flat_map(|fix| &fix.changes);
    let mut overlapping = changes
        .map(|change| &change.edit)
        .filter(|edit| edit.span.start < inner.end && inner.start < edit.span.end);
    overlapping.all(|edit| edit.text.contains(&source.text()[inner]))
}
