//! Pylint's settings. It takes a key from any of its sections.

use toml::de::DeTable;

use super::LineLength;
use crate::config::document::{Document, as_number, lookup_table, strings};
use crate::config::ini;
use crate::rules::Lint;

pub struct Pylint {
    pub line_length: Option<LineLength>,
    enabled: Vec<String>,
    disabled: Vec<String>,
}

impl Pylint {
    /// From the sections that start with `prefix`, if there are any.
    pub fn of_ini(file: &Document, prefix: &str) -> Option<Self> {
        let sections: Vec<_> =
            ini::sections(&file.text).filter(|name| name.starts_with(prefix)).collect();
        if sections.is_empty() {
            return None;
        }
        let values = |key: &str| {
            let key = key.replace('-', "_");
            sections.iter().filter_map(|section| ini::value(&file.text, section, &key)).collect()
        };
        Some(Self::new(file, values))
    }

    /// From `[tool.pylint]` and the tables in it.
    pub fn of_toml(file: &Document, document: &DeTable) -> Option<Self> {
        let top = lookup_table(document, &["tool", "pylint"])?;
        let values = |key: &str| {
            let sections = top.values().filter_map(|value| value.get_ref().as_table());
            let mut texts = Vec::new();
            for value in sections.chain([top]).filter_map(|table| table.get(key)) {
                texts.extend(as_number(value).map(|number| number.to_string()));
                texts.extend(strings(value).into_iter().map(str::to_owned));
            }
            texts
        };
        Some(Self::new(file, values))
    }

    fn new(file: &Document, values: impl Fn(&str) -> Vec<String>) -> Self {
        let words = |key| {
            let lists = values(key);
            lists.iter().flat_map(|list| ini::items(list)).map(str::to_owned).collect()
        };
        let columns = values("max-line-length").first().and_then(|text| text.parse().ok());
        let origin = file.place_of("pylint's max-line-length");
        Self {
            line_length: columns.and_then(|columns| LineLength::new(columns, origin)),
            enabled: words("enable"),
            disabled: words("disable"),
        }
    }

    /// The narrowest word decides, and `enable` wins a tie.
    pub fn reports(&self, lint: Lint) -> bool {
        let Some(message) = lint.in_pylint() else { return false };
        let category = &message.id[..1];
        let from_widest = ["all", category, message.checker, message.id, message.name];
        let narrowest = |words: &[String]| {
            from_widest
                .iter()
                .rposition(|known| words.iter().any(|it| it.eq_ignore_ascii_case(known)))
        };
        narrowest(&self.enabled) >= narrowest(&self.disabled)
    }
}
