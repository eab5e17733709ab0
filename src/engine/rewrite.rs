//! Applies fixes in rounds until none is left. A fix that overlaps an earlier one waits a round.

use std::collections::BTreeSet;

use super::history::History;
use super::suppression::suppression_fix;
use super::verify::verify;
use super::{Failure, Finding, Grade, Job, find, fingerprint};
use crate::evidence::Seen;
use crate::fix::{Claims, Fix, LineLength, MaybeUnused, lay_out};
use crate::rules::{RuleId, RuleSettings};
use crate::syntax::{Source, SyntaxError, is_word_char};
use crate::text::{Edit, Span, apply};

/// Each round peels one level off nested sites; CPython allows 200 levels of brackets.
const MOST_ROUNDS: usize = 256;
/// How many findings at one place are compared when tracing one back.
const MOST_TRACED: usize = 50;

/// What to do with a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Fix,
    Leave,
    /// Write the comment that silences it.
    Ignore,
}

impl Choice {
    pub fn fix_if(is_wanted: bool) -> Self {
        if is_wanted { Self::Fix } else { Self::Leave }
    }
}

pub struct Rewritten {
    /// `None` if nothing changed.
    pub source: Option<Source>,
    /// The indices of the original findings that were fixed.
    pub fixed: BTreeSet<usize>,
    /// The findings in the new text, each with its place in the original.
    pub remaining: Vec<(Finding, Span)>,
    /// The evidence about [`Self::source`].
    pub seen: Seen,
    pub(super) history: History,
}

impl Rewritten {
    pub(super) fn unchanged(findings: &[Finding]) -> Self {
        let remaining =
            findings.iter().map(|finding| (finding.clone(), finding.site.span)).collect();
        let (fixed, seen, history) = Default::default();
        Self { source: None, fixed, remaining, seen, history }
    }
}

/// `choose` is told which of `findings`, if any, each finding stems from.
pub fn rewrite(
    original: &Source,
    findings: &[Finding],
    seen: &Seen,
    job: &Job,
    choose: impl Fn(Option<usize>, &Finding) -> Choice,
) -> Result<Rewritten, Failure> {
    let mut rewriter = Rewriter::new(original, findings, seen, job);
    let is_chosen = |open: &Open| choose(open.origin, &open.finding) == Choice::Fix;
    let is_proved = |open: &Open| open.finding.grade == Grade::Proved && is_chosen(open);
    // Proved fixes are finished first, so `--unsafe-fixes` gives the same text after `--fix` as alone.
    while rewriter.fix(is_proved)? || rewriter.drop_unused_imports()? || rewriter.fix(is_chosen)? {}
    // Last, because a comment also silences the other sites on its line.
    rewriter.ignore(|open| choose(open.origin, &open.finding) == Choice::Ignore)?;
    Ok(rewriter.finish())
}

/// A finding in the current text.
struct Open {
    finding: Finding,
    /// The index of the original finding that it is, unless a fix brought it about.
    origin: Option<usize>,
}

struct Rewriter<'a> {
    original: &'a Source,
    original_findings: &'a [Finding],
    job: &'a Job<'a>,
    /// `None` until something changes.
    current: Option<Source>,
    /// The evidence about the current text.
    seen: Seen,
    open: Vec<Open>,
    fixed: BTreeSet<usize>,
    /// The imports that have yet to be checked for use.
    maybe_unused: MaybeUnused,
    history: History,
}

impl<'a> Rewriter<'a> {
    fn new(original: &'a Source, findings: &'a [Finding], seen: &Seen, job: &'a Job<'a>) -> Self {
        let open = |(index, finding): (usize, &Finding)| Open {
            finding: finding.clone(),
            origin: Some(index),
        };
        Self {
            original,
            original_findings: findings,
            job,
            current: None,
            seen: seen.clone(),
            open: findings.iter().enumerate().map(open).collect(),
            fixed: BTreeSet::new(),
            maybe_unused: MaybeUnused::default(),
            history: History::default(),
        }
    }

    fn source(&self) -> &Source {
        self.current.as_ref().unwrap_or(self.original)
    }

    /// One round of fixes. Returns whether it changed anything.
    fn fix(&mut self, is_chosen: impl Fn(&Open) -> bool) -> Result<bool, Failure> {
        let chosen = compatible(self.source(), self.open.iter().filter(|open| is_chosen(open)));
        if chosen.is_empty() {
            return Ok(false);
        }
        if self.is_running_away() {
            let name = |(open, _): &(&Open, _)| self.job.rule_name(open.finding.rule).to_owned();
            let rules: BTreeSet<_> = chosen.iter().map(name).collect();
            return Err(Failure::Unsettled(rules.into_iter().collect()));
        }
        let fixes: Vec<_> = chosen.iter().map(|(_, fix)| *fix).collect();
        let edits = edits_of(self.source(), &fixes, self.job);
        self.fixed.extend(chosen.iter().filter_map(|(open, _)| open.origin));
        fixes.iter().for_each(|fix| self.maybe_unused.add(&fix.imports));
        let changes = fixes.iter().flat_map(|fix| &fix.changes);
        let mut before_layout: Vec<_> = changes.map(|change| change.edit.clone()).collect();
        before_layout.sort_by_key(|edit| edit.span);
        self.apply(&edits, &before_layout)
    }

    fn is_running_away(&self) -> bool {
        let largest = 16 * self.original.text().len() + (1 << 16);
        self.history.rounds() >= MOST_ROUNDS || self.source().text().len() > largest
    }

    fn drop_unused_imports(&mut self) -> Result<bool, Failure> {
        let maybe_unused = std::mem::take(&mut self.maybe_unused);
        let removals = import_removals(self.source(), self.job, &maybe_unused);
        self.apply(&removals, &removals)
    }

    fn ignore(&mut self, is_ignored: impl Fn(&Open) -> bool) -> Result<bool, Failure> {
        let mut comments = BTreeSet::new();
        for Open { finding, .. } in self.open.iter().filter(|open| is_ignored(open)) {
            let rule = self.job.rule_name(finding.rule);
            let fix = suppression_fix(self.source(), finding.site.span, rule);
            comments.extend(fix.changes.into_iter().map(|change| change.edit));
        }
        let comments = Vec::from_iter(comments);
        self.apply(&comments, &comments)
    }

    /// Makes the edits and looks at the new text. Returns whether there were any.
    /// The same edits before layout and imports say more exactly where code has gone.
    fn apply(&mut self, edits: &[Edit], before_layout: &[Edit]) -> Result<bool, Failure> {
        if edits.is_empty() {
            return Ok(false);
        }
        let old = self.source();
        // Placing an import reads its neighbours, which no rule may have read.
        if let Some(error) = old.error() {
            return Err(self.in_original(Failure::Syntax(error.clone())));
        }
        let new = Source::new(apply(old.text(), old.whole(), edits), old.parsing());
        verify(old, &new, edits, self.job.settings.target)?;
        self.seen = self.seen.carried(old.text(), before_layout, new.text());
        self.history.record(edits);
        let found =
            find(&new, self.job, &self.seen).map_err(|failure| self.in_original(failure))?;
        self.open = self.trace(&new, found);
        self.current = Some(new);
        Ok(true)
    }

    fn in_original(&self, failure: Failure) -> Failure {
        let Failure::Syntax(error) = failure else {
            return failure;
        };
        let offset = self.history.back(Span::empty(error.offset)).start;
        Failure::Syntax(SyntaxError { offset, ..error })
    }

    /// Pairs each finding with the unfixed original that it is: at the same place, and if an
    /// edit blurs the place, with the same code.
    fn trace(&self, source: &Source, found: Vec<Finding>) -> Vec<Open> {
        let mut unpaired = BTreeSet::<(RuleId, usize, usize)>::new();
        for (index, finding) in self.original_findings.iter().enumerate() {
            if !self.fixed.contains(&index) {
                unpaired.insert((finding.rule, finding.site.span.start, index));
            }
        }
        let code_of =
            |index: usize| fingerprint(self.original, self.original_findings[index].site.span);
        let mut open = Vec::with_capacity(found.len());
        for finding in found {
            let place = self.history.back(finding.site.span);
            let first = (finding.rule, place.start, 0);
            let past_last = (finding.rule, place.end.max(place.start + 1), 0);
            let nearby: Vec<_> =
                unpaired.range(first..past_last).take(MOST_TRACED).copied().collect();
            let mut best = nearby.first();
            if nearby.len() > 1 {
                let code = fingerprint(source, finding.site.span);
                best = nearby.iter().find(|&&(_, _, index)| code_of(index) == code).or(best);
            }
            let origin = best.and_then(|key| unpaired.take(key)).map(|(_, _, index)| index);
            open.push(Open { finding, origin });
        }
        open
    }

    fn finish(self) -> Rewritten {
        let with_place = |Open { finding, origin }| {
            let place = match origin {
                Some(index) => self.original_findings[index].site.span,
                None => self.history.back(finding.site.span),
            };
            (finding, place)
        };
        let remaining = self.open.into_iter().map(with_place).collect();
        Rewritten {
            source: self.current,
            fixed: self.fixed,
            remaining,
            seen: self.seen,
            history: self.history,
        }
    }
}

/// The findings whose fixes can be made together. A fix waits if it edits the same code as an earlier
/// one, or if they disagree on what a name means.
fn compatible<'a>(
    source: &Source,
    findings: impl Iterator<Item = &'a Open>,
) -> Vec<(&'a Open, &'a Fix)> {
    // Any number of fixes may replace items of one import, unless its code is edited as well.
    let (mut edited, mut imports) = (BTreeSet::<Span>::new(), BTreeSet::<Span>::new());
    let mut claims = Claims::default();
    let mut chosen = Vec::new();
    for open in findings {
        let Some(fix) = open.finding.site.verdict.fix() else {
            continue;
        };
        let spans = fix.changes.iter().map(|change| change.edit.span);
        let statements = fix.imports.statements().map(|id| source[id].span());
        let is_free = spans.clone().all(|span| is_clear(&edited, span) && is_clear(&imports, span))
            && statements.clone().all(|statement| is_clear(&edited, statement));
        if is_free && claims.admit(&fix.imports) {
            edited.extend(spans);
            imports.extend(statements);
            chosen.push((open, fix));
        }
    }
    without_name_clashes(chosen)
}

fn is_clear(taken: &BTreeSet<Span>, span: Span) -> bool {
    let earlier = taken.range(..Span::empty(span.end)).next_back();
    earlier.is_none_or(|earlier| earlier.end <= span.start)
}

/// A fix that makes a variable called `list` waits for any other that writes `list(...)`, and is
/// then judged on the new text.
fn without_name_clashes<'a>(mut chosen: Vec<(&'a Open, &'a Fix)>) -> Vec<(&'a Open, &'a Fix)> {
    if chosen.iter().all(|(_, fix)| fix.introduced.is_empty()) {
        return chosen;
    }
    let others = chosen.iter().map(|&(_, fix)| fix).filter(|fix| fix.introduced.is_empty());
    let texts = others.flat_map(|fix| &fix.changes).map(|change| &change.edit.text);
    let written: BTreeSet<_> = texts.flat_map(|text| text.split(|c| !is_word_char(c))).collect();
    chosen.retain(|(_, fix)| !fix.introduced.iter().any(|name| written.contains(name.as_str())));
    chosen
}

/// The sorted edits that make compatible fixes: laid out, and with their imports.
fn edits_of(source: &Source, fixes: &[&Fix], job: &Job) -> Vec<Edit> {
    let code = layout_edits(source, fixes, job.settings);
    let changes: Vec<_> = fixes.iter().map(|fix| &fix.imports).collect();
    job.import_editor(source).complete(&changes, code)
}

pub(super) fn layout_edits(source: &Source, fixes: &[&Fix], settings: &RuleSettings) -> Vec<Edit> {
    let mut changes: Vec<_> = fixes.iter().flat_map(|fix| &fix.changes).collect();
    changes.sort_by_key(|change| change.edit.span);
    let (columns, is_enforced) = (settings.line_length, settings.enforces_line_length);
    lay_out(source, &changes, LineLength { columns, is_enforced })
}

/// The edits that drop those of the `maybe_unused` imports that nothing uses any more.
pub(super) fn import_removals(source: &Source, job: &Job, maybe_unused: &MaybeUnused) -> Vec<Edit> {
    if job.keeps_imports || maybe_unused.is_empty() {
        return Vec::new();
    }
    let removals = maybe_unused.unused_imports(&job.analysis(source));
    job.import_editor(source).complete(&[&removals], Vec::new())
}
