//! How many threads a run may use.

use crate::syntax::limits::STACK_BYTES;
use crate::system;

const MOST_THREADS: usize = 256;
/// Under a cap on memory, stacks may take one part in this many. The rest is for the work.
const STACK_SHARE: usize = 8;

pub fn thread_count(wanted: Option<usize>) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    // A stack is hardly used, but all of it counts against `ulimit -v` and `ulimit -d`.
    let affordable = system::memory_cap() / STACK_SHARE / STACK_BYTES;
    wanted.unwrap_or_else(cores).min(affordable).clamp(1, MOST_THREADS)
}
