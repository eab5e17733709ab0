//! `# pathfix: ignore`, `# pathfix: skip-file` and `# noqa`.

use crate::fix::{Fix, Layout};
use crate::syntax::{Source, Token, tokens};
use crate::text::{Edit, Span};

/// Keeps the cost linear in a huge statement with many sites.
const LARGEST_SEARCHED: usize = 20_000;

/// Rule names or ruff codes; `None` means all.
type Names = Option<Vec<String>>;

#[derive(Default)]
pub(super) struct Suppressions {
    whole_file: Vec<Names>,
    /// By the offset of the comment.
    lines: Vec<(usize, Names)>,
}

impl Suppressions {
    pub fn read(source: &Source) -> Self {
        let bytes = source.text().as_bytes();
        let hits = memchr::memchr_iter(b'#', bytes).filter(|&at| {
            let start = bytes[at + 1..].trim_ascii_start().get(..4).unwrap_or_default();
            [b"noqa", b"path", b"ruff", b"flak"]
                .iter()
                .any(|word| start.eq_ignore_ascii_case(*word))
        });
        // The statement that holds a hit, or else the space between two statements.
        let region = |offset: usize| match source.statement_before(offset) {
            Some(id) if offset < source[id].span.end => source[id].span,
            before => {
                let next = before.map_or(0, |id| id + 1);
                let end = if source.all().contains(&next) {
                    source[next].span.start
                } else {
                    source.text().len()
                };
                Span::new(before.map_or(0, |id| source[id].span.end), end)
            }
        };
        let mut regions: Vec<_> = hits.map(region).collect();
        regions.sort_unstable();
        regions.dedup();
        let mut found = Self::default();
        for comment in regions.into_iter().flat_map(|region| source.comments(region)) {
            for directive in comment.text.split('#').map(str::trim) {
                found.add(comment.start, directive, source.starts_line(comment.start));
            }
        }
        found
    }

    fn add(&mut self, offset: usize, directive: &str, is_alone: bool) {
        let after_tool = |tool: &str| {
            Some(directive.strip_prefix(tool)?.trim_start().strip_prefix(':')?.trim_start())
        };
        match after_tool("pathfix") {
            Some(command) if after_word(command, "skip-file").is_some() => {
                self.whole_file.push(None)
            }
            Some(command) => self.lines.extend(after_word(command, "ignore").map(|rest| {
                let list =
                    rest.strip_prefix('[').map(|list| list.split(']').next().unwrap_or(list));
                (offset, list.map(names))
            })),
            None => match after_tool("ruff").or(after_tool("flake8")) {
                Some(command) => self.whole_file.extend(noqa(command).filter(|_| is_alone)),
                None => self.lines.extend(noqa(directive).map(|codes| (offset, codes))),
            },
        }
    }

    /// Whether a comment on any line of `span` silences a rule.
    pub fn covers(&self, source: &Source, span: Span, rule: &str, codes: &[&str]) -> bool {
        let silences = |names: &Names| {
            names.as_ref().is_none_or(|names| {
                names
                    .iter()
                    .any(|name| name == rule || name == "ALL" || codes.contains(&name.as_str()))
            })
        };
        if self.whole_file.iter().any(silences) {
            return true;
        }
        let first = self.lines.partition_point(|(offset, _)| *offset < span.start);
        let last = span.end - 1;
        // A last line that ends inside a string or in a backslash has its comment further down.
        let is_small = |id: &usize| source[*id].span.len() < LARGEST_SEARCHED;
        let reach = source
            .statement_before(last)
            .filter(is_small)
            .map_or(0, |id| source.line(source[id].span.end).end);
        let is_in_reach = |(offset, _): &&(usize, Names)| {
            *offset < source.line(last).end
                || (*offset < reach && *offset < comment_place(source, last))
        };
        self.lines[first..].iter().take_while(is_in_reach).any(|(_, names)| silences(names))
    }
}

/// What follows `word` at the start of `text`, if it is a whole word there.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text.get(word.len()..).filter(|_| text[..word.len()].eq_ignore_ascii_case(word))?;
    (!rest.starts_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_'))
        .then(|| rest.trim_start())
}

fn noqa(directive: &str) -> Option<Names> {
    // Prose may follow the codes.
    let is_code =
        |name: &String| name.ends_with(|c: char| c.is_ascii_digit()) || name.contains('-');
    let codes = |list: &str| names(list).into_iter().take_while(is_code).collect();
    Some(after_word(directive, "noqa")?.strip_prefix(':').map(codes))
}

fn names(list: &str) -> Vec<String> {
    list.split([',', ' ', '\t']).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// For a file that could not be scanned, where comments cannot be told from strings.
pub(super) fn is_skipped_file(text: &str) -> bool {
    text.lines().any(|line| {
        line.trim()
            .strip_prefix('#')
            .is_some_and(|comment| comment.trim_start().starts_with("pathfix: skip-file"))
    })
}

/// The first line end from `offset` on that can take a comment: not in a string or after a backslash.
fn comment_place(source: &Source, offset: usize) -> usize {
    let Some(statement) = source.statement_before(offset) else { return source.line(offset).end };
    // Several statements may share the logical line.
    let last = (statement..source.all().end)
        .take_while(|&id| id == statement || !source.starts_line(source[id].span.start))
        .last();
    let span = source[statement].span.join(source[last.unwrap_or(statement)].span);
    let all = tokens(source.text(), span).unwrap_or_default();
    let is_break = |pair: &&[Token]| {
        let gap = &source.text()[pair[0].end()..pair[1].start];
        pair[0].end() > offset && gap.contains('\n') && !gap.contains('\\')
    };
    source.line(all.windows(2).find(is_break).map_or(span.end, |pair| pair[0].end())).end
}

/// A fix that only writes the comment that silences `rule` at `site`.
pub fn suppression_fix(source: &Source, site: Span, rule: &str) -> Fix {
    Fix::new(
        [Edit::insert(comment_place(source, site.start), format!("  # pathfix: ignore[{rule}]"))],
        Layout::Verbatim,
    )
}
