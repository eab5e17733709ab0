//! Writes new imports into a file as isort would: merged, sorted, in sections and wrapped.
//!
//! isort has many settings. They are not read: the file's own imports show which are in force.

mod existing;
mod merge;
mod order;
mod place;
mod wrap;

use std::collections::BTreeMap;

pub(super) use existing::preamble_shares_a_line;

use super::Import;
use crate::syntax::Source;
use crate::text::Edit;
use existing::Block;
use order::{Section, member_key, statement_key};
use place::Place;
use wrap::Page;

/// The edits that add `imports` above the offset `first_use`, clear of the sorted `other` edits.
pub fn import_edits(
    source: &Source,
    imports: &[&Import],
    first_use: usize,
    other: &[Edit],
    line_length: usize,
) -> Vec<Edit> {
    let block = Block::above(source, first_use);
    let page = Page::of(source, line_length);
    let mut merged = BTreeMap::<usize, Vec<&Import>>::new();
    let mut unmerged = Vec::new();
    for &import in imports {
        match block.host_for(import, other) {
            Some(host) => merged.entry(host).or_default().push(import),
            None => unmerged.push(import),
        }
    }
    let mut edits = Vec::new();
    for (host, added) in merged {
        edits.extend(merge::extend(source, block.statements[host].root, &added, &page));
    }

    let mut by_place = BTreeMap::<Place, Vec<Vec<&Import>>>::new();
    for statement in into_statements(unmerged, &block) {
        let place = place::find(source, &block, statement[0], first_use);
        by_place.entry(place).or_default().push(statement);
    }
    for (place, statements) in by_place {
        let newline = source.newline(place.offset.saturating_sub(1));
        edits.push(insertion(&place, &statements, &Page { newline, ..page }));
    }
    edits
}

/// Sorts imports, and gathers those that share a `from` statement.
fn into_statements<'i>(mut imports: Vec<&'i Import>, block: &Block) -> Vec<Vec<&'i Import>> {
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
        (Section::of(statement[0]), statement_key(statement[0], block.mixes_styles))
    });
    statements
}

fn insertion(place: &Place, statements: &[Vec<&Import>], page: &Page) -> Edit {
    let mut text = page.newline.repeat(place.blanks_above);
    let mut section = Section::of(statements[0][0]);
    for statement in statements {
        let first = statement[0];
        if Section::of(first) != section {
            section = Section::of(first);
            text.push_str(page.newline);
        }
        if first.name.is_some() {
            let items: Vec<_> = statement.iter().map(|import| import.item()).collect();
            text.push_str(&page.fitted(&format!("from {} import ", first.module), &items, None));
        } else {
            text.push_str(&first.to_string());
        }
        text.push_str(page.newline);
    }
    text.push_str(&page.newline.repeat(place.blanks_below));
    Edit::insert(place.offset, text)
}
