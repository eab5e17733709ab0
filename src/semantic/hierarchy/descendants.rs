//! The classes of the project that may derive from a class of the library, or from one another.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Hierarchy;
use crate::semantic::scopes::Scope;
use crate::semantic::summary::{names_given_to, walk_back};
use crate::syntax::{Kind, Node, Source, StatementId, StatementKind};

#[derive(Default)]
pub(super) struct Descendants<'a> {
    pub classes: Vec<Node<'a>>,
    /// Code outside a class that gives one attributes: `Row.total = f`, or a call of `setattr` or `type`.
    pub additions: Vec<Node<'a>>,
    /// A file that may define another cannot be read.
    pub is_incomplete: bool,
}

impl<'a> Hierarchy<'a> {
    /// Whether a subclass of `Path` in the project may have its own `method`.
    pub(in crate::semantic) fn is_overridden_below_path(&self, method: &str) -> bool {
        self.shared.overridden_below_path.get(method.to_owned(), || {
            let found =
                self.descendants(["Path", "PosixPath", "WindowsPath"].map(str::to_owned).into());
            found.is_incomplete || found.classes.iter().any(|&class| self.has_member(class, method))
        })
    }

    /// Whether a subclass of `Logger` or `LoggerAdapter` in the project may log in its own way under
    /// `method`. `None` if there is no such subclass.
    pub(in crate::semantic) fn is_overridden_below_logger(&self, method: &str) -> Option<bool> {
        self.shared.overridden_below_logger.get(method.to_owned(), || {
            let found = self.descendants(["Logger", "LoggerAdapter"].map(str::to_owned).into());
            // `exception` calls `error`.
            let methods = [method, "error", "log", "_log", "makeRecord", "handle", "process"];
            let overrides = |&class: &Node<'a>| methods.iter().any(|it| self.has_member(class, it));
            let is_overridden = found.is_incomplete || found.classes.iter().any(overrides);
            (is_overridden || !found.classes.is_empty()).then_some(is_overridden)
        })
    }

    /// Each class whose methods may run on an instance of `class`: its ancestors, its descendants and
    /// their mixins. `None` if some cannot be seen.
    pub(in crate::semantic) fn relatives(&self, class: Node<'a>) -> Option<Rc<[Node<'a>]>> {
        self.relatives.get(class, || {
            let name = class.bound_name()?.text();
            let is_it = |other: &Node| other.bound_name().is_some_and(|it| it.text() == name);
            let may_descend = |&other: &Node<'a>| self.ancestry(other).classes.iter().any(is_it);
            let found = self.descendants_where(vec![name.to_owned()], &may_descend);
            let ancestries: Vec<_> =
                found.classes.into_iter().chain([class]).map(|it| self.ancestry(it)).collect();
            if found.is_incomplete || ancestries.iter().any(|it| it.has_unseen_base()) {
                return None;
            }
            let classes: FxHashSet<_> = ancestries.iter().flat_map(|it| &it.classes).collect();
            Some(classes.into_iter().copied().collect())
        })
    }

    /// `roots` are the last words of the classes to start from.
    pub(super) fn descendants(&self, roots: Vec<String>) -> Descendants<'a> {
        let is_root = |base: &[&str]| roots.iter().any(|root| base.last() == Some(&root.as_str()));
        // Another class may have the name of one that we have found.
        let may_descend = |&class: &Node<'a>| {
            let ancestry = self.ancestry(class);
            ancestry.has_base(is_root) || ancestry.has_unseen_base()
        };
        self.descendants_where(roots.clone(), &may_descend)
    }

    fn descendants_where(
        &self,
        roots: Vec<String>,
        may_descend: &dyn Fn(&Node<'a>) -> bool,
    ) -> Descendants<'a> {
        let mut found = Descendants::default();
        let searched = self.index.walk(roots, |source, word| {
            walk_back(source, word, |summary| {
                let mut names: Vec<_> = summary.renamed_imports().collect();
                found.additions.extend(summary.attribute_stores());
                for class in summary.subclasses().filter(may_descend) {
                    found.classes.push(class);
                    names.extend(class.bound_name());
                }
                for value in summary.uses_in(|id| may_lead_to_class(source, id)) {
                    names.extend(names_given_to(value));
                    found.additions.extend(type_call_with_base(value).or(setattr_call_on(value)));
                    // Pair = Tuple[int, int]
                    let is_generic =
                        |user: &Node| user.is(Kind::Subscript) && user.object() == Some(value);
                    names.extend(
                        value.user().filter(is_generic).into_iter().flat_map(names_given_to),
                    );
                }
                names
            })
        });
        let store = self.resolver.store;
        // A file with a broken outline defines nothing, since it cannot be run.
        for file in searched.unreadable.iter().map(|&id| &store[id]) {
            if store.is_unknown(file) {
                store.miss(file);
                found.is_incomplete = true;
            }
        }
        found
    }
}

fn type_call_with_base(base: Node) -> Option<Node> {
    let (call, _) = base.user().filter(|bases| bases.is(Kind::Tuple))?.passed_to()?;
    (call.child(0)?.last_word() == Some("type")).then_some(call)
}

fn setattr_call_on(class: Node) -> Option<Node> {
    let (call, 0) = class.passed_to()? else { return None };
    (call.child(0)?.last_word() == Some("setattr")).then_some(call)
}

/// Whether a statement may name a base for a class, or make or change one by a call.
fn may_lead_to_class(source: &Source, id: StatementId) -> bool {
    let is_alias = source[id].may_make_alias() && may_reach_class(source, source[id].scope());
    is_alias || ["type", "setattr"].iter().any(|word| !source.mentions(word, id..id + 1).is_empty())
}

/// A function's variable can only be a base if the function makes a class, or sets a global.
fn may_reach_class(source: &Source, scope: Scope) -> bool {
    use StatementKind::{Class, Def, Global, Nonlocal};
    scope.is_none_or(|id| source[id].kind != Def)
        || source.inside(scope).any(|id| matches!(source[id].kind, Class | Global | Nonlocal))
}
