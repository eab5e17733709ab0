//! A file is wholly old or wholly new, and keeps all else about it.

use std::fs::{File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use crate::support::{Project, SAFE, SAFE_FIXED, finish};

fn start(project: &Project, arguments: &str) -> Child {
    project
        .command(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn leftovers(project: &Project) -> usize {
    project
        .root
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(".tmp"))
        .count()
}

#[test]
fn mode_owner_and_links_are_kept() {
    let project = Project::with(&[("real/a.py", SAFE), ("b.py", SAFE)]);
    symlink("real/a.py", project.path("via.py")).unwrap();
    std::fs::hard_link(project.path("b.py"), project.path("twin")).unwrap();
    // Only root can give a file away; for anyone else the owner is checked as it is.
    _ = chown(project.path("real/a.py"), Some(1234), Some(4321));
    std::fs::set_permissions(project.path("real/a.py"), Permissions::from_mode(0o751)).unwrap();
    let identity = || {
        project
            .path("real/a.py")
            .metadata()
            .map(|found| (found.mode(), found.uid(), found.gid()))
            .unwrap()
    };
    let before = identity();
    project.run("--fix via.py b.py").exits(0);
    assert_eq!(identity(), before);
    assert!(project.path("via.py").is_symlink());
    assert_eq!(
        [project.read("real/a.py"), project.read("b.py"), project.read("twin")],
        [SAFE_FIXED; 3]
    );
    assert_eq!(project.path("twin").metadata().unwrap().nlink(), 2);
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
    assert_eq!(project.path("a.py").metadata().unwrap().mtime(), 0);
}

#[test]
fn a_read_only_file_is_an_error() {
    let project = Project::with(&[("a.py", SAFE), ("b.py", SAFE)]);
    std::fs::set_permissions(project.path("a.py"), Permissions::from_mode(0o444)).unwrap();
    project.run("--fix").exits(2).says("a.py: not written: the file is read-only");
    assert_eq!([project.read("a.py"), project.read("b.py")], [SAFE, SAFE_FIXED]);
}

/// A file size limit fails a write half way, as a full disk does.
#[test]
fn a_failed_write_loses_nothing() {
    let content = format!("{SAFE}{}", "# padding\n".repeat(1000));
    let project = Project::with(&[("a.py", &content), ("linked.py", &content)]);
    std::fs::hard_link(project.path("linked.py"), project.path("twin")).unwrap();
    let script = format!("ulimit -f 2; exec {} --fix", env!("CARGO_BIN_EXE_pathfix"));
    finish(project.program("sh").args(["-c", &script]), b"")
        .exits(2)
        .says("a.py: not written")
        .says("linked.py: not written");
    assert_eq!([project.read("a.py"), project.read("linked.py")], [content.clone(), content]);
    assert_eq!(leftovers(&project), 0);
}

#[test]
fn a_file_that_changed_since_it_was_read_is_not_overwritten() {
    let project = Project::with(&[("a.py", SAFE)]);
    let mut review = start(&project, "--review");
    review.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    project.write("a.py", "edited = True\n");
    review.stdin.take().unwrap().write_all(b"y\n").unwrap();
    assert_eq!(review.wait().unwrap().code(), Some(2));
    assert_eq!((project.read("a.py").as_str(), leftovers(&project)), ("edited = True\n", 0));
}

#[test]
fn a_closed_pipe_still_means_findings() {
    let project = Project::with(&[("a.py", &SAFE.repeat(3000))]);
    for mode in ["--check", "--diff"] {
        let mut run = start(&project, mode);
        drop(run.stdout.take());
        assert_eq!(run.wait().unwrap().code(), Some(1));
    }
}

/// Many files, one of them hard-linked, to be caught in the middle of fixing.
struct Crowd {
    project: Project,
    old: String,
    new: String,
}

impl Crowd {
    const FILES: usize = 24;

    fn new() -> Self {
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

    fn reset(&self) {
        (0..Self::FILES).for_each(|index| self.project.write(format!("{index}.py"), &self.old));
    }

    /// How many files are new. Each of the others must be old.
    fn fixed_files(&self) -> usize {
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

    /// Sends `signal` to each run at a random moment after its first write.
    fn interrupt(&self, runs: usize, signal: libc::c_int) {
        let mut rng = fastrand::Rng::with_seed(1);
        // With the last file locked, no run can finish before its signal.
        let last = File::open(self.project.path("9.py")).unwrap();
        last.lock().unwrap();
        for _ in 0..runs {
            self.reset();
            let mut run = start(&self.project, "--fix");
            while self.project.read("0.py") == self.old {
                assert!(run.try_wait().unwrap().is_none(), "the run ended without writing");
                std::thread::sleep(Duration::from_micros(100));
            }
            std::thread::sleep(Duration::from_micros(rng.u64(..2000)));
            send(&run, signal);
            run.wait().unwrap();
            assert!((1..Self::FILES).contains(&self.fixed_files()));
        }
    }
}

#[test]
fn two_hundred_kills_lose_nothing() {
    Crowd::new().interrupt(200, libc::SIGKILL);
}

#[test]
fn ctrl_c_leaves_no_temporary_file() {
    let crowd = Crowd::new();
    crowd.interrupt(60, libc::SIGINT);
    assert_eq!(leftovers(&crowd.project), 0);
}

#[test]
fn two_runs_at_once_corrupt_nothing() {
    let crowd = Crowd::new();
    for _ in 0..10 {
        crowd.reset();
        for mut run in [start(&crowd.project, "--fix"), start(&crowd.project, "--fix")] {
            assert!(matches!(run.wait().unwrap().code(), Some(0 | 2)));
        }
        assert_eq!((crowd.fixed_files(), leftovers(&crowd.project)), (Crowd::FILES, 0));
    }
}

#[test]
fn ctrl_c_in_a_review_saves_what_was_accepted() {
    let project = Project::with(&[("a.py", &SAFE.repeat(2))]);
    let mut review = start(&project, "--review");
    let (mut answers, mut shown) = (review.stdin.take().unwrap(), Vec::new());
    answers.write_all(b"y\n").unwrap();
    while !shown.ends_with(b"(2/2)") {
        shown.push(0);
        review.stdout.as_mut().unwrap().read_exact(shown.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    // SAFETY: the process is our own child, and has not been waited for.
    unsafe { libc::kill(review.id().cast_signed(), libc::SIGINT) };
    assert_eq!(review.wait().unwrap().code(), Some(1));
    assert_eq!(project.read("a.py"), format!("{SAFE_FIXED}{SAFE}"));
}

#[test]
fn ctrl_c_stops_a_review_whose_answers_are_queued_or_given_for_all() {
    for answers in ["y\n".repeat(4000), "a\n".to_owned()] {
        let project = Project::new();
        (0..4).for_each(|index| project.write(format!("{index}.py"), SAFE.repeat(10)));
        // The review cannot get past the second file until the signal has been sent.
        let lock = File::open(project.path("1.py")).unwrap();
        lock.lock().unwrap();
        let mut command = project.command("--review");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut review = command.spawn().unwrap();
        review.stdin.as_mut().unwrap().write_all(answers.as_bytes()).unwrap();
        wait_for_a_lock(&mut review);
        send(&review, libc::SIGINT);
        review.wait().unwrap();
        assert_eq!(project.read("0.py"), SAFE_FIXED.repeat(10));
        assert_eq!(
            [project.read("2.py"), project.read("3.py")],
            [SAFE.repeat(10), SAFE.repeat(10)]
        );
    }
}

fn wait_for_a_lock(run: &mut Child) {
    let mut said = String::new();
    BufReader::new(run.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert!(said.contains(".py: waiting for another process"), "{said}");
}

fn send(run: &Child, signal: libc::c_int) {
    // SAFETY: the process is our own child, and has not been waited for.
    unsafe { libc::kill(run.id().cast_signed(), signal) };
}

#[test]
fn a_wait_for_a_lock_is_announced_and_nohup_is_obeyed() {
    let project = Project::with(&[("a.py", SAFE)]);
    let lock = File::open(project.path("a.py")).unwrap();
    lock.lock_shared().unwrap();
    let script = format!("trap '' HUP; exec {} --fix --quiet", env!("CARGO_BIN_EXE_pathfix"));
    let mut run =
        project.program("sh").args(["-c", &script]).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_a_lock(&mut run);
    send(&run, libc::SIGHUP);
    lock.unlock().unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(0));
    assert_eq!(project.read("a.py"), SAFE_FIXED);
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_fit_under_a_memory_cap() {
    let project = Project::new();
    (0..100).for_each(|index| project.write(format!("{index}.py"), SAFE));
    let script =
        format!("ulimit -v 2000000; exec {} --fix --threads 64", env!("CARGO_BIN_EXE_pathfix"));
    finish(project.program("sh").args(["-c", &script]), b"").exits(0).says("100 fixed");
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

#[test]
fn a_patch_of_files_inside_and_outside_applies_in_one_folder() {
    for paths in [". ../b", "own.py link.py"] {
        let project = Project::with(&[("a/own.py", SAFE), ("b/other.py", SAFE)]);
        symlink("../b/other.py", project.path("a/link.py")).unwrap();
        let run =
            finish(project.command(&format!("--diff {paths}")).current_dir(project.path("a")), b"");
        let run = run.says(&format!("apply the patch in {}\n", project.root.display()));
        project.git_apply(&run.bytes);
        assert_eq!([project.read("a/own.py"), project.read("b/other.py")], [SAFE_FIXED; 2]);
    }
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
