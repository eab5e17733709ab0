//! A text that parses, to be examined in place of one that does not.
//!
//! It is the buffer with the broken lines put back as they were when it last parsed. Merely dropping
//! those lines would also drop what they defined, and the findings elsewhere would flicker.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::text::{Edit, Lines, OffsetMap, Span, apply};

/// Each attempt examines the file again.
const MOST_ATTEMPTS: usize = 8;

pub struct StandIn {
    code: String,
    /// They turn `code` into the stand-in. They are sorted, and replace whole lines.
    edits: Vec<Edit>,
    /// The rest of the edits that would turn `code` into the earlier text.
    undos: Vec<Edit>,
    attempts: usize,
}

impl StandIn {
    /// `earlier` is the last text of the buffer that parsed.
    pub fn new(code: &str, earlier: Option<&str>) -> Self {
        let undos = earlier.map(|earlier| line_edits(code, earlier)).unwrap_or_default();
        Self { code: code.to_owned(), edits: Vec::new(), undos, attempts: 0 }
    }

    pub fn text(&self) -> String {
        apply(&self.code, Span::new(0, self.code.len()), &self.edits)
    }

    /// Tries to get rid of the syntax error at this offset of [`Self::text`]. Returns whether it could try.
    pub fn mend(&mut self, error: usize) -> bool {
        self.attempts += 1;
        let error = OffsetMap::new(&self.edits).back(Span::empty(error)).start;
        let line = Lines::new(&self.code).whole_line(&self.code, error);
        if self.attempts > MOST_ATTEMPTS {
            return false;
        }
        if self.undos.is_empty() {
            self.blank_out(line);
        } else if self.attempts < MOST_ATTEMPTS {
            // A mistake may only be noticed further down, as that of an unclosed string is.
            let above = self.undos.partition_point(|undo| undo.span.start < line.end);
            self.edits.push(self.undos.remove(above.saturating_sub(1)));
        } else {
            self.edits.append(&mut self.undos);
        }
        self.edits.sort();
        true
    }

    /// For a buffer that has never parsed. Puts `pass` in place of a line and all that is indented
    /// under it. If the error stays, it is the indentation that is wrong.
    fn blank_out(&mut self, line: Span) {
        let code = self.code.as_str();
        let mut blanked = self.edits.iter_mut();
        if let Some(edit) = blanked.find(|edit| overlap(edit.span, line) || edit.span == line) {
            let above = code[..edit.span.start].trim_end().lines().next_back().unwrap_or_default();
            let step = if above.ends_with(':') { " " } else { "" };
            edit.text = format!("{}{step}pass\n", indentation_of(above));
            return;
        }
        let indentation = indentation_of(&code[line]);
        let is_under =
            |next: &&str| next.trim().is_empty() || indentation_of(next).len() > indentation.len();
        let block = code[line.end..].split_inclusive('\n').take_while(is_under);
        let span = Span::new(line.start, line.end + block.map(str::len).sum::<usize>());
        self.edits.retain(|edit| !overlap(edit.span, span));
        self.edits.push(Edit::replace(span, format!("{indentation}pass\n")));
    }

    /// Gives the place in the buffer of a span of [`Self::text`], unless the two differ there.
    pub fn way_back(&self) -> impl Fn(Span) -> Option<Span> {
        let map = OffsetMap::new(&self.edits);
        move |span| {
            let is_changed = map.new_spans().any(|changed| overlap(changed, span));
            (!is_changed).then(|| map.back(span))
        }
    }
}

/// An empty span overlaps one that it lies inside of.
fn overlap(a: Span, b: Span) -> bool {
    a.start < b.end && b.start < a.end
}

fn indentation_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Each line has an edit of its own, so that a sound one need not be undone with its neighbour.
fn line_edits(from: &str, to: &str) -> Vec<Edit> {
    let [from_lines, to_lines] = [from, to].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let (mut edits, mut offset) = (Vec::new(), 0);
    for step in capture_diff_slices(Algorithm::Myers, &from_lines, &to_lines) {
        let (tag, old, new) = step.as_tag_tuple();
        let mut new_lines = to_lines[new].iter().copied();
        for old_line in &from_lines[old] {
            let span = Span::new(offset, offset + old_line.len());
            let new_line = new_lines.next().unwrap_or_default();
            edits.extend((tag != DiffTag::Equal).then(|| Edit::replace(span, new_line)));
            offset = span.end;
        }
        let added: String = new_lines.collect();
        edits.extend((!added.is_empty()).then(|| Edit::insert(offset, added)));
    }
    edits
}
