//! Applies fixes in rounds until none is left. A fix that overlaps an earlier one waits a round.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Failure, Finding, Job, find, fingerprint};
use crate::fix::{Fix, import_edits, lay_out, unused_import_edits};
use crate::rules::RuleId;
use crate::semantic::Module;
use crate::syntax::{Source, SyntaxError};
use crate::text::{Edit, OffsetMap, Span, apply};

/// Each round peels one level off nested sites; CPython allows 200 levels of brackets.
const MOST_ROUNDS: usize = 256;

pub struct Rewritten {
    /// `None` if nothing changed.
    pub source: Option<Source>,
    /// The indices of the original findings that were fixed.
    pub fixed: BTreeSet<usize>,
    /// The findings in the new text, each with its place in the original.
    pub remaining: Vec<(Finding, Span)>,
}

impl Rewritten {
    pub fn unchanged(findings: &[Finding]) -> Self {
        let remaining =
            findings.iter().map(|finding| (finding.clone(), finding.site.span)).collect();
        Self { source: None, fixed: BTreeSet::new(), remaining }
    }
}

/// Applies each fix that `is_wanted` accepts. It is told which of `findings`, if any, the fix stems from.
pub fn rewrite(
    original: &Source,
    findings: &[Finding],
    job: &Job,
    is_wanted: impl Fn(Option<usize>, &Finding) -> bool,
) -> Result<Rewritten, Failure> {
    let mut history = History { original, findings, maps: Vec::new(), fixed: BTreeSet::new() };
    let mut current: Option<Source> = None;
    let mut pending: Vec<_> = findings.iter().cloned().zip((0..).map(Some)).collect();
    let (mut released, mut is_cleaned) = (Vec::new(), true);
    loop {
        let source = current.as_ref().unwrap_or(original);
        let chosen =
            disjoint(pending.iter().filter(|(finding, origin)| is_wanted(*origin, finding)));
        let edits = if chosen.is_empty() {
            if std::mem::replace(&mut is_cleaned, true) || job.keeps_imports {
                break;
            }
            released.sort();
            released.dedup();
            unused_import_edits(&Module::new(source, job.settings.target, &[]), &released)
        } else if history.maps.len() >= MOST_ROUNDS
            || source.text().len() > 16 * original.text().len() + (1 << 16)
        {
            let rules: BTreeSet<_> =
                chosen.iter().map(|(finding, ..)| job.rule_name(finding.rule).to_owned()).collect();
            return Err(Failure::Unsettled(rules.into_iter().collect()));
        } else {
            history.fixed.extend(chosen.iter().filter_map(|(_, origin, _)| *origin));
            let fixes: Vec<_> = chosen.iter().map(|(.., fix)| *fix).collect();
            released.extend(fixes.iter().flat_map(|fix| fix.released.iter().cloned()));
            is_cleaned = released.is_empty();
            edits_of(source, &fixes, job.settings.line_length)
        };
        if edits.is_empty() {
            break;
        }
        let map = OffsetMap::new(&edits);
        let next = Source::new(apply(source.text(), source.whole(), &edits), source.parsing());
        verify(source, &next, &edits, &map)?;
        history.maps.push(map);
        let found = find(&next, job).map_err(|failure| history.in_original(failure))?;
        pending = history.trace(&next, found);
        current = Some(next);
    }
    let place = |(finding, origin): (Finding, Option<usize>)| {
        let span = origin
            .map_or_else(|| history.back(finding.site.span), |index| findings[index].site.span);
        (finding, span)
    };
    let remaining = pending.into_iter().map(place).collect();
    Ok(Rewritten { source: current, fixed: history.fixed, remaining })
}

/// The findings whose edits do not overlap those of an earlier one.
fn disjoint<'a>(
    findings: impl Iterator<Item = &'a (Finding, Option<usize>)>,
) -> Vec<(&'a Finding, Option<usize>, &'a Fix)> {
    let mut taken = BTreeSet::<Span>::new();
    let mut chosen = Vec::new();
    for (finding, origin) in findings {
        let Some(fix) = finding.site.verdict.fix() else {
            continue;
        };
        let spans = fix.changes.iter().map(|change| change.edit.span);
        let is_free = |span: Span| {
            taken
                .range(..Span::empty(span.end))
                .next_back()
                .is_none_or(|earlier| earlier.end <= span.start)
        };
        if spans.clone().all(is_free) {
            taken.extend(spans);
            chosen.push((finding, *origin, fix));
        }
    }
    chosen
}

/// The sorted edits that make disjoint fixes: laid out, and with their imports.
pub fn edits_of(source: &Source, fixes: &[&Fix], line_length: usize) -> Vec<Edit> {
    let mut changes: Vec<_> = fixes.iter().flat_map(|fix| &fix.changes).collect();
    changes.sort_by_key(|change| change.edit.span);
    let mut edits = lay_out(source, &changes, line_length);
    let importing = fixes.iter().filter(|fix| !fix.imports.is_empty());
    if let Some(first_use) =
        importing.clone().flat_map(|fix| &fix.changes).map(|change| change.edit.span.start).min()
    {
        let imports: BTreeSet<_> = importing.flat_map(|fix| &fix.imports).collect();
        let added = import_edits(
            source,
            &imports.into_iter().collect::<Vec<_>>(),
            first_use,
            &edits,
            line_length,
        );
        edits.splice(0..0, added);
        edits.sort_by_key(|edit| edit.span);
    }
    edits
}

/// The last line of defence: changed statements must parse, and no comment may be lost.
fn verify(old: &Source, new: &Source, edits: &[Edit], map: &OffsetMap) -> Result<(), Failure> {
    for span in map.new_spans().filter(|span| span.len() > 0) {
        let first = new
            .statement_before(span.start)
            .map_or(0, |id| id + usize::from(new[id].span.end < span.start));
        (first..new.statement_before(span.end - 1).map_or(0, |id| id + 1))
            .for_each(|id| _ = new.parse(id));
    }
    if let Some(error) = new.error() {
        return Err(Failure::Bug(format!(
            "the fixed text does not parse at line {}: {}",
            new.position(error.offset).line,
            error.message
        )));
    }
    let mut balance = FxHashMap::<&str, isize>::default();
    for (edit, span) in edits.iter().zip(map.new_spans()) {
        old.comments(edit.span)
            .iter()
            .for_each(|comment| *balance.entry(comment.text).or_default() += 1);
        new.comments(span)
            .iter()
            .for_each(|comment| *balance.entry(comment.text).or_default() -= 1);
    }
    match balance
        .into_iter()
        .find(|&(comment, lost)| lost > 0 && !edits.iter().any(|edit| edit.text.contains(comment)))
    {
        Some((comment, _)) => {
            Err(Failure::Bug(format!("a fix would lose the comment `{comment}`")))
        }
        None => Ok(()),
    }
}

/// Relates the current text to the original.
struct History<'a> {
    original: &'a Source,
    findings: &'a [Finding],
    maps: Vec<OffsetMap>,
    fixed: BTreeSet<usize>,
}

impl History<'_> {
    fn back(&self, span: Span) -> Span {
        self.maps.iter().rev().fold(span, |span, map| map.back(span))
    }

    fn in_original(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Syntax(error) => Failure::Syntax(SyntaxError {
                offset: self.back(Span::empty(error.offset)).start,
                ..error
            }),
            other => other,
        }
    }

    /// Pairs each finding with the unfixed original that it is: at the same place, and if an
    /// edit blurs the place, with the same code.
    fn trace(&self, source: &Source, found: Vec<Finding>) -> Vec<(Finding, Option<usize>)> {
        let unfixed =
            self.findings.iter().enumerate().filter(|(index, _)| !self.fixed.contains(index));
        let mut open: BTreeMap<(RuleId, usize, usize), Span> = unfixed
            .map(|(index, finding)| {
                ((finding.rule, finding.site.span.start, index), finding.site.span)
            })
            .collect();
        let trace = |finding: Finding| {
            let place = self.back(finding.site.span);
            let nearby: Vec<_> = open
                .range(
                    (finding.rule, place.start, 0)
                        ..=(finding.rule, place.end.max(place.start + 1) - 1, usize::MAX),
                )
                .take(50)
                .collect();
            let same_code = || {
                let own = fingerprint(source, finding.site.span);
                nearby.iter().find(|(_, span)| fingerprint(self.original, **span) == own)
            };
            let key = (nearby.len() > 1)
                .then(same_code)
                .flatten()
                .or(nearby.first())
                .map(|(key, _)| **key);
            let origin = key.filter(|key| open.remove(key).is_some()).map(|(.., index)| index);
            (finding, origin)
        };
        found.into_iter().map(trace).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Parsing;

    fn verdict(old: &str, edit: Edit) -> Result<(), Failure> {
        let (old, edits) = (Source::new(old.to_owned(), Parsing::OnDemand), [edit]);
        let new = Source::new(apply(old.text(), old.whole(), &edits), Parsing::OnDemand);
        verify(&old, &new, &edits, &OffsetMap::new(&edits))
    }

    #[test]
    fn a_result_that_does_not_parse_or_loses_a_comment_is_refused() {
        assert!(verdict("x = 1\n", Edit::replace(Span::new(4, 5), "2")).is_ok());
        assert!(matches!(
            verdict("x = 1\n", Edit::replace(Span::new(4, 5), "2 +")),
            Err(Failure::Bug(_))
        ));
        assert!(matches!(
            verdict("x = 1  # one\n", Edit::replace(Span::new(4, 12), "2")),
            Err(Failure::Bug(_))
        ));
    }
}
