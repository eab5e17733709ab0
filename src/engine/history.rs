//! Relates a text that has been through rounds of edits to the original.

use crate::text::{Edit, OffsetMap, Span};

#[derive(Default)]
pub struct History {
    rounds: Vec<OffsetMap>,
    /// For each edit so far, its place in the original and how much longer it made the text.
    growth: Vec<(Span, isize)>,
}

impl History {
    pub(super) fn rounds(&self) -> usize {
        self.rounds.len()
    }

    /// `edits` are sorted, and refer to the text after the earlier rounds.
    pub(super) fn record(&mut self, edits: &[Edit]) {
        for edit in edits {
            let growth = edit.text.len().cast_signed() - edit.span.len().cast_signed();
            self.growth.push((self.back(edit.span), growth));
        }
        self.rounds.push(OffsetMap::new(edits));
    }

    /// Where a span of the latest text came from.
    pub(super) fn back(&self, span: Span) -> Span {
        self.rounds.iter().rev().fold(span, |span, round| round.back(span))
    }

    /// All the rounds as one batch of edits, which turns the original into `latest`.
    pub(super) fn as_edits(&self, latest: &str) -> Vec<Edit> {
        let mut places = self.growth.clone();
        places.sort_unstable();
        let mut merged: Vec<(Span, isize)> = Vec::new();
        for (span, growth) in places {
            match merged.last_mut() {
                Some(last) if span.start <= last.0.end => {
                    *last = (last.0.join(span), last.1 + growth)
                }
                _ => merged.push((span, growth)),
            }
        }
        let mut shift = 0;
        let mut edits = Vec::new();
        for (span, growth) in merged {
            let start = span.start.saturating_add_signed(shift);
            shift += growth;
            let end = span.end.saturating_add_signed(shift);
            edits.push(Edit::replace(span, &latest[start..end]));
        }
        edits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::apply;

    fn random_edits(rng: &mut fastrand::Rng, length: usize) -> Vec<Edit> {
        let mut ends: Vec<_> = (0..rng.usize(..4) * 2).map(|_| rng.usize(..=length)).collect();
        ends.sort_unstable();
        let mut word = || (0..rng.usize(..4)).map(|_| rng.uppercase()).collect::<String>();
        ends.chunks(2).map(|pair| Edit::replace(Span::new(pair[0], pair[1]), word())).collect()
    }

    #[test]
    fn the_combined_edits_do_what_the_rounds_did() {
        let original = "abcdefghijkl";
        let whole = |text: &str| Span::new(0, text.len());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut history = History::default();
            let mut text = original.to_owned();
            for _ in 0..3 {
                let edits = random_edits(&mut rng, text.len());
                text = apply(&text, whole(&text), &edits);
                history.record(&edits);
            }
            assert_eq!(apply(original, whole(original), &history.as_edits(&text)), text);
        }
    }
}
