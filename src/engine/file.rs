//! The whole pipeline for one file: a document in, findings and new bytes out. It writes nothing,
//! and sees other files only through the job's project.

use super::{
    Choice, Document, Failure, Finding, Grade, Job, Rewritten, find, misspelt_suppressions, rewrite,
};
use crate::evidence::Seen;
use crate::rules::{RULES, RuleSettings};
use crate::syntax::Source;
use crate::text::Fault;

/// A file and every site in it.
pub struct Examined<'a> {
    pub job: &'a Job<'a>,
    pub document: Document,
    /// What a run of the program saw in this text.
    pub seen: Seen,
    pub findings: Vec<Finding>,
}

/// A file after some of its fixes.
pub struct Fixed {
    pub rewritten: Rewritten,
    /// `None` if nothing changed.
    pub bytes: Option<Vec<u8>>,
}

/// Why a file was left alone.
#[derive(Debug)]
pub struct Refusal {
    pub fault: Fault,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It does not parse at this offset.
    Syntax(usize),
    /// Anything else about the file, such as its encoding.
    File,
    /// A project rule never settles, which is no fault of this file.
    Unsettled,
    /// A mistake of ours, or of a project rule.
    Bug,
}

impl Cause {
    fn of(failure: &Failure) -> Self {
        match failure {
            Failure::Syntax(error) => Self::Syntax(error.offset),
            Failure::Unsettled(_) => Self::Unsettled,
            Failure::Invalid(_) | Failure::Bug(_) => Self::Bug,
        }
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self { cause: Cause::of(&failure), fault: failure.into() }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self { fault, cause: Cause::File }
    }
}

/// `seen` is the evidence about the document's text.
pub fn examine<'a>(
    document: Document,
    seen: Seen,
    job: &'a Job<'a>,
) -> Result<Examined<'a>, Refusal> {
    let findings =
        find(&document.source, job, &seen).map_err(|failure| refusal(&document, failure))?;
    let file = Examined { job, document, seen, findings };
    file.check_project_rules_settle()?;
    Ok(file)
}

pub(super) fn refusal(document: &Document, failure: Failure) -> Refusal {
    Refusal { cause: Cause::of(&failure), fault: document.explain(failure) }
}

impl Examined<'_> {
    /// Makes the fixes that the settings ask for.
    pub fn fix(&self) -> Result<Fixed, Refusal> {
        self.fix_chosen(|_, finding| Choice::fix_if(finding.grade.is_wanted(self.job.settings)))
    }

    /// `choose` is told which of [`Self::findings`], if any, each finding stems from.
    pub fn fix_chosen(
        &self,
        choose: impl Fn(Option<usize>, &Finding) -> Choice,
    ) -> Result<Fixed, Refusal> {
        let rewritten = self.rewrite(choose)?;
        let bytes = match &rewritten.source {
            Some(source) => Some(self.document.bytes_with(source.text())?),
            None => None,
        };
        Ok(Fixed { rewritten, bytes })
    }

    pub fn fix_nothing(&self) -> Fixed {
        Fixed { rewritten: Rewritten::unchanged(&self.findings), bytes: None }
    }

    /// The findings with every doubt that a later round could raise: a safe start on a path goes on.
    pub fn findings_in_final_form(&self) -> Result<Vec<Finding>, Refusal> {
        let settings = RuleSettings { finishes_chains: true, ..self.job.settings.clone() };
        let job = Job { settings: &settings, ..*self.job };
        find(&self.document.source, &job, &self.seen)
            .map_err(|failure| refusal(&self.document, failure))
    }

    /// What `--fix` would do without the evidence, with it, and with `--unsafe-fixes` too.
    pub fn likely_fixes(&self) -> Result<Vec<Rewritten>, Refusal> {
        let (source, muted) = (&self.document.source, self.seen.muted());
        let mut results = Vec::new();
        for (seen, weakest) in
            [(&muted, Grade::Assumed), (&self.seen, Grade::Assumed), (&self.seen, Grade::Doubted)]
        {
            let choose = |_, finding: &Finding| Choice::fix_if(finding.grade <= weakest);
            let rewritten = find(source, self.job, seen)
                .and_then(|findings| rewrite(source, &findings, seen, self.job, choose))
                .map_err(|failure| refusal(&self.document, failure))?;
            results.push(rewritten);
        }
        Ok(results)
    }

    /// Mistakes in the file that do not stop its fixes.
    pub fn warnings(&self) -> Vec<Fault> {
        let misspelt = misspelt_suppressions(&self.document.source, self.job).into_iter();
        misspelt
            .map(|(offset, message)| Fault::at(self.document.position(offset), message))
            .collect()
    }

    /// The text that the remaining findings refer to.
    pub fn source_after<'s>(&'s self, fixed: &'s Fixed) -> &'s Source {
        fixed.rewritten.source.as_ref().unwrap_or(&self.document.source)
    }

    /// Every mode refuses a rule whose result keeps matching, and only applying it can tell.
    fn check_project_rules_settle(&self) -> Result<(), Refusal> {
        let is_project_rule = |finding: &Finding| finding.rule >= RULES.len();
        if self.findings.iter().any(is_project_rule) {
            self.rewrite(|_, finding| Choice::fix_if(is_project_rule(finding)))?;
        }
        Ok(())
    }

    fn rewrite(
        &self,
        choose: impl Fn(Option<usize>, &Finding) -> Choice,
    ) -> Result<Rewritten, Refusal> {
        rewrite(&self.document.source, &self.findings, &self.seen, self.job, choose)
            .map_err(|failure| refusal(&self.document, failure))
    }
}
