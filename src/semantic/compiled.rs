//! Functions that are compiled from their source, and so accept only a subset of Python.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::QualifiedName;
use super::resolver::Resolver;
use super::symbol::Symbol;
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
    compiler_words: OnceCell<Vec<&'a str>>,
    passed_definitions: OnceCell<FxHashSet<StatementId>>,
}

impl<'a> Compiled<'a> {
    pub(super) fn new(resolver: Rc<Resolver<'a>>, listed: &'a [String]) -> Self {
        Self {
            resolver,
            listed,
            compiler_words: OnceCell::new(),
            passed_definitions: OnceCell::new(),
        }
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
        !self.compiler_words().is_empty()
            && self.may_be_passed(definition)
            && self.passed_definitions.get_or_init(|| self.find_passed()).contains(&definition)
    }

    /// A definition that is only ever named after `def` or `class` is handed to nobody.
    fn may_be_passed(&self, definition: StatementId) -> bool {
        let source = self.resolver.source;
        let Some(name) = source.defined_name(definition) else { return true };
        source.mentions(name, source.all()).len() > 1
    }

    /// Whether `node` may be a compiler, or one that has been given its options:
    ///
    /// ```python
    /// fast = numba.njit(nogil=True)
    /// slow = functools.partial(numba.jit, forceobj=True)
    /// ```
    fn may_be_compiler(&self, node: Node<'a>) -> bool {
        let (mut pending, mut seen) = (vec![node], FxHashSet::default());
        while let Some(node) = pending.pop() {
            let node = node.bare();
            if !seen.insert(node) {
                continue;
            }
            if let Some((function, arguments)) = node.as_call() {
                pending.push(function);
                let is_partial = self
                    .resolver
                    .import_paths(function)
                    .iter()
                    .any(|path| path.parts() == ["functools", "partial"]);
                pending.extend(arguments.first().filter(|_| is_partial));
            } else if let Some(choice) = node.as_conditional() {
                pending.extend([choice.body, choice.otherwise]);
            } else if self.is_listed_name(node) {
                return true;
            } else {
                pending.extend(self.assigned_values(node));
            }
        }
        false
    }

    fn is_listed_name(&self, node: Node<'a>) -> bool {
        // The spelling counts too, for a name that comes from a star import.
        let mut paths = self.resolver.import_paths(node);
        paths.push(QualifiedName::parse(node.text()));
        paths.extend(self.resolver.meanings(node).library_names().cloned());
        paths.iter().any(|path| self.is_listed(path))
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

    /// What a variable, here or in another file, has been assigned.
    fn assigned_values(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let mut values = Vec::new();
        for symbol in &self.resolver.meanings(node).symbols {
            let Symbol::Variable(variable) = symbol else { continue };
            let statements =
                self.resolver.scopes.writes(variable).iter().filter_map(|write| write.parent());
            values.extend(statements.filter_map(Node::assigned_value));
        }
        values
    }

    /// The words of this file that may name a compiler.
    fn compiler_words(&self) -> &[&'a str] {
        self.compiler_words.get_or_init(|| {
            let source = self.resolver.source;
            let import_text: String =
                source.imports().map(|id| &source.text()[source[id].span()]).collect();
            // Another module of the project may hand on a compiler, most likely under its own name.
            let is_in_reach = |package: &str, word: &str| {
                word.ends_with("jit") || import_text.contains(package) || import_text.contains(word)
            };
            let mut words = Vec::new();
            for path in self.listed {
                let package = path.split('.').next().unwrap_or_default();
                let word = path.rsplit('.').next().unwrap_or_default();
                if !words.contains(&word) && is_in_reach(package, word) {
                    words.push(word);
                }
            }
            words.retain(|word| source.has_word(word));
            words
        })
    }

    /// The definitions that are passed to a compiler: `script(f)` or `njit(cache=True)(f)`.
    fn find_passed(&self) -> FxHashSet<StatementId> {
        let source = self.resolver.source;
        let mut words = self.compiler_words().to_vec();
        let (mut found, mut seen) = (FxHashSet::default(), FxHashSet::default());
        while let Some(word) = words.pop() {
            if !seen.insert(word) {
                continue;
            }
            for name in self.resolver.callees_naming(source, word) {
                if !self.may_be_compiler(name) {
                    continue;
                }
                for call in std::iter::successors(name.called_by(), |call| call.called_by()) {
                    let first =
                        call.as_call().and_then(|(_, arguments)| arguments.first().copied());
                    found.extend(
                        first.into_iter().flat_map(|argument| self.definitions_behind(argument)),
                    );
                    let configured =
                        call.user().and_then(Node::as_assignment).map(|(target, _)| target);
                    words.extend(configured.filter(|target| target.is(Kind::Name)).map(Node::text));
                }
            }
        }
        found
    }

    /// The functions or classes that `f`, `Model()` or `self.f` may refer to.
    fn definitions_behind(&self, node: Node<'a>) -> Vec<StatementId> {
        let (source, scopes) = (self.resolver.source, &self.resolver.scopes);
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![node], FxHashSet::default());
        while let Some(node) = pending.pop() {
            let node = node.argument_value().bare();
            let node = node.as_call().map_or(node, |(function, _)| function);
            if let Some((_, method)) = node.as_attribute() {
                let mentions = source.mentions(method, source.all());
                let statements = mentions.into_iter().map(|mention| mention.statement);
                found.extend(statements.filter(|&id| {
                    source[id].kind == StatementKind::Def && source.defined_name(id) == Some(method)
                }));
            }
            if !node.is(Kind::Name) || !seen.insert(scopes.variable(node)) {
                continue;
            }
            for statement in
                scopes.writes(&scopes.variable(node)).iter().filter_map(|write| write.parent())
            {
                if matches!(statement.kind(), Kind::Def | Kind::Class) {
                    found.push(statement.statement());
                }
                pending.extend(statement.assigned_value());
            }
        }
        found
    }
}
