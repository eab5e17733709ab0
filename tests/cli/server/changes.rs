//! What changes the verdicts of a file that is not being edited.

use serde_json::json;

use super::editor::{Editor, SAFE_SEVERITY, UNSAFE_SEVERITY, uri_of};
use super::{FETCH, LIMITS, PATCH};
use crate::support::{Project, finish};

/// With `fetch.py` open, and its site safe.
fn editor_in(project: &Project) -> Editor {
    let mut editor = Editor::new(project);
    editor.open("fetch.py", FETCH);
    assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
    editor.settle();
    editor
}

#[test]
fn an_unsaved_edit_of_another_file_counts_until_that_is_closed() {
    let project = Project::with(&[("limits.py", LIMITS), ("test_fetch.py", "")]);
    let mut editor = editor_in(&project);
    for (name, text) in [
        ("limits.py", "RETRIES = other()\n"),
        ("test_fetch.py", PATCH),
        ("new/never_saved.py", PATCH),
    ] {
        editor.open(name, if name == "limits.py" { LIMITS } else { "" });
        assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
        editor.set_text(name, text);
        assert_eq!(editor.severities("fetch.py"), [UNSAFE_SEVERITY], "{name}");
        editor.close(name);
        assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
    }
}

#[test]
fn a_module_that_was_never_saved_can_be_imported() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("fetch.py", FETCH);
    assert_eq!(editor.severities("fetch.py"), [UNSAFE_SEVERITY]);
    editor.open("limits.py", LIMITS);
    assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
}

#[test]
fn an_open_file_is_searched_if_it_is_excluded_and_not_if_it_is_ignored() {
    let project = Project::with(&[
        ("limits.py", LIMITS),
        ("pathfix.toml", "exclude = ['old']\n"),
        ("old/saved.py", ""),
        ("submodule/.git/HEAD", ""),
        (".venv/library.py", PATCH),
    ]);
    let mut editor = editor_in(&project);
    editor.open(".venv/library.py", PATCH);
    assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
    for name in ["old/saved.py", "old/new.py", "submodule/new.py"] {
        editor.open(name, PATCH);
        assert_eq!(editor.severities("fetch.py"), [UNSAFE_SEVERITY], "{name}");
        editor.close(name);
    }
}

#[test]
#[cfg(unix)]
fn an_edit_counts_under_each_name_of_its_file() {
    let project = Project::with(&[("real.py", LIMITS)]);
    crate::support::symlink("real.py", project.path("limits.py"));
    let mut editor = editor_in(&project);
    editor.open("real.py", LIMITS);
    editor.open("limits.py", LIMITS);
    for name in ["real.py", "limits.py"] {
        editor.set_text(name, "RETRIES = other()\n");
        assert_eq!(editor.severities("fetch.py"), [UNSAFE_SEVERITY]);
        editor.set_text(name, LIMITS);
        assert_eq!(editor.severities("fetch.py"), [SAFE_SEVERITY]);
    }
}

#[test]
#[cfg(unix)]
fn a_project_may_be_reached_through_a_symlink_from_no_workspace() {
    let (project, elsewhere) = (Project::with(&[("limits.py", LIMITS)]), Project::new());
    let link = project.root.with_file_name("link");
    crate::support::symlink(&project.root, &link);
    let mut editor = Editor::new(&elsewhere);
    let fetch = uri_of(&link.join("fetch.py"));
    editor.open(&fetch, FETCH);
    assert_eq!(editor.severities(&fetch), [SAFE_SEVERITY]);
    editor.open(&uri_of(&link.join("never_saved.py")), PATCH);
    assert_eq!(editor.severities(&fetch), [UNSAFE_SEVERITY]);
}

#[test]
fn changes_on_disk_are_noticed_without_a_word_from_the_editor() {
    let project = Project::with(&[("limits.py", LIMITS), ("tests/data/notes.txt", "")]);
    let mut editor = editor_in(&project);
    // The second is in a new folder, and the third in one that has been removed and made again.
    for name in ["tests/data/test_a.py", "more/deep/test_b.py", "tests/data/test_c.py"] {
        project.write(name, PATCH);
        editor.wait_for_severities("fetch.py", &[UNSAFE_SEVERITY]);
        // Windows keeps a folder that is being listed.
        editor.settle();
        std::fs::remove_dir_all(project.path(name).parent().unwrap()).unwrap();
        editor.wait_for_severities("fetch.py", &[SAFE_SEVERITY]);
    }
    project.write("pyproject.toml", "[tool.pathfix]\nignore = ['percent-format']\n");
    editor.wait_for_severities("fetch.py", &[]);
}

fn git(project: &Project, arguments: &str) {
    let identity = ["-c", "user.name=pathfix", "-c", "user.email=pathfix@example.invalid"];
    finish(project.program("git").args(identity).args(arguments.split(' ')), b"").exits(0);
}

#[test]
fn a_switch_of_branch_is_noticed() {
    let project = Project::with(&[("limits.py", LIMITS)]);
    for command in ["init -q -b first", "add -A", "commit -qm first", "switch -qc second"] {
        git(&project, command);
    }
    let mut editor = editor_in(&project);
    project.write("tests/test_fetch.py", PATCH);
    for command in ["add -A", "commit -qm second"] {
        git(&project, command);
    }
    editor.wait_for_severities("fetch.py", &[UNSAFE_SEVERITY]);
    for (branch, severity) in [("first", SAFE_SEVERITY), ("second", UNSAFE_SEVERITY)] {
        editor.settle();
        git(&project, &format!("switch -q {branch}"));
        editor.wait_for_severities("fetch.py", &[severity]);
    }
}

#[test]
fn saving_asks_git_again_which_files_it_tracks() {
    let files = [("limits.py", LIMITS), (".gitignore", "made\n"), ("made/test_fetch.py", PATCH)];
    let project = Project::with(&files);
    git(&project, "init -q");
    git(&project, "add -A");
    let mut editor = editor_in(&project);
    git(&project, "add -f made");
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri("fetch.py")}}));
    assert_eq!(editor.severities("fetch.py"), [UNSAFE_SEVERITY]);
}

#[test]
fn an_editor_that_can_watch_the_disk_is_asked_to_and_believed() {
    // A folder that the server does not watch, since it is no part of the project.
    let project = Project::with(&[("ruff.toml", "extend = '../shared.toml'\n")]);
    let shared = project.root.with_file_name("shared.toml");
    std::fs::write(&shared, "target-version = 'py37'\n").unwrap();
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let initialize = json!({"rootUri": uri_of(&project.root), "capabilities": watching});
    let mut editor = Editor::with(&project, "", initialize);
    editor.open("a.py", "def _f(__x): ...\n");
    assert!(editor.diagnostics("a.py").is_empty());
    assert_eq!(editor.asked, ["client/registerCapability"]);
    editor.settle();

    std::fs::write(&shared, "target-version = 'py38'\n").unwrap();
    let changes = json!({"changes": [{"uri": uri_of(&shared), "type": 2}]});
    editor.notify("workspace/didChangeWatchedFiles", changes);
    assert_eq!(editor.diagnostics("a.py").len(), 1);
}
