//! Writes the inside of a comprehension, with each of the loop's comments beside its own part.

use super::negation::negate;
use super::{Clause, FillingLoop};
use crate::fix::{Change, Fix, Layout};
use crate::rules::Context;
use crate::syntax::{Iteration, Precedence, StatementId, Token};
use crate::text::{Edit, Span};

/// The element or one clause.
struct Part<'a> {
    code: String,
    /// The last statement that it comes from.
    statement: StatementId,
    comments_above: Vec<&'a str>,
    comments_beside: Vec<&'a str>,
}

impl Part<'_> {
    fn new(code: String, statement: StatementId) -> Self {
        Self { code, statement, comments_above: Vec::new(), comments_beside: Vec::new() }
    }

    fn write(&self, text: &mut String, newline: &str) {
        for comment in &self.comments_above {
            if !text.ends_with('\n') {
                text.push_str(newline);
            }
            text.extend([comment, newline]);
        }
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&self.code);
        if !self.comments_beside.is_empty() {
            text.push_str("  ");
        }
        for comment in &self.comments_beside {
            text.extend([comment, newline]);
        }
    }
}

impl<'a> FillingLoop<'a> {
    /// The loop with the comment on its last line.
    pub(super) fn span_with_comment(&self, context: &Context) -> Span {
        let last = context.source[self.header].end() - 1;
        match context.source.trailing_comment(last) {
            Some(comment) => self.span.join(comment.span()),
            None => self.span,
        }
    }

    /// The loop's comments, but for those inside its first iterable, which is copied whole.
    pub(super) fn comments(&self, context: &Context<'a>) -> Vec<Token<'a>> {
        let mut comments = context.source.comments(self.span_with_comment(context));
        comments.retain(|comment| !self.first_iterable().span().covers(comment.span()));
        comments
    }

    /// Puts `statement` in the loop's place. Comments that ended its body move out to its level.
    pub(super) fn replaced_by(&self, context: &Context, statement: String) -> Fix {
        let source = context.source;
        let span = self.span_with_comment(context);
        let mut fix = Fix::new([Edit::replace(span, statement)], Layout::Code);
        let indentation = source.indentation(span.start);
        let mut line = source.whole_line(span.end);
        while line.end < source.text().len() {
            line = source.whole_line(line.end);
            let content = source.text()[line].trim_start();
            let is_deeper = source.indentation(line.start).len() > indentation.len();
            if !content.starts_with('#') || !is_deeper {
                break;
            }
            let edit = Edit::replace(Span::new(line.start, line.end - content.len()), indentation);
            fix.changes.push(Change { edit, layout: Layout::Verbatim });
        }
        fix
    }

    /// `element for ... if ...`. The layout indents any line breaks in it.
    pub(super) fn comprehension(&self, context: &Context<'a>) -> String {
        match self.key_code() {
            Some(key) => self.with_clauses(context, format!("{key}: {}", self.element_code())),
            None => self.with_clauses(context, self.element_code()),
        }
    }

    /// The same for a generator, which gives a dict's entries as pairs.
    pub(super) fn generator(&self, context: &Context<'a>) -> String {
        match self.key_code() {
            Some(key) => self.with_clauses(context, format!("({key}, {})", self.element_code())),
            None => self.comprehension(context),
        }
    }

    fn with_clauses(&self, context: &Context<'a>, element: String) -> String {
        let mut parts = self.clause_parts(context);
        parts.push(Part::new(element, self.element.statement()));
        self.attach_comments(context, &mut parts);
        // The element comes last in a loop, and first in a comprehension.
        parts.rotate_right(1);
        let mut text = String::new();
        for part in &parts {
            part.write(&mut text, context.source.newline(self.span.start));
        }
        text
    }

    fn clause_parts(&self, context: &Context<'a>) -> Vec<Part<'a>> {
        // Filters in a row are joined by `and`, unless comments need them apart.
        let joins_filters = self.comments(context).is_empty();
        let is_joinable = |index: usize| {
            joins_filters && matches!(self.clauses.get(index), Some(Clause::If { .. }))
        };
        let mut parts = Vec::new();
        for (index, &clause) in self.clauses.iter().enumerate() {
            let statement = clause.value().statement();
            let (test, is_negated) = match clause {
                Clause::For(iteration) => {
                    parts.push(Part::new(for_clause(iteration), statement));
                    continue;
                }
                Clause::If { test, is_negated } => (test, is_negated),
            };
            let keyword = if is_joinable(index - 1) { "and" } else { "if" };
            let is_joined = is_joinable(index - 1) || is_joinable(index + 1);
            let minimum = if is_joined { Precedence::And } else { Precedence::Or };
            parts.push(if is_negated {
                // It ends with the `continue`.
                Part::new(format!("{keyword} {}", negate(context, test, minimum)), statement + 1)
            } else {
                Part::new(format!("{keyword} {}", test.text_for(minimum)), statement)
            });
        }
        parts
    }

    /// `parts` are in the order of the source.
    fn attach_comments(&self, context: &Context<'a>, parts: &mut [Part<'a>]) {
        let source = context.source;
        let mut copied = self.inner_expressions();
        copied.extend(self.iterations().map(|iteration| iteration.target));
        for comment in self.comments(context) {
            if copied.iter().any(|node| node.span().covers(comment.span())) {
                continue;
            }
            // A comment on a line of its own, between statements, is about the next one.
            let is_alone = source.starts_line(comment.start);
            let before = source.statement_before(comment.start).unwrap_or(self.header);
            let is_between = source[before].span().end < comment.start;
            let about = if is_alone && is_between { before + 1 } else { before };
            let index = parts.partition_point(|part| part.statement < about).min(parts.len() - 1);
            if is_alone {
                parts[index].comments_above.push(comment.text);
            } else {
                parts[index].comments_beside.push(comment.text);
            }
        }
    }

    fn element_code(&self) -> String {
        self.element.text_for(Precedence::Lambda).into_owned()
    }

    fn key_code(&self) -> Option<String> {
        Some(match self.key_parts[..] {
            [] => return None,
            // found[a,] = element
            [only] if only.is_followed_by_comma() => {
                format!("({},)", only.text_for(Precedence::Lambda))
            }
            [only] => only.text_for(Precedence::Conditional).into_owned(),
            _ => {
                let texts: Vec<&str> = self.key_parts.iter().map(|part| part.text()).collect();
                format!("({})", texts.join(", "))
            }
        })
    }
}

fn for_clause(Iteration { target, iterable, is_async }: Iteration) -> String {
    let keyword = if is_async { "async for" } else { "for" };
    format!("{keyword} {} in {}", target.text(), iterable.text_for(Precedence::Or))
}
