//! Which files are part of the project, and so can stand in the way of a proof.

use std::path::Path;

use crate::support::{PYTHON, Project, Run, SAFE, finish};

/// `--fix` makes its parameter positional-only, unless it sees [`CALLER`].
const DEFINITION: &str = "def area(__side):\n    return __side * __side\n";
const CALLER: &str = "import shapes\n\nshapes.area(__side=2)\n";

fn git(project: &Project, arguments: &str) {
    finish(project.program("git").args(arguments.split(' ')), b"").exits(0);
}

fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    git(&project, "init -q");
    project
}

/// Whether a run leaves the definition in `path` alone.
#[track_caller]
fn sees_the_caller(project: &Project, arguments: &str, path: &str) -> bool {
    project.write(path, DEFINITION);
    assert!(project.run(&format!("--fix {arguments}")).code <= 1);
    project.read(path) == DEFINITION
}

#[test]
fn every_file_that_a_run_checks_is_in_the_project() {
    for folder in ["generated", "tools/dist", "env/node_modules"] {
        let (shapes, caller) = (format!("{folder}/shapes.py"), format!("{folder}/use.py"));
        let project = repository(&[(".gitignore", "generated/"), (&caller, CALLER)]);
        assert!(sees_the_caller(&project, folder, &shapes));
        assert!(sees_the_caller(&project, &format!("--exclude use.py {folder}"), &shapes));
        assert!(sees_the_caller(&project, &format!("{shapes} {caller}"), &shapes));
        assert!(sees_the_caller(&project, &format!("shapes.py {caller}"), "shapes.py"));
        assert!(!sees_the_caller(&project, "shapes.py", "shapes.py"));
    }
    let project = repository(&[("app.wsgi", CALLER)]);
    assert!(sees_the_caller(&project, "shapes.py app.wsgi", "shapes.py"));
}

#[test]
fn so_are_those_of_another_repository() {
    let project = repository(&[("use.py", CALLER), ("inner/.git/HEAD", "")]);
    assert!(sees_the_caller(&project, ".", "inner/shapes.py"));
    assert!(!sees_the_caller(&project, "inner", "inner/shapes.py"));

    let project = repository(&[("inner/use.py", CALLER), ("inner/.git/HEAD", "")]);
    assert!(sees_the_caller(&project, "shapes.py", "shapes.py"));
}

#[test]
fn a_tracked_file_counts_whatever_gitignore_says() {
    let project = repository(&[
        (".gitignore", "lib/\nlocal_*.py\n"),
        ("lib/deep/use.py", &format!("{CALLER}{SAFE}")),
        ("lib/deep/untracked.py", SAFE),
        ("lib/more/untracked.py", SAFE),
        ("local_a.py", SAFE),
        ("local_b.py", SAFE),
    ]);
    git(&project, "add -f lib/deep/use.py local_a.py");
    let tracked = ["lib/deep/use.py", "local_a.py"];
    assert_eq!(project.concise("").paths(), tracked);
    let all = "lib/deep/use.py lib/deep/untracked.py lib/more/untracked.py local_a.py local_b.py";
    assert_eq!(project.concise(&format!("--force-exclude {all}")).paths(), tracked);
    assert!(sees_the_caller(&project, "shapes.py", "shapes.py"));

    project.write(".ignore", "lib/\n");
    assert!(!sees_the_caller(&project, "shapes.py", "shapes.py"));
}

#[test]
fn a_tracked_file_in_an_output_folder_is_searched_but_not_checked() {
    let project = repository(&[("dist/use.py", &format!("{CALLER}{SAFE}"))]);
    assert!(!sees_the_caller(&project, ".", "shapes.py"));
    git(&project, "add dist");
    assert!(sees_the_caller(&project, ".", "shapes.py"));
    assert!(project.read("dist/use.py").ends_with(SAFE));
}

#[test]
fn without_git_any_ignored_file_may_be_tracked() {
    let project =
        repository(&[(".gitignore", "lib/"), ("lib/use.py", CALLER), ("shapes.py", DEFINITION)]);
    git(&project, "add .gitignore");
    finish(project.command("--fix").env("PATH", ""), b"").says("1 file");
    assert_eq!(project.read("shapes.py"), DEFINITION);
}

#[test]
fn the_excludes_file_of_the_repository_is_obeyed() {
    let project =
        repository(&[("scratch.py", SAFE), ("a.py", SAFE), (".git/mine", "scratch.py\n")]);
    git(&project, "config core.excludesFile .git/mine");
    assert_eq!(project.concise("").paths(), ["a.py"]);
}

/// Runs in `folder`, with the top of `home` as the user's home.
fn run_at_home(home: &Project, folder: impl AsRef<Path>, arguments: &[&str]) -> Run {
    let mut command = home.command("");
    command.env("HOME", &home.root).env("USERPROFILE", &home.root);
    finish(command.args(arguments).current_dir(home.path(folder)), b"")
}

#[test]
fn a_repository_of_dotfiles_is_the_project_only_of_what_it_tracks() {
    let home = repository(&[
        (".gitignore", "*\n"),
        ("bin/shapes.py", DEFINITION),
        ("lib/use.py", CALLER),
        ("code/mine/shapes.py", DEFINITION),
        ("code/other/use.py", CALLER),
    ]);
    git(&home, "add -f .gitignore bin lib");
    run_at_home(&home, "code/mine", &["--fix"]).exits(0).says("1 fixed");
    run_at_home(&home, "bin", &["--fix"]);
    assert_eq!(home.read("bin/shapes.py"), DEFINITION);
    git(&home, "rm -q --cached lib/use.py");
    run_at_home(&home, "bin", &["--fix"]).exits(0).says("1 fixed");

    let home = repository(&[("bin/shapes.py", DEFINITION), ("bin/untracked/use.py", CALLER)]);
    git(&home, "add bin/shapes.py");
    run_at_home(&home, "bin", &["--fix", "shapes.py"]);
    assert_eq!(home.read("bin/shapes.py"), DEFINITION);
}

#[test]
fn a_lone_script_at_home_does_not_make_all_of_home_its_project() {
    let home = Project::with(&[("shapes.py", DEFINITION), ("code/other/use.py", CALLER)]);
    std::fs::remove_dir(home.path(".git")).unwrap();
    run_at_home(&home, ".", &["--fix", "code/../shapes.py"]).exits(0).says("1 fixed");
}

#[test]
fn evidence_below_such_a_repository_names_its_files_from_there() {
    let home = repository(&[("mine/a.py", "def f(x):\n    return '%s' % x\nf(1)\n")]);
    let command = format!("{PYTHON} -B a.py");
    run_at_home(&home, "mine", &["--evidence", "e.json", "--observe", &command]).exits(1);
    assert!(home.read("mine/e.json").contains(r#""path":"mine/a.py""#));
}

#[test]
fn a_file_that_costs_a_proof_is_named_once() {
    let climb =
        "import os\n\nROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))\n";
    let project = Project::with(&[("a.py", climb), ("b.py", climb), ("plain.py", SAFE)]);
    project.write("pathfix.toml", "exclude = ['big.ipynb', 'broken.py']");
    std::fs::File::create(project.path("big.ipynb")).unwrap().set_len(70 << 20).unwrap();
    let run = project.concise("--show-skipped").prints("a file that cannot be read may depend");
    let run = run.says("big.ipynb (the file is larger than the limit of 64 MB)");
    assert_eq!(run.err.matches("big.ipynb").count(), 1);
    assert!(!project.run("plain.py").err.contains("big.ipynb"));

    project.write(".ignore", "big.ipynb\n");
    project.write("broken.py", "print(\n");
    assert!(!project.run("").err.contains("warning"));
    project.write("broken.py", "from a import *\nprint(\n");
    project.run("").says("without reading broken.py (");
}
