//! Writing under Unix's modes, limits, locks and signals.

use std::fs::{File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{Project, SAFE, SAFE_FIXED, finish};
use crate::writing::Crowd;

#[test]
fn mode_and_owner_are_kept() {
    let project = Project::with(&[("a.py", SAFE)]);
    let path = project.path("a.py");
    // Only root can give a file away; for anyone else the owner is checked as it is.
    _ = chown(&path, Some(1234), Some(4321));
    std::fs::set_permissions(&path, Permissions::from_mode(0o751)).unwrap();
    let rights = || path.metadata().map(|found| (found.mode(), found.uid(), found.gid())).unwrap();
    let before = rights();
    project.run("--fix").exits(0);
    assert_eq!((rights(), project.read("a.py").as_str()), (before, SAFE_FIXED));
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
    assert_eq!(project.leftovers(), 0);
}

impl Crowd {
    /// Sends `signal` to each run at a random moment after its first write.
    fn interrupt(&self, runs: usize, signal: libc::c_int) {
        let mut rng = fastrand::Rng::with_seed(1);
        // With the last file locked, no run can finish before its signal.
        let last = File::open(self.project.path("9.py")).unwrap();
        last.lock().unwrap();
        for _ in 0..runs {
            self.reset();
            let mut run = self.project.start("--fix");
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
    assert_eq!(crowd.project.leftovers(), 0);
}

#[test]
fn ctrl_c_in_a_review_saves_what_was_accepted() {
    let project = Project::with(&[("a.py", &SAFE.repeat(2))]);
    let mut review = project.start("--review");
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
