//! isort's settings, as far as they decide where an import goes. Ruff has the same ones.

/// The names of the built-in sections, as ruff spells them.
pub mod section {
    pub const FUTURE: &str = "future";
    pub const STANDARD: &str = "standard-library";
    pub const THIRD_PARTY: &str = "third-party";
    pub const FIRST_PARTY: &str = "first-party";
    pub const LOCAL: &str = "local-folder";
}

/// The two differ in a few details that have no setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sorter {
    Ruff,
    Isort,
}

/// Each other field has the name and the meaning of ruff's setting.
#[derive(Clone, Debug)]
pub struct ImportStyle {
    /// Whose settings these are. Without any, each block of imports shows its own style.
    pub sorter: Option<Sorter>,
    pub force_sort_within_sections: bool,
    pub from_first: bool,
    pub lines_between_types: usize,
    pub lines_after_imports: Option<usize>,
    pub force_single_line: bool,
    pub single_line_exclusions: Vec<String>,
    pub combine_as_imports: bool,
    pub order_by_type: bool,
    pub case_sensitive: bool,
    pub force_to_top: Vec<String>,
    pub no_sections: bool,
    pub section_order: Vec<String>,
    pub default_section: String,
    pub no_lines_before: Vec<String>,
    /// Modules, each with the section that the settings give it. One may end in `*`.
    pub known_modules: Vec<(String, String)>,
}

impl Default for ImportStyle {
    fn default() -> Self {
        use section::*;
        Self {
            sorter: None,
            force_sort_within_sections: false,
            from_first: false,
            lines_between_types: 0,
            lines_after_imports: None,
            force_single_line: false,
            single_line_exclusions: Vec::new(),
            combine_as_imports: false,
            order_by_type: true,
            case_sensitive: false,
            force_to_top: Vec::new(),
            no_sections: false,
            section_order: [FUTURE, STANDARD, THIRD_PARTY, FIRST_PARTY, LOCAL]
                .map(String::from)
                .into(),
            default_section: THIRD_PARTY.to_owned(),
            no_lines_before: Vec::new(),
            known_modules: Vec::new(),
        }
    }
}

impl ImportStyle {
    /// The section that the settings give to `module`. The longest match decides.
    pub(super) fn known_section(&self, module: &str) -> Option<&str> {
        let covers = |known: &str| match known.strip_suffix('*') {
            Some(start) => module.starts_with(start),
            None => module
                .strip_prefix(known)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.')),
        };
        let matching = self.known_modules.iter().filter(|(known, _)| covers(known));
        matching.max_by_key(|(known, _)| known.len()).map(|(_, section)| section.as_str())
    }
}
