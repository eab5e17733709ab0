//! Pairs each placeholder with its value.

use rustc_hash::FxHashMap;

use super::template::{Count, Placeholder};
use crate::fix::{Doubts, Fact, Reason, Skip};
use crate::rules::Context;
use crate::rules::f_string::evaluation;
use crate::semantic::Answer;
use crate::syntax::{Kind, Node};

pub(super) struct Argument<'a> {
    pub value: Node<'a>,
    /// If set, `value` is a mapping and this is looked up in it.
    pub key: Option<String>,
    pub width: Option<Node<'a>>,
    pub precision: Option<Node<'a>>,
}

impl<'a> Argument<'a> {
    fn new(value: Node<'a>) -> Self {
        Self { value, key: None, width: None, precision: None }
    }

    /// In the order in which a field evaluates them.
    fn expressions(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        [Some(self.value), self.width, self.precision].into_iter().flatten()
    }
}

/// One argument for each placeholder.
pub(super) fn match_up<'a>(
    context: &Context<'a>,
    placeholders: &[Placeholder],
    operand: Node<'a>,
    doubts: &mut Doubts,
) -> Result<Vec<Argument<'a>>, Reason> {
    if placeholders.is_empty() {
        return Err(Skip::NoPlaceholders.into());
    }
    let keys: Vec<&str> = placeholders.iter().filter_map(|each| each.key.as_deref()).collect();
    let arguments = if keys.is_empty() {
        by_position(context, placeholders, operand, doubts)?
    } else if keys.len() == placeholders.len() && !placeholders.iter().any(Placeholder::has_star) {
        by_key(context, &keys, operand.bare(), doubts)?
    } else {
        return Err(Skip::Mismatch.into());
    };
    let in_new_order: Vec<Node> = arguments.iter().flat_map(Argument::expressions).collect();
    evaluation::check_mutation(context, &in_new_order, doubts);
    Ok(arguments)
}

fn by_position<'a>(
    context: &Context<'a>,
    placeholders: &[Placeholder],
    operand: Node<'a>,
    doubts: &mut Doubts,
) -> Result<Vec<Argument<'a>>, Reason> {
    let values = if operand.bare().is(Kind::Tuple) {
        operand.bare().children().collect()
    } else {
        check_lone_operand(context, placeholders, operand.bare(), doubts)?;
        vec![operand]
    };
    if values.iter().any(|value| value.is(Kind::Starred)) {
        return Err(Skip::Unpacked.into());
    }

    let mut positions = 0..values.len();
    let mut arguments = Vec::new();
    let mut used = Vec::new();
    for placeholder in placeholders {
        // "%*.*f" % (width, precision, value) becomes f"{value:{width}.{precision}f}"
        let width = if placeholder.width == Count::Starred { positions.next() } else { None };
        let precision =
            if placeholder.precision == Count::Starred { positions.next() } else { None };
        let value = positions.next().ok_or(Skip::Mismatch)?;
        used.extend([Some(value), width, precision].into_iter().flatten());
        arguments.push(Argument {
            width: width.map(|position| values[position]),
            precision: precision.map(|position| values[position]),
            ..Argument::new(values[value])
        });
    }
    if !positions.is_empty() {
        return Err(Skip::Mismatch.into());
    }
    evaluation::check_order(context, &values, &used, doubts)?;
    Ok(arguments)
}

/// `%` takes the items of a tuple for the arguments, even of one that is not written out.
fn check_lone_operand<'a>(
    context: &Context<'a>,
    placeholders: &[Placeholder],
    operand: Node<'a>,
    doubts: &mut Doubts,
) -> Result<(), Reason> {
    match context.analysis.types.is_tuple_operand(operand) {
        Answer::No => {}
        Answer::Unknown if placeholders.len() == 1 => doubts.note(Fact::NotATuple, operand),
        _ => {
            return Err(Skip::TupleOfArguments.about(operand.text()));
        }
    }
    Ok(())
}

fn by_key<'a>(
    context: &Context<'a>,
    keys: &[&str],
    mapping: Node<'a>,
    doubts: &mut Doubts,
) -> Result<Vec<Argument<'a>>, Reason> {
    let Some(entries) = entries(context, mapping) else {
        let arguments = by_lookup(keys, mapping)?;
        if arguments.len() > 1 {
            evaluation::check_repeatable(context, mapping)?;
        }
        return Ok(arguments);
    };
    // Of two entries with one key, the later wins.
    let numbered = entries.iter().enumerate();
    let positions: FxHashMap<&str, usize> =
        numbered.map(|(position, (key, _))| (key.as_str(), position)).collect();
    let mut used = Vec::with_capacity(keys.len());
    for key in keys {
        used.push(*positions.get(key).ok_or(Skip::Mismatch)?);
    }
    let values: Vec<Node> = entries.iter().map(|&(_, value)| value).collect();
    evaluation::check_order(context, &values, &used, doubts)?;
    Ok(used.iter().map(|&position| Argument::new(values[position])).collect())
}

/// `"%(name)s" % row` becomes `f"{row['name']}"`.
fn by_lookup<'a>(keys: &[&str], mapping: Node<'a>) -> Result<Vec<Argument<'a>>, Reason> {
    let is_dotted_name = mapping
        .subtree()
        .all(|node| matches!(node.kind(), Kind::Name | Kind::Attribute | Kind::Label));
    if !is_dotted_name {
        return Err(Skip::UnknownMapping.into());
    }
    let lookup = |&key: &&str| Argument { key: Some(key.to_owned()), ..Argument::new(mapping) };
    Ok(keys.iter().map(lookup).collect())
}

/// The entries of `{"k": v}` or `dict(k=v)`.
fn entries<'a>(context: &Context<'a>, mapping: Node<'a>) -> Option<Vec<(String, Node<'a>)>> {
    if mapping.is(Kind::Dict) {
        return mapping.children().map(entry).collect();
    }
    let (function, arguments) = mapping.as_call()?;
    if context.analysis.names.builtin(function)? != "dict" {
        return None;
    }
    arguments.into_iter().map(entry).collect()
}

fn entry(item: Node) -> Option<(String, Node)> {
    if let Some((key, value)) = item.as_entry() {
        return Some((key.as_text()?, value));
    }
    let (label, value) = item.as_keyword()?;
    (!label.starts_with("__")).then(|| (label.to_owned(), value))
}
