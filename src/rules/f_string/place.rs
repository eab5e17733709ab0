//! The places where no f-string may stand, or where the project does not want one.

use crate::fix::{Reason, Skip};
use crate::rules::{Context, Lint};
use crate::syntax::{Kind, Node, StatementKind, limits};
use crate::text::Span;

/// Ruff's codes and pylint's messages for a logging call that formats its own message.
#[rustfmt::skip]
const EAGER_LOGGING: &[&str] = &[
    "G001", "G002", "G003", "G004",
    "logging-str-format", "logging-percent-format", "logging-string-concat", "logging-f-string",
    "W1201", "W1202", "W1203",
    "logging-not-lazy", "logging-format-interpolation", "logging-fstring-interpolation",
];

/// Whether formatting here is no site at all: in a field, or in the text that a call translates.
pub fn is_off_limits<'a>(context: &Context<'a>, node: Node<'a>) -> bool {
    let has_it_as_argument =
        |outer: &Node| outer.is(Kind::Call) && outer.child(0).is_some_and(|it| !it.holds(node));
    let mut calls = node.ancestors().filter(has_it_as_argument);
    node.is_in_field() || calls.any(|call| context.analysis.names.is_gettext_call(call))
}

/// Turns away a site where no f-string may stand. `text` is the code that holds its literals.
pub fn check_place<'a>(context: &Context<'a>, site: Node<'a>, text: Span) -> Result<(), Reason> {
    if text.len() > limits::TEMPLATE_BYTES {
        return Err(Skip::HugeTemplate.into());
    }
    if site.is_source_shown() {
        return Err(Skip::SourceShown.into());
    }
    if context.settings.lints.contains(&Lint::FStringInRaise) && is_exception_message(context, site)
    {
        return Err(Skip::ForbiddenInRaise.into());
    }
    check_logging(context, site)
}

/// Whether `site` is the `message` of `raise Error(message, ...)`.
fn is_exception_message(context: &Context, site: Node) -> bool {
    if context.source[site.statement()].kind != StatementKind::Raise {
        return false;
    }
    let Some((_, arguments)) = site.root().expression().and_then(|raised| raised.bare().as_call())
    else {
        return false;
    };
    arguments.first().is_some_and(|first| first.bare() == site)
}

fn check_logging<'a>(context: &Context<'a>, site: Node<'a>) -> Result<(), Reason> {
    let logging = &context.analysis.logging;
    let Some(call) = logging.call_with_message(site) else {
        return Ok(());
    };
    if context.settings.lints.contains(&Lint::FStringInLogging) {
        return Err(Skip::ForbiddenInLogging.into());
    }
    // The comment would be left silencing a rule that no longer applies.
    if is_silenced_in_logging(context, call) {
        return Err(Skip::SilencedLogging.into());
    }
    if logging.is_mostly_lazy() {
        return Err(Skip::LazyLogging.into());
    }
    Ok(())
}

/// Whether a comment tells a linter to accept that a logging call formats its own message.
pub fn is_silenced_in_logging(context: &Context, call: Node) -> bool {
    (context.is_silenced)(EAGER_LOGGING, call.span())
}
