//! Adds names to a `from` import that is there, in the style that it has.

use super::order::member_key;
use super::wrap::Page;
use crate::fix::Import;
use crate::syntax::{Node, Source};
use crate::text::{Edit, Span, width};

/// A name of the merged statement.
struct Member<'a> {
    import: Import,
    /// `None` for a new name.
    node: Option<Node<'a>>,
}

pub(super) fn extend(source: &Source, root: Node, added: &[&Import], page: &Page) -> Vec<Edit> {
    let aliases: Vec<_> = root.aliases().collect();
    let (Some(&first), Some(&last)) = (aliases.first(), aliases.last()) else {
        return Vec::new();
    };
    let page = Page { newline: source.newline(root.span().start), ..*page };
    let members = merged(&aliases, added);
    let has_own_line = |alias: &Node| source.starts_line(alias.span().start);
    let is_closed_below = root.text().ends_with(')') && source.starts_line(root.span().end - 1);
    let has_trailing_comma = comma_after(source, last).is_some();
    let has_inner_comment = root.text().contains('#');

    if aliases.iter().all(has_own_line) && is_closed_below && has_trailing_comma {
        return insert_rows(source, root, &members, &page);
    }
    if has_inner_comment {
        return insert_in_place(last, &members);
    }
    let is_grid = root.text().ends_with(')') && root.text().contains('\n') && aliases.len() > 1;
    if is_grid {
        return vec![refill(source, first, last, &members, &page)];
    }
    vec![write_afresh(source, root, &members, &page)]
}

/// The old names in their own order, with each new one before the first that sorts after it.
fn merged<'a>(aliases: &[Node<'a>], added: &[&Import]) -> Vec<Member<'a>> {
    let old = |&alias| Some(Member { import: Import::of_alias(alias)?, node: Some(alias) });
    let mut members: Vec<_> = aliases.iter().filter_map(old).collect();
    for &import in added {
        if members.iter().any(|member| member.import == *import) {
            continue;
        }
        let key = member_key(import);
        let next = members.iter().position(|member| member_key(&member.import) > key);
        let new = Member { import: import.clone(), node: None };
        members.insert(next.unwrap_or(members.len()), new);
    }
    members
}

fn items(members: &[Member]) -> Vec<String> {
    members.iter().map(|member| member.import.item()).collect()
}

fn comma_after(source: &Source, alias: Node) -> Option<usize> {
    let rest = source.text()[alias.span().end..alias.root().span().end].trim_start_matches(' ');
    rest.starts_with(',').then(|| alias.root().span().end - rest.len())
}

/// For a statement with a line for each name. Comments stay above and beside their names.
fn insert_rows(source: &Source, root: Node, members: &[Member], page: &Page) -> Vec<Edit> {
    let first = root.aliases().next().unwrap_or(root);
    let margin = source.indentation(first.span().start);
    let mut offset = source.whole_line(root.span().start).end;
    let mut edits = Vec::new();
    for member in members {
        match member.node {
            Some(alias) => offset = source.whole_lines(alias.span()).end,
            None => {
                let row = format!("{margin}{},{}", member.import.item(), page.newline);
                edits.push(Edit::insert(offset, row));
            }
        }
    }
    edits
}

/// For a statement whose comments tie its names to their lines.
fn insert_in_place(last: Node, members: &[Member]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, member) in members.iter().enumerate().filter(|(_, member)| member.node.is_none()) {
        let item = member.import.item();
        edits.push(match members[index..].iter().find_map(|later| later.node) {
            Some(next) => Edit::insert(next.span().start, format!("{item}, ")),
            None => Edit::insert(last.span().end, format!(", {item}")),
        });
    }
    edits
}

/// For a statement with several names on each of its lines.
fn refill(source: &Source, first: Node, last: Node, members: &[Member], page: &Page) -> Edit {
    let text = source.text();
    let column = width(&text[source.line(first.span().start).start..first.span().start]);
    let aligned = " ".repeat(column);
    let starts_line = |alias: &Node| source.starts_line(alias.span().start);
    let margin = match first.root().aliases().find(starts_line) {
        Some(alias) => source.indentation(alias.span().start),
        None => &aligned,
    };
    let tail = &text[last.span().end..source.line(last.span().end).end];
    let names = page.grid(&items(members), column, margin, tail);
    Edit::replace(first.span().join(last.span()), names)
}

/// For a statement on one line, or continued with backslashes.
fn write_afresh(source: &Source, root: Node, members: &[Member], page: &Page) -> Edit {
    let head = format!("from {} import ", root.imported_module().unwrap_or_default());
    let head = if root.text().starts_with("lazy") { format!("lazy {head}") } else { head };
    let comment = source.trailing_comment(root.statement());
    let span = Span::new(root.span().start, comment.map_or(root.span().end, |found| found.end()));
    let text = match comment {
        // The comment on a lone name is about that name, as in `import x  # noqa: F401`.
        Some(comment) if root.aliases().count() == 1 => {
            let row = |member: &Member| match member.node {
                Some(_) => format!("{},  {}", member.import.item(), comment.text),
                None => format!("{},", member.import.item()),
            };
            page.vertical(&head, "", &members.iter().map(row).collect::<Vec<_>>())
        }
        _ => page.fitted(&head, &items(members), comment.map(|comment| comment.text)),
    };
    Edit::replace(span, text)
}
