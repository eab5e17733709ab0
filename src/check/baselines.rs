//! The baseline entries of one file's findings, and which of those a baseline hides.

use super::Checked;
use crate::engine::{Finding, Fixed, Grade, fingerprint};
use crate::files::{Baseline, Entry};
use crate::syntax::Source;
use crate::text::Span;

/// How the findings that remain in a file compare with a baseline.
pub struct Comparison {
    /// For each of those findings.
    pub is_hidden: Vec<bool>,
    /// The rule of each entry for this file that matches none of them.
    pub unmatched_rules: Vec<String>,
}

impl Checked<'_> {
    /// An entry for each remaining finding that is not skipped, with the index of that finding.
    pub fn entries(&self, baseline: &Baseline, fixed: &Fixed) -> (Vec<usize>, Vec<Entry>) {
        let key = baseline.key(&self.target.path);
        let job = self.examined.job;
        let source = self.examined.source_after(fixed);

        let (mut indices, mut entries) = (Vec::new(), Vec::new());
        for (index, (finding, _)) in fixed.rewritten.remaining.iter().enumerate() {
            if finding.grade == Grade::Skipped {
                continue;
            }
            indices.push(index);
            entries.push(Entry {
                path: key.clone(),
                rule: job.rule_name(finding.rule).to_owned(),
                fingerprint: format!("{:016x}", fingerprint(source, finding.site.span)),
                scope: scope_path(source, finding.site.span),
            });
        }
        (indices, entries)
    }

    pub fn compare(&self, baseline: Option<&Baseline>, fixed: &Fixed) -> Comparison {
        let mut is_hidden = vec![false; fixed.rewritten.remaining.len()];
        let Some(baseline) = baseline else {
            return Comparison { is_hidden, unmatched_rules: Vec::new() };
        };
        let (indices, entries) = self.entries(baseline, fixed);
        let (is_recorded, unmatched) = baseline.compare(&baseline.key(&self.target.path), &entries);
        for (index, is_recorded) in indices.into_iter().zip(is_recorded) {
            is_hidden[index] = is_recorded;
        }
        let unmatched_rules = unmatched.into_iter().map(|entry| entry.rule.clone()).collect();
        Comparison { is_hidden, unmatched_rules }
    }

    /// The findings to report, each with its place in the original text, and in that order.
    pub fn reported<'f>(
        &self,
        fixed: &'f Fixed,
        comparison: &Comparison,
    ) -> Vec<(&'f Finding, Span)> {
        let remaining = fixed.rewritten.remaining.iter().zip(&comparison.is_hidden);
        let mut reported = Vec::new();
        for ((finding, place), &is_hidden) in remaining {
            if !is_hidden && self.is_shown(finding) {
                reported.push((finding, *place));
            }
        }
        reported.sort_by_key(|(finding, place)| (place.start, finding.rule));
        reported
    }
}

/// The names of the definitions around a site, as in `Report.render`.
fn scope_path(source: &Source, site: Span) -> String {
    let innermost = source.statement_before(site.start).and_then(|id| source[id].scope());
    let scopes = source.scopes_from(innermost);
    let mut names: Vec<_> = scopes.filter_map(|id| source.defined_name(id)).collect();
    names.reverse();
    names.join(".")
}
