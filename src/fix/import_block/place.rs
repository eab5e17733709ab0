//! Where a new import statement goes.

use super::Request;
use super::existing::{Block, Existing, is_preamble};
use super::order::{Section, statement_key};
use crate::fix::Import;
use crate::syntax::{Source, StatementId, StatementKind};
use crate::text::CELL_MARKER;

/// The start of a line, and the blank lines to write around what is put there.
#[derive(PartialEq)]
pub(super) struct Place {
    pub offset: usize,
    pub blanks_above: usize,
    pub blanks_below: usize,
}

impl Place {
    fn at(offset: usize) -> Self {
        Self { offset, blanks_above: 0, blanks_below: 0 }
    }
}

pub(super) fn find(
    source: &Source,
    block: &Block,
    request: &Request,
    import: &Import,
    first_use: usize,
) -> Place {
    let Some(top) = block.statements.first() else {
        return without_other_imports(source, first_use);
    };
    let lines = |existing: &Existing| source.whole_lines(existing.root.span());
    let section_of = |existing: &Existing| request.refine(existing.section, &existing.first);
    let section = request.section_of(import);
    let mut peers: Vec<_> =
        block.statements.iter().filter(|other| section_of(other) == section).collect();
    if section >= Section::Packages {
        // isort may be set to give some packages a paragraph of their own.
        let relative = peers.iter().find(|peer| peer.first.top_package() == import.top_package());
        let paragraph = relative.or(peers.first()).map(|peer| peer.paragraph);
        peers.retain(|peer| Some(peer.paragraph) == paragraph);
    }
    let key = statement_key(import, block.mixes_styles);
    if let Some(previous) = peers.iter().rfind(|peer| peer.key <= key) {
        return Place::at(lines(previous).end);
    }
    if let Some(next) = peers.first() {
        return Place::at(lines(next).start);
    }
    // It starts a section.
    match block.statements.iter().rfind(|other| section_of(other) < section) {
        Some(previous) => Place { blanks_above: 1, ..Place::at(lines(previous).end) },
        None => Place { blanks_below: 1, ..Place::at(lines(top).start) },
    }
}

fn without_other_imports(source: &Source, first_use: usize) -> Place {
    let Some(first_code) = source.block(None).find(|&id| !is_preamble(source, id)) else {
        let blanks_above = usize::from(!source.all().is_empty());
        return Place { blanks_above, ..Place::at(source.text().len()) };
    };
    let is_notebook = &source.text()[source[0].span()] == CELL_MARKER;
    let first_code = if is_notebook { top_level_start(source, first_use) } else { first_code };
    let blanks = match source[first_code].kind {
        StatementKind::Def | StatementKind::Class | StatementKind::Decorator => 2,
        _ => 1,
    };
    if is_notebook || first_code == 0 {
        return Place { blanks_below: blanks, ..Place::at(above_comments(source, first_code)) };
    }
    let offset = source.whole_lines(source[first_code - 1].span()).end;
    let gap = source.text().get(offset..source[first_code].span().start).unwrap_or_default();
    let is_blank = |line: &&str| line.trim().is_empty() && line.ends_with('\n');
    let present = gap.split_inclusive('\n').take_while(is_blank).count();
    Place { offset, blanks_above: 1, blanks_below: blanks.saturating_sub(present) }
}

/// The first line of the top-level statement around `offset`: its `if` or its first decorator.
fn top_level_start(source: &Source, offset: usize) -> StatementId {
    let outermost = |id: StatementId| source.enclosing(id).last().unwrap_or(id);
    let mut id = outermost(source.statement_before(offset).unwrap_or(0));
    while id > 0 && (source[id].kind.is_clause() || source[id - 1].kind == StatementKind::Decorator)
    {
        id = outermost(id - 1);
    }
    id
}

/// The start of the comments on a statement, unless they are the file's own heading.
fn above_comments(source: &Source, id: StatementId) -> usize {
    let own_line = source.whole_line(source[id].span().start).start;
    let mut start = own_line;
    while start > 0 && source.text()[source.whole_line(start - 1)].starts_with('#') {
        start = source.whole_line(start - 1).start;
    }
    let is_heading = source.position(start).line <= 2;
    if is_heading { own_line } else { start }
}
