//! Writes new imports into a file as isort would: merged, sorted, in sections and wrapped.
//!
//! isort has many settings. They are not read: the file's own imports show which are in force.

mod existing;
mod merge;
mod order;
mod place;
mod wrap;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

pub use existing::is_in_first_block;
pub(super) use existing::{is_in_sorted_block, preamble_shares_a_line};

use super::{Fix, Import};
use crate::syntax::Source;
use crate::text::{Edit, Span, apply};
use existing::Block;
use order::{Section, member_key, statement_key};
use place::Place;
use wrap::Page;

/// What some fixes need imported.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Request {
    imports: BTreeSet<Import>,
    own_packages: BTreeSet<String>,
}

impl Request {
    fn section_of(&self, import: &Import) -> Section {
        self.refine(Section::of(import), import)
    }

    fn refine(&self, section: Section, import: &Import) -> Section {
        let is_own =
            section == Section::Packages && self.own_packages.contains(import.top_package());
        if is_own { Section::Own } else { section }
    }
}

/// Adds imports to one text. Keep it for all of that text's fixes: it reads the old imports once.
pub struct Importer<'a> {
    source: &'a Source,
    line_length: usize,
    block: OnceCell<Block<'a>>,
    page: OnceCell<Page<'a>>,
    /// Many fixes ask for the same imports, and placing them takes a pass over the block.
    placed: RefCell<BTreeMap<Request, Vec<Edit>>>,
}

impl<'a> Importer<'a> {
    pub fn new(source: &'a Source, line_length: usize) -> Self {
        Self {
            source,
            line_length,
            block: OnceCell::new(),
            page: OnceCell::new(),
            placed: RefCell::default(),
        }
    }

    /// The sorted `edits` of `fixes`, together with those that add their imports.
    pub fn complete(&self, fixes: &[&Fix], mut edits: Vec<Edit>) -> Vec<Edit> {
        let importing = || fixes.iter().filter(|fix| !fix.imports.is_empty());
        let changes = importing().flat_map(|fix| &fix.changes);
        let Some(first_use) = changes.map(|change| change.edit.span.start).min() else {
            return edits;
        };
        let request = Request {
            imports: importing().flat_map(|fix| &fix.imports).cloned().collect(),
            own_packages: importing().flat_map(|fix| &fix.own_packages).cloned().collect(),
        };
        let block = self.block.get_or_init(|| Block::of(self.source));
        let block_end = block.span().end;
        let early = edits.partition_point(|edit| edit.span.start < block_end);
        let replaces_an_import =
            edits[..early].last().is_some_and(|edit| edit.span.end > block.span().start);
        if block.follows_preamble && replaces_an_import {
            let combined = self.after_edits(&edits[..early], &request);
            edits.splice(..early, combined);
        } else if first_use < block_end {
            edits.splice(..0, self.additions(&Block::default(), &request, first_use, &edits));
        } else if early == 0 && !block.statements.is_empty() {
            // The fixes lie wholly below the block, so it does not matter where.
            let mut placed = self.placed.borrow_mut();
            let place = |request: &Request| self.additions(block, request, first_use, &[]);
            edits.splice(..0, placed.entry(request).or_insert_with_key(place).iter().cloned());
        } else {
            edits.splice(..0, self.additions(block, &request, first_use, &edits));
        }
        edits.sort_by_key(|edit| edit.span);
        edits
    }

    /// One edit that makes the `early` ones, and then adds imports to what they leave.
    fn after_edits(&self, early: &[Edit], request: &Request) -> Option<Edit> {
        let source = self.source;
        // The top of the file, down to the first statement that is not edited.
        let block_end = self.block.get()?.span().end.max(early.last()?.span.end);
        let next = source.all().find(|&id| source[id].span().start >= block_end);
        let edited = apply(source.text(), source.whole(), early);
        let tail = next.map_or(0, |id| source.text().len() - source[id].span().start);
        let edited = Source::new(edited, source.parsing());

        let importer = Importer::new(&edited, self.line_length);
        let first_use = edited.text().len() - tail;
        let mut block = Block::of(&edited);
        if !block.follows_preamble {
            block = Block::default();
        }
        let mut additions = importer.additions(&block, request, first_use, &[]);
        additions.sort_by_key(|edit| edit.span);
        let new = apply(edited.text(), Span::new(0, first_use), &additions);
        changed_lines(&source.text()[..source.text().len() - tail], &new)
    }

    /// The edits that add imports above the offset `first_use`, clear of the sorted `other` edits.
    fn additions(
        &self,
        block: &Block,
        request: &Request,
        first_use: usize,
        other: &[Edit],
    ) -> Vec<Edit> {
        let source = self.source;
        let page = self.page.get_or_init(|| Page::of(source, self.line_length));
        let mut merged = BTreeMap::<usize, Vec<&Import>>::new();
        let mut unmerged = Vec::new();
        for import in request.imports.iter().filter(|import| !block.has(import)) {
            match block.host_for(import, other) {
                Some(host) => merged.entry(host).or_default().push(import),
                None => unmerged.push(import),
            }
        }
        let mut edits = Vec::new();
        for (host, added) in merged {
            edits.extend(merge::extend(source, block.statements[host].root, &added, page));
        }

        // They come sorted, which settles the order of two places that have one offset.
        let mut by_place = Vec::<(Place, Vec<Vec<&Import>>)>::new();
        for statement in into_statements(unmerged, block, request) {
            let place = place::find(source, block, request, statement[0], first_use);
            match by_place.last_mut() {
                Some((last, statements)) if *last == place => statements.push(statement),
                _ => by_place.push((place, vec![statement])),
            }
        }
        for (place, statements) in by_place {
            let page = Page { newline: source.newline(place.offset.saturating_sub(1)), ..*page };
            let mut text = insertion(&place, &statements, request, &page);
            let is_unended = place.offset > 0 && !source.text()[..place.offset].ends_with('\n');
            if is_unended {
                text.insert_str(0, page.newline);
            }
            edits.push(Edit::insert(place.offset, text));
        }
        edits
    }
}

/// One statement for `imports`, on lines that start with `margin`.
pub(super) fn statement_text(
    source: &Source,
    imports: &[&Import],
    margin: &str,
    line_length: usize,
) -> String {
    let page = Page::of(source, line_length.saturating_sub(crate::text::width(margin)));
    render(imports, &page).replace('\n', &format!("\n{margin}"))
}

/// Sorts imports, and gathers those that share a `from` statement.
fn into_statements<'i>(
    mut imports: Vec<&'i Import>,
    block: &Block,
    request: &Request,
) -> Vec<Vec<&'i Import>> {
    imports.sort_by_cached_key(|import| member_key(import));
    let mut statements: Vec<Vec<&Import>> = Vec::new();
    for import in imports {
        let can_share = |other: &Import| other.name.is_some() && other.alias.is_none();
        let takes_it = |statement: &&mut Vec<&Import>| {
            statement[0].module == import.module && can_share(statement[0]) && can_share(import)
        };
        match statements.iter_mut().find(takes_it) {
            Some(statement) if !block.has_one_name_a_line => statement.push(import),
            _ => statements.push(vec![import]),
        }
    }
    statements.sort_by_cached_key(|statement| {
        (request.section_of(statement[0]), statement_key(statement[0], block.mixes_styles))
    });
    statements
}

fn insertion(place: &Place, statements: &[Vec<&Import>], request: &Request, page: &Page) -> String {
    let mut text = page.newline.repeat(place.blanks_above);
    let mut previous_section = request.section_of(statements[0][0]);
    for statement in statements {
        let section = request.section_of(statement[0]);
        if section != previous_section {
            text.push_str(page.newline);
        }
        previous_section = section;
        text.extend([&render(statement, page), page.newline]);
    }
    text + &page.newline.repeat(place.blanks_below)
}

/// One statement, for imports that can share it.
fn render(imports: &[&Import], page: &Page) -> String {
    let first = imports[0];
    if first.name.is_none() {
        return first.to_string();
    }
    let items: Vec<_> = imports.iter().map(|import| import.item()).collect();
    page.fitted(&format!("from {} import ", first.module), &items, None)
}

/// The edit that turns `old` into `new`, without the lines that they start and end with.
fn changed_lines(old: &str, new: &str) -> Option<Edit> {
    let lines = |text| str::split_inclusive(text, '\n');
    let shared = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
    };
    let start = shared(&mut lines(old).zip(lines(new)));
    let end = shared(&mut lines(&old[start..]).rev().zip(lines(&new[start..]).rev()));
    (old != new)
        .then(|| Edit::replace(Span::new(start, old.len() - end), &new[start..new.len() - end]))
}
