//! What a path rule may ask about the chain in front of it.

use std::ops::Range;

use super::PathStyle;
use crate::evidence::Probe;
use crate::fix::{Doubt, Fact};
use crate::rules::Context;
use crate::semantic::{PathChain, PathFacts, PathOp};
use crate::syntax::Node;

/// A chain as the earlier rules have left it.
pub(super) struct Subject<'s, 'a> {
    pub context: &'s Context<'a>,
    pub chain: &'s PathChain<'a>,
    pub style: PathStyle,
}

/// A run of `.parent` and `.parents[n]` steps.
pub(super) struct Ascent {
    pub steps: Range<usize>,
    pub levels: usize,
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn len(&self) -> usize {
        self.chain.steps.len()
    }

    pub fn op(&self, index: usize) -> Option<&'s PathOp<'a>> {
        self.chain.steps.get(index).map(|step| &step.op)
    }

    pub fn op_before(&self, index: usize) -> Option<&'s PathOp<'a>> {
        self.op(index.checked_sub(1)?)
    }

    /// What is known of the path that the step at `index` starts from.
    pub fn facts_before(&self, index: usize) -> PathFacts {
        self.context.analysis.paths.facts(self.chain, index)
    }

    /// A doubt about the path that the step at `index` starts from. It is named after the base.
    pub fn doubt(&self, fact: Fact, index: usize) -> Doubt {
        Doubt::about(fact, self.chain.base).with_values(self.value_before(index).map(Node::span))
    }

    /// The doubt that the same path may not have `levels` folders above it.
    pub fn doubt_depth(&self, index: usize, levels: usize) -> Doubt {
        self.doubt(Fact::AbsolutePath, index).with_probes([Probe::Absolute, Probe::Deep(levels)])
    }

    /// An expression of the source that gives the path that the step at `index` starts from.
    fn value_before(&self, index: usize) -> Option<Node<'a>> {
        if let Some(written) = self.chain.operand_of(index) {
            return Some(written);
        }
        let replaced = match self.op_before(index)? {
            PathOp::ToPath => return self.value_before(index - 1),
            PathOp::Resolve => PathOp::Realpath,
            PathOp::Absolute => PathOp::Abspath,
            _ => return None,
        };
        // An earlier rule has turned `realpath(p)` into `Path(p).resolve()`.
        let call = self.value_before(index - 1)?.user()?;
        let last = self.context.analysis.paths.chain(call).steps.pop()?;
        (last.op == replaced).then_some(call)
    }

    /// The steps from `start` on that climb. There may be none.
    pub fn ascent_from(&self, start: usize) -> Ascent {
        let mut ascent = Ascent { steps: start..start, levels: 0 };
        loop {
            ascent.levels += match self.op(ascent.steps.end) {
                Some(PathOp::Parent) => 1,
                Some(PathOp::Parents(index)) => index + 1,
                _ => return ascent,
            };
            ascent.steps.end += 1;
        }
    }
}
