//! A file's text and outline. Statements are parsed when first asked for.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::globals::Globals;
use super::outline::{LiteralRange, Outline};
use super::slots::Slots;
use super::tree::Tree;
use super::{
    Code, Flags, Kind, Node, Statement, StatementId, StatementKind, SyntaxError, Token,
    hand_layout, lexer, outline, placement, statement,
};
use crate::text::{Lines, Position, Span};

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
    code: Arc<Code>,
    statements: Arc<[Statement]>,
    literals: Arc<[LiteralRange]>,
    derived: Arc<Derived>,
    parsing: Parsing,
    first_error: OnceLock<SyntaxError>,
}

/// What is worked out on first use, from the text alone.
#[derive(Default)]
struct Derived {
    trees: OnceLock<Slots<Box<Result<Tree, SyntaxError>>>>,
    has_only_ascii_code: OnceLock<bool>,
    imports: OnceLock<Vec<StatementId>>,
    globals: OnceLock<Globals>,
    lines: OnceLock<Lines>,
    hand_layout: OnceLock<Vec<Span>>,
}

impl Source {
    /// Scans `text`. If the outline is broken, there are no statements and [`Self::error`] says why.
    pub fn new(text: String, parsing: Parsing) -> Self {
        Self::of_code(Arc::new(Code::new(text)), parsing)
    }

    /// Like [`Self::new`], for code that has other owners.
    pub fn of_code(code: Arc<Code>, parsing: Parsing) -> Self {
        let (outline, first_error) = match outline::scan(code.text()) {
            Ok(outline) => (outline, OnceLock::new()),
            Err(error) => (Outline::default(), error.into()),
        };
        let (statements, literals) = (outline.statements.into(), outline.literals.into());
        Self { code, statements, literals, derived: Arc::default(), parsing, first_error }
            .parsed_if_asked()
    }

    /// Another source with the same text, whose outline must be sound. The two share their work, but
    /// each knows only the errors of the statements that it was asked for.
    pub fn twin(&self, parsing: Parsing) -> Self {
        let twin = Self {
            code: self.code.clone(),
            statements: self.statements.clone(),
            literals: self.literals.clone(),
            derived: self.derived.clone(),
            parsing,
            first_error: OnceLock::new(),
        };
        twin.parsed_if_asked()
    }

    fn parsed_if_asked(self) -> Self {
        if self.parsing == Parsing::Everything {
            self.all().for_each(|id| _ = self.parse(id));
        }
        self
    }

    pub fn code(&self) -> &Arc<Code> {
        &self.code
    }

    pub fn text(&self) -> &str {
        self.code.text()
    }

    pub fn whole(&self) -> Span {
        self.code.whole()
    }

    pub fn parsing(&self) -> Parsing {
        self.parsing
    }

    /// Whether everything outside strings and comments is ASCII.
    pub fn has_only_ascii_code(&self) -> bool {
        *self.derived.has_only_ascii_code.get_or_init(|| {
            !self.statements.iter().any(|statement| statement.flags.contains(Flags::NON_ASCII_CODE))
        })
    }

    /// The first failure so far. Answers given since may rest on a statement that was not read.
    pub fn error(&self) -> Option<&SyntaxError> {
        self.first_error.get()
    }

    /// The tree of a statement, or `None` if it does not parse.
    pub fn parse(&self, id: StatementId) -> Option<Node<'_>> {
        let trees = self.derived.trees.get_or_init(|| Slots::new(self.statements.len()));
        match &**trees.get_or_init(id, || Box::new(self.parse_afresh(id))) {
            Ok(tree) => Some(Node::root_of(self, tree)),
            Err(error) => {
                self.first_error.get_or_init(|| error.clone());
                None
            }
        }
    }

    fn parse_afresh(&self, id: StatementId) -> Result<Tree, SyntaxError> {
        let tree = statement::parse(self.text(), id, &self[id])?;
        placement::check(Node::root_of(self, &tree))?;
        Ok(tree)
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

    /// The import statements, at any depth.
    pub fn imports(&self) -> impl Iterator<Item = StatementId> {
        let find = || self.all().filter(|&id| self[id].kind.is_import()).collect();
        self.derived.imports.get_or_init(find).iter().copied()
    }

    /// The items of all those, in order.
    pub fn import_items(&self) -> impl Iterator<Item = Node<'_>> {
        self.imports().filter_map(|id| self.parse(id)).flat_map(Node::aliases)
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

    /// The statements directly under a header, for slice patterns.
    pub fn body(&self, header: StatementId) -> SmallVec<[StatementId; 4]> {
        self.block(Some(header)).collect()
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

    /// The offsets of `needle` anywhere in the text, in order.
    pub fn occurrences(&self, needle: &str) -> Vec<usize> {
        memchr::memmem::find_iter(self.text().as_bytes(), needle).collect()
    }

    /// Whether `word` stands anywhere in the text, comments included.
    pub fn has_word(&self, word: &str) -> bool {
        !self.code.offsets_of(word, self.whole()).is_empty()
    }

    /// Whether `word` stands in a statement, or anywhere in its block.
    pub fn has_word_in(&self, id: StatementId, word: &str) -> bool {
        !self.mentions(word, self.statements_of(id)).is_empty()
    }

    /// The statements whose text contains `needle`, once for each occurrence.
    pub fn containing(&self, needle: &str) -> impl Iterator<Item = StatementId> {
        self.occurrences(needle).into_iter().filter_map(|offset| self.statement_at(offset))
    }

    /// Every occurrence of `word` in a range of statements, in order.
    pub fn mentions(&self, word: &str, within: Range<StatementId>) -> Vec<Mention> {
        let mut mentions = Vec::new();
        if within.is_empty() {
            return mentions;
        }
        let span = self[within.start].span().join(self[within.end - 1].span());
        let mut statement = within.start;
        for offset in self.code.offsets_of(word, span) {
            // The offsets come in order, so the search goes on from the last statement.
            statement += count_starting_by(offset, &self.statements[statement + 1..within.end]);
            if offset < self[statement].span().end {
                mentions.push(Mention { statement, offset });
            }
        }
        mentions
    }

    /// Whether a mention could be a target other than a parameter, judged without parsing.
    pub fn may_bind(&self, mention: Mention) -> bool {
        self.parsing == Parsing::Everything
            || mention.offset < self.binding_part(mention.statement).end
    }

    /// The start of a statement, as far as it may have targets other than parameters.
    pub(super) fn binding_part(&self, id: StatementId) -> Span {
        use StatementKind::*;
        let (statement, span) = (&self[id], self[id].span());
        let end = match statement.kind {
            _ if statement.flags.contains(Flags::WALRUS) => span.end,
            Simple => statement.targets_end(),
            Def | Class => self.text()[span].find('(').map_or(span.end, |at| span.start + at),
            If | Elif | While | Match | Decorator | Return | Raise | Assert => span.start,
            _ => span.end,
        };
        Span::new(span.start, end)
    }

    /// The mentions of `word` that may bind a global, in order.
    pub fn global_bindings(&self, word: &str) -> Vec<Mention> {
        if self.parsing == Parsing::Everything {
            return self.mentions(word, self.all());
        }
        self.derived.globals.get_or_init(|| Globals::of(self)).mentions(self, word)
    }

    /// The strings and comments that end after `offset`.
    fn literals_from(&self, offset: usize) -> &[LiteralRange] {
        &self.literals[self.literals.partition_point(|it| it.range.end as usize <= offset)..]
    }

    fn literal_at(&self, offset: usize) -> Option<&LiteralRange> {
        self.literals_from(offset).first().filter(|it| it.range.start as usize <= offset)
    }

    /// Whether a mention could be in the text of a string, judged without parsing.
    pub fn may_be_quoted(&self, mention: Mention) -> bool {
        self.parsing == Parsing::Everything
            || self.literal_at(mention.offset).is_some_and(|it| it.is_string)
    }

    /// Whether it could be code, and not just text in a string or a comment.
    fn may_be_code(&self, mention: Mention) -> bool {
        self.parsing == Parsing::Everything
            || self.literal_at(mention.offset).is_none_or(|it| it.has_fields)
    }

    pub fn has_f_string(&self) -> bool {
        self.literals.iter().any(|literal| literal.has_fields)
    }

    /// Whether a statement has a string literal.
    pub fn has_string(&self, id: StatementId) -> bool {
        let span = self[id].span();
        let later = self.literals_from(span.start).iter();
        later.take_while(|it| (it.range.start as usize) < span.end).any(|it| it.is_string)
    }

    /// The `Name` or `Label` that a mention is, if it is one.
    pub fn node_at(&self, mention: Mention, kind: Kind) -> Option<Node<'_>> {
        if !self.may_be_code(mention) {
            return None;
        }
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
        lexer::comments(self.text(), span).unwrap_or_default()
    }

    /// The comment that ends the line of a statement.
    pub fn trailing_comment(&self, id: StatementId) -> Option<Token<'_>> {
        let end = self[id].span().end;
        let next = self.statements.get(id + 1).map_or(self.text().len(), |next| next.span().start);
        self.comments(Span::new(end, self.line(end).end.min(next))).pop()
    }

    /// Whether `offset` is under a `# fmt: off`.
    pub fn is_laid_out_by_hand(&self, offset: usize) -> bool {
        let regions = self.derived.hand_layout.get_or_init(|| hand_layout::regions(self.text()));
        let next = regions.partition_point(|region| region.end <= offset);
        regions.get(next).is_some_and(|region| region.start <= offset)
    }

    fn lines(&self) -> &Lines {
        self.derived.lines.get_or_init(|| Lines::new(self.text()))
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(self.text(), offset)
    }

    /// The line that holds `offset`, with its line end.
    pub fn whole_line(&self, offset: usize) -> Span {
        self.lines().whole_line(self.text(), offset)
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
        self.text()[self.whole_line(offset).start..offset]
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
        if self.text()[..end].ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

/// How many of `statements` start at or before `offset`. The answer is usually small.
fn count_starting_by(offset: usize, statements: &[Statement]) -> usize {
    let has_started = |statement: &Statement| statement.span().start <= offset;
    let mut bound = 1;
    while statements.get(bound - 1).is_some_and(has_started) {
        bound *= 4;
    }
    let known = bound / 4;
    known + statements[known..statements.len().min(bound - 1)].partition_point(has_started)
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
