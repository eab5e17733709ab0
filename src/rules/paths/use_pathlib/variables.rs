//! The variables that are built with `os.path` and could hold a `Path` instead.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Job;
use crate::fix::{Reason, Skip};
use crate::semantic::{Answer, Home, PathOp, PathUse, Variable};
use crate::syntax::{Access, Kind, Node, StatementId, StatementKind};

/// A position in [`Variables`].
pub type VariableId = usize;

pub struct Candidate<'a> {
    pub name: &'a str,
    pub variable: Rc<Variable<'a>>,
    /// The target of its first assignment.
    pub target: Node<'a>,
    /// Every expression that is assigned to it.
    pub values: Vec<Node<'a>>,
    reads: Vec<Node<'a>>,
}

impl Candidate<'_> {
    /// Whether code outside the project could import it.
    pub fn is_public(&self) -> bool {
        let is_only_in_scripts = self.values.iter().all(|&value| is_under_main_guard(value));
        self.variable.is_global() && !self.name.starts_with('_') && !is_only_in_scripts
    }

    /// How many times it is read or given a value.
    pub fn mentions(&self) -> usize {
        self.values.len() + self.reads.len()
    }
}

#[derive(Default)]
pub struct Variables<'a> {
    candidates: Vec<Candidate<'a>>,
    by_read: FxHashMap<Node<'a>, VariableId>,
    by_value: FxHashMap<Node<'a>, VariableId>,
    /// Why a variable stays text, by each expression that is assigned to it.
    refusals: FxHashMap<Node<'a>, Reason>,
}

impl<'a> std::ops::Index<VariableId> for Variables<'a> {
    type Output = Candidate<'a>;

    fn index(&self, id: VariableId) -> &Candidate<'a> {
        &self.candidates[id]
    }
}

impl<'a> Variables<'a> {
    pub fn find(job: &Job<'_, 'a>, statements: &[StatementId]) -> Self {
        let analysis = job.context.analysis;
        let mut found = Self::default();
        let mut seen = FxHashSet::default();
        for statement in job.parse(statements.to_vec()) {
            let Some((target, value)) = statement.as_assignment() else {
                continue;
            };
            if !target.is(Kind::Name) || !branches(value).iter().any(|&one| is_built(job, one)) {
                continue;
            }
            let variable = analysis.scopes.variable(target);
            if !seen.insert(Rc::as_ptr(&variable)) {
                continue;
            }
            match examine(job, variable, target) {
                Ok(candidate) => found.add(candidate),
                Err(reason) => found.note_refusal(&branches(value), &reason),
            }
        }
        found
    }

    fn add(&mut self, candidate: Candidate<'a>) {
        let id = self.candidates.len();
        self.by_read.extend(candidate.reads.iter().map(|&read| (read, id)));
        self.by_value.extend(candidate.values.iter().map(|&value| (value, id)));
        self.candidates.push(candidate);
    }

    fn note_refusal(&mut self, values: &[Node<'a>], reason: &Reason) {
        self.refusals.extend(values.iter().map(|&value| (value, reason.clone())));
    }

    /// Records why a candidate stays text after all. `{}` in `reason` stands for its name.
    pub fn refuse(&mut self, id: VariableId, reason: Skip) {
        let (values, name) = (self[id].values.clone(), self[id].name);
        self.note_refusal(&values, &reason.about(name));
    }

    pub fn len(&self) -> usize {
        self.candidates.len()
    }

    /// The statements that read or write a candidate.
    pub fn statements(&self) -> impl Iterator<Item = StatementId> {
        self.by_read.keys().chain(self.by_value.keys()).map(|node| node.statement())
    }

    pub fn read_by(&self, name: Node<'a>) -> Option<VariableId> {
        self.by_read.get(&name).copied()
    }

    pub fn storing(&self, value: Node<'a>) -> Option<VariableId> {
        self.by_value.get(&value).copied()
    }

    /// Why the variable that `value` is assigned to stays text.
    pub fn why_text(&self, value: Node<'a>) -> Option<&Reason> {
        self.refusals.get(&value)
    }
}

/// Checks every write and read of a variable.
fn examine<'a>(
    job: &Job<'_, 'a>,
    variable: Rc<Variable<'a>>,
    target: Node<'a>,
) -> Result<Candidate<'a>, Reason> {
    let analysis = job.context.analysis;
    let name = target.text();
    let refuse = |reason: Skip| reason.about(name);
    if variable.is_in_class_body() {
        return Err(refuse(Skip::PathIsAttribute));
    }
    if variable.is_global() && analysis.reflection.is_exported(name) {
        return Err(refuse(Skip::PathIsExported));
    }

    let (mut values, mut reads) = (Vec::new(), Vec::new());
    for &occurrence in analysis.scopes.occurrences(&variable) {
        check_place(job, &variable, occurrence).map_err(refuse)?;
        match occurrence.access() {
            Access::Read => {
                check_read(job, occurrence).map_err(refuse)?;
                reads.push(occurrence);
            }
            Access::Delete => {}
            // `global name` or `nonlocal name`
            Access::Declare if !occurrence.root().is(Kind::AnnotatedAssign) => {}
            _ => values.extend(values_written(job, occurrence).map_err(refuse)?),
        }
    }
    // Such a constant is there for code that we cannot see, as in a settings file.
    if reads.is_empty() {
        return Err(refuse(Skip::PathIsUnread));
    }
    Ok(Candidate { name, variable, target, values, reads })
}

/// Whether code at an occurrence could see the new type by some other way than the name.
fn check_place<'a>(
    job: &Job<'_, 'a>,
    variable: &Variable<'a>,
    occurrence: Node<'a>,
) -> Result<(), Skip> {
    let analysis = job.context.analysis;
    let scopes = [Home::Scope(analysis.scopes.scope_of(occurrence)), variable.home];
    let is_listed = |home| matches!(home, Home::Scope(scope) if analysis.reflection.is_read_by_name(scope) != Answer::No);
    if scopes.into_iter().any(is_listed) {
        return Err(Skip::PathIsReflected);
    }
    // A class body reads the global until it binds the name itself.
    if *analysis.scopes.variable(occurrence) != *variable {
        return Err(Skip::PathIsShadowed);
    }
    if analysis.compiled.contains(occurrence.statement()) {
        return Err(Skip::PathIsCompiled);
    }
    if job.is_suppressed(occurrence) {
        return Err(Skip::PathIsSuppressed);
    }
    Ok(())
}

fn check_read<'a>(job: &Job<'_, 'a>, read: Node<'a>) -> Result<(), Skip> {
    let is_in_case = job.context.source[read.statement()].kind == StatementKind::Case;
    if read.is_source_shown() || is_in_case {
        return Err(Skip::PathCannotBeWrapped);
    }
    // A `Path` is always true, and `if str(folder):` would only look like a test.
    if matches!(job.context.analysis.paths.use_of(read), PathUse::Tested) {
        return Err(Skip::PathIsTested);
    }
    Ok(())
}

/// The expressions that a write may store, if all of them are paths.
fn values_written<'a>(job: &Job<'_, 'a>, write: Node<'a>) -> Result<Vec<Node<'a>>, Skip> {
    if write.access() == Access::Parameter {
        return Err(Skip::PathIsParameter);
    }
    let statement = write.root();
    let comment = job.context.source.trailing_comment(write.statement());
    let has_type_comment = comment.is_some_and(|comment| comment.text.contains("type: str"));
    if statement.is(Kind::AnnotatedAssign) || has_type_comment {
        return Err(Skip::PathIsAnnotated);
    }
    let values = match statement.as_assignment() {
        Some((target, value)) if target == write => branches(value),
        _ => return Err(Skip::PathHasOtherValues),
    };
    for &value in &values {
        let facts = job.context.analysis.paths.facts_of(value);
        if facts.spelling.is_tidy == Answer::No {
            return Err(Skip::PathIsUntidy);
        }
        // Another write may be an alias, as in `top = here`.
        let is_path_text = facts.is_text && facts.looks_like_path && !facts.is_object;
        if !is_built(job, value) && !is_path_text {
            return Err(Skip::PathHasOtherValues);
        }
    }
    Ok(values)
}

/// Whether an expression gives a path as text, by a call that `Path` has a form of.
fn is_built<'a>(job: &Job<'_, 'a>, value: Node<'a>) -> bool {
    let analysis = job.context.analysis;
    if !value.is(Kind::Call) {
        return false;
    }
    let chain = analysis.paths.chain(value);
    match &chain.steps[..] {
        [] => analysis.paths.is_working_directory(value),
        // `text = str(path)` is there to have the text.
        [only] if only.op == PathOp::ToStr => false,
        [inner @ .., last] if last.op == PathOp::ToStr => {
            job.names_pathlib && analysis.paths.facts(&chain, inner.len()).is_concrete
        }
        [.., last] => last.op.is_os_call() && last.op != PathOp::Normpath,
    }
}

/// `a if test else b` stores `a` or `b`.
fn branches(value: Node) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(next) = pending.pop() {
        match next.bare().as_conditional() {
            Some(choice) => pending.extend([choice.otherwise, choice.body]),
            None => found.push(next.bare()),
        }
    }
    found
}

/// Whether a node is in the block of `if __name__ == "__main__":`.
fn is_under_main_guard(node: Node) -> bool {
    let source = node.source();
    let is_guard = |test: Node| {
        let Some((left, right)) = test.pair() else { return false };
        matches!(&test.comparison_operators()[..], [(operator, _)] if operator == "==")
            && left.text() == "__name__"
            && right.as_text().as_deref() == Some("__main__")
    };
    source
        .enclosing(node.statement())
        .filter(|&header| source[header].kind == StatementKind::If)
        .filter_map(|header| source.parse(header)?.expression())
        .any(|test| test.is(Kind::Comparison) && is_guard(test))
}
