//! The replacement of a project rule: code with holes for what the pattern captured.

mod fill;
mod validity;

pub use fill::FillError;

use super::pattern::{SIGIL, expression_of, global_name, parse_snippet};
use super::{Kind, Match, Node, Precedence};
use crate::text::{Edit, Span};

struct Hole {
    span: Span,
    /// `$A` or `$$$A`.
    spelling: String,
    /// `None` in a string or after a dot, where text goes in as it is.
    required: Option<Precedence>,
    in_brackets: bool,
    in_string: bool,
    /// The edits that take the hole and its comma away when it is empty.
    when_empty: Vec<Edit>,
}

impl Hole {
    /// `nodes` are all those of `text`, and a metavariable starts at `start`.
    fn at(start: usize, text: &str, nodes: &[Node]) -> Self {
        let is_name_char = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let after = text[start..].trim_start_matches(SIGIL).trim_start_matches(is_name_char);
        let span = Span::new(start, text.len() - after.len());
        let node = nodes.iter().copied().find(|node| node.is(Kind::Name) && node.span() == span);
        Self {
            span,
            spelling: text[span].replace(SIGIL, "$"),
            required: node.map(Node::required_precedence),
            in_string: nodes.iter().any(|node| node.is(Kind::String) && node.span().covers(span)),
            in_brackets: node.is_some_and(|node| node.is_in_brackets() && !node.is_in_field()),
            when_empty: node.map_or_else(|| vec![Edit::delete(span)], |node| removal(node, text)),
        }
    }

    fn name(&self) -> &str {
        self.spelling.trim_start_matches('$')
    }

    fn takes_many(&self) -> bool {
        self.spelling.starts_with("$$$")
    }
}

/// A dotted name in the template, which a rule may spell to suit each file.
pub struct GlobalName {
    span: Span,
    pub words: Vec<String>,
}

impl GlobalName {
    /// The edit to give to [`Template::fill`].
    pub fn spelt(&self, spelling: String) -> Edit {
        Edit::replace(self.span, spelling)
    }
}

pub struct Template {
    text: String,
    names: Vec<GlobalName>,
    holes: Vec<Hole>,
    /// `None` for a statement.
    precedence: Option<Precedence>,
    awaits: bool,
}

impl Template {
    pub fn new(template: &str) -> Result<Self, String> {
        let source = parse_snippet(template)?;
        let text = source.text();
        let nodes: Vec<_> = source.parse(0).into_iter().flat_map(Node::subtree).collect();
        let expression = expression_of(&source);
        if nodes.iter().any(|node| node.is(Kind::Yield))
            || expression.is_some_and(|root| !root.is_plain_argument())
        {
            return Err("`yield` and a bare `*` are not valid in every place".to_owned());
        }
        let sigils = text.match_indices(SIGIL).map(|(at, _)| at);
        let starts = sigils.filter(|&at| !text[..at].ends_with(SIGIL));
        Ok(Self {
            holes: starts.map(|start| Hole::at(start, text, &nodes)).collect(),
            names: global_names(&nodes),
            awaits: nodes.iter().any(|node| node.is(Kind::Await)),
            precedence: expression.map(Node::precedence),
            text: text.to_owned(),
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.holes.iter().map(|hole| hole.spelling.as_str())
    }

    pub fn global_names(&self) -> &[GlobalName] {
        &self.names
    }

    pub fn is_expression(&self) -> bool {
        self.precedence.is_some()
    }

    /// Where in the result the code of `argument` comes, if a capture carries it there.
    pub fn position_of(&self, argument: Node, found: &Match) -> Option<(usize, usize)> {
        let span = argument.span();
        let overlaps = |run: &Span| run.start < span.end && span.start < run.end;
        let carries_it = |hole: &Hole| {
            found.capture(hole.name()).is_some_and(|capture| capture.runs.iter().any(overlaps))
        };
        Some((self.holes.iter().position(carries_it)?, span.start))
    }
}

/// The longest dotted names among `nodes`, which are in source order.
fn global_names(nodes: &[Node]) -> Vec<GlobalName> {
    let mut names: Vec<GlobalName> = Vec::new();
    for &node in nodes {
        let is_part_of_last = names.last().is_some_and(|last| last.span.covers(node.span()));
        if !is_part_of_last && let Some(words) = global_name(node) {
            let words = words.into_iter().map(str::to_owned).collect();
            names.push(GlobalName { span: node.span(), words });
        }
    }
    names
}

/// The edits that take an item and one comma out of its list.
fn removal(hole: Node, text: &str) -> Vec<Edit> {
    let Some(list) = hole.parent() else {
        return vec![Edit::delete(hole.span())];
    };
    let siblings: Vec<_> = list.children().collect();
    let index = siblings.iter().position(|&sibling| sibling == hole).unwrap_or(0);
    let first_item = usize::from(matches!(list.kind(), Kind::Call | Kind::Subscript));
    let span = match siblings.get(index + 1) {
        Some(next) => Span::new(hole.span().start, next.span().start),
        None if index > first_item => Span::new(siblings[index - 1].span().end, hole.span().end),
        None => {
            let rest = &text[hole.span().end..];
            let after_comma = rest.trim_start().strip_prefix(',').unwrap_or(rest);
            Span::new(hole.span().start, text.len() - after_comma.len())
        }
    };
    let mut edits = Vec::new();
    if list.is(Kind::Tuple) && siblings.len() == 2 {
        // What is left must still be a tuple.
        edits.push(Edit::insert(siblings[1 - index].span().end, ","));
    }
    edits.push(Edit::delete(span));
    edits
}
