//! Passes each path expression through the path rules in turn, so that one fix reaches the final form.
//!
//! An expression is read as a [`PathChain`]. Each rule proposes to replace some of its steps, and
//! `render` writes back what has changed.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::subject::Subject;
use super::trigger::Trigger;
use super::{PathStyle, reliance, render};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Skip, Verdict};
use crate::rules::{Context, RuleId};
use crate::semantic::{PathChain, PathOp, PathUse};
use crate::syntax::Node;

pub struct ChainRule {
    /// A statement with none of these is not parsed for this rule.
    pub(super) triggers: &'static [Trigger],
    /// The rule's first proposal for the steps from an index on.
    pub(super) rewrite: for<'a> fn(&Subject<'_, 'a>, usize) -> Option<Proposal<'a>>,
    pub(super) left_alone: Option<LeftAlone>,
}

/// Given the candidate statements, finds the expressions that a rule leaves alone, and says why.
type LeftAlone = for<'a> fn(&Context<'a>, &[Node<'a>]) -> Vec<Site>;

/// The path rules that are selected, in order.
pub type ChainRules<'r> = &'r [(RuleId, &'static ChainRule)];

/// One rule's proposal: to put `with` in place of some steps.
pub(super) struct Proposal<'a> {
    pub steps: Range<usize>,
    pub with: Vec<PathOp<'a>>,
    pub message: String,
    pub doubts: Doubts,
}

/// A chain after the path rules have had their turns.
pub(super) struct Rewritten<'a> {
    pub chain: PathChain<'a>,
    pub doubts: Doubts,
    /// The first rule that changed it, and that rule's message.
    first: Option<(RuleId, String)>,
}

pub(super) fn check(context: &Context, rules: ChainRules) -> Vec<(RuleId, Site)> {
    let triggers: BTreeSet<_> = rules.iter().flat_map(|(_, rule)| rule.triggers).collect();
    let candidates = triggers.into_iter().flat_map(|trigger| trigger.statements(context));
    let statements: Vec<Node> = context.source.candidates(candidates).collect();
    if statements.is_empty() {
        return Vec::new();
    }
    let mut sites = Vec::new();
    for &(id, rule) in rules {
        let left_alone = rule.left_alone.map_or_else(Vec::new, |find| find(context, &statements));
        sites.extend(left_alone.into_iter().map(|site| (id, site)));
    }
    // These belong to a longer chain, which has been seen already.
    let mut inner_steps = FxHashSet::default();
    for node in statements.into_iter().flat_map(Node::subtree) {
        if node.bare() != node || inner_steps.remove(&node) {
            continue;
        }
        let chain = context.analysis.paths.chain(node);
        let Some((_, inner)) = chain.steps.split_last() else {
            continue;
        };
        inner_steps.extend(inner.iter().filter_map(|step| step.origin));
        sites.extend(site_of(context, rules, &chain));
    }
    sites
}

/// The finding bears the name of the first rule to apply.
fn site_of<'a>(
    context: &Context<'a>,
    rules: ChainRules,
    original: &PathChain<'a>,
) -> Option<(RuleId, Site)> {
    let mut rewritten = rewrite(context, rules, original, context.settings.finishes_chains);
    if has_three_dirnames(&rewritten.chain) {
        rewritten = rewrite(context, rules, original, true);
    } else if offends_style(context, original, &rewritten.chain) {
        rewritten = rewrite(context, rules, original, false);
    }
    let (rule, message) = rewritten.first.take()?;
    let edit = render::ChainEdit::between(original, &rewritten.chain)?;
    let is_settled_by_style = is_settled_by_style(context, rules, original, &rewritten.doubts);
    let outcome = check_reads_well(context, original, &rewritten.chain, edit.site)
        .and_then(|()| edit.fix(context))
        .map(|fix| (Fix { is_settled_by_style, ..fix }, rewritten.doubts));
    Some((rule, Site { span: edit.site.span(), message, verdict: Verdict::of(outcome) }))
}

fn check_reads_well<'a>(
    context: &Context<'a>,
    old: &PathChain<'a>,
    new: &PathChain<'a>,
    site: Node<'a>,
) -> Result<(), Reason> {
    if site.is_source_shown() {
        return Err(Skip::SourceShown.into());
    }
    if has_three_dirnames(new) && !has_three_dirnames(old) {
        return Err(Skip::ThreeDirnames.into());
    }
    if offends_style(context, old, new) {
        return Err(Skip::Mixture.into());
    }
    Ok(())
}

/// Whether a climb from `__file__` would become a mixture, in a project that has chosen a style.
fn offends_style<'a>(context: &Context<'a>, old: &PathChain<'a>, new: &PathChain<'a>) -> bool {
    context.settings.chosen_path_style().is_some()
        && new.is_mixture()
        && !old.is_mixture()
        && context.analysis.paths.facts(old, 0).from_file
}

fn has_three_dirnames(chain: &PathChain) -> bool {
    chain.steps.windows(3).any(|run| run.iter().all(|step| step.op == PathOp::Dirname))
}

/// Whether a project that has yet to choose a `path-style` would be rid of these `doubts` with one.
fn is_settled_by_style<'a>(
    context: &Context<'a>,
    rules: ChainRules,
    original: &PathChain<'a>,
    doubts: &Doubts,
) -> bool {
    if context.settings.path_style.is_some() || doubts.is_empty() {
        return false;
    }
    let styled = rewrite_in(PathStyle::Resolve, context, rules, original, false);
    let mut settled = context.settings.assumed.clone();
    settled.insert(Fact::PathStyle);
    styled.doubts.facts().contains(&Fact::PathStyle) && styled.doubts.are_among(&settled)
}

/// Applies each rule's proposals. Unless `finishes` is set, a safe start is not carried on into
/// steps whose doubts are not assumed.
pub(super) fn rewrite<'a>(
    context: &Context<'a>,
    rules: ChainRules,
    original: &PathChain<'a>,
    finishes: bool,
) -> Rewritten<'a> {
    let exact = rewrite_in(PathStyle::Exact, context, rules, original, finishes);
    let Some(style) = context.settings.chosen_path_style() else {
        return exact;
    };
    let styled = rewrite_in(style, context, rules, original, finishes);
    // What is proved needs no trust: `dirname(dirname(realpath(__file__)))`.
    let is_proved = exact.doubts.is_empty() && exact.chain.ops().eq(styled.chain.ops());
    if is_proved { exact } else { styled }
}

fn rewrite_in<'a>(
    style: PathStyle,
    context: &Context<'a>,
    rules: ChainRules,
    original: &PathChain<'a>,
    finishes: bool,
) -> Rewritten<'a> {
    let mut result = Rewritten { chain: original.clone(), doubts: Doubts::default(), first: None };
    let Some(whole) = original.operand_of(original.steps.len()) else {
        return result;
    };
    for &function in &original.doubtful {
        result.doubts.note(Fact::NotPatched, function);
    }
    let assumed = &context.settings.assumed;
    for &(id, rule) in rules {
        let mut from = 0;
        while let Some(mut proposal) =
            (rule.rewrite)(&Subject { context, chain: &result.chain, style }, from)
        {
            // What runs on import comes before any patch.
            if context.source.is_in_function(whole.statement()) {
                let names = proposal.with.iter().flat_map(PathOp::relies_on).copied();
                reliance::check(context, names, whole, original.base, &mut proposal.doubts);
            }
            let is_safe_so_far = result.first.is_some() && result.doubts.are_among(assumed);
            let would_spoil = is_safe_so_far && !finishes && !proposal.doubts.are_among(assumed);
            if would_spoil || !(context.applies)(id, whole.span()) {
                from = proposal.steps.end;
                continue;
            }
            from = proposal.steps.start + 1;
            result.chain.steps.splice(proposal.steps, proposal.with.into_iter().map(Into::into));
            result.doubts.extend(proposal.doubts);
            result.first.get_or_insert((id, proposal.message));
        }
    }
    if result.first.is_none() {
        return result;
    }
    for function in mocked_functions(context, original) {
        result.doubts.note(Fact::NotPatched, function);
    }
    if original.doubtful.is_empty() {
        drop_needless_str(context, &mut result.chain, whole);
    }
    result
}

/// A mock of `os` would miss the calls that a fix takes away.
fn mocked_functions<'a>(context: &Context<'a>, chain: &PathChain<'a>) -> Vec<Node<'a>> {
    let functions = chain.steps.iter().filter_map(|step| step.os_call()?.child(0));
    let is_certain = |function: &Node<'a>| !chain.doubtful.contains(function);
    functions
        .filter(is_certain)
        .filter(|&function| context.analysis.names.may_be_mocked(function))
        .collect()
}

/// Takes out each `str(...)` that a rule has added where a `Path` gives the same result, as in
/// `os.path.join(str(root.parent), "data")`.
fn drop_needless_str<'a>(context: &Context<'a>, chain: &mut PathChain<'a>, whole: Node<'a>) {
    let is_path_taken = || match context.analysis.paths.use_of(whole) {
        // What is printed is text, and the `str` says so.
        PathUse::Argument(argument) if argument.function.name == "builtins.print" => false,
        PathUse::Argument(argument) => {
            let callee = argument.call.as_call().map(|(function, _)| function);
            callee.and_then(|function| context.analysis.names.library(function)).is_some()
        }
        PathUse::Accepted(_) => true,
        PathUse::Tested | PathUse::Other => false,
    };
    for index in (0..chain.steps.len()).rev() {
        let step = &chain.steps[index];
        if step.op != PathOp::ToStr || step.origin.is_some() {
            continue;
        }
        if chain.steps.get(index + 1).map_or_else(is_path_taken, |next| next.op.is_os_call()) {
            chain.steps.remove(index);
        }
    }
}
