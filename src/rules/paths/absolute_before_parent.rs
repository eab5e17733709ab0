//! `p.parent.absolute()` to `p.absolute().parent`.

use super::{PathRule, Proposal, Subject, Trigger};
use crate::fix::{Doubts, Fact};
use crate::semantic::PathOp;

pub static RULE: PathRule = PathRule { triggers: &[Trigger::Parent], rewrite };

fn rewrite(subject: &Subject, from: usize) -> Option<Proposal> {
    let mut climbs = (from..subject.len()).map(|start| subject.climb_from(start).0);
    let climb = climbs
        .find(|climb| !climb.is_empty() && subject.op(climb.end) == Some(&PathOp::Absolute))?;
    let is_absolute_already = climb.start > 0
        && matches!(subject.op(climb.start - 1), Some(PathOp::Absolute | PathOp::Resolve));
    let climbing = climb.clone().filter_map(|index| subject.op(index).cloned());
    let with =
        (!is_absolute_already).then_some(PathOp::Absolute).into_iter().chain(climbing).collect();
    let facts = subject.facts_before(climb.start);
    let mut doubts = Doubts::default();
    if !(facts.climbs_alike() && facts.is_object) {
        doubts.add(subject.doubt(Fact::AbsolutePath, climb.start));
    }
    if !facts.is_object {
        doubts.add(subject.doubt(Fact::IsPath, climb.start));
    }
    Some(Proposal {
        steps: climb.start..climb.end + 1,
        with,
        message: "call `.absolute()` before `.parent`".to_owned(),
        doubts,
    })
}
