//! Patterns in ast-grep's syntax, matched against our own trees. `template` splices the captures.

mod element;
mod form;
mod matcher;
mod snippet;

pub(super) use snippet::{SIGIL, expression_of, global_name, parse_snippet};

use super::{
    Access, Kind, Node, Source, StatementId, StatementKind, TokenKind, is_word_char, tokens,
};
use crate::text::Span;
use form::Form;

/// A node that fits a pattern.
pub struct Match<'a> {
    pub node: Node<'a>,
    pub captures: Vec<Capture<'a>>,
    /// Keyword arguments that stand elsewhere in their call than in the pattern.
    pub displaced: Vec<Node<'a>>,
    /// The names that matched by what they resolve to.
    pub resolved: Vec<Node<'a>>,
}

/// Says what names stand for, for a pattern that resolves its own.
pub trait Resolve<'a> {
    fn is(&self, node: Node<'a>, path: &[String]) -> bool;

    /// The statements that may use something called `word`, under any alias.
    fn statements_naming(&self, word: &'a str) -> Vec<StatementId>;
}

impl<'a> Match<'a> {
    /// `name` is without its `$`.
    pub fn capture(&self, name: &str) -> Option<&Capture<'a>> {
        self.captures.iter().find(|capture| capture.name == name)
    }

    /// The names that the pattern spells out, as opposed to those in captured code.
    pub fn own_names(&self) -> Vec<Node<'a>> {
        let runs = self.captures.iter().flat_map(|capture| &capture.runs);
        let is_captured = |node: Node| runs.clone().any(|run| run.covers(node.span()));
        let (mut names, mut pending) = (Vec::new(), vec![self.node]);
        while let Some(node) = pending.pop() {
            if is_captured(node) {
                continue;
            }
            if node.is(Kind::Name) && node.access().reads() {
                names.push(node);
            }
            pending.extend(node.children());
        }
        names.sort_by_key(|name| name.span());
        names
    }
}

/// What a metavariable matched.
pub struct Capture<'a> {
    pub name: String,
    /// None for a `$$$NAME` that matched nothing, and several if keywords lay among its items.
    pub runs: Vec<Span>,
    /// Set if it is exactly one node.
    pub node: Option<Node<'a>>,
    /// Its last item is followed by a comma and a closing bracket.
    pub has_trailing_comma: bool,
}

impl Capture<'_> {
    pub fn text(&self, source: &Source) -> String {
        let runs: Vec<_> = self.runs.iter().map(|&run| &source.text()[run]).collect();
        runs.join(", ")
    }
}

/// What a pattern can match.
#[derive(Clone, Copy)]
enum Target {
    Expression,
    Statement(StatementKind),
}

pub struct Pattern {
    form: Form,
    target: Target,
    /// A word that every match holds.
    longest_word: Option<String>,
    variables: Vec<String>,
}

impl Pattern {
    /// If it `resolves`, its dotted names match by meaning and not by spelling.
    pub fn new(pattern: &str, resolves: bool) -> Result<Self, String> {
        let source = parse_snippet(pattern)?;
        let (root, target) = match expression_of(&source) {
            Some(expression) => (Some(expression), Target::Expression),
            None => (source.parse(0), Target::Statement(source[0].kind)),
        };
        let root = root.ok_or("it cannot be parsed")?;
        if root.is(Kind::Name) && root.text().starts_with(SIGIL) {
            return Err("a metavariable alone would match everything".to_owned());
        }
        let all_tokens = tokens(source.text(), root.span()).unwrap_or_default();
        let longest_word = all_tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Word && !token.text.starts_with(SIGIL))
            .max_by_key(|token| token.text.len())
            .map(|token| token.text.to_owned());
        let words = source.text().split(|c| !is_word_char(c));
        let variables = words
            .filter(|word| form::variable(word).is_some_and(|variable| variable.name.is_some()))
            .map(|word| word.replace(SIGIL, "$"))
            .collect();
        Ok(Self { form: Form::of(root, resolves), target, longest_word, variables })
    }

    /// The metavariables that capture, spelt `$A` or `$$$A`.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    pub fn is_expression(&self) -> bool {
        matches!(self.target, Target::Expression)
    }

    /// Every match in the file. Only statements that hold the pattern's longest word are parsed.
    pub fn find<'a>(&'a self, source: &'a Source, names: &dyn Resolve<'a>) -> Vec<Match<'a>> {
        let resolved_word = self.form.paths().first().and_then(|path| path.last());
        let statements: Vec<_> = match (resolved_word, &self.longest_word) {
            (Some(word), _) => names.statements_naming(word),
            (None, Some(word)) => {
                let mentions = source.mentions(word, source.all());
                mentions.iter().map(|mention| mention.statement).collect()
            }
            (None, None) => source.all().collect(),
        };
        let is_candidate = |node: &Node| match self.target {
            Target::Expression => node.access() == Access::Read,
            Target::Statement(kind) => {
                node.parent().is_none() && source[node.statement()].kind == kind
            }
        };
        let nodes = source.candidates(statements).flat_map(Node::subtree).filter(is_candidate);
        nodes.filter_map(|node| matcher::try_match(&self.form, node, names)).collect()
    }
}
