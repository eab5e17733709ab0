//! A path expression as a base and a chain of steps, and what is known about the path it gives.

use std::rc::Rc;

use super::effects::Effects;
use super::names::Names;
use super::types::Types;
use super::{Answer, Type};
use crate::syntax::{Access, Kind, Literal, Node, Version};

/// How many variables a path is followed through, and how many steps a chain may have.
const MOST_VARIABLES: usize = 8;
const MOST_STEPS: usize = 400;

/// An argument of `join`, or the right side of `/` or `+`.
#[derive(Clone, PartialEq)]
pub struct Segment {
    /// Its source text.
    pub text: String,
    /// Its value, if it is a literal or `os.pardir`.
    pub value: Option<String>,
    pub quote: &'static str,
    pub has_effects: bool,
}

impl Segment {
    /// Whether it is one ordinary name, which no normalisation changes.
    pub fn is_plain_name(&self) -> bool {
        self.value.as_ref().is_some_and(|name| {
            !matches!(name.as_str(), "" | "." | "..") && !name.contains(['/', '\\', ':'])
        })
    }
}

#[derive(Clone, PartialEq)]
pub enum PathOp {
    Dirname,
    Abspath,
    Realpath,
    Normpath,
    Join(Vec<Segment>),
    /// `+ "/..."`
    Append(Segment),
    ToStr,
    ToPath,
    Parent,
    /// `.parents[n]`
    Parents(usize),
    Absolute,
    Resolve,
    /// `/ segment`
    Divide(Segment),
}

#[derive(Clone)]
pub struct Step<'a> {
    pub op: PathOp,
    /// The expression that this step was read from; `None` if a rule made it.
    pub origin: Option<Node<'a>>,
}

impl From<PathOp> for Step<'_> {
    fn from(op: PathOp) -> Self {
        Self { op, origin: None }
    }
}

#[derive(Clone)]
pub struct PathChain<'a> {
    pub base: Node<'a>,
    /// From the innermost to the outermost.
    pub steps: Vec<Step<'a>>,
    /// A function of the chain that a star import or a patch may have replaced.
    pub doubtful: Option<Node<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct PathFacts {
    /// It starts from `__file__`, and has no `.` part, empty part or trailing slash.
    pub from_file: bool,
    /// Its last part is the name of this file.
    pub names_file: bool,
    pub absolute: bool,
    /// It is absolute and has no `..` part.
    pub normalized: bool,
    /// It is normalized and has no symlink.
    pub real: bool,
    /// It is a `pathlib` object.
    pub is_object: bool,
    /// That object may lack `.resolve()` and `.absolute()`.
    pub is_pure: bool,
    /// There is a sign that it is a path and not, say, a URL or a tree node.
    pub looks_like_path: bool,
}

impl PathFacts {
    /// Whether it is a `Path`, with all its methods.
    pub fn is_concrete(self) -> bool {
        self.is_object && !self.is_pure
    }

    /// Whether `dirname`, `.parent` and `.parents[n]` all agree on it.
    pub fn climbs_alike(self) -> bool {
        self.from_file && self.absolute
    }

    fn after(mut self, op: &PathOp) -> Self {
        use PathOp::*;
        self.is_pure &= *op != ToPath;
        match op {
            Dirname | Parent | Parents(_) => self.names_file = false,
            Abspath => (self.absolute, self.normalized) = (true, true),
            // A method of either name on an unknown object is a sign of a path, and no proof of anything.
            Absolute | Resolve if !self.is_object => self = Self::default(),
            Realpath | Resolve => (self.absolute, self.normalized, self.real) = (true, true, true),
            Normpath => self.normalized = self.absolute,
            Absolute => self.absolute = true,
            Join(segments) => self.descend(segments.iter().all(Segment::is_plain_name)),
            Divide(segment) => self.descend(segment.is_plain_name()),
            Append(_) => self.descend(false),
            // It may have been `bytes`.
            ToStr if !self.is_object && !self.from_file => self = Self::default(),
            ToStr | ToPath => {}
        }
        match op {
            Parent | Parents(_) | Divide(_) | Append(_) => {}
            ToStr => self.is_object = false,
            Absolute | Resolve => self.looks_like_path = true,
            _ => (self.is_object, self.looks_like_path) = (*op == ToPath, true),
        }
        self
    }

    fn descend(&mut self, by_plain_names: bool) {
        self.from_file &= by_plain_names;
        self.normalized &= by_plain_names;
        (self.names_file, self.real) = (false, false);
    }
}

pub struct Paths<'a> {
    names: Rc<Names<'a>>,
    types: Rc<Types<'a>>,
    effects: Rc<Effects<'a>>,
    target: Version,
}

impl<'a> Paths<'a> {
    pub(super) fn new(effects: Rc<Effects<'a>>, target: Version) -> Self {
        let types = effects.types.clone();
        Self { names: types.names.clone(), types, effects, target }
    }

    pub fn chain(&self, node: Node<'a>) -> PathChain<'a> {
        let mut chain = PathChain { base: node, steps: Vec::new(), doubtful: None };
        while chain.steps.len() < MOST_STEPS {
            let outer = chain.base.bare();
            let Some((op, inner)) = self.last_step(outer, &mut chain.doubtful) else {
                break;
            };
            chain.steps.push(Step { op, origin: Some(outer) });
            chain.base = inner;
        }
        chain.steps.reverse();
        chain
    }

    fn last_step(
        &self,
        node: Node<'a>,
        doubtful: &mut Option<Node<'a>>,
    ) -> Option<(PathOp, Node<'a>)> {
        match node.kind() {
            _ if node.access() != Access::Read => None,
            Kind::Attribute => node
                .as_attribute()
                .filter(|(_, name)| *name == "parent")
                .map(|(path, _)| (PathOp::Parent, path)),
            Kind::Subscript if node.child(2).is_none() => {
                let (parents, index) = node.pair()?;
                let (path, _) = parents.as_attribute().filter(|(_, name)| *name == "parents")?;
                Some((PathOp::Parents(index.as_index()?), path))
            }
            Kind::Binary => match node.as_binary()? {
                (left, "/", right) => Some((PathOp::Divide(self.segment(right)), left)),
                (left, "+", right) if right.as_text()?.starts_with('/') => {
                    Some((PathOp::Append(self.segment(right)), left))
                }
                _ => None,
            },
            Kind::Call => {
                let (function, arguments) = node.as_call()?;
                let Some((&first, rest)) = arguments.split_first() else {
                    return match function.as_attribute()? {
                        (path, "absolute") => Some((PathOp::Absolute, path)),
                        (path, "resolve") => Some((PathOp::Resolve, path)),
                        _ => None,
                    };
                };
                let resolved =
                    self.names.resolve(function).filter(|_| first.is_plain_argument())?;
                let op = match (resolved.name.parts(), rest) {
                    (["os", "path", "dirname"], []) => PathOp::Dirname,
                    (["os", "path", "abspath"], []) => PathOp::Abspath,
                    (["os", "path", "realpath"], []) => PathOp::Realpath,
                    (["os", "path", "normpath"], []) => PathOp::Normpath,
                    (["os", "path", "join"], [_, ..]) => {
                        PathOp::Join(rest.iter().map(|&segment| self.segment(segment)).collect())
                    }
                    (["builtins", "str"], []) => PathOp::ToStr,
                    (["pathlib", "Path"], []) => PathOp::ToPath,
                    _ => return None,
                };
                if !resolved.is_certain {
                    *doubtful = Some(function);
                }
                Some((op, first))
            }
            _ => None,
        }
    }

    fn segment(&self, node: Node<'a>) -> Segment {
        let is_pardir = || {
            self.names.library(node).is_some_and(|name| {
                matches!(name.parts(), ["os", "pardir"] | ["os", "path", "pardir"])
            })
        };
        let value = node.as_text().or_else(|| is_pardir().then(|| "..".to_owned()));
        let is_single = node.is(Kind::String) && Literal::new(node.text()).quote.starts_with('\'');
        Segment {
            text: node.text().to_owned(),
            value,
            has_effects: node.subtree().any(|part| part.is(Kind::Call))
                && self.effects.of(node) != Answer::No,
            quote: if is_single { "'" } else { "\"" },
        }
    }

    /// What is known about the path after the first `count` steps of a chain.
    pub fn facts(&self, chain: &PathChain<'a>, count: usize) -> PathFacts {
        self.facts_within(chain, count, MOST_VARIABLES)
    }

    fn facts_within(&self, chain: &PathChain<'a>, count: usize, variables: usize) -> PathFacts {
        let base = chain.base.bare();
        let assigned = self
            .types
            .flow
            .only_value(base)
            .filter(|_| variables > 0)
            .map(|value| self.chain(value));
        let mut facts = match assigned.filter(|assigned| assigned.doubtful.is_none()) {
            _ if self.is_own_file(base) => PathFacts {
                from_file: true,
                names_file: true,
                absolute: self.target >= Version(9),
                looks_like_path: true,
                ..PathFacts::default()
            },
            Some(assigned) => self.facts_within(&assigned, assigned.steps.len(), variables - 1),
            None => self.facts_of_call(base, variables).unwrap_or_default(),
        };
        if !facts.from_file
            && self.types.of(base).is(Type::PATH | Type::NONE)
            && self.types.of(base).contains(Type::PATH)
        {
            (facts.is_object, facts.looks_like_path) = (true, true);
        }
        chain.steps[..count].iter().fold(facts, |facts, step| facts.after(&step.op))
    }

    /// The facts of a call that no rule rewrites, and that is therefore not a step.
    fn facts_of_call(&self, call: Node<'a>, variables: usize) -> Option<PathFacts> {
        let (function, arguments) = call.as_call().filter(|_| variables > 0)?;
        let of = |inner: Node<'a>, op: PathOp| {
            let chain = Some(self.chain(inner)).filter(|chain| chain.doubtful.is_none())?;
            Some(self.facts_within(&chain, chain.steps.len(), variables - 1).after(&op))
        };
        match (
            self.names.library(function).as_ref().map(|name| name.parts()),
            function.as_attribute(),
            &arguments[..],
        ) {
            (Some(["os", "getcwd"]), ..) => Some(PathFacts::default().after(&PathOp::Abspath)),
            (Some(["pathlib", "PurePath"]), _, &[inner]) => {
                Some(PathFacts { is_pure: true, ..of(inner, PathOp::ToPath)? })
            }
            (Some(["pathlib", "PosixPath"]), _, &[inner]) => of(inner, PathOp::ToPath),
            (None, Some((inner, "resolve")), [strict]) if strict.is(Kind::Keyword) => {
                of(inner, PathOp::Resolve)
            }
            _ => None,
        }
    }

    fn is_own_file(&self, node: Node<'a>) -> bool {
        let variable = (node.is(Kind::Name) && node.text() == "__file__")
            .then(|| self.types.scopes.variable(node));
        variable.is_some_and(|variable| {
            variable.is_global()
                && self.types.scopes.writes(&variable).is_empty()
                && !self.types.classes.assigns_attribute(node.source(), "__file__")
        })
    }
}
