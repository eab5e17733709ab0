//! A climb from `__file__`, in the one `pathlib` form that the project has chosen.
//!
//! ```python
//! os.path.join(os.path.dirname(__file__), "..", "src")
//! str(Path(__file__).resolve().parents[1] / "src")
//! ```

mod route;

use super::chains::Proposal;
use super::reliance;
use super::subject::Subject;
use crate::fix::{Doubt, Doubts, Fact};
use crate::semantic::{Answer, Need, PathFacts, PathOp, PathUse, Segment};
use crate::syntax::{Kind, Node, Version};
use route::{Ending, Route};

/// A line that silences one of these has chosen `os.path`.
const OS_PATH_CODES: &[&str] = &["PTH100", "PTH118", "PTH120"];
/// The first Python whose library takes a `Path` for text.
const OLDEST_PYTHON: Version = Version(6);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum PathStyle {
    /// Keep the very text of the path, with os.path where that takes it
    Exact,
    /// Path(__file__).resolve().parents[1]
    Resolve,
    /// Path(__file__).absolute().parents[1], for Bazel and Buck
    Absolute,
}

/// The first steps of a chain, read as one route.
pub(super) struct StyledClimb<'s, 'a> {
    subject: &'s Subject<'s, 'a>,
    base: PathFacts,
    route: Route<'a>,
    /// How many steps that is.
    end: usize,
}

impl<'s, 'a> StyledClimb<'s, 'a> {
    /// `None` unless a style is chosen, and the chain starts from `__file__`.
    pub fn read(subject: &'s Subject<'s, 'a>) -> Option<Self> {
        if subject.style == PathStyle::Exact
            || subject.chain.steps.iter().any(|it| it.origin.is_none())
        {
            return None;
        }
        let base = subject.facts_before(0);
        // A `PurePath` cannot be resolved.
        if !base.from_file || base.is_object != base.is_concrete {
            return None;
        }
        let paths = &subject.context.analysis.paths;
        let (mut route, mut end) = (Route::default(), 0);
        while let Some(longer) = subject.op(end).and_then(|op| route.clone().then(op, paths)) {
            (route, end) = (longer, end + 1);
        }
        let climb = Self { subject, base, route, end };
        climb.can_be_written().then_some(climb)
    }

    pub fn has_dots(&self) -> bool {
        self.route.has_dots
    }

    /// Whether it climbs twice, and uses `os.path` on the way.
    pub fn is_nested(&self) -> bool {
        let steps = &self.subject.chain.steps[..self.end];
        self.route.levels >= 2 && steps.iter().any(|step| step.op.is_os_call())
    }

    fn whole(&self) -> Option<Node<'a>> {
        self.subject.chain.operand_of(self.end)
    }

    fn can_be_written(&self) -> bool {
        let context = self.subject.context;
        let Some(whole) = self.whole() else { return false };
        // dirname(join(HERE, ".."))
        // join(HERE, "..") + suffix
        let is_continued = || {
            self.end < self.subject.len()
                || whole.user().is_some_and(|user| user.is(Kind::Binary))
                || context.analysis.paths.is_cut_later(whole)
        };
        let newest_syntax = context.analysis.version_guard.newest_syntax();
        !(self.route.ends_in_dots() && is_continued())
            && context.settings.target >= OLDEST_PYTHON
            && newest_syntax.is_none_or(|newest| newest >= OLDEST_PYTHON)
            && !(context.is_silenced)(OS_PATH_CODES, whole.span())
    }

    pub fn propose(&self, message: &str) -> Proposal<'a> {
        let mut with = if self.base.is_concrete { Vec::new() } else { vec![PathOp::ToPath] };
        with.extend(self.ascent());
        let (descent, added_text) = self.descent_and_text();
        with.extend(descent);
        if !self.subject.facts_before(self.end).is_object {
            with.push(PathOp::ToStr);
        }
        with.extend(added_text.map(PathOp::Append));
        Proposal { steps: 0..self.end, with, message: message.to_owned(), doubts: self.doubts() }
    }

    fn ascent(&self) -> Vec<PathOp<'a>> {
        let Route { levels, resolved_at, .. } = self.route;
        let resolved_at = resolved_at.filter(|_| !self.base.real);
        // Code that follows symlinks goes on following them.
        match (self.subject.style, resolved_at) {
            (PathStyle::Resolve, Some(_)) | (_, Some(0)) => {
                [vec![PathOp::Resolve], self.parents(levels)].concat()
            }
            (_, Some(first)) => {
                let later = self.parents(levels - first);
                [self.anchor(), self.parents(first), vec![PathOp::Resolve], later].concat()
            }
            (_, None) => [self.anchor(), self.parents(levels)].concat(),
        }
    }

    /// The step that makes the path safe to climb, unless it is in a variable that has had one.
    fn anchor(&self) -> Vec<PathOp<'a>> {
        let (op, is_done) = match self.subject.style {
            PathStyle::Resolve => (PathOp::Resolve, self.base.normalized),
            _ => (PathOp::Absolute, self.base.absolute),
        };
        if is_done && !self.base.names_file { Vec::new() } else { vec![op] }
    }

    fn parents(&self, levels: usize) -> Vec<PathOp<'a>> {
        if levels < self.subject.context.settings.min_parent_chain {
            return vec![PathOp::Parent; levels];
        }
        vec![PathOp::Parents(levels - 1)]
    }

    fn descent(&self) -> Vec<PathOp<'a>> {
        let names = &self.route.names;
        let mut steps = if names.iter().any(Segment::is_unpacked) {
            vec![PathOp::JoinPath(names.clone())]
        } else {
            names.iter().cloned().map(PathOp::Divide).collect()
        };
        if self.route.ending == Ending::Resolved || self.folds_by_resolving() {
            steps.push(PathOp::Resolve);
        }
        steps
    }

    /// `pathlib` folds a `..` only as it follows symlinks.
    fn folds_by_resolving(&self) -> bool {
        self.route.ending == Ending::Folded && self.subject.style == PathStyle::Resolve
    }

    /// The steps down, and then the text that `Path` would drop from the end or add in another way.
    fn descent_and_text(&self) -> (Vec<PathOp<'a>>, Option<Segment<'a>>) {
        match &self.route.ending {
            Ending::Text(text) => (self.descent(), Some(text.clone())),
            Ending::Slash if !self.only_reaches_folder() => {
                let names =
                    self.route.names.iter().map(|name| Some(format!("{}/", name.value.as_ref()?)));
                // `str(root) + "/data/"` reads better than `str(root / "data") + "/"`.
                let (steps, text) = match names.collect::<Option<String>>() {
                    Some(names) => (Vec::new(), format!("/{names}")),
                    None => (self.descent(), "/".to_owned()),
                };
                (steps, Some(Segment::literal(&text, self.quote())))
            }
            _ => (self.descent(), None),
        }
    }

    /// Whether the path goes straight to code that has no use for a slash at its end.
    fn only_reaches_folder(&self) -> bool {
        let paths = &self.subject.context.analysis.paths;
        let Some(whole) = self.whole() else { return false };
        let is_reached = match paths.use_of(whole) {
            PathUse::Argument(argument) => argument.need <= Need::Target,
            _ => false,
        };
        is_reached || paths.is_search_path_entry(whole)
    }

    fn quote(&self) -> &'static str {
        let segments = self.subject.chain.steps.iter().flat_map(|step| step.op.segments());
        segments.map(|segment| segment.quote).next_back().unwrap_or("\"")
    }

    fn doubts(&self) -> Doubts {
        let context = self.subject.context;
        let mut doubts = Doubts::default();
        doubts.add(Fact::PathStyle);
        let unknown = self.route.names.iter().filter(|name| name.value.is_none());
        for name in unknown.filter_map(|name| name.origin) {
            if self.route.ending == Ending::Folded && !self.folds_by_resolving() {
                doubts.add(Doubt::about(Fact::NoDotDot, name).with_values([]));
            }
            if !name.is(Kind::Starred) && reliance::may_change_text(context, name) {
                doubts.note(Fact::TextPath, name);
            }
        }
        if let Some(name) = self.name_that_may_lose_slash() {
            doubts.note(Fact::EndsInName, name);
        }
        doubts
    }

    /// The `folder` of `join(HERE, "..", folder) + "notes.txt"`.
    fn name_that_may_lose_slash(&self) -> Option<Node<'a>> {
        let paths = &self.subject.context.analysis.paths;
        let last = self.route.names.last().filter(|name| name.value.is_none())?.origin?;
        let may_lose_it = self.route.ending == Ending::Name
            && !self.subject.facts_before(self.end).is_spelt_by_pathlib
            && paths.facts_of(last).meets(Need::Name) != Answer::Yes;
        (may_lose_it && paths.is_added_to_later(self.whole()?)).then_some(last)
    }
}
