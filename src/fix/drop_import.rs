//! Removes the imports that fixes have made unused, unless they may be re-exports.

use super::{exposes_docstring, remove_line};
use crate::semantic::{Answer, Home, Module};
use crate::syntax::{Flags, Kind, Node, Source, StatementKind};
use crate::text::{Edit, Span};

/// The edits that drop each import of the `released` names that nothing reads any more.
pub fn unused_import_edits(module: &Module, released: &[String]) -> Vec<Edit> {
    let source = module.source;
    let mut unused: Vec<Node> = Vec::new();
    for name in
        released.iter().filter(|name| !module.is_exported(name) && !is_named_in_text(source, name))
    {
        let imports = source
            .mentions(name, source.all())
            .into_iter()
            .filter(|mention| source[mention.statement].kind.is_import());
        for bound in imports.filter_map(|mention| source.node_at(mention, Kind::Name)) {
            let variable = module.variable(bound);
            let is_unused = matches!(variable.home, Home::Scope(scope) if !module.is_class(scope) && module.is_read_by_name(scope) == Answer::No)
                && module.occurrences(&variable).iter().all(|other| !other.access().reads());
            unused.extend(bound.parent().filter(|&alias| is_unused && may_drop(source, alias)));
        }
    }
    unused.sort_by_key(|alias| alias.span());
    let mut edits: Vec<Edit> = Vec::new();
    let whole_statements: Vec<_> = unused
        .chunk_by(|a, b| a.root() == b.root())
        .filter(|dropped| dropped.len() == dropped[0].root().aliases().count())
        .map(|dropped| dropped[0].statement())
        .collect();
    let is_docstring_guard = |id: usize| {
        let imports = (source.inside(source[id].scope).start..source.all().end)
            .take_while(|&other| source[other].kind.is_import());
        exposes_docstring(source, id)
            && imports.into_iter().all(|other| whole_statements.contains(&other))
    };
    for dropped in unused.chunk_by(|a, b| a.root() == b.root()) {
        let (root, id) = (dropped[0].root(), dropped[0].statement());
        if !whole_statements.contains(&id) {
            edits.extend(remove_aliases(root, dropped));
        } else if source
            .block(source[id].parent)
            .any(|sibling| !whole_statements.contains(&sibling))
            && !is_docstring_guard(id)
        {
            let mut removal = remove_line(source, id);
            removal.span.start =
                removal.span.start.max(edits.last().map_or(0, |previous| previous.span.end));
            edits.push(removal);
        }
    }
    edits
}

fn may_drop(source: &Source, alias: Node) -> bool {
    let id = alias.statement();
    let is_re_export = alias
        .pair()
        .is_some_and(|(label, bound)| label.span() != bound.span() && label.text() == bound.text());
    let is_probe =
        source[id].parent.is_some_and(|header| source[header].kind == StatementKind::Try);
    let has_comment = alias.root().text().contains('#') || source.trailing_comment(id).is_some();
    !(is_re_export || is_probe || has_comment || source[id].flags.contains(Flags::SHARES_LINE))
}

/// Whether a quoted annotation, a type comment, a doctest or `eval` text may use the name.
fn is_named_in_text(source: &Source, name: &str) -> bool {
    let text = source.text();
    let in_string = source.mentions(name, source.all()).into_iter().any(|mention| {
        text[mention.offset + name.len()..].starts_with(['.', '(', '[', ']', '"', '\''])
            && !text[..mention.offset].ends_with('.')
            && [Kind::Name, Kind::Label].iter().all(|&kind| source.node_at(mention, kind).is_none())
    });
    in_string
        || text.match_indices("# type:").any(|(at, _)| text[at..source.line(at).end].contains(name))
}

fn remove_aliases(statement: Node, dropped: &[Node]) -> Vec<Edit> {
    let aliases: Vec<_> = statement.aliases().collect();
    let last_kept = aliases.iter().rposition(|alias| !dropped.contains(alias)).unwrap_or(0);
    let removal = |index: usize| match index < last_kept {
        true => Span::new(aliases[index].span().start, aliases[index + 1].span().start),
        false => Span::new(aliases[index - 1].span().end, aliases[index].span().end),
    };
    (0..aliases.len())
        .filter(|&index| dropped.contains(&aliases[index]))
        .map(|index| Edit::delete(removal(index)))
        .collect()
}
