//! Every way in which a web's `Path`s might not behave as its text did.

use rustc_hash::FxHashSet;

use super::Job;
use super::expression::{PathExpression, Sink, Start};
use super::plan::Plan;
use super::variables::{VariableId, Variables};
use super::web::Web;
use crate::evidence::Probe;
use crate::fix::{Doubt, Doubts, Fact};
use crate::rules::paths::reliance;
use crate::semantic::{Answer, Difference, Need, PathOp, STARTS_RELY_ON, Step};
use crate::syntax::{Node, Version};

pub fn of<'a>(job: &Job<'_, 'a>, variables: &Variables<'a>, web: &Web<'_, 'a>) -> Doubts {
    let mut review =
        Review { job, variables, web, doubts: Doubts::default(), noted: FxHashSet::default() };
    for &id in &web.variables {
        let candidate = &variables[id];
        if candidate.is_public() {
            review.doubts.add(Doubt::about(Fact::NotImported, candidate.target).with_values([]));
        }
    }
    for (path, plan) in &web.paths {
        review.doubts.extend(path.doubts.clone());
        review.check_types(path);
        review.check_steps(path);
        review.check_sink(path);
        review.check_new_code(path, plan);
    }
    review.check_patches();
    review.doubts
}

struct Review<'r, 'a> {
    job: &'r Job<'r, 'a>,
    variables: &'r Variables<'a>,
    web: &'r Web<'r, 'a>,
    doubts: Doubts,
    /// The doubts about variables so far, each of which stands for all the reads.
    noted: FxHashSet<(Fact, VariableId)>,
}

impl<'a> Review<'_, 'a> {
    /// The variable that an expression starts from, if it becomes a `Path`.
    fn path_variable(&self, path: &PathExpression) -> Option<VariableId> {
        match path.start {
            Start::Variable(id) if self.web.has_variable(id) => Some(id),
            _ => None,
        }
    }

    /// A doubt about the value that the step at `index` starts from.
    fn note(&mut self, fact: Fact, path: &PathExpression<'a>, index: usize) {
        let is_last = index == path.chain.steps.len();
        let doubt = match path.chain.operand_of(index) {
            Some(value) => Doubt::about(fact, value.bare()),
            None if is_last => Doubt::about(fact, path.node),
            // Another path rule made this value, so a run cannot look at it.
            None => Doubt::about(fact, path.chain.base).with_values([]),
        };
        self.doubts.add(doubt);
    }

    /// Like [`Self::note`], for a fact about the text alone. For a variable, a run can check it
    /// where the value is stored, even if it never reaches this read.
    fn note_about_text(&mut self, fact: Fact, path: &PathExpression<'a>, index: usize) {
        let (0, Some(id)) = (index, self.path_variable(path)) else {
            return self.note(fact, path, index);
        };
        if self.noted.insert((fact, id)) {
            let candidate = &self.variables[id];
            let values = candidate.values.iter().map(|value| value.span());
            self.doubts.add(Doubt::about(fact, candidate.target).with_values(values));
        }
    }

    /// Checks that `Path(text)` does for `need` what the text did, before the step at `index`.
    fn require(&mut self, need: Need, path: &PathExpression<'a>, index: usize) {
        let facts = path.facts[index];
        if facts.meets(need) != Answer::Yes {
            let fact = if need == Need::Spelling { Fact::TidyPath } else { Fact::EndsInName };
            self.note_about_text(fact, path, index);
        }
        if need == Need::Spelling && facts.spelling.has_slash {
            self.note_about_text(Fact::AnySeparator, path, index);
        }
    }

    /// `os.path` takes more kinds of value than `Path` does.
    fn check_types(&mut self, path: &PathExpression<'a>) {
        let is_new_path = self.path_variable(path).is_none();
        // Bytes would have failed at the first step that meets text.
        if is_new_path && !path.result().is_text {
            self.note(Fact::TextPath, path, 0);
        }
        let joins = path.chain.steps.iter().filter(|step| step.op.is_os_call());
        let segments = joins.flat_map(|step| step.op.segments()).filter_map(|one| one.origin);
        let base = is_new_path.then_some(path.chain.base);
        for operand in base.into_iter().chain(segments) {
            if reliance::may_change_text(self.job.context, operand) {
                self.doubts.note(Fact::TextPath, operand);
            }
        }
    }

    fn check_steps(&mut self, path: &PathExpression<'a>) {
        let target = self.job.context.settings.target;
        for (index, step) in path.chain.steps.iter().enumerate() {
            let before = path.facts[index];
            match step.op {
                PathOp::Dirname => self.require(Need::Target, path, index),
                PathOp::Abspath if !before.normalized => self.note(Fact::NoDotDot, path, index),
                PathOp::Realpath if !before.leads_to_file && target < Version(13) => {
                    self.note(Fact::NoSymlinkLoop, path, index);
                }
                PathOp::Expanduser => self.note(Fact::KnownHome, path, index),
                _ => {}
            }
        }
    }

    fn check_sink(&mut self, path: &PathExpression<'a>) {
        let (end, result) = (path.chain.steps.len(), path.result());
        let need = match path.sink {
            Sink::Stored(id) if !self.web.has_variable(id) => Need::Spelling,
            sink => sink.need(),
        };
        self.require(need, path, end);
        let may_raise = !result.leads_to_file && self.job.context.settings.target < Version(14);
        match path.sink {
            Sink::Method(_, method) if method.difference == Difference::RaisesMore && may_raise => {
                self.note(Fact::Reachable, path, end);
            }
            // `.rename(target)` ends by making a `Path` of the target.
            Sink::Method(argument, method) if method.difference == Difference::ReturnsPath => {
                let target = argument.call.last_child().unwrap_or(argument.call);
                if !self.job.context.analysis.paths.facts_of(target).is_text {
                    self.doubts.note(Fact::TextPath, target);
                }
            }
            Sink::Split(..) if !result.spelling.has_plain_suffix => {
                self.note_about_text(Fact::PlainSuffix, path, end);
            }
            _ => {}
        }
    }

    fn check_new_code(&mut self, path: &PathExpression<'a>, plan: &Plan<'a>) {
        let new_steps = plan.steps.iter().filter(|step| step.origin.is_none());
        let mut names: Vec<_> = new_steps.flat_map(|step| step.op.relies_on()).collect();
        if matches!(path.start, Start::WorkingDirectory | Start::Home) {
            names.extend(PathOp::ToPath.relies_on().iter().chain(STARTS_RELY_ON));
        }
        if let Sink::Method(_, method) = path.sink {
            names.extend(method.relies_on);
        }
        let names = names.into_iter().copied();
        reliance::check(self.job.context, names, path.node, path.chain.base, &mut self.doubts);
    }

    /// A stand-in for one of these functions would miss its call, or be handed a `Path`.
    fn check_patches(&mut self) {
        let analysis = self.job.context.analysis;
        // Each call has its own doubt, since a run may meet the stand-in at only one of them.
        for call in self.web.paths.iter().flat_map(|(path, _)| affected_calls(path)) {
            let Some((function, _)) = call.as_call() else {
                continue;
            };
            if !analysis.paths.may_be_patched(function) {
                continue;
            }
            // A run knows the real `open` and the real functions of `os`.
            let is_known = analysis
                .names
                .resolve(function)
                .is_some_and(|found| matches!(found.name.parts(), ["os", ..] | [_, "open"]));
            let doubt = Doubt::about(Fact::NotPatched, function);
            self.doubts.add(if is_known { doubt.with_probes([Probe::Unpatched]) } else { doubt });
        }
    }
}

/// The calls that an expression takes away, or gives another type of argument.
fn affected_calls<'a>(path: &PathExpression<'a>) -> Vec<Node<'a>> {
    let mut calls: Vec<_> = path.chain.steps.iter().filter_map(Step::os_call).collect();
    if path.start == Start::WorkingDirectory {
        calls.push(path.chain.base.bare());
    }
    match path.sink {
        Sink::Method(argument, _) => calls.push(argument.call),
        Sink::Split(whole, _) => {
            calls.extend(path.node.ancestors().take_while(|&outer| outer != whole));
        }
        Sink::Received(_, argument) => calls.extend(argument.map(|argument| argument.call)),
        Sink::Stored(_) | Sink::Escapes => {}
    }
    calls
}
