//! A Jupyter notebook seen as one Python module, and the way back to its JSON.
//!
//! Each code cell follows a marker line and keeps its line count. A magic becomes a statement
//! that reads and rebinds what the magic might.

use std::borrow::Cow;
use std::fmt::Write;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Edit, Fault, Position, Span, apply};

/// The statement that starts each cell.
pub const CELL_MARKER: &str = "_pathfix_cell_";
/// The function that a magic's stand-in calls.
pub const MAGIC_MARKER: &str = "_pathfix_magic_";

#[derive(Deserialize)]
struct RawNotebook<'a> {
    #[serde(borrow)]
    cells: Option<Vec<RawCell<'a>>>,
    /// Where the cells were before format 4.
    #[serde(borrow)]
    worksheets: Option<Vec<RawWorksheet<'a>>>,
    #[serde(default)]
    metadata: serde_json::Value,
}

impl<'a> RawNotebook<'a> {
    fn all_cells(&self) -> Result<Vec<&RawCell<'a>>, Fault> {
        match (&self.cells, &self.worksheets) {
            (Some(cells), _) => Ok(cells.iter().collect()),
            (None, Some(sheets)) => Ok(sheets.iter().flat_map(|sheet| &sheet.cells).collect()),
            (None, None) => Err(Fault::new("not a valid notebook: missing field `cells`")),
        }
    }

    /// The language of its cells, unless that is Python or is not said.
    fn other_language(&self) -> Option<&str> {
        let databricks = "/application~1vnd.databricks.v1+notebook/language";
        let pointers = [databricks, "/kernelspec/language", "/language_info/name", "/language"];
        let language = pointers.iter().find_map(|pointer| self.metadata.pointer(pointer)?.as_str());
        language.filter(|name| !name.is_empty() && !name.to_lowercase().contains("python"))
    }
}

#[derive(Deserialize)]
struct RawWorksheet<'a> {
    #[serde(borrow)]
    cells: Vec<RawCell<'a>>,
}

#[derive(Deserialize)]
struct RawCell<'a> {
    cell_type: String,
    #[serde(default)]
    metadata: serde_json::Value,
    #[serde(borrow)]
    source: Option<&'a RawValue>,
    /// The source of a code cell before format 4.
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

impl<'a> RawCell<'a> {
    /// The JSON of its source, if it is Python code.
    fn python_source(&self, in_python_notebook: bool) -> Option<&'a RawValue> {
        let language = self.metadata.pointer("/vscode/languageId");
        let is_python = language.map_or(in_python_notebook, |language| language == "python");
        if is_python && self.cell_type == "code" { self.source.or(self.input) } else { None }
    }

    /// A source is a string or a list of lines.
    fn text_of(&self, source: &RawValue) -> Option<String> {
        let Ok(lines) = serde_json::from_str::<Vec<String>>(source.get()) else {
            return serde_json::from_str(source.get()).ok();
        };
        // The oldest notebooks store their lines without line ends.
        let lacks_line_ends =
            self.source.is_none() && lines.first().is_some_and(|line| !line.ends_with('\n'));
        Some(lines.join(if lacks_line_ends { "\n" } else { "" }))
    }
}

struct Cell {
    /// Counted from 1 over cells of every type.
    number: usize,
    /// Where the `source` value is in the JSON.
    json: Span,
    source: String,
    /// The line of the cell's marker in the module.
    marker_line: usize,
    /// Each hidden line: its stand-in and its real text.
    hidden: Vec<(String, String)>,
}

pub struct Notebook {
    json: String,
    cells: Vec<Cell>,
    /// Set if it has no Python cells, since it is in this language.
    pub other_language: Option<String>,
}

/// Finds the lines of a cell that are not Python; `syntax` knows where statements start.
pub type MagicFinder = fn(&str) -> Vec<(Span, String)>;

impl Notebook {
    /// Returns the notebook and the module that its code cells make.
    pub fn parse(json: String, find_magics: MagicFinder) -> Result<(Self, String), Fault> {
        let mut strict = Cow::Borrowed(json.as_str());
        let raw: RawNotebook = match serde_json::from_str(&json) {
            Ok(raw) => raw,
            Err(_) => {
                strict = Cow::Owned(without_non_finite_numbers(&json));
                serde_json::from_str(&strict).map_err(invalid)?
            }
        };
        let (mut cells, mut module, mut marker_line) = (Vec::new(), String::new(), 1);
        for (number, cell) in (1..).zip(raw.all_cells()?) {
            let Some(value) = cell.python_source(raw.other_language().is_none()) else {
                continue;
            };
            let Some(source) = cell.text_of(value) else {
                let cause = format!("the source of cell {number} is not text");
                return Err(Fault::new(format!("not a valid notebook: {cause}")));
            };
            let stand_ins: Vec<_> = find_magics(&source)
                .into_iter()
                .map(|(span, text)| Edit::replace(span, text))
                .collect();
            let code = apply(&source, Span::new(0, source.len()), &stand_ins);
            let _ = write!(module, "{CELL_MARKER}\n{code}\n");
            let hidden = stand_ins
                .into_iter()
                .map(|edit| (edit.text, source.as_str()[edit.span].to_owned()))
                .collect();
            cells.push(Cell {
                number,
                json: span_in(&strict, value.get()),
                source,
                marker_line,
                hidden,
            });
            marker_line += 2 + code.matches('\n').count();
        }
        let other_language =
            if cells.is_empty() { raw.other_language().map(str::to_owned) } else { None };
        Ok((Self { json, cells, other_language }, module))
    }

    /// Turns a place in the module into a place in a cell.
    pub fn locate(&self, position: Position) -> Position {
        let earlier = self.cells.partition_point(|cell| cell.marker_line <= position.line);
        self.cells[..earlier].last().map_or(position, |cell| Position {
            cell: Some(cell.number),
            line: (position.line - cell.marker_line).max(1),
            ..position
        })
    }

    /// The notebook's JSON with the cells of `module`; only changed source lines differ.
    pub fn rebuild(&self, module: &str) -> Result<String, Fault> {
        let lost = || Fault::new("a fix would disturb a magic or a cell boundary");
        let separator = format!("{CELL_MARKER}\n");
        let codes: Vec<_> = module.split(&separator).skip(1).collect();
        if codes.len() != self.cells.len() || !module.starts_with(&separator) {
            return Err(lost());
        }
        let mut edits = Vec::new();
        for (cell, code) in self.cells.iter().zip(codes) {
            let (mut source, mut rest) = (String::new(), code.strip_suffix('\n').unwrap_or(code));
            for (stand_in, real) in &cell.hidden {
                let (before, after) = rest.split_once(stand_in).ok_or_else(lost)?;
                source.extend([before, real]);
                rest = after;
            }
            source.push_str(rest);
            if source != cell.source {
                edits.push(Edit::replace(cell.json, self.encode_source(cell.json, &source)));
            }
        }
        Ok(apply(&self.json, Span::new(0, self.json.len()), &edits))
    }

    /// Spells `source` the way the value at `old` is spelt.
    fn encode_source(&self, old: Span, source: &str) -> String {
        let old = &self.json.as_str()[old];
        let quote = |text: &str| json_string(text, old.is_ascii() && self.json.is_ascii());
        let items: Vec<&RawValue> = serde_json::from_str(old).unwrap_or_default();
        let (Some(first), Some(last)) = (items.first(), items.last()) else {
            return quote(source);
        };
        let (first, last) = (span_in(old, first.get()), span_in(old, last.get()));
        let separator = match items.get(1) {
            Some(second) => old[first.end..span_in(old, second.get()).start].to_owned(),
            None => format!(",{}", &old[1..first.start]),
        };
        let spellings: rustc_hash::FxHashMap<String, &str> = items
            .iter()
            .filter_map(|item| Some((serde_json::from_str(item.get()).ok()?, item.get())))
            .collect();
        let lines: Vec<_> = source
            .split_inclusive('\n')
            .map(|line| spellings.get(line).map_or_else(|| quote(line), |&raw| raw.to_owned()))
            .collect();
        format!("{}{}{}", &old[..first.start], lines.join(&separator), &old[last.end..])
    }
}

/// Jupyter writes `NaN` and `Infinity`, which JSON lacks. Each becomes a number of the same length.
fn without_non_finite_numbers(json: &str) -> String {
    let Ok(string_or_number) = Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|Infinity"#) else {
        return json.to_owned();
    };
    let masked = string_or_number.replace_all(json, |found: &Captures| match &found[0] {
        string if string.starts_with('"') => string.to_owned(),
        number => "1".repeat(number.len()),
    });
    masked.into_owned()
}

/// Where `part`, a slice of `whole`, lies in it.
fn span_in(whole: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    Span::new(start, start + part.len())
}

fn json_string(text: &str, ascii_only: bool) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    if !ascii_only {
        return quoted;
    }
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    quoted.encode_utf16().map(escape).collect()
}

fn invalid(error: serde_json::Error) -> Fault {
    let position =
        Position { cell: None, line: error.line().max(1), column: error.column().max(1) };
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    Fault::at(position, format!("not a valid notebook: {cause}"))
}
