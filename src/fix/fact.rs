//! The facts that a rule may fail to prove. To add one, add a row here and a page in rules/doubts/.

use crate::evidence::Probe;

/// Makes [`Fact`] from rows of: variant, name, what is said when it is in doubt, and, if a run can
/// check it, the probes that must all hold.
macro_rules! facts {
    ($($variant:ident $name:literal $doubt:literal $([$($probe:ident),*])?;)*) => {
        /// Something that must be true for a fix to keep behaviour.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Fact {
            $($variant,)*
        }

        impl Fact {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Users write this in `--assume` and in their settings, so it never changes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The sentence that doubts it. `{}` stands for the subject.
            pub fn doubt(self) -> &'static str {
                match self {
                    $(Self::$variant => $doubt,)*
                }
            }

            /// What `--observe` asks of a doubt's values.
            pub fn probes(self) -> &'static [Probe] {
                match self {
                    $(Self::$variant => &[$($(Probe::$probe),*)?],)*
                }
            }

            /// What `--explain` prints. It holds a program in which the fact is false.
            pub fn page(self) -> &'static str {
                match self {
                    $(Self::$variant => include_str!(concat!("../../rules/doubts/", $name, ".md")),)*
                }
            }
        }
    };
}

facts! {
    // Strings
    NotATuple "not-a-tuple" "`{}` may be a tuple" [NotTuple];
    IsInteger "is-integer" "`{}` may not be an integer" [Int];
    IsNumber "is-number" "`{}` may not be a float or an integer" [Number];
    IsString "is-string" "`{}` may not be a plain string" [Str];
    NotNegative "not-negative" "`{}` may be negative" [NotNegative];
    NoMutation "no-mutation" "`{}` may mutate an earlier argument" [Immutable];
    AnyOrder "any-order" "`{}` would be evaluated in another order";
    DoesNotRaise "does-not-raise" "`{}` would no longer be evaluated";
    FormatsAsStr "formats-as-str" "`{}` may have a `format()` that differs from its `str()`" [FormatsAsStr];

    // Logging
    StandardLogger "standard-logger" "`{}` may be mocked, or not the standard library's" [Logs];
    UnreadTemplate "unread-template" "a filter, a handler or a test may read the record's `msg` or `args`";
    FormattedAtOnce "formatted-at-once" "`{}` may change before a handler or a test formats it" [Immutable];
    FilledMapping "filled-mapping" "`{}` may be empty, or no `Mapping`" [FilledMapping];

    // Loops
    IndependentKey "independent-key"
        "the key would be evaluated before the value, and one may affect the other";
    UnseenWhileFilling "unseen-while-filling" "other code may see `{}` half filled";
    UnreadAfterError "unread-after-error"
        "`{}` may be read after an exception has left it half filled";
    NoReflection "no-reflection" "`locals()`, `globals()` or `eval` may read the loop variable";
    IsList "is-list" "`{}` may not be a plain list" [List];
    IsDict "is-dict" "`{}` may not be a plain dict" [Dict];
    IsSet "is-set" "`{}` may not be a plain set" [Set];
    AnySetOrder "any-set-order"
        "`{}` may be a set or a dict, whose items `update` may put in another order" [NotHashed];
    NotRebound "not-rebound" "`{}` may be rebound while the loop runs";
    IsBound "is-bound" "`{}` may be unbound when the loop has no turns";
    NoStopIteration "no-stop-iteration"
        "`{}` may raise StopIteration, which a generator turns into RuntimeError";

    // Collections
    IteratesAsDict "iterates-as-dict" "`{}` may not iterate as a dict does" [DictViews];
    SameValue "same-value" "`{}` may be given another value before it is read";
    SameLength "same-length" "the iterables of `{}` may differ in length" [SameLength];

    // Paths
    AbsolutePath "absolute-path" "`{}` may be a short or relative path" [Absolute, Tidy];
    NoTrailingSlash "no-trailing-slash" "`{}` may end in a slash" [NoTrailingSlash];
    NotRoot "not-root" "`{}` may be empty or the root" [NotRoot];
    IsPath "is-path" "`{}` may not be a `pathlib` path" [Path];
    NoDotDot "no-dot-dot"
        "`{}` may hold `..` parts, which `.absolute()` keeps and `abspath` folds" [NoPardir];
    NoSymlinkLoop "no-symlink-loop" "`{}` may hold a symlink loop, on which `.resolve()` raises" [Reachable];
    NoChdir "no-chdir" "`{}` may change the working directory";
    AnySpelling "any-spelling"
        "the path is spelt differently, and symlinks may be followed differently";
    PathStyle "path-style"
        "the path is spelt differently, and may differ if this file is reached through a symlink or `..`";
    TextPath "text-path"
        "`{}` may be bytes or an enum, which `Path` does not take as text" [StrOrPath];
    EndsInName "ends-in-name"
        "`{}` may be empty or `.`, or end in a slash, which `Path` drops" [EndsInName];
    TidyPath "tidy-path" "`{}` may be spelt in a way that `Path` changes" [Tidy];
    AnySeparator "any-separator" "`{}` holds a `/`, which `Path` turns into `\\` on Windows";
    PlainSuffix "plain-suffix"
        "`{}` may have a name on which `splitext` and `.suffix` disagree" [PlainSuffix];
    Reachable "reachable"
        "`{}` may be too long or in a closed folder, where `Path`'s tests raise" [Reachable];
    KnownHome "known-home"
        "`{}` may name an unknown home, on which `.expanduser()` raises" [KnownHome];
    NotImported "not-imported" "code outside the project may read `{}`, and expect a `str`";

    // Signatures
    NoUnpackedKeyword "no-unpacked-keyword"
        "`{}` appears in a string, and may be passed through `**`";
    ReceiverByPosition "receiver-by-position" "this file may pass `{}` by keyword";
    NotInspected "not-inspected" "the project may inspect the signature of `{}`";
    PlainDecorator "plain-decorator" "the decorator `{}` may depend on the signature";

    // Any rule
    NotPatched "not-patched" "`{}` may have been replaced by a star import or a patch";
    RuleIsSafe "rule-is-safe" "the rule is not marked `safe = true`";
}

impl Fact {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|fact| fact.name() == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = "<!-- doubts: generated from src/fix/fact.rs and rules/doubts/ -->\n";
    const END: &str = "<!-- end of doubts -->";

    fn table() -> String {
        let mut table = String::from(
            "| Name | The fact that is not proved | [Probe](observe.md) |\n|---|---|---|\n",
        );
        for fact in Fact::ALL {
            let name = fact.name();
            let first_paragraph = fact.page().split("\n\n").nth(1).unwrap().replace('\n', " ");
            let probe = if fact.probes().is_empty() { "" } else { "yes " };
            table += &format!(
                "| [`{name}`](../rules/doubts/{name}.md) | {first_paragraph} | {probe}|\n"
            );
        }
        table
    }

    #[test]
    fn the_table_of_doubts_in_the_docs_is_up_to_date() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/safety.md");
        let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let (before, rest) = page.split_once(START).expect("the opening marker is missing");
        let (found, after) = rest.split_once(END).expect("the closing marker is missing");
        if std::env::var_os("PATHFIX_BLESS").is_some() {
            std::fs::write(path, [before, START, &table(), END, after].concat()).unwrap();
        } else {
            assert_eq!(found, table(), "run `PATHFIX_BLESS=1 cargo test table_of_doubts`");
        }
    }
}
