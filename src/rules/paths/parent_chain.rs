//! `p.parent.parent.parent` to `p.parents[2]`.

use super::{PathRule, Proposal, Subject, Trigger};
use crate::fix::{Doubts, Fact};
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
        // `node.parent.parent` is more likely to climb a tree.
        if !(facts.is_object || facts.looks_like_path || is_used_as_path) {
            return None;
        }
        let mut doubts = Doubts::default();
        if !facts.is_object {
            doubts.add(subject.doubt(Fact::IsPath, start));
        }
        if !facts.climbs_alike() {
            doubts.add(subject.doubt(Fact::AbsolutePath, start));
        }
        let message = format!("use `.parents[{}]` instead of a chain of `.parent`", levels - 1);
        Some(Proposal { steps, with: vec![PathOp::Parents(levels - 1)], message, doubts })
    })
}
