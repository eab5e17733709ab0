//! Turns one placeholder and its argument into a replacement field.

use super::arguments::Argument;
use super::template::{Count, Placeholder};
use crate::evidence::Probe;
use crate::fix::{Doubt, Doubts, Fact, Reason, Skip};
use crate::rules::Context;
use crate::rules::f_string::values::{self, ConversionCall};
use crate::rules::f_string::{self, Field};
use crate::semantic::{Answer, Type};
use crate::syntax::{Kind, Node};

pub(super) fn convert<'a>(
    context: &Context<'a>,
    placeholder: &Placeholder,
    argument: &Argument<'a>,
    doubts: &mut Doubts,
) -> Result<Field<'a>, Reason> {
    let (value, lookups) = match &argument.key {
        Some(key) => (None, f_string::string_key(key)?),
        None => (Some(argument.value), String::new()),
    };
    let field = Field::new(argument.value, f_string::code_with_lookups(argument.value, &lookups)?);
    let width = count(context, placeholder.width, argument.width, doubts)?;
    let precision = count(context, placeholder.precision, argument.precision, doubts)?;
    let subject = field.expression.clone();
    let mut converter =
        Converter { context, placeholder, value, width, precision, field, subject, doubts };
    match placeholder.conversion {
        's' => converter.text()?,
        'r' | 'a' => converter.representation(),
        'c' => converter.character()?,
        'd' | 'i' | 'u' => converter.decimal()?,
        'o' | 'x' | 'X' => converter.other_base()?,
        _ => converter.real()?,
    }
    Ok(converter.field)
}

/// A width or a precision, as it is written in a format spec. `starred` is the argument for a `*`.
fn count<'a>(
    context: &Context<'a>,
    count: Count,
    starred: Option<Node<'a>>,
    doubts: &mut Doubts,
) -> Result<String, Reason> {
    if let Count::Fixed(number) = count {
        return Ok(number.to_string());
    }
    let Some(node) = starred else {
        return Ok(String::new());
    };
    // `%` takes a negative width to mean "align left".
    let called = node.as_call().and_then(|(function, _)| context.analysis.names.builtin(function));
    if node.as_index().is_none() && called != Some("len") {
        doubts.note(Fact::NotNegative, node);
    }
    Field::new(node, f_string::code(node)?).nested()
}

struct Converter<'c, 'a> {
    context: &'c Context<'a>,
    placeholder: &'c Placeholder,
    /// `None` if it is an item of the argument, as in `"%(n)d" % row`.
    value: Option<Node<'a>>,
    width: String,
    precision: String,
    field: Field<'a>,
    /// The field's expression, before any call is put around it.
    subject: String,
    doubts: &'c mut Doubts,
}

impl<'a> Converter<'_, 'a> {
    fn type_of(&self, value: Option<Node<'a>>) -> Type {
        value.map_or(Type::UNKNOWN, |value| self.context.analysis.types.of(value))
    }

    /// `%s`
    fn text(&mut self) -> Result<(), Reason> {
        let mut shown = self.value;
        if let Some(call) = shown.and_then(|value| ConversionCall::read(self.context, value)) {
            self.field = call.field()?;
            shown = Some(call.value);
        } else {
            self.field.conversion = Some('s');
        }
        self.field.spec = self.text_spec();
        if self.field.conversion != Some('s') {
            return Ok(());
        }
        // A `str` annotation often holds a `Path` or `None`, and they take no format spec.
        let needs_conversion = if self.field.spec.is_empty() {
            values::needs_str_conversion(self.context, shown)
        } else {
            !self.type_of(shown).is_exactly(Type::STR)
        };
        if !needs_conversion {
            self.field.conversion = None;
        }
        Ok(())
    }

    /// `%r` and `%a`
    fn representation(&mut self) {
        self.field.conversion = Some(self.placeholder.conversion);
        self.field.spec = self.text_spec();
    }

    /// `%c`
    fn character(&mut self) -> Result<(), Reason> {
        self.precision.clear();
        self.field.spec = self.text_spec();
        let found = self.type_of(self.value);
        if found.is(Type::INTEGER) {
            if self.may_refuse_integer_spec(found) {
                self.wrap_in("int")?;
            }
            self.field.spec.push('c');
        } else if !found.is_exactly(Type::STR) {
            return Err(Skip::NumberOrCharacter.about(&self.field.expression));
        }
        Ok(())
    }

    /// `%d`
    fn decimal(&mut self) -> Result<(), Reason> {
        let found = self.numeric_type();
        let is_declared = found.is(Type::NUMBER) && found.contains(Type::DECLARED);
        if self.is_distrusted() {
            self.convert_doubtful(Probe::Truncates)?;
            return self.set_integer_spec();
        }
        if self.needs_int_call(found) || (is_declared && !self.assumes_integer()) {
            self.wrap_in("int")?;
            return self.set_integer_spec();
        }
        if self.was_seen_to_fail(Probe::Int) {
            self.convert_doubtful(Probe::Truncates)?;
            return self.set_integer_spec();
        }
        if is_declared {
            self.doubt(Fact::IsInteger);
            return self.set_integer_spec();
        }
        self.expect(found, Type::INTEGER, Fact::IsInteger)?;
        self.set_integer_spec()?;
        // `True` is "1" under any format spec, and "True" under none.
        if self.field.spec.is_empty() && found.is(Type::INTEGER) && !found.is_exactly(Type::INT) {
            self.field.spec.push('d');
        }
        Ok(())
    }

    /// Whether the user takes `is-integer` on trust, and no run has seen otherwise.
    fn assumes_integer(&self) -> bool {
        self.context.settings.assumed.contains(&Fact::IsInteger)
            && !self.was_seen_to_fail(Probe::Int)
    }

    fn is_distrusted(&self) -> bool {
        self.value.is_some_and(|value| values::is_distrusted(self.context, value))
    }

    /// Whether `%d` is written `{int(x)}`, which is right for every value that `%d` takes.
    fn needs_int_call(&self, found: Type) -> bool {
        let types = &self.context.analysis.types;
        let may_be_fraction = self.value.is_some_and(|value| types.may_be_fraction(value));
        let is_test = self.value.is_some_and(|value| value.bare().is(Kind::Comparison));
        let may_be_bool = is_test && !found.is(Type::INTEGER);
        may_be_fraction || may_be_bool || self.may_be_textual_enum(found)
    }

    /// `%o`, `%x` and `%X`
    fn other_base(&mut self) -> Result<(), Reason> {
        let found = self.numeric_type();
        if self.was_seen_to_fail(Probe::Int) {
            self.convert_doubtful(Probe::IntLike)?;
        } else {
            self.expect(found, Type::INTEGER, Fact::IsInteger)?;
            if self.may_refuse_integer_spec(found) {
                self.wrap_in("int")?;
            }
        }
        self.set_integer_spec()?;
        self.field.spec.push(self.placeholder.conversion);
        Ok(())
    }

    /// `%e`, `%f` and `%g`
    fn real(&mut self) -> Result<(), Reason> {
        let found = self.numeric_type();
        if self.was_seen_to_fail(Probe::Number) {
            // Even if an annotation says otherwise.
            self.doubt(Fact::IsNumber);
        } else {
            self.expect(found, Type::NUMBER, Fact::IsNumber)?;
        }
        if self.may_be_textual_enum(found) {
            self.wrap_in("float")?;
        }
        let flags = self.number_spec();
        let precision = self.dotted_precision();
        self.field.spec = format!("{flags}{precision}{}", self.placeholder.conversion);
        Ok(())
    }

    /// A number's placeholder fails on `None`, so that counts as a `bool`: it needs a format spec,
    /// and then fails too.
    fn numeric_type(&self) -> Type {
        let found = self.type_of(self.value);
        if found.contains(Type::NONE) && found.intersects(Type::NUMBER) {
            return (found - Type::NONE) | Type::BOOL;
        }
        found
    }

    /// From 3.11, a member of `class E(int, Enum)` formats as its name.
    fn may_be_textual_enum(&self, found: Type) -> bool {
        let formats = &self.context.analysis.formats;
        found.is(Type::NUMBER)
            && self.value.is_some_and(|value| formats.may_refuse_number_spec(value))
    }

    fn may_refuse_integer_spec(&self, found: Type) -> bool {
        let formats = &self.context.analysis.formats;
        found.is(Type::INTEGER)
            && self.value.is_some_and(|value| formats.may_refuse_integer_spec(value))
    }

    /// Doubts `fact` unless the value is known to be one of `kinds`.
    fn expect(&mut self, found: Type, kinds: Type, fact: Fact) -> Result<(), Reason> {
        match found.answer(kinds) {
            Answer::Yes if !self.is_distrusted() => {}
            Answer::No if !found.contains(Type::OBJECT) => {
                return Err(Skip::UnsuitableType.into());
            }
            _ => self.doubt(fact),
        }
        Ok(())
    }

    fn doubt(&mut self, fact: Fact) {
        self.doubts.add(self.doubt_about(fact));
    }

    fn doubt_about(&self, fact: Fact) -> Doubt {
        let doubt = Doubt::about_text(fact, &self.subject).at(self.field.argument.span());
        doubt.with_values(self.value.map(Node::span))
    }

    fn was_seen_to_fail(&self, probe: Probe) -> bool {
        self.value.is_some_and(|value| self.context.seen.has_failed(value.span(), probe))
    }

    /// The value may be something other than an `int`, such as `True` or `2.5`. `{int(x)}` is right
    /// for those that pass `probe`.
    fn convert_doubtful(&mut self, probe: Probe) -> Result<(), Reason> {
        self.doubts.add(self.doubt_about(Fact::IsInteger).with_probes([probe]));
        self.wrap_in("int")
    }

    fn wrap_in(&mut self, builtin: &str) -> Result<(), Reason> {
        if !self.context.analysis.names.has_builtin(builtin, self.field.argument) {
            return Err(Skip::NotTheBuiltin.about(builtin));
        }
        self.field.expression = format!("{builtin}({})", self.field.expression);
        Ok(())
    }

    fn dotted_precision(&self) -> String {
        if self.precision.is_empty() { String::new() } else { format!(".{}", self.precision) }
    }

    /// `%` aligns text to the right, where `format` aligns it to the left.
    fn text_spec(&self) -> String {
        if self.width.is_empty() {
            return self.dotted_precision();
        }
        let align = if self.placeholder.has_flag('-') { '<' } else { '>' };
        format!("{align}{}{}", self.width, self.dotted_precision())
    }

    /// Sets all of an integer's format spec but its type.
    fn set_integer_spec(&mut self) -> Result<(), Reason> {
        if matches!(self.precision.as_str(), "" | "0" | "1") {
            self.field.spec = self.number_spec();
            return Ok(());
        }
        // A precision is a least number of digits: zero padding, except that a sign does not count.
        if !self.width.is_empty() || !self.placeholder.flags.is_empty() {
            return Err(Skip::NoFormatSpec.into());
        }
        self.doubt(Fact::NotNegative);
        self.field.spec = format!("0{}", self.precision);
        Ok(())
    }

    /// The flags and the width of a number.
    fn number_spec(&self) -> String {
        let has_flag = |flag| self.placeholder.has_flag(flag);
        let has_width = !self.width.is_empty();
        let is_left = has_width && has_flag('-');
        let mut spec = String::new();
        if is_left {
            spec.push('<');
        }
        spec.extend(['+', ' '].into_iter().find(|&sign| has_flag(sign)));
        if has_flag('#') && !"diu".contains(self.placeholder.conversion) {
            spec.push('#');
        }
        if has_flag('0') && has_width && !is_left {
            spec.push('0');
        }
        spec + &self.width
    }
}
