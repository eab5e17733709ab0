//! One path expression, where it starts, and what becomes of it.

use rustc_hash::FxHashSet;

use super::Job;
use super::variables::{VariableId, Variables};
use crate::fix::Doubts;
use crate::rules::paths::chains;
use crate::semantic::{
    Answer, Difference, Method, Need, PathArgument, PathChain, PathFacts, PathOp, PathUse, Step,
    Type, is_discarded,
};
use crate::syntax::{Access, Kind, Node, StatementId};

pub struct PathExpression<'a> {
    pub node: Node<'a>,
    /// Its steps as the other path rules leave them. `Path` has a form of each.
    pub chain: PathChain<'a>,
    /// How many steps at the start of the chain those rules have not touched.
    pub untouched: usize,
    /// The doubts of those rules.
    pub doubts: Doubts,
    /// What is known of the base, and then after each step.
    pub facts: Vec<PathFacts>,
    pub start: Start,
    pub sink: Sink<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// A variable that may become a `Path`.
    Variable(VariableId),
    /// `os.getcwd()`
    WorkingDirectory,
    /// The `"~"` of `os.path.expanduser("~")`.
    Home,
    Other,
}

#[derive(Clone, Copy)]
pub enum Sink<'a> {
    /// It is assigned to a variable that may become a `Path`.
    Stored(VariableId),
    /// It is given to a function that `Path` has a method for.
    Method(PathArgument<'a>, Method),
    /// `os.path.splitext` takes its `stem` or its `suffix`, in this expression.
    Split(Node<'a>, &'static str),
    /// It goes to code that takes a `Path` too, as this argument if it is one.
    Received(Need, Option<PathArgument<'a>>),
    /// It must keep its type.
    Escapes,
}

impl Sink<'_> {
    /// What the use needs of the old text. A variable's needs are those of its reads.
    pub fn need(self) -> Need {
        match self {
            Self::Stored(_) => Need::Nothing,
            Self::Method(argument, _) => argument.need,
            Self::Split(..) => Need::Name,
            Self::Received(need, _) => need,
            Self::Escapes => Need::Spelling,
        }
    }
}

impl<'a> PathExpression<'a> {
    /// The expression that a fix replaces.
    pub fn replaced(&self) -> Node<'a> {
        match self.sink {
            Sink::Method(argument, _) => argument.call,
            Sink::Split(whole, _) => whole,
            _ => self.node,
        }
    }

    /// What is known of its value.
    pub fn result(&self) -> PathFacts {
        self.facts.last().copied().unwrap_or_default()
    }

    /// Whether it uses `os`, and so is worth a word if it is left alone.
    pub fn calls_os(&self) -> bool {
        self.start == Start::WorkingDirectory
            || matches!(self.sink, Sink::Method(..) | Sink::Split(..))
            || self.chain.steps.iter().any(|step| step.op.is_os_call())
    }

    /// Whether the code that receives it takes a `Path` only to work on its text.
    pub fn is_received_as_text(&self) -> bool {
        match self.sink {
            Sink::Received(_, Some(argument)) => argument.function.wants_text(),
            Sink::Received(need, None) => need == Need::Spelling,
            _ => false,
        }
    }

    /// Whether it makes a `Path`, and then hands that to `os.path`.
    pub fn mixes_styles(&self) -> bool {
        let mut ops = self.chain.steps.iter().map(|step| &step.op);
        ops.any(|op| *op == PathOp::ToPath) && ops.any(PathOp::is_os_call)
    }

    /// The variable that it reads and the one that it is stored in.
    pub fn variables(&self) -> [Option<VariableId>; 2] {
        let read = if let Start::Variable(id) = self.start { Some(id) } else { None };
        let stored = if let Sink::Stored(id) = self.sink { Some(id) } else { None };
        [read, stored]
    }
}

/// The expressions in some statements, in source order and outer before inner.
pub fn read_all<'a>(
    job: &Job<'_, 'a>,
    variables: &Variables<'a>,
    statements: Vec<StatementId>,
) -> Vec<PathExpression<'a>> {
    let mut paths = Vec::new();
    // These belong to an expression that has been read already.
    let mut taken = FxHashSet::default();
    for node in job.parse(statements).flat_map(Node::subtree) {
        if node.bare() != node || taken.remove(&node) {
            continue;
        }
        if !may_be_path(node) {
            continue;
        }
        let original = job.context.analysis.paths.chain(node);
        let Some(path) = read(job, variables, node, &original) else {
            continue;
        };
        let base = path.chain.base.bare();
        let origins = original.steps.iter().filter_map(|step| step.origin);
        taken.extend(origins.filter(|&origin| !base.holds(origin)));
        if path.start != Start::Other {
            taken.insert(base);
        }
        paths.push(path);
    }
    paths
}

fn may_be_path(node: Node) -> bool {
    use Kind::{Attribute, Binary, Call, Name, String, Subscript};
    matches!(node.kind(), Name | Attribute | Subscript | Call | Binary | String)
        && node.access() == Access::Read
}

fn read<'a>(
    job: &Job<'_, 'a>,
    variables: &Variables<'a>,
    node: Node<'a>,
    original: &PathChain<'a>,
) -> Option<PathExpression<'a>> {
    let analysis = job.context.analysis;
    let base = original.base.bare();
    let is_linked = variables.read_by(base).is_some() || variables.storing(node).is_some();
    let is_built = analysis.paths.is_working_directory(base)
        || original.steps.iter().any(|step| step.op.is_os_call());
    if !is_linked && !is_built && !is_given_to_method(job, node) {
        return None;
    }
    let sink = sink_of(job, variables, node)?;

    let rewritten = chains::rewrite(job.context, job.chain_rules, original, true);
    let (mut chain, mut doubts) = (rewritten.chain, rewritten.doubts);
    let mut facts = analysis.paths.facts_along(&chain);
    let is_same = |(old, new): &(&Step, &Step)| old.origin == new.origin;
    let untouched = original.steps.iter().zip(&chain.steps).take_while(is_same).count();

    // The expression starts after the last step that `Path` has no form of.
    let stays = |&index: &usize| !has_path_form(job, &chain.steps[index].op, facts[index]);
    let first = (0..chain.steps.len()).rfind(stays).map_or(0, |index| index + 1);
    chain.base = chain.operand_of(first)?;
    chain.steps.drain(..first);
    facts.drain(..first);
    if first > 0
        && chain.steps.iter().all(|step| step.origin.is_some())
        && original.doubtful.is_empty()
    {
        doubts = Doubts::default();
    }

    let start = start_of(job, variables, &chain);
    let untouched = untouched.saturating_sub(first);
    let path = PathExpression { node, chain, untouched, doubts, facts, start, sink };
    is_usable(job, &path).then_some(path)
}

fn start_of<'a>(job: &Job<'_, 'a>, variables: &Variables<'a>, chain: &PathChain<'a>) -> Start {
    let base = chain.base.bare();
    let is_expanded = chain.steps.first().is_some_and(|step| step.op == PathOp::Expanduser);
    if let Some(id) = variables.read_by(base) {
        Start::Variable(id)
    } else if job.context.analysis.paths.is_working_directory(base) {
        Start::WorkingDirectory
    } else if is_expanded && base.as_text().as_deref() == Some("~") {
        Start::Home
    } else {
        Start::Other
    }
}

/// Whether an expression may be changed. If not, the expressions inside it get their turn.
fn is_usable<'a>(job: &Job<'_, 'a>, path: &PathExpression<'a>) -> bool {
    // A variable's values were checked with the variable, and each bare read must have its expression.
    let is_bare_read = matches!(path.start, Start::Variable(_)) && path.chain.steps.is_empty();
    if is_bare_read || matches!(path.sink, Sink::Stored(_)) {
        return true;
    }
    if !path.calls_os() && path.start == Start::Other {
        return false;
    }
    // send(os.path.join(folder, "static/"))
    let is_changed = path.result().meets(path.sink.need()) == Answer::No;
    let kinds = job.context.analysis.types.of(path.chain.base);
    !is_changed
        && !kinds.is(Type::BYTES | Type::INTEGER)
        && !path.node.is_source_shown()
        && !job.is_suppressed(path.replaced())
}

/// Whether `Path` can take a step from a value of which `before` is known.
fn has_path_form<'a>(job: &Job<'_, 'a>, op: &PathOp<'a>, before: PathFacts) -> bool {
    use PathOp::*;
    let is_bytes = |node: Node<'a>| job.context.analysis.types.of(node).is(Type::BYTES);
    match op {
        Normpath | Append(_) | Template(_) => false,
        // `dirname("a/b/")` is `"a/b"`, but the parent is `"a"`.
        Dirname => before.meets(Need::Target) != Answer::No,
        // `.absolute()` would keep the `..`.
        Abspath => !before.spelling.has_dot_dot,
        Join(segments) => !segments.iter().filter_map(|segment| segment.origin).any(is_bytes),
        Realpath | Expanduser | ToPath | ToPathWith(_) => true,
        ToStr | Parent | Parents(_) | Absolute | Resolve | WithHome | Divide(_) | JoinPath(_) => {
            before.is_concrete
        }
    }
}

/// A quick test of whether [`sink_of`] could find a method or a `splitext`.
fn is_given_to_method<'a>(job: &Job<'_, 'a>, node: Node<'a>) -> bool {
    let Some(call) = node.user() else {
        return false;
    };
    if !call.is(Kind::Call) || call.children().nth(1) != Some(node.with_parentheses()) {
        return false;
    }
    let function = job.context.analysis.paths.function_of(call);
    function.is_some_and(|function| function.method.is_some() || function.name == SPLITEXT)
}

const SPLITEXT: &str = "os.path.splitext";

/// `None` if the value is tested, and so must stay as it is.
fn sink_of<'a>(job: &Job<'_, 'a>, variables: &Variables<'a>, node: Node<'a>) -> Option<Sink<'a>> {
    if let Some(id) = variables.storing(node) {
        return Some(Sink::Stored(id));
    }
    let argument = match job.context.analysis.paths.use_of(node) {
        PathUse::Argument(argument) => argument,
        PathUse::Accepted(need) => return Some(Sink::Received(need, None)),
        PathUse::Other => return Some(Sink::Escapes),
        PathUse::Tested => return None,
    };
    let received = Sink::Received(argument.need, Some(argument));
    if !argument.is_first || argument.call.is_source_shown() {
        return Some(received);
    }
    let sink = split_of(job, argument).or_else(|| method_of(job, argument));
    Some(sink.unwrap_or(received))
}

fn method_of<'a>(job: &Job<'_, 'a>, argument: PathArgument<'a>) -> Option<Sink<'a>> {
    let method = argument.function.method?;
    if method.difference == Difference::ReturnsPath {
        let (_, arguments) = argument.call.as_call()?;
        let target = *arguments.get(1)?;
        // `.rename()` has no `dst=`, and gives `Path(target)`, which refuses bytes.
        let is_bytes = job.context.analysis.types.of(target).is(Type::BYTES);
        if !is_discarded(argument.call) || !target.is_plain_argument() || is_bytes {
            return None;
        }
    }
    // except FileExistsError:
    let mut handlers = job.context.source.handlers_around(argument.call.statement());
    if method.difference == Difference::RaisesAnother
        && handlers.any(|it| tells_errors_apart(job, it))
    {
        return None;
    }
    Some(Sink::Method(argument, method))
}

/// Whether a handler names its exception, or catches only one of two kinds of `OSError`.
fn tells_errors_apart<'a>(job: &Job<'_, 'a>, handler: Node<'a>) -> bool {
    let names = &job.context.analysis.names;
    handler.subtree().any(|node| {
        node.access().writes()
            || matches!(names.builtin(node), Some("FileExistsError" | "FileNotFoundError"))
    })
}

/// `splitext(path)[1]`, or either half of `splitext(basename(path))`.
fn split_of<'a>(job: &Job<'_, 'a>, argument: PathArgument<'a>) -> Option<Sink<'a>> {
    let is_name = argument.function.name == "os.path.basename";
    let split = if is_name { argument.call.passed_to()?.0 } else { argument.call };
    if job.context.analysis.paths.function_of(split)?.name != SPLITEXT {
        return None;
    }
    let whole = split.user()?;
    let (object, index) = whole.as_subscript()?;
    let member = match index.text() {
        "1" | "-1" => "suffix",
        // Without `basename`, the first half keeps the folder.
        "0" if is_name => "stem",
        _ => return None,
    };
    (object.bare() == split).then_some(Sink::Split(whole, member))
}
