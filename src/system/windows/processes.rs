//! Processes on Windows.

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

pub fn memory_cap() -> usize {
    usize::MAX
}
