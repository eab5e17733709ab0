//! What every case must satisfy.

use std::path::Path;

use libtest_mimic::Failed;

use crate::case::{Case, Expectation, Files, PROGRAM, Suite};
use crate::scratch::{Fixed, Scratch, ways_to_start};
use crate::support::{is_set, python};
use crate::{cpython, respelling, snapshot};

/// What pathfix makes of a case.
pub struct Outcome {
    pub report: String,
    pub safe: Fixed,
    pub with_unsafe: Fixed,
}

pub fn check(suite: &Suite, case: &Case) -> Result<(), Failed> {
    let scratch = Scratch::new(suite, case);
    let outcome = Outcome {
        report: scratch.report(&case.files, ""),
        safe: scratch.fix(&case.files, ""),
        with_unsafe: scratch.fix(&case.files, "--unsafe-fixes"),
    };
    // Harm comes first: it is the worst news, and must never be blessed.
    if !is_set("PATHFIX_QUICK") {
        match &case.expectation {
            Expectation::Layout(after) => check_crlf(&scratch, case, after)?,
            _ => {
                check_under_cpython(&scratch, case, &outcome)?;
                respelling::check(&scratch, case)?;
            }
        }
        check_stable(&scratch, case, &outcome.safe, "")?;
        if outcome.with_unsafe != outcome.safe {
            check_stable(&scratch, case, &outcome.with_unsafe, "--unsafe-fixes")?;
            check_two_steps(&scratch, case, &outcome)?;
        }
    }
    check_expectation(case, &outcome)?;
    check_marked_lines(case, &outcome)?;
    snapshot::check(suite, case, &snapshot::render(case, &outcome))
}

/// A failure that shows how `after` differs from `before`.
fn failure(message: &str, before: &Files, after: &Files) -> Result<(), Failed> {
    Err(format!("{message}\n{}", snapshot::changes(before, after)).into())
}

fn check_expectation(case: &Case, outcome: &Outcome) -> Result<(), Failed> {
    let safe_rewrites = outcome.safe.files != case.files;
    let unsafe_rewrites = outcome.with_unsafe.files != case.files;
    let is_met = match &case.expectation {
        Expectation::Fix => safe_rewrites && unsafe_rewrites,
        Expectation::Unsafe => !safe_rewrites && unsafe_rewrites,
        Expectation::Keep => !safe_rewrites && !unsafe_rewrites,
        Expectation::Any => true,
        Expectation::Layout(after) => return check_layout(after, &outcome.safe),
    };
    if is_met {
        return Ok(());
    }
    Err(format!("the label is not met:\n{}", snapshot::render(case, outcome)).into())
}

fn check_layout(expected: &str, result: &Fixed) -> Result<(), Failed> {
    if result.files[PROGRAM] == expected {
        return Ok(());
    }
    let expected = Files::from([(PROGRAM.to_owned(), expected.to_owned())]);
    failure("the result (+) is not the expected text (-):", &expected, &result.files)
}

fn check_crlf(scratch: &Scratch, case: &Case, after: &str) -> Result<(), Failed> {
    let with_crlf = |text: &str| text.replace('\n', "\r\n");
    let files = Files::from([(PROGRAM.to_owned(), with_crlf(&case.files[PROGRAM]))]);
    check_layout(&with_crlf(after), &scratch.fix(&files, ""))
}

fn check_marked_lines(case: &Case, outcome: &Outcome) -> Result<(), Failed> {
    let contains =
        |result: &Fixed, text: &str| result.files.values().any(|file| file.contains(text));
    let result = match case.expectation {
        Expectation::Fix => &outcome.safe,
        _ => &outcome.with_unsafe,
    };
    for text in &case.in_result {
        if !contains(result, text) {
            return failure(&format!("the result lacks {text:?}:"), &case.files, &result.files);
        }
    }
    for text in &case.in_no_result {
        for result in [&outcome.safe, &outcome.with_unsafe] {
            if contains(result, text) {
                return failure(&format!("the result has {text:?}:"), &case.files, &result.files);
            }
        }
    }
    for text in &case.in_report {
        if !outcome.report.contains(text) {
            return Err(format!("the report lacks {text:?}:\n{}", outcome.report).into());
        }
    }
    Ok(())
}

/// `--fix` and then `--unsafe-fixes` gives the same text as `--unsafe-fixes` alone.
fn check_two_steps(scratch: &Scratch, case: &Case, outcome: &Outcome) -> Result<(), Failed> {
    if outcome.safe.files == case.files {
        return Ok(());
    }
    let in_two_steps = scratch.fix(&outcome.safe.files, "--unsafe-fixes");
    if in_two_steps.files == outcome.with_unsafe.files {
        return Ok(());
    }
    let message = "--unsafe-fixes gives other text after --fix (+) than alone (-):";
    failure(message, &outcome.with_unsafe.files, &in_two_steps.files)
}

/// Parsing everything gives the same result, and a second run changes nothing.
fn check_stable(scratch: &Scratch, case: &Case, first: &Fixed, flags: &str) -> Result<(), Failed> {
    let fully_parsed = scratch.fix(&case.files, &format!("{flags} --parse-all"));
    if fully_parsed != *first {
        return Err(format!("--parse-all gives\n{fully_parsed:#?}\ninstead of\n{first:#?}").into());
    }
    if first.files == case.files {
        return Ok(());
    }
    let second = scratch.fix(&first.files, flags);
    if second.files != first.files {
        let message = format!("a second run of --fix {flags} changes it again:");
        return failure(&message, &first.files, &second.files);
    }
    Ok(())
}

fn check_under_cpython(scratch: &Scratch, case: &Case, outcome: &Outcome) -> Result<(), Failed> {
    let Some(python) = python(case.minor) else {
        return Ok(());
    };
    let safe = &outcome.safe.files;
    let with_all_rules = &scratch.fix_by_all_rules(&case.files);
    if cfg!(unix) || !case.needs_unix {
        let mut results = vec![("--fix", safe)];
        if with_all_rules != safe {
            results.push(("--fix --select ALL", with_all_rules));
        }
        check_behaviour(scratch, case, python, results)?;
    }

    for result in [safe, with_all_rules, &outcome.with_unsafe.files] {
        for (name, old) in &case.files {
            if result[name] == *old {
                continue;
            }
            if let Some(complaint) = cpython::complaint(python, old, &result[name]) {
                return failure(&format!("BROKEN: {name} {complaint}"), &case.files, result);
            }
        }
    }
    Ok(())
}

/// The program prints the same after each command.
fn check_behaviour(
    scratch: &Scratch,
    case: &Case,
    python: &Path,
    results: Vec<(&str, &Files)>,
) -> Result<(), Failed> {
    let ways = ways_to_start(case);
    let before = scratch.behaviour(python, &case.files, ways);
    if let Some(run) = before.iter().find(|run| run.code != 0 || run.out.is_empty()) {
        return Err(format!("the case itself fails or prints nothing:\n{}", run.err).into());
    }
    for (command, result) in results.into_iter().filter(|(_, result)| **result != case.files) {
        let after = scratch.behaviour(python, result, ways);
        if let Some((old, new)) = before.iter().zip(&after).find(|(old, new)| old != new) {
            let message = format!(
                "BROKEN: it printed\n{}{}but after {command} it prints\n{}{}",
                old.out, old.err, new.out, new.err
            );
            return failure(&message, &case.files, result);
        }
    }
    Ok(())
}
