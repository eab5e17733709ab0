//! `--write-baseline` and `--baseline`.

use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE, finish, repository_file};

fn recorded(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.run("--write-baseline base.json").exits(0).says("Recorded");
    project
}

#[test]
fn entries_survive_moves_reformatting_and_another_working_directory() {
    let project = recorded(&[("src/a.py", "x = 'a %r b %r' % (y, z['k'])\n")]);
    project.write("src/a.py", "\ndef moved():\n    x = (\n        \"a %r \"\n        \"b %r\"\n        % (  # why\n            y,\n            z[\"k\"],\n        )\n    )\n");
    project.run("--baseline base.json").exits(0).says("1 hidden by the baseline");
    finish(project.command("--baseline ../base.json").current_dir(project.path("src")), b"")
        .exits(0);
}

#[test]
fn a_second_copy_is_reported_where_it_is_new() {
    let old = format!("def old():\n    {UNSAFE}");
    let project = recorded(&[("a.py", &old)]);
    project.write("a.py", format!("def new():\n    {UNSAFE}{old}"));
    assert_eq!(project.concise("--baseline base.json").exits(1).prints("a.py:2:").paths().len(), 1);
}

#[test]
fn stale_entries_are_counted_only_where_they_are_known_to_be_stale() {
    let project = recorded(&[("a.py", UNSAFE), ("b.py", UNSAFE), ("c.py", UNSAFE)]);
    project.write("b.py", "");
    assert!(!project.run("--baseline base.json a.py").exits(0).err.contains("no longer"));
    std::fs::remove_file(project.path("c.py")).unwrap();
    project.run("--baseline base.json").exits(0).says("2 baseline entries no longer match");
    project.run("--write-baseline base.json b.py").exits(0).says("Recorded 1 finding");
}

#[test]
fn the_setting_works_and_fix_still_fixes() {
    let project = recorded(&[("a.py", &format!("{SAFE}{UNSAFE}"))]);
    project.write("pathfix.toml", "baseline = 'base.json'\n");
    project.run("--fix").exits(0).says("1 fixed; 1 hidden");
    assert_eq!(project.read("a.py"), format!("{SAFE_FIXED}{UNSAFE}"));
}

/// Files in this format must open in every later release.
#[test]
fn format_1_is_written_and_read() {
    let stored = repository_file("testdata/baseline-1.json");
    let project = recorded(&[("report.py", &repository_file("testdata/sample/report.py"))]);
    assert_eq!(project.read("base.json"), stored);
    project.write("base.json", stored.replace('\n', "\r\n"));
    project.run("--baseline base.json").exits(0).says("5 hidden");
}

#[test]
fn a_damaged_missing_or_newer_file_is_an_error() {
    let project = recorded(&[("a.py", SAFE)]);
    let good = project.read("base.json");
    for damaged in [
        "",
        "{\"version\": 1}",
        &good[..good.len() - 4],
        &format!("<<<<<<< HEAD\n{good}"),
        &good.replace("rule", "rul"),
    ] {
        project.write("base.json", damaged);
        project
            .run("--fix --baseline base.json")
            .exits(2)
            .says("base.json: the baseline is damaged");
    }
    project.write("base.json", "{\"version\": 2, \"other\": []}");
    project.run("--baseline base.json").exits(2).says("upgrade pathfix");
    project.run("--write-baseline base.json").exits(2).says("upgrade pathfix");
    project.run("--baseline gone.json").exits(2).says("gone.json: cannot read the baseline");
    assert_eq!(project.read("a.py"), SAFE);
}

#[test]
fn writing_spares_other_files_and_the_entries_of_rules_that_did_not_run() {
    let project = recorded(&[("a.py", SAFE), ("notes.txt", "keep me")]);
    project
        .run("--write-baseline base.json --select parent-chain")
        .exits(0)
        .says("Recorded 1 finding");
    project.run("--write-baseline base.json --exclude a.py").exits(0).says("Recorded 0 findings");
    project.run("--write-baseline notes.txt").exits(2).says("not a baseline");
    project.run("--write-baseline a.py").exits(2).says("not a baseline");
    assert_eq!([project.read("a.py"), project.read("notes.txt")], [SAFE, "keep me"]);
}
