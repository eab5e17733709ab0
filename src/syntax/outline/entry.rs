//! What the outline holds for one statement.

use crate::text::Span;

pub type StatementId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum StatementKind {
    If, Elif, Else, For, While, Try, Except, Finally, With, Def, Class, Match, Case,
    Decorator, Import, From, Global, Nonlocal, Return, Raise, Break, Continue, Pass, Del, Assert,
    TypeAlias,
    /// An expression or an assignment.
    Simple,
}

impl StatementKind {
    pub fn is_header(self) -> bool {
        self as u8 <= Self::Case as u8
    }

    /// Whether this continues the compound statement before it.
    pub fn is_clause(self) -> bool {
        matches!(self, Self::Elif | Self::Else | Self::Except | Self::Finally)
    }

    pub fn is_import(self) -> bool {
        matches!(self, Self::Import | Self::From)
    }

    pub(super) fn may_follow(self, previous: Option<Self>) -> bool {
        use StatementKind::*;
        match self {
            Elif => matches!(previous, Some(If | Elif)),
            Else => matches!(previous, Some(If | Elif | For | While | Except)),
            Except => matches!(previous, Some(Try | Except)),
            Finally => matches!(previous, Some(Try | Except | Else)),
            _ => true,
        }
    }
}

bitflags::bitflags! {
    /// What the scan noticed in a statement. A flag may be set in error, never missed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        const PERCENT_AFTER_STRING = 1;
        const WALRUS = 2;
        const ASYNC = 4;
        /// Another statement is on the same logical line.
        const SHARES_LINE = 8;
        const NON_ASCII_CODE = 16;
    }
}

/// A large project keeps millions of these, so the numbers have 32 bits. The limits see that they fit.
#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub flags: Flags,
    start: u32,
    stop: u32,
    targets_end: u32,
    block_end: u32,
    parent: Header,
    scope: Header,
}

/// A compact `Option<StatementId>`.
#[derive(Clone, Copy, Debug)]
struct Header(u32);

impl Header {
    const NONE: u32 = u32::MAX;

    fn new(id: Option<StatementId>) -> Self {
        Self(id.map_or(Self::NONE, |id| id as u32))
    }

    fn get(self) -> Option<StatementId> {
        (self.0 != Self::NONE).then_some(self.0 as usize)
    }
}

/// Where a statement stands among the others.
pub(super) struct Nesting {
    pub id: StatementId,
    pub parent: Option<StatementId>,
    pub scope: Option<StatementId>,
}

impl Statement {
    /// Its block is empty until [`Self::end_block_at`] is called.
    pub(super) fn new(
        kind: StatementKind,
        flags: Flags,
        span: Span,
        targets_end: usize,
        nesting: Nesting,
    ) -> Self {
        Self {
            kind,
            flags,
            start: span.start as u32,
            stop: span.end as u32,
            targets_end: targets_end as u32,
            block_end: nesting.id as u32 + 1,
            parent: Header::new(nesting.parent),
            scope: Header::new(nesting.scope),
        }
    }

    pub(super) fn end_block_at(&mut self, next: StatementId) {
        self.block_end = next as u32;
    }

    /// From the first token to the last; for a header, to its colon.
    pub fn span(&self) -> Span {
        Span::new(self.start as usize, self.stop as usize)
    }

    /// The offset of the last `=` or `:` outside brackets: targets lie before it.
    pub fn targets_end(&self) -> usize {
        self.targets_end as usize
    }

    /// Whether it has an `=` or a `:` outside brackets, and is no header.
    pub fn is_assignment(&self) -> bool {
        self.kind == StatementKind::Simple && self.targets_end > self.start
    }

    /// Whether it may give another name to something that it names.
    pub fn may_make_alias(&self) -> bool {
        self.is_assignment() || self.flags.contains(Flags::WALRUS)
    }

    /// The header whose block holds this.
    pub fn parent(&self) -> Option<StatementId> {
        self.parent.get()
    }

    /// The nearest `def` or `class` whose block holds this.
    pub fn scope(&self) -> Option<StatementId> {
        self.scope.get()
    }

    /// The first statement after this one's block.
    pub fn end(&self) -> StatementId {
        self.block_end as usize
    }
}
