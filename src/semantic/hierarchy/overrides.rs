//! How the project's classes format, where that is unlike their `str()` or their base.

use super::{Ancestry, Hierarchy};
use crate::semantic::library::{self, Overrides};
use crate::semantic::store::FileId;
use crate::semantic::summary::{Summary, uses_of};
use crate::semantic::{QualifiedName, Variable};
use crate::syntax::{Kind, Node, Source, StatementId, StatementKind};

const TEXT_METHODS: [&str; 3] = ["__str__", "__add__", "__radd__"];
/// Beside `setattr` and `type`, the calls that can give a class a member whose name is a value.
const MEMBER_MAKERS: [&str; 7] =
    ["__new__", "__setattr__", "new_class", "make_dataclass", "locals", "vars", "exec"];

/// A part of the project, under one value of `extend-format-packages`.
pub(super) type Key = (Part, Vec<String>);

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Part {
    Class(FileId, StatementId),
    File(FileId),
    ClassesCalled(String),
    SubclassesOf(&'static [&'static str]),
}

impl<'a> Hierarchy<'a> {
    /// What is known of the text under analysis does not hold for other threads.
    fn shared_overrides(&self, part: Option<Part>, find: impl FnOnce() -> Overrides) -> Overrides {
        match part {
            Some(part) => self.shared.overrides.get((part, self.format_packages.to_vec()), find),
            None => find(),
        }
    }

    /// For a name of the library, or whatever a listed package gives under it.
    pub(in crate::semantic) fn overrides_of_library(&self, name: &QualifiedName) -> Overrides {
        let mut overrides = library::overrides(name);
        overrides.set(
            Overrides::PACKAGE_FORMAT,
            library::is_in_format_package(name, self.format_packages),
        );
        overrides
    }

    pub(in crate::semantic) fn overrides_of(&self, class: Node<'a>) -> Overrides {
        let file = self.resolver.stored_file(class.source());
        let part = file.map(|file| Part::Class(file.id, class.statement()));
        self.overrides.get(class, || self.shared_overrides(part, || self.find_overrides(class)))
    }

    /// For all the classes of a file.
    pub(in crate::semantic) fn overrides_in(&self, source: &'a Source) -> Overrides {
        let part = self.resolver.stored_file(source).map(|file| Part::File(file.id));
        self.shared_overrides(part, || {
            let headers = source.all().filter(|&id| source[id].kind == StatementKind::Class);
            let classes = headers.filter_map(|id| source.parse(id));
            classes.map(|class| self.overrides_of(class)).collect::<Overrides>()
                | self.assigned_formats(source)
                | self.enums_made_by_calls(source)
        })
    }

    /// For a global that its module finds by `__getattr__`, as a lazy package does. It may be any
    /// class of that name.
    pub(in crate::semantic) fn overrides_of_lazy_export(&self, global: &Variable<'a>) -> Overrides {
        let scopes = &self.resolver.scopes;
        let is_lazy = !scopes.writes(&scopes.member(global.source, None, "__getattr__")).is_empty();
        if !is_lazy || !global.name.starts_with(char::is_uppercase) {
            return Overrides::empty();
        }
        self.shared_overrides(Some(Part::ClassesCalled(global.name.clone())), || {
            let mut found = Overrides::empty();
            self.index.walk(vec![global.name.clone()], |source, word| {
                for header in Summary::of(source, word).stores().filter_map(Node::parent) {
                    found.extend(header.is(Kind::Class).then(|| self.overrides_of(header)));
                }
                Vec::new()
            });
            found
        })
    }

    /// For the subclasses of `str` that the project defines or imports. A caller may pass one where
    /// `str` is asked for.
    pub(in crate::semantic) fn overrides_of_any_text(&self) -> Overrides {
        self.overrides_below(&["str", "StrEnum", "Markup"])
    }

    pub(in crate::semantic) fn overrides_of_any_integer(&self) -> Overrides {
        self.overrides_below(&["int", "IntEnum", "IntFlag"])
    }

    fn overrides_below(&self, roots: &'static [&'static str]) -> Overrides {
        self.shared_overrides(Some(Part::SubclassesOf(roots)), || {
            let descendants = self.descendants(roots.iter().map(|&root| root.to_owned()).collect());
            if descendants.is_incomplete {
                return Overrides::all();
            }
            let mut found: Overrides =
                descendants.classes.iter().map(|&class| self.overrides_of(class)).collect();
            // Safe.__radd__ = escape
            let mut added = descendants.additions.iter().flat_map(|code| code.subtree());
            if added.any(|node| {
                TEXT_METHODS.iter().any(|method| {
                    node.last_word() == Some(method) || node.as_text().as_deref() == Some(method)
                })
            }) {
                found |= Overrides::OWN_TEXT;
            }
            self.index.walk(
                ["Enum", "Markup", "markupsafe"].map(str::to_owned).into(),
                |source, _| {
                    let imported =
                        source.import_items().filter_map(|item| self.resolver.import_path(item));
                    found |= imported.map(|name| library::overrides(&name)).collect::<Overrides>()
                        & Overrides::OWN_TEXT;
                    found |= self.enums_made_by_calls(source);
                    Vec::new()
                },
            );
            found
        })
    }

    fn find_overrides(&self, class: Node<'a>) -> Overrides {
        let ancestry = self.ancestry(class);
        let bases = self.likely_bases(&ancestry);
        let has_base =
            |is_wanted: fn(&[&str]) -> bool| bases.iter().any(|base| is_wanted(base.parts()));
        let is_mixed_text = has_base(|base| base == ["builtins", "str"]);
        let is_str_enum = has_base(|base| base == ["enum", "StrEnum"]);
        let is_mixed_number = has_base(|base| matches!(base, ["builtins", "int" | "float"]));
        let is_text = is_mixed_text || is_str_enum;
        let is_number =
            is_mixed_number || has_base(|base| matches!(base, ["enum", "IntEnum" | "IntFlag"]));
        // In `class Colour(str, Base)`, a base that we cannot see is most often an enum.
        let is_enum = has_base(|base| matches!(base, ["enum", _]))
            || ((is_text || is_number) && ancestry.has_unseen_base());
        let has = |method: &str| self.has_member(class, method);
        // The `__format__` of these does not ask a subclass for its `__str__`.
        let inherits_format =
            has_base(|base| matches!(base, ["decimal" | "fractions", _])) && has("__str__");
        let has_format = has("__format__") || inherits_format || self.is_given_a_format(&ancestry);
        let prints_its_name =
            is_enum && (is_mixed_text || !is_str_enum) && !self.defines_str(&ancestry);
        let is_other_mixin = |base: &QualifiedName| {
            base.parts().first() != Some(&"enum") && !library::is_plain_base(base)
        };
        let has_other_mixin = ancestry.is_open() || bases.iter().any(is_other_mixin);
        let has_text_method = || TEXT_METHODS.into_iter().any(has);

        let mut found = Overrides::empty();
        found.set(Overrides::OWN_FORMAT, has_format);
        found.set(
            Overrides::OWN_FORMAT_OF_SCALAR,
            has_format && (is_text || is_number || ancestry.is_open()),
        );
        let may_be_error = ancestry.has_unseen_base() || bases.iter().any(may_be_exception);
        found.set(Overrides::OWN_FORMAT_OF_ERROR, has_format && may_be_error);
        found.set(Overrides::STR_ENUM, prints_its_name && is_text);
        found.set(Overrides::NUMBER_ENUM, prints_its_name && is_number);
        found.set(
            Overrides::OTHER_ENUM,
            prints_its_name && !is_text && !is_number && has_other_mixin,
        );
        found.set(
            Overrides::NO_NUMBER_SPEC,
            is_enum && is_number && (is_mixed_number || has("__str__")),
        );
        found.set(
            Overrides::OWN_TEXT,
            is_text && (prints_its_name || has_format || has_text_method()),
        );
        found.set(Overrides::OWN_INEQUALITY, self.has_own_inequality(&ancestry));
        found |= self.collection_overrides(class, &bases);
        found | bases.iter().map(|base| self.overrides_of_library(base)).collect()
    }

    /// The bases from libraries, and what the names of those that we cannot see suggest. A name only
    /// ever adds caution.
    fn likely_bases(&self, ancestry: &Ancestry<'a>) -> Vec<QualifiedName<'a>> {
        let foreign = ancestry.library_bases.iter().filter(|base| !library::is_standard_name(base));
        let foreign = foreign.filter_map(|base| base.parts().last().copied());
        let unresolved =
            ancestry.uncertain.iter().filter(|&&base| self.resolver.meanings(base).is_open);
        let words = foreign.chain(unresolved.flat_map(|&base| self.resolver.last_words(base)));
        let suggested = words.flat_map(suggested_bases).map(|name| QualifiedName::parse(name));
        ancestry.library_bases.iter().cloned().chain(suggested).collect()
    }

    /// An enum with a `__str__` of its own formats by that, in every version. `__str__ = Enum.__str__`
    /// is none, and that of a mixin may come after `str` among the bases.
    fn defines_str(&self, ancestry: &Ancestry<'a>) -> bool {
        let is_enum = |&&class: &&Node<'a>| {
            class == ancestry.classes[0]
                || self.ancestry(class).has_base(|base| matches!(base, ["enum", _]))
        };
        let mut bindings = ancestry
            .classes
            .iter()
            .filter(is_enum)
            .flat_map(|&class| self.bindings(class, "__str__"));
        bindings.any(|name| name.root().is(Kind::Def))
    }

    /// Whether a decorator or a metaclass of the project may add a `__format__`.
    fn is_given_a_format(&self, ancestry: &Ancestry<'a>) -> bool {
        self.class_makers(ancestry)
            .into_iter()
            .any(|header| header.source().has_word_in(header.statement(), "__format__"))
    }

    /// `Money.__format__ = show` or `setattr(Money, "__format__", show)`
    fn assigned_formats(&self, source: &'a Source) -> Overrides {
        let summary = Summary::of(source, "__format__");
        let strings = summary.strings().map(|word| word.string);
        let mut names = strings.filter(|string| string.as_text().as_deref() == Some("__format__"));
        let is_assigned = summary.stores().any(|target| target.is(Kind::Attribute))
            || names.any(|name| self.may_name_new_member(name));
        if is_assigned {
            Overrides::OWN_FORMAT | Overrides::OWN_FORMAT_OF_ERROR
        } else {
            Overrides::empty()
        }
    }

    /// Whether a string may be the name under which a class is given a member.
    fn may_name_new_member(&self, string: Node<'a>) -> bool {
        let source = string.source();
        if let Some((call, _)) = string.passed_to() {
            let callee = call.child(0).map(|it| self.resolver.last_words(it)).unwrap_or_default();
            return !callee.iter().any(|word| matches!(*word, "getattr" | "hasattr"));
        }
        // namespace["__format__"] = show
        if string.user().is_some_and(|user| user.access().writes()) {
            return true;
        }
        // A table of names does nothing, unless the file makes members from names.
        let calls_of = |word| uses_of(source, word).into_iter().filter_map(Node::called_by);
        let takes_any_name = |call: Node| call.child(2).is_none_or(|name| name.as_text().is_none());
        calls_of("setattr").any(takes_any_name)
            || calls_of("type").any(|call| call.child(3).is_some())
            || MEMBER_MAKERS.into_iter().any(|word| calls_of(word).next().is_some())
    }

    /// `Color = Enum("Color", "RED", type=str)`
    fn enums_made_by_calls(&self, source: &'a Source) -> Overrides {
        let mut found = Overrides::empty();
        if !source.has_word("enum") {
            return found;
        }
        for word in ["Enum", "Flag", "IntEnum", "IntFlag"] {
            for call in uses_of(source, word).into_iter().filter_map(Node::called_by) {
                if word.starts_with("Int") {
                    found |= Overrides::NUMBER_ENUM;
                }
                if call.children().filter_map(Node::as_keyword).any(|(label, _)| label == "type") {
                    found |= Overrides::STR_ENUM
                        | Overrides::NUMBER_ENUM
                        | Overrides::OTHER_ENUM
                        | Overrides::NO_NUMBER_SPEC
                        | Overrides::OWN_TEXT;
                }
            }
        }
        found
    }
}

/// The library has too many exceptions to list, so this rules out only the usual other bases.
fn may_be_exception(base: &QualifiedName) -> bool {
    !matches!(
        base.parts(),
        ["builtins", "object" | "str" | "int" | "float" | "tuple" | "list" | "dict"]
            | ["abc" | "typing" | "enum" | "datetime" | "pathlib", _]
    )
}

fn suggested_bases(word: &str) -> &'static [&'static str] {
    match word {
        "str" | "text_type" => &["builtins.str"],
        "int" => &["builtins.int"],
        "IntEnum" | "IntFlag" => &["enum.IntEnum"],
        // A backport need not print its value, as the library's does.
        "StrEnum" => &["builtins.str", "enum.Enum"],
        _ if word.ends_with("Enum") || word.ends_with("Choices") || word == "Flag" => {
            &["enum.Enum"]
        }
        _ if word.ends_with("Dict") || word.ends_with("dict") => &["builtins.dict"],
        _ => &[],
    }
}
