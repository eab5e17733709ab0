//! Runs the observed command, and stops all of it when we are told to stop.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::system::{self, ProcessTree, interrupt};

const POLL: Duration = Duration::from_millis(10);
/// How long what the command has left in the background may take to finish.
const WAIT_FOR_BACKGROUND: Duration = Duration::from_secs(3);
/// How long the command may take to tidy up before it is killed.
const GRACE: Duration = Duration::from_secs(3);

pub enum Ending {
    Finished(ExitStatus),
    Interrupted(i32),
}

/// Our standard output is for findings and patches, and our standard input for a review's answers,
/// so the command gets neither. `is_busy` says whether something that it started is still at work.
pub fn run(command: &str, shim_folder: &Path, is_busy: impl Fn() -> bool) -> io::Result<Ending> {
    let mut shell = system::shell(command);
    shell.env("PYTHONPATH", python_path(shim_folder)?).stdin(Stdio::null()).stdout(io::stderr());
    let mut processes = ProcessTree::spawn(&mut shell)?;
    let mut deadline = None;
    loop {
        if let Some(signal) = interrupt::caught() {
            stop(&mut processes, signal);
            return Ok(Ending::Interrupted(signal));
        }
        if let Some(status) = processes.root.try_wait()? {
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + WAIT_FOR_BACKGROUND);
            // In this order: on Windows, `is_busy` could keep a starting process from its probes.
            if Instant::now() > deadline || !(processes.has_survivors() || is_busy()) {
                return Ok(Ending::Finished(status));
            }
        }
        std::thread::sleep(POLL);
    }
}

/// Passes the signal on, and kills whatever outlasts the grace period.
fn stop(processes: &mut ProcessTree, signal: i32) {
    processes.pass_on(signal);
    if !ends_in_time(processes) {
        processes.kill();
        // Windows cannot delete the shim's folder while a dying process has a file open there.
        ends_in_time(processes);
    }
}

fn ends_in_time(processes: &mut ProcessTree) -> bool {
    let deadline = Instant::now() + GRACE;
    while matches!(processes.root.try_wait(), Ok(None)) || processes.has_survivors() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(POLL);
    }
    true
}

fn python_path(shim_folder: &Path) -> io::Result<OsString> {
    let mut folders = vec![std::path::absolute(shim_folder)?];
    // An empty entry would add the working directory.
    if let Some(own) = std::env::var_os("PYTHONPATH").filter(|own| !own.is_empty()) {
        folders.extend(std::env::split_paths(&own));
    }
    std::env::join_paths(folders).map_err(io::Error::other)
}
