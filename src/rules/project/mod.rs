//! Rules that a project writes in its settings. They are data: a pattern and its replacement, or
//! an old and a new name.

mod dotted;
mod rename;
mod replace;

pub use replace::ReplaceSpec;

use super::{Context, RuleId};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Verdict};
use crate::text::Span;
use rename::Rename;
use replace::Replace;

/// A rule as it is written.
pub struct ProjectRuleSpec {
    pub name: String,
    pub message: Option<String>,
    pub safe: bool,
    pub action: ActionSpec,
}

pub enum ActionSpec {
    Replace(ReplaceSpec),
    Rename { from: String, to: String },
}

enum Action {
    Replace(Box<Replace>),
    Rename(Rename),
}

pub struct ProjectRule {
    pub spec: ProjectRuleSpec,
    action: Action,
}

/// A place where a rule applies, with its fix or the reason why there is none.
struct Found {
    span: Span,
    outcome: Result<(Fix, Doubts), Reason>,
}

impl ProjectRule {
    pub fn new(spec: ProjectRuleSpec) -> Result<Self, String> {
        let action = match &spec.action {
            ActionSpec::Replace(replace) => Action::Replace(Box::new(Replace::new(replace)?)),
            ActionSpec::Rename { from, to } => Action::Rename(Rename::new(from, to)?),
        };
        Ok(Self { spec, action })
    }

    /// The old code and the new, as the settings have them.
    fn before_and_after(&self) -> (&str, &str) {
        match &self.spec.action {
            ActionSpec::Replace(replace) => (&replace.pattern, &replace.replace),
            ActionSpec::Rename { from, to } => (from, to),
        }
    }

    pub fn message(&self) -> String {
        let (before, after) = self.before_and_after();
        self.spec.message.clone().unwrap_or_else(|| match self.action {
            Action::Replace(_) => format!("replace `{before}` with `{after}`"),
            Action::Rename(_) => format!("`{before}` is now `{after}`"),
        })
    }

    /// What `--explain` prints.
    pub fn page(&self) -> String {
        let name = &self.spec.name;
        let safety = if self.spec.safe { "safe" } else { "unsafe" };
        let (message, (pattern, replace)) = (self.message(), self.before_and_after());
        format!(
            "# {name}\n\n{message}\n\nA rule of this project. Its fix is {safety}.\n\n    {pattern}\n\nbecomes\n\n    {replace}\n"
        )
    }

    pub fn check<'a>(&'a self, id: RuleId, context: &Context<'a>) -> Vec<Site> {
        let found = match &self.action {
            Action::Replace(replace) => replace.find(context),
            Action::Rename(rename) => rename.find(context, &|span| (context.applies)(id, span)),
        };
        let mut sites = Vec::with_capacity(found.len());
        for Found { span, mut outcome } in found {
            if let Ok((_, doubts)) = &mut outcome
                && !self.spec.safe
            {
                doubts.add(Fact::RuleIsSafe);
            }
            let verdict = match (outcome, &self.action) {
                // A rename is not finished while such a use is left.
                (Err(reason), Action::Rename(_)) => Verdict::Manual(reason),
                (outcome, _) => Verdict::of(outcome),
            };
            sites.push(Site { span, message: self.message(), verdict });
        }
        sites
    }
}
