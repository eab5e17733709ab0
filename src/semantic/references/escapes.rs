//! Whether a module is handed to code that may read or write its globals without naming them.
//!
//! ```python
//! for key, value in overrides.items():
//!     setattr(settings, key, value)
//! ```

use super::modules::Module;
use super::patches::is_patcher_call;
use super::{Nomination, Owner, Question, References, either, precedes_quote, yes_if};
use crate::semantic::Answer;
use crate::semantic::project::ProjectFile;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Mention, Node, Source, StatementKind, is_word_char};

impl<'a> References<'a> {
    pub(super) fn escapes(&self, file: &'a ProjectFile) -> Answer {
        self.escaped.get(file, || {
            let mut answer = Answer::No;
            for word in self.names_of(file) {
                let nomination = Nomination { words: &[word], is_promising: &may_be_whole_use };
                let ask = |source| yes_if(self.lets_escape(source, word, file));
                let question = Question::LetsEscape(file.id(), word.to_owned());
                answer = either(answer, self.ask_all(question, &nomination, &ask));
            }
            either(answer, yes_if(self.hands_itself_out(file)))
        })
    }

    /// `sys.modules[__name__]`
    fn hands_itself_out(&self, file: &'a ProjectFile) -> bool {
        let own = if file == self.own_file() {
            Some(self.resolver.source)
        } else {
            self.resolver.open(file)
        };
        let Some(source) = own else { return false };
        let may_look_up = ["modules", "import_module", "__import__", "import __main__"];
        may_look_up.iter().any(|word| source.containing(word).next().is_some())
            && ["__name__", "__main__"].iter().any(|word| self.lets_escape(source, word, file))
    }

    /// A module's own name, and each global name that another module gives it and may hand on.
    pub(super) fn names_of(&self, file: &'a ProjectFile) -> Vec<&'a str> {
        let own = file.short_name();
        let aliases_in = |source: &'a Source| {
            let mentions = self.resolver.mentions_through_aliases(source, own).into_iter();
            let at_top = mentions.filter(move |&(mention, word)| {
                word != own && source[mention.statement].scope().is_none()
            });
            let names = at_top.filter_map(|(mention, _)| source.node_at(mention, Kind::Name));
            names
                .filter(|&name| {
                    name.access().writes() && self.is_module(name, &Owner::Project(file))
                })
                .map(Node::text)
        };
        let may_be_renamed = |before: &str, after: &str| {
            after.starts_with(" as ")
                || (after.starts_with(['\n', '\r']) && before.trim_end().ends_with('='))
        };
        let nomination = Nomination { words: &[own], is_promising: &may_be_renamed };
        let ask = |source| yes_if(aliases_in(source).next().is_some());
        let witnesses = self.witnesses(Question::Renames(file.id()), &nomination, &ask);
        let sources = witnesses
            .iter()
            .filter_map(|(path, _)| self.resolver.open(self.resolver.project().file(path)));
        let mut names: Vec<_> = sources.flat_map(aliases_in).chain([own]).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn lets_escape(&self, source: &'a Source, word: &'a str, file: &'a ProjectFile) -> bool {
        let module = Owner::Project(file);
        let mut words = vec![word];
        let mut next = 0;
        while let Some(&word) = words.get(next) {
            next += 1;
            let is_imported = source
                .mentions(word, source.all())
                .iter()
                .any(|mention| source[mention.statement].kind.is_import());
            // Without an import, a bare word is some other variable.
            let may_be_bare = is_imported
                || next > 1
                || word.starts_with("__")
                || !self.resolver.star_imports(source).is_empty();
            for (mention, spelling) in self.resolver.mentions_through_aliases(source, word) {
                let (before, rest) = source.text().split_at(mention.offset);
                let is_bare = spelling == word && !before.ends_with(['.', '"', '\'']);
                if source[mention.statement].kind.is_import()
                    || (is_bare && !may_be_bare)
                    || !may_be_whole_use(before, &rest[spelling.len()..])
                {
                    continue;
                }
                if self.is_named_for_patching(source, mention, spelling, file) {
                    return true;
                }
                let Some(reference) = self.reference_at(source, mention, &module) else { continue };
                if !self.is_harmless_use(reference) {
                    return true;
                }
                // this = sys.modules[__name__]
                let alias =
                    reference.user().and_then(Node::as_assignment).map(|(target, _)| target.text());
                words.extend(alias.filter(|alias| !words.contains(alias)));
            }
        }
        false
    }

    /// `patch.multiple("app.net", **values)`, `patch("app.net." + name)` or `configure("app.net")`
    fn is_named_for_patching(
        &self,
        source: &'a Source,
        mention: Mention,
        word: &str,
        file: &'a ProjectFile,
    ) -> bool {
        let Some(string) = source.string_at(mention) else { return false };
        let (before, after) = source.text().split_at(mention.offset + word.len());
        let start = before.trim_end_matches(|c| is_word_char(c) || c == '.');
        let dotted = &before[start.len()..];
        let is_whole_name = start.ends_with(['"', '\''])
            && self.resolver.module_named(source, dotted) == Some(Symbol::Module(file));
        if !is_whole_name || string.root().is_string_statement() {
            return false;
        }
        // The attribute is still to come.
        if !precedes_quote(after) {
            return after.starts_with('.');
        }
        let Some((call, _)) = string.passed_to() else { return false };
        let is_of_project = |(function, _): (Node<'a>, _)| {
            matches!(self.resolver.meanings(function).only(), Some(Symbol::Variable(_)))
        };
        is_patcher_call(call) || call.as_call().is_some_and(is_of_project)
    }

    /// The reference to `module` that a mention is, or is the argument of.
    fn reference_at(
        &self,
        source: &'a Source,
        mention: Mention,
        module: &Module<'a>,
    ) -> Option<Node<'a>> {
        let node = source.expression_at(mention).or_else(|| source.string_at(mention))?;
        let is_module_name = node.is(Kind::String) || node.text() == "__name__";
        let reference = if is_module_name { node.user()? } else { node };
        (node.access().reads() && self.is_module(reference, module)).then_some(reference)
    }

    fn is_module(&self, node: Node<'a>, module: &Module<'a>) -> bool {
        let meanings = self.resolver.meanings(node);
        let is_it = |symbol: &Symbol<'a>| {
            *symbol != Symbol::SomeModule && self.may_be(symbol, node.source(), module)
        };
        // An import that depends on `sys.path` may be any module of that name.
        let is_unresolved_import =
            node.is(Kind::Name) && meanings.symbols.is_empty() && !meanings.aliases.is_empty();
        meanings.symbols.iter().any(is_it)
            || (is_unresolved_import && node.text() == module.short_name())
    }

    /// Whether a use of a module lets nobody reach a global without spelling its name.
    fn is_harmless_use(&self, module: Node<'a>) -> bool {
        if let Some((call, position)) = module.passed_to() {
            return self.is_harmless_call(call, position);
        }
        let Some(user) = module.user() else { return true };
        let statement = &module.source()[module.statement()];
        match user.kind() {
            Kind::Attribute => {
                !matches!(user.as_attribute(), Some((_, "__dict__" | "__setattr__")))
            }
            // An alias is followed in its turn, unless it is an attribute of a class.
            Kind::Assign => {
                let has_plain_targets =
                    user.children().all(|part| part.holds(module) || part.is(Kind::Name));
                has_plain_targets && !module.source().is_class(statement.scope())
            }
            Kind::Comparison | Kind::Not | Kind::String => true,
            Kind::Statement => statement.kind != StatementKind::Return,
            _ => false,
        }
    }

    fn is_harmless_call(&self, call: Node<'a>, position: usize) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        // `setattr(net, "TIMEOUT", 2)` is found by the name in it.
        let names_attribute =
            arguments.get(position + 1).is_some_and(|next| next.as_text().is_some());
        if names_attribute && is_patcher_call(call) {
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

/// Whether the text around a module's name may use the module itself, and not one attribute of it.
fn may_be_whole_use(before: &str, after: &str) -> bool {
    if before.ends_with("self.") || after.starts_with(['(', '[', '=']) {
        return false;
    }
    match after.strip_prefix('.') {
        Some(attribute) => {
            attribute.starts_with(['"', '\'', '{', '%'])
                || attribute.starts_with("__dict__")
                || attribute.starts_with("__setattr__")
        }
        None => {
            !before.ends_with("import ") && !after.starts_with(" import ")
                || after.starts_with(" as ")
        }
    }
}
