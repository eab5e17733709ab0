//! A loop that only appends to a list that already exists, to `out.extend(...)`.

use super::{Collection, FillingLoop, existing};
use crate::fix::{Doubts, Fact, Fix, Reason, Site};
use crate::rules::Context;
use crate::semantic::Type;
use crate::syntax::{Kind, Node, Precedence};

pub fn check(context: &Context) -> Vec<Site> {
    let is_list = |found: &FillingLoop| found.collection == Collection::List;
    existing::sites(context, is_list, |found| found.rewrite_as_extend(context))
}

impl<'a> FillingLoop<'a> {
    fn rewrite_as_extend(&self, context: &Context<'a>) -> Result<(Fix, Doubts), Reason> {
        let list = self.accumulator;
        let is_plain = context.analysis.types.of(list) == Type::LIST;
        let mut doubts = self.check_one_call(context, is_plain)?;
        let takes_list = self.gives_accumulator_its_type(context);
        if takes_list {
            self.note_if_seen_early(context, &mut doubts);
        } else if let Some(effect) = self.first_with_effects(context.analysis) {
            doubts.note(Fact::NoStopIteration, effect);
        }
        let method = format!("{}.extend", list.text_for(Precedence::Atom));
        let copy = self.copy_by(context, &method, takes_list);
        let copy = copy.and_then(|code| self.with_comments(context, code, None));
        let (statement, lifted_comments) = match copy {
            Some(commented) => commented,
            None if takes_list => (format!("{method}([{}])", self.comprehension(context)), None),
            None => (format!("{method}({})", self.comprehension(context)), None),
        };
        let mut fix = self.replaced_by(context, statement);
        fix.changes.extend(lifted_comments);
        Ok((fix, doubts))
    }

    /// The call of `method`, if the loop only copies. `as_list` asks for a list as its argument.
    fn copy_by(&self, context: &Context<'a>, method: &str, as_list: bool) -> Option<String> {
        if !self.is_copy() || !self.can_copy_at_once(context) {
            return None;
        }
        if as_list && !context.analysis.types.of(self.first_iterable()).is(Type::LIST) {
            return self.shorthand(context).map(|(list, _)| format!("{method}({list})"));
        }
        Some(self.passed_to(method))
    }

    /// A list is made whole before `extend` adds any of it.
    fn note_if_seen_early(&self, context: &Context<'a>, doubts: &mut Doubts) {
        let (source, scopes, list) = (context.source, &context.analysis.scopes, self.accumulator);
        if !list.is(Kind::Name) || !scopes.variable(list).is_local_to(self.header) {
            return doubts.note(Fact::UnseenWhileFilling, list);
        }
        self.note_if_seen_half_filled(context, false, doubts);
        // An earlier turn of an outer loop may have handed it on.
        let Some(outer) = source.outermost_loop(self.header) else { return };
        let variable = scopes.variable(list);
        let is_kept = |name: &Node| {
            let method = name.parent().filter(|user| user.is(Kind::Attribute));
            name.access().writes() || method.and_then(Node::called_by).is_some()
        };
        if !scopes.occurrences_in(&variable, source.statements_of(outer)).iter().all(is_kept) {
            doubts.note(Fact::UnseenWhileFilling, list);
        }
    }
}
