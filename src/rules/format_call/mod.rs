//! `"{} of {total}".format(a, total=b)` to `f"{a} of {b}"`.

mod template;

use rustc_hash::FxHashMap;

use super::Context;
use super::f_string::values::ConversionCall;
use super::f_string::{self, Field, evaluation};
use crate::fix::{Doubts, Fix, Reason, Site, Skip, Verdict};
use crate::syntax::{Kind, Node, is_keyword};
use template::{Key, Lookup, Placeholder, SpecPart};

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
        fields.push(arguments.field(context, placeholder)?);
    }

    let Arguments { values, used, .. } = arguments;
    let in_new_order: Vec<Node> = used.iter().map(|&position| values[position]).collect();
    let mut doubts = Doubts::default();
    evaluation::check_order(context, &values, &used, &mut doubts)?;
    evaluation::check_mutation(context, &in_new_order, &mut doubts);
    Ok((f_string::fix(context, call, &template, &fields)?, doubts))
}

struct Arguments<'a> {
    values: Vec<Node<'a>>,
    positions: FxHashMap<Key, usize>,
    /// The positions of the values that fields have shown so far, in order.
    used: Vec<usize>,
}

impl<'a> Arguments<'a> {
    fn read(arguments: &[Node<'a>]) -> Result<Self, Reason> {
        let mut positions = FxHashMap::default();
        for (position, argument) in arguments.iter().enumerate() {
            if matches!(argument.kind(), Kind::Starred | Kind::DoubleStarred) {
                return Err(Skip::Unpacked.into());
            }
            let key = match argument.as_keyword() {
                Some((label, _)) => Key::Keyword(label.to_owned()),
                None => Key::Position(position),
            };
            positions.insert(key, position);
        }
        let values = arguments.iter().map(|argument| argument.argument_value()).collect();
        Ok(Self { values, positions, used: Vec::new() })
    }

    fn field(
        &mut self,
        context: &Context<'a>,
        placeholder: &Placeholder,
    ) -> Result<Field<'a>, Reason> {
        let position = *self.positions.get(&placeholder.key).ok_or(Skip::Mismatch)?;
        self.used.push(position);
        let value = self.values[position];
        let mut field = field_without_spec(context, placeholder, value)?;
        for part in &placeholder.spec {
            match part {
                SpecPart::Text(text) => field.spec.push_str(text),
                SpecPart::Nested(inner) => {
                    field.spec.push_str(&self.field(context, inner)?.nested()?)
                }
            }
        }
        Ok(field)
    }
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
    let lookups = placeholder.lookups.iter().map(spell).collect::<Result<String, _>>()?;
    let field = Field::new(value, f_string::code_with_lookups(value, &lookups)?);
    Ok(Field { conversion: placeholder.conversion, ..field })
}

fn spell(lookup: &Lookup) -> Result<String, Reason> {
    match lookup {
        Lookup::Index(index) => Ok(format!("[{index}]")),
        Lookup::Item(key) => f_string::string_key(key),
        Lookup::Attribute(name) if is_plain_name(name) => Ok(format!(".{name}")),
        Lookup::Attribute(name) => Err(Skip::UnwritableAttribute.about(name)),
    }
}

/// Whether `name` means itself after a dot. Python normalizes other scripts, and a class mangles
/// `__name`.
fn is_plain_name(name: &str) -> bool {
    let is_private = name.starts_with("__") && !name.ends_with("__");
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_keyword(name)
        && !is_private
}
