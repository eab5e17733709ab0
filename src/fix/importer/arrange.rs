//! Makes all the changes to one block: takes items out, sorts and merges new ones in, and mends the
//! blank lines.

use std::ops::Range;
use std::rc::Rc;

use super::block::Block;
use super::changes::{Addition, Replacement};
use super::comments::excuses_place;
use super::row::{Row, State};
use super::statement::{ImportStatement, Item};
use crate::semantic::{Whereabouts, is_standard};

/// Where a row goes, by the index of another.
#[derive(Clone, Copy)]
enum Slot {
    After(usize),
    /// That row starts a paragraph, and this one takes over.
    Before(usize),
    /// As the first of its section, at this index.
    NewSection(usize),
}

impl Slot {
    /// The index that the new row gets.
    fn index(self) -> usize {
        match self {
            Self::After(previous) => previous + 1,
            Self::Before(index) | Self::NewSection(index) => index,
        }
    }
}

impl<'a> Block<'a> {
    /// `replacements` are in the order of the source.
    pub fn change(&mut self, replacements: &[&Replacement], additions: &[&Addition]) {
        let mut loose = Vec::new();
        for of_statement in replacements.chunk_by(|a, b| a.statement == b.statement) {
            let origin = Some(of_statement[0].statement);
            let Some(index) = self.rows.iter().position(|row| row.origin == origin) else {
                continue;
            };
            let had_comments = !self.rows[index].comments.is_empty();
            let new_rows = self.rows[index].replace(of_statement, &self.order, &self.page);
            if !self.may_reorder() {
                self.put_in_place(index, new_rows);
                continue;
            }
            if had_comments && self.rows[index].state == State::Gone {
                self.drop_blank_for_comment(index);
            }
            self.sort_again(index);
            loose.extend(new_rows);
        }
        for row in loose {
            if let Some(mut row) = self.absorb(row, 0..self.rows.len()) {
                // One with a comment above it cannot join another, but the other can join it.
                let may_join =
                    |other: &&mut Row| other.is_import() && row.accepts(other, &self.order);
                if let Some(other) = self.rows.iter_mut().find(may_join) {
                    row.merge(&other.take(), &self.order);
                }
                let slot = self.slot_for(&row);
                self.insert(row, slot);
            }
        }
        for addition in additions {
            self.add(addition);
        }
        for replacement in replacements {
            self.place_orphaned_comments(replacement);
        }
        self.sweep();
    }

    /// The comments of a statement that has gone pass to the import that has taken over from it. If
    /// that is not in this block, a blank line parts them from the next statement.
    fn place_orphaned_comments(&mut self, replacement: &Replacement) {
        let is_emptied =
            |row: &Row| row.state == State::Pass && row.origin == Some(replacement.statement);
        if !replacement.with.is_empty() {
            return;
        }
        let Some(index) = self.rows.iter().position(is_emptied) else { return };
        let is_heir = |row: &Row| replacement.successors.iter().any(|import| row.has(import));
        if let Some(heir) = self.rows.iter().position(is_heir)
            && let Ok([heir_row, emptied]) = self.rows.get_disjoint_mut([heir, index])
            && heir_row.inherit_comments(emptied)
        {
            self.drop_blank_for_comment(index);
            if heir > 0 {
                let wanted = self.blanks_between(&self.rows[heir - 1], &self.rows[heir]);
                self.ensure_blanks(heir, wanted);
            }
        } else if self.rows[index].leave_comments(&self.page) && index + 1 < self.rows.len() {
            self.ensure_blanks(index + 1, 1);
        }
    }

    fn ensure_blanks(&mut self, index: usize, least: usize) {
        let lead = &mut self.rows[index].lead;
        lead.set_blanks(least.max(lead.blanks()), &self.page);
    }

    fn may_reorder(&self) -> bool {
        self.is_sorted && !self.is_order_significant
    }

    fn add(&mut self, Addition { anchor, import }: &Addition) {
        let row = Row::new(ImportStatement::of(Item::new(import.clone())), &self.order);
        let Some(mut row) = self.absorb(row, 0..self.rows.len()) else { return };
        let mut slot = self.slot_for(&row);
        if let Some(beside) = self.rows.iter().position(|row| row.origin == Some(*anchor)) {
            let remark = self.rows[beside].statement.remark.as_ref();
            if !self.is_inline && remark.is_some_and(|remark| excuses_place(remark)) {
                Rc::make_mut(&mut row.statement).remark = remark.cloned();
            }
            // An import above the anchor may be what makes the package importable.
            let may_go_above = self.is_sorted || import.is_future() || is_standard(&import.module);
            if !may_go_above && slot.index() <= beside {
                slot = Slot::After(beside);
            }
        }
        self.insert(row, slot);
    }

    /// Puts the new rows where the one at `index` has stood.
    fn put_in_place(&mut self, mut index: usize, new_rows: Vec<Row<'a>>) {
        // A statement further up has imported its module already.
        let first_host = if self.is_order_significant { index } else { 0 };
        for row in new_rows {
            let Some(mut row) = self.absorb(row, first_host..index + 1) else { continue };
            row.lead = std::mem::take(&mut self.rows[index].lead);
            self.rows.insert(index, row);
            index += 1;
        }
    }

    /// Returns the row, unless those at `hosts` have its names already or take them in.
    fn absorb(&mut self, mut row: Row<'a>, hosts: Range<usize>) -> Option<Row<'a>> {
        let rows = &self.rows[hosts.clone()];
        let is_there = |item: &Item| rows.iter().any(|host| host.has(&item.import));
        let is_needed = |item: &Item| item.has_comment() || !is_there(item);
        let needed: Vec<_> =
            row.statement.items.iter().filter(|item| is_needed(item)).cloned().collect();
        if needed.is_empty() {
            let has_comment = row.statement.has_comment() || !row.comments.is_empty();
            return has_comment.then_some(row);
        }
        if needed.len() < row.statement.items.len() {
            row.change(&self.order, |statement| statement.items = needed);
        }
        let Some(host) = hosts.into_iter().find(|&at| self.rows[at].accepts(&row, &self.order))
        else {
            return Some(row);
        };
        self.rows[host].merge(&row, &self.order);
        self.sort_again(host);
        None
    }

    /// A statement's first name decides its place among the others of its module.
    fn sort_again(&mut self, index: usize) {
        let row = &self.rows[index];
        let is_out_of_order = |(position, other): (usize, &Row)| {
            other.is_import()
                && other.statement.first().module == row.statement.first().module
                && (if position < index { other.rank > row.rank } else { other.rank < row.rank })
        };
        if self.may_reorder()
            && row.is_import()
            && self.rows.iter().enumerate().any(is_out_of_order)
        {
            let origin = self.rows[index].origin.take();
            let row = Row { origin, ..self.rows[index].take() };
            let slot = self.slot_for(&row);
            self.insert(row, slot);
        }
    }

    /// Where isort would put a row, unless that is above what may make its module importable:
    ///
    /// ```python
    /// import set_up_paths
    /// import helpers
    /// ```
    fn slot_for(&self, row: &Row) -> Slot {
        let (slot, location) = (self.sorted_slot(row), self.order.location);
        let package = row.statement.first().top_package();
        let is_own_module = |other: &Row| {
            let import = other.statement.first();
            other.is_import()
                && import.binds_package()
                && location.is_own_package(import.top_package())
        };
        if package.is_empty() || is_standard(package) || location.is_own_package(package) {
            return slot;
        }
        match (slot.index()..self.rows.len()).rfind(|&index| is_own_module(&self.rows[index])) {
            Some(last) if location.whereabouts(package) == Whereabouts::OffThePath => {
                Slot::After(last)
            }
            _ => slot,
        }
    }

    fn sorted_slot(&self, row: &Row) -> Slot {
        let section = row.rank.section;
        let Some(paragraph) = self.paragraph_for(row) else {
            let previous = self.rows.iter().rposition(|other| other.rank.section < section);
            return Slot::NewSection(previous.map_or(0, |index| index + 1));
        };
        let mut peers = paragraph.filter(|&index| self.rows[index].rank.section == section);
        match peers.clone().rfind(|&index| self.rows[index].rank <= row.rank) {
            Some(previous) => Slot::After(previous),
            None => Slot::Before(peers.next().unwrap_or_default()),
        }
    }

    /// The rows that a new one is sorted among: those around another of its package, or else the
    /// first of its section.
    fn paragraph_for(&self, row: &Row) -> Option<Range<usize>> {
        let (rows, package) = (&self.rows, row.statement.first().top_package());
        let mut peers =
            (0..rows.len()).filter(|&index| rows[index].rank.section == row.rank.section);
        if is_standard(package) {
            return peers.next().map(|first| first..rows.len());
        }
        let mut relatives =
            peers.clone().filter(|&index| rows[index].statement.first().top_package() == package);
        let nearest = relatives.clone().rfind(|&index| rows[index].rank <= row.rank);
        let member = nearest.or_else(|| relatives.next()).or_else(|| peers.next())?;
        let starts_paragraph =
            |&index: &usize| self.starts_paragraph(&rows[index - 1], &rows[index]);
        let start = (1..=member).rfind(starts_paragraph).unwrap_or(0);
        Some(start..(member + 1..rows.len()).find(starts_paragraph).unwrap_or(rows.len()))
    }

    fn insert(&mut self, mut row: Row<'a>, slot: Slot) {
        let index = slot.index();
        let above = index.checked_sub(1).map(|previous| &self.rows[previous]);
        let blanks_below = self.rows.get(index).map(|below| {
            let wanted = self.blanks_between(&row, below);
            let was_as_wanted =
                above.is_some_and(|above| below.lead.blanks() == self.blanks_between(above, below));
            match slot {
                Slot::Before(_) => wanted,
                _ if was_as_wanted && below.lead.title.is_empty() => wanted,
                Slot::After(_) => below.lead.blanks(),
                Slot::NewSection(_) => wanted.max(below.lead.blanks()),
            }
        });
        if let Slot::Before(next) = slot {
            row.lead = std::mem::take(&mut self.rows[next].lead);
        } else if let Some(above) = above {
            row.lead.set_blanks(self.blanks_between(above, &row), &self.page);
        }
        if let Some(blanks) = blanks_below {
            self.rows[index].lead.set_blanks(blanks, &self.page);
        }
        self.rows.insert(index, row);
    }

    /// For a row whose comments have moved away.
    fn drop_blank_for_comment(&mut self, index: usize) {
        if index > 0 && self.rows[index].lead.title.is_empty() {
            let blanks = self.blanks_between(&self.rows[index - 1], &self.rows[index]);
            let lead = &mut self.rows[index].lead;
            lead.set_blanks(blanks.min(lead.blanks()), &self.page);
        }
    }

    /// Takes out the rows that are gone. Each leaves its title and blank lines to the next.
    fn sweep(&mut self) {
        let mut kept: Vec<Row> = Vec::with_capacity(self.rows.len());
        for mut row in std::mem::take(&mut self.rows) {
            if let Some(gone) = kept.pop_if(|last| last.state == State::Gone) {
                self.inherit_lead(kept.last(), gone, &mut row);
            }
            kept.push(row);
        }
        kept.pop_if(|last| last.state == State::Gone && last.lead.title.is_empty());
        self.rows = kept;
    }

    fn inherit_lead(&self, above: Option<&Row>, gone: Row<'a>, row: &mut Row<'a>) {
        let has_title = !gone.lead.title.is_empty();
        let blanks = match above {
            Some(above) if !has_title => {
                let was_as_wanted = gone.lead.blanks() == self.blanks_between(above, &gone)
                    && row.lead.blanks() == self.blanks_between(&gone, row);
                let widest = gone.lead.blanks().max(row.lead.blanks());
                if was_as_wanted { self.blanks_between(above, row) } else { widest }
            }
            _ => gone.lead.blanks(),
        };
        if has_title {
            let own = std::mem::take(&mut row.lead);
            row.lead.title = gone.lead.title + own.blank_lines + own.title;
        }
        row.lead.set_blanks(blanks, &self.page);
    }
}
