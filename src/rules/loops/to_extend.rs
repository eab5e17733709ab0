//! A loop that only appends to a list that already exists, to `out.extend(...)`.

use super::{Clause, Collection, FillingLoop};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Verdict};
use crate::rules::Context;
use crate::semantic::{Answer, Type};
use crate::syntax::{Kind, Node, Precedence};

pub fn check<'a>(context: &Context<'a>) -> Vec<Site> {
    let (mut sites, mut settled_to) = (Vec::new(), 0);
    for found in FillingLoop::find(context, |_| true) {
        if found.collection != Collection::List || found.header < settled_to {
            continue;
        }
        // An inner loop gets its turn only if the nest cannot be rewritten whole.
        let verdict = found
            .creation(context)
            .is_none()
            .then(|| Verdict::of(found.rewrite_as_extend(context)));
        if !matches!(verdict, Some(Verdict::Skipped(_))) {
            settled_to = context.source[found.header].end;
        }
        let message = "use `extend` instead of this loop".to_owned();
        sites.extend(verdict.map(|verdict| Site { span: found.span, message, verdict }));
    }
    sites
}

impl<'a> FillingLoop<'a> {
    fn rewrite_as_extend(&self, context: &Context<'a>) -> Result<(Fix, Doubts), Reason> {
        let module = context.module;
        let mut doubts = self.check_new_scope(context)?;
        let list = self.accumulator;
        let awaits = self
            .inner_expressions()
            .into_iter()
            .flat_map(Node::subtree)
            .any(|node| node.is(Kind::Await) || node.text().starts_with("async "));
        if self.is_async() || awaits {
            return Err("`extend` cannot take an asynchronous generator".into());
        } else if list.subtree().any(|node| node.is(Kind::Call)) {
            return Err(Reason::about("`{}` is not the same object on every turn", list.text()));
        }
        if module.type_of(list) != Type::LIST {
            doubts.note(Fact::IsList, list);
        }
        // `self.items` can only come to mean another list if the loop runs unknown code.
        let may_be_rebound = if list.is(Kind::Name) {
            module.may_be_rebound(&module.variable(list), self.header) != Answer::No
        } else {
            !self.runs_no_unknown_code(context)
        };
        if may_be_rebound {
            doubts.note(Fact::NotRebound, list);
        }
        // `out.extend(...)` reads `out` even if there is nothing to add.
        if !list.is(Kind::Name) || module.is_bound(list) != Answer::Yes {
            doubts.note(Fact::IsBound, list);
        }
        if let Some(effect) = self.first_with_effects(context) {
            doubts.note(Fact::NoStopIteration, effect);
        }
        let (argument, after) = self
            .as_plain_copy(context, None)
            .unwrap_or_else(|| (self.comprehension(context), String::new()));
        let text = format!("{}.extend({argument}){after}", list.text_for(Precedence::Atom));
        Ok((self.replaced_by(context, text), doubts))
    }

    /// The first expression of the body that may run code that we cannot see.
    pub(super) fn first_with_effects(&self, context: &Context<'a>) -> Option<Node<'a>> {
        let module = context.module;
        let by_use = self.clauses.iter().skip(1).find(|clause| {
            let answer = match clause {
                Clause::For { iterable, .. } => module.iteration_has_effects(*iterable),
                Clause::If { test, .. } => module.test_has_effects(*test),
            };
            answer != Answer::No
        });
        self.inner_expressions()
            .into_iter()
            .find(|&node| module.has_effects(node) != Answer::No)
            .or(by_use.map(|clause| clause.value()))
    }
}
