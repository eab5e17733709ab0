//! `"{} of {total}".format(a, total=b)` to `f"{a} of {b}"`.

pub(super) mod arguments;
pub(super) mod template;

use super::Context;
use super::f_string::values::ConversionCall;
use super::f_string::{self, Field, evaluation};
use crate::fix::{Doubts, Fix, Reason, Site, Skip, Verdict};
use crate::syntax::Node;
use arguments::Arguments;
use template::{Placeholder, SpecPart};

pub fn check(context: &Context) -> Vec<Site> {
    let source = context.source;
    let mentions = source.mentions("format", source.all()).into_iter();
    let statements =
        source.candidates(mentions.map(|it| it.statement).filter(|&id| source.has_string(id)));
    statements.flat_map(Node::subtree).filter_map(|node| site(context, node)).collect()
}

fn site<'a>(context: &Context<'a>, call: Node<'a>) -> Option<Site> {
    let (receiver, "format", arguments) = call.as_method_call()? else {
        return None;
    };
    let string = f_string::as_template(receiver)?;
    if f_string::is_off_limits(context, call) {
        return None;
    }
    Some(Site {
        span: call.span(),
        message: "use an f-string instead of `format`".to_owned(),
        verdict: Verdict::of(rewrite(context, call, string, &arguments)),
    })
}

fn rewrite<'a>(
    context: &Context<'a>,
    call: Node<'a>,
    string: Node<'a>,
    arguments: &[Node<'a>],
) -> Result<(Fix, Doubts), Reason> {
    f_string::check_place(context, call, string.span())?;
    let (template, placeholders) = template::parse(string)?;
    if placeholders.is_empty() {
        return Err(Skip::NoPlaceholders.into());
    }
    let mut arguments = Arguments::read(arguments)?;
    let mut fields = Vec::with_capacity(placeholders.len());
    for placeholder in &placeholders {
        fields.push(field(context, &mut arguments, placeholder)?);
    }

    let mut doubts = Doubts::default();
    arguments.check_order(context, &mut doubts)?;
    evaluation::check_mutation(context, &arguments.in_new_order(), &mut doubts);
    Ok((f_string::fix(context, call, &template, &fields)?, doubts))
}

fn field<'a>(
    context: &Context<'a>,
    arguments: &mut Arguments<'a>,
    placeholder: &Placeholder,
) -> Result<Field<'a>, Reason> {
    let value = arguments.take(&placeholder.key)?;
    let mut outer = field_without_spec(context, placeholder, value)?;
    for part in &placeholder.spec {
        match part {
            SpecPart::Text(text) => outer.spec.push_str(text),
            SpecPart::Nested(inner) => {
                outer.spec.push_str(&field(context, arguments, inner)?.nested()?)
            }
        }
    }
    Ok(outer)
}

fn field_without_spec<'a>(
    context: &Context<'a>,
    placeholder: &Placeholder,
    value: Node<'a>,
) -> Result<Field<'a>, Reason> {
    if placeholder.is_simple()
        && let Some(call) = ConversionCall::read(context, value)
    {
        return call.field();
    }
    let lookups = placeholder.lookups_as_code()?;
    let field = Field::new(value, f_string::code_with_lookups(value, &lookups)?);
    Ok(Field { conversion: placeholder.conversion, ..field })
}
