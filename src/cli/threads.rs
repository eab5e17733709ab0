//! How many threads a run may use.

use crate::syntax::limits::STACK_BYTES;

const MOST_THREADS: usize = 256;
/// Under a cap on memory, stacks may take one part in this many. The rest is for the work.
const STACK_SHARE: usize = 8;

pub fn count(wanted: Option<usize>) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    // A stack is hardly used, but all of it counts against `ulimit -v` and `ulimit -d`.
    let affordable = memory_cap() / STACK_SHARE / STACK_BYTES;
    wanted.unwrap_or_else(cores).min(affordable).clamp(1, MOST_THREADS)
}

#[cfg(unix)]
fn memory_cap() -> usize {
    let cap = |resource| {
        let mut limit =
            libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the pointer is to a live value of the right type.
        unsafe { libc::getrlimit(resource, &raw mut limit) };
        usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
    };
    cap(libc::RLIMIT_AS).min(cap(libc::RLIMIT_DATA))
}

#[cfg(not(unix))]
fn memory_cap() -> usize {
    usize::MAX
}
