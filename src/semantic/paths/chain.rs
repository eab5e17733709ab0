//! A path expression as a base and a chain of steps.
//!
//! `os.path.join(os.path.dirname(name), "data")` has the base `name`, then `Dirname`, then `Join`.

use super::Paths;
use crate::semantic::{Answer, QualifiedName};
use crate::syntax::{Access, Kind, Literal, Node};

const MOST_STEPS: usize = 400;

/// An argument of `join`, or the right side of `/` or `+`.
#[derive(Clone, PartialEq)]
pub struct Segment<'a> {
    /// Its source text.
    pub text: String,
    /// Its value, if it is a literal or `os.pardir`.
    pub value: Option<String>,
    pub quote: &'static str,
    /// The expression that it was read from; `None` if a rule made it.
    pub origin: Option<Node<'a>>,
}

impl Segment<'_> {
    /// A new literal. `value` must need no escapes.
    pub fn literal(value: &str, quote: &'static str) -> Self {
        let text = format!("{quote}{value}{quote}");
        Self { text, value: Some(value.to_owned()), quote, origin: None }
    }

    /// Whether it is one ordinary name, which no normalisation changes.
    pub fn is_plain_name(&self) -> bool {
        self.value.as_ref().is_some_and(|name| {
            !matches!(name.as_str(), "" | "." | "..") && !name.contains(['/', '\\', ':'])
        })
    }

    /// Whether it is `*parts`.
    pub fn is_unpacked(&self) -> bool {
        self.origin.is_some_and(|origin| origin.is(Kind::Starred))
    }
}

#[derive(Clone, PartialEq)]
pub enum PathOp<'a> {
    Dirname,
    Abspath,
    Realpath,
    Normpath,
    Expanduser,
    Join(Vec<Segment<'a>>),
    /// `+ "/..."`
    Append(Segment<'a>),
    ToStr,
    ToPath,
    /// `Path(path, segment, ...)`
    ToPathWith(Vec<Segment<'a>>),
    Parent,
    /// `.parents[n]`
    Parents(usize),
    Absolute,
    Resolve,
    /// `.expanduser()`
    WithHome,
    /// `/ segment`
    Divide(Segment<'a>),
    /// `.joinpath(segment, ...)`
    JoinPath(Vec<Segment<'a>>),
}

impl<'a> PathOp<'a> {
    /// Whether it is a function of `os.path`, which takes text or a `Path` and gives text.
    pub fn is_os_call(&self) -> bool {
        use PathOp::*;
        matches!(self, Dirname | Abspath | Realpath | Normpath | Expanduser | Join(_))
    }

    pub fn segments(&self) -> &[Segment<'a>] {
        match self {
            Self::Join(segments) | Self::ToPathWith(segments) | Self::JoinPath(segments) => {
                segments
            }
            Self::Append(segment) | Self::Divide(segment) => std::slice::from_ref(segment),
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub struct Step<'a> {
    pub op: PathOp<'a>,
    /// The expression that this step was read from; `None` if a rule made it.
    pub origin: Option<Node<'a>>,
}

impl<'a> From<PathOp<'a>> for Step<'a> {
    fn from(op: PathOp<'a>) -> Self {
        Self { op, origin: None }
    }
}

#[derive(Clone)]
pub struct PathChain<'a> {
    pub base: Node<'a>,
    /// From the innermost to the outermost.
    pub steps: Vec<Step<'a>>,
    /// The functions of the chain that a star import or a patch may have replaced.
    pub doubtful: Vec<Node<'a>>,
}

impl<'a> PathChain<'a> {
    /// The expression that the step at `index` starts from, unless a rule made it.
    pub fn operand_of(&self, index: usize) -> Option<Node<'a>> {
        match index.checked_sub(1) {
            Some(previous) => self.steps.get(previous)?.origin,
            None => Some(self.base),
        }
    }
}

impl<'a> Paths<'a> {
    pub fn chain(&self, node: Node<'a>) -> PathChain<'a> {
        let mut chain = PathChain { base: node, steps: Vec::new(), doubtful: Vec::new() };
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

    /// The outermost step of an expression, and what it is applied to.
    fn last_step(
        &self,
        node: Node<'a>,
        doubtful: &mut Vec<Node<'a>>,
    ) -> Option<(PathOp<'a>, Node<'a>)> {
        if node.access() != Access::Read {
            return None;
        }
        match node.kind() {
            Kind::Attribute => match node.as_attribute()? {
                (path, "parent") => Some((PathOp::Parent, path)),
                _ => None,
            },
            Kind::Subscript => {
                let (object, index) = node.as_subscript()?;
                match object.as_attribute()? {
                    (path, "parents") => Some((PathOp::Parents(index.as_index()?), path)),
                    _ => None,
                }
            }
            Kind::Binary => match node.as_binary()? {
                (left, "/", right) => Some((PathOp::Divide(self.segment(right)), left)),
                (left, "+", right) if right.as_text()?.starts_with('/') => {
                    Some((PathOp::Append(self.segment(right)), left))
                }
                _ => None,
            },
            Kind::Call => self.method_step(node).or_else(|| self.function_step(node, doubtful)),
            _ => None,
        }
    }

    fn method_step(&self, call: Node<'a>) -> Option<(PathOp<'a>, Node<'a>)> {
        let (path, method, arguments) = call.as_method_call()?;
        let op = match (method, &arguments[..]) {
            ("absolute", []) => PathOp::Absolute,
            ("resolve", []) => PathOp::Resolve,
            ("expanduser", []) => PathOp::WithHome,
            ("joinpath", [_, ..]) => PathOp::JoinPath(self.segments(&arguments)?),
            _ => return None,
        };
        Some((op, path))
    }

    fn function_step(
        &self,
        call: Node<'a>,
        doubtful: &mut Vec<Node<'a>>,
    ) -> Option<(PathOp<'a>, Node<'a>)> {
        let (function, arguments) = call.as_call()?;
        let (&first, rest) = arguments.split_first()?;
        if !first.is_plain_argument() {
            return None;
        }
        let resolved = self.names.resolve(function)?;
        let op = match (resolved.name.parts(), rest) {
            (["os", "path", "dirname"], []) => PathOp::Dirname,
            (["os", "path", "abspath"], []) => PathOp::Abspath,
            (["os", "path", "realpath"], []) => PathOp::Realpath,
            (["os", "path", "normpath"], []) => PathOp::Normpath,
            (["os", "path", "expanduser"], []) => PathOp::Expanduser,
            (["os", "path", "join"], [_, ..]) => PathOp::Join(self.segments(rest)?),
            (["builtins", "str"], []) => PathOp::ToStr,
            (["pathlib", "Path"], []) => PathOp::ToPath,
            (["pathlib", "Path"], _) => PathOp::ToPathWith(self.segments(rest)?),
            _ => return None,
        };
        if !resolved.is_certain {
            doubtful.push(function);
        }
        Some((op, first))
    }

    /// The arguments of a call, unless one has a keyword.
    fn segments(&self, arguments: &[Node<'a>]) -> Option<Vec<Segment<'a>>> {
        let is_positional = |node: &Node| node.is_plain_argument() || node.is(Kind::Starred);
        if !arguments.iter().all(is_positional) {
            return None;
        }
        Some(arguments.iter().map(|&argument| self.segment(argument)).collect())
    }

    fn segment(&self, node: Node<'a>) -> Segment<'a> {
        let is_single = node.is(Kind::String) && Literal::new(node.text()).quote.starts_with('\'');
        Segment {
            text: node.text().to_owned(),
            value: node.as_text().or_else(|| self.is_pardir(node).then(|| "..".to_owned())),
            quote: if is_single { "'" } else { "\"" },
            origin: Some(node),
        }
    }

    fn is_pardir(&self, node: Node<'a>) -> bool {
        matches!(
            self.names.library(node).as_ref().map(QualifiedName::parts),
            Some(["os", "pardir"] | ["os", "path", "pardir"])
        )
    }

    /// Whether evaluating a segment may run code that we cannot see.
    pub fn segment_has_effects(&self, segment: &Segment<'a>) -> bool {
        segment.origin.is_some_and(|node| {
            node.subtree().any(|part| part.is(Kind::Call)) && self.effects.of(node) != Answer::No
        })
    }
}
