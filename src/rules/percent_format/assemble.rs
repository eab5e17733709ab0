//! Puts the fields into the template's literals, with the site's comments beside them.

use super::field::Field;
use super::quoting::{other_quote, requote};
use super::template::{Item, Piece, Template};
use crate::fix::{Fix, Layout, Reason};
use crate::rules::Context;
use crate::syntax::{Kind, Literal, Node, Part, Version, is_word_char};
use crate::text::{Edit, Span, width};

const HOMELESS_COMMENT: &str = "a comment among the arguments would have nowhere to go";

pub(super) fn fix<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    template: &Template<'a>,
    fields: &[Field<'a>],
    is_plain: bool,
) -> Result<Fix, Reason> {
    let source = context.source;
    let newline = source.newline(site.span().start);
    let comments = comments_by_field(context, site, template, fields)?;
    let (mut text, mut first_field) = (String::new(), 0);
    for (index, piece) in template.pieces.iter().enumerate() {
        let count = piece.items.iter().filter(|item| matches!(item, Item::Placeholder(_))).count();
        let own = first_field..first_field + count;
        first_field = own.end;
        let gap = template
            .pieces
            .get(index + 1)
            .map_or("", |next| &source.text()[Span::new(piece.span.end, next.span.start)]);
        let literals =
            literals(context, site, piece, &fields[own.clone()], &comments[own], is_plain)?;
        let ends_in_comment = literals.last().is_some_and(|(_, comment)| comment.is_some());
        for (literal, comment) in literals {
            text.push_str(&literal);
            text.extend(comment.into_iter().flat_map(|comment| ["  ", comment, newline]));
        }
        match ends_in_comment {
            true if gap.contains('#') => return Err(HOMELESS_COMMENT.into()),
            true => {}
            // A literal that is now empty would make a triple quote with the one that it touches.
            false if gap.is_empty() && index + 1 < template.pieces.len() => text.push(' '),
            false => text.push_str(gap),
        }
    }
    let has_comments = comments.iter().any(Option::is_some);
    let spans_lines = has_comments
        || template.pieces.windows(2).any(|pair| {
            source.text()[Span::new(pair[0].span.end, pair[1].span.start)].contains('\n')
        });
    let reindent =
        has_comments || (spans_lines && template.string.with_parentheses() != template.string);
    let outermost = site.with_parentheses();
    let replaced = if spans_lines
        || source.comments(outermost.span()).len() > source.comments(site.span()).len()
    {
        site
    } else {
        outermost
    };
    if reindent && !site.is_in_brackets() {
        text = format!("({text})");
    }
    let (before, after) =
        (&source.text()[..replaced.span().start], &source.text()[replaced.span().end..]);
    let space = |is_needed: bool| if is_needed { " " } else { "" };
    let text = format!(
        "{}{text}{}",
        space(before.ends_with(is_word_char)),
        space(after.starts_with(is_word_char))
    );
    Ok(Fix::new([Edit::replace(replaced.span(), text)], Layout::Strings { reindent }))
}

/// The comment, if any, to put after each field: the one on its argument's line.
fn comments_by_field<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    template: &Template,
    fields: &[Field],
) -> Result<Vec<Option<&'a str>>, Reason> {
    let source = context.source;
    let mut placed = vec![None; fields.len()];
    for comment in source
        .comments(site.span())
        .iter()
        .filter(|comment| !template.string.span().covers(comment.span()))
    {
        let line = source.line(comment.start);
        let is_on_line = |field: &Field| {
            line.start < field.argument.span().end && field.argument.span().end <= comment.start
        };
        let is_alone = source.starts_line(comment.start);
        let owner = fields.iter().rposition(is_on_line).unwrap_or(fields.len() - 1);
        if is_alone || placed[owner].replace(comment.text).is_some() {
            return Err(HOMELESS_COMMENT.into());
        }
    }
    // The comment that ends the site's own line would be pushed onto a line by itself.
    let rest_of_line =
        &source.text()[site.span().end..source.line(site.span().end).end.max(site.span().end)];
    if placed.last().is_some_and(Option::is_some)
        && rest_of_line.trim_start_matches([' ', ',']).starts_with('#')
    {
        return Err(HOMELESS_COMMENT.into());
    }
    Ok(placed)
}

/// One piece as an f-string. It is cut after each field that has a comment.
fn literals<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    piece: &Piece<'a>,
    fields: &[Field<'a>],
    comments: &[Option<&'a str>],
    is_plain: bool,
) -> Result<Vec<(String, Option<&'a str>)>, Reason> {
    let (outer, spelled) = spell_fields(context, site, piece, fields, is_plain)?;
    let (mut result, mut parts, mut next) = (Vec::new(), Vec::<Part>::new(), 0);
    for item in &piece.items {
        let added = match item {
            Item::Text(part) => vec![*part],
            Item::Placeholder(_) => {
                if next > 0 && comments[next - 1].is_some() {
                    if outer.is_raw() || outer.quote.len() > 1 {
                        return Err(HOMELESS_COMMENT.into());
                    }
                    result.push((
                        outer.with_parts(&closed(std::mem::take(&mut parts))),
                        comments[next - 1],
                    ));
                }
                next += 1;
                inlined(site, &outer, &fields[next - 1])
                    .unwrap_or_else(|| vec![Part::Field(&spelled[next - 1])])
            }
        };
        parts.extend(added);
    }
    result.push((outer.with_parts(&closed(parts)), comments.last().copied().flatten()));
    Ok(result)
}

/// Doubles each stray backslash that would otherwise escape its new neighbour.
fn closed(mut parts: Vec<Part>) -> Vec<Part> {
    for index in 0..parts.len() {
        let is_harmless = matches!(parts.get(index + 1), Some(&Part::Char(c)) if !"{}\n\rabfnrtvxuUN01234567'\"".contains(c));
        if parts[index] == Part::Escape("\\", Some('\\')) && !is_harmless {
            parts[index] = Part::Escape("\\\\", Some('\\'));
        }
    }
    parts
}

/// The content of a string argument, where it can simply become part of the template.
fn inlined<'a>(site: Node, outer: &Literal, field: &Field<'a>) -> Option<Vec<Part<'a>>> {
    let inner = field
        .argument
        .as_literal()
        .filter(|_| field.conversion.is_none() && field.spec.is_empty())?;
    // A statement that is only a plain string may be a docstring.
    let is_statement = site.with_parentheses().span() == site.root().span();
    let is_simple = !inner.body.contains(['\\', '\n'])
        && !inner.body.contains(&outer.quote[..1])
        && !inner.body.starts_with(|c: char| c.is_ascii_digit());
    (is_simple
        && !is_statement
        && !outer.is_raw()
        && !inner.is_bytes()
        && !inner.is_template()
        && !inner.body.is_empty())
    .then(|| inner.parts())
}

/// The quotes for a piece, and the text of each of its fields.
fn spell_fields<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    piece: &Piece<'a>,
    fields: &[Field<'a>],
    is_plain: bool,
) -> Result<(Literal<'a>, Vec<String>), Reason> {
    let own = piece.literal;
    let is_free = own.quote.len() == 1 && !own.body.contains(['"', '\'']);
    let outers = [Some(own), is_free.then(|| Literal { quote: other_quote(own.quote), ..own })];
    let expressions_in = |outer: &Literal| -> Option<Vec<String>> {
        let expression = |field| {
            if inlined(site, outer, field).is_some() {
                Some(String::new())
            } else {
                requote(&field.expression, outer.quote)
            }
        };
        fields.iter().map(expression).collect()
    };
    let (outer, expressions) =
        match outers.into_iter().flatten().find_map(|outer| Some((outer, expressions_in(&outer)?)))
        {
            Some(found) => found,
            None if context.settings.target >= Version(12) => {
                (own, fields.iter().map(|field| field.expression.clone()).collect())
            }
            None if fields.iter().any(|field| field.expression.contains('\\')) => {
                return Err("a backslash in a field needs Python 3.12".into());
            }
            None => return Err("these quotes in a field need Python 3.12".into()),
        };
    let room = context.settings.line_length.saturating_sub(
        width(context.source.indentation(site.root().span().start)) + "    f\"{}\"".len(),
    );
    let mut spelled = Vec::with_capacity(fields.len());
    for (field, expression) in fields.iter().zip(expressions) {
        if inlined(site, &outer, field).is_none() {
            if field.argument.subtree().any(|node| {
                (node.is(Kind::String) && node.child(0).is_some())
                    || super::operands(node).is_some()
            }) {
                return Err("an f-string inside an f-string would read worse".into());
            } else if width(&expression) > room.max(ALWAYS_ACCEPTED) {
                return Err(Reason::about("`{}` is too long to read well in a field", &expression));
            }
        }
        let conversion = field.conversion.filter(|_| !(is_plain && field.is_conversion_optional));
        let suffix: String = conversion
            .into_iter()
            .flat_map(|c| ['!', c])
            .chain((!field.spec.is_empty()).then_some(':'))
            .chain(field.spec.chars())
            .collect();
        // `{{` would be a literal brace.
        let pad = if expression.starts_with('{') { " " } else { "" };
        spelled.push(format!(
            "{{{pad}{expression}{}}}",
            if suffix.is_empty() { pad } else { &suffix }
        ));
    }
    Ok((outer, spelled))
}

/// However deep the indentation or short the lines, a field this wide is acceptable.
const ALWAYS_ACCEPTED: usize = 40;
