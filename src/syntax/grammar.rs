//! Runs tree-sitter-python on a shape. This is the only file that knows its node kinds.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use tree_sitter::{Language, Node, Parser, Tree};

use super::limits;
use super::tree::{Access, Kind};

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

type Parsed = Rc<[ShapeNode]>;

pub(super) enum Failure {
    At(usize),
    TooDeep,
}

thread_local! {
    static PARSER: RefCell<Option<Parser>> = const { RefCell::new(None) };
    static PARSED: RefCell<FxHashMap<Box<[u8]>, Parsed>> = RefCell::default();
}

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
    if let Some(nodes) = PARSED.with_borrow(|parsed| parsed.get(shape).cloned()) {
        return Ok(nodes);
    }
    let tree = syntax_tree(shape).ok_or(Failure::At(0))?;
    let root = tree.root_node();
    if root.has_error() {
        return Err(Failure::At(first_error(root)));
    }
    // A shape is wrapped in parentheses, which only a tuple keeps as its node.
    let wrapped = root.child(0).and_then(|statement| statement.child(0)).ok_or(Failure::At(0))?;
    let top = match role(wrapped) {
        Role::Plain(Kind::Tuple) => Some(wrapped),
        Role::Plain(Kind::Parenthesized) => wrapped.named_child(0),
        _ => None,
    };
    let mut lowering = Lowering { shape, nodes: Vec::with_capacity(shape.len()) };
    lowering.lower(top.ok_or(Failure::At(0))?, Place::Value, 0)?;
    let nodes: Parsed = lowering.nodes.into();
    PARSED.with_borrow_mut(|parsed| {
        if shape.len() <= LONGEST_REMEMBERED && parsed.len() < MOST_REMEMBERED {
            parsed.insert(shape.into(), nodes.clone());
        }
    });
    Ok(nodes)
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

struct Lowering<'a> {
    shape: &'a [u8],
    nodes: Vec<ShapeNode>,
}

impl Lowering<'_> {
    fn lower(&mut self, node: Node, place: Place, depth: usize) -> Result<(), Failure> {
        if depth > limits::EXPRESSION_DEPTH {
            return Err(Failure::TooDeep);
        }
        let children: Vec<Node> = if node.child_count() == 0 {
            Vec::new()
        } else {
            node.named_children(&mut node.walk()).collect()
        };
        let text_from = |offset: usize| &self.shape[offset..];
        let kind = match role(node) {
            Role::Transparent => {
                return children.into_iter().try_for_each(|child| self.lower(child, place, depth));
            }
            Role::Unexpected => return Err(Failure::At(node.start_byte())),
            Role::BooleanOperator if text_from(children[0].end_byte()).starts_with(b" or") => {
                Kind::Or
            }
            Role::BooleanOperator => Kind::And,
            Role::Plain(Kind::Name) if place == Place::Label => Kind::Label,
            Role::Plain(Kind::Lambda) => match text_from(node.start_byte()).get("lambda ".len()) {
                Some(b's') => Kind::Starred,
                Some(b'd') => Kind::DoubleStarred,
                Some(b'w') => Kind::Walrus,
                _ => Kind::Lambda,
            },
            Role::Plain(kind) => kind,
        };
        // In a parameter list, only the names themselves are targets.
        let wraps_parameter = place == Place::Target(Access::Parameter) && kind != Kind::Name;
        let access = match place {
            Place::Target(access) if !wraps_parameter => access,
            _ => Access::Read,
        };
        let index = self.nodes.len();
        self.nodes.push(ShapeNode {
            kind,
            access,
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            after: 0,
        });
        let count = children.len();
        for (position, child) in children.into_iter().enumerate() {
            let place = match (kind, position) {
                (_, 0) if wraps_parameter => place,
                (Kind::Starred | Kind::DoubleStarred, 0) if count == 2 => continue,
                (Kind::Attribute, 1) | (Kind::Keyword, 0) => Place::Label,
                (Kind::ForClause, 0) => Place::Target(Access::Write),
                (Kind::Walrus, 0) => Place::Target(Access::MaybeWrite),
                (Kind::Lambda, 0) if count == 2 => Place::Target(Access::Parameter),
                _ => Place::Value,
            };
            self.lower(child, place, depth + 1)?;
        }
        self.nodes[index].after = self.nodes.len() as u32;
        if kind == Kind::Await {
            self.bind_await_tighter(index);
        }
        Ok(())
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
