//! The command: flags in, output and an exit status out.

mod args;
mod baselines;
mod console;
mod info;
mod process;
mod review;
mod run;
mod schedule;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::config::{Error, Resolver};
use crate::files::describe;
use args::{Args, expand_argument_files};
use console::Console;

/// Room for the deepest expression that the limits allow.
const STACK_BYTES: usize = 64 << 20;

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
    let outcome = std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || dispatch(&console));
        let worker = worker
            .map_err(|error| Error(format!("cannot start a thread: {}", describe(&error))))?;
        worker.join().unwrap_or_else(|_| Err(Error("internal error; please report this bug, with the output of a run under RUST_BACKTRACE=1".to_owned())))
    });
    let status = outcome.unwrap_or_else(|Error(message)| {
        console.error(&message);
        Status::Error
    });
    ExitCode::from(status as u8)
}

fn dispatch(console: &Console) -> Result<Status, Error> {
    let (arguments, has_empty_list) = expand_argument_files(std::env::args_os())?;
    let mut args = match Args::try_parse_from(arguments) {
        Ok(args) => args,
        Err(error) => {
            _ = error.print();
            return Ok(if error.use_stderr() { Status::Error } else { Status::Clean });
        }
    };
    if args.paths.is_empty() && !has_empty_list && !args.reads_stdin() {
        args.paths.push(PathBuf::from("."));
    }
    let cwd = std::env::current_dir().map_err(|error| {
        Error(format!("cannot read the working directory: {}", describe(&error)))
    })?;
    let resolver = Resolver::new(&cwd, args.options(&cwd)?, args.sources(&cwd), args.review)?;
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
