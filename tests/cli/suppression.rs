//! Comments that silence findings.

use crate::support::{Project, SAFE};

fn findings(source: &str) -> usize {
    let run = Project::new().pipe("--output-format concise -", source);
    assert_ne!(run.code, 2, "{}", run.err);
    run.out.lines().count()
}

#[test]
fn a_comment_silences_only_the_rules_that_it_names() {
    let with = |comment: &str| findings(&format!("{}  {comment}\n", SAFE.trim_end()));
    for comment in [
        "# pathfix: ignore",
        "# pathfix: ignore[parent-chain, percent-format]",
        "# noqa",
        "# noQA",
        "# noqa: E501,UP031",
        "# type: ignore # noqa:UP031 (why)",
    ] {
        assert_eq!(with(comment), 0, "{comment}");
    }
    for comment in [
        "# pathfix: ignore[parent-chain]",
        "# noqa: E501",
        "# noqa: UP0310",
        "# noqanother",
        "# ruff: noqa",
        "# noqa: E501 unlike UP031",
        "; y = '# noqa'",
        "\n# noqa",
    ] {
        assert_eq!(with(comment), 1, "{comment}");
    }
}

#[test]
fn any_line_of_a_site_will_do() {
    for (site, code) in [
        ("x = '%r' % (\n    y,\n)\n", "UP031"),
        ("out = {}\nfor v in xs:\n    out[v] = 1\n", "PERF403"),
        ("def f(\n    __x,\n): pass\n", "PYI063"),
    ] {
        assert_eq!(findings(site), 1);
        for (end, _) in site.match_indices('\n') {
            assert_eq!(
                findings(&format!("{}  # noqa: {code}{}", &site[..end], &site[end..])),
                0,
                "{site} at {end}"
            );
        }
    }
}

#[test]
fn so_will_the_line_of_a_parenthesis_that_the_fix_would_remove() {
    assert_eq!(findings("x = (\n    '%r' % (y,)\n)  # noqa: UP031\n"), 0);
}

#[test]
fn a_whole_file_can_be_skipped() {
    assert_eq!(findings(&format!("{SAFE}# pathfix: skip-file\n")), 0);
    assert_eq!(findings(&format!("# ruff: noqa: UP031\n{SAFE}")), 0);
    assert_eq!(findings("# pathfix: skip-file\nx = (\n"), 0);
    assert_eq!(findings(&format!("'''\n# pathfix: skip-file\n'''\n{SAFE}")), 1);
}

#[test]
fn a_word_that_only_starts_like_skip_file_hides_no_syntax_error() {
    let source = format!("# pathfix: skip-files\n{SAFE}x y\n");
    let run = Project::new().pipe("--parse-all --diff -", source).exits(2);
    assert!(!run.err.contains("internal error"), "{}", run.err);
}

/// The lines with a finding, where `S` is a statement with a site and `E` an expression that is one.
fn reported_lines(sketch: &str) -> Vec<usize> {
    let source = sketch.replace("S\n", SAFE).replace("E,", "'%r' % (y,),");
    let run = Project::new().pipe("--output-format concise -", source);
    run.out.lines().map(|line| line.split(':').nth(1).unwrap().parse().unwrap()).collect()
}

/// The expected lines are those that ruff 0.17.8 reports.
#[test]
fn ruffs_comments_reach_as_far_as_in_ruff() {
    let cases: &[(&str, &[usize])] = &[
        ("E,  # ruff: ignore[E501, UP031] why\nS\n", &[2]),
        ("E,  # ruff: ignore\nE,  # ruff: ignore[ALL]\nE,  # noqa:E501UP031\n", &[1, 2]),
        ("# ruff: ignore[UP031]\n\n# more\nx = [\n    E,\n    E,\n]\nS\n", &[8]),
        ("# ruff: ignore[UP031]\ndef f(a=E,):\n    S\n", &[3]),
        ("# ruff: ignore[UP031]\nif a: S\nS\n", &[3]),
        ("x = [\n    # ruff: ignore[UP031]\n    E,\n    E,\n]\n", &[4]),
        ("S\n# ruff: file-ignore[UP031]\n", &[]),
        ("def f():\n    # ruff: file-ignore[UP031]\n    S\n", &[3]),
        ("S\n# ruff: disable[UP031]\nS\n# ruff: enable[UP031]\nS\n", &[1, 5]),
        ("def f():\n    S\n    # ruff: disable[UP031]\n    if a:\n        S\nS\n", &[2, 6]),
        ("# ruff: disable[UP031]\ndef f():\n    # ruff: enable[UP031]\n    S\nS\n", &[]),
        ("# ruff: disable[UP031, E501]\nS\n# ruff: enable[UP031]\nS\n", &[]),
        ("def f():\n    pass\n    # ruff: disable[UP031]\nS\n", &[4]),
        ("a = 1  # ruff: disable[UP031]\nS\n", &[2]),
    ];
    for (sketch, lines) in cases {
        assert_eq!(reported_lines(sketch), *lines, "{sketch}");
    }
}

#[test]
fn ruffs_other_names_for_a_finding_will_do() {
    assert_eq!(findings("out = []\nfor x in xs:\n    out.append(x)  # noqa: PERF402\n"), 0);
    assert_eq!(findings("'%r' % (y,)  # ruff: ignore[printf-string-formatting]\n"), 0);
}

#[test]
fn a_misspelt_rule_gets_a_warning_and_no_more() {
    let project = Project::with(&[
        ("a.py", "x = 1  # pathfix: ignore[parent-chain, percent-fromat]\n"),
        ("b.py", "x = '# pathfix: ignore[prose]'  # pathfix: ignore[UP031, loop-to-extend]\n"),
    ]);
    let warning = "warning: a.py:1:8: unknown rule `percent-fromat` in this comment; \
        did you mean `percent-format`?";
    assert_eq!(project.run("").exits(0).says(warning).err.matches("warning").count(), 1);
}

#[test]
fn a_line_that_is_closed_to_flynt_gets_no_f_string() {
    for comment in ["# noqa: flynt", "# noqa: E501, flynt", "# flynt: skip", "#flynt:skip"] {
        assert_eq!(findings(&format!("{}  {comment}\n", SAFE.trim_end())), 0, "{comment}");
    }
    assert_eq!(findings(&format!("{}  # flynt: skipped this\n", SAFE.trim_end())), 1);
    assert_eq!(findings("def f(__a): ...  # flynt: skip\n"), 1);
}

#[test]
fn ruffs_codes_and_names_silence_sets_and_path_functions() {
    let imports = "import os\nfrom pathlib import Path\n";
    for (code, comment) in [
        ("print(os.path.getctime(Path('x')))", "# noqa: PTH205"),
        ("print(os.path.getmtime(Path('x')))", "# ruff: ignore[os-path-getmtime]"),
        ("s = set()\nfor x in xs: s.add(x)", "# noqa: FURB142"),
    ] {
        let project = Project::new();
        project.pipe("--select ALL -", format!("{imports}{code}\n")).exits(1);
        project.pipe("--select ALL -", format!("{imports}{code}  {comment}\n")).exits(0);
    }
}

#[test]
fn ruffs_codes_select_and_silence_the_rules_for_logging_and_collections() {
    for (code, site) in [
        ("G004", "logging.info(f'{table}')"),
        ("SIM118", "print(1 in table.keys())"),
        ("PLC0206", "for key in table: print(key, table[key])"),
        ("FURB142", "for key in table: seen.add(key)"),
        ("B905", "zip('ab', 'cd')"),
    ] {
        let run = |comment: &str| {
            let source =
                format!("import logging\ndef show(table: dict, seen):\n    {site}{comment}\n");
            Project::new().pipe(&format!("--select {code} --target-version py310 -"), source)
        };
        run("").exits(1);
        run(&format!("  # noqa: {code}")).exits(0);
    }
}
