//! The ways in which a `from` import is spread over lines.

use crate::syntax::Source;
use crate::text::width;

/// How the file is laid out.
#[derive(Clone, Copy)]
pub(super) struct Page<'a> {
    pub line_length: usize,
    pub newline: &'a str,
    /// One level of indentation.
    pub indent: &'a str,
}

impl<'a> Page<'a> {
    pub fn of(source: &'a Source, line_length: usize) -> Self {
        const MOST_STATEMENTS_SEARCHED: usize = 500;
        let statements = source.all().take(MOST_STATEMENTS_SEARCHED);
        let mut indents = statements.map(|id| source.indentation(source[id].span().start));
        let indent = indents.find(|indent| !indent.is_empty()).unwrap_or("    ");
        Self { line_length, newline: source.newline(0), indent }
    }

    /// One line if that fits, and otherwise a line for each item. `head` is `from x import `.
    pub fn fitted(&self, head: &str, items: &[String], comment: Option<&str>) -> String {
        let comment = comment.map(|comment| format!("  {comment}")).unwrap_or_default();
        let line = format!("{head}{}{comment}", items.join(", "));
        if width(&line) <= self.line_length {
            return line;
        }
        let rows: Vec<_> = items.iter().map(|item| format!("{item},")).collect();
        self.vertical(head, &comment, &rows)
    }

    /// Black's style. `remark` follows the opening parenthesis.
    pub fn vertical(&self, head: &str, remark: &str, rows: &[String]) -> String {
        let mut text = format!("{head}({remark}{}", self.newline);
        for row in rows {
            text.extend([self.indent, row, self.newline]);
        }
        text + ")"
    }

    /// isort's grids: as many items on each line as fit.
    ///
    /// The text starts at `column`, later lines start with `margin`, and `tail` follows the last item.
    pub fn grid(&self, items: &[String], mut column: usize, margin: &str, tail: &str) -> String {
        let mut text = String::new();
        for (index, item) in items.iter().enumerate() {
            let is_last = index + 1 == items.len();
            let after = if is_last { width(tail) } else { ",".len() };
            if index > 0 && column + ", ".len() + width(item) + after > self.line_length {
                text.extend([",", self.newline, margin]);
                column = width(margin);
            } else if index > 0 {
                text.push_str(", ");
                column += ", ".len();
            }
            text.push_str(item);
            column += width(item);
        }
        text
    }
}
