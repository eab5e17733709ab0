//! Seeded, generated programs with CPython as the oracle. `PATHFIX_SEED` picks other programs.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::{Project, finish, fixed, python, seed};

pub const PRELUDE: &str = r#"
import contextlib, decimal, enum, os, pathlib, re, warnings
from os.path import dirname, join
warnings.simplefilter("ignore")
def show(label, function, *arguments):
    try:
        print(label, ascii(function(*arguments)))
    except Exception as error:
        print(label, "raised", type(error).__name__)
"#;

/// Types that a field shows differently from `%s` or `+`.
const ODD_TYPES: &str = r#"
class Odd:
    def __str__(self): return "str"
    def __repr__(self): return "répr"
    def __format__(self, spec): return "format"
class Tide(str, enum.Enum):
    LOW = "low"
"#;

pub fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Fixes `count` generated functions for an old and a new target, and compares what they print.
/// `may_differ` says whether a line of the original's output promises nothing.
pub fn check(count: usize, generate: fn(&mut Rng, usize) -> String, may_differ: fn(&str) -> bool) {
    check_after(&format!("{PRELUDE}{ODD_TYPES}"), count, generate, may_differ);
}

/// The same, in a file that starts with `prelude`.
pub fn check_after(
    prelude: &str,
    count: usize,
    generate: fn(&mut Rng, usize) -> String,
    may_differ: fn(&str) -> bool,
) {
    check_on(&[9, 12], prelude, count, generate, may_differ);
}

/// The same, for these minor versions of Python.
pub fn check_on(
    minors: &[u32],
    prelude: &str,
    count: usize,
    generate: fn(&mut Rng, usize) -> String,
    may_differ: fn(&str) -> bool,
) {
    let seed = seed();
    for &minor in minors {
        let mut rng = Rng::with_seed(seed * 100 + u64::from(minor));
        let functions: Vec<_> = (0..count).map(|index| generate(&mut rng, index)).collect();
        let source = format!("{prelude}{}", functions.concat());
        let flags = format!(
            "--select ALL --target-version py3{minor} --line-length {}",
            rng.usize(50..100)
        );
        let (safe, risky) =
            (fixed(&source, &flags), fixed(&source, &format!("{flags} --unsafe-fixes")));
        let rewritten =
            functions.iter().filter(|function| !safe.contains(function.as_str())).count();
        assert!(
            rewritten * 10 > count,
            "only {rewritten} of {count} were rewritten, which proves little"
        );
        let Some(python) = python(minor) else { continue };
        let project = Project::with(&[("a/b/risky.py", &risky)]);
        finish(project.program(python).args(["-Wignore", "-m", "py_compile", "a/b/risky.py"]), b"")
            .exits(0);
        let run = |text: &str| {
            project.write("a/b/case.py", text);
            finish(project.program(python).args(["-SB", "-Wignore", "a/b/../b/case.py"]), b"")
                .exits(0)
                .out
        };
        let (before, after) = (run(&source), run(&safe));
        assert_eq!(before.lines().count(), after.lines().count());
        for (old, new) in before.lines().zip(after.lines()).filter(|(old, _)| !may_differ(old)) {
            let index: usize = old.split(' ').next().unwrap().parse().unwrap();
            assert_eq!(
                old,
                new,
                "seed {seed}, {flags}:\n{}\nbecame\n{}",
                functions[index],
                fixed(&format!("{prelude}{}", functions[index]), &flags)
            );
        }
    }
}

fn format_string(rng: &mut Rng, index: usize) -> String {
    let integers = ["n", "-n", "len(s)", "True", "n > 2", "0", "n * 1000", "n & 1", "ord(s[0])"];
    let reals = ["x", "n / 3", "1e21", "float('inf')", "-0.0", "x * n", "any_"];
    let others = [
        "s",
        "s.upper()",
        "any_",
        "None",
        "[n]",
        "(n, s)",
        "{'k': s}['k']",
        "{\"k\": n}",
        "Odd()",
        "Tide.LOW",
        "b'x'",
        "'lit'",
        "str(any_)",
        "s if n else x",
        "box",
        "box.pop()",
        "(m := n)",
        "f'{n}'",
        "decimal.Decimal('1.015')",
    ];
    let texts = [
        "",
        " ",
        "some plain words ",
        "{",
        "}",
        "{}",
        "%%",
        "\\n",
        "\\\\",
        "\\d",
        "é",
        "\\N{BULLET}",
        "\\x7b",
        "\\1",
        "7",
        "#",
        ":",
        "!",
    ];
    let (mut pieces, mut arguments) = (Vec::new(), Vec::new());
    for _ in 0..rng.usize(1..3) {
        let quote = pick(rng, &["\"", "\"", "'", "\"\"\""]);
        let mut piece = format!("{}{quote}", pick(rng, &["", "", "", "r", "u"]));
        for _ in 0..rng.usize(1..4) {
            let conversion = pick(
                rng,
                &["s", "s", "s", "r", "a", "d", "i", "x", "X", "o", "f", "e", "g", "G", "c"],
            );
            let mut maybe =
                |choices: &[&'static str]| if rng.u8(..4) == 0 { pick(rng, choices) } else { "" };
            let spec = [
                maybe(&["-", "+", " ", "#", "0"]),
                maybe(&["0", "-", "+"]),
                maybe(&["1", "6", "12"]),
                maybe(&[".", ".0", ".1", ".3"]),
            ]
            .concat();
            let other_quote = if quote == "'" { "\"" } else { "'" };
            _ = write!(
                piece,
                "{}{}%{spec}{conversion}",
                pick(rng, &texts),
                pick(rng, &["", "", other_quote])
            );
            let pools: &[&[&str]] = match conversion {
                "s" | "r" | "a" => &[&integers, &reals, &others, &others],
                "x" | "X" | "o" | "c" => &[&integers],
                _ => &[&integers, &reals],
            };
            let pool = pools[rng.usize(..pools.len())];
            arguments.push(pick(rng, pool));
        }
        pieces.push(format!("{piece}{}{quote}", pick(rng, &texts)));
    }
    let operand = match arguments[..] {
        [only] if rng.bool() => format!("({only})"),
        _ => format!(
            "({},)",
            arguments.join(pick(rng, &[", ", ",\n        ", ",  # note\n        "]))
        ),
    };
    let site = format!("{} % {operand}", pieces.join(pick(rng, &[" ", "\n        "])));
    let statement = pick(rng, &["(@)", "[0, @]", "dict(key=@)", "(@).split()", "{1: @,\n    }"])
        .replace('@', &site);
    format!(
        "def f{index}(n: int, x: float, s: str, any_):\n    box = [1, 2, 3, 4, 5, 6, 7]\n    return {statement}\n\
         show({index}, f{index}, 65, 2.5, 'text', 7)\nshow({index}, f{index}, True, -3, Tide.LOW, (1.5,))\n"
    )
}

#[test]
fn format_strings() {
    // The contract promises nothing about a `%` that was failing.
    check(500, format_string, |line| line.contains(" raised "));
}

fn block(rng: &mut Rng, depth: usize, in_loop: bool) -> String {
    let indent =
        |text: String| text.lines().map(|line| format!("    {line}\n")).collect::<String>();
    let statement = |rng: &mut Rng| {
        let body = |rng: &mut Rng, in_loop| indent(block(rng, depth - 1, in_loop));
        match rng.usize(..if depth == 0 { 9 } else { 16 }) {
            0..4 => {
                let (empty, action) = [
                    ("[]", "out.append(@)"),
                    ("set()", "out.add(@)"),
                    ("{}", "out[v] = @"),
                    ("{}", "out[tick()] = @"),
                    ("[0]", "out.append(@)"),
                ][rng.usize(..5)];
                let element = pick(
                    rng,
                    &[
                        "v", "(v, 1)", "6 // v", "tick()", "peek()", "w", "(w := v)", "len(out)",
                        "next(it)",
                    ],
                );
                let between = pick(
                    rng,
                    &[
                        "",
                        "",
                        "",
                        "w = 5\n",
                        "if n == 1: return log\n",
                        "log.append(6 // n)\n",
                        if in_loop { "if n == 2: break\n" } else { "" },
                    ],
                );
                let clause =
                    pick(rng, &["", "", "if v:", "for w in range(v):", "for w in range(w):"]);
                let guard = pick(rng, &["", "", "if v == 2 or w < 0:\n    continue\n"]);
                let action = format!("{}\n", action.replace('@', element));
                let inner = if clause.is_empty() {
                    action
                } else {
                    format!("{clause}\n{}", indent(action))
                };
                format!(
                    "out = {empty}\n{between}for v in {}:\n{}",
                    pick(rng, &["xs", "xs", "range(n)", "[v, 1]"]),
                    indent(format!("{guard}{inner}"))
                )
            }
            4 | 5 => format!(
                "log.append({})\n",
                pick(rng, &["repr(out)", "repr(out)", "v", "w", "peek()"])
            ),
            6 => format!(
                "{}\n",
                pick(
                    rng,
                    &[
                        "v = 9",
                        "v = 9",
                        "w = 2",
                        "out = []",
                        "peek = lambda: v",
                        "peek = lambda: len(out)",
                        "del v",
                        "v += 1"
                    ]
                )
            ),
            7 if in_loop => format!("if tick() % 2: {}\n", pick(rng, &["break", "continue"])),
            7 | 8 => format!("if n == 2: {}\n", pick(rng, &["return log, out", "raise KeyError"])),
            9 => format!("if n:\n{}else:\n{}", body(rng, in_loop), body(rng, in_loop)),
            10 => format!("for {} in xs:\n{}", pick(rng, &["_", "v"]), body(rng, true)),
            11 => format!(
                "while tick() % 3:\n{}else:\n{}",
                indent(format!("if len(ticks) > 99: break\n{}", block(rng, depth - 1, true))),
                body(rng, in_loop)
            ),
            12 | 13 => format!(
                "try:\n{}except (ArithmeticError, StopIteration):\n{}",
                body(rng, in_loop),
                body(rng, in_loop)
            ),
            14 => format!("try:\n{}finally:\n{}", body(rng, in_loop), body(rng, in_loop)),
            _ => format!("with contextlib.suppress(Exception):\n{}", body(rng, in_loop)),
        }
    };
    (0..rng.usize(1..4)).map(|_| statement(rng)).collect()
}

fn loop_in_context(rng: &mut Rng, index: usize) -> String {
    let start = "log, ticks, it = [], [], iter('ab')\nv = w = 1\nout = ['old']\npeek = int\ntick = lambda: ticks.append(0) or len(ticks)\n";
    let body: String = format!("{start}{}return log, out\n", block(rng, 2, false))
        .lines()
        .map(|line| format!("    {line}\n"))
        .collect();
    format!(
        "def f{index}(xs, n):\n{body}for case in ([], 0), ([1, 2], 1), ([3, 0, 2], 3), ([2], 2): show({index}, f{index}, *case)\n"
    )
}

#[test]
fn loops_in_control_flow() {
    check(400, loop_in_context, |_| false);
}

fn path_expression(rng: &mut Rng, index: usize) -> String {
    let on_text = [
        "dirname(@)",
        "os.path.dirname(dirname(@))",
        "os.path.abspath(@)",
        "os.path.realpath(@)",
        "os.path.abspath(join(@, '..'))",
        "os.path.realpath(join(@, os.pardir, 'x'))",
        "os.path.normpath(join(@, '../y/'))",
        "os.path.abspath(join(@, 'x', '..', tail))",
        "os.path.abspath(@ + '/..')",
        "join(@, 'x')",
        "join(@, tail)",
        "join(@, 'x/')",
        "join(@, '..')",
    ];
    let on_object = [
        "@.parent",
        "@.parent.parent",
        "@.absolute()",
        "@.resolve()",
        "(@ / '..').resolve()",
        "(@ / 'x')",
        "(@ / tail)",
        "@.parent.absolute()",
    ];
    let mut text = pick(rng, &["__file__", "__file__", "base"]).to_owned();
    for _ in 0..rng.usize(..3) {
        text = pick(rng, &on_text).replace('@', &text);
    }
    if rng.bool() {
        text = format!("pathlib.Path({text})");
        for _ in 0..rng.usize(1..3) {
            text = pick(rng, &on_object).replace('@', &text);
        }
    }
    let cases = "('', 'x'), ('a', os.sep), ('a/b/', '../z'), (os.sep, '.'), ('../a//b', '')";
    format!(
        "def f{index}(base, tail):\n    return {text}\nfor case in {cases}: show({index}, f{index}, *case)\n"
    )
}

#[test]
fn path_expressions() {
    check(500, path_expression, |_| false);
}
