//! Whether a module is handed to code that may read or write its globals without naming them.
//!
//! ```python
//! for key, value in overrides.items():
//!     setattr(settings, key, value)
//! ```

use super::Index;
use super::search::{Relation, Rows};
use super::subjects::{Subject, is_definition, is_receiver};
use crate::semantic::Answer;
use crate::semantic::store::ProjectFile;
use crate::semantic::summary::{InString, Summary, names_given_to, uses_of, walk_back};
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node, Source, StatementKind};

/// From the last word of a module's name to the modules that escape under it, or under an alias.
const ESCAPES: Relation =
    Relation { name: "escapes", read: |index, source, word| index.read_escapes(source, word) };

/// From `__globals__` or `getmodule` to the modules that are reached through one of their functions.
const HOMES: Relation =
    Relation { name: "homes", read: |index, source, word| index.read_homes(source, word) };

impl<'a> Index<'a> {
    pub(super) fn escapes(&self, module: &'a ProjectFile) -> Answer {
        self.escaped.get(module, || {
            let subjects = Subject::naming(module);
            // configure(sys.modules[__name__])
            let hands_itself_out = |source: &'a Source| {
                ["__name__", "__main__"]
                    .iter()
                    .any(|word| self.holds_in(source, &ESCAPES, word, &subjects))
            };
            let is_own = module == self.resolver.own_file();
            let source =
                if is_own { Some(self.resolver.source) } else { self.resolver.open(module) };
            if source.is_some_and(hands_itself_out) {
                return Answer::Yes;
            }
            let by_function =
                ["__globals__", "getmodule"].iter().map(|word| self.holds(&HOMES, word, &subjects));
            let by_name = self.words_for(module).map(|word| self.holds(&ESCAPES, word, &subjects));
            Answer::any(by_function.chain(by_name))
        })
    }

    /// `patch.dict(fetch.__globals__, values)` or `inspect.getmodule(fetch)`
    fn read_homes(&self, source: &'a Source, word: &str) -> Rows<'a> {
        let mut subjects = Vec::new();
        for node in uses_of(source, word) {
            // `fetch.__globals__["TIMEOUT"]` is found by the name in it.
            if node
                .user()
                .and_then(Node::as_subscript)
                .is_some_and(|(_, key)| key.as_text().is_some())
            {
                continue;
            }
            let function = node.called_by().map_or(node.object(), |call| call.child(1));
            let Some(function) = function else { continue };
            let definitions = self.resolver.writes_of(&self.resolver.meanings(function).symbols);
            let definitions = definitions.iter().filter(|write| is_definition(write));
            subjects.extend(definitions.map(|name| self.own_module(name.source())));
        }
        subjects.into()
    }

    fn read_escapes(&self, source: &'a Source, word: &str) -> Rows<'a> {
        let mut subjects = Vec::new();
        let aliases = walk_back(source, word, |summary| {
            let mut aliases: Vec<_> = summary.renamed_imports().collect();
            for value in
                values_in(summary).into_iter().filter(|it| !it.object().is_some_and(is_receiver))
            {
                aliases.extend(names_given_to(value));
                if !is_harmless_place(value) {
                    subjects.extend(self.modules_passed_on(value));
                }
            }
            for word in summary.strings().filter(|word| !word.is_in_docstring()) {
                subjects.extend(self.named_for_patching(&word));
            }
            aliases.retain(|&alias| !self.project_modules_of(alias).is_empty());
            aliases
        });
        Rows { subjects, aliases }
    }

    /// One whose name is worked out at run time is not among them.
    fn project_modules_of(&self, node: Node<'a>) -> Vec<Subject> {
        let meanings = self.resolver.meanings(node);
        // An import that depends on `sys.path` may be any module of that name.
        let mut modules = if meanings.symbols.is_empty() && node.is(Kind::Name) {
            self.modules_of(node)
        } else {
            self.modules_among(&meanings, node.source())
        };
        modules.retain(|module| matches!(module, Subject::File(_) | Subject::Dotted(_)));
        modules
    }

    fn modules_passed_on(&self, value: Node<'a>) -> Vec<Subject> {
        let modules = self.project_modules_of(value);
        let is_harmless = !modules.is_empty()
            && value
                .passed_to()
                .is_some_and(|(call, position)| self.is_harmless_call(call, position));
        if is_harmless { Vec::new() } else { modules }
    }

    /// `patch.multiple("app.net", **values)`, `patch("app.net." + name)` or `configure("app.net")`
    fn named_for_patching(&self, word: &InString<'a>) -> Option<Subject> {
        let dotted = word.name_from_start()?;
        let is_unfinished = word.precedes_any_attribute();
        if !is_unfinished && !word.ends_literal() {
            return None;
        }
        let Symbol::Module(module) = self.resolver.module_named(word.string.source(), dotted)?
        else {
            return None;
        };
        let may_patch = |(call, _): (Node<'a>, usize)| {
            let is_of_project = |(function, _)| self.resolver.is_of_project(function);
            self.is_patcher_call(call) || call.as_call().is_some_and(is_of_project)
        };
        (is_unfinished || word.string.passed_to().is_some_and(may_patch))
            .then_some(Subject::File(module.id))
    }

    fn is_harmless_call(&self, call: Node<'a>, position: usize) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        // `setattr(net, "TIMEOUT", 2)` is found by the name in it.
        let names_attribute =
            arguments.get(position + 1).is_some_and(|next| next.as_text().is_some());
        if names_attribute && self.is_patcher_call(call) {
            return true;
        }
        let meanings = self.resolver.meanings(function);
        let Some(Symbol::Library(name)) = meanings.only() else { return false };
        match name.parts() {
            ["builtins", "getattr"] => names_attribute,
            [
                "builtins",
                "print" | "repr" | "str" | "id" | "type" | "isinstance" | "hasattr" | "help",
            ] => true,
            ["inspect", "getsource" | "getfile" | "getsourcefile" | "getdoc" | "ismodule"] => true,
            ["importlib", "reload"] | ["importlib", "resources", _] | ["doctest", _] => true,
            _ => false,
        }
    }
}

/// The expressions that may be a module which goes by the word: `app.word`, `import_module("app.word")`
/// or `sys.modules[__name__]`.
fn values_in<'a>(summary: &Summary<'a>) -> Vec<Node<'a>> {
    let (mut names, mut values): (Vec<_>, Vec<_>) =
        summary.uses().partition(|node| node.text() == "__name__");
    names.extend(summary.strings().filter(InString::ends_literal).map(|word| word.string));
    let importers =
        names.into_iter().filter_map(|name| name.passed_to().map(|(call, _)| call).or(name.user()));
    values.extend(importers.filter(|user| {
        matches!(user.kind(), Kind::Call | Kind::Subscript) && user.access().reads()
    }));
    values
}

/// Whether a module that stands here lets nobody reach a global without spelling its name.
fn is_harmless_place(module: Node) -> bool {
    let Some(user) = module.user() else { return true };
    let statement = &module.source()[module.statement()];
    match user.kind() {
        Kind::Attribute => !matches!(user.last_word(), Some("__dict__" | "__setattr__")),
        // An alias is followed in its turn, unless it is an attribute of a class.
        Kind::Assign | Kind::AnnotatedAssign => {
            let is_plain = |part: Node| {
                part.holds(module) || matches!(part.kind(), Kind::Name | Kind::Annotation)
            };
            user.children().all(is_plain) && !module.source().is_class(statement.scope())
        }
        // No module can be called or indexed, so this is something else of the same name.
        Kind::Call => module.called_by().is_some(),
        Kind::Subscript => user.object().is_some_and(|object| object.holds(module)),
        Kind::Comparison | Kind::Not | Kind::String => true,
        Kind::Statement => statement.kind != StatementKind::Return,
        _ => false,
    }
}
