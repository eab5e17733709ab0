//! A row of cells that are each filled once, and of which most stay empty.

use std::sync::OnceLock;

/// Cells get their memory this many at a time.
const GROUP: usize = 16;

type Group<T> = [OnceLock<T>; GROUP];

pub(super) struct Slots<T> {
    groups: Box<[OnceLock<Box<Group<T>>>]>,
}

impl<T> Slots<T> {
    pub fn new(count: usize) -> Self {
        Self { groups: (0..count.div_ceil(GROUP)).map(|_| OnceLock::new()).collect() }
    }

    pub fn get_or_init(&self, index: usize, fill: impl FnOnce() -> T) -> &T {
        let group = self.groups[index / GROUP].get_or_init(Box::default);
        group[index % GROUP].get_or_init(fill)
    }
}
