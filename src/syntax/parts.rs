//! The parts of a node, by name. Each is `None` for a node that has no such part.

use super::{Flags, Kind, Node};

/// `body if test else otherwise`
#[derive(Clone, Copy)]
pub struct Conditional<'a> {
    pub body: Node<'a>,
    pub test: Node<'a>,
    pub otherwise: Node<'a>,
}

/// A `for` statement, or a `for` clause of a comprehension.
#[derive(Clone, Copy)]
pub struct Iteration<'a> {
    pub target: Node<'a>,
    pub iterable: Node<'a>,
    pub is_async: bool,
}

impl<'a> Node<'a> {
    fn child_if(self, position: usize, kinds: &[Kind]) -> Option<Self> {
        if kinds.contains(&self.kind()) { self.child(position) } else { None }
    }

    /// The `x` of `-x`, `not x`, `await x`, `yield x`, `*x` or `**x`.
    pub fn operand(self) -> Option<Self> {
        use Kind::*;
        self.child_if(0, &[Unary, Not, Await, Yield, Starred, DoubleStarred])
    }

    /// The two sides of `and` or `or`.
    pub fn as_boolean(self) -> Option<(Self, Self)> {
        if matches!(self.kind(), Kind::And | Kind::Or) { self.pair() } else { None }
    }

    pub fn as_conditional(self) -> Option<Conditional<'a>> {
        let body = self.child_if(0, &[Kind::Conditional])?;
        Some(Conditional { body, test: self.child(1)?, otherwise: self.child(2)? })
    }

    pub fn as_iteration(self) -> Option<Iteration<'a>> {
        let is_async = match self.kind() {
            Kind::For => self.source()[self.statement()].flags.contains(Flags::ASYNC),
            Kind::ForClause => self.text().starts_with("async"),
            _ => return None,
        };
        let (target, iterable) = self.pair()?;
        Some(Iteration { target, iterable, is_async })
    }

    /// The first expression of a statement such as `if x:`, `return x` or `x`, or of an `if` clause.
    pub fn expression(self) -> Option<Self> {
        self.child_if(0, &[Kind::Statement, Kind::IfClause])
    }

    /// What is before the dot of an attribute, or the bracket of a subscript, without parentheses.
    pub fn object(self) -> Option<Self> {
        self.child_if(0, &[Kind::Attribute, Kind::Subscript]).map(Node::bare)
    }

    /// The words of `a` or `a.b.c`.
    pub fn dotted_words(self) -> Option<Vec<&'a str>> {
        let (mut words, mut node) = (Vec::new(), self);
        while let Some((object, word)) = node.as_attribute() {
            words.push(word);
            node = object.bare();
        }
        words.push(node.text());
        words.reverse();
        node.is(Kind::Name).then_some(words)
    }

    /// The `c` of `a.b.c`, or a name itself.
    pub fn last_word(self) -> Option<&'a str> {
        let node = self.bare();
        match node.as_attribute() {
            Some((_, word)) => Some(word),
            None => node.is(Kind::Name).then(|| node.text()),
        }
    }

    /// Whether this is in a `{x=}` field, which prints its own source text.
    pub fn is_in_shown_field(self) -> bool {
        self.ancestors().any(|outer| outer.is(Kind::ShownField))
    }

    /// The object and the index of a subscript that has one index.
    pub fn as_subscript(self) -> Option<(Self, Self)> {
        if self.is(Kind::Subscript) && self.child(2).is_none() { self.pair() } else { None }
    }

    /// Everything between the brackets of a subscript.
    pub fn indices(self) -> impl Iterator<Item = Self> + Clone {
        let is_subscript = self.is(Kind::Subscript);
        self.children().skip(1).take_while(move |_| is_subscript)
    }

    /// The label and the value of a keyword argument.
    pub fn as_keyword(self) -> Option<(&'a str, Self)> {
        let label = self.child_if(0, &[Kind::Keyword])?;
        Some((label.text(), self.child(1)?))
    }

    /// An argument without its keyword.
    pub fn argument_value(self) -> Self {
        self.as_keyword().map_or(self, |(_, value)| value)
    }

    /// The key and the value of one entry of a dict.
    pub fn as_entry(self) -> Option<(Self, Self)> {
        if self.is(Kind::Pair) { self.pair() } else { None }
    }

    /// What a comprehension makes on each turn.
    pub fn element(self) -> Option<Self> {
        if self.is_comprehension() { self.child(0) } else { None }
    }

    pub fn lambda_body(self) -> Option<Self> {
        if self.is(Kind::Lambda) { self.last_child() } else { None }
    }

    /// The first target of any kind of assignment.
    pub fn target(self) -> Option<Self> {
        use Kind::*;
        self.child_if(0, &[Assign, AugmentedAssign, AnnotatedAssign, Walrus])
    }

    /// The right side of any kind of assignment.
    pub fn assigned_value(self) -> Option<Self> {
        match self.kind() {
            Kind::Assign | Kind::AugmentedAssign | Kind::Walrus => self.last_child(),
            Kind::AnnotatedAssign => self.child(2),
            _ => None,
        }
    }

    /// The context manager of one item of a `with`.
    pub fn manager(self) -> Option<Self> {
        self.child_if(0, &[Kind::WithItem])
    }

    /// Whether this is the header of a `def` or a `class`.
    pub fn is_definition(self) -> bool {
        matches!(self.kind(), Kind::Def | Kind::Class)
    }

    /// The name that a `def`, a `class`, a parameter or one item of an import binds.
    pub fn bound_name(self) -> Option<Self> {
        match self.kind() {
            Kind::Def | Kind::Class | Kind::Parameter => self.child(0),
            Kind::Alias => self.child(1),
            _ => None,
        }
    }

    /// What one item of an import names: the `a.b` of `import a.b as c`. A `*` has none.
    pub fn imported_label(self) -> Option<Self> {
        self.child_if(0, &[Kind::Alias])
    }

    /// Whether one item of an import has an `as`.
    pub fn is_renamed(self) -> bool {
        let (Some(label), Some(bound)) = (self.imported_label(), self.bound_name()) else {
            return false;
        };
        label.span().start != bound.span().start
    }

    /// The bases of a `class`, and its keywords such as `metaclass=`.
    pub fn class_arguments(self) -> impl Iterator<Item = Self> + Clone {
        let is_class = self.is(Kind::Class);
        self.children().skip(1).filter(move |child| is_class && !child.is(Kind::TypeParameters))
    }

    /// The `T` and `U` of `def f[T, U]()`.
    pub fn type_parameters(self) -> impl Iterator<Item = Self> {
        let list = self.child(1).filter(|child| child.is(Kind::TypeParameters));
        list.into_iter().flat_map(Node::parameters)
    }

    /// The node that uses this expression, past any parentheses.
    pub fn user(self) -> Option<Self> {
        self.with_parentheses().parent()
    }

    /// The call that has this expression as an argument, and the argument's position.
    pub fn passed_to(self) -> Option<(Self, usize)> {
        let mut argument = self.with_parentheses();
        if argument.parent()?.is(Kind::Keyword) {
            argument = argument.parent()?;
        }
        let call = argument.parent().filter(|call| call.is(Kind::Call))?;
        let position = call.children().skip(1).position(|other| other == argument)?;
        Some((call, position))
    }
}
