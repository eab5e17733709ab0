//! Writes the inside of a comprehension, with each of the loop's comments beside its own part.

use super::{Clause, FillingLoop};
use crate::fix::{Change, Fix, Layout};
use crate::rules::Context;
use crate::semantic::{Answer, Type};
use crate::syntax::{Kind, Node, Precedence, StatementId};
use crate::text::{Edit, Span, apply};

/// The element or one clause, and the last statement that it comes from.
struct Part<'a> {
    code: String,
    statement: StatementId,
    above: Vec<&'a str>,
    beside: Vec<&'a str>,
}

impl<'a> FillingLoop<'a> {
    /// The loop with the comment on its last line.
    fn span_with_comment(&self, context: &Context) -> Span {
        let comment = context.source.trailing_comment(context.source[self.header].end - 1);
        comment.map_or(self.span, |comment| self.span.join(comment.span()))
    }

    /// Puts `statement` in the loop's place. Comments that ended its body move out to its level.
    pub(super) fn replaced_by(&self, context: &Context, statement: String) -> Fix {
        let (source, span) = (context.source, self.span_with_comment(context));
        let mut fix = Fix::new([Edit::replace(span, statement)], Layout::Code);
        let own = source.indentation(span.start);
        let below = std::iter::successors(Some(source.whole_line(span.end)), |line| {
            Some(source.whole_line(line.end)).filter(|next| next != line)
        });
        let is_inner_comment = |line: &Span| {
            source.text()[*line].trim_start().starts_with('#')
                && source.indentation(line.start).len() > own.len()
        };
        for line in below.skip(1).take_while(is_inner_comment) {
            let indentation =
                Span::new(line.start, line.end - source.text()[line].trim_start().len());
            fix.changes
                .push(Change { edit: Edit::replace(indentation, own), layout: Layout::Verbatim });
        }
        fix
    }

    /// Whether the loop has comments that are not inside its first iterable.
    fn has_comments(&self, context: &Context) -> bool {
        context
            .source
            .comments(self.span_with_comment(context))
            .iter()
            .any(|comment| !self.first_iterable().span().covers(comment.span()))
    }

    /// If the loop only copies its iterable: that, and the comment to put after the result.
    pub(super) fn as_plain_copy(
        &self,
        context: &Context<'a>,
        earlier: Option<&'a str>,
    ) -> Option<(String, String)> {
        let iterable = self.first_iterable();
        let comments = context.source.comments(self.span_with_comment(context));
        let mut comments =
            comments.iter().filter(|comment| !iterable.span().covers(comment.span()));
        let after = match (comments.next(), comments.next(), earlier) {
            (None, _, earlier) => earlier,
            (Some(only), None, None) if !context.source.starts_line(only.start) => Some(only.text),
            _ => return None,
        };
        let after = after.map(|comment| format!("  {comment}")).unwrap_or_default();
        // `set(other)` may iterate in another order than a set that was filled item by item.
        let is_alike = || match self.collection {
            super::Collection::Set => {
                context.module.type_of(iterable).is_exactly(Type::LIST | Type::TUPLE | Type::STR)
            }
            _ => context.module.length_has_effects(iterable) == Answer::No,
        };
        (self.is_plain_copy() && (context.settings.unsafe_fixes || is_alike()))
            .then(|| (iterable.text_for(Precedence::Lambda).into_owned(), after))
    }

    /// `element for ... if ...`. The layout indents any line breaks in it.
    pub(super) fn comprehension(&self, context: &Context<'a>) -> String {
        let mut parts = self.parts(context);
        let newline = context.source.newline(self.span.start);
        parts.rotate_right(1);
        let mut text = String::new();
        for part in &parts {
            for comment in &part.above {
                text.extend([if text.ends_with('\n') { "" } else { newline }, comment, newline]);
            }
            text.extend([if text.is_empty() { "" } else { " " }, &part.code]);
            for (index, comment) in part.beside.iter().enumerate() {
                text.extend([if index == 0 { "  " } else { "" }, comment, newline]);
            }
        }
        text
    }

    /// The clauses and then the element, as in the source.
    fn parts(&self, context: &Context<'a>) -> Vec<Part<'a>> {
        let source = context.source;
        let part =
            |code, statement| Part { code, statement, above: Vec::new(), beside: Vec::new() };
        let mut parts = Vec::new();
        let mut copied = vec![self.element];
        let is_commented = self.has_comments(context);
        for (index, &clause) in self.clauses.iter().enumerate() {
            copied.extend(clause.target().into_iter().chain([clause.value()]));
            let statement = clause.value().statement();
            match clause {
                Clause::For { target, iterable, is_async } => {
                    let keyword = if is_async { "async for" } else { "for" };
                    parts.push(part(
                        format!(
                            "{keyword} {} in {}",
                            target.text(),
                            iterable.text_for(Precedence::Or)
                        ),
                        statement,
                    ));
                }
                Clause::If { test, is_negated } => {
                    let is_filter = |index: usize| {
                        !is_commented && matches!(self.clauses.get(index), Some(Clause::If { .. }))
                    };
                    let minimum = if is_filter(index - 1) || is_filter(index + 1) {
                        Precedence::And
                    } else {
                        Precedence::Or
                    };
                    let condition = if is_negated {
                        negation(context, test, minimum)
                    } else {
                        test.text_for(minimum).into_owned()
                    };
                    let keyword = if is_filter(index - 1) { "and" } else { "if" };
                    parts.push(part(
                        format!("{keyword} {condition}"),
                        statement + usize::from(is_negated),
                    ));
                }
            }
        }
        copied.extend(self.key_parts());
        parts.push(part(self.element_code(context), self.element.statement()));
        for comment in source.comments(self.span_with_comment(context)) {
            if copied.iter().any(|node| node.span().covers(comment.span())) {
                continue;
            }
            let is_alone = source.starts_line(comment.start);
            let before = source.statement_before(comment.start).unwrap_or(self.header);
            let about = before + usize::from(is_alone && source[before].span.end < comment.start);
            let index = parts.partition_point(|part| part.statement < about).min(parts.len() - 1);
            if is_alone { &mut parts[index].above } else { &mut parts[index].beside }
                .push(comment.text);
        }
        parts
    }

    fn element_code(&self, context: &Context) -> String {
        let element = self.element.text_for(Precedence::Lambda);
        let (Some(first), Some(last)) = (self.key, self.key_parts().last().copied()) else {
            return element.into_owned();
        };
        let after = Span::new(
            last.span().end,
            first.parent().map_or(last, |subscript| subscript).span().end,
        );
        let has_comma = crate::syntax::tokens(context.source.text(), after)
            .is_ok_and(|rest| rest.iter().any(|token| token.text == ","));
        let key = match self.key_parts()[..] {
            [only] if has_comma => format!("({},)", only.text_for(Precedence::Lambda)),
            [only] => only.text_for(Precedence::Conditional).into_owned(),
            ref several => format!(
                "({})",
                several.iter().map(|part| part.text()).collect::<Vec<_>>().join(", ")
            ),
        };
        format!("{key}: {element}")
    }
}

/// The opposite of `test`, as a person would write it where that is sure to mean the same.
fn negation<'a>(context: &Context<'a>, test: Node<'a>, minimum: Precedence) -> String {
    let bare = test.bare();
    if !context.source.comments(test.span()).is_empty() {
        return format!("not {}", test.text_for(Precedence::Atom));
    } else if let Some(operand) = bare.child(0).filter(|_| bare.is(Kind::Not)) {
        return operand.text_for(minimum).into_owned();
    } else if let (Kind::Comparison, [(operator, span)]) =
        (bare.kind(), &bare.comparison_operators()[..])
    {
        // A class may define `!=` apart from `==`, and NaN is neither less nor more.
        let is_regular = || {
            context.settings.unsafe_fixes
                || bare.children().all(|operand| {
                    context.module.type_of(operand).is_exactly(Type::SCALAR | Type::COLLECTION)
                })
        };
        let opposite = match operator.as_str() {
            "is" => "is not",
            "is not" => "is",
            "in" => "not in",
            "not in" => "in",
            "==" if is_regular() => "!=",
            "!=" if is_regular() => "==",
            _ => return format!("not {}", bare.text()),
        };
        let spaced = Span::new(
            bare.span().start
                + context.source.text()[bare.span().start..span.start].trim_end_matches(' ').len(),
            span.end,
        );
        let space = if context.source.text()[span.end..].starts_with(char::is_whitespace) {
            ""
        } else {
            " "
        };
        return apply(
            context.source.text(),
            bare.span(),
            [&Edit::replace(spaced, format!(" {opposite}{space}"))],
        );
    }
    format!("not {}", test.text_for(Precedence::Not))
}
