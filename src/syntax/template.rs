//! The replacement of a project rule, and the splicing of captured source text into it.

use super::pattern::{SIGIL, expression_of, parse_snippet};
use super::{Capture, Kind, Node, Parsing, Precedence, Source, is_word_char};
use crate::text::{Edit, Span, apply};

const INVALID: &str = "the result would not be valid Python";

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

pub struct Template {
    text: String,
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
        if nodes.iter().any(|node| node.is(Kind::Yield))
            || expression_of(&source).is_some_and(|root| !root.is_plain_argument())
        {
            return Err("`yield` and a bare `*` are not valid in every place".to_owned());
        }
        let starts =
            text.match_indices(SIGIL).map(|(at, _)| at).filter(|&at| !text[..at].ends_with(SIGIL));
        let holes = starts.map(|start| {
            let name = text[start..].trim_start_matches(SIGIL);
            let length = name
                .find(|c: char| !(c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_'))
                .unwrap_or(name.len());
            let span = Span::new(start, text.len() - name.len() + length);
            let node =
                nodes.iter().copied().find(|node| node.is(Kind::Name) && node.span() == span);
            let spelling = text[span].replace(SIGIL, "$");
            Hole {
                span,
                spelling,
                required: node.map(Node::required_precedence),
                in_string: nodes
                    .iter()
                    .any(|node| node.is(Kind::String) && node.span().covers(span)),
                in_brackets: node.is_some_and(|node| node.is_in_brackets() && !node.is_in_field()),
                when_empty: node
                    .map_or_else(|| vec![Edit::delete(span)], |node| removal(node, text)),
            }
        });
        Ok(Self {
            holes: holes.collect(),
            awaits: nodes.iter().any(|node| node.is(Kind::Await)),
            precedence: expression_of(&source).map(Node::precedence),
            text: text.to_owned(),
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.holes.iter().map(|hole| hole.spelling.as_str())
    }

    pub fn is_expression(&self) -> bool {
        self.precedence.is_some()
    }

    /// The text to put in place of `site`, or the reason why there is none.
    pub fn fill(&self, site: Node, captures: &[Capture]) -> Result<String, &'static str> {
        let source = site.source();
        let is_async = source[site.statement()]
            .scope
            .is_some_and(|id| source[id].flags.contains(super::Flags::ASYNC));
        if self.awaits
            && (!is_async
                || site
                    .ancestors()
                    .any(|outer| matches!(outer.kind(), Kind::Lambda | Kind::Generator)))
        {
            return Err(INVALID);
        }
        let captured = |hole: &Hole| {
            captures.iter().find(|capture| capture.name == hole.spelling.trim_start_matches('$'))
        };
        let used: Vec<Span> =
            self.holes.iter().filter_map(captured).map(|capture| capture.span).collect();
        let mut comments = source.comments(site.span());
        comments.retain(|comment| !used.iter().any(|span| span.covers(comment.span())));
        let newline = source.newline(site.span().start);
        let (mut edits, mut needs_brackets) = (Vec::<Edit>::new(), false);
        for hole in &self.holes {
            let Some(capture) = captured(hole).filter(|capture| capture.span.len() > 0) else {
                edits.extend(hole.when_empty.iter().cloned());
                continue;
            };
            if capture.is_special_argument {
                return Err("a metavariable would stand for a keyword or unpacked argument");
            }
            let node = site.subtree().find(|node| node.span() == capture.span);
            let is_many = hole.spelling.starts_with("$$$");
            let captured_text = &source.text()[capture.span];
            let is_code = node.is_some() || is_many;
            let breaks_string = hole.in_string
                && is_code
                && captured_text.contains(['"', '\'', '\\', '\n', '#', '{']);
            if breaks_string
                || (hole.required.is_some() && !is_code && !is_valid(format!("({captured_text})")))
            {
                return Err(INVALID);
            }
            let is_whole = hole.span.len() == self.text.len();
            let required = if is_whole { Some(site.required_precedence()) } else { hole.required };
            let mut text = match (node, required) {
                (Some(node), Some(required)) if node.precedence() < required => {
                    node.text_for(required).into_owned()
                }
                _ => source.text()[capture.span].to_owned(),
            };
            if is_many && capture.has_trailing_comma && self.text[hole.span.end..].starts_with(')')
            {
                text.push(',');
            }
            // A comment outside all captures follows the capture that it followed.
            let next =
                used.iter().map(|span| span.start).filter(|&start| start >= capture.span.end).min();
            let follows = |at: usize| {
                hole.required.is_some()
                    && at >= capture.span.end
                    && next.is_none_or(|next| at < next)
            };
            for comment in comments.extract_if(.., |comment| follows(comment.start)) {
                text.extend(["  ", comment.text, newline]);
            }
            if hole.required.is_some() {
                let leading = comments.extract_if(.., |comment| comment.start < capture.span.start);
                text = leading
                    .flat_map(|comment| [newline, comment.text, newline])
                    .collect::<String>()
                    + &text;
            }
            needs_brackets |= !hole.in_brackets && text.contains('\n');
            edits.push(Edit::replace(hole.span, text));
        }
        edits.sort();
        // Two empty neighbours both claim the comma between them.
        edits.dedup_by(|later, earlier| {
            let overlaps = later.span.start < earlier.span.end;
            if overlaps {
                earlier.span = earlier.span.join(later.span);
            }
            overlaps
        });
        let mut text = apply(&self.text, Span::new(0, self.text.len()), &edits);
        needs_brackets |= !comments.is_empty();
        text.extend(comments.iter().flat_map(|comment| ["  ", comment.text, newline]));
        let needs_brackets = needs_brackets && !site.is_in_brackets();
        match self.precedence {
            Some(own)
                if needs_brackets
                    || (site.parent().is_some() && own < site.required_precedence()) =>
            {
                text = format!("({text})")
            }
            None if needs_brackets => {
                return Err("a comment or a line break would have nowhere to go");
            }
            _ => {}
        }
        if source.text()[..site.span().start].ends_with(is_word_char)
            && text.starts_with(is_word_char)
        {
            text.insert(0, ' ');
        }
        let wrapped = if self.is_expression() { format!("({text})") } else { text.clone() };
        is_valid(wrapped).then_some(text).ok_or(INVALID)
    }
}

fn removal(hole: Node, text: &str) -> Vec<Edit> {
    let siblings: Vec<_> = hole.parent().into_iter().flat_map(Node::children).collect();
    let index = siblings.iter().position(|&sibling| sibling == hole).unwrap_or(0);
    let first_item = usize::from(
        hole.parent().is_some_and(|parent| matches!(parent.kind(), Kind::Call | Kind::Subscript)),
    );
    let span = match siblings.get(index + 1) {
        Some(next) => Span::new(hole.span().start, next.span().start),
        None if index > first_item => Span::new(siblings[index - 1].span().end, hole.span().end),
        None => {
            let rest = &text[hole.span().end..];
            Span::new(
                hole.span().start,
                text.len() - rest.trim_start().strip_prefix(',').unwrap_or(rest).len(),
            )
        }
    };
    let leaves_one_tuple =
        siblings.len() == 2 && hole.parent().is_some_and(|parent| parent.is(Kind::Tuple));
    let comma = leaves_one_tuple.then(|| Edit::insert(siblings[1 - index].span().end, ","));
    comma.into_iter().chain([Edit::delete(span)]).collect()
}

/// The grammar accepts arguments in orders that Python does not, so check those too.
fn is_valid(text: String) -> bool {
    let source = Source::new(text, Parsing::Everything);
    let is_ordered = |arguments: Vec<Node>| {
        let mut keywords = Vec::new();
        let mut after_mapping = false;
        arguments.iter().all(|argument| match argument.kind() {
            Kind::Keyword => {
                let label = argument.child(0).map(Node::text);
                let is_new = !keywords.contains(&label);
                keywords.push(label);
                is_new
            }
            Kind::DoubleStarred => {
                after_mapping = true;
                true
            }
            Kind::Starred => !after_mapping,
            _ => keywords.is_empty() && !after_mapping,
        })
    };
    let mut nodes = source.all().filter_map(|id| source.parse(id)).flat_map(Node::subtree);
    let is_placed = |node: Node| {
        let outer = node.parent().map(Node::kind);
        match node.kind() {
            Kind::DoubleStarred => matches!(outer, Some(Kind::Call | Kind::Dict | Kind::Lambda)),
            Kind::Starred => outer != Some(Kind::Parenthesized),
            _ => node.as_call().is_none_or(|(_, arguments)| is_ordered(arguments)),
        }
    };
    source.error().is_none() && nodes.all(is_placed)
}
