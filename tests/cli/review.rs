//! `--review`, with scripted answers.

use std::io::{Read, Write};
use std::process::Stdio;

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

#[test]
fn a_question_shows_the_lines_around_and_where_each_doubted_name_is_defined() {
    let source = "\
class Job:
    def __init__(self, size):
        self.size = size

    def report(self, items):
        count = 0
        count = items.total
        a = 1
        b = 2
        c = 3
        print('%r of %d, %d' % (a, count, self.size))
        d = 4
        e = 5
        f = 6
        g = 7
";
    let expected = "\
a.py:11:15: percent-format use an f-string instead of `%` formatting
  3 |         self.size = size
    |         --------- `self.size` is defined here
    :
  7 |         count = items.total
    |         ----- `count` is defined here
  8 |         a = 1
  9 |         b = 2
 10 |         c = 3
 11 |         print('%r of %d, %d' % (a, count, self.size))
    |               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
 12 |         d = 4
 13 |         e = 5
 14 |         f = 6
    - ";
    Project::with(&[("a.py", source)]).pipe("--review", "n\n").prints(expected);
}

/// Answers `y` to everything, but only after `edit` has been saved during the first question.
fn review_while_saving(project: &Project, (name, content): (&str, &str)) -> String {
    let mut command = project.command("--review");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut review = command.spawn().unwrap();
    review.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    project.write(name, content);
    review.stdin.take().unwrap().write_all(b"y\ny\n").unwrap();
    String::from_utf8(review.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn a_caller_saved_while_the_review_waits_is_seen() {
    let function = "def g(__a):\n    return __a\n";
    let project = Project::with(&[("b.py", &format!("{function}{SAFE}"))]);
    let said = review_while_saving(&project, ("c.py", "from b import g\ng(__a=1)\n"));
    assert!(said.contains("b.py:1:7: left alone, because a change in another file"), "{said}");
    assert_eq!(project.read("b.py"), format!("{function}{SAFE_FIXED}"));

    let project = Project::with(&[("a.py", SAFE), ("b.py", function)]);
    let with_caller = format!("{function}g(__a=1)\n");
    review_while_saving(&project, ("b.py", &with_caller));
    assert_eq!([project.read("a.py"), project.read("b.py")], [SAFE_FIXED, &with_caller]);
}

#[test]
fn safe_only_in_the_settings_hides_nothing_from_a_review_and_can_be_overridden() {
    let project = Project::with(&[("pathfix.toml", "safe-only = true"), ("m.py", UNSAFE)]);
    project.run("").exits(0);
    project.concise("--no-safe-only").exits(1).prints("percent-format");
    project.run("--no-safe-only --safe-only").exits(0);
    project.pipe("--review --safe-only", "y\n").exits(0);
    assert_eq!(project.read("m.py"), UNSAFE);
    project.pipe("--review", "y\n").exits(0);
    assert_eq!(project.read("m.py"), UNSAFE_FIXED);
}
