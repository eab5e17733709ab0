//! How the file's author indents, quotes and wraps.

use crate::syntax::{Literal, Source, StatementId, TokenKind, tokens};
use crate::text::{Span, width};

/// How many statements are searched for examples of a habit.
const STATEMENTS_SAMPLED: usize = 200;
/// A longer statement is data, and would be slow to sample again and again.
const LONGEST_SAMPLE: usize = 2_000;

/// Gives [`usual_quote`], which few statements need.
pub(super) type UsualQuote<'a> = &'a dyn Fn() -> Option<char>;

/// The step by which the code around `region` is indented.
pub(super) fn indent_unit(source: &Source, region: Span) -> &str {
    let own = source.statement_before(region.start);
    let mut samples = own.into_iter().chain(source.all().take(STATEMENTS_SAMPLED));
    samples.find_map(|id| indent_step(source, id)).unwrap_or("    ")
}

/// How much deeper a statement is than its header.
fn indent_step(source: &Source, id: StatementId) -> Option<&str> {
    let header = source[id].parent()?;
    let outer = source.indentation(source[header].span().start);
    let step = source.indentation(source[id].span().start).strip_prefix(outer)?;
    (!step.is_empty()).then_some(step)
}

/// The quote that the code around `region` always uses where either would do, as under a formatter.
pub fn usual_quote(source: &Source, region: Span) -> Option<char> {
    let own = source.statement_before(region.start)?;
    let nearby = source.all().skip(own.saturating_sub(STATEMENTS_SAMPLED / 2));
    let spans = nearby.take(STATEMENTS_SAMPLED).map(|id| source[id].span());
    let (mut single, mut double) = (0, 0);
    for span in spans.filter(|span| span.len() <= LONGEST_SAMPLE) {
        for token in tokens(source.text(), span).unwrap_or_default() {
            if token.kind != TokenKind::String {
                continue;
            }
            let literal = Literal::new(token.text);
            if !literal.body.contains(['"', '\'']) {
                single += usize::from(literal.quote == "'");
                double += usize::from(literal.quote == "\"");
            }
        }
    }
    match (single, double) {
        (0, 1..) => Some('"'),
        (1.., 0) => Some('\''),
        _ => None,
    }
}

/// Whether the author keeps to a line length that no setting enforces. A short file cannot show that.
pub(super) fn keeps_to_length(source: &Source, columns: usize) -> bool {
    const FEWEST_LINES: usize = 50;
    const LINES_SAMPLED: usize = 1_000;
    let lines = || source.text().lines().take(LINES_SAMPLED);
    let is_excused = |line: &str| line.contains("://") || line.contains("noqa");
    lines().count() >= FEWEST_LINES
        && lines().all(|line| width(line) <= columns || is_excused(line))
}
