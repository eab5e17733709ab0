//! What is known about the path that each step of a chain gives.

use super::Paths;
use super::spelling::{
    GAP, PathSpelling, read_format_template, read_percent_template, sketch_of_string,
};
use super::{Need, PathChain, PathOp, Segment};
use crate::semantic::{Answer, QualifiedName, Type};
use crate::syntax::{Kind, Node, Version};

/// How many variables a path is followed through.
const MOST_VARIABLES: usize = 8;
/// How deep into `a + b` and into variables the text of a segment is followed.
const DEEPEST_SKETCH: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct PathFacts {
    /// It starts from `__file__`, and has no `.` part, empty part or trailing slash.
    pub from_file: bool,
    /// Its last part is the name of this file.
    pub names_file: bool,
    /// It is this file or a folder above it, and so can be reached.
    pub leads_to_file: bool,
    pub absolute: bool,
    /// It is absolute and has no `..` part.
    pub normalized: bool,
    /// It is normalized and has no symlink.
    pub real: bool,
    /// It is a `pathlib` object, if it is not `None`.
    pub is_object: bool,
    /// It is a `Path`: neither `None` nor a path that has no methods for files.
    pub is_concrete: bool,
    /// It is a `pathlib` object, or the `str` of one.
    pub is_spelt_by_pathlib: bool,
    /// It is a `str` or a `pathlib` object, and not `bytes` or a descriptor.
    pub is_text: bool,
    /// There is a sign that it is a path and not, say, a URL or a tree node.
    pub looks_like_path: bool,
    pub spelling: PathSpelling,
}

impl PathFacts {
    /// Whether `dirname`, `.parent` and `.parents[n]` all agree on it.
    pub fn climbs_alike(self) -> bool {
        self.from_file && self.absolute
    }

    /// Whether `Path(value)` would do as well as the value, on POSIX, for code that has `need`.
    pub fn meets(self, need: Need) -> Answer {
        match need {
            Need::Nothing => Answer::Yes,
            Need::Target | Need::Spelling if self.is_spelt_by_pathlib => Answer::Yes,
            Need::Target | Need::Name => self.spelling.ends_in_name,
            Need::Spelling => self.spelling.is_tidy,
        }
    }

    fn of_text(spelling: PathSpelling) -> Self {
        Self { is_text: true, spelling, ..Self::default() }
    }

    /// What holds of a path that is one or the other.
    fn either(self, other: Self) -> Self {
        Self {
            from_file: self.from_file && other.from_file,
            names_file: self.names_file && other.names_file,
            leads_to_file: self.leads_to_file && other.leads_to_file,
            absolute: self.absolute && other.absolute,
            normalized: self.normalized && other.normalized,
            real: self.real && other.real,
            is_object: self.is_object && other.is_object,
            is_concrete: self.is_concrete && other.is_concrete,
            is_spelt_by_pathlib: self.is_spelt_by_pathlib && other.is_spelt_by_pathlib,
            is_text: self.is_text && other.is_text,
            looks_like_path: self.looks_like_path && other.looks_like_path,
            spelling: self.spelling.either(other.spelling),
        }
    }

    /// `segments` holds the facts of the step's own segments.
    fn after(self, op: &PathOp, segments: &[Self]) -> Self {
        self.moved_by(op, segments).typed_by(op, segments)
    }

    /// Where a step leads.
    fn moved_by(mut self, op: &PathOp, segments: &[Self]) -> Self {
        use PathOp::*;
        match op {
            // A method of such a name on an unknown object is no proof of anything.
            Absolute | Resolve | WithHome | JoinPath(_) if !self.is_object => {
                return Self::default();
            }
            // It may have been `bytes`.
            ToStr if !self.is_object && !self.from_file => return Self::default(),
            ToStr | ToPath => {}
            Dirname | Parent | Parents(_) => {
                self.names_file = false;
                // The folder of a bare name is `""` to `dirname`, and `"."` to `Path`.
                let climbed =
                    PathSpelling::tidy_if(self.absolute && self.spelling.is_tidy == Answer::Yes);
                let PathSpelling { has_slash, has_dot_dot, .. } = self.spelling;
                self.spelling = PathSpelling { has_slash, has_dot_dot, ..climbed };
            }
            Abspath | Realpath | Resolve => {
                (self.absolute, self.normalized) = (true, true);
                self.real |= *op != Abspath;
                self.spelling =
                    PathSpelling { has_plain_suffix: self.names_file, ..PathSpelling::tidy() };
            }
            Normpath => {
                self.normalized = self.absolute;
                self.spelling = PathSpelling::tidy_if(self.absolute);
            }
            Absolute => {
                self.absolute = true;
                self.spelling =
                    PathSpelling { has_dot_dot: self.spelling.has_dot_dot, ..PathSpelling::tidy() };
            }
            Expanduser | WithHome => {
                let spelling = PathSpelling {
                    has_plain_suffix: false,
                    ..PathSpelling::default().joined(self.spelling)
                };
                let Self { is_object, is_concrete, is_text, .. } = self;
                return Self { is_object, is_concrete, is_text, spelling, ..Self::default() };
            }
            Append(_) | Template(_) => {
                self.descend(false);
                self.spelling = PathSpelling::default();
            }
            Join(_) | ToPathWith(_) | JoinPath(_) | Divide(_) => {
                self.descend(op.segments().iter().all(Segment::is_plain_name));
                self.spelling = segments
                    .iter()
                    .fold(self.spelling, |spelling, next| spelling.joined(next.spelling));
            }
        }
        self
    }

    /// What type a step gives.
    fn typed_by(mut self, op: &PathOp, segments: &[Self]) -> Self {
        use PathOp::*;
        match op {
            Parent | Parents(_) | Divide(_) | Append(_) | JoinPath(_) => {}
            Absolute | Resolve | WithHome => self.looks_like_path = true,
            ToPath | ToPathWith(_) => {
                (self.is_object, self.is_concrete, self.is_text) = (true, true, true);
                self.looks_like_path = true;
            }
            ToStr => {
                (self.is_object, self.is_concrete, self.is_text) = (false, false, true);
                return self;
            }
            Template(_) => (self.is_object, self.is_concrete, self.is_text) = (false, false, true),
            Dirname | Abspath | Realpath | Normpath | Expanduser | Join(_) => {
                (self.is_object, self.is_concrete) = (false, false);
                self.looks_like_path = true;
                // `join` refuses a mixture of text and bytes.
                self.is_text |= segments.iter().any(|segment| segment.is_text);
            }
        }
        self.is_spelt_by_pathlib = self.is_object;
        if self.is_object {
            self.spelling = self.spelling.tidied();
        }
        self
    }

    fn descend(&mut self, by_plain_names: bool) {
        self.from_file &= by_plain_names;
        self.normalized &= by_plain_names;
        (self.names_file, self.leads_to_file, self.real) = (false, false, false);
    }
}

impl<'a> Paths<'a> {
    /// What is known about the path after the first `count` steps of a chain.
    pub fn facts(&self, chain: &PathChain<'a>, count: usize) -> PathFacts {
        let start = self.facts_of_base(chain.base, MOST_VARIABLES);
        chain.steps[..count].iter().fold(start, |facts, step| self.facts_after(facts, &step.op))
    }

    /// What is known about the base of a chain, and then after each step.
    pub fn facts_along(&self, chain: &PathChain<'a>) -> Vec<PathFacts> {
        let mut facts = self.facts_of_base(chain.base, MOST_VARIABLES);
        let mut all = vec![facts];
        for step in &chain.steps {
            facts = self.facts_after(facts, &step.op);
            all.push(facts);
        }
        all
    }

    pub fn facts_of(&self, node: Node<'a>) -> PathFacts {
        self.facts_of_expression(node, MOST_VARIABLES).unwrap_or_default()
    }

    /// As much of a segment's text as is written out, as the slash of `f"{name}/"` is.
    pub fn written_text(&self, segment: &Segment<'a>) -> String {
        let sketch = || self.sketch(segment.origin?, DEEPEST_SKETCH);
        segment.value.clone().or_else(sketch).unwrap_or_default()
    }

    fn facts_after(&self, facts: PathFacts, op: &PathOp<'a>) -> PathFacts {
        let of_segment = |segment: &Segment<'a>| match (&segment.value, segment.origin) {
            (Some(value), _) => PathFacts::of_text(PathSpelling::of_sketch(value)),
            (None, Some(node)) if !segment.is_unpacked() => self.facts_of_operand(node),
            _ => PathFacts::default(),
        };
        let segments: Vec<_> = op.segments().iter().map(of_segment).collect();
        facts.after(op, &segments)
    }

    /// `None` if one of its functions may have been replaced.
    fn facts_of_expression(&self, node: Node<'a>, variables: usize) -> Option<PathFacts> {
        let chain = self.chain(node);
        if !chain.doubtful.is_empty() {
            return None;
        }
        let start = self.facts_of_base(chain.base, variables);
        Some(chain.steps.iter().fold(start, |facts, step| self.facts_after(facts, &step.op)))
    }

    fn facts_of_base(&self, base: Node<'a>, variables: usize) -> PathFacts {
        let base = base.bare();
        if self.is_own_file(base) {
            return PathFacts {
                from_file: true,
                names_file: true,
                leads_to_file: true,
                absolute: self.target >= Version(9),
                looks_like_path: true,
                ..PathFacts::of_text(PathSpelling {
                    has_plain_suffix: true,
                    ..PathSpelling::tidy()
                })
            };
        }
        let followed = variables.checked_sub(1).and_then(|left| self.follow(base, left));
        let facts = followed.unwrap_or_else(|| self.facts_of_operand(base));
        if facts.from_file { facts } else { self.with_type_of(base, facts) }
    }

    /// The facts of the expressions that a base stands for.
    fn follow(&self, base: Node<'a>, variables: usize) -> Option<PathFacts> {
        let values = match (base.kind(), base.as_conditional()) {
            (_, Some(choice)) => vec![choice.body, choice.otherwise],
            (Kind::Name, _) => self.assigned_values(base)?,
            _ => return self.facts_of_call(base, variables),
        };
        // The values share what is left, so that branches cannot multiply the work.
        let share = variables.checked_div(values.len())?;
        let facts = values.into_iter().map(|value| self.facts_of_expression(value, share));
        facts.collect::<Option<Vec<_>>>()?.into_iter().reduce(PathFacts::either)
    }

    /// The expressions that a name may have been assigned, if it can hold nothing else.
    fn assigned_values(&self, name: Node<'a>) -> Option<Vec<Node<'a>>> {
        let writes = self.flow.reaching_writes(name)?;
        let value_of = |write: &Node<'a>| Some(write.parent()?.as_assignment()?.1);
        let values = writes.iter().map(value_of).collect::<Option<Vec<_>>>()?;
        (values.len() <= MOST_VARIABLES && self.flow.has_only_own_values(name)).then_some(values)
    }

    /// Whether a name is always an entry of `os.listdir(...)`, which is one plain name.
    fn is_listed_name(&self, name: Node<'a>) -> bool {
        let is_call_of = |node: Node<'a>, wanted: &[&str]| {
            let function =
                node.bare().as_call().and_then(|(function, _)| self.names.library(function));
            function.is_some_and(|function| function.parts() == wanted)
        };
        let is_listing = |write: &Node<'a>| {
            let Some(mut entries) =
                write.parent().and_then(Node::as_iteration).map(|it| it.iterable)
            else {
                return false;
            };
            if is_call_of(entries, &["builtins", "sorted"]) {
                entries = entries.bare().children().nth(1).unwrap_or(entries);
            }
            is_call_of(entries, &["os", "listdir"])
        };
        name.is(Kind::Name)
            && self
                .flow
                .reaching_writes(name)
                .is_some_and(|all| !all.is_empty() && all.iter().all(is_listing))
            && self.flow.has_only_own_values(name)
    }

    /// What the text and the type of an expression show, without following other paths.
    fn facts_of_operand(&self, node: Node<'a>) -> PathFacts {
        match self.sketch(node, DEEPEST_SKETCH) {
            Some(sketch) => PathFacts::of_text(PathSpelling::of_sketch(&sketch)),
            None => {
                let spelling = PathSpelling::tidy_if(self.is_listed_name(node.bare()));
                self.with_type_of(node, PathFacts { spelling, ..PathFacts::default() })
            }
        }
    }

    fn with_type_of(&self, node: Node<'a>, mut facts: PathFacts) -> PathFacts {
        let kinds = self.types.of(node);
        facts.is_text |= kinds.is(Type::STR | Type::ANY_PATH | Type::NONE);
        facts.is_concrete |= kinds.is(Type::PATH);
        if kinds.is(Type::PATH | Type::NONE) && kinds.contains(Type::PATH) {
            (facts.is_object, facts.is_spelt_by_pathlib, facts.looks_like_path) =
                (true, true, true);
        }
        facts
    }

    /// The facts of a call that no rule rewrites, and that is therefore not a step.
    fn facts_of_call(&self, call: Node<'a>, variables: usize) -> Option<PathFacts> {
        let (function, arguments) = call.as_call()?;
        let after = |inner: Node<'a>, op: PathOp| {
            Some(self.facts_of_expression(inner, variables)?.after(&op, &[]))
        };
        let working_directory =
            PathFacts::of_text(PathSpelling::default()).after(&PathOp::Abspath, &[]);
        match (self.names.library(function).as_ref().map(QualifiedName::parts), &arguments[..]) {
            (Some(["os", "getcwd"]), []) => Some(working_directory),
            (Some(["pathlib", "Path", "cwd"]), []) => {
                Some(working_directory.after(&PathOp::ToPath, &[]))
            }
            (Some(["tempfile", "mkdtemp"]), []) => Some(working_directory),
            (Some(["pathlib", "PosixPath"]), &[inner]) => after(inner, PathOp::ToPath),
            (Some(["pathlib", "PurePath"]), &[inner]) => {
                Some(PathFacts { is_concrete: false, ..after(inner, PathOp::ToPath)? })
            }
            // `path.resolve(strict=True)`
            (None, [strict]) if strict.is(Kind::Keyword) => match function.as_attribute()? {
                (inner, "resolve") => after(inner, PathOp::Resolve),
                _ => None,
            },
            _ => None,
        }
    }

    /// The text of a `str` that is at least partly written out, with a [`GAP`] for the rest.
    fn sketch(&self, node: Node<'a>, depth: usize) -> Option<String> {
        let (node, depth) = (node.bare(), depth.checked_sub(1)?);
        if let Some((left, operator, right)) = node.as_binary() {
            if operator == "%" {
                return Some(read_percent_template(&sketch_of_string(left)?).0);
            }
            let sides = [left, right].map(|side| self.sketch(side, depth));
            if operator != "+" || sides == [None, None] {
                return None;
            }
            return Some(sides.map(|side| side.unwrap_or_else(|| GAP.to_string())).concat());
        }
        if let Some((template, "format", _)) = node.as_method_call() {
            return Some(read_format_template(&sketch_of_string(template)?).0);
        }
        match self.names.library(node).as_ref().map(QualifiedName::parts) {
            Some(["os", "sep"] | ["os", "path", "sep"]) => Some("/".to_owned()),
            Some(["os", "curdir"] | ["os", "path", "curdir"]) => Some(".".to_owned()),
            Some(["os", "pardir"] | ["os", "path", "pardir"]) => Some("..".to_owned()),
            _ => sketch_of_string(node).or_else(|| self.sketch(self.flow.only_value(node)?, depth)),
        }
    }

    fn is_own_file(&self, node: Node<'a>) -> bool {
        if !node.is(Kind::Name) || node.text() != "__file__" {
            return false;
        }
        let variable = self.scopes.variable(node);
        variable.is_global()
            && self.scopes.writes(&variable).is_empty()
            && !self.types.classes.assigns_attribute(node.source(), "__file__")
            && !self.names.may_be_mocked(node)
    }
}
