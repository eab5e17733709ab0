//! A run over files: find them, decide about them all, carry that out, and report.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;

use super::args::Args;
use super::console::Console;
use super::evidence::Observer;
use super::process::{Outcome, Plan};
use super::schedule::Scheduler;
use super::{Mode, Status, baselines, changes, output, review};
use crate::check::thread_count;
use crate::config::{Error, Format, Resolver, Settings, advise_exclusions, check_rule_names};
use crate::engine::{Cause, Document};
use crate::files::{self, Baseline, Discovery, Target};
use crate::report::{self, Summary, Tally, describe_fault};
use crate::semantic::Replacement;
use crate::system::{absolute, interrupt, path_text};

pub fn run(
    args: &Args,
    mode: Mode,
    cwd: &Path,
    resolver: &Resolver,
    console: &Console,
) -> Result<Status, Error> {
    let stdin_name = args.stdin_filename.as_deref().unwrap_or(Path::new("-"));
    let stdin_path = args.reads_stdin().then(|| absolute(cwd, stdin_name));
    let general = general_settings(args, stdin_path.as_deref(), cwd, resolver)?;
    let threads = thread_count(general.get(|layer| layer.threads));
    let stdin = read_stdin(args, mode, console)?;
    let discovery = match stdin_path {
        Some(path) if files::is_force_excluded(&path, cwd, resolver) => Discovery::default(),
        Some(path) => Discovery::of_texts(vec![Target::of_text(path, general.clone())]),
        None => files::discover(cwd, &args.paths, resolver, threads)?,
    };
    let all_settings = distinct_settings(&general, &discovery);
    check_rule_names(&all_settings)?;
    let baselines = baselines::load(args, mode, cwd, &discovery)?;

    let format = format_of_findings(mode, &general);
    let findings_go_to_stderr = mode == Mode::Fix && stdin.is_some();
    let parsing = args.parsing();
    // The process ends after this run, and freeing the project's trees one by one would only delay that.
    let mut snapshot =
        ManuallyDrop::new(files::DiskSnapshot::new(cwd, &discovery, threads, parsing));
    // The other files then see what is being checked, and not what was last saved.
    if let (Some(bytes), [target]) = (stdin, &discovery.targets[..])
        && let Ok(code) = Document::code_in(bytes, files::is_notebook(&target.path))
    {
        snapshot.project.replace(&target.path, Replacement { code: &code, is_half_typed: false });
    }
    let plan = Plan {
        mode,
        cwd,
        format,
        report_root: &output::report_root(format, cwd, &discovery),
        palette: if findings_go_to_stderr { console.err } else { console.out },
        parsing,
        baselines: &baselines,
        evidence: None,
        stdin,
        named_folders: &discovery.folders,
        snapshot: &snapshot,
    };
    let run = Run { plan, general: &general, all_settings, discovery: &discovery, console };
    for note in run.opening_notes() {
        run.note(&note);
    }
    let shows_progress = console.err.is_terminal && !run.is_quiet();
    let scheduler = Scheduler::new(&discovery, threads, shows_progress);
    let targets = &discovery.targets;
    let observer = Observer { args, plan, targets, console, is_quiet: run.is_quiet() };
    let evidence = observer.gather(&scheduler)?;
    let run = Run { plan: Plan { evidence: evidence.as_ref(), ..plan }, ..run };
    let mut outcomes = run.decide(&scheduler)?;
    run.carry_out(&mut outcomes, &scheduler)?;
    if matches!(mode, Mode::Fix | Mode::Review)
        && let Err(Error(message)) = observer.follow_fixes(&mut outcomes)
    {
        console.warn(&format!("{message}; it may be stale for the files that were fixed"));
    }
    run.report(outcomes)
}

/// What concerns the run as a whole comes from the working directory's settings, or else the first path's.
fn general_settings(
    args: &Args,
    stdin_path: Option<&Path>,
    cwd: &Path,
    resolver: &Resolver,
) -> Result<Arc<Settings>, Error> {
    // The settings inside an excluded folder may be a template.
    let is_included = |path: &Path| !files::is_force_excluded(path, cwd, resolver);
    if let Some(path) = stdin_path
        && is_included(path)
    {
        return resolver.settings_in(path.parent().unwrap_or(cwd));
    }
    let here = resolver.settings_in(cwd)?;
    match args.paths.first().map(|first| absolute(cwd, first)) {
        Some(first) if here.origin.is_none() && is_included(&first) => {
            resolver.settings_for(&first)
        }
        _ => Ok(here),
    }
}

fn read_stdin<'a>(
    args: &Args,
    mode: Mode,
    console: &'a Console,
) -> Result<Option<&'a [u8]>, Error> {
    if !args.reads_stdin() {
        return Ok(None);
    }
    if args.paths.len() > 1 {
        return Err(Error("`-` cannot be combined with other paths".to_owned()));
    }
    if mode == Mode::Review {
        let message = "--review reads its answers from standard input, so it needs files";
        return Err(Error(message.to_owned()));
    }
    console.input().map(Some)
}

fn distinct_settings<'a>(
    general: &'a Arc<Settings>,
    discovery: &'a Discovery,
) -> Vec<&'a Settings> {
    let mut seen = BTreeSet::new();
    let all = [general].into_iter().chain(discovery.targets.iter().map(|target| &target.settings));
    all.filter(|settings| seen.insert(Arc::as_ptr(settings))).map(AsRef::as_ref).collect()
}

/// A sentence for the summary, if the target of any file was a guess.
fn guessed_targets(outcomes: &[Outcome]) -> String {
    let guesses: BTreeSet<_> =
        outcomes.iter().filter_map(|outcome| outcome.guessed_target.as_deref()).collect();
    if guesses.is_empty() {
        return String::new();
    }
    format!(" (Target: {}; set target-version.)", Vec::from_iter(guesses).join("; "))
}

/// `None` if findings are not listed.
fn format_of_findings(mode: Mode, general: &Settings) -> Option<Format> {
    let format = general.format();
    let is_replaced = general.is_on(|layer| layer.statistics) && !output::is_for_a_service(format);
    (matches!(mode, Mode::Check | Mode::Fix) && !is_replaced).then_some(format)
}

struct Run<'a> {
    plan: Plan<'a>,
    general: &'a Settings,
    all_settings: Vec<&'a Settings>,
    discovery: &'a Discovery,
    console: &'a Console,
}

impl Run<'_> {
    fn is_quiet(&self) -> bool {
        self.general.is_on(|layer| layer.quiet)
    }

    fn note(&self, note: &str) {
        if !self.is_quiet() {
            self.console.note(note);
        }
    }

    fn opening_notes(&self) -> BTreeSet<String> {
        let mut notes = BTreeSet::new();
        for path in &self.discovery.passed_over {
            let path = path_text(self.plan.shown(path));
            notes.insert(format!("{path}: not a Python file, so left alone"));
        }
        notes
    }

    /// Each is said once, however many files it concerns.
    fn closing_notes(&self, outcomes: &[Outcome]) -> Vec<String> {
        let of_files: BTreeSet<_> = outcomes.iter().flat_map(|outcome| &outcome.note).collect();
        let mut notes: Vec<_> = of_files.into_iter().cloned().collect();
        let with_findings = self
            .discovery
            .targets
            .iter()
            .zip(outcomes)
            .filter(|(_, outcome)| outcome.tally.findings() + outcome.tally.fixed > 0);
        let files = with_findings.map(|(target, _)| (target.path.as_path(), &*target.settings));
        if !self.is_quiet() {
            notes.extend(advise_exclusions(files, self.plan.cwd));
        }
        notes
    }

    /// The outcome for every target. No file is written yet, so none can sway another's verdicts.
    fn decide(&self, scheduler: &Scheduler) -> Result<Vec<Outcome>, Error> {
        let outcomes = scheduler.process_all(&self.plan);
        if matches!(self.plan.mode, Mode::Check | Mode::Diff) {
            return Ok(outcomes);
        }
        // A rule that never settles in one file is not to be trusted with the others.
        for (target, outcome) in self.discovery.targets.iter().zip(&outcomes) {
            if let Some(refusal) = &outcome.refusal
                && refusal.cause == Cause::Unsettled
            {
                let message = describe_fault(self.plan.shown(&target.path), &refusal.fault);
                return Err(Error(format!("{message}; nothing was written")));
            }
        }
        Ok(outcomes)
    }

    fn carry_out(&self, outcomes: &mut [Outcome], scheduler: &Scheduler) -> Result<(), Error> {
        let (plan, targets) = (&self.plan, &self.discovery.targets);
        match plan.mode {
            Mode::Diff => {
                if let Some(note) = changes::render_patch(plan, targets, outcomes, scheduler)? {
                    self.note(&note);
                }
            }
            Mode::Fix if plan.stdin.is_none() => {
                interrupt::exit_on_interrupt();
                changes::save_all(plan, targets, outcomes, scheduler, self.console);
            }
            Mode::Review => review::review(plan, targets, outcomes, self.console),
            Mode::Check | Mode::Fix | Mode::WriteBaseline => {}
        }
        Ok(())
    }

    fn report(&self, mut outcomes: Vec<Outcome>) -> Result<Status, Error> {
        let plan = &self.plan;
        for note in self.closing_notes(&outcomes) {
            self.note(&note);
        }
        if let Some(warning) = plan.checker().warning_of_unreadable_files() {
            self.console.warn(&warning);
        }
        let guess = guessed_targets(&outcomes);
        let tally = self.add_up(&mut outcomes);
        let mut trailer = output::report_faults(plan, self.discovery, &outcomes, self.console);
        let statistics = self.statistics(&tally);
        if output::is_for_a_service(self.general.format()) {
            self.console.say(statistics.as_bytes());
        } else {
            trailer += &statistics;
        }
        output::print(plan, &outcomes, &trailer, &self.all_settings, self.console)?;

        let closing = match plan.mode {
            Mode::Check => tally.closing_line(Summary::Check),
            Mode::Diff => tally.closing_line(Summary::Diff),
            Mode::Fix => tally.closing_line(Summary::Fix),
            Mode::Review => tally.closing_line(Summary::Review),
            Mode::WriteBaseline => baselines::write(plan, self.discovery, outcomes, self.console)?,
        };
        if !self.is_quiet() && plan.format != Some(Format::Lintrunner) {
            if let Some(advice) = tally.path_style_advice() {
                self.console.note(&advice);
            }
            self.console.say(format!("{}\n", report::printable(&(closing + &guess))).as_bytes());
        }
        Ok(self.status(&tally))
    }

    fn add_up(&self, outcomes: &mut [Outcome]) -> Tally {
        let mut tally = Tally::default();
        for outcome in outcomes {
            tally.add(std::mem::take(&mut outcome.tally));
        }
        tally.has_evidence = self.plan.evidence.is_some();
        tally.failed += self.discovery.problems.len();
        if self.plan.mode != Mode::WriteBaseline {
            tally.stale += self.plan.baselines.iter().map(Baseline::orphans).sum::<usize>();
        }
        tally
    }

    /// Empty unless they were asked for.
    fn statistics(&self, tally: &Tally) -> String {
        let lists_findings = matches!(self.plan.mode, Mode::Check | Mode::Fix);
        if !lists_findings || !self.general.is_on(|layer| layer.statistics) {
            return String::new();
        }
        match self.general.format() {
            Format::Json => tally.statistics_as_json(),
            _ => tally.statistics(),
        }
    }

    fn status(&self, tally: &Tally) -> Status {
        // lintrunner discards all messages on any other status; the failures are among them.
        if self.plan.format == Some(Format::Lintrunner) {
            return Status::Clean;
        }
        if tally.failed > 0 {
            return Status::Error;
        }
        let has_findings = match self.plan.mode {
            Mode::Diff => tally.changed_files > 0,
            Mode::WriteBaseline => false,
            Mode::Check | Mode::Fix | Mode::Review => tally.findings() > 0,
        };
        if has_findings && !self.general.is_on(|layer| layer.exit_zero) {
            return Status::Findings;
        }
        Status::Clean
    }
}
