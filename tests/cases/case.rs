//! Reads the case files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::{blocks, repository_file};

/// The file that is run. A case's other files lie beside it.
pub const PROGRAM: &str = "case.py";

/// What runs without a `select:` line, so that a new rule does not disturb older cases.
const FIRST_RULES: &str = "pardir-to-dirname,nested-dirname,abspath-to-absolute,\
    absolute-before-parent,parent-chain,percent-format,loop-to-comprehension,loop-to-extend,\
    positional-only";

/// Texts by path.
pub type Files = BTreeMap<String, String>;

/// The cases of one file.
pub struct Suite {
    pub name: String,
    pub rules: String,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub expectation: Expectation,
    /// The minor version of the target, as in Python 3.9.
    pub minor: u32,
    pub files: Files,
    /// `#=>`
    pub in_result: Vec<String>,
    /// `#!>`
    pub in_no_result: Vec<String>,
    /// `#?>`
    pub in_report: Vec<String>,
    /// `#++`
    pub flags: String,
    /// `#~~`
    pub needs_unix: bool,
}

#[derive(PartialEq)]
pub enum Expectation {
    Fix,
    Unsafe,
    Keep,
    Any,
    /// The exact text after `--fix`.
    Layout(String),
}

pub fn testdata() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata")
}

/// The sorted names, without `extension`, of the files in `folder` that have it.
pub fn file_stems(folder: &Path, extension: &str) -> Vec<String> {
    let mut stems = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let name = entry.unwrap().file_name();
        if let Some(stem) = name.to_string_lossy().strip_suffix(extension) {
            stems.push(stem.to_owned());
        }
    }
    stems.sort();
    stems
}

pub fn read_suites() -> Vec<Suite> {
    let mut suites = Vec::new();
    for name in file_stems(&testdata().join("cases"), ".txt") {
        suites.push(read_suite("testdata/cases", name, program_case));
    }
    for name in file_stems(&testdata(), ".txt") {
        if name.starts_with("layout") {
            suites.push(read_suite("testdata", name, layout_case));
        }
    }
    suites
}

fn read_suite(folder: &str, name: String, read_case: fn(&[&str], &str) -> Case) -> Suite {
    let path = format!("{folder}/{name}.txt");
    let text = repository_file(&path);
    let mut preamble = text.lines().take_while(|line| !line.starts_with("#### "));
    let rules = preamble.find_map(|line| line.strip_prefix("select: ")).unwrap_or(FIRST_RULES);

    let mut cases = Vec::new();
    let mut names = BTreeSet::new();
    for (header, body) in blocks(&path) {
        let fields: Vec<_> = header.split('|').map(str::trim).collect();
        let case = read_case(&fields, &body);
        assert!(names.insert(case.name.clone()), "{path} has two cases named {}", case.name);
        cases.push(case);
    }
    Suite { name, rules: rules.trim().to_owned(), cases }
}

/// `#### name | label [| py312]`
fn program_case(fields: &[&str], body: &str) -> Case {
    let expectation = match fields.get(1) {
        Some(&"fix") => Expectation::Fix,
        Some(&"unsafe") => Expectation::Unsafe,
        Some(&"keep") => Expectation::Keep,
        Some(&"any") => Expectation::Any,
        _ => panic!("the case {} needs a label: fix, unsafe, keep or any", fields[0]),
    };
    Case::new(fields[0], expectation, fields.get(2).unwrap_or(&"py39"), body)
}

/// `#### name [| py312]`
fn layout_case(fields: &[&str], body: &str) -> Case {
    let Some((before, after)) = body.split_once("----\n") else {
        panic!("the case {} needs a line `----`", fields[0]);
    };
    let expectation = Expectation::Layout(after.to_owned());
    let case = Case::new(fields[0], expectation, fields.get(1).unwrap_or(&"py311"), before);
    Case { flags: "--line-length 88".to_owned(), ..case }
}

impl Case {
    fn new(name: &str, expectation: Expectation, target: &str, body: &str) -> Self {
        let Some(minor) = target.strip_prefix("py3").and_then(|minor| minor.parse().ok()) else {
            panic!("the case {name} has the target {target}, not one like py312");
        };
        let mut case = Self {
            name: name.to_owned(),
            expectation,
            minor,
            files: Files::from([(PROGRAM.to_owned(), String::new())]),
            in_result: Vec::new(),
            in_no_result: Vec::new(),
            in_report: Vec::new(),
            flags: String::new(),
            needs_unix: false,
        };
        let mut path = PROGRAM;
        for line in body.split_inclusive('\n') {
            match line.trim_end_matches('\n').split_once(' ') {
                Some(("#=>", text)) => case.in_result.push(text.to_owned()),
                Some(("#!>", text)) => case.in_no_result.push(text.to_owned()),
                Some(("#?>", text)) => case.in_report.push(text.to_owned()),
                Some(("#++", flags)) => flags.clone_into(&mut case.flags),
                Some(("#~~", _reason)) => case.needs_unix = true,
                Some(("#---", next)) if !next.contains(' ') => {
                    path = next;
                    case.files.insert(path.to_owned(), String::new());
                }
                _ => case.files.entry(path.to_owned()).or_default().push_str(line),
            }
        }
        case
    }
}
