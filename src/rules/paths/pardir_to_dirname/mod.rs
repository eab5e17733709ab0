//! `abspath(join(d, "..", "x"))` to `join(dirname(abspath(d)), "x")`, and `p / ".."` to `.parent`.

mod climb;

use super::PathRule;
use super::chains::{ChainRule, Proposal};
use super::style::StyledClimb;
use super::subject::Subject;
use super::trigger::Trigger;
use crate::fix::{Doubt, Doubts, Fact, Site, Skip, Verdict};
use crate::rules::Context;
use crate::semantic::{PathFacts, PathOp, PathUse, Segment};
use crate::syntax::{Kind, Node};
use climb::Climb;

const IN_TEXT: &str = "use `dirname` instead of `..`";

pub const RULE: PathRule = PathRule::Chain(&ChainRule {
    triggers: &[Trigger::Name("pardir"), Trigger::DotDot],
    rewrite,
    left_alone: Some(from_working_directory),
});

/// `sys.path.append("..")`
fn from_working_directory<'a>(context: &Context<'a>, statements: &[Node<'a>]) -> Vec<Site> {
    let nodes = statements.iter().copied().flat_map(Node::subtree);
    let strings = nodes.filter(|node| node.is(Kind::String));
    let skip = |node: Node| Site {
        span: node.span(),
        message: IN_TEXT.to_owned(),
        verdict: Verdict::Skipped(Skip::FromWorkingDirectory.into()),
    };
    strings
        .chain(context.analysis.names.uses_of("pardir"))
        .filter(|&node| starts_with_dots(context, node) && starts_path(context, node))
        .map(skip)
        .collect()
}

fn starts_path<'a>(context: &Context<'a>, node: Node<'a>) -> bool {
    let paths = &context.analysis.paths;
    match paths.use_of(node) {
        PathUse::Argument(argument) => {
            argument.is_first && argument.function.starts_from_working_directory()
        }
        _ => paths.is_search_path_entry(node),
    }
}

fn starts_with_dots<'a>(context: &Context<'a>, node: Node<'a>) -> bool {
    context.analysis.paths.segment(node.bare()).leading_dots().is_some()
}

fn rewrite<'a>(subject: &Subject<'_, 'a>, from: usize) -> Option<Proposal<'a>> {
    if starts_with_dots(subject.context, subject.chain.base) {
        return None;
    }
    if let Some(climb) = StyledClimb::read(subject).filter(|it| from == 0 && it.has_dots()) {
        return Some(climb.propose("use `Path` and its parents instead of `..`"));
    }
    (from..subject.len()).find_map(|index| match subject.op(index)? {
        PathOp::Join(segments) => InText::new(subject, index, Climb::find(segments)?).propose(),
        // folder + "/.."
        PathOp::Append(segment) | PathOp::Template(segment) => {
            let in_text = InText::new(subject, index, Climb::find(&[segment.after_slash()?])?);
            let is_path = in_text.normaliser.is_some()
                || !subject.context.analysis.paths.may_be_more_than_path(segment);
            is_path.then(|| in_text.propose())?
        }
        PathOp::Divide(_) => in_object(subject, index),
        _ => None,
    })
}

/// A climb in a path that is text.
struct InText<'s, 'a> {
    subject: &'s Subject<'s, 'a>,
    /// The step that holds the climb.
    index: usize,
    climb: Climb<'a>,
    /// What is known of the path that this step starts from.
    base: PathFacts,
    /// The `abspath`, `realpath` or `normpath` around the step, which folds the `..` away.
    normaliser: Option<&'s PathOp<'a>>,
    is_appended: bool,
}

impl<'s, 'a> InText<'s, 'a> {
    fn new(subject: &'s Subject<'s, 'a>, index: usize, climb: Climb<'a>) -> Self {
        let normalises =
            |op: &&PathOp| matches!(op, PathOp::Abspath | PathOp::Realpath | PathOp::Normpath);
        Self {
            subject,
            index,
            climb,
            base: subject.facts_before(index),
            normaliser: subject.op(index + 1).filter(normalises),
            is_appended: matches!(subject.op(index), Some(PathOp::Append(_) | PathOp::Template(_))),
        }
    }

    fn propose(self) -> Option<Proposal<'a>> {
        // `join(folder, "..") + name` finishes the name `..x`.
        let is_glued = self.is_glued();
        if is_glued && !self.climb.ends_in_slash {
            return None;
        }
        // `url + "/.."` need not be a path.
        if self.is_appended && self.normaliser.is_none() && !self.base.looks_like_path {
            return None;
        }

        let (start, mut with) = self.start_of_climb();
        with.extend(std::iter::repeat_n(PathOp::Dirname, self.climb.levels));
        // The normaliser goes too, unless what follows the climb still needs it.
        let mut end = self.index + 1 + usize::from(self.normaliser.is_some());
        if is_glued {
            with.push(PathOp::Append(Segment::literal("/", self.climb.quote)));
        } else if !self.climb.after.is_empty() {
            let only_folds = matches!(self.normaliser, Some(PathOp::Abspath | PathOp::Normpath));
            match self.climb.plain_names() {
                Some(names) if only_folds => with.push(PathOp::Join(names)),
                _ => {
                    with.push(PathOp::Join(self.climb.after.clone()));
                    end = self.index + 1;
                }
            }
        }
        let message = IN_TEXT.to_owned();
        Some(Proposal { steps: start..end, with, message, doubts: self.doubts() })
    }

    /// Whether more text is added straight after the climb.
    fn is_glued(&self) -> bool {
        let user = self.subject.chain.steps[self.index].origin.and_then(Node::user);
        user.is_some_and(|user| user.is(Kind::Binary))
            && self.subject.op(self.index + 1).is_none()
            && self.climb.after.is_empty()
    }

    /// The first step to replace, and the steps that give a path on which `dirname` does what
    /// `..` did.
    fn start_of_climb(&self) -> (usize, Vec<PathOp<'a>>) {
        let (subject, index) = (self.subject, self.index);
        let is_real = self.normaliser == Some(&PathOp::Realpath);
        let normaliser = if is_real { PathOp::Realpath } else { PathOp::Abspath };
        if !self.climb.before.is_empty() {
            return (index, vec![PathOp::Join(self.climb.before.clone()), normaliser]);
        }
        let is_normal = if is_real { self.base.real } else { self.base.normalized };
        if is_normal && !self.base.is_object {
            return (index, Vec::new());
        }
        // The last part of a file's path is never `..`, so `abspath(dirname(__file__))` may be
        // written `dirname(abspath(__file__))`, which joins the other `dirname` calls.
        let follows_dirname = subject.op_before(index) == Some(&PathOp::Dirname);
        if !is_real && follows_dirname && subject.facts_before(index - 1).names_file {
            return (index - 1, vec![PathOp::Abspath, PathOp::Dirname]);
        }
        (index, vec![normaliser])
    }

    fn doubts(&self) -> Doubts {
        let (subject, base) = (self.subject, self.base);
        let mut doubts = Doubts::default();
        if self.normaliser.is_none() {
            doubts.add(Fact::AnySpelling);
        }
        if self.normaliser == Some(&PathOp::Normpath) && !base.absolute {
            doubts.add(subject.doubt(Fact::AbsolutePath, self.index));
        }
        if self.is_appended && !base.climbs_alike() {
            doubts.add(subject.doubt(Fact::NotRoot, self.index));
        }
        // A template takes any value, and `dirname` does not.
        if matches!(subject.op(self.index), Some(PathOp::Template(_))) && !base.is_text {
            doubts.add(subject.doubt(Fact::TextPath, self.index));
        }
        // `abspath` now reads the working directory before these are evaluated.
        for segment in &self.climb.after {
            if !base.absolute && subject.context.analysis.paths.segment_has_effects(segment) {
                doubts.add(Doubt::about_text(Fact::NoChdir, &segment.text));
            }
        }
        doubts
    }
}

/// A climb in a `pathlib` path: `folder / ".." / "../data"`.
fn in_object<'a>(subject: &Subject<'_, 'a>, index: usize) -> Option<Proposal<'a>> {
    // The steps that only climb, and one more that may climb and then descend.
    let mut segments = Vec::new();
    while let Some(PathOp::Divide(segment)) = subject.op(index + segments.len()) {
        let Some((_, length)) = segment.leading_dots() else {
            break;
        };
        segments.push(segment.clone());
        if segment.value.as_ref().is_none_or(|value| value.len() > length) {
            break;
        }
    }
    let climb = Climb::find(&segments)?;
    let facts = subject.facts_before(index);
    if !facts.is_object {
        return None;
    }

    let mut end = index + segments.len();
    let mut doubts = Doubts::default();
    // `(folder / "..").resolve()` is exactly `folder.resolve().parent`.
    let is_resolved = climb.after.is_empty() && subject.op(end) == Some(&PathOp::Resolve);
    if is_resolved {
        end += 1;
    } else {
        doubts.add(Fact::AnySpelling);
    }

    let mut with = Vec::new();
    if !facts.real && (is_resolved || !facts.from_file) {
        // A `PurePath` has no such method.
        if !facts.is_concrete && !is_resolved {
            return None;
        }
        with.push(PathOp::Resolve);
    } else if !facts.normalized {
        // In a script that is run as `../a.py`, the parent of the folder is the working directory.
        doubts.add(subject.doubt(Fact::NoDotDot, index));
    }
    with.extend(std::iter::repeat_n(PathOp::Parent, climb.levels));
    with.extend(climb.after.into_iter().map(PathOp::Divide));
    let message = "use `.parent` instead of `..`".to_owned();
    Some(Proposal { steps: index..end, with, message, doubts })
}
