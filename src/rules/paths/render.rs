//! Writes a rewritten chain back, leaving its unchanged inner and outer steps as they are.

use super::writer::{Code, Writer};
use crate::fix::{Fix, Reason};
use crate::rules::Context;
use crate::semantic::{PathChain, Step};
use crate::syntax::Node;

/// The smallest part in which two chains differ.
pub(super) struct ChainEdit<'c, 'a> {
    /// The expression to replace.
    pub site: Node<'a>,
    /// The expression inside it that stays.
    start: Node<'a>,
    /// The steps to apply to `start`.
    steps: &'c [Step<'a>],
}

impl<'c, 'a> ChainEdit<'c, 'a> {
    pub fn between(old: &PathChain<'a>, new: &'c PathChain<'a>) -> Option<Self> {
        let is_same = |(a, b): &(&Step, &Step)| a.origin == b.origin;
        let inner = old.steps.iter().zip(&new.steps).take_while(is_same).count();
        let (old_rest, new_rest) = (&old.steps[inner..], &new.steps[inner..]);
        let outer = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(is_same).count();
        Some(Self {
            site: old.steps[..old.steps.len() - outer].last()?.origin?,
            start: old.operand_of(inner)?,
            steps: &new_rest[..new_rest.len() - outer],
        })
    }

    pub fn fix(&self, context: &Context<'a>) -> Result<Fix, Reason> {
        let mut writer = Writer::new(context);
        let mut code = Code::of(self.start);
        for step in self.steps {
            code = writer.apply(code, &step.op, self.site)?;
        }
        let edit = writer.replace(self.site, code, Some(self.start))?;
        Ok(writer.finish([edit]))
    }
}
