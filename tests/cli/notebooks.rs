//! Jupyter notebooks.

use serde_json::json;

use crate::support::Project;

const LOOP: &str = "out = []\nfor v in xs:\n    out.append(v + 1)";
const COMPREHENSION: &str = "out = [v + 1 for v in xs]";

/// A Markdown cell, then these code cells, in an unusual JSON layout.
fn notebook(cells: &[&str]) -> String {
    let cell = |source: &&str| {
        let lines: Vec<_> = source
            .split_inclusive('\n')
            .map(|line| json!(line).to_string().replace('é', "\\u00e9"))
            .collect();
        format!(
            ",\r\n {{\"source\": [\r\n   {}\r\n ], \"cell_type\" : \"code\", \"outputs\": [1.50, \"\\/\"]}}",
            lines.join(",\r\n   ")
        )
    };
    format!(
        "{{\"cells\": [{{\"cell_type\": \"markdown\", \"source\": \"'%r' % (y,)\"}}{}], \"nbformat\": 4}}",
        cells.iter().map(cell).collect::<String>()
    )
}

#[track_caller]
fn check(before: &[&str], after: &[&str]) {
    let project = Project::with(&[("a.ipynb", &notebook(before))]);
    project.run("--fix").exits(0);
    assert_eq!(project.read("a.ipynb"), notebook(after));
}

#[test]
fn only_the_changed_source_lines_differ() {
    check(&["a = 'é'\nb = 'é%r' % (y,)", LOOP], &["a = 'é'\nb = f'é{y!r}'", COMPREHENSION]);
}

#[test]
fn outputs_may_hold_numbers_that_json_lacks() {
    let with_plot = |cell| notebook(&[cell]).replace("1.50", "NaN, Infinity, -Infinity");
    let project = Project::with(&[("a.ipynb", &with_plot("b = '\"NaN %r' % (NaN,)"))]);
    project.run("--fix").exits(0);
    assert_eq!(project.read("a.ipynb"), with_plot("b = f'\"NaN {NaN!r}'"));
}

#[test]
fn magics_are_left_alone() {
    let magics = "%matplotlib inline\n!echo '%r' % (y,) \\\n  more\nfiles = !ls\nlen?\nif a:\n    %time f()\n";
    let others = ["%%bash\necho '%r' % (y,) (", "pip install a-b"];
    check(
        &[&format!("{magics}x = ('%r'\n% (y,))"), others[0], others[1]],
        &[&format!("{magics}x = f'{{y!r}}'"), others[0], others[1]],
    );
}

#[test]
fn cells_share_one_namespace() {
    for later in ["print(v)", "!echo {v}", "%%time\nprint(v)"] {
        check(&[LOOP, later], &[LOOP, later]);
    }
    let split = ["out = []", "for v in xs:\n    out.append(v + 1)"];
    check(&split, &split);
    check(&["n = 1", "x = '%d' % n"], &["n = 1", "x = f'{n}'"]);
}

#[test]
fn findings_and_errors_name_the_cell() {
    let project = Project::with(&[
        ("a.ipynb", &notebook(&["a = 1", "\nx = '%r' % y"])),
        ("b.ipynb", &notebook(&["x = ("])),
        ("c.ipynb", "{\"cells\": ["),
    ]);
    project
        .concise("")
        .exits(2)
        .prints("a.ipynb:cell 3:2:5:")
        .says("b.ipynb:cell 2:1:5:")
        .says("c.ipynb:1:11: not a valid notebook");
    assert_eq!(project.run("--output-format json a.ipynb").json()[0]["cell"], 3);
}

#[test]
fn other_languages_are_not_python() {
    let content = json!({"metadata": {"kernelspec": {"language": "R"}}, "cells": [{"cell_type": "code", "source": "x <- ("}]});
    Project::with(&[("a.ipynb", &content.to_string())]).run("").exits(0);
}

#[test]
fn a_magic_may_call_by_keyword_but_prose_binds_nothing() {
    let called = ["def f(__a): return __a", "%time f(__a=1)"];
    check(&called, &called);
    check(
        &["%%markdown\nlen of it", "  y = 1", "x = '%d' % len(y)"],
        &["%%markdown\nlen of it", "  y = 1", "x = f'{len(y)}'"],
    );
}

#[test]
fn some_magics_may_bind_any_name() {
    let site = "x = '%d' % n";
    for cell in [
        "%run cfg.py",
        "run cfg.py",
        "%store -r",
        "%load cfg.py",
        "%pylab inline",
        "%autoreload 2",
        "%%capture\n%run cfg.py",
        "%%time\nfrom cfg import *",
        "%%time\ndef n(): pass",
        "%unheard_of",
        "get_ipython().run_line_magic('run', 'cfg.py')",
        "out = %run exec",
        ">>> %run cfg.py",
    ] {
        let project = Project::with(&[("a.ipynb", &notebook(&["n = 1", cell, site]))]);
        project.concise("").exits(1).prints("unsafe: `n` may");
    }
    for cell in ["%matplotlib inline", "!ls", "%time f()", "%%bash\necho a", "%timeit f(n)"] {
        check(&["n = 1", cell, site], &["n = 1", cell, "x = f'{n}'"]);
    }
}

#[test]
fn a_pasted_session_is_left_alone() {
    for session in [">>> x = 1\n>>> for a in b:\n...     '%r' % (a,)", "In [1]: x = '%r' % (a,)"] {
        check(&[session, "'%r' % (y,)"], &[session, "f'{y!r}'"]);
    }
    check(&["'''\n>>> a\n'''\n'%r' % (y,)"], &["'''\n>>> a\n'''\nf'{y!r}'"]);
}

#[test]
fn format_3_is_read_and_stays_format_3() {
    let old = |code: &str| {
        let cells =
            json!([{"cell_type": "heading"}, {"cell_type": "code", "input": ["a = 1\n", code]}]);
        json!({"nbformat": 3, "worksheets": [{"cells": cells}]}).to_string()
    };
    let project = Project::with(&[("a.ipynb", &old("'%r' % (y,)")), ("b.ipynb", "{}")]);
    project.concise("").prints("a.ipynb:cell 2:2:1:").says("b.ipynb: not a valid notebook");
    project.run("--fix a.ipynb").exits(0);
    assert_eq!(project.read("a.ipynb"), old("f'{y!r}'"));
}

#[test]
fn a_cell_in_one_of_databricks_languages_is_left_alone() {
    let (site, fixed) = ("x = '%r' % (y,)", "x = f'{y!r}'");
    for cell in [
        "%sql\nSELECT a,\n       b\nFROM t",
        "%sql SELECT a\nFROM t WHERE b LIKE '%a%'",
        "%md\nWe don't need it",
        "%md-sandbox <p>(a\n  b</p>",
        "%sh\nls -la | wc",
        "%r\nx = '%r' % (y,)",
    ] {
        check(&[cell, site], &[cell, fixed]);
    }
    // In Jupyter, the magic ends with its line.
    check(&[&format!("%sql SELECT 1\n{site}")], &[&format!("%sql SELECT 1\n{fixed}")]);
    check(&[&format!("%python\n{site}")], &[&format!("%python\n{fixed}")]);
}

#[test]
fn a_magic_may_be_assigned_to_any_target() {
    for target in ["times[n]", "times['a=%b']", "runs[n % 2].time", "(a, b)", "a: int", "f(k=1).a"]
    {
        let cell = format!("for n in sizes:\n    {target} = %timeit -o sum(range(n))");
        check(&[&cell, "x = '%r' % (y,)"], &[&cell, "x = f'{y!r}'"]);
    }
}

#[test]
fn a_notebook_in_another_language_gets_a_note() {
    for metadata in [
        json!({"kernelspec": {"language": "R"}}),
        json!({"application/vnd.databricks.v1+notebook": {"language": "R"}, "language_info": {"name": "python"}}),
    ] {
        let cells = [json!({"cell_type": "code", "source": "x <- c(1"})];
        let notebook = json!({"cells": cells, "metadata": metadata}).to_string();
        let project = Project::with(&[("a.ipynb", &notebook)]);
        project.run("").exits(0).says("a.ipynb: its language is R, so left alone");
    }
}
