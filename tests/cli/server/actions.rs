//! The changes that the server offers.

use serde_json::{Value, json};

use super::editor::{Editor, SAFE_SEVERITY};
use super::{FETCH, LIMITS, PATCH};
use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE, UNSAFE_FIXED, blocks, repository_file};

const CLIMB: &str =
    "import os\n\nTOP = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))\n";

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

#[test]
fn a_fix_comes_with_its_imports_and_leaves_the_other_sites_and_the_disk() {
    let text = format!("{CLIMB}{SAFE}");
    let project = Project::with(&[("a.py", &text)]);
    let mut editor = Editor::new(&project);
    editor.open("a.py", &text);
    editor.set_text("a.py", &text);
    let actions = editor.quick_fixes("a.py", "os.path");
    assert_eq!(
        titles(&actions),
        [
            "pathfix: use `Path` instead of nested `dirname` calls",
            "pathfix: ignore nested-dirname on this line"
        ]
    );
    assert_eq!(actions[0]["isPreferred"], true);
    assert_eq!(actions[0]["diagnostics"][0], editor.diagnostics("a.py")[0]);
    let fixed = "from pathlib import Path\n\nTOP = str(Path(__file__).resolve().parents[1])\n";
    assert_eq!(editor.after("a.py", &actions[0]), format!("{fixed}{SAFE}"));
    assert_eq!(editor.fix_all("a.py"), format!("{fixed}{SAFE_FIXED}"));
    assert_eq!(project.read("a.py"), text);
}

#[test]
fn an_unsafe_fix_says_what_it_assumes_and_is_not_made_on_saving() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", UNSAFE);
    let fix = &editor.quick_fixes("a.py", "z =")[0];
    let title = fix["title"].as_str().unwrap();
    assert!(title.ends_with("(unsafe: assumes not-a-tuple, though `y` may be a tuple)"), "{title}");
    assert_eq!(fix["isPreferred"], false);
    assert_eq!(editor.after("a.py", fix), UNSAFE_FIXED);
    assert_eq!(editor.fix_all("a.py"), UNSAFE);

    project.write("pathfix.toml", "assume = ['not-a-tuple']\n");
    assert_eq!(editor.fix_all("a.py"), UNSAFE_FIXED);
}

#[test]
fn ignoring_a_finding_silences_it() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    for (text, ignored) in [
        (
            "a = '%s' % b, '%s' % c\r\n",
            "a = '%s' % b, '%s' % c  # pathfix: ignore[percent-format]\r\n",
        ),
        ("a = '%s' % b  # why\n", "a = '%s' % b  # why  # pathfix: ignore[percent-format]\n"),
        ("a = '''%s\n''' % b\n", "a = '''%s\n''' % b  # pathfix: ignore[percent-format]\n"),
    ] {
        editor.open("a.py", text);
        let mut actions = editor.quick_fixes("a.py", "a =");
        actions.retain(|action| action["title"] == "pathfix: ignore percent-format on this line");
        assert_eq!(actions.len(), 1);
        assert_eq!(editor.after("a.py", &actions[0]), ignored);
        editor.set_text("a.py", ignored);
        assert!(editor.diagnostics("a.py").is_empty());
    }
}

#[test]
fn only_the_kinds_that_are_asked_for_and_the_findings_at_the_cursor_are_offered() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", "pass\nboth = '%r' % (a,), '%r' % (b,)\n");
    let mut kinds = |code: &str, context: Value| {
        let actions = editor.actions("a.py", code, context);
        Vec::from_iter(actions.iter().map(|it| it["kind"].as_str().unwrap().to_owned())).join(" ")
    };
    assert_eq!(kinds("(b,)", json!({})), "quickfix quickfix source.fixAll.pathfix");
    assert_eq!(kinds("both", json!({"only": ["quickfix"]})), "quickfix quickfix quickfix");
    assert_eq!(kinds("pass", json!({})), "source.fixAll.pathfix");
    assert_eq!(kinds("pass", json!({"triggerKind": 2})), "");
    assert_eq!(kinds("(b,)", json!({"only": ["source"]})), "source.fixAll.pathfix");
    assert_eq!(kinds("(b,)", json!({"only": ["source.fixAll.ruff", "source.fix"]})), "");
}

#[test]
fn an_action_sees_a_change_on_disk_that_no_event_has_told_of() {
    // A second name for a file, in a folder that nothing watches.
    let project = Project::with(&[("limits.py", LIMITS), ("test_fetch.py", "")]);
    let unwatched = project.root.with_file_name("link.py");
    std::fs::hard_link(project.path("test_fetch.py"), &unwatched).unwrap();
    let mut editor = Editor::new(&project);
    editor.open("fetch.py", FETCH);
    assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
    assert_ne!(editor.fix_all("fetch.py"), FETCH);

    std::fs::write(unwatched, PATCH).unwrap();
    assert_eq!(editor.fix_all("fetch.py"), FETCH);
}

#[test]
fn fixing_on_save_makes_just_what_the_command_would() {
    let project = Project::with(&[("pathfix.toml", "select = ['ALL']\nunsafe-fixes = true\n")]);
    let mut editor = Editor::new(&project);
    let layouts = blocks("testdata/layout.txt");
    let mut texts: Vec<_> =
        layouts.iter().filter_map(|(_, it)| it.split("----\n").next()).collect();
    let readme = repository_file("README.md");
    texts
        .extend(readme.split("```python before\n").skip(1).filter_map(|it| it.split("```").next()));
    let mut changed = 0;
    for text in texts.iter().flat_map(|text| [text.to_string(), text.replace('\n', "\r\n")]) {
        editor.open("a.py", &text);
        let expected = project.pipe("--fix --stdin-filename a.py -", &text).out;
        assert_eq!(editor.fix_all("a.py"), expected);
        changed += usize::from(expected != text);
    }
    assert!(changed > texts.len());
}
