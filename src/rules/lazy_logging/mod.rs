//! `log.info(f"found {name}")` to `log.info("found %s", name)`, and likewise for `%`, `format` and `+`.
//!
//! `forms` reads each of those into a [`Message`], with `placeholder` for its values, and `render` writes it.

mod forms;
mod placeholder;
mod render;

use super::Context;
use super::f_string::{self, evaluation};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Skip, Verdict};
use crate::semantic::{Answer, LoggingCall, Receiver};
use crate::syntax::{Kind, Node, limits};
use forms::Form;

/// Nobody could match more than this to their placeholders.
const MOST_ARGUMENTS: usize = 30;

/// A template for the logger to fill.
struct Message<'a> {
    /// Its code. The layout indents any line breaks in it.
    template: String,
    arguments: Vec<Argument<'a>>,
}

struct Argument<'a> {
    /// What the author wrote.
    value: Node<'a>,
    code: String,
}

pub fn check(context: &Context) -> Vec<Site> {
    let site = |found: LoggingCall<'_>, verdict| Site {
        span: found.message.span(),
        message: "pass the values to the logger, and let it format them".to_owned(),
        verdict,
    };
    let mut sites = Vec::new();
    for found in context.analysis.logging.eager_calls() {
        if let Some(form) = Form::of(context, found.message) {
            sites.push(site(found, Verdict::of(rewrite(context, &found, &form))));
        }
    }
    sites
}

fn rewrite<'a>(
    context: &Context<'a>,
    found: &LoggingCall<'a>,
    form: &Form<'a>,
) -> Result<(Fix, Doubts), Reason> {
    check_call(context, found)?;
    let mut doubts = Doubts::default();
    match context.analysis.logging.receiver_of(found) {
        Receiver::Standard => {}
        Receiver::Unknown => doubts.note(Fact::StandardLogger, found.function),
        Receiver::Foreign => return Err(Skip::ForeignLogger.about(found.function.text())),
    }
    let message = form.read(context, found.message, &mut doubts)?;
    let values: Vec<Node> = message.arguments.iter().map(|argument| argument.value).collect();
    if values.len() > MOST_ARGUMENTS {
        return Err(Skip::TooManyValues.into());
    }
    if !values.iter().flat_map(|value| value.subtree()).any(|node| node.is(Kind::Name)) {
        return Err(Skip::OnlyConstants.into());
    }
    check_delay(context, found, form, &values, &mut doubts);
    if context.analysis.logging.may_see_template() {
        doubts.add(Fact::UnreadTemplate);
    }
    Ok((render::fix(context, found, &message)?, doubts))
}

fn check_call<'a>(context: &Context<'a>, found: &LoggingCall<'a>) -> Result<(), Reason> {
    if found.message.span().len() > limits::TEMPLATE_BYTES {
        return Err(Skip::HugeTemplate.into());
    }
    if found.call.is_in_field() || found.call.is_source_shown() {
        return Err(Skip::InvalidInFString.into());
    }
    if f_string::is_silenced_in_logging(context, found.call) {
        return Err(Skip::SilencedLogging.into());
    }
    // log.info(f"{name} has %d rows", count)
    if found.has_arguments {
        return Err(Skip::FormattedTwice.into());
    }
    if !found.is_in_position {
        return Err(Skip::MessageByKeyword.into());
    }
    Ok(())
}

/// The values are now formatted after all the call's arguments have been evaluated, or later still.
fn check_delay<'a>(
    context: &Context<'a>,
    found: &LoggingCall<'a>,
    form: &Form<'a>,
    values: &[Node<'a>],
    doubts: &mut Doubts,
) {
    let analysis = context.analysis;
    let later = found.call.children().filter(|it| it.span().start >= found.message.span().end);
    let later: Vec<Node> = later.map(Node::argument_value).collect();
    let has_later_effects = later.iter().any(|&it| analysis.effects.of(it) != Answer::No);
    if has_later_effects || !form.evaluates_all_first() {
        evaluation::check_mutation(context, &[values, &later].concat(), doubts);
    }
    for &value in values {
        let is_immutable = || !value.is(Kind::Starred) && analysis.types.of(value).is_immutable();
        let is_at_risk = analysis.logging.may_format_later()
            || (analysis.logging.may_be_captured() && is_changed_later(context, value));
        if is_at_risk && !is_immutable() {
            doubts.note(Fact::FormattedAtOnce, value);
        }
    }
}

/// ```python
/// log.info(f"waiting: {queue}")
/// queue.clear()
/// ```
fn is_changed_later<'a>(context: &Context<'a>, value: Node<'a>) -> bool {
    let (source, own) = (context.source, value.statement());
    let Some(word) = value.bare().dotted_words().and_then(|words| words.last().copied()) else {
        return false;
    };
    let later = source.outermost_loop(own).unwrap_or(own)..source.inside(source[own].scope()).end;
    let mut uses =
        source.mentions(word, later).into_iter().filter_map(|it| source.expression_at(it));
    let collections = &context.analysis.collections;
    uses.any(|place| {
        collections.are_same_place(place, value) && collections.is_changed_in_place(place)
    })
}
