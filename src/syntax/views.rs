//! Typed ways to read a node. Each returns `None` for a node of another kind.

use super::lexer::code_tokens;
use super::{Access, Kind, Literal, Node, Token, TokenKind, strings};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Named,
    /// `/`
    Slash,
    /// `*` or `*args`
    Star,
    DoubleStar,
}

/// `{value!conversion:spec}`
#[derive(Clone, Copy)]
pub struct FieldView<'a, 's> {
    pub value: Node<'a>,
    /// The `x = ` that `{x = }` prints before its value, or else nothing.
    pub shown: &'s str,
    /// As written, or the `r` that `{x=}` implies.
    pub conversion: Option<char>,
    pub spec: &'s str,
}

impl<'a> Node<'a> {
    fn only_if(self, kind: Kind) -> Option<Self> {
        self.is(kind).then_some(self)
    }

    /// The first two children.
    pub fn pair(self) -> Option<(Self, Self)> {
        let mut children = self.children();
        Some((children.next()?, children.next()?))
    }

    /// The expression inside any parentheses.
    pub fn bare(mut self) -> Self {
        while let Some(inner) = self.only_if(Kind::Parenthesized).and_then(Node::first_child) {
            self = inner;
        }
        self
    }

    /// The expression with all the parentheses around it.
    pub fn with_parentheses(self) -> Self {
        std::iter::successors(Some(self), |node| node.parent()?.only_if(Kind::Parenthesized))
            .last()
            .unwrap_or(self)
    }

    /// The whole of `a.b.c`, for its `a` or its `a.b`.
    pub fn with_attributes(self) -> Self {
        let outwards =
            std::iter::successors(Some(self), |node| node.user()?.only_if(Kind::Attribute));
        outwards.last().unwrap_or(self)
    }

    /// The object and the attribute's name.
    pub fn as_attribute(self) -> Option<(Self, &'a str)> {
        let (object, label) = self.only_if(Kind::Attribute)?.pair()?;
        Some((object, label.text()))
    }

    /// The function and the arguments.
    pub fn as_call(self) -> Option<(Self, Vec<Self>)> {
        let mut children = self.only_if(Kind::Call)?.children();
        Some((children.next()?.bare(), children.collect()))
    }

    /// The receiver, the method's name and the arguments.
    pub fn as_method_call(self) -> Option<(Self, &'a str, Vec<Self>)> {
        let (function, arguments) = self.as_call()?;
        let (receiver, method) = function.as_attribute()?;
        Some((receiver, method, arguments))
    }

    /// The call that has this node as its function.
    pub fn called_by(self) -> Option<Self> {
        let function = self.with_parentheses();
        function.parent()?.only_if(Kind::Call).filter(|call| call.first_child() == Some(function))
    }

    /// The left operand, the operator and the right operand; also of `x += y`.
    pub fn as_binary(self) -> Option<(Self, &'a str, Self)> {
        let (left, right) =
            self.only_if(Kind::Binary).or(self.only_if(Kind::AugmentedAssign))?.pair()?;
        let text = self.source().text();
        let gap = Span::new(left.span().end, right.span().start);
        let operator = match text[gap].trim_ascii() {
            plain if !plain.contains(['#', '\\']) => plain,
            _ => code_tokens(text, gap).ok()?.first()?.text,
        };
        Some((left, operator.trim_end_matches('='), right))
    }

    /// Each operator of a comparison, such as `<` or `not in`, and its place.
    pub fn comparison_operators(self) -> Vec<(String, Span)> {
        let operator = |(left, right): (Self, Self)| {
            let words =
                code_tokens(self.source().text(), Span::new(left.span().end, right.span().start))
                    .ok()?;
            let spelling = words.iter().map(|token| token.text).collect::<Vec<_>>().join(" ");
            Some((spelling, Span::new(words.first()?.start, words.last()?.end())))
        };
        self.children().zip(self.children().skip(1)).filter_map(operator).collect()
    }

    /// The left operand, the operator and the right operand of a comparison that is no chain.
    pub fn as_comparison(self) -> Option<(Self, String, Self)> {
        let (left, right) = self.only_if(Kind::Comparison)?.pair()?;
        let [(operator, _)] = self.comparison_operators().try_into().ok()?;
        Some((left, operator, right))
    }

    /// The target and the value of an assignment that has one of each.
    pub fn as_assignment(self) -> Option<(Self, Self)> {
        match self.kind() {
            Kind::Assign if self.children().count() == 2 => self.pair(),
            Kind::AnnotatedAssign => Some((self.target()?, self.assigned_value()?)),
            _ => None,
        }
    }

    /// The tokens of a string made of adjacent literals.
    pub fn string_tokens(self) -> Vec<Token<'a>> {
        let tokens = self
            .only_if(Kind::String)
            .and_then(|node| code_tokens(self.source().text(), node.span()).ok());
        tokens.into_iter().flatten().filter(|token| token.kind == TokenKind::String).collect()
    }

    /// The fields of an f-string, in order, without those in format specs.
    pub fn fields(self) -> Vec<FieldView<'a, 'a>> {
        let text = self.source().text();
        let (mut views, mut end) = (Vec::new(), 0);
        let mut values = self.children().peekable();
        for token in self.string_tokens() {
            for field in strings::fields(text.as_bytes(), token.start) {
                while values.next_if(|it| it.span().end <= field.whole.start).is_some() {}
                let Some(&value) = values.peek().filter(|_| field.whole.start >= end) else {
                    continue;
                };
                end = field.whole.end;
                let after = &text[field.expression.end..end - 1];
                let rest = after.trim_start_matches('=').trim_start();
                let (conversion, spec) = rest.split_once(':').unwrap_or((rest, ""));
                let written = conversion.strip_prefix('!').and_then(|it| it.chars().next());
                // `{x=}` shows the `repr`, but `{x=:}` has a spec, though an empty one.
                let implied = (field.shows_source && rest.is_empty()).then_some('r');
                views.push(FieldView {
                    value: value
                        .only_if(Kind::ShownField)
                        .and_then(Node::first_child)
                        .unwrap_or(value),
                    shown: if field.shows_source {
                        &text[field.expression.start..end - 1 - rest.len()]
                    } else {
                        ""
                    },
                    conversion: written.or(implied),
                    spec,
                });
            }
        }
        views
    }

    /// A string that is one literal.
    pub fn as_literal(self) -> Option<Literal<'a>> {
        match self.bare().string_tokens()[..] {
            [token] => Some(Literal::new(token.text)),
            _ => None,
        }
    }

    /// The value of a single `str` literal without fields.
    pub fn as_text(self) -> Option<String> {
        self.as_literal().filter(|literal| !literal.is_bytes() && !literal.is_template())?.value()
    }

    /// Whether this is a statement that is only a string, as a docstring is.
    pub fn is_string_statement(self) -> bool {
        let Some(value) = self.only_if(Kind::Statement).and_then(Node::expression) else {
            return false;
        };
        value.span() == self.span() && value.bare().is(Kind::String)
    }

    /// The value of a decimal literal.
    pub fn as_index(self) -> Option<usize> {
        self.bare().only_if(Kind::Int)?.text().parse::<u32>().ok().map(|index| index as usize)
    }

    /// Whether an argument is neither unpacked nor a keyword.
    pub fn is_plain_argument(self) -> bool {
        !matches!(self.kind(), Kind::Starred | Kind::DoubleStarred | Kind::Keyword)
    }

    pub fn is_comprehension(self) -> bool {
        use Kind::*;
        matches!(self.kind(), ListComprehension | SetComprehension | DictComprehension | Generator)
    }

    /// The iterable that a comprehension evaluates at once, in the scope around it.
    pub fn first_iterable(self) -> Option<Self> {
        let clause = self.children().find(|child| child.is(Kind::ForClause))?;
        Some(clause.as_iteration()?.iterable)
    }

    /// The lambdas and comprehensions whose scope this is in, innermost first.
    pub fn inner_scopes(self) -> impl Iterator<Item = Self> {
        // A walrus binds outside the comprehensions around it.
        let mut skips_comprehensions = self.access() == Access::MaybeWrite;
        let mut is_parameter = self.access() == Access::Parameter;
        self.ancestors().filter(move |outer| {
            if let Some(body) = outer.lambda_body() {
                let is_inside = std::mem::take(&mut is_parameter) || body.holds(self);
                skips_comprehensions &= !is_inside;
                return is_inside;
            }
            if !outer.is_comprehension() || skips_comprehensions {
                return false;
            }
            !outer.first_iterable().is_some_and(|first| first.holds(self))
        })
    }

    /// Tells `yield from x` from `yield x`.
    pub fn is_yield_from(self) -> bool {
        let Some(operand) = self.only_if(Kind::Yield).and_then(Node::operand) else {
            return false;
        };
        let keywords = Span::new(self.span().start, operand.span().start);
        let tokens = code_tokens(self.source().text(), keywords).unwrap_or_default();
        tokens.iter().any(|token| token.text == "from")
    }

    /// Whether this is inside a field of an f-string.
    pub fn is_in_field(self) -> bool {
        self.ancestors().any(|node| node.is(Kind::String))
    }

    /// Whether the program can see this node's source text: in a `{x=}` field, a field of a t-string
    /// or a postponed annotation.
    pub fn is_source_shown(self) -> bool {
        let source = self.source();
        let is_postponed = || {
            // Only a docstring may come before a `__future__` import.
            let is_at_top = |&id: &usize| id == 0 || source[id].kind == super::StatementKind::From;
            source.all().take_while(is_at_top).any(|id| {
                source.text()[source[id].span()].contains("__future__")
                    && source.text()[source[id].span()].contains("annotations")
            })
        };
        self.ancestors().any(|outer| match outer.kind() {
            Kind::ShownField => true,
            Kind::String => Literal::new(outer.text()).is_template(),
            Kind::Annotation => is_postponed(),
            _ => false,
        })
    }

    /// Whether a line may break here without a backslash.
    pub fn is_in_brackets(self) -> bool {
        use Kind::*;
        let encloses = |outer: Self| match outer.kind() {
            Parenthesized | List | Set | Dict | Parameter | Class => true,
            Tuple => outer.has_own_parentheses(),
            Call | Subscript => outer.first_child().is_some_and(|head| !head.holds(self)),
            _ => outer.is_comprehension(),
        };
        self.ancestors().any(encloses)
    }

    /// The start, the stop and the step of a slice.
    pub fn as_slice(self) -> Option<[Option<Self>; 3]> {
        let mut bounds = [None; 3];
        let (mut position, mut end) = (0, self.only_if(Kind::Slice)?.span().start);
        for bound in self.children() {
            let before =
                code_tokens(self.source().text(), Span::new(end, bound.span().start)).ok()?;
            position += before.iter().filter(|token| token.text == ":").count();
            *bounds.get_mut(position)? = Some(bound);
            end = bound.span().end;
        }
        Some(bounds)
    }

    /// For the last index of a subscript, or the last argument of a call.
    pub fn is_followed_by_comma(self) -> bool {
        let Some(outer) = self.parent() else { return false };
        let rest = code_tokens(self.source().text(), Span::new(self.span().end, outer.span().end));
        rest.unwrap_or_default().iter().any(|token| token.text == ",")
    }

    /// Tells `(a, b)` from `a, b` and from `(a), (b)`.
    pub fn has_own_parentheses(self) -> bool {
        self.first_child().is_none_or(|first| first.span().start > self.span().start)
    }

    /// The parameters of a `def`, with `/` and a bare `*`.
    pub fn parameters(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is(Kind::Parameter))
    }

    pub fn parameter_kind(self) -> ParameterKind {
        match self.text().as_bytes() {
            [b'/', ..] => ParameterKind::Slash,
            [b'*', b'*', ..] => ParameterKind::DoubleStar,
            [b'*', ..] => ParameterKind::Star,
            _ => ParameterKind::Named,
        }
    }

    pub fn default_value(self) -> Option<Self> {
        self.children().skip(1).find(|child| !child.is(Kind::Annotation))
    }

    /// The annotation of a parameter or a variable, or the return annotation of a `def`.
    pub fn annotation(self) -> Option<Self> {
        self.children().find(|child| child.is(Kind::Annotation))?.first_child()
    }

    /// The module of a `from` import.
    pub fn imported_module(self) -> Option<&'a str> {
        Some(self.only_if(Kind::Import)?.first_child()?.only_if(Kind::Label)?.text())
    }

    pub fn is_future_import(self) -> bool {
        self.imported_module() == Some("__future__")
    }

    /// Any other import starts with `import` or `from`.
    pub fn is_lazy_import(self) -> bool {
        self.is(Kind::Import) && self.text().starts_with("lazy")
    }

    pub fn aliases(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is(Kind::Alias))
    }
}
