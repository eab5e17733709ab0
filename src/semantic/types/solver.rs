//! Finds the values of definitions that depend on each other.
//!
//! A definition is evaluated with what is known so far of the others. If it needs one that has not
//! been started, it waits for it. If a value grows, all that read it are evaluated again. Values only
//! grow, so this ends, and nothing is published before it has. There is no budget and no recursion
//! from one definition into the next, so an answer does not depend on what was asked before.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Value;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    NotStarted,
    Waiting,
    Evaluated,
}

struct Open<'a, Key> {
    value: Value<'a>,
    progress: Progress,
    readers: FxHashSet<Key>,
}

struct State<'a, Key> {
    settled: FxHashMap<Key, Value<'a>>,
    open: FxHashMap<Key, Open<'a, Key>>,
    /// The definition that is being evaluated, and those not yet started that it has asked for.
    current: Option<(Key, Vec<Key>)>,
}

pub(super) struct Solver<'a, Key>(RefCell<State<'a, Key>>);

impl<Key> Default for Solver<'_, Key> {
    fn default() -> Self {
        Self(RefCell::new(State {
            settled: FxHashMap::default(),
            open: FxHashMap::default(),
            current: None,
        }))
    }
}

impl<'a, Key: Clone + Eq + Hash> Solver<'a, Key> {
    /// The final value of `key`; or, from inside `evaluate`, its value so far.
    pub fn value_of(&self, key: Key, evaluate: &dyn Fn(&Key) -> Value<'a>) -> Value<'a> {
        if let Some(value) = self.0.borrow_mut().read(&key) {
            return value;
        }
        self.0.borrow_mut().open_up(&key);
        let mut pending = vec![key.clone()];
        while let Some(next) = pending.pop() {
            if self.0.borrow_mut().begin(&next) {
                let value = evaluate(&next);
                self.0.borrow_mut().finish(next, &value, &mut pending);
            }
        }
        let mut state = self.0.borrow_mut();
        let converged = std::mem::take(&mut state.open);
        state.settled.extend(converged.into_iter().map(|(key, open)| (key, open.value)));
        state.settled.get(&key).cloned().unwrap_or(Value::UNKNOWN)
    }
}

impl<'a, Key: Clone + Eq + Hash> State<'a, Key> {
    fn open_up(&mut self, key: &Key) -> &mut Open<'a, Key> {
        let new = || Open {
            value: Value::NOTHING,
            progress: Progress::NotStarted,
            readers: FxHashSet::default(),
        };
        self.open.entry(key.clone()).or_insert_with(new)
    }

    /// `None` if `key` has to be solved first.
    fn read(&mut self, key: &Key) -> Option<Value<'a>> {
        if let Some(value) = self.settled.get(key) {
            return Some(value.clone());
        }
        let (reader, mut missing) = self.current.take()?;
        let open = self.open_up(key);
        open.readers.insert(reader.clone());
        if open.progress == Progress::NotStarted {
            missing.push(key.clone());
        }
        let value = open.value.clone();
        self.current = Some((reader, missing));
        Some(value)
    }

    /// False if there is nothing to do, since `key` was queued twice.
    fn begin(&mut self, key: &Key) -> bool {
        let open = self.open_up(key);
        if open.progress == Progress::Evaluated {
            return false;
        }
        open.progress = Progress::Waiting;
        self.current = Some((key.clone(), Vec::new()));
        true
    }

    fn finish(&mut self, key: Key, value: &Value<'a>, pending: &mut Vec<Key>) {
        let missing = self.current.take().map(|(_, missing)| missing).unwrap_or_default();
        if !missing.is_empty() {
            pending.push(key);
            pending.extend(missing);
            return;
        }
        let open = self.open_up(&key);
        open.progress = Progress::Evaluated;
        let grown = open.value.clone().join(value);
        if grown == open.value {
            return;
        }
        open.value = grown;
        for reader in open.readers.clone() {
            let open = self.open_up(&reader);
            if open.progress == Progress::Evaluated {
                open.progress = Progress::Waiting;
                pending.push(reader);
            }
        }
    }
}
