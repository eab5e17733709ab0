//! Valid Python is never an error, and what the grammar would misread is read rightly.

use crate::support::{Project, SAFE, SAFE_FIXED, blocks, fixed};

#[test]
fn valid_python_from_38_to_315_parses() {
    for (name, code) in blocks("testdata/syntax.txt") {
        assert_eq!(
            fixed(&format!("{code}{SAFE}"), "--target-version py315"),
            format!("{code}{SAFE_FIXED}"),
            "{name}"
        );
    }
}

#[test]
fn a_read_counts_wherever_it_hides() {
    let reads = [
        "[*v.b()]",
        "type(v).y = 1",
        "type[v] = 1",
        "print >>v, 1",
        "f'{0:{v}}'",
        "f\"{f\"{v}\"}\"",
        "a; b = \\\n v",
        "@v\ndef g(): pass",
        "def g(): global v; v += 1",
        "match a:\n case v.b: pass",
    ];
    for read in reads {
        let source = format!("out = []\nfor v in xs:\n    out.append(v + 1)\n{read}\n");
        assert_eq!(fixed(&source, "--unsafe-fixes"), source);
    }
    assert_eq!(
        fixed("out = []\nfor v in xs:\n    out.append(v + 1)\nr'v\\\\', a.v\n", ""),
        "out = [v + 1 for v in xs]\nr'v\\\\', a.v\n"
    );
}

#[test]
fn a_write_counts_wherever_it_hides() {
    let writes = [
        "(n := a if b else c)",
        "f'{(n := a)}'",
        "with a if b else c as n: pass",
        "if a: b; n = c",
        "def g():\n    global n\n    n = a",
        "match a:\n case [*n]: pass",
        "import n",
        "[0 for _ in a if (n := b)]",
    ];
    for write in writes {
        let source = format!("n = 1\n{write}\nx = '%d' % n\n");
        assert_eq!(fixed(&source, ""), source);
    }
    assert!(fixed("n = 1\nf'{n:=5}'\ntype(n).y = 2\nx = '%d' % n\n", "").ends_with("x = f'{n}'\n"));
}

#[test]
fn sites_are_found_behind_comments_parentheses_and_continuations() {
    for site in [
        "x = ('%r'  # c\n  % (y,))\n",
        "x = '%r' \\\n  % (y,)\n",
        "x = not('%r')%(y,)\n",
        "if a: b; x = [*'%r' % (y,)]\n",
        "@d(r'\\\\%r' % (y,))\ndef f(): pass\n",
    ] {
        assert!(fixed(site, "").contains("{y!r}"), "{site}");
    }
}

#[test]
fn a_malformed_named_escape_hides_no_placeholder() {
    let source = "x = '%r\\N{a%r{b c}' % (y,)\n";
    assert_eq!(fixed(source, "--line-length 10"), source);
}

#[test]
fn a_repeated_parameter_is_no_crash() {
    assert_eq!(fixed("def f(__x, __x):\n    return __x\n", ""), "def f(x, x, /):\n    return x\n");
}

#[test]
fn looking_back_for_a_patch_splits_no_character() {
    for padding in ["", " ", "  "] {
        let table = format!("names = [\n    '{}',{padding}\n    'len',\n]\n", "値".repeat(100));
        assert_eq!(
            fixed(&format!("{table}x = '%d' % len(names)\n"), ""),
            format!("{table}x = f'{{len(names)}}'\n")
        );
    }
}

#[test]
fn what_only_the_grammar_accepts_is_a_syntax_error() {
    for operand in ["(not lambda: c)", "(a or *b)", "[yield]", "f(a=1, b)", "(lambda: a := 1)"] {
        let source = format!("x = '%s' % ({operand},)\n");
        let run = Project::new().pipe("--fix --unsafe-fixes -", &source);
        assert_eq!(run.exits(2).says("cannot parse this statement at").out, source);
    }
}

#[test]
fn a_run_of_stars_is_a_syntax_error() {
    let source = "def f(rows):\n    out = []\n    for k in ***rows:\n        out.append(k + 1)\n";
    let run = Project::new().pipe("--fix -", source).exits(2);
    assert!(run.err.contains(":3:16: cannot parse this statement"), "{}", run.err);
    assert_eq!(run.out, source);
}

#[test]
fn a_loop_over_a_lone_star_is_left_alone() {
    let source = "def f(rows):\n    out = []\n    for k in *rows:\n        out.append(k + 1)\n";
    assert_eq!(
        Project::new().pipe("--fix --unsafe-fixes --select ALL -", source).exits(0).out,
        source
    );
}

#[test]
fn a_function_called_async_is_read_as_before_37() {
    assert_eq!(fixed("x = '%r' % (y,), async(1) + 1\n", ""), "x = f'{y!r}', async(1) + 1\n");
}

#[test]
fn a_control_character_in_code_is_a_syntax_error() {
    for target in ["\x0b", "k \x0b", "\x1c", "\x7f"] {
        let source = format!(
            "def f(rows):\n    out = []\n    for {target} in rows:\n        out.append(1)\n"
        );
        let run = Project::new().pipe("--fix --unsafe-fixes -", &source);
        assert_eq!(run.exits(2).says("-:3:").says("cannot parse this").out, source);
    }
}
