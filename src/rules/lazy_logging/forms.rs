//! The four ways to put a message together, each read with the string rules' own readers.

use super::placeholder::{self, Placeholder};
use super::{Argument, Message, render};
use crate::fix::{Doubts, Fact, Reason, Skip};
use crate::rules::f_string::values::ConversionCall;
use crate::rules::f_string::{self, Item, Reader, Template, is_text_literal};
use crate::rules::format_call::arguments::Arguments;
use crate::rules::format_call::template::SpecPart;
use crate::rules::{Context, concatenation, format_call, percent_format};
use crate::semantic::{Answer, Type};
use crate::syntax::{FieldView, Kind, Node, Precedence};

pub(super) enum Form<'a> {
    FString,
    Percent { template: Node<'a>, operand: Node<'a> },
    FormatCall { string: Node<'a>, arguments: Vec<Node<'a>> },
    Sum(Vec<Node<'a>>),
}

impl<'a> Form<'a> {
    pub fn of(context: &Context<'a>, message: Node<'a>) -> Option<Self> {
        if message.is(Kind::String) {
            return is_text_literal(message).then_some(Self::FString);
        }
        if let Some((receiver, "format", arguments)) = message.as_method_call() {
            return Some(Self::FormatCall { string: f_string::as_template(receiver)?, arguments });
        }
        if let Some((template, "%", operand)) = message.as_binary() {
            let may_be_text = context.analysis.types.of(template).intersects(Type::STR);
            return may_be_text.then_some(Self::Percent { template, operand });
        }
        // `"%s%s"` is no better than `prefix + text`.
        let operands = f_string::summands(message)?;
        operands.iter().copied().any(is_text_literal).then_some(Self::Sum(operands))
    }

    /// Whether the old code, like the new, formats nothing until it has all the values.
    pub fn evaluates_all_first(&self) -> bool {
        match self {
            Self::Percent { template, operand } => !may_compile_as_f_string(*template, *operand),
            Self::FString | Self::FormatCall { .. } | Self::Sum(_) => false,
        }
    }

    pub fn read(
        &self,
        context: &Context<'a>,
        message: Node<'a>,
        doubts: &mut Doubts,
    ) -> Result<Message<'a>, Reason> {
        let (template, placeholders) = match self {
            Self::Percent { template, operand } => {
                return read_percent(context, *template, *operand, doubts);
            }
            Self::FString => read_f_string(context, message, doubts)?,
            Self::FormatCall { string, arguments } => {
                read_format_call(context, *string, arguments, doubts)?
            }
            Self::Sum(operands) => read_sum(context, message, operands, doubts)?,
        };
        if placeholders.is_empty() {
            return Err(Skip::NoPlaceholders.into());
        }
        let code = render::template(context, message, &template, &placeholders)?;
        let arguments = placeholders.into_iter().map(|it| it.argument).collect();
        Ok(Message { template: code, arguments })
    }
}

/// From Python 3.11, `"%s lost %r" % (a, b)` formats `a` before it evaluates `b`.
fn may_compile_as_f_string(template: Node, operand: Node) -> bool {
    if !operand.bare().is(Kind::Tuple) {
        return false;
    }
    let Some(string) = f_string::as_template(template) else {
        // The compiler makes one literal of `"%s " + "%s"` first.
        return !template.subtree().any(|node| node.is(Kind::Name));
    };
    let Ok((_, placeholders)) = percent_format::template::parse(string) else { return true };
    placeholders.iter().all(|placeholder| matches!(placeholder.conversion, 's' | 'r' | 'a'))
}

type Read<'a> = Result<(Template<'a>, Vec<Placeholder<'a>>), Reason>;

fn read_f_string<'a>(context: &Context<'a>, string: Node<'a>, doubts: &mut Doubts) -> Read<'a> {
    let mut reader = Reader::new(string);
    while let Some((part, _)) = reader.advance() {
        reader.push(Item::Text(part));
    }
    Ok((reader.finish(), read_fields(context, string, doubts)?))
}

fn read_fields<'a>(
    context: &Context<'a>,
    string: Node<'a>,
    doubts: &mut Doubts,
) -> Result<Vec<Placeholder<'a>>, Reason> {
    let fields = string.bare().fields().into_iter();
    fields.map(|field| placeholder::for_field(context, field, doubts)).collect()
}

fn read_format_call<'a>(
    context: &Context<'a>,
    string: Node<'a>,
    arguments: &[Node<'a>],
    doubts: &mut Doubts,
) -> Read<'a> {
    let (template, old) = format_call::template::parse(string)?;
    let mut arguments = Arguments::read(arguments)?;
    let mut placeholders = Vec::new();
    for each in &old {
        let spec = match &each.spec[..] {
            [] => "",
            [SpecPart::Text(spec)] => spec,
            _ => return Err(Skip::NoPercentSpec.into()),
        };
        let value = arguments.take(&each.key)?;
        let lookups = each.lookups_as_code()?;
        placeholders.push(if lookups.is_empty() {
            let field = FieldView { value, shown: "", conversion: each.conversion, spec };
            placeholder::for_field(context, field, doubts)?
        } else {
            placeholder::for_lookup(context, value, &lookups, each.conversion, spec, doubts)?
        });
    }
    arguments.check_order(context, doubts)?;
    Ok((template, placeholders))
}

fn read_sum<'a>(
    context: &Context<'a>,
    sum: Node<'a>,
    operands: &[Node<'a>],
    doubts: &mut Doubts,
) -> Read<'a> {
    let mut placeholders = Vec::new();
    for &operand in operands {
        if is_text_literal(operand) {
            placeholders.extend(read_fields(context, operand, doubts)?);
        } else if f_string::holds_formatting(operand) {
            return Err(Skip::FormattedArgument.about(operand.text()));
        } else if let Some(call) = ConversionCall::read(context, operand) {
            placeholders.push(Placeholder::converted(call.value, call.conversion));
        } else {
            concatenation::check_operand(context, operand, doubts)?;
            placeholders.push(Placeholder::converted(operand, 's'));
        }
    }
    Ok((concatenation::template::merge(sum, operands)?, placeholders))
}

/// The template stays as it is, and the operand becomes the arguments.
fn read_percent<'a>(
    context: &Context<'a>,
    template: Node<'a>,
    operand: Node<'a>,
    doubts: &mut Doubts,
) -> Result<Message<'a>, Reason> {
    if f_string::holds_formatting(template) {
        return Err(Skip::FormattedTwice.into());
    }
    if f_string::as_template(template).is_none() {
        concatenation::check_operand(context, template, doubts)?;
    }
    let arguments = match written_template(context, template) {
        Some(string) => arguments_for(context, string, operand, doubts)?,
        // `"done" % {}` works, and the logger would fail on it.
        None if !is_sure_to_be_used(context, operand) => {
            return Err(Skip::UnknownTemplate.about(operand.text()));
        }
        None if operand.bare().is(Kind::Tuple) => items_of(operand),
        None => vec![Argument::of(operand)],
    };
    Ok(Message { template: template.text_for(Precedence::Lambda).into_owned(), arguments })
}

/// The literal of `"%s rows"`, or of `_("%s rows")`, whose translations have the same placeholders.
fn written_template<'a>(context: &Context<'a>, template: Node<'a>) -> Option<Node<'a>> {
    let call = template.bare();
    match call.as_call() {
        Some((_, arguments)) if context.analysis.names.is_gettext_call(call) => {
            let [text] = arguments[..] else { return None };
            f_string::as_template(text)
        }
        _ => f_string::as_template(template),
    }
}

/// Whether `%` fails on an operand unless the template has a placeholder for it.
fn is_sure_to_be_used<'a>(context: &Context<'a>, operand: Node<'a>) -> bool {
    let bare = operand.bare();
    if bare.is(Kind::Tuple) {
        return bare.children().any(Node::is_plain_argument);
    }
    context.analysis.types.of(operand).is(Type::SCALAR - Type::BYTES)
}

fn arguments_for<'a>(
    context: &Context<'a>,
    string: Node<'a>,
    operand: Node<'a>,
    doubts: &mut Doubts,
) -> Result<Vec<Argument<'a>>, Reason> {
    let (_, placeholders) = percent_format::template::parse(string)?;
    let keys = placeholders.iter().filter(|it| it.key.is_some()).count();
    Ok(match &placeholders[..] {
        [] => return Err(Skip::NoPlaceholders.into()),
        all if keys == all.len() => vec![mapping(context, operand, doubts)],
        _ if keys > 0 => return Err(Skip::Mismatch.into()),
        _ if operand.bare().is(Kind::Tuple) => items_of(operand),
        [only] if !only.has_star() => vec![lone_operand(context, operand, doubts)],
        // Anything but a tuple was failing.
        _ => vec![Argument::unpacking(operand)],
    })
}

fn items_of(tuple: Node) -> Vec<Argument> {
    tuple.bare().children().map(Argument::of).collect()
}

/// `%` takes the items of a tuple for the arguments, even of one that is not written out.
fn lone_operand<'a>(context: &Context<'a>, operand: Node<'a>, doubts: &mut Doubts) -> Argument<'a> {
    match context.analysis.types.is_tuple_operand(operand) {
        Answer::Yes => return Argument::unpacking(operand),
        Answer::Unknown => doubts.note(Fact::NotATuple, operand),
        Answer::No => {}
    }
    Argument::of(operand)
}

/// The logger looks keys up only in a `Mapping` that is not empty, and an empty `dict` was failing.
fn mapping<'a>(context: &Context<'a>, operand: Node<'a>, doubts: &mut Doubts) -> Argument<'a> {
    if !context.analysis.types.of(operand).is_exactly(Type::DICT) {
        doubts.note(Fact::FilledMapping, operand);
    }
    Argument::of(operand)
}

impl<'a> Argument<'a> {
    pub fn of(value: Node<'a>) -> Self {
        Self { value, code: value.text_for(Precedence::Lambda).into_owned() }
    }

    fn unpacking(value: Node<'a>) -> Self {
        Self { value, code: format!("*{}", value.text_for(Precedence::BitOr)) }
    }
}
