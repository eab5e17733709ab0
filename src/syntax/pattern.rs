//! Matches ast-grep patterns against our nodes. ast-grep only matches; `template` splices.

use std::borrow::Cow;

use ast_grep_core::matcher::{MatcherExt, PatternBuilder};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TSLanguage};
use ast_grep_core::{AstGrep, Language, PatternError};

use super::{Kind, Node, Parsing, Source, StatementKind, TokenKind, grammar, is_word_char, tokens};
use crate::text::Span;

/// Stands for `$`, which Python does not allow in a name.
pub(super) const SIGIL: char = 'µ';

#[derive(Clone)]
struct Python;

impl Language for Python {
    fn expando_char(&self) -> char {
        SIGIL
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        grammar::language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        grammar::language().field_id_for_name(field).map(std::num::NonZero::get)
    }

    fn build_pattern(
        &self,
        builder: &PatternBuilder,
    ) -> Result<ast_grep_core::Pattern, PatternError> {
        builder.build(|text| StrDoc::try_new(text, Self))
    }
}

impl LanguageExt for Python {
    fn get_ts_language(&self) -> TSLanguage {
        grammar::language()
    }
}

/// Parses a pattern or a replacement, with `$` spelt as [`SIGIL`].
pub(super) fn parse_snippet(snippet: &str) -> Result<Source, String> {
    let snippet = snippet.trim();
    let is_sigil = |at: usize| {
        let name = snippet[at..].trim_start_matches('$');
        name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
            || snippet[..snippet.len() - name.len()].ends_with("$$$")
    };
    let text = snippet
        .char_indices()
        .map(|(at, c)| if c == '$' && is_sigil(at) { SIGIL } else { c })
        .collect();
    let source = Source::new(text, Parsing::Everything);
    if let Some(error) = source.error() {
        Err(error.message.replace(SIGIL, "$"))
    } else if source.all().len() != 1 || source[0].kind == StatementKind::Decorator {
        Err("it must be one expression or one simple statement".to_owned())
    } else {
        Ok(source)
    }
}

/// The expression that a snippet is, if it is no other kind of statement.
pub(super) fn expression_of(snippet: &Source) -> Option<Node<'_>> {
    snippet
        .parse(0)
        .filter(|root| snippet[0].kind == StatementKind::Simple && root.is(Kind::Statement))?
        .child(0)
}

/// What a metavariable matched.
pub struct Capture {
    pub name: String,
    /// Empty for a `$$$NAME` that matched nothing.
    pub span: Span,
    pub has_trailing_comma: bool,
    /// A `$NAME` that matched `k=1` or `*a`.
    pub is_special_argument: bool,
}

pub struct Pattern {
    matcher: ast_grep_core::Pattern,
    /// The kind of expression that it matches, or else the kind of statement.
    target: Result<Kind, StatementKind>,
    words: Vec<String>,
    variables: Vec<String>,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let source = parse_snippet(pattern)?;
        let expression = expression_of(&source);
        if expression.is_some_and(|node| node.is(Kind::Name) && node.text().starts_with(SIGIL)) {
            return Err("a metavariable alone would match everything".to_owned());
        }
        let matcher =
            ast_grep_core::Pattern::try_new(&on_one_line(&source, source[0].span), Python)
                .ok()
                .filter(|matcher| !matcher.has_error())
                .ok_or("ast-grep cannot parse it")?;
        let all = tokens(source.text(), source.whole()).unwrap_or_default();
        let words = all
            .iter()
            .filter(|token| token.kind == TokenKind::Word && !token.text.starts_with(SIGIL));
        let mut words: Vec<_> = words.map(|token| token.text.to_owned()).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let variables =
            source.text().split(|c| !is_word_char(c)).filter(|word| word.starts_with(SIGIL));
        let variables = variables
            .map(|word| word.replace(SIGIL, "$"))
            .filter(|word| !word.trim_start_matches('$').starts_with('_'));
        Ok(Self {
            matcher,
            target: expression.map(Node::kind).ok_or(source[0].kind),
            words,
            variables: variables.collect(),
        })
    }

    /// The metavariables that capture, spelt `$A` or `$$$A`.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    pub fn is_expression(&self) -> bool {
        self.target.is_ok()
    }

    /// Every match in the file. Only statements that hold the pattern's longest word are parsed.
    pub fn find<'a>(&self, source: &'a Source) -> Vec<(Node<'a>, Vec<Capture>)> {
        let statements: Vec<_> = match self.words.first() {
            Some(word) => source
                .mentions(word, source.all())
                .iter()
                .map(|mention| mention.statement)
                .collect(),
            None => source.all().collect(),
        };
        let is_candidate = |node: &Node| match self.target {
            Ok(kind) => {
                node.is(kind) && !(kind == Kind::Name && node.access() != super::Access::Read)
            }
            Err(kind) => node.parent().is_none() && source[node.statement()].kind == kind,
        };
        let nodes = source.candidates(statements).flat_map(Node::subtree).filter(is_candidate);
        nodes
            .filter(|node| self.words.iter().all(|word| node.text().contains(word)))
            .filter_map(|node| Some((node, self.captures(node)?)))
            .collect()
    }

    /// Each node is parsed alone, out of reach of the grammar's faults with stars and dedents.
    fn captures(&self, node: Node) -> Option<Vec<Capture>> {
        let mut text = on_one_line(node.source(), node.span()).into_owned();
        // `f(x for x in y)` has no argument list for a pattern to match, so give it one.
        let generator = node
            .child(1)
            .filter(|argument| node.is(Kind::Call) && argument.span().end == node.span().end);
        let added = generator.map(|generator| generator.span().start - node.span().start);
        if let Some(at) = added {
            text.insert(at, '(');
            text.push(')');
        }
        let original = |offset: usize| {
            node.span().start + offset - usize::from(added.is_some_and(|at| offset > at))
        };
        let tree =
            grammar::syntax_tree(text.as_bytes()).filter(|tree| !tree.root_node().has_error())?;
        let length = text.len();
        let document = AstGrep::doc(StrDoc { src: text, lang: Python, tree });
        let spine = std::iter::successors(Some(document.root()), |outer| outer.child(0));
        let found = spine
            .take_while(|inner| inner.range().len() == length)
            .find_map(|inner| self.matcher.match_node(inner))?;
        let bound = found.get_env();
        let capture = |variable| {
            let (name, nodes, is_single) = match variable {
                MetaVariable::Capture(name, _) => {
                    (name.clone(), vec![bound.get_match(&name)?.clone()], true)
                }
                MetaVariable::MultiCapture(name) => {
                    (name.clone(), bound.get_multiple_matches(&name), false)
                }
                _ => return None,
            };
            let mut items = nodes.iter().filter(|item| item.kind() != ",").map(|item| item.range());
            let span = items.next().map_or(Span::empty(node.span().end), |first| {
                Span::new(
                    original(first.start),
                    original(items.next_back().map_or(first.end, |last| last.end)),
                )
            });
            let rest = tokens(node.source().text(), Span::new(span.end, node.span().end))
                .unwrap_or_default();
            let mut rest = rest.iter().filter(|token| token.kind != TokenKind::Comment);
            let has_trailing_comma = rest.next().is_some_and(|token| token.text == ",")
                && rest.next().is_some_and(|token| token.kind == TokenKind::Close);
            let is_special_argument = is_single
                && (nodes[0].kind() == "keyword_argument" || nodes[0].text().starts_with('*'));
            Some(Capture { name, span, has_trailing_comma, is_special_argument })
        };
        Some(bound.get_matched_variables().filter_map(capture).collect())
    }
}

/// The text of `span` at the same length, with spaces for the comments and line breaks.
fn on_one_line(source: &Source, span: Span) -> Cow<'_, str> {
    let text = &source.text()[span];
    if !text.contains('\n') {
        return text.into();
    }
    let mut flat = String::with_capacity(text.len());
    for token in tokens(source.text(), span)
        .unwrap_or_default()
        .iter()
        .filter(|token| token.kind != TokenKind::Comment)
    {
        flat.extend(std::iter::repeat_n(' ', token.start - span.start - flat.len()));
        flat.push_str(token.text);
    }
    flat.into()
}
