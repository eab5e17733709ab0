//! Why no import will do.

use crate::fix::{Reason, Skip};

/// From the least telling to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    NameIsTaken,
    UnreadableFile,
    PathIsSetLater,
    Comment,
}

impl Obstacle {
    /// Each rule has its own words for a name that is taken.
    pub fn reason(self, name_is_taken: impl Into<Reason>) -> Reason {
        match self {
            Self::NameIsTaken => name_is_taken.into(),
            Self::UnreadableFile => Skip::UnreadableImporter.into(),
            Self::PathIsSetLater => Skip::PathIsSetLater.into(),
            Self::Comment => Skip::LosesComment.into(),
        }
    }
}
