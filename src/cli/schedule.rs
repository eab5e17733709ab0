//! Spreads the files over threads, and searches the project when a rule asks about callers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};
use rustc_hash::FxHashSet;

use super::STACK_BYTES;
use super::process::{Outcome, Plan};
use crate::engine::Document;
use crate::files::{Discovery, Target, is_notebook, project_root, search_project};
use crate::semantic::{CallerSearch, Callers, NameUse};

const PROGRESS_DELAY: Duration = Duration::from_secs(1);

/// What has been looked for in one project, and what was there.
#[derive(Default)]
struct Knowledge {
    searched: FxHashSet<NameUse>,
    found: FxHashSet<NameUse>,
}

pub struct Scheduler<'a> {
    discovery: &'a Discovery,
    threads: usize,
    shows_progress: bool,
    pool: OnceLock<Option<rayon::ThreadPool>>,
    /// The project root of each target that has asked about callers.
    roots: BTreeMap<usize, PathBuf>,
    projects: BTreeMap<PathBuf, Knowledge>,
    nothing_known: Knowledge,
}

impl<'a> Scheduler<'a> {
    pub fn new(discovery: &'a Discovery, threads: usize, shows_progress: bool) -> Self {
        let (roots, projects, nothing_known) = Default::default();
        Self {
            discovery,
            threads,
            shows_progress,
            pool: OnceLock::new(),
            roots,
            projects,
            nothing_known,
        }
    }

    pub fn callers(&self, index: usize) -> Callers<'_> {
        let known = self
            .roots
            .get(&index)
            .and_then(|root| self.projects.get(root))
            .unwrap_or(&self.nothing_known);
        Callers::new(&known.searched, &known.found)
    }

    /// The outcome for each target, in the targets' order.
    pub fn process_all(&mut self, plan: &Plan) -> Vec<Outcome> {
        let targets = &self.discovery.targets;
        let outcomes: Vec<Mutex<Outcome>> = targets.iter().map(|_| Mutex::default()).collect();
        let mut pending: Vec<_> = (0..targets.len()).collect();
        let progress = Progress {
            started: Instant::now(),
            done: AtomicUsize::new(0),
            total: targets.len(),
            bar: OnceLock::new(),
        };
        while !pending.is_empty() {
            // Large files go first, so that no thread is left with one at the end.
            pending.sort_by_key(|&index| std::cmp::Reverse(targets[index].size));
            let process = |&index: &usize| {
                let callers = self.callers(index);
                *outcomes[index].lock().unwrap_or_else(PoisonError::into_inner) =
                    plan.process(&targets[index], &callers);
                if self.shows_progress && !callers.has_unanswered() {
                    progress.advance();
                }
                callers.has_unanswered().then(|| (index, callers.into_unanswered()))
            };
            let asked: BTreeMap<_, _> = match self.pool(pending.len()) {
                Some(pool) => {
                    pool.install(|| pending.iter().par_bridge().filter_map(process).collect())
                }
                None => pending.iter().filter_map(process).collect(),
            };
            pending = asked.keys().copied().collect();
            self.search(plan, asked);
        }
        progress.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
        outcomes
            .into_iter()
            .map(|outcome| outcome.into_inner().unwrap_or_else(PoisonError::into_inner))
            .collect()
    }

    /// Runs `work` on each item, on the same threads as the files.
    pub fn for_each<T: Send>(&self, items: Vec<T>, work: impl Fn(T) + Send + Sync) {
        match self.pool(items.len()) {
            Some(pool) => pool.install(|| items.into_iter().par_bridge().for_each(work)),
            None => items.into_iter().for_each(work),
        }
    }

    fn pool(&self, files: usize) -> Option<&rayon::ThreadPool> {
        let build = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(self.threads.min(files))
                .stack_size(STACK_BYTES)
                .build()
                .ok()
        };
        (self.threads.min(files) > 1).then(|| self.pool.get_or_init(build).as_ref()).flatten()
    }

    fn search(&mut self, plan: &Plan, asked: BTreeMap<usize, Vec<NameUse>>) {
        let mut by_root = BTreeMap::<PathBuf, (Vec<&Target>, FxHashSet<NameUse>)>::new();
        for (index, questions) in asked {
            let target = &self.discovery.targets[index];
            let root = self
                .roots
                .entry(index)
                .or_insert_with(|| project_root(&target.path, plan.cwd, plan.named_folders));
            let (askers, wanted) = by_root.entry(root.clone()).or_default();
            askers.push(target);
            wanted.extend(questions);
        }
        for (root, (askers, wanted)) in by_root {
            let found = found_in(&root, &askers, &wanted, plan, self.threads);
            let known = self.projects.entry(root).or_default();
            known.found.extend(found);
            known.searched.extend(wanted);
        }
    }
}

/// The walk would miss an asker that is ignored, has no extension or came from standard input.
fn found_in(
    root: &Path,
    askers: &[&Target],
    wanted: &FxHashSet<NameUse>,
    plan: &Plan,
    threads: usize,
) -> FxHashSet<NameUse> {
    let search = CallerSearch::new(wanted);
    let own_uses = |target: &&Target| {
        let document = Document::open(
            &plan.read(target).ok()?,
            is_notebook(&target.path),
            crate::syntax::Parsing::OnDemand,
        )
        .ok()?;
        Some(search.uses_in(document.source.text()))
    };
    let mut found = search_project(root, &search, threads);
    found.extend(askers.iter().filter_map(own_uses).flatten());
    found
}

/// A bar on standard error that appears only once a run has taken a while.
struct Progress {
    started: Instant,
    done: AtomicUsize,
    total: usize,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if self.started.elapsed() >= PROGRESS_DELAY {
            let style = || {
                ProgressStyle::with_template("{bar:40} {pos}/{len} files")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            self.bar
                .get_or_init(|| ProgressBar::new(self.total as u64).with_style(style()))
                .set_position(done as u64);
        }
    }
}
