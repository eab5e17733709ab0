//! The tree of one statement, stored flat in pre-order, and a handle to walk it with.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::{Source, StatementId, SyntaxError, error, limits};
use crate::text::Span;

/// What a node is. The comments list its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A word that is not a variable: an attribute, a keyword argument, a module path.
    Label,
    Int,
    Float,
    Imaginary,
    Bool,
    None,
    Ellipsis,
    /// Adjacent literals: the expressions of their fields.
    String,
    /// The expression of a `{x=}` field, whose source text is printed.
    ShownField,
    Parenthesized,
    Tuple,
    List,
    Set,
    Dict,
    /// Key, value.
    Pair,
    Starred,
    DoubleStarred,
    /// Object, label.
    Attribute,
    /// Object, indices.
    Subscript,
    Slice,
    /// Function, arguments.
    Call,
    /// Label, value.
    Keyword,
    Unary,
    Not,
    Binary,
    And,
    Or,
    Comparison,
    /// Value, test, alternative.
    Conditional,
    /// Parameters, body.
    Lambda,
    /// Name, value.
    Walrus,
    Await,
    Yield,
    /// Element, clauses; likewise the next three.
    ListComprehension,
    SetComprehension,
    DictComprehension,
    Generator,
    /// Target, iterable.
    ForClause,
    IfClause,

    /// Targets, value.
    Assign,
    /// Target, value.
    AugmentedAssign,
    /// Target, annotation, perhaps a value.
    AnnotatedAssign,
    Annotation,
    /// Target, iterable.
    For,
    /// Context manager, perhaps a target.
    WithItem,
    /// Name, perhaps type parameters, parameters, perhaps an annotation.
    Def,
    /// Name, perhaps type parameters, bases and keywords.
    Class,
    TypeParameters,
    /// Name, perhaps an annotation, perhaps a default. A bare `*` or `/` has none.
    Parameter,
    /// Aliases, after the module's label in a `from` import.
    Import,
    /// Label, the name that it binds. `*` has none.
    Alias,
    /// Any other statement: its expressions and names.
    Statement,
}

/// What a statement does to a name, an attribute or an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// A write that the statement may not reach: a walrus, or a capture in a pattern.
    MaybeWrite,
    /// `x += 1`
    Update,
    Delete,
    Parameter,
    /// `x: int`, `global x` or `nonlocal x`.
    Declare,
}

impl Access {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update | Self::Delete)
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::Declare)
    }
}

struct Entry {
    kind: Kind,
    access: Access,
    start: u32,
    end: u32,
    parent: u32,
    /// The nearest ancestor that is not a binary operation.
    enclosing: u32,
    /// The index after the last descendant.
    after: u32,
}

pub(super) struct Tree {
    statement: StatementId,
    entries: Vec<Entry>,
}

pub(super) struct Builder {
    entries: Vec<Entry>,
    open: SmallVec<[u32; 16]>,
}

impl Builder {
    pub fn new(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), open: SmallVec::new() }
    }

    /// The index that the next node will have.
    pub fn next(&self) -> usize {
        self.entries.len()
    }

    pub fn open(&mut self, kind: Kind, span: Span) -> Result<(), SyntaxError> {
        if self.open.len() > limits::EXPRESSION_DEPTH {
            return too_deep(span.start);
        }
        let parent = self.open.last().copied().unwrap_or(0);
        let operation =
            self.entries.get(parent as usize).filter(|entry| entry.kind == Kind::Binary);
        let enclosing = operation.map_or(parent, |entry| entry.enclosing);
        self.open.push(self.entries.len() as u32);
        let (start, end) = (span.start as u32, span.end as u32);
        self.entries.push(Entry {
            kind,
            access: Access::Read,
            start,
            end,
            parent,
            enclosing,
            after: 0,
        });
        Ok(())
    }

    pub fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.entries[index as usize].after = self.entries.len() as u32;
        }
    }

    pub fn leaf(&mut self, kind: Kind, span: Span, access: Access) -> Result<(), SyntaxError> {
        self.open(kind, span)?;
        self.close();
        let index = self.next() - 1;
        self.entries[index].access = access;
        Ok(())
    }

    /// Marks the finished node at `index`, or what it unpacks into, as a target.
    pub fn mark_target(&mut self, mut index: usize, access: Access) -> Result<(), SyntaxError> {
        let after = self.entries[index].after as usize;
        while index < after {
            let entry = &mut self.entries[index];
            match entry.kind {
                Kind::Tuple | Kind::List | Kind::Parenthesized | Kind::Starred => index += 1,
                Kind::Name | Kind::Attribute | Kind::Subscript => {
                    entry.access = access;
                    index = entry.after as usize;
                }
                _ => return error(entry.start as usize, "cannot parse this assignment target"),
            }
        }
        Ok(())
    }

    pub fn finish(self, statement: StatementId) -> Tree {
        Tree { statement, entries: self.entries }
    }
}

pub(super) fn too_deep<T>(offset: usize) -> Result<T, SyntaxError> {
    error(offset, format!("this expression is nested more than {} deep", limits::EXPRESSION_DEPTH))
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a Source,
    tree: &'a Tree,
    index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key() && self.source == other.source
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<'a> Node<'a> {
    pub(super) fn root_of(source: &'a Source, tree: &'a Tree) -> Self {
        Self { source, tree, index: 0 }
    }

    fn key(self) -> (*const Tree, usize) {
        (self.tree, self.index)
    }

    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn source(self) -> &'a Source {
        self.source
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn access(self) -> Access {
        self.entry().access
    }

    pub fn span(self) -> Span {
        Span::new(self.entry().start as usize, self.entry().end as usize)
    }

    pub fn text(self) -> &'a str {
        &self.source.text()[self.span()]
    }

    pub fn statement(self) -> StatementId {
        self.tree.statement
    }

    pub fn root(self) -> Self {
        self.at(0)
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.entry().parent as usize))
    }

    /// Innermost first. Binary operations are left out, so that a long sum stays cheap.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        let enclosing =
            |node: &Self| (node.index > 0).then(|| node.at(node.entry().enclosing as usize));
        std::iter::successors(enclosing(&self), enclosing)
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let after = self.entry().after as usize;
        let within = move |index: usize| (index < after).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| {
            within(child.entry().after as usize)
        })
    }

    pub fn child(self, position: usize) -> Option<Self> {
        self.children().nth(position)
    }

    pub(super) fn first_child(self) -> Option<Self> {
        self.children().next()
    }

    pub fn last_child(self) -> Option<Self> {
        self.children().last()
    }

    /// This node and all below it, in source order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().after as usize).map(move |index| self.at(index))
    }

    /// Whether `other` is this node or below it.
    pub fn holds(self, other: Self) -> bool {
        self.root() == other.root()
            && (self.index..self.entry().after as usize).contains(&other.index)
    }

    /// The smallest node of this statement that covers `offset`.
    pub(super) fn innermost_at(self, offset: usize) -> Option<Self> {
        let after = self.tree.entries.partition_point(|entry| entry.start as usize <= offset);
        let mut outward =
            std::iter::successors(Some(self.at(after.checked_sub(1)?)), |node| node.parent());
        outward.find(|node| offset < node.span().end)
    }

    /// The node of this statement that has `kind` and starts at `offset`.
    pub(super) fn starting_at(self, offset: usize, kind: Kind) -> Option<Self> {
        let entries = &self.tree.entries;
        let after = entries.partition_point(|entry| entry.start as usize <= offset);
        let same_start =
            (0..after).rev().take_while(|&index| entries[index].start as usize == offset);
        same_start.map(|index| self.at(index)).find(|node| node.is(kind))
    }
}
