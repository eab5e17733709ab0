//! Moves evidence to the text that a round of our own fixes makes.
//!
//! It goes in two steps. The rules' edits say exactly where code went. Layout and imports come
//! after them, and change no word of an expression.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::{Place, Seen, Watch, Words};
use crate::text::{Edit, OffsetMap, Span, apply};

impl Seen {
    /// The evidence about `new`, which is `old` after the sorted `edits`, with layout and imports.
    pub fn carried(&self, old: &str, edits: &[Edit], new: &str) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        let edited = apply(old, Span::new(0, old.len()), edits);
        let (edited_words, new_words) = (Words::of(&edited), Words::of(new));
        let step = Step::new(self, old, edits, &edited, &edited_words);
        let renumbering = renumbering(&step.new_spellings, &new_words.spellings(new));
        let renumber = |place: Place| {
            let (first, last) = (*renumbering.get(place.0)?, *renumbering.get(place.1 - 1)?);
            Some(Place(first?, last? + 1))
        };
        let watches = step.watches().into_iter().filter_map(|watch| {
            let at = renumber(watch.at)?;
            Some(Watch { at, site: renumber(watch.site).unwrap_or(at), ..watch })
        });
        Self { is_muted: self.is_muted, ..Self::in_words(new_words, watches) }
    }
}

/// For each old word, its index among the new ones.
fn renumbering(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let mut indices = vec![None; old.len()];
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        if let DiffOp::Equal { old_index, new_index, len } = operation {
            (0..len).for_each(|step| indices[old_index + step] = Some(new_index + step));
        }
    }
    indices
}

/// One edit, in bytes and in words, before and after.
struct Replacement {
    old_span: Span,
    new_span: Span,
    old: Place,
    new: Place,
}

/// The step from the old text to the one that the rules' edits make.
struct Step<'a> {
    seen: &'a Seen,
    new_words: &'a Words,
    old_spellings: Vec<&'a str>,
    new_spellings: Vec<&'a str>,
    replacements: Vec<Replacement>,
}

impl<'a> Step<'a> {
    fn new(seen: &'a Seen, old: &'a str, edits: &[Edit], new: &'a str, words: &'a Words) -> Self {
        let replacement = |(edit, new_span): (&Edit, Span)| Replacement {
            old_span: edit.span,
            new_span,
            old: seen.words.place(edit.span),
            new: words.place(new_span),
        };
        Self {
            seen,
            new_words: words,
            old_spellings: seen.words.spellings(old),
            new_spellings: words.spellings(new),
            replacements: edits
                .iter()
                .zip(OffsetMap::new(edits).new_spans())
                .map(replacement)
                .collect(),
        }
    }

    fn watches(&self) -> Vec<Watch> {
        let mut placed = BTreeMap::new();
        let mut unplaced = Vec::new();
        for watch in self.seen.watches() {
            let found = match self.shifted(watch.at) {
                Some(at) => {
                    let site = self.shifted(watch.site).unwrap_or(at);
                    vec![Watch { at, site, ..watch.clone() }]
                }
                None => self.copies(watch, watch.site),
            };
            if found.is_empty() {
                unplaced.push(watch);
            }
            placed.extend(found.into_iter().map(|watch| (watch.at, watch)));
        }
        // Its own site was rewritten, and a later rule may still ask about it.
        for copy in unplaced.into_iter().flat_map(|watch| self.copies(watch, watch.at)) {
            placed.entry(copy.at).or_insert(copy);
        }
        placed.into_values().collect()
    }

    /// The replacement that holds an old word, if there is one.
    fn replacement_of(&self, word: usize) -> Option<&Replacement> {
        let index = self.replacements.partition_point(|replacement| replacement.old.1 <= word);
        self.replacements.get(index).filter(|replacement| replacement.old.0 <= word)
    }

    /// Where an old word is now, if no edit replaced it.
    fn moved(&self, word: usize) -> Place {
        let span = self.seen.words.span(word);
        let earlier = self.replacements.partition_point(|edit| edit.old_span.end <= span.start);
        let start = match self.replacements[..earlier].last() {
            Some(edit) => edit.new_span.end + (span.start - edit.old_span.end),
            None => span.start,
        };
        self.new_words.place(Span::new(start, start + span.len()))
    }

    /// Where code is now, if every edit is either inside it or apart from it.
    fn shifted(&self, place: Place) -> Option<Place> {
        let end = |word: usize| match self.replacement_of(word) {
            Some(replacement) => place.covers(replacement.old).then_some(replacement.new),
            None => Some(self.moved(word)),
        };
        let shifted = Place(end(place.0)?.0, end(place.1 - 1)?.1);
        (shifted.0 < shifted.1).then_some(shifted)
    }

    /// The watch at each place where an edit has copied `context`, the code around it.
    ///
    /// If the edit held that code more than once, we cannot tell which copy is which. Each then
    /// gets what all of them saw.
    fn copies(&self, watch: &Watch, context: Place) -> Vec<Watch> {
        let Some(replacement) = self.replacement_of(watch.at.0) else {
            return Vec::new();
        };
        if !replacement.old.covers(context) || !context.covers(watch.at) {
            return Vec::new();
        }
        let code = &self.old_spellings[context.0..context.1];
        let watched_in = |start: usize| {
            let first = start + (watch.at.0 - context.0);
            Place(first, first + watch.at.len())
        };
        let mut merged = watch.clone();
        for start in occurrences(code, &self.old_spellings, replacement.old) {
            match self.seen.watches.get(&watched_in(start)) {
                Some(twin) => {
                    merged.is_blurred |= twin.is_blurred;
                    twin.saw.iter().for_each(|observation| merged.add(observation));
                }
                None => merged.is_blurred = true,
            }
        }
        let copy = |start| Watch {
            at: watched_in(start),
            site: Place(start, start + code.len()),
            ..merged.clone()
        };
        occurrences(code, &self.new_spellings, replacement.new).map(copy).collect()
    }
}

/// The index of the first word of each occurrence of `code` within a place.
fn occurrences(code: &[&str], words: &[&str], within: Place) -> impl Iterator<Item = usize> {
    let windows = words[within.0..within.1].windows(code.len()).zip(within.0..);
    windows.filter(move |(window, _)| *window == code).map(|(_, start)| start)
}

#[cfg(test)]
mod tests {
    use super::super::{Answer, Observation, Probe};
    use super::*;

    /// The span of `x` in the site that `after` follows.
    fn operand(text: &str, after: &str) -> Span {
        let start = text.find(&format!("x{after}")).unwrap();
        Span::new(start, start + 1)
    }

    /// A watch on the `x` of `"%s" % x`.
    fn watch(text: &str, after: &str, is_tuple: bool) -> Watch {
        let (words, at) = (Words::of(text), operand(text, after));
        let mut observation = Observation {
            type_name: "T".to_owned(),
            held: [Probe::NotTuple.name()].into(),
            failed: [].into(),
            caller: None,
        };
        if is_tuple {
            std::mem::swap(&mut observation.held, &mut observation.failed);
        }
        let site = words.place(Span::new(at.start - 7, at.end));
        Watch { at: words.place(at), site, is_blurred: false, saw: vec![observation] }
    }

    const LOOP: &str = "for x in '%s' % x: o.append('%s' % x)\n";
    const COMPREHENSION: &str = "o = ['%s' % x for x in '%s' % x]\n";

    fn in_comprehension(watches: Vec<Watch>) -> Seen {
        let edit = Edit::replace(Span::new(0, LOOP.len()), COMPREHENSION);
        Seen::new(LOOP, watches).carried(LOOP, &[edit], COMPREHENSION)
    }

    #[test]
    fn it_follows_edits_layout_and_imports() {
        let old = "a = 1\nf('%s' % x, '%s' % x)\n";
        let new = "import b\na = b.c\nf(\n    '%s' % x,\n    ('%s' % x),\n)\n";
        let seen = Seen::new(old, [watch(old, ",", false), watch(old, ")", true)]);
        let seen = seen.carried(old, &[Edit::replace(Span::new(4, 5), "b.c")], new);
        assert_eq!(seen.answer(operand(new, ","), Probe::NotTuple), Answer::Held);
        assert!(seen.has_failed(operand(new, ")"), Probe::NotTuple));
    }

    #[test]
    fn twins_that_an_edit_moves_share_a_failure() {
        let seen = in_comprehension(vec![watch(LOOP, ":", false), watch(LOOP, ")", true)]);
        assert!(seen.has_failed(operand(COMPREHENSION, " for"), Probe::NotTuple));
    }

    #[test]
    fn twins_that_an_edit_moves_are_confirmed_only_if_all_ran() {
        let body = operand(COMPREHENSION, " for");
        let one_ran = in_comprehension(vec![watch(LOOP, ":", false)]);
        assert_eq!(one_ran.answer(body, Probe::NotTuple), Answer::Unknown);
        let both_ran = in_comprehension(vec![watch(LOOP, ":", false), watch(LOOP, ")", false)]);
        assert_eq!(both_ran.answer(body, Probe::NotTuple), Answer::Held);
    }
}
