//! One statement of a block of imports with the lines above it, and what replacing its items leaves.

use std::borrow::Cow;
use std::rc::Rc;

use super::Import;
use super::changes::Replacement;
use super::comments::{covers_each_name, is_directive, needs_first_line};
use super::order::{Order, Rank};
use super::statement::{ImportStatement, Item, Page, after_code};
use crate::syntax::StatementId;

/// The lines above a row that belong to its place, and stay if it moves.
#[derive(Clone, Default)]
pub(super) struct Lead<'a> {
    pub blank_lines: Cow<'a, str>,
    pub title: Cow<'a, str>,
}

impl Lead<'_> {
    pub fn blanks(&self) -> usize {
        self.blank_lines.matches('\n').count()
    }

    pub fn set_blanks(&mut self, count: usize, page: &Page) {
        if count != self.blanks() {
            self.blank_lines = page.newline.repeat(count).into();
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State<'a> {
    /// With its lines as the source has them.
    Unchanged(&'a str),
    Changed,
    /// No import is left, and `pass` holds its comments unless they find another place.
    Pass,
    /// It only marks its place for the rows that are still to be sorted in.
    Gone,
}

#[derive(Clone)]
pub(super) struct Row<'a> {
    pub lead: Lead<'a>,
    /// The whole lines of its own comments.
    pub comments: Cow<'a, str>,
    pub statement: Rc<ImportStatement>,
    pub rank: Rc<Rank>,
    pub state: State<'a>,
    /// The statement of the source that stood here.
    pub origin: Option<StatementId>,
}

impl<'a> Row<'a> {
    pub fn new(statement: ImportStatement, order: &Order) -> Self {
        Self {
            lead: Lead::default(),
            comments: Cow::default(),
            rank: Rc::new(order.rank(statement.first())),
            statement: Rc::new(statement),
            state: State::Changed,
            origin: None,
        }
    }

    pub fn is_import(&self) -> bool {
        matches!(self.state, State::Unchanged(_) | State::Changed)
    }

    /// Whether it makes `import`. A lazy import does not stand in for an eager one.
    pub fn has(&self, import: &Import) -> bool {
        let serves =
            |item: &Item| item.import.is(import) && (import.is_lazy || !item.import.is_lazy);
        self.is_import()
            && self.statement.first().module == import.module
            && self.statement.items.iter().any(serves)
    }

    pub fn change(&mut self, order: &Order, change: impl FnOnce(&mut ImportStatement)) {
        change(Rc::make_mut(&mut self.statement));
        self.rank = Rc::new(order.rank(self.statement.first()));
        self.state = State::Changed;
    }

    /// Takes the statement and its comments away from this place.
    pub fn take(&mut self) -> Self {
        let comments = std::mem::take(&mut self.comments);
        let taken = Self { lead: Lead::default(), comments, origin: None, ..self.clone() };
        self.state = State::Gone;
        taken
    }

    /// Its code, from the first word to the end of the comment after it.
    pub fn code(&self, page: &Page) -> String {
        match self.state {
            State::Pass => format!("pass{}", after_code(self.statement.remark.as_deref())),
            _ => self.statement.render(page),
        }
    }

    /// Takes out the items that `replacements` name, and returns rows for the new imports.
    pub fn replace(
        &mut self,
        replacements: &[&Replacement],
        order: &Order,
        page: &Page,
    ) -> Vec<Self> {
        let replacement_of = |item: &Item| {
            let found = replacements.binary_search_by_key(&item.span, |one| Some(one.item));
            found.ok().map(|index| replacements[index])
        };
        let old = Rc::clone(&self.statement);
        let replacements: Vec<_> =
            old.items.iter().map(|item| (item, replacement_of(item))).collect();
        if let Some(items) = moved_together(&replacements, order) {
            let mut row = self.take();
            row.change(order, |statement| statement.items = items);
            return vec![row];
        }

        let (mut kept, mut new_rows, mut orphans) = (Vec::new(), Vec::new(), Vec::new());
        for (item, replacement) in replacements {
            let Some(replacement) = replacement else {
                kept.push(item.clone());
                continue;
            };
            let Some((first, others)) = replacement.with.split_first() else {
                orphans.extend(item.above.iter().chain(&item.beside).cloned());
                continue;
            };
            new_rows.push(Self::of_item(item.with_import(first.clone()), order, page));
            let others = others.iter().map(|import| Item::new(import.clone()));
            new_rows.extend(others.map(|item| Self::of_item(item, order, page)));
        }
        let shared = old.remark.iter().chain(&old.ending).find(|text| covers_each_name(text));
        for row in &mut new_rows {
            Rc::make_mut(&mut row.statement).remark = shared.cloned();
        }
        if kept.is_empty() {
            self.hand_comments_to(new_rows.first_mut(), orphans, page);
        } else {
            self.change(order, |statement| {
                statement.items = kept;
                statement.closing.extend(orphans);
            });
        }
        new_rows
    }

    fn of_item(mut item: Item, order: &Order, page: &Page) -> Self {
        let comments = comment_lines(&std::mem::take(&mut item.above), page).into();
        Self { comments, ..Self::new(ImportStatement::of(item), order) }
    }

    /// For a statement that has no item left. Its comments go to its `heir`, or else stay on a `pass`.
    fn hand_comments_to(&mut self, heir: Option<&mut Self>, mut orphans: Vec<String>, page: &Page) {
        let old = &self.statement;
        orphans.extend(old.closing.iter().cloned());
        let comments =
            std::mem::take(&mut self.comments) + Cow::from(comment_lines(&orphans, page));
        let remarks: Vec<_> = old.remark.iter().chain(&old.ending).map(String::as_str).collect();
        let remark = (!remarks.is_empty()).then(|| remarks.join("  "));
        self.state = State::Gone;
        match heir {
            Some(heir) => {
                heir.comments = comments + std::mem::take(&mut heir.comments);
                Rc::make_mut(&mut heir.statement).remark = remark;
            }
            None if comments.is_empty() && remark.is_none() => {}
            None => {
                self.comments = comments;
                Rc::make_mut(&mut self.statement).remark = remark;
                self.state = State::Pass;
            }
        }
    }

    /// Takes over the comments of a row that has no import left. Fails if both have one beside them.
    pub fn inherit_comments(&mut self, emptied: &mut Self) -> bool {
        if let Some(remark) = &emptied.statement.remark {
            if self.statement.has_comment() {
                return false;
            }
            Rc::make_mut(&mut self.statement).remark = Some(remark.clone());
            self.state = State::Changed;
        }
        self.comments = emptied.take().comments + std::mem::take(&mut self.comments);
        true
    }

    /// For a row that has no import left: its comments stay as lines of their own. Fails if one is
    /// for another tool, which would apply it to other code.
    pub fn leave_comments(&mut self, page: &Page) -> bool {
        let lines =
            self.comments.to_string() + &comment_lines(self.statement.remark.as_slice(), page);
        if is_directive(&lines) {
            return false;
        }
        self.take();
        self.lead.title += Cow::from(lines);
        true
    }

    /// Whether isort would make one statement of the two, and `guest` can bring its comments along.
    pub fn accepts(&self, guest: &Self, order: &Order) -> bool {
        let (own, other) = (&self.statement, &guest.statement);
        let (first, other_first) = (own.first(), other.first());
        if !self.is_import()
            || (&first.module, first.is_lazy) != (&other_first.module, other_first.is_lazy)
            || !order.may_share_statement(first)
            || !order.may_share_statement(other_first)
        {
            return false;
        }
        let is_welcome =
            other.remark.is_none() || other.remark == own.remark || remark_is_on_name(other);
        if !guest.comments.is_empty() || other.has_comment_at_end() || !is_welcome {
            return false;
        }
        // Unlike ruff, isort leaves a name with a comment in a statement of its own.
        if order.is_isort() && (is_name_with_comment(own) || is_name_with_comment(other)) {
            return false;
        }
        // Each `name as alias` has a statement of its own, unless isort is told to combine them.
        let has_alias = |statement: &ImportStatement| {
            statement.items.iter().any(|item| item.import.alias.is_some())
        };
        let combines =
            |statement: &ImportStatement| has_alias(statement) && statement.items.len() > 1;
        order.style.combine_as_imports
            || combines(own)
            || combines(other)
            || !(has_alias(own) || has_alias(other))
    }

    /// The old names keep their order, and each new one goes before the first that sorts after it.
    pub fn merge(&mut self, guest: &Self, order: &Order) {
        let mut guest = ImportStatement::clone(&guest.statement);
        self.change(order, |statement| {
            // If both have the same `# noqa`, it serves for all their names.
            if guest.remark != statement.remark {
                move_remark_to_name(&mut guest);
                move_remark_to_name(statement);
            }
            for item in guest.items {
                let rank = order.member_rank(&item.import);
                let items = &mut statement.items;
                let next = items.iter().position(|other| order.member_rank(&other.import) > rank);
                items.insert(next.unwrap_or(items.len()), item.with_import(item.import.clone()));
            }
        });
    }
}

/// The new items, if all go to one `from` statement. That then keeps its layout and its comments.
fn moved_together(
    replacements: &[(&Item, Option<&Replacement>)],
    order: &Order,
) -> Option<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    for (old, replacement) in replacements {
        let [new] = &(*replacement)?.with[..] else { return None };
        let is_alike = replacements.len() == 1 || old.import.alias.is_some() == new.alias.is_some();
        let has_same_module = items.first().is_none_or(|first| first.import.module == new.module);
        if !(old.import.is_from() && new.is_from() && is_alike && has_same_module) {
            return None;
        }
        items.push(old.with_import(new.clone()));
    }
    if replacements.is_sorted_by_key(|(old, _)| order.member_rank(&old.import)) {
        items.sort_by_cached_key(|item| order.member_rank(&item.import));
    }
    // Two old names may have become one.
    items.dedup_by(|later, earlier| later.import == earlier.import && !later.has_comment());
    Some(items)
}

/// The comment after a lone name is about that name, as in `from a import b  # noqa: F401`.
fn remark_is_on_name(statement: &ImportStatement) -> bool {
    let is_lone = matches!(&statement.items[..], [only] if only.beside.is_none());
    is_lone
        && !statement.has_comment_at_end()
        && statement.remark.as_ref().is_some_and(|text| !needs_first_line(text))
}

fn is_name_with_comment(statement: &ImportStatement) -> bool {
    matches!(&statement.items[..], [only] if only.beside.is_some() || statement.remark.is_some())
}

fn move_remark_to_name(statement: &mut ImportStatement) {
    if remark_is_on_name(statement) {
        statement.items[0].beside = statement.remark.take();
    }
}

fn comment_lines(comments: &[String], page: &Page) -> String {
    comments.iter().flat_map(|comment| [page.margin, comment, page.newline]).collect()
}
