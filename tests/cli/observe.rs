//! `--observe`: what a run confirms and refutes, and the ways in which a program can be run.

use std::path::Path;

use serde_json::json;

use crate::support::{Project, Run, finish, finish_python, python};

/// A site that runs well, one that gets a tuple, one that does not run, and a safe one.
pub const LIBRARY: &str = r#"def confirmed(name):
    return "Hello, %s" % name


def refuted(pair):
    return "Got %s" % pair


def unrun(name):
    return "Bye, %s" % name


def proved(name):
    return "%r" % (name,)
"#;
pub const MAIN: &str =
    "import library\n\nprint(library.confirmed(\"Ada\"))\nprint(library.refuted((\"secret\",)))\n";

/// One doubted site, for tests of how it comes to run.
const GREET: &str = "def greet(name):\n    return \"Hello, %s\" % name\n";

/// The oldest and the newest CPython at hand.
fn interpreters() -> Vec<&'static Path> {
    let mut found: Vec<_> = [python(8), python(13).or(python(9))].into_iter().flatten().collect();
    found.dedup();
    found
}

impl Project {
    /// `PY` in the command stands for the interpreter.
    pub fn observing(
        &self,
        interpreter: &Path,
        flags: &str,
        command: &str,
    ) -> std::process::Command {
        let mut pathfix = self.command(flags);
        let temporary = self.root.with_file_name("temporary");
        std::fs::create_dir_all(&temporary).unwrap();
        pathfix
            .arg("--observe")
            .arg(command.replace("PY ", &format!("\"{}\" ", interpreter.display())));
        // Windows reads the second.
        pathfix.env("TMPDIR", &temporary).env("TMP", &temporary).env_remove("PYTHONPATH");
        pathfix
    }

    pub fn observe_with(&self, interpreter: &Path, flags: &str, command: &str) -> Run {
        let run = finish(&mut self.observing(interpreter, flags, command), b"");
        self.assert_nothing_left_behind();
        run
    }

    pub fn observe(&self, flags: &str, command: &str) -> Run {
        self.observe_with(python(9).unwrap(), flags, command)
    }

    #[track_caller]
    pub fn assert_nothing_left_behind(&self) {
        assert_eq!(self.path("../temporary").read_dir().unwrap().count(), 0);
    }

    /// What a script prints with no probes.
    pub fn output_of(&self, script: &str) -> String {
        finish_python(self.program(python(9).unwrap()).args(["-B", script])).exits(0).out
    }
}

/// The `evidence` of each finding in JSON output.
pub fn grades(run: &Run) -> Vec<String> {
    let grade =
        |finding: &serde_json::Value| finding["evidence"].as_str().unwrap_or("-").to_owned();
    run.json().as_array().unwrap().iter().map(grade).collect()
}

/// A script after `--fix --observe`. It must still print the same.
#[track_caller]
fn fixed_by_its_own_run(script: &str, flags: &str) -> String {
    let project = Project::with(&[("main.py", script)]);
    let before = project.output_of("main.py");
    project.observe(&format!("--fix {flags}"), "PY main.py").says(&before);
    let fixed = project.read("main.py");
    assert_eq!(project.output_of("main.py"), before, "{fixed}");
    fixed
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "{piece:?} is not in:\n{text}");
    }
}

#[test]
fn a_site_is_confirmed_refuted_or_left_unsafe() {
    let project = Project::with(&[("library.py", LIBRARY), ("main.py", MAIN)]);
    let run = project.observe("--fix", "PY main.py").exits(1);
    run.says("Hello, Ada\nGot secret\n")
        .says("1 proved and 1 confirmed by the run: fixed. 1 refuted. 1 not run or not observable")
        .prints("the run saw a value of type `tuple`, in a call from main.py:4");
    assert_has(&project.read("library.py"), &["f\"Hello, {name}\"", "% pair", "\"Bye, %s\""]);
}

#[test]
fn what_is_confirmed_is_never_called_safe() {
    let project = Project::with(&[("library.py", LIBRARY), ("main.py", MAIN)]);
    let run = project.observe("--output-format json", "PY main.py").exits(1);
    assert_eq!(grades(&run), ["confirmed", "refuted", "-", "proved"]);
    let findings = run.json();
    assert_eq!(
        (&findings[0]["safety"], &findings[1]["safety"]),
        (&json!("unsafe"), &json!("unsafe"))
    );
    assert_eq!(project.read("library.py"), LIBRARY);
}

#[test]
fn nothing_fixes_a_refuted_site() {
    for flags in ["--fix --unsafe-fixes", "--fix --assume not-a-tuple", "--review"] {
        let project = Project::with(&[("library.py", LIBRARY), ("main.py", MAIN)]);
        let mut pathfix = project.observing(python(9).unwrap(), flags, "PY main.py");
        finish(&mut pathfix, b"a\na\na\na\n").exits(1).says("1 refuted");
        assert_has(&project.read("library.py"), &["% pair", "f\"Bye, {name}\""]);
    }
}

#[test]
fn a_patch_holds_none_of_the_commands_output() {
    let project = Project::with(&[("library.py", LIBRARY), ("main.py", MAIN)]);
    let run = project.observe("--diff", "PY main.py").exits(1).says("Hello, Ada");
    project.git_apply(&run.bytes);
    assert_has(&project.read("library.py"), &["f\"Hello, {name}\"", "% pair"]);
}

#[test]
fn what_was_seen_picks_the_spelling() {
    let script = r#"import decimal, enum, http
exec("class Odd:\n def __str__(self): return 'str'\n def __format__(self, spec): return 'format'")
def whole(a): return "%d." % a
def fraction(b): return "%d." % b
def truth(c): return "%d." % c
def padded(d): return "%03d." % d
def money(e): return "%d." % e
def flags(g): return "%x." % g
def odd(h): return "%s." % h
def beside(i, n): return "%s %d" % (i, n)
def real(r): return "%.2f" % r
def rounded(s): return "%.2f" % s
print(whole(3), fraction(1), fraction(2.5), truth(True), padded(7.9), money(decimal.Decimal("1.5")))
print(flags(http.HTTPStatus.OK), odd(eval("Odd")()), beside(eval("Odd")(), 1), real(1), real(0.5))
print(rounded(decimal.Decimal("2.675")))
"#;
    let spellings = [
        "{a}.",
        "{int(b)}.",
        "{int(c)}.",
        "{int(d):03}.",
        "{int(e)}.",
        "{int(g):x}.",
        "{h!s}.",
        "{i!s} {n}",
        "{r:.2f}",
        "\"%.2f\" % s",
    ];
    assert_has(&fixed_by_its_own_run(script, ""), &spellings);
}

/// Each value has a site of its own for each placeholder, so that each is judged alone.
#[test]
fn no_confirmed_fix_changes_what_the_run_saw() {
    let oddities = r#"import collections, datetime, decimal, enum, fractions, http, pathlib
def kind(base, **members): return type("Odd", (base,), members)
def odd(*_): return "odd"
def itself(self): return self
Plain, Text = enum.Enum("Plain", "A"), enum.Enum("Text", {"A": "a"}, type=str)
Whole, Flag = enum.Enum("Whole", "A", type=int), enum.IntFlag("Flag", "A")
VALUES = [
    0, -7, 10**30, True, None, 2.5, -0.5, float("nan"), 1j, "3", "", b"x", (), (1,), (1, 2), [1], {},
    {"a": 1}, collections.namedtuple("One", "a")(1), decimal.Decimal("2.675"), int, range(2),
    fractions.Fraction(7, 2), datetime.date(2020, 1, 2), pathlib.PurePosixPath("a"), KeyError("k"),
    Plain.A, Text.A, Whole.A, Flag.A, http.HTTPStatus.OK,
    kind(str, __str__=itself)("a"), kind(str, __str__=odd)("a"), kind(str, __rmod__=odd)("a"),
    kind(str, __format__=odd)("a"), kind(str, __int__=lambda _: 4)("3"), kind(int, __str__=odd)(3),
    kind(int, __repr__=odd)(3), kind(int, __format__=odd)(3), kind(int, __int__=lambda _: 4)(3),
    kind(int, __float__=lambda _: 4.0)(3), kind(int, __index__=lambda _: 4)(3),
    kind(float, __float__=lambda _: 4.0)(3), kind(float, __int__=lambda _: 4)(3),
    kind(float, __str__=odd)(3), kind(float, __format__=odd)(3),
    kind(object, __repr__=odd, __index__=lambda _: 4)(), kind(object, __repr__=odd, __rmod__=odd)(),
    kind(object, __repr__=odd, __float__=lambda _: 4.5)(), kind(object, __str__=itself, __repr__=odd)(),
]
def show(site, index):
    try:
        text = site(VALUES[index])
        print(index, type(text).__name__, str.__repr__(text))
    except Exception:
        print(index, "raises")
"#;
    let mut script = "from oddities import show\n".to_owned();
    for placeholder in ["%s", "<%s>", "%r", "%6s", "%.1s", "%d", "%03d", "%.3d", "%x", "%.2f", "%g"]
    {
        for index in 0..50 {
            script += &format!("show(lambda v: \"{placeholder}\" % v, {index})\n");
        }
    }
    for interpreter in interpreters() {
        let project = Project::with(&[("oddities.py", oddities), ("main.py", &script)]);
        let output = || finish_python(project.program(interpreter).arg("main.py")).exits(0).out;
        let before = output();
        project.observe_with(interpreter, "--fix main.py", "PY main.py").says(&before);
        let fixed = project.read("main.py");
        assert!(fixed.matches("f\"").count() > 250, "{fixed}");
        let (after, sites) = (output(), fixed.lines().skip(1));
        let results = before.lines().zip(after.lines()).zip(sites);
        let changed: Vec<_> = results.filter(|((before, after), _)| before != after).collect();
        assert!(changed.is_empty(), "{changed:#?}");
    }
}

#[test]
fn a_value_that_percent_refuses_refutes_the_site() {
    let script = r#"def count(n): return "%d" % n
def digits(m): return "%.3d" % m
try:
    count("3")
except TypeError:
    print("refused", count(3), digits(-5))
"#;
    assert_eq!(fixed_by_its_own_run(script, "--unsafe-fixes"), script);
}

#[test]
fn only_immutable_values_rule_out_a_mutation() {
    let script = r#"def same(a, make): return "%s %s" % (a, make())
def drained(b, take): return "%s %s" % (b, take())
def inside(c, take): return "%s %s" % (c, take())
items = [1, 2, 3]
print(same("a", list), same((1, "b"), list), drained(items, items.pop), inside((items,), items.pop))
"#;
    assert_has(
        &fixed_by_its_own_run(script, ""),
        &["{a} {make()}", "% (b, take())", "% (c, take())"],
    );
    // That a value could have changed does not refute anything.
    let project = Project::with(&[("main.py", script)]);
    assert_eq!(
        grades(&project.observe("--output-format json", "PY main.py")),
        ["confirmed", "-", "-"]
    );
}

#[cfg(unix)]
#[test]
fn a_path_must_be_absolute_tidy_and_deep_enough() {
    let script = r#"from os.path import dirname
def deep(a): return dirname(dirname(a))
def relative(b): return dirname(dirname(b))
def slashed(c): return dirname(dirname(c))
def dotted(d): return dirname(dirname(d))
def short(e): return dirname(dirname(dirname(e)))
def binary(g): return dirname(dirname(g))
print(deep("/a/b"), relative("a/b"), slashed("/a/b/c/"), dotted("/a/./b"))
print(short("/a/b"), binary(b"/a/b/c"))
"#;
    let fixed = fixed_by_its_own_run(script, "--unsafe-fixes");
    assert_has(&fixed, &["Path(a)", "(b))", "(c))", "(d))", "(e)))", "(g))"]);
}

#[test]
fn evidence_holds_in_nested_sites_and_later_rounds() {
    let script = r#"def moved(rows):
    out = []
    for row in rows:
        out.append("<%s>" % row)
    return out


def twins(x, y):
    return "%s" % x if y else "%s" % x, "%r" % (y,)


def around(a):
    return "a rather long text that makes the line be wrapped once the inner site grows %s" % tuple(["%r" % (a,)])


print(moved([(1,)]), twins((1,), 1), twins(2, 0), around(1))
"#;
    for flags in ["", "--unsafe-fixes"] {
        let fixed = fixed_by_its_own_run(script, flags);
        assert_has(
            &fixed,
            &["[\"<%s>\" % row for row", "\"%s\" % x if y else f\"{x}\"", "% tuple("],
        );
    }
}

#[test]
fn a_probe_calls_none_of_the_programs_code() {
    let script = r#"import builtins, gc, weakref
calls = []
class Meta(type):
    def __getattribute__(cls, name): calls.append(name); return super().__getattribute__(name)
    def __eq__(cls, other): calls.append("=="); return False
    def __hash__(cls): calls.append("hash"); return 0
class Spy(metaclass=Meta):
    def __getattribute__(self, name): calls.append(name); raise AttributeError(name)
    def __str__(self): calls.append("str"); return "spy"
def step(n): calls.append(n); return n
def show(a): return "%s %s %d" % (a, step(1), step(2))
def show_one(b): return "%s" % b
kept, builtins.type, builtins.id = type, None, None
print(show(Spy()), show_one(Spy()), calls)
dead = weakref.ref(Spy)
del Spy
gc.collect()
print(dead())
class Late:
    def __init__(self, name): self.name = name
    def __del__(self): print("closing %s" % self.name)
late = Late(eval("'last'"))
"#;
    for interpreter in interpreters() {
        let project = Project::with(&[("main.py", script)]);
        let plain = finish_python(project.program(interpreter).arg("main.py")).exits(0);
        project.observe_with(interpreter, "", "PY main.py").says(&plain.out);
    }
}

#[test]
fn a_script_sees_the_same_surroundings_and_traceback() {
    let script = r#"import sys, library
def show(name):
    return "%s" % (
        name.missing
    )
print(sorted(globals()), __file__, __spec__, sys.argv, sys.path, "runpy" in sys.modules, flush=True)
print(library.greet("Ada"), library.__cached__, compile, flush=True)
show(1)
"#;
    for interpreter in interpreters() {
        let project = Project::with(&[("main.py", script), ("library.py", GREET)]);
        let mut unobserved = project.program(interpreter);
        let plain =
            finish_python(unobserved.env_remove("PYTHONPATH").args(["main.py", "x"])).exits(1);
        // The plain run has left a bytecode cache, which must neither be used nor be changed.
        let run = project.observe_with(interpreter, "--output-format json", "PY main.py x");
        assert_eq!(grades(&run), ["confirmed", "-"]);
        run.says(&(plain.out.clone() + &plain.err)).says("the command failed with status 1");
        assert_eq!(finish_python(&mut unobserved), plain);
    }
}

#[test]
fn positions_are_right_in_any_encoding_and_line_ending() {
    let sources: [&[u8]; 4] = [
        b"\xef\xbb\xbfprint('\xc3\xa9%s' % eval('1') > '')\n",
        b"# coding: latin-1\nprint('\xe9\xe9%s' % eval('1') > '')\n",
        b"x = 1\r\n\x0c\r\nprint('%s' % (\r\n  (eval('1'))))\r\n",
        b"def same(a): return lambda b: b\n@same('%s' % eval('1'))\ndef f(): pass\n",
    ];
    for interpreter in interpreters() {
        let project = Project::with(&[("main.py", "import m0, m1, m2, m3\n")]);
        (0..4).for_each(|index| project.write(format!("m{index}.py"), sources[index]));
        let run = project.observe_with(interpreter, "--output-format json", "PY main.py");
        assert_eq!(grades(&run), ["confirmed"; 4]);
    }
}

#[cfg(unix)]
#[test]
fn it_sees_threads_forks_child_processes_and_sudden_exits() {
    let script = r#"import multiprocessing, os, runpy, subprocess, sys, threading
def in_thread(a): return "%s" % a
def in_fork(b): return "%s" % b
def in_spawn(c): return "%s" % c
def in_child(d): return "%s" % d
def by_runpy(e): return "%s" % e
def at_exit(g): return "%s" % g
if __name__ == "__main__":
    thread = threading.Thread(target=in_thread, args=[(1,)])
    thread.start()
    thread.join()
    in_fork(1)
    if os.fork() == 0:
        in_fork((1,))
        os._exit(0)
    os.wait()
    process = multiprocessing.get_context("spawn").Process(target=in_spawn, args=[(1,)])
    process.start()
    process.join()
    subprocess.run([sys.executable, "-c", "import main; main.in_child((1,))"])
    runpy.run_path("main.py")["by_runpy"]((1,))
    os.closerange(3, 100)
    at_exit((1,))
    os._exit(0)
"#;
    for interpreter in interpreters() {
        let project = Project::with(&[("main.py", script)]);
        let run = project.observe_with(interpreter, "--output-format json", "PY main.py");
        assert_eq!(grades(&run), ["refuted"; 6]);
    }
}

/// One of Django's tests relies on this: it expects a new thread's warning as soon as `start` returns.
#[test]
fn a_probe_does_not_let_another_thread_run() {
    let script = r#"import sys, threading
sys.setswitchinterval(100)
def show(a): return "%s" % a
done = []
def work():
    for number in range(200):
        done.append(show(type(f"Kind{number}", (), {})()))
threading.Thread(target=work).start()
print("done:", len(done))
"#;
    Project::with(&[("main.py", script)]).observe("", "PY main.py").says("done: 200");
}

#[test]
fn a_long_log_loses_nothing() {
    let script = r#"def show(a): return "%s" % a
for number in range(3000):
    show(type(f"Kind{number}", (), {})())
show((1,))
"#;
    let run = Project::with(&[("main.py", script)]).observe("--output-format json", "PY main.py");
    assert_eq!(grades(&run), ["refuted"]);
}

/// pytest itself is not needed: this does what its assertion rewriter does, under the same names.
#[test]
fn it_bypasses_a_cache_like_pytests() {
    let rewriter = r#"import ast, marshal, pathlib
def _read_pyc(source, cache):
    return marshal.loads(cache.read_bytes()) if cache.exists() else None
def _write_pyc(state, code, cache):
    cache.write_bytes(marshal.dumps(code))
def load(path):
    cache = path.with_suffix(".cache")
    code = _read_pyc(path, cache)
    if code is None:
        tree = ast.parse(path.read_bytes())
        tree.body.insert(0, ast.Pass(lineno=1, col_offset=0))
        code = compile(tree, str(path), "exec", dont_inherit=True)
        _write_pyc(None, code, cache)
    exec(code, {})
"#;
    let main = "import pathlib\nfrom _pytest.assertion import rewrite\nrewrite.load(pathlib.Path('test_it.py'))\n";
    for interpreter in interpreters() {
        let project = Project::with(&[
            ("_pytest/__init__.py", ""),
            ("_pytest/assertion/rewrite.py", rewriter),
            ("test_it.py", "print('%s' % eval('1'))\n"),
            ("main.py", main),
        ]);
        let plain = || finish_python(project.program(interpreter).arg("main.py")).exits(0);
        plain();
        let run = project.observe_with(interpreter, "--output-format json", "PY main.py");
        assert_eq!(grades(&run), ["confirmed"]);
        assert_eq!(plain().out.trim(), "1");
    }
}

#[test]
fn it_works_under_unittest_and_beside_a_sitecustomize() {
    let test = "import os, sitecustomize, unittest, library\n\
        class Test(unittest.TestCase):\n    def test(self): library.greet(sitecustomize.NAME)\n";
    let project = Project::with(&[
        ("library.py", GREET),
        ("test_it.py", test),
        ("custom/sitecustomize.py", "NAME = 'Ada'\nprint('customized')\n"),
    ]);
    let mut pathfix = project.observing(python(9).unwrap(), "--fix", "PY -m unittest");
    let run = finish(pathfix.env("PYTHONPATH", project.path("custom")), b"").exits(0);
    assert_eq!(run.says("\nOK\n").says("1 confirmed").err.matches("customized").count(), 1);
}

#[test]
fn an_installed_copy_counts_but_a_twin_or_another_version_does_not() {
    let other_version = GREET.replace("Hello", "Hallo");
    let project = Project::with(&[
        ("src/shop/__init__.py", ""),
        ("src/shop/a.py", GREET),
        ("src/shop/b.py", GREET),
        ("src/twin/__init__.py", ""),
        ("src/twin/a.py", GREET),
        ("../site/shop/__init__.py", ""),
        ("../site/shop/a.py", GREET),
        ("../site/shop/b.py", &other_version),
        ("../site/main.py", "from shop import a, b\na.greet('x'), b.greet('x')\n"),
    ]);
    let run = project.observe("--output-format json", "PY ../site/main.py");
    assert_eq!(grades(&run), ["confirmed", "-", "-"]);
}

#[test]
fn a_failed_command_is_reported_and_still_used() {
    let project = Project::with(&[("library.py", GREET)]);
    let run = project.observe("--fix", "PY -c \"import library; library.greet('x'); exit(3)\"");
    run.exits(0).says("the command failed with status 3").says("1 confirmed");
}

#[test]
fn nothing_is_written_if_no_probe_loads() {
    let set_variable = if cfg!(windows) { "set PYTHONPATH=.&&" } else { "PYTHONPATH=." };
    let failures = [
        ("no-such-program-here", "cannot start `no-such-program-here`"),
        ("PY -I library.py", "-I, -E or -S"),
        ("PY -I no_such_script.py", "failed with status 2"),
        (&format!("{set_variable} PY main.py"), "replace PYTHONPATH"),
        ("PY like_tox.py", "tox may have dropped PYTHONPATH"),
    ];
    let like_tox = "import os, subprocess, sys\ndel os.environ['PYTHONPATH']\nsubprocess.run([sys.executable, 'main.py'])\n";
    let files = [("library.py", LIBRARY), ("main.py", MAIN), ("like_tox.py", like_tox)];
    let project = Project::with(&files);
    for (command, cause) in failures {
        project.observe("--fix --evidence seen.json", command).exits(2).says(cause);
        assert_eq!(project.read("library.py"), LIBRARY);
        assert!(!project.path("seen.json").exists());
    }
}

#[test]
fn the_command_is_not_run_when_it_could_settle_nothing() {
    let project = Project::with(&[("a.py", crate::support::SAFE)]);
    let run = project.observe("--fix", "PY -c \"open('ran', 'w')\"");
    run.exits(0).says("so the command was not run");
    assert!(!project.path("ran").exists());
}

#[test]
fn a_settings_file_cannot_name_the_command() {
    let project = Project::with(&[("a.py", GREET), ("pathfix.toml", "observe = \"echo > ran\"\n")]);
    project.run("").exits(2).says("observe");
    assert!(!project.path("ran").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_command_and_leaves_nothing_behind() {
    use std::io::{BufRead, BufReader, Read};

    let script = "import library, time\nlibrary.confirmed('x')\nprint('ready', flush=True)\ntime.sleep(100)\n";
    let project = Project::with(&[("library.py", LIBRARY), ("main.py", script)]);
    let flags = "--fix --evidence seen.json";
    let mut command = project.observing(python(9).unwrap(), flags, "PY main.py; echo went on");
    let mut pathfix = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(pathfix.stderr.take().unwrap());
    assert!(errors.by_ref().lines().any(|line| line.unwrap() == "ready"));
    // A test run in the background may have inherited an ignored SIGINT. The two are handled alike.
    finish(project.program("sh").args(["-c", &format!("kill {}", pathfix.id())]), b"").exits(0);
    // The pipe closes only once the command has gone too.
    let mut rest = String::new();
    errors.read_to_string(&mut rest).unwrap();
    assert!(!rest.contains("went on"), "{rest}");
    assert_eq!(pathfix.wait().unwrap().code(), Some(143));
    project.assert_nothing_left_behind();
    assert_eq!(project.read("library.py"), LIBRARY);
    assert!(!project.path("seen.json").exists());
}

#[test]
fn a_stand_in_at_the_second_call_refutes_a_path_fix() {
    let store = r#"import os
def prepare(is_first):
    folder = os.path.join(os.getcwd(), "out")
    if is_first:
        os.makedirs(folder, exist_ok=True)
    else:
        os.makedirs(folder, exist_ok=True)
"#;
    let main = "from unittest import mock\nimport store\nstore.prepare(True)\n\
        with mock.patch('os.makedirs'):\n    store.prepare(False)\n";
    let project = Project::with(&[("store.py", store), ("main.py", main)]);
    let run = project.observe("--select use-pathlib --output-format json", "PY main.py");
    assert_eq!(grades(&run), ["refuted"]);
}

/// The grades of the findings in `library`, after a run of `main`.
fn grades_after(minor: u32, rule: &str, library: &str, main: &str) -> Option<Vec<String>> {
    let project = Project::with(&[("library.py", library), ("main.py", main)]);
    let flags =
        format!("--select {rule} --target-version py3{minor} --output-format json library.py");
    Some(grades(&project.observe_with(python(minor)?, &flags, "PY main.py")))
}

#[test]
fn a_stand_in_for_what_only_the_new_code_uses_refutes_a_path_fix() {
    let library = "import os\ndef is_ready(root):\n    flag = os.path.join(root, 'ready')\n    \
        return os.path.isfile(flag) and os.path.getsize(flag)\n";
    for patch in ["patch('os.name', 'java')", "patch('os.stat', side_effect=PermissionError)"] {
        let call = "library.is_ready('/nowhere')";
        let start = "from unittest.mock import patch\nimport library\n";
        let around = format!("{start}with {patch}:\n    {call}\n");
        let before = format!("{start}with {patch}:\n    pass\n{call}\n");
        assert_eq!(
            grades_after(9, "use-pathlib", library, &around).unwrap(),
            ["refuted"],
            "{patch}"
        );
        assert_ne!(
            grades_after(9, "use-pathlib", library, &before).unwrap(),
            ["refuted"],
            "{patch}"
        );
    }
}

#[test]
fn every_operand_of_a_confirmed_concatenation_was_a_plain_string() {
    let library =
        "def line(label, unit: str, value):\n    return label + ' ' + unit + str(value)\n";
    let grades = |arguments: &str| {
        // The analysis cannot see a class that is made from text.
        let main = format!(
            "import library\nexec('class Own(str): __str__ = lambda self: self')\nlibrary.line({arguments})\n"
        );
        grades_after(9, "string-concatenation", library, &main).unwrap()
    };
    assert_eq!(grades("'a', 'm', 1"), ["confirmed"]);
    assert_eq!(grades("'a', Own('m'), 1"), ["-"]);
    assert_eq!(grades("'a', 'm', Own('1')"), ["-"]);
}

#[test]
fn an_enum_that_is_mixed_with_bytes_keeps_its_conversion() {
    let main = "import enum, library\nclass Tag(bytes, enum.Enum):\n    END = b'e'\nlibrary.greet(Tag.END)\n";
    let project = Project::with(&[("library.py", GREET), ("main.py", main)]);
    project.observe("--fix --target-version py39", "PY main.py");
    assert_has(&project.read("library.py"), &["{name!s}"]);
}
