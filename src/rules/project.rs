//! Rules that a project writes in its settings. They are data: a pattern and a replacement.

use regex::Regex;

use super::Context;
use crate::fix::{Doubts, Fact, Fix, Import, Layout, Reason, Site, Verdict};
use crate::semantic::Answer;
use crate::syntax::{Match, Node, Pattern, Template, Version};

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
        check_agreement(&pattern, &template)?;
        let mut constraints = Vec::new();
        for (variable, regex) in &spec.constraints {
            constraints.push(constraint(&pattern, variable, regex)?);
        }
        let mut imports = Vec::new();
        for text in &spec.imports {
            let parsed = Import::parse(text);
            imports.extend(parsed.ok_or_else(|| format!("`{text}` is not an import statement"))?);
        }
        Ok(Self { spec, pattern, template, imports, constraints })
    }

    pub fn message(&self) -> String {
        self.spec.message.clone().unwrap_or_else(|| {
            format!("replace `{}` with `{}`", self.spec.pattern, self.spec.replace)
        })
    }

    pub fn check<'a>(&self, context: &Context<'a>) -> Vec<Site> {
        let mut matches = self.pattern.find(context.source);
        matches.retain(|found| self.meets_constraints(found));
        let site = |found: &Match<'a>| Site {
            span: found.node.span(),
            message: self.message(),
            verdict: Verdict::of(self.rewrite(context, found)),
        };
        matches.iter().map(site).collect()
    }

    fn meets_constraints(&self, found: &Match) -> bool {
        self.constraints.iter().all(|(name, regex)| {
            let text = found.capture(name).map(|capture| capture.text(found.node.source()));
            regex.is_match(&text.unwrap_or_default())
        })
    }

    fn rewrite<'a>(
        &self,
        context: &Context<'a>,
        found: &Match<'a>,
    ) -> Result<(Fix, Doubts), Reason> {
        let node = found.node;
        let edit = self.template.fill(found)?;
        if node.is_source_shown() {
            return Err(super::SOURCE_SHOWN.into());
        }
        let is_fragile = context.settings.target < Version(12)
            && edit.text.contains(['"', '\'', '\\', '#', '\n']);
        if (is_fragile || edit.text.starts_with('{')) && node.is_in_field() {
            return Err("the result has no valid spelling inside this f-string".into());
        }
        if edit.text == context.source.text()[edit.span] {
            return Err("the replacement is the same as the match".into());
        }
        let mut fix = Fix::new([edit], Layout::Code);
        for import in
            self.imports.iter().filter(|import| !import.is_visible(context.analysis, node))
        {
            if !import.can_be_added(context.analysis, node) {
                return Err(Reason::about("`{}` means something else here", import.bound_name()));
            }
            fix.imports.push(import.clone());
        }
        let mut doubts = Doubts::default();
        if !self.spec.safe {
            doubts.add(Fact::RuleIsSafe);
        }
        for &keyword in &found.displaced {
            if self.order_may_change(context, found, keyword) {
                doubts.note(Fact::AnyOrder, keyword.argument_value());
            }
        }
        Ok((fix, doubts))
    }

    /// `safe = true` vouches for the order in the pattern, and this keyword stood elsewhere:
    ///
    /// ```text
    /// pattern: move(src=$A, dst=$B)    replace: copy($A, $B)
    /// move(dst=stack.pop(), src=stack.pop())
    /// ```
    fn order_may_change<'a>(
        &self,
        context: &Context<'a>,
        found: &Match,
        keyword: Node<'a>,
    ) -> bool {
        let position = |argument: Node| self.template.position_of(argument, found);
        let keeps_order = |other: Node| match (position(keyword), position(other)) {
            (Some(own), Some(others)) => (own < others) == (keyword.span() < other.span()),
            _ => false,
        };
        let arguments = keyword.parent().and_then(Node::as_call).map(|(_, arguments)| arguments);
        let mut crossed = arguments
            .into_iter()
            .flatten()
            .filter(|&other| other != keyword && !keeps_order(other));
        crossed.any(|other| {
            let (own, others) = (keyword.argument_value(), other.argument_value());
            context.analysis.mutation.order_may_matter(&[own], others) != Answer::No
        })
    }
}

fn check_agreement(pattern: &Pattern, template: &Template) -> Result<(), String> {
    if pattern.is_expression() && !template.is_expression() {
        return Err("the pattern is an expression, so the replacement must be one too".to_owned());
    }
    let is_bound = |used: &str| pattern.variables().iter().any(|bound| bound == used);
    match template.variables().find(|used| !is_bound(used)) {
        Some(unbound) => Err(format!(
            "the replacement uses the metavariable `{unbound}`, which the pattern does not bind"
        )),
        None => Ok(()),
    }
}

/// One entry of `where`.
fn constraint(pattern: &Pattern, variable: &str, regex: &str) -> Result<(String, Regex), String> {
    let name = variable.trim_start_matches('$');
    if !pattern.variables().iter().any(|bound| bound.trim_start_matches('$') == name) {
        return Err(format!(
            "`where` names the metavariable `${name}`, which the pattern does not bind"
        ));
    }
    let regex = Regex::new(regex).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default();
        format!("the regex for `${name}` is invalid: {cause}")
    })?;
    Ok((name.to_owned(), regex))
}
