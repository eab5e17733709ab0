/// Whether `word` can never be a name.
pub fn is_keyword(word: &str) -> bool {
    is_constant(word) || is_operator_keyword(word) || is_statement_keyword(word)
}

pub(super) fn is_constant(word: &str) -> bool {
    matches!(word, "True" | "False" | "None")
}

/// Keywords that may appear inside an expression.
pub(super) fn is_operator_keyword(word: &str) -> bool {
    matches!(
        word,
        "and"
            | "async"
            | "await"
            | "else"
            | "for"
            | "from"
            | "if"
            | "in"
            | "is"
            | "lambda"
            | "not"
            | "or"
            | "yield"
    )
}

#[rustfmt::skip]
pub(super) fn is_statement_keyword(word: &str) -> bool {
    matches!(
        word,
        "as" | "assert" | "break" | "class" | "continue" | "def" | "del" | "elif" | "except"
            | "finally" | "global" | "import" | "nonlocal" | "pass" | "raise" | "return" | "try"
            | "while" | "with"
    )
}
