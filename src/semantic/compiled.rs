//! Functions that are compiled from their source, and so accept only a subset of Python.

use rustc_hash::FxHashSet;

use super::Module;
use crate::syntax::{Kind, Node, StatementId, StatementKind};

pub const DEFAULT_SKIP_DECORATORS: &[&str] = &[
    "torch.jit.script",
    "torch.jit.script_method",
    "torch.jit.script_if_tracing",
    "torch.jit.export",
    "torch.jit.interface",
    "triton.jit",
    "numba.jit",
    "numba.njit",
    "numba.cfunc",
    "numba.stencil",
    "numba.vectorize",
    "numba.guvectorize",
    "numba.cuda.jit",
    "numba.experimental.jitclass",
    "cupyx.jit.rawkernel",
    "taichi.kernel",
    "taichi.func",
    "warp.kernel",
    "warp.func",
];

impl<'a> Module<'a> {
    /// Whether a statement is, or is inside, a definition under `skip-decorators` or passed to one.
    pub fn is_compiled(&self, statement: StatementId) -> bool {
        let mut definitions = std::iter::successors(Some(statement), |&id| self.source[id].scope);
        let compiled = self.compiled_definitions.get_or_init(|| self.find_compiled());
        definitions.any(|id| compiled.contains(&id))
    }

    fn find_compiled(&self) -> FxHashSet<StatementId> {
        let mut packages: Vec<_> =
            self.skip_decorators.iter().filter_map(|path| path.split('.').next()).collect();
        packages.dedup();
        let is_imported = |package: &&str| {
            self.source.containing(package).any(|id| {
                self.source[id].kind.is_import() || self.source[id].kind == StatementKind::Decorator
            })
        };
        packages.retain(is_imported);
        let listed: Vec<_> = self
            .skip_decorators
            .iter()
            .filter(|path| packages.iter().any(|package| path.starts_with(package)))
            .collect();
        let words = listed.iter().filter_map(|path| path.rsplit('.').next());
        let statements =
            self.source.candidates(words.flat_map(|word| self.statements_naming(word)));
        let mut compiled = FxHashSet::default();
        for node in statements
            .flat_map(Node::subtree)
            .filter(|node| matches!(node.kind(), Kind::Name | Kind::Attribute))
        {
            let is_decorator = self.source[node.statement()].kind == StatementKind::Decorator;
            if !(is_decorator || node.called_by().is_some())
                || !self.possible_paths(node).iter().any(|path| listed.contains(&path))
            {
                continue;
            } else if is_decorator {
                compiled.extend(
                    (node.statement()..self.source.all().end)
                        .find(|&id| self.source[id].kind != StatementKind::Decorator),
                );
            }
            // Both `script(f)` and `njit(cache=True)(f)`.
            for (_, arguments) in std::iter::successors(node.called_by(), |call| call.called_by())
                .filter_map(Node::as_call)
            {
                compiled.extend(
                    arguments
                        .first()
                        .into_iter()
                        .flat_map(|&argument| self.definitions_behind(argument, 2)),
                );
            }
        }
        compiled
    }

    /// Every path that `node` might have, so that an optional import still counts, and its spelling.
    fn possible_paths(&self, node: Node<'a>) -> Vec<String> {
        let spine: Vec<_> = std::iter::successors(Some(node), |part| Some(part.as_attribute()?.0))
            .take(8)
            .collect();
        let Some(&name) = spine.last().filter(|name| name.is(Kind::Name)) else {
            return Vec::new();
        };
        let rest = &node.text()[name.text().len()..];
        let variable = self.variable(name);
        let meanings =
            self.writes(&variable).iter().take(8).filter_map(|&write| self.meaning(write, 6));
        meanings.map(|meaning| meaning.path + rest).chain([node.text().to_owned()]).collect()
    }

    /// The functions or classes that `f`, `Model()` or `self.f` may refer to.
    fn definitions_behind(&self, node: Node<'a>, steps: usize) -> Vec<StatementId> {
        let node = node.as_call().map_or(node.bare(), |(function, _)| function);
        if let Some((_, method)) = node.as_attribute() {
            let mentions = self
                .source
                .mentions(method, self.source.all())
                .into_iter()
                .map(|mention| mention.statement);
            return mentions
                .filter(|&id| {
                    self.source[id].kind == StatementKind::Def
                        && self.defined_name(id) == Some(method)
                })
                .collect();
        } else if !node.is(Kind::Name) {
            return Vec::new();
        }
        let behind = |write: &Node<'a>| match write.parent() {
            Some(parent) if matches!(parent.kind(), Kind::Def | Kind::Class) => {
                vec![parent.statement()]
            }
            Some(parent) if steps > 0 => parent
                .as_assignment()
                .map_or(Vec::new(), |(_, value)| self.definitions_behind(value, steps - 1)),
            _ => Vec::new(),
        };
        self.writes(&self.variable(node)).iter().take(32).flat_map(behind).collect()
    }
}
