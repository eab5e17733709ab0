//! `Path(abspath(p))` to `Path(p).absolute()`, and `Path(realpath(p))` to `Path(p).resolve()`.

use super::{PathRule, Proposal, Subject, Trigger};
use crate::fix::{Doubts, Fact};
use crate::semantic::PathOp;

pub static RULE: PathRule =
    PathRule { triggers: &[Trigger::Name("abspath"), Trigger::Name("realpath")], rewrite };

fn rewrite(subject: &Subject, from: usize) -> Option<Proposal> {
    (from..subject.len()).filter(|&index| subject.op(index + 1) == Some(&PathOp::ToPath)).find_map(
        |index| {
            let facts = || subject.facts_before(index);
            let mut doubts = Doubts::default();
            let (method, message) = match subject.op(index)? {
                PathOp::Abspath => {
                    doubts.add(subject.doubt(Fact::NoDotDot, index));
                    (PathOp::Absolute, "use `.absolute()` instead of `abspath`")
                }
                PathOp::Realpath => {
                    if !facts().names_file {
                        doubts.add(subject.doubt(Fact::NoSymlinkLoop, index));
                    }
                    (PathOp::Resolve, "use `.resolve()` instead of `realpath`")
                }
                _ => return None,
            };
            let with = (!facts().is_concrete())
                .then_some(PathOp::ToPath)
                .into_iter()
                .chain([method])
                .collect();
            Some(Proposal { steps: index..index + 2, with, message: message.to_owned(), doubts })
        },
    )
}
