//! Processes on Linux and macOS.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// Calls `handle` on another thread for each signal that asks us to stop.
pub fn listen_for_signals(handle: fn(i32)) -> io::Result<()> {
    let mut signals = Signals::new([0; 0])?;
    let subscription = signals.handle();
    // Catching SIGXFSZ is enough: a write past a file size limit then fails, and does not kill us.
    let listen = move || signals.forever().filter(|&signal| signal != SIGXFSZ).for_each(handle);
    std::thread::Builder::new().spawn(listen)?;
    // Under `nohup`, these must stay ignored.
    let of_terminal = [SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal));
    for signal in of_terminal.chain([SIGINT, SIGTERM, SIGXFSZ]) {
        subscription.add_signal(signal)?;
    }
    Ok(())
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: a zeroed `sigaction` is valid, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(command);
    shell
}

/// Whether the shell could not find or run the program.
pub fn could_not_start(_command: &str, status: ExitStatus) -> bool {
    matches!(status.code(), Some(126 | 127))
}

/// A process and all that it starts.
pub struct ProcessTree {
    pub root: Child,
}

impl ProcessTree {
    /// The process leads a session of its own, so that one signal reaches them all.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // SAFETY: `setsid` is async-signal-safe.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                Ok(())
            })
        };
        Ok(Self { root: command.spawn()? })
    }

    /// Signal 0 only asks.
    pub fn has_survivors(&self) -> bool {
        self.send(0)
    }

    pub fn pass_on(&self, signal: i32) {
        self.send(signal);
    }

    pub fn kill(&self) {
        self.send(SIGKILL);
    }

    fn send(&self, signal: i32) -> bool {
        // SAFETY: it only sends a signal, to the process group that `spawn` made.
        unsafe { libc::killpg(self.root.id().cast_signed(), signal) == 0 }
    }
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
