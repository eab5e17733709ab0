//! One replacement field, and the code that may stand in it.

use super::readability;
use crate::fix::{Reason, Skip, on_one_line};
use crate::syntax::{Node, Precedence};

/// `{expression!conversion:spec}`
pub struct Field<'a> {
    /// What the author wrote. A comment on its line follows the field.
    pub argument: Node<'a>,
    pub expression: String,
    pub conversion: Option<char>,
    pub spec: String,
}

impl<'a> Field<'a> {
    pub fn new(argument: Node<'a>, expression: String) -> Self {
        Self { argument, expression, conversion: None, spec: String::new() }
    }

    /// Whether the field shows its argument and does nothing more.
    pub(super) fn is_bare(&self) -> bool {
        self.conversion.is_none()
            && self.spec.is_empty()
            && self.expression == self.argument.bare().text()
    }

    /// The field with its braces. `expression` is its own, with suitable quotes.
    pub(super) fn spell(&self, expression: &str) -> String {
        // `{{` would be a literal brace.
        let pad = if expression.starts_with('{') { " " } else { "" };
        let mut text = format!("{{{pad}{expression}");
        if let Some(conversion) = self.conversion {
            text.extend(['!', conversion]);
        }
        if !self.spec.is_empty() {
            text.extend([":", &self.spec]);
        } else if self.conversion.is_none() {
            text.push_str(pad);
        }
        text + "}"
    }

    /// The field as part of another's format spec, where it cannot have quotes or braces.
    pub fn nested(&self) -> Result<String, Reason> {
        if let Some(number) = self.argument.as_index()
            && self.is_bare()
        {
            return Ok(number.to_string());
        }
        if self.expression.contains(['"', '\'', '{']) {
            return Err(Skip::NoFormatSpec.into());
        }
        Ok(self.spell(&self.expression))
    }
}

/// The source of an expression as it can stand in a field.
pub fn code(node: Node) -> Result<String, Reason> {
    code_for(node, Precedence::Conditional)
}

/// The same, followed by `lookups` such as `.name` or `[0]`.
pub fn code_with_lookups(node: Node, lookups: &str) -> Result<String, Reason> {
    if lookups.is_empty() {
        return code(node);
    }
    Ok(code_for(node, Precedence::Atom)? + lookups)
}

fn code_for(node: Node, minimum: Precedence) -> Result<String, Reason> {
    if !node.source().comments(node.span()).is_empty() {
        return Err(Skip::CommentInArgument.into());
    }
    let Some(text) = on_one_line(&node.text_for(minimum)) else {
        return Err(Skip::MultilineArgument.into());
    };
    readability::check_expression(node)?;
    Ok(text)
}

/// `["key"]`, if the key needs no escapes.
pub fn string_key(key: &str) -> Result<String, Reason> {
    if key.contains(['"', '\'', '\\']) || key.contains(char::is_control) {
        return Err(Skip::NoFormatSpec.into());
    }
    Ok(format!("[\"{key}\"]"))
}
