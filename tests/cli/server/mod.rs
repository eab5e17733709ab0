//! `--server`, driven over the protocol as an editor would.

mod actions;
mod changes;
mod diagnostics;
mod editor;
mod faults;
mod half_typed;
mod properties;

/// A site that is safe for as long as [`LIMITS`] is as it is, and nothing patches it.
const FETCH: &str = "from limits import RETRIES\nprint(\"%s tries\" % RETRIES)\n";
const LIMITS: &str = "RETRIES = 3\n";
const PATCH: &str = "import limits\nlimits.RETRIES = (1,)\n";
