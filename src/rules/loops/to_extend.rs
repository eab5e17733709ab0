//! A loop that only appends to a list that already exists, to `out.extend(...)`.

use super::{Collection, FillingLoop, read, suspends};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Skip, Verdict};
use crate::rules::Context;
use crate::semantic::{Analysis, Answer, Type};
use crate::syntax::{Kind, Precedence};

pub fn check(context: &Context) -> Vec<Site> {
    let mut sites = Vec::new();
    // An inner loop gets its turn only if the nest cannot be rewritten whole.
    let mut settled_to = 0;
    for found in read::find(context.source, |_| true) {
        if found.collection != Collection::List || found.header < settled_to {
            continue;
        }
        let loop_end = context.source[found.header].end();
        // This one is for loop-to-comprehension.
        if found.creation(context).is_some() {
            settled_to = loop_end;
            continue;
        }
        let outcome = found.rewrite_as_extend(context);
        if outcome.is_ok() {
            settled_to = loop_end;
        }
        sites.push(Site {
            span: found.span,
            message: "use `extend` instead of this loop".to_owned(),
            verdict: Verdict::of(outcome),
        });
    }
    sites
}

impl<'a> FillingLoop<'a> {
    fn rewrite_as_extend(&self, context: &Context<'a>) -> Result<(Fix, Doubts), Reason> {
        let list = self.accumulator;
        let mut doubts = self.check_new_scope(context)?;
        if self.iterations().any(|clause| clause.is_async) || self.inner_nodes().any(suspends) {
            return Err(Skip::AsyncExtend.into());
        }
        if list.subtree().any(|node| node.is(Kind::Call)) {
            return Err(Skip::ReceiverChanges.about(list.text()));
        }
        self.check_list(context.analysis, &mut doubts);
        if let Some(effect) = self.first_with_effects(context.analysis) {
            doubts.note(Fact::NoStopIteration, effect);
        }
        let arguments = match self.plain_copy(context, None) {
            Some(copy) => copy,
            None => format!("({})", self.comprehension(context)),
        };
        let statement = format!("{}.extend{arguments}", list.text_for(Precedence::Atom));
        Ok((self.replaced_by(context, statement), doubts))
    }

    fn check_list(&self, analysis: &Analysis<'a>, doubts: &mut Doubts) {
        let list = self.accumulator;
        if analysis.types.of(list) != Type::LIST {
            doubts.note(Fact::IsList, list);
        }
        // `self.items` can only come to mean another list if the loop runs unknown code.
        let may_be_rebound = if list.is(Kind::Name) {
            analysis.flow.may_be_rebound(&analysis.scopes.variable(list), self.header) != Answer::No
        } else {
            !self.runs_no_unknown_code(analysis)
        };
        if may_be_rebound {
            doubts.note(Fact::NotRebound, list);
        }
        // `out.extend(...)` reads `out` even if there is nothing to add.
        if !list.is(Kind::Name) || analysis.flow.is_bound(list) != Answer::Yes {
            doubts.note(Fact::IsBound, list);
        }
    }
}
