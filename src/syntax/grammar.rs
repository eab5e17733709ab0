//! Runs tree-sitter-python on a shape. This is the only file that knows its node kinds.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use tree_sitter::{Language, Node, Parser, Tree};

use super::tree::{Access, Kind};
use super::{limits, shape};

/// Longer shapes rarely repeat.
const LONGEST_REMEMBERED: usize = 256;
const MOST_REMEMBERED: usize = 20_000;

/// A node of a parsed shape, in pre-order, with offsets into the shape.
pub(super) struct ShapeNode {
    pub kind: Kind,
    pub access: Access,
    pub start: u32,
    pub end: u32,
    /// The index after the last descendant.
    pub after: u32,
}

type Parsed = Arc<[ShapeNode]>;

pub(super) enum Failure {
    At(usize),
    TooDeep,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "clippy 1.96 misses it for MinGW")]
    static PARSER: RefCell<Option<Parser>> = const { RefCell::new(None) };
}

static PARSED: LazyLock<RwLock<FxHashMap<Box<[u8]>, Parsed>>> = LazyLock::new(RwLock::default);

/// Gives tree-sitter's C code the allocator that Rust uses.
///
/// # Safety
/// Call this before anything is parsed and before other threads start.
pub unsafe fn use_allocator() {
    use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    let allocator = tree_sitter::Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: the four functions are one family, and the caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}

fn language() -> Language {
    tree_sitter_python::LANGUAGE.into()
}

/// Parses with this thread's parser.
fn syntax_tree(text: &[u8]) -> Option<Tree> {
    PARSER.with_borrow_mut(|slot| {
        if slot.is_none() {
            let mut parser = Parser::new();
            parser.set_language(&language()).ok()?;
            *slot = Some(parser);
        }
        slot.as_mut()?.parse(text, None)
    })
}

pub(super) fn parse(shape: &[u8]) -> Result<Parsed, Failure> {
    if let Some(nodes) = PARSED.read().unwrap_or_else(PoisonError::into_inner).get(shape) {
        return Ok(nodes.clone());
    }
    let nodes = parse_afresh(shape)?;
    let mut parsed = PARSED.write().unwrap_or_else(PoisonError::into_inner);
    if shape.len() <= LONGEST_REMEMBERED && parsed.len() < MOST_REMEMBERED {
        parsed.insert(shape.into(), nodes.clone());
    }
    Ok(nodes)
}

fn parse_afresh(shape: &[u8]) -> Result<Parsed, Failure> {
    let tree = syntax_tree(shape).ok_or(Failure::At(0))?;
    let module = tree.root_node();
    if module.has_error() {
        return Err(Failure::At(first_error(module)));
    }
    let expression = unwrapped(module).ok_or(Failure::At(0))?;
    let mut lowering = Lowering { shape, nodes: Vec::with_capacity(shape.len()) };
    lowering.lower(expression, Place::Value, 0)?;
    Ok(lowering.nodes.into())
}

/// The expression in the parentheses around a shape. Only a tuple keeps them in its node.
fn unwrapped<'t>(module: Node<'t>) -> Option<Node<'t>> {
    let first_child = |node: Node<'t>| node.named_child(0);
    let wrapped = first_child(first_child(module)?)?;
    match role(wrapped) {
        Role::Plain(Kind::Tuple) => Some(wrapped),
        Role::Plain(Kind::Parenthesized) => first_child(wrapped),
        _ => None,
    }
}

fn first_error(mut node: Node) -> usize {
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    node.start_byte()
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain(Kind),
    /// Its children belong to its parent.
    Transparent,
    BooleanOperator,
    Unexpected,
}

const ROLES: &[(&str, Role)] = &[
    ("identifier", Role::Plain(Kind::Name)),
    ("parenthesized_expression", Role::Plain(Kind::Parenthesized)),
    ("tuple", Role::Plain(Kind::Tuple)),
    ("tuple_pattern", Role::Plain(Kind::Tuple)),
    ("pattern_list", Role::Plain(Kind::Tuple)),
    ("expression_list", Role::Plain(Kind::Tuple)),
    ("list", Role::Plain(Kind::List)),
    ("list_pattern", Role::Plain(Kind::List)),
    ("set", Role::Plain(Kind::Set)),
    ("dictionary", Role::Plain(Kind::Dict)),
    ("pair", Role::Plain(Kind::Pair)),
    ("list_splat", Role::Plain(Kind::Starred)),
    ("list_splat_pattern", Role::Plain(Kind::Starred)),
    ("dictionary_splat", Role::Plain(Kind::DoubleStarred)),
    ("dictionary_splat_pattern", Role::Plain(Kind::DoubleStarred)),
    ("attribute", Role::Plain(Kind::Attribute)),
    ("subscript", Role::Plain(Kind::Subscript)),
    ("slice", Role::Plain(Kind::Slice)),
    ("call", Role::Plain(Kind::Call)),
    ("keyword_argument", Role::Plain(Kind::Keyword)),
    ("unary_operator", Role::Plain(Kind::Unary)),
    ("not_operator", Role::Plain(Kind::Not)),
    ("binary_operator", Role::Plain(Kind::Binary)),
    ("comparison_operator", Role::Plain(Kind::Comparison)),
    ("conditional_expression", Role::Plain(Kind::Conditional)),
    ("lambda", Role::Plain(Kind::Lambda)),
    ("default_parameter", Role::Plain(Kind::Parameter)),
    ("keyword_separator", Role::Plain(Kind::Parameter)),
    ("positional_separator", Role::Plain(Kind::Parameter)),
    ("await", Role::Plain(Kind::Await)),
    ("yield", Role::Plain(Kind::Yield)),
    ("list_comprehension", Role::Plain(Kind::ListComprehension)),
    ("set_comprehension", Role::Plain(Kind::SetComprehension)),
    ("dictionary_comprehension", Role::Plain(Kind::DictComprehension)),
    ("generator_expression", Role::Plain(Kind::Generator)),
    ("for_in_clause", Role::Plain(Kind::ForClause)),
    ("if_clause", Role::Plain(Kind::IfClause)),
    ("boolean_operator", Role::BooleanOperator),
    ("argument_list", Role::Transparent),
    ("lambda_parameters", Role::Transparent),
];

fn role(node: Node) -> Role {
    static BY_ID: OnceLock<Vec<Role>> = OnceLock::new();
    let table = BY_ID.get_or_init(|| {
        let language = language();
        let mut table = vec![Role::Unexpected; language.node_kind_count()];
        for &(name, role) in ROLES {
            table[usize::from(language.id_for_node_kind(name, true))] = role;
        }
        table
    });
    table.get(usize::from(node.kind_id())).copied().unwrap_or(Role::Unexpected)
}

/// What the parent makes of a node.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Value,
    Label,
    Target(Access),
}

impl Place {
    /// The place of a child of a node of `kind`, which is in this place.
    fn of_child(self, kind: Kind, is_first: bool, is_last: bool) -> Self {
        match kind {
            // The `a` of `lambda a=1: b` or `lambda *a: b`.
            _ if self == Self::Target(Access::Parameter) && is_first => self,
            Kind::Lambda if !is_last => Self::Target(Access::Parameter),
            Kind::Attribute if is_last => Self::Label,
            Kind::Keyword if is_first => Self::Label,
            Kind::ForClause if is_first => Self::Target(Access::Write),
            Kind::Walrus if is_first => Self::Target(Access::MaybeWrite),
            _ => Self::Value,
        }
    }

    fn access(self, kind: Kind) -> Access {
        match self {
            // In a parameter list, only the names themselves are targets.
            Self::Target(Access::Parameter) if kind != Kind::Name => Access::Read,
            Self::Target(access) => access,
            Self::Value | Self::Label => Access::Read,
        }
    }
}

/// Turns tree-sitter's nodes into ours.
struct Lowering<'a> {
    shape: &'a [u8],
    nodes: Vec<ShapeNode>,
}

impl Lowering<'_> {
    fn lower(&mut self, node: Node, place: Place, depth: usize) -> Result<(), Failure> {
        if depth > limits::EXPRESSION_DEPTH {
            return Err(Failure::TooDeep);
        }
        let mut children = Vec::new();
        if node.child_count() > 0 {
            children.extend(node.named_children(&mut node.walk()));
        }
        let kind = match role(node) {
            Role::Unexpected => return Err(Failure::At(node.start_byte())),
            Role::Transparent => {
                return children.into_iter().try_for_each(|child| self.lower(child, place, depth));
            }
            Role::BooleanOperator if self.has_at(children[0].end_byte(), " or") => Kind::Or,
            Role::BooleanOperator => Kind::And,
            Role::Plain(Kind::Name) if place == Place::Label => Kind::Label,
            Role::Plain(Kind::Lambda) => self.meaning_of_lambda(node),
            Role::Plain(kind) => kind,
        };
        // The parameter of a lambda that stands for a star is not in the source.
        if matches!(kind, Kind::Starred | Kind::DoubleStarred) && children.len() == 2 {
            children.remove(0);
        }

        let index = self.nodes.len();
        self.nodes.push(ShapeNode {
            kind,
            access: place.access(kind),
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            after: 0,
        });
        for (position, child) in children.iter().enumerate() {
            let place = place.of_child(kind, position == 0, position + 1 == children.len());
            self.lower(*child, place, depth + 1)?;
        }
        self.nodes[index].after = self.nodes.len() as u32;
        if kind == Kind::Await {
            self.bind_await_tighter(index);
        }
        Ok(())
    }

    fn has_at(&self, offset: usize, text: &str) -> bool {
        self.shape[offset..].starts_with(text.as_bytes())
    }

    fn meaning_of_lambda(&self, lambda: Node) -> Kind {
        let disguises = [
            (shape::STAR, Kind::Starred),
            (shape::DOUBLE_STAR, Kind::DoubleStarred),
            (shape::WALRUS, Kind::Walrus),
        ];
        let found = disguises.iter().find(|(text, _)| self.has_at(lambda.start_byte(), text));
        found.map_or(Kind::Lambda, |(_, kind)| *kind)
    }

    /// The grammar reads `await a ** b` as `await (a ** b)`. Python reads `(await a) ** b`.
    fn bind_await_tighter(&mut self, index: usize) {
        let [outer, inner, left, ..] = &mut self.nodes[index..] else {
            return;
        };
        if inner.kind == Kind::Binary {
            (outer.kind, inner.kind) = (Kind::Binary, Kind::Await);
            (inner.start, inner.end, inner.after) = (outer.start, left.end, left.after);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pinned_grammar_has_every_kind_that_we_name() {
        for (name, _) in ROLES {
            assert_ne!(language().id_for_node_kind(name, true), 0, "{name}");
        }
    }
}
