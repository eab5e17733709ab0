//! Turns the import changes of a round of fixes into edits. Each block is rewritten once, for all of
//! them, so that no two edits can meet.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::block::{Block, extent, is_whole_line_import};
use super::changes::{Addition, Replacement};
use super::comments::Gap;
use super::order::Order;
use super::statement::Page;
use super::{ImportChanges, ImportStyle};
use crate::fix::removal::{exposes_docstring, remove_lines};
use crate::semantic::Location;
use crate::syntax::{Source, StatementId, StatementKind};
use crate::text::{Edit, Span};

/// Keep it for all the fixes of one text: it reads each block once.
pub struct ImportEditor<'a> {
    source: &'a Source,
    order: Order<'a>,
    line_length: usize,
    blocks: RefCell<FxHashMap<Range<StatementId>, Option<Block<'a>>>>,
}

/// The statements that some changes are made among.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    /// From the first to past the last.
    Block(StatementId, StatementId),
    /// An import that shares its line.
    Inline(StatementId),
    /// Other code, which gets a new block above it.
    Above(StatementId),
}

#[derive(Default)]
struct Work<'c> {
    replacements: Vec<&'c Replacement>,
    additions: Vec<&'c Addition>,
}

impl<'a> ImportEditor<'a> {
    pub fn new(
        source: &'a Source,
        location: Location<'a>,
        style: &'a ImportStyle,
        line_length: usize,
    ) -> Self {
        Self { source, order: Order::new(location, style), line_length, blocks: RefCell::default() }
    }

    /// The sorted `code` edits of some fixes, together with the edits for their `changes`.
    pub fn complete(&self, changes: &[&ImportChanges], mut code: Vec<Edit>) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (destination, work) in self.destinations(changes, &code) {
            edits.extend(self.edits_at(destination, &work));
        }
        if edits.is_empty() {
            return code;
        }
        edits.sort_by_key(|edit| edit.span);
        let mut taken_up_to = 0;
        for edit in &mut edits {
            keep_clear(edit, taken_up_to, &code);
            taken_up_to = edit.span.end;
        }
        code.splice(..0, edits);
        code.sort_by_key(|edit| edit.span);
        code
    }

    fn destinations<'c>(
        &self,
        changes: &[&'c ImportChanges],
        code: &[Edit],
    ) -> BTreeMap<Destination, Work<'c>> {
        let mut destinations = BTreeMap::<Destination, Work>::new();
        let mut last = None;
        let mut destination_of = |id: StatementId| match last {
            Some(block @ Destination::Block(start, end)) if (start..end).contains(&id) => block,
            _ => *last.insert(self.destination_of(id, code)),
        };
        let mut replacements: Vec<_> = changes.iter().flat_map(|one| &one.replaced).collect();
        replacements.sort_by_key(|replacement| replacement.item);
        for replacement in replacements {
            destinations
                .entry(destination_of(replacement.statement))
                .or_default()
                .replacements
                .push(replacement);
        }
        for addition in self.distinct_additions(changes) {
            destinations
                .entry(destination_of(addition.anchor))
                .or_default()
                .additions
                .push(addition);
        }
        destinations
    }

    /// In the order of their anchors, without those that an earlier one serves for.
    fn distinct_additions<'c>(&self, changes: &[&'c ImportChanges]) -> Vec<&'c Addition> {
        let source = self.source;
        let all: BTreeSet<_> = changes.iter().flat_map(|one| &one.added).collect();
        let mut latest = BTreeMap::new();
        let mut distinct = Vec::new();
        for addition in all {
            let key = (source[addition.anchor].scope(), &addition.import);
            let serves = |&earlier: &StatementId| {
                source.inside(source[earlier].parent()).contains(&addition.anchor)
                    && !(source.has_cells()
                        && (earlier..addition.anchor).any(|id| source.starts_cell(id)))
            };
            if !latest.get(&key).is_some_and(serves) {
                latest.insert(key, addition.anchor);
                distinct.push(addition);
            }
        }
        distinct
    }

    fn destination_of(&self, id: StatementId, code: &[Edit]) -> Destination {
        let source = self.source;
        // A pattern may rewrite an import. That statement then counts as other code.
        let is_rewritten = |id: StatementId| overlapping(code, source[id].span()).is_some();
        let is_member = |id: StatementId| is_whole_line_import(source, id) && !is_rewritten(id);
        let block_around = |id: StatementId| {
            let Range { start, end } = extent(source, id, is_rewritten);
            Destination::Block(start, end)
        };
        if is_member(id) {
            block_around(id)
        } else if source[id].kind.is_import() && !is_rewritten(id) {
            Destination::Inline(id)
        } else if id > 0 && is_member(id - 1) && source[id - 1].parent() == source[id].parent() {
            block_around(id - 1)
        } else {
            Destination::Above(id)
        }
    }

    fn edits_at(&self, destination: Destination, work: &Work) -> Vec<Edit> {
        let source = self.source;
        let changed = |mut block: Block<'a>| {
            block.change(&work.replacements, &work.additions);
            block
        };
        match destination {
            Destination::Block(start, end) => match self.read(start..end) {
                Some(block) => self.rewrite(&changed(block), start..end),
                None => Vec::new(),
            },
            Destination::Inline(id) => {
                let page = Page { line_length: usize::MAX, ..self.page_at(id) };
                let code = changed(Block::inline(source, id, self.order, page)).render_inline();
                let code = if code.is_empty() { "pass".to_owned() } else { code };
                vec![Edit::replace(source[id].span(), code)]
            }
            Destination::Above(id) if source.starts_line(source[id].span().start) => {
                vec![self.insert_above(id, &changed(Block::empty(self.order, self.page_at(id))))]
            }
            Destination::Above(id) => {
                let page = Page { line_length: usize::MAX, ..self.page_at(id) };
                let code = changed(Block::empty(self.order, page)).render_inline();
                vec![Edit::insert(source[id].span().start, code + "; ")]
            }
        }
    }

    fn read(&self, statements: Range<StatementId>) -> Option<Block<'a>> {
        let read = |statements: &Range<StatementId>| {
            Block::read(self.source, statements.clone(), self.order, self.page_at(statements.start))
        };
        self.blocks.borrow_mut().entry(statements).or_insert_with_key(read).clone()
    }

    fn page_at(&self, id: StatementId) -> Page<'a> {
        const MOST_STATEMENTS_SEARCHED: usize = 500;
        let (source, start) = (self.source, self.source[id].span().start);
        let mut statements = source.all().take(MOST_STATEMENTS_SEARCHED);
        let first_inner = statements.find(|&other| source[other].parent().is_some());
        let indent = first_inner.map(|inner| source.indentation(source[inner].span().start));
        Page {
            line_length: self.line_length,
            newline: source.newline(start),
            margin: source.indentation(start),
            indent: indent.filter(|indent| !indent.is_empty()).unwrap_or("    "),
        }
    }

    /// The edits that turn the old lines of some `statements` into those of `block`.
    fn rewrite(&self, block: &Block, statements: Range<StatementId>) -> Vec<Edit> {
        let source = self.source;
        let next_line = &source.text()[source.whole_line(block.lines.end)];
        let is_followed = block.lines.end < source.text().len() && !next_line.trim().is_empty();
        let mut new = block.render();
        if !block.has_statement() && self.needs_a_statement(statements.clone()) {
            new.extend([block.page.margin, "pass", block.page.newline]);
        } else if block.ends_in_comment() && is_followed {
            new += block.page.newline;
        }
        if new.is_empty() {
            return vec![remove_lines(source, block.lines, statements.start)];
        }
        let old = &source.text()[block.lines];
        let new = if old.ends_with('\n') { &new } else { new.trim_end_matches(['\r', '\n']) };
        changed_lines(old, new, block.lines.start)
    }

    /// Whether, without some imports, their block could be empty or a string become its docstring.
    fn needs_a_statement(&self, imports: Range<StatementId>) -> bool {
        let (source, parent) = (self.source, self.source[imports.start].parent());
        let body = source.inside(parent);
        let may_be_emptied = parent.is_some()
            && imports.start == body.start
            && (imports.end..body.end).all(|id| source[id].kind.is_import());
        may_be_emptied || exposes_docstring(source, imports.start)
    }

    /// A new block goes above the comments of the statement `id`.
    fn insert_above(&self, id: StatementId, block: &Block) -> Edit {
        let (source, text) = (self.source, self.source.text());
        let gap = Gap::above(source, id);
        let (mut offset, mut blanks_above, mut blanks_present) = (gap.title.start, 0, 0);
        // At the top of a file it follows the docstring or the heading, one blank line apart.
        if source.is_at_top(id) {
            let heading = text[gap.fixed].trim_end();
            offset = match heading.len() {
                0 => gap.fixed.start,
                length => source.whole_line(gap.fixed.start + length).end,
            };
            blanks_present = text[offset..gap.title.start].matches('\n').count();
            let is_parted = blanks_present > 0 || heading.is_empty();
            blanks_above = usize::from(offset > 0 && is_parted);
        }
        let blanks_below = self.blanks_after_imports(id).saturating_sub(blanks_present);
        let newline = block.page.newline;
        Edit::insert(
            offset,
            newline.repeat(blanks_above) + &block.render() + &newline.repeat(blanks_below),
        )
    }

    fn blanks_after_imports(&self, next: StatementId) -> usize {
        use StatementKind::*;
        let (next, setting) = (&self.source[next], self.order.style.lines_after_imports);
        match next.kind {
            Import | From => 0,
            _ if next.parent().is_some() => 1,
            Def | Class | Decorator => setting.unwrap_or(2),
            _ => setting.unwrap_or(1),
        }
    }
}

/// The first of the sorted `edits` that has a part inside `span`.
fn overlapping(edits: &[Edit], span: Span) -> Option<&Edit> {
    let next = edits.partition_point(|edit| edit.span.end <= span.start);
    edits.get(next).filter(|edit| edit.span.start < span.end)
}

/// Neighbours may lay claim to the same blank lines. The `code` edits and earlier ones keep them.
fn keep_clear(edit: &mut Edit, taken_up_to: usize, code: &[Edit]) {
    let span = &mut edit.span;
    span.start = span.start.max(taken_up_to);
    span.end = span.end.max(span.start);
    while let Some(other) = overlapping(code, *span).map(|other| other.span) {
        *span = if span.len() == 0 {
            Span::empty(other.start)
        } else if other.start <= span.start {
            Span::new(other.end.min(span.end), span.end)
        } else {
            Span::new(span.start, other.start)
        };
    }
}

/// The edits that turn `old`, which starts at `offset`, into `new`.
fn changed_lines(old: &str, new: &str, mut offset: usize) -> Vec<Edit> {
    let lines = |text| str::split_inclusive(text, '\n').collect::<Vec<_>>();
    let (old, new) = (lines(old), lines(new));
    let mut edits = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let length: usize = old[step.old_range()].iter().map(|line| line.len()).sum();
        if step.tag() != DiffTag::Equal {
            let span = Span::new(offset, offset + length);
            edits.push(Edit::replace(span, new[step.new_range()].concat()));
        }
        offset += length;
    }
    edits
}
