//! The kinds of value that passed through the watched expressions of one text.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Place, Probe, Words};
use crate::text::Span;

/// Of the observations that answer every probe alike, this many are kept for each expression.
const MOST_ALIKE: usize = 3;
/// The type of a value that passed unseen.
const MISSED: &str = "?";

/// One kind of value: its type, and what the probes said. It never holds the value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    /// For a `zip` that ended unevenly, its lengths.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The names of probes. One that is in neither set had no answer, or was not asked.
    pub held: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// `path:line` of the call that first brought such a value to the function.
    pub caller: Option<String>,
}

impl Observation {
    /// Stands for a value that passed unseen. It answers no probe, so nothing is confirmed.
    pub fn missed() -> Self {
        let (held, failed, caller) = Default::default();
        Self { type_name: MISSED.to_owned(), held, failed, caller }
    }
}

/// What passed through one expression.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Watch {
    pub at: Place,
    /// The site that it was watched for, which tells it from its twins when a fix moves it.
    pub site: Place,
    /// A fix has mixed it up with a twin that did not run. It can still refute, but not confirm.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_blurred: bool,
    pub saw: Vec<Observation>,
}

impl Watch {
    pub fn add(&mut self, observation: &Observation) {
        let is_alike = |other: &&Observation| {
            other.held == observation.held && other.failed == observation.failed
        };
        let alike: Vec<_> = self.saw.iter().filter(is_alike).collect();
        let is_known = alike.iter().any(|other| other.type_name == observation.type_name);
        if !is_known && alike.len() < MOST_ALIKE {
            self.saw.push(observation.clone());
        }
    }
}

/// What a run says to one probe at one expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer<'a> {
    /// The expression ran, and the probe held every time.
    Held,
    Failed(&'a Observation),
    /// It did not run, or the probe had no answer for some value.
    Unknown,
}

/// The evidence about one text. It is empty if no run saw that text.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub(super) words: Words,
    pub(super) watches: BTreeMap<Place, Watch>,
    /// It answers nothing, but still follows the text.
    pub(super) is_muted: bool,
}

impl Seen {
    pub fn new(text: &str, watches: impl IntoIterator<Item = Watch>) -> Self {
        Self::in_words(Words::of(text), watches)
    }

    pub(super) fn in_words(words: Words, watches: impl IntoIterator<Item = Watch>) -> Self {
        // An evidence file may have been edited by hand.
        let exists = |place: Place| place.0 < place.1 && place.1 <= words.len();
        let watches = watches
            .into_iter()
            .filter(|watch| exists(watch.at) && exists(watch.site) && !watch.saw.is_empty())
            .map(|watch| (watch.at, watch))
            .collect();
        Self { words, watches, is_muted: false }
    }

    /// For working out what a run of pathfix without this evidence would do to the text.
    pub fn muted(&self) -> Self {
        Self { is_muted: true, ..self.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.watches.is_empty()
    }

    pub fn watches(&self) -> impl Iterator<Item = &Watch> {
        self.watches.values()
    }

    fn watch(&self, expression: Span) -> Option<&Watch> {
        if self.is_muted {
            return None;
        }
        self.watches.get(&self.words.place(expression))
    }

    /// Whether there is any evidence about the expression.
    pub fn is_watched(&self, expression: Span) -> bool {
        self.watch(expression).is_some()
    }

    /// Whether the expression ran, and each of its values was seen.
    pub fn has_run(&self, expression: Span) -> bool {
        self.watch(expression).is_some_and(|watch| !watch.is_blurred)
            && !self.has_missed(expression)
    }

    pub fn has_missed(&self, expression: Span) -> bool {
        let mut observations = self.watch(expression).into_iter().flat_map(|watch| &watch.saw);
        observations.any(|observation| observation.type_name == MISSED)
    }

    pub fn answer(&self, expression: Span, probe: Probe) -> Answer<'_> {
        let Some(watch) = self.watch(expression) else {
            return Answer::Unknown;
        };
        let name = probe.name();
        if let Some(observation) =
            watch.saw.iter().find(|observation| observation.failed.contains(&name))
        {
            return Answer::Failed(observation);
        }
        let always_held = watch.saw.iter().all(|observation| observation.held.contains(&name));
        if always_held && !watch.is_blurred { Answer::Held } else { Answer::Unknown }
    }

    /// Whether some value of the expression failed the probe.
    pub fn has_failed(&self, expression: Span, probe: Probe) -> bool {
        matches!(self.answer(expression, probe), Answer::Failed(_))
    }
}
