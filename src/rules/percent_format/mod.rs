//! `"%s of %r" % (a, b)` to `f"{a} of {b!r}"`.

mod arguments;
mod field;
pub(super) mod template;

use super::Context;
use super::f_string;
use crate::fix::{Doubts, Fix, Reason, Site, Verdict};
use crate::syntax::{Flags, Kind, Node};

pub fn check(context: &Context) -> Vec<Site> {
    let source = context.source;
    let flagged = source.all().filter(|&id| source[id].flags.contains(Flags::PERCENT_AFTER_STRING));
    let nodes = source.candidates(flagged).flat_map(Node::subtree);
    nodes.filter_map(|node| site(context, node)).collect()
}

fn site<'a>(context: &Context<'a>, node: Node<'a>) -> Option<Site> {
    if !node.is(Kind::Binary) {
        return None;
    }
    let (left, "%", operand) = node.as_binary()? else {
        return None;
    };
    let string = f_string::as_template(left)?;
    if f_string::is_off_limits(context, node) {
        return None;
    }
    Some(Site {
        span: node.span(),
        message: "use an f-string instead of `%` formatting".to_owned(),
        verdict: Verdict::of(rewrite(context, node, string, operand)),
    })
}

fn rewrite<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    string: Node<'a>,
    operand: Node<'a>,
) -> Result<(Fix, Doubts), Reason> {
    f_string::check_place(context, site, string.span())?;
    let (template, placeholders) = template::parse(string)?;
    let mut doubts = Doubts::default();
    let arguments = arguments::match_up(context, &placeholders, operand, &mut doubts)?;
    let mut fields = Vec::with_capacity(arguments.len());
    for (placeholder, argument) in placeholders.iter().zip(&arguments) {
        fields.push(field::convert(context, placeholder, argument, &mut doubts)?);
    }
    Ok((f_string::fix(context, site, &template, &fields)?, doubts))
}
