//! A file's text and outline. Statements are parsed when first asked for.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::lexer::{is_word_byte, word_end};
use super::tree::Tree;
use super::triggers::{Sightings, Triggers};
use super::{
    Flags, Kind, Node, Statement, StatementId, StatementKind, SyntaxError, Token, TokenKind,
    hand_layout, outline, placement, statement, tokens,
};
use crate::text::{Lines, Position, Span};

/// Searching may read the text this many times over before an index of its words is cheaper.
const SEARCHES_BEFORE_INDEXING: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parsing {
    OnDemand,
    /// Parse and examine every statement. Slower, and must give the same answers.
    Everything,
}

/// A whole word in a statement's text. It may be inside a string or a comment.
#[derive(Clone, Copy)]
pub struct Mention {
    pub statement: StatementId,
    pub offset: usize,
}

pub struct Source {
    text: Arc<String>,
    statements: Vec<Statement>,
    parsing: Parsing,
    has_only_ascii_code: OnceLock<bool>,
    trees: OnceLock<Vec<OnceLock<Option<Box<Tree>>>>>,
    first_error: OnceLock<SyntaxError>,
    lines: OnceLock<Lines>,
    hand_layout: OnceLock<Vec<Span>>,
    sightings: OnceLock<Sightings>,
    /// The offsets of each word for which the whole text has been searched.
    searches: FrozenMap<String, Vec<usize>>,
    bytes_searched: AtomicUsize,
    words: OnceLock<FxHashMap<Box<[u8]>, Vec<usize>>>,
}

impl Source {
    /// Scans `text`. If the outline is broken, there are no statements and [`Self::error`] says why.
    pub fn new(text: String, parsing: Parsing) -> Self {
        Self::shared(Arc::new(text), parsing)
    }

    /// Like [`Self::new`], for a text that has other owners.
    pub fn shared(text: Arc<String>, parsing: Parsing) -> Self {
        let (statements, first_error) = match outline::scan(&text) {
            Ok(statements) => (statements, OnceLock::new()),
            Err(error) => (Vec::new(), error.into()),
        };
        let source = Self {
            text,
            statements,
            parsing,
            first_error,
            has_only_ascii_code: OnceLock::new(),
            trees: OnceLock::new(),
            lines: OnceLock::new(),
            hand_layout: OnceLock::new(),
            sightings: OnceLock::new(),
            searches: FrozenMap::new(),
            bytes_searched: AtomicUsize::new(0),
            words: OnceLock::new(),
        };
        if parsing == Parsing::Everything {
            source.all().for_each(|id| _ = source.parse(id));
        }
        source
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }

    pub fn parsing(&self) -> Parsing {
        self.parsing
    }

    /// Whether everything outside strings and comments is ASCII.
    pub fn has_only_ascii_code(&self) -> bool {
        *self.has_only_ascii_code.get_or_init(|| {
            !self.statements.iter().any(|statement| statement.flags.contains(Flags::NON_ASCII_CODE))
        })
    }

    /// The first failure so far. Answers given since may rest on a statement that was not read.
    pub fn error(&self) -> Option<&SyntaxError> {
        self.first_error.get()
    }

    /// The tree of a statement, or `None` if it does not parse.
    pub fn parse(&self, id: StatementId) -> Option<Node<'_>> {
        let trees = self.trees.get_or_init(|| self.all().map(|_| OnceLock::new()).collect());
        let tree = trees[id].get_or_init(|| {
            let parsed = statement::parse(&self.text, id, &self[id]).and_then(|tree| {
                placement::check(Node::root_of(self, &tree))?;
                Ok(tree)
            });
            parsed.map(Box::new).map_err(|error| self.first_error.set(error)).ok()
        });
        Some(Node::root_of(self, tree.as_deref()?))
    }

    /// The trees of the statements that the scan found worth a look, or of all of them.
    pub fn candidates(
        &self,
        found: impl IntoIterator<Item = StatementId>,
    ) -> impl Iterator<Item = Node<'_>> {
        let mut ids: Vec<_> = match self.parsing {
            Parsing::OnDemand => found.into_iter().collect(),
            Parsing::Everything => self.all().collect(),
        };
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().filter_map(|id| self.parse(id))
    }

    pub fn all(&self) -> Range<StatementId> {
        0..self.statements.len()
    }

    /// The statements at any depth in a header's block, or in the file.
    pub fn inside(&self, header: Option<StatementId>) -> Range<StatementId> {
        header.map_or(self.all(), |id| id + 1..self[id].end())
    }

    /// The statements directly in a header's block, or at the top level.
    pub fn block(&self, header: Option<StatementId>) -> impl Iterator<Item = StatementId> + Clone {
        let range = self.inside(header);
        let within = move |id: StatementId| (id < range.end).then_some(id);
        std::iter::successors(within(range.start), move |&id| within(self[id].end()))
    }

    pub fn next_sibling(&self, id: StatementId) -> Option<StatementId> {
        let next = self[id].end();
        self.statements.get(next).filter(|other| other.parent() == self[id].parent()).map(|_| next)
    }

    /// The `elif`, `else`, `except` or `finally` that comes next in the same compound statement.
    pub fn next_clause(&self, id: StatementId) -> Option<StatementId> {
        self.next_sibling(id).filter(|&next| self[next].kind.is_clause())
    }

    /// The headers around a statement, innermost first.
    pub fn enclosing(&self, id: StatementId) -> impl Iterator<Item = StatementId> {
        std::iter::successors(self[id].parent(), |&header| self[header].parent())
    }

    /// The decorator expressions of a `def` or `class`.
    pub fn decorators(&self, id: StatementId) -> impl Iterator<Item = Node<'_>> {
        let above = (0..id).rev().take_while(|&other| self[other].kind == StatementKind::Decorator);
        above.filter_map(|decorator| self.parse(decorator)?.expression())
    }

    /// A statement with its block.
    pub fn extent(&self, id: StatementId) -> Span {
        self[id].span().join(self[self[id].end() - 1].span())
    }

    /// The last statement that starts at or before `offset`.
    pub fn statement_before(&self, offset: usize) -> Option<StatementId> {
        self.statements.partition_point(|statement| statement.span().start <= offset).checked_sub(1)
    }

    pub fn statement_at(&self, offset: usize) -> Option<StatementId> {
        self.statement_before(offset).filter(|&id| offset < self[id].span().end)
    }

    /// Finds all the `triggers` in one pass, so that asking for any of them later costs nothing.
    pub fn look_for(&self, triggers: &Triggers) {
        self.sightings.get_or_init(|| triggers.sightings(&self.text));
    }

    /// The offsets of `needle` anywhere in the text, in order. They may overlap.
    pub fn occurrences(&self, needle: &str) -> Vec<usize> {
        match self.sighted(needle) {
            Some(offsets) => offsets.to_vec(),
            None => self.search(needle, self.whole()),
        }
    }

    fn sighted(&self, needle: &str) -> Option<&[usize]> {
        self.sightings.get()?.of(needle)
    }

    fn search(&self, needle: &str, span: Span) -> Vec<usize> {
        let bytes = &self.text.as_bytes()[..span.end];
        let finder = memmem::Finder::new(needle);
        let mut offsets = Vec::new();
        let mut from = span.start;
        while let Some(distance) = bytes.get(from..).and_then(|rest| finder.find(rest)) {
            offsets.push(from + distance);
            from += distance + 1;
        }
        offsets
    }

    /// The statements whose text contains `needle`, once for each occurrence.
    pub fn containing(&self, needle: &str) -> impl Iterator<Item = StatementId> {
        self.occurrences(needle).into_iter().filter_map(|offset| self.statement_at(offset))
    }

    /// Every occurrence of `word` in a range of statements, in order.
    pub fn mentions(&self, word: &str, within: Range<StatementId>) -> Vec<Mention> {
        if within.is_empty() {
            return Vec::new();
        }
        let span = self[within.start].span().join(self[within.end - 1].span());
        let mention = |offset| Some(Mention { statement: self.statement_at(offset)?, offset });
        self.word_offsets(word, span).into_iter().filter_map(mention).collect()
    }

    /// Where `word` stands in `span` as a whole word. Many such questions are answered from an index.
    pub fn word_offsets(&self, word: &str, span: Span) -> Vec<usize> {
        let searched;
        let offsets = match self.offsets_in_whole_text(word, span) {
            Some(all) => {
                let before = |limit: usize| all.partition_point(|&offset| offset < limit);
                &all[before(span.start)..before(span.end)]
            }
            None => {
                searched = self.search(word, span);
                &searched
            }
        };
        let bytes = self.text.as_bytes();
        let is_boundary = |at: usize| !bytes.get(at).copied().is_some_and(is_word_byte);
        offsets
            .iter()
            .copied()
            .filter(|&offset| {
                is_boundary(offset.wrapping_sub(1)) && is_boundary(offset + word.len())
            })
            .collect()
    }

    /// Where `word` may stand in the whole text, unless searching only `span` is cheaper.
    fn offsets_in_whole_text(&self, word: &str, span: Span) -> Option<&[usize]> {
        let is_wide = span.len() > self.text.len() / 4;
        if is_wide && let Some(known) = self.sighted(word).or_else(|| self.searches.get(word)) {
            return Some(known);
        }
        let searched = self.bytes_searched.fetch_add(span.len(), Ordering::Relaxed);
        if searched > SEARCHES_BEFORE_INDEXING * self.text.len() {
            return Some(self.word_index().get(word.as_bytes()).map_or(&[], Vec::as_slice));
        }
        // The same word is often asked about again.
        is_wide.then(|| self.searches.insert(word.to_owned(), self.search(word, self.whole())))
    }

    fn word_index(&self) -> &FxHashMap<Box<[u8]>, Vec<usize>> {
        self.words.get_or_init(|| {
            let (bytes, mut index, mut at) =
                (self.text.as_bytes(), FxHashMap::<Box<[u8]>, Vec<usize>>::default(), 0);
            while at < bytes.len() {
                let end = word_end(bytes, at);
                match index.get_mut(&bytes[at..end]) {
                    _ if end == at => {}
                    Some(offsets) => offsets.push(at),
                    None => _ = index.insert(bytes[at..end].into(), vec![at]),
                }
                at = end + 1;
            }
            index
        })
    }

    /// Whether a mention could be a target other than a parameter, judged without parsing.
    pub fn may_bind(&self, mention: Mention) -> bool {
        use StatementKind::*;
        let statement = &self[mention.statement];
        self.parsing == Parsing::Everything
            || statement.flags.contains(Flags::WALRUS)
            || match statement.kind {
                Simple => mention.offset < statement.targets_end(),
                Def | Class => !self.text[statement.span().start..mention.offset].contains('('),
                If | Elif | While | Match | Decorator | Return | Raise | Assert => false,
                _ => true,
            }
    }

    /// The `Name` or `Label` that a mention is, if it is one.
    pub fn node_at(&self, mention: Mention, kind: Kind) -> Option<Node<'_>> {
        self.parse(mention.statement)?.starting_at(mention.offset, kind)
    }

    /// The name that a mention is, or the attribute that it ends.
    pub fn expression_at(&self, mention: Mention) -> Option<Node<'_>> {
        if let Some(name) = self.node_at(mention, Kind::Name) {
            return Some(name);
        }
        self.node_at(mention, Kind::Label)?.parent().filter(|parent| parent.is(Kind::Attribute))
    }

    /// The string whose text holds a mention.
    pub fn string_at(&self, mention: Mention) -> Option<Node<'_>> {
        let innermost = self.parse(mention.statement)?.innermost_at(mention.offset)?;
        innermost.is(Kind::String).then_some(innermost)
    }

    /// The comments in `span`, which starts and ends between tokens.
    pub fn comments(&self, span: Span) -> Vec<Token<'_>> {
        if !self.text()[span].contains('#') {
            return Vec::new();
        }
        let mut found = tokens(&self.text, span).unwrap_or_default();
        found.retain(|token| token.kind == TokenKind::Comment);
        found
    }

    /// The comment that ends the line of a statement.
    pub fn trailing_comment(&self, id: StatementId) -> Option<Token<'_>> {
        let end = self[id].span().end;
        let next = self.statements.get(id + 1).map_or(self.text.len(), |next| next.span().start);
        self.comments(Span::new(end, self.line(end).end.min(next))).pop()
    }

    /// Whether `offset` is under a `# fmt: off`.
    pub fn is_laid_out_by_hand(&self, offset: usize) -> bool {
        let regions = self.hand_layout.get_or_init(|| hand_layout::regions(&self.text));
        let next = regions.partition_point(|region| region.end <= offset);
        regions.get(next).is_some_and(|region| region.start <= offset)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.text))
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    /// The line that holds `offset`, with its line end.
    pub fn whole_line(&self, offset: usize) -> Span {
        self.lines().whole_line(&self.text, offset)
    }

    /// The line that holds `offset`, without its line end.
    pub fn line(&self, offset: usize) -> Span {
        let line = self.whole_line(offset);
        Span::new(line.start, line.start + self.text()[line].trim_end_matches(['\r', '\n']).len())
    }

    /// The lines that `span` touches, with the last line end.
    pub fn whole_lines(&self, span: Span) -> Span {
        self.whole_line(span.start)
            .join(self.whole_line(span.end.saturating_sub(1).max(span.start)))
    }

    /// Whether only whitespace comes before `offset` on its line.
    pub fn starts_line(&self, offset: usize) -> bool {
        self.text[self.whole_line(offset).start..offset]
            .bytes()
            .all(|byte| byte.is_ascii_whitespace())
    }

    /// The whitespace that starts the line of `offset`.
    pub fn indentation(&self, offset: usize) -> &str {
        let line = &self.text()[self.line(offset)];
        let indentation = &line[..line.len() - line.trim_ascii_start().len()];
        indentation.rsplit('\x0c').next().unwrap_or_default()
    }

    /// The line end in use at `offset`: that line's, or else the one before it.
    pub fn newline(&self, offset: usize) -> &'static str {
        let line = self.whole_line(offset);
        let end = if self.text()[line].ends_with('\n') { line.end } else { line.start };
        if self.text[..end].ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

/// Two files with the same text are still two files.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Source {}

impl Hash for Source {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl std::ops::Index<StatementId> for Source {
    type Output = Statement;

    fn index(&self, id: StatementId) -> &Statement {
        &self.statements[id]
    }
}
