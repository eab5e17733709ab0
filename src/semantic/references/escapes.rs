//! Whether a module is handed to code that may read or write its globals without naming them.
//!
//! ```python
//! for key, value in overrides.items():
//!     setattr(settings, key, value)
//! ```

use std::cell::LazyCell;
use std::sync::Arc;

use super::context::{follows_quote, next_code, precedes_quote, split_off_dotted_name};
use super::handles::{Find, Finds, Handle};
use super::patches::is_patcher_call;
use super::{References, Search, Sieve, either, yes_if};
use crate::semantic::Answer;
use crate::semantic::project::ProjectFile;
use crate::semantic::resolver::{aliases_made_at, may_start_imported_name};
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Mention, Node, Source, StatementId, StatementKind};

pub(super) const WHOLE_USES: Sieve = Sieve::of_text("whole uses", may_be_whole_use);

impl<'a> References<'a> {
    pub(super) fn escapes(&self, file: &'a ProjectFile) -> Answer {
        self.escaped.get(file, || {
            let by_name = self.names_of(file).into_iter().map(|word| self.escapes_as(word, file));
            by_name.fold(yes_if(self.hands_itself_out(file)), either)
        })
    }

    fn escapes_as(&self, word: &'a str, file: &'a ProjectFile) -> Answer {
        if self.lets_escape(self.resolver.source, word, file) {
            return Answer::Yes;
        }
        let (escapes, own) = (self.escapes_by_word(word), self.own_file().id());
        if escapes.about(file).any(|escape| escape.witness != own) {
            return Answer::Yes;
        }
        Answer::no_if(escapes.unknown.iter().all(|&witness| witness == own))
    }

    fn escapes_by_word(&self, word: &'a str) -> Arc<Finds<()>> {
        let project = self.resolver.project();
        project.references.escapes.get(word.to_owned(), || {
            let mut finds = Finds { found: Vec::new(), unknown: Vec::new() };
            for nominee in Search::new(&WHOLE_USES, word).nominees(project).iter() {
                let witness = project.listed(nominee.file).id();
                let Some((source, mentions)) = self.open(nominee) else {
                    finds.unknown.push(witness);
                    continue;
                };
                let escaping = self.escaping_from(source, word, mentions).into_iter();
                finds.found.extend(escaping.map(|module| Find { witness, module, detail: () }));
            }
            Arc::new(finds)
        })
    }

    /// `sys.modules[__name__]`
    fn hands_itself_out(&self, file: &'a ProjectFile) -> bool {
        let does = |source: &'a Source| {
            let imports_main =
                |id: StatementId| source.text()[source[id].span()].contains("import __main__");
            let importers = ["modules", "import_module", "__import__"];
            (importers.iter().any(|word| source.has_word(word))
                || source.imports().any(imports_main))
                && ["__name__", "__main__"].iter().any(|word| self.lets_escape(source, word, file))
        };
        if file == self.own_file() {
            return does(self.resolver.source);
        }
        let shared = &self.resolver.project().references.hands_itself_out;
        shared.get(file.id(), || self.resolver.open(file).is_some_and(does))
    }

    fn lets_escape(&self, source: &'a Source, word: &'a str, file: &'a ProjectFile) -> bool {
        let mentions = WHOLE_USES.mentions_in(source, word);
        self.escaping_from(source, word, &mentions).iter().any(|module| module.may_be(file))
    }

    /// The modules that a file lets escape at the `mentions` of `word`, or under an alias made there.
    fn escaping_from(
        &self,
        source: &'a Source,
        word: &'a str,
        mentions: &[Mention],
    ) -> Vec<Handle> {
        let mut trail = Trail { escaping: Vec::new(), aliases: Vec::new() };
        // Without an import, a bare word is some other variable.
        let may_be_bare = LazyCell::new(|| {
            let imports_it = |id: StatementId| {
                source.text()[source[id].span()].contains(word)
                    && !source.mentions(word, id..id + 1).is_empty()
            };
            word.starts_with("__")
                || source.imports().any(imports_it)
                || !self.resolver.star_imports(source).is_empty()
        });
        for &mention in mentions {
            let is_bare = !source.text()[..mention.offset].ends_with(['.', '"', '\'']);
            if !is_bare || *may_be_bare {
                self.follow(source, mention, word, &mut trail);
            }
        }
        let mut next = 0;
        while let Some(&alias) = trail.aliases.get(next) {
            next += 1;
            for mention in WHOLE_USES.mentions_in(source, alias) {
                self.follow(source, mention, alias, &mut trail);
            }
        }
        trail.escaping
    }

    /// Notes what becomes of a module at one mention of its name.
    fn follow(&self, source: &'a Source, mention: Mention, word: &str, trail: &mut Trail<'a>) {
        if source[mention.statement].kind.is_import() {
            return trail.add_aliases(aliases_made_at(source, mention, word));
        }
        if let Some(module) = self.named_for_patching(source, mention, word) {
            trail.add_escaping([Handle::File(module.id())]);
        }
        let Some(reference) = reference_at(source, mention) else { return };
        let modules = self.handles_of(reference);
        if modules.is_empty() {
            return;
        }
        if !self.is_harmless_use(reference) {
            return trail.add_escaping(modules);
        }
        // this = sys.modules[__name__]
        if let Some(assignment) = reference.user().filter(|user| user.is(Kind::Assign)) {
            let targets = assignment.children().filter(|part| part.access().writes());
            trail.add_aliases(targets.map(Node::text));
        }
    }

    /// `patch.multiple("app.net", **values)`, `patch("app.net." + name)` or `configure("app.net")`
    fn named_for_patching(
        &self,
        source: &'a Source,
        mention: Mention,
        word: &str,
    ) -> Option<&'a ProjectFile> {
        let (up_to_here, after) = source.text().split_at(mention.offset + word.len());
        let (before, dotted) = split_off_dotted_name(up_to_here);
        // After a dot, the attribute is still to come.
        let is_unfinished = after.starts_with('.');
        if !follows_quote(before) || !(is_unfinished || precedes_quote(after)) {
            return None;
        }
        let Symbol::Module(module) = self.resolver.module_named(source, dotted)? else {
            return None;
        };
        let string =
            source.string_at(mention).filter(|string| !string.root().is_string_statement())?;
        if is_unfinished {
            return Some(module);
        }
        let (call, _) = string.passed_to()?;
        let is_of_project = |(function, _): (Node<'a>, _)| {
            matches!(self.resolver.meanings(function).only(), Some(Symbol::Variable(_)))
        };
        (is_patcher_call(call) || call.as_call().is_some_and(is_of_project)).then_some(module)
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

/// What has been found by following one word through a file.
struct Trail<'a> {
    escaping: Vec<Handle>,
    aliases: Vec<&'a str>,
}

impl<'a> Trail<'a> {
    fn add_escaping(&mut self, modules: impl IntoIterator<Item = Handle>) {
        add_new(&mut self.escaping, modules);
    }

    fn add_aliases(&mut self, aliases: impl IntoIterator<Item = &'a str>) {
        add_new(&mut self.aliases, aliases);
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// The expression that a mention is, or gives the name to, if that may be a module.
fn reference_at(source: &Source, mention: Mention) -> Option<Node<'_>> {
    // Most names in quotes are data, and their statements need no parse.
    let (before, _) = split_off_dotted_name(&source.text()[..mention.offset]);
    if follows_quote(before) && !may_start_imported_name(before) {
        return None;
    }
    let node = source.expression_at(mention).or_else(|| source.string_at(mention))?;
    let is_module_name = node.is(Kind::String) || node.text() == "__name__";
    let reference = if is_module_name { node.user()? } else { node };
    reference.access().reads().then_some(reference)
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
            let is_only_imported = before.ends_with("import ") || after.starts_with(" import ");
            !is_only_imported || next_code(after).starts_with("as")
        }
    }
}
