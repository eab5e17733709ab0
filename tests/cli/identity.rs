//! A file is one file, however its path is spelt.

use crate::observe::{LIBRARY, MAIN, grades};
use crate::support::{Project, SAFE, UNSAFE, finish, symlink};

/// `--fix` rewrites this, unless it sees that another file uses it.
const OWN: &str = "M = \"n\"\n\n\ndef f():\n    return \"%s\" % M\n";

/// Each way in which a file may change `M` in the module `name`.
fn patches_of(name: &str) -> [String; 4] {
    [
        format!("import {name}\n{name}.M = (1,)\n"),
        format!("from unittest import mock\nmock.patch('{name}.M', (1,)).start()\n"),
        format!("import {name}\nvars({name}).update(values)\n"),
        format!("import {name} as module\nsetattr(module, key, (1,))\n"),
    ]
}

/// A fix of `spelling` must leave pkg/own.py alone while main.py patches the module `name`.
#[track_caller]
fn check_patches_count(project: &Project, spelling: &str, name: &str) {
    project.write("pkg/own.py", OWN);
    for patch in patches_of(name) {
        project.write("main.py", &patch);
        finish(project.command("--fix").arg(spelling), b"").exits(1);
        assert_eq!(project.read("pkg/own.py"), OWN, "{spelling}: {patch}");
    }
    project.write("main.py", "");
    finish(project.command("--fix").arg(spelling), b"").exits(0).says("1 fixed");
}

/// The other spellings of pkg/own.py that this disk takes. `TMPDIR` picks the disk.
fn spellings(project: &Project) -> Vec<String> {
    let whole = project.path("pkg/own.py").display().to_string();
    let mut all = vec![
        whole.to_uppercase(),
        whole.to_lowercase(),
        format!(r"\\?\{}", whole.replace('/', r"\")),
        whole,
    ];
    all.extend(
        ["pkg/Own.py", "PKG/own.PY", r"pkg\own.py", "pkg/own.py.", "./pkg/../pkg/own.py"]
            .map(String::from),
    );
    all.retain(|spelling| project.path(spelling).exists());
    all
}

#[test]
fn no_spelling_hides_a_patch() {
    let project = Project::with(&[("pkg/own.py", OWN)]);
    for spelling in spellings(&project) {
        check_patches_count(&project, &spelling, "pkg.own");
    }
}

#[test]
fn no_spelling_escapes_the_settings_or_counts_twice() {
    let project = Project::with(&[("pkg/own.py", UNSAFE)]);
    project.run("--write-baseline base.json").exits(0);
    let stored = project.read("base.json");
    for spelling in spellings(&project) {
        let run = |flags: &str| finish(project.command(flags).arg(&spelling), b"");
        assert_eq!(run("--output-format concise pkg").paths(), ["pkg/own.py"], "{spelling}");
        run("--force-exclude --exclude pkg/own.py").exits(0);
        run("--config per-file-ignores.'pkg/own.py'=['ALL']").exits(0);
        run("--baseline base.json").exits(0).says("1 hidden");
        run("--write-baseline base.json").exits(0);
        assert_eq!(project.read("base.json"), stored);
    }
}

#[test]
fn a_name_that_was_stored_in_another_spelling_still_counts() {
    let project = Project::with(&[
        ("pkg/own.py", LIBRARY),
        ("main.py", &MAIN.replace("import", "import pkg.own as")),
    ]);
    project.observe("--evidence seen.json --write-baseline base.json", "PY main.py").exits(0);
    let stored = ["base.json", "seen.json"].map(|name| (name, project.read(name)));
    for spelling in spellings(&project) {
        let quoted = serde_json::to_string(&spelling).unwrap();
        for (name, text) in &stored {
            project.write(name, text.replace("\"pkg/own.py\"", &quoted));
        }
        project.run("--baseline base.json").exits(0).says("4 hidden");
        let run = project.run("--evidence seen.json --output-format json");
        assert_eq!(grades(&run), ["confirmed", "refuted", "-", "proved"], "{spelling}");
    }
}

#[test]
fn a_script_is_watched_in_any_spelling() {
    let project = Project::with(&[("pkg/own.py", "print('%s' % eval('(1,)'))\n")]);
    for spelling in spellings(&project) {
        let run = project.observe("--output-format json", &format!("PY \"{spelling}\""));
        assert_eq!(grades(&run), ["refuted"], "{spelling}");
    }
}

#[test]
fn the_working_directory_and_the_checkout_may_have_any_spelling() {
    let project = Project::with(&[("pkg/own.py", SAFE)]);
    std::fs::remove_dir(project.path(".git")).unwrap();
    for spelling in spellings(&project) {
        let file = project.path(spelling);
        let folder = file.parent().unwrap();
        let mut command = project.command("--output-format github");
        command.current_dir(folder).env("GITHUB_WORKSPACE", folder.parent().unwrap());
        finish(&mut command, b"").prints("file=pkg/own.py,");
    }
}

#[test]
fn a_tracked_file_counts_in_whichever_case_git_has_it() {
    let [patch, ..] = patches_of("own");
    let project = Project::with(&[("own.py", OWN), (".gitignore", "lib/"), ("Lib/use.py", &patch)]);
    for arguments in ["init -q", "add -f Lib"] {
        finish(project.program("git").args(arguments.split(' ')), b"").exits(0);
    }
    std::fs::rename(project.path("Lib"), project.path("lib")).unwrap();
    let is_still_tracked = project.path("Lib").exists();
    project.run("--fix own.py");
    assert_eq!(project.read("own.py") == OWN, is_still_tracked);
}

#[test]
fn a_package_is_whatever_opens_as_its_init() {
    let [patch, ..] = patches_of("pkg");
    let project = Project::with(&[("pkg/__Init__.py", OWN), ("main.py", &patch)]);
    project.run("--fix");
    assert_eq!(project.read("pkg/__Init__.py") == OWN, project.path("pkg/__init__.py").exists());
}

#[test]
fn a_patch_counts_under_the_name_of_a_hard_link() {
    let project = Project::with(&[("pkg/own.py", OWN)]);
    std::fs::hard_link(project.path("pkg/own.py"), project.path("alias.py")).unwrap();
    for (spelling, name) in [("alias.py", "pkg.own"), ("pkg", "alias"), (".", "pkg.own")] {
        check_patches_count(&project, spelling, name);
    }
}

#[test]
fn a_patch_counts_under_the_name_of_a_symlink() {
    let project = Project::with(&[("pkg/own.py", OWN), ("../outside/.git/HEAD", "")]);
    symlink("pkg/own.py", project.path("alias.py"));
    symlink("pkg", project.path("lib"));
    symlink("../project/pkg/own.py", project.root.with_file_name("outside").join("tool.py"));
    project.write("deep/__init__.py", "");
    symlink("../pkg", project.path("deep/inner"));
    symlink("deep", project.path("outer"));
    symlink(".", project.path("again"));
    for spelling in ["alias.py", "lib/own.py", "pkg", "../outside/tool.py"] {
        for name in ["alias", "lib.own", "pkg.own", "outer.inner.own"] {
            check_patches_count(&project, spelling, name);
        }
    }

    let project = Project::with(&[("../outside/.git/HEAD", ""), ("../outside/real/own.py", OWN)]);
    symlink("../outside/real", project.path("pkg"));
    check_patches_count(&project, "pkg", "pkg.own");
}

#[test]
fn a_symlink_to_the_working_directory_is_the_working_directory() {
    let project = Project::with(&[("src/gen/a.py", SAFE), ("src/b.py", SAFE)]);
    symlink("project", project.root.with_file_name("link"));
    assert_eq!(project.concise("--exclude src/gen ../link/src").paths(), ["src/b.py"]);
}

#[test]
fn evidence_names_a_file_outside_the_project_by_the_symlink_to_it() {
    let project = Project::with(&[("../real/library.py", LIBRARY), ("../real/main.py", MAIN)]);
    symlink("../real", project.path("pkg"));
    project.observe("--evidence seen.json pkg", "PY pkg/main.py").says("1 refuted");
    assert!(project.read("seen.json").contains(r#""path":"pkg/library.py""#));
    project.run("--evidence seen.json pkg").says("1 refuted");
}
