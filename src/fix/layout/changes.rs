//! Notes which atoms a fix wrote, and what the layout may do with them.

use super::atoms::{Atom, Atoms};
use crate::fix::{Change, Layout};
use crate::syntax::TokenKind;
use crate::text::{Span, width};

impl Atoms<'_> {
    /// The atoms are the `region` of `old` after `changes`.
    pub fn mark_changes(&mut self, old: &str, region: Span, changes: &[&Change]) {
        let mut old_end = region.start;
        let mut new_end = 0;
        for change in changes {
            let edit = &change.edit;
            let new_start = new_end + (edit.span.start - old_end);
            old_end = edit.span.end;
            new_end = new_start + edit.text.len();
            self.mark(change, &old[edit.span], Span::new(new_start, new_end));
        }
        self.move_commas_before_comments();
    }

    /// `change` has put the text at `span` in place of `replaced`.
    fn mark(&mut self, change: &Change, replaced: &str, span: Span) {
        let first = self.items.partition_point(|atom| atom.token.end() <= span.start);
        let after = self.items.partition_point(|atom| atom.token.start < span.end);
        let atoms = &mut self.items[first..after];
        let needs_layout = match change.layout {
            Layout::Strings { reindent, .. } => reindent,
            _ => change.edit.text.ends_with('\n') || atoms.iter().skip(1).any(Atom::starts_line),
        };
        let refills = matches!(change.layout, Layout::Strings { .. });
        for atom in atoms.iter_mut() {
            atom.is_changed = change.layout != Layout::Verbatim;
            atom.needs_layout = needs_layout;
            atom.is_item = matches!(change.layout, Layout::Strings { is_item: true, .. });
            atom.is_refillable = refills && atom.is(TokenKind::String);
        }
        if let Some(atom) = atoms.first_mut() {
            atom.shrinkage += shrinkage(replaced, &change.edit.text);
        }
    }

    /// A change that ends in a comment has pushed the comma after it onto the next line.
    fn move_commas_before_comments(&mut self) {
        for index in 1..self.items.len() {
            let before = &self[index - 1];
            if self.text_of(index) != "," || !before.is(TokenKind::Comment) || !before.is_changed {
                continue;
            }
            self.items.swap(index - 1, index);
            self.items[index - 1].gap = "";
            self.items[index - 1].partner = index - 1;
            self.items[index].partner = index;
            if let Some(next) = self.items.get_mut(index + 1) {
                next.gap = "\n";
            }
        }
    }
}

/// How much narrower a change makes a joined line.
fn shrinkage(old: &str, new: &str) -> isize {
    // A change that removes a line break makes any join new.
    if old.lines().count() > new.lines().count() {
        return isize::from(i16::MAX);
    }
    joined_width(old) - joined_width(new)
}

fn joined_width(code: &str) -> isize {
    code.lines().map(|line| width(line.trim()) as isize + 1).sum()
}
