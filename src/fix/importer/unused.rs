//! Finds the imports that fixes have made unused, unless they may be re-exports.

use std::collections::{BTreeMap, BTreeSet};

use super::changes::{Meaning, Replacement};
use super::comments::{Gap, is_next_line_directive};
use super::{Import, ImportChanges};
use crate::fix::removal::exposes_docstring;
use crate::semantic::{Analysis, Answer, Home};
use crate::syntax::{Flags, Kind, Node, Source, StatementId};

/// What some fixes no longer need.
#[derive(Default)]
pub struct MaybeUnused {
    names: BTreeSet<String>,
    /// For each variable, the imports that the new code goes through instead.
    successors: BTreeMap<String, BTreeSet<Import>>,
}

impl MaybeUnused {
    pub fn add(&mut self, changes: &ImportChanges) {
        self.names.extend(changes.maybe_unused.iter().cloned());
        let imports = changes.claims.iter().filter_map(|claim| match &claim.meaning {
            Meaning::Import(import) => Some(import),
            _ => None,
        });
        for name in &changes.maybe_unused {
            let variable = name.split('.').next().unwrap_or_default().to_owned();
            self.successors.entry(variable).or_default().extend(imports.clone().cloned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The removal of each import of these names that nothing reads any more.
    pub fn unused_imports(&self, analysis: &Analysis) -> ImportChanges {
        let (source, names) = (analysis.source, &self.names);
        let mut unused: Vec<_> =
            names.iter().flat_map(|name| unused_aliases(analysis, name, names)).collect();
        unused.sort_by_key(|alias| alias.span());
        unused.dedup();

        let by_statement = unused.chunk_by(|a, b| a.root() == b.root());
        let emptied: Vec<StatementId> = by_statement
            .filter(|dropped| dropped.len() == dropped[0].root().aliases().count())
            .map(|dropped| dropped[0].statement())
            .collect();
        let mut changes = ImportChanges::default();
        for alias in unused {
            let statement = alias.statement();
            let is_emptied = emptied.binary_search(&statement).is_ok();
            let comment = || &source.text()[Gap::above(source, statement).own];
            // `# ruff: ignore[F401]` says that it is wanted although it is unused.
            if is_emptied
                && (is_next_line_directive(comment()) || must_stay(source, statement, &emptied))
            {
                continue;
            }
            let successors = self.successors.get(alias.bound_name().map_or("", Node::text));
            changes.replaced.push(Replacement {
                statement,
                item: alias.span(),
                with: Vec::new(),
                successors: successors.into_iter().flatten().cloned().collect(),
            });
        }
        changes
    }
}

/// The aliases that may go, of those that bind `dotted` or are `import dotted`.
fn unused_aliases<'a>(
    analysis: &Analysis<'a>,
    dotted: &str,
    maybe_unused: &BTreeSet<String>,
) -> Vec<Node<'a>> {
    let source = analysis.source;
    let name = dotted.split('.').next().unwrap_or(dotted);
    if analysis.reflection.is_exported(name) || is_named_in_text(source, name) {
        return Vec::new();
    }
    let mentions = source.mentions(name, source.all()).into_iter();
    mentions
        .filter(|mention| source[mention.statement].kind.is_import())
        .filter_map(|mention| source.node_at(mention, Kind::Name))
        .filter(|bound| {
            name == dotted || bound.parent().is_some_and(|alias| alias.text() == dotted)
        })
        .filter(|&bound| is_unread(analysis, bound, maybe_unused))
        .filter_map(Node::parent)
        .filter(|&alias| may_drop(source, alias) && !loads_module_for_another(analysis, alias))
        .collect()
}

fn is_unread<'a>(
    analysis: &Analysis<'a>,
    bound: Node<'a>,
    maybe_unused: &BTreeSet<String>,
) -> bool {
    let variable = analysis.scopes.variable(bound);
    let Home::Scope(scope) = variable.home else {
        return false;
    };
    // An import in a class body makes an attribute.
    if analysis.source.is_class(scope) || analysis.reflection.is_read_by_name(scope) != Answer::No {
        return false;
    }
    if scope.is_some() && analysis.importing.is_in_other_cell(&variable.name, scope) {
        return false;
    }
    let writes = analysis.scopes.writes(&variable);
    let mut reads =
        analysis.scopes.occurrences(&variable).iter().filter(|other| other.access().reads());
    if !reads.all(|&read| has_import_of_its_own(read, bound, writes, maybe_unused)) {
        return false;
    }
    // A settings file often gets its `os` from `from .base import *`.
    !variable.is_global() || analysis.index.is_read_elsewhere(&variable.name) == Answer::No
}

/// Whether `read` goes through another submodule than the one that `bound` imports:
///
/// ```python
/// import old.tools
/// import old.signals
/// old.signals.send()
/// ```
fn has_import_of_its_own(
    read: Node,
    bound: Node,
    writes: &[Node],
    maybe_unused: &BTreeSet<String>,
) -> bool {
    let attributes = std::iter::successors(Some(read), |inner| {
        inner.parent().filter(|outer| outer.is(Kind::Attribute))
    });
    let words = attributes.last().and_then(Node::dotted_words).unwrap_or_default();
    let label_of = |write: Node| {
        let alias = write.parent().filter(|alias| alias.is(Kind::Alias) && !alias.is_renamed())?;
        Some(alias.text().to_owned())
    };
    let leads_to_read =
        |label: &str| label.contains('.') && words.starts_with(&Vec::from_iter(label.split('.')));
    let Some(own_label) =
        label_of(bound).filter(|label| maybe_unused.contains(label) && label.contains('.'))
    else {
        return false;
    };
    let others = writes.iter().filter(|other| other.source()[other.statement()].parent().is_none());
    !leads_to_read(&own_label)
        && others.filter_map(|&other| label_of(other)).any(|label| leads_to_read(&label))
}

/// Whether the submodule that `alias` loads is reached through another variable:
///
/// ```python
/// import xml.dom
/// def parse():
///     import xml.sax
///     return xml.dom.Node
/// ```
fn loads_module_for_another<'a>(analysis: &Analysis<'a>, alias: Node<'a>) -> bool {
    let (source, import) = (analysis.source, Import::of_alias(alias));
    let Some((_, last_word)) = import.module.rsplit_once('.') else { return false };
    // `os` loads it by itself.
    if import.module == "os.path" {
        return false;
    }
    let lacks_import = |module: Node<'a>| {
        let variable = analysis.scopes.lookup(import.top_package(), module);
        let loads_it = |&write: &Node<'a>| {
            analysis.scopes.has_run_before(write, module)
                && Import::of_write(write)
                    .is_some_and(|other| other.module.starts_with(&import.module))
        };
        !analysis.scopes.writes(&variable).iter().any(loads_it)
    };
    let mentions = source.mentions(last_word, source.all()).into_iter();
    let mut attributes = mentions.filter_map(|mention| source.expression_at(mention));
    attributes.any(|node| node.text() == import.module && lacks_import(node))
}

fn may_drop(source: &Source, alias: Node) -> bool {
    let id = alias.statement();
    // `from a import b as b`
    let is_re_export = alias
        .pair()
        .is_some_and(|(label, bound)| label.span() != bound.span() && label.text() == bound.text());
    // Under `try`, the import itself is a test.
    let is_probe = source.is_under_try(id);
    let has_comment = alias.root().text().contains('#') || source.trailing_comment(id).is_some();
    !(is_re_export || is_probe || has_comment || source[id].flags.contains(Flags::SHARES_LINE))
}

/// Whether a quoted annotation, a type comment, a doctest or `eval` text may use the name.
fn is_named_in_text(source: &Source, name: &str) -> bool {
    let text = source.text();
    let in_string = source.mentions(name, source.all()).into_iter().any(|mention| {
        let looks_like_use = !text[..mention.offset].ends_with('.')
            && text[mention.offset + name.len()..].starts_with(['.', '(', '[', ']', '"', '\'']);
        let line = text[source.line(mention.offset)].trim_start();
        let is_in_doctest = line.starts_with(">>>") || line.starts_with("...");
        let is_not = |kind: Kind| source.node_at(mention, kind).is_none();
        (looks_like_use || is_in_doctest) && is_not(Kind::Name) && is_not(Kind::Label)
    });
    let mut type_comments =
        text.match_indices("# type:").map(|(at, _)| &text[at..source.line(at).end]);
    in_string || type_comments.any(|comment| comment.contains(name))
}

/// Whether removing all the sorted `emptied` statements would leave the block of `id` without a
/// statement, or make a string its docstring.
fn must_stay(source: &Source, id: StatementId, emptied: &[StatementId]) -> bool {
    let is_emptied = |other: StatementId| emptied.binary_search(&other).is_ok();
    if source.block(source[id].parent()).all(is_emptied) {
        return true;
    }
    let from_top = source.inside(source[id].scope()).start..source.all().end;
    let mut leading_imports = from_top.take_while(|&other| source[other].kind.is_import());
    exposes_docstring(source, id) && leading_imports.all(is_emptied)
}
