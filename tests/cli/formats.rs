//! The machine formats. scripts/integration.py checks SARIF against its schema.

use serde_json::{Value, json};

use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE};

#[test]
fn json_has_the_rule_position_safety_reason_and_replacement() {
    let project = Project::with(&[("a.py", UNSAFE)]);
    let expected = json!([{
        "path": "a.py", "cell": null, "line": 1, "column": 5, "end_line": 1, "end_column": 13,
        "rule": "percent-format", "message": "use an f-string instead of `%` formatting",
        "safety": "unsafe", "reason": "`y` may be a tuple", "evidence": null,
            "doubts": [{"name": "not-a-tuple", "text": "`y` may be a tuple"}], "replacement": "f\"{y!r}\"",
        "edits": [{"cell": null, "line": 1, "column": 5, "end_line": 1, "end_column": 13, "text": "f\"{y!r}\""}],
    }]);
    assert_eq!(project.run("--output-format json").exits(1).json(), expected);
}

#[test]
fn an_empty_report_is_still_a_document() {
    let project = Project::new();
    assert_eq!(project.run("--output-format json").exits(0).json(), json!([]));
    assert_eq!(project.run("--output-format gitlab").json(), json!([]));
    assert_eq!(project.run("--output-format sarif").json()["runs"][0]["results"], json!([]));
}

#[cfg(unix)]
#[test]
fn paths_and_text_are_escaped() {
    let project = Project::with(&[("a,b: 5%\n.py", SAFE)]);
    let annotation = "::error title=pathfix (percent-format),file=a%2Cb%3A 5%25%0A.py,line=1,endLine=1,col=5,endColumn=16::use an f-string instead of `%25` formatting\n";
    assert_eq!(project.run("--output-format github").out, annotation);
    let sarif = project.run("--output-format sarif").json();
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb%3A%205%25%0A.py"
    );
}

#[cfg(unix)]
#[test]
fn control_characters_never_come_out_raw() {
    let project = Project::with(&[
        ("\x1b[2J.py", "x = '\x1b[31m\x07\u{9b}\x7f%r' % y['\x1b']\n"),
        ("\x1b[1m.py", "("),
    ]);
    for format in ["full", "concise", "json", "github", "gitlab", "sarif", "lintrunner"] {
        let run = project.run(&format!("--output-format {format}"));
        assert!(
            !run.out.is_empty()
                && !(run.out + &run.err).contains(|c: char| c.is_control() && c != '\n'),
            "{format}"
        );
    }
}

#[test]
fn gitlab_fingerprints_are_unique_and_survive_a_move() {
    let project = Project::with(&[("a.py", &SAFE.repeat(2))]);
    let fingerprints = || {
        project
            .run("--output-format gitlab")
            .json()
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["fingerprint"].clone())
            .collect::<Vec<_>>()
    };
    let before = fingerprints();
    assert_ne!(before[0], before[1]);
    project.write("a.py", format!("\n\n{}", SAFE.repeat(2)));
    assert_eq!(fingerprints(), before);
}

#[test]
fn lintrunner_gets_one_replacement_for_each_file_and_exit_0() {
    let source = format!("{SAFE}{SAFE}{UNSAFE}");
    let project = Project::with(&[("a.py", &source), ("b.py", "(")]);
    let run = project.run("--output-format lintrunner").exits(0);
    let messages: Vec<Value> =
        run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let keys: Vec<_> = messages[0].as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        [
            "path",
            "line",
            "char",
            "code",
            "severity",
            "name",
            "description",
            "original",
            "replacement"
        ]
    );
    assert_eq!(
        (&messages[0]["original"], &messages[0]["replacement"]),
        (&json!(source), &json!(format!("{SAFE_FIXED}{SAFE_FIXED}{UNSAFE}")))
    );
    let rest: Vec<_> = messages[1..]
        .iter()
        .map(|message| json!([message["severity"], message["line"], message["replacement"]]))
        .collect();
    assert_eq!(rest, [json!(["advice", 3, null]), json!(["error", 1, null])]);
    assert_eq!(project.read("a.py"), source);
}
