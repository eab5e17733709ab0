//! Which findings an open file has, and how they are put.

use serde_json::json;

use super::editor::{Editor, SAFE_SEVERITY, UNSAFE_SEVERITY, uri_of};
use super::{FETCH, LIMITS, PATCH};
use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE};

#[test]
fn a_finding_has_its_rule_its_doubts_and_a_severity() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", &format!("{SAFE}{UNSAFE}"));
    let at = |line, start, end| json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}});
    let message = "use an f-string instead of `%` formatting";
    let doubtful = format!("{message} (unsafe: `y` may be a tuple) [not-a-tuple]");
    assert_eq!(
        editor.diagnostics("a.py"),
        [
            json!({"range": at(0, 4, 15), "severity": 2, "code": "percent-format", "source": "pathfix", "message": message}),
            json!({"range": at(1, 4, 12), "severity": 3, "code": "percent-format", "source": "pathfix", "message": doubtful}),
        ]
    );
    editor.close("a.py");
    assert!(editor.diagnostics("a.py").is_empty());
}

#[test]
fn settings_exclusions_comments_and_flags_all_count() {
    let settings =
        "exclude = ['old']\nsafe-only = true\nper-file-ignores = {'quiet.py' = ['ALL']}\n";
    let project = Project::with(&[("pathfix.toml", settings), (".gitignore", "made.py\n")]);
    let initialize = json!({"rootUri": uri_of(&project.root)});
    let mut editor = Editor::with(&project, "--extend-select format-call", initialize);
    for name in ["old/a.py", "quiet.py", "made.py", ".venv/lib/a.py"] {
        editor.open(name, SAFE);
        assert!(editor.diagnostics(name).is_empty(), "{name}");
        assert_eq!(editor.fix_all(name), SAFE);
    }
    editor.open("a.py", &format!("{UNSAFE}'%r' % (b,)  # noqa: UP031\n'{{!r}}'.format(c)\n"));
    assert_eq!(editor.marked("a.py"), ["'{!r}'.format(c)"]);
}

#[test]
fn a_baseline_hides_what_it_records_wherever_that_moves() {
    let old = "z = '%s' % old\n";
    let project = Project::with(&[("a.py", old), ("pathfix.toml", "baseline = 'known.json'\n")]);
    project.run("--write-baseline known.json").exits(0);
    let mut editor = Editor::new(&project);
    editor.open("a.py", &format!("{SAFE}\n\n{old}"));
    assert_eq!(editor.severities("a.py"), [SAFE_SEVERITY]);
    assert!(editor.quick_fixes("a.py", "z =").is_empty());

    project.write("a.py", "");
    project.run("--write-baseline known.json").exits(0);
    editor.wait_for_severities("a.py", &[SAFE_SEVERITY, UNSAFE_SEVERITY]);
}

#[test]
fn positions_hold_in_either_encoding_and_for_a_file_as_people_save_it() {
    let site = "\"é😀 %r\" % (y,)";
    let lines = format!("ü = '😀'; x = {site}\nz = 1\n");
    let texts = [
        lines.clone(),
        format!("#\n{lines}").replace('\n', "\r\n"),
        format!("\u{feff}{lines}"),
        lines.replace("\nz = 1\n", ""),
    ];
    for encoding in ["utf-8", "utf-16"] {
        let project = Project::new();
        let mut editor = Editor::counting_in(encoding, &project);
        for text in &texts {
            editor.open("ä b.py", text);
            assert_eq!(editor.marked("ä b.py"), [site]);
            assert_eq!(editor.fix_all("ä b.py"), project.pipe("--fix -", text).out);
        }
    }
}

#[test]
fn a_coding_line_does_not_decode_the_buffer_again() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", "# coding: latin-1\né = 'é'; x = 'é %r' % (é,)\n");
    assert_eq!(editor.marked("a.py"), ["'é %r' % (é,)"]);
    assert_eq!(editor.fix_all("a.py"), "# coding: latin-1\né = 'é'; x = f'é {é!r}'\n");
}

#[test]
fn each_workspace_folder_is_a_project_with_its_own_settings() {
    let first = Project::with(&[("limits.py", LIMITS), ("pathfix.toml", "show-skipped = true\n")]);
    let second = Project::with(&[("limits.py", LIMITS), ("pathfix.toml", "safe-only = true\n")]);
    let folder = |project: &Project| json!({"uri": uri_of(&project.root), "name": "project"});
    let folders = json!({"workspaceFolders": [folder(&first), folder(&second)]});
    let mut editor = Editor::with(&first, "", folders);
    let other = uri_of(&second.path("fetch.py"));
    editor.open("fetch.py", FETCH);
    editor.open(&other, &format!("{FETCH}{UNSAFE}"));
    editor.open("test_fetch.py", PATCH);
    assert_eq!(editor.severities("fetch.py"), [UNSAFE_SEVERITY]);
    assert_eq!(editor.severities(&other), [SAFE_SEVERITY]);
}

#[test]
fn without_a_repository_the_workspace_folder_is_the_project() {
    let files = [
        ("app/fetch.py", FETCH),
        ("app/limits.py", LIMITS),
        ("patch.py", "from app import limits\nlimits.RETRIES = ()\n"),
    ];
    let project = Project::with(&files);
    std::fs::remove_dir(project.path(".git")).unwrap();
    let elsewhere = Project::new();
    let mut editor = Editor::with(&elsewhere, "", json!({"rootUri": null}));
    let uri = uri_of(&project.path("app/fetch.py"));
    editor.open(&uri, FETCH);
    assert_eq!(editor.severities(&uri), [SAFE_SEVERITY]);

    let folders = json!([{"uri": uri_of(&project.root), "name": "project"}]);
    for (added, removed, severity) in
        [(&folders, &json!([]), UNSAFE_SEVERITY), (&json!([]), &folders, SAFE_SEVERITY)]
    {
        let event = json!({"event": {"added": added, "removed": removed}});
        editor.notify("workspace/didChangeWorkspaceFolders", event);
        assert_eq!(editor.severities(&uri), [severity]);
    }
}

#[test]
fn a_buffer_without_a_name_sees_the_project_and_is_no_part_of_it() {
    let project = Project::with(&[("limits.py", LIMITS)]);
    let mut editor = Editor::new(&project);
    editor.open("untitled:Untitled-1", FETCH);
    editor.open("file://", &format!("{PATCH}{SAFE}"));
    editor.open("fetch.py", FETCH);
    assert_eq!(editor.severities("untitled:Untitled-1"), [SAFE_SEVERITY]);
    assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
    assert_eq!(editor.fix_all("file://"), format!("{PATCH}{SAFE_FIXED}"));
}

#[test]
fn notebooks_old_revisions_and_other_files_are_left_alone() {
    let project = Project::with(&[("rules.bzl", SAFE)]);
    let mut editor = Editor::new(&project);
    for name in ["vscode-notebook-cell:/a.ipynb#1", "a.ipynb", "git:/a.py?HEAD", "rules.bzl"] {
        editor.open(name, SAFE);
        editor.set_text(name, SAFE);
        assert!(editor.diagnostics(name).is_empty(), "{name}");
        assert_eq!(editor.fix_all(name), SAFE);
    }
    assert!(editor.shown.is_empty());
}

#[test]
fn hovering_shows_the_page_of_the_rule_or_the_doubt() {
    let project = Project::new();
    let page = |name: &str| project.run(&format!("--explain {name}")).out;
    let mut editor = Editor::new(&project);
    let comment = "pass  # pathfix: ignore[parent-chain, nested-dirname]\n";
    editor.open("a.py", &format!("{SAFE}b = '%s' % value\n{comment}"));
    assert_eq!(editor.hover("a.py", "x ="), None);
    assert_eq!(editor.hover("a.py", "%r"), Some(page("percent-format")));
    assert_eq!(
        editor.hover("a.py", "%s"),
        Some(page("percent-format") + "\n" + &page("not-a-tuple"))
    );
    assert!(editor.hover("a.py", "value").unwrap().starts_with(&page("not-a-tuple")));
    assert_eq!(editor.hover("a.py", "dirname"), Some(page("nested-dirname")));
    assert_eq!(editor.hover("a.py", "ignore"), None);
}
