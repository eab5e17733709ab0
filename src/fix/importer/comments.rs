//! Whose the comments above a statement are: its own, or those of the file or of a part of it.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::{Source, StatementId};
use crate::text::Span;

/// Each is compiled on first use, since most imports have no comment near them.
fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i-u){text}")).expect("the patterns in this file are valid")
}

/// Tells another tool to pass over the next statement.
static NEXT_LINE_DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"ruff:\s*ignore|disable-next|noinspection|pyre-(ignore|fixme)|pyrefly:\s*ignore\b|@manual",
    )
});
/// Switches another tool on or off from there on.
static RANGE_DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"#\s*((isort|fmt|yapf):|ruff:\s*(isort|disable|enable)|pylint:\s*(dis|en)able\s*=)")
});
/// Starts a cell in a script that an editor or Databricks runs as a notebook.
static CELL_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-i)^#\s*(%%|In\[|COMMAND -|DBTITLE|MAGIC |Databricks notebook)"));
/// Is about the whole file.
static FILE_DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^#!|coding[:=]|-\*-|#\s*(///|(ruff|flake8|mypy|pyright|pylint|isort|pathfix|type|vim|cython):|pyre-)",
    )
});
static LEGAL_NOTICE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"copyright|licen[cs]e|author|owner|generated|\(c\)"));
/// `# Standard library` or `# third-party imports`
static SECTION_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(\b(standard|std|stdlib|library|libraries|libs?|built-?ins?|python|core|third|3rd|first|",
        r"party|thirdparty|external|internal|local|own|project|application|imports?|modules?|",
        r"packages?)\b|[-#=:*_.\s])*$",
    ))
});
/// Says that an import may stand where it does, below other code.
static PLACE_DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(E402|PLC0415|C041[35]|wrong-import-position|import-outside-toplevel)\b")
});

/// The lines between a statement and the one before it, in three parts that follow each other.
pub(super) struct Gap {
    /// Blank lines, with the comments that must stay where they are: the file's heading, a directive
    /// that starts a range, the start of a cell, and what ends the block before.
    pub fixed: Span,
    /// Comments that are about the statements from here on.
    pub title: Span,
    /// Comments that are about this statement.
    pub own: Span,
}

impl Gap {
    /// For a statement that starts its line.
    pub fn above(source: &Source, id: StatementId) -> Self {
        let text = source.text();
        let end = source.whole_line(source[id].span().start).start;
        let start =
            id.checked_sub(1).map_or(0, |previous| source.whole_lines(source[previous].span()).end);
        let start = start.min(end);
        if !text[start..end].contains('#') {
            return Self {
                fixed: Span::new(start, end),
                title: Span::empty(end),
                own: Span::empty(end),
            };
        }
        let lines = lines_in(source, Span::new(start, end));
        let is_comment = |line: &Span| text[*line].contains('#');
        let movable = &lines[count_fixed(source, id, &lines)..];
        let movable = &movable[movable.iter().position(is_comment).unwrap_or(movable.len())..];

        let mut own =
            movable.iter().rposition(|line| !is_comment(line)).map_or(0, |blank| blank + 1);
        if movable[own..].iter().all(|&line| SECTION_TITLE.is_match(&text[line])) {
            own = movable.len();
        }
        let directive = movable.iter().position(|&line| NEXT_LINE_DIRECTIVE.is_match(&text[line]));
        let own = own.min(directive.unwrap_or(own));
        let start_of = |index: usize| movable.get(index).map_or(end, |line| line.start);
        Self {
            fixed: Span::new(start, start_of(0)),
            title: Span::new(start_of(0), start_of(own)),
            own: Span::new(start_of(own), end),
        }
    }
}

fn lines_in(source: &Source, span: Span) -> Vec<Span> {
    let mut start = span.start;
    let line = |text: &str| {
        start += text.len();
        Span::new(start - text.len(), start)
    };
    source.text()[span].split_inclusive('\n').map(line).collect()
}

/// How many of the `lines` above a statement reach down to the last comment that must stay.
fn count_fixed(source: &Source, id: StatementId, lines: &[Span]) -> usize {
    let text = source.text();
    let margin = source.indentation(source[id].span().start).len();
    let is_at_top = source.is_at_top(id);
    let is_comment = |line: &Span| text[*line].contains('#');
    let (mut fixed, mut before) = (0, 0);
    for paragraph in lines.chunk_by(|a, b| is_comment(a) == is_comment(b)) {
        let is_attached = before + paragraph.len() == lines.len();
        // Above an import, as isort has it, whatever starts the file is its heading.
        let opens_file = paragraph[0].start == 0 && (!is_attached || source[id].kind.is_import());
        let has_notice = || paragraph.iter().any(|&line| LEGAL_NOTICE.is_match(&text[line]));
        let is_heading = is_at_top && is_comment(&paragraph[0]) && (opens_file || has_notice());
        for (number, &line) in (before + 1..).zip(paragraph).filter(|(_, line)| is_comment(line)) {
            if NEXT_LINE_DIRECTIVE.is_match(&text[line]) {
                return fixed;
            }
            let is_fixed = is_heading
                || (is_at_top && FILE_DIRECTIVE.is_match(&text[line]))
                || (source[id].kind.is_import() && RANGE_DIRECTIVE.is_match(&text[line]))
                || CELL_START.is_match(&text[line])
                || ends_block_above(source, id, line, margin);
            if is_fixed {
                fixed = number;
            }
        }
        before += paragraph.len();
    }
    fixed
}

fn ends_block_above(source: &Source, id: StatementId, comment: Span, margin: usize) -> bool {
    let follows_block = id > 0 && source[id - 1].parent() > source[id].parent();
    follows_block && source.indentation(comment.start).len() > margin
}

/// Whether some comments are for another tool.
pub(super) fn is_directive(comments: &str) -> bool {
    is_next_line_directive(comments)
        || covers_each_name(comments)
        || needs_first_line(comments)
        || comments.contains("pragma")
}

pub(super) fn is_next_line_directive(comment: &str) -> bool {
    NEXT_LINE_DIRECTIVE.is_match(comment)
}

/// Whether a comment on an import speaks for each of its names, as `# noqa: F401` does.
pub(super) fn covers_each_name(comment: &str) -> bool {
    comment.to_lowercase().contains("noqa") || comment.contains("isort:") || excuses_place(comment)
}

/// Whether a comment works only on the first line of its statement.
pub(super) fn needs_first_line(comment: &str) -> bool {
    excuses_place(comment)
        || ["type:", "pylint:", "pyright:", "isort:"].iter().any(|tool| comment.contains(tool))
}

/// Whether a new import beside this one needs the comment too, as it does `# noqa: E402`.
pub(super) fn excuses_place(comment: &str) -> bool {
    PLACE_DIRECTIVE.is_match(comment)
}
