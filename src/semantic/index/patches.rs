//! Who gives a module's attribute another value: `net.TIMEOUT = 1`, `patch("net.TIMEOUT")` and the like.

use super::Index;
use super::search::{Relation, Rows};
use super::subjects::Subject;
use crate::semantic::summary::{InString, Summary, uses_of, walk_back};
use crate::semantic::{Answer, QualifiedName, Variable};
use crate::syntax::{Kind, Node, Source};

/// From the name of an attribute to the modules on which it is replaced.
const PATCHES: Relation =
    Relation { name: "patches", read: |index, source, word| index.read_patches(source, word) };

/// From a word that lets a call set attributes by keyword, to each of those with its module.
const KEYWORD_PATCHES: Relation = Relation {
    name: "keyword patches",
    read: |index, source, word| index.read_keyword_patches(source, word),
};
const KEYWORD_PATCHERS: [&str; 3] = ["multiple", "__dict__", "vars"];

/// From the word `modules` to the libraries that get a stand-in in `sys.modules`.
const STUBS: Relation =
    Relation { name: "stubs", read: |index, source, word| index.read_stubs(source, word) };

impl<'a> Index<'a> {
    /// Whether a global may be given a value by anything but the writes that name it in its file.
    pub fn is_rebound_elsewhere(&self, variable: &Variable<'a>) -> Answer {
        self.rebound.get(variable.key(), || {
            if self.reflection.may_be_written_unseen(variable) {
                return Answer::Unknown;
            }
            let by_name = self.is_patched_by_name(variable);
            if by_name != Answer::No || !variable.is_global() {
                return by_name;
            }
            Answer::no_if(self.escapes(self.resolver.file_of(variable.source)) == Answer::No)
        })
    }

    /// Whether some file replaces a global by name, as `patch("app.views.os")` does.
    pub fn is_patched_by_name(&self, variable: &Variable<'a>) -> Answer {
        if !variable.is_global() {
            return Answer::No;
        }
        let mut owners = Subject::covering(self.resolver.file_of(variable.source));
        // The names of the library are too common to count on an unknown object, and ours are not.
        owners.push(Subject::AnyObject);
        self.is_patched(&owners, &variable.name)
    }

    /// Whether any file patches a library name such as `os.path.exists`, or a module on the way to it.
    pub fn is_patched_elsewhere(&self, name: &QualifiedName) -> Answer {
        let top = name.parts().iter().take(1).map(|&top| Subject::Library(top.to_owned()));
        let is_stubbed = self.holds(&STUBS, "modules", &Vec::from_iter(top));
        let patches = attributes_along(name).map(|(owners, word)| self.is_patched(&owners, word));
        Answer::any(patches.chain([is_stubbed]))
    }

    /// Whether `source` itself does.
    pub(in crate::semantic) fn is_patched_in(
        &self,
        source: &'a Source,
        name: &QualifiedName<'a>,
    ) -> bool {
        self.patched_in.get((source, name.clone()), || {
            attributes_along(name).any(|(owners, attribute)| {
                let members = Subject::members(&owners, attribute);
                self.holds_in(source, &PATCHES, attribute, &owners)
                    || KEYWORD_PATCHERS
                        .iter()
                        .any(|word| self.holds_in(source, &KEYWORD_PATCHES, word, &members))
            })
        })
    }

    fn is_patched(&self, owners: &[Subject], attribute: &str) -> Answer {
        let members = Subject::members(owners, attribute);
        let by_keyword =
            KEYWORD_PATCHERS.iter().map(|word| self.holds(&KEYWORD_PATCHES, word, &members));
        Answer::any([self.holds(&PATCHES, attribute, owners)].into_iter().chain(by_keyword))
    }

    /// `patch.multiple(net, TIMEOUT=1)` or `vars(net).update(TIMEOUT=1)`
    fn read_keyword_patches(&self, source: &'a Source, word: &str) -> Rows<'a> {
        let mut subjects = Vec::new();
        let aliases = walk_back(source, word, |summary| {
            let calls = summary
                .uses_beside_keywords()
                .flat_map(Node::ancestors)
                .filter(|it| it.is(Kind::Call));
            for call in calls.filter(|call| call.children().any(|part| part.is(Kind::Keyword))) {
                let mut owners = self.namespaces_in(call);
                if self.is_patcher_call(call) {
                    owners
                        .extend(first_argument(call).into_iter().flat_map(|it| self.owners_of(it)));
                }
                for (label, _) in call.children().filter_map(Node::as_keyword) {
                    subjects.extend(Subject::members(&owners, label));
                }
            }
            summary.aliases()
        });
        Rows { subjects, aliases }
    }

    /// `sys.modules["time"] = stub` or `patch.dict("sys.modules", {"time": stub})`
    fn read_stubs(&self, source: &'a Source, word: &str) -> Rows<'a> {
        if !source.has_word("sys") {
            return Rows::default();
        }
        let summary = Summary::of(source, word);
        let tables = summary.uses().chain(summary.strings().map(|it| it.string));
        let mut names = Vec::new();
        for user in tables.filter_map(Node::user) {
            if user.access().writes() {
                names.extend(user.indices().filter_map(Node::as_text));
            } else if self.is_patcher_call(user) {
                let keys =
                    user.subtree().filter_map(Node::as_entry).filter_map(|(key, _)| key.as_text());
                let labels =
                    user.children().filter_map(Node::as_keyword).map(|(label, _)| label.to_owned());
                names.extend(keys.chain(labels));
            }
        }
        Vec::from_iter(names.into_iter().map(Subject::Library)).into()
    }

    fn read_patches(&self, source: &'a Source, attribute: &str) -> Rows<'a> {
        let summary = Summary::of(source, attribute);
        let mut owners = Vec::new();
        // net.TIMEOUT = 1
        for target in summary.stores().filter(|target| target.access().writes()) {
            owners.extend(target.object().into_iter().flat_map(|object| self.owners_of(object)));
        }
        let mut has_bare_name = false;
        for word in summary.strings().filter(|word| word.ends_literal() && !word.is_in_docstring())
        {
            if self.is_only_looked_up(word.string) {
                continue;
            }
            if word.is_whole_literal() {
                has_bare_name = true;
                owners.extend(self.owners_beside(&word));
            } else {
                owners.extend(self.owners_before(&word));
            }
        }
        if has_bare_name {
            owners.extend(self.libraries_patched_by_variable(source));
        }
        owners.into()
    }

    /// `patch("net.TIMEOUT")`
    fn owners_before(&self, word: &InString<'a>) -> Vec<Subject> {
        // `import_module("os.path")` names a module, and is far more common than a patch of it.
        let is_patched =
            || word.string.passed_to().is_some_and(|(call, _)| self.is_patcher_call(call));
        if word.string.as_text().as_deref() == Some("os.path") && !is_patched() {
            return Vec::new();
        }
        self.qualifiers_of(word)
    }

    /// `setattr(net, "TIMEOUT", 1)` or `net.__dict__["TIMEOUT"] = 1`
    fn owners_beside(&self, word: &InString<'a>) -> Vec<Subject> {
        let takes_keys = |outer: &Node| matches!(outer.kind(), Kind::Call | Kind::Subscript);
        let Some(user) = word.string.ancestors().find(takes_keys) else { return Vec::new() };
        if user.is(Kind::Subscript) && !user.access().writes() {
            return Vec::new();
        }
        // patch(PREFIX + "TIMEOUT") or patch(".".join([module, "TIMEOUT"]))
        let is_part_of_target = |call: Node<'a>| {
            first_argument(call)
                .is_some_and(|first| first != word.string && first.holds(word.string))
        };
        if word.string.ancestors().any(|call| is_part_of_target(call) && self.is_patcher_call(call))
        {
            return vec![Subject::AnyProjectModule];
        }
        if word.is_joined() {
            return Vec::from_iter(self.is_patcher_call(user).then_some(Subject::AnyProjectModule));
        }
        let mut owners = self.namespaces_in(user);
        // A first argument in quotes is data, or the very key.
        if let Some(first) = first_argument(user).filter(|first| !first.is(Kind::String)) {
            let is_patcher = self.is_patcher_call(user);
            owners.extend(if is_patcher { self.owners_of(first) } else { self.modules_of(first) });
        }
        owners
    }

    /// The modules whose `__dict__` a call or a subscript has as its receiver or its first argument.
    fn namespaces_in(&self, user: Node<'a>) -> Vec<Subject> {
        let receiver = user.as_call().map_or(user, |(function, _)| function).object();
        let namespaces = receiver.into_iter().chain(first_argument(user));
        namespaces.flat_map(|namespace| self.modules_behind(namespace.bare())).collect()
    }

    fn modules_behind(&self, namespace: Node<'a>) -> Vec<Subject> {
        if let Some((function, arguments)) = namespace.as_call() {
            return match (self.builtin(function), &arguments[..]) {
                (Some("vars"), &[module]) => self.modules_of(module),
                // `globals()["len"] = ...` hides a builtin.
                (Some("globals"), []) => vec![Subject::Library("builtins".to_owned())],
                _ => Vec::new(),
            };
        }
        match namespace.as_attribute() {
            Some((module, "__dict__")) => self.modules_of(module),
            Some((_, "__globals__")) => vec![Subject::AnyProjectModule],
            _ if namespace.text() == "__builtins__" => self.modules_of(namespace),
            _ => Vec::new(),
        }
    }

    /// `setattr(os, name, stand_in)`, where any word in quotes may be the name. For a module of the
    /// project that is an escape, whatever the name.
    fn libraries_patched_by_variable(&self, source: &'a Source) -> Vec<Subject> {
        let mut libraries = Vec::new();
        for callee in ["setattr", "patch"].into_iter().flat_map(|word| uses_of(source, word)) {
            let Some(call) = callee.with_attributes().called_by() else { continue };
            // patch(f"os.{name}")
            if let Some(module) = first_argument(call).and_then(module_before_gap) {
                libraries.extend(self.modules_spelt(source, module));
            }
            if let (Some(owner), Some(name)) = (call.child(1), call.child(2))
                && !owner.bare().is(Kind::String)
                && name.as_text().is_none()
            {
                libraries.extend(self.modules_of(owner));
            }
        }
        libraries.retain(|module| matches!(module, Subject::Library(_)));
        libraries
    }

    /// `getattr(net, "TIMEOUT")`
    pub(super) fn is_only_looked_up(&self, string: Node<'a>) -> bool {
        let call = string.passed_to().and_then(|(call, _)| call.as_call());
        matches!(
            call.and_then(|(function, _)| self.builtin(function)),
            Some("getattr" | "hasattr" | "print")
        )
    }

    pub(super) fn builtin(&self, node: Node<'a>) -> Option<&'a str> {
        self.resolver.imported_names(node).only()?.as_library()?.as_builtin()
    }
}

fn first_argument(call: Node) -> Option<Node> {
    let (_, arguments) = call.as_call()?;
    Some(arguments.first()?.argument_value().bare())
}

/// The `a.b` of `f"a.b.{name}"`, `"a.b." + name` or `"a.b.%s" % name`.
pub(super) fn module_before_gap(target: Node<'_>) -> Option<&str> {
    let start = target.as_binary().map_or(target, |(left, ..)| left).as_literal()?.body;
    start.split(['{', '%']).next()?.strip_suffix('.')
}

/// Each word of a library name but the first, with the rows that may mean what stands before it.
fn attributes_along<'n>(name: &'n QualifiedName) -> impl Iterator<Item = (Vec<Subject>, &'n str)> {
    name.parts().windows(2).map(|pair| {
        let owners = match pair[0] {
            // `Path(...)` makes an object of one of its subclasses.
            "Path" => &["Path", "PosixPath", "WindowsPath"],
            "path" => &["path", "posixpath", "ntpath"],
            _ => &pair[..1],
        };
        let libraries = owners.iter().map(|&owner| Subject::Library(owner.to_owned()));
        (libraries.chain([Subject::AnyModule]).collect(), pair[1])
    })
}
