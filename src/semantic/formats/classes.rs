//! What is odd about one class of the project.

use std::cell::LazyCell;

use super::library::of_library_base;
use super::{Formats, OddTypes, Sighted};
use crate::semantic::classes::Ancestry;
use crate::semantic::library::is_plain_base;
use crate::semantic::summary::uses_of;
use crate::syntax::{Kind, Mention, Node, Source};

impl<'a> Formats<'a> {
    pub(super) fn of_class(&self, class: Node<'a>) -> OddTypes {
        let find = || self.find_of_class(class);
        let Some(file) = self.resolver.as_in_snapshot(class.source()) else { return find() };
        self.shared.get(Sighted::Class(file.id, class.statement()), find)
    }

    fn find_of_class(&self, class: Node<'a>) -> OddTypes {
        let classes = &self.types.classes;
        let ancestry = self.possible_ancestry(class);
        let has = |method: &'static str| {
            let binds_it = |&class: &Node<'a>| {
                classes.defines_method(class.source(), method) && classes.binds(class, method)
            };
            ancestry.classes.iter().any(binds_it)
        };
        let is_text =
            ancestry.has_base(|base| matches!(base, ["builtins", "str"] | ["enum", "StrEnum"]));
        let is_mixed_number =
            ancestry.has_base(|base| matches!(base, ["builtins", "int" | "float"]));
        let is_number = is_mixed_number
            || ancestry.has_base(|base| matches!(base, ["enum", "IntEnum" | "IntFlag"]));
        let is_enum = ancestry.has_base(|base| matches!(base, ["enum", _]));
        let has_format = has("__format__") || self.is_given_a_format(&ancestry);
        let prints_its_name = is_enum && !self.enum_formats_by_its_str(&ancestry);
        let has_other_mixin = || {
            let mut bases = ancestry.library_bases.iter();
            ancestry.is_open
                || bases.any(|base| base.parts().first() != Some(&"enum") && !is_plain_base(base))
        };
        let has_odd_text_method = || ["__str__", "__add__", "__radd__"].into_iter().any(has);

        let mut odd = OddTypes::empty();
        odd.set(OddTypes::OWN_FORMAT, has_format);
        odd.set(
            OddTypes::OWN_FORMAT_OF_SCALAR,
            has_format && (is_text || is_number || ancestry.is_open),
        );
        odd.set(OddTypes::STR_ENUM, prints_its_name && is_text);
        odd.set(OddTypes::NUMBER_ENUM, prints_its_name && is_number);
        odd.set(
            OddTypes::OTHER_ENUM,
            prints_its_name && !is_text && !is_number && has_other_mixin(),
        );
        odd.set(
            OddTypes::TEXTUAL_NUMBER,
            is_enum && is_number && (is_mixed_number || has("__str__")),
        );
        odd.set(
            OddTypes::ODD_TEXT,
            is_text && (prints_its_name || has_format || has_odd_text_method()),
        );
        ancestry.library_bases.iter().fold(odd, |odd, base| odd | of_library_base(base))
    }

    /// An enum with a `__str__` of its own formats by that, in every version. `__str__ = Enum.__str__` is none.
    fn enum_formats_by_its_str(&self, ancestry: &Ancestry<'a>) -> bool {
        let scopes = &self.types.scopes;
        let defines_str = |class: &Node<'a>| {
            let method = scopes.member(class.source(), Some(class.statement()), "__str__");
            scopes.writes(&method).iter().any(|write| write.root().is(Kind::Def))
        };
        // With a backport as the other choice, either may be the base.
        let is_str_enum = ancestry.has_base(|base| base == ["enum", "StrEnum"])
            && !ancestry.has_base(|base| base == ["builtins", "str"]);
        is_str_enum || ancestry.classes.iter().any(defines_str)
    }

    /// Whether a decorator or a metaclass of the project may add a `__format__`.
    fn is_given_a_format(&self, ancestry: &Ancestry<'a>) -> bool {
        let helpers = ancestry.classes.iter().flat_map(|class| {
            let keywords =
                class.class_arguments().filter_map(Node::as_keyword).map(|(_, value)| value);
            class.source().decorators(class.statement()).chain(keywords)
        });
        let callees =
            helpers.map(|helper| helper.as_call().map_or(helper, |(function, _)| function));
        callees.filter_map(|callee| self.types.names.definition(callee)).any(|header| {
            let source = header.source();
            !source.mentions("__format__", source.statements_of(header.statement())).is_empty()
        })
    }

    /// Classes that are made or changed by a call or an assignment.
    pub(super) fn of_made_classes(&self, source: &'a Source) -> OddTypes {
        let mut odd = OddTypes::empty();
        let may_be_given = |&mention: &Mention| {
            source.may_bind(mention) || source.text()[..mention.offset].ends_with(['"', '\''])
        };
        let format_mentions = source.mentions("__format__", source.all());
        let is_given_away = |mention| {
            let is_attribute_write = source
                .expression_at(mention)
                .is_some_and(|node| node.is(Kind::Attribute) && node.access().writes());
            is_attribute_write
                || source
                    .string_at(mention)
                    .is_some_and(|string| string.as_text().as_deref() == Some("__format__"))
        };
        if format_mentions.into_iter().filter(may_be_given).any(is_given_away) {
            odd |= OddTypes::OWN_FORMAT;
        }
        let may_use_enum = LazyCell::new(|| source.containing("enum").next().is_some());
        // Color = Enum("Color", "RED", type=str)
        for word in ["Enum", "Flag", "IntEnum", "IntFlag"] {
            if !source.has_word(word) || !*may_use_enum {
                continue;
            }
            for name in uses_of(source, word) {
                let Some((_, arguments)) = name.called_by().and_then(Node::as_call) else {
                    continue;
                };
                if word.starts_with("Int") {
                    odd |= OddTypes::NUMBER_ENUM;
                }
                if arguments
                    .iter()
                    .filter_map(|argument| argument.as_keyword())
                    .any(|(label, _)| label == "type")
                {
                    odd |= OddTypes::all() - OddTypes::OWN_FORMAT - OddTypes::OWN_FORMAT_OF_SCALAR;
                }
            }
        }
        odd
    }
}
