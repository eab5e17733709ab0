//! Fields that must give what `str`, `repr` or `ascii` would.

use super::{Field, code};
use crate::evidence::Probe;
use crate::fix::Reason;
use crate::rules::Context;
use crate::semantic::Type;
use crate::syntax::Node;
use crate::text::Span;

/// Whether a field needs `!s` to give `str(value)`. A value that is looked up has no node.
pub fn needs_str_conversion<'a>(context: &Context<'a>, value: Option<Node<'a>>) -> bool {
    value.is_some_and(|value| context.seen.has_failed(value.span(), Probe::FormatsAsStr))
        || may_format_otherwise(context, value)
}

/// Whether `format(value)` may differ from `str(value)`, by the analysis and the settings alone.
pub fn may_format_otherwise<'a>(context: &Context<'a>, value: Option<Node<'a>>) -> bool {
    let analysis = context.analysis;
    match context.settings.plain_fields {
        None => analysis.formats.may_differ(value),
        Some(true) => value.is_some_and(|value| analysis.formats.is_known_to_differ(value)),
        Some(false) => {
            let found = value.map_or(Type::UNKNOWN, |value| analysis.types.of(value));
            !found.formats_as_str(context.settings.target)
        }
    }
}

/// Whether only an annotation shows the type of `value`, where the code is ready for another:
///
/// ```python
/// try:
///     return "%d" % count
/// except TypeError:
///     return "n/a"
/// ```
pub fn is_distrusted<'a>(context: &Context<'a>, value: Node<'a>) -> bool {
    let analysis = context.analysis;
    analysis.types.of(value).contains(Type::DECLARED)
        && analysis.names.is_ready_for("TypeError", value)
}

/// The values that `fields` show. A run may see that one needs another spelling.
pub(super) fn shown_by<'a>(context: &Context<'a>, fields: &[Field<'a>]) -> Vec<Span> {
    let shown = |field: &Field<'a>| match ConversionCall::read(context, field.argument) {
        Some(call) => call.value.span(),
        None => field.argument.span(),
    };
    fields.iter().map(shown).collect()
}

/// `str(x)`, `repr(x)` or `ascii(x)`
#[derive(Clone, Copy)]
pub struct ConversionCall<'a> {
    call: Node<'a>,
    pub conversion: char,
    pub value: Node<'a>,
}

impl<'a> ConversionCall<'a> {
    pub fn read(context: &Context<'a>, call: Node<'a>) -> Option<Self> {
        let (function, arguments) = call.bare().as_call()?;
        let [value] = arguments[..] else {
            return None;
        };
        let conversion = match context.analysis.names.builtin(function)? {
            "str" => 's',
            "repr" => 'r',
            "ascii" => 'a',
            _ => return None,
        };
        value.is_plain_argument().then_some(Self { call, conversion, value })
    }

    /// `{x!r}` for `repr(x)`.
    pub fn field(self) -> Result<Field<'a>, Reason> {
        // This also refuses a comment between the call's parentheses.
        code(self.call)?;
        let field = Field::new(self.call, code(self.value)?);
        Ok(Field { conversion: Some(self.conversion), ..field })
    }
}
