//! `"a " + name + " b " + str(n)` to `f"a {name} b {n}"`.

pub(super) mod template;

use super::Context;
use super::f_string::values::{self, ConversionCall};
use super::f_string::{self, Field, as_sum, is_text_literal, summands};
use crate::evidence::{self, Probe};
use crate::fix::{Doubts, Fact, Fix, Reason, Site, Skip, Verdict};
use crate::semantic::{Answer, Type};
use crate::syntax::{Node, Source, StatementId};

/// `"a" + b` reads well as it is.
const FEWEST_OPERANDS: usize = 3;

pub fn check(context: &Context) -> Vec<Site> {
    let source = context.source;
    let statements = source.candidates(likely_statements(source));
    statements.flat_map(Node::subtree).filter_map(|node| site(context, node)).collect()
}

/// Those with a string and enough `+` signs. Judged without parsing.
fn likely_statements(source: &Source) -> Vec<StatementId> {
    let statements: Vec<_> = source.containing("+").collect();
    let is_likely =
        |signs: &&[StatementId]| signs.len() >= FEWEST_OPERANDS - 1 && source.has_string(signs[0]);
    statements.chunk_by(|a, b| a == b).filter(is_likely).map(|signs| signs[0]).collect()
}

fn site<'a>(context: &Context<'a>, sum: Node<'a>) -> Option<Site> {
    // It only starts a longer chain.
    if sum.parent().and_then(as_sum).is_some() {
        return None;
    }
    let operands = summands(sum)?;
    let literals = operands.iter().filter(|&&operand| is_text_literal(operand)).count();
    let is_mixed = 0 < literals && literals < operands.len();
    if operands.len() < FEWEST_OPERANDS || !is_mixed || f_string::is_off_limits(context, sum) {
        return None;
    }
    Some(Site {
        span: sum.span(),
        message: "use an f-string instead of `+`".to_owned(),
        verdict: Verdict::of(rewrite(context, sum, &operands)),
    })
}

fn rewrite<'a>(
    context: &Context<'a>,
    sum: Node<'a>,
    operands: &[Node<'a>],
) -> Result<(Fix, Doubts), Reason> {
    f_string::check_place(context, sum, sum.span())?;
    let mut doubts = Doubts::default();
    let mut fields = Vec::new();
    for &operand in operands {
        if !is_text_literal(operand) {
            fields.push(field(context, operand, &mut doubts)?);
        }
    }
    let template = template::merge(sum, operands)?;
    let mut fix = f_string::fix(context, sum, &template, &fields)?;
    if !doubts.is_empty() {
        for field in &fields {
            doubt_if_seen_to_be_subclass(context, field.argument, &mut doubts);
        }
        fix.also_watched.extend(fields.iter().map(|field| field.argument.span()));
    }
    Ok((fix, doubts))
}

/// A run confirms a site only if every operand was a plain `str`, whatever the analysis took it for.
fn doubt_if_seen_to_be_subclass(context: &Context, operand: Node, doubts: &mut Doubts) {
    let seen = context.seen;
    if seen.is_watched(operand.span())
        && seen.answer(operand.span(), Probe::Str) != evidence::Answer::Held
    {
        doubts.note(Fact::IsString, operand);
    }
}

fn field<'a>(
    context: &Context<'a>,
    operand: Node<'a>,
    doubts: &mut Doubts,
) -> Result<Field<'a>, Reason> {
    if let Some(call) = ConversionCall::read(context, operand) {
        let mut field = call.field()?;
        if call.conversion == 's' && !values::needs_str_conversion(context, Some(call.value)) {
            field.conversion = None;
        }
        return Ok(field);
    }
    check_operand(context, operand, doubts)?;
    Ok(Field::new(operand, f_string::code(operand)?))
}

/// Checks that an operand of `+` is a `str` that gives just its characters.
pub(super) fn check_operand<'a>(
    context: &Context<'a>,
    operand: Node<'a>,
    doubts: &mut Doubts,
) -> Result<(), Reason> {
    let found = context.analysis.types.of(operand);
    if found.answer(Type::STR) == Answer::No {
        return Err(Skip::NotAString.about(operand.text()));
    }
    if !is_plain_text(context, operand, found) || values::is_distrusted(context, operand) {
        doubts.note(Fact::IsString, operand);
    }
    Ok(())
}

/// Whether both `+` and a field give just the value's characters.
fn is_plain_text<'a>(context: &Context<'a>, value: Node<'a>, found: Type) -> bool {
    if !context.settings.plain_fields.unwrap_or(true) {
        return found.is_exactly(Type::STR);
    }
    found.is(Type::STR) && !context.analysis.formats.may_override_text(value)
}
