//! `[[tool.pathfix.rules]]`.

use crate::support::{Project, SAFE};

fn rule(name: &str, pattern: &str, replace: &str, more: &str) -> String {
    format!(
        "[[tool.pathfix.rules]]\nname = '{name}'\npattern = '{pattern}'\nreplace = '{replace}'\n{more}\n"
    )
}

#[track_caller]
fn check(pattern: &str, replace: &str, cases: &[(&str, &str)]) {
    let project =
        Project::with(&[("pyproject.toml", &rule("own", pattern, replace, "safe = true"))]);
    for (before, after) in cases {
        for parsing in ["", "--parse-all"] {
            assert_eq!(
                project.pipe(&format!("--fix {parsing} -"), format!("{before}\n")).exits(0).out,
                format!("{after}\n")
            );
        }
    }
}

#[test]
fn arguments_are_spliced_as_they_were_written() {
    check(
        "Old($$$ARGS)",
        "New(skip(), $$$ARGS)",
        &[
            ("Old(a, k=1)", "New(skip(), a, k=1)"),
            ("Old()", "New(skip())"),
            ("[*Old(Old(a))]", "[*New(skip(), New(skip(), a))]"),
            ("Old(x for x in y)", "New(skip(), (x for x in y))"),
            ("if a:\n    Old('''x\n  y''')", "if a:\n    New(skip(), '''x\n  y''')"),
            ("Old(a  # why\n)", "New(skip(), a)  # why"),
            (
                "Old(\n    a,  # first\n    b,  # second\n)",
                "New(\n    skip(),\n    a,  # first\n    b,  # second\n)",
            ),
            ("x.Old(a), 'Old(a)', Older(a)  # Old(a)", "x.Old(a), 'Old(a)', Older(a)  # Old(a)"),
        ],
    );
}

#[test]
fn parentheses_are_added_where_precedence_needs_them() {
    check(
        "size($A)",
        "$A.size",
        &[
            ("size(a + b)", "(a + b).size"),
            ("size(a[0])", "a[0].size"),
            ("size(1)", "(1).size"),
            ("size(*a), size(k=1)", "size(*a), size(k=1)"),
        ],
    );
    check(
        "add($A, $B)",
        "$A + $B",
        &[("add(a, b) * 2", "(a + b) * 2"), ("f(add(a * b, c - d))", "f(a * b + (c - d))")],
    );
    check("same($A)", "$A", &[("same(a or b).c", "(a or b).c")]);
}

#[test]
fn a_match_accounts_for_the_whole_node() {
    for (pattern, replace, code) in [
        ("from old import $A", "from new import $A", "from old import a, b"),
        ("import old", "import new", "import old.x"),
        ("$A < $B", "lt($A, $B)", "0 < i < n"),
        ("$A[1:]", "tail($A)", "a[1:5]"),
        ("assert $A", "check($A)", "assert a, 'why'"),
        ("[$A for $B in $C]", "each($A, $B, $C)", "[a async for b in c]"),
        (r#"print("a\n")"#, "log()", r#"print("other\n")"#),
        ("x = $A", "y = f($A)", "x = z = 2"),
        ("$D[$K]", "$D.get($K)", "d[1] += 2"),
        ("Old($$$A)", "[$$$A]", "Old(**k)"),
        ("Old($A)", r#"f"{$A}""#, "Old({1}), Old(d['k'])"),
        ("Old($A)", "await $A", "Old(a)"),
    ] {
        check(pattern, replace, &[(code, code)]);
    }
    check(
        "Old($A, $$$REST)",
        "New($$$REST, k=$A)",
        &[("Old(a), Old(a, b)", "New(k=a), New(b, k=a)")],
    );
    check("Old($_, $A, $$$)", "New($A)", &[("Old(a, b, c, d)", "New(b)")]);
    check("Old($$$A)", "New($$$A,)", &[("Old()", "New()")]);
    check(
        "list($A for $B in $C)",
        "[$A for $B in $C]",
        &[("list(a for a in b)", "[a for a in b]")],
    );
    check("Old($A)", "$A", &[("x = Old(y := 1)", "x = (y := 1)")]);
}

#[test]
fn a_run_gives_items_back() {
    check(
        "f($$$A, $B)",
        "g($B, $$$A)",
        &[("f(1, 2, 3)", "g(3, 1, 2)"), ("f(1)", "g(1)"), ("f()", "f()")],
    );
    check("f($$$A, 0, $B)", "g([$$$A], $B)", &[("f(0, 1, 0, 2)", "g([0, 1], 2)")]);
}

#[test]
fn a_keyword_matches_in_any_position() {
    check(
        "f($$$A, old=$V)",
        "f($$$A, new=$V)",
        &[
            ("f(1, old=2, z=3)", "f(1, z=3, new=2)"),
            ("f(old=a, **more)", "f(**more, new=a)"),
            ("f(1, older=2)", "f(1, older=2)"),
            (
                "f(\n    1,  # one\n    old=2,  # two\n    z=3,  # three\n)",
                "f(\n    1,  # one\n    z=3,  # three\n    new=2,  # two\n)",
            ),
        ],
    );
    check(
        "f(a=$A, b=$B)",
        "g($A, $B)",
        &[("f(b=x, a=y)", "g(y, x)"), ("f(b=x(), a=1)", "g(1, x())")],
    );
    check("f(a=$A, b=$B)", "g($B, $A)", &[("f(b=x(), a=y())", "g(x(), y())")]);
}

#[test]
fn a_safe_rule_does_not_vouch_for_an_order_that_it_did_not_write() {
    let settings = rule("own", "f(a=$A, b=$B)", "g($A, $B)", "safe = true");
    let run =
        Project::with(&[("pyproject.toml", &settings)]).pipe("-", "f(b=s.pop(), a=s.pop())\n");
    run.exits(1).prints("`s.pop()` would be evaluated in another order");
}

#[test]
fn the_comma_of_a_subscript_is_a_tuple() {
    check("$A[$B]", "$A.get($B)", &[("a[1,], a[1, 2], a[1]", "a[1,], a[1, 2], a.get(1)")]);
    check("old[$$$B]", "new[$$$B]", &[("old[1,]", "new[1,]")]);
}

#[test]
fn a_chain_keeps_its_lines_and_may_be_longer_than_the_limit_on_rounds() {
    let chain = |link: &str| format!("x = (\n    q  # start\n{})", link.repeat(400));
    check("$A.old($$$B)", "$A.new($$$B)", &[(&chain("    .old(1)\n"), &chain("    .new(1)\n"))]);
    check("$A.old()", "$A.new() + 1", &[("q.old().old()", "(q.new() + 1).new() + 1")]);
}

#[test]
fn metavariables_stand_in_strings_paths_and_parameter_lists() {
    check(r#"f("$A")"#, r#"g("$A!")"#, &[(r#"f("a b"), f(b"a")"#, r#"g("a b!"), f(b"a")"#)]);
    check(r#"f(f"a{$A!r}")"#, "g($A)", &[(r#"f(f"a{x!r}"), f(f"a{x}")"#, r#"g(x), f(f"a{x}")"#)]);
    check(
        "from old.$M import x",
        "from new.$M import x",
        &[("from old.b import x", "from new.b import x")],
    );
    check("lambda $X: f($Y)", "lambda $X: g($Y)", &[("lambda a, b: f(1)", "lambda a, b: g(1)")]);
    check("$A == $A", "True", &[("f( 1 ) == f(1), a == b", "True, a == b")]);
}

#[test]
fn statements_match_too() {
    check(
        "assert $A == $B",
        "check_equal($A, $B)",
        &[("assert a.b == 1", "check_equal(a.b, 1)"), ("assert a != 1", "assert a != 1")],
    );
}

#[test]
fn a_site_with_no_valid_result_is_skipped_with_the_reason() {
    for (replace, more, source, reason) in [
        ("New($$$A, 1)", "", "Old(k=1)", "the result would not be valid Python"),
        ("New(\"a\")", "", "f\"{Old()}\"", "the result has no valid spelling inside this f-string"),
        ("Old($$$A)", "", "Old(1)", "the replacement is the same as the match"),
        ("re.New()", "imports = [\"import re\"]", "re = Old()", "`re` means something else here"),
    ] {
        let project =
            Project::with(&[("pyproject.toml", &rule("own", "Old($$$A)", replace, more))]);
        project.pipe("--show-skipped -", source).exits(0).prints(reason);
    }
    let settings = rule("a", "Old($A)", "New($A)", "") + &rule("b", "assert $A", "raise $A", "");
    let run = Project::with(&[("pyproject.toml", &settings)])
        .pipe("--show-skipped -", "Old(*a)\nassert a.b(  # c\n) \\\n + 1\n");
    run.prints("a metavariable would stand for a keyword or unpacked argument")
        .prints("a comment or a line break would have nowhere to go");
}

#[test]
fn imports_constraints_order_and_safety() {
    let first = rule(
        "skipinfo",
        "SkipInfo($NAME)",
        "Info(unittest.skip($NAME))",
        "safe = true\nimports = ['import unittest']\nwhere = { NAME = '^test_' }",
    );
    let project = Project::with(&[(
        "pyproject.toml",
        &(first + &rule("info", "Info($A)", "Final($A)", "message = 'Info is gone'")),
    )]);
    project.write("a.py", "import sys\n\nSkipInfo(test_a), SkipInfo(other), SkipInfo(test_b)  # noqa: E1\nSkipInfo(test_c)  # pathfix: ignore[skipinfo]\n");
    project
        .concise("--fix")
        .exits(1)
        .prints("info Info is gone (unsafe: the rule is not marked `safe = true`)");
    project.run("--fix --unsafe-fixes").exits(0);
    let expected = "import sys\nimport unittest\n\nFinal(unittest.skip(test_a)), SkipInfo(other), Final(unittest.skip(test_b))  # noqa: E1\nSkipInfo(test_c)  # pathfix: ignore[skipinfo]\n";
    assert_eq!(project.read("a.py"), expected);
}

#[test]
fn they_go_through_the_same_engine() {
    let project = Project::with(&[
        ("pyproject.toml", &rule("own", "Old($A)", "New($A)", "")),
        ("a.py", &format!("Old(a)\n{SAFE}")),
    ]);
    project.run("--list-rules").prints("own");
    project.run("--explain own").prints("Old($A)");
    assert_eq!(project.run("--select own --output-format json").json()[0]["replacement"], "New(a)");
    assert!(!project.concise("--ignore own").out.contains("own"));
    project.run("--write-baseline base.json").says("2 findings");
    project.run("--baseline base.json").exits(0);
    project.pipe("--review", "y\nn\n").exits(1);
    assert_eq!(project.read("a.py"), format!("New(a)\n{SAFE}"));
}

#[test]
fn a_bad_rule_is_named_and_nothing_is_written() {
    let cycle = rule("own", "Old($A)", "New($A)", "safe = true")
        + &rule("back", "New($A)", "Old($A)", "safe = true");
    for (settings, message) in [
        (rule("own", "Old($A", "New($A)", ""), "rule `own`: malformed pattern"),
        (rule("own", "Old($A)", "New($A $A)", ""), "rule `own`: malformed replacement"),
        (
            rule("own", "Old($A)", "New($B)", ""),
            "rule `own`: the replacement uses the metavariable `$B`",
        ),
        (
            rule("own", "Old($A)", "New($A)", "where = { B = 'x' }"),
            "rule `own`: `where` names the metavariable `$B`",
        ),
        (
            rule("own", "Old($A)", "New($A)", "where = { A = '(' }"),
            "rule `own`: the regex for `$A` is invalid",
        ),
        (
            rule("own", "Old($A)", "New($A)", "imports = ['print(1)']"),
            "rule `own`: `print(1)` is not an import statement",
        ),
        (
            rule("own", "Old($A)", "New($A)", "save = true"),
            "rule `own`: unknown key `save`; did you mean `safe`?",
        ),
        (rule("parent-chain", "Old($A)", "New($A)", ""), "rule `parent-chain`: this name is taken"),
        (rule("own", "Old($A)", "Old(Old($A))", "safe = true"), "`own` never settles"),
        (
            rule("own", "Old($A)", "x = $A", ""),
            "rule `own`: the pattern is an expression, so the replacement must be one too",
        ),
        (
            rule("own", "Old($A)", "*$A", ""),
            "rule `own`: malformed replacement: `yield` and a bare `*`",
        ),
        (cycle, "`own` never settles"),
    ] {
        let project =
            Project::with(&[("pyproject.toml", &settings), ("a.py", SAFE), ("b.py", "Old(a)\n")]);
        project.run("--check").exits(2).says(message);
        project.run("--fix").exits(2).says(message);
        assert_eq!([project.read("a.py"), project.read("b.py")], [SAFE, "Old(a)\n"]);
    }
}

/// Each result passes `ruff check --select I` and `ruff format` under settings that its input passes.
#[test]
fn added_imports_are_merged_and_wrapped_as_isort_would() {
    let cases = [
        ("from m import a, z", "from m import B, CC", "from m import CC, B, a, z"),
        ("import os", "from m import i16, i8", "import os\n\nfrom m import i8, i16"),
        (
            "from m import first_helper, parse",
            "from m import now_utc",
            "from m import (\n    first_helper,\n    now_utc,\n    parse,\n)",
        ),
        (
            "from m import (\n    a,  # one\n    # two\n    z,\n)",
            "from m import b",
            "from m import (\n    a,  # one\n    b,\n    # two\n    z,\n)",
        ),
        ("from m import a  # why", "from m import b", "from m import (\n    a,  # why\n    b,\n)"),
        ("from m import a, c  # why", "from m import b", "from m import a, b, c  # why"),
        ("from m import a", "from m import b as c", "from m import a\nfrom m import b as c"),
        ("from m import b as c", "from m import a", "from m import a\nfrom m import b as c"),
        ("from m import *", "from m import a", "from m import *\nfrom m import a"),
        (
            "from m import a\nfrom m import c",
            "from m import b",
            "from m import a\nfrom m import b\nfrom m import c",
        ),
        (
            "import attr\nimport yaml\n\nfrom own import a",
            "import own.more",
            "import attr\nimport yaml\n\nimport own.more\nfrom own import a",
        ),
        ("from .a import x", "from ..b import y", "from ..b import y\nfrom .a import x"),
    ];
    for (before, import, after) in cases {
        check_import(before, import, after);
    }
}

#[test]
fn one_of_isorts_grids_is_filled_again() {
    check_import(
        "from m import (first_one, second_one,\n               third_one)",
        "from m import more",
        "from m import (first_one, more,\n               second_one, third_one)",
    );
}

#[track_caller]
fn check_import(before: &str, import: &str, after: &str) {
    let settings = rule("own", "old()", "new()", &format!("safe = true\nimports = ['{import}']"));
    let project = Project::with(&[("pyproject.toml", &settings)]);
    let run = project.pipe("--fix --line-length 40 -", format!("{before}\n\nold()\n"));
    assert_eq!(run.exits(0).out, format!("{after}\n\nnew()\n"));
}

#[test]
fn a_project_rule_wins_its_site_over_a_built_in_one() {
    check("say($TEXT % ($VALUE,))", "say($TEXT, $VALUE)", &[("say('%r' % (a,))", "say('%r', a)")]);
    // What a capture holds is still fixed.
    check("say($TEXT)", "tell($TEXT)", &[("say('%r' % (a,))", "tell(f'{a!r}')")]);
    check("old($A)", "new($A)", &[("x = '%r' % (old('a'),)", "x = f'{new(\"a\")!r}'")]);

    let doubted = rule("own", "say($TEXT % ($VALUE,))", "say($TEXT, $VALUE)", "");
    let project = Project::with(&[("pyproject.toml", &doubted), ("a.py", "say('%r' % (a,))\n")]);
    project.concise("--fix --show-skipped").exits(1).prints("skipped: a rule of the project's own");
    project.run("--fix --unsafe-fixes").exits(0);
    assert_eq!(project.read("a.py"), "say('%r', a)\n");
}

#[test]
fn a_rule_keeps_its_name_when_an_opt_in_rule_comes_to_have_it() {
    let settings = rule("zip-strict", "pair_up($A, $B)", "pairs($A, $B)", "safe = true");
    let source = "pair_up(a, b)\nzip('ab', 'cd')\n";
    let project = Project::with(&[("pathfix.toml", &settings), ("a.py", source)]);
    project.run("--fix --select ALL --target-version py310").exits(0);
    assert_eq!(project.read("a.py"), source.replace("pair_up", "pairs"));
}
