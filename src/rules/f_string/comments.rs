//! Finds a new home for each comment among a site's arguments.

use super::{Field, Template};
use crate::fix::{Reason, Skip};
use crate::syntax::{Node, Source};

/// The comment, if any, to put after each field: the one on its argument's line.
pub(super) fn by_field<'a>(
    source: &'a Source,
    site: Node,
    template: &Template,
    fields: &[Field],
) -> Result<Vec<Option<&'a str>>, Reason> {
    let mut placed = vec![None; fields.len()];
    for comment in source.comments(site.span()) {
        if template.span.covers(comment.span()) {
            continue;
        }
        let line = source.line(comment.start);
        let ends_on_line = |field: &Field| {
            let end = field.argument.span().end;
            line.start < end && end <= comment.start
        };
        let home = match fields.iter().rposition(ends_on_line) {
            Some(owner) => placed.get_mut(owner),
            None => placed.last_mut(),
        };
        match home {
            Some(home @ None) if !source.starts_line(comment.start) => *home = Some(comment.text),
            _ => return Err(Skip::CommentAmongArguments.into()),
        }
    }
    // The comment that ends the site's own line would be pushed onto a line by itself.
    if placed.last().is_some_and(Option::is_some) && is_followed_by_comment(source, site) {
        return Err(Skip::CommentAmongArguments.into());
    }
    Ok(placed)
}

fn is_followed_by_comment(source: &Source, site: Node) -> bool {
    let after = &source.text()[site.span().end..];
    after.trim_start_matches([' ', ',']).starts_with('#')
}
