//! Which variable a name refers to, and where else that variable appears.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use super::memo::Memo;
use crate::syntax::{Access, Flags, Kind, Mention, Node, Source, StatementId, StatementKind};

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
enum Declaration {
    Local,
    Global,
    /// Belongs to an enclosing scope, by `nonlocal` or by never being bound.
    Outer,
}

pub struct Variable<'a> {
    pub source: &'a Source,
    pub home: Home<'a>,
    /// After mangling.
    pub name: String,
    /// Its name in the text of its scope. Not all of these are the variable.
    mentions: OnceCell<Vec<Mention>>,
    /// Whether its function or class really has a variable of this name.
    declaration: OnceCell<Declaration>,
    writes: OnceCell<Vec<Node<'a>>>,
    occurrences: OnceCell<Vec<Node<'a>>>,
}

impl Variable<'_> {
    pub fn is_global(&self) -> bool {
        self.home == Home::Scope(None)
    }

    pub fn is_in_class_body(&self) -> bool {
        matches!(self.home, Home::Scope(scope) if self.source.is_class(scope))
    }

    /// Whether it belongs to the scope that `statement` is in.
    pub fn is_local_to(&self, statement: StatementId) -> bool {
        self.home == Home::Scope(self.source[statement].scope())
    }

    /// Judged by the statement's text, without parsing.
    pub(super) fn may_appear_in(&self, statement: StatementId) -> bool {
        let Home::Scope(scope) = self.home else { return true };
        self.mentions(scope).binary_search_by_key(&statement, |mention| mention.statement).is_ok()
    }

    fn mentions(&self, scope: Scope) -> &[Mention] {
        self.mentions.get_or_init(|| {
            let source = self.source;
            let statements = scope.map_or(source.all(), |id| source.statements_of(id));
            mentions_of(&self.name, |word| source.mentions(word, statements.clone()))
        })
    }

    /// Names this variable in a table. Each variable is made once, and never moves.
    pub(super) fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl PartialEq for Variable<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Variable<'_> {}

impl Hash for Variable<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

#[derive(Default)]
pub struct Scopes<'a> {
    referents: Memo<Node<'a>, Rc<Variable<'a>>>,
    variables: Memo<(&'a Source, Home<'a>, Cow<'a, str>), Rc<Variable<'a>>>,
}

impl<'a> Scopes<'a> {
    /// The variable that a `Name` node refers to.
    pub fn variable(&self, name: Node<'a>) -> Rc<Variable<'a>> {
        self.referents.get(name, || self.find(name.text().into(), name))
    }

    /// The variable that `spelling` would refer to if it stood at `place`.
    pub fn lookup(&self, spelling: &str, place: Node<'a>) -> Rc<Variable<'a>> {
        self.find(spelling.to_owned().into(), place)
    }

    /// The variable called `name` in the body of a class, or in a module.
    pub fn member(&self, source: &'a Source, scope: Scope, name: &str) -> Rc<Variable<'a>> {
        self.intern(source, Home::Scope(scope), name.to_owned().into())
    }

    fn find(&self, spelling: Cow<'a, str>, place: Node<'a>) -> Rc<Variable<'a>> {
        let source = place.source();
        let name = match source.mangle(&spelling, source[place.statement()].scope()) {
            Cow::Owned(mangled) => mangled.into(),
            Cow::Borrowed(_) => spelling,
        };
        let home = self.home_of(&name, place);
        self.intern(source, home, name)
    }

    fn home_of(&self, name: &Cow<'a, str>, place: Node<'a>) -> Home<'a> {
        // A class's variables are seen only by the code directly in its body.
        let mut sees_class = true;
        for inner in place.inner_scopes() {
            if binds(inner, name) {
                return Home::Expression(inner);
            }
            sees_class = false;
        }
        if has_type_parameter(place.root(), name) {
            return Home::Scope(Some(place.statement()));
        }
        let source = place.source();
        let mut scope = scope_of(place);
        while let Some(id) = scope {
            let declaration = if sees_class || source[id].kind == StatementKind::Def {
                let own = self.intern(source, Home::Scope(scope), name.clone());
                *own.declaration.get_or_init(|| declaration(&own, id))
            } else if source.parse(id).is_some_and(|class| has_type_parameter(class, name)) {
                Declaration::Local
            } else {
                Declaration::Outer
            };
            match declaration {
                Declaration::Local => break,
                Declaration::Global => scope = None,
                Declaration::Outer => scope = source[id].scope(),
            }
            sees_class = false;
        }
        Home::Scope(scope)
    }

    fn intern(&self, source: &'a Source, home: Home<'a>, name: Cow<'a, str>) -> Rc<Variable<'a>> {
        self.variables.get((source, home, name.clone()), || {
            let (mentions, declaration, writes, occurrences) = Default::default();
            let name = name.into_owned();
            Rc::new(Variable { source, home, name, mentions, declaration, writes, occurrences })
        })
    }

    /// The function, class or module whose code runs `node`. A parameter is its function's.
    pub fn scope_of(&self, node: Node) -> Scope {
        scope_of(node)
    }

    pub fn is_parameter(&self, variable: &Variable<'a>) -> bool {
        self.writes(variable).iter().any(|write| write.access() == Access::Parameter)
    }

    /// Every node that binds or deletes the variable, in order, those in nested scopes included.
    pub fn writes<'v>(&self, variable: &'v Variable<'a>) -> &'v [Node<'a>] {
        variable.writes.get_or_init(|| {
            let source = variable.source;
            let mut names = match variable.home {
                Home::Expression(inner) => names_in(inner, variable),
                Home::Scope(None) => {
                    let find = |word: &str| source.global_bindings(word);
                    names_at(source, &mentions_of(&variable.name, find)).collect()
                }
                Home::Scope(scope) => names_at(source, possible_writes(variable, scope)).collect(),
            };
            names.retain(|&name| name.access().writes() && *self.variable(name) == *variable);
            names
        })
    }

    /// Every node that names the variable, in order.
    pub fn occurrences<'v>(&self, variable: &'v Variable<'a>) -> &'v [Node<'a>] {
        variable.occurrences.get_or_init(|| {
            let source = variable.source;
            let mut names = match variable.home {
                Home::Expression(inner) => names_in(inner, variable),
                Home::Scope(scope) => names_at(source, variable.mentions(scope)).collect(),
            };
            names.retain(|&name| self.may_refer_to(name, variable));
            names
        })
    }

    /// The occurrences of a variable in a range of statements.
    pub fn occurrences_in<'v>(
        &self,
        variable: &'v Variable<'a>,
        statements: Range<StatementId>,
    ) -> &'v [Node<'a>] {
        within(self.occurrences(variable), statements)
    }

    /// A class body reads the global wherever its own variable of that name is not bound yet.
    fn may_refer_to(&self, name: Node<'a>, variable: &Variable<'a>) -> bool {
        let own = self.variable(name);
        if *own == *variable {
            return true;
        }
        let falls_through = own.is_in_class_body() && name.access().reads();
        falls_through && variable.is_global() && own.name == variable.name
    }

    /// Whether a class body may read its variable before binding it, and so get the global:
    ///
    /// ```python
    /// class Config:
    ///     loader = loader
    /// ```
    pub fn may_fall_through(&self, variable: &Variable<'a>) -> bool {
        if !variable.is_in_class_body() {
            return false;
        }
        let is_bound_at = |read: Node<'a>| {
            self.writes(variable).iter().any(|&write| self.has_run_before(write, read))
        };
        let mut reads = self.occurrences(variable).iter().filter(|name| name.access().reads());
        !reads.all(|&read| is_bound_at(read))
    }

    /// Whether the statement that binds `write` is certain to have run when `place` runs.
    pub fn has_run_before(&self, write: Node<'a>, place: Node<'a>) -> bool {
        let source = write.source();
        let (binding, site) = (write.statement(), place.statement());
        binding < site && source[binding].parent().is_none_or(|block| site < source[block].end())
    }
}

/// Those of the sorted `names` that are in a range of statements.
pub(super) fn within<'v, 'a>(
    names: &'v [Node<'a>],
    statements: Range<StatementId>,
) -> &'v [Node<'a>] {
    let before = |limit: StatementId| names.partition_point(|name| name.statement() < limit);
    &names[before(statements.start)..before(statements.end)]
}

pub(super) fn scope_of(node: Node) -> Scope {
    let is_parameter = node.access() == Access::Parameter && node.inner_scopes().next().is_none();
    if is_parameter { Some(node.statement()) } else { node.source()[node.statement()].scope() }
}

/// Whether a lambda or comprehension has its own variable called `name`.
fn binds(inner: Node, name: &str) -> bool {
    let source = inner.source();
    let statement = &source[inner.statement()];
    let is_own = |node: Node| {
        node.is(Kind::Name)
            && node.access().writes()
            && source.mangle(node.text(), statement.scope()) == name
            && node.inner_scopes().next() == Some(inner)
    };
    if inner.is_comprehension() {
        let clauses = inner.children().filter_map(Node::as_iteration);
        return clauses.flat_map(|clause| clause.target.subtree()).any(is_own);
    }
    // Only a walrus binds in the body of a lambda.
    if statement.flags.contains(Flags::WALRUS) {
        return inner.subtree().any(is_own);
    }
    let parameters = inner.children().filter(|&child| Some(child) != inner.lambda_body());
    parameters.flat_map(Node::subtree).any(is_own)
}

fn declaration(variable: &Variable, scope: StatementId) -> Declaration {
    let (source, name) = (variable.source, variable.name.as_str());
    for &mention in variable.mentions(Some(scope)) {
        let is_in_body = source[mention.statement].scope() == Some(scope);
        if mention.statement != scope && !(is_in_body && source.may_bind(mention)) {
            continue;
        }
        let Some(node) = source.node_at(mention, Kind::Name) else { continue };
        if source.mangle(node.text(), Some(scope)) != name {
            continue;
        }
        // A `global` or `nonlocal` must come first, so the first binding decides.
        match source[mention.statement].kind {
            StatementKind::Global => return Declaration::Global,
            StatementKind::Nonlocal => return Declaration::Outer,
            _ => {}
        }
        let binds_here = node.access() != Access::Read && node.inner_scopes().next().is_none();
        if binds_here && scope_of(node) == Some(scope) {
            return Declaration::Local;
        }
    }
    Declaration::Outer
}

/// What `find` gives for each word that may mangle to `name`.
fn mentions_of(name: &str, find: impl Fn(&str) -> Vec<Mention>) -> Vec<Mention> {
    let mut mentions = find(name);
    if name.starts_with('_') && !name.ends_with("__") {
        // `_C__x` may be written `__x`.
        for at in (2..name.len()).filter(|&at| name.as_bytes()[at..].starts_with(b"__")) {
            mentions.extend(find(&name[at..]));
        }
        mentions.sort_by_key(|mention| mention.offset);
    }
    mentions
}

/// Nested scopes can write a variable only through `nonlocal`.
fn possible_writes<'v>(variable: &'v Variable, scope: Scope) -> impl Iterator<Item = &'v Mention> {
    let (source, mentions) = (variable.source, variable.mentions(scope));
    let is_shared =
        mentions.iter().any(|mention| source[mention.statement].kind == StatementKind::Nonlocal);
    mentions.iter().filter(move |&&mention| {
        let may_be_ours = is_shared || source[mention.statement].scope() == scope;
        Some(mention.statement) == scope || (may_be_ours && source.may_bind(mention))
    })
}

fn names_at<'m>(
    source: &Source,
    mentions: impl IntoIterator<Item = &'m Mention>,
) -> impl Iterator<Item = Node<'_>> {
    mentions.into_iter().filter_map(|&mention| source.node_at(mention, Kind::Name))
}

fn names_in<'a>(inner: Node<'a>, variable: &Variable) -> Vec<Node<'a>> {
    let may_be_it = |node: &Node| node.is(Kind::Name) && variable.name.ends_with(node.text());
    inner.subtree().filter(may_be_it).collect()
}

fn has_type_parameter(header: Node, name: &str) -> bool {
    header.type_parameters().filter_map(Node::bound_name).any(|own| own.text() == name)
}
