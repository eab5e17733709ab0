//! `rename = { from, to }`, and patterns with `resolve = true`.

use crate::support::{Project, finish, python};

const PARSE: (&str, &str) = ("old.tools.parse", "new.read");

fn project((from, to): (&str, &str)) -> Project {
    let rule = format!("name = 'move'\nrename = {{ from = '{from}', to = '{to}' }}\nsafe = true");
    Project::with(&[("pathfix.toml", &format!("select = ['move']\n[[rules]]\n{rule}\n"))])
}

/// Each case is a file, a line `=>`, and what `--fix` makes of it. Without that line it stays.
#[track_caller]
fn check_in(project: &Project, name: &str, cases: &[&str]) {
    for case in cases {
        let (before, after) = case.split_once("\n=>\n").unwrap_or((case, case));
        for parsing in ["", "--parse-all"] {
            project.write(name, format!("{before}\n"));
            project.run(&format!("--fix {parsing} {name}")).exits(0);
            assert_eq!(project.read(name), format!("{after}\n"));
        }
    }
}

#[track_caller]
fn check(rename: (&str, &str), cases: &[&str]) {
    check_in(&project(rename), "app.py", cases);
}

#[test]
fn every_import_style_is_followed() {
    check(
        PARSE,
        &[
            "from old.tools import parse\n\nmap(parse, parse(x))\n=>\nfrom new import read\n\nmap(read, read(x))",
            "from old.tools import parse as p\n\np()\n=>\nfrom new import read as p\n\np()",
            "import old.tools\n\nold.tools.parse()\n=>\nimport new\n\nnew.read()",
            "import old.tools as t\n\nt.parse(t.x)\n=>\nimport new\nimport old.tools as t\n\nnew.read(t.x)",
            "from old import tools\n\nf'{tools.parse()}'\n=>\nimport new\n\nf'{new.read()}'",
            "import old\n\nt = old.tools\nt.parse()\n=>\nimport old\nfrom new import read\n\nt = old.tools\nread()",
            "from old.tools import *\n\nparse()\n=>\nimport new\nfrom old.tools import *\n\nnew.read()",
            "import old.other\nimport old.tools\n\nold.tools.parse(old.other.x)\n=>\nimport new\nimport old.other\n\nnew.read(old.other.x)",
        ],
    );
}

#[test]
fn what_is_only_spelt_the_same_stays() {
    check(
        PARSE,
        &[
            "from other import parse\n\nparse(x.parse, parse=1)",
            "import old.tools\n\ndef f(old):\n    return old.tools.parse",
            "from old.tools import parse\n\nparse()\ndef f(parse):\n    return parse, 'parse'\n=>\n\
             from new import read\n\nread()\ndef f(parse):\n    return parse, 'parse'",
        ],
    );
}

#[test]
fn annotations_and_patterns_are_uses() {
    check(
        ("old.Node", "new.Tree"),
        &[
            "from typing import Literal, cast\n\nfrom old import Node\n\na: 'list[Node]' = cast('Node', 'Node')\nb: Literal['Node']\n=>\n\
             from typing import Literal, cast\n\nfrom new import Tree\n\na: 'list[Tree]' = cast('Tree', 'Node')\nb: Literal['Node']",
            "if TYPE_CHECKING:\n    import old\n\ndef f(a: 'old.Node') -> 'old.Node': ...\n=>\n\
             if TYPE_CHECKING:\n    import new\n\ndef f(a: 'new.Tree') -> 'new.Tree': ...",
            "import old\n\nmatch x:\n    case old.Node(Node=1): ...\n=>\nimport new\n\nmatch x:\n    case new.Tree(Node=1): ...",
        ],
    );
}

#[test]
fn the_new_import_goes_where_it_belongs() {
    check(
        PARSE,
        &[
            "from new import a\nfrom old.tools import parse, z\n\nparse()\n=>\nfrom new import a, read\nfrom old.tools import z\n\nread()",
            "from new import read\nfrom old.tools import parse\n\nparse(read)\n=>\nfrom new import read\n\nread(read)",
            "import z\nfrom old.tools import parse\nimport a\n\nparse()\n=>\nimport z\nfrom new import read\nimport a\n\nread()",
            "def f():\n    from old.tools import a, parse\n    parse()\n=>\ndef f():\n    from new import read\n    from old.tools import a\n    read()",
            "def f():\n    from old import tools\n    tools.parse(tools.parse)\n=>\ndef f():\n    import new\n    new.read(new.read)",
            "from old.tools import (\n    a,\n    parse,  # why\n)\n\nparse()\n=>\nfrom new import read  # why\nfrom old.tools import (\n    a,\n)\n\nread()",
            "if x: from old.tools import a, parse; parse()\n=>\nif x: from new import read; from old.tools import a; read()",
        ],
    );
}

#[test]
fn the_old_local_name_stays_where_it_must() {
    for rest in [
        "def f(read):\n    return parse(read)",
        "read = parse()",
        "__all__ = ['parse']\nparse()",
        "parse = cache(parse)",
        "print(f'{parse=}')",
        "parse()  # pathfix: ignore[move]",
        "def f():\n    '''>>> parse()'''\n    parse()",
        "pass",
    ] {
        let case = format!(
            "from old.tools import parse\n\n{rest}\n=>\nfrom new import read as parse\n\n{rest}"
        );
        check(PARSE, &[&case]);
    }
    check(
        PARSE,
        &[
            "from old import tools\n\nnew = tools.parse()\n=>\nfrom new import read\n\nnew = read()",
            "from old import tools\n\nnew = read = tools.parse()\n=>\nfrom new import read as new_read\n\nnew = read = new_read()",
        ],
    );
}

#[test]
fn a_module_is_renamed_with_all_that_is_in_it() {
    check(
        ("old.tools", "new.kit"),
        &[
            "from old.tools.deep import a, b as c\n=>\nfrom new.kit.deep import a, b as c",
            "from old.tools import *\n=>\nfrom new.kit import *",
            "from old import tools\n\ntools.a\n=>\nfrom new import kit\n\nkit.a",
            "import old.tools.deep as d\n=>\nimport new.kit.deep as d",
            "import old.tools.a\nimport old.tools.b\n\nold.tools.a.x\n=>\nimport new.kit.a\nimport new.kit.b\n\nnew.kit.a.x",
            "import old.tools\n\nold.tools.a(old.b)\n=>\nimport new.kit\nimport old\n\nnew.kit.a(old.b)",
            "from old.tools import (a, b,\n                       c)\n=>\nfrom new.kit import (a, b,\n                     c)",
            "import old.toolshed",
        ],
    );
    check(
        ("mock", "unittest.mock"),
        &[
            "import os\n\nimport mock\n\nmock.Mock('mock')\n=>\nimport os\nfrom unittest import mock\n\nmock.Mock('mock')",
            "from mock import patch\n=>\nfrom unittest.mock import patch",
        ],
    );
}

#[test]
fn a_method_is_found_through_its_class() {
    check(
        ("datetime.datetime.utcnow", "datetime.datetime.now"),
        &[
            "import datetime as d\nfrom datetime import datetime\n\nd.datetime.utcnow(), datetime.utcnow\n=>\n\
             import datetime as d\nfrom datetime import datetime\n\nd.datetime.now(), datetime.now",
            "import datetime\n\ndatetime.utcnow()",
        ],
    );
    check(
        ("old.load", "new.Store.load"),
        &["from old import load\n\nload()\n=>\nfrom new import Store\n\nStore.load()"],
    );
    check(
        ("old.body", "web:request.body"),
        &["from old import body\n\nbody\n=>\nfrom web import request\n\nrequest.body"],
    );
    check(
        ("six.text_type", "builtins.str"),
        &["import six\nfrom six import text_type\n\ntext_type(six.text_type)\n=>\nstr(str)"],
    );
}

#[test]
fn relative_imports_stay_relative_and_definitions_stay() {
    let project = project(("pkg.tools.parse", "pkg.io.read"));
    project.write("pkg/__init__.py", "");
    project.write("pkg/sub/__init__.py", "");
    check_in(&project, "pkg/tools.py", &["def parse():\n    return parse"]);
    check_in(
        &project,
        "pkg/io.py",
        &["from .tools import parse\n\ndef read():\n    return parse()"],
    );
    check_in(
        &project,
        "pkg/sub/app.py",
        &[
            "from ..tools import parse\n\nparse()\n=>\nfrom ..io import read\n\nread()",
            "from .. import tools\n\ntools.parse()\n=>\nfrom .. import io\n\nio.read()",
        ],
    );
}

#[test]
fn the_projects_own_packages_have_their_own_section() {
    let project = project(("yaml.load", "own.load"));
    project.write("own.py", "load = 1\n");
    let case = "import attr\nfrom yaml import load\n\nload()\n=>\nimport attr\n\nfrom own import load\n\nload()";
    check_in(&project, "app.py", &[case]);
}

#[test]
fn other_files_go_on_working_once_the_old_name_is_gone() {
    let project = project(PARSE);
    for (name, text) in [
        ("new.py", "def read():\n    return 7\n"),
        ("old/__init__.py", "from .tools import parse\n"),
        ("old/tools.py", "def parse():\n    return 7\n"),
        (
            "compat.py",
            "from old import tools\nfrom old.tools import parse\n\nparse(), tools.parse()\n",
        ),
        ("views.py", "from old.tools import parse\n\ndef view():\n    return parse()\n"),
        (
            "main.py",
            "from unittest import mock\n\nimport compat\nimport old\nimport views\n\n\
             with mock.patch('views.parse', lambda: 8):\n    \
             print(old.parse(), compat.parse(), compat.tools.parse(), views.view())\n",
        ),
    ] {
        project.write(name, text);
    }
    project.run("--fix").exits(0);
    project.write("old/tools.py", "");
    let Some(python) = python(8) else { return };
    finish(project.program(python).args(["-B", "main.py"]), b"").exits(0).prints("7 7 7 8");
}

#[test]
fn a_use_that_cannot_be_mended_is_a_finding() {
    let project = project(PARSE);
    for (source, reason) in [
        ("mock.patch('old.tools.parse')", "it is named in a string"),
        ("ENTRY = 'old.tools:parse'", "it is named in a string"),
        ("from old import tools\nmock.patch.object(tools, 'parse')", "it is named in a string"),
        ("from old import tools\ntools.parse = fake", "this replaces the old name"),
        ("try: from old import tools\nexcept: tools = None\ntools.parse", "`tools` is also bound"),
    ] {
        project.write("app.py", source);
        project.concise("--fix").exits(1).prints(&format!("(no fix: {reason}"));
        project.run("").exits(1).prints(reason);
        assert_eq!(project.run("--output-format json").json().as_array().unwrap().len(), 1);
        assert_eq!(project.read("app.py"), source);
    }
    check(PARSE, &["'''old.tools.parse'''\nx = 'old.tools.parser', 'see old.tools.parse'"]);
}

#[test]
fn two_renames_do_not_take_the_same_name() {
    let rule = |name: &str| {
        format!(
            "[[rules]]\nname = '{name}'\nsafe = true\nrename = {{ from = 'old.{name}', to = '{name}s.read' }}\n"
        )
    };
    let project = Project::with(&[("pathfix.toml", &(rule("cat") + &rule("dog")))]);
    let case = "def f():\n    from old import cat\n    from old import dog\n    cat(dog)\n=>\n\
        def f():\n    from cats import read\n    from dogs import read as dog\n    read(dog)";
    check_in(&project, "app.py", &[case]);
}

#[test]
fn a_pattern_may_resolve_its_names() {
    let settings = "[[rules]]\nname = 'now'\nsafe = true\nresolve = true\n\
        pattern = 'datetime.datetime.utcnow()'\nreplace = 'datetime.datetime.now(datetime.timezone.utc)'\n\
        [[rules]]\nname = 'dump'\nsafe = true\nresolve = true\n\
        pattern = 'old.dump($A)'\nreplace = 'np.save(str($A))'\nimports = ['import numpy as np']\n";
    check_in(
        &Project::with(&[("pathfix.toml", settings)]),
        "app.py",
        &[
            "import datetime as d\n\nd.datetime.utcnow()\n=>\nimport datetime as d\n\nd.datetime.now(d.timezone.utc)",
            "from datetime import datetime\n\ndatetime.utcnow()\n=>\nfrom datetime import datetime, timezone\n\ndatetime.now(timezone.utc)",
            "def f(datetime):\n    datetime.datetime.utcnow()",
            "from old import dump as d\n\nd(1)\n=>\nimport numpy as np\n\nnp.save(str(1))",
            "import numpy\nimport old\n\nold.dump(1)\n=>\nimport numpy\n\nnumpy.save(str(1))",
        ],
    );
}

#[test]
fn a_malformed_rename_is_explained() {
    for (rest, message) in [
        ("rename = { from = 'a.b' }", "`rename` needs a `to`"),
        ("rename = { from = 'a.b()', to = 'c' }", "`from` must be a dotted name"),
        ("rename = { from = 'a', to = 'a.b' }", "`to` starts with `from`"),
        ("rename = { from = 'a', too = 'b' }", "did you mean `to`?"),
        ("rename = { from = 'a', to = 'b' }\npattern = 'a'", "`pattern` does not go with `rename`"),
    ] {
        let settings = format!("[[rules]]\nname = 'move'\n{rest}\n");
        Project::with(&[("pathfix.toml", &settings)]).run("").exits(2).says(message);
    }
}

#[test]
fn the_spelling_follows_the_code_that_it_replaces() {
    let imports = "import new\nfrom new import read as r\n\n";
    check(
        ("new.parse", "new.read"),
        &[&format!("{imports}new.parse(r)\n=>\n{imports}new.read(r)")],
    );
}

#[test]
fn two_new_imports_at_one_place_are_in_order() {
    let rule = |name: &str, to: &str| {
        format!(
            "[[rules]]\nname = '{name}'\nsafe = true\nrename = {{ from = 'old.{name}', to = '{to}' }}\n"
        )
    };
    let project = Project::with(&[("pathfix.toml", &(rule("a", "lib.x") + &rule("b", "os.sep")))]);
    let case = "from old import a\nfrom old import b\nfrom z import z\n\na(b)\n=>\n\
        from os import sep\n\nfrom lib import x\nfrom z import z\n\nx(sep)";
    check_in(&project, "app.py", &[case]);
}

#[test]
fn a_magic_keeps_the_name_that_it_uses() {
    let notebook = |import: &str| {
        let cell = |code: &str| format!(r#"{{"cell_type": "code", "source": "{code}"}}"#);
        format!(r#"{{"cells": [{}, {}]}}"#, cell(import), cell("%timeit parse(1)"))
    };
    let (before, after) = ("from old.tools import parse", "from new import read as parse");
    let case = format!("{}\n=>\n{}", notebook(before), notebook(after));
    check_in(&project(PARSE), "a.ipynb", &[&case]);
}

#[test]
fn an_import_that_grows_too_long_is_wrapped_in_place() {
    let long = "a".repeat(70);
    let case = format!(
        "def f():\n    from old import x, y\n=>\ndef f():\n    from {long} import (\n        x,\n        y,\n    )"
    );
    check(("old", &long), &[&case]);
}

#[test]
fn an_import_that_moves_has_edits_and_no_replacement() {
    let project = project(PARSE);
    project.write("app.py", "from old.tools import a, parse\n\nparse(a)\n");
    let finding = &project.run("--output-format json").json()[0];
    assert!(finding["replacement"].is_null());
    assert_eq!(finding["edits"][0]["text"], "from new import read\nfrom old.tools import a\n");
}

#[test]
fn a_star_import_hands_on_only_what_its_module_lists() {
    let project = project(("pkg.fields.Field", "new.Entry"));
    project.write("pkg/__init__.py", "from .fields import *\nfrom .sets import *\n");
    project.write("pkg/fields.py", "class Field: pass\n");
    project.write("pkg/sets.py", "from .fields import Field\n\n__all__ = ['Set']\nSet = [Field]\n");
    check_in(&project, "app.py", &["import pkg\n\npkg.Field\n=>\nimport new\n\nnew.Entry"]);
}
