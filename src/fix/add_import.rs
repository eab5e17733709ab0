//! Finds a spelling for a library name, and adds its import where isort would put it.

use std::collections::BTreeMap;
use std::fmt;

use super::stdlib::is_standard;
use crate::semantic::{Home, Module};
use crate::syntax::{Flags, Kind, Node, Parsing, Source, StatementId, StatementKind};
use crate::text::{CELL_MARKER, Edit, Span};

/// `import module [as alias]` or `from module import name [as alias]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    name: Option<String>,
    module: String,
    alias: Option<String>,
}

impl Import {
    /// The imports that a statement makes.
    pub fn parse(statement: &str) -> Option<Vec<Self>> {
        let source = Source::new(statement.trim().to_owned(), Parsing::Everything);
        let root = (source.all().len() == 1)
            .then(|| source.parse(0))
            .flatten()
            .filter(|root| root.is(Kind::Import))?;
        root.aliases().map(Self::of_alias).collect()
    }

    fn of_alias(alias: Node) -> Option<Self> {
        let (label, bound) = alias.pair()?;
        let renamed = (label.span().start != bound.span().start).then(|| bound.text().to_owned());
        Some(match alias.root().imported_module() {
            Some(module) => Self {
                module: module.to_owned(),
                name: Some(label.text().to_owned()),
                alias: renamed,
            },
            None => Self { module: label.text().to_owned(), name: None, alias: renamed },
        })
    }

    pub fn bound_name(&self) -> &str {
        self.alias
            .as_deref()
            .or(self.name.as_deref())
            .or(self.module.split('.').next())
            .unwrap_or_default()
    }

    /// Whether this import is certain to be in force at `place`.
    pub fn is_visible<'a>(&self, module: &Module<'a>, place: Node<'a>) -> bool {
        let variable = module.lookup(self.bound_name(), place);
        let writes = module.writes(&variable);
        let is_this = |write: &Node<'a>| {
            write.parent().filter(|parent| parent.is(Kind::Alias)).and_then(Self::of_alias).as_ref()
                == Some(self)
        };
        self.is_compatible(writes)
            && writes.iter().any(|write| is_this(write) && module.has_run_before(*write, place))
    }

    /// Whether adding this at the top of the file would work at `place` and disturb nothing.
    pub fn can_be_added<'a>(&self, module: &Module<'a>, place: Node<'a>) -> bool {
        let variable = module.lookup(self.bound_name(), place);
        let source = module.source;
        let mut leading =
            source.block(None).take_while(|&id| id == 0 || source[id].kind == StatementKind::From);
        let is_crowded = leading
            .any(|id| source[id].flags.contains(Flags::SHARES_LINE) && is_preamble(source, id));
        variable.home == Home::Scope(None)
            && !is_crowded
            && self.is_compatible(module.writes(&variable))
    }

    /// Whether all `writes` bind the name to what this import would.
    fn is_compatible(&self, writes: &[Node]) -> bool {
        let is_package = |import: &Self| import.name.is_none() && import.alias.is_none();
        let mut imports = writes.iter().map(|write| {
            write.parent().filter(|parent| parent.is(Kind::Alias)).and_then(Self::of_alias)
        });
        imports.all(|other| {
            other.is_some_and(|other| other == *self || (is_package(&other) && is_package(self)))
        })
    }

    /// How to write a library function such as `pathlib.Path` at `place`, and any import it needs.
    pub fn spell<'a>(
        module: &Module<'a>,
        path: &str,
        place: Node<'a>,
    ) -> Option<(String, Option<Self>)> {
        if let Some(spelling) = module.visible_spelling(path, place) {
            return Some((spelling, None));
        }
        let (package, name) = path.rsplit_once('.')?;
        let direct = Self { module: package.to_owned(), name: Some(name.to_owned()), alias: None };
        let qualified = Self { name: None, ..direct.clone() };
        let is_unused = |import: &Self| {
            module.occurrences(&module.lookup(import.bound_name(), place)).is_empty()
        };
        let choices = [(name, direct), (path, qualified)];
        let usable = || choices.iter().filter(|(_, import)| import.can_be_added(module, place));
        // Repeating an import that comes too late is the last resort.
        let (spelling, import) = usable().find(|(_, import)| is_unused(import)).or_else(|| {
            usable().find(|(_, import)| {
                !module.writes(&module.lookup(import.bound_name(), place)).is_empty()
            })
        })?;
        Some(((*spelling).to_owned(), Some(import.clone())))
    }

    fn item(&self) -> String {
        let name = self.name.as_ref().unwrap_or(&self.module);
        self.alias.as_ref().map_or_else(|| name.clone(), |alias| format!("{name} as {alias}"))
    }

    fn section(&self) -> u8 {
        match self.module.as_str() {
            "__future__" => 0,
            relative if relative.starts_with('.') => 3,
            module if is_standard(module) => 1,
            _ => 2,
        }
    }
}

impl fmt::Display for Import {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.name.is_some() {
            write!(out, "from {} ", self.module)?;
        }
        write!(out, "import {}", self.item())
    }
}

/// Whether a statement must stay above all imports: the docstring, or a `__future__` import.
fn is_preamble(source: &Source, id: StatementId) -> bool {
    let root =
        (id == 0 || source[id].kind == StatementKind::From).then(|| source.parse(id)).flatten();
    root.is_some_and(|root| {
        root.is_string_statement() || root.imported_module() == Some("__future__")
    })
}

/// The edits that add `imports` above the offset `first_use`, clear of the `other` edits.
pub fn import_edits(
    source: &Source,
    imports: &[&Import],
    first_use: usize,
    other: &[Edit],
) -> Vec<Edit> {
    let above_use = source.block(None).take_while(|&id| source.extent(id).end <= first_use);
    let is_plain_import = |&id: &StatementId| {
        source[id].kind.is_import() && !source[id].flags.contains(Flags::SHARES_LINE)
    };
    let run = above_use
        .skip_while(|id| !is_plain_import(id) || is_preamble(source, *id))
        .take_while(is_plain_import);
    let first_of = |id| {
        let root = source.parse(id)?;
        let star = || {
            Some(Import {
                module: root.imported_module()?.to_owned(),
                name: Some("*".to_owned()),
                alias: None,
            })
        };
        Some((root, root.aliases().next().and_then(Import::of_alias).or_else(star)?))
    };
    let existing: Vec<_> = run.filter_map(first_of).collect();
    let mut edits = Vec::new();
    let mut lines = BTreeMap::<_, Vec<&Import>>::new();
    for &import in imports {
        let is_untouched = |root: &Node| {
            !other
                .iter()
                .any(|edit| edit.span.start < root.span().end && root.span().start < edit.span.end)
        };
        let same_module = existing.iter().find(|(root, first)| {
            import.name.is_some()
                && root.imported_module() == Some(&import.module)
                && first.item() != "*"
                && is_untouched(root)
        });
        match same_module.and_then(|(root, _)| extend(source, *root, import)) {
            Some(edit) => edits.push(edit),
            None => {
                lines.entry(place(source, &existing, import, first_use)).or_default().push(import)
            }
        }
    }
    for (place, mut imports) in lines {
        imports.sort_by_key(|import| (import.section(), *import));
        let newline = source.newline(place.offset.saturating_sub(1));
        let mut text = newline.repeat(place.blanks_above);
        for (index, import) in imports.iter().enumerate() {
            let starts_section = index > 0 && imports[index - 1].section() != import.section();
            text.extend([if starts_section { newline } else { "" }, &import.to_string(), newline]);
        }
        edits.push(Edit::insert(place.offset, text + &newline.repeat(place.blanks_below)));
    }
    edits
}

/// Adds a name to a `from` import: constants, then classes, then the rest.
fn extend(source: &Source, statement: Node, import: &Import) -> Option<Edit> {
    let key = |item: &str| {
        (
            item.chars().any(char::is_lowercase),
            !item.starts_with(char::is_uppercase),
            item.to_lowercase(),
        )
    };
    let item = import.item();
    let (first, last) = (statement.aliases().next()?, statement.aliases().last()?);
    let is_one_per_line = source.line(first.span().start) != source.line(statement.span().start);
    let separator = match is_one_per_line {
        true => format!(
            ",{}{}",
            source.newline(first.span().start),
            source.indentation(first.span().start)
        ),
        false => ", ".to_owned(),
    };
    let has_comment =
        source.trailing_comment(statement.statement()).is_some() || statement.text().contains('#');
    (!has_comment).then(|| match statement.aliases().find(|alias| key(alias.text()) > key(&item)) {
        Some(next) => Edit::insert(next.span().start, item + &separator),
        None => Edit::insert(last.span().end, separator + &item),
    })
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    offset: usize,
    blanks_above: usize,
    blanks_below: usize,
}

fn place(source: &Source, existing: &[(Node, Import)], import: &Import, first_use: usize) -> Place {
    let at = |offset, blanks_above, blanks_below| Place { offset, blanks_above, blanks_below };
    let lines = |root: &Node| source.whole_lines(root.span());
    let peers: Vec<_> =
        existing.iter().filter(|(_, other)| other.section() == import.section()).collect();
    // isort puts `import x` before `from x import y`, unless the file shows that it sorts them together.
    let is_mixed = peers.is_sorted_by_key(|(_, other)| other.module.to_lowercase())
        && !peers.is_sorted_by_key(|(_, other)| other.name.is_some());
    let key = |import: &Import| (import.name.is_some() && !is_mixed, import.module.to_lowercase());
    if let Some((root, _)) = peers.iter().rfind(|(_, other)| key(other) <= key(import)) {
        return at(lines(root).end, 0, 0);
    } else if let Some((root, _)) = peers.first() {
        return at(lines(root).start, 0, 0);
    } else if let Some((root, _)) =
        existing.iter().rfind(|(_, other)| other.section() < import.section())
    {
        return at(lines(root).end, 1, 0);
    } else if let Some((root, _)) = existing.first() {
        return at(lines(root).start, 0, 1);
    }
    let is_notebook = &source.text()[source[0].span] == CELL_MARKER;
    let first_code = match is_notebook {
        true => source
            .block(None)
            .filter(|&id| {
                !source[id].kind.is_clause()
                    && (id == 0 || source[id - 1].kind != StatementKind::Decorator)
            })
            .take_while(|&id| source[id].span.start <= first_use)
            .last(),
        false => source.block(None).find(|&id| !is_preamble(source, id)),
    };
    let first_code = first_code.unwrap_or(0);
    let blanks = if matches!(
        source[first_code].kind,
        StatementKind::Def | StatementKind::Class | StatementKind::Decorator
    ) {
        2
    } else {
        1
    };
    if first_code > 0 && !is_notebook {
        let offset = source.whole_lines(source[first_code - 1].span).end;
        let gap = Span::new(offset, source[first_code].span.start);
        let present = source.text()[gap]
            .split_inclusive('\n')
            .take_while(|line| line.trim().is_empty() && line.ends_with('\n'))
            .count();
        return at(offset, 1, blanks.max(present) - present);
    }
    // Stay above the comments on the first statement, unless they are the file's own heading.
    let own_line = source.whole_line(source[first_code].span.start).start;
    let above = std::iter::successors(Some(own_line), |&start| {
        let previous = source.whole_line(start.checked_sub(1)?);
        source.text()[previous].starts_with('#').then_some(previous.start)
    });
    at(
        above
            .last()
            .filter(|&start| start > 0 && source.position(start).line > 2)
            .unwrap_or(own_line),
        0,
        blanks,
    )
}
