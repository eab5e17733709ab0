//! `dirname(dirname(p))` to `str(Path(p).parent.parent)`.

use super::{PathRule, Proposal, Subject, Trigger};
use crate::fix::{Doubts, Fact};
use crate::semantic::PathOp;

pub static RULE: PathRule = PathRule { triggers: &[Trigger::Name("dirname")], rewrite };

fn rewrite(subject: &Subject, from: usize) -> Option<Proposal> {
    let is_dirname = |index: usize| subject.op(index) == Some(&PathOp::Dirname);
    let first = (from..subject.len()).find(|&index| is_dirname(index) && is_dirname(index + 1))?;
    let levels = (first..).take_while(|&index| is_dirname(index)).count();
    let (mut start, mut end, mut with) = (first, first + levels, Vec::new());
    let is_real = first > 0 && subject.op(first - 1) == Some(&PathOp::Realpath);
    start -= usize::from(is_real);
    if start > 0
        && subject.op(start - 1) == Some(&PathOp::ToStr)
        && subject.facts_before(start - 1).is_concrete()
    {
        start -= 1;
    }
    with.extend((!subject.facts_before(start).is_concrete()).then_some(PathOp::ToPath));
    with.extend(is_real.then_some(PathOp::Resolve));
    with.extend(std::iter::repeat_n(PathOp::Parent, levels));
    match subject.op(end) {
        Some(PathOp::ToPath) => end += 1,
        Some(PathOp::ToStr) => {}
        _ => with.push(PathOp::ToStr),
    }
    let mut doubts = Doubts::default();
    if !subject.facts_before(first).climbs_alike() {
        doubts.add(subject.doubt(Fact::AbsolutePath, first));
        // These functions never return a path that ends in a slash, apart from the root.
        let previous = first.checked_sub(1).and_then(|index| subject.op(index));
        if !matches!(previous, Some(PathOp::Abspath | PathOp::Realpath | PathOp::Normpath)) {
            doubts.add(subject.doubt(Fact::NoTrailingSlash, first));
        }
    }
    Some(Proposal {
        steps: start..end,
        with,
        message: "use `Path` instead of nested `dirname` calls".to_owned(),
        doubts,
    })
}
