//! Follows a word through one file, to see what becomes of the modules that go by it.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::context::{
    follows_dot, follows_quote, is_on_comment_line, next_code, precedes_quote,
    split_off_dotted_name,
};
use super::handles::Handle;
use super::patches::is_patcher_call;
use super::{References, Sieve};
use crate::semantic::resolver::may_start_imported_name;
use crate::semantic::store::ProjectFile;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Mention, Node, Source, StatementId, StatementKind, is_word_char};

pub(super) const WHOLE_USES: Sieve = Sieve::of_text("whole uses", |before, after| {
    may_be_whole_use(before, after) && !is_on_comment_line(before)
});

#[derive(Default)]
pub(super) struct Trail {
    /// The modules that are handed to code that may reach their globals without naming them.
    pub escaping: Vec<Handle>,
    /// The modules that are bound to a global of another name, which further files may import.
    pub renamed: Vec<(Handle, String)>,
}

impl Trail {
    pub fn is_empty(&self) -> bool {
        self.escaping.is_empty() && self.renamed.is_empty()
    }

    pub fn lets_escape(&self, module: &ProjectFile) -> bool {
        self.escaping.iter().any(|handle| handle.may_be(module))
    }
}

impl<'a> References<'a> {
    /// Starts at the `mentions` of `word`, and goes on through each alias that is made on the way.
    pub(super) fn trail(&self, source: &'a Source, word: &str, mentions: &[Mention]) -> Trail {
        // Without an import, a bare word is some other variable.
        let may_be_bare = LazyCell::new(|| word.starts_with("__") || self.may_import(source, word));
        let is_worth_following = |mention: &&Mention| {
            let before = &source.text()[..mention.offset];
            follows_dot(before) || follows_quote(before) || *may_be_bare
        };
        let (mut trail, mut aliases) = (Trail::default(), Vec::new());
        for &mention in mentions.iter().filter(is_worth_following) {
            aliases.extend(self.follow(source, mention, word, &mut trail));
        }
        let mut followed = FxHashSet::default();
        while let Some(alias) = aliases.pop() {
            let name = alias.text();
            if name != word && self.resolver.scopes.variable(alias).is_global() {
                let modules = self.handles_of(alias).into_iter();
                trail.renamed.extend(modules.map(|module| (module, name.to_owned())));
            }
            if followed.insert(name) {
                for mention in WHOLE_USES.mentions_in(source, name) {
                    aliases.extend(self.follow(source, mention, name, &mut trail));
                }
            }
        }
        trail.escaping.dedup();
        trail
    }

    fn may_import(&self, source: &'a Source, word: &str) -> bool {
        let mentions_it = |id: StatementId| {
            source.text()[source[id].span()].contains(word)
                && !source.mentions(word, id..id + 1).is_empty()
        };
        source.imports().any(mentions_it) || !self.resolver.star_imports(source).is_empty()
    }

    /// Notes the modules that escape at one mention, and returns the aliases that are bound there.
    fn follow(
        &self,
        source: &'a Source,
        mention: Mention,
        word: &str,
        trail: &mut Trail,
    ) -> Vec<Node<'a>> {
        if source[mention.statement].kind.is_import() {
            return Vec::from_iter(imported_as(source, mention, word));
        }
        let named = self.named_for_patching(source, mention, word);
        trail.escaping.extend(named.map(|module| Handle::File(module.id)));
        let Some(reference) = reference_at(source, mention) else { return Vec::new() };
        let modules = self.handles_of(reference);
        if modules.is_empty() {
            return Vec::new();
        }
        if !self.is_harmless_use(reference) {
            trail.escaping.extend(modules);
        }
        // this = sys.modules[__name__]
        let assignment = reference.user().filter(|user| user.assigned_value().is_some());
        let parts = assignment.into_iter().flat_map(Node::children);
        parts.filter(|part| part.is(Kind::Name) && part.access().writes()).collect()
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

/// The `new` of `import word as new`.
fn imported_as<'a>(source: &'a Source, mention: Mention, word: &str) -> Option<Node<'a>> {
    let (_, after) = source.around(mention, word);
    if !next_code(after).starts_with("as") {
        return None;
    }
    let ends_in_word = |label: Node| label.span().end == mention.offset + word.len();
    let mut aliases = source.parse(mention.statement)?.aliases();
    aliases.find(|alias| alias.imported_label().is_some_and(ends_in_word))?.bound_name()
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
    if is_module_name {
        let user = node.passed_to().map(|(call, _)| call).or_else(|| node.user())?;
        return user.access().reads().then_some(user);
    }
    node.access().reads().then_some(node)
}

/// Whether the text around a module's name may use the module itself, and not one attribute of it.
fn may_be_whole_use(before: &str, after: &str) -> bool {
    let is_of_self = before.strip_suffix("self.").is_some_and(|rest| !rest.ends_with(is_word_char));
    if is_of_self || after.starts_with(['(', '[', '=']) {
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
