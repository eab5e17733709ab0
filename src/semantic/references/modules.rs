//! The places that refer to a module, and whether the module escapes there.

use super::{Nomination, Owner, Question, References, next_code, precedes_quote, yes_if};
use crate::semantic::project::ProjectFile;
use crate::semantic::symbol::Symbol;
use crate::semantic::{Answer, QualifiedName};
use crate::syntax::{Kind, Node, Source};

pub(super) type Module<'a> = Owner<&'a ProjectFile, QualifiedName<'a>>;

impl<'a> Module<'a> {
    pub(super) fn key(&self) -> Owner<crate::semantic::project::FileId, String> {
        match self {
            Self::Project(file) => Owner::Project(file.id()),
            Self::Library(name) => Owner::Library(name.to_string()),
        }
    }

    pub(super) fn short_name(&self) -> &'a str {
        match self {
            Self::Project(file) => file.short_name(),
            Self::Library(name) => name.parts().last().copied().unwrap_or_default(),
        }
    }
}

impl<'a> References<'a> {
    /// Whether an expression may be `module`, or a string that names it.
    pub(super) fn may_refer_to(&self, node: Node<'a>, module: &Module<'a>) -> bool {
        let node = node.bare();
        if let Some(literal) = node.as_literal() {
            return self.may_spell(node.source(), literal.body, module);
        }
        if node.is(Kind::Name) {
            match (node.text(), module) {
                ("__name__", Owner::Project(file)) => {
                    return self.resolver.file_of(node.source()) == *file;
                }
                ("__builtins__", Owner::Library(name)) => return name.parts() == ["builtins"],
                _ => {}
            }
        }
        let meanings = self.resolver.meanings(node);
        meanings.symbols.iter().any(|symbol| self.may_be(symbol, node.source(), module))
    }

    fn may_be(&self, symbol: &Symbol<'a>, source: &'a Source, module: &Module<'a>) -> bool {
        match (symbol, module) {
            (Symbol::SomeModule, _) => true,
            (Symbol::Library(name), Owner::Library(wanted)) => name == wanted,
            (Symbol::Library(name), Owner::Project(file)) if name.parts() == ["__main__"] => {
                self.resolver.file_of(source) == *file
            }
            (_, Owner::Project(file)) => self.resolver.may_be_module(symbol, file),
            (_, Owner::Library(_)) => false,
        }
    }

    /// Whether the text of a string, as in `patch("app.net")`, may name `module`.
    pub(super) fn may_spell(
        &self,
        source: &'a Source,
        dotted: &'a str,
        module: &Module<'a>,
    ) -> bool {
        // The rest of the name is worked out at run time: `f"{__name__}"` or `PREFIX + ""`.
        if dotted.is_empty() || dotted.ends_with(['}', ')']) || dotted.ends_with("%s") {
            return matches!(module, Owner::Project(_));
        }
        let name = QualifiedName::parse(dotted);
        match module {
            Owner::Project(file) if dotted == "__main__" => self.resolver.file_of(source) == *file,
            // `app.views.net` may be the `net` that `app.views` imports.
            _ => name.parts().last() == Some(&module.short_name()),
        }
    }

    /// The expressions of a file that may be `module`, apart from those that only take an attribute of it.
    pub(super) fn bare_references(&self, source: &'a Source, module: &Module<'a>) -> Vec<Node<'a>> {
        let mut words = vec![module.short_name()];
        if matches!(module, Owner::Project(file) if self.resolver.file_of(source) == *file) {
            words.extend(["__name__", "__main__"]);
        }
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(&word) = words.get(next) {
            next += 1;
            for (mention, spelling) in self.resolver.mentions_through_aliases(source, word) {
                let after = &source.text()[mention.offset + spelling.len()..];
                if source[mention.statement].kind.is_import() || takes_plain_attribute(after) {
                    continue;
                }
                let node = source.expression_at(mention).or_else(|| source.string_at(mention));
                let Some(node) = node.filter(|node| node.access().reads()) else { continue };
                let Some(reference) = self.reference_at(node, module) else { continue };
                // this = sys.modules[__name__]
                let alias =
                    reference.user().and_then(Node::as_assignment).map(|(target, _)| target);
                if let Some(alias) =
                    alias.filter(|alias| alias.is(Kind::Name) && !words.contains(&alias.text()))
                {
                    words.push(alias.text());
                }
                found.push(reference);
            }
        }
        found
    }

    /// The reference that a nominated name or string is, or is the argument of.
    fn reference_at(&self, node: Node<'a>, module: &Module<'a>) -> Option<Node<'a>> {
        let is_module_name = node.is(Kind::String) || node.text() == "__name__";
        let reference = if is_module_name { node.user()? } else { node };
        let meanings = self.resolver.meanings(reference);
        let is_it = |symbol: &Symbol<'a>| {
            *symbol != Symbol::SomeModule && self.may_be(symbol, node.source(), module)
        };
        meanings.symbols.iter().any(is_it).then_some(reference)
    }

    /// Whether some file hands a module to code that may read or write any of its globals.
    pub(super) fn escapes(&self, file: &'a ProjectFile) -> Answer {
        let is_promising = |before: &str, after: &str| {
            let is_plain_import = before.ends_with("import ") && after.starts_with(['\n', '\r']);
            let is_imported_from = next_code(after).starts_with("import ");
            precedes_quote(after) || !(takes_plain_attribute(after) || is_plain_import || is_imported_from)
                // The attribute may be an alias: `import net.client as net`.
                || before.ends_with(" as ")
        };
        let nomination = Nomination { words: &[file.short_name()], is_promising: &is_promising };
        let ask = |source| yes_if(self.lets_escape(source, file));
        let by_itself =
            self.resolver.open(file).is_some_and(|source| self.lets_escape(source, file));
        if by_itself {
            return Answer::Yes;
        }
        self.ask_all(Question::LetsEscape(file.id()), &nomination, &ask)
    }

    pub(super) fn lets_escape(&self, source: &'a Source, file: &'a ProjectFile) -> bool {
        let references = self.bare_references(source, &Owner::Project(file));
        references.into_iter().any(|reference| !self.is_harmless_use(reference))
    }

    /// Whether a use of a module lets nobody reach a global without spelling its name.
    fn is_harmless_use(&self, module: Node<'a>) -> bool {
        if let Some((call, position)) = module.passed_to() {
            return self.is_harmless_call(call, position);
        }
        let Some(user) = module.user() else { return true };
        match user.kind() {
            Kind::Attribute => {
                !matches!(user.as_attribute(), Some((_, "__dict__" | "__setattr__")))
            }
            // An alias is followed in its turn.
            Kind::Assign => user.children().all(|part| part.holds(module) || part.is(Kind::Name)),
            Kind::Comparison | Kind::Not | Kind::String => true,
            Kind::Statement => {
                module.source()[module.statement()].kind != crate::syntax::StatementKind::Return
            }
            _ => false,
        }
    }

    fn is_harmless_call(&self, call: Node<'a>, position: usize) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        // `setattr(net, "TIMEOUT", 2)` is found by the name in it.
        if arguments.get(position + 1).is_some_and(|next| next.as_text().is_some()) {
            return true;
        }
        let meanings = self.resolver.meanings(function);
        let Some(Symbol::Library(name)) = meanings.only() else { return false };
        matches!(
            name.parts(),
            [
                "builtins",
                "print" | "repr" | "str" | "id" | "type" | "isinstance" | "hasattr" | "help"
            ] | ["builtins", "getattr" | "dir"]
                | ["importlib", "reload"]
                | ["importlib", "resources", _]
                | ["inspect", _]
                | ["doctest", _]
        )
    }
}

fn takes_plain_attribute(after: &str) -> bool {
    after.strip_prefix('.').is_some_and(|attribute| !attribute.starts_with("__"))
}
