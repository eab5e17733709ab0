//! A file is wholly old or wholly new, and keeps all else about it.

use std::fs::File;
use std::io::{Read, Write};
use std::time::SystemTime;

use crate::support::{Project, SAFE, SAFE_FIXED, finish, symlink};

#[test]
fn a_hard_link_is_kept() {
    let project = Project::with(&[("a.py", SAFE)]);
    std::fs::hard_link(project.path("a.py"), project.path("twin.py")).unwrap();
    project.run("--fix").exits(0).says("1 fixed");
    assert_eq!([project.read("a.py"), project.read("twin.py")], [SAFE_FIXED; 2]);
}

#[test]
fn a_symlink_stays_one() {
    let project = Project::with(&[("real/a.py", SAFE)]);
    symlink("real/a.py", project.path("via.py"));
    project.run("--fix via.py real").exits(0).says("1 fixed");
    project.write("real/a.py", SAFE);
    project.run("--fix via.py").exits(0);
    assert!(project.path("via.py").is_symlink());
    assert_eq!(project.read("real/a.py"), SAFE_FIXED);
}

#[test]
fn a_file_that_another_process_is_reading_is_written() {
    let project = Project::with(&[("a.py", SAFE)]);
    let _reader = File::open(project.path("a.py")).unwrap();
    project.run("--fix").exits(0);
    assert_eq!((project.read("a.py").as_str(), project.leftovers()), (SAFE_FIXED, 0));
}

#[cfg(target_os = "macos")]
#[test]
fn an_access_control_list_and_flags_are_kept() {
    let project = Project::with(&[("a.py", SAFE), ("b.py", SAFE)]);
    let shell = |script| finish(project.program("sh").args(["-c", script]), b"").exits(0);
    shell("chmod +a 'everyone allow read' a.py && chflags hidden b.py");
    project.run("--fix").exits(0).says("2 fixed");
    shell("/bin/ls -leO").prints("everyone allow read").prints("hidden");
}

#[test]
fn a_file_with_nothing_to_fix_keeps_its_time() {
    let project = Project::with(&[("a.py", "z = '%r' % y\n")]);
    File::options()
        .write(true)
        .open(project.path("a.py"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    project.run("--fix").exits(1);
    assert_eq!(
        project.path("a.py").metadata().unwrap().modified().unwrap(),
        SystemTime::UNIX_EPOCH
    );
}

#[test]
fn a_read_only_file_is_an_error() {
    let project = Project::with(&[("a.py", SAFE), ("b.py", SAFE)]);
    let mut permissions = project.path("a.py").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("a.py"), permissions).unwrap();
    project.run("--fix").exits(2).says("a.py: not written: the file is read-only");
    assert_eq!([project.read("a.py"), project.read("b.py")], [SAFE, SAFE_FIXED]);
}

#[test]
fn a_file_that_changed_since_it_was_read_is_not_overwritten() {
    let project = Project::with(&[("a.py", SAFE)]);
    let mut review = project.start("--review");
    review.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    project.write("a.py", "edited = True\n");
    review.stdin.take().unwrap().write_all(b"y\n").unwrap();
    assert_eq!(review.wait().unwrap().code(), Some(2));
    assert_eq!((project.read("a.py").as_str(), project.leftovers()), ("edited = True\n", 0));
}

#[test]
fn a_closed_pipe_still_means_findings() {
    let project = Project::with(&[("a.py", &SAFE.repeat(3000))]);
    for mode in ["--check", "--diff"] {
        let mut run = project.start(mode);
        drop(run.stdout.take());
        assert_eq!(run.wait().unwrap().code(), Some(1));
    }
}

/// Many files, one of them hard-linked, to be caught in the middle of fixing.
pub struct Crowd {
    pub project: Project,
    pub old: String,
    new: String,
}

impl Crowd {
    pub const FILES: usize = 24;

    pub fn new() -> Self {
        let padding = "# padding\n".repeat(100);
        let crowd = Self {
            project: Project::new(),
            old: format!("{SAFE}{padding}"),
            new: format!("{SAFE_FIXED}{padding}"),
        };
        crowd.reset();
        std::fs::hard_link(crowd.project.path("7.py"), crowd.project.path("twin")).unwrap();
        crowd
    }

    pub fn reset(&self) {
        (0..Self::FILES).for_each(|index| self.project.write(format!("{index}.py"), &self.old));
    }

    /// How many files are new. Each of the others must be old.
    pub fn fixed_files(&self) -> usize {
        // A write in place outlives a killed run, and holds the lock until it is done.
        File::open(self.project.path("twin")).unwrap().lock().unwrap();
        let contents: Vec<_> =
            (0..Self::FILES).map(|index| self.project.read(&format!("{index}.py"))).collect();
        assert!(
            contents.iter().all(|content| *content == self.old || *content == self.new),
            "a file is damaged"
        );
        contents.iter().filter(|content| **content == self.new).count()
    }
}

#[test]
fn two_runs_at_once_corrupt_nothing() {
    let crowd = Crowd::new();
    for _ in 0..10 {
        crowd.reset();
        for mut run in [crowd.project.start("--fix"), crowd.project.start("--fix")] {
            assert!(matches!(run.wait().unwrap().code(), Some(0 | 2)));
        }
        assert_eq!((crowd.fixed_files(), crowd.project.leftovers()), (Crowd::FILES, 0));
    }
}

#[test]
fn fix_does_what_diff_shows_when_one_file_bears_on_another() {
    let files = [
        ("a.py", "def f(__x):\n    return __x\n"),
        ("b.py", "print(\"%(__x)r\" % {\"__x\": 1})\n"),
    ];
    let (patched, fixed) = (Project::with(&files), Project::with(&files));
    patched.git_apply(&patched.run("--diff").exits(1).bytes);
    fixed.run("--fix");
    assert_eq!(files.map(|(name, _)| fixed.read(name)), files.map(|(name, _)| patched.read(name)));
}

/// A patch of `paths`, made in the folder `a`, must apply to a/own.py and b/other.py from the top.
#[track_caller]
fn check_patch_from_above(project: &Project, paths: &str) {
    let mut command = project.command(&format!("--diff {paths}"));
    let run = finish(command.current_dir(project.path("a")), b"");
    let top = project.root.display().to_string().replace('\\', "/");
    project.git_apply(&run.says(&format!("apply the patch in {top}\n")).bytes);
    assert_eq!([project.read("a/own.py"), project.read("b/other.py")], [SAFE_FIXED; 2]);
}

#[test]
fn a_patch_of_files_inside_and_outside_applies_in_one_folder() {
    check_patch_from_above(&Project::with(&[("a/own.py", SAFE), ("b/other.py", SAFE)]), ". ../b");
}

#[test]
fn a_patch_names_the_file_behind_a_symlink() {
    let project = Project::with(&[("a/own.py", SAFE), ("b/other.py", SAFE)]);
    symlink("../b/other.py", project.path("a/link.py"));
    check_patch_from_above(&project, "own.py link.py");
}

#[test]
fn the_editor_command_always_prints_the_text_back() {
    let command = "--fix --quiet --stdin-filename a.py -";
    let broken = [("pyproject.toml", "[project"), ("pathfix.toml", "baseline = 'gone.json'")];
    for file in broken {
        assert_eq!(Project::with(&[file]).pipe(command, SAFE).exits(2).out, SAFE);
    }
    for mistake in ["--no-such-flag", "--select no-such-rule", "--exclude [", "b.py", "@gone"] {
        assert_eq!(Project::new().pipe(&format!("{command} {mistake}"), SAFE).exits(2).out, SAFE);
    }
    let too_large = "#\n".repeat(33 << 20);
    assert!(Project::new().pipe(command, &too_large).exits(2).says("limit").out == too_large);
}
