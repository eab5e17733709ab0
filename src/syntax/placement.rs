//! Rejects what the grammar accepts and Python does not, such as `not lambda: x` or `f(a=1, b)`.
//!
//! A fix may drop parentheses or move an expression, trusting that it was valid where it stood.

use super::pattern::SIGIL;
use super::{Kind, Node, ParameterKind, StatementKind, SyntaxError, cannot_parse};

pub(super) fn check(root: Node) -> Result<(), SyntaxError> {
    let Some(misplaced) = root.subtree().find_map(misplaced_part) else {
        return Ok(());
    };
    // In a project's pattern, a `$A` may stand for whatever would be right.
    if root.text().contains(SIGIL) {
        return Ok(());
    }
    cannot_parse(misplaced.span().start, misplaced.text())
}

/// The node itself or one of its children, if that cannot stand where it does.
fn misplaced_part(node: Node) -> Option<Node> {
    if node.parent().is_some_and(|parent| !fits(node, parent)) {
        return Some(node);
    }
    match node.kind() {
        Kind::Call => misplaced_argument(node.children().skip(1)),
        Kind::Class => misplaced_argument(node.class_arguments()),
        Kind::Def => misplaced_parameter(node.parameters()),
        Kind::Lambda => {
            let body = node.lambda_body();
            misplaced_parameter(node.children().filter(|child| Some(*child) != body))
        }
        // `[x for x in a, b]`
        Kind::ForClause => {
            let iterable = node.as_iteration()?.iterable;
            (iterable.span().end != node.span().end).then_some(node)
        }
        // `a, b += 1`
        Kind::AugmentedAssign | Kind::AnnotatedAssign => {
            let target = node.target()?;
            let kind = target.bare().kind();
            (!matches!(kind, Kind::Name | Kind::Attribute | Kind::Subscript)).then_some(target)
        }
        _ => None,
    }
}

fn fits(node: Node, parent: Node) -> bool {
    use Kind::*;
    match node.kind() {
        Yield => takes_yield(parent),
        Walrus => takes_walrus(parent),
        // `lambda (a, b): a` is Python 2.
        Tuple if parent.is(Lambda) && parent.lambda_body() != Some(node) => false,
        Tuple => node.has_own_parentheses() || takes_bare_tuple(parent),
        Starred | DoubleStarred if parent.is(Lambda) => parent.lambda_body() != Some(node),
        // `[a for *a in b]`
        Starred if parent.is(ForClause) => parent.first_child() == Some(node),
        Starred => takes_star(parent) && !is_deleted(node),
        DoubleStarred => {
            matches!(parent.kind(), Call | Class | Dict | SetComprehension | DictComprehension)
        }
        Lambda | Conditional | Or | And | Not | Comparison | Binary | Unary | Await => {
            unpacks_any_expression(parent) || node.precedence() >= node.required_precedence()
        }
        _ => true,
    }
}

fn statement_kind(node: Node) -> StatementKind {
    node.source()[node.statement()].kind
}

/// Places that take a list of expressions without brackets, as the right side of `=` does.
fn takes_expression_list(parent: Node) -> bool {
    use Kind::*;
    match parent.kind() {
        Assign | AugmentedAssign | AnnotatedAssign | For | String | ShownField => true,
        Statement => {
            matches!(statement_kind(parent), StatementKind::Simple | StatementKind::Return)
        }
        Yield => !parent.is_yield_from(),
        _ => false,
    }
}

fn takes_yield(parent: Node) -> bool {
    use Kind::*;
    match parent.kind() {
        Parenthesized | Assign | AugmentedAssign | AnnotatedAssign | String | ShownField => true,
        Statement => statement_kind(parent) == StatementKind::Simple,
        _ => false,
    }
}

fn takes_bare_tuple(parent: Node) -> bool {
    use StatementKind::{Del, Except, Match};
    match parent.kind() {
        Kind::ForClause => true,
        Kind::Statement if matches!(statement_kind(parent), Del | Except | Match) => true,
        _ => takes_expression_list(parent),
    }
}

fn takes_walrus(parent: Node) -> bool {
    use Kind::*;
    use StatementKind::{Case, Decorator, Elif, If, Match, While};
    match parent.kind() {
        Parenthesized | List | Set | Call | Class | Subscript => true,
        ListComprehension | SetComprehension | Generator => true,
        Tuple => parent.has_own_parentheses() || statement_kind(parent) == Match,
        Statement => matches!(statement_kind(parent), If | Elif | While | Match | Case | Decorator),
        _ => false,
    }
}

fn takes_star(parent: Node) -> bool {
    use Kind::*;
    match parent.kind() {
        Tuple | List | Set | Call | Class | Subscript => true,
        ListComprehension | SetComprehension | Generator => true,
        // `*args: *Ts`
        Annotation => parent.parent().is_some_and(is_star_parameter),
        // `def f[*Ts = *tuple[int]]()`
        Parameter => is_star_parameter(parent),
        _ => takes_expression_list(parent),
    }
}

/// `del *a, b`
fn is_deleted(star: Node) -> bool {
    statement_kind(star) == StatementKind::Del
        && star.ancestors().all(|outer| {
            matches!(outer.kind(), Kind::Tuple | Kind::List | Kind::Parenthesized | Kind::Statement)
        })
}

fn is_star_parameter(node: Node) -> bool {
    node.is(Kind::Parameter) && node.parameter_kind() == ParameterKind::Star
}

/// `f(*a or b)` is valid, though `[*a or b]` is not.
fn unpacks_any_expression(star: Node) -> bool {
    let is_lenient = |outer: Node| {
        matches!(outer.kind(), Kind::Call | Kind::Class | Kind::Subscript)
            || outer.is_comprehension()
    };
    matches!(star.kind(), Kind::Starred | Kind::DoubleStarred)
        && star.parent().is_some_and(is_lenient)
}

fn misplaced_argument<'a>(arguments: impl Iterator<Item = Node<'a>>) -> Option<Node<'a>> {
    let (mut after_keyword, mut after_mapping) = (false, false);
    for argument in arguments {
        match argument.kind() {
            Kind::Keyword => after_keyword = true,
            Kind::DoubleStarred => after_mapping = true,
            // `f(a=1, *b)`
            Kind::Starred if !after_mapping => {}
            _ if after_keyword || after_mapping => return Some(argument),
            _ => {}
        }
    }
    None
}

fn misplaced_parameter<'a>(parameters: impl Iterator<Item = Node<'a>>) -> Option<Node<'a>> {
    let (mut after_slash, mut after_star, mut after_default) = (false, false, false);
    let mut previous: Option<Node> = None;
    for parameter in parameters {
        let kind = parameter.parameter_kind();
        let has_default = parameter.default_value().is_some();
        let is_misplaced = match kind {
            ParameterKind::Slash => after_slash || after_star || previous.is_none(),
            ParameterKind::Star => after_star || has_default,
            ParameterKind::DoubleStar => has_default || previous.is_some_and(is_bare_star),
            ParameterKind::Named => after_default && !after_star && !has_default,
        };
        let is_after_last = previous.map(Node::parameter_kind) == Some(ParameterKind::DoubleStar);
        if is_misplaced || is_after_last {
            return Some(parameter);
        }
        after_slash |= kind == ParameterKind::Slash;
        after_star |= kind == ParameterKind::Star;
        after_default |= has_default;
        previous = Some(parameter);
    }
    // `def f(a, *)`
    previous.filter(|last| is_bare_star(*last))
}

fn is_bare_star(parameter: Node) -> bool {
    parameter.text() == "*"
}
