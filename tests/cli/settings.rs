//! Settings files, and what is borrowed from other tools' settings.

use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE, UNSAFE_FIXED};

#[test]
fn the_nearest_file_wins_and_flags_override_it() {
    let project = Project::with(&[
        ("pyproject.toml", "[tool.pathfix]\nignore = ['percent-format']\n"),
        ("a.py", SAFE),
        ("own/pathfix.toml", ""),
        ("own/a.py", SAFE),
        ("silent/pyproject.toml", "[project]\nname = 'silent'\n"),
        ("silent/a.py", SAFE),
        ("other.toml", "exclude = ['own']\n"),
    ]);
    let all = ["a.py", "own/a.py", "silent/a.py"];
    assert_eq!(project.concise("").paths(), ["own/a.py"]);
    assert_eq!(project.concise("--select percent-format").paths(), all);
    assert_eq!(project.concise("--isolated").paths(), all);
    assert_eq!(project.concise("--config other.toml").paths(), ["a.py", "silent/a.py"]);
    project.run("--config gone.toml").exits(2).says("gone.toml");
}

#[test]
fn the_target_and_line_length_come_from_neighbours_when_ours_are_silent() {
    let shown = |content: &str, flags: &str| {
        Project::with(&[("pyproject.toml", content)])
            .run(&format!("--show-settings {flags}"))
            .exits(0)
    };
    let (ruff, floor) = (
        "[tool.ruff]\ntarget-version = 'py312'\nline-length = 100\n",
        "[project]\nrequires-python = '>=3.9.2,<4'\n",
    );
    shown("", "").prints("\"py311\"").prints("line-length = 88");
    shown("[tool.black]\nline-length = 79\n", "").prints("line-length = 79");
    shown(ruff, "").prints("\"py312\"").prints("line-length = 100");
    shown(&format!("{ruff}{floor}"), "").prints("\"py39\"");
    shown(&format!("{ruff}{floor}[tool.pathfix]\ntarget-version = 'py310'\n"), "")
        .prints("\"py310\"");
    shown(
        &format!("{floor}[tool.pathfix]\nline-length = 70\n"),
        "--target-version py313 --line-length 60",
    )
    .prints("\"py313\"")
    .prints("= 60");
}

#[test]
fn an_old_floor_turns_rules_off_with_a_note() {
    let project = Project::with(&[
        ("pyproject.toml", "[project]\nrequires-python = '>=3.7'\n"),
        ("a.py", &format!("def f(__x): pass\n{SAFE}")),
    ]);
    project.run("--fix").exits(0).says("these rules are off: positional-only");
    assert_eq!(project.read("a.py"), format!("def f(__x): pass\n{SAFE_FIXED}"));
}

#[test]
fn a_mistake_names_the_file_and_line_and_nothing_is_touched() {
    for (line, message) in [
        ("line-lenght = 80", "3:1: unknown key `line-lenght`; did you mean `line-length`?"),
        (
            "select = ['parent-chian']",
            "3:11: unknown rule `parent-chian`; did you mean `parent-chain`?",
        ),
        ("output-format = 'jsno'", "3:17: unknown output format `jsno`; did you mean `json`?"),
        ("unsafe-fixes = 'yes'", "3:16: `unsafe-fixes` must be true or false"),
        ("min-parent-chain = 1", "3:20: `min-parent-chain` must be a whole number from 2"),
        ("exclude = ['a[']", "3:11: invalid pattern `a[`"),
        ("select = [", "3:"),
    ] {
        let project = Project::with(&[
            ("a.py", SAFE),
            ("z/a.py", SAFE),
            ("z/pyproject.toml", &format!("\n[tool.pathfix]\n{line}")),
        ]);
        project.run("--fix").exits(2).says(&format!("pyproject.toml:{message}"));
        assert_eq!(project.read("a.py"), SAFE);
    }
}

#[test]
fn patterns_are_relative_to_their_file() {
    let settings = "extend-exclude = ['src/gen']\n[per-file-ignores]\n'src/old/*' = ['percent-format']\n'*_test.py' = ['ALL']\n";
    let project = Project::with(&[("app/pathfix.toml", settings)]);
    ["src/gen/a.py", "src/old/a.py", "src/a_test.py", "src/a.py"]
        .iter()
        .for_each(|name| project.write(format!("app/{name}"), SAFE));
    assert_eq!(project.concise("").paths(), ["app/src/a.py"]);
}

#[test]
fn settings_steer_the_rules() {
    let fixed = |settings: &str, flags: &str, source: &str| {
        Project::with(&[("pathfix.toml", settings)]).pipe(&format!("--fix {flags} -"), source).out
    };
    assert_eq!(fixed("plain-fields = true", "", "'%s' % (y,)\n"), "f'{y}'\n");
    assert_eq!(fixed("plain-fields = false", "--unsafe-fixes", "'%s' % y\n"), "f'{y!s}'\n");
    assert_eq!(fixed("unsafe-fixes = true", "", UNSAFE), UNSAFE_FIXED);
    assert_eq!(fixed("unsafe-fixes = true", "--no-unsafe-fixes", UNSAFE), UNSAFE);
    assert_eq!(fixed("unsafe-fixes = true", "--safe-only", UNSAFE), UNSAFE);
    assert_eq!(
        fixed("per-file-ignores = {'!src/**' = ['ALL']}", "--stdin-filename a.py", SAFE),
        SAFE
    );
    let chains = "from pathlib import Path\nPath(__file__).parent.parent\nPath(__file__).parent.parent.parent\n";
    assert!(
        fixed("min-parent-chain = 3", "", chains)
            .ends_with(".parent.parent\nPath(__file__).parents[2]\n")
    );
    let compiled = format!("from gpu import kernel\n@kernel(fast=True)\ndef f(y):\n    {SAFE}");
    assert_eq!(fixed("skip-decorators = ['gpu.kernel']", "", &compiled), compiled);
    assert_ne!(fixed("", "", &compiled), compiled);
}

/// The `select` line of `--show-settings`.
fn selected(settings: &str, flags: &str) -> String {
    let project = Project::with(&[("pathfix.toml", settings)]);
    let shown = project.run(&format!("--show-settings {flags}")).exits(0).out;
    shown.lines().find_map(|line| line.strip_prefix("select = ")).unwrap().to_owned()
}

#[test]
fn families_and_codes_select_rules_and_the_narrower_word_wins() {
    let both_loops = r#"["loop-to-comprehension", "loop-to-extend"]"#;
    assert_eq!(selected("", "--select loops"), both_loops);
    assert_eq!(selected("select = ['PERF401']", ""), both_loops);
    let fillers = r#"["loop-to-comprehension", "loop-to-extend", "loop-to-update"]"#;
    assert_eq!(selected("select = ['PERF4']", ""), fillers);
    assert_eq!(selected("", "--select UP031 --ignore strings"), r#"["percent-format"]"#);
    assert_eq!(selected("", "--select loops --ignore PERF403"), r#"["loop-to-extend"]"#);
    assert_eq!(selected("", "--select loop-to-extend --ignore PERF401"), r#"["loop-to-extend"]"#);
    assert_eq!(selected("", "--select PERF --ignore loops,collections"), "[]");
    // A flag beats the file, however wide its word.
    assert_eq!(selected("select = ['percent-format']", "--ignore strings"), "[]");

    let project = Project::with(&[("a.py", SAFE)]);
    project.run("--select P").exits(2).says("unknown rule `P`");
    project.run("--select string").exits(2).says("did you mean `strings`?");
    project.write("pathfix.toml", "per-file-ignores = {'a.py' = ['UP']}");
    project.run("").exits(0);
}

#[test]
fn a_project_rule_keeps_a_name_that_is_also_a_family_or_a_code() {
    for name in ["paths", "UP031"] {
        let rule = format!("[[rules]]\nname = '{name}'\npattern = 'a()'\nreplace = 'b()'\n");
        assert_eq!(selected(&rule, &format!("--select {name}")), format!("[\"{name}\"]"));
        let rest = selected(&format!("ignore = ['{name}']\n{rule}"), "");
        assert_eq!(rest, selected("", ""));
    }
}

#[test]
fn the_plain_fields_flags_override_the_key() {
    let project = Project::with(&[("pathfix.toml", "plain-fields = false")]);
    assert_eq!(project.pipe("--fix --plain-fields -", "'%s' % (y,)\n").out, "f'{y}'\n");
    project.write("pathfix.toml", "plain-fields = true");
    assert_eq!(project.pipe("--fix --no-plain-fields -", "'%s' % (y,)\n").out, "f'{y!s}'\n");
}

#[test]
fn config_sets_any_key_between_the_file_and_the_flags() {
    let project = Project::with(&[
        ("pathfix.toml", "line-length = 70\nmin-parent-chain = 3\nthreads = 1"),
        ("a=b.toml", "line-length = 60"),
        ("a.py", SAFE),
    ]);
    project
        .run("--show-settings --config line-length=99 --config threads=3 --threads 2")
        .prints("# from --config\nline-length = 99\n")
        .prints("# from pathfix.toml\nmin-parent-chain = 3\n")
        .prints("# from the command line\nthreads = 2\n");
    project.run("--show-settings --config a=b.toml --config quiet=true").prints("= 60\n");
    project.run("--isolated --config per-file-ignores.'a.py'=['UP']").exits(0);
    project
        .concise("--config rules=[{name='mine',pattern='y',replace='z'}] --config select=['mine']")
        .prints("mine");

    project.run("--config line-lenght=1").exits(2).says("did you mean `line-length`?");
    project.run("--config ignore=['lops']").exits(2).says("did you mean `loops`?");
    project.run("--config target-version=py39").exits(2).says("target-version = \"py39\"");
    project.run("--config pathfix.toml --isolated").exits(2);
}

#[test]
fn a_settings_file_in_utf_16_is_not_passed_over() {
    let project = Project::with(&[("sub/a.py", SAFE)]);
    let write = |text: &str| {
        let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        project.write("sub/pyproject.toml", bytes);
    };
    write("\u{feff}[tool.pathfix]\nignore = ['percent-format']\n");
    project.run("").exits(0);
    // With no byte order mark, it cannot be read.
    write("[tool.pathfix]\nignore = ['percent-format']\n");
    project.run("").exits(2).says("pyproject.toml");
}

const CLIMB: &str = "import os\nTOP = os.path.join(os.path.dirname(__file__), '..')\n";

#[test]
fn a_path_style_is_taken_on_trust_unless_only_safe_fixes_are_asked_for() {
    let project = Project::with(&[("pathfix.toml", "path-style = 'absolute'"), ("a.py", CLIMB)]);
    project.run("--show-settings").prints("path-style = \"absolute\"");
    project.run("--diff --no-unsafe-fixes").exits(0);
    project.run("--diff --safe-only").exits(0);
    project.run("--diff --path-style exact").exits(0);
    project.run("--diff --safe-only --path-style resolve").exits(1).prints(".resolve().parents[1]");
    project.run("--fix").exits(0).says("1 fixed (1 assumed, not proved)");
    assert!(project.read("a.py").contains("str(Path(__file__).absolute().parents[1])"));

    project.write("pathfix.toml", "path-style = 'resolved'");
    project.run("").exits(2).says("unknown path style `resolved`; did you mean `resolve`?");
}

#[test]
fn the_summary_offers_a_path_style_until_one_is_chosen() {
    let other = "import os\ndef above(folder):\n    return os.path.join(folder, '..')\n";
    let project = Project::with(&[("a.py", CLIMB), ("b.py", CLIMB), ("c.py", other)]);
    let run = project.run("").says("--fix would rewrite 2 unsafe climbs from __file__");
    assert_eq!(run.err.matches("path-style = \"resolve\"\n").count(), 1);
    project.run("--diff --path-style resolve").says("2 would be fixed");
    for flags in ["--path-style exact", "--quiet", "c.py"] {
        assert!(!project.run(flags).err.contains("path-style"), "{flags}");
    }
}
