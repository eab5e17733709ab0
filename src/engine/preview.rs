//! The edits of one finding's fix, for reports.

use std::cell::Cell;

use super::history::History;
use super::rewrite::{import_removals, layout_edits};
use super::shared_imports::SharedImports;
use super::{Examined, Finding, Job};
use crate::fix::{Fix, ImportEditor, MaybeUnused};
use crate::syntax::Source;
use crate::text::{Edit, Span, apply};

/// Laying out a huge statement again for each of its sites would take quadratic time.
const LARGEST_LAID_OUT: usize = 8_000;
/// Finding an unused import means reading the file again, so one file may only do it this often.
const MOST_IMPORT_CHECKS: usize = 64;

/// Shares the work between the findings of one text.
pub struct Previews<'a> {
    pub source: &'a Source,
    job: &'a Job<'a>,
    import_editor: ImportEditor<'a>,
    shared_imports: SharedImports<'a>,
    import_checks: Cell<usize>,
    /// All that `--fix` would do, if some of its fixes meet.
    together: Vec<Edit>,
}

impl<'a> Previews<'a> {
    pub fn new(
        source: &'a Source,
        job: &'a Job<'a>,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) -> Self {
        Self {
            source,
            job,
            shared_imports: SharedImports::new(source, findings),
            import_editor: job.import_editor(source),
            import_checks: Cell::new(0),
            together: Vec::new(),
        }
    }

    /// Lets [`Self::as_fixed`] show the result of fixes that nest or share a statement.
    pub fn combine(&mut self, file: &Examined) {
        if !has_fixes_that_meet(file) {
            return;
        }
        // `--fix` will report a failure; until then each fix is shown alone.
        if let Ok(fixed) = file.fix() {
            self.together = fixed.edits();
        }
    }

    /// The sorted edits of this fix when no other is made: laid out, and with its changes of imports.
    pub fn alone(&self, finding: &Finding) -> Vec<Edit> {
        let Some(fix) = finding.offered_fix() else {
            return Vec::new();
        };
        let code = self.code_edits(finding.site.span, fix);
        self.with_imports(finding.site.span, fix, code)
    }

    /// Like [`Self::alone`], but with any other fix that `--fix` would make on the same lines.
    pub fn as_fixed(&self, finding: &Finding) -> Vec<Edit> {
        let site = finding.site.span;
        let Some(fix) = finding.site.verdict.fix() else {
            return Vec::new();
        };
        if self.together.is_empty()
            || !finding.grade.is_wanted(self.job.settings)
            || self.is_in_huge_statement(site)
        {
            return self.alone(finding);
        }
        let mut code = Vec::new();
        for own in fix.changes.iter().map(|change| self.lines_of(change.edit.span)) {
            let first = self.together.partition_point(|edit| edit.span.end < own.start);
            let meeting =
                self.together[first..].iter().take_while(|edit| edit.span.start <= own.end);
            code.extend(meeting);
        }
        code.sort_by_key(|edit| edit.span);
        code.dedup_by_key(|edit| edit.span);
        // Edits that touch are merged, so one may have swallowed the imports or a long run of sites.
        let is_too_wide = |edit: &&Edit| {
            let has_import = |text: &str| text.contains("import ");
            let is_on_imports =
                has_import(&edit.text) || has_import(&self.source.text()[edit.span]);
            (fix.imports.edits_imports() && is_on_imports) || edit.span.len() > LARGEST_LAID_OUT
        };
        if code.is_empty() || code.iter().any(is_too_wide) {
            return self.alone(finding);
        }
        self.with_imports(site, fix, code.into_iter().cloned().collect())
    }

    /// The lines that a preview of an edit at `span` shows, unless they are huge.
    fn lines_of(&self, span: Span) -> Span {
        let last = span.end.saturating_sub(1).max(span.start);
        let lines = span.join(self.source.line(span.start)).join(self.source.line(last));
        if lines.len() > LARGEST_LAID_OUT { span } else { lines }
    }

    fn is_in_huge_statement(&self, site: Span) -> bool {
        let statement = self.source.statement_at(site.start);
        statement.is_some_and(|id| self.source[id].span().len() > LARGEST_LAID_OUT)
    }

    fn code_edits(&self, site: Span, fix: &Fix) -> Vec<Edit> {
        if self.is_in_huge_statement(site) {
            return fix.changes.iter().map(|change| change.edit.clone()).collect();
        }
        layout_edits(self.source, &[fix], self.job.settings)
    }

    fn with_imports(&self, site: Span, fix: &Fix, mut code: Vec<Edit>) -> Vec<Edit> {
        code.sort_by_key(|edit| edit.span);
        let edits = self.import_editor.complete(&[&fix.imports], code);
        if self.may_free_an_import(site, fix) {
            self.without_unused_imports(fix, edits)
        } else {
            edits
        }
    }

    fn may_free_an_import(&self, site: Span, fix: &Fix) -> bool {
        !self.job.keeps_imports
            && self.import_checks.get() < MOST_IMPORT_CHECKS
            && !fix
                .imports
                .maybe_unused()
                .iter()
                .all(|name| self.shared_imports.is_used_elsewhere(name, site))
    }

    fn without_unused_imports(&self, fix: &Fix, edits: Vec<Edit>) -> Vec<Edit> {
        self.import_checks.set(self.import_checks.get() + 1);
        let text = apply(self.source.text(), self.source.whole(), &edits);
        let after = Source::new(text, self.source.parsing());
        let mut maybe_unused = MaybeUnused::default();
        maybe_unused.add(&fix.imports);
        let removals = import_removals(&after, self.job, &maybe_unused);
        if removals.is_empty() {
            return edits;
        }
        let mut history = History::default();
        history.record(&edits);
        history.record(&removals);
        history.as_edits(&apply(after.text(), after.whole(), &removals))
    }
}

/// Whether two of the fixes that `--fix` would make nest or share a statement.
fn has_fixes_that_meet(file: &Examined) -> bool {
    let source = &file.document.source;
    let with_statement = |site: Span| match source.statement_at(site.start) {
        Some(id) => site.join(source[id].span()),
        None => site,
    };
    let wanted = file.findings.iter().filter(|finding| finding.grade.is_wanted(file.job.settings));
    let mut regions: Vec<_> = wanted.map(|finding| with_statement(finding.site.span)).collect();
    regions.sort_unstable();
    regions.windows(2).any(|pair| pair[1].start < pair[0].end)
}
