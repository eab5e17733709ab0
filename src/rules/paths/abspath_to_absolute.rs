//! `Path(abspath(p))` to `Path(p).absolute()`, and `Path(realpath(p))` to `Path(p).resolve()`.

use super::PathRule;
use super::chains::{ChainRule, Proposal};
use super::subject::Subject;
use super::trigger::Trigger;
use crate::fix::{Doubts, Fact};
use crate::semantic::PathOp;

pub const RULE: PathRule = PathRule::Chain(&ChainRule {
    triggers: &[Trigger::Name("abspath"), Trigger::Name("realpath")],
    rewrite,
    left_alone: None,
});

fn rewrite<'a>(subject: &Subject<'_, 'a>, from: usize) -> Option<Proposal<'a>> {
    let index = (from..subject.len()).find(|&index| {
        matches!(subject.op(index), Some(PathOp::Abspath | PathOp::Realpath))
            && subject.op(index + 1) == Some(&PathOp::ToPath)
    })?;
    let facts = subject.facts_before(index);
    let mut with = if facts.is_concrete { Vec::new() } else { vec![PathOp::ToPath] };
    let mut doubts = Doubts::default();
    let message = if subject.op(index) == Some(&PathOp::Abspath) {
        with.push(PathOp::Absolute);
        doubts.add(subject.doubt(Fact::NoDotDot, index));
        "use `.absolute()` instead of `abspath`"
    } else {
        with.push(PathOp::Resolve);
        // Python has just read this file, so its path holds no loop.
        if !facts.names_file {
            doubts.add(subject.doubt(Fact::NoSymlinkLoop, index));
        }
        "use `.resolve()` instead of `realpath`"
    };
    Some(Proposal { steps: index..index + 2, with, message: message.to_owned(), doubts })
}
