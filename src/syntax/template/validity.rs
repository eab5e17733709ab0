//! Whether spliced text is Python.

use crate::syntax::compile::errors_in_any_context;
use crate::syntax::{Parsing, Source, Version};

/// The rule holds its result against the project's own target.
const ANY_VERSION: Version = Version(u8::MAX);

pub(super) fn is_valid_expression(text: &str) -> bool {
    is_valid_statement(&format!("({text})"))
}

pub(super) fn is_valid_statement(text: &str) -> bool {
    let source = Source::new(text.to_owned(), Parsing::Everything);
    let statements = source.all().filter_map(|id| source.parse(id));
    let mut errors = statements.flat_map(|root| errors_in_any_context(root, ANY_VERSION));
    source.error().is_none() && errors.next().is_none()
}
