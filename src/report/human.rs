//! The formats that people read.

use std::fmt::{Display, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::excerpt::Excerpt;
use super::preview::changed_lines;
use super::{Diagnostic, label, printable};
use crate::engine::Definition;
use crate::fix::Verdict;
use crate::system::path_text;
use crate::text::{Fault, Position};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

/// A CI service obeys a line of its log such as `::error::...`, `##vso[...]` or `--- group`.
const COMMAND_STARTS: [&str; 6] = ["::", "##", "--- ", "+++ ", "~~~ ", "^^^ "];

/// Whether output is coloured, and whether a person is looking at it.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    pub has_colour: bool,
    pub is_terminal: bool,
}

impl Palette {
    pub(super) fn paint(self, style: Style, text: impl Display) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub fn bold(self, text: impl Display) -> String {
        self.paint(BOLD, text)
    }

    pub fn error(self, message: &str) -> String {
        format!("{} {}\n", self.paint(RED.bold(), "error:"), printable(message))
    }

    pub fn warning(self, message: &str) -> String {
        format!("{} {}\n", self.paint(YELLOW.bold(), "warning:"), printable(message))
    }

    pub fn note(self, message: &str) -> String {
        format!("{} {}\n", self.paint(YELLOW.bold(), "note:"), printable(message))
    }
}

pub fn location(path: &Path, position: Option<Position>) -> String {
    let path = path_text(path);
    match position {
        Some(Position { cell: Some(cell), line, column }) => {
            format!("{path}:cell {cell}:{line}:{column}")
        }
        Some(Position { line, column, .. }) => format!("{path}:{line}:{column}"),
        None => path,
    }
}

pub fn describe_fault(path: &Path, fault: &Fault) -> String {
    format!("{}: {}", location(path, fault.position), fault.message)
}

fn heading(diagnostic: &Diagnostic, message: &str, palette: Palette) -> String {
    let mut place = location(diagnostic.path, Some(diagnostic.start()));
    if COMMAND_STARTS.iter().any(|start| place.trim_start().starts_with(start)) {
        place.insert_str(0, "./");
    }
    format!(
        "{}: {} {}\n",
        palette.bold(printable(&place)),
        palette.paint(RED.bold(), diagnostic.rule),
        printable(message)
    )
}

pub(super) fn concise(diagnostic: &Diagnostic, palette: Palette) -> String {
    heading(diagnostic, &diagnostic.description(), palette)
}

/// The source line with a caret, the rewrite as a diff, and the reason.
pub(super) fn full(diagnostic: &Diagnostic, palette: Palette) -> String {
    with_excerpt(diagnostic, &Excerpt::new(diagnostic.document, diagnostic.span), palette)
}

/// Like [`full`], with the code around the site and the lines that define its doubted names.
pub fn for_review(diagnostic: &Diagnostic, definitions: &[Definition], palette: Palette) -> String {
    let mut excerpt = Excerpt::new(diagnostic.document, diagnostic.span);
    excerpt.add_surroundings();
    for Definition { name, span } in definitions {
        let label = match diagnostic.document.position(span.start).cell {
            Some(cell) => format!("`{name}` is defined here, in cell {cell}"),
            None => format!("`{name}` is defined here"),
        };
        excerpt.mark(*span, label);
    }
    with_excerpt(diagnostic, &excerpt, palette)
}

fn with_excerpt(diagnostic: &Diagnostic, excerpt: &Excerpt, palette: Palette) -> String {
    let mut out = heading(diagnostic, &diagnostic.finding.site.message, palette);
    out += &excerpt.render(palette);
    let margin = excerpt.margin();
    let edits = diagnostic.previews.as_fixed(diagnostic.finding);
    for (is_added, text) in changed_lines(diagnostic.source(), &edits) {
        let (style, sign) = if is_added { (GREEN, '+') } else { (RED, '-') };
        let line = format!("{sign} {}", printable(&text).replace('\t', "    "));
        _ = writeln!(out, " {margin} {}", palette.paint(style, line.trim_end()));
    }
    let label = palette.paint(YELLOW.bold(), format!("= {}:", label(diagnostic.finding.grade)));
    for doubt in diagnostic.doubts() {
        _ = writeln!(out, " {margin} {label} {} [{}]", printable(&doubt.text), doubt.fact.name());
    }
    if let Verdict::Manual(reason) | Verdict::Skipped(reason) = &diagnostic.finding.site.verdict {
        _ = writeln!(out, " {margin} {label} {}", printable(&reason.text));
    }
    out + "\n"
}
