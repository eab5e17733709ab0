//! Huge and deep input is fixed or refused, and never crashes. benches/limits.py times it.

use crate::support::{Project, SAFE, SAFE_FIXED};

#[track_caller]
fn is_refused(source: &str, message: &str) {
    let project = Project::with(&[("a.py", source)]);
    project.run("--fix").exits(2).says(message);
    assert!(project.read("a.py") == source);
}

#[track_caller]
fn is_fixed(before: &str, after: &str) {
    let project = Project::with(&[("a.py", before)]);
    project.run("--fix --unsafe-fixes").exits(0);
    assert!(project.read("a.py") == after);
}

fn nested_blocks(levels: usize, site: &str) -> String {
    (0..levels).map(|level| format!("{}if a:\n", " ".repeat(level))).collect::<String>()
        + &" ".repeat(levels)
        + site
}

#[test]
fn past_a_limit_the_refusal_is_clear() {
    is_refused(&nested_blocks(600, SAFE), "indented more than 200 levels deep");
    is_refused(
        &format!("{}{}\n{SAFE}", "(".repeat(100_000), ")".repeat(100_000)),
        "brackets are nested more than 500 deep",
    );
    is_refused(
        &format!("x = '%r' % ({}1,)\n", "a + ".repeat(100_000)),
        "nested more than 10000 deep",
    );
    is_refused(
        &format!("x = '%r' % (y,), [{}]\n", "1,".repeat(600_000)),
        "more than 1000000 tokens",
    );
    is_refused(
        &format!("x = {}1{}\n", "f'{".repeat(1000), "}'".repeat(1000)),
        "f-strings are nested more than 400 deep",
    );
    is_refused(&"a\n".repeat(1_000_001), "more than 1000000 statements");
    let long_template = format!("x = '{}%r' % (y,)\n", "x".repeat(2 << 20));
    Project::new()
        .pipe("--show-skipped -", long_template)
        .exits(0)
        .prints("the template is longer than 1 MB");
    let project = Project::new();
    std::fs::File::create(project.path("a.py")).unwrap().set_len(65 << 20).unwrap();
    project.run("").exits(2).says("larger than the limit of 64 MB");
}

#[test]
fn below_the_limits_files_are_fixed_normally() {
    let around = |head: String| is_fixed(&format!("{head}{SAFE}"), &format!("{head}{SAFE_FIXED}"));
    around(format!("def f():\n    y = 1\n{}    ", "    # comment\n".repeat(20_000)));
    around(format!("a = 1 {}+ 2\n", "\\\n".repeat(100_000)));
    around(format!("y = {}1\n", "a + ".repeat(9_000)));
    around(format!("y = {}{}\n", "[".repeat(490), "]".repeat(490)));
    around(format!("text = '{}'; ", "x".repeat(10 << 20)));
    is_fixed(
        &nested_blocks(190, "x = '%r' % y  # noqa: E501\n"),
        &nested_blocks(190, "x = f'{y!r}'  # noqa: E501\n"),
    );
    is_fixed(&SAFE.repeat(50_000), &SAFE_FIXED.repeat(50_000));
}

#[test]
fn what_lies_past_a_search_budget_is_not_taken_as_safe() {
    let deleted = format!(
        "def f(xs):\n{}    if not xs:\n        del out\n    for v in xs:\n        out.append(1)\n",
        "    out = [0]\n".repeat(300)
    );
    let entries: String = (0..102).map(|index| format!("'k{index}': g(), ")).collect();
    let fields: String = (0..100).chain([101, 100]).map(|index| format!("%(k{index})r ")).collect();
    let reordered = format!("x = '{fields}' % {{{entries}}}\n");
    for (source, reason) in [(deleted, "may be unbound"), (reordered, "in another order")] {
        let run = Project::new().pipe("--select ALL --output-format concise -", source);
        run.exits(1).prints("unsafe: ").prints(reason);
    }
}
