//! A path expression as a base and a chain of steps.
//!
//! `os.path.join(os.path.dirname(name), "data")` has the base `name`, then `Dirname`, then `Join`.

use super::{Paths, Segment, templates};
use crate::syntax::{Access, Kind, Node};

const MOST_STEPS: usize = 400;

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
    /// `f"{path}/.."`, or the same with `%` or `format`
    Template(Segment<'a>),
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
            Self::Append(segment) | Self::Template(segment) | Self::Divide(segment) => {
                std::slice::from_ref(segment)
            }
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

impl<'a> Step<'a> {
    /// The call of `os.path` that it was read from.
    pub fn os_call(&self) -> Option<Node<'a>> {
        let origin = self.origin.filter(|_| self.op.is_os_call())?;
        if origin.is(Kind::Subscript) { origin.object().map(Node::bare) } else { Some(origin) }
    }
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
    pub fn ops(&self) -> impl Iterator<Item = &PathOp<'a>> {
        self.steps.iter().map(|step| &step.op)
    }

    /// Whether it uses both `Path` and `os.path`.
    pub fn is_mixture(&self) -> bool {
        self.ops().any(|op| *op == PathOp::ToPath) && self.ops().any(PathOp::is_os_call)
    }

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

    /// Each `os.path.split(path)[0]` of the file.
    pub fn heads_of_splits(&self) -> Vec<Node<'a>> {
        let calls = self.names.uses_of("split").into_iter().filter_map(Node::called_by);
        let is_head = |&user: &Node<'a>| self.subscript_step(user, &mut Vec::new()).is_some();
        calls.filter_map(Node::user).filter(is_head).collect()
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
            Kind::Subscript => self.subscript_step(node, doubtful),
            Kind::Binary => self.operator_step(node).or_else(|| template_step(node)),
            Kind::Call => self
                .method_step(node)
                .or_else(|| template_step(node))
                .or_else(|| self.function_step(node, doubtful)),
            Kind::String => template_step(node),
            _ => None,
        }
    }

    fn subscript_step(
        &self,
        node: Node<'a>,
        doubtful: &mut Vec<Node<'a>>,
    ) -> Option<(PathOp<'a>, Node<'a>)> {
        let (object, index) = node.as_subscript()?;
        let index = index.as_index()?;
        if let Some((path, "parents")) = object.as_attribute() {
            return Some((PathOp::Parents(index), path));
        }
        // os.path.split(path)[0]
        let (function, arguments) = object.bare().as_call()?;
        let (0, &[path]) = (index, &arguments[..]) else { return None };
        let resolved = self.names.resolve(function)?;
        if resolved.name.parts() != ["os", "path", "split"] || !path.is_plain_argument() {
            return None;
        }
        if !resolved.is_certain {
            doubtful.push(function);
        }
        Some((PathOp::Dirname, path))
    }

    fn operator_step(&self, node: Node<'a>) -> Option<(PathOp<'a>, Node<'a>)> {
        let (left, operator @ ("/" | "+"), right) = node.as_binary()? else { return None };
        let segment = self.segment(right);
        if operator == "/" {
            return Some((PathOp::Divide(segment), left));
        }
        let adds_to_path = match &segment.value {
            Some(value) => value.starts_with('/'),
            None => segment.after_slash()?.leading_dots().is_some(),
        };
        adds_to_path.then_some((PathOp::Append(segment), left))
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
}

fn template_step(node: Node<'_>) -> Option<(PathOp<'_>, Node<'_>)> {
    templates::read(node).map(|(segment, path)| (PathOp::Template(segment), path))
}
