//! `[flake8]`, in .flake8, setup.cfg or tox.ini.

use super::LineLength;
use crate::config::document::Document;
use crate::config::ini;

const DEFAULT_LENGTH: usize = 79;

#[derive(Clone)]
pub struct Flake8 {
    pub line_length: Option<LineLength>,
    pub reports_long_lines: bool,
}

impl Flake8 {
    pub fn read(file: &Document) -> Option<Self> {
        if !ini::has_section(&file.text, "flake8") {
            return None;
        }
        let value = |key| ini::value(&file.text, "flake8", key);
        // The longest prefix of a code decides.
        let narrowest = |keys: [&'static str; 2], code: &str| {
            let lists: Vec<_> = keys.into_iter().filter_map(value).collect();
            let words = lists.iter().flat_map(|list| ini::items(list));
            words.filter(|word| code.starts_with(word)).map(str::len).max()
        };
        let added = |code| narrowest(["select", "extend_select"], code);
        let ignored = |code| narrowest(["ignore", "extend_ignore"], code);
        let by_default = value("select").is_none().then_some(0);
        let reports_e501 = added("E501").or(by_default) > ignored("E501");
        // Bugbear's own check, which allows a tenth more. A plain `B` leaves it off.
        let reports_b950 = added("B950") >= Some("B9".len()) && added("B950") > ignored("B950");

        let named = value("max_line_length").and_then(|text| text.parse().ok());
        let columns = named.or(reports_e501.then_some(DEFAULT_LENGTH));
        let origin = file.place_of("flake8's max-line-length");
        Some(Self {
            line_length: columns.and_then(|columns| LineLength::new(columns, origin)),
            reports_long_lines: reports_e501 || reports_b950,
        })
    }
}
