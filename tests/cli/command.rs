//! Modes, exit codes, selection and messages.

use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE, UNSAFE_FIXED, finish, repository_file};

fn mixed() -> Project {
    Project::with(&[("a.py", &format!("{SAFE}{UNSAFE}"))])
}

#[test]
fn check_shows_the_line_a_caret_the_rewrite_and_the_reason() {
    let project = Project::with(&[("a.py", "é = \"%r\" % y\n")]);
    let run = project.run("").exits(1).says("1 finding; 1 with --fix --unsafe-fixes");
    let expected = "\
a.py:1:5: percent-format use an f-string instead of `%` formatting
 1 | é = \"%r\" % y
   |     ^^^^^^^^
   - é = \"%r\" % y
   + é = f\"{y!r}\"
   = unsafe: `y` may be a tuple [not-a-tuple]

";
    assert_eq!(run.out, expected);
    assert_eq!(project.read("a.py"), "é = \"%r\" % y\n");
}

#[test]
fn fix_makes_safe_fixes_and_says_what_to_run_next() {
    let project = mixed();
    project
        .concise("--fix")
        .exits(1)
        .prints("a.py:2:5: percent-format")
        .says("1 fixed; 1 more with --unsafe-fixes");
    assert_eq!(project.read("a.py"), format!("{SAFE_FIXED}{UNSAFE}"));
    project.run("--safe-only").exits(0);
    project.run("--fix --unsafe-fixes").exits(0);
    assert_eq!(project.read("a.py"), format!("{SAFE_FIXED}{UNSAFE_FIXED}"));
    project.run("").exits(0).says("No findings in 1 file");
}

#[test]
fn what_remains_is_placed_in_the_original_text() {
    let project = Project::with(&[(
        "a.py",
        &format!("out = []\nfor i in y:\n    out.append(i + 1)\n{UNSAFE}"),
    )]);
    project.concise("--fix").exits(1).prints("a.py:4:5:");
}

#[test]
fn a_patch_gives_the_same_tree_as_fixing() {
    let sample = repository_file("testdata/sample/report.py");
    let [patched, edited] = [(); 2].map(|()| Project::with(&[("sub dir/a.py", &sample)]));
    let patch = patched.run("--diff").exits(1).bytes;
    assert_eq!(patched.read("sub dir/a.py"), sample);
    patched.git_apply(&patch);
    edited.run("--fix");
    assert_eq!(patched.read("sub dir/a.py"), edited.read("sub dir/a.py"));
    assert_eq!(patched.run("--diff").exits(0).out, "");
}

#[test]
fn rules_can_be_selected_and_ignored() {
    let project =
        Project::with(&[("a.py", &format!("{SAFE}out = [0]\nfor i in y:\n    out.append(i)\n"))]);
    let rules = |flags: &str| {
        project
            .concise(flags)
            .out
            .lines()
            .map(|line| line.split(' ').nth(1).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(rules(""), ["percent-format"]);
    assert_eq!(rules("--select loop-to-extend"), ["loop-to-extend"]);
    assert_eq!(rules("--extend-select loop-to-extend"), ["percent-format", "loop-to-extend"]);
    assert_eq!(rules("--select ALL --ignore percent-format,parent-chain"), ["loop-to-extend"]);
}

#[test]
fn bad_usage_is_exit_2_with_a_suggestion() {
    let project = mixed();
    project.run("--fix --select percent-fromat").exits(2).says("did you mean `percent-format`?");
    project
        .run("--explain PERF401")
        .exits(0)
        .prints("# loop-to-comprehension")
        .prints("# loop-to-extend");
    project.run("--target-version py27").exits(2).says("py30 to py315");
    project.run("--fix --diff").exits(2);
    assert_eq!(project.read("a.py"), format!("{SAFE}{UNSAFE}"));
}

#[test]
fn a_missing_path_does_not_stop_the_others() {
    let project = Project::with(&[("a.py", SAFE)]);
    project
        .run("--fix --exit-zero gone.py a.py")
        .exits(2)
        .says("gone.py: no such file or directory");
    assert_eq!(project.read("a.py"), SAFE_FIXED);
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let project = Project::new();
    (0..40).for_each(|index| {
        project.write(format!("d{}/f{index}.py", index % 3), SAFE.repeat(index % 5))
    });
    let single = project.concise("--threads 1").exits(1);
    assert!(single.paths().is_sorted());
    assert_eq!(project.concise("--threads 7"), single);
}

#[test]
fn quiet_exit_zero_and_statistics() {
    let project = mixed();
    assert_eq!(project.concise("--quiet --exit-zero").exits(0).prints("a.py:1:5").err, "");
    let table = project.run("--statistics").exits(1).out;
    assert_eq!(
        table,
        "1  percent-format  safe\n1  percent-format  unsafe   `...` may be a tuple [not-a-tuple]\n"
    );
}

#[test]
fn skipped_sites_are_silent_and_no_failure() {
    let project = Project::with(&[("a.py", "x = '%s %s' % pair\n")]);
    assert_eq!(project.run("").exits(0).out, "");
    project.concise("--show-skipped").exits(0).prints("skipped: `pair` holds");
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let project = mixed();
    assert!(!project.run("").out.contains('\x1b'));
    finish(project.command("").env("CLICOLOR_FORCE", "1"), b"").prints("\x1b[");
    assert!(
        !finish(project.command("").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), b"")
            .out
            .contains('\x1b')
    );
}

#[test]
fn stdin_is_fixed_to_stdout_with_the_settings_of_its_name() {
    let project = Project::with(&[("bold/pathfix.toml", "unsafe-fixes = true\n")]);
    assert_eq!(project.pipe("--fix -", UNSAFE).exits(1).says("may be a tuple").out, UNSAFE);
    assert_eq!(
        project.pipe("--fix --stdin-filename bold/new.py -", UNSAFE).exits(0).out,
        UNSAFE_FIXED
    );
    assert_eq!(project.pipe("--fix -", "x = (\n").exits(2).out, "x = (\n");
    assert!(!project.path("bold/new.py").exists());
}

#[test]
fn a_keyword_caller_anywhere_protects_a_signature() {
    let definition = "def paint(__colour):\n    return __colour\n";
    let project = Project::with(&[
        ("lib/a.py", definition),
        ("app/b.py", "from lib.a import paint as p\np(\n    __colour=1)\n"),
    ]);
    for flags in ["lib/a.py", ".", "--exclude app"] {
        project
            .run(&format!("--fix --unsafe-fixes --show-skipped {flags}"))
            .exits(0)
            .prints("passes `__colour` by keyword");
    }
    project.write("app/b.py", "# paint(__colour=1)\ndef other(x, __colour=1): pass\n");
    project.run("--fix lib/a.py").exits(0);
    assert_eq!(project.read("lib/a.py"), "def paint(colour, /):\n    return colour\n");
}

#[test]
fn stubs_are_fixed_and_packages_keep_their_imports() {
    let path = "from os.path import dirname\nROOT = dirname(dirname(__file__))\n";
    let project = Project::with(&[
        ("a.pyi", "def f(__x: int, y: str = ...) -> None: ...\n"),
        ("__init__.py", path),
    ]);
    project.run("--fix").exits(0);
    assert_eq!(project.read("a.pyi"), "def f(x: int, /, y: str = ...) -> None: ...\n");
    assert!(
        project
            .read("__init__.py")
            .starts_with("from os.path import dirname\nfrom pathlib import Path\n")
    );
}

#[test]
fn help_is_grouped_and_completions_name_the_flags() {
    let project = Project::new();
    project.run("--help").exits(0).prints("Choosing rules:").prints("Examples:");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        project.run(&format!("--completions {shell}")).exits(0).prints("write-baseline");
    }
}
