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
