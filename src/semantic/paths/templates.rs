//! A template that climbs from its first value, read as a step of a path.
//!
//! ```python
//! f"{here}/../data"
//! "%s/../data/%s" % (here, name)
//! "{}/..".format(here)
//! ```

use super::Segment;
use super::segment::{opening_of, quote_of};
use crate::syntax::{Kind, Literal, Node};

/// A template, taken apart after its first value.
struct Parts<'a> {
    first_value: Node<'a>,
    literal: Literal<'a>,
    /// The body of the literal after the place of that value.
    rest: &'a str,
    /// The code that follows the literal, to fill the rest. `None` if there is no other value.
    filling: Option<String>,
}

/// What the template adds, and the value that it adds this to.
pub(super) fn read(node: Node<'_>) -> Option<(Segment<'_>, Node<'_>)> {
    let Parts { first_value, literal, rest, filling } = match node.kind() {
        Kind::String => of_f_string(node)?,
        Kind::Binary => of_percent(node)?,
        _ => of_format_call(node)?,
    };
    let (opening, quote) = (opening_of(rest), quote_of(&literal));
    let segment = match filling {
        None if opening == rest => Segment::literal(rest, quote),
        None => return None,
        Some(filling) => Segment {
            text: format!("{0}{1}{rest}{1}{filling}", literal.prefix, literal.quote),
            precedence: node.precedence(),
            value: None,
            opening: Some(opening.to_owned()),
            quote,
            origin: Some(node),
        },
    };
    segment.after_slash()?.leading_dots()?;
    first_value.is_plain_argument().then_some((segment, first_value))
}

/// The one `str` literal of a template that may climb.
fn literal_of(string: Node<'_>) -> Option<Literal<'_>> {
    let literal = string.as_literal()?;
    (literal.body.contains("/..") && !literal.is_bytes() && !literal.is_template())
        .then_some(literal)
}

fn of_f_string(string: Node<'_>) -> Option<Parts<'_>> {
    let first_value = string.child(0)?;
    let literal = literal_of(string)?;
    let after_value = literal.body.strip_prefix('{')?.strip_prefix(first_value.text())?;
    let rest = after_value.strip_prefix("!s").unwrap_or(after_value).strip_prefix('}')?;
    Some(Parts { first_value, literal, rest, filling: string.child(1).map(|_| String::new()) })
}

fn of_percent(formatting: Node<'_>) -> Option<Parts<'_>> {
    let (template, "%", operand) = formatting.as_binary()? else { return None };
    let literal = literal_of(template).filter(|literal| !literal.has_fields())?;
    let rest = literal.body.strip_prefix("%s")?;
    if !operand.bare().is(Kind::Tuple) {
        return Some(Parts { first_value: operand, literal, rest, filling: None });
    }
    let values: Vec<Node> = operand.bare().children().collect();
    let (&first_value, others) = values.split_first()?;
    let comma = if others.len() == 1 { "," } else { "" };
    let filling = listed(others).map(|list| format!(" % ({list}{comma})"));
    Some(Parts { first_value, literal, rest, filling })
}

fn of_format_call(call: Node<'_>) -> Option<Parts<'_>> {
    let (template, "format") = call.child(0)?.as_attribute()? else { return None };
    let literal = literal_of(template).filter(|literal| !literal.has_fields())?;
    let (key, rest) = literal.body.strip_prefix('{')?.split_once('}')?;
    let (_, arguments) = call.as_call()?;
    let (&first, others) = arguments.split_first()?;
    // Other fields may use a number or a name too, or count from it.
    let is_first = match first.as_keyword() {
        Some((label, _)) => key == label && others.is_empty(),
        None => key.is_empty() || (key == "0" && others.is_empty()),
    };
    let first_value = if first.is(Kind::Keyword) { first.argument_value() } else { first };
    let filling = listed(others).map(|list| format!(".format({list})"));
    is_first.then_some(Parts { first_value, literal, rest, filling })
}

fn listed(values: &[Node]) -> Option<String> {
    let texts: Vec<&str> = values.iter().map(|value| value.text()).collect();
    (!texts.is_empty()).then(|| texts.join(", "))
}
