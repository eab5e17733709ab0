//! `p.parent.parent.parent` to `p.parents[2]`.

use super::PathRule;
use super::chains::{ChainRule, Proposal};
use super::subject::Subject;
use super::trigger::Trigger;
use crate::fix::{Doubts, Fact};
use crate::semantic::PathOp;

pub const RULE: PathRule =
    PathRule::Chain(&ChainRule { triggers: &[Trigger::Parent], rewrite, left_alone: None });

fn rewrite<'a>(subject: &Subject<'_, 'a>, from: usize) -> Option<Proposal<'a>> {
    (from..subject.len()).find_map(|start| propose_at(subject, start))
}

fn propose_at<'a>(subject: &Subject<'_, 'a>, start: usize) -> Option<Proposal<'a>> {
    let ascent = subject.ascent_from(start);
    if ascent.steps.len() < 2 || ascent.levels < subject.context.settings.min_parent_chain {
        return None;
    }
    let facts = subject.facts_before(start);
    let is_used_as_path = match subject.op(ascent.steps.end) {
        Some(PathOp::Resolve | PathOp::Absolute) => true,
        Some(PathOp::Divide(segment)) => segment.value.is_some(),
        _ => false,
    };
    // `node.parent.parent` is more likely to climb a tree.
    if !(facts.is_object || facts.looks_like_path || is_used_as_path) {
        return None;
    }

    let mut doubts = Doubts::default();
    if !facts.is_object {
        doubts.add(subject.doubt(Fact::IsPath, start));
    }
    if !facts.climbs_alike() {
        doubts.add(subject.doubt_depth(start, ascent.levels));
    }
    let index = ascent.levels - 1;
    let message = format!("use `.parents[{index}]` instead of a chain of `.parent`");
    Some(Proposal { steps: ascent.steps, with: vec![PathOp::Parents(index)], message, doubts })
}
