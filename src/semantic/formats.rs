//! Which types a file can see whose `format()` differs from their `str()`.
//!
//! A file sees the classes that it defines, those that it imports by name or by module from the
//! project, those of the standard library that it names, and whatever a listed package may hand it.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::classes::Ancestry;
use super::project::ProjectFile;
use super::resolver::{Imported, Resolver};
use super::symbol::{QualifiedName, Symbol};
use super::types::Types;
use super::{Dialect, Type};
use crate::syntax::{Kind, Node, Source, StatementKind, Version};

/// Packages whose values are known to format differently from how they print.
pub const DEFAULT_FORMAT_PACKAGES: &[&str] = &[
    "astropy",
    "cupy",
    "dask",
    "gmpy2",
    "jax",
    "keras",
    "mlx",
    "mpmath",
    "mxnet",
    "numpy",
    "paddle",
    "pandas",
    "pint",
    "scipy",
    "sklearn",
    "sympy",
    "tensorflow",
    "torch",
    "uncertainties",
    "xarray",
];

bitflags::bitflags! {
    /// The odd things that a class, or some class in sight, does.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct OddTypes: u8 {
        const OWN_FORMAT = 1;
        const OWN_FORMAT_OF_SCALAR = 1 << 1;
        /// Before 3.11 it formats as its value, and prints as its name.
        const STR_ENUM = 1 << 2;
        const NUMBER_ENUM = 1 << 3;
        /// An enum that is a number, and refuses a number's format spec in some version.
        const TEXTUAL_NUMBER = 1 << 4;
        /// A subclass of `str` that prints or adds in its own way.
        const ODD_TEXT = 1 << 5;
    }
}

pub struct Formats<'a> {
    types: Rc<Types<'a>>,
    resolver: Rc<Resolver<'a>>,
    dialect: Dialect<'a>,
    in_sight: OnceCell<OddTypes>,
    uses_listed_package: OnceCell<bool>,
}

impl<'a> Formats<'a> {
    pub(super) fn new(types: Rc<Types<'a>>, dialect: Dialect<'a>) -> Self {
        let resolver = types.names.resolver.clone();
        Self {
            types,
            resolver,
            dialect,
            in_sight: OnceCell::new(),
            uses_listed_package: OnceCell::new(),
        }
    }

    /// Whether `format(x)` may differ from `str(x)`. `None` is a value that has no node of its own.
    pub fn may_differ(&self, value: Option<Node<'a>>) -> bool {
        let (kinds, odd) = self.odd_types_of(value, |kinds| {
            kinds.formats_as_str(self.dialect.target) && !kinds.contains(Type::SUBCLASS)
        });
        let may_be_subclass_of =
            |base: Type| kinds.contains(Type::SUBCLASS) && kinds.intersects(base);
        let has_old_enums = self.dialect.target < Version(11);
        (odd.contains(OddTypes::OWN_FORMAT) && kinds.intersects(Type::OBJECT))
            || (odd.contains(OddTypes::OWN_FORMAT)
                && may_be_subclass_of(Type::COLLECTION | Type::ANY_PATH))
            || (odd.contains(OddTypes::OWN_FORMAT_OF_SCALAR) && may_be_subclass_of(Type::SCALAR))
            || (has_old_enums && odd.contains(OddTypes::STR_ENUM) && may_be_subclass_of(Type::STR))
            || (has_old_enums
                && odd.contains(OddTypes::NUMBER_ENUM)
                && may_be_subclass_of(Type::NUMBER))
    }

    /// Whether a number may be an enum member that `%d` takes and `{:d}` refuses.
    pub fn may_refuse_number_spec(&self, value: Node<'a>) -> bool {
        let (kinds, odd) = self.odd_types_of(Some(value), |kinds| !kinds.contains(Type::SUBCLASS));
        kinds.contains(Type::SUBCLASS) && odd.contains(OddTypes::TEXTUAL_NUMBER)
    }

    /// Whether a `str` may be of a subclass that `str()`, `format()` or `+` does not take for its characters.
    pub fn may_be_odd_text(&self, value: Node<'a>) -> bool {
        let (kinds, odd) = self.odd_types_of(Some(value), |kinds| !kinds.contains(Type::SUBCLASS));
        kinds.contains(Type::SUBCLASS) && odd.contains(OddTypes::ODD_TEXT)
    }

    /// Whether a value may be a member of an enum that is mixed with `str`.
    pub fn may_be_text_enum(&self, value: Node<'a>) -> bool {
        let may_be_subclass = |kinds: Type| kinds.contains(Type::STR | Type::SUBCLASS);
        let (kinds, odd) = self.odd_types_of(Some(value), |kinds| !may_be_subclass(kinds));
        may_be_subclass(kinds) && odd.contains(OddTypes::STR_ENUM)
    }

    /// The kinds of a value and what may be odd about it. Imports are followed only if `is_plain` says no.
    fn odd_types_of(
        &self,
        value: Option<Node<'a>>,
        is_plain: impl Fn(Type) -> bool,
    ) -> (Type, OddTypes) {
        let Some(value) = value.map(|node| self.types.value_of(node)) else {
            return (Type::UNKNOWN, self.in_sight());
        };
        if is_plain(value.kinds) || value.library_class().is_some() {
            return (value.kinds, OddTypes::empty());
        }
        let Some(class) = value.class() else { return (value.kinds, self.in_sight()) };
        let own = self.of_class(class);
        // What a call of the class itself made is of no subclass.
        let is_exact = !value.kinds.contains(Type::SUBCLASS);
        (value.kinds, if is_exact { own } else { own | self.in_sight() })
    }

    fn in_sight(&self) -> OddTypes {
        *self.in_sight.get_or_init(|| {
            let source = self.resolver.source;
            let mut odd = self.of_own_classes(source) | self.of_library_names(source);
            odd.set(
                OddTypes::OWN_FORMAT,
                odd.contains(OddTypes::OWN_FORMAT) || self.uses_listed_package(),
            );
            imports(source).fold(odd, |odd, alias| odd | self.of_import(alias))
        })
    }

    fn uses_listed_package(&self) -> bool {
        *self.uses_listed_package.get_or_init(|| {
            let is_listed = |name: &QualifiedName| {
                let added = self.dialect.format_packages.iter().map(String::as_str);
                let mut packages = DEFAULT_FORMAT_PACKAGES.iter().copied().chain(added);
                packages
                    .any(|package| name.parts().starts_with(QualifiedName::parse(package).parts()))
            };
            let imported = |alias: Node<'a>| {
                let dotted =
                    alias.root().imported_module().or(alias.imported_label().map(Node::text))?;
                (!dotted.starts_with('.')).then(|| QualifiedName::parse(dotted))
            };
            imports(self.resolver.source).filter_map(imported).any(|name| is_listed(&name))
                || is_listed(&self.resolver.own_name())
        })
    }

    fn of_import(&self, alias: Node<'a>) -> OddTypes {
        let module_named = |dotted| self.resolver.module_named(alias.source(), dotted);
        let (module, name) = match (alias.root().imported_module(), alias.imported_label()) {
            (Some(from), label) => (module_named(from), label.map(Node::text)),
            (None, Some(label)) => (module_named(label.text()), None),
            (None, None) => (None, None),
        };
        match module {
            Some(Symbol::Module(module)) => self.of_member(module, name),
            Some(Symbol::Library(name)) if name.parts().first() == Some(&"markupsafe") => {
                OddTypes::ODD_TEXT
            }
            _ => OddTypes::empty(),
        }
    }

    /// What importing `name` from a module brings into sight, or without a name the module itself.
    fn of_member(&self, module: &'a ProjectFile, name: Option<&'a str>) -> OddTypes {
        let key = (module.id(), name.map(str::to_owned));
        self.resolver.project().odd_types.get(key, || {
            let Some(name) = name else { return self.of_module(module) };
            let meanings = self.resolver.meanings_of_member(&Symbol::Module(module), name);
            let of_symbol = |symbol: &Symbol<'a>| match symbol {
                Symbol::Module(inner) => self.of_member(inner, None),
                // A function or a constant may be, or give, any class of the module that defines it.
                Symbol::Variable(variable) if self.class_behind(symbol).is_none() => {
                    self.of_own_classes(variable.source)
                }
                _ => self.of_named_class(symbol),
            };
            meanings.symbols.iter().fold(OddTypes::empty(), |odd, symbol| odd | of_symbol(symbol))
        })
    }

    /// The classes that a module defines or, as a package does, gathers from others.
    fn of_module(&self, module: &'a ProjectFile) -> OddTypes {
        let mut odd = OddTypes::empty();
        let mut pending = Vec::from_iter(self.resolver.open(module));
        let mut seen = FxHashSet::default();
        while let Some(source) = pending.pop() {
            if !seen.insert(source) {
                continue;
            }
            odd |= self.of_own_classes(source);
            let stars = self.resolver.star_imports(source);
            pending.extend(stars.iter().filter_map(|&star| self.resolver.star_source(star)));
            for alias in imports(source).filter(|alias| source[alias.statement()].scope.is_none()) {
                if let Some(Imported::Member(from @ Symbol::Module(_), name)) =
                    self.resolver.imported(alias)
                {
                    let meanings = self.resolver.meanings_of_member(&from, name);
                    odd = meanings
                        .symbols
                        .iter()
                        .fold(odd, |odd, symbol| odd | self.of_named_class(symbol));
                }
            }
        }
        odd
    }

    fn class_behind(&self, symbol: &Symbol<'a>) -> Option<Vec<Node<'a>>> {
        let Symbol::Variable(variable) = symbol else { return None };
        let headers = self.resolver.scopes.writes(variable).iter().map(|write| write.root());
        headers.map(|header| header.is(Kind::Class).then_some(header)).collect()
    }

    fn of_named_class(&self, symbol: &Symbol<'a>) -> OddTypes {
        if let Symbol::Library(name) = symbol {
            return of_library_name(name);
        }
        let classes = self.class_behind(symbol).unwrap_or_default();
        classes.into_iter().fold(OddTypes::empty(), |odd, class| odd | self.of_class(class))
    }

    fn of_own_classes(&self, source: &'a Source) -> OddTypes {
        let find = || {
            let headers = source.all().filter(|&id| source[id].kind == StatementKind::Class);
            let odd = headers
                .filter_map(|id| source.parse(id))
                .fold(OddTypes::empty(), |odd, class| odd | self.of_class(class));
            odd | self.of_made_classes(source)
        };
        if source == self.resolver.source {
            return find();
        }
        let key = (self.resolver.file_of(source).id(), Some(String::new()));
        self.resolver.project().odd_types.get(key, find)
    }

    /// Classes that are made or changed by a call or an assignment.
    fn of_made_classes(&self, source: &'a Source) -> OddTypes {
        let mut odd = OddTypes::empty();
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
        if format_mentions.into_iter().any(is_given_away) {
            odd |= OddTypes::OWN_FORMAT;
        }
        if !source.text().contains("enum") {
            return odd;
        }
        // Color = Enum("Color", "RED", type=str)
        for word in ["Enum", "Flag", "IntEnum", "IntFlag"] {
            for name in self.resolver.expressions_naming(source, word) {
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

    fn of_class(&self, class: Node<'a>) -> OddTypes {
        let ancestry = self.types.classes.ancestry(class);
        let has =
            |method| ancestry.classes.iter().any(|&class| self.types.classes.binds(class, method));
        let is_text =
            ancestry.has_base(|base| matches!(base, ["builtins", "str"] | ["enum", "StrEnum"]));
        let is_mixed_number =
            ancestry.has_base(|base| matches!(base, ["builtins", "int" | "float"]));
        let is_number = is_mixed_number
            || ancestry.has_base(|base| matches!(base, ["enum", "IntEnum" | "IntFlag"]));
        let is_enum = ancestry.has_base(|base| matches!(base, ["enum", _]));
        let is_str_enum = ancestry.has_base(|base| base == ["enum", "StrEnum"]);
        let has_format = has("__format__") || self.is_given_a_format(&ancestry);
        // An enum with its own `__str__` formats by that, in every version.
        let prints_its_name = is_enum && !is_str_enum && !has("__str__");
        let has_odd_text_method = || ["__str__", "__add__", "__radd__"].into_iter().any(has);

        let mut odd = OddTypes::empty();
        odd.set(OddTypes::OWN_FORMAT, has_format);
        // `format()` of a `str` or a number ignores a subclass's `__str__` only through an enum.
        odd.set(
            OddTypes::OWN_FORMAT_OF_SCALAR,
            has_format && (is_text || is_number || ancestry.is_open),
        );
        odd.set(OddTypes::STR_ENUM, prints_its_name && is_text);
        odd.set(OddTypes::NUMBER_ENUM, prints_its_name && is_number);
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

    /// The enums of the standard library that a file names, or names a member of.
    fn of_library_names(&self, source: &'a Source) -> OddTypes {
        let mut odd = OddTypes::empty();
        for alias in imports(source) {
            let Some(path) = self.resolver.import_path(alias).filter(has_enums) else { continue };
            odd |= of_library_name(&path);
            let Some(bound) = alias.bound_name() else { continue };
            // `re.IGNORECASE` or `http.client.OK`, read from the text that follows the module's name.
            for mention in source.mentions(bound.text(), source.all()) {
                let rest = &source.text()[mention.offset + bound.text().len()..];
                let dotted = rest
                    .split(|c| c != '.' && !crate::syntax::is_word_char(c))
                    .next()
                    .unwrap_or_default();
                let name = QualifiedName::parse(dotted)
                    .parts()
                    .iter()
                    .fold(path.clone(), |name, part| name.with(part));
                if !of_library_name(&name).is_empty()
                    && !is_passed_to_library(source, mention.offset, &self.resolver)
                {
                    odd |= of_library_name(&name);
                }
            }
        }
        odd
    }
}

/// A flag in `re.compile(pattern, re.I)` goes nowhere else.
fn is_passed_to_library<'a>(source: &'a Source, offset: usize, resolver: &Resolver<'a>) -> bool {
    let Some(statement) = source.statement_at(offset) else { return false };
    let Some(name) = source.node_at(crate::syntax::Mention { statement, offset }, Kind::Name)
    else {
        // It is in a comment or a string.
        return true;
    };
    let user = name.ancestors().find(|outer| {
        !matches!(outer.kind(), Kind::Attribute | Kind::Keyword | Kind::Parenthesized)
    });
    let Some((function, _)) =
        user.and_then(Node::as_call).filter(|(function, _)| !function.holds(name))
    else {
        return false;
    };
    resolver.meanings(function).library_names().any(|callee| has_enums(callee))
}

fn imports(source: &Source) -> impl Iterator<Item = Node<'_>> {
    let statements = source.all().filter(|&id| source[id].kind.is_import());
    statements.filter_map(|id| source.parse(id)).flat_map(Node::aliases)
}

fn has_enums(name: &QualifiedName) -> bool {
    matches!(name.parts(), ["http" | "re" | "signal" | "socket" | "ssl" | "pstats", ..])
}

fn of_library_name(name: &QualifiedName) -> OddTypes {
    let is_constant = |word: &str| !word.contains(char::is_lowercase);
    let has_prefix =
        |word: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
    match name.parts() {
        ["http", "HTTPStatus", ..] | ["http", "client" | "server", "HTTPStatus", ..] => {
            OddTypes::NUMBER_ENUM
        }
        ["http", "client", status] if is_constant(status) && !status.starts_with("HTTP") => {
            OddTypes::NUMBER_ENUM
        }
        ["signal", "Signals" | "Handlers", ..] | ["socket", "AddressFamily" | "SocketKind", ..] => {
            OddTypes::NUMBER_ENUM
        }
        ["signal", member] if member.starts_with("SIG") => OddTypes::NUMBER_ENUM,
        ["socket", member] if has_prefix(member, &["AF_", "SOCK_", "MSG_", "AI_"]) => {
            OddTypes::NUMBER_ENUM
        }
        ["ssl", "TLSVersion" | "Options" | "VerifyMode", ..] => OddTypes::NUMBER_ENUM,
        ["ssl", member]
            if has_prefix(member, &["PROTOCOL_", "CERT_", "OP_", "VERIFY_", "SSL_ERROR_"]) =>
        {
            OddTypes::NUMBER_ENUM
        }
        ["re", "RegexFlag", ..] => OddTypes::TEXTUAL_NUMBER,
        ["re", flag] if is_constant(flag) => OddTypes::TEXTUAL_NUMBER,
        ["pstats", "SortKey", ..] => OddTypes::STR_ENUM | OddTypes::ODD_TEXT,
        _ => OddTypes::empty(),
    }
}

/// What a class inherits from a base that is not the project's.
fn of_library_base(base: &QualifiedName) -> OddTypes {
    match base.parts() {
        ["markupsafe", ..] => OddTypes::ODD_TEXT,
        [package, ..] if DEFAULT_FORMAT_PACKAGES.contains(package) => OddTypes::OWN_FORMAT,
        _ => OddTypes::empty(),
    }
}
