//! Functions that are compiled from their source, and so accept only a subset of Python.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::QualifiedName;
use super::resolver::Resolver;
use super::summary::{Summary, names_given_to, walk_back};
use crate::syntax::{Node, StatementId, StatementKind, is_word_char};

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
    "numba.extending.register_jitable",
    "numba.extending.overload",
    "numba.extending.overload_method",
    "numba.extending.overload_attribute",
    "cupyx.jit.rawkernel",
    "taichi.kernel",
    "taichi.func",
    "warp.kernel",
    "warp.func",
];

pub struct Compiled<'a> {
    resolver: Rc<Resolver<'a>>,
    listed: &'a [String],
    passed_definitions: OnceCell<FxHashSet<StatementId>>,
}

impl<'a> Compiled<'a> {
    pub(super) fn new(resolver: Rc<Resolver<'a>>, listed: &'a [String]) -> Self {
        Self { resolver, listed, passed_definitions: OnceCell::new() }
    }

    /// Whether a statement is, or is inside, a definition under `skip-decorators` or passed to one.
    pub fn contains(&self, statement: StatementId) -> bool {
        let source = self.resolver.source;
        let is_definition = |&id: &StatementId| {
            matches!(source[id].kind, StatementKind::Def | StatementKind::Class)
        };
        source.scopes_from(Some(statement)).filter(is_definition).any(|definition| {
            source.decorators(definition).any(|decorator| self.may_be_compiler(decorator))
                || self.is_passed(definition)
        })
    }

    fn is_passed(&self, definition: StatementId) -> bool {
        let source = self.resolver.source;
        // A definition that is only ever named after `def` or `class` is handed to nobody.
        let is_named_again = |name| source.mentions(name, source.all()).len() > 1;
        let passed = match self.passed_definitions.get() {
            None if !source.defined_name(definition).is_none_or(is_named_again) => return false,
            _ => self.passed_definitions.get_or_init(|| self.find_passed()),
        };
        passed.contains(&definition)
    }

    /// Whether `node` may be a compiler, or one that has been given its options:
    ///
    /// ```python
    /// fast = numba.njit(nogil=True)
    /// slow = functools.partial(numba.jit, forceobj=True)
    /// ```
    fn may_be_compiler(&self, node: Node<'a>) -> bool {
        let look_into = |call: Node<'a>| {
            let Some((function, arguments)) = call.as_call() else { return Vec::new() };
            let names = self.resolver.imported_names(function);
            let is_partial = names.library_names().any(|it| it.parts() == ["functools", "partial"]);
            if is_partial { arguments.into_iter().take(1).collect() } else { vec![function] }
        };
        self.resolver.sources(node, look_into).into_iter().any(|source| self.is_listed_name(source))
    }

    fn is_listed_name(&self, node: Node<'a>) -> bool {
        let Some(words) = node.dotted_words() else { return false };
        let (imported, meanings) =
            (self.resolver.imported_names(node), self.resolver.meanings(node));
        // The spelling counts too, for a name that comes from a star import.
        self.is_listed(&QualifiedName::new(&words))
            || imported.library_names().chain(meanings.library_names()).any(|it| self.is_listed(it))
    }

    /// A package often has one function under several paths, such as `numba.core.decorators.njit`.
    fn is_listed(&self, path: &QualifiedName) -> bool {
        let [package, .., name] = path.parts() else { return false };
        let mut likely = self.listed.iter().filter(|listed| listed.trim_end().ends_with(name));
        likely.any(|listed| {
            let listed = QualifiedName::parse(listed);
            let [listed_package, modules @ .., listed_name] = listed.parts() else { return false };
            let has_modules = modules.iter().all(|module| path.parts().contains(module));
            listed_package == package && listed_name == name && (has_modules || *package == "numba")
        })
    }

    /// The words of this file that may name a compiler.
    fn compiler_words(&self) -> BTreeSet<&'a str> {
        let source = self.resolver.source;
        let in_imports = source.imports().map(|id| &source.text()[source[id].span()]);
        let imported: FxHashSet<_> =
            in_imports.flat_map(|it| it.split(|c| !is_word_char(c))).collect();
        let mut words = BTreeSet::new();
        for path in self.listed {
            let name = QualifiedName::parse(path);
            let [package, .., word] = name.parts() else { continue };
            // Another module of the project may hand on a compiler, most likely under its own name.
            if word.ends_with("jit") || imported.contains(package) || imported.contains(word) {
                words.insert(*word);
            }
        }
        words
    }

    /// The definitions that are passed to a compiler: `script(f)` or `njit(cache=True)(f)`.
    fn find_passed(&self) -> FxHashSet<StatementId> {
        let mut found = FxHashSet::default();
        for word in self.compiler_words() {
            walk_back(self.resolver.source, word, |summary| {
                let mut names = summary.aliases();
                let callees = summary.uses().filter(|name| name.called_by().is_some());
                for compiler in callees.filter(|&name| self.may_be_compiler(name)) {
                    for call in std::iter::successors(compiler.called_by(), |call| call.called_by())
                    {
                        found.extend(self.definitions_passed_to(call));
                        // fast = njit(cache=True)
                        names.extend(names_given_to(call));
                    }
                }
                names
            });
        }
        found
    }

    /// The functions or classes that a first argument of `f`, `Model()` or `self.f` may refer to.
    fn definitions_passed_to(&self, call: Node<'a>) -> Vec<StatementId> {
        let source = self.resolver.source;
        let Some(argument) = call.child(1) else { return Vec::new() };
        let callee = |call: Node<'a>| Vec::from_iter(call.as_call().map(|(function, _)| function));
        let mut nodes = self.resolver.sources(argument.argument_value(), callee);
        for (_, method) in nodes.clone().into_iter().filter_map(Node::as_attribute) {
            nodes.extend(Summary::of(source, method).stores().filter_map(Node::parent));
        }
        nodes.retain(|node| node.source() == source && node.is_definition());
        nodes.into_iter().map(Node::statement).collect()
    }
}
