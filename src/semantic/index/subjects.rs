//! Which module an expression or a string may refer to, in a form that all threads can share.

use super::Index;
use crate::semantic::QualifiedName;
use crate::semantic::library::is_standard;
use crate::semantic::store::{FileId, ProjectFile};
use crate::semantic::summary::{InString, Qualifier};
use crate::semantic::symbol::{Meanings, Symbol};
use crate::syntax::{Kind, Node, Source, is_word_char};

/// What a row of the index is about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    File(FileId),
    /// A module that we did not find. Another `sys.path` may lead to a file whose path ends so.
    Dotted(String),
    /// A module or a class of a library, by its last word, which `six.moves.builtins` keeps.
    Library(String),
    /// A module that is imported by a name that is worked out at run time.
    AnyModule,
    /// The first part of `f"{module}.word"`.
    AnyProjectModule,
    /// An object of which nothing is known, such as a parameter.
    AnyObject,
    /// An attribute of one of those.
    Member(Box<Subject>, String),
    /// An argument that a call passes by this keyword.
    Keyword(String),
    /// A statement that does not parse.
    Unparsed,
    /// Nothing but the word itself.
    Word,
}

impl Subject {
    /// The rows that name a module of the project.
    pub(super) fn naming(module: &ProjectFile) -> Vec<Self> {
        module.dotted_names().into_iter().map(Self::Dotted).chain([Self::File(module.id)]).collect()
    }

    /// The rows that name it, or may mean it.
    pub(super) fn covering(module: &ProjectFile) -> Vec<Self> {
        [Self::naming(module), vec![Self::AnyModule, Self::AnyProjectModule]].concat()
    }

    pub(super) fn members(owners: &[Self], name: &str) -> Vec<Self> {
        owners.iter().map(|owner| Self::Member(Box::new(owner.clone()), name.to_owned())).collect()
    }

    /// For a name that we cannot resolve, or that resolves to a library which may be the project.
    fn unresolved(name: &QualifiedName) -> Vec<Self> {
        let library = name.parts().last().map(|&last| Self::Library(last.to_owned()));
        library.into_iter().chain([Self::Dotted(name.to_string())]).collect()
    }
}

impl<'a> Index<'a> {
    pub(super) fn own_module(&self, source: &'a Source) -> Subject {
        Subject::File(self.resolver.file_of(source).id)
    }

    /// The rows that name the same file as `subject` does, through a link.
    pub(super) fn through_links(&self, subject: &Subject) -> Vec<Subject> {
        let store = self.resolver.store;
        match subject {
            Subject::File(id) => store.twins_of(&store[*id]).flat_map(Subject::naming).collect(),
            Subject::Member(owner, name) => Subject::members(&self.through_links(owner), name),
            _ => Vec::new(),
        }
    }

    /// The words by which other files may name a module.
    pub(super) fn words_for(&self, module: &'a ProjectFile) -> impl Iterator<Item = &'a str> {
        let twins = self.resolver.store.twins_of(module);
        [module].into_iter().chain(twins).map(ProjectFile::short_name)
    }

    /// The modules that an expression may be, or name if it is a string.
    pub(super) fn modules_of(&self, node: Node<'a>) -> Vec<Subject> {
        let node = node.bare();
        if let Some(literal) = node.as_literal() {
            return self.modules_spelt(node.source(), literal.body);
        }
        match node.text() {
            "__name__" => return vec![self.own_module(node.source())],
            "__builtins__" => return vec![Subject::Library("builtins".to_owned())],
            _ => {}
        }
        // type(Path())
        if let Some((function, arguments)) = node.as_call()
            && let [instance] = arguments[..]
            && let Some((class, _)) = instance.bare().as_call()
            && self.builtin(function) == Some("type")
        {
            return self.modules_of(class);
        }
        let meanings = self.resolver.meanings(node);
        if !meanings.symbols.is_empty() {
            return self.modules_among(&meanings, node.source());
        }
        // An import that depends on `sys.path`, or `package.net` for a parameter called `package`.
        let words = self.resolver.last_words(node).into_iter();
        words.flat_map(|word| Subject::unresolved(&QualifiedName::new(&[word]))).collect()
    }

    /// Like [`Self::modules_of`], for the object before a dot, which may be any module for all we know.
    pub(super) fn owners_of(&self, node: Node<'a>) -> Vec<Subject> {
        if is_receiver(node) {
            return Vec::new();
        }
        let mut owners = self.modules_of(node);
        owners.extend(self.is_unknown_object(node.bare()).then_some(Subject::AnyObject));
        owners
    }

    fn is_unknown_object(&self, node: Node<'a>) -> bool {
        if node.is(Kind::String) {
            return false;
        }
        let meanings = self.resolver.meanings(node);
        meanings.is_open
            || meanings.library_names().any(|name| name.parts() == ["__main__"])
            || !self.resolver.writes_of(&meanings.symbols).iter().all(is_definition)
    }

    pub(super) fn modules_among(
        &self,
        meanings: &Meanings<'a>,
        source: &'a Source,
    ) -> Vec<Subject> {
        let subjects_of = |symbol: &Symbol<'a>| match symbol {
            Symbol::Module(file) => vec![Subject::File(file.id)],
            Symbol::SomeModule => vec![Subject::AnyModule],
            Symbol::Variable(_) => Vec::new(),
            Symbol::Library(name) => match name.parts() {
                ["__main__"] => vec![self.own_module(source)],
                [top, .., last] | [top @ last] if is_standard(top) => {
                    vec![Subject::Library((*last).to_owned())]
                }
                _ => Subject::unresolved(name),
            },
        };
        meanings.symbols.iter().flat_map(subjects_of).collect()
    }

    /// The modules that an import in `source` may mean by `dotted`.
    pub(super) fn modules_imported(&self, source: &'a Source, dotted: &'a str) -> Vec<Subject> {
        match self.resolver.module_named(source, dotted) {
            Some(module) => self.modules_among(&Meanings::of(module), source),
            None if dotted.starts_with('.') => Vec::new(),
            None => Subject::unresolved(&QualifiedName::parse(dotted)),
        }
    }

    /// The modules that the text of a string may name, as in `patch("app.net")`.
    pub(super) fn modules_spelt(&self, source: &'a Source, dotted: &'a str) -> Vec<Subject> {
        if dotted.is_empty() || dotted.ends_with(['}', ')']) || dotted.ends_with("%s") {
            return vec![Subject::AnyProjectModule];
        }
        let last_word = dotted.rsplit(|c| !is_word_char(c)).next().unwrap_or(dotted);
        // `app.views.config` may be whatever `app.views` imports under that name.
        let is_dotted_name =
            dotted.split('.').all(|word| !word.is_empty() && word.chars().all(is_word_char));
        let meanings = if is_dotted_name {
            self.resolver.meanings_of_dotted(source, dotted)
        } else {
            Meanings::unknown()
        };
        let mut modules = self.modules_among(&meanings, source);
        if meanings.is_open {
            modules.extend(Subject::unresolved(&QualifiedName::new(&[last_word])));
        }
        modules
    }

    /// The modules that may stand before a word in a string.
    pub(super) fn qualifiers_of(&self, word: &InString<'a>) -> Vec<Subject> {
        match word.qualifier() {
            None => Vec::new(),
            Some(Qualifier::Computed) => vec![Subject::AnyProjectModule],
            Some(Qualifier::Whole(dotted)) if !word.is_joined() => {
                self.modules_spelt(word.string.source(), dotted)
            }
            Some(Qualifier::Whole(dotted) | Qualifier::Ending(dotted)) => {
                let mut modules = Subject::unresolved(&QualifiedName::parse(dotted));
                modules.extend(self.modules_spelt(word.string.source(), dotted));
                modules
            }
        }
    }

    /// Whether a call is of `setattr`, `mock.patch`, `monkeypatch.setattr` or their like.
    pub(super) fn is_patcher_call(&self, call: Node<'a>) -> bool {
        let Some((function, _)) = call.as_call() else { return false };
        let meanings = self.resolver.meanings(function);
        let resolved = meanings.library_names().flat_map(|name| name.parts().iter().rev().take(2));
        // pytest hands its patchers to a test as arguments, which resolve to nothing.
        let spelt =
            [Some(function), function.object()].into_iter().flatten().filter_map(Node::last_word);
        resolved.copied().chain(spelt).any(|word| matches!(word, "patch" | "setattr" | "delattr"))
    }
}

/// The `self` or `cls` of a method is no module.
pub(super) fn is_receiver(node: Node) -> bool {
    let source = node.source();
    let mut scopes = source.scopes_from(source[node.statement()].scope());
    matches!(node.bare().text(), "self" | "cls") && scopes.any(|scope| source.is_class(Some(scope)))
}

/// Whether a write is the name of a `def` or a `class`.
pub(super) fn is_definition(write: &Node) -> bool {
    write.parent().is_some_and(Node::is_definition)
}
