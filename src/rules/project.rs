//! Rules that a project writes in its settings. They are data: a pattern and a replacement.

use regex::Regex;

use super::Context;
use crate::fix::{Doubts, Fact, Fix, Import, Layout, Reason, Site, Verdict};
use crate::syntax::{Capture, Node, Pattern, Template, Version};
use crate::text::Edit;

/// A rule as it is written.
pub struct ProjectRuleSpec {
    pub name: String,
    pub pattern: String,
    pub replace: String,
    pub message: Option<String>,
    pub safe: bool,
    pub imports: Vec<String>,
    /// Metavariables, and a regex that the text of each must contain a match of.
    pub constraints: Vec<(String, String)>,
}

pub struct ProjectRule {
    pub spec: ProjectRuleSpec,
    pattern: Pattern,
    template: Template,
    imports: Vec<Import>,
    constraints: Vec<(String, Regex)>,
}

impl ProjectRule {
    pub fn new(spec: ProjectRuleSpec) -> Result<Self, String> {
        let pattern =
            Pattern::new(&spec.pattern).map_err(|cause| format!("malformed pattern: {cause}"))?;
        let template = Template::new(&spec.replace)
            .map_err(|cause| format!("malformed replacement: {cause}"))?;
        if pattern.is_expression() && !template.is_expression() {
            return Err(
                "the pattern is an expression, so the replacement must be one too".to_owned()
            );
        } else if let Some(unbound) =
            template.variables().find(|used| !pattern.variables().iter().any(|bound| bound == used))
        {
            return Err(format!(
                "the replacement uses the metavariable `{unbound}`, which the pattern does not bind"
            ));
        }
        let constraint = |(variable, regex): &(String, String)| {
            let name = variable.trim_start_matches('$');
            if !pattern.variables().iter().any(|bound| bound.trim_start_matches('$') == name) {
                return Err(format!(
                    "`where` names the metavariable `${name}`, which the pattern does not bind"
                ));
            }
            let regex = Regex::new(regex).map_err(|error| {
                format!(
                    "the regex for `${name}` is invalid: {}",
                    error.to_string().lines().last().unwrap_or_default()
                )
            })?;
            Ok((name.to_owned(), regex))
        };
        let constraints = spec.constraints.iter().map(constraint).collect::<Result<_, String>>()?;
        let imports = spec
            .imports
            .iter()
            .map(|text| Import::parse(text).ok_or(format!("`{text}` is not an import statement")));
        let imports = imports.collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Self { spec, pattern, template, imports, constraints })
    }

    pub fn message(&self) -> String {
        self.spec.message.clone().unwrap_or_else(|| {
            format!("replace `{}` with `{}`", self.spec.pattern, self.spec.replace)
        })
    }

    pub fn check<'a>(&self, context: &Context<'a>) -> Vec<Site> {
        let satisfies = |captures: &[Capture], (name, regex): &(String, Regex)| {
            regex.is_match(
                captures
                    .iter()
                    .find(|capture| capture.name == *name)
                    .map_or("", |capture| &context.source.text()[capture.span]),
            )
        };
        let mut matches = self.pattern.find(context.source);
        matches.retain(|(_, captures)| {
            self.constraints.iter().all(|constraint| satisfies(captures, constraint))
        });
        let site = |(node, captures): (Node<'a>, Vec<Capture>)| Site {
            span: node.span(),
            message: self.message(),
            verdict: Verdict::of(self.rewrite(context, node, &captures)),
        };
        matches.into_iter().map(site).collect()
    }

    fn rewrite<'a>(
        &self,
        context: &Context<'a>,
        node: Node<'a>,
        captures: &[Capture],
    ) -> Result<(Fix, Doubts), Reason> {
        let text = self.template.fill(node, captures)?;
        let is_fragile =
            context.settings.target < Version(12) && text.contains(['"', '\'', '\\', '#', '\n']);
        if node.is_source_shown() {
            return Err(super::SOURCE_SHOWN.into());
        } else if node.is_in_field() && (is_fragile || text.starts_with('{')) {
            return Err("the result has no valid spelling inside this f-string".into());
        } else if text == node.text() {
            return Err("the replacement is the same as the match".into());
        }
        let mut fix = Fix::new([Edit::replace(node.span(), text)], Layout::Code);
        for import in self.imports.iter().filter(|import| !import.is_visible(context.module, node))
        {
            if !import.can_be_added(context.module, node) {
                return Err(Reason::about("`{}` means something else here", import.bound_name()));
            }
            fix.imports.push(import.clone());
        }
        let mut doubts = Doubts::default();
        if !self.spec.safe {
            doubts.add(Fact::RuleIsSafe);
        }
        Ok((fix, doubts))
    }
}
