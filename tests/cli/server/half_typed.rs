//! A buffer that does not parse.

use serde_json::json;

use super::editor::{Editor, SAFE_SEVERITY, UNSAFE_SEVERITY};
use super::{FETCH, LIMITS};
use crate::support::{Project, SAFE};

const PROGRAM: &str = r#"import os

def first(n: int):
    """Has a docstring."""
    top = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    print("%s" % n, top)

def second(rows):
    """So has this."""
    return "%s" % rows
"#;

#[test]
fn the_other_findings_stay_at_each_keystroke() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", PROGRAM);
    let before = (editor.marked("a.py"), editor.severities("a.py"));
    assert_eq!(before.1.len(), 3);
    for typed in [
        "    table = {'é': [len(n), 2]}\n",
        "    if n > 1:\n        pass\n",
        "    \"\"\"One\n    more.\"\"\"\n",
        "    call(n,\n         2)\n",
    ] {
        let start = editor.text("a.py").find("    print").unwrap();
        editor.splice("a.py", start..start, "\n");
        for (offset, key) in typed.char_indices() {
            editor.splice("a.py", start + offset..start + offset, &key.to_string());
            let now = (editor.marked("a.py"), editor.severities("a.py"));
            assert_eq!(now, before, "{}", editor.text("a.py"));
        }
        editor.set_text("a.py", PROGRAM);
    }
    assert!(editor.shown.is_empty());
}

#[test]
fn a_broken_line_still_defines_what_it_did() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", PROGRAM);
    let before = editor.diagnostics("a.py");
    for (sound, broken) in [("import os", "import os, ("), ("(n: int):", "(n: int, m")] {
        editor.set_text("a.py", &PROGRAM.replace(sound, broken));
        assert_eq!(editor.diagnostics("a.py"), before);
    }
}

#[test]
fn a_finding_on_the_broken_line_goes_and_one_typed_elsewhere_comes() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", "print('%r' % (a,))\npass\n");
    editor.set_text("a.py", "print('%r' % (a,), (\npass\n");
    assert!(editor.diagnostics("a.py").is_empty());
    editor.set_text("a.py", "print('%r' % (a,), (\n'%r' % (b,)\npass\n");
    assert_eq!(editor.marked("a.py"), ["'%r' % (b,)"]);
}

#[test]
fn a_file_that_is_opened_with_a_broken_line_has_its_other_findings() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", &format!("{SAFE}def f():\n    g(\n{SAFE}'%s' % % 1\n"));
    assert_eq!(editor.severities("a.py"), [SAFE_SEVERITY; 2]);

    for broken in [
        "if x:\n",
        "def f(b\n    c = 1\n\n    return b\n",
        "class K\n    x = 1\n",
        "x = 1\n  y = 2\n",
        "if a:\nx = 1\n",
        "def f():\n<<<<<<< ours\n    a\n=======\n    b\n>>>>>>> theirs\n",
    ] {
        editor.open("b.py", &format!("{SAFE}{broken}pass\n{SAFE}"));
        assert_eq!(editor.severities("b.py"), [SAFE_SEVERITY; 2], "{broken}");
    }
    editor.open("c.py", &"(\n".repeat(20));
    assert!(editor.diagnostics("c.py").is_empty());
    assert_eq!(editor.logged, ["c.py:20:1: this `(` is never closed"]);
}

#[test]
fn no_action_is_offered_until_the_statement_is_whole() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", SAFE);
    // No rule needs to read the second.
    for half in ["call(", "total = 1 +"] {
        editor.set_text("a.py", &format!("{SAFE}{half}\n"));
        assert_eq!(editor.severities("a.py"), [SAFE_SEVERITY]);
        assert!(editor.actions("a.py", "%r", json!({})).is_empty());
        assert!(editor.hover("a.py", "%r").is_some());
    }
    editor.set_text("a.py", &format!("{SAFE}total = 1 + 2\n"));
    assert_eq!(editor.actions("a.py", "%r", json!({})).len(), 3);
}

#[test]
fn no_other_file_has_a_safe_fix_that_rests_on_a_broken_one() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("limits.py", LIMITS);
    editor.open("fetch.py", FETCH);
    assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
    editor.set_text("limits.py", "RETRIES = (3,\n");
    assert_eq!(editor.severities("fetch.py"), [UNSAFE_SEVERITY]);
    assert_eq!(editor.fix_all("fetch.py"), FETCH);
}

#[test]
fn no_fix_is_safe_for_want_of_a_statement_that_is_half_typed_elsewhere() {
    let project = Project::with(&[("limits.py", LIMITS)]);
    let mut editor = Editor::new(&project);
    editor.open("fetch.py", FETCH);
    for (name, half) in [
        ("test_fetch.py", "import limits\nlimits.RETRIES = (1,) +\n"),
        ("limits.py", "RETRIES = 3\nRETRIES = (1,) if\n"),
    ] {
        editor.open(name, half);
        assert_eq!(editor.fix_all("fetch.py"), FETCH);
        assert_eq!(editor.quick_fixes("fetch.py", "print")[0]["isPreferred"], false);
        editor.close(name);
        assert_ne!(editor.fix_all("fetch.py"), FETCH);
    }
}

#[test]
fn nor_for_want_of_a_class_in_such_a_file() {
    let site = "def show(row):\n    row.refresh()\n    return '%s' % row\n";
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", site);
    assert_ne!(editor.fix_all("a.py"), site);
    editor.open("rows.py", "class Row(tuple):\n    def refresh(self): ...\nprint(\n");
    assert_eq!(editor.fix_all("a.py"), site);
}
