//! A dotted name as it is written: in code, in a `case` pattern or in a quoted annotation.

use crate::fix::{Doubt, Doubts, Fact, Importer, Precedent, Skip};
use crate::semantic::{Analysis, Answer, Binding, Scope};
use crate::syntax::{Kind, Mention, Node, StatementKind, TokenKind, is_word_char, tokens};
use crate::text::{MAGIC_MARKER, Span};

pub(super) struct Dotted<'a> {
    pub words: Vec<&'a str>,
    /// For each word, the code from the first word up to it.
    pub spans: Vec<Span>,
    /// Its own node, or the nearest that it has. Its first word is looked up there.
    pub place: Node<'a>,
}

impl<'a> Dotted<'a> {
    /// Every dotted name in the file that ends in `word`, outside imports.
    pub fn all_ending_in(analysis: &Analysis<'a>, word: &str) -> Vec<Self> {
        Self::in_scope_ending_in(analysis, None, word)
    }

    /// Like [`Self::all_ending_in`], for the body of one function or class.
    pub fn in_scope_ending_in(analysis: &Analysis<'a>, scope: Scope, word: &str) -> Vec<Self> {
        let source = analysis.source;
        let mentions = source.mentions(word, source.inside(scope)).into_iter();
        mentions
            .filter(|mention| !source[mention.statement].kind.is_import())
            .filter_map(|mention| Self::ending_at(analysis, mention, word.len()))
            .collect()
    }

    pub fn span(&self) -> Span {
        self.spans[self.spans.len() - 1]
    }

    /// Why its text must not change, if there is a reason.
    pub fn obstacle(&self) -> Option<Skip> {
        if self.place.is_in_shown_field() {
            return Some(Skip::InShownField);
        }
        let is_stand_in =
            |outer: Node| outer.is(Kind::Call) && outer.text().starts_with(MAGIC_MARKER);
        self.place.ancestors().any(is_stand_in).then_some(Skip::InMagic)
    }

    pub fn precedent(&self, analysis: &Analysis<'a>) -> Precedent<'a> {
        Precedent::of(analysis, &self.words, self.place)
    }

    /// Notes that this use no longer needs its import.
    pub fn drop_if_unused(&self, analysis: &Analysis<'a>, importer: &mut Importer) {
        for origin in &analysis.origins.of_name(self.words[0], self.place).all {
            let Binding::Import(alias) = origin.binding else { continue };
            // `import old.tools` may go while `import old.signals` stays.
            let is_plain = alias.root().imported_module().is_none() && !alias.is_renamed();
            let name = if is_plain { alias.text() } else { self.words[0] };
            if self.words.starts_with(&name.split('.').collect::<Vec<_>>()) {
                importer.drop_if_unused(name);
            }
        }
    }

    /// For a fix that stops going through the first word: `mock.patch("app.tools")` would miss it.
    pub fn doubt_if_patched(&self, analysis: &Analysis<'a>, doubts: &mut Doubts) {
        let variable = analysis.scopes.lookup(self.words[0], self.place);
        if analysis.index.is_rebound_elsewhere(&variable) == Answer::Yes {
            doubts.add(
                Doubt::about_text(Fact::NotPatched, self.words[0])
                    .at(self.spans[0])
                    .with_values([]),
            );
        }
    }

    fn ending_at(analysis: &Analysis<'a>, mention: Mention, length: usize) -> Option<Self> {
        let source = analysis.source;
        if let Some(node) = source.expression_at(mention) {
            return Self::of_node(node);
        }
        let last_word = Span::new(mention.offset, mention.offset + length);
        let (words, spans) = words_before(source.text(), last_word)?;
        let place = if source[mention.statement].kind == StatementKind::Case {
            // A pattern has a node only for the first word.
            source.node_at(Mention { offset: spans[0].start, ..mention }, Kind::Name)?
        } else {
            let string = source.string_at(mention)?;
            (is_code_in(string, last_word) && is_quoted_type(analysis, string)).then_some(string)?
        };
        Some(Self { words, spans, place })
    }

    pub fn of_node(node: Node<'a>) -> Option<Self> {
        let words = node.dotted_words()?;
        let prefixes = std::iter::successors(Some(node), |outer| outer.object());
        let mut spans: Vec<_> = prefixes.map(Node::span).collect();
        spans.reverse();
        Some(Self { words, spans, place: node })
    }
}

/// Reads a dotted name backwards from its last word. `None` if it starts with no name: `f().x`.
fn words_before(text: &str, last_word: Span) -> Option<(Vec<&str>, Vec<Span>)> {
    let start = text[..last_word.start].trim_end_matches(|c| is_word_char(c) || c == '.').len();
    let words: Vec<_> = text[start..last_word.end].split('.').collect();
    if words.contains(&"") {
        return None;
    }
    let dots = text[start..last_word.end].match_indices('.').map(|(at, _)| start + at);
    Some((words, dots.chain([last_word.end]).map(|end| Span::new(start, end)).collect()))
}

/// Whether a word in a string would be a name if the string were code: not the `x` of `"Literal['x']"`.
fn is_code_in(string: Node, word: Span) -> bool {
    let Some(literal) = string.as_literal().filter(|literal| !literal.has_fields()) else {
        return false;
    };
    let start = string.span().start + literal.prefix.len() + literal.quote.len();
    let body = Span::new(start, start + literal.body.len());
    let code = tokens(string.source().text(), body).unwrap_or_default();
    code.iter().any(|token| token.kind == TokenKind::Word && token.span() == word)
}

/// Whether a type checker reads `string` as a type.
fn is_quoted_type<'a>(analysis: &Analysis<'a>, string: Node<'a>) -> bool {
    let path_of = |node: Node<'a>| {
        let words = node.dotted_words()?;
        let origins = analysis.origins.of_name(words[0], node);
        Some([&origins.all.last()?.path[..], &words[1..]].concat())
    };
    let mut inner = string;
    while let Some(outer) = inner.parent() {
        let head = outer.child(0).and_then(path_of).unwrap_or_default();
        let is_first_argument = outer.child(1) == Some(inner);
        match (outer.kind(), &head[..]) {
            (Kind::Annotation, _) => return true,
            (Kind::Subscript, [.., "Literal"]) => return false,
            (Kind::Subscript, [.., "Annotated"]) if !is_first_argument => return false,
            (Kind::Subscript, ["typing" | "typing_extensions", _] | ["collections", "abc", _]) => {
                return true;
            }
            (Kind::Subscript, ["builtins", "dict" | "list" | "set" | "tuple" | "type"]) => {
                return true;
            }
            (Kind::Call, ["typing" | "typing_extensions", "cast"]) => return is_first_argument,
            (Kind::Call, ["typing" | "typing_extensions", "TypeVar" | "NewType"]) => {
                return !is_first_argument;
            }
            (Kind::AnnotatedAssign, _) => {
                let annotation = outer.annotation().and_then(path_of);
                return annotation.is_some_and(|path| path.last() == Some(&"TypeAlias"));
            }
            (
                Kind::Subscript
                | Kind::Tuple
                | Kind::List
                | Kind::Binary
                | Kind::Keyword
                | Kind::Parenthesized,
                _,
            ) => inner = outer,
            _ => return false,
        }
    }
    false
}
