//! Where a new import goes, and what becomes of the comments around it.

use crate::support::{Project, finish, python};

/// A default fix that needs `Path`, and its result.
const CLIMB: &str = "os.path.dirname(os.path.dirname(os.path.realpath(__file__)))";
const CLIMBED: &str = "str(Path(__file__).resolve().parents[1])";

fn rename(from: &str, to: &str) -> String {
    let name = from.replace(['.', '_'], "-").to_lowercase();
    format!(
        "[[rules]]\nname = '{name}'\nsafe = true\nrename = {{ from = '{from}', to = '{to}' }}\n"
    )
}

fn pattern(import: &str) -> String {
    let rule = "name = 'own'\nsafe = true\npattern = 'legacy($A)'\nreplace = 'modern($A)'";
    format!("[[rules]]\n{rule}\nimports = ['{import}']\n")
}

/// Each case is a file, a line `=>`, and what `--fix` makes of it. Without that line it stays.
/// `@@` stands for [`CLIMB`] before the line, and for [`CLIMBED`] after it.
#[track_caller]
fn check_in(project: &Project, cases: &[&str]) {
    for case in cases {
        let (before, after) = match case.split_once("\n=>\n") {
            Some((before, after)) => (before.replace("@@", CLIMB), after.replace("@@", CLIMBED)),
            None => (case.replace("@@", CLIMB), case.replace("@@", CLIMB)),
        };
        for line_end in ["\n", "\r\n"] {
            project.write("app.py", format!("{before}\n").replace('\n', line_end));
            for _ in 0..2 {
                project.run("--fix app.py").exits(0);
                assert_eq!(project.read("app.py"), format!("{after}\n").replace('\n', line_end));
            }
        }
    }
}

#[track_caller]
fn check(settings: &str, cases: &[&str]) {
    check_in(&Project::with(&[("pathfix.toml", settings)]), cases);
}

#[test]
fn a_new_import_goes_where_the_old_one_stood() {
    check(
        "",
        &[
            "def f():\n    import os\n\n    return @@\n=>\ndef f():\n    from pathlib import Path\n\n    return @@",
            "import sys\n\nif sys.argv:\n    import os\n    x = @@\n=>\n\
             import sys\n\nif sys.argv:\n    from pathlib import Path\n    x = @@",
            "if a:\n    import os\nelse:\n    import os\nx = @@\n=>\n\
             if a:\n    from pathlib import Path\nelse:\n    from pathlib import Path\nx = @@",
            "import a\n\na.patch()\nimport os  # noqa: E402\n\nx = @@, os\n=>\n\
             import a\n\na.patch()\nimport os  # noqa: E402\nfrom pathlib import Path  # noqa: E402\n\nx = @@, os",
            "def a():\n    global os\n    import os\ndef b():\n    return @@, os\n=>\n\
             def a():\n    global os\n    import os\ndef b():\n    from pathlib import Path\n\n    return @@, os",
            // In a class body it would make an attribute.
            "class A:\n    import os\n\n    x = @@\n=>\nfrom pathlib import Path\n\n\nclass A:\n    import os\n\n    x = @@",
        ],
    );
}

#[test]
fn a_function_that_may_run_without_its_file_gets_an_import_of_its_own() {
    let top = "from pathlib import Path\n\nfrom kfp import dsl\n\nPath()\n";
    let body = "    import os\n    return @@";
    let own = "    from pathlib import Path\n    return @@";
    check(
        "",
        &[
            &format!("{top}def f():\n{body}\n=>\n{top}def f():\n{own}"),
            &format!(
                "{top}@dsl.component\ndef f():\n{body}, dsl\n=>\n{top}@dsl.component\ndef f():\n{own}, dsl"
            ),
            &format!("{top}def f():\n{body}, dsl\nship(f)\n=>\n{top}def f():\n{own}, dsl\nship(f)"),
            &format!("{top}def f():\n{body}, dsl\n=>\n{top}def f():\n    return @@, dsl"),
        ],
    );
    check(
        &pattern("from new import modern"),
        &["def f():\n    import json\n    return legacy(json)\n=>\n\
           def f():\n    import json\n\n    from new import modern\n    return modern(json)"],
    );
}

#[test]
fn a_new_local_import_hides_no_global_from_the_same_function() {
    let project = Project::new();
    let source = format!(
        "from os.path import dirname, realpath\n\ndef f():\n    \
         a = dirname(dirname(realpath(__file__)))\n    import os\n    return a == {CLIMB}\n\nprint(f())\n"
    );
    project.write("app.py", source);
    project.run("--fix").exits(0);
    assert!(!project.read("app.py").contains("dirname"));
    finish(project.program(python(9).unwrap()).arg("app.py"), b"").exits(0).prints("True");
}

#[test]
fn no_two_cells_of_a_marimo_notebook_bind_one_name() {
    let notebook = |first: &str, second: &str| {
        format!(
            "import marimo\n\napp = marimo.App()\n\n@app.cell\ndef _():\n{first}\n\n@app.cell\ndef _():\n{second}"
        )
    };
    let before = notebook(
        "    import os\n    a = @@",
        "    from os.path import dirname, realpath\n    b = dirname(dirname(realpath(__file__)))",
    );
    let after = notebook(
        "    from pathlib import Path\n    a = @@",
        "    import pathlib\n    b = str(pathlib.Path(__file__).resolve().parents[1])",
    );
    check("", &[&format!("{before}\n=>\n{after}")]);

    let set_up = |import: &str| format!("with app.setup:\n    import {import}\n@app.cell");
    let before = notebook("    Path = 1", "    b = @@").replacen("@app.cell", &set_up("os"), 1);
    let after =
        notebook("    Path = 1", "    b = str(pathlib.Path(__file__).resolve().parents[1])");
    check("", &[&format!("{before}\n=>\n{}", after.replacen("@app.cell", &set_up("pathlib"), 1))]);

    let before = notebook("    from old import parse\n    return (parse,)", "    parse()");
    let after = before.replace("old import parse", "new import read as parse");
    check(&rename("old.parse", "new.read"), &[&format!("{before}\n=>\n{after}")]);
}

#[test]
fn a_new_import_stays_in_its_cell() {
    let notebook = |cells: [&str; 3]| {
        let cells = cells.map(|source| serde_json::json!({"cell_type": "code", "source": source}));
        serde_json::json!({"cells": cells}).to_string()
    };
    let project = Project::with(&[("pathfix.toml", &rename("old.parse", "new.read"))]);
    project.write("a.ipynb", notebook(["import json", "import old", "old.parse(json)"]));
    project.run("--fix").exits(0);
    assert_eq!(project.read("a.ipynb"), notebook(["import json", "import new", "new.read(json)"]));

    let project = Project::with(&[("pathfix.toml", &pattern("import helpers"))]);
    let [first, second] = ["import json\n!pip install helpers", "%%time\nx = 1"];
    project.write("a.ipynb", notebook([first, second, "legacy(1)"]));
    project.run("--fix").exits(0);
    assert_eq!(project.read("a.ipynb"), notebook([first, second, "import helpers\n\nmodern(1)"]));
}

#[test]
fn an_import_goes_below_the_set_up_that_it_needs() {
    let top = "import sys\n\nif 'x' not in sys.path:\n    sys.path.insert(0, 'x')\n\n";
    check(
        &pattern("from helpers import modern"),
        &[
            &format!(
                "{top}from helpers import legacy\n\nlegacy(1)\n=>\n{top}from helpers import legacy, modern\n\nmodern(1)"
            ),
            &format!(
                "{top}import helpers\n\nlegacy(1)\n=>\n{top}import helpers\nfrom helpers import modern\n\nmodern(1)"
            ),
            &format!(
                "{top}# Go.\nlegacy(1)\n=>\n{top}from helpers import modern\n\n# Go.\nmodern(1)"
            ),
            "import sys\n\ndef f():\n    legacy(1)\n\nsys.path.append('x')\nimport helpers",
        ],
    );
    let project = Project::with(&[("pathfix.toml", &rename("old.parse", "new.read"))]);
    let before = "import sys\nfrom old import parse\nsys.path.append('x')\nparse()\n=>\n";
    check_in(
        &project,
        &[&format!("{before}import sys\nfrom new import read\nsys.path.append('x')\nread()")],
    );
    project.write("x/new.py", "read = 1\n");
    check_in(
        &project,
        &[&format!("{before}import sys\nsys.path.append('x')\nfrom new import read\n\nread()")],
    );
}

#[test]
fn only_a_set_up_that_the_module_needs_moves_its_import() {
    let own = rename("old.parse", "new.read");
    let project = Project::with(&[("pathfix.toml", &own), ("lib/new.py", "read = 1\n")]);
    let in_place =
        |text: &str| format!("{text}\n=>\n{}", text.replace("old", "new").replace("parse", "read"));
    check_in(
        &project,
        &[
            &in_place(
                "import sys\nsys.path.insert(0, 'lib')\nfrom old import parse\nsys.path.pop(0)\nparse()",
            ),
            &in_place(
                "import sys\nfrom old import parse\nsaved = list(sys.path)\nsys.path = saved\nparse()",
            ),
            "from old import parse\nimport _paths\nimport new\nparse()\n=>\nimport _paths\nimport new\nfrom new import read\nread()",
            "import sys\nfrom old import parse\ndef f(): sys.path.append('lib')\nf()\nimport new\nparse()\n=>\n\
             import sys\ndef f(): sys.path.append('lib')\nf()\nimport new\nfrom new import read\nread()",
        ],
    );
    project.write(
        "app.py",
        "import sys\nfrom old import parse\ndef f():\n    sys.path.append('lib')\n    parse()\n",
    );
    project.concise("--fix").exits(1).prints("needs a later change to `sys.path`");

    project.write("paths.py", "");
    check_in(
        &project,
        &[
            "import paths\n\nimport old\n\nold.parse()\n=>\nimport paths\n\nimport new\n\nnew.read()",
            "import abc\n\nimport paths\nfrom old import parse\n\nparse()\n=>\nimport abc\n\nimport paths\nfrom new import read\n\nread()",
            "import yaml\n\nimport paths\n\nimport old\n\nold.parse()\n=>\nimport yaml\n\nimport paths\n\nimport new\n\nnew.read()",
        ],
    );

    project.write("new.py", "read = 1\n");
    check_in(
        &project,
        &[&in_place("import sys\n\nfrom old import parse\nsys.path.append('lib')\nparse()")],
    );
}

#[test]
fn a_lazy_import_stays_lazy() {
    check(
        &format!("target-version = 'py315'\n{}", rename("old.tools.parse", "new.read")),
        &[
            "lazy from old.tools import parse\n\nparse()\n=>\nlazy from new import read\n\nread()",
            "lazy import old.tools\n\nold.tools.parse()\n=>\nlazy import new\n\nnew.read()",
            "from new import a\nlazy from old.tools import parse\n\nparse()\n=>\nfrom new import a\nlazy from new import read\n\nread()",
            "import sys\nlazy import os\n\nx = @@\n=>\nimport sys\nlazy from pathlib import Path\n\nx = @@",
        ],
    );
}

#[test]
fn a_comment_stays_with_its_statement() {
    check(
        &pattern("import abc"),
        &[
            "'''Doc.'''\n\n# Why.\nimport sys\n\nlegacy(1)\n=>\n'''Doc.'''\n\nimport abc\n\n# Why.\nimport sys\n\nmodern(1)",
            "# ruff: ignore[F401]\nimport sys\n\nlegacy(1)\n=>\nimport abc\n\n# ruff: ignore[F401]\nimport sys\n\nmodern(1)",
            "# Magic numbers.\nlegacy(1)\n=>\nimport abc\n\n# Magic numbers.\nmodern(1)",
            "#!/bin/python\n# Start.\nlegacy(1)\n=>\n#!/bin/python\nimport abc\n\n# Start.\nmodern(1)",
            "'''Doc.'''\n\n# Start.\ndef f():\n    legacy(1)\n=>\n'''Doc.'''\n\nimport abc\n\n\n# Start.\ndef f():\n    modern(1)",
        ],
    );
    check(
        &(rename("old.parse", "new.read") + &rename("old.real", "float")),
        &[
            "import attr\n\n# Why.\nfrom old import parse  # How.\nfrom other import a\n\nparse()\n=>\n\
             import attr\n\n# Why.\nfrom new import read  # How.\nfrom other import a\n\nread()",
            "from new import a\nfrom old import (\n    b,\n    parse,  # How.\n)\n\nparse()\n=>\n\
             from new import (\n    a,\n    read,  # How.\n)\nfrom old import (\n    b,\n)\n\nread()",
            "from old import a, parse  # noqa: E402\n\nparse()\n=>\n\
             from new import read  # noqa: E402\nfrom old import a  # noqa: E402\n\nread()",
        ],
    );
}

#[test]
fn the_comment_on_an_import_that_goes_passes_to_its_successor() {
    check(
        &(rename("old.parse", "new.read") + &rename("old.real", "float")),
        &[
            "def f():\n    # Why.\n    import os\n    return @@\n=>\n\
             def f():\n    # Why.\n    from pathlib import Path\n    return @@",
            "import a\n\n# Why.\nimport old\nimport z\n\nold.parse()\n=>\nimport a\n\n# Why.\nimport new\nimport z\n\nnew.read()",
            "from new import read\n\n# Why.\nfrom old import parse  # How.\n\nparse(read)\n=>\n\
             # Why.\nfrom new import read  # How.\n\nread(read)",
            // Without a successor it stands apart, unless another tool would read it.
            "import a\n\n# Why.\nimport old\nimport z\n\nold.real()\n=>\nimport a\n\n# Why.\n\nimport z\n\nfloat()",
            "from old import real  # Why.\nreal()\n=>\n# Why.\n\nfloat()",
            "from old import real  # type: ignore\nreal()\n=>\npass  # type: ignore\nfloat()",
            "# ruff: ignore[F401]\nimport os\n\nx = @@\n=>\n\
             # ruff: ignore[F401]\nimport os\nfrom pathlib import Path\n\nx = @@",
        ],
    );
}

#[test]
fn the_cells_of_a_script_are_cells_too() {
    check(
        &(rename("old.parse", "new.read") + &pattern("import abc")),
        &[
            "# %%\nimport json\n\n# %%\nimport old\n\n# %%\nold.parse()\n=>\n# %%\nimport json\n\n# %%\nimport new\n\n# %%\nnew.read()",
            "# MAGIC %md\n\n# COMMAND ----------\n\n# DBTITLE 1,Load\nlegacy(1)\n=>\n\
             # MAGIC %md\n\n# COMMAND ----------\n\n# DBTITLE 1,Load\nimport abc\n\nmodern(1)",
        ],
    );
}

#[test]
fn ruff_and_isort_are_each_followed_where_they_differ() {
    let own = pattern("from attr import a");
    let (ruff, isort) = (
        "[tool.ruff.lint.isort]\nforce-sort-within-sections",
        "[tool.isort]\nforce_sort_within_sections",
    );
    for (tool, before, after) in [
        (ruff, "import PIL", "from attr import a\nimport PIL"),
        (isort, "import PIL", "import PIL\nfrom attr import a"),
        (ruff, "from attr import b  # why", "from attr import (\n    a,\n    b,  # why\n)"),
        (isort, "from attr import b  # why", "from attr import a\nfrom attr import b  # why"),
    ] {
        let project =
            Project::with(&[("pathfix.toml", &own), ("pyproject.toml", &format!("{tool} = true"))]);
        check_in(&project, &[&format!("{before}\n\nlegacy(1)\n=>\n{after}\n\nmodern(1)")]);
    }
}

#[test]
fn a_heading_stays_where_it_is() {
    check(
        &pattern("import abc"),
        &[
            "# A tool.\nimport sys\n\nlegacy(1)\n=>\n# A tool.\nimport abc\nimport sys\n\nmodern(1)",
            "# Copyright us.\n# Be kind.\nlegacy(1)\n=>\n# Copyright us.\n# Be kind.\nimport abc\n\nmodern(1)",
            "# A tool.\n\nlegacy(1)\n=>\n# A tool.\n\nimport abc\n\nmodern(1)",
            "'''Doc.'''\nfrom __future__ import annotations\n\nlegacy(1)\n=>\n\
             '''Doc.'''\nfrom __future__ import annotations\n\nimport abc\n\nmodern(1)",
        ],
    );
    check(
        "",
        &[
            "'''Doc.'''\n\n# Standard library\nimport os\n\n# Third party\nimport yaml\n\nx = @@\n=>\n\
           '''Doc.'''\n\n# Standard library\nfrom pathlib import Path\n\n# Third party\nimport yaml\n\nx = @@",
        ],
    );
}

#[test]
fn a_future_import_goes_first_wherever_it_is_needed() {
    check(
        &pattern("from __future__ import annotations"),
        &["'''Doc.'''\n\nx = 1\ndef f():\n    from old import legacy\n    legacy(1)\n=>\n\
           '''Doc.'''\n\nfrom __future__ import annotations\n\nx = 1\ndef f():\n    from old import legacy\n    modern(1)"],
    );
}

#[test]
fn a_builtin_needs_no_import() {
    let renames = [
        rename("old.real", "float"),
        rename("typing.List", "builtins.list"),
        rename("six.moves.range", "range"),
        rename("old.keys", "dict.fromkeys"),
    ];
    check(
        &renames.concat(),
        &[
            "from typing import List\n\nimport old\n\nx: List[int] = old.real(old.keys)\n=>\nx: list[int] = float(dict.fromkeys)",
            "from old import real as r\n\nr(1)\n=>\nfloat(1)",
            "from six.moves import range\n\nrange(1)\n=>\nrange(1)",
            "def f():\n    from six.moves import range\n    range(1)\n=>\ndef f():\n    range(1)",
            "import old\n\ndef f(float):\n    old.real(float)\n=>\nimport builtins\n\ndef f(float):\n    builtins.float(float)",
        ],
    );
    let hidden = "from numpy import *\nfrom old import real\n\nreal(1)\n=>\n\
        from numpy import *\nfrom builtins import float as real\n\nreal(1)";
    let resolving = "[[rules]]\nname = 'own'\nsafe = true\nresolve = true\npattern = 'six.u($A)'\nreplace = 'str($A)'\n";
    check(
        &(renames.concat() + resolving),
        &[
            hidden,
            "import six\n\nsix.u(1)\ndef f(str):\n    six.u(str)\n=>\nimport builtins\n\nstr(1)\ndef f(str):\n    builtins.str(str)",
        ],
    );
    check(&pattern("from builtins import list"), &["legacy(1)\n=>\nmodern(1)"]);
}

#[test]
fn renames_that_meet_are_made_together() {
    check(
        &(rename("old.load", "new.load")
            + &rename("old.dump", "new.dump")
            + &rename("old.a", "int")),
        &[
            "def f():\n    from old import (\n        dump,\n        load,\n    )\n    dump(load)\n=>\n\
             def f():\n    from new import (\n        dump,\n        load,\n    )\n    dump(load)",
            "from old import a, dump, load, z\n\na(dump, load)\n=>\nfrom new import dump, load\nfrom old import z\n\nint(dump, load)",
            "if x:\n    from old import a\na()\n=>\nif x:\n    pass\nint()",
        ],
    );
    // The first counts on the import that the second takes away.
    check(
        &(rename("old.x", "mid.y") + &rename("mid.y", "new.z")),
        &["import old\nfrom mid import y\n\nold.x(y)\n=>\nfrom new import z\n\nz(z)"],
    );
    // Each would leave `old.other` to the other's import.
    check(
        &(rename("old.a", "new.a") + &rename("old.b", "new.b")),
        &[
            "import old.a\nimport old.b\n\nold.other\n=>\nimport new.a\nimport new.b\nimport old\n\nold.other",
        ],
    );
}

#[test]
fn a_name_stays_if_a_use_may_mean_something_else() {
    check(
        &(rename("old.load", "new.read") + &rename("old.open", "new.start")),
        &[
            "from old import load\n\nload()\nclass A:\n    load = load\n=>\n\
             from new import read as load\n\nload()\nclass A:\n    load = load",
            "if x:\n    from old import open\nopen()\n=>\nif x:\n    from new import start as open\nopen()",
        ],
    );
}

#[test]
fn a_package_stays_within_reach() {
    check(
        &rename("pkg.tools.parse", "new.read"),
        &[
            "import pkg.tools\n\npkg.tools.parse()\ndef f():\n    import pkg.more\n    pkg.tools.a\n=>\n\
           import new\nimport pkg.tools\n\nnew.read()\ndef f():\n    import pkg.more\n    pkg.tools.a",
        ],
    );
    // `pkg` would be a local variable, and unbound on the line above.
    let source = "import pkg\n\ndef f():\n    pkg.a\n    import old.tools\n    old.tools.a\n";
    let project =
        Project::with(&[("pathfix.toml", &rename("old.tools", "pkg.kit")), ("app.py", source)]);
    project.concise("--fix").exits(1).prints("the new name means something else here");
    assert_eq!(project.read("app.py"), source);
}

#[test]
fn imports_keep_their_order_where_it_decides_what_they_bind() {
    check(
        &rename("old.parse", "zoo.parse"),
        &[
            "from old import parse\nfrom other import *\n\nparse()\n=>\nfrom zoo import parse\nfrom other import *\n\nparse()",
            "from old import parse\nfrom other import parse\n\nparse()\n=>\nfrom zoo import parse\nfrom other import parse\n\nparse()",
            "from old import parse\n\n# isort: split\nfrom other import a\n\nparse()\n=>\n\
             from zoo import parse\n\n# isort: split\nfrom other import a\n\nparse()",
        ],
    );
}

#[test]
fn isorts_settings_are_followed_from_either_tool() {
    for (key, value, before, after) in [
        ("force-sort-within-sections", "true", "import sys", "from json import a\nimport sys"),
        ("from-first", "true", "import abc", "from json import a\nimport abc"),
        ("lines-between-types", "1", "import sys", "import sys\n\nfrom json import a"),
        (
            "force-single-line",
            "true",
            "from json import b",
            "from json import a\nfrom json import b",
        ),
        ("no-sections", "true", "import yaml", "import yaml\nfrom json import a"),
        ("combine-as-imports", "true", "from json import b as c", "from json import a, b as c"),
        ("order-by-type", "false", "from json import B", "from json import a, B"),
        ("known-first-party", "'json'", "import yaml", "import yaml\n\nfrom json import a"),
    ] {
        let case = format!("{before}\n\nlegacy(1)\n=>\n{after}\n\nmodern(1)");
        let (toml, ini) = (value.replace("'json'", "['json']"), value.replace('\'', ""));
        let isort_key = key.replace('-', "_");
        for (file, text) in [
            ("ruff.toml", format!("[lint.isort]\n{key} = {toml}\n")),
            ("pyproject.toml", format!("[tool.ruff.lint.isort]\n{key} = {toml}\n")),
            ("pyproject.toml", format!("[tool.isort]\n{isort_key} = {toml}\n")),
            (".isort.cfg", format!("[settings]\n{isort_key} = {ini}\n")),
            ("setup.cfg", format!("[isort]\n{isort_key} = {ini}\n")),
            ("tox.ini", format!("[tool:isort]\n{isort_key}={ini}\n")),
        ] {
            let own = pattern("from json import a");
            check_in(&Project::with(&[("pathfix.toml", &own), (file, &text)]), &[&case]);
        }
    }
}

#[test]
fn profiles_sections_and_extended_files_count() {
    let own = pattern("from django import a");
    let in_own_section = "import yaml\n\nfrom . import b\n\nlegacy(1)\n=>\n\
        import yaml\n\nfrom django import a\n\nfrom . import b\n\nmodern(1)";
    let sections = "[isort]\nknown_django =\n    django\n    channels\n\
        sections = STDLIB,THIRDPARTY,DJANGO,LOCALFOLDER\n";
    check_in(&Project::with(&[("pathfix.toml", &own), ("setup.cfg", sections)]), &[in_own_section]);

    let base = "[lint.isort]\nsection-order = ['third-party', 'web', 'local-folder']\nsections.web = ['django']\n";
    let extending = "extend = 'base.toml'\n[lint.isort]\ncase-sensitive = true\n";
    let project =
        Project::with(&[("pathfix.toml", &own), ("base.toml", base), ("ruff.toml", extending)]);
    check_in(&project, &[in_own_section]);
    project.run("--show-settings").prints("New imports follow ruff's isort settings in ruff.toml");

    let google = "[tool.isort]\nprofile = 'google'\n";
    let case = "import yaml\n\nlegacy(1)\n=>\nfrom django import a\nimport yaml\n\nmodern(1)";
    check_in(&Project::with(&[("pathfix.toml", &own), ("pyproject.toml", google)]), &[case]);
}

#[test]
fn a_pattern_that_would_not_compile_where_it_stands_is_refused() {
    let rule =
        "[[rules]]\nname = 'own'\nsafe = true\npattern = 'assert $A'\nreplace = 'return $A'\n";
    let project = Project::with(&[("pathfix.toml", rule), ("app.py", "assert x\n")]);
    project.run("--fix").exits(2).says("would not compile (`return` outside a function)");
    assert_eq!(project.read("app.py"), "assert x\n");
}

#[test]
fn a_broken_import_beside_the_new_one_fails_its_file() {
    for imports in ["import a b\nimport c\n", "import a b; import c\n"] {
        let source = format!("{imports}legacy(1)\n");
        let project =
            Project::with(&[("pathfix.toml", &pattern("import abc")), ("app.py", &source)]);
        project.run("--fix").exits(2).says("app.py:1:10: cannot parse");
        assert_eq!(project.read("app.py"), source);
    }
}

#[test]
fn star_imports_of_a_renamed_package_do_not_wait_for_each_other() {
    let imports = |package: &str| {
        Vec::from_iter((0..300).map(|number| format!("from {package}.m{number} import *")))
            .join("\n")
    };
    check(&rename("old", "new"), &[&format!("{}\n=>\n{}", imports("old"), imports("new"))]);
}
