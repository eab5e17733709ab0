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
fn writing_spares_other_files_and_the_entries_that_the_run_did_not_cover() {
    let project = recorded(&[("a.py", SAFE), ("notes.txt", "keep me")]);
    project
        .run("--write-baseline base.json --select parent-chain")
        .exits(0)
        .says("Recorded 1 finding");
    project.run("--write-baseline base.json --exclude a.py").exits(0).says("Recorded 1 finding");
    project.run("--write-baseline notes.txt").exits(2).says("not a baseline");
    project.run("--write-baseline a.py").exits(2).says("not a baseline");
    assert_eq!([project.read("a.py"), project.read("notes.txt")], [SAFE, "keep me"]);
}

#[test]
fn another_tools_file_is_never_overwritten() {
    let others = [
        (".secrets.baseline", "{\"version\": \"1.5.0\", \"results\": {}}"),
        ("baseline.csv", "a,b\n"),
        ("NOTES.md", "Our \"findings\" follow\n"),
        ("audit.json", "{\"version\": 1, \"findings\": [{\"path\": \"a\", \"line\": 3}]}"),
        ("scan.json", "{\"version\": 1, \"findings\": [], \"tool\": \"other\"}"),
    ];
    let project = Project::with(&others);
    for (name, content) in others {
        project.run(&format!("--write-baseline {name}")).exits(2).says("not a baseline");
        assert_eq!(project.read(name), content);
    }
    project.run("--write-baseline .git").exits(2).says("not a regular file");
}

#[test]
fn both_sides_of_a_conflict_are_kept() {
    let project =
        recorded(&[("a.py", SAFE), ("b.py", &SAFE.repeat(2)), ("c.py", SAFE), ("d.py", SAFE)]);
    let good = project.read("base.json");
    let lines: Vec<_> = good.split_inclusive('\n').collect();
    let (head, [a, b, _, c], tail) =
        (lines[..3].concat(), [3, 4, 5, 6].map(|index| lines[index]), lines[7..].concat());
    project.write(
        "base.json",
        format!("{head}<<<<<<< HEAD\n{a}{b}{b}=======\n{b}{c}>>>>>>> topic\n{tail}"),
    );
    project.run("--write-baseline base.json d.py").exits(0);
    assert_eq!(project.read("base.json"), good);
}

#[test]
fn an_entry_that_cannot_be_read_needs_a_run_over_the_whole_project() {
    let project = recorded(&[("a.py", SAFE), ("b.py", SAFE)]);
    let good = project.read("base.json");
    let cut = &good[..good.rfind("fingerprint").unwrap()];
    project.write("base.json", cut);
    project.run("--write-baseline base.json a.py").exits(2).says("would be lost");
    assert_eq!(project.read("base.json"), cut);
    project.run("--write-baseline base.json").exits(0);
    assert_eq!(project.read("base.json"), good);
}

#[test]
fn the_entries_of_a_rule_that_this_run_does_not_know_are_kept() {
    let rule = "[[rules]]\nname = 'own'\npattern = 'old()'\nreplace = 'new()'\n";
    let project = recorded(&[("a.py", "old()\n"), ("pathfix.toml", rule)]);
    project.run("--write-baseline base.json --isolated").exits(0).says("Recorded 1 finding");
}

#[test]
fn runs_at_the_same_time_keep_each_others_entries() {
    let names: Vec<_> = (0..8).map(|index| format!("m{index}.py")).collect();
    let project = Project::new();
    names.iter().for_each(|name| project.write(name, SAFE));
    let start =
        |name| project.command(&format!("-q --write-baseline base.json {name}")).spawn().unwrap();
    for mut run in names.iter().map(start).collect::<Vec<_>>() {
        assert!(run.wait().unwrap().success());
    }
    project.run("--baseline base.json").exits(0).says("8 hidden");
}

#[test]
fn a_checkout_with_crlf_and_settings_with_backslashes_give_the_same_entries() {
    let source = "x = '''a\n%r''' % \\\n    y\nz = '%r' % (\n  w\n)\n";
    let project = Project::with(&[("src/a.py", source), ("ci/base.json", "")]);
    project.run("--write-baseline ci/base.json").exits(0).says("Recorded 2");
    project.write("pathfix.toml", "baseline = 'ci\\base.json'\n");
    for name in ["src/a.py", "ci/base.json", "pathfix.toml"] {
        project.write(name, project.read(name).replace('\n', "\r\n"));
    }
    project.run("").exits(0).says("2 hidden");
}
