//! What limits the place of a new import: functions that run without their file, and `sys.path`.

use std::cell::OnceCell;
use std::rc::Rc;

use super::library::is_standard;
use super::memo::Memo;
use super::names::Names;
use super::scopes::{Home, Scope};
use super::store::Whereabouts;
use super::summary::{Summary, uses_of};
use crate::syntax::{Access, Kind, Node, StatementId, StatementKind};

pub struct Importing<'a> {
    names: Rc<Names<'a>>,
    self_contained: Memo<StatementId, bool>,
    is_marimo_notebook: OnceCell<bool>,
    path_set_ups: OnceCell<Vec<StatementId>>,
}

impl<'a> Importing<'a> {
    pub(super) fn new(names: Rc<Names<'a>>) -> Self {
        Self {
            names,
            self_contained: Memo::default(),
            is_marimo_notebook: OnceCell::new(),
            path_set_ups: OnceCell::new(),
        }
    }

    /// Whether a function has imports of its own, and reads no variable from around it. Its source
    /// may then be run somewhere else, as that of a Kubeflow component is.
    pub fn is_self_contained(&self, header: StatementId) -> bool {
        let source = self.names.resolver.source;
        if source[header].kind != StatementKind::Def {
            return false;
        }
        self.self_contained.get(header, || {
            let mut body = source.inside(Some(header));
            let has_import =
                body.any(|id| source[id].kind.is_import() && source[id].scope() == Some(header));
            has_import && !self.reads_outer_variable(header)
        })
    }

    fn reads_outer_variable(&self, function: StatementId) -> bool {
        let (source, scopes) = (self.names.resolver.source, &self.names.scopes);
        let statements = source.inside(Some(function)).filter_map(|id| source.parse(id));
        let mut names = statements.flat_map(Node::subtree).filter(|node| node.is(Kind::Name));
        names.any(|name| {
            let variable = scopes.variable(name);
            let Home::Scope(home) = variable.home else { return false };
            // A builtin has no writes.
            home < Some(function) && !scopes.writes(&variable).is_empty()
        })
    }

    /// Whether a function is handed to other code, which may ship its source somewhere else.
    pub fn is_handed_over(&self, header: StatementId) -> bool {
        let (source, scopes) = (self.names.resolver.source, &self.names.scopes);
        let is_passed = |name: Node<'a>| {
            let variable = scopes.variable(name);
            scopes.occurrences(&variable).iter().any(|read| read.passed_to().is_some())
        };
        source.decorators(header).next().is_some()
            || source.parse(header).and_then(Node::bound_name).is_some_and(is_passed)
    }

    /// marimo runs the bodies of a file's functions in one namespace, where no two may bind a name.
    pub fn is_marimo_notebook(&self) -> bool {
        let resolver = &self.names.resolver;
        let is_app = |node: Node<'a>| {
            self.names.library(node).is_some_and(|name| name.parts() == ["marimo", "App"])
        };
        *self.is_marimo_notebook.get_or_init(|| {
            resolver.source.has_word("marimo")
                && uses_of(resolver.source, "App").into_iter().any(is_app)
        })
    }

    pub fn is_marimo_cell(&self, header: StatementId) -> bool {
        let statement = &self.names.resolver.source[header];
        statement.kind == StatementKind::Def
            && statement.parent().is_none()
            && self.is_marimo_notebook()
    }

    /// Whether a marimo notebook has a variable called `name` outside the cell `own`, if any.
    pub fn is_in_other_cell(&self, name: &str, own: Scope) -> bool {
        let source = self.names.resolver.source;
        if !own.map_or_else(|| self.is_marimo_notebook(), |header| self.is_marimo_cell(header)) {
            return false;
        }
        let own = own.map_or(0..0, |header| source.statements_of(header));
        source.mentions(name, source.all()).into_iter().any(|mention| {
            !own.contains(&mention.statement) && source.node_at(mention, Kind::Name).is_some()
        })
    }

    /// The statements that may let more modules be imported, in order.
    pub fn path_set_ups(&self) -> &[StatementId] {
        self.path_set_ups.get_or_init(|| {
            let source = self.names.resolver.source;
            let mut paths = self.expressions_for("sys", "path");
            paths.retain(|&path| is_extended(path));
            let calls = self.expressions_for("site", "addsitedir");
            let mut found: Vec<_> =
                paths.iter().chain(&calls).map(|node| node.statement()).collect();
            // `%pip install helpers`
            if source.has_cells() {
                found.extend(source.containing("install").filter(|&id| source.is_magic(id)));
            }
            found.sort_unstable();
            found
        })
    }

    fn expressions_for(&self, module: &str, member: &'static str) -> Vec<Node<'a>> {
        let resolver = &self.names.resolver;
        if !resolver.source.has_word(module) {
            return Vec::new();
        }
        let mut nodes = uses_of(resolver.source, member);
        nodes.extend(
            Summary::of(resolver.source, member).stores().filter(|it| it.is(Kind::Attribute)),
        );
        nodes.retain(|&node| {
            self.names.resolve(node).is_some_and(|it| it.name.parts() == [module, member])
        });
        nodes
    }

    /// Whether a top-level module is a standard one, or is found wherever this file itself is.
    pub fn is_always_importable(&self, name: &str) -> bool {
        let resolver = &self.names.resolver;
        is_standard(name) || resolver.store.is_beside(resolver.own_file(), name)
    }

    /// For a top-level module.
    pub fn whereabouts(&self, name: &str) -> Whereabouts {
        let resolver = &self.names.resolver;
        resolver.store.whereabouts(resolver.own_file(), name)
    }
}

/// Whether this use of a list may add to it. `sys.path = saved` only puts it back.
fn is_extended(list: Node) -> bool {
    let Some(user) = list.user() else { return false };
    if let Some((_, method)) = user.as_attribute() {
        return matches!(method, "append" | "insert" | "extend");
    }
    let is_stored_to =
        list.access().writes() || (user.is(Kind::Subscript) && user.access().writes());
    let value = list.root().assigned_value();
    is_stored_to
        && value
            .is_some_and(|value| list.access() == Access::Update || !value.bare().is(Kind::Name))
}
