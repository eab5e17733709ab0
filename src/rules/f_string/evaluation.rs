//! Whether it could matter that an f-string evaluates and formats each value where it stands.
//!
//! `%` and `format` evaluate every argument once, in the order written, before they format any.

use crate::fix::{Doubt, Doubts, Fact, Reason, Skip};
use crate::rules::Context;
use crate::semantic::Answer;
use crate::syntax::{Kind, Node};

/// Comparing values is quadratic, so any more that have effects are left in doubt.
const MOST_VALUES_COMPARED: usize = 100;

/// Whether evaluating `value` may change what another expression gives.
fn is_active<'a>(context: &Context<'a>, value: Node<'a>) -> bool {
    context.analysis.effects.of(value) != Answer::No || holds_walrus(value)
}

fn holds_walrus(value: Node) -> bool {
    value.subtree().any(|node| node.is(Kind::Walrus))
}

/// Checks values that were `written` in one order. `used` has their positions in the new one.
pub fn check_order<'a>(
    context: &Context<'a>,
    written: &[Node<'a>],
    used: &[usize],
    doubts: &mut Doubts,
) -> Result<(), Reason> {
    if used.iter().copied().eq(0..written.len()) {
        return Ok(());
    }
    let mut counts = vec![0; written.len()];
    for &position in used {
        counts[position] += 1;
    }
    let actives: Vec<bool> = written.iter().map(|&value| is_active(context, value)).collect();
    let mut movable = used.to_vec();
    if actives.contains(&true) {
        let has_walrus = written.iter().any(|&value| holds_walrus(value));
        movable.retain(|&position| has_walrus || !is_fixed(context, written[position]));
    }

    let mut compared = 0;
    for (position, &value) in written.iter().enumerate() {
        if !actives[position] {
            if counts[position] > 1 {
                check_repeatable(context, value)?;
            }
            if counts[position] == 0 && may_raise(context, value) {
                doubts.note(Fact::DoesNotRaise, value);
            }
            continue;
        }
        if counts[position] != 1 {
            return Err(Skip::NotEvaluatedOnce.about(value.text()));
        }
        // "{b} {a}".format(a=next(lines), b=next(lines))
        compared += 1;
        let keeps_place = || movable.iter().map(|other| other.cmp(&position)).is_sorted();
        if compared > MOST_VALUES_COMPARED || !keeps_place() {
            doubts.note(Fact::AnyOrder, value);
        }
    }
    Ok(())
}

/// Turns away a value that would be evaluated more than once, if that could run a property.
pub fn check_repeatable<'a>(context: &Context<'a>, value: Node<'a>) -> Result<(), Reason> {
    let mut attributes = value.subtree().filter(|node| node.is(Kind::Attribute));
    match attributes.find(|&attribute| !context.analysis.types.is_plain_data(attribute)) {
        Some(attribute) => Err(Skip::ReadTwice.about(attribute.text())),
        None => Ok(()),
    }
}

/// Whether `value` is the same object, whatever other code runs first.
fn is_fixed<'a>(context: &Context<'a>, value: Node<'a>) -> bool {
    let value = value.bare();
    match value.kind() {
        Kind::Int | Kind::Float | Kind::Bool | Kind::None => true,
        Kind::String => value.children().next().is_none(),
        Kind::Name => {
            let variable = context.analysis.scopes.variable(value);
            context.analysis.flow.may_be_rebound(&variable, value.statement()) == Answer::No
        }
        _ => false,
    }
}

fn may_raise<'a>(context: &Context<'a>, value: Node<'a>) -> bool {
    value.subtree().any(|node| match node.kind() {
        Kind::Name => context.analysis.flow.is_bound(node) != Answer::Yes,
        kind => matches!(kind, Kind::Attribute | Kind::Subscript | Kind::Call | Kind::Binary),
    })
}

/// Checks `values`, in their new order, for one that may change after it is formatted:
///
/// ```python
/// "%s lost %s" % (queue, queue.pop())
/// ```
pub fn check_mutation<'a>(context: &Context<'a>, values: &[Node<'a>], doubts: &mut Doubts) {
    let analysis = context.analysis;
    // What a call does can take a search of the project to learn, so ask first whether it matters.
    let holds_call = |value: &Node| value.subtree().any(|node| node.is(Kind::Call));
    let last_call = values.iter().rposition(holds_call).unwrap_or(0);
    let is_immutable = |&&value: &&Node<'a>| analysis.types.of(value).is_immutable();
    let immutables = values[..last_call].iter().take_while(is_immutable).count();

    let has_effects = |&index: &usize| analysis.effects.of(values[index]) != Answer::No;
    let actives: Vec<_> = (immutables + 1..values.len()).filter(has_effects).collect();
    let is_too_many = actives.len() > MOST_VALUES_COMPARED;
    for &index in actives.iter().rev() {
        let later = values[index];
        let may_change = |&earlier: &Node<'a>| {
            is_too_many || analysis.mutation.may_change(later, earlier) != Answer::No
        };
        if values[..index].iter().any(may_change) {
            let mutable =
                values[..index].iter().filter(|&&value| !analysis.types.of(value).is_immutable());
            let spans: Vec<_> = mutable.map(|value| value.span()).collect();
            return doubts.add(Doubt::about(Fact::NoMutation, later).with_values(spans));
        }
    }
}
