//! Pairs each placeholder with its value, and asks whether formatting as we go could matter.

use rustc_hash::{FxHashMap, FxHashSet};

use super::template::{Count, Template};
use crate::fix::{Doubt, Doubts, Fact, Reason};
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

type Matched<'a> = Result<(Vec<Argument<'a>>, Doubts), Reason>;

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
    let (arguments, mut doubts) = match template.placeholders().count() {
        0 => return Err("the template has no placeholders".into()),
        _ if keys.is_empty() => by_position(context, template, operand)?,
        count if count == keys.len() && !has_stars => by_key(context, &keys, operand.bare())?,
        _ => return Err(MISMATCH.into()),
    };
    check_mutation(context, &arguments, &mut doubts);
    Ok((arguments, doubts))
}

fn by_position<'a>(context: &Context<'a>, template: &Template, operand: Node<'a>) -> Matched<'a> {
    let mut doubts = Doubts::default();
    let values: Vec<_> = match operand.bare() {
        tuple if tuple.is(Kind::Tuple) => tuple.children().collect(),
        lone => match context.module.is_tuple_operand(lone) {
            Answer::No => vec![operand],
            Answer::Unknown if template.placeholders().count() == 1 => {
                doubts.note(Fact::NotATuple, lone);
                vec![operand]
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
    if values.next().is_some() { Err(MISMATCH.into()) } else { Ok((arguments, doubts)) }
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
            Doubts::default(),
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
    let mut doubts = Doubts::default();
    for &position in checked.iter().filter(|position| !keeps_place(position)).chain(unchecked) {
        doubts.note(Fact::AnyOrder, entries[position].1);
    }
    let may_raise = |value: &Node| {
        value
            .subtree()
            .any(|node| matches!(node.kind(), Kind::Subscript | Kind::Call | Kind::Binary))
    };
    for (position, (_, value)) in entries.iter().enumerate() {
        if !once.contains(&position) && may_raise(value) {
            doubts.note(Fact::DoesNotRaise, *value);
        }
    }
    Ok((used.iter().map(|&position| Argument::new(entries[position].1)).collect(), doubts))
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
fn check_mutation<'a>(context: &Context<'a>, arguments: &[Argument<'a>], doubts: &mut Doubts) {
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
            doubts.note(Fact::AnyOrder, active);
        }
    }
    // "%s %s" % (items, items.pop())
    let Some(last_active) = (1..arguments.len()).rfind(|&index| is_active(&arguments[index].value))
    else {
        return;
    };
    let mutable: Vec<_> = arguments[..last_active]
        .iter()
        .filter(|earlier| !module.type_of(earlier.value).is_immutable())
        .map(|earlier| earlier.value.span())
        .collect();
    if !mutable.is_empty() {
        doubts
            .add(Doubt::about(Fact::NoMutation, arguments[last_active].value).with_values(mutable));
    }
}
