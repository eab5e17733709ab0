//! Runs the observed command, and stops all of it when we are told to stop.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub use platform::Signals;

const POLL: Duration = Duration::from_millis(10);
/// How long what the command has left in the background may take to finish.
const WAIT_FOR_BACKGROUND: Duration = Duration::from_secs(3);

pub enum Ending {
    Finished(ExitStatus),
    Interrupted(i32),
}

/// Our standard output is for findings and patches, and our standard input for a review's answers,
/// so the command gets neither. `is_busy` says whether something that it started is still at work.
pub fn run(
    command: &str,
    shim_folder: &Path,
    signals: &Signals,
    is_busy: impl Fn() -> bool,
) -> io::Result<Ending> {
    let mut child = platform::shell(command)
        .env("PYTHONPATH", python_path(shim_folder)?)
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .spawn()?;
    let mut deadline = None;
    loop {
        if let Some(signal) = signals.caught() {
            platform::stop(&mut child, signal);
            return Ok(Ending::Interrupted(signal));
        }
        if let Some(status) = child.try_wait()? {
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + WAIT_FOR_BACKGROUND);
            if Instant::now() > deadline || !(is_busy() || platform::has_survivors(&child)) {
                return Ok(Ending::Finished(status));
            }
        }
        std::thread::sleep(POLL);
    }
}

fn python_path(shim_folder: &Path) -> io::Result<OsString> {
    let mut folders = vec![std::path::absolute(shim_folder)?];
    // An empty entry would add the working directory.
    if let Some(own) = std::env::var_os("PYTHONPATH").filter(|own| !own.is_empty()) {
        folders.extend(std::env::split_paths(&own));
    }
    std::env::join_paths(folders).map_err(io::Error::other)
}

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::atomic::{AtomicI32, Ordering};
    use std::time::{Duration, Instant};

    /// How long the command may take to tidy up before it is killed.
    const GRACE: Duration = Duration::from_secs(3);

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
            std::thread::sleep(super::POLL);
        }
        send(libc::SIGKILL);
        _ = child.wait();
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::atomic::{AtomicBool, Ordering};

    const SIGINT: i32 = 2;

    static IS_CAUGHT: AtomicBool = AtomicBool::new(false);

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
    }

    extern "system" fn note(_event: u32) -> i32 {
        IS_CAUGHT.store(true, Ordering::Relaxed);
        1
    }

    /// While this lives, Ctrl-C is only noted. The console sends it to the command as well.
    pub struct Signals;

    impl Signals {
        pub fn catch() -> Self {
            // SAFETY: the handler only stores to an atomic.
            unsafe { SetConsoleCtrlHandler(note, 1) };
            Self
        }

        pub fn caught(&self) -> Option<i32> {
            IS_CAUGHT.load(Ordering::Relaxed).then_some(SIGINT)
        }
    }

    impl Drop for Signals {
        fn drop(&mut self) {
            // SAFETY: this removes the handler that `catch` added.
            unsafe { SetConsoleCtrlHandler(note, 0) };
        }
    }

    pub fn shell(command: &str) -> Command {
        let mut shell = Command::new("cmd");
        shell.args(["/S", "/C"]).raw_arg(format!("\"{command}\""));
        shell
    }

    /// Windows has no process groups to ask.
    pub fn has_survivors(_: &Child) -> bool {
        false
    }

    pub fn stop(child: &mut Child, _signal: i32) {
        _ = child.kill();
        _ = child.wait();
    }
}
