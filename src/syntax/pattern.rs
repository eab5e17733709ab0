//! Matches ast-grep patterns against our nodes. ast-grep only matches; `template` splices.

use std::borrow::Cow;

use ast_grep_core::matcher::{MatcherExt, PatternBuilder};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TSLanguage};
use ast_grep_core::{AstGrep, Language, PatternError};

use super::{
    Kind, Literal, Node, Parsing, Source, StatementKind, Token, TokenKind, grammar, is_word_char,
    tokens,
};
use crate::text::{Edit, Span, apply};

/// Stands for `$`, which Python does not allow in a name. It is a letter that no code uses.
pub(super) const SIGIL: char = 'ꓕ';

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
    /// Its tokens, without commas.
    tokens: Vec<String>,
    has_bare_generator: bool,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let source = name_anonymous(parse_snippet(pattern)?);
        let expression = expression_of(&source);
        if expression.is_some_and(|node| node.is(Kind::Name) && node.text().starts_with(SIGIL)) {
            return Err("a metavariable alone would match everything".to_owned());
        }
        let matcher =
            ast_grep_core::Pattern::try_new(&on_one_line(&source, source[0].span), Python)
                .ok()
                .filter(|matcher| !matcher.has_error())
                .ok_or("ast-grep cannot parse it")?;
        let all = significant_tokens(&source, source[0].span);
        let words = all
            .iter()
            .filter(|token| token.kind == TokenKind::Word && !token.text.starts_with(SIGIL));
        let mut words: Vec<_> = words.map(|token| token.text.to_owned()).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let variables =
            source.text().split(|c| !is_word_char(c)).filter(|word| word.starts_with(SIGIL));
        Ok(Self {
            matcher,
            target: expression.map(Node::kind).ok_or(source[0].kind),
            words,
            variables: variables.map(|word| word.replace(SIGIL, "$")).collect(),
            tokens: all.iter().map(|token| token.text.to_owned()).collect(),
            has_bare_generator: expression.and_then(bare_generator).is_some(),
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
            Ok(kind) => node.is(kind) && node.access() == super::Access::Read,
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
        let generator = self.generator_to_enclose(node);
        let added = generator.map(|generator| generator.span().start - node.span().start);
        if let Some(at) = added {
            text.insert(at, '(');
            text.push(')');
        }
        // ast-grep wants the comma of `f($A, $$$REST)` even if nothing follows it.
        let with_comma = node.is(Kind::Call).then(|| format!("{},)", &text[..text.len() - 1]));
        let attempts = [Some(text), with_comma].into_iter().flatten();
        attempts
            .filter_map(|text| self.run_matcher(node, text, added))
            .find(|captures| self.accounts_for(node, captures))
    }

    /// ast-grep lets a node have more than the pattern says, as `a < b < c` has for `$A < $B`, and
    /// overlooks text beside an escape. Replacing such a match would lose code.
    fn accounts_for(&self, node: Node, captures: &[Capture]) -> bool {
        let actual = significant_tokens(node.source(), node.span());
        let mut rest = actual.as_slice();
        let is_same = |expected: &str, token: &Token| match token.kind {
            TokenKind::String if expected.ends_with(['"', '\'']) => {
                expected.contains(SIGIL)
                    || Literal::new(expected).body == Literal::new(token.text).body
            }
            _ => expected == token.text,
        };
        for (index, expected) in self.tokens.iter().enumerate() {
            let length =
                match expected.strip_prefix(SIGIL).map(|name| name.trim_start_matches(SIGIL)) {
                    Some(name) => captures
                        .iter()
                        .find(|capture| capture.name == name)
                        .map_or(0, |capture| significant_tokens(node.source(), capture.span).len()),
                    // The parentheses of a call may be those of its generator, and so part of a capture.
                    None if matches!(expected.as_str(), "(" | ")")
                        && self.shares_parentheses(node, index, rest) =>
                    {
                        0
                    }
                    None if rest.first().is_some_and(|token| is_same(expected, token)) => 1,
                    None => return false,
                };
            rest = rest.get(length..).unwrap_or_default();
        }
        rest.is_empty()
    }

    /// The bare generator of a call, unless the pattern is written with one too.
    fn generator_to_enclose<'a>(&self, call: Node<'a>) -> Option<Node<'a>> {
        bare_generator(call).filter(|_| !self.has_bare_generator)
    }

    fn shares_parentheses(&self, node: Node, index: usize, rest: &[Token]) -> bool {
        let is_last = index + 1 == self.tokens.len();
        self.generator_to_enclose(node).is_some_and(|generator| match rest.first() {
            Some(token) => {
                token.start == generator.span().start
                    && self.tokens[index] == "("
                    && self.tokens[index - 1] != "("
            }
            None => is_last,
        })
    }

    /// `added` is where a parenthesis was put into the node's text.
    fn run_matcher(&self, node: Node, text: String, added: Option<usize>) -> Option<Vec<Capture>> {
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

/// The generator of `f(x for x in y)`.
fn bare_generator(call: Node) -> Option<Node> {
    call.child(1).filter(|argument| call.is(Kind::Call) && argument.span().end == call.span().end)
}

fn significant_tokens(source: &Source, span: Span) -> Vec<Token<'_>> {
    let mut found = tokens(source.text(), span).unwrap_or_default();
    found.retain(|token| token.kind != TokenKind::Comment && token.text != ",");
    found
}

/// Gives each `$_` and `$$$` a name of its own, so that what it matched is known.
fn name_anonymous(source: Source) -> Source {
    let rename = |token: Token| {
        let name = token.text.strip_prefix(SIGIL)?.trim_start_matches(SIGIL);
        let sigils = &token.text[..token.text.len() - name.len()];
        (name.is_empty() || name.starts_with('_'))
            .then(|| Edit::replace(token.span(), format!("{sigils}ANONYMOUS_{}", token.start)))
    };
    let edits: Vec<_> =
        significant_tokens(&source, source.whole()).into_iter().filter_map(rename).collect();
    Source::new(apply(source.text(), source.whole(), &edits), Parsing::Everything)
}
