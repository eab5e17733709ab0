//! Code that reaches variables by name at run time: `locals()`, `globals()`, `eval` and the like.

use rustc_hash::FxHashSet;

use super::callers::INSPECTORS;
use super::{Answer, FileFact, Module, Scope, Variable};
use crate::syntax::{Flags, Kind, Node, StatementId};

#[derive(Default)]
pub(super) struct Reflection {
    /// The scopes whose variables may be listed or read by name.
    read: FxHashSet<Scope>,
    globals_may_be_written: bool,
    /// The names in strings of statements about `__all__`.
    exports: FxHashSet<String>,
    /// Python folds some spellings of a name together (NFKC), and we do not.
    has_folded_names: bool,
}

/// What a call of a builtin lets code do with variables.
enum Reach {
    ReadsLocals,
    Globals,
    RunsCode { may_write: bool },
}

impl<'a> Module<'a> {
    fn reach(&self, name: Node<'a>) -> Option<Reach> {
        let arguments = name.called_by().and_then(Node::as_call).map(|(_, arguments)| arguments);
        // With a namespace of its own, `eval` sees none of ours.
        let has_namespace = |arguments: &[Node<'a>]| {
            arguments
                .get(1)
                .is_some_and(|globals| !globals.is(Kind::None) && !globals.is(Kind::Starred))
        };
        match (self.resolve(name)?.path.strip_prefix("builtins.")?, arguments.as_deref()) {
            ("locals", _) | ("vars" | "dir", Some([])) => Some(Reach::ReadsLocals),
            ("globals", _) => Some(Reach::Globals),
            (builtin @ ("eval" | "exec"), Some(arguments)) if !has_namespace(arguments) => {
                Some(Reach::RunsCode { may_write: builtin == "exec" })
            }
            _ => None,
        }
    }

    /// Whether `node` names a builtin that sees the local variables of the scope that calls it.
    pub fn sees_locals(&self, node: Node<'a>) -> bool {
        node.called_by().is_some()
            && matches!(self.reach(node), Some(Reach::ReadsLocals | Reach::RunsCode { .. }))
    }

    fn reflection(&self) -> &Reflection {
        self.reflective_scopes.get_or_init(|| {
            let source = self.source;
            let mut found = Reflection::default();
            let (mut statements, names_builtins) =
                (Vec::new(), source.containing("builtins").next().is_some());
            for word in ["locals", "vars", "dir", "globals", "eval", "exec"] {
                // Only through the `builtins` module can one of these follow a dot or get another name.
                statements.extend(match names_builtins {
                    true => self.statements_naming(word),
                    false => {
                        let mentions = source.mentions(word, source.all()).into_iter();
                        mentions
                            .filter(|mention| !source.text()[..mention.offset].ends_with('.'))
                            .map(|mention| mention.statement)
                            .collect()
                    }
                });
            }
            let is_suspect = |node: &Node<'a>| {
                node.called_by().is_some() || matches!(node.text(), "locals" | "globals")
            };
            for name in source.candidates(statements).flat_map(Node::subtree).filter(is_suspect) {
                let scope = source[name.statement()].scope;
                let (read, may_write): (&[Scope], _) = match self.reach(name) {
                    Some(Reach::ReadsLocals) => (&[scope], scope.is_none() && !is_only_read(name)),
                    Some(Reach::Globals) => (&[None], !is_only_read(name)),
                    Some(Reach::RunsCode { may_write }) => (&[scope, None], may_write),
                    None => continue,
                };
                found.read.extend(read);
                found.globals_may_be_written |= may_write;
            }
            if source
                .containing("modules[__name__]")
                .chain(source.containing("import __main__"))
                .next()
                .is_some()
            {
                found.read.insert(None);
                found.globals_may_be_written = true;
            }
            let about_exports = source
                .mentions("__all__", source.all())
                .into_iter()
                .filter_map(|mention| source.parse(mention.statement));
            found.exports = about_exports
                .flat_map(Node::subtree)
                .flat_map(Node::string_tokens)
                .flat_map(|token| words(token.text))
                .collect();
            let unusual =
                source.all().filter(|&id| source[id].flags.contains(Flags::NON_ASCII_CODE));
            let mut nodes = unusual.filter_map(|id| source.parse(id)).flat_map(Node::subtree);
            found.has_folded_names = nodes
                .any(|node| node.is(Kind::Name) && !unicode_normalization::is_nfkc(node.text()));
            found
        })
    }

    /// Whether code may list or read the variables of `scope` without naming them in the source.
    pub fn is_read_by_name(&self, scope: Scope) -> Answer {
        let reflection = self.reflection();
        if reflection.read.contains(&scope) || reflection.has_folded_names {
            Answer::Unknown
        } else {
            Answer::No
        }
    }

    /// Like [`Self::is_read_by_name`], for a function and all that is nested in it.
    pub fn is_read_by_name_within(&self, function: StatementId) -> Answer {
        let mut scopes =
            self.statements_of(function).filter(|&id| self.source[id].kind.is_header());
        if scopes.any(|id| self.is_read_by_name(Some(id)) != Answer::No) {
            Answer::Unknown
        } else {
            Answer::No
        }
    }

    /// Whether a write that is not in the source may give the variable another value.
    pub(super) fn may_be_written_unseen(&self, variable: &Variable<'a>) -> bool {
        let is_global = variable.home == super::Home::Scope(None);
        let precedes_star = |first: &Node| self.last_star_import() > Some(first.statement());
        (is_global
            && (self.reflection().globals_may_be_written
                || self.writes(variable).first().is_some_and(precedes_star)))
            || (!self.source.has_only_ascii_code() && self.reflection().has_folded_names)
    }

    /// Whether this file passes `name` by keyword to anything, or uses it as a key.
    pub fn is_keyword_in_file(&self, name: &str) -> bool {
        self.file_facts.get(FileFact::UsesKeyword(name.to_owned()), || {
            self.source.mentions(name, self.source.all()).into_iter().any(|mention| {
                let after = &self.source.text()[mention.offset + name.len()..];
                let is_keyword = || {
                    self.source
                        .node_at(mention, Kind::Label)
                        .and_then(Node::parent)
                        .is_some_and(|parent| parent.is(Kind::Keyword))
                };
                after.starts_with("\":")
                    || after.starts_with("':")
                    || (after.trim_start().starts_with('=') && is_keyword())
            })
        })
    }

    /// Whether this file both inspects some signature and uses the function `name` as a value.
    pub fn may_be_inspected_in_file(&self, name: &str) -> bool {
        let inspects = self.file_facts.get(FileFact::InspectsSignatures, || {
            INSPECTORS.iter().any(|inspector| self.source.containing(inspector).next().is_some())
        });
        inspects
            && self.file_facts.get(FileFact::UsesAsValue(name.to_owned()), || {
                let node = |mention| {
                    self.source
                        .node_at(mention, Kind::Name)
                        .or_else(|| self.source.node_at(mention, Kind::Label)?.parent())
                };
                let mut nodes =
                    self.source.mentions(name, self.source.all()).into_iter().filter_map(node);
                nodes.any(|node| {
                    node.access().reads() && node.called_by().is_none() && !node.is(Kind::Keyword)
                })
            })
    }

    /// Whether `__all__` may list a global.
    pub fn is_exported(&self, name: &str) -> bool {
        self.reflection().exports.contains(name)
    }
}

/// Whether the mapping that a call such as `globals()` returns is only looked into.
fn is_only_read(function: Node) -> bool {
    function.called_by().and_then(Node::parent).is_some_and(|user| match user.kind() {
        Kind::Subscript => !user.access().writes(),
        Kind::Attribute => user.as_attribute().is_some_and(|(_, method)| {
            matches!(method, "get" | "keys" | "items" | "values" | "copy")
        }),
        Kind::Comparison | Kind::Binary | Kind::DoubleStarred | Kind::For | Kind::ForClause => true,
        _ => false,
    })
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c| !crate::syntax::is_word_char(c)).map(str::to_owned)
}
