//! `"%s of %r" % (a, b)` to `f"{a} of {b!r}"`.

mod arguments;
mod assemble;
mod field;
mod quoting;
mod template;

use super::Context;
use crate::fix::{Doubts, Fix, Reason, Site, Verdict};
use crate::syntax::{Flags, Kind, Literal, Node, limits};
use template::Template;

pub fn check(context: &Context) -> Vec<Site> {
    let source = context.source;
    let flagged = source.all().filter(|&id| source[id].flags.contains(Flags::PERCENT_AFTER_STRING));
    let site = |node| {
        let (template, operand) = operands(node).filter(|_| !node.is_in_field())?;
        let verdict = Verdict::of(rewrite(context, node, template, operand));
        Some(Site {
            span: node.span(),
            message: "use an f-string instead of `%` formatting".to_owned(),
            verdict,
        })
    };
    source.candidates(flagged).flat_map(Node::subtree).filter_map(site).collect()
}

/// The template and the right operand, if `node` formats a plain `str` literal.
fn operands(node: Node) -> Option<(Node, Node)> {
    let left =
        node.child(0).filter(|left| node.is(Kind::Binary) && left.bare().is(Kind::String))?;
    let (_, _, right) = node.as_binary().filter(|(_, operator, _)| *operator == "%")?;
    let mut literals =
        left.bare().string_tokens().into_iter().map(|token| Literal::new(token.text));
    literals
        .all(|literal| !literal.is_bytes() && !literal.has_fields())
        .then_some((left.bare(), right))
}

fn rewrite<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    string: Node<'a>,
    operand: Node<'a>,
) -> Result<(Fix, Doubts), Reason> {
    if string.span().len() > limits::TEMPLATE_BYTES {
        return Err("the template is longer than 1 MB".into());
    } else if site.is_source_shown() {
        return Err(super::SOURCE_SHOWN.into());
    }
    let template = Template::parse(string)?;
    let (arguments, mut doubts) = arguments::match_up(context, &template, operand)?;
    let mut fields = Vec::with_capacity(arguments.len());
    for (placeholder, argument) in template.placeholders().zip(&arguments) {
        let (field, own_doubts) = field::convert(context, placeholder, argument)?;
        doubts.extend(own_doubts);
        fields.push(field);
    }
    let is_plain = context
        .settings
        .plain_fields
        .unwrap_or(context.settings.unsafe_fixes || !doubts.is_empty());
    Ok((assemble::fix(context, site, &template, &fields, is_plain)?, doubts))
}
