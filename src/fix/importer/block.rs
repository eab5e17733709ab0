//! A block is a run of import statements that isort would sort together. This reads one from the
//! source, and writes it back.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Import;
use super::comments::Gap;
use super::order::Order;
use super::row::{Lead, Row, State};
use super::statement::{ImportStatement, Page};
use crate::syntax::{Flags, Source, StatementId};
use crate::text::Span;

#[derive(Clone)]
pub(super) struct Block<'a> {
    pub rows: Vec<Row<'a>>,
    pub order: Order<'a>,
    pub page: Page<'a>,
    /// Its lines, from the comments on the first statement.
    pub lines: Span,
    /// isort has evidently sorted it. Any other order may be on purpose.
    pub is_sorted: bool,
    /// The order of its statements decides what they bind.
    pub is_order_significant: bool,
    /// It is one import that shares its line with other statements.
    pub is_inline: bool,
}

/// Whether a statement is an import that has its lines to itself.
pub(super) fn is_whole_line_import(source: &Source, id: StatementId) -> bool {
    source[id].kind.is_import() && !source[id].flags.contains(Flags::SHARES_LINE)
}

/// The block around the import `id`. It ends at other code, at a comment such as `# isort: split`,
/// and at a statement that `is_excluded`.
pub(super) fn extent(
    source: &Source,
    id: StatementId,
    is_excluded: impl Fn(StatementId) -> bool,
) -> Range<StatementId> {
    let is_member = |other: StatementId| {
        is_whole_line_import(source, other)
            && source[other].parent() == source[id].parent()
            && !is_excluded(other)
    };
    let follows_on = |other| !source.text()[Gap::above(source, other).fixed].contains('#');
    let (mut start, mut end) = (id, id + 1);
    while start > 0 && is_member(start - 1) && follows_on(start) {
        start -= 1;
    }
    while end < source.all().end && is_member(end) && follows_on(end) {
        end += 1;
    }
    start..end
}

impl<'a> Block<'a> {
    pub fn empty(order: Order<'a>, page: Page<'a>) -> Self {
        let (rows, lines) = Default::default();
        Self {
            rows,
            order,
            page,
            lines,
            is_sorted: true,
            is_order_significant: false,
            is_inline: false,
        }
    }

    /// An import that shares its line with other statements. Its comments are not its own.
    pub fn inline(source: &'a Source, id: StatementId, order: Order<'a>, page: Page<'a>) -> Self {
        let statement = source.parse(id).map(|root| ImportStatement::read(root, None, &page));
        let row =
            statement.map(|statement| Row { origin: Some(id), ..Row::new(statement, &order) });
        Self {
            rows: Vec::from_iter(row),
            is_sorted: false,
            is_inline: true,
            ..Self::empty(order, page)
        }
    }

    /// `None` if a statement does not parse.
    pub fn read(
        source: &'a Source,
        statements: Range<StatementId>,
        order: Order<'a>,
        page: Page<'a>,
    ) -> Option<Self> {
        let text = source.text();
        let mut block = Self::empty(order, page);
        for id in statements.clone() {
            let (root, gap) = (source.parse(id)?, Gap::above(source, id));
            let trailing = source.trailing_comment(id).map(|comment| comment.text);
            let blank_lines = if id == statements.start { "" } else { &text[gap.fixed] };
            block.rows.push(Row {
                lead: Lead { blank_lines: blank_lines.into(), title: text[gap.title].into() },
                comments: text[gap.own].into(),
                state: State::Unchanged(&text[source.whole_lines(root.span())]),
                origin: Some(id),
                ..Row::new(ImportStatement::read(root, trailing, &page), &order)
            });
        }
        let above = Gap::above(source, statements.start);
        block.lines = above.title.join(source.whole_lines(source[statements.end - 1].span()));
        if order.style.sorter.is_none() {
            block.adopt_own_style();
        }
        let is_left_to_isort = !turns_isort_off(&text[above.fixed.join(block.lines)]);
        block.is_sorted = is_left_to_isort && block.has_sorted_paragraphs();
        // Where an import fails, those above it have been made.
        let is_tried = source.is_under_try(statements.start);
        block.is_order_significant = is_tried || block.may_bind_a_name_twice();
        Some(block)
    }

    /// For a project without settings, whose files may still have been sorted with some.
    fn adopt_own_style(&mut self) {
        if !self.has_sorted_paragraphs() {
            let mut mixed = self.clone();
            mixed.order.mixes_types = true;
            for row in &mut mixed.rows {
                row.rank = Rc::new(mixed.order.rank(row.statement.first()));
            }
            if mixed.has_sorted_paragraphs() {
                *self = mixed;
            }
        }
        let could_be_one_statement = |pair: &[Row]| {
            let is_plain = |row: &Row| row.statement.first().alias.is_none();
            pair.iter().all(is_plain)
                && pair[0].accepts(&pair[1], &self.order)
                && pair[0].rank < pair[1].rank
        };
        self.order.has_one_name_a_line = self.rows.iter().all(|row| row.statement.items.len() == 1)
            && self.rows.windows(2).any(could_be_one_statement);
    }

    /// Whether a blank line that isort's rules do not explain parts two rows. isort may be set to
    /// give some packages a paragraph of their own.
    pub fn starts_paragraph(&self, above: &Row, row: &Row) -> bool {
        let is_explained = self.blanks_between(above, row) > 0;
        row.lead.blanks() > 0 && (above.rank.section != row.rank.section || !is_explained)
    }

    /// How many blank lines isort puts between two rows.
    pub fn blanks_between(&self, above: &Row, below: &Row) -> usize {
        self.order.blanks_between(&above.rank, &below.rank, !below.comments.is_empty())
    }

    fn has_sorted_paragraphs(&self) -> bool {
        self.rows.windows(2).all(|pair| {
            let is_parted = pair[1].lead.blanks() > 0;
            is_parted || pair[0].rank.may_precede(&pair[1].rank)
        })
    }

    fn may_bind_a_name_twice(&self) -> bool {
        let mut bound = FxHashMap::<&str, &Import>::default();
        let items = self.rows.iter().flat_map(|row| &row.statement.items);
        items.map(|item| &item.import).any(|import| {
            let earlier = bound.insert(import.bound_name(), import);
            import.is_star() || earlier.is_some_and(|earlier| !earlier.agrees_with(import))
        })
    }

    pub fn has_statement(&self) -> bool {
        self.rows.iter().any(|row| row.state != State::Gone)
    }

    /// Whether its last import has gone, and left a comment.
    pub fn ends_in_comment(&self) -> bool {
        self.rows.last().is_some_and(|row| row.state == State::Gone)
    }

    /// Its lines, each with its line end.
    pub fn render(&self) -> String {
        let mut text = String::with_capacity(self.lines.len());
        for row in &self.rows {
            text.extend([&*row.lead.blank_lines, &row.lead.title, &row.comments]);
            match row.state {
                State::Gone => {}
                State::Unchanged(lines) if lines.ends_with('\n') => text += lines,
                State::Unchanged(lines) => text.extend([lines, self.page.newline]),
                _ => text.extend([self.page.margin, &row.code(&self.page), self.page.newline]),
            }
        }
        text
    }

    /// Its statements between semicolons.
    pub fn render_inline(&self) -> String {
        let codes: Vec<_> = self.rows.iter().map(|row| row.code(&self.page)).collect();
        codes.join("; ")
    }
}

/// `# isort: off`, `# isort: skip` or `# isort: skip_file`
fn turns_isort_off(lines: &str) -> bool {
    let mut actions = lines.split("isort:").skip(1).map(str::trim_start);
    actions.any(|action| action.starts_with("off") || action.starts_with("skip"))
}
