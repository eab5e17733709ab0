//! The order in which isort puts sections, statements and names, and the blank lines between them.

use std::cmp::Reverse;

use super::style::section;
use super::{Import, ImportStyle, Sorter};
use crate::semantic::{Location, is_standard};

/// Sorts the imports of one block.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub location: Location<'a>,
    pub style: &'a ImportStyle,
    /// `import x` does not come before all `from` imports. The settings say so, or the block shows it.
    pub mixes_types: bool,
    /// Likewise for `force-single-line`.
    pub has_one_name_a_line: bool,
}

/// Where a statement belongs. The fields are in the order of their weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub section: usize,
    is_lazy: bool,
    /// It is a `from` import, or under `from-first` a plain one.
    is_second_type: bool,
    is_not_forced_to_top: bool,
    levels_up: Reverse<usize>,
    module: (Vec<u8>, String),
    is_from: bool,
    member: MemberRank,
}

impl Rank {
    /// Ruff and isort order the statements of one module differently, so any order will do for those.
    pub fn may_precede(&self, other: &Self) -> bool {
        self <= other || (&self.module, self.is_from) == (&other.module, other.is_from)
    }
}

pub(super) type MemberRank = (MemberKind, Vec<u8>, String, Option<String>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MemberKind {
    Star,
    Constant,
    Class,
    Other,
}

impl<'a> Order<'a> {
    pub fn new(location: Location<'a>, style: &'a ImportStyle) -> Self {
        Self {
            location,
            style,
            mixes_types: style.force_sort_within_sections,
            has_one_name_a_line: style.force_single_line,
        }
    }

    /// For a statement whose first import is `first`.
    pub fn rank(&self, first: &Import) -> Rank {
        let module = first.module.trim_start_matches('.');
        // Where isort mixes the two types, it puts `PIL` before `attr`.
        let heeds_case = self.style.case_sensitive
            || (self.is_isort() && self.mixes_types && self.style.order_by_type);
        Rank {
            section: self.section_of(first),
            is_lazy: first.is_lazy,
            is_second_type: !self.mixes_types && first.is_from() != self.style.from_first,
            is_not_forced_to_top: !self.style.force_to_top.contains(&first.module),
            levels_up: Reverse(first.module.len() - module.len()),
            module: (natural(module, heeds_case), module.to_owned()),
            is_from: first.is_from(),
            member: self.member_rank(first),
        }
    }

    /// `__future__` has section 0, whatever the settings say. The others follow in their order.
    fn section_of(&self, import: &Import) -> usize {
        let style = self.style;
        if import.is_future() {
            return 0;
        }
        if style.no_sections {
            return 1;
        }
        let name = match (style.known_section(&import.module), import.top_package()) {
            (Some(known), _) => known,
            (None, "") => section::LOCAL,
            (None, top) if is_standard(top) => section::STANDARD,
            (None, top) if self.location.is_own_package(top) => section::FIRST_PARTY,
            (None, _) => &style.default_section,
        };
        let position_of = |name: &str| style.section_order.iter().position(|other| other == name);
        let position = position_of(name).or_else(|| position_of(&style.default_section));
        1 + position.unwrap_or(style.section_order.len())
    }

    /// Orders the names of one module.
    pub fn member_rank(&self, import: &Import) -> MemberRank {
        let name = import.name.as_deref().unwrap_or_default();
        let is_upper_case = name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
        let kind = if import.is_star() {
            MemberKind::Star
        } else if !self.style.order_by_type {
            MemberKind::Other
        } else if is_upper_case && name.len() > 1 {
            MemberKind::Constant
        } else if name.starts_with(char::is_uppercase) {
            MemberKind::Class
        } else {
            MemberKind::Other
        };
        (kind, natural(name, self.style.case_sensitive), name.to_owned(), import.alias.clone())
    }

    /// How many blank lines go between two statements.
    pub fn blanks_between(&self, above: &Rank, below: &Rank, has_comment: bool) -> usize {
        let for_comment = usize::from(has_comment);
        if above.section != below.section {
            // An empty section in between still has its blank line.
            let has_no_line = |position: usize| {
                let name = self.style.section_order.get(position);
                name.is_some_and(|name| self.style.no_lines_before.contains(name))
            };
            let is_joined =
                above.section < below.section && (above.section..below.section).all(has_no_line);
            return usize::from(!is_joined).max(for_comment);
        }
        let changes_type = !above.is_second_type && below.is_second_type;
        let for_type = if changes_type { self.style.lines_between_types } else { 0 };
        if self.is_isort() { for_type.max(for_comment) } else { for_type + for_comment }
    }

    pub fn is_isort(&self) -> bool {
        self.style.sorter == Some(Sorter::Isort)
    }

    /// Whether `import` may be one of several names in a statement.
    pub fn may_share_statement(&self, import: &Import) -> bool {
        let is_excluded = self.style.single_line_exclusions.contains(&import.module);
        import.is_from() && !import.is_star() && (!self.has_one_name_a_line || is_excluded)
    }
}

/// A key that compares numbers by value, so that `int8` is before `int16`.
fn natural(name: &str, heeds_case: bool) -> Vec<u8> {
    const WIDEST_NUMBER: usize = 20;
    let name = if heeds_case { name.to_owned() } else { name.to_lowercase() };
    let mut key = Vec::with_capacity(name.len());
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + WIDEST_NUMBER.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}
