//! Turns one replacement field into a `%` placeholder that gives the same text.

use std::sync::LazyLock;

use regex::Regex;

use super::Argument;
use crate::fix::{Doubt, Doubts, Fact, Reason, Skip};
use crate::rules::Context;
use crate::rules::f_string::values::{self, ConversionCall};
use crate::semantic::{Answer, Type};
use crate::syntax::{FieldView, Node, Precedence};

/// The format specs that `%` has too. It has no fill, centring, grouping or percentage.
static SPEC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^([<>]?)([-+ ]?)(#?)(0?)([1-9][0-9]{0,5})?(\.[0-9]{1,6})?([sdoxXeEfFgG]?)$";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) struct Placeholder<'a> {
    /// `%s`, after any text that a `{name=}` field shows.
    pub text: String,
    pub argument: Argument<'a>,
}

impl<'a> Placeholder<'a> {
    pub fn converted(value: Node<'a>, conversion: char) -> Self {
        Self { text: format!("%{conversion}"), argument: Argument::of(value) }
    }
}

pub(super) fn for_field<'a>(
    context: &Context<'a>,
    field: FieldView<'a, '_>,
    doubts: &mut Doubts,
) -> Result<Placeholder<'a>, Reason> {
    let FieldView { mut value, shown, mut conversion, spec } = field;
    if shown.contains(['"', '\'', '\\', '\n', '#']) {
        return Err(Skip::SourceShown.into());
    }
    if let (None, Some(call)) = (conversion, ConversionCall::read(context, value)) {
        (value, conversion) = (call.value, Some(call.conversion));
    }
    let mut converter = Converter { context, value: Some(value), subject: value.text(), doubts };
    let text = shown.replace('%', "%%") + &converter.convert(conversion, spec)?;
    Ok(Placeholder { text, argument: Argument::of(value) })
}

/// For the `{0.name}` of a call of `format`, whose value has no node of its own.
pub(super) fn for_lookup<'a>(
    context: &Context<'a>,
    owner: Node<'a>,
    lookups: &str,
    conversion: Option<char>,
    spec: &str,
    doubts: &mut Doubts,
) -> Result<Placeholder<'a>, Reason> {
    let code = format!("{}{lookups}", owner.text_for(Precedence::Atom));
    let text =
        Converter { context, value: None, subject: &code, doubts }.convert(conversion, spec)?;
    Ok(Placeholder { text, argument: Argument { value: owner, code } })
}

#[derive(Default)]
struct Spec<'s> {
    align: &'s str,
    sign: &'s str,
    alternate: &'s str,
    zero: &'s str,
    width: &'s str,
    /// With its dot.
    precision: &'s str,
    kind: &'s str,
}

impl<'s> Spec<'s> {
    fn parse(text: &'s str) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::default());
        }
        let found = SPEC.captures(text)?;
        let [align, sign, alternate, zero, width, precision, kind] =
            std::array::from_fn(|index| found.get(index + 1).map_or("", |it| it.as_str()));
        // `{n:<05}` pads with zeros on the right.
        if !align.is_empty() && !zero.is_empty() {
            return None;
        }
        Some(Self {
            align,
            sign: sign.trim_start_matches('-'),
            alternate,
            zero,
            width,
            precision,
            kind,
        })
    }

    fn has_number_flags(&self) -> bool {
        [self.sign, self.alternate, self.zero].iter().any(|flag| !flag.is_empty())
    }

    /// `usual_align` is that of the value's type.
    fn as_percent(&self, usual_align: &str, conversion: &str) -> String {
        let Self { align, sign, alternate, zero, width, precision, .. } = *self;
        let align = if align.is_empty() { usual_align } else { align };
        let left = if align == "<" && !width.is_empty() { "-" } else { "" };
        format!("%{left}{sign}{alternate}{zero}{width}{precision}{conversion}")
    }
}

struct Converter<'c, 'a> {
    context: &'c Context<'a>,
    /// `None` if it is looked up in an argument.
    value: Option<Node<'a>>,
    subject: &'c str,
    doubts: &'c mut Doubts,
}

impl Converter<'_, '_> {
    fn convert(&mut self, conversion: Option<char>, text: &str) -> Result<String, Reason> {
        let spec = Spec::parse(text).ok_or(Skip::NoPercentSpec)?;
        match (conversion, spec.kind) {
            (Some(conversion), "" | "s") if !spec.has_number_flags() => {
                Ok(spec.as_percent("<", &conversion.to_string()))
            }
            (Some(_), _) => Err(Skip::NoPercentSpec.into()),
            (None, "") if text.is_empty() => {
                self.check_formats_as_str()?;
                Ok("%s".to_owned())
            }
            (None, "" | "s") => self.by_type(&spec),
            (None, "d" | "o" | "x" | "X") if spec.precision.is_empty() => {
                self.expect(Type::INTEGER, Fact::IsInteger)?;
                Ok(spec.as_percent(">", spec.kind))
            }
            (None, "d" | "o" | "x" | "X") => Err(Skip::NoPercentSpec.into()),
            (None, _) => {
                self.expect(Type::NUMBER, Fact::IsNumber)?;
                Ok(spec.as_percent(">", spec.kind))
            }
        }
    }

    /// What a width or a precision does depends on the value: `{n:5}` aligns to the right.
    fn by_type(&mut self, spec: &Spec) -> Result<String, Reason> {
        let found = self.found();
        let is_integer = spec.kind.is_empty() && found.is(Type::INTEGER);
        if is_integer && spec.precision.is_empty() {
            self.expect(Type::INTEGER, Fact::IsInteger)?;
            return Ok(spec.as_percent(">", "d"));
        }
        let is_only_padded = !spec.align.is_empty() && spec.precision.is_empty();
        let is_likely_text = spec.kind == "s" || found.is(Type::STR) || is_only_padded;
        if spec.has_number_flags() || !is_likely_text {
            return Err(Skip::NoPercentSpec.into());
        }
        if !(is_only_padded && found.is_exactly(Type::INT | Type::FLOAT)) {
            self.expect(Type::STR, Fact::IsString)?;
            self.check_formats_as_str()?;
        }
        Ok(spec.as_percent("<", "s"))
    }

    fn found(&self) -> Type {
        self.value.map_or(Type::UNKNOWN, |value| self.context.analysis.types.of(value))
    }

    /// A field calls `format`, and `%s` calls `str`.
    fn check_formats_as_str(&mut self) -> Result<(), Reason> {
        if !values::may_format_otherwise(self.context, self.value) {
            return Ok(());
        }
        if self.value.is_some_and(|it| self.context.analysis.formats.is_known_to_differ(it)) {
            return Err(Skip::OwnFormat.about(self.subject));
        }
        self.doubt(Fact::FormatsAsStr);
        Ok(())
    }

    /// Doubts `fact` unless the value is known to be one of `kinds`, and to take their format specs.
    fn expect(&mut self, kinds: Type, fact: Fact) -> Result<(), Reason> {
        let formats = &self.context.analysis.formats;
        match self.found().answer(kinds) {
            Answer::No => return Err(Skip::NoPercentSpec.into()),
            Answer::Yes if !self.value.is_some_and(|it| formats.may_have_own_spec(it)) => {}
            _ => self.doubt(fact),
        }
        Ok(())
    }

    fn doubt(&mut self, fact: Fact) {
        let doubt = Doubt::about_text(fact, self.subject);
        self.doubts.add(match self.value {
            Some(value) => doubt.at(value.span()),
            None => doubt,
        });
    }
}
