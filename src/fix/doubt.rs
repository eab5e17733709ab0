//! What a rule could not prove about one site.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Fact;
use super::reason::with_subject;
use crate::evidence::Probe;
use crate::syntax::Node;
use crate::text::Span;

/// A fact that is not proved, and the code that it is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Doubt {
    pub fact: Fact,
    /// The fact's sentence, with the subject filled in.
    pub text: String,
    /// The code that the text names.
    pub subject: Option<Span>,
    /// The expressions whose values at run time would settle it: usually just the subject.
    /// It is empty if they are not written in the source.
    pub values: Vec<Span>,
    /// What must hold for each of the values: usually just the fact's own probes.
    pub probes: Vec<Probe>,
}

impl Doubt {
    pub fn about(fact: Fact, subject: Node) -> Self {
        Self::about_text(fact, subject.text()).at(subject.span())
    }

    /// For a subject that has no node, such as a name that is used in another file.
    pub fn about_text(fact: Fact, subject: &str) -> Self {
        let text = with_subject(fact.doubt(), subject);
        Self { fact, text, subject: None, values: Vec::new(), probes: fact.probes().to_vec() }
    }

    pub fn at(self, subject: Span) -> Self {
        Self { subject: Some(subject), values: vec![subject], ..self }
    }

    pub fn with_values(self, values: impl IntoIterator<Item = Span>) -> Self {
        Self { values: values.into_iter().collect(), ..self }
    }

    /// For a site where the fix needs something other than the fact's own probes.
    pub fn with_probes(self, probes: impl IntoIterator<Item = Probe>) -> Self {
        Self { probes: probes.into_iter().collect(), ..self }
    }

    /// Whether a run could settle it.
    pub fn is_observable(&self) -> bool {
        !self.values.is_empty() && !self.probes.is_empty()
    }
}

/// For a fact whose sentence names no subject.
impl From<Fact> for Doubt {
    fn from(fact: Fact) -> Self {
        Self::about_text(fact, "")
    }
}

/// Every doubt about one site, in the order in which they were noted.
///
/// A rule must go on checking after its first doubt: `--assume` fixes a site once all that is
/// listed here is assumed, so a doubt left out is taken on trust without anyone knowing.
#[derive(Clone, Debug, Default)]
pub struct Doubts(Vec<Doubt>);

impl Doubts {
    pub fn note(&mut self, fact: Fact, subject: Node) {
        self.add(Doubt::about(fact, subject));
    }

    pub fn add(&mut self, doubt: impl Into<Doubt>) {
        self.0.push(doubt.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Doubt> {
        self.0.iter()
    }

    pub fn facts(&self) -> BTreeSet<Fact> {
        self.iter().map(|doubt| doubt.fact).collect()
    }

    /// Whether every doubted fact is one of `facts`.
    pub fn are_among(&self, facts: &BTreeSet<Fact>) -> bool {
        self.iter().all(|doubt| facts.contains(&doubt.fact))
    }

    /// Without those that read the same as an earlier one, as in `"%d %d" % (n, n)`.
    pub fn distinct(&self) -> impl Iterator<Item = &Doubt> {
        let mut seen = FxHashSet::default();
        self.iter().filter(move |&doubt| seen.insert(doubt.text.as_str()))
    }
}

impl Extend<Doubt> for Doubts {
    fn extend<I: IntoIterator<Item = Doubt>>(&mut self, doubts: I) {
        self.0.extend(doubts);
    }
}

impl FromIterator<Doubt> for Doubts {
    fn from_iter<I: IntoIterator<Item = Doubt>>(doubts: I) -> Self {
        Self(doubts.into_iter().collect())
    }
}

impl IntoIterator for Doubts {
    type Item = Doubt;
    type IntoIter = std::vec::IntoIter<Doubt>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
