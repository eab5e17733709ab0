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
        let first = segments.iter().position(|segment| segment.leading_dots().is_some())?;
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
            let Some((levels, length)) = segment.leading_dots() else {
                climb.after.push(segment.clone());
                continue;
            };
            // A second climb would need a second nest, which reads worse than the dots.
            if !climb.after.is_empty() {
                return None;
            }
            climb.levels += levels;
            let remainder = segment.without_start(length);
            match (remainder.known_start(), &remainder.value) {
                (Some(""), Some(_)) => {}
                // `f"../{name}"` stays below the parent even if `name` starts with a slash.
                (Some(""), None) => return None,
                _ => climb.after.push(remainder),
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
    match segment.known_start() {
        Some(value)
            if segment.value.is_some() && value.contains('/') && !value.starts_with('/') =>
        {
            value.split_terminator('/').map(|name| Segment::literal(name, segment.quote)).collect()
        }
        _ => vec![segment.clone()],
    }
}
