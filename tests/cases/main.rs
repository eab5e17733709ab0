//! Each case in testdata/ as a test named `FILE::NAME`. testdata/README.md describes the format.

mod case;
mod check;
mod cpython;
mod respelling;
mod scratch;
mod snapshot;
#[allow(dead_code, reason = "the `cli` tests use the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let suites: Vec<_> = case::read_suites().into_iter().map(Arc::new).collect();
    let mut trials = Vec::new();
    for suite in &suites {
        for (index, case) in suite.cases.iter().enumerate() {
            let name = format!("{}::{}", suite.name, case.name);
            let suite = Arc::clone(suite);
            trials.push(Trial::test(name, move || check::check(&suite, &suite.cases[index])));
        }
    }
    trials
        .push(Trial::test("snapshots::none-is-orphaned", move || snapshot::check_orphans(&suites)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
