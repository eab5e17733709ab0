//! Tables that remember answers. Computing one answer may ask for others, so no lock is held meanwhile.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// For one thread.
pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.0.borrow().get(&key) {
            return value.clone();
        }
        let value = compute();
        self.0.borrow_mut().entry(key).or_insert(value).clone()
    }
}

/// For all threads. Two may compute the same answer at once, so it must depend on the key alone.
pub(super) struct SharedMemo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for SharedMemo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> SharedMemo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return value.clone();
        }
        let value = compute();
        let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
        table.entry(key).or_insert(value).clone()
    }
}

/// A list of tasks. The threads that want its results at the same time share the work, so that none
/// repeats it and none stands idle.
pub(super) struct Teamwork<Task, Found> {
    tasks: Vec<Arc<Assignment<Task, Found>>>,
    next: AtomicUsize,
    results: OnceLock<Arc<[Found]>>,
}

struct Assignment<Task, Found> {
    task: Task,
    found: OnceLock<Option<Found>>,
}

impl<Task, Found: Clone> Teamwork<Task, Found> {
    pub fn new(tasks: Vec<Task>) -> Self {
        Self::of(
            tasks
                .into_iter()
                .map(|task| Arc::new(Assignment { task, found: OnceLock::new() }))
                .collect(),
        )
    }

    fn of(tasks: Vec<Arc<Assignment<Task, Found>>>) -> Self {
        Self { tasks, next: AtomicUsize::new(0), results: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Some of the tasks. What is done for one list is done for both.
    pub fn part(&self, is_wanted: impl Fn(&Task) -> bool) -> Self {
        Self::of(self.tasks.iter().filter(|each| is_wanted(&each.task)).cloned().collect())
    }

    /// All that `work` finds, in the order of the tasks. Other threads wait for a task that one has
    /// begun, so `work` must not ask for results in its turn.
    pub fn results(&self, work: impl Fn(&Task) -> Option<Found>) -> Arc<[Found]> {
        let finish = |each: &Arc<Assignment<Task, Found>>| {
            each.found.get_or_init(|| work(&each.task)).clone()
        };
        while let Some(task) = self.tasks.get(self.next.fetch_add(1, Ordering::Relaxed)) {
            finish(task);
        }
        self.results.get_or_init(|| self.tasks.iter().filter_map(finish).collect()).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_task_is_done_once_by_a_team_and_its_parts() {
        let all = Teamwork::new((0..1000).collect());
        let low = all.part(|&task| task < 10);
        let done = AtomicUsize::new(0);
        let keep_even = |&task: &usize| {
            done.fetch_add(1, Ordering::Relaxed);
            (task % 2 == 0).then_some(task)
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(*low.results(keep_even), [0, 2, 4, 6, 8]));
                scope.spawn(|| {
                    assert!(all.results(keep_even).iter().copied().eq((0..1000).step_by(2)))
                });
            }
        });
        assert_eq!(done.into_inner(), 1000);
    }
}
