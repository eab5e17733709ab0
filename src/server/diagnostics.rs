//! Findings as the editor shows them.

use std::borrow::Cow;

use lsp_types::{Code, Diagnostic, DiagnosticSeverity, Message};

use super::positions::Positions;
use super::snapshot::File;
use crate::engine::{Finding, Grade};
use crate::fix::{Doubts, Fact};
use crate::report::describe_finding;
use crate::text::Span;

/// What is kept of a finding once its file has been examined.
pub struct Mark {
    pub span: Span,
    rule: String,
    severity: DiagnosticSeverity,
    message: String,
    pub rule_page: Cow<'static, str>,
    /// Each doubted fact, with the code that the doubt names.
    pub doubts: Vec<(Fact, Option<Span>)>,
}

impl File<'_> {
    /// The findings that the command line would print, in its order.
    pub fn reported(&self) -> Vec<Finding> {
        let unfixed = self.checked.examined.fix_nothing();
        let comparison = self.checked.compare(self.baseline, &unfixed);
        let reported = self.checked.reported(&unfixed, &comparison);
        reported.into_iter().map(|(finding, _)| finding.clone()).collect()
    }

    pub fn mark(&self, finding: &Finding) -> Mark {
        let job = self.checked.examined.job;
        let doubts = finding.site.verdict.doubts();
        let mut message = describe_finding(finding);
        if let Some(doubts) = doubts {
            message += &format!(" [{}]", names_of(doubts));
        }
        let doubts = doubts.into_iter().flat_map(Doubts::iter);
        Mark {
            span: finding.site.span,
            rule: job.rule_name(finding.rule).to_owned(),
            severity: severity(finding.grade),
            message,
            rule_page: job.rule_page(finding.rule),
            doubts: doubts.map(|doubt| (doubt.fact, doubt.subject)).collect(),
        }
    }
}

/// The doubted facts, as `--assume` and `--explain` name them.
pub fn names_of(doubts: &Doubts) -> String {
    Vec::from_iter(doubts.facts().into_iter().map(Fact::name)).join(", ")
}

fn severity(grade: Grade) -> DiagnosticSeverity {
    match grade {
        Grade::Proved | Grade::Manual => DiagnosticSeverity::Warning,
        Grade::Confirmed | Grade::Assumed | Grade::Doubted | Grade::Refuted => {
            DiagnosticSeverity::Information
        }
        Grade::Skipped => DiagnosticSeverity::Hint,
    }
}

impl Mark {
    /// The same finding in another text, unless `new_place` finds no place for it.
    pub fn moved(mut self, new_place: impl Fn(Span) -> Option<Span>) -> Option<Self> {
        self.span = new_place(self.span)?;
        for (_, subject) in &mut self.doubts {
            *subject = subject.and_then(&new_place);
        }
        Some(self)
    }

    pub fn diagnostic(&self, positions: &Positions) -> Diagnostic {
        Diagnostic {
            range: positions.range(self.span),
            severity: Some(self.severity),
            code: Some(Code::String(self.rule.clone())),
            source: Some("pathfix".to_owned()),
            message: Message::String(self.message.clone()),
            ..Diagnostic::default()
        }
    }
}
