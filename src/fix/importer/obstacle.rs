//! Why no import will do.

use crate::fix::Reason;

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
            Self::UnreadableFile => {
                "a file that cannot be read may depend on the name of the new import".into()
            }
            Self::PathIsSetLater => "the new import needs a later change to `sys.path`".into(),
            Self::Comment => "a comment would have nowhere to go".into(),
        }
    }
}
