//! The machine formats. scripts/integration.py checks SARIF against its schema.

use serde_json::{Value, json};

use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE, finish};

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

#[test]
fn ci_paths_start_from_the_repository() {
    let project = Project::with(&[("backend/a.py", SAFE)]);
    let in_backend = |format: &str, checkout: &str| {
        let mut command = project.command(&format!("--output-format {format}"));
        command.current_dir(project.path("backend")).env("CI_PROJECT_DIR", project.path(checkout));
        finish(&mut command, b"")
    };
    let check = |checkout: &str| {
        in_backend("github", checkout).prints("file=backend/a.py,");
        in_backend("gitlab", checkout).prints("\"path\":\"backend/a.py\"");
        in_backend("sarif", checkout).prints("\"uri\":\"backend/a.py\"");
        in_backend("json", checkout).prints("\"path\":\"a.py\"");
    };
    check("backend");
    // In a submodule, and then in a checkout with no history, only the service knows the root.
    project.write("backend/.git", "gitdir: ../.git/modules/backend\n");
    check(".");
    std::fs::remove_file(project.path("backend/.git")).unwrap();
    std::fs::remove_dir(project.path(".git")).unwrap();
    check(".");
}

#[test]
fn statistics_leave_a_services_format_intact() {
    let project = Project::with(&[("a.py", SAFE)]);
    for format in ["github", "gitlab", "sarif", "lintrunner"] {
        let plain = project.run(&format!("--output-format {format}"));
        let run = project.run(&format!("--output-format {format} --statistics"));
        assert_eq!(run.says("1  percent-format  safe").out, plain.out);
    }
}

const CLIMB: &str = "ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))\n";

/// The ASCII `text` after one finding's JSON edits.
fn after_edits(text: &str, finding: &Value) -> String {
    let offset = |line: &Value, column: &Value| {
        let above = text.split_inclusive('\n').take(line.as_u64().unwrap() as usize - 1);
        above.map(str::len).sum::<usize>() + column.as_u64().unwrap() as usize - 1
    };
    let mut result = text.to_owned();
    for edit in finding["edits"].as_array().unwrap().iter().rev() {
        let start = offset(&edit["line"], &edit["column"]);
        let end = offset(&edit["end_line"], &edit["end_column"]);
        result.replace_range(start..end, edit["text"].as_str().unwrap());
    }
    result
}

#[test]
fn a_findings_edits_drop_the_import_that_it_alone_leaves_unused() {
    let source = format!("import os\nimport sys\n\n{CLIMB}");
    let project = Project::with(&[("a.py", &source)]);
    let edited = after_edits(&source, &project.run("--output-format json").json()[0]);
    assert!(!edited.contains("import os"), "{edited}");
    let sarif = project.run("--output-format sarif").json();
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    let first_line = json!({"startLine": 1, "startColumn": 1, "endLine": 2, "endColumn": 1});
    assert_eq!(change["replacements"][0]["deletedRegion"], first_line);
    project.run("--fix").exits(0);
    assert_eq!(project.read("a.py"), edited);
}

#[test]
fn a_findings_edits_keep_an_import_that_other_code_uses() {
    for other in
        [CLIMB, "print(os.sep)\n", "def f():\n    return os.path.dirname(os.path.dirname(p))\n"]
    {
        let source = format!("import os\n\n{CLIMB}{other}");
        let findings = Project::with(&[("a.py", &source)]).run("--output-format json").json();
        for finding in findings.as_array().unwrap() {
            assert!(
                after_edits(&source, finding).starts_with("import os\nfrom pathlib import Path\n")
            );
        }
    }
}

#[test]
fn a_preview_shows_what_fix_would_write_there() {
    let source = "def f(xs):\n    out = []\n    for v in xs:\n        out.append('%r' % (v,))\n    print(out)\n";
    let project = Project::with(&[("a.py", source)]);
    let result = "    out = [f'{v!r}' for v in xs]\n";
    let shown = project.run("").out;
    assert_eq!(shown.matches(&format!("+ {result}")).count(), 2, "{shown}");
    project.run("--fix").exits(0);
    assert!(project.read("a.py").contains(result));
}

#[test]
fn a_preview_shows_the_other_fixes_on_its_line() {
    let shown = Project::with(&[("a.py", "f('import %r' % (a,), '%r' % (b,))\n")]).run("").out;
    assert_eq!(shown.matches("+ f(f'import {a!r}', f'{b!r}')\n").count(), 2, "{shown}");
}

#[test]
fn each_function_may_free_its_own_import() {
    let function = format!("def f():\n    import os\n    {CLIMB}    return ROOT\n");
    let source = format!("from pathlib import Path\n{function}{function}");
    let findings = Project::with(&[("a.py", &source)]).run("--output-format json").json();
    for index in 0..2 {
        assert_eq!(after_edits(&source, &findings[index]).matches("import os").count(), 1);
    }
}

#[test]
fn sarif_escapes_its_messages_and_has_what_github_requires() {
    let project = Project::with(&[("a.py", "x = '%r' % table[k]({0})\n")]);
    let sarif = project.run("--output-format sarif").json();
    let result = &sarif["runs"][0]["results"][0];
    let message = result["message"]["text"].as_str().unwrap();
    assert!(message.contains("`table\\[k\\]({{0}})`"), "{message}");
    assert!(result["partialFingerprints"]["pathfix/v1"].is_string());
    for rule in sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        for key in ["shortDescription", "fullDescription", "help"] {
            assert!(rule[key]["text"].as_str().is_some_and(|text| !text.is_empty()), "{rule}");
        }
    }
}

#[test]
#[cfg(unix)]
fn no_line_starts_with_a_file_name_that_a_ci_service_would_obey() {
    let names =
        ["::error::a.py", " ::stop-commands::b.py", "##vso[task.complete]c.py", "##[group]/d.py"];
    let project = Project::with(&names.map(|name| (name, SAFE)));
    assert!(project.pipe("-", SAFE).out.starts_with("-:1:5"));
    for flags in ["", "--output-format concise", "--review"] {
        let run = project.pipe(flags, "n\n".repeat(names.len()));
        for name in names {
            assert!(
                run.out.lines().any(|line| line.starts_with(&format!("./{name}:"))),
                "{}",
                run.out
            );
        }
    }
}
