//! Passes each path expression through the path rules in turn, so that one fix reaches the final form.

pub mod absolute_before_parent;
pub mod abspath_to_absolute;
pub mod nested_dirname;
pub mod pardir_to_dirname;
pub mod parent_chain;
mod render;

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Context, RuleId, SOURCE_SHOWN};
use crate::fix::{Doubt, Doubts, Fact, Site, Verdict};
use crate::semantic::{PathChain, PathFacts, PathOp};
use crate::syntax::{Node, StatementId};

/// One rule's proposal: to put `with` in place of some steps.
pub struct Proposal {
    steps: Range<usize>,
    with: Vec<PathOp>,
    message: String,
    doubts: Doubts,
}

pub struct PathRule {
    /// A statement with none of these is not parsed for this rule.
    triggers: &'static [Trigger],
    /// The rule's first proposal for the steps from an index on.
    rewrite: for<'a> fn(&Subject<'_, 'a>, usize) -> Option<Proposal>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trigger {
    /// A name from `os` or `os.path`, or an alias of it.
    Name(&'static str),
    /// A `..` part in a string.
    DotDot,
    /// `.parent` or `.parents`, with more steps beside it.
    Parent,
}

impl Trigger {
    fn statements(self, context: &Context) -> Vec<StatementId> {
        let (source, text) = (context.source, context.source.text());
        let find = |needle| memchr::memmem::find_iter(text.as_bytes(), needle);
        let offsets: Vec<_> = match self {
            Self::Name(name) => return context.analysis.names.statements_naming(name),
            Self::DotDot => {
                let edges = ['"', '\'', '/'];
                find("..")
                    .filter(|&at| text[..at].ends_with(edges) && text[at + 2..].starts_with(edges))
                    .collect()
            }
            Self::Parent => {
                let goes_on =
                    |rest: &str| rest.trim_start().starts_with(['.', '[', ')', '#', '\\']);
                let is_attribute =
                    |before: &str| before.trim_end_matches([' ', '\t']).ends_with(['.', '\n']);
                find("parent")
                    .filter(|&at| {
                        is_attribute(&text[..at])
                            && goes_on(text[at + "parent".len()..].trim_start_matches('s'))
                    })
                    .collect()
            }
        };
        offsets.into_iter().filter_map(|offset| source.statement_at(offset)).collect()
    }
}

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
        self.context.analysis.paths.facts(self.chain, index)
    }

    /// A doubt about the path that the step at `index` starts from. It is named after the base.
    fn doubt(&self, fact: Fact, index: usize) -> Doubt {
        let value = match index.checked_sub(1) {
            Some(previous) => self.chain.steps[previous].origin,
            None => Some(self.chain.base),
        };
        Doubt::about(fact, self.chain.base).with_values(value.map(Node::span))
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

pub fn check(context: &Context, rewrites: &[(RuleId, &PathRule)]) -> Vec<(RuleId, Site)> {
    let triggers: BTreeSet<_> = rewrites.iter().flat_map(|(_, rule)| rule.triggers).collect();
    let statements = context
        .source
        .candidates(triggers.into_iter().flat_map(|trigger| trigger.statements(context)));
    let (mut sites, mut inner_steps) = (Vec::new(), FxHashSet::default());
    for node in statements.flat_map(Node::subtree) {
        if node.bare() == node && !inner_steps.remove(&node) {
            let chain = context.analysis.paths.chain(node);
            inner_steps.extend(chain.steps.iter().rev().skip(1).filter_map(|step| step.origin));
            sites.extend(rewrite_chain(context, rewrites, &chain));
        }
    }
    sites
}

/// The finding bears the name of the first rule to apply. Unless unsafe fixes are wanted, a safe
/// start is not carried on into steps whose doubts are not assumed.
fn rewrite_chain<'a>(
    context: &Context<'a>,
    rewrites: &[(RuleId, &PathRule)],
    original: &PathChain<'a>,
) -> Option<(RuleId, Site)> {
    let whole = original.steps.last()?.origin?;
    let mut chain = original.clone();
    let mut first: Option<(RuleId, String)> = None;
    let mut doubts = Doubts::default();
    if let Some(function) = original.doubtful {
        doubts.note(Fact::NotPatched, function);
    }
    let assumed = &context.settings.assumed;
    for &(rule, PathRule { rewrite, .. }) in rewrites {
        let mut from = 0;
        while let Some(proposal) = rewrite(&Subject { context, chain: &chain }, from) {
            from = proposal.steps.end;
            let would_spoil = first.is_some()
                && doubts.are_among(assumed)
                && !proposal.doubts.are_among(assumed)
                && !context.settings.finishes_chains;
            if would_spoil || !(context.applies)(rule, whole.span()) {
                continue;
            }
            from = proposal.steps.start + 1;
            chain.steps.splice(proposal.steps, proposal.with.into_iter().map(Into::into));
            doubts.extend(proposal.doubts);
            first = first.or(Some((rule, proposal.message)));
        }
    }
    let (rule, message) = first?;
    let (site, fix) = render::fix(context, original, &chain)?;
    let verdict = Verdict::of(if site.is_source_shown() {
        Err(SOURCE_SHOWN.into())
    } else {
        fix.map(|fix| (fix, doubts))
    });
    Some((rule, Site { span: site.span(), message, verdict }))
}
