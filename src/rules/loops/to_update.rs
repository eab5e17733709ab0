//! A loop that only fills a dict or a set that already exists, to `out.update(...)`.

use std::borrow::Cow;

use super::{Collection, FillingLoop, existing};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Skip};
use crate::rules::Context;
use crate::semantic::{Answer, Type};
use crate::syntax::Precedence;

/// One way to write the call.
struct Update {
    code: String,
    /// Whether its argument is a collection, and no iterator.
    takes_collection: bool,
    doubts: Doubts,
}

pub fn check(context: &Context) -> Vec<Site> {
    let is_wanted = |found: &FillingLoop<'_>| found.collection != Collection::List;
    existing::sites(context, is_wanted, |found| found.rewrite_as_update(context))
}

impl<'a> FillingLoop<'a> {
    fn rewrite_as_update(&self, context: &Context<'a>) -> Result<(Fix, Doubts), Reason> {
        let is_plain = self.check_update(context)?;
        let mut doubts = self.check_one_call(context, is_plain)?;
        self.check_key_varies()?;

        let method = format!("{}.update", self.accumulator.text_for(Precedence::Atom));
        let short = self.short_update(context, &method);
        let has_short_form = short.is_some();
        let short = short.and_then(|update| {
            let (code, lifted) = self.with_comments(context, update.code.clone(), None)?;
            Some((Update { code, ..update }, lifted))
        });
        if has_short_form && short.is_none() {
            return Err(Skip::LosesComment.into());
        }
        let (update, lifted_comments) =
            short.unwrap_or_else(|| (self.long_update(context, &method), None));
        if !update.takes_collection && self.gives_accumulator_its_type(context) {
            return Err(Skip::GivesType.about(self.accumulator.text()));
        }
        doubts.extend(update.doubts);
        let mut fix = self.replaced_by(context, update.code);
        fix.changes.extend(lifted_comments);
        Ok((fix, doubts))
    }

    /// Whether the accumulator's `update` is proved to store each item. `Err` if it is unlikely to.
    fn check_update(&self, context: &Context<'a>) -> Result<bool, Reason> {
        let (analysis, receiver) = (context.analysis, self.accumulator);
        let builtin = if self.collection == Collection::Dict { Type::DICT } else { Type::SET };
        //     for i in range(size):
        //         cells[i] = 0
        let may_be_sequence = || {
            !analysis.types.of(receiver).is(builtin | Type::NONE)
                && self.key_parts.iter().any(|&part| analysis.types.of(part).is(Type::INTEGER))
        };
        match analysis.collections.updates_plainly(receiver, builtin) {
            Answer::Yes => Ok(true),
            Answer::Unknown if !may_be_sequence() => Ok(false),
            _ => Err(Skip::OwnUpdate.about(receiver.text())),
        }
    }

    /// The call of `method`, if it needs no comprehension.
    fn short_update(&self, context: &Context<'a>, method: &str) -> Option<Update> {
        let (analysis, iterable) = (context.analysis, self.first_iterable());
        let mut doubts = Doubts::default();
        if self.collection == Collection::Set && self.is_copy() {
            if analysis.collections.may_be_hashed(iterable) {
                doubts.note(Fact::AnySetOrder, iterable);
            }
            let takes_collection = analysis.types.of(iterable).is(Type::LIST | Type::SET);
            return Some(Update { code: self.passed_to(method), takes_collection, doubts });
        }
        if self.collection == Collection::Set {
            return None;
        }
        if !self.is_copy() {
            // dict.fromkeys(names, 0)
            let (entries, doubts) = self.shorthand(context)?;
            let update =
                Update { code: format!("{method}({entries})"), takes_collection: true, doubts };
            return self.may_add_at_once(context).then_some(update);
        }
        if let Some(dict) = self.copied_dict(context) {
            return Some(Update {
                code: format!("{method}({dict})"),
                takes_collection: true,
                doubts,
            });
        }
        let update = Update { code: self.passed_to(method), takes_collection: false, doubts };
        self.can_copy_at_once(context).then_some(update)
    }

    /// The `extra` of `extra.items()`, if `update` would find the same entries in it.
    fn copied_dict(&self, context: &Context<'a>) -> Option<Cow<'a, str>> {
        let iterable = self.first_iterable();
        if !context.source.comments(iterable.span()).is_empty() {
            return None;
        }
        let dict = context.analysis.collections.dict_behind_items(iterable)?;
        Some(dict.text_for(Precedence::Lambda))
    }

    /// A dict comprehension reads best, but only a generator adds each entry as soon as it is made.
    fn long_update(&self, context: &Context<'a>, method: &str) -> Update {
        let mut doubts = Doubts::default();
        self.note_if_key_order_matters(context.analysis, &mut doubts);
        // Ruff would ask for `dict(...)` or `dict.fromkeys(...)`, which are not proved to do here.
        let is_needless = self.is_copy()
            || self.value_for_every_key().is_some_and(|it| it.dotted_words().is_some());
        if self.collection == Collection::Dict && !is_needless && self.may_add_at_once(context) {
            let code = format!("{method}({{{}}})", self.comprehension(context));
            return Update { code, takes_collection: true, doubts };
        }
        if let Some(effect) = self.first_with_effects(context.analysis) {
            doubts.note(Fact::NoStopIteration, effect);
        }
        let code = format!("{method}({})", self.generator(context));
        Update { code, takes_collection: false, doubts }
    }

    /// Whether nothing could tell that the accumulator stays as it is until the last item is made.
    fn may_add_at_once(&self, context: &Context<'a>) -> bool {
        if !context.analysis.collections.is_unseen(self.accumulator, self.header) {
            return false;
        }
        let mut doubts = Doubts::default();
        self.note_if_seen_half_filled(context, false, &mut doubts);
        doubts.is_empty()
    }
}
