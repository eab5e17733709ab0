//! Where the target version comes from.

use crate::support::{Project, SAFE, SAFE_FIXED};

/// Its fix needs Python 3.8.
const SIGNATURE: &str = "def f(__x): pass\n";
/// Its fix needs Python 3.12.
const BACKSLASH: &str = "x = \"%r\" % (\"\\n\".join(y),)\n";

/// The target that `--show-settings` gives, and the comment above it.
fn shown(project: &Project, arguments: &str) -> (String, String) {
    let out = project.run(&format!("--show-settings {arguments}")).exits(0).out;
    let (before, rest) = out.split_once("\ntarget-version = \"").unwrap();
    let version = rest.split('"').next().unwrap();
    (version.to_owned(), before.lines().last().unwrap().to_owned())
}

fn target(files: &[(&str, &str)], arguments: &str) -> String {
    shown(&Project::with(files), arguments).0
}

fn requires(requirement: &str) -> String {
    format!("[project]\nrequires-python = '{requirement}'\n")
}

#[test]
fn each_kind_of_declaration_is_read_and_named() {
    for (name, content) in [
        ("pyproject.toml", "[project]\nrequires-python = '>=3.7,'"),
        ("pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.7'"),
        ("pyproject.toml", "[tool.poetry.dependencies]\npython = { version = '~3.7' }"),
        ("pyproject.toml", "[tool.flit.metadata]\nrequires-python = '>=3.7'"),
        ("pyproject.toml", "[tool.black]\ntarget_version = ['py310', 'py37']"),
        ("pyproject.toml", "[tool.ruff]\ntarget-version = 'py37'"),
        (".ruff.toml", "target-version = 'py37'"),
        ("setup.cfg", "[options]\nzip_safe = 0\npython_requires = >=3.7  # for now\n"),
        ("setup.cfg", "[options]\r\npython-requires:\r\n  >=3.7,\r\n  <4\r\n"),
        ("setup.cfg", "[metadata]\nclassifiers =\n  Programming Language :: Python :: 3.7\n"),
        ("setup.py", "raise SystemExit\nsetup(python_requires='>=3.7')"),
        ("setup.py", "setup(\n  python_requires=(\n    '>=3.7,'  # old\n    '<4'\n  ),\n)"),
        ("setup.py", "FLOOR = '>=3.7'\nif x: pass\nsetup(python_requires=FLOOR)"),
        ("setup.py", "python_requires = '>=3.7'\nsetup(python_requires=python_requires)"),
        ("setup.py", "setup(**{'python_requires': '>=3.7'})"),
        (
            "setup.py",
            "if x:\n  kw['python_requires'] = '>=3.9'\nelse:\n  kw['python_requires'] = '>=3.7'",
        ),
    ] {
        let project = Project::with(&[(name, content), ("pkg/a.py", SIGNATURE)]);
        let (version, origin) = shown(&project, "pkg");
        assert_eq!(version, "py37", "{content}");
        assert!(origin.ends_with(&format!(" in {name}")), "{origin}");
        project.run("--fix pkg").exits(0).says("these rules are off: positional-only");
        assert_eq!(project.read("pkg/a.py"), SIGNATURE);
    }
}

#[test]
fn a_declaration_with_no_readable_floor_gives_a_cautious_target() {
    for (name, content) in [
        ("sub/pyproject.toml", "[project]\nrequires-python = '<4'"),
        ("sub/pyproject.toml", "[project]\nrequires-python = 3.9"),
        ("sub/pyproject.toml", "[project]\nrequires-python = {{ floor }}"),
        ("sub/pyproject.toml", "[project]\ndynamic = ['requires-python']"),
        ("sub/pyproject.toml", "[tool.poetry.dependencies]\npython = '*'"),
        ("sub/setup.cfg", "[options]\npython_requires = file: floor.txt"),
        ("sub/setup.py", "setup(python_requires=f'>={FLOOR}')"),
        ("sub/setup.py", "setup(python_requires='>=3.12' if new else old)"),
        ("sub/setup.py", "from meta import FLOOR\nsetup(python_requires=FLOOR)"),
        ("sub/ruff.toml", "extend = 'gone.toml'"),
        ("sub/ruff.toml", "extend = 'ruff.toml'"),
        ("sub/ruff.toml", "target-version = "),
    ] {
        let project =
            Project::with(&[(name, content), ("sub/a.py", &format!("{SIGNATURE}{SAFE}"))]);
        project.run("--fix sub/a.py").exits(0).says("assumed Python 3.6").says(name);
        assert_eq!(project.read("sub/a.py"), format!("{SIGNATURE}{SAFE_FIXED}"), "{content}");
    }
}

#[test]
fn the_summary_says_when_the_target_was_assumed() {
    let project = Project::with(&[("a.py", SAFE), ("setup.py", "# python_requires='>=3.7'\n")]);
    project.run("").says("assumed Python 3.11, as no version is declared");
    assert!(!project.run("--target-version py311").err.contains("assumed"));
    assert_eq!(project.run("--quiet").err, "");
    project.write("pyproject.toml", requires(">=3.11"));
    assert!(!project.run("").err.contains("assumed"));
}

#[test]
fn the_oldest_declaration_of_the_nearest_package_wins() {
    let old_setup = ("setup.py", "setup(python_requires='>=3.7')");
    let new = requires(">=3.12");
    assert_eq!(target(&[old_setup, ("pyproject.toml", &new)], ""), "py37");
    assert_eq!(
        target(&[("ruff.toml", "target-version = 'py39'"), ("pyproject.toml", &new)], ""),
        "py39"
    );
    // A pyproject.toml further down starts a new package only if it names its Pythons.
    let only_tools = ("sub/pyproject.toml", "[tool.ruff]\ntarget-version = 'py312'");
    assert_eq!(target(&[old_setup, only_tools], "sub"), "py37");
    assert_eq!(target(&[old_setup, ("sub/pyproject.toml", &new)], "sub"), "py312");
    let computed = ("setup.py", "setup(python_requires=floor())");
    assert_eq!(target(&[computed, only_tools], "sub"), "py312");
    assert_eq!(target(&[old_setup, ("pathfix.toml", "target-version = 'py310'")], ""), "py310");
    assert_eq!(target(&[old_setup], "--isolated"), "py311");
}

#[test]
fn a_file_can_lower_the_target_for_itself() {
    let header = "# /// script\n# dependencies = []\n# requires-python = \">=3.9\"\n# ///\n";
    let cell = serde_json::json!({"cell_type": "code", "source": BACKSLASH});
    let kernel = r#"{"language_info": {"name": "python", "version": "3.9.1"}}"#;
    let files = [
        ("header.py", format!("{header}{BACKSLASH}")),
        ("kernel.ipynb", format!(r#"{{"cells": [{cell}], "metadata": {kernel}}}"#)),
        ("old/listed.py", BACKSLASH.to_owned()),
        ("plain.py", BACKSLASH.to_owned()),
        ("shebang.py", format!("#!/usr/bin/env python3.9\n{BACKSLASH}")),
    ];
    let project = Project::with(&[
        ("pathfix.toml", "target-version = 'py312'"),
        ("ruff.toml", "per-file-target-version = { 'old/*' = 'py39' }"),
    ]);
    for (name, content) in &files {
        project.write(name, content);
    }
    assert_eq!(project.concise("").paths(), ["plain.py"]);
    assert_eq!(project.concise("--target-version py312").paths().len(), files.len());
    let expected = "# from requires-python in the script's header";
    assert_eq!(shown(&project, "header.py"), ("py39".to_owned(), expected.to_owned()));
    assert_eq!(project.pipe("--fix -", &files[0].1).out, files[0].1);
    // It raises a guess, but not a declaration.
    let newer = ("a.py", &*header.replace("3.9", "3.13"));
    assert_eq!(target(&[newer], "a.py"), "py313");
    assert_eq!(target(&[newer, ("pyproject.toml", &requires(">=3.10"))], "a.py"), "py310");
}

#[test]
fn python_2_is_left_alone_with_a_note() {
    let cell = serde_json::json!({"cell_type": "code", "source": SAFE});
    let kernel = r#"{"kernelspec": {"name": "python2"}}"#;
    for (name, content) in [
        ("a.py", format!("#!/usr/bin/env python2\n{SAFE}print `x`\n")),
        ("a.py", format!("#! /usr/bin/python2.7 -u\n{SAFE}")),
        ("a.py", format!("{SAFE}if x:\n    print x\n")),
        ("a.ipynb", format!(r#"{{"cells": [{cell}], "metadata": {kernel}}}"#)),
    ] {
        let project = Project::with(&[(name, &content)]);
        project.run("--fix --target-version py312").exits(0).says(name).says("Python 2");
        assert_eq!(project.read(name), content);
    }
    let project = Project::with(&[("pyproject.toml", &requires(">=2.6,<3")), ("a.py", SAFE)]);
    project.run("").exits(0).says("allows only Python 2");
    let modern = format!("#!/usr/bin/python\nprint if x else exec\nprinter = 1\n{SAFE}");
    Project::with(&[("a.py", &modern)]).run("").exits(1);
}

#[test]
fn a_floor_before_f_strings_turns_them_off() {
    let project = Project::with(&[("setup.py", "setup(python_requires='>=3.5')"), ("a.py", SAFE)]);
    project.run("--fix").exits(0).says("python_requires in setup.py allows").says("percent-format");
    assert_eq!(project.read("a.py"), SAFE);
}

#[test]
fn the_note_on_an_old_floor_is_not_for_hooks_and_ends_once_the_floor_is_named() {
    let requirement = "[project]\nrequires-python = '>=3.7'";
    let project = Project::with(&[("pyproject.toml", requirement), ("m.py", "def f(__a): ...\n")]);
    project.run("").exits(0).says("these rules are off: positional-only; set target-version");
    project.run("--show-skipped m.py").exits(0).says("these rules are off");
    assert_eq!(project.run("m.py").exits(0).err, "No findings in 1 file.\n");
    project.write("pathfix.toml", "target-version = 'py37'");
    assert_eq!(project.run("").exits(0).err, "No findings in 1 file.\n");
}
