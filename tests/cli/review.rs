//! `--review`, with scripted answers.

use crate::support::{Project, SAFE, SAFE_FIXED, UNSAFE, UNSAFE_FIXED};

#[test]
fn each_answer_does_what_it_says() {
    let project = Project::with(&[("a.py", &UNSAFE.repeat(3))]);
    let run = project.pipe("--review", "?\ny\nn\ni\n").exits(1).says("1 fixed; 1 left");
    run.prints("(3/3) Apply this unsafe fix")
        .prints("+ z = f\"{y!r}\"")
        .prints("`y` may be a tuple")
        .prints("q - quit");
    assert_eq!(
        project.read("a.py"),
        format!("{UNSAFE_FIXED}{UNSAFE}{}  # pathfix: ignore[percent-format]\n", UNSAFE.trim_end())
    );
    project.pipe("--review", "y\n").exits(0).prints("(1/1)");
}

#[test]
fn all_covers_the_same_rule_and_reason_only() {
    let other = "n = '%d' % (y,)\n";
    let project =
        Project::with(&[("a.py", UNSAFE), ("b.py", &format!("{other}w = '%r' % other\n"))]);
    project.pipe("--review", "a\nn\n").exits(1).says("2 fixed");
    assert_eq!(project.read("b.py"), format!("{other}w = f'{{other!r}}'\n"));
}

#[test]
fn quitting_or_the_end_of_input_saves_what_was_accepted() {
    for answers in ["y\ny\nq\ny\n", "y\ny\n"] {
        let project = Project::with(&[("a.py", SAFE), ("b.py", &SAFE.repeat(2)), ("c.py", SAFE)]);
        project.pipe("--review", answers).exits(1).says("2 fixed; 2 left");
        assert_eq!(
            ["a.py", "b.py", "c.py"].map(|name| project.read(name)),
            [SAFE_FIXED, &format!("{SAFE_FIXED}{SAFE}"), SAFE]
        );
    }
}

#[test]
fn a_chain_of_path_rules_is_one_question_and_a_declined_one_imports_nothing() {
    let source = "import os\nx = os.path.abspath(os.path.join(d, '..', '..'))\n";
    let project = Project::with(&[("a.py", &format!("{source}{SAFE}"))]);
    project.pipe("--review", "n\ny\n").exits(1).prints("(2/2)");
    assert_eq!(project.read("a.py"), format!("{source}{SAFE_FIXED}"));
    project.pipe("--review", "y\n").exits(0).prints("(1/1)");
    assert!(project.read("a.py").starts_with(
        "import os\nfrom pathlib import Path\nx = str(Path(os.path.abspath(d)).parents[1])\n"
    ));
}

#[test]
fn nested_sites_are_decided_separately() {
    let source = "out = []\nfor v in xs:\n    out.append('%r' % v)\n";
    for (answers, result) in [
        ("y\ny\n", "out = [f'{v!r}' for v in xs]\n"),
        ("y\nn\n", "out = ['%r' % v for v in xs]\n"),
        ("n\ny\n", &source.replace("'%r' % v", "f'{v!r}'")),
    ] {
        let project = Project::with(&[("a.py", source)]);
        project.pipe("--review", answers);
        assert_eq!(project.read("a.py"), result);
    }
}

#[test]
fn a_suppression_comment_never_lands_in_a_string_or_after_a_backslash() {
    let project =
        Project::with(&[("a.py", "x = '''a\n%r''' % y\nz = '#%r' % y + \\\n    w  # why\n")]);
    project.pipe("--review", "i\ni\n").exits(0);
    let comment = "  # pathfix: ignore[percent-format]";
    assert_eq!(
        project.read("a.py"),
        format!("x = '''a\n%r''' % y{comment}\nz = '#%r' % y + \\\n    w  # why{comment}\n")
    );
}

#[test]
fn ignoring_one_site_does_not_undo_an_answer_about_its_neighbour() {
    let comment = "  # pathfix: ignore[percent-format]";
    let source = "out = []\nfor v in xs:\n    out.append('%r' % v)\nf('%r' % a, '%r' % b)\n";
    let project = Project::with(&[("a.py", source)]);
    project.pipe("--review", "y\ni\ni\ny\n").exits(0).says("2 fixed");
    let expected =
        format!("out = ['%r' % v for v in xs]{comment}\nf('%r' % a, f'{{b!r}}'){comment}\n");
    assert_eq!(project.read("a.py"), expected);
}
