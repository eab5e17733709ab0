//! `dirname(dirname(p))` to `str(Path(p).parent.parent)`.

use super::PathRule;
use super::chains::{ChainRule, Proposal};
use super::style::StyledClimb;
use super::subject::Subject;
use super::trigger::Trigger;
use crate::fix::{Doubts, Fact};
use crate::semantic::PathOp;

pub const RULE: PathRule = PathRule::Chain(&ChainRule {
    triggers: &[Trigger::TwoClimbs, Trigger::Mixture],
    rewrite,
    left_alone: None,
});

fn rewrite<'a>(subject: &Subject<'_, 'a>, from: usize) -> Option<Proposal<'a>> {
    if let Some(climb) =
        StyledClimb::read(subject).filter(|it| from == 0 && it.is_nested() && !it.has_dots())
    {
        return Some(climb.propose("climb from `__file__` with `Path` alone"));
    }
    let is_dirname = |index: usize| subject.op(index) == Some(&PathOp::Dirname);
    let first = (from..subject.len()).find(|&index| is_dirname(index) && is_dirname(index + 1))?;
    let levels = (first..).take_while(|&index| is_dirname(index)).count();
    let (mut start, mut end) = (first, first + levels);

    // `realpath(p)` inside the calls becomes `.resolve()`.
    let is_real = subject.op_before(start) == Some(&PathOp::Realpath);
    if is_real {
        start -= 1;
    }
    // `str(p)` inside them would only be turned back into `p`.
    if subject.op_before(start) == Some(&PathOp::ToStr)
        && subject.facts_before(start - 1).is_concrete
    {
        start -= 1;
    }

    let mut with = Vec::new();
    if !subject.facts_before(start).is_concrete {
        with.push(PathOp::ToPath);
    }
    if is_real {
        with.push(PathOp::Resolve);
    }
    with.extend(std::iter::repeat_n(PathOp::Parent, levels));
    match subject.op(end) {
        Some(PathOp::ToPath) => end += 1,
        Some(PathOp::ToStr) => {}
        _ => with.push(PathOp::ToStr),
    }

    let message = "use `Path` instead of nested `dirname` calls".to_owned();
    Some(Proposal { steps: start..end, with, message, doubts: doubts(subject, first, levels) })
}

/// `first` is the index of the innermost `dirname`.
fn doubts(subject: &Subject, first: usize, levels: usize) -> Doubts {
    let mut doubts = Doubts::default();
    if subject.facts_before(first).climbs_alike() {
        return doubts;
    }
    doubts.add(subject.doubt_depth(first, levels));
    let previous = subject.op_before(first);
    if previous == Some(&PathOp::Realpath) {
        doubts.add(subject.doubt(Fact::NoSymlinkLoop, first - 1));
    }
    // These functions never return a path that ends in a slash, apart from the root.
    if !matches!(previous, Some(PathOp::Abspath | PathOp::Realpath | PathOp::Normpath)) {
        doubts.add(subject.doubt(Fact::NoTrailingSlash, first));
    }
    doubts
}
