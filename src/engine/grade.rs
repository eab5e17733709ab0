//! The evidence for a fix, and the one place that decides whether the user wants it made.

use crate::fix::Verdict;
use crate::rules::RuleSettings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// The analysis shows that behaviour stays the same.
    Proved,
    /// It has doubts, and `--assume` takes every one on trust.
    Assumed,
    /// It has a doubt that nothing settles.
    Doubted,
    /// There is no fix.
    Skipped,
}

impl Grade {
    pub fn of(verdict: &Verdict, settings: &RuleSettings) -> Self {
        match verdict {
            Verdict::Safe(_) => Self::Proved,
            Verdict::Unsafe(_, doubts) if doubts.are_among(&settings.assumed) => Self::Assumed,
            Verdict::Unsafe(..) => Self::Doubted,
            Verdict::Skipped(_) => Self::Skipped,
        }
    }

    /// Whether `--fix` and `--diff` make the fix.
    pub fn is_wanted(self, settings: &RuleSettings) -> bool {
        match self {
            Self::Proved | Self::Assumed => true,
            Self::Doubted => settings.unsafe_fixes,
            Self::Skipped => false,
        }
    }

    /// The word that every format shows. Only what is proved is ever called safe.
    pub fn safety(self) -> &'static str {
        match self {
            Self::Proved => "safe",
            Self::Assumed | Self::Doubted => "unsafe",
            Self::Skipped => "skipped",
        }
    }

    /// What the fix rests on, if anything.
    pub fn evidence(self) -> Option<&'static str> {
        match self {
            Self::Proved => Some("proved"),
            Self::Assumed => Some("assumed"),
            Self::Doubted | Self::Skipped => None,
        }
    }
}
