//! The command: flags in, output and an exit status out.

mod args;
mod baselines;
mod changes;
mod console;
mod evidence;
mod info;
mod output;
mod process;
mod prompt;
mod review;
mod run;
mod schedule;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use crate::config::{Error, Resolver};
use crate::files::describe;
use crate::server::{self, Invocation};
use crate::syntax::limits::STACK_BYTES;
use crate::system;
use args::{Args, expand_argument_files};
use console::Console;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Check,
    Diff,
    Fix,
    Review,
    WriteBaseline,
}

#[derive(Clone, Copy)]
enum Status {
    Clean = 0,
    Findings = 1,
    Error = 2,
}

/// Runs pathfix with the process's own arguments. Call it once, before starting any thread.
pub fn run() -> ExitCode {
    // SAFETY: nothing has been parsed, and this is the only thread.
    unsafe { crate::syntax::use_allocator() };
    // A panic is caught and reported with the file that caused it.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let console = Console::new();
    let given = expand_argument_files(std::env::args_os());
    let is_for_an_editor = match &given {
        Ok((arguments, _)) => is_editor_command(arguments),
        Err(_) => is_editor_command(&Vec::from_iter(std::env::args_os())),
    };
    let outcome = given.and_then(|(arguments, has_empty_list)| {
        on_large_stack(|| dispatch(arguments, has_empty_list, &console))
    });
    let status = outcome.unwrap_or_else(|Error(message)| {
        console.error(&message);
        Status::Error
    });
    if is_for_an_editor && matches!(status, Status::Error) {
        console.give_input_back();
    }
    ExitCode::from(status as u8)
}

/// Whether an editor will replace its buffer with our output, even if the other flags are wrong.
fn is_editor_command(arguments: &[OsString]) -> bool {
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let names_input =
        |argument: &OsString| argument.as_encoded_bytes().starts_with(b"--stdin-filename");
    has("--fix") && (has("-") || arguments.iter().any(names_input))
}

fn on_large_stack(work: impl FnOnce() -> Result<Status, Error> + Send) -> Result<Status, Error> {
    const BUG: &str =
        "internal error; please report this bug, with the output of a run under RUST_BACKTRACE=1";
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
            Ok(worker) => worker.join().unwrap_or_else(|_| Err(Error(BUG.to_owned()))),
            Err(error) => Err(Error(format!("cannot start a thread: {}", describe(&error)))),
        }
    })
}

fn dispatch(
    arguments: Vec<OsString>,
    has_empty_list: bool,
    console: &Console,
) -> Result<Status, Error> {
    let mut args = match Args::try_parse_from(arguments) {
        Ok(args) => args,
        Err(error) => {
            _ = error.print();
            return Ok(if error.use_stderr() { Status::Error } else { Status::Clean });
        }
    };
    args.paths = args.paths.into_iter().flat_map(system::expand_wildcards).collect();
    if args.paths.is_empty() && !has_empty_list && !args.reads_stdin() {
        args.paths.push(PathBuf::from("."));
    }
    let cwd = system::working_directory().map_err(|error| {
        Error(format!("cannot read the working directory: {}", describe(&error)))
    })?;
    if args.server {
        return serve(&args, &cwd);
    }
    let resolver = Resolver::new(&cwd, args.settings_request(&cwd)?)?;
    if let Some(text) = info::answer(&args, &cwd, &resolver)? {
        return console.print([text.as_bytes()]).map(|()| Status::Clean);
    }
    let flags = [
        (args.diff, Mode::Diff),
        (args.fix, Mode::Fix),
        (args.review, Mode::Review),
        (args.write_baseline.is_some(), Mode::WriteBaseline),
    ];
    let mode = flags
        .into_iter()
        .find_map(|(is_given, mode)| is_given.then_some(mode))
        .unwrap_or(Mode::Check);
    run::run(&args, mode, &cwd, &resolver, console)
}

fn serve(args: &Args, cwd: &Path) -> Result<Status, Error> {
    let flags = || args.settings_request(cwd);
    // A wrong flag cannot be mended while the server runs, as a settings file can.
    flags()?;
    let was_shut_down = server::serve(&Invocation { cwd, flags: &flags, parsing: args.parsing() })?;
    // The protocol asks for 1 if the editor has gone without saying so.
    Ok(if was_shut_down { Status::Clean } else { Status::Findings })
}
