//! Compares our verdicts with those of CPython's `compile` on random programs.

use super::compile_errors;
use crate::syntax::cpython_tests::{ask_cpython, fill};
use crate::syntax::{Parsing, Source, Version};

/// `⏎` stands for a line break.
#[rustfmt::skip]
const CONTEXTS: &[&str] = &[
    "", "def f():⏎ ", "async def f():⏎ ", "class A:⏎ ", "for i in a:⏎ ", "x = 1⏎", "'doc'⏎",
    "while a:⏎ def f():⏎  ", "async def f():⏎ class A:⏎  ",
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "§", "§", "§", "x = §", "x = §", "return §", "break", "continue", "*x, y = §", "*x, *y = §",
    "*x = §", "def g(x, y=§): pass", "def g(x, *x): pass", "async for x in §: pass",
    "async with §: pass", "try: §", "class B(k=§, k=1): pass",
    "from __future__ import division", "from m import *", "from m import ()", "from m import (*)",
    "from m import a,", "from m import (a,)", "from m import (a,,)", "from m import *, a",
    "from m import a.b", "from m import (a) b", "from m import a b", "from m. import a",
    "from .. m import a as b", "from . import a", "from import a", "from m import", "from m",
    "import a.b as c, d", "import a,", "import (a)", "import *", "import .a", "import a..b",
    "import a as b.c", "import as a", "import a as",
];

#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "a", "(§)", "§, §", "[§]", "*a", "f(§)", "f(k=§, j=§)", "f(k=§, k=§)", "await a", "(await (§))",
    "(yield)", "(yield from a)", "(x := §)", "(y := §)", "lambda: §", "lambda x, x: §",
    "lambda x=§, **x: a", "lambda x=§: x", "[§ for x in §]", "(§ for x in §)", "{§ for x in a if §}",
    "[a async for x in §]", "(a async for x in §)", "[a for x in a for y in §]", "a[§]",
    "'a' b'b'", "'a' f'b'", "b'é'", "'\\x1'", "'\\x10'", "'\\u12'", "b'\\u12'", "'\\N'", "r'\\x'",
    "'\\N{DASH SIGN'", "'\\N{EM DASH}'", "f'}'", "f'}}'", "f'{a}}'", "f'{a!r}'", "f'{a!x}'", "f'{a!}'",
    "f'{a!r:>{a}}'", "f'{a=!r}'", "f'{*a}'", "f'{*a,}'", "f'{a['k']}'", "f'{a[\"k\"]}'",
    "f'{a[\"\\n\"]}'", "f'{a!=a}'", "0", "00", "0777", "07.5", "1_0", "1__0", "1_", "1_.0", "0b12",
    "0x_f", "0x", "0o8", "1e5", "07j",
];

const VERDICTS: &str = "
import sys
print(sys.version_info[1])
for line in sys.stdin.buffer:
    try:
        compile(line.decode().replace('\\u23ce', '\\n'), 'program', 'exec')
        print('valid')
    except SyntaxError:
        print('invalid')
";

fn is_valid(program: &str, target: Version) -> bool {
    let source = Source::new(program.replace('⏎', "\n"), Parsing::Everything);
    let mut errors = source.candidates([]).flat_map(|root| compile_errors(root, target));
    source.error().is_none() && errors.next().is_none()
}

#[test]
fn we_refuse_what_cpython_refuses() {
    let count = std::env::var("PATHFIX_STATEMENTS").map_or(6_000, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(0);
    let program = |_| {
        let (context, statement) = (random.choice(CONTEXTS), random.choice(STATEMENTS));
        let depth = random.usize(1..=3);
        context.unwrap().to_string() + &fill(statement.unwrap(), EXPRESSIONS, depth, &mut random)
    };
    let programs: Vec<_> = (0..count).map(program).collect();
    let answers = ask_cpython(VERDICTS, &programs);
    let mut answers = answers.lines();
    let target = Version(answers.next().unwrap().parse().unwrap());
    let verdicts: Vec<_> = answers.map(|answer| answer == "valid").collect();
    assert_eq!(verdicts.len(), count);

    let both = programs.iter().zip(verdicts);
    let differing = both.filter(|(program, theirs)| is_valid(program, target) != *theirs);
    let mut differences: Vec<_> =
        differing.map(|(program, theirs)| format!("{program}    valid: {theirs}")).collect();
    differences.sort_by_key(String::len);
    differences.dedup();
    let shortest = &differences[..differences.len().min(40)];
    assert!(shortest.is_empty(), "{} differ:\n{}", differences.len(), shortest.join("\n"));
}

#[test]
fn the_target_decides_which_syntax_is_too_new() {
    for (program, first_version) in [
        ("a[x := 1]", 10),
        ("a[*b]", 11),
        ("f'{a['k']}'", 12),
        ("f'{a:{b:{c}}}'", 12),
        ("f'{a +⏎b}'", 12),
        ("t'{a}'", 14),
        ("[*a for a in b]", 15),
        ("lazy import a", 15),
    ] {
        assert!(is_valid(program, Version(first_version)), "{program}");
        assert!(!is_valid(program, Version(first_version - 1)), "{program}");
    }
    for program in ["def f():⏎ lazy import a", "lazy from a import *"] {
        assert!(!is_valid(program, Version(15)), "{program}");
    }
}
