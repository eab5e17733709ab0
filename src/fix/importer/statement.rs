//! One import statement as data: its items, their comments and its layout. It is read from the
//! source, changed, and written back in the same style.

use super::Import;
use crate::syntax::Node;
use crate::text::{Span, width};

/// How the text around a statement is laid out.
#[derive(Clone, Copy)]
pub(super) struct Page<'p> {
    pub line_length: usize,
    pub newline: &'p str,
    /// The indentation of the statement.
    pub margin: &'p str,
    /// One more level of indentation.
    pub indent: &'p str,
}

#[derive(Clone)]
pub(super) struct Item {
    pub import: Import,
    /// Comments on lines of their own.
    pub above: Vec<String>,
    pub beside: Option<String>,
    /// Where it stood in the source, unless it is new.
    pub span: Option<Span>,
    starts_line: bool,
}

impl Item {
    pub fn new(import: Import) -> Self {
        Self { import, above: Vec::new(), beside: None, span: None, starts_line: false }
    }

    /// Another import with this one's comments, in its place on the line.
    pub fn with_import(&self, import: Import) -> Self {
        Self { import, span: None, ..self.clone() }
    }

    pub fn has_comment(&self) -> bool {
        !self.above.is_empty() || self.beside.is_some()
    }
}

#[derive(Clone)]
pub(super) struct ImportStatement {
    /// There is at least one, and all have the same head.
    pub items: Vec<Item>,
    /// The comment after a statement of one line, or after the opening parenthesis.
    pub remark: Option<String>,
    /// Comments above the closing parenthesis.
    pub closing: Vec<String>,
    /// The comment after the closing parenthesis.
    pub ending: Option<String>,
    /// `None` if it was written on one line, or with backslashes.
    wrapping: Option<Wrapping>,
    /// A line that was too long before is not wrapped unless it grows.
    old_width: usize,
}

/// How items are spread over the lines inside parentheses.
#[derive(Clone)]
struct Wrapping {
    flow: Flow,
    /// The indentation of the later lines, or `None` if they start under the first item.
    margin: Option<String>,
    opens_below: bool,
    closes_below: bool,
    has_trailing_comma: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    OneToALine,
    /// isort's grids: as many on each line as fit.
    Filled,
    /// The author has grouped them.
    AsWritten,
}

impl ImportStatement {
    pub fn of(item: Item) -> Self {
        let (remark, closing, ending, wrapping, old_width) = Default::default();
        Self { items: vec![item], remark, closing, ending, wrapping, old_width }
    }

    /// `trailing` is the comment after it, unless that belongs to more than this statement.
    pub fn read(root: Node, trailing: Option<&str>, page: &Page) -> Self {
        let source = root.source();
        let item = |alias: Node| Item {
            span: Some(alias.span()),
            starts_line: source.starts_line(alias.span().start),
            ..Item::new(Import::of_alias(alias))
        };
        let mut statement = Self {
            items: root.aliases().map(item).collect(),
            remark: None,
            closing: Vec::new(),
            ending: None,
            wrapping: None,
            old_width: 0,
        };
        let trailing = trailing.map(str::to_owned);
        if !root.text().contains('\n') {
            statement.old_width = width(&source.text()[source.line(root.span().start)]);
        }
        if !root.text().contains('\n') || !root.text().ends_with(')') {
            statement.remark = trailing;
            return statement;
        }
        statement.read_comments(root);
        let mut wrapping = Wrapping::read(root, &statement.items);
        if wrapping.flow == Flow::Filled && statement.wrapped(&wrapping, page) != root.text() {
            wrapping.flow = Flow::AsWritten;
        }
        Self { ending: trailing, wrapping: Some(wrapping), ..statement }
    }

    fn read_comments(&mut self, root: Node) {
        let source = root.source();
        let starts: Vec<_> = root.aliases().map(|alias| alias.span().start).collect();
        for comment in source.comments(root.span()) {
            let next = starts.partition_point(|&start| start < comment.start);
            let slot = match next.checked_sub(1) {
                Some(previous) => &mut self.items[previous].beside,
                None => &mut self.remark,
            };
            let text = comment.text.to_owned();
            if slot.is_none() && !source.starts_line(comment.start) {
                *slot = Some(text);
            } else if let Some(item) = self.items.get_mut(next) {
                item.above.push(text);
            } else {
                self.closing.push(text);
            }
        }
    }

    pub fn first(&self) -> &Import {
        &self.items[0].import
    }

    /// Whether it has comments that are not those of one item.
    pub fn has_comment(&self) -> bool {
        self.remark.is_some() || self.has_comment_at_end()
    }

    /// Whether it has a comment above or after the closing parenthesis.
    pub fn has_comment_at_end(&self) -> bool {
        self.ending.is_some() || !self.closing.is_empty()
    }

    /// Its text from the first word on.
    pub fn render(&self, page: &Page) -> String {
        if let Some(wrapping) = &self.wrapping {
            return self.wrapped(wrapping, page) + &after_code(self.ending.as_deref());
        }
        let items: Vec<_> = self.items.iter().map(|item| item.import.item()).collect();
        let lone_comment = match &self.items[..] {
            [only] => only.beside.as_deref(),
            _ => None,
        };
        let comments = after_code(self.remark.as_deref()) + &after_code(lone_comment);
        let line = format!("{}{}{comments}", self.first().head(), items.join(", "));
        let fits = width(page.margin) + width(&line) <= page.line_length.max(self.old_width);
        let needs_lines = self.items.len() > 1 && self.items.iter().any(Item::has_comment);
        let takes_parentheses = self.first().is_from() && !self.first().is_star();
        if !takes_parentheses || (fits && !needs_lines && self.closing.is_empty()) {
            return line;
        }
        self.wrapped(&Wrapping::as_black_does(page), page)
    }

    fn wrapped(&self, wrapping: &Wrapping, page: &Page) -> String {
        let mut text = format!("{}(", self.first().head());
        let under_first_item = || page.margin.to_owned() + &" ".repeat(width(&text));
        let margin = wrapping.margin.clone().unwrap_or_else(under_first_item);
        let mut column = width(page.margin) + width(&text);
        let mut must_break = wrapping.opens_below || self.remark.is_some();
        text += &after_code(self.remark.as_deref());

        for (index, item) in self.items.iter().enumerate() {
            let is_last = index + 1 == self.items.len();
            let comma = if !is_last || wrapping.has_trailing_comma { "," } else { "" };
            let word = item.import.item() + comma;
            let parenthesis = usize::from(is_last && !wrapping.closes_below);
            let overflows = column + " ".len() + width(&word) + parenthesis > page.line_length;
            let wants_break = match wrapping.flow {
                Flow::OneToALine => true,
                Flow::Filled => overflows,
                Flow::AsWritten => item.starts_line || (overflows && item.span.is_none()),
            };
            for comment in &item.above {
                text.extend([page.newline, &margin, comment]);
            }
            if must_break || !item.above.is_empty() || (index > 0 && wants_break) {
                text.extend([page.newline, &margin]);
                column = width(&margin);
            } else if index > 0 {
                text.push(' ');
                column += 1;
            }
            column += width(&word);
            text.extend([word, after_code(item.beside.as_deref())]);
            must_break = item.beside.is_some();
        }
        for comment in &self.closing {
            text.extend([page.newline, &margin, comment]);
        }
        if must_break || wrapping.closes_below || !self.closing.is_empty() {
            text.extend([page.newline, page.margin]);
        }
        text + ")"
    }
}

impl Wrapping {
    fn as_black_does(page: &Page) -> Self {
        Self {
            flow: Flow::OneToALine,
            margin: Some([page.margin, page.indent].concat()),
            opens_below: true,
            closes_below: true,
            has_trailing_comma: true,
        }
    }

    fn read(root: Node, items: &[Item]) -> Self {
        let (source, text) = (root.source(), root.source().text());
        let spans: Vec<_> = root.aliases().map(Node::span).collect();
        let (first, last) = (spans[0], spans[spans.len() - 1]);
        let column = width(&text[source.line(first.start).start..first.start]);
        let opens_below = items[0].starts_line;
        let first_below = spans.iter().find(|span| source.starts_line(span.start));
        let margin = first_below.map(|span| source.indentation(span.start));
        let is_one_to_a_line = items[1..].iter().all(|item| item.starts_line);
        Self {
            flow: if is_one_to_a_line { Flow::OneToALine } else { Flow::Filled },
            margin: margin
                .filter(|margin| opens_below || width(margin) != column)
                .map(str::to_owned),
            opens_below,
            closes_below: source.starts_line(root.span().end - 1),
            has_trailing_comma: text[last.end..].trim_start().starts_with(','),
        }
    }
}

pub(super) fn after_code(comment: Option<&str>) -> String {
    comment.map(|comment| format!("  {comment}")).unwrap_or_default()
}
