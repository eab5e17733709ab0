//! The lines that one fix would change.

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::syntax::Source;
use crate::text::{Edit, Span, apply};

/// Longer lines are cut, in bytes.
pub(super) const LONGEST_LINE: usize = 400;
const MOST_LINES_SHOWN_WHOLE: usize = 24;

pub(super) fn clipped(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_LINE)]
}

/// The removed and the added lines; `true` marks an added one.
pub(super) fn changed_lines(source: &Source, edits: &[Edit]) -> Vec<(bool, String)> {
    let text = source.text();
    let lines_of = |edit: &Edit| {
        let lines = source.whole_lines(edit.span);
        let start = text
            .ceil_char_boundary(lines.start.max(edit.span.start.saturating_sub(LONGEST_LINE / 2)));
        Span::new(start, text.floor_char_boundary(lines.end.min(edit.span.end + LONGEST_LINE)))
    };
    let mut changed = Vec::new();
    for group in edits.chunk_by(|a, b| lines_of(b).start <= lines_of(a).end) {
        let region = group.iter().map(lines_of).reduce(Span::join).unwrap_or_default();
        let after = apply(text, region, group);
        let (old, new): (Vec<_>, Vec<_>) =
            (text[region].lines().collect(), after.lines().collect());
        // A short rewrite reads better whole, with its closing brackets, than as a minimal diff.
        let is_whole = old.len() + new.len() <= MOST_LINES_SHOWN_WHOLE
            && group.iter().all(|edit| edit.span.len() > 0);
        let operations = match is_whole {
            true => vec![(DiffTag::Replace, 0..old.len(), 0..new.len())],
            false => capture_diff_slices(Algorithm::Myers, &old, &new)
                .iter()
                .map(DiffOp::as_tag_tuple)
                .collect(),
        };
        for (_, removed, added) in operations.into_iter().filter(|(tag, ..)| *tag != DiffTag::Equal)
        {
            changed.extend(old[removed].iter().map(|line| (false, clipped(line).to_owned())));
            changed.extend(new[added].iter().map(|line| (true, clipped(line).to_owned())));
        }
    }
    changed
}
