//! What a name or an attribute stands for, through imports, aliases and builtins.

use super::{FileFact, Home, Module};
use crate::syntax::{Access, Kind, Node, StatementId, StatementKind, is_word_char};

const LONGEST_ALIAS_CHAIN: usize = 6;
const MOST_ALTERNATIVES: usize = 8;

/// A dotted path such as `os.path.join` or `builtins.len`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    pub path: String,
    /// False if a star import or a patch in this file may have replaced it.
    pub is_certain: bool,
}

impl<'a> Module<'a> {
    pub fn resolve(&self, node: Node<'a>) -> Option<Resolved> {
        self.resolve_within(node, LONGEST_ALIAS_CHAIN)
    }

    /// The path, only if it is certain.
    pub fn certain_path(&self, node: Node<'a>) -> Option<String> {
        self.resolve(node).filter(|resolved| resolved.is_certain).map(|resolved| resolved.path)
    }

    /// The builtin that `node` is certain to be.
    pub fn builtin(&self, node: Node<'a>) -> Option<String> {
        self.certain_path(node)?.strip_prefix("builtins.").map(str::to_owned)
    }

    /// What `name` would stand for if a fix wrote it at `place`.
    pub fn resolve_spelling(&self, name: &str, place: Node<'a>) -> Option<Resolved> {
        self.resolve_name(name, place, LONGEST_ALIAS_CHAIN)
    }

    /// Whether a fix may write the builtin `name` at `place`.
    pub fn has_builtin(&self, name: &str, place: Node<'a>) -> bool {
        self.resolve_spelling(name, place).is_some_and(|found| {
            found.is_certain && found.path.strip_prefix("builtins.") == Some(name)
        })
    }

    fn resolve_within(&self, node: Node<'a>, steps: usize) -> Option<Resolved> {
        let node = node.bare();
        if node.is(Kind::Name) {
            return self.resolve_name(node.text(), node, steps);
        }
        let (object, attribute) = node.as_attribute()?;
        let outer = self.resolve_within(object, steps.checked_sub(1)?)?;
        Some(self.checked(format!("{}.{attribute}", outer.path), outer.is_certain))
    }

    fn resolve_name(&self, name: &str, place: Node<'a>, steps: usize) -> Option<Resolved> {
        let variable = self.lookup(name, place);
        let writes = self.writes(&variable);
        let Some(first) = writes.first() else {
            let is_certain = self.last_star_import().is_none();
            return (variable.home == Home::Scope(None))
                .then(|| self.checked(format!("builtins.{name}"), is_certain));
        };
        if writes.len() > MOST_ALTERNATIVES {
            return None;
        }
        let mut meanings = writes
            .iter()
            .filter(|write| write.access() != Access::Delete)
            .map(|&write| self.meaning(write, steps));
        let mut resolved = meanings.next()??;
        for other in meanings {
            resolved.is_certain &= other.filter(|other| other.path == resolved.path)?.is_certain;
        }
        resolved.is_certain &=
            variable.home != Home::Scope(None) || self.last_star_import() < Some(first.statement());
        Some(resolved)
    }

    /// What one import or `alias = dotted.name` binds.
    pub(super) fn meaning(&self, write: Node<'a>, steps: usize) -> Option<Resolved> {
        let parent = write.parent()?;
        if !parent.is(Kind::Alias) {
            let (_, value) = parent.as_assignment()?;
            return self.resolve_within(value, steps.checked_sub(2)?);
        }
        let label = parent.child(0)?;
        let path = match write.root().imported_module() {
            Some(module) => format!("{module}.{}", label.text()),
            // `import a.b` binds `a`.
            None if label.span().start == write.span().start => write.text().to_owned(),
            None => label.text().to_owned(),
        };
        Some(self.checked(path.replace("typing_extensions", "typing"), true))
    }

    fn checked(&self, path: String, is_certain: bool) -> Resolved {
        Resolved { is_certain: is_certain && !self.is_patched(&path), path }
    }

    /// Whether this file may assign to `path`, as in `os.sep = "/"` or `patch("os.sep")`.
    fn is_patched(&self, path: &str) -> bool {
        let Some((owner, attribute)) = path.rsplit_once('.') else {
            return false;
        };
        self.file_facts.get(FileFact::Patches(path.to_owned()), || {
            let text = self.source.text();
            self.source.mentions(attribute, self.source.all()).into_iter().any(|mention| {
                let statement = &self.source[mention.statement];
                if text[mention.offset + attribute.len()..].starts_with(['"', '\'']) {
                    let line = self.source.line(mention.offset);
                    let start = text.ceil_char_boundary(line.start.saturating_sub(200));
                    let nearby = &text[statement.span.start.max(start)..mention.offset];
                    let mut words = nearby.rsplit(|c| !is_word_char(c)).take(20);
                    return words.any(|word| {
                        matches!(
                            word,
                            "setattr" | "patch" | "globals" | "__builtins__" | "__dict__"
                        )
                    });
                }
                let is_target =
                    text[..mention.offset].ends_with('.') && self.source.may_bind(mention);
                let label = is_target.then(|| self.source.node_at(mention, Kind::Label)).flatten();
                let target = label.and_then(Node::parent).filter(|target| target.access().writes());
                target
                    .and_then(Node::as_attribute)
                    .is_some_and(|(object, _)| self.may_be_module(object, owner))
            })
        })
    }

    /// Judged by the last part alone, because resolving would ask about patches again.
    fn may_be_module(&self, object: Node<'a>, module: &str) -> bool {
        if let Some((_, attribute)) = object.as_attribute() {
            return module.ends_with(attribute);
        }
        let is_import = |write: &Node| write.parent().is_some_and(|parent| parent.is(Kind::Alias));
        object.is(Kind::Name)
            && (object.text() == "__builtins__"
                || self.writes(&self.variable(object)).iter().any(is_import))
    }

    pub(super) fn last_star_import(&self) -> Option<StatementId> {
        let is_star = |&id: &StatementId| {
            self.source[id].kind == StatementKind::From
                && self.source.text()[self.source[id].span].ends_with('*')
        };
        *self.last_star_import.get_or_init(|| self.source.all().rev().find(is_star))
    }

    /// The statements that may use the library name `word`, under it or under an alias.
    pub fn statements_naming(&self, word: &str) -> Vec<StatementId> {
        let (mut spellings, mut found, mut next) = (vec![word], Vec::new(), 0);
        while let Some(&spelling) =
            spellings.get(next).filter(|_| next < MOST_ALTERNATIVES * LONGEST_ALIAS_CHAIN)
        {
            next += 1;
            for mention in self.source.mentions(spelling, self.source.all()) {
                found.push(mention.statement);
                let statement = &self.source[mention.statement];
                let rest = &self.source.text()[mention.offset + spelling.len()..statement.span.end];
                let alias = if statement.kind.is_import() {
                    self.source
                        .node_at(mention, Kind::Label)
                        .and_then(Node::parent)
                        .filter(|alias| alias.is(Kind::Alias))
                        .and_then(|alias| alias.child(1))
                } else if statement.targets_end > statement.span.start
                    && rest.trim_start_matches([' ', '\t', '\r', '\n', ')']).is_empty()
                {
                    let assignment =
                        self.source.parse(mention.statement).and_then(Node::as_assignment);
                    assignment
                        .filter(|(_, value)| {
                            value.bare().span().end == mention.offset + spelling.len()
                        })
                        .map(|(target, _)| target)
                } else {
                    None
                };
                spellings.extend(
                    alias
                        .filter(|alias| alias.is(Kind::Name) && !spellings.contains(&alias.text()))
                        .map(Node::text),
                );
            }
        }
        found
    }

    /// Whether the statement that binds `write` is certain to have run when `place` runs.
    pub fn has_run_before(&self, write: Node<'a>, place: Node<'a>) -> bool {
        let (binding, site) = (write.statement(), place.statement());
        binding < site
            && self.source[binding].parent.is_none_or(|block| site < self.source[block].end)
    }

    /// A way to write `path` at `place` with the imports that are there at run time.
    pub fn visible_spelling(&self, path: &str, place: Node<'a>) -> Option<String> {
        let top = path.split('.').next()?;
        let imports = self
            .source
            .mentions(top, 0..place.statement())
            .into_iter()
            .map(|mention| mention.statement);
        let imports = imports
            .filter(|&id| self.source[id].kind.is_import())
            .filter_map(|id| self.source.parse(id));
        let spell = |write: Node<'a>| {
            let rest = path.strip_prefix(&self.resolve_spelling(write.text(), place)?.path)?;
            let writes_to = self.variable(write);
            let is_visible = (rest.is_empty() || rest.starts_with('.'))
                && writes_to == self.lookup(write.text(), place)
                && self.writes(&writes_to).iter().all(|other| other.access() != Access::Delete)
                && self.has_run_before(write, place);
            is_visible.then(|| format!("{}{rest}", write.text()))
        };
        imports
            .flat_map(Node::aliases)
            .filter_map(|alias| spell(alias.child(1)?))
            .min_by_key(String::len)
    }
}
