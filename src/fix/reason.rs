//! Why a site has no fix. To add a reason, add a row here and a case that asserts it.

/// Makes [`Skip`] from rows of: variant, what is said of the site.
macro_rules! skips {
    ($($variant:ident $text:literal;)*) => {
        /// A kind of reason.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Skip {
            $($variant,)*
        }

        impl Skip {
            /// `{}` stands for the subject.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

skips! {
    // Any rule
    Compiled "the function is compiled from its source (see `skip-decorators`)";
    VersionGuard "the file refuses older Pythons, so it must still parse on them";
    TakenByProjectRule "a rule of the project's own rewrites this code";
    SourceShown "a `{...=}` field, a t-string or a postponed annotation shows this code as text";
    NotTheBuiltin "`{}` is not the builtin here";
    LosesComment "a comment would have nowhere to go";
    LosesInnerComment "a comment inside it would have nowhere to go";
    InvalidInFString "the result has no valid spelling inside this f-string";

    // Imports
    NoFreeName "no name for `{}` is free here";
    UnreadableImporter "a file that cannot be read may depend on the name of the new import";
    PathIsSetLater "the new import needs a later change to `sys.path`";

    // Strings
    Mismatch "the arguments do not match the placeholders";
    NoPlaceholders "the template has no placeholders";
    InvalidPlaceholder "the template has an invalid placeholder";
    NoFormatSpec "no format spec does what this placeholder does";
    Unpacked "the arguments are unpacked with `*`";
    HugeTemplate "the template is longer than 1 MB";
    ForbiddenInRaise "the project's ruff settings forbid an f-string in a `raise` (EM102)";
    ForbiddenInLogging "the project's ruff or pylint forbids an f-string in a logging call (see `lazy-logging`)";
    SilencedLogging "a comment silences a check of how this logging call is formatted";
    LazyLogging "this file mostly passes arguments to its logging calls (see `lazy-logging`)";
    TakenByLazyLogging "`lazy-logging` rewrites this call";
    NotEvaluatedOnce "`{}` would not be evaluated exactly once";
    ReadTwice "`{}` would be read more often, and may be a property";
    TranslationInField "tools that extract translations cannot see `{}` in a field";
    CommentAmongArguments "a comment among the arguments would have nowhere to go";
    CommentInArgument "a comment inside an argument would have nowhere to go";
    MultilineArgument "an argument holds a string that spans lines";
    BackslashInField "a backslash in a field needs Python 3.12";
    QuotesInField "these quotes in a field need Python 3.12";
    NestedFString "an f-string inside an f-string would read worse";
    TouchingBraces "a doubled brace beside a field or another brace would read worse";
    ComprehensionInField "a comprehension in a field would read worse";
    LambdaInField "a lambda in a field would read worse";
    ConditionalInField "a long conditional in a field would read worse";
    ConcatenationInField "a concatenation in a field would read worse";
    LongField "`{}` is too long to read well in a field";
    LongTemplateLine "a line of the triple-quoted template would become too long";
    TupleOfArguments "`{}` holds the arguments, and indexing it would read worse";
    UnknownMapping "the mapping is neither a literal with plain keys nor a variable";
    NumberOrCharacter "`%c` takes a number or a character, and `{}` may be either";
    UnsuitableType "the argument's type does not suit its placeholder";
    RepeatedArgument "`{}` would read worse written twice";
    UnwritableAttribute "the attribute `{}` cannot be written as code";
    NotAString "`{}` is not a string";
    MixedQuotes "these literals cannot share one pair of quotes";

    // Logging
    ForeignLogger "`{}` does not fill a `%` template from its arguments";
    FormattedTwice "the message is formatted twice";
    FormattedArgument "`{}` would read worse as an argument";
    TooManyValues "so many values would read worse as arguments";
    OnlyConstants "the message has no value that is worth an argument";
    UnknownTemplate "the template is not written out, and may have no placeholder for `{}`";
    MessageByKeyword "the message is passed by keyword, where no values can follow it";
    NoPercentSpec "no `%` placeholder does what this format spec does";
    OwnFormat "`{}` has a `format()` that differs from the `str()` that `%s` calls";

    // Loops
    LoopInClassBody "in a class body, the loop variable becomes an attribute";
    TooManyClauses "more than two `for` clauses would read worse";
    SameKey "the key `{}` is the same on every turn";
    NeedlessComprehension "the project's linter would send back a comprehension that only copies (C416)";
    TypeComment "the loop's `# type:` comment would have nowhere to go";
    CommentOnCreation "the empty collection has a comment that would have nowhere to go";
    ExposesDocstring "the string after the empty collection would become a docstring";
    WalrusInIterable "a comprehension's iterable cannot hold a walrus";
    PrivateWalrus "some Pythons mishandle a walrus to a private name in a comprehension";
    YieldInComprehension "a comprehension cannot hold `yield`";
    NestedAsync "a nested asynchronous comprehension needs Python 3.11";
    AsyncArgument "`{}` cannot take an asynchronous generator";
    CallsItself "this `{}` would call itself";
    GivesType "mypy learns the type of `{}` from this loop, and would not from `update`";
    OwnUpdate "`{}` has no `update` that only stores the items";
    SeesAnotherScope "`{}` would see another scope";
    ReceiverChanges "`{}` is not the same object on every turn";
    ReadWhileFilling "the loop reads `{}` while filling it";
    SeenWhileFilling "other code may see `{}` half filled";
    ReadWithoutLoop "`{}` is read on a path that skips the loop";
    TargetIsNoName "the loop assigns to `{}`";
    TargetIsShared "`{}` is declared global or nonlocal";
    TargetIsRebound "a walrus rebinds the loop variable `{}`";
    TargetIsReadEarly "`{}` is read before its own `for` binds it";
    TargetIsCaptured "a closure uses `{}`";
    TargetIsUsedLater "`{}` is used after the loop";
    TargetIsExported "`__all__` names the loop variable";
    TargetIsReadElsewhere "another file may read `{}`";

    // Collections
    NotIterable "`{}` has no `__iter__` to do the same";
    DuckTyped "the code is ready for `{}` to be no dict";
    ChangedInLoop "the loop changes `{}`";
    LookedUpLater "a closure looks up `{}`, perhaps after the loop has gone on";
    ValueHasName "`{}` is given a name already, which cannot move into the header";
    NoNameForValue "no readable name for the value is free here";
    EndlessIterable "one of the iterables never ends";

    // Paths
    FromWorkingDirectory "this `..` starts from the working directory, so there is no path to climb from";
    ThreeDirnames "three nested `dirname` calls would read worse than the dots";
    Mixture "this climb has no form in the project's `path-style`";

    // Variables that could hold a `Path`
    NoGain "it would need as many wrappers as it loses calls";
    PathIsAttribute "`{}` is an attribute, and keeps its type";
    PathIsExported "`{}` is in `__all__`, and keeps its type";
    PathIsParameter "`{}` is a parameter, and keeps its type";
    PathIsAnnotated "`{}` is annotated, and keeps its type";
    PathIsReadElsewhere "another file may read `{}`, so it keeps its type";
    PathIsUnread "nothing here reads `{}`";
    PathIsReflected "`locals()`, `globals()` or `eval` may read `{}`";
    PathIsShadowed "a class has an attribute that is also called `{}`";
    PathIsCompiled "a function that is compiled from its source uses `{}`";
    PathIsSuppressed "a comment suppresses this rule where `{}` is used";
    PathCannotBeWrapped "`{}` is used where it cannot be wrapped in `str`";
    PathIsTested "`{}` is tested for its truth or its type";
    PathHasOtherValues "`{}` is also given a value that may not be a path";
    PathIsUntidy "`Path` would change how `{}` is spelt";
    PathHasNoPlace "one of its path expressions has no place in the one around it";
    MultilineString "a string inside it spans several lines";

    // Signatures
    UnreadableCaller "a file of the project that could not be read may call it";
    PassedByKeyword "a call in the project passes `{}` by keyword";

    // A project's own rules
    InShownField "a `{...=}` field shows this code as text";
    InMagic "it is in a magic";
    NamedInString "it is named in a string";
    NameIsTaken "`{}` means something else here";
    NewNameIsTaken "the new name means something else here";
    NewNameIsHere "this module defines the new name";
    NewNameIsUnbound "`{}` is not defined yet, or is hidden here";
    BoundTwice "`{}` is also bound to something else";
    MustStayBound "`{}` must stay bound, and the new name cannot be imported";
    ReplacesOldName "this replaces the old name, which renamed code does not read";
    SameAsMatch "the replacement is the same as the match";
    InvalidResult "the result would not be valid Python";
    LosesLineBreak "a comment or a line break would have nowhere to go";
    CapturesKeyword "a metavariable would stand for a keyword or unpacked argument";
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub kind: Skip,
    pub text: String,
}

impl Skip {
    pub fn about(self, subject: &str) -> Reason {
        Reason { kind: self, text: with_subject(self.text(), subject) }
    }
}

impl From<Skip> for Reason {
    fn from(kind: Skip) -> Self {
        Self { kind, text: kind.text().to_owned() }
    }
}

/// `sentence` with `subject` in place of its `{}`, on one line and cut short if it is long.
pub(super) fn with_subject(sentence: &str, subject: &str) -> String {
    const LONGEST_SUBJECT: usize = 40;
    let words = subject.split_ascii_whitespace().flat_map(|word| word.chars().chain([' ']));
    let mut shown: String = words.take(LONGEST_SUBJECT + 2).collect();
    shown.pop();
    if shown.chars().count() > LONGEST_SUBJECT {
        shown = shown.chars().take(LONGEST_SUBJECT - 3).chain("...".chars()).collect();
    }
    sentence.replacen("{}", &shown, 1)
}
