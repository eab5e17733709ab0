//! The plan that tells the shim which expressions to watch. Its fields are between tabs:
//!
//! ```text
//! files       N  SIZE  PATH-FROM-THE-PACKAGE  PATH
//! N.source    the bytes that the file must have
//! N.watches   WATCH  LINE COLUMN END-LINE END-COLUMN  PROBE...
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use super::log::Log;
use super::store::Digests;
use crate::evidence::{Observation, Place, Probe, Watch, Words};
use crate::fix::{Site, Verdict};
use crate::syntax::{TokenKind, tokens};
use crate::system::path_bytes;
use crate::text::Span;

/// What to watch in one file.
pub struct FilePlan {
    pub(super) path: PathBuf,
    pub(super) digests: Digests,
    bytes: Vec<u8>,
    requests: BTreeMap<Place, Request>,
}

/// What a run saw in one file.
#[derive(Default)]
pub struct FileResult {
    pub watches: Vec<Watch>,
    /// Why some values may have passed unseen.
    pub losses: BTreeSet<String>,
}

struct Request {
    site: Place,
    /// Where Python's `ast` may have the expression.
    positions: BTreeSet<String>,
    probes: BTreeSet<Probe>,
}

impl FilePlan {
    /// `None` if no site has a doubt that a run can check. `text` is `bytes`, decoded.
    pub fn new<'a>(
        path: &Path,
        bytes: &[u8],
        text: &str,
        sites: impl Iterator<Item = &'a Site>,
    ) -> Option<Self> {
        let wanted: Vec<_> = sites.flat_map(expressions_to_watch).collect();
        // The plan's own syntax has no room for such a name.
        if wanted.is_empty() || path.to_string_lossy().contains(['\t', '\n']) {
            return None;
        }
        let (words, lines) = (Words::of(text), LineStarts::of(text));
        let mut requests = BTreeMap::new();
        for (site, expression, probes) in wanted {
            let request = requests.entry(words.place(expression)).or_insert_with(|| Request {
                site: words.place(site),
                positions: BTreeSet::new(),
                probes: BTreeSet::new(),
            });
            let spans = with_fewer_parentheses(text, expression);
            request.positions.extend(spans.into_iter().map(|span| lines.position(span)));
            request.probes.extend(probes);
        }
        Some(Self {
            path: path.to_owned(),
            digests: Digests::of(text),
            bytes: bytes.to_vec(),
            requests,
        })
    }

    pub(super) fn asks(&self, probe: Probe) -> bool {
        self.requests.values().any(|request| request.probes.contains(&probe))
    }
}

/// The site, an expression in it, and the probes for that.
fn expressions_to_watch(site: &Site) -> Vec<(Span, Span, &[Probe])> {
    let Verdict::Unsafe(fix, doubts) = &site.verdict else {
        return Vec::new();
    };
    let mut wanted = Vec::new();
    for doubt in doubts.iter().filter(|doubt| doubt.is_observable()) {
        wanted.extend(doubt.values.iter().map(|&value| (site.span, value, &doubt.probes[..])));
    }
    if !wanted.is_empty() {
        let values = fix.watched.iter().chain(&fix.also_watched);
        wanted.extend(values.map(|&value| (site.span, value, &[][..])));
    }
    wanted
}

/// `((x))`, `(x)` and `x`. Only one is a node of Python's, which counts a tuple's parentheses.
fn with_fewer_parentheses(text: &str, expression: Span) -> Vec<Span> {
    let mut code = tokens(text, expression).unwrap_or_default();
    code.retain(|token| token.kind != TokenKind::Comment);
    let mut spans = vec![expression];
    let mut rest = &code[..];
    // `(a) + (b)` loses them too, and then matches no node.
    while let [open, inner @ .., close] = rest
        && (open.text, close.text) == ("(", ")")
        && let (Some(first), Some(last)) = (inner.first(), inner.last())
    {
        spans.push(first.span().join(last.span()));
        rest = inner;
    }
    spans
}

/// Python also ends a line at a lone carriage return, and counts columns in bytes.
struct LineStarts(Vec<usize>);

impl LineStarts {
    fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let ends = breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1);
        Self([0].into_iter().chain(ends).collect())
    }

    fn position(&self, span: Span) -> String {
        let point = |offset: usize| {
            let line = self.0.partition_point(|&start| start <= offset);
            format!("{line} {}", offset - self.0[line - 1])
        };
        format!("{} {}", point(span.start), point(span.end))
    }
}

/// The files are numbered first, and then the watches of all of them, in order.
pub(super) fn count_numbers(files: &[FilePlan]) -> usize {
    files.len() + files.iter().map(|file| file.requests.len()).sum::<usize>()
}

pub(super) fn write(folder: &Path, files: &[FilePlan]) -> io::Result<()> {
    std::fs::create_dir(folder)?;
    let mut index = Vec::new();
    let mut numbers = files.len()..;
    for (file_number, file) in files.iter().enumerate() {
        index.extend(format!("{file_number}\t{}\t", file.bytes.len()).bytes());
        index.extend(path_bytes(from_package(&file.path)));
        index.push(b'\t');
        index.extend(path_bytes(&file.path));
        index.push(b'\n');

        let mut watches = String::new();
        for (request, number) in file.requests.values().zip(&mut numbers) {
            let probes: Vec<_> = request.probes.iter().map(|probe| probe.name()).collect();
            for position in &request.positions {
                _ = writeln!(watches, "{number}\t{position}\t{}", probes.join(" "));
            }
        }
        std::fs::write(folder.join(format!("{file_number}.watches")), watches)?;
        std::fs::write(folder.join(format!("{file_number}.source")), &file.bytes)?;
    }
    std::fs::write(folder.join("files"), index)
}

/// For each file, the watches that the log has something for, and why it may lack something.
pub(super) fn results_from(files: &[FilePlan], log: &Log) -> Vec<FileResult> {
    let mut numbers = files.len()..;
    let of_file = |(file_number, file): (usize, &FilePlan)| {
        let mut result = FileResult::default();
        for ((&at, request), number) in file.requests.iter().zip(&mut numbers) {
            let mut watch = Watch { at, site: request.site, is_blurred: false, saw: Vec::new() };
            log.observations
                .get(&number)
                .into_iter()
                .flatten()
                .for_each(|observation| watch.add(observation));
            if let Some(cause) = log.loss(number).or_else(|| log.loss(file_number)) {
                watch.add(&Observation::missed());
                result.losses.insert(cause);
            }
            if !watch.saw.is_empty() {
                result.watches.push(watch);
            }
        }
        result
    };
    files.iter().enumerate().map(of_file).collect()
}

/// How the path of an installed copy ends: `src/shop/cart.py` gives `shop/cart.py`.
fn from_package(path: &Path) -> &Path {
    let above = path.ancestors().skip(1).find(|folder| !folder.join("__init__.py").exists());
    above.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
}
