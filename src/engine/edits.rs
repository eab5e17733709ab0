//! Changes to an examined file as sorted edits, for an editor to make.

use super::file::refusal;
use super::suppression::suppression_fix;
use super::verify::verify;
use super::{Examined, Failure, Finding, Fixed, Previews, Refusal};
use crate::syntax::Source;
use crate::text::{Edit, apply};

impl Examined<'_> {
    /// One fix with its imports, once it has passed the last checks of `--fix`.
    pub fn edits_to_fix(
        &self,
        finding: &Finding,
        previews: &Previews,
    ) -> Result<Vec<Edit>, Refusal> {
        let edits = previews.alone(finding);
        let old = &self.document.source;
        // Placing an import reads its neighbours, which no rule may have read.
        if let Some(error) = old.error() {
            return Err(refusal(&self.document, Failure::Syntax(error.clone())));
        }
        let new = Source::new(apply(old.text(), old.whole(), &edits), old.parsing());
        verify(old, &new, &edits, self.job.settings.target)
            .map_err(|failure| refusal(&self.document, failure))?;
        self.document.bytes_with(new.text())?;
        Ok(edits)
    }

    /// The comment that silences a finding.
    pub fn edits_to_ignore(&self, finding: &Finding) -> Vec<Edit> {
        let rule = self.job.rule_name(finding.rule);
        let fix = suppression_fix(&self.document.source, finding.site.span, rule);
        fix.changes.into_iter().map(|change| change.edit).collect()
    }
}

impl Fixed {
    /// All its rounds of fixes, as one batch.
    pub fn edits(&self) -> Vec<Edit> {
        match &self.rewritten.source {
            Some(source) => self.rewritten.history.as_edits(source.text()),
            None => Vec::new(),
        }
    }
}
