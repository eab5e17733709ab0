//! Finds the `..` parts among the segments of a path.

use crate::semantic::Segment;

/// Segments split around their first run of `..`.
///
/// `"a", "../..", "../b", c` climbs three levels, with `"a"` before and `"b", c` after.
pub(super) struct Climb<'a> {
    pub before: Vec<Segment<'a>>,
    pub levels: usize,
    pub after: Vec<Segment<'a>>,
    pub ends_in_slash: bool,
    pub quote: &'static str,
}

impl<'a> Climb<'a> {
    pub fn find(segments: &[Segment<'a>]) -> Option<Self> {
        let first = segments.iter().position(|segment| leading_levels(segment).is_some())?;
        let (before, rest) = segments.split_at(first);
        // In `join(root, *parts, "..")`, nothing says what is being climbed from.
        if before.iter().any(Segment::is_unpacked) {
            return None;
        }
        let last = segments.last()?.value.as_deref();
        let mut climb = Self {
            before: before.to_vec(),
            levels: 0,
            after: Vec::new(),
            ends_in_slash: last.is_some_and(|value| value.ends_with('/')),
            quote: segments[first].quote,
        };
        for segment in rest {
            let Some((levels, remainder)) = leading_levels(segment) else {
                climb.after.push(segment.clone());
                continue;
            };
            // A second climb would need a second nest, which reads worse than the dots.
            if !climb.after.is_empty() {
                return None;
            }
            climb.levels += levels;
            if !remainder.is_empty() {
                climb.after.push(Segment::literal(remainder, segment.quote));
            }
        }
        Some(climb)
    }

    /// The segments after the climb as single names, if they need no normalising.
    pub fn plain_names(&self) -> Option<Vec<Segment<'a>>> {
        let names: Vec<_> = self.after.iter().flat_map(split_into_names).collect();
        names.iter().all(Segment::is_plain_name).then_some(names)
    }
}

/// `"a/b"` to `"a", "b"`. Any other segment stays whole.
fn split_into_names<'a>(segment: &Segment<'a>) -> Vec<Segment<'a>> {
    match segment.value.as_deref() {
        Some(value) if is_simple(value) && value.contains('/') && !value.starts_with('/') => {
            value.split_terminator('/').map(|name| Segment::literal(name, segment.quote)).collect()
        }
        _ => vec![segment.clone()],
    }
}

/// How many `..` parts start a segment, and the rest of it; `None` if none does.
pub(super) fn leading_levels<'s>(segment: &'s Segment) -> Option<(usize, &'s str)> {
    let mut rest = segment.value.as_deref()?;
    // The search for `..` would not have found `"\x2e\x2e"`.
    let is_escaped = segment.text.contains('\\') && !segment.text.contains("..");
    if is_escaped || !is_simple(rest) {
        return None;
    }
    let mut levels = 0;
    while rest == ".." || rest.starts_with("../") {
        levels += 1;
        rest = rest[2..].trim_start_matches('/');
    }
    (levels > 0).then_some((levels, rest))
}

/// Whether a value can be written again between any quotes with no escape.
fn is_simple(value: &str) -> bool {
    !value.contains(['"', '\'', '\\']) && !value.contains(char::is_control)
}
