//! Spreads the files over threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::process::{Outcome, Plan};
use crate::files::Discovery;
use crate::syntax::limits::STACK_BYTES;

const PROGRESS_DELAY: Duration = Duration::from_secs(1);

pub struct Scheduler<'a> {
    discovery: &'a Discovery,
    threads: usize,
    shows_progress: bool,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

impl<'a> Scheduler<'a> {
    pub fn new(discovery: &'a Discovery, threads: usize, shows_progress: bool) -> Self {
        Self { discovery, threads, shows_progress, pool: OnceLock::new() }
    }

    /// The outcome for each target, in the targets' order.
    pub fn process_all(&self, plan: &Plan) -> Vec<Outcome> {
        let targets = &self.discovery.targets;
        let mut outcomes: Vec<_> = targets.iter().map(|_| Outcome::default()).collect();
        let progress = Progress {
            started: Instant::now(),
            done: AtomicUsize::new(0),
            total: targets.len(),
            bar: OnceLock::new(),
        };
        let mut queue: Vec<_> = targets.iter().zip(&mut outcomes).collect();
        queue.sort_by_key(|(target, _)| std::cmp::Reverse(target.size));
        // The smaller files go first. If one of them needs a search of the project, the large ones,
        // which hold most of the code, are then read and outlined once and not twice. Those start
        // with the largest, so that no thread is left with it at the end.
        queue.rotate_left(targets.len() / 4);
        self.for_each(queue, |(target, outcome)| {
            *outcome = plan.process(target);
            if self.shows_progress {
                progress.advance();
            }
        });
        if let Some(bar) = progress.bar.get() {
            bar.finish_and_clear();
        }
        outcomes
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
