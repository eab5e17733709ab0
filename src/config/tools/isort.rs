//! How imports are sorted: isort's settings, and ruff's for the same, which have nearly the same keys.

use std::path::PathBuf;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use crate::config::document::{Document, as_number, lookup, strings};
use crate::config::ini;
use crate::fix::{ImportStyle, Sorter, section};

/// The settings of one of the two tools.
#[derive(Clone)]
pub struct Sorting {
    pub style: Arc<ImportStyle>,
    pub folder: PathBuf,
    pub origin: String,
}

/// Gives the value of a key as text, with the items of a list between commas.
type Keys<'k> = &'k dyn Fn(&str) -> Option<String>;

/// What isort's profiles say about the keys that we read.
const PROFILES: [(&str, &[(&str, &str)]); 7] = [
    ("appnexus", &[("force_sort_within_sections", "true"), ("order_by_type", "false")]),
    ("attrs", &[("lines_between_types", "1"), ("lines_after_imports", "2")]),
    ("django", &[("combine_as_imports", "true")]),
    (
        "google",
        &[
            ("force_single_line", "true"),
            ("force_sort_within_sections", "true"),
            ("single_line_exclusions", "collections.abc,six.moves,typing,typing_extensions"),
            ("order_by_type", "false"),
        ],
    ),
    ("open_stack", &[("force_single_line", "true"), ("force_sort_within_sections", "true")]),
    ("plone", &[("force_alphabetical_sort", "true"), ("force_single_line", "true")]),
    ("pycharm", &[("lines_after_imports", "2")]),
];

/// The keys that give modules to the built-in sections.
const KNOWN_KEYS: [(&str, &str); 5] = [
    ("extra_standard_library", section::STANDARD),
    ("known_standard_library", section::STANDARD),
    ("known_third_party", section::THIRD_PARTY),
    ("known_first_party", section::FIRST_PARTY),
    ("known_local_folder", section::LOCAL),
];

impl Sorting {
    /// `table` is `[tool.isort]`.
    pub fn of_isort_table(file: &Document, table: &DeTable) -> Self {
        Self::of_isort(file, &|key| toml_text(table, &[key]))
    }

    /// `None` if the file has none of isort's `sections`.
    pub fn of_isort_ini(file: &Document, sections: [&str; 2]) -> Option<Self> {
        let section = sections.into_iter().find(|name| ini::has_section(&file.text, name))?;
        Some(Self::of_isort(file, &|key| ini::value(&file.text, section, key)))
    }

    fn of_isort(file: &Document, own: Keys) -> Self {
        let name = own("profile").unwrap_or_default();
        let profile = PROFILES.iter().find(|(known, _)| *known == name);
        let of_profile = |key: &str| {
            let (_, value) = profile?.1.iter().find(|(known, _)| *known == key)?;
            Some((*value).to_owned())
        };
        let keys = |key: &str| own(key).or_else(|| of_profile(key));
        let mut style = ImportStyle::default();
        read_shared_keys(&mut style, &keys);
        if let Some(sections) = list(&keys, "sections") {
            read_sections(&mut style, &sections, &|name| keys(&format!("known_{name}")));
        }
        if switch(&keys, "force_alphabetical_sort_within_sections") == Some(true) {
            style.order_by_type = false;
        }
        if switch(&keys, "force_alphabetical_sort") == Some(true) {
            (style.no_sections, style.from_first, style.lines_between_types) = (true, true, 1);
            style.order_by_type = false;
        }
        Self::new(style, file, Sorter::Isort)
    }

    /// `table` is `[lint.isort]`. It is laid over that of the file which this one `extends`.
    pub fn of_ruff(file: &Document, table: &DeTable, extends: Option<&Self>) -> Self {
        let mut style = extends.map(|outer| ImportStyle::clone(&outer.style)).unwrap_or_default();
        let keys = |key: &str| toml_text(table, &[&key.replace('_', "-")]);
        read_shared_keys(&mut style, &keys);
        let sections = list(&keys, "section_order").unwrap_or_else(|| style.section_order.clone());
        read_sections(&mut style, &sections, &|name| toml_text(table, &["sections", name]));
        Self::new(style, file, Sorter::Ruff)
    }

    fn new(style: ImportStyle, file: &Document, sorter: Sorter) -> Self {
        let what = match sorter {
            Sorter::Ruff => "ruff's isort settings",
            Sorter::Isort => "isort's settings",
        };
        Self {
            style: Arc::new(ImportStyle { sorter: Some(sorter), ..style }),
            folder: file.folder().to_owned(),
            origin: file.place_of(what),
        }
    }
}

fn read_shared_keys(style: &mut ImportStyle, keys: Keys) {
    for (key, field) in [
        ("force_sort_within_sections", &mut style.force_sort_within_sections),
        ("from_first", &mut style.from_first),
        ("force_single_line", &mut style.force_single_line),
        ("no_sections", &mut style.no_sections),
        ("combine_as_imports", &mut style.combine_as_imports),
        ("order_by_type", &mut style.order_by_type),
        ("case_sensitive", &mut style.case_sensitive),
    ] {
        *field = switch(keys, key).unwrap_or(*field);
    }
    if let Some(count) = blank_lines(keys, "lines_between_types") {
        style.lines_between_types = count;
    }
    style.lines_after_imports =
        blank_lines(keys, "lines_after_imports").or(style.lines_after_imports);
    if let Some(modules) = list(keys, "single_line_exclusions") {
        style.single_line_exclusions = modules;
    }
    if let Some(modules) = list(keys, "force_to_top") {
        style.force_to_top = modules;
    }
    if let Some(sections) = list(keys, "no_lines_before") {
        style.no_lines_before = sections.iter().map(|name| section_name(name)).collect();
    }
    if let Some(name) = keys("default_section") {
        style.default_section = section_name(&name);
    }
    for (key, section) in KNOWN_KEYS {
        add_known(style, keys(key), section);
    }
}

/// `modules_of` gives the modules of a section of the project's own.
fn read_sections(style: &mut ImportStyle, sections: &[String], modules_of: Keys) {
    style.section_order = sections.iter().map(|name| section_name(name)).collect();
    for name in style.section_order.clone() {
        add_known(style, modules_of(&name), &name);
    }
}

fn add_known(style: &mut ImportStyle, modules: Option<String>, section: &str) {
    let modules = modules.as_deref().map(items).unwrap_or_default();
    style.known_modules.extend(modules.into_iter().map(|module| (module, section.to_owned())));
}

/// isort writes `STDLIB` and `DJANGO` where ruff writes `standard-library` and `django`.
fn section_name(name: &str) -> String {
    match name {
        "STDLIB" => section::STANDARD.to_owned(),
        "THIRDPARTY" => section::THIRD_PARTY.to_owned(),
        "FIRSTPARTY" => section::FIRST_PARTY.to_owned(),
        "LOCALFOLDER" => section::LOCAL.to_owned(),
        _ if name.contains(char::is_lowercase) => name.to_owned(),
        _ => name.to_lowercase(),
    }
}

fn switch(keys: Keys, key: &str) -> Option<bool> {
    Some(matches!(keys(key)?.to_lowercase().as_str(), "true" | "yes" | "on" | "1" | "y" | "t"))
}

/// `None` for -1, which leaves the choice to the tool.
fn blank_lines(keys: Keys, key: &str) -> Option<usize> {
    keys(key)?.parse::<u8>().ok().map(usize::from)
}

fn list(keys: Keys, key: &str) -> Option<Vec<String>> {
    keys(key).as_deref().map(items)
}

fn items(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c == ',' || c.is_whitespace());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn toml_text(table: &DeTable, keys: &[&str]) -> Option<String> {
    let value = lookup(table, keys)?;
    Some(match value.get_ref() {
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Integer(_) => as_number(value)?.to_string(),
        _ => strings(value).join(","),
    })
}
