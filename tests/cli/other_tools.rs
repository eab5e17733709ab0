//! What is taken from the settings of ruff, black and flake8.

use crate::support::{Project, SAFE, fixed};

fn line_length(files: &[(&str, &str)]) -> String {
    let project = Project::with(files);
    project.write("sub/a.py", "");
    let out = project.run("--show-settings sub").exits(0).out;
    out.lines().find_map(|line| line.strip_prefix("line-length = ")).unwrap().to_owned()
}

#[test]
fn ruffs_nearest_file_wins_whole_unless_it_extends_another() {
    let outer = ("pyproject.toml", "[tool.ruff]\nline-length = 120");
    assert_eq!(line_length(&[outer, ("sub/pyproject.toml", "[project]")]), "120");
    assert_eq!(line_length(&[outer, ("sub/ruff.toml", "")]), "88");
    assert_eq!(line_length(&[outer, ("sub/ruff.toml", "extend = '../pyproject.toml'")]), "120");
    assert_eq!(line_length(&[outer, ("ruff.toml", "")]), "88");
    let both = [("ruff.toml", "line-length = 99"), (".ruff.toml", "line-length = 70")];
    assert_eq!(line_length(&both), "70");
}

#[test]
fn flake8_gives_the_line_length_as_a_last_resort() {
    let flake8 =
        "[other]\nmax-line-length = 1\n[flake8]\nignore =\n  E1\nmax_line_length = 100 # ok\n";
    for name in [".flake8", "setup.cfg", "tox.ini"] {
        assert_eq!(line_length(&[(name, flake8)]), "100");
    }
    assert_eq!(line_length(&[(".flake8", flake8), ("pyproject.toml", "[tool.black]")]), "88");
    assert_eq!(line_length(&[(".flake8", flake8), ("ruff.toml", "line-length = 110")]), "110");
}

/// Each expectation is what ruff 0.17.8 reports for `t/a.py`.
#[test]
fn em102_is_selected_where_ruff_would_report_it() {
    for (own, extended, is_reported) in [
        ("", "", false),
        ("lint.select = ['E']", "", false),
        ("lint.select = ['ALL']", "", true),
        ("select = ['EM1']", "", true),
        ("lint.extend-select = ['EM']", "", true),
        ("lint.select = ['ALL']\nlint.ignore = ['EM']", "", false),
        ("lint.select = ['EM102']\nlint.ignore = ['EM']", "", true),
        ("lint.select = ['EM']\nlint.ignore = ['EM101']", "", true),
        ("", "lint.select = ['EM']", true),
        ("lint.select = ['F']", "lint.select = ['EM']", false),
        ("lint.extend-ignore = ['ALL']", "lint.select = ['EM102']", false),
        ("lint.select = ['EM']", "lint.ignore = ['EM102']", true),
        ("lint.select = ['EM']", "lint.select = []\nlint.ignore = ['EM102']", false),
        ("lint.per-file-ignores = {'t/*' = ['EM']}", "lint.select = ['EM']", false),
        ("lint.per-file-ignores = {'t' = ['EM']}", "lint.select = ['EM']", true),
        ("lint.per-file-ignores = {'!src/*' = ['ALL']}", "lint.select = ['EM']", false),
        ("lint.select = ['EM']", "lint.per-file-ignores = {'t/*' = ['EM']}", true),
        ("lint.select = ['EM']", "lint.extend-per-file-ignores = {'a.py' = ['EM']}", false),
        ("lint.select = ['EM']", "lint.per-file-ignores = {'**/t/*.py' = ['EM']}", true),
        ("lint.select = ['EM']", "lint.per-file-ignores = {'../t/*' = ['EM']}", false),
        ("lint.select = ['EM']\nextend-exclude = ['t']", "", false),
    ] {
        let own = format!("extend = 'base/rules.toml'\n{own}");
        let project = Project::with(&[("ruff.toml", &own), ("base/rules.toml", extended)]);
        let shown = project.run("--show-settings t/a.py").exits(0).out;
        assert_eq!(shown.contains("EM102"), is_reported, "{own}\nover\n{extended}");
    }
}

#[test]
fn findings_in_other_peoples_code_get_one_note_with_a_setting_that_works() {
    let tools = "[tool.ruff]\nextend-exclude = ['*_pb2.py', 'unused']\n\
        [tool.black]\nextend-exclude = '''\n^/(\n  docs/old  # comment\n)/\n'''\n[tool.pathfix]\n";
    let project = Project::with(&[
        ("pyproject.toml", &format!("{tools}extend-exclude = ['mine']\n")),
        ("third_party/clean.py", ""),
    ]);
    for name in
        ["a.py", "a_pb2.py", "docs/old/a.py", "mine/a.py", "p/_vendor/a.py", "p/_vendor/q/a.py"]
    {
        project.write(name, SAFE);
    }
    let setting = r#"extend-exclude = ["mine", "*_pb2.py", "docs/old", "p/_vendor"]"#;
    let run = project.run("").says("under [tool.pathfix] in pyproject.toml").says(setting);
    assert_eq!(run.err.matches("extend-exclude").count(), 1);

    project.write("pyproject.toml", format!("{tools}{setting}\n"));
    let run = project.concise("");
    assert_eq!(run.paths(), ["a.py"]);
    assert!(!run.err.contains("extend-exclude"));
}

#[test]
fn the_setting_to_paste_starts_from_our_own_file() {
    let project = Project::with(&[
        ("app/ruff.toml", "exclude = ['gen/*']"),
        ("app/gen/deep/a.py", SAFE),
        ("extern/six/pyproject.toml", "[project]"),
        ("extern/six/a.py", SAFE),
    ]);
    project.run("--diff").says(r#"in pathfix.toml: extend-exclude = ["./extern", "app/gen"]"#);
}

#[test]
fn a_fix_does_not_newly_break_em102() {
    let source = "raise ValueError(\"bad %r\" % (x,))\n";
    let project = Project::with(&[
        ("ruff.toml", "[lint]\nselect = ['EM']\nper-file-ignores = {'free.py' = ['EM102']}"),
        ("free.py", source),
        ("strict.py", source),
    ]);
    assert_eq!(project.concise("").paths(), ["free.py"]);
}

#[test]
fn the_setting_to_paste_hides_no_more_than_the_other_tool_does() {
    for tools in
        ["[tool.ruff]\nextend-exclude = ['gen/']", "[tool.black]\nextend-exclude = '^/gen/'"]
    {
        let project =
            Project::with(&[("pyproject.toml", tools), ("gen/a.py", SAFE), ("src/gen/b.py", SAFE)]);
        let setting = r#"extend-exclude = ["./gen"]"#;
        project.run("").says(setting);
        project.write("pathfix.toml", setting);
        assert_eq!(project.concise("").paths(), ["src/gen/b.py"]);
    }
}

#[test]
fn flake8_and_pylint_give_their_own_line_lengths() {
    assert_eq!(line_length(&[(".flake8", "[flake8]\nignore = W503")]), "79");
    assert_eq!(line_length(&[(".flake8", "[flake8]\nextend-ignore = E501")]), "88");
    assert_eq!(line_length(&[(".pylintrc", "[FORMAT]\nmax-line-length=110")]), "110");
    assert_eq!(
        line_length(&[("pyproject.toml", "[tool.pylint.format]\nmax-line-length = 90")]),
        "90"
    );
}

#[test]
fn no_f_string_is_logged_where_ruff_or_pylint_would_report_it() {
    let source = "log.info('%r' % (a,))\n";
    for (name, content, is_forbidden) in [
        ("ruff.toml", "lint.select = ['G']", true),
        ("ruff.toml", "lint.select = ['ALL']\nlint.ignore = ['G004']", false),
        ("ruff.toml", "lint.select = ['G']\nlint.per-file-ignores = {'a.py' = ['G']}", false),
        (".pylintrc", "[MAIN]\njobs=2", true),
        ("pylintrc", "[MESSAGES CONTROL]\ndisable=C,\n  # why\n  W1203", false),
        ("pylintrc", "[MESSAGES CONTROL]\ndisable=all\nenable=logging-fstring-interpolation", true),
        ("setup.cfg", "[pylint.messages_control]\ndisable = W", false),
        ("setup.cfg", "[metadata]\nname = pylint-plugin", false),
        ("tox.ini", "[pylint]\ndisable = R", true),
        ("pyproject.toml", "[tool.pylint.main]\njobs = 2", true),
        ("pyproject.toml", "[tool.pylint.'messages control']\ndisable = ['logging']", false),
        ("pylintrc.toml", "[tool.pylint]\nenable = 'all'\ndisable = 'C0301, W1203'", false),
    ] {
        let project = Project::with(&[(name, content), ("a.py", source)]);
        let report = project.concise("--show-skipped").out;
        assert_eq!(
            report.contains("forbids an f-string in a logging call"),
            is_forbidden,
            "{content}"
        );
    }
}

const LONG_MESSAGE: &str =
    "the job with the long name %r was taken off the queue by a worker, and that one is called %r";

#[test]
fn a_message_is_cut_only_where_a_line_length_is_enforced() {
    for (name, content, is_cut) in [
        ("README", "", false),
        ("pathfix.toml", "line-length = 88", true),
        ("ruff.toml", "line-length = 88", true),
        ("ruff.toml", "lint.select = ['E']", true),
        ("ruff.toml", "line-length = 88\nlint.extend-select = ['I']", false),
        ("ruff.toml", "lint.select = ['E']\nlint.per-file-ignores = {'a.py' = ['E501']}", false),
        ("pyproject.toml", "[tool.black]", false),
        (
            "pyproject.toml",
            "[tool.black]\nline-length = 88\n[tool.ruff.lint]\nignore = ['E501']",
            false,
        ),
        (".flake8", "[flake8]", true),
        (".flake8", "[flake8]\nmax-line-length = 88\nignore =\n  W503,\n  E5", false),
        (".flake8", "[flake8]\nselect = F", false),
        (".flake8", "[flake8]\nextend-select = B950\nextend-ignore = E501", true),
        (".pylintrc", "[MAIN]", true),
        (".pylintrc", "[MAIN]\ndisable = line-too-long", false),
    ] {
        let source = format!("print('{LONG_MESSAGE}' % (a, b))\n");
        let project = Project::with(&[(name, content), ("a.py", &source)]);
        project.run("--fix").exits(0);
        assert_eq!(project.read("a.py").matches("f'").count() > 1, is_cut, "{name}: {content}");
    }
}

#[test]
fn without_settings_a_message_is_cut_in_a_file_that_keeps_its_lines_short() {
    let (head, tail) = LONG_MESSAGE.split_at(41);
    let site = format!(
        "print(\n    '{head}'\n    '{tail}'\n    % (first_argument, second_argument_which_has_a_long_name)\n)\n"
    );
    let longest_line = |other: &str| {
        let result = fixed(&format!("{other}{}{site}", "x = 1\n".repeat(199)), "");
        result.lines().skip(200).map(str::len).max()
    };
    assert!(longest_line("x = 1\n") <= Some(88));
    assert!(longest_line(&format!("x = '{LONG_MESSAGE}'  # noqa: E501\n")) <= Some(88));
    assert!(longest_line(&format!("x = '{LONG_MESSAGE}'\n")) > Some(88));
}

#[test]
fn a_message_that_stays_whole_is_laid_out_as_a_formatter_would() {
    let whole = LONG_MESSAGE.replace("%r", "{a!r}");
    for (before, after) in [
        ("x = {}\n", "x = {}\n"),
        ("print({})\n", "print(\n    {}\n)\n"),
        ("run(a, help={})\n", "run(\n    a,\n    help={},\n)\n"),
        ("x = [{}, 1]\n", "x = [\n    {},\n    1,\n]\n"),
    ] {
        let source = before.replace("{}", &format!("'{LONG_MESSAGE}' % (a, a)"));
        assert_eq!(fixed(&source, ""), after.replace("{}", &format!("f'{whole}'")));
    }
}

#[test]
fn a_comprehension_that_only_copies_is_skipped_where_it_is_linted() {
    let source = "found = {}\nfor key, value in pairs:\n    found[key] = value\n";
    let project = Project::with(&[("a.py", source)]);
    project.run("").exits(1);
    project.write("ruff.toml", "lint.select = ['C4']");
    project.concise("--show-skipped").exits(0).prints("(C416)");
}

/// mypy takes the type of a bare `[]` from `append` or from `extend([...])`, but not from a generator.
#[test]
fn extend_leaves_mypy_the_type_of_the_list() {
    let extended = |parameter: &str, creation: &str, item: &str| {
        let source = format!(
            "def f({parameter}):\n    {creation}\n    if rows:\n        \
             for row in rows:\n            out.append({item})\n    return out\n"
        );
        let result = fixed(&source, "--select loop-to-extend --unsafe-fixes");
        result.lines().find(|line| line.contains("extend")).unwrap().trim().to_owned()
    };
    assert_eq!(
        extended("rows: tuple", "out = []", "g(row)"),
        "out.extend([g(row) for row in rows])"
    );
    assert_eq!(extended("rows: tuple", "out = []", "row"), "out.extend(list(rows))");
    assert_eq!(extended("rows: list", "out = list()", "row"), "out.extend(rows)");
    for (parameter, creation) in [
        ("rows", "out = []"),
        ("rows: tuple", "out: list = []"),
        ("rows: tuple", "out = []  # type: list"),
        ("rows: tuple", "out = []; out.append(0)"),
        ("rows: tuple, out: list", "out = []"),
    ] {
        assert_eq!(extended(parameter, creation, "g(row)"), "out.extend(g(row) for row in rows)");
    }
}

#[test]
fn a_list_for_mypy_is_unsafe_where_the_half_filled_one_may_be_seen() {
    let report = |body: &str| {
        let source = format!("def f(rows: list, seen):\n    out = []\n{body}");
        Project::new().pipe("--select loop-to-extend -", source).exits(1).out
    };
    let filling = "        for row in rows:\n            out.append(g(row))\n";
    assert!(
        !report(&format!("    for _ in seen:\n{filling}        out.sort()\n")).contains("unsafe")
    );
    let handed_on = format!("    for _ in seen:\n{filling}        seen.append(out)\n");
    assert!(report(&handed_on).contains("[unseen-while-filling]"));
    let caught = format!("    try:\n{filling}    except ValueError:\n        print(out)\n");
    assert!(report(&caught).contains("[unread-after-error]"));
}
