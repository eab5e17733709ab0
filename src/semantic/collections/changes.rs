//! Whether a run of statements may change a collection, or put another in its place.

use super::Collections;
use crate::semantic::effects::evaluated_parts;
use crate::semantic::library::is_dict;
use crate::semantic::scopes::Home;
use crate::semantic::{Answer, Type};
use crate::syntax::{Access, Kind, Node, ParameterKind, StatementId};

/// A longer stretch may do anything, which keeps a huge function linear.
const MOST_STATEMENTS: usize = 300;
/// Likewise, a variable that is named more often may have been handed to anyone.
const MOST_OCCURRENCES: usize = 300;

const READING_METHODS: [&str; 7] = ["get", "keys", "values", "items", "index", "count", "copy"];
/// They change their own collection, and run no code of their arguments.
const SIMPLE_CHANGES: [&str; 7] =
    ["append", "add", "insert", "pop", "setdefault", "discard", "remove"];
const OTHER_CHANGES: [&str; 7] =
    ["extend", "update", "clear", "sort", "reverse", "popitem", "popleft"];

/// The code that runs between two moments.
#[derive(Clone, Default)]
pub struct Stretch<'a> {
    /// In the order of the source.
    pub statements: Vec<StatementId>,
    /// Expressions of the last statement. If there are any, the stretch ends once all have run.
    pub last_uses: Vec<Node<'a>>,
    /// The target that gives the collection its value at the start.
    pub first_write: Option<Node<'a>>,
}

impl<'a> Stretch<'a> {
    pub fn of(statements: impl IntoIterator<Item = StatementId>) -> Self {
        Self { statements: statements.into_iter().collect(), ..Self::default() }
    }

    /// `total = show(table[key])` calls `show`, and then writes `total`, after its last use.
    fn is_past_end(&self, step: Node<'a>) -> bool {
        let Some(first_use) = self.last_uses.first() else { return false };
        if step.root() != first_use.root() || step.ancestors().any(Node::is_comprehension) {
            return false;
        }
        let is_target = step.access().writes() && step.access() != Access::MaybeWrite;
        // In `a[key], table[key][0] = pair`, one target is written before the other's lookup.
        let is_in_target = |last: &Node| last.ancestors().any(|outer| outer.access().writes());
        (is_target && !self.last_uses.iter().any(is_in_target))
            || self.last_uses.iter().all(|&last| step.holds(last))
    }
}

impl<'a> Collections<'a> {
    /// `place` is a name, or a chain of attributes. `Yes` if the stretch names it in order to change it.
    pub fn may_change(&self, place: Node<'a>, stretch: &Stretch<'a>) -> Answer {
        let (place, source) = (place.bare(), place.source());
        let Some(&last) = stretch.statements.last() else { return Answer::No };
        if stretch.statements.len() > MOST_STATEMENTS {
            return Answer::Unknown;
        }
        let roots = stretch.statements.iter().filter_map(|&id| source.parse(id));
        let steps: Vec<Node> = roots
            .flat_map(evaluated_parts)
            .filter(|&step| Some(step) != stretch.first_write && !stretch.is_past_end(step))
            .collect();
        if steps.iter().any(|&step| self.changes_by_name(step, place)) {
            return Answer::Yes;
        }
        let is_out_of_reach = self.is_frozen(place, last) || self.is_unshared(place, last);
        Answer::no_if(is_out_of_reach || steps.iter().all(|&step| self.is_harmless(step, last)))
    }

    /// Like [`Self::may_change`]. Even a lookup makes a `defaultdict` longer.
    pub(super) fn keeps_length(&self, place: Node<'a>, stretch: &Stretch<'a>) -> bool {
        if self.may_change(place, stretch) != Answer::No {
            return false;
        }
        let is_lookup = |step: Node<'a>| {
            step.is(Kind::Subscript)
                && step.object().is_some_and(|it| self.are_same_place(it, place))
        };
        let roots = stretch.statements.iter().filter_map(|&id| place.source().parse(id));
        let kinds = self.types.of(place);
        let may_fill_itself = kinds.is(Type::DICT) && !kinds.is_exactly(Type::DICT);
        !may_fill_itself || !roots.flat_map(Node::subtree).any(is_lookup)
    }

    /// Whether this very use of a collection changes it, as in `rows.clear()` or `rows += more`.
    pub fn is_changed_in_place(&self, place: Node<'a>) -> bool {
        let Some(user) = place.user() else { return false };
        let method = user.as_attribute().filter(|_| user.called_by().is_some());
        place.access() == Access::Update
            || (user.is(Kind::Subscript) && user.access().writes() && user.object() == Some(place))
            || method
                .is_some_and(|(_, it)| SIMPLE_CHANGES.contains(&it) || OTHER_CHANGES.contains(&it))
    }

    /// Whether a name holds a value that cannot change, and only its own scope can rebind it.
    pub(super) fn is_frozen(&self, name: Node<'a>, statement: StatementId) -> bool {
        let types = &self.types;
        name.is(Kind::Name)
            && types.of(name).is(Type::TUPLE | Type::STR | Type::INTEGER)
            && types.flow.may_be_rebound(&types.scopes.variable(name), statement) == Answer::No
    }

    fn changes_by_name(&self, step: Node<'a>, place: Node<'a>) -> bool {
        if self.changed_by(step).is_some_and(|changed| self.are_same_place(changed, place)) {
            return true;
        }
        // `self.rows = []`, or `self = other`
        let mut owners = std::iter::successors(Some(place), |place| place.object());
        step.access().writes() && owners.any(|owner| self.are_same_place(step, owner))
    }

    /// The `rows` of `rows[0] = row` or `rows.append(row)`.
    fn changed_by(&self, step: Node<'a>) -> Option<Node<'a>> {
        if step.is(Kind::Subscript) && step.access().writes() {
            return step.object();
        }
        let (receiver, method, _) = step.as_method_call()?;
        let may_change = !READING_METHODS.contains(&method)
            && !self.types.of(receiver).is(Type::STR | Type::TUPLE);
        may_change.then_some(receiver.bare())
    }

    /// Whether a step changes no collection that has another name.
    fn is_harmless(&self, step: Node<'a>, last: StatementId) -> bool {
        if self.mutation.step_changes_nothing(step) || self.is_quiet_iterable(step) {
            return true;
        }
        if let Some(iteration) = step.as_iteration() {
            return !iteration.is_async && self.is_quiet_iterable(iteration.iterable);
        }
        // for key, value in table.items():
        if let Some(iteration) = step.user().and_then(Node::as_iteration) {
            return iteration.target.bare() == step && iteration.iterable.bare().is(Kind::Call);
        }
        if let Some((function, arguments)) = step.as_call() {
            let is_plain = arguments.iter().all(|argument| argument.is_plain_argument());
            match self.types.names.builtin(function) {
                Some("print") => return is_plain,
                Some("list" | "tuple" | "sorted") => {
                    return is_plain && arguments.iter().all(|&it| self.is_quiet_iterable(it));
                }
                _ => {}
            }
        }
        let is_simple = step.as_method_call().is_none_or(|(_, it, _)| SIMPLE_CHANGES.contains(&it));
        is_simple && self.changed_by(step).is_some_and(|changed| self.is_unshared(changed, last))
    }

    /// Whether running through it changes nothing. That takes in the views of a proved dict.
    fn is_quiet_iterable(&self, node: Node<'a>) -> bool {
        let node = node.bare();
        let Some((function, arguments)) = node.as_call() else {
            return node.dotted_words().is_some() && self.is_sized(node);
        };
        if self.dict_behind_view(node).is_some() {
            return true;
        }
        let is_quiet = |argument: &Node<'a>| {
            argument.is(Kind::Keyword)
                || self.mutation.effects.of_iterating(*argument) == Answer::No
                || self.is_quiet_iterable(*argument)
        };
        matches!(self.types.names.builtin(function), Some("zip" | "enumerate" | "reversed"))
            && arguments.iter().all(is_quiet)
    }

    /// Whether a function has made this collection, and no other code can change it by `statement`.
    pub(super) fn is_unshared(&self, name: Node<'a>, statement: StatementId) -> bool {
        let is_kept = |name: Node<'a>| self.types.only_looks_into(name) || is_operated_on(name);
        self.is_made_here_and(name, statement, is_kept)
    }

    /// Whether no other code can even look at it by then, as it could through a view or an iterator.
    pub fn is_unseen(&self, name: Node<'a>, statement: StatementId) -> bool {
        let is_hidden = |name: Node<'a>| {
            let method = name.user().and_then(Node::as_attribute).map(|(_, method)| method);
            let is_tested = name.user().is_some_and(|user| user.is(Kind::Comparison));
            is_tested
                || (is_operated_on(name) && !matches!(method, Some("keys" | "values" | "items")))
        };
        self.is_made_here_and(name, statement, is_hidden)
    }

    /// Whether a local variable only holds new collections, and each read up to `statement` `is_fine`.
    fn is_made_here_and(
        &self,
        name: Node<'a>,
        statement: StatementId,
        is_fine: impl Fn(Node<'a>) -> bool,
    ) -> bool {
        if !name.is(Kind::Name) {
            return false;
        }
        let (source, types) = (name.source(), &self.types);
        let variable = types.scopes.variable(name);
        let Home::Scope(scope @ Some(_)) = variable.home else { return false };
        let is_reflected = types.names.index.reflection.is_read_by_name(scope) != Answer::No;
        if variable.is_in_class_body() || is_reflected {
            return false;
        }
        // An outer loop brings us back here after the statements below have run.
        let horizon = source[source.outermost_loop(statement).unwrap_or(statement)].end();
        let occurrences = types.scopes.occurrences_in(&variable, 0..horizon);
        if occurrences.len() > MOST_OCCURRENCES {
            return false;
        }
        occurrences.iter().all(|&occurrence| {
            if types.flow.runs_later(occurrence, scope) {
                false
            } else if occurrence.access().writes() {
                self.is_given_new_collection(occurrence)
            } else {
                is_fine(occurrence)
            }
        })
    }

    fn is_given_new_collection(&self, write: Node<'a>) -> bool {
        let Some(binder) = write.parent() else { return false };
        if binder.is(Kind::Parameter) {
            return binder.parameter_kind() == ParameterKind::DoubleStar;
        }
        let Some((_, value)) = binder.as_assignment() else { return false };
        let Some((function, _)) = value.bare().as_call() else {
            let value = value.bare();
            return matches!(value.kind(), Kind::List | Kind::Set | Kind::Dict)
                || (value.is_comprehension() && !value.is(Kind::Generator));
        };
        self.types.names.library(function).is_some_and(|name| {
            is_dict(&name) || matches!(name.as_builtin(), Some("list" | "set" | "sorted"))
        })
    }
}

/// `rows[0]` or `rows.append(row)`, which hand the collection itself to nobody.
fn is_operated_on(name: Node) -> bool {
    let Some(user) = name.user().filter(|user| user.object() == Some(name)) else { return false };
    user.is(Kind::Subscript) || user.called_by().is_some()
}
