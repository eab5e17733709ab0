//! Tables that remember answers. Computing one answer may ask for others, so no lock is held meanwhile.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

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
