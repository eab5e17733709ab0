//! Numbered lines of source, with marks under them.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::human::{CYAN, RED};
use super::preview::{LONGEST_LINE, clipped};
use super::{Palette, printable};
use crate::engine::Document;
use crate::text::{CELL_MARKER, MAGIC_MARKER, Span, width};

const LINES_AROUND: usize = 3;
/// The rewrite below the excerpt shows the rest of a longer site.
const MOST_LINES_OF_SITE: usize = 12;

pub(super) struct Excerpt<'a> {
    document: &'a Document,
    site: Span,
    /// By the offset at which each line starts, the spans to mark on it and their labels.
    lines: BTreeMap<usize, Vec<(Span, String)>>,
}

impl<'a> Excerpt<'a> {
    /// Just the first line of the site.
    pub fn new(document: &'a Document, site: Span) -> Self {
        let mut excerpt = Self { document, site, lines: BTreeMap::new() };
        excerpt.mark(site, String::new());
        excerpt
    }

    pub fn mark(&mut self, span: Span, label: String) {
        let line = self.document.source.line(span.start);
        self.lines.entry(line.start).or_default().push((span, label));
    }

    /// Adds the rest of the site, and a few lines on each side.
    pub fn add_surroundings(&mut self) {
        let source = &self.document.source;
        let first = source.whole_line(self.site.start);
        let previous = |line: &Span| Some(source.whole_line(line.start.checked_sub(1)?));
        let next =
            |line: &Span| (line.end < source.text().len()).then(|| source.whole_line(line.end));
        // A notebook's cell ends at its marker, and the text of a magic is not in the source.
        let is_code = |line: &Span| {
            let text = &source.text()[*line];
            !text.starts_with(CELL_MARKER) && !text.contains(MAGIC_MARKER)
        };
        let rest_of_site = source.text()[self.site].matches('\n').count().min(MOST_LINES_OF_SITE);
        let above = std::iter::successors(previous(&first), previous).take(LINES_AROUND);
        let below = std::iter::successors(next(&first), next).take(rest_of_site + LINES_AROUND);
        for line in above.take_while(is_code).chain(below.take_while(is_code)) {
            self.lines.entry(line.start).or_default();
        }
    }

    /// Blanks as wide as the longest line number.
    pub fn margin(&self) -> String {
        let numbers = self.lines.keys().map(|&start| self.document.position(start).line);
        " ".repeat(numbers.max().unwrap_or(1).to_string().len())
    }

    pub fn render(&self, palette: Palette) -> String {
        let source = &self.document.source;
        let margin = self.margin();
        let mut out = String::new();
        let mut previous_end = None;
        for (&start, marks) in &self.lines {
            if previous_end.is_some_and(|end| end < start) {
                _ = writeln!(out, " {margin} {}", palette.paint(CYAN, ':'));
            }
            previous_end = Some(source.whole_line(start).end);
            let visible = self.visible_part(source.line(start), marks);
            let number = format!("{:>1$} |", self.document.position(start).line, margin.len());
            let line = format!(" {} {}", palette.paint(CYAN, number), self.shown(visible));
            _ = writeln!(out, "{}", line.trim_end());
            for (span, label) in marks.iter().filter(|(span, _)| visible.start <= span.start) {
                let underline = self.underline(visible, *span, label, palette);
                _ = writeln!(out, " {margin} {} {underline}", palette.paint(CYAN, '|'));
            }
        }
        out
    }

    /// Of a very long line, the part from shortly before its first mark.
    fn visible_part(&self, line: Span, marks: &[(Span, String)]) -> Span {
        let focus = marks.first().map_or(line.start, |(span, _)| span.start);
        let start = line.start.max(focus.saturating_sub(LONGEST_LINE / 2));
        let start = self.document.source.text().ceil_char_boundary(start);
        Span::new(start, line.end.max(start))
    }

    fn underline(&self, line: Span, span: Span, label: &str, palette: Palette) -> String {
        let indent = " ".repeat(width(&self.shown(Span::new(line.start, span.start))));
        let on_this_line = Span::new(span.start, span.end.min(line.end).max(span.start));
        let length = width(&self.shown(on_this_line)).max(1);
        if label.is_empty() {
            return indent + &palette.paint(RED.bold(), "^".repeat(length));
        }
        indent + &palette.paint(CYAN, format!("{} {}", "-".repeat(length), printable(label)))
    }

    fn shown(&self, span: Span) -> String {
        printable(clipped(&self.document.source.text()[span])).replace('\t', "    ")
    }
}
