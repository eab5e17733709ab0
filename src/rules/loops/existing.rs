//! What the rules share that give a collection which already exists all its new items in one call.

use super::{Collection, FillingLoop, read, suspends};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Skip, Verdict};
use crate::rules::Context;
use crate::semantic::{Analysis, Answer};
use crate::syntax::Kind;

/// A site for each loop that `is_wanted`, and that `rewrite` would turn into one call.
pub(super) fn sites<'a>(
    context: &Context<'a>,
    is_wanted: impl Fn(&FillingLoop<'a>) -> bool,
    rewrite: impl Fn(&FillingLoop<'a>) -> Result<(Fix, Doubts), Reason>,
) -> Vec<Site> {
    let mut sites = Vec::new();
    // An inner loop gets its turn only if the nest cannot be rewritten whole.
    let mut settled_to = 0;
    for found in read::find(context.source, |_| true) {
        if found.header < settled_to || !is_wanted(&found) {
            continue;
        }
        let loop_end = context.source[found.header].end();
        // This one is for loop-to-comprehension.
        if found.creation(context).is_some() {
            settled_to = loop_end;
            continue;
        }
        let outcome = rewrite(&found);
        if outcome.is_ok() {
            settled_to = loop_end;
        }
        sites.push(Site {
            span: found.span,
            message: format!("use `{}` instead of this loop", found.collection.method_for_many()),
            verdict: Verdict::of(outcome),
        });
    }
    sites
}

impl<'a> FillingLoop<'a> {
    /// Checks that one call on the accumulator can stand for the loop. `is_plain` says whether the
    /// accumulator is proved to have the builtin's own methods.
    pub(super) fn check_one_call(
        &self,
        context: &Context<'a>,
        is_plain: bool,
    ) -> Result<Doubts, Reason> {
        let receiver = self.accumulator;
        let mut doubts = self.check_new_scope(context)?;
        if self.iterations().any(|clause| clause.is_async) || self.inner_nodes().any(suspends) {
            return Err(Skip::AsyncArgument.about(self.collection.method_for_many()));
        }
        if receiver.subtree().any(|node| node.is(Kind::Call)) {
            return Err(Skip::ReceiverChanges.about(receiver.text()));
        }
        // def update(self, pairs):
        //     for key, value in pairs:
        //         self[key] = value
        let method = self.collection.method_for_many();
        if context.analysis.classes.method_with_receiver(receiver) == Some(method) {
            return Err(Skip::CallsItself.about(method));
        }
        if !is_plain {
            let fact = match self.collection {
                Collection::List => Fact::IsList,
                Collection::Set => Fact::IsSet,
                Collection::Dict => Fact::IsDict,
            };
            doubts.note(fact, receiver);
        }
        if self.may_rebind_accumulator(context.analysis) {
            doubts.note(Fact::NotRebound, receiver);
        }
        // `out.extend(...)` reads `out` even if there is nothing to add.
        if !receiver.is(Kind::Name) || context.analysis.flow.is_bound(receiver) != Answer::Yes {
            doubts.note(Fact::IsBound, receiver);
        }
        Ok(doubts)
    }

    fn may_rebind_accumulator(&self, analysis: &Analysis<'a>) -> bool {
        // `self.items` can only come to mean another collection if the loop runs unknown code.
        if !self.accumulator.is(Kind::Name) {
            return !self.runs_no_unknown_code(analysis);
        }
        let variable = analysis.scopes.variable(self.accumulator);
        analysis.flow.may_be_rebound(&variable, self.header) != Answer::No
    }
}
