//! The evidence for a fix, and the one place that decides whether the user wants it made.

use crate::evidence::{Answer, Probe, Seen};
use crate::fix::{Doubt, Doubts, Fix, Verdict};
use crate::rules::RuleSettings;

/// From the strongest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// The analysis shows that behaviour stays the same.
    Proved,
    /// It has doubts, and every doubted fact held each time that a run came by.
    Confirmed,
    /// It has doubts, and `--assume` takes on trust each one that a run has not confirmed.
    Assumed,
    /// It has a doubt that nothing settles.
    Doubted,
    /// A run saw a doubted fact fail, so nothing makes the fix.
    Refuted,
    /// It must change, and there is no fix.
    Manual,
    /// It is left alone.
    Skipped,
}

impl Grade {
    pub fn of(verdict: &Verdict, settings: &RuleSettings, seen: &Seen) -> Self {
        match verdict {
            Verdict::Safe(_) => Self::Proved,
            Verdict::Unsafe(fix, doubts) => Self::of_doubted(fix, doubts, settings, seen),
            Verdict::Manual(_) => Self::Manual,
            Verdict::Skipped(_) => Self::Skipped,
        }
    }

    fn of_doubted(fix: &Fix, doubts: &Doubts, settings: &RuleSettings, seen: &Seen) -> Self {
        if doubts.iter().any(|doubt| refutation(doubt, seen).is_some()) {
            return Self::Refuted;
        }
        // A value that went unwatched might have needed another spelling.
        let is_spelt_from_evidence = fix.watched.iter().all(|&value| seen.has_run(value));
        let is_confirmed = |doubt: &Doubt| is_spelt_from_evidence && always_held(doubt, seen);
        if doubts.iter().all(is_confirmed) {
            return Self::Confirmed;
        }
        let is_settled =
            |doubt: &Doubt| settings.assumed.contains(&doubt.fact) || is_confirmed(doubt);
        if doubts.iter().all(is_settled) { Self::Assumed } else { Self::Doubted }
    }

    /// Whether `--fix` and `--diff` make the fix.
    pub fn is_wanted(self, settings: &RuleSettings) -> bool {
        match self {
            Self::Proved | Self::Confirmed | Self::Assumed => true,
            Self::Doubted => settings.unsafe_fixes,
            Self::Refuted | Self::Manual | Self::Skipped => false,
        }
    }

    /// The word that every format shows. Only what is proved is ever called safe.
    pub fn safety(self) -> &'static str {
        match self {
            Self::Proved => "safe",
            Self::Confirmed | Self::Assumed | Self::Doubted | Self::Refuted => "unsafe",
            Self::Manual => "manual",
            Self::Skipped => "skipped",
        }
    }

    /// What speaks for the fix or against it, if anything.
    pub fn evidence(self) -> Option<&'static str> {
        match self {
            Self::Proved => Some("proved"),
            Self::Confirmed => Some("confirmed"),
            Self::Assumed => Some("assumed"),
            Self::Refuted => Some("refuted"),
            Self::Doubted | Self::Manual | Self::Skipped => None,
        }
    }
}

fn always_held(doubt: &Doubt, seen: &Seen) -> bool {
    let held_for =
        |&value| doubt.probes.iter().all(|&probe| seen.answer(value, probe) == Answer::Held);
    doubt.is_observable() && doubt.values.iter().all(held_for)
}

/// What a run saw that makes the doubted fact false.
fn refutation(doubt: &Doubt, seen: &Seen) -> Option<String> {
    for &value in &doubt.values {
        for &probe in &doubt.probes {
            let Answer::Failed(observation) = seen.answer(value, probe) else {
                continue;
            };
            let seen = &observation.type_name;
            let what = match probe {
                Probe::SameLength => format!("the run saw lengths of {seen}"),
                _ => format!("the run saw a value of type `{seen}`{}", probe.failure()),
            };
            return Some(match &observation.caller {
                Some(caller) => format!("{what}, in a call from {caller}"),
                None => what,
            });
        }
    }
    None
}

/// Why a run that came by has not confirmed a doubt.
fn gap_in_evidence(doubt: &Doubt, seen: &Seen) -> Option<String> {
    let has_missed = doubt.values.iter().any(|&value| seen.has_missed(value));
    has_missed.then(|| "a run could not record every value here".to_owned())
}

/// Adds to the text of each doubt what a run saw against it, or that it could not see.
pub(super) fn tell_refutations(verdict: &mut Verdict, seen: &Seen) {
    let Verdict::Unsafe(_, doubts) = verdict else {
        return;
    };
    if seen.is_empty() {
        return;
    }
    let told =
        |doubt: Doubt| match refutation(&doubt, seen).or_else(|| gap_in_evidence(&doubt, seen)) {
            Some(observation) => Doubt { text: format!("{}: {observation}", doubt.text), ..doubt },
            None => doubt,
        };
    *doubts = std::mem::take(doubts).into_iter().map(told).collect();
}
