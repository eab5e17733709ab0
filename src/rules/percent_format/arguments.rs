//! Pairs each placeholder with its value, and asks whether formatting as we go could matter.

use rustc_hash::{FxHashMap, FxHashSet};

use super::template::{Count, Template};
use crate::fix::Reason;
use crate::rules::Context;
use crate::semantic::Answer;
use crate::syntax::{Kind, Node};

/// Checking the order of a mapping's values is quadratic, so any more are left in doubt.
const MOST_VALUES_ORDERED: usize = 100;

const MISMATCH: &str = "the arguments do not match the placeholders";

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
}

type Matched<'a> = Result<(Vec<Argument<'a>>, Option<Reason>), Reason>;

/// One argument for each placeholder.
pub(super) fn match_up<'a>(
    context: &Context<'a>,
    template: &Template,
    operand: Node<'a>,
) -> Matched<'a> {
    let keys: Vec<_> =
        template.placeholders().filter_map(|placeholder| placeholder.key.as_deref()).collect();
    let has_stars = template.placeholders().any(|placeholder| {
        placeholder.width == Count::Starred || placeholder.precision == Count::Starred
    });
    let (arguments, doubt) = match template.placeholders().count() {
        0 => return Err("the template has no placeholders".into()),
        _ if keys.is_empty() => by_position(context, template, operand)?,
        count if count == keys.len() && !has_stars => by_key(context, &keys, operand.bare())?,
        _ => return Err(MISMATCH.into()),
    };
    let doubt = doubt.or_else(|| mutation(context, &arguments));
    Ok((arguments, doubt))
}

fn by_position<'a>(context: &Context<'a>, template: &Template, operand: Node<'a>) -> Matched<'a> {
    let (values, doubt): (Vec<_>, _) = match operand.bare() {
        tuple if tuple.is(Kind::Tuple) => (tuple.children().collect(), None),
        lone => match context.module.is_tuple_operand(lone) {
            Answer::No => (vec![operand], None),
            Answer::Unknown if template.placeholders().count() == 1 => {
                (vec![operand], Some(Reason::about("`{}` may be a tuple", lone.text())))
            }
            _ => {
                return Err(Reason::about(
                    "`{}` holds the arguments, and indexing it would read worse",
                    lone.text(),
                ));
            }
        },
    };
    if values.iter().any(|value| value.is(Kind::Starred)) {
        return Err("the arguments are unpacked with `*`".into());
    }
    let mut values = values.into_iter();
    let mut arguments = Vec::new();
    for placeholder in template.placeholders() {
        let mut starred = |count| {
            if count == Count::Starred { values.next().map(Some).ok_or(MISMATCH) } else { Ok(None) }
        };
        let (width, precision) = (starred(placeholder.width)?, starred(placeholder.precision)?);
        arguments.push(Argument {
            width,
            precision,
            ..Argument::new(values.next().ok_or(MISMATCH)?)
        });
    }
    if values.next().is_some() { Err(MISMATCH.into()) } else { Ok((arguments, doubt)) }
}

fn by_key<'a>(context: &Context<'a>, keys: &[&str], mapping: Node<'a>) -> Matched<'a> {
    let Some(entries) = entries(context, mapping) else {
        if !mapping
            .subtree()
            .all(|node| matches!(node.kind(), Kind::Name | Kind::Attribute | Kind::Label))
        {
            return Err("the mapping is neither a literal with plain keys nor a variable".into());
        }
        return Ok((
            keys.iter()
                .map(|&key| Argument { key: Some(key.to_owned()), ..Argument::new(mapping) })
                .collect(),
            None,
        ));
    };
    let positions: FxHashMap<_, _> =
        entries.iter().enumerate().map(|(position, (key, _))| (key.as_str(), position)).collect();
    let used = keys
        .iter()
        .map(|key| positions.get(key).copied().ok_or(MISMATCH))
        .collect::<Result<Vec<_>, _>>()?;
    let is_active = |position: usize| {
        let value = entries[position].1;
        context.module.has_effects(value) != Answer::No
            || value.subtree().any(|node| node.is(Kind::Walrus))
    };
    let active: Vec<_> = (0..entries.len()).filter(|&position| is_active(position)).collect();
    let (mut once, mut again) = (FxHashSet::default(), FxHashSet::default());
    used.iter()
        .filter(|&&position| !once.insert(position))
        .for_each(|&position| _ = again.insert(position));
    if let Some(&position) =
        active.iter().find(|position| !once.contains(position) || again.contains(position))
    {
        return Err(Reason::about(
            "`{}` would not be evaluated exactly once",
            entries[position].1.text(),
        ));
    }
    // An active value must keep its place among all the others, repeats included.
    let keeps_place = |&position: &usize| used.iter().map(|other| other.cmp(&position)).is_sorted();
    let (checked, unchecked) = active.split_at(active.len().min(MOST_VALUES_ORDERED));
    let doubt = checked.iter().find(|position| !keeps_place(position)).or(unchecked.first());
    let doubt = doubt.map(|&position| {
        Reason::about("`{}` would be evaluated in another order", entries[position].1.text())
    });
    let may_raise = |value: &Node| {
        value
            .subtree()
            .any(|node| matches!(node.kind(), Kind::Subscript | Kind::Call | Kind::Binary))
    };
    let dropped = (0..entries.len())
        .filter(|position| !once.contains(position))
        .map(|position| entries[position].1)
        .find(may_raise);
    let doubt = doubt
        .or(dropped.map(|value| Reason::about("`{}` would no longer be evaluated", value.text())));
    Ok((used.iter().map(|&position| Argument::new(entries[position].1)).collect(), doubt))
}

/// The entries of `{"k": v}` or `dict(k=v)`.
fn entries<'a>(context: &Context<'a>, mapping: Node<'a>) -> Option<Vec<(String, Node<'a>)>> {
    let entry = |item: Node<'a>| match (item.kind(), item.pair()?) {
        (Kind::Pair, (key, value)) => Some((key.as_text()?, value)),
        (Kind::Keyword, (label, value)) if !label.text().starts_with("__") => {
            Some((label.text().to_owned(), value))
        }
        _ => None,
    };
    match mapping.as_call() {
        Some((function, arguments)) if context.module.builtin(function)? == "dict" => {
            arguments.into_iter().map(entry).collect()
        }
        _ if mapping.is(Kind::Dict) => mapping.children().map(entry).collect(),
        _ => None,
    }
}

/// `%` evaluates every argument before it formats any; an f-string formats as it goes.
fn mutation<'a>(context: &Context<'a>, arguments: &[Argument<'a>]) -> Option<Reason> {
    let module = context.module;
    let parts = |argument: &Argument<'a>| {
        [argument.width, argument.precision, Some(argument.value)].into_iter().flatten()
    };
    let is_active = |node: &Node<'a>| module.has_effects(*node) != Answer::No;
    for argument in
        arguments.iter().filter(|argument| argument.width.or(argument.precision).is_some())
    {
        if let Some(active) = parts(argument)
            .find(|part| is_active(part) || part.subtree().any(|node| node.is(Kind::Walrus)))
        {
            return Some(Reason::about("`{}` would be evaluated in another order", active.text()));
        }
    }
    let last_active =
        (1..arguments.len()).rev().find(|&index| is_active(&arguments[index].value))?;
    let has_mutable = arguments[..last_active]
        .iter()
        .any(|earlier| !module.type_of(earlier.value).is_immutable());
    has_mutable.then(|| {
        Reason::about("`{}` may mutate an earlier argument", arguments[last_active].value.text())
    })
}
