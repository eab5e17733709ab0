//! The steps that an expression has once it uses `Path`, and what that gains.

use super::expression::{PathExpression, Sink, Start};
use crate::semantic::{PathFacts, PathOp, Segment, Step};

/// The calls that a change takes away and adds.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub lost: usize,
    /// New `str(x)` and `Path(x)` calls.
    pub wrappers: usize,
    /// New `Path(a, b)` calls, each in place of a `join`.
    pub joins: usize,
}

impl Tally {
    /// Above zero if the code gets simpler. `Path(a, b)` is a little better than the `join` was.
    pub fn score(self) -> isize {
        4 * self.lost as isize - 4 * self.wrappers as isize - 3 * self.joins as isize
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |total, next| Self {
            lost: total.lost + next.lost,
            wrappers: total.wrappers + next.wrappers,
            joins: total.joins + next.joins,
        })
    }
}

pub struct Plan<'a> {
    /// A step that stays as it is keeps its origin.
    pub steps: Vec<Step<'a>>,
    pub tally: Tally,
    /// Whether the steps so far give a `Path`.
    is_path: bool,
}

impl<'a> Plan<'a> {
    /// `becomes_path` says, by variable, which ones change their type.
    pub fn new(path: &PathExpression<'a>, becomes_path: &[bool]) -> Self {
        let mut plan = Self { steps: Vec::new(), tally: Tally::default(), is_path: true };
        let mut steps = path.chain.steps.iter().zip(&path.facts);
        match path.start {
            Start::Variable(id) => plan.is_path = becomes_path[id],
            Start::Other => plan.is_path = path.facts[0].is_concrete,
            Start::WorkingDirectory => plan.tally.lost += 1,
            // `Path.home()` stands for the base and its `expanduser`.
            Start::Home => plan.tally.lost += steps.by_ref().take(1).count(),
        }
        for (step, before) in steps {
            plan.take(step, *before);
        }
        match path.sink {
            Sink::Stored(id) if becomes_path[id] => plan.make_path(),
            Sink::Method(..) => plan.replace_call(1),
            Sink::Split(_, member) => plan.replace_call(if member == "stem" { 2 } else { 1 }),
            Sink::Received(..) => {}
            Sink::Stored(_) | Sink::Escapes => {
                if plan.is_path && !path.result().is_object {
                    plan.add(PathOp::ToStr);
                    plan.tally.wrappers += 1;
                }
            }
        }
        plan
    }

    /// `before` is what is known of the value that the step started from in the old code.
    fn take(&mut self, step: &Step<'a>, before: PathFacts) {
        let is_new_path = self.is_path && !before.is_concrete;
        match &step.op {
            PathOp::Dirname => self.replace_step(PathOp::Parent),
            PathOp::Abspath if before.normalized => self.replace_call(1),
            PathOp::Abspath => self.replace_step(PathOp::Absolute),
            PathOp::Realpath => self.replace_step(PathOp::Resolve),
            PathOp::Expanduser => self.replace_step(PathOp::WithHome),
            PathOp::Join(segments) => self.join(segments),
            PathOp::ToPathWith(segments) if is_new_path => self.join(segments),
            PathOp::ToPath if is_new_path => self.tally.lost += 1,
            PathOp::ToStr => self.tally.lost += 1,
            _ => {
                self.steps.push(step.clone());
                self.is_path = true;
            }
        }
    }

    fn join(&mut self, segments: &[Segment<'a>]) {
        self.tally.lost += 1;
        if !self.is_path {
            self.add(PathOp::ToPathWith(segments.to_vec()));
            self.tally.joins += 1;
            self.is_path = true;
        } else if segments.iter().any(Segment::is_unpacked) {
            self.add(PathOp::JoinPath(segments.to_vec()));
        } else {
            self.steps.extend(segments.iter().cloned().map(PathOp::Divide).map(Step::from));
        }
    }

    fn replace_step(&mut self, op: PathOp<'a>) {
        self.replace_call(1);
        self.add(op);
    }

    /// A method or an attribute takes the place of `count` calls.
    fn replace_call(&mut self, count: usize) {
        self.make_path();
        self.tally.lost += count;
    }

    fn make_path(&mut self) {
        if !self.is_path {
            self.add(PathOp::ToPath);
            self.tally.wrappers += 1;
            self.is_path = true;
        }
    }

    fn add(&mut self, op: PathOp<'a>) {
        self.steps.push(op.into());
    }

    pub fn changes_text(&self) -> bool {
        self.tally.lost + self.tally.wrappers > 0
    }
}
