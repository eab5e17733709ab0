use super::Span;

/// Replaces `span` with `text`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::empty(at), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

/// The `region` of `text` after `edits`, which are sorted, disjoint and inside it.
pub fn apply<'a>(text: &str, region: Span, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut result = String::with_capacity(region.len());
    let mut copied = region.start;
    for edit in edits {
        result.push_str(&text[copied..edit.span.start]);
        result.push_str(&edit.text);
        copied = edit.span.end;
    }
    result.push_str(&text[copied..region.end]);
    result
}

/// Relates offsets before and after one batch of edits.
pub struct OffsetMap {
    /// The old and the new span of each edit.
    changes: Vec<(Span, Span)>,
}

impl OffsetMap {
    pub fn new(edits: &[Edit]) -> Self {
        let (mut old_end, mut new_end) = (0, 0);
        let changes = edits.iter().map(|edit| {
            let start = new_end + (edit.span.start - old_end);
            (old_end, new_end) = (edit.span.end, start + edit.text.len());
            (edit.span, Span::new(start, new_end))
        });
        Self { changes: changes.collect() }
    }

    pub fn new_spans(&self) -> impl Iterator<Item = Span> {
        self.changes.iter().map(|(_, new)| *new)
    }

    /// Where a span of the new text came from. An end inside an edit widens to that edit.
    pub fn back(&self, span: Span) -> Span {
        let map = |offset: usize, earlier: usize, inside: fn(Span) -> usize| match self.changes
            [..earlier]
            .last()
        {
            None => offset,
            Some(&(old, new)) if offset < new.end => inside(old),
            Some(&(old, new)) => old.end + (offset - new.end),
        };
        let before_start = self.changes.partition_point(|(_, new)| new.start <= span.start);
        let before_end = self.changes.partition_point(|(_, new)| new.start < span.end);
        let start = map(span.start, before_start, |old| old.start);
        Span::new(start, map(span.end, before_end, |old| old.end).max(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_map_back_through_edits() {
        let edits = [Edit::insert(0, "xx"), Edit::replace(Span::new(2, 5), "Y")];
        assert_eq!(apply("abcdefg", Span::new(0, 7), &edits), "xxabYfg");
        let map = OffsetMap::new(&edits);
        assert_eq!(map.back(Span::new(2, 4)), Span::new(0, 2));
        assert_eq!(map.back(Span::new(4, 5)), Span::new(2, 5));
        assert_eq!(map.back(Span::new(5, 7)), Span::new(5, 7));
    }
}
