//! The imports at the top of a file, and the habits that they show.

use super::order::{Section, StatementKey, member_key, statement_key};
use crate::fix::Import;
use crate::syntax::{Flags, Node, Source, StatementId, StatementKind};
use crate::text::{Edit, Span};

pub(super) struct Existing<'a> {
    pub root: Node<'a>,
    pub first: Import,
    pub section: Section,
    pub key: StatementKey,
    /// Counts the runs of imports that blank lines separate.
    pub paragraph: usize,
}

/// The first run of import statements.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub statements: Vec<Existing<'a>>,
    /// No code runs before it.
    pub follows_preamble: bool,
    /// isort's `force_sort_within_sections`: `import x` does not come before all `from` imports.
    pub mixes_styles: bool,
    /// isort's `force_single_line`.
    pub has_one_name_a_line: bool,
}

impl<'a> Block<'a> {
    pub fn of(source: &'a Source) -> Self {
        let mut statements: Vec<Existing> = Vec::new();
        for root in first_run(source).filter_map(|id| source.parse(id)) {
            let Some(first) = first_import(root) else { continue };
            let paragraph = statements.last().map_or(0, |previous| {
                let gap = &source.text()[previous.root.span().end..root.span().start];
                let has_blank_line = gap.lines().skip(1).any(|line| line.trim().is_empty());
                previous.paragraph + usize::from(has_blank_line)
            });
            let (section, key) = (Section::of(&first), statement_key(&first, false));
            statements.push(Existing { root, first, section, key, paragraph });
        }
        let mixes_styles = !is_sorted(&statements, false) && is_sorted(&statements, true);
        if mixes_styles {
            for existing in &mut statements {
                existing.key = statement_key(&existing.first, true);
            }
        }
        let first_code = source.block(None).find(|&id| !is_preamble(source, id));
        Self {
            follows_preamble: statements.first().map(|top| top.root.statement()) == first_code,
            mixes_styles,
            has_one_name_a_line: has_one_name_a_line(&statements),
            statements,
        }
    }

    /// It is empty if there are no imports.
    pub fn span(&self) -> Span {
        match (self.statements.first(), self.statements.last()) {
            (Some(first), Some(last)) => first.root.span().join(last.root.span()),
            _ => Span::default(),
        }
    }

    pub fn has(&self, import: &Import) -> bool {
        let of_module =
            self.statements.iter().filter(|existing| existing.first.module == import.module);
        let mut aliases = of_module.flat_map(|existing| existing.root.aliases());
        aliases.any(|alias| Import::of_alias(alias).as_ref() == Some(import))
    }

    /// The index of the `from` statement that `import` joins, if there is one.
    pub fn host_for(&self, import: &Import, other: &[Edit]) -> Option<usize> {
        if import.name.is_none() || self.has_one_name_a_line {
            return None;
        }
        self.statements.iter().position(|existing| {
            existing.first.name.is_some()
                && existing.first.module == import.module
                && accepts(existing.root, import)
                && !is_edited(existing.root, other)
        })
    }
}

fn first_import(root: Node) -> Option<Import> {
    let named = Import::of_alias(root.aliases().next()?);
    named.or_else(|| Some(Import::member(root.imported_module()?, "*")))
}

/// isort gives `*` and each `name as alias` a statement of its own, unless told to combine them.
fn accepts(statement: Node, import: &Import) -> bool {
    let Some(members) = statement.aliases().map(Import::of_alias).collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let has_alias = members.iter().any(|member| member.alias.is_some());
    if has_alias { members.len() > 1 } else { import.alias.is_none() }
}

fn is_edited(statement: Node, edits: &[Edit]) -> bool {
    let span = statement.span();
    let next = edits.partition_point(|edit| edit.span.end <= span.start);
    edits.get(next).is_some_and(|edit| edit.span.start < span.end)
}

fn is_sorted(statements: &[Existing], mixes_styles: bool) -> bool {
    statements.chunk_by(|a, b| a.paragraph == b.paragraph).all(|paragraph| {
        paragraph.is_sorted_by_key(|existing| {
            (existing.section, statement_key(&existing.first, mixes_styles))
        })
    })
}

fn first_run(source: &Source) -> impl Iterator<Item = StatementId> {
    let is_plain_import = move |id: StatementId| {
        source[id].kind.is_import() && !source[id].flags.contains(Flags::SHARES_LINE)
    };
    source
        .block(None)
        .skip_while(move |&id| !is_plain_import(id) || is_preamble(source, id))
        .take_while(move |&id| is_plain_import(id))
}

/// Whether `statement` is one of the imports that new ones join.
pub fn is_in_first_block(statement: Node) -> bool {
    let (source, own) = (statement.source(), statement.statement());
    source[own].parent().is_none() && first_run(source).any(|id| id == own)
}

/// Whether `statement` is among imports that start the file and that isort has evidently sorted.
/// Any other order may be on purpose.
pub fn is_in_sorted_block(statement: Node) -> bool {
    if !is_in_first_block(statement) {
        return false;
    }
    let block = Block::of(statement.source());
    block.follows_preamble && is_sorted(&block.statements, block.mixes_styles)
}

fn has_one_name_a_line(statements: &[Existing]) -> bool {
    let is_plain_member = |import: &Import| {
        import.alias.is_none() && import.name.as_ref().is_some_and(|name| name != "*")
    };
    let could_be_one_statement = |pair: &[Existing]| {
        let (above, below) = (&pair[0].first, &pair[1].first);
        above.module == below.module
            && is_plain_member(above)
            && is_plain_member(below)
            && member_key(above) < member_key(below)
    };
    statements.iter().all(|existing| existing.root.aliases().count() == 1)
        && statements.windows(2).any(could_be_one_statement)
}

/// Whether a statement must stay above all imports: the docstring, or a `__future__` import.
pub(super) fn is_preamble(source: &Source, id: StatementId) -> bool {
    if id > 0 && source[id].kind != StatementKind::From {
        return false;
    }
    source.parse(id).is_some_and(|root| {
        root.is_string_statement() || root.imported_module() == Some("__future__")
    })
}

/// Whether there is no line between the preamble and the code: `"""Doc."""; x = 1`.
pub fn preamble_shares_a_line(source: &Source) -> bool {
    let mut preamble = source.block(None).take_while(|&id| is_preamble(source, id));
    preamble.any(|id| source[id].flags.contains(Flags::SHARES_LINE))
}
