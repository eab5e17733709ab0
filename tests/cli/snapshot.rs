//! A verdict that rests on other files is the same whichever files are checked, on any number of threads.

use serde_json::Value;

use crate::support::Project;

const FILES: &[(&str, &str)] = &[
    ("shop/__init__.py", ""),
    ("shop/colours.py", COLOURS),
    ("shop/even.py", EVEN),
    ("shop/limits.py", LIMITS),
    ("shop/odd.py", ODD),
    ("shop/paint.py", PAINT),
    ("shop/report.py", REPORT),
    ("shop/signatures.py", SIGNATURES),
    ("tests/test_shop.py", TESTS),
];

const LIMITS: &str = r#"
MOST = 5
RETRIES = 3

def label(item) -> str:
    return item.label

def owner(item):
    return item.owner

def describe():
    return ["%s most" % MOST, "%s retries" % RETRIES]
"#;

const REPORT: &str = r#"
from shop import limits
from shop.limits import MOST, label, owner

def lines(item):
    yield "%s" % MOST
    yield "%s" % limits.RETRIES
    yield "%s" % label(item)
    yield "%s" % owner(item)
"#;

const EVEN: &str = r#"
import shop.odd

def steps(n):
    return 0 if n == 0 else shop.odd.steps(n - 1) + 1

def last(n, item):
    return item if n == 0 else shop.odd.last(n - 1, item)

def show(n):
    return ["%s" % shop.odd.steps(n), "%s" % shop.odd.last(n, n)]
"#;

const ODD: &str = r#"
import shop.even

def steps(n):
    return 1 if n == 0 else shop.even.steps(n - 1) + 1

def last(n, item):
    return 0 if n == 0 else shop.even.last(n - 1, item)

def show(n):
    return ["%s" % shop.even.steps(n), "%s" % shop.even.last(n, n)]
"#;

const COLOURS: &str = r#"
import enum

class Colour(str, enum.Enum):
    RED = "red"
"#;

const PAINT: &str = r#"
from shop.colours import Colour

def show():
    return "in %s" % (Colour.RED,)
"#;

const SIGNATURES: &str = r"
def by_position(__item):
    return __item

def by_keyword(__thing):
    return __thing
";

const TESTS: &str = r#"
from unittest import mock

from shop.signatures import by_keyword, by_position

@mock.patch("shop.limits.RETRIES", (1,))
def test_shop():
    assert by_position(1) == by_keyword(__thing=1)
"#;

/// Before Python 3.11, `format()` of a `(str, Enum)` member differs from its `str()`.
const FLAGS: &str = "--target-version py39 --show-skipped --output-format json";

/// The path, safety and new code of every site in the project.
const VERDICTS: &[[&str; 3]] = &[
    // Both modules of the cycle return integers from `steps`, and anything from `last`.
    ["shop/even.py", "safe", r#"f"{shop.odd.steps(n)}""#],
    ["shop/even.py", "unsafe", r#"f"{shop.odd.last(n, n)}""#],
    // The test file patches `RETRIES`, and leaves `MOST` alone.
    ["shop/limits.py", "safe", r#"f"{MOST} most""#],
    ["shop/limits.py", "unsafe", r#"f"{RETRIES} retries""#],
    ["shop/odd.py", "safe", r#"f"{shop.even.steps(n)}""#],
    ["shop/odd.py", "unsafe", r#"f"{shop.even.last(n, n)}""#],
    ["shop/paint.py", "safe", r#"f"in {Colour.RED!s}""#],
    ["shop/report.py", "safe", r#"f"{MOST}""#],
    ["shop/report.py", "unsafe", r#"f"{limits.RETRIES}""#],
    // Only `label` is annotated.
    ["shop/report.py", "safe", r#"f"{label(item)}""#],
    ["shop/report.py", "unsafe", r#"f"{owner(item)}""#],
    // The test file passes `__thing` by keyword.
    ["shop/signatures.py", "safe", "item, /"],
    ["shop/signatures.py", "skipped", ""],
];

fn findings(project: &Project, arguments: &str) -> Vec<Value> {
    let run = project.run(&format!("{FLAGS} --exit-zero {arguments}")).exits(0);
    run.json().as_array().unwrap().clone()
}

fn verdict(finding: &Value) -> [&str; 3] {
    ["path", "safety", "replacement"].map(|key| finding[key].as_str().unwrap_or_default())
}

#[test]
fn a_file_gets_the_same_verdicts_alone_as_with_its_tree() {
    let project = Project::with(FILES);
    let together = findings(&project, ".");
    assert_eq!(together.iter().map(verdict).collect::<Vec<_>>(), VERDICTS);

    let alone: Vec<_> = FILES.iter().flat_map(|(path, _)| findings(&project, path)).collect();
    assert_eq!(alone, together);
}

#[test]
fn the_number_of_threads_changes_no_verdict_and_no_patch() {
    let project = Project::with(FILES);
    for flags in [FLAGS, "--target-version py39 --diff"] {
        let run = |threads: usize| project.run(&format!("{flags} --threads {threads}")).exits(1);
        let serial = run(1).prints("{MOST} most");
        assert_eq!(run(2), serial);
        assert_eq!(run(8), serial);
    }
}

/// Of up to three files the largest goes first, and this one makes the run search for callers.
fn project_that_is_searched() -> Project {
    let largest = format!("{}def area(__side):\n    return __side\n", "# padding\n".repeat(50));
    Project::with(&[("largest.py", &largest)])
}

#[test]
fn a_file_that_a_search_has_read_keeps_its_encoding() {
    for start in [&b"\xef\xbb\xbf# \xc3\xa9"[..], b"# coding: latin-1 \xe9", b"# \xc3\xa9"] {
        let project = project_that_is_searched();
        project.write("a.py", [start, b"\r\nx = '%r' % (y,)\r\n"].concat());
        project.run("--fix --threads 1 --target-version py39").exits(0);
        assert_eq!(project.bytes("a.py"), [start, b"\r\nx = f'{y!r}'\r\n"].concat());
    }
}

#[test]
fn an_error_that_only_a_search_meets_does_not_fail_its_file() {
    let project = project_that_is_searched();
    project.write("caller.py", "area(__side=1 2)\n");
    let run = project.concise("--threads 1 --target-version py39 --show-skipped");
    run.exits(0).prints("a file of the project that could not be read may call it");
}

#[test]
fn a_search_finds_a_word_on_either_side_of_a_page_edge() {
    const PAGE: usize = 4096;
    let project = project_that_is_searched();
    for start in PAGE - "__side".len() - 1..=PAGE + 1 {
        let padding = "#".repeat(start - "\narea(".len());
        project.write("caller.py", format!("{padding}\narea(__side=1)\n"));
        let run = project.concise("--target-version py39 --show-skipped largest.py");
        run.prints("passes `__side` by keyword");
    }
}

#[test]
fn an_error_in_a_class_that_a_site_depends_on_fails_its_file() {
    let project = Project::with(&[("a.py", "class A(1 +): pass\ndef f(x): return '%s' % (x,)\n")]);
    project.concise("").exits(2).says("a.py:1:11");
}

#[test]
fn a_form_feed_does_not_hide_the_end_of_a_statement_that_patches() {
    let files = [("limits.py", "MOST = 5\nprint('%s' % MOST)\n"), ("other.py", "import limits\n")];
    let project = Project::with(&files);
    assert!(!project.concise("limits.py").exits(1).out.contains("unsafe"));
    project.write("other.py", "import limits\ndel limits.MOST\x0c\n(print)()\n");
    project.concise("limits.py").exits(1).prints("unsafe");
}

#[test]
fn other_files_see_standard_input_in_place_of_its_file() {
    let text = |value: &str| {
        format!("import helper\nSIZE = {value}\ndef show():\n    return '%s' % helper.size()\n")
    };
    let helper = "import sizes\ndef size():\n    return sizes.SIZE\n";
    for (on_disk, piped, safety) in [("1", "unknown()", "unsafe"), ("unknown()", "1", "safe")] {
        let project = Project::with(&[("sizes.py", &text(on_disk)), ("helper.py", helper)]);
        let run = project.pipe("--output-format json --stdin-filename sizes.py -", text(piped));
        assert_eq!(run.json()[0]["safety"], safety);
    }
}

#[test]
fn standard_input_is_a_module_even_if_it_has_never_been_saved() {
    let project = Project::with(&[("again.py", "from sizes import SIZE as COPY\n")]);
    let text = "SIZE = 3\ndef show():\n    from again import COPY\n    return '%s' % COPY\n";
    let piped = project.pipe("--output-format json --stdin-filename sizes.py -", text).json();
    project.write("sizes.py", text);
    assert_eq!(piped, project.run("--output-format json").json());
    assert_eq!(piped[0]["safety"], "safe");
}
