//! Passes each path expression through the path rules in turn, so that one fix reaches the final form.

pub mod absolute_before_parent;
pub mod abspath_to_absolute;
pub mod nested_dirname;
pub mod pardir_to_dirname;
pub mod parent_chain;
mod render;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Context, RuleId};
use crate::fix::{Reason, Site, Verdict};
use crate::semantic::{PathChain, PathFacts, PathOp};
use crate::syntax::Node;

pub(super) const SOURCE_SHOWN: &str = "a `{...=}` field prints this code";
const MAY_BE_SHORT: &str = "`{}` may be a short or relative path";

/// One rule's proposal: to put `with` in place of some steps.
pub struct Proposal {
    steps: Range<usize>,
    with: Vec<PathOp>,
    message: String,
    doubt: Option<Reason>,
}

/// The first proposal that a rule has for the steps from an index on.
pub type Rewrite = for<'a> fn(&Subject<'_, 'a>, usize) -> Option<Proposal>;

/// A chain as the earlier rules have left it.
pub struct Subject<'s, 'a> {
    context: &'s Context<'a>,
    chain: &'s PathChain<'a>,
}

impl Subject<'_, '_> {
    fn op(&self, index: usize) -> Option<&PathOp> {
        self.chain.steps.get(index).map(|step| &step.op)
    }

    fn len(&self) -> usize {
        self.chain.steps.len()
    }

    /// What is known of the path that the step at `index` starts from.
    fn facts_before(&self, index: usize) -> PathFacts {
        self.context.module.path_facts(self.chain, index)
    }

    fn doubt(&self, kind: &'static str) -> Reason {
        Reason::about(kind, self.chain.base.text())
    }

    /// The run of steps from `start` that climb, and how many levels they climb.
    fn climb_from(&self, start: usize) -> (Range<usize>, usize) {
        let levels = (start..).map_while(|index| match self.op(index)? {
            PathOp::Parent => Some(1),
            PathOp::Parents(index) => Some(index + 1),
            _ => None,
        });
        let (count, total) =
            levels.fold((0, 0), |(count, total), levels| (count + 1, total + levels));
        (start..start + count, total)
    }
}

pub fn check(context: &Context, rewrites: &[(RuleId, Rewrite)]) -> Vec<(RuleId, Site)> {
    if rewrites.is_empty() {
        return Vec::new();
    }
    let (source, module) = (context.source, context.module);
    let named = ["dirname", "pardir", "abspath", "realpath"]
        .into_iter()
        .flat_map(|word| module.statements_naming(word));
    let text = source.text();
    // Every `..` part touches a quote or a slash; an ellipsis in prose rarely does.
    let is_part = |&at: &usize| {
        text[..at].ends_with(['"', '\'', '/']) && text[at + 2..].starts_with(['"', '\'', '/'])
    };
    let dotted = memchr::memmem::find_iter(text.as_bytes(), "..")
        .filter(is_part)
        .filter_map(|at| source.statement_at(at));
    let climbing = ["parent", "parents"]
        .into_iter()
        .flat_map(|word| source.mentions(word, source.all()))
        .collect::<Vec<_>>();
    let climbing = climbing.iter().filter(|mention| {
        !text[..mention.offset]
            .trim_end_matches(' ')
            .ends_with(|c: char| c.is_alphanumeric() || "(,=".contains(c))
    });
    let statements =
        source.candidates(named.chain(dotted).chain(climbing.map(|mention| mention.statement)));
    let (mut sites, mut inner_steps) = (Vec::new(), FxHashSet::default());
    for node in statements.flat_map(Node::subtree) {
        if node.bare() == node && !inner_steps.remove(&node) {
            let chain = module.path_chain(node);
            inner_steps.extend(chain.steps.iter().rev().skip(1).filter_map(|step| step.origin));
            sites.extend(rewrite_chain(context, rewrites, &chain));
        }
    }
    sites
}

/// The finding bears the name of the first rule to apply. Unless unsafe fixes are wanted, a safe
/// start is not carried on into unsafe steps.
fn rewrite_chain<'a>(
    context: &Context<'a>,
    rewrites: &[(RuleId, Rewrite)],
    original: &PathChain<'a>,
) -> Option<(RuleId, Site)> {
    let whole = original.steps.last()?.origin?;
    let mut chain = original.clone();
    let mut first: Option<(RuleId, String)> = None;
    let mut doubt = original.doubtful.map(|function| {
        Reason::about("`{}` may have been replaced by a star import or a patch", function.text())
    });
    for &(rule, rewrite) in rewrites {
        let mut from = 0;
        while let Some(proposal) = rewrite(&Subject { context, chain: &chain }, from) {
            from = proposal.steps.end;
            let would_spoil = first.is_some()
                && doubt.is_none()
                && proposal.doubt.is_some()
                && !context.settings.finishes_chains;
            if would_spoil || !(context.applies)(rule, whole.span()) {
                continue;
            }
            from = proposal.steps.start + 1;
            chain.steps.splice(proposal.steps, proposal.with.into_iter().map(Into::into));
            doubt = doubt.or(proposal.doubt);
            first = first.or(Some((rule, proposal.message)));
        }
    }
    let (rule, message) = first?;
    let (site, fix) = render::fix(context, original, &chain)?;
    let verdict = Verdict::of(if site.is_source_shown() {
        Err(SOURCE_SHOWN.into())
    } else {
        fix.map(|fix| (fix, doubt))
    });
    Some((rule, Site { span: site.span(), message, verdict }))
}
