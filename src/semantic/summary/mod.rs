//! What one file could mean to the others, read from its trees and left unresolved.
//!
//! A summary is about one word, since a question always is, and the rest of the file need not be
//! parsed for it. The prefilter asks only whether the whole word occurs, and in which kind of
//! statement. Both hold however the code is spaced, wrapped, commented or annotated. Everything else
//! is asked of a tree.

mod aliases;
mod exports;
mod strings;

pub(super) use aliases::{names_given_to, statements_naming, uses_of, walk_back};
pub(super) use exports::Exports;
pub(super) use strings::{InString, Qualifier, maybe_imported};

use crate::syntax::{Access, Kind, Mention, Node, Parsing, Source, StatementId, StatementKind};

pub(super) struct Summary<'a> {
    pub source: &'a Source,
    word_length: usize,
    mentions: Vec<Mention>,
}

impl<'a> Summary<'a> {
    pub fn of(source: &'a Source, word: &str) -> Self {
        Self::inside(source, None, word)
    }

    /// For the block of one header, or for the whole file.
    pub fn inside(source: &'a Source, header: Option<StatementId>, word: &str) -> Self {
        Self {
            source,
            word_length: word.len(),
            mentions: source.mentions(word, source.inside(header)),
        }
    }

    /// The statements that hold the word, once for each time.
    pub fn statements(&self) -> impl Iterator<Item = StatementId> {
        self.mentions.iter().map(|mention| mention.statement)
    }

    /// The mentions in statements of a kind, or under `--parse-all` in any.
    fn candidates(
        &self,
        is_of_kind: impl Fn(StatementId) -> bool,
    ) -> impl Iterator<Item = Mention> {
        let is_exhaustive = self.source.parsing() == Parsing::Everything;
        self.mentions
            .chunk_by(|one, other| one.statement == other.statement)
            .filter(move |mentions| is_exhaustive || is_of_kind(mentions[0].statement))
            .flatten()
            .copied()
    }

    fn may_hold_keyword(&self, id: StatementId) -> bool {
        self.source.text()[self.source[id].span()].contains('=')
    }

    fn expressions_in(
        &self,
        is_of_kind: impl Fn(StatementId) -> bool,
    ) -> impl Iterator<Item = Node<'a>> {
        self.candidates(is_of_kind).filter_map(|mention| self.source.expression_at(mention))
    }

    /// The `word` of `print(word)`, and the `a.word` of `a.word.b = 1`.
    pub fn uses(&self) -> impl Iterator<Item = Node<'a>> {
        self.uses_in(|id| !self.source[id].kind.is_import())
    }

    /// The uses in statements of a kind, and perhaps others.
    pub fn uses_in(
        &self,
        is_of_kind: impl Fn(StatementId) -> bool,
    ) -> impl Iterator<Item = Node<'a>> {
        self.expressions_in(is_of_kind).filter(|node| node.access().reads())
    }

    /// The uses in statements that may pass a keyword.
    pub fn uses_beside_keywords(&self) -> impl Iterator<Item = Node<'a>> {
        self.uses_in(|id| self.may_hold_keyword(id))
    }

    /// The uses in assignments, which may give another name to what the word stands for.
    pub fn assigned_uses(&self) -> impl Iterator<Item = Node<'a>> {
        self.uses_in(|id| self.source[id].may_make_alias())
    }

    /// The `word.name` of `word.name = value`.
    pub fn attribute_stores(&self) -> impl Iterator<Item = Node<'a>> {
        let users = self.maybe_targets().filter_map(Node::user);
        users.filter(|user| user.is(Kind::Attribute) && user.access().writes())
    }

    /// The names and attributes that stand where a statement may have its targets.
    pub fn maybe_targets(&self) -> impl Iterator<Item = Node<'a>> {
        let mentions = self.mentions.iter().filter(|&&mention| self.source.may_bind(mention));
        mentions.filter_map(|&mention| self.source.expression_at(mention))
    }

    /// The names and attributes that are written, deleted or declared, but for parameters.
    pub fn stores(&self) -> impl Iterator<Item = Node<'a>> {
        self.maybe_targets()
            .filter(|node| !matches!(node.access(), Access::Read | Access::Parameter))
    }

    /// The items of imports that take something of this name: `import a.word` or `from a import word`.
    pub fn imports(&self) -> impl Iterator<Item = Node<'a>> {
        self.candidates(|id| self.source[id].kind.is_import()).filter_map(|mention| {
            let end = mention.offset + self.word_length;
            let takes_it =
                |item: &Node| item.imported_label().is_some_and(|it| it.span().end == end);
            self.source.parse(mention.statement)?.aliases().find(takes_it)
        })
    }

    /// The `new` of `import word as new`.
    pub fn renamed_imports(&self) -> impl Iterator<Item = Node<'a>> {
        self.imports().filter(|item| item.is_renamed()).filter_map(Node::bound_name)
    }

    /// Those, and the `new` of `new = a.word`.
    pub fn aliases(&self) -> Vec<Node<'a>> {
        self.renamed_imports().chain(self.assigned_uses().flat_map(names_given_to)).collect()
    }

    /// The headers of the classes that name the word among their bases.
    pub fn subclasses(&self) -> impl Iterator<Item = Node<'a>> {
        let uses = self.uses_in(|id| self.source[id].kind == StatementKind::Class);
        uses.map(Node::root).filter(|root| root.is(Kind::Class))
    }

    /// The calls and class headers that are passed `word=...`.
    pub fn keyword_calls(&self) -> impl Iterator<Item = Node<'a>> {
        self.candidates(|id| self.may_hold_keyword(id))
            .filter_map(|mention| self.source.node_at(mention, Kind::Label)?.parent())
            .filter(|argument| argument.is(Kind::Keyword))
            .filter_map(Node::parent)
    }

    /// Whether a statement that does not parse may pass `word=...`.
    pub fn has_unparsed_call(&self) -> bool {
        self.mentions.chunk_by(|one, other| one.statement == other.statement).any(|mentions| {
            let id = mentions[0].statement;
            self.may_hold_keyword(id) && self.source.parse(id).is_none()
        })
    }

    pub fn strings(&self) -> impl Iterator<Item = InString<'a>> {
        self.mentions.iter().filter(|&&mention| self.source.may_be_quoted(mention)).filter_map(
            |&mention| {
                Some(InString::new(
                    self.source.string_at(mention)?,
                    mention.offset,
                    self.word_length,
                ))
            },
        )
    }
}
