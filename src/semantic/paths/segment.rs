//! What one step adds to a path: an argument of `join`, or the right side of `/` or `+`.

use super::Paths;
use crate::semantic::{Answer, QualifiedName};
use crate::syntax::{Kind, Literal, Node, Precedence};

/// More `..` parts than this are not worth reading.
const MOST_REPEATS: usize = 32;

#[derive(Clone, PartialEq)]
pub struct Segment<'a> {
    /// Its source text.
    pub text: String,
    pub precedence: Precedence,
    /// Its value, if it is a literal or is made of `os.pardir`.
    pub value: Option<String>,
    /// How its value starts, if only that is known: the `../data/` of `f"../data/{name}"`.
    pub opening: Option<String>,
    pub quote: &'static str,
    /// The expression that it was read from, or is the end of; `None` if a rule made it.
    pub origin: Option<Node<'a>>,
}

impl Segment<'_> {
    /// A new literal. `value` must need no escapes.
    pub fn literal(value: &str, quote: &'static str) -> Self {
        Self {
            text: format!("{quote}{value}{quote}"),
            precedence: Precedence::Atom,
            value: Some(value.to_owned()),
            opening: None,
            quote,
            origin: None,
        }
    }

    /// Whether it is one ordinary name, which no normalisation changes.
    pub fn is_plain_name(&self) -> bool {
        self.value.as_ref().is_some_and(|name| {
            !matches!(name.as_str(), "" | "." | "..") && !name.contains(['/', '\\', ':'])
        })
    }

    /// Whether it is `*parts`.
    pub fn is_unpacked(&self) -> bool {
        self.origin.is_some_and(|origin| origin.is(Kind::Starred))
    }

    /// Its value, if that can be written again between any quotes, or else its opening.
    pub fn known_start(&self) -> Option<&str> {
        let Some(value) = &self.value else { return self.opening.as_deref() };
        // The search for `..` would not have found `"\x2e\x2e"`.
        let is_escaped = self.text.contains('\\') && !self.text.contains("..");
        let is_simple = !value.contains(['"', '\'', '\\']) && !value.contains(char::is_control);
        (is_simple && !is_escaped).then_some(value)
    }

    /// The same without the first `length` bytes of its known start.
    pub fn without_start(&self, length: usize) -> Self {
        let rest = &self.known_start().unwrap_or_default()[length..];
        if self.value.is_some() {
            return Self::literal(rest, self.quote);
        }
        let first = Literal::new(&self.text);
        let (head, body) = self.text.split_at(first.prefix.len() + first.quote.len());
        let text = format!("{head}{}", &body[length..]);
        Self { text, opening: Some(rest.to_owned()), ..self.clone() }
    }

    /// What follows the slash that it starts with.
    pub fn after_slash(&self) -> Option<Self> {
        self.known_start()?.starts_with('/').then(|| self.without_start(1))
    }

    /// How many `..` parts start it, and how many bytes they take with their slashes.
    pub fn leading_dots(&self) -> Option<(usize, usize)> {
        let start = self.known_start()?;
        let (mut levels, mut rest) = (0, start);
        // In `f"..{name}"`, the part goes on.
        while rest.starts_with("../") || (rest == ".." && self.value.is_some()) {
            levels += 1;
            rest = rest[2..].trim_start_matches('/');
        }
        (levels > 0).then_some((levels, start.len() - rest.len()))
    }
}

impl<'a> Paths<'a> {
    pub fn segment(&self, node: Node<'a>) -> Segment<'a> {
        let string = leftmost_string(node);
        let value = self.value_of_segment(node).or_else(|| self.repeated_dots(node));
        let opening = string.filter(|_| value.is_none()).map(|it| opening_of(it.body).to_owned());
        Segment {
            text: node.text().to_owned(),
            precedence: node.precedence(),
            value,
            opening,
            quote: string.map_or("\"", |literal| quote_of(&literal)),
            origin: Some(node),
        }
    }

    fn value_of_segment(&self, node: Node<'a>) -> Option<String> {
        let is_pardir = || {
            matches!(
                self.names.library(node).as_ref().map(QualifiedName::parts),
                Some(["os", "pardir"] | ["os", "path", "pardir"])
            )
        };
        node.as_text().or_else(|| is_pardir().then(|| "..".to_owned()))
    }

    /// `*[".."] * 3` or `"../" * 3`
    fn repeated_dots(&self, node: Node<'a>) -> Option<String> {
        let is_unpacked = node.is(Kind::Starred);
        let product = if is_unpacked { node.operand()? } else { node };
        let (left, "*", right) = product.bare().as_binary()? else { return None };
        let (repeated, count) =
            if left.as_index().is_some() { (right, left) } else { (left, right) };
        let count = count.as_index().filter(|count| (1..=MOST_REPEATS).contains(count))?;
        if !is_unpacked {
            return repeated.as_text().filter(|text| text == "../").map(|text| text.repeat(count));
        }
        let (repeated, items) = (repeated.bare(), Vec::from_iter(repeated.bare().children()));
        let (Kind::List | Kind::Tuple, &[only]) = (repeated.kind(), &items[..]) else {
            return None;
        };
        (self.value_of_segment(only)? == "..").then(|| vec![".."; count].join("/"))
    }

    /// Whether appended text may be a command or a list, as `"/../run.sh --all"` is.
    pub fn may_be_more_than_path(&self, segment: &Segment<'a>) -> bool {
        self.written_text(segment).contains(|c: char| c.is_whitespace() || ":;?".contains(c))
    }

    /// Whether evaluating a segment may run code that we cannot see.
    pub fn segment_has_effects(&self, segment: &Segment<'a>) -> bool {
        segment.origin.is_some_and(|node| {
            node.subtree().any(|part| part.is(Kind::Call)) && self.effects.of(node) != Answer::No
        })
    }
}

/// The `str` literal that starts both the code and the value of an expression.
fn leftmost_string(mut node: Node<'_>) -> Option<Literal<'_>> {
    loop {
        node = match (node.as_binary(), node.as_method_call()) {
            (Some((left, "+" | "%", _)), _) => left,
            (_, Some((template, "format", _))) => template,
            _ => break,
        };
    }
    if !node.is(Kind::String) {
        return None;
    }
    let literal = Literal::new(node.string_tokens().first()?.text);
    (!literal.is_bytes() && !literal.is_template()).then_some(literal)
}

/// The start of a literal's body, as far as it stands for itself in any kind of template.
pub(super) fn opening_of(body: &str) -> &str {
    body.split(|c: char| "{}%\\\"'".contains(c) || c.is_control()).next().unwrap_or_default()
}

pub(super) fn quote_of(literal: &Literal) -> &'static str {
    if literal.quote.starts_with('\'') { "'" } else { "\"" }
}
