//! `--observe` and `--evidence`: run the user's command with probes, and keep what they saw.
//!
//! The command gets a temporary folder on `PYTHONPATH`. It holds the shim, the plan of what to
//! watch, and the log that the shim writes.

mod command;
mod log;
mod plan;
mod store;

use std::io;
use std::path::Path;
use std::process::ExitStatus;

pub use plan::{FilePlan, FileResult};
pub use store::{Evidence, FixedText};

use crate::evidence::Probe;
use crate::files::describe;
use crate::system::{self, interrupt};
use command::Ending;
use log::Log;

const SHIM: [(&str, &str); 2] = [
    ("sitecustomize.py", include_str!("shim/sitecustomize.py")),
    ("pathfix_probes.py", include_str!("shim/pathfix_probes.py")),
];
/// Every process would compile it, so it is written only for a plan that needs it.
const ZIP_PROBE: (&str, &str) = ("pathfix_zips.py", include_str!("shim/pathfix_zips.py"));

pub struct ObservedRun {
    pub status: ExitStatus,
    /// One for each planned file.
    pub files: Vec<FileResult>,
}

pub enum Failure {
    /// A signal with this number came, and the command has been stopped.
    Interrupted(i32),
    Error(String),
}

/// Runs `command` in a shell. Callers are named from `root`.
pub fn observe(command: &str, files: &[FilePlan], root: &Path) -> Result<ObservedRun, Failure> {
    let failed_to = |action: &'static str| {
        move |error: io::Error| Failure::Error(format!("cannot {action}: {}", describe(&error)))
    };
    interrupt::on_interrupt(|signal| exit_for(signal));
    // It is made first and so dropped last: no signal can end us while the folder exists.
    let _busy = interrupt::hold_off();
    let folder = tempfile::Builder::new().prefix("pathfix-").tempdir();
    let folder = folder.map_err(failed_to("make a temporary folder"))?;
    prepare(folder.path(), files).map_err(failed_to("write the probes"))?;
    let ending = command::run(command, folder.path(), || Log::is_in_use(folder.path()));
    let status = match ending.map_err(failed_to("start the command"))? {
        Ending::Finished(status) => status,
        Ending::Interrupted(signal) => return Err(Failure::Interrupted(signal)),
    };
    let log = Log::read(folder.path(), root).map_err(failed_to("read what the probes saw"))?;
    if let Some(signal) = interrupt::caught() {
        return Err(Failure::Interrupted(signal));
    }
    if !log.has_loaded_a_file() {
        return Err(Failure::Error(why_nothing_loaded(command, status, &log)));
    }
    Ok(ObservedRun { status, files: plan::results_from(files, &log) })
}

/// Ends the process with the status that a shell gives one which a signal has killed.
pub fn exit_for(signal: i32) -> ! {
    std::process::exit(128 + signal)
}

fn prepare(folder: &Path, files: &[FilePlan]) -> io::Result<()> {
    let watches_zip = files.iter().any(|file| file.asks(Probe::SameLength));
    for (name, source) in SHIM.into_iter().chain(watches_zip.then_some(ZIP_PROBE)) {
        std::fs::write(folder.join(name), source)?;
    }
    Log::prepare(folder, plan::count_numbers(files))?;
    plan::write(&folder.join("plan"), files)
}

fn why_nothing_loaded(command: &str, status: ExitStatus, log: &Log) -> String {
    if !log.has_started() && system::could_not_start(command, status) {
        return format!(
            "cannot start `{command}`: is the program installed, executable and on PATH?"
        );
    }
    let cause = if log.has_started() {
        "Python ran, but loaded none of the files that have something to observe. A tool such as \
         tox may have dropped PYTHONPATH on the way to the tests, or they may import another \
         version of the code"
    } else {
        "no CPython 3.8 or later started with the PYTHONPATH that pathfix set. Does the command \
         pass -I, -E or -S to Python, or replace PYTHONPATH, as tox does?"
    };
    let failure = failure_of(status).map(|how| format!("the command {how}, and "));
    format!("{}no probe was loaded: {cause}", failure.unwrap_or_default())
}

/// How a command failed, if it did.
pub fn failure_of(status: ExitStatus) -> Option<String> {
    match status.code() {
        Some(0) => None,
        Some(code) => Some(format!("failed with status {code}")),
        None => Some(format!("was killed ({status})")),
    }
}

#[cfg(test)]
mod tests {
    use super::SHIM;
    use crate::evidence::Probe;

    #[test]
    fn the_shim_has_every_probe() {
        // The probe of a `zip` is a watch of its own.
        for probe in Probe::PLAIN.iter().filter(|&&probe| probe != Probe::SameLength) {
            assert!(SHIM[1].1.contains(&format!("\n    \"{}\": ", probe.name())), "{probe:?}");
        }
    }
}
