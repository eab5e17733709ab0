//! Processes on Linux and macOS.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};

/// How long the command may take to tidy up before it is killed.
const GRACE: Duration = Duration::from_secs(3);

const POLL: Duration = Duration::from_millis(10);

static CAUGHT: AtomicI32 = AtomicI32::new(0);

extern "C" fn note(signal: libc::c_int) {
    CAUGHT.store(signal, Ordering::Relaxed);
}

/// While this lives, the signals that would end us are only noted.
pub struct Signals(Vec<(libc::c_int, libc::sigaction)>);

impl Signals {
    pub fn catch() -> Self {
        let mut replaced = Vec::new();
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
            // SAFETY: a zeroed `sigaction` is valid, and the handler only stores to an atomic.
            unsafe {
                let mut old: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &raw mut old);
                // Under `nohup`, a hangup must stay ignored.
                if old.sa_sigaction != libc::SIG_IGN {
                    libc::signal(signal, note as *const () as libc::sighandler_t);
                    replaced.push((signal, old));
                }
            }
        }
        Self(replaced)
    }

    pub fn caught(&self) -> Option<i32> {
        let signal = CAUGHT.load(Ordering::Relaxed);
        (signal != 0).then_some(signal)
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        for (signal, old) in &self.0 {
            // SAFETY: this puts back what `sigaction` gave us.
            unsafe { libc::sigaction(*signal, old, std::ptr::null_mut()) };
        }
    }
}

/// The shell leads a session of its own, so that one signal reaches all that it starts.
pub fn shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(command);
    // SAFETY: `setsid` is async-signal-safe.
    unsafe {
        shell.pre_exec(|| {
            libc::setsid();
            Ok(())
        })
    };
    shell
}

/// Whether any process of the shell's group is left. Signal 0 only asks.
pub fn has_survivors(child: &Child) -> bool {
    // SAFETY: it sends no signal.
    unsafe { libc::killpg(child.id().cast_signed(), 0) == 0 }
}

/// Passes the signal on, and kills whatever outlasts the grace period.
pub fn stop(child: &mut Child, signal: i32) {
    let group = child.id().cast_signed();
    // SAFETY: it only sends a signal, to the process group that `shell` made.
    let send = |signal| unsafe { libc::killpg(group, signal) == 0 };
    send(signal);
    let deadline = Instant::now() + GRACE;
    while Instant::now() < deadline {
        if !matches!(child.try_wait(), Ok(None)) && !has_survivors(child) {
            return;
        }
        std::thread::sleep(POLL);
    }
    send(libc::SIGKILL);
    _ = child.wait();
}

pub fn memory_cap() -> usize {
    let cap = |resource| {
        let mut limit =
            libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the pointer is to a live value of the right type.
        unsafe { libc::getrlimit(resource, &raw mut limit) };
        usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
    };
    cap(libc::RLIMIT_AS).min(cap(libc::RLIMIT_DATA))
}
