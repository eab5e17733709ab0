//! Turns one placeholder and its argument into a replacement field.

use super::arguments::Argument;
use super::template::{Count, Placeholder};
use crate::fix::{Doubt, Doubts, Fact, Reason, on_one_line};
use crate::rules::Context;
use crate::semantic::{Answer, Type};
use crate::syntax::{Kind, Node, Precedence};

const NO_SPEC: &str = "no format spec does what this placeholder does";

pub(super) struct Field<'a> {
    pub argument: Node<'a>,
    pub expression: String,
    pub conversion: Option<char>,
    /// The `!s` only guards against an unusual `__format__`, so a person would leave it out.
    pub is_conversion_optional: bool,
    pub spec: String,
}

pub(super) fn convert<'a>(
    context: &Context<'a>,
    placeholder: &Placeholder,
    argument: &Argument<'a>,
) -> Result<(Field<'a>, Doubts), Reason> {
    let (expression, found) = match &argument.key {
        Some(key) if key.contains(['"', '\'', '\\']) || key.contains(char::is_control) => {
            return Err(NO_SPEC.into());
        }
        Some(key) => (format!("{}[\"{key}\"]", code(context, argument.value)?), Type::UNKNOWN),
        None if "ra".contains(placeholder.conversion) => {
            (code(context, argument.value)?, Type::UNKNOWN)
        }
        None => (code(context, argument.value)?, context.module.type_of(argument.value)),
    };
    // A number's placeholder fails on `None`, and so does its format spec.
    let is_numeric = !"srac".contains(placeholder.conversion);
    let found = if is_numeric && found.contains(Type::NONE) && found.intersects(Type::NUMBER) {
        (found - Type::NONE) | Type::BOOL
    } else {
        found
    };
    let field = Field {
        argument: argument.value,
        expression,
        conversion: None,
        is_conversion_optional: false,
        spec: String::new(),
    };
    let is_looked_up = argument.key.is_some();
    let mut converter =
        Converter { context, placeholder, field, found, is_looked_up, doubts: Doubts::default() };
    let width = converter.count(placeholder.width, argument.width)?;
    let precision = converter.count(placeholder.precision, argument.precision)?;
    match placeholder.conversion {
        's' | 'r' | 'a' => converter.text(&width, &precision, argument.key.is_none())?,
        'c' => converter.character(&width)?,
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' => converter.integer(width, &precision)?,
        _ => converter.real(&width, &precision)?,
    }
    Ok((converter.field, converter.doubts))
}

/// The source of an expression as it can stand in a field.
fn code(context: &Context, node: Node) -> Result<String, Reason> {
    if !context.source.comments(node.span()).is_empty() {
        return Err("a comment inside an argument would have nowhere to go".into());
    }
    // The colon of a lambda would start the format spec.
    let ends_in_lambda = std::iter::successors(Some(node.bare()), |outer| {
        outer.child(2).filter(|_| outer.is(Kind::Conditional))
    })
    .any(|last| last.is(Kind::Lambda));
    let text =
        node.text_for(if ends_in_lambda { Precedence::Atom } else { Precedence::Conditional });
    on_one_line(&text).ok_or_else(|| "an argument holds a string that spans lines".into())
}

struct Converter<'c, 'a> {
    context: &'c Context<'a>,
    placeholder: &'c Placeholder,
    field: Field<'a>,
    found: Type,
    /// The value is an item of the argument, as in `"%(n)d" % row`.
    is_looked_up: bool,
    doubts: Doubts,
}

impl<'a> Converter<'_, 'a> {
    fn has(&self, flag: char) -> bool {
        self.placeholder.flags.contains(flag)
    }

    fn doubt(&mut self, fact: Fact) {
        let doubt = Doubt::about_text(fact, &self.field.expression).at(self.field.argument.span());
        self.doubts.add(if self.is_looked_up { doubt.with_values([]) } else { doubt });
    }

    /// Notes a doubt unless the value is known to be one of `kinds`.
    fn expect(&mut self, kinds: Type, fact: Fact) -> Result<(), Reason> {
        match self.found.answer(kinds) {
            Answer::Yes => {}
            Answer::No if !self.found.contains(Type::OBJECT) => {
                return Err("the argument's type does not suit its placeholder".into());
            }
            _ => self.doubt(fact),
        }
        Ok(())
    }

    fn may_be_textual_enum(&self) -> bool {
        self.found.contains(Type::SUBCLASS) && self.context.module.defines_textual_number_enum()
    }

    fn convert_to(&mut self, builtin: &str, result: Type) -> Result<(), Reason> {
        if !self.context.module.has_builtin(builtin, self.field.argument) {
            return Err(Reason::about("`{}` is not the builtin here", builtin));
        }
        (self.field.expression, self.found) =
            (format!("{builtin}({})", self.field.expression), result);
        Ok(())
    }

    /// A width or a precision, as it is written in a format spec.
    fn count(&mut self, count: Count, starred: Option<Node<'a>>) -> Result<String, Reason> {
        let Some(node) = starred else {
            return Ok(if let Count::Fixed(number) = count {
                number.to_string()
            } else {
                String::new()
            });
        };
        let text = code(self.context, node)?;
        if let Some(number) = node.as_index() {
            return Ok(number.to_string());
        } else if text.contains(['"', '\'', '{']) {
            return Err(NO_SPEC.into());
        } else if node
            .as_call()
            .and_then(|(function, _)| self.context.module.builtin(function))
            .as_deref()
            != Some("len")
        {
            self.doubts.note(Fact::NotNegative, node);
        }
        Ok(format!("{{{text}}}"))
    }

    /// `%` aligns text to the right, where `format` aligns it to the left.
    fn text_spec(&self, width: &str, precision: &str) -> String {
        let align = if width.is_empty() {
            ""
        } else if self.has('-') {
            "<"
        } else {
            ">"
        };
        format!("{align}{width}{}{precision}", if precision.is_empty() { "" } else { "." })
    }

    fn text(&mut self, width: &str, precision: &str, is_own_value: bool) -> Result<(), Reason> {
        self.field.spec = self.text_spec(width, precision);
        self.field.conversion = Some(self.placeholder.conversion);
        if self.placeholder.conversion != 's' {
            return Ok(());
        }
        let call = self.field.argument.bare().as_call().filter(|_| is_own_value);
        if let Some((function, [inner])) =
            call.as_ref().map(|(function, arguments)| (*function, &arguments[..]))
            && inner.is_plain_argument()
            && let Some(name @ ("str" | "repr" | "ascii")) =
                self.context.module.builtin(function).as_deref()
        {
            (self.field.expression, self.field.conversion) =
                (code(self.context, *inner)?, name.chars().next());
            return Ok(());
        }
        let accepts_spec = self.field.spec.is_empty() || self.found.is(Type::STR);
        self.field.is_conversion_optional = accepts_spec;
        if accepts_spec && self.found.formats_as_str(self.context.settings.target) {
            self.field.conversion = None;
        }
        Ok(())
    }

    fn character(&mut self, width: &str) -> Result<(), Reason> {
        self.field.spec = self.text_spec(width, "");
        match self.found {
            Type::STR => {}
            found if found.is(Type::INTEGER) => self.field.spec.push('c'),
            _ => {
                return Err(Reason::about(
                    "`%c` takes a number or a character, and `{}` may be either",
                    &self.field.expression,
                ));
            }
        }
        Ok(())
    }

    fn number_spec(&self, zero_padded: bool, width: &str, alternate: bool) -> String {
        let is_left = self.has('-') && !width.is_empty();
        let sign = ['+', ' '].into_iter().find(|&flag| self.has(flag));
        let flags = [
            is_left.then_some('<'),
            sign,
            alternate.then_some('#'),
            (zero_padded && !is_left && !width.is_empty()).then_some('0'),
        ];
        flags.into_iter().flatten().chain(width.chars()).collect()
    }

    fn integer(&mut self, mut width: String, precision: &str) -> Result<(), Reason> {
        let kind = if "iu".contains(self.placeholder.conversion) {
            'd'
        } else {
            self.placeholder.conversion
        };
        let is_truncated =
            kind == 'd' && self.found.contains(Type::FLOAT) && self.found.is(Type::NUMBER);
        if is_truncated || (self.found.is(Type::INTEGER) && self.may_be_textual_enum()) {
            self.convert_to("int", Type::INT)?;
        }
        self.expect(Type::INTEGER, Fact::IsInteger)?;
        // A precision is a least number of digits: zero padding, except that a sign does not count.
        let has_precision = !matches!(precision, "" | "0" | "1");
        if has_precision && (!width.is_empty() || !self.placeholder.flags.is_empty()) {
            return Err(NO_SPEC.into());
        } else if has_precision {
            width = precision.to_owned();
            self.doubt(Fact::NotNegative);
        }
        self.field.spec =
            self.number_spec(self.has('0') || has_precision, &width, self.has('#') && kind != 'd');
        if !(self.field.spec.is_empty() && kind == 'd' && self.found == Type::INT) {
            self.field.spec.push(kind);
        }
        Ok(())
    }

    fn real(&mut self, width: &str, precision: &str) -> Result<(), Reason> {
        if self.found.is(Type::NUMBER) && self.may_be_textual_enum() {
            self.convert_to("float", Type::FLOAT)?;
        }
        self.expect(Type::NUMBER, Fact::IsNumber)?;
        let dot = if precision.is_empty() { "" } else { "." };
        self.field.spec = format!(
            "{}{dot}{precision}{}",
            self.number_spec(self.has('0'), width, self.has('#')),
            self.placeholder.conversion
        );
        Ok(())
    }
}
