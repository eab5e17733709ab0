use super::*;

/// Each statement's kind, depth, text and flags, or the error with the text from its place.
fn outline(text: &str) -> String {
    let statements = match scan(text) {
        Ok(outline) => outline.statements,
        Err(error) => return format!("{} at {:?}", error.message, &text[error.offset..]),
    };
    let describe = |statement: &Statement| {
        let depth =
            std::iter::successors(statement.parent(), |&id| statements[id].parent()).count();
        let flags: String =
            statement.flags.iter_names().map(|(name, _)| format!(" {name}")).collect();
        format!("{}{:?} `{}`{flags}", ">".repeat(depth), statement.kind, &text[statement.span()])
    };
    statements.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// Tries `text` at each distance from the edge of a block.
#[track_caller]
fn check(text: &str, expected: &str) {
    for blank_lines in 0..=masks::WIDTH {
        assert_eq!(outline(&("\n".repeat(blank_lines) + text)), expected, "after {blank_lines}");
    }
}

#[test]
fn statements_are_split_and_nested() {
    check("", "");
    check("a = ';' # b; c", "Simple `a = ';'`");
    check(
        "if a[1:]:\n  # c\n\n  b\nelse:\n\tc\n",
        "If `if a[1:]:`, >Simple `b`, Else `else:`, >Simple `c`",
    );
    check(
        "if a: b; c\r\n",
        "If `if a:` SHARES_LINE, >Simple `b` SHARES_LINE, >Simple `c` SHARES_LINE",
    );
    check("a = (\n1)\nb = \\\n 2", "Simple `a = (\n1)`, Simple `b = \\\n 2`");
    check("'''a''\\'''\n'''\n@b", "Simple `'''a''\\'''\n'''`, Decorator `@b`");
    check("f'{a['#']}'\nb", "Simple `f'{a['#']}'`, Simple `b`");
    check("while lambda: a:\n b", "While `while lambda: a:`, >Simple `b`");
    check("match: int\ncase(a)", "Simple `match: int`, Simple `case(a)`");
    check(
        "match lambda: a:\n case b:\n  pass",
        "Match `match lambda: a:`, >Case `case b:`, >>Pass `pass`",
    );
}

#[test]
fn flags_follow_the_code_and_the_fields() {
    check("if a := b:\n é", "If `if a := b:` WALRUS, >Simple `é` NON_ASCII_CODE");
    check("f'{(é := 1)}'", "Simple `f'{(é := 1)}'` WALRUS NON_ASCII_CODE");
    check("'é := 1 %' # é", "Simple `'é := 1 %'`");
    check("not('a' # b\n) % c", "Simple `not('a' # b\n) % c` PERCENT_AFTER_STRING");
    check("_('a') % c", "Simple `_('a') % c`");
    check("'a'\n%time", "Simple `'a'`, Simple `%time`");
}

#[test]
fn the_earliest_error_is_reported() {
    check("a = 'b\nc)", "this string is never closed at \"'b\\nc)\"");
    check("a)\n'b", "this `)` closes nothing at \")\\n'b\"");
    check("a\n b = '", "unexpected indentation at \"b = '\"");
    check("a(b[c)", "this `[` is never closed: a `)` comes first at \"[c)\"");
    check("a(\nb", "this `(` is never closed at \"(\\nb\"");
    check("a(\n'", "this string is never closed at \"'\"");
    check("a(\n=======]", "an unresolved merge conflict marker at \"=======]\"");
    check("if a \n(", "expected `:` at \" \\n(\"");
    check("a \\ b", "a backslash outside a string must end its line at \"\\\\ b\"");
}
