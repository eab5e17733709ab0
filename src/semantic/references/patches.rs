//! Who gives a module's attribute another value: `net.TIMEOUT = 1`, `patch("net.TIMEOUT")` and the like.

use super::context::{ends_line, follows_dot, next_code, precedes_equals, precedes_quote};
use super::modules::Module;
use super::{Owner, Question, References, Search, Sieve, either, yes_if};
use crate::semantic::summary::uses_of;
use crate::semantic::symbol::Symbol;
use crate::semantic::{Answer, QualifiedName, Variable};
use crate::syntax::{Kind, Mention, Node, Source};

const PATCHES: Sieve = Sieve { name: "patches", by_text: may_patch, by_outline: may_patch_here };
/// Reading a longer statement for each of its keywords would be quadratic.
const LONGEST_READ_STATEMENT: usize = 10_000;

impl<'a> References<'a> {
    /// Whether a global may be given a value by anything but the writes that name it in its file.
    pub fn is_rebound_elsewhere(&self, variable: &Variable<'a>) -> Answer {
        self.rebound.get(variable.key(), || self.find_rebinding(variable))
    }

    fn find_rebinding(&self, variable: &Variable<'a>) -> Answer {
        if self.reflection.may_be_written_unseen(variable) {
            return Answer::Unknown;
        }
        if !variable.is_global() {
            return Answer::No;
        }
        match self.is_patched_by_name(variable) {
            Answer::No => {
                Answer::no_if(self.escapes(self.resolver.file_of(variable.source)) == Answer::No)
            }
            answer => answer,
        }
    }

    /// Whether some file replaces a global by name, as `patch("app.views.os")` does.
    pub fn is_patched_by_name(&self, variable: &Variable<'a>) -> Answer {
        if !variable.is_global() {
            return Answer::No;
        }
        let file = self.resolver.file_of(variable.source);
        self.is_patched_anywhere(&Owner::Project(file), &variable.name)
    }

    /// Whether any file patches a library name such as `os.path.exists`, or a module on the way to it.
    pub fn is_patched_elsewhere(&self, name: &QualifiedName<'a>) -> Answer {
        let parts = name.parts();
        let answers = (1..parts.len()).map(|length| {
            let owner = Owner::Library(QualifiedName::new(&parts[..length]));
            self.is_patched_anywhere(&owner, parts[length])
        });
        answers.fold(Answer::No, either)
    }

    /// Whether `source` itself patches a library name, or a module on the way to it.
    pub(in crate::semantic) fn is_patched_in(
        &self,
        source: &'a Source,
        name: &QualifiedName<'a>,
    ) -> bool {
        self.patched_here.get((source, name.clone()), || {
            let Some((attribute, owner @ [_, ..])) = name.parts().split_last() else {
                return false;
            };
            let owner = QualifiedName::new(owner);
            if self.is_patched_in(source, &owner) {
                return true;
            }
            let mentions = PATCHES.mentions_in(source, attribute);
            self.patches(source, &mentions, &Owner::Library(owner), attribute)
        })
    }

    fn is_patched_anywhere(&self, module: &Module<'a>, attribute: &str) -> Answer {
        let ask = |source, mentions: &[Mention]| {
            yes_if(self.patches(source, mentions, module, attribute))
        };
        let question = Question::Patches(module.key(), attribute.to_owned());
        self.ask_all(question, Search::new(&PATCHES, attribute), &ask)
    }

    fn patches(
        &self,
        source: &'a Source,
        mentions: &[Mention],
        module: &Module<'a>,
        attribute: &str,
    ) -> bool {
        mentions.iter().any(|&mention| {
            let (before, after) = source.around(mention, attribute);
            if precedes_quote(after) {
                self.is_patch_string(source, mention, attribute, module)
            } else if follows_dot(before) {
                self.is_attribute_write(source, mention, module)
            } else {
                self.is_patch_keyword(source, mention, module)
            }
        })
    }

    /// `net.TIMEOUT = 1`
    fn is_attribute_write(
        &self,
        source: &'a Source,
        mention: Mention,
        module: &Module<'a>,
    ) -> bool {
        let Some(target) = source.expression_at(mention) else { return false };
        target.access().writes()
            && target.object().is_some_and(|object| self.may_be_patched_object(object, module))
    }

    /// Writing an attribute of that very name to an unknown object may write the project's global.
    /// The names of the library are too common for that.
    fn may_be_patched_object(&self, object: Node<'a>, module: &Module<'a>) -> bool {
        self.may_refer_to(object, module)
            || (matches!(module, Owner::Project(_)) && self.may_be_any_module(object))
    }

    /// `patch.multiple(net, TIMEOUT=1)` or `vars(net).update(TIMEOUT=1)`
    fn is_patch_keyword(&self, source: &'a Source, mention: Mention, module: &Module<'a>) -> bool {
        let keyword = source.node_at(mention, Kind::Label).and_then(Node::parent);
        let call = keyword.and_then(Node::parent);
        call.is_some_and(|call| self.involves(call, module) && may_set_keywords(call.root().text()))
    }

    /// `patch("net.TIMEOUT")`, `setattr(net, "TIMEOUT", 1)` or `net.__dict__["TIMEOUT"] = 1`
    fn is_patch_string(
        &self,
        source: &'a Source,
        mention: Mention,
        attribute: &str,
        module: &Module<'a>,
    ) -> bool {
        let before = &source.text()[..mention.offset];
        let Some(string) = source.string_at(mention) else { return false };
        if string.root().is_string_statement() || self.is_only_looked_up(string) {
            return false;
        }
        let Some(owner) = before.strip_suffix('.') else {
            let is_bare_name = string.as_text().as_deref() == Some(attribute);
            return self.is_key_beside(string, attribute, module)
                || (is_bare_name && self.patches_by_variable(source, module));
        };
        // `import_module("os.path")` names a module, and is far more common than a patch of it.
        let is_patched = string.passed_to().is_some_and(|(call, _)| is_patcher_call(call));
        if string.as_text().as_deref() == Some("os.path") && !is_patched {
            return false;
        }
        let start = owner.rfind(['"', '\'']).map_or(0, |quote| quote + 1);
        self.may_spell(source, &owner[start..], module)
    }

    /// Whether a string that is just the attribute's name stands in a call or target about `module`.
    fn is_key_beside(&self, string: Node<'a>, attribute: &str, module: &Module<'a>) -> bool {
        let user =
            string.ancestors().find(|outer| matches!(outer.kind(), Kind::Call | Kind::Subscript));
        let Some(user) = user.filter(|user| user.children().nth(1).is_some()) else { return false };
        if user.is(Kind::Subscript) && !user.access().writes() {
            return false;
        }
        // `globals()["len"] = ...` hides a builtin.
        let hides_builtin = matches!(module, Owner::Library(name) if name.parts() == ["builtins"])
            && user.subtree().any(|node| node.is(Kind::Name) && node.text() == "globals");
        // `patch(PREFIX + "TIMEOUT")`, or a target in two pieces.
        let is_piece = string.string_tokens().len() > 1
            || string.user().is_some_and(|user| user.is(Kind::Binary));
        if is_piece {
            return matches!(module, Owner::Project(_)) && is_patcher_call(user);
        }
        let sets_on_unknown = is_patcher_call(user)
            && user
                .as_call()
                .is_some_and(|(_, arguments)| self.may_be_patched_object(arguments[0], module));
        let is_of_function = matches!(module, Owner::Project(_))
            && matches!(user.object().and_then(Node::as_attribute), Some((_, "__globals__")));
        string.as_text().as_deref() == Some(attribute)
            && (hides_builtin || sets_on_unknown || is_of_function || self.involves(user, module))
    }

    /// `setattr(os, name, stand_in)`, where any word in quotes may be the name.
    fn patches_by_variable(&self, source: &'a Source, module: &Module<'a>) -> bool {
        // For a module of the project this is an escape, whatever the name.
        if matches!(module, Owner::Project(_)) {
            return false;
        }
        let callees = ["setattr", "object"].into_iter().flat_map(|word| uses_of(source, word));
        let calls = callees.filter_map(Node::called_by).filter(|&call| is_patcher_call(call));
        calls.filter_map(Node::as_call).any(|(_, arguments)| match arguments[..] {
            [owner, name, ..] => {
                !owner.is(Kind::String)
                    && name.as_text().is_none()
                    && self.may_refer_to(owner, module)
            }
            _ => false,
        })
    }

    /// `getattr(net, "TIMEOUT")`
    fn is_only_looked_up(&self, string: Node<'a>) -> bool {
        let function = string.passed_to().and_then(|(call, _)| call.as_call());
        let Some((function, _)) = function else { return false };
        let meanings = self.resolver.meanings(function);
        let builtin =
            meanings.only().and_then(Symbol::as_library).and_then(QualifiedName::as_builtin);
        matches!(builtin, Some("getattr" | "hasattr" | "print"))
    }

    /// Whether a call or a subscript has `module`, or its namespace, as its receiver or first argument.
    fn involves(&self, user: Node<'a>, module: &Module<'a>) -> bool {
        let (receiver, first) = match user.as_call() {
            Some((function, arguments)) => (function.object(), arguments.first().copied()),
            None => (user.object(), None),
        };
        let is_namespace = |node: Node<'a>| match (node.as_attribute(), node.as_call()) {
            (Some((owner, "__dict__")), _) => self.may_refer_to(owner, module),
            (_, Some((_, arguments))) => {
                matches!(arguments[..], [owner] if self.may_refer_to(owner, module))
            }
            _ => node.text() == "__builtins__" && self.may_refer_to(node, module),
        };
        let is_module = |node: Node<'a>| {
            let node = node.argument_value();
            // A plain word in quotes is data, unless a patcher gets it with keywords.
            let is_data =
                node.is(Kind::String) && !user.children().any(|part| part.is(Kind::Keyword));
            is_namespace(node) || (!is_data && self.may_refer_to(node, module))
        };
        receiver.is_some_and(is_namespace) || first.is_some_and(is_module)
    }
}

/// Whether a call is spelt as `setattr`, `mock.patch` and their like are.
pub(super) fn is_patcher_call(call: Node) -> bool {
    let Some((function, _)) = call.as_call() else { return false };
    let mut words = function.text().split('.').rev().take(2);
    words.any(|word| matches!(word, "patch" | "setattr" | "delattr"))
}

fn may_patch(before: &str, after: &str) -> bool {
    if precedes_quote(after) {
        return before.ends_with(['.', '"', '\'']);
    }
    if !follows_dot(before) {
        return precedes_equals(after);
    }
    // A target is not called, indexed or followed by a dot.
    ends_line(after) || !next_code(after).starts_with(['(', '[', '.'])
}

fn may_patch_here(source: &Source, mention: Mention, attribute: &str) -> bool {
    let (before, after) = source.around(mention, attribute);
    if precedes_quote(after) {
        return true;
    }
    if follows_dot(before) {
        return source.may_bind(mention);
    }
    // Most keywords are of other calls, and need no parse.
    let statement = &source.text()[source[mention.statement].span()];
    statement.len() > LONGEST_READ_STATEMENT || may_set_keywords(statement)
}

fn may_set_keywords(statement: &str) -> bool {
    statement.contains("multiple") || statement.contains("update")
}
