//! Code that reaches variables by name at run time: `locals()`, `globals()`, `eval` and the like.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Answer;
use super::QualifiedName;
use super::memo::{Memo, SharedMemo};
use super::resolver::Resolver;
use super::scopes::{Scope, Variable};
use super::store::FileId;
use super::summary::uses_of;
use crate::syntax::{Flags, Kind, Node, Source, StatementId};

const REFLECTIVE_BUILTINS: [&str; 6] = ["locals", "vars", "dir", "globals", "eval", "exec"];

#[derive(Default)]
struct FileReflection {
    /// The scopes whose variables may be listed or read by name.
    read: FxHashSet<Scope>,
    globals_may_be_listed: bool,
    /// Not only those of some type, so that even a new module would show.
    all_globals_may_be_listed: bool,
    globals_may_be_written: bool,
}

/// What a use of a builtin lets code do with variables.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Locals,
    Globals,
    Evaluates,
    Executes,
}

/// By file: whether it may write its own globals.
pub(super) type Shared = SharedMemo<FileId, bool>;

pub struct Reflection<'a> {
    shared: &'a Shared,
    pub(super) resolver: Rc<Resolver<'a>>,
    files: Memo<&'a Source, Rc<FileReflection>>,
    folded_names: Memo<&'a Source, bool>,
}

impl<'a> Reflection<'a> {
    pub(super) fn new(resolver: Rc<Resolver<'a>>, shared: &'a Shared) -> Self {
        Self { shared, resolver, files: Memo::default(), folded_names: Memo::default() }
    }

    /// Whether `node` names a builtin that sees the local variables of the scope that calls it.
    pub fn sees_locals(&self, node: Node<'a>) -> bool {
        let is_reflective =
            self.file(node.source()).read.contains(&node.source()[node.statement()].scope());
        is_reflective && self.reach(node).is_some_and(|reach| reach != Reach::Globals)
    }

    /// Whether code may list or read the variables of `scope` without naming them in the source.
    pub fn is_read_by_name(&self, scope: Scope) -> Answer {
        self.is_read_by_name_in(self.resolver.source, scope)
    }

    pub(super) fn is_read_by_name_in(&self, source: &'a Source, scope: Scope) -> Answer {
        Answer::no_if(!self.file(source).read.contains(&scope) && !self.has_folded_names(source))
    }

    /// Like [`Self::is_read_by_name`], for a function and all that is nested in it.
    pub fn is_read_by_name_within(&self, function: StatementId) -> Answer {
        let source = self.resolver.source;
        let mut headers = source.statements_of(function).filter(|&id| source[id].kind.is_header());
        Answer::no_if(headers.all(|id| self.is_read_by_name(Some(id)) == Answer::No))
    }

    /// Whether the module runs through its own globals, and so would notice a new one.
    pub fn lists_globals(&self) -> Answer {
        Answer::no_if(!self.file(self.resolver.source).globals_may_be_listed)
    }

    /// Whether it would even notice a new module, as `[name for name in dir()]` does.
    pub fn lists_all_globals(&self) -> Answer {
        Answer::no_if(!self.file(self.resolver.source).all_globals_may_be_listed)
    }

    /// Whether `__all__` may list a global.
    pub fn is_exported(&self, name: &str) -> bool {
        self.resolver.exports(self.resolver.source).lists(name)
    }

    /// Whether the variable's own file may give it a value by a write that is not in the source.
    pub(super) fn may_be_written_unseen(&self, variable: &Variable<'a>) -> bool {
        let source = variable.source;
        self.has_folded_names(source) || (variable.is_global() && self.may_write_globals(source))
    }

    fn may_write_globals(&self, source: &'a Source) -> bool {
        let find = || self.file(source).globals_may_be_written;
        match self.resolver.stored_file(source) {
            Some(file) => self.shared.get(file.id, find),
            None => find(),
        }
    }

    /// Python folds some spellings of a name together (NFKC), and we do not.
    fn has_folded_names(&self, source: &'a Source) -> bool {
        self.folded_names.get(source, || {
            if source.has_only_ascii_code() {
                return false;
            }
            let unusual =
                source.all().filter(|&id| source[id].flags.contains(Flags::NON_ASCII_CODE));
            let mut nodes = unusual.filter_map(|id| source.parse(id)).flat_map(Node::subtree);
            nodes.any(|node| node.is(Kind::Name) && !unicode_normalization::is_nfkc(node.text()))
        })
    }

    fn file(&self, source: &'a Source) -> Rc<FileReflection> {
        self.files.get(source, || {
            let mut found = FileReflection::default();
            for node in self.suspects(source) {
                if let Some(reach) = self.reach(node) {
                    found.note(reach, node);
                }
            }
            // IPython's shell can run any magic, and holds the globals.
            let is_used = |name: &Node| {
                name.called_by()
                    .and_then(Node::user)
                    .is_some_and(|user| user.is(Kind::Attribute) || user.assigned_value().is_some())
            };
            for name in uses_of(source, "get_ipython").into_iter().filter(is_used) {
                found.note(Reach::Executes, name);
            }
            Rc::new(found)
        })
    }

    fn suspects(&self, source: &'a Source) -> Vec<Node<'a>> {
        let mut uses: Vec<_> =
            REFLECTIVE_BUILTINS.iter().flat_map(|word| uses_of(source, word)).collect();
        // Only through the `builtins` module can one of these follow a dot.
        if uses.iter().any(|node| node.is(Kind::Attribute)) && !source.has_word("builtins") {
            uses.retain(|node| node.is(Kind::Name));
        }
        uses
    }

    fn reach(&self, node: Node<'a>) -> Option<Reach> {
        if !matches!(node.kind(), Kind::Name | Kind::Attribute) || !node.access().reads() {
            return None;
        }
        let meanings = self.resolver.meanings(node);
        let builtin = meanings.library_names().find_map(QualifiedName::as_builtin)?;
        // A builtin that is passed on, as in `map(eval, lines)`, may be called with anything.
        let arguments = node.called_by().and_then(Node::as_call).map(|(_, arguments)| arguments);
        let has_arguments = arguments.as_ref().is_some_and(|arguments| {
            arguments.first().is_some_and(|first| !first.is(Kind::Starred))
        });
        let namespace = arguments.as_ref().and_then(|arguments| arguments.get(1));
        let has_namespace = namespace.is_some_and(|&namespace| self.is_a_dict(namespace));
        match builtin {
            "locals" => Some(Reach::Locals),
            "vars" | "dir" if !has_arguments => Some(Reach::Locals),
            "globals" => Some(Reach::Globals),
            "eval" if !has_namespace => Some(Reach::Evaluates),
            "exec" if !has_namespace => Some(Reach::Executes),
            _ => None,
        }
    }

    /// With `None` for a namespace, `eval(code, namespace)` uses ours.
    fn is_a_dict(&self, namespace: Node<'a>) -> bool {
        let is_made_here = |value: Node<'a>| {
            let value = value.bare();
            let is_dict_builtin = |(function, _): (Node<'a>, _)| {
                let meanings = self.resolver.meanings(function);
                let builtin = meanings.only().and_then(|only| only.as_library()?.as_builtin());
                matches!(builtin, Some("dict" | "globals" | "locals" | "vars"))
            };
            matches!(value.kind(), Kind::Dict | Kind::DictComprehension)
                || matches!(value.as_attribute(), Some((_, "__dict__")))
                || value.as_call().is_some_and(is_dict_builtin)
        };
        let namespace = namespace.bare();
        if !namespace.is(Kind::Name) {
            return is_made_here(namespace);
        }
        let variable = self.resolver.scopes.variable(namespace);
        let writes = self.resolver.scopes.writes(&variable);
        let assigns_dict = |write: &Node<'a>| {
            write
                .parent()
                .and_then(Node::as_assignment)
                .is_some_and(|(_, value)| is_made_here(value))
        };
        !writes.is_empty() && writes.iter().all(assigns_dict)
    }
}

impl FileReflection {
    fn note(&mut self, reach: Reach, builtin: Node) {
        let scope = builtin.source()[builtin.statement()].scope();
        if reach != Reach::Globals {
            self.read.insert(scope);
        }
        match reach {
            Reach::Locals if scope.is_some() => return,
            Reach::Locals | Reach::Globals => {
                let usage = NamespaceUse::of(builtin);
                self.globals_may_be_listed |= usage != NamespaceUse::LooksUp;
                self.all_globals_may_be_listed |=
                    matches!(usage, NamespaceUse::Lists | NamespaceUse::Anything)
                        && !picks_by_type(builtin);
                self.globals_may_be_written |=
                    matches!(usage, NamespaceUse::Writes | NamespaceUse::Anything);
            }
            Reach::Evaluates => {}
            Reach::Executes => self.globals_may_be_written = true,
        }
        self.read.insert(None);
    }
}

/// What is done with the mapping that a call such as `globals()` returns.
#[derive(Clone, Copy, PartialEq)]
enum NamespaceUse {
    LooksUp,
    Lists,
    Writes,
    Anything,
}

impl NamespaceUse {
    fn of(function: Node) -> Self {
        let Some(user) = function.called_by().and_then(Node::user) else {
            return Self::Anything;
        };
        match (user.kind(), user.as_attribute()) {
            (Kind::Subscript, _) if !user.access().writes() => Self::LooksUp,
            (Kind::Comparison | Kind::Binary, _) | (_, Some((_, "get"))) => Self::LooksUp,
            (Kind::DoubleStarred | Kind::For | Kind::ForClause, _) => Self::Lists,
            (_, Some((_, "keys" | "items" | "values" | "copy"))) => Self::Lists,
            (Kind::Subscript, _) | (_, Some((_, "update" | "setdefault" | "pop"))) => Self::Writes,
            _ => Self::Anything,
        }
    }
}

/// `[value for value in globals().values() if isinstance(value, type)]`, or the same as a loop.
fn picks_by_type(namespace: Node) -> bool {
    let source = namespace.source();
    let statements = source.statements_of(namespace.statement()).filter_map(|id| source.parse(id));
    let words: Vec<_> = statements.flat_map(Node::subtree).filter_map(Node::last_word).collect();
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    has_any(&["isinstance", "issubclass", "callable", "isclass", "isfunction"])
        && !has_any(&["ModuleType", "ismodule"])
}
