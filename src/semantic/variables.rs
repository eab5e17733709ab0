//! Scopes: which variable a name refers to, and where else that variable appears.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::{Module, flow, liveness};
use crate::syntax::{Access, Flags, Kind, Mention, Node, StatementId, StatementKind};

/// A `def` or `class`, or `None` for the module.
pub type Scope = Option<StatementId>;

/// Where a variable lives. Builtins live in the module, with no writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home<'a> {
    Scope(Scope),
    /// A lambda or a comprehension.
    Expression(Node<'a>),
}

/// What the statements of one function or class make of a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Declaration {
    Local,
    Global,
    /// Belongs to an enclosing scope, by `nonlocal` or by never being bound.
    Outer,
}

pub struct Variable<'a> {
    pub home: Home<'a>,
    /// After mangling.
    pub name: String,
    writes: OnceCell<Vec<Node<'a>>>,
    occurrences: OnceCell<Vec<Node<'a>>>,
    pub(super) placed_writes: OnceCell<flow::PlacedWrites<'a>>,
    pub(super) liveness: OnceCell<liveness::Liveness<'a>>,
}

impl PartialEq for Variable<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'a> Module<'a> {
    /// The variable that a `Name` node refers to.
    pub fn variable(&self, name: Node<'a>) -> Rc<Variable<'a>> {
        self.lookup(name.text(), name)
    }

    /// The variable that `spelling` would refer to if it stood at `place`.
    pub fn lookup(&self, spelling: &str, place: Node<'a>) -> Rc<Variable<'a>> {
        let name = self.mangle(spelling, self.source[place.statement()].scope);
        let mut sees_class = true;
        for inner in inner_scopes(place) {
            if self.binds(inner, &name) {
                return self.intern(Home::Expression(inner), &name);
            }
            sees_class = false;
        }
        let (root, mut scope) = (place.root(), self.scope_of(place));
        if has_type_parameter(root, &name) {
            return self.intern(Home::Scope(Some(root.statement())), &name);
        }
        while let Some(id) = scope {
            let declaration = if sees_class || self.source[id].kind == StatementKind::Def {
                self.declaration(id, &name)
            } else if self.source.parse(id).is_some_and(|class| has_type_parameter(class, &name)) {
                Declaration::Local
            } else {
                Declaration::Outer
            };
            match declaration {
                Declaration::Local => break,
                Declaration::Global => scope = None,
                Declaration::Outer => scope = self.source[id].scope,
            }
            sees_class = false;
        }
        self.intern(Home::Scope(scope), &name)
    }

    fn intern(&self, home: Home<'a>, name: &str) -> Rc<Variable<'a>> {
        self.variables.get((home, name.to_owned()), || {
            Rc::new(Variable {
                home,
                name: name.to_owned(),
                writes: OnceCell::new(),
                occurrences: OnceCell::new(),
                placed_writes: OnceCell::new(),
                liveness: OnceCell::new(),
            })
        })
    }

    /// The function, class or module whose code runs `node`. A parameter is its function's.
    pub fn scope_of(&self, node: Node) -> Scope {
        let statement = node.statement();
        let is_parameter =
            node.access() == Access::Parameter && inner_scopes(node).next().is_none();
        if is_parameter { Some(statement) } else { self.source[statement].scope }
    }

    pub fn is_class(&self, scope: Scope) -> bool {
        scope.is_some_and(|id| self.source[id].kind == StatementKind::Class)
    }

    /// What the compiler makes of `name` in `scope`: `__x` becomes `_C__x` inside `class C`.
    pub fn mangle<'n>(&self, name: &'n str, scope: Scope) -> Cow<'n, str> {
        if !name.starts_with("__") || name.ends_with("__") {
            return name.into();
        }
        let class = std::iter::successors(scope, |&id| self.source[id].scope)
            .find(|&id| self.is_class(Some(id)));
        match class.and_then(|id| self.defined_name(id)).map(|class| class.trim_start_matches('_'))
        {
            None | Some("") => name.into(),
            Some(class) => format!("_{class}{name}").into(),
        }
    }

    /// The name in a `def` or `class` header.
    pub fn defined_name(&self, header: StatementId) -> Option<&'a str> {
        Some(self.source.parse(header)?.child(0)?.text())
    }

    /// Whether a lambda or comprehension has its own variable called `name`.
    fn binds(&self, inner: Node<'a>, name: &str) -> bool {
        let statement = &self.source[inner.statement()];
        let is_it = |node: Node<'a>| {
            node.is(Kind::Name)
                && node.access().writes()
                && self.mangle(node.text(), statement.scope) == name
        };
        let is_own = |node: Node<'a>| is_it(node) && inner_scopes(node).next() == Some(inner);
        if inner.is_comprehension() {
            let targets = inner
                .children()
                .filter(|clause| clause.is(Kind::ForClause))
                .filter_map(|clause| clause.child(0));
            targets.flat_map(Node::subtree).any(is_own)
        } else if statement.flags.contains(Flags::WALRUS) {
            inner.subtree().any(is_own)
        } else {
            let body = inner.last_child();
            inner
                .children()
                .filter(|&child| Some(child) != body)
                .flat_map(Node::subtree)
                .any(is_own)
        }
    }

    fn declaration(&self, scope: StatementId, name: &str) -> Declaration {
        self.declarations.get((scope, name.to_owned()), || {
            let is_it = |node: &Node<'a>| self.mangle(node.text(), Some(scope)) == name;
            let mentions = self.mentions_of(name, Some(scope));
            let mut own = mentions.into_iter().filter(|&mention| {
                mention.statement == scope
                    || (self.source[mention.statement].scope == Some(scope)
                        && self.source.may_bind(mention))
            });
            // A `global` or `nonlocal` must come first, so the first binding decides.
            let decided = own.find_map(|mention| {
                let node = self.source.node_at(mention, Kind::Name).filter(is_it)?;
                match self.source[mention.statement].kind {
                    StatementKind::Global => Some(Declaration::Global),
                    StatementKind::Nonlocal => Some(Declaration::Outer),
                    _ if node.access() == Access::Read || inner_scopes(node).next().is_some() => {
                        None
                    }
                    _ => (self.scope_of(node) == Some(scope)).then_some(Declaration::Local),
                }
            });
            decided.unwrap_or(Declaration::Outer)
        })
    }

    /// The words in a scope and its header that may mangle to `name`.
    fn mentions_of(&self, name: &str, scope: Scope) -> Vec<Mention> {
        let within = scope.map_or(self.source.all(), |id| id..self.source[id].end);
        let mut mentions = self.source.mentions(name, within.clone());
        if name.starts_with('_') && !name.ends_with("__") {
            for at in (2..name.len()).filter(|&at| name.as_bytes()[at..].starts_with(b"__")) {
                mentions.extend(self.source.mentions(&name[at..], within.clone()));
            }
            mentions.sort_by_key(|mention| mention.offset);
        }
        mentions
    }

    fn names_of(
        &self,
        variable: &Variable<'a>,
        narrow: impl FnOnce(&mut Vec<Mention>, Scope),
    ) -> Vec<Node<'a>> {
        let names: Vec<_> = match variable.home {
            Home::Expression(inner) => inner
                .subtree()
                .filter(|node| node.is(Kind::Name) && variable.name.ends_with(node.text()))
                .collect(),
            Home::Scope(scope) => {
                let mut mentions = self.mentions_of(&variable.name, scope);
                narrow(&mut mentions, scope);
                mentions
                    .into_iter()
                    .filter_map(|mention| self.source.node_at(mention, Kind::Name))
                    .collect()
            }
        };
        names.into_iter().filter(|&name| self.may_refer_to(name, variable)).collect()
    }

    /// A class body reads the global wherever its own variable of that name is not bound yet.
    fn may_refer_to(&self, name: Node<'a>, variable: &Variable<'a>) -> bool {
        let own = self.variable(name);
        let falls_through =
            matches!(own.home, Home::Scope(scope) if self.is_class(scope)) && name.access().reads();
        *own == *variable
            || (falls_through && variable.home == Home::Scope(None) && own.name == variable.name)
    }

    /// Every node that binds or deletes the variable, in order, those in nested scopes included.
    pub fn writes<'v>(&self, variable: &'v Variable<'a>) -> &'v [Node<'a>] {
        variable.writes.get_or_init(|| {
            let mut names = self.names_of(variable, |mentions, scope| {
                let is_declaration = |mention: &Mention| {
                    matches!(
                        self.source[mention.statement].kind,
                        StatementKind::Global | StatementKind::Nonlocal
                    )
                };
                let is_shared = mentions.iter().any(is_declaration);
                mentions.retain(|&mention| {
                    let may_be_ours = is_shared || self.source[mention.statement].scope == scope;
                    Some(mention.statement) == scope
                        || (may_be_ours && self.source.may_bind(mention))
                });
            });
            names.retain(|&name| name.access().writes() && *self.variable(name) == *variable);
            names
        })
    }

    /// Every node that names the variable, in order.
    pub fn occurrences<'v>(&self, variable: &'v Variable<'a>) -> &'v [Node<'a>] {
        variable.occurrences.get_or_init(|| self.names_of(variable, |_, _| {}))
    }
}

fn has_type_parameter(header: Node, name: &str) -> bool {
    let parameters = header.child(1).filter(|child| child.is(Kind::TypeParameters));
    parameters
        .into_iter()
        .flat_map(Node::parameters)
        .any(|parameter| parameter.child(0).is_some_and(|own| own.text() == name))
}

/// The lambdas and comprehensions whose scope `node` is in, innermost first.
pub(super) fn inner_scopes(node: Node) -> impl Iterator<Item = Node> {
    // A walrus binds outside the comprehensions around it.
    let mut skips_comprehensions = node.access() == Access::MaybeWrite;
    let mut is_parameter = node.access() == Access::Parameter;
    node.ancestors().filter(move |outer| match outer.kind() {
        Kind::Lambda => {
            let is_inside = std::mem::take(&mut is_parameter)
                || outer.last_child().is_some_and(|body| body.holds(node));
            skips_comprehensions &= !is_inside;
            is_inside
        }
        _ => {
            outer.is_comprehension()
                && !skips_comprehensions
                && !outer.first_iterable().is_some_and(|first| first.holds(node))
        }
    })
}
