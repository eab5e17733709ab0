//! A run over files: find them, process them, print the results and choose the exit status.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::args::Args;
use super::console::Console;
use super::process::{Outcome, Plan};
use super::schedule::Scheduler;
use super::{Mode, Status, baselines, info, review};
use crate::config::{Error, Format, Resolver, Settings};
use crate::files::{self, Baseline, Discovery, Target, absolute, describe, path_text};
use crate::report::{self, Summary, Tally, describe_fault};
use crate::syntax::Parsing;
use crate::text::Fault;

pub fn run(
    args: &Args,
    mode: Mode,
    cwd: &Path,
    resolver: &Resolver,
    console: &Console,
) -> Result<Status, Error> {
    let stdin_path = args
        .reads_stdin()
        .then(|| absolute(cwd, args.stdin_filename.as_deref().unwrap_or(Path::new("-"))));
    // What concerns the run as a whole comes from the working directory's settings, or else the first path's.
    let mut general =
        resolver.settings_in(stdin_path.as_deref().and_then(Path::parent).unwrap_or(cwd))?;
    if let Some(first) =
        args.paths.first().filter(|_| general.origin.is_none() && stdin_path.is_none())
    {
        general = resolver.settings_for(&absolute(cwd, first))?;
    }
    let threads = general
        .get(|layer| layer.threads)
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
        .min(256);
    let is_quiet = general.is_on(|layer| layer.quiet);
    let (discovery, stdin) = match stdin_path {
        Some(_) if args.paths.len() > 1 => {
            return Err(Error("`-` cannot be combined with other paths".to_owned()));
        }
        Some(_) if mode == Mode::Review => {
            return Err(Error(
                "--review reads its answers from standard input, so it needs files".to_owned(),
            ));
        }
        Some(path) => {
            let bytes = files::read_all(std::io::stdin(), 0)
                .map_err(|error| Error(format!("standard input: {}", describe(&error))))?;
            let targets = (!files::is_force_excluded(&path, cwd, &general))
                .then(|| Target::virtual_file(path, general.clone()));
            (
                Discovery { targets: targets.into_iter().collect(), ..Discovery::default() },
                Some(bytes),
            )
        }
        None => (files::discover(cwd, &args.paths, resolver, threads)?, None),
    };
    let all_settings = distinct_settings(&general, &discovery);
    info::check_rule_names(args, &all_settings)?;
    let mut baselines = baselines::load(args, mode, cwd, &discovery)?;

    let lists_findings =
        matches!(mode, Mode::Check | Mode::Fix) && !general.is_on(|layer| layer.statistics);
    let findings_go_to_stderr = mode == Mode::Fix && stdin.is_some();
    let plan = Plan {
        mode,
        cwd,
        format: lists_findings.then(|| general.format()),
        palette: if findings_go_to_stderr { console.err } else { console.out },
        parsing: if args.parse_all { Parsing::Everything } else { Parsing::OnDemand },
        baselines: &baselines,
        stdin: stdin.as_deref(),
        named_folders: &discovery.folders,
    };
    if !is_quiet {
        notes(&plan, &all_settings, &discovery).iter().for_each(|note| console.note(note));
    }
    let mut scheduler = Scheduler::new(&discovery, threads, console.err.is_terminal && !is_quiet);
    let mut outcomes = process(&plan, &all_settings, &discovery, &mut scheduler, console)?;

    let mut tally = Tally::default();
    outcomes.iter_mut().for_each(|outcome| tally.add(std::mem::take(&mut outcome.tally)));
    tally.failed += discovery.problems.len();
    tally.stale += baselines
        .iter()
        .filter(|_| mode != Mode::WriteBaseline)
        .map(Baseline::orphans)
        .sum::<usize>();
    let mut extra = report_faults(&plan, &discovery, &outcomes, console);
    if general.is_on(|layer| layer.statistics) && matches!(mode, Mode::Check | Mode::Fix) {
        extra += &if general.format() == Format::Json {
            tally.statistics_as_json()
        } else {
            tally.statistics()
        };
    }
    print(&plan, &outcomes, &extra, &all_settings, console)?;

    let is_lintrunner = plan.format == Some(Format::Lintrunner);
    let closing = match mode {
        Mode::Check => tally.closing_line(Summary::Check),
        Mode::Diff => tally.closing_line(Summary::Diff),
        Mode::Fix => tally.closing_line(Summary::Fix),
        Mode::Review => tally.closing_line(Summary::Review),
        Mode::WriteBaseline => baselines::write(&mut baselines[0], cwd, &discovery, outcomes)?,
    };
    if !is_quiet && !is_lintrunner {
        console.say(format!("{}\n", report::printable(&closing)).as_bytes());
    }
    let has_findings = if mode == Mode::Diff {
        tally.changed_files > 0
    } else {
        tally.findings() > 0 && mode != Mode::WriteBaseline
    };
    Ok(match () {
        // lintrunner discards all messages on any other status; the failures are among them.
        () if is_lintrunner => Status::Clean,
        () if tally.failed > 0 => Status::Error,
        () if has_findings && !general.is_on(|layer| layer.exit_zero) => Status::Findings,
        () => Status::Clean,
    })
}

fn distinct_settings<'a>(
    general: &'a Arc<Settings>,
    discovery: &'a Discovery,
) -> Vec<&'a Settings> {
    let mut seen = BTreeSet::new();
    let all = [general].into_iter().chain(discovery.targets.iter().map(|target| &target.settings));
    all.filter(|settings| seen.insert(Arc::as_ptr(settings))).map(AsRef::as_ref).collect()
}

fn notes(plan: &Plan, all_settings: &[&Settings], discovery: &Discovery) -> BTreeSet<String> {
    let too_old = all_settings.iter().filter(|settings| !settings.too_new.is_empty());
    let rules = too_old.map(|settings| {
        format!(
            "the project supports Pythons older than 3.8, so these rules are off: {}",
            settings.too_new.join(", ")
        )
    });
    let outside = discovery
        .targets
        .iter()
        .filter(|target| plan.mode == Mode::Diff && !target.path.starts_with(plan.cwd));
    let roots = outside
        .map(|target| format!("apply the patch in {}", path_text(&plan.patch_root(&target.path))));
    rules
        .chain(roots)
        .chain(discovery.passed_over.iter().map(|path| {
            format!("{}: not a Python file, so left alone", path_text(plan.shown(path)))
        }))
        .collect()
}

fn process(
    plan: &Plan,
    all_settings: &[&Settings],
    discovery: &Discovery,
    scheduler: &mut Scheduler,
    console: &Console,
) -> Result<Vec<Outcome>, Error> {
    let writes = matches!(plan.mode, Mode::Fix | Mode::Review | Mode::WriteBaseline);
    if writes && plan.mode != Mode::Review {
        files::on_interrupt(|| std::process::exit(130));
    }
    let has_project_rules =
        all_settings.iter().any(|settings| !settings.project_rules().is_empty());
    if plan.mode != Mode::Review && !(writes && has_project_rules) {
        return Ok(scheduler.process_all(plan));
    }
    // A dry run finds a rule that never settles before anything is written, and counts a review's queue.
    let dry_mode = if plan.mode == Mode::Fix { Mode::Diff } else { Mode::Check };
    let dry =
        scheduler.process_all(&Plan { mode: dry_mode, format: None, baselines: &[], ..*plan });
    let unsettled = discovery.targets.iter().zip(&dry).filter(|(_, outcome)| outcome.is_unsettled);
    if let Some(message) = unsettled
        .filter_map(|(target, outcome)| {
            Some(describe_fault(plan.shown(&target.path), outcome.fault.as_ref()?))
        })
        .next()
    {
        return Err(Error(format!("{message}; nothing was written")));
    }
    match plan.mode {
        Mode::Review => Ok(review::review(plan, &discovery.targets, dry, scheduler, console)),
        _ => Ok(scheduler.process_all(plan)),
    }
}

/// Prints each warning and failure, in path order. Returns what lintrunner must be told of them.
fn report_faults(
    plan: &Plan,
    discovery: &Discovery,
    outcomes: &[Outcome],
    console: &Console,
) -> String {
    for (target, outcome) in discovery.targets.iter().zip(outcomes) {
        for warning in &outcome.warnings {
            console.warn(&describe_fault(plan.shown(&target.path), warning));
        }
    }
    let of_files = discovery
        .targets
        .iter()
        .zip(outcomes)
        .filter_map(|(target, outcome)| Some((&target.path, outcome.fault.clone()?)));
    let faults: BTreeMap<_, _> = discovery
        .problems
        .iter()
        .map(|(path, cause)| (path, Fault::new(cause)))
        .chain(of_files)
        .collect();
    faults.iter().for_each(|(path, fault)| console.error(&describe_fault(plan.shown(path), fault)));
    let for_lintrunner = faults.iter().filter(|_| plan.format == Some(Format::Lintrunner));
    for_lintrunner.map(|(path, fault)| report::lintrunner_fault(path, fault)).collect()
}

fn print(
    plan: &Plan,
    outcomes: &[Outcome],
    extra: &str,
    all_settings: &[&Settings],
    console: &Console,
) -> Result<(), Error> {
    let outputs: Vec<_> = outcomes
        .iter()
        .map(|outcome| outcome.output.as_slice())
        .filter(|output| !output.is_empty())
        .collect();
    let rules = || {
        all_settings
            .iter()
            .flat_map(|settings| info::rule_summaries(settings))
            .collect::<BTreeMap<_, _>>()
            .into_iter()
            .collect()
    };
    let [open, separator, close] = plan
        .format
        .map(|format| report::frame(format, rules, outputs.is_empty()))
        .unwrap_or_default();
    let separated = outputs
        .iter()
        .enumerate()
        .flat_map(|(index, &output)| [if index == 0 { &[] } else { separator.as_bytes() }, output]);
    let pieces =
        [open.as_bytes()].into_iter().chain(separated).chain([close.as_bytes(), extra.as_bytes()]);
    match plan.stdin.filter(|_| plan.mode == Mode::Fix) {
        // An editor replaces its buffer with this, so it is printed whatever happened.
        Some(input) => {
            pieces.for_each(|piece| console.say(piece));
            console.print([outcomes
                .first()
                .and_then(|outcome| outcome.fixed_input.as_deref())
                .unwrap_or(input)])
        }
        None => console.print(pieces),
    }
}
