//! `p.parent.parent.parent` to `p.parents[2]`.

use super::{MAY_BE_SHORT, PathRule, Proposal, Subject, Trigger};
use crate::semantic::PathOp;

pub static RULE: PathRule = PathRule { triggers: &[Trigger::Parent], rewrite };

fn rewrite(subject: &Subject, from: usize) -> Option<Proposal> {
    (from..subject.len()).find_map(|start| {
        let (steps, levels) = subject.climb_from(start);
        if steps.len() < 2 || levels < subject.context.settings.min_parent_chain {
            return None;
        }
        let facts = subject.facts_before(start);
        let is_used_as_path = matches!(subject.op(steps.end), Some(PathOp::Resolve | PathOp::Absolute))
            || matches!(subject.op(steps.end), Some(PathOp::Divide(segment)) if segment.value.is_some());
        let doubt = match () {
            () if facts.is_object && facts.climbs_alike() => None,
            () if facts.is_object => Some(subject.doubt(MAY_BE_SHORT)),
            () if facts.looks_like_path || is_used_as_path => Some(subject.doubt("`{}` may not be a `pathlib` path")),
            () => return None,
        };
        let message = format!("use `.parents[{}]` instead of a chain of `.parent`", levels - 1);
        Some(Proposal { steps, with: vec![PathOp::Parents(levels - 1)], message, doubt })
    })
}
