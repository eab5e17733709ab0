//! The ways in which a class can format, compare or iterate unlike its base, and the library's classes that do.

use crate::semantic::QualifiedName;

/// Packages whose values are known to format differently from how they print.
const DEFAULT_FORMAT_PACKAGES: &[&str] = &[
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
    /// What one class does, or any of several.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Overrides: u16 {
        /// It has a `__format__`.
        const OWN_FORMAT = 1;
        /// It has one, and may be a `str` or a number.
        const OWN_FORMAT_OF_SCALAR = 1 << 1;
        /// Before 3.11 it formats as its value, and prints as its name.
        const STR_ENUM = 1 << 2;
        const NUMBER_ENUM = 1 << 3;
        /// An enum mixed with some other type, such as `bytes` or `Decimal`.
        const OTHER_ENUM = 1 << 4;
        /// An enum that is a number, and refuses a number's format spec in some version.
        const NO_NUMBER_SPEC = 1 << 5;
        /// A subclass of `str` that prints or adds in its own way.
        const OWN_TEXT = 1 << 6;
        /// It comes from a listed package, and so may have a `__format__`.
        const PACKAGE_FORMAT = 1 << 7;
        /// Its `!=` need not be the opposite of its `==`.
        const OWN_INEQUALITY = 1 << 8;
        /// A dict whose `keys()` may disagree with a loop over it, or with `in`.
        const OWN_KEYS = 1 << 9;
        /// A dict whose `items()` may disagree with its `values()`, or with a lookup.
        const OWN_ITEMS = 1 << 10;
        /// A dict or a set whose `update` may do something other than store each item.
        const OWN_UPDATE = 1 << 11;
        /// A collection whose length, slices and iteration may disagree.
        const OWN_LENGTH = 1 << 12;
        /// It has a `__format__`, and may be an exception.
        const OWN_FORMAT_OF_ERROR = 1 << 13;
    }
}

/// Whether `name` is from a package with values that have their own `__format__`.
pub fn is_in_format_package(name: &QualifiedName, more_packages: &[String]) -> bool {
    let is_in = |package: &String| name.parts().starts_with(QualifiedName::parse(package).parts());
    name.parts().first().is_some_and(|top| DEFAULT_FORMAT_PACKAGES.contains(top))
        || more_packages.iter().any(is_in)
}

/// For a class of the library, or a member of one of its enums.
pub fn overrides(name: &QualifiedName) -> Overrides {
    let is_constant = |word: &str| !word.contains(char::is_lowercase);
    let has_prefix =
        |word: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
    match name.parts() {
        ["http", "HTTPStatus", ..] | ["http", "client" | "server", "HTTPStatus", ..] => {
            Overrides::NUMBER_ENUM
        }
        ["http", "client", status] if is_constant(status) && !status.starts_with("HTTP") => {
            Overrides::NUMBER_ENUM
        }
        ["signal", "Signals" | "Handlers", ..] | ["socket", "AddressFamily" | "SocketKind", ..] => {
            Overrides::NUMBER_ENUM
        }
        ["signal", member] if member.starts_with("SIG") => Overrides::NUMBER_ENUM,
        ["socket", member] if has_prefix(member, &["AF_", "SOCK_", "MSG_", "AI_"]) => {
            Overrides::NUMBER_ENUM
        }
        ["ssl", "TLSVersion" | "Options" | "VerifyMode", ..] => Overrides::NUMBER_ENUM,
        ["ssl", member]
            if has_prefix(member, &["PROTOCOL_", "CERT_", "OP_", "VERIFY_", "SSL_ERROR_"]) =>
        {
            Overrides::NUMBER_ENUM
        }
        ["inspect", "Parameter", kind] if is_constant(kind) => Overrides::NO_NUMBER_SPEC,
        ["re", "RegexFlag", ..] => Overrides::NO_NUMBER_SPEC,
        ["re", flag] if is_constant(flag) => Overrides::NO_NUMBER_SPEC,
        ["pstats", "SortKey", ..] => Overrides::STR_ENUM | Overrides::OWN_TEXT,
        ["markupsafe", ..] | ["flask" | "jinja2", "Markup", ..] => Overrides::OWN_TEXT,
        ["collections" | "typing", "Counter"] => Overrides::OWN_UPDATE,
        // Django's and Werkzeug's keep several values for each key.
        [.., class]
            if class.ends_with("MultiDict") || matches!(*class, "MultiValueDict" | "QueryDict") =>
        {
            Overrides::OWN_ITEMS | Overrides::OWN_UPDATE
        }
        _ => Overrides::empty(),
    }
}
