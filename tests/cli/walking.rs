//! Which files are visited.

use crate::support::{Project, SAFE, SAFE_FIXED, finish};

fn with_sites(names: &[&str]) -> Project {
    Project::with(&names.iter().map(|&name| (name, SAFE)).collect::<Vec<_>>())
}

#[test]
fn hidden_folders_are_entered_but_not_foreign_or_ignored_ones() {
    let project = with_sites(&[
        ".ci/a.py",
        ".github/a.py",
        ".git/a.py",
        "node_modules/a.py",
        "venv/a.py",
        "env311/a.py",
        "built/a.py",
        "a.txt",
        "src/a.py",
    ]);
    project.write("env311/pyvenv.cfg", "");
    project.write(".gitignore", "built/\n");
    assert_eq!(project.concise("").paths(), [".ci/a.py", ".github/a.py", "src/a.py"]);
    assert_eq!(project.concise("built/a.py").paths(), ["built/a.py"]);
}

#[test]
fn no_file_is_visited_twice() {
    let project = with_sites(&["src/a.py"]);
    std::fs::hard_link(project.path("src/a.py"), project.path("twin.py")).unwrap();
    assert_eq!(project.concise(". src ./src/a.py src/../src").paths(), ["src/a.py"]);
}

#[test]
fn exclusions_spare_named_files_unless_forced() {
    let project = with_sites(&["a.py", "gen/b.py", "src/c_pb2.py"]);
    assert_eq!(project.concise("--exclude gen --extend-exclude *_pb2.py").paths(), ["a.py"]);
    assert_eq!(project.concise("--exclude gen gen/b.py").paths(), ["gen/b.py"]);
    project.concise("--exclude gen --force-exclude gen/b.py").exits(0);
}

#[test]
fn named_scripts_need_no_extension() {
    let project = with_sites(&["tool", "notes.md"]);
    project.write("shell", format!("#!/bin/sh\n{SAFE}"));
    project.run("--fix").exits(0).says("0 files");
    project
        .run("--fix tool notes.md shell")
        .exits(0)
        .says("notes.md: not a Python file")
        .says("1 fixed");
    assert_eq!(
        (project.read("tool").as_str(), project.read("notes.md").as_str()),
        (SAFE_FIXED, SAFE)
    );
}

#[test]
fn the_case_of_an_extension_does_not_matter() {
    assert_eq!(with_sites(&["A.PY"]).concise("").paths(), ["A.PY"]);
}

#[cfg(unix)]
#[test]
fn fifos_and_symlink_loops_do_not_hang() {
    let project = with_sites(&["a.py"]);
    finish(project.program("mkfifo").args(["pipe.py", "pyproject.toml"]), b"").exits(0);
    crate::support::symlink(".", project.path("again"));
    crate::support::symlink("self.py", project.path("self.py"));
    assert_eq!(project.concise("").exits(1).paths(), ["a.py"]);
    project
        .run("pipe.py self.py")
        .exits(2)
        .says("pipe.py: not a regular file")
        .says("self.py: too many levels");
    project.write("a.py", "from pipe import x\n\nprint('%s' % x)\n");
    project.run("").exits(1).says("pipe.py (it is not a regular file)");
    for arguments in ["--baseline pipe.py", "--evidence pipe.py", "@pipe.py"] {
        project.run(arguments).exits(2).says("it is a FIFO, and nothing writes to it");
    }
}

#[cfg(unix)]
#[test]
fn a_flag_may_name_a_pipe() {
    let project = with_sites(&["a.py", "b.py"]);
    assert_eq!(project.pipe("--output-format concise @/dev/stdin", "b.py\n").paths(), ["b.py"]);
}

#[test]
fn an_argument_file_is_expanded_even_after_two_dashes() {
    let project = with_sites(&["a b.py", "c.py"]);
    project.write("list", format!("{}\r\n", project.path("a b.py").display()));
    project.write("empty", "");
    assert_eq!(project.concise("-- @list").paths(), ["a b.py"]);
    project.concise("-- @empty").exits(0);
    project.concise("@gone").exits(2).says("gone: no such file");
}

#[test]
fn a_gitignore_above_the_repository_does_not_count() {
    let project = with_sites(&["lib/a.py"]);
    project.write("../.gitignore", "lib/\n");
    assert_eq!(project.concise("").paths(), ["lib/a.py"]);
}

#[test]
fn a_patch_for_another_folder_applies_in_that_folder() {
    let (here, there) = (Project::new(), with_sites(&["lib/a.py"]));
    there.git_apply(
        &finish(here.command("--diff").arg(&there.root), b"")
            .exits(1)
            .says("apply the patch in")
            .bytes,
    );
    assert_eq!(there.read("lib/a.py"), SAFE_FIXED);
}

#[test]
fn force_exclude_leaves_out_exactly_what_a_walk_does() {
    let kept = ["a.py", "gen/keep.py", "lib/dist/a.py", "own/gen/a.py", "own/nested/built/a.py"];
    let left_out = [
        "built/a.py",
        "dist/a.py",
        "env311/lib/a.py",
        "gen/a.py",
        "own/local.py",
        "own/secret.py",
        "template/a.py",
        "vendor/a.py",
        "{{cookiecutter.name}}/a.py",
    ];
    let all = [&kept[..], &left_out[..]].concat();
    let project = with_sites(&all);
    for (name, content) in [
        ("pathfix.toml", "exclude = ['template', 'vendor', 'gen/*', '!keep.py']"),
        (".gitignore", "built/\n{{cookiecutter.name}}/\n{a,b}.py\n"),
        (".git/info/exclude", "secret.py\n"),
        ("env311/pyvenv.cfg", ""),
        ("lib/dist/__init__.py", ""),
        ("own/pathfix.toml", "exclude = ['local.py']"),
        ("own/nested/.git/HEAD", ""),
        ("template/pathfix.toml", "line-length = {{ width }}"),
        ("vendor/pathfix.toml", ""),
    ] {
        project.write(name, content);
    }
    assert_eq!(project.concise("").paths(), kept);
    assert_eq!(project.concise(&format!("--force-exclude {}", all.join(" "))).paths(), kept);
    for name in left_out {
        let run = project.pipe(&format!("--fix --force-exclude --stdin-filename {name}"), SAFE);
        assert_eq!(run.exits(0).out, SAFE, "{name}");
    }
    project.run("--force-exclude template/a.py").exits(0);
    project.run("--force-exclude vendor template").exits(0);
}

#[test]
fn a_worktree_obeys_the_exclude_file_of_its_repository() {
    let project = with_sites(&["tree/a.py", "tree/b.py"]);
    project.write("tree/.git", "gitdir: ../.git/worktrees/tree\n");
    project.write(".git/worktrees/tree/commondir", "../..\n");
    project.write(".git/info/exclude", "b.py\n");
    assert_eq!(project.concise("tree").paths(), ["tree/a.py"]);
}

#[test]
fn named_files_may_have_any_extension_that_pre_commit_calls_python() {
    let project = with_sites(&["app.wsgi", "server.tac"]);
    assert_eq!(project.concise("app.wsgi server.tac").paths(), ["app.wsgi", "server.tac"]);
}

#[test]
fn a_backslash_in_a_pattern_may_separate_or_escape_on_any_system() {
    let project = with_sites(&["a.py", "src/gen/b.py", "src/[id].py", "src/i.py"]);
    let without_gen = ["a.py", "src/[id].py", "src/i.py"];
    let absolute = format!("{}", project.path("src").join("gen").display());
    for pattern in [r".\src\gen\", r"src\gen", r"src\gen\*.py", r"**\gen", &absolute] {
        let mut command = project.command("--output-format concise --exclude");
        assert_eq!(finish(command.arg(pattern), b"").paths(), without_gen, "{pattern}");
        project.write("pathfix.toml", format!("per-file-ignores.'{pattern}' = ['ALL']"));
        assert_eq!(project.concise("").paths(), without_gen, "{pattern}");
        project.write("pathfix.toml", "");
    }
    project
        .write("pathfix.toml", r"exclude = ['a.py', 'src\*', '!src\gen', '!src\gen\*', '!i.py']");
    assert_eq!(project.concise("").paths(), ["src/gen/b.py", "src/i.py"]);
    project.write("pathfix.toml", r"exclude = ['\[id\].py', 'a\.py']");
    assert_eq!(project.concise("").paths(), ["src/gen/b.py", "src/i.py"]);
}
