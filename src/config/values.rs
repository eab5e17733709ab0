//! Typed values from our own settings. Every complaint names the file and the line.

use toml::de::DeTable;

use super::Error;
use super::document::{Document, Value, as_number};

/// One `key = value` of a settings file.
#[derive(Clone, Copy)]
pub(super) struct Entry<'t, 'a> {
    pub file: &'t Document,
    pub key: &'t str,
    pub value: &'t Value<'a>,
}

impl<'t, 'a> Entry<'t, 'a> {
    pub fn error(self, message: impl std::fmt::Display) -> Error {
        self.file.error(self.value.span(), message)
    }

    pub fn expected(self, wanted: &str) -> Error {
        self.error(format!("`{}` must be {wanted}", self.key))
    }

    pub fn table(self) -> Result<&'t DeTable<'a>, Error> {
        self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))
    }

    pub fn flag(self) -> Result<bool, Error> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn number(self, least: usize) -> Result<usize, Error> {
        match as_number(self.value) {
            Some(number) if (least..=u16::MAX.into()).contains(&number) => Ok(number),
            _ => Err(self.expected(&format!("a whole number from {least} to {}", u16::MAX))),
        }
    }

    pub fn string(self) -> Result<String, Error> {
        self.parsed(|text| Ok(text.to_owned()))
    }

    pub fn strings(self) -> Result<Vec<String>, Error> {
        self.parsed_list(|text| Ok(text.to_owned()))
    }

    /// A string, as `parse` reads it.
    pub fn parsed<T>(self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T, Error> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("a string"))?;
        parse(text).map_err(|message| self.error(message))
    }

    /// A list of strings, as `parse` reads each.
    pub fn parsed_list<T>(
        self,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, Error> {
        let wanted = "a list of strings";
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected(wanted))?;
        let mut parsed = Vec::new();
        for value in items {
            let item = Entry { value, ..self };
            let text = value.get_ref().as_str().ok_or_else(|| item.expected(wanted))?;
            parsed.push(parse(text).map_err(|message| item.error(message))?);
        }
        Ok(parsed)
    }
}
