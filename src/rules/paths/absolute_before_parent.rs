//! `p.parent.absolute()` to `p.absolute().parent`.

use super::PathRule;
use super::chains::{ChainRule, Proposal};
use super::subject::Subject;
use super::trigger::Trigger;
use crate::fix::{Doubts, Fact};
use crate::semantic::PathOp;

pub const RULE: PathRule =
    PathRule::Chain(&ChainRule { triggers: &[Trigger::Parent], rewrite, left_alone: None });

fn rewrite<'a>(subject: &Subject<'_, 'a>, from: usize) -> Option<Proposal<'a>> {
    let ascent = (from..subject.len()).map(|start| subject.ascent_from(start)).find(|ascent| {
        ascent.levels > 0 && subject.op(ascent.steps.end) == Some(&PathOp::Absolute)
    })?;
    let climb = ascent.steps;

    let mut with = Vec::new();
    // `p.resolve().parent.absolute()` needs no second call.
    if !matches!(subject.op_before(climb.start), Some(PathOp::Absolute | PathOp::Resolve)) {
        with.push(PathOp::Absolute);
    }
    with.extend(subject.chain.steps[climb.clone()].iter().map(|step| step.op.clone()));

    let facts = subject.facts_before(climb.start);
    let mut doubts = Doubts::default();
    if !(facts.climbs_alike() && facts.is_object) {
        doubts.add(subject.doubt_depth(climb.start, ascent.levels));
    }
    if !facts.is_object {
        doubts.add(subject.doubt(Fact::IsPath, climb.start));
    }
    let message = "call `.absolute()` before `.parent`".to_owned();
    Some(Proposal { steps: climb.start..climb.end + 1, with, message, doubts })
}
