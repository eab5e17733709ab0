//! Puts another import in the place of one that a file has.

use super::import_block::{is_in_sorted_block, statement_text};
use super::{Fix, Import, Layout, exposes_docstring, remove_line};
use crate::syntax::{Flags, Node, Source, tokens};
use crate::text::{Edit, Span, width};

/// Replaces one item of an import with the `new` ones, which may be none.
///
/// Among sorted imports they go where isort would put them. Anywhere else, as in a function or
/// under `try`, they stay where the old one was.
pub fn replace_import(alias: Node, new: &[Import], line_length: usize) -> Fix {
    let statement = alias.root();
    let source = statement.source();
    if statement.aliases().count() == 1 {
        return replace_statement(statement, new, line_length);
    }
    let (removal, own_comment) = remove_item(alias);
    // `# noqa: F401` after the statement speaks for each of its items.
    let shared_comment = statement_comment(statement).filter(|text| text.contains("noqa"));
    let comment = own_comment.or(shared_comment);
    if comment.is_none() && is_in_sorted_block(statement) {
        return Fix { imports: new.to_vec(), ..Fix::new([removal], Layout::Verbatim) };
    }
    let edits = match new {
        [only] if only.name.is_some() && statement.imported_module() == Some(&only.module) => {
            return binding(new, [Edit::replace(alias.span(), only.item())], Layout::Code);
        }
        [] if own_comment.is_some() => vec![remove_item_alone(alias)],
        _ => {
            let mut lines = lines_for(statement, new, line_length);
            if let (Some(last), Some(comment)) = (lines.last_mut(), comment) {
                last.extend(["  ", comment]);
            }
            let separator = separator(source, statement);
            let text: String = lines.iter().flat_map(|line| [line, separator.as_str()]).collect();
            vec![Edit::insert(statement.span().start, text), removal]
        }
    };
    binding(new, edits, Layout::Verbatim)
}

/// Makes a `from` import take the same names from `module`.
pub fn replace_module(statement: Node, module: &str, line_length: usize) -> Option<Fix> {
    let moved = |alias| Some(Import { module: module.to_owned(), ..Import::of_alias(alias)? });
    let imports: Option<Vec<_>> = statement.aliases().map(moved).collect();
    let source = statement.source();
    let has_own_line = |alias: Node| source.starts_line(alias.span().start);
    let is_grid = statement.text().contains('\n') && !statement.aliases().all(has_own_line);
    if let Some(imports) = imports {
        if !is_grid && may_move(statement) {
            return Some(moved_to_its_place(statement, imports));
        }
        if !statement.text().contains('\n') && !has_comment(statement) {
            let margin = source.indentation(statement.span().start);
            let text = statement_text(source, &Vec::from_iter(&imports), margin, line_length);
            return Some(Fix::new([Edit::replace(statement.span(), text)], Layout::Verbatim));
        }
    }
    let label = statement.child(0)?;
    // `from.tools import x` is valid.
    let space = if statement.text()["from".len()..].starts_with('.') { " " } else { "" };
    let edit = Edit::replace(label.span(), format!("{space}{module}"));
    if !is_grid {
        return Some(Fix::new([edit], Layout::Code));
    }
    let mut edits = realigned(statement, width(&edit.text), width(label.text()));
    edits.push(edit);
    Some(Fix::new(edits, Layout::Verbatim))
}

/// Keeps lines that start under the first item there, when the module's name changes its width.
fn realigned(statement: Node, new_width: usize, old_width: usize) -> Vec<Edit> {
    let source = statement.source();
    let before = |alias: Node| Span::new(source.line(alias.span().start).start, alias.span().start);
    let first_line = source.line(statement.span().start);
    let Some(first) = statement.aliases().next().filter(|first| first_line.covers(first.span()))
    else {
        return Vec::new();
    };
    let column = width(&source.text()[before(first)]);
    let (old, new) =
        (" ".repeat(column), " ".repeat((column + new_width).saturating_sub(old_width)));
    let aligned = statement.aliases().map(before).filter(|&margin| source.text()[margin] == old);
    aligned.map(|margin| Edit::replace(margin, new.clone())).collect()
}

/// Adds the `new` imports just before `statement`. Two such fixes overlap, so that only one of them lands.
pub fn import_before(statement: Node, new: &[Import], line_length: usize) -> Fix {
    let first_letter = Span::new(statement.span().start, statement.span().start + 1);
    let source = statement.source();
    let mut lines = lines_for(statement, new, line_length);
    lines.push(source.text()[first_letter].to_owned());
    let text = lines.join(&separator(source, statement));
    binding(new, [Edit::replace(first_letter, text)], Layout::Verbatim)
}

fn binding(imports: &[Import], edits: impl IntoIterator<Item = Edit>, layout: Layout) -> Fix {
    Fix { imports_in_place: imports.to_vec(), ..Fix::new(edits, layout) }
}

fn replace_statement(statement: Node, new: &[Import], line_length: usize) -> Fix {
    let (source, id) = (statement.source(), statement.statement());
    if !new.is_empty() && may_move(statement) {
        return moved_to_its_place(statement, new.to_vec());
    }
    let inner_comments = source.comments(statement.span());
    let is_removable = source.block(source[id].parent()).nth(1).is_some()
        && !has_comment(statement)
        && !source[id].flags.contains(Flags::SHARES_LINE)
        && !exposes_docstring(source, id);
    if new.is_empty() && is_removable {
        return Fix::new([remove_line(source, id)], Layout::Verbatim);
    }
    let mut text = lines_for(statement, new, line_length).join(&separator(source, statement));
    if new.is_empty() {
        text.push_str("pass");
    }
    text.extend(inner_comments.iter().flat_map(|comment| ["  ", comment.text]));
    let layout = if text.contains(['\n', '#']) { Layout::Verbatim } else { Layout::Code };
    binding(new, [Edit::replace(statement.span(), text)], layout)
}

fn may_move(statement: Node) -> bool {
    let source = statement.source();
    if !is_in_sorted_block(statement) {
        return false;
    }
    let line = source.whole_line(statement.span().start);
    let above = &source.text()[source.whole_line(line.start.saturating_sub(1))];
    let has_company = source.block(None).filter(|&id| source[id].kind.is_import()).nth(1).is_some();
    has_company && !above.starts_with('#') && !has_comment(statement)
}

fn moved_to_its_place(statement: Node, imports: Vec<Import>) -> Fix {
    let removal = remove_line(statement.source(), statement.statement());
    Fix { imports, ..Fix::new([removal], Layout::Verbatim) }
}

fn has_comment(statement: Node) -> bool {
    statement.text().contains('#') || statement_comment(statement).is_some()
}

/// The comment at the end of a statement's first line.
fn statement_comment<'a>(statement: Node<'a>) -> Option<&'a str> {
    let source = statement.source();
    let first_line_end = source.line(statement.span().start).end;
    let inner =
        source.comments(statement.span()).into_iter().find(|found| found.start < first_line_end);
    inner.or_else(|| source.trailing_comment(statement.statement())).map(|comment| comment.text)
}

/// A statement for each import, wrapped for the indentation of `neighbour`.
fn lines_for(neighbour: Node, imports: &[Import], line_length: usize) -> Vec<String> {
    let margin = neighbour.source().indentation(neighbour.span().start);
    let text = |import| statement_text(neighbour.source(), &[import], margin, line_length);
    imports.iter().map(text).collect()
}

/// What goes between a new statement and `statement`.
fn separator(source: &Source, statement: Node) -> String {
    let start = statement.span().start;
    if source.starts_line(start) {
        [source.newline(start), source.indentation(start)].concat()
    } else {
        "; ".to_owned()
    }
}

/// Takes one of several items out of its statement. A comment on the item's own line goes too, and
/// is returned.
fn remove_item<'a>(alias: Node<'a>) -> (Edit, Option<&'a str>) {
    let source = alias.source();
    let rest = source.text()[alias.span().end..source.line(alias.span().end).end].trim_start();
    let rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    let is_in_parentheses = alias.root().text().ends_with(')');
    if is_in_parentheses && source.starts_line(alias.span().start) {
        if rest.is_empty() {
            return (Edit::delete(source.whole_lines(alias.span())), None);
        }
        if rest.starts_with('#') {
            return (Edit::delete(source.whole_lines(alias.span())), Some(rest));
        }
    }
    let items = || alias.root().aliases().map(Node::span);
    let next = items().find(|item| item.start > alias.span().start);
    let previous = items().take_while(|item| item.start < alias.span().start).last();
    let with_next_comma = next.map(|next| Span::new(alias.span().start, next.start));
    let with_previous_comma = previous.map(|previous| Span::new(previous.end, alias.span().end));
    let mut choices = with_next_comma.into_iter().chain(with_previous_comma);
    let span = choices.find(|&span| !source.text()[span].contains('#'));
    (span.map_or_else(|| remove_item_alone(alias), Edit::delete), None)
}

/// Takes out an item and the comma after it, and leaves all comments.
fn remove_item_alone(alias: Node) -> Edit {
    let after = Span::new(alias.span().end, alias.root().span().end);
    let following = tokens(alias.source().text(), after).unwrap_or_default();
    let comma = following.first().filter(|token| token.text == ",");
    Edit::delete(Span::new(alias.span().start, comma.map_or(after.start, |comma| comma.end())))
}
