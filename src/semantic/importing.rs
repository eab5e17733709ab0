//! What limits the place of a new import: functions that run without their file, and `sys.path`.

use std::cell::OnceCell;
use std::rc::Rc;

use super::memo::Memo;
use super::names::Names;
use super::scopes::Home;
use crate::syntax::{Kind, Node, StatementId, StatementKind};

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

    /// marimo runs the body of each such function in one namespace, where no two may bind a name.
    pub fn is_marimo_cell(&self, header: StatementId) -> bool {
        let source = self.names.resolver.source;
        let is_marimo_app = |node: Node<'a>| {
            self.names.library(node).is_some_and(|name| name.parts() == ["marimo", "App"])
        };
        let makes_an_app = || {
            let resolver = &self.names.resolver;
            source.has_word("marimo")
                && resolver.callees_naming(source, "App").into_iter().any(is_marimo_app)
        };
        source[header].kind == StatementKind::Def
            && source[header].parent().is_none()
            && *self.is_marimo_notebook.get_or_init(makes_an_app)
    }

    /// The statements that may change where imports are looked for, in order.
    pub fn path_set_ups(&self) -> &[StatementId] {
        self.path_set_ups.get_or_init(|| {
            let resolver = &self.names.resolver;
            let mut found = Vec::new();
            for path in [["sys", "path"], ["site", "addsitedir"]] {
                if !resolver.source.has_word(path[0]) {
                    continue;
                }
                for node in resolver.expressions_naming(resolver.source, path[1]) {
                    let resolved = self.names.resolve(node);
                    if resolved.is_some_and(|resolved| resolved.name.parts() == path) {
                        found.push(node.statement());
                    }
                }
            }
            found.sort_unstable();
            found
        })
    }

    /// Whether some `sys.path` would find a module of this name among the project's files.
    pub fn may_be_in_project(&self, top_level_name: &str) -> bool {
        self.names.resolver.project().has_module_called(top_level_name)
    }
}
