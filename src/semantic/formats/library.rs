//! The odd types of the standard library.

use super::{DEFAULT_FORMAT_PACKAGES, Formats, OddTypes};
use crate::semantic::QualifiedName;
use crate::semantic::resolver::Resolver;
use crate::syntax::{Kind, Node, Source, StatementId, is_word_char};

impl<'a> Formats<'a> {
    /// The enums of the standard library that a file names, or names a member of.
    pub(super) fn of_library_names(&self, source: &'a Source) -> OddTypes {
        let mut odd = OddTypes::empty();
        let is_of_such_module = |id: &StatementId| {
            let mut words = source.text()[source[*id].span()].split(|c| !is_word_char(c));
            words.any(|word| MODULES_WITH_ENUMS.contains(&word))
        };
        let statements =
            source.imports().filter(is_of_such_module).filter_map(|id| source.parse(id));
        for alias in statements.flat_map(Node::aliases) {
            // from signal import *
            if alias.imported_label().is_none() {
                let module =
                    QualifiedName::parse(alias.root().imported_module().unwrap_or_default());
                odd |= of_whole_module(&module);
            }
            let Some(path) = self.resolver.import_path(alias).filter(has_enums) else { continue };
            odd |= of_library_name(&path);
            let Some(bound) = alias.bound_name() else { continue };
            // `re.IGNORECASE` or `http.client.OK`, read from the text that follows the module's name.
            for mention in source.mentions(bound.text(), source.all()) {
                let rest = &source.text()[mention.offset + bound.text().len()..];
                let dotted =
                    rest.split(|c| c != '.' && !is_word_char(c)).next().unwrap_or_default();
                let name = QualifiedName::parse(dotted)
                    .parts()
                    .iter()
                    .fold(path.clone(), |name, part| name.with(part));
                // getattr(signal, name)
                if rest.starts_with(',') && source.text()[..mention.offset].ends_with('(') {
                    odd |= of_whole_module(&name);
                }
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
    // A socket gives its family and its kind back.
    let keeps_it = |callee: &QualifiedName| callee.parts() == ["socket", "socket"];
    resolver.meanings(function).library_names().any(|callee| has_enums(callee) && !keeps_it(callee))
}

const MODULES_WITH_ENUMS: [&str; 7] =
    ["http", "inspect", "re", "signal", "socket", "ssl", "pstats"];

fn has_enums(name: &QualifiedName) -> bool {
    name.parts().first().is_some_and(|module| MODULES_WITH_ENUMS.contains(module))
}

fn of_whole_module(module: &QualifiedName) -> OddTypes {
    match module.parts() {
        ["re"] => OddTypes::TEXTUAL_NUMBER,
        ["inspect", ..] => OddTypes::empty(),
        _ if has_enums(module) => OddTypes::NUMBER_ENUM,
        _ => OddTypes::empty(),
    }
}

pub(super) fn of_library_name(name: &QualifiedName) -> OddTypes {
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
        ["inspect", "Parameter", kind] if is_constant(kind) => OddTypes::TEXTUAL_NUMBER,
        ["re", "RegexFlag", ..] => OddTypes::TEXTUAL_NUMBER,
        ["re", flag] if is_constant(flag) => OddTypes::TEXTUAL_NUMBER,
        ["pstats", "SortKey", ..] => OddTypes::STR_ENUM | OddTypes::ODD_TEXT,
        _ => OddTypes::empty(),
    }
}

/// What a class inherits from a base that is not the project's.
pub(super) fn of_library_base(base: &QualifiedName) -> OddTypes {
    match base.parts() {
        ["markupsafe", ..] => OddTypes::ODD_TEXT,
        [package, ..] if DEFAULT_FORMAT_PACKAGES.contains(package) => OddTypes::OWN_FORMAT,
        _ => OddTypes::empty(),
    }
}
