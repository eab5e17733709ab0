//! The parts of a file that `# fmt: off` keeps from formatters.

use crate::text::Span;

/// Each runs to its `# fmt: on`, or to the end of its block or bracket. They are sorted and disjoint.
pub(super) fn regions(text: &str) -> Vec<Span> {
    let mut found = Vec::new();
    if memchr::memmem::find(text.as_bytes(), b"fmt:").is_none() {
        return found;
    }
    // Where the open region starts, and how far its comment is indented.
    let mut open: Option<(usize, usize)> = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        let comment = content.strip_prefix('#').map(str::trim_start);
        let switch = comment.and_then(|comment| comment.strip_prefix("fmt:")).map(str::trim_start);
        let is_code = comment.is_none() && !content.is_empty();
        match open {
            None if switch == Some("off") => open = Some((offset, indent)),
            Some((start, depth)) if switch == Some("on") || (is_code && indent < depth) => {
                found.push(Span::new(start, offset));
                open = None;
            }
            _ => {}
        }
        offset += line.len();
    }
    found.extend(open.map(|(start, _)| Span::new(start, text.len())));
    found
}
