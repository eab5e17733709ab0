//! Output formats. Each file is rendered on its own thread; the pieces are joined in path order.

mod excerpt;
mod human;
mod lintrunner;
mod machine;
mod patch;
mod preview;
mod sarif;
mod summary;

use std::borrow::Cow;
use std::path::Path;

pub use human::{Palette, describe_fault, for_review};
pub use lintrunner::{lintrunner_fault, lintrunner_messages};
pub use patch::patch;
pub use summary::{Summary, Tally, count};

use crate::config::Format;
use crate::engine::{Document, Finding, Grade, Previews};
use crate::fix::Doubt;
use crate::syntax::Source;
use crate::text::{Edit, Position, Span};

/// A finding with all that a format may want to show.
pub struct Diagnostic<'a> {
    /// From the working directory, or for a CI service from the repository.
    pub path: &'a Path,
    pub rule: &'a str,
    pub finding: &'a Finding,
    pub document: &'a Document,
    /// Its place in the original text.
    pub span: Span,
    pub previews: &'a Previews<'a>,
}

impl Diagnostic<'_> {
    fn start(&self) -> Position {
        self.document.position(self.span.start)
    }

    fn end(&self) -> Position {
        self.document.position(self.span.end)
    }

    fn safety(&self) -> &'static str {
        self.finding.grade.safety()
    }

    fn is_skipped(&self) -> bool {
        self.finding.grade == Grade::Skipped
    }

    fn reason(&self) -> Option<String> {
        self.finding.site.verdict.reason()
    }

    fn doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.finding.site.verdict.doubts().into_iter().flat_map(|doubts| doubts.distinct())
    }

    fn description(&self) -> String {
        describe_finding(self.finding)
    }

    /// The text that the finding's own offsets refer to: after `--fix`, the new one.
    fn source(&self) -> &Source {
        self.previews.source
    }

    /// The edits of this fix alone, in [`Self::source`].
    fn edits(&self) -> Vec<Edit> {
        self.previews.alone(self.finding)
    }

    /// Positions in the text that [`Self::edits`] refers to.
    fn edit_position(&self, offset: usize) -> Position {
        if std::ptr::eq(self.source(), &self.document.source) {
            self.document.position(offset)
        } else {
            self.source().position(offset)
        }
    }
}

/// The message with any reason, for formats that have one field for both.
pub fn describe_finding(finding: &Finding) -> String {
    let message = &finding.site.message;
    match finding.site.verdict.reason() {
        Some(reason) => format!("{message} ({}: {reason})", label(finding.grade)),
        None => message.clone(),
    }
}

/// How a grade is put to a person.
fn label(grade: Grade) -> &'static str {
    match grade {
        Grade::Confirmed => "unsafe, confirmed",
        Grade::Assumed => "unsafe, assumed",
        Grade::Refuted => "unsafe, refuted",
        Grade::Manual => "no fix",
        _ => grade.safety(),
    }
}

/// One file's findings. For the JSON formats, array items joined by commas.
pub fn render(format: Format, diagnostics: &[Diagnostic], palette: Palette) -> String {
    let items = |items: Vec<serde_json::Value>| {
        items.iter().map(|item| format!("  {}", json_text(item))).collect::<Vec<_>>().join(",\n")
    };
    let each = diagnostics.iter();
    let identified = || diagnostics.iter().zip(machine::identities(diagnostics));
    match format {
        Format::Full => each.map(|diagnostic| human::full(diagnostic, palette)).collect(),
        Format::Concise | Format::Lintrunner => {
            each.map(|diagnostic| human::concise(diagnostic, palette)).collect()
        }
        Format::Github => each.map(machine::github).collect(),
        Format::Json => items(each.map(machine::json).collect()),
        Format::Gitlab => items(identified().map(machine::gitlab).collect()),
        Format::Sarif => items(identified().map(sarif::result).collect()),
    }
}

/// What goes before, between and after the rendered files. `rules` pairs names with descriptions.
pub fn frame(
    format: Format,
    rules: impl FnOnce() -> Vec<(String, String)>,
    is_empty: bool,
) -> [String; 3] {
    let (open, close) = if is_empty { ("[", "]") } else { ("[\n", "\n]") };
    match format {
        Format::Json | Format::Gitlab => [open.to_owned(), ",\n".to_owned(), format!("{close}\n")],
        Format::Sarif => [
            sarif::opening(&rules()) + open,
            ",\n".to_owned(),
            format!("{close}{}\n", sarif::CLOSING),
        ],
        _ => Default::default(),
    }
}

/// Characters that could move the cursor, recolour or reorder text in a terminal.
fn is_dangerous(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// One line of text with its control characters spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    // No early exit, so that this loop becomes vector instructions.
    let is_plain_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_plain_ascii || !text.contains(is_dangerous) {
        return text.into();
    }
    let spell = |c: char| match u32::from(c) {
        _ if !is_dangerous(c) => c.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code => format!("\\u{code:04x}"),
    };
    text.chars().map(spell).collect()
}

/// JSON on one line. `serde_json` leaves DEL and the C1 controls raw.
fn json_text(value: &serde_json::Value) -> String {
    let text = value.to_string();
    if !text.contains(is_dangerous) {
        return text;
    }
    text.chars()
        .map(|c| if is_dangerous(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}
