//! The questions that a run can ask of a value.
//!
//! To add one, add a row here, and a function of the same name to `TYPE_PROBES` or `VALUE_PROBES`
//! in observe/shim/pathfix_probes.py.

/// Makes [`Probe`] from rows of: variant, name, what is said of a value that fails it.
macro_rules! probes {
    ($($(#[$about:meta])* $variant:ident $name:literal $failure:literal;)*) => {
        /// The probes about paths take a `str` or a `Path`. They fail on bytes, descriptors and
        /// `None`, and have no answer for a subclass or another path-like object.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(dead_code, reason = "the shim answers each, whether or not a doubt asks it yet")]
        pub enum Probe {
            $($(#[$about])* $variant,)*
            /// A tidy path that can be climbed this many levels, so that `dirname` and `.parents` agree.
            Deep(usize),
            /// Whatever the value, this name of `os` or `pathlib` is not patched while it passes.
            Real(&'static str),
        }

        impl Probe {
            #[cfg(test)]
            pub const PLAIN: &[Self] = &[$(Self::$variant,)*];

            /// Evidence files hold this, so it never changes its meaning.
            pub fn name(self) -> String {
                match self {
                    $(Self::$variant => $name.to_owned(),)*
                    Self::Deep(levels) => format!("deep-{levels}"),
                    Self::Real(name) => format!("real-{name}"),
                }
            }

            /// Follows "a value of type `T`". It is empty if the type says it all.
            pub fn failure(self) -> &'static str {
                match self {
                    $(Self::$variant => $failure,)*
                    Self::Deep(_) => " that was not a tidy path of enough parts",
                    Self::Real(_) => " while it was patched",
                }
            }
        }
    };
}

probes! {
    // These look at the type alone, and are answered for every watched value.

    /// `%` takes it as its one argument.
    NotTuple "not-tuple" "";
    /// `format(x)` is `str(x)`.
    FormatsAsStr "formats-as-str" " that has its own `__format__`";
    /// Exactly an `int`: not a `bool`.
    Int "int" "";
    /// An `int`, a `bool` or another subclass that `int(x)` takes as it is.
    IntLike "int-like" "";
    /// `"%d" % x` is `str(int(x))`.
    Truncates "truncates" "";
    /// A `float` or an `int` that formats as one.
    Number "number" "";
    /// Exactly a `str`. A subclass gets no answer.
    Str "str" "";
    /// Exactly a `pathlib.Path`. Another path-like object gets no answer.
    Path "path" "";
    /// Exactly a `list`.
    List "list" "";

    // These look at the value, and are answered only where a doubt asks.

    /// A builtin whose text nothing can change. Any other value gets no answer.
    Immutable "immutable" "";
    /// A `dict`, an `OrderedDict` or a `defaultdict`, and no subclass of those.
    Dict "dict" "";
    /// Exactly a `set`.
    Set "set" "";
    /// Neither a set nor a dict.
    NotHashed "not-hashed" "";
    /// A dict or a `Mapping` that has the library's own `keys`, `values` and `items`.
    DictViews "dict-views" "";
    /// A `zip` whose iterables ended together. If they did not, their lengths stand in for its type.
    SameLength "same-length" "";
    /// A logging function of the standard library, or such a method of a logger that overrides none.
    Logs "logs" " that was not the standard library's own";
    /// A `dict` with some entries. Any other value gets no answer.
    FilledMapping "filled-mapping" " that was empty";
    NotNegative "not-negative" " that was negative";
    /// `open`, or one of the functions that `os` and `os.path` had when the program started.
    Unpatched "unpatched" " that was not the library's own function";
    StrOrPath "str-or-path" "";
    NotEmpty "not-empty" " that was empty or no path";
    NotRoot "not-root" " that was empty, the root or no path";
    Absolute "absolute" " that was not an absolute path";
    NoTrailingSlash "no-trailing-slash" " that ended in a slash or was no path";
    /// `Path` keeps its spelling: it is not empty, and has no `.` part and no doubled or trailing slash.
    Tidy "tidy" " that was not spelt as `Path` would spell it";
    /// Its last part is a name, or it is the root.
    EndsInName "ends-in-name" " that was empty or `.`, or ended in a slash";
    /// It holds no `~`, or the environment names the user's own home.
    KnownHome "known-home" " that was no path";
    NoPardir "no-pardir" " that held `..` or was no path";
    /// It ends in a name on which `splitext` agrees with `.suffix` and `.stem`.
    PlainSuffix "plain-suffix" " that was not a name that `splitext` and `.suffix` split alike";
    /// `stat` works or finds it plainly missing: no symlink loop, closed folder or bad name.
    Reachable "reachable" " that was a path that `stat` could not reach";
}
