//! Comments that silence findings: our own, all of ruff's, and those of flynt and pylint.

mod directive;
mod reach;

use rustc_hash::FxHashMap;

use crate::fix::{Fix, Layout};
use crate::syntax::{Source, Token};
use crate::text::{Edit, Span, nearest};
pub(super) use directive::FLYNT;
use directive::{ALL, Command, directives};
use reach::{Block, comment_place};

/// Keeps the cost linear in a huge statement with many sites.
const LARGEST_SEARCHED: usize = 20_000;

/// Where one name is silenced.
#[derive(Default)]
struct Silence {
    /// The sorted offsets of the comments that speak for their own line.
    lines: Vec<usize>,
    /// Sorted and disjoint.
    regions: Vec<Span>,
}

pub(super) struct Suppressions {
    /// By rule name, another tool's code or [`ALL`].
    by_name: FxHashMap<String, Silence>,
}

impl Suppressions {
    pub fn read(source: &Source) -> Self {
        let mut found = Self { by_name: FxHashMap::default() };
        // The offsets of each `# ruff: disable[...]` that no `enable` has ended yet.
        let mut disabled = FxHashMap::<(Block, Vec<&str>), Vec<usize>>::default();
        let tools = [b"noqa", b"path", b"ruff", b"flak", b"flyn", b"pyli"];
        for comment in comments_starting_with(source, &tools) {
            let at = comment.start;
            let is_alone = source.starts_line(at);
            for directive in directives(comment.text) {
                let names = directive.names;
                match directive.command {
                    Command::SkipFile => found.add_region(&names, source.whole()),
                    Command::Ignore | Command::Noqa => found.add_line(&names, at),
                    Command::RuffIgnore | Command::PylintDisable if !is_alone => {
                        found.add_line(&names, at)
                    }
                    _ if !is_alone => {}
                    Command::FileNoqa => found.add_region(&names, source.whole()),
                    Command::RuffFileIgnore if source.indentation(at).is_empty() => {
                        found.add_region(&names, source.whole());
                    }
                    Command::RuffFileIgnore => {}
                    Command::RuffIgnore => {
                        let Some(line) = reach::next_line(source, at) else { continue };
                        found.add_region(&names, line);
                    }
                    Command::RuffDisable | Command::PylintDisable => {
                        let Some(block) = reach::block_of(source, at) else { continue };
                        disabled.entry((block, names)).or_default().push(at);
                    }
                    Command::RuffEnable => {
                        let Some(block) = reach::block_of(source, at) else { continue };
                        let starts = disabled.get_mut(&(block, names.clone()));
                        let Some(start) = starts.and_then(Vec::pop) else { continue };
                        found.add_region(&names, Span::new(start, at));
                    }
                }
            }
        }
        for ((block, names), starts) in disabled {
            let Some(&start) = starts.first() else { continue };
            found.add_region(&names, Span::new(start, reach::end_of(source, block).max(start)));
        }
        found.by_name.values_mut().for_each(Silence::merge_regions);
        found
    }

    fn add_line(&mut self, names: &[&str], comment: usize) {
        for &name in names {
            self.by_name.entry(name.to_owned()).or_default().lines.push(comment);
        }
    }

    fn add_region(&mut self, names: &[&str], region: Span) {
        for &name in names {
            self.by_name.entry(name.to_owned()).or_default().regions.push(region);
        }
    }

    /// Whether a comment silences one of `names` on any line of `span`.
    pub fn covers(&self, source: &Source, span: Span, names: &[&str]) -> bool {
        let names = [ALL].iter().chain(names).copied();
        let mut silences = names.filter_map(|name| self.by_name.get(name));
        silences.any(|silence| silence.has_region_in(span) || silence.has_line_in(source, span))
    }
}

impl Silence {
    fn merge_regions(&mut self) {
        self.regions.sort_unstable();
        self.regions.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                *earlier = earlier.join(*later);
            }
            overlaps
        });
    }

    fn has_region_in(&self, span: Span) -> bool {
        let next = self.regions.partition_point(|region| region.end <= span.start);
        self.regions.get(next).is_some_and(|region| region.start < span.end)
    }

    fn has_line_in(&self, source: &Source, span: Span) -> bool {
        let next = self.lines.partition_point(|&offset| offset < span.start);
        let Some(&comment) = self.lines.get(next) else {
            return false;
        };
        let last = span.end.saturating_sub(1);
        if comment < source.line(last).end {
            return true;
        }
        // A last line that ends inside a string or in a backslash has its comment further down.
        let Some(statement) = source.statement_before(last).map(|id| source[id].span()) else {
            return false;
        };
        statement.len() < LARGEST_SEARCHED
            && comment < source.line(statement.end).end
            && comment < comment_place(source, last)
    }
}

/// The comments in which one of `words` may follow a `#`, and perhaps their neighbours.
fn comments_starting_with<'a>(source: &'a Source, words: &[&[u8; 4]]) -> Vec<Token<'a>> {
    let bytes = source.text().as_bytes();
    let is_hit = |&hash: &usize| {
        let start = bytes[hash + 1..].trim_ascii_start().get(..4).unwrap_or_default();
        words.iter().any(|word| start.eq_ignore_ascii_case(*word))
    };
    let hits = memchr::memchr_iter(b'#', bytes).filter(is_hit);
    let mut regions: Vec<_> = hits.map(|offset| region_around(source, offset)).collect();
    regions.dedup();
    regions.into_iter().flat_map(|region| source.comments(region)).collect()
}

/// The statement that holds `offset`, or else the space between two statements.
fn region_around(source: &Source, offset: usize) -> Span {
    if let Some(id) = source.statement_at(offset) {
        return source[id].span();
    }
    let before = source.statement_before(offset);
    let next = before.map_or(0, |id| id + 1);
    let end =
        if source.all().contains(&next) { source[next].span().start } else { source.text().len() };
    Span::new(before.map_or(0, |id| source[id].span().end), end)
}

/// The offset and a warning for each name in a `# pathfix: ignore[...]` that is not `known`.
pub(super) fn unknown_names(source: &Source, known: &[&str]) -> Vec<(usize, String)> {
    let mut warnings = Vec::new();
    for comment in comments_starting_with(source, &[b"path"]) {
        let ours = directives(comment.text).filter(|found| found.command == Command::Ignore);
        for name in ours.flat_map(|directive| directive.names) {
            if name == ALL || known.contains(&name) {
                continue;
            }
            let advice = nearest(name, known.iter().copied())
                .map(|rule| format!("; did you mean `{rule}`?"))
                .unwrap_or_default();
            warnings
                .push((comment.start, format!("unknown rule `{name}` in this comment{advice}")));
        }
    }
    warnings
}

/// For a file that could not be scanned, where comments cannot be told from strings.
pub(super) fn is_skipped_file(text: &str) -> bool {
    let comments = text.lines().filter_map(|line| line.trim().strip_prefix('#'));
    let mut endings =
        comments.filter_map(|comment| comment.trim_start().strip_prefix("pathfix: skip-file"));
    endings.any(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// A fix that only writes the comment that silences `rule` at `site`.
pub fn suppression_fix(source: &Source, site: Span, rule: &str) -> Fix {
    let comment = format!("  # pathfix: ignore[{rule}]");
    Fix::new([Edit::insert(comment_place(source, site.start), comment)], Layout::Verbatim)
}
