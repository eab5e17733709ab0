//! Moves whole variables from `os.path` to `Path`.
//!
//! ```python
//! folder = os.path.join(job, "queue")      # folder = Path(job, "queue")
//! if not os.path.exists(folder):           # if not folder.exists():
//!     sys.path.append(folder)              #     sys.path.append(str(folder))
//! ```
//!
//! 1. `variables` finds the variables that could hold a `Path` in place of text.
//! 2. `expression` reads each path expression with what becomes of it. The example has three.
//! 3. `plan` works out the new steps of an expression, and the calls that it loses and gains.
//! 4. `web` chooses the variables that are worth changing, and groups the expressions that they link.
//! 5. `doubts` and `render` give each web its verdict and its fix.
//!
//! Every new value is `Path(old value)`. So the question at each use is only whether that serves
//! as well as the old text did, and the answer depends on the use's [`Need`](crate::semantic::Need).

mod doubts;
mod expression;
mod plan;
mod render;
mod variables;
mod web;

use std::collections::BTreeSet;

use super::PathRule;
use super::chains::ChainRules;
use crate::fix::{Reason, Site, Skip, Verdict};
use crate::rules::{Context, RuleId};
use crate::syntax::{Kind, Node, StatementId};
use crate::text::Span;
use variables::Variables;
use web::Web;

pub const RULE: PathRule = PathRule::Variables;

/// The rules of ruff's that report the same calls.
pub const RUFF_CODES: [&str; 24] = [
    "PTH100", "PTH101", "PTH102", "PTH103", "PTH104", "PTH105", "PTH106", "PTH107", "PTH108",
    "PTH109", "PTH110", "PTH111", "PTH112", "PTH113", "PTH114", "PTH116", "PTH118", "PTH119",
    "PTH120", "PTH122", "PTH202", "PTH203", "PTH204", "PTH205",
];

/// What every step of the rule works with.
struct Job<'j, 'a> {
    context: &'j Context<'a>,
    rule: RuleId,
    /// The other path rules, whose results this one continues from.
    chain_rules: ChainRules<'j>,
    names_pathlib: bool,
}

impl<'a> Job<'_, 'a> {
    fn is_suppressed(&self, node: Node) -> bool {
        !(self.context.applies)(self.rule, node.span())
    }

    /// The trees of some statements, in order.
    fn parse(&self, mut statements: Vec<StatementId>) -> impl Iterator<Item = Node<'a>> {
        statements.sort_unstable();
        statements.dedup();
        statements.into_iter().filter_map(|id| self.context.source.parse(id))
    }

    /// The statements that use `os`, or store the `str` of what may be a `Path`.
    fn first_statements(&self) -> Vec<StatementId> {
        let (analysis, source) = (self.context.analysis, self.context.source);
        let mut statements = analysis.paths.statements_using_os();
        if self.names_pathlib {
            let is_str = |node: Node<'a>| {
                node.called_by().is_some() && analysis.names.builtin(node) == Some("str")
            };
            let stores_str =
                |root: &Node<'a>| root.as_assignment().is_some() && root.subtree().any(is_str);
            let mut candidates = analysis.names.statements_naming("str");
            candidates.retain(|&id| source[id].is_assignment());
            statements
                .extend(source.candidates(candidates).filter(stores_str).map(Node::statement));
        }
        statements
    }
}

pub(super) fn check(context: &Context, rule: RuleId, chain_rules: ChainRules) -> Vec<Site> {
    let names_pathlib = !context.analysis.names.imports_mentioning("pathlib").is_empty();
    let job = Job { context, rule, chain_rules, names_pathlib };
    let mut statements = job.first_statements();
    let mut variables = Variables::find(&job, &statements);
    statements.extend(variables.statements());
    let paths = expression::read_all(&job, &variables, statements);
    let webs = web::weave(&job, &mut variables, &paths);
    webs.iter().filter_map(|web| site_of(&job, &variables, web)).collect()
}

/// All these sites, but for those of the other path rules that a safe web takes in. An unsafe web
/// leaves them, since they may be wanted without it.
pub(super) fn merge(
    mut others: Vec<(RuleId, Site)>,
    webs: Vec<(RuleId, Site)>,
) -> Vec<(RuleId, Site)> {
    let mut covered = BTreeSet::new();
    for (_, web) in &webs {
        if let Verdict::Safe(fix) = &web.verdict {
            covered.extend(fix.changes.iter().map(|change| change.edit.span));
        }
    }
    others.retain(|(_, site)| {
        let nearest = covered.range(..Span::empty(site.span.start + 1)).next_back();
        !nearest.is_some_and(|span| span.covers(site.span))
    });
    others.extend(webs);
    others
}

fn site_of<'a>(job: &Job<'_, 'a>, variables: &Variables<'a>, web: &Web<'_, 'a>) -> Option<Site> {
    let first = web.first_path()?;
    let message = match web.variables[..] {
        [] => format!("use `Path` instead of `{}`", callee_name(first.replaced())),
        [only] => format!("make `{}` a `Path`", variables[only].name),
        [one, other] => {
            format!("make `{}` and `{}` `Path`s", variables[one].name, variables[other].name)
        }
        [one, ref others @ ..] => {
            format!("make `{}` and {} more variables `Path`s", variables[one].name, others.len())
        }
    };
    let outcome = if web.reads_better() {
        render::fix(job, web).map(|fix| (fix, doubts::of(job, variables, web)))
    } else {
        let not_worth_it = || Reason::from(Skip::NoGain);
        Err(variables.why_text(first.node).cloned().unwrap_or_else(not_worth_it))
    };
    Some(Site { span: first.replaced().span(), message, verdict: Verdict::of(outcome) })
}

/// The function of the outermost call in an expression.
fn callee_name(expression: Node) -> String {
    let call = expression.subtree().find(|node| node.is(Kind::Call)).and_then(Node::as_call);
    let functions = call.into_iter().flat_map(|(function, _)| function.subtree());
    let words = functions.filter(|node| matches!(node.kind(), Kind::Name | Kind::Label));
    words.map(Node::text).take(3).collect::<Vec<_>>().join(".")
}
