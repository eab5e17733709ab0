//! The Pythons that a package supports, as its pyproject.toml, setup.cfg and setup.py say.

use toml::de::DeTable;

use super::{Declaration, Floor, minor_version, requirement, setup_py};
use crate::config::document::{Document, lookup, strings};
use crate::config::ini;

const CLASSIFIER: &str = "Programming Language :: Python :: ";

const PYPROJECT_KEYS: [(&[&str], &str); 3] = [
    (&["project", "requires-python"], "requires-python"),
    (&["tool", "poetry", "dependencies", "python"], "Poetry's python"),
    (&["tool", "flit", "metadata", "requires-python"], "requires-python"),
];

/// The last two are pbr's.
const SETUP_CFG_KEYS: [(&str, &str); 3] = [
    ("options", "python_requires"),
    ("metadata", "python_requires"),
    ("metadata", "requires_python"),
];

/// What the files of one folder declare.
#[derive(Clone, Default)]
pub struct Packaging {
    pub required: Option<Declaration>,
    /// The oldest Python among the trove classifiers.
    pub classified: Option<Declaration>,
}

impl Packaging {
    pub fn read_pyproject(&mut self, file: &Document, table: &DeTable) {
        for (keys, label) in PYPROJECT_KEYS {
            let Some(value) = lookup(table, keys) else { continue };
            // Poetry also allows `python = { version = "^3.8" }`.
            let inner = value.get_ref().as_table().and_then(|table| table.get("version"));
            let text = inner.unwrap_or(value).get_ref().as_str();
            self.require(text.map_or(Floor::Unknown, requirement::floor), label, file);
        }
        let dynamic = lookup(table, &["project", "dynamic"]).map(strings).unwrap_or_default();
        if dynamic.contains(&"requires-python") {
            self.require(Floor::Unknown, "the dynamic requires-python", file);
        }
        self.read_classifiers(file);
    }

    /// For a pyproject.toml that is not valid TOML, such as a template.
    pub fn read_broken_pyproject(&mut self, file: &Document) {
        if ["requires-python", "poetry", "target-version"].iter().any(|key| file.mentions(key)) {
            self.require(Floor::Unknown, "the invalid TOML", file);
        }
    }

    /// For a file that cannot be opened.
    pub fn note_unreadable(&mut self, shown: &str) {
        let declaration = Declaration { floor: Floor::Unknown, origin: shown.to_owned() };
        keep_oldest(&mut self.required, declaration);
    }

    pub fn read_setup_cfg(&mut self, file: &Document) {
        for (section, key) in SETUP_CFG_KEYS {
            if let Some(value) = ini::value(&file.text, section, key) {
                self.require(requirement::floor(value.trim_matches(['"', '\''])), key, file);
            }
        }
        self.read_classifiers(file);
    }

    pub fn read_setup_py(&mut self, file: &Document) {
        if let Some(floor) = setup_py::python_requires(&file.text) {
            self.require(floor, "python_requires", file);
        }
        self.read_classifiers(file);
    }

    fn require(&mut self, floor: Floor, key: &str, file: &Document) {
        keep_oldest(&mut self.required, Declaration { floor, origin: file.place_of(key) });
    }

    fn read_classifiers(&mut self, file: &Document) {
        if !file.text.contains(CLASSIFIER) {
            return;
        }
        let lines = file.text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let classifiers = lines.flat_map(|line| line.split(CLASSIFIER).skip(1));
        if let Some(floor) = classifiers.filter_map(classifier_floor).min() {
            let origin = file.place_of("a classifier");
            keep_oldest(&mut self.classified, Declaration { floor, origin });
        }
    }
}

fn keep_oldest(kept: &mut Option<Declaration>, new: Declaration) {
    *kept = Declaration::oldest(kept.take().into_iter().chain([new]));
}

/// `rest` follows the words that all of these classifiers share.
fn classifier_floor(rest: &str) -> Option<Floor> {
    if rest.starts_with('2') {
        return Some(Floor::BOTH_PYTHONS);
    }
    let version = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    minor_version(version).map(Floor::at)
}
