//! The start and the end of a session, and what goes wrong in between.

use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::editor::{Editor, SAFE_SEVERITY, uri_of};
use crate::support::{Project, SAFE};

#[test]
fn the_exit_status_says_whether_the_editor_asked_for_a_shutdown() {
    let project = Project::new();
    let mut editor = Editor::before_handshake(&project, "");
    let early = editor.request("textDocument/hover", json!({})).unwrap_err();
    assert_eq!(early.code, ErrorCode::ServerNotInitialized as i32);
    editor.request("initialize", json!({})).unwrap();
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    let late = editor.request("textDocument/hover", json!({})).unwrap_err();
    assert_eq!(late.code, ErrorCode::InvalidRequest as i32);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.leave(), 0);

    assert_eq!(Editor::new(&project).leave(), 1);
    project.run("--server a.py").exits(2).says("cannot be used with");
    project.run("--server --fix").exits(2).says("cannot be used with");
}

#[test]
fn broken_settings_give_one_message_until_they_are_mended() {
    for (settings, cause) in [
        ("line-length = 'long'\n", "pathfix.toml:1:15"),
        ("select = [\n", "pathfix.toml:1:"),
        ("baseline = 'lost.json'\n", "lost.json: cannot read the baseline"),
    ] {
        let project = Project::with(&[("pathfix.toml", settings)]);
        let mut editor = Editor::new(&project);
        for name in ["a.py", "b.py"] {
            editor.open(name, "");
            editor.set_text(name, SAFE);
            assert!(editor.diagnostics(name).is_empty());
            assert_eq!(editor.fix_all(name), SAFE);
        }
        assert!(matches!(&editor.shown[..], [only] if only.contains(cause)), "{:?}", editor.shown);

        project.write("pathfix.toml", "");
        editor.wait_for_severities("a.py", &[SAFE_SEVERITY]);
        editor.settle();
        project.write("pathfix.toml", settings);
        editor.wait_for_severities("a.py", &[]);
        assert_eq!(editor.shown.len(), 2);
    }
}

#[test]
fn a_settings_file_that_a_flag_names_can_be_mended_too() {
    let project = Project::with(&[("config/lint.conf", "select = [")]);
    let initialize = json!({"rootUri": uri_of(&project.root)});
    let mut editor = Editor::with(&project, "--config config/lint.conf", initialize);
    editor.open("a.py", SAFE);
    assert!(editor.diagnostics("a.py").is_empty());
    editor.settle();
    project.write("config/lint.conf", "");
    editor.wait_for_severities("a.py", &[SAFE_SEVERITY]);
}

#[test]
fn a_missing_baseline_is_noticed_when_it_comes_with_its_folder() {
    let settings = "baseline = 'ci/lint/known.json'\n";
    let project = Project::with(&[("pathfix.toml", settings), ("ci/notes.txt", "")]);
    let mut editor = Editor::new(&project);
    editor.open("a.py", SAFE);
    assert!(editor.diagnostics("a.py").is_empty());
    editor.settle();
    project.write("ci/lint/known.json", r#"{"version": 1, "findings": []}"#);
    editor.wait_for_severities("a.py", &[SAFE_SEVERITY]);
}

#[test]
fn a_rule_that_never_settles_gives_one_message() {
    let rule = "[[rules]]\nname = 'grow'\npattern = 'f($A)'\nreplace = 'f(g($A))'\n";
    let project = Project::with(&[("pathfix.toml", rule)]);
    let mut editor = Editor::new(&project);
    editor.open("a.py", "f(1)\n");
    editor.sync();
    editor.set_text("a.py", "f(12)\n");
    assert_eq!(editor.fix_all("a.py"), "f(12)\n");
    assert!(
        matches!(&editor.shown[..], [only] if only.contains("never settles")),
        "{:?}",
        editor.shown
    );
}

#[test]
fn each_bad_message_gives_one_message_and_the_server_goes_on() {
    let framed =
        |body: &[u8]| [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
    let project = Project::new();
    let mut editor = Editor::new(&project);
    editor.open("a.py", SAFE);
    for bytes in [
        framed(b"{\"jsonrpc\": "),
        framed(b"[1, 2]"),
        framed(b"\"\xff\""),
        framed(br#"{"method": "textDocument/didChange", "params": {"textDocument": 7}}"#),
        b"Content-Length: many\r\n\r\n{\"method\": \"exit\"}".to_vec(),
        b"Content-Type: text\r\n\r\n{}".to_vec(),
        b"a stray line\n".to_vec(),
    ] {
        editor.send_bytes(&bytes);
        assert_eq!(editor.severities("a.py"), [SAFE_SEVERITY]);
        let shown = std::mem::take(&mut editor.shown);
        assert!(matches!(&shown[..], [only] if only.contains("bad message")), "{shown:?}");
    }
    let wrong = editor.request("textDocument/codeAction", json!({"range": 1})).unwrap_err();
    assert_eq!(wrong.code, ErrorCode::InvalidParams as i32);
    let unknown = editor.request("textDocument/rename", json!({})).unwrap_err();
    assert_eq!(unknown.code, ErrorCode::MethodNotFound as i32);
    editor.notify("$/cancelRequest", json!({"id": 1}));
    editor.close("never-opened.py");
    assert_eq!(editor.severities("a.py"), [SAFE_SEVERITY]);
    assert!(editor.shown.is_empty());
}

#[test]
fn the_warnings_of_the_command_go_to_the_log_once() {
    let project = Project::new();
    let mut editor = Editor::new(&project);
    let misspelt = "pass  # pathfix: ignore[percent-formt]\n";
    editor.open("a.py", misspelt);
    editor.sync();
    editor.set_text("a.py", &format!("{misspelt}{SAFE}"));
    editor.sync();
    assert!(matches!(&editor.logged[..], [only] if only.contains("did you mean `percent-format`")));
    assert!(editor.shown.is_empty());
}
