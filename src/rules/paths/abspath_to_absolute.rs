//! `Path(abspath(p))` to `Path(p).absolute()`, and `Path(realpath(p))` to `Path(p).resolve()`.

use super::{PathRule, Proposal, Subject, Trigger};
use crate::semantic::PathOp;

pub static RULE: PathRule =
    PathRule { triggers: &[Trigger::Name("abspath"), Trigger::Name("realpath")], rewrite };

fn rewrite(subject: &Subject, from: usize) -> Option<Proposal> {
    (from..subject.len()).filter(|&index| subject.op(index + 1) == Some(&PathOp::ToPath)).find_map(
        |index| {
            let facts = || subject.facts_before(index);
            let (method, message, doubt) = match subject.op(index)? {
                PathOp::Abspath => {
                    let doubt = subject.doubt(
                        "`{}` may hold `..` parts, which `.absolute()` keeps and `abspath` folds",
                    );
                    (PathOp::Absolute, "use `.absolute()` instead of `abspath`", Some(doubt))
                }
                PathOp::Realpath => {
                    let doubt = (!facts().names_file).then(|| {
                        subject.doubt("`{}` may hold a symlink loop, on which `.resolve()` raises")
                    });
                    (PathOp::Resolve, "use `.resolve()` instead of `realpath`", doubt)
                }
                _ => return None,
            };
            let with = (!facts().is_object)
                .then_some(PathOp::ToPath)
                .into_iter()
                .chain([method])
                .collect();
            Some(Proposal { steps: index..index + 2, with, message: message.to_owned(), doubt })
        },
    )
}
