//! Generated loops over dicts, and calls of `zip`, with CPython as the oracle.

use fastrand::Rng;

use crate::properties::{PRELUDE, check_after, check_on, pick};

const HELPERS: &str = r#"
def grow(items): items.append(0)
def bump(table, key): table[key] = 99
"#;

/// Some of `choices`, each on a line with that indentation.
fn statements(rng: &mut Rng, indentation: &str, most: usize, choices: &[&str]) -> String {
    let lines = (0..rng.usize(..=most)).map(|_| pick(rng, choices));
    lines.flat_map(str::lines).map(|line| format!("{indentation}{line}\n")).collect()
}

fn dict_loop(rng: &mut Rng, index: usize) -> String {
    let mut code = format!("def f{index}(given: dict, same):\n    out, k, v = [], None, None\n");
    code += &format!("    d = {}\n", pick(rng, &["given", "dict(given)", "{'a': 1, 'b': 2}"]));
    code += &format!("    e = {}\n", pick(rng, &["{'z': 0}", "{'z': 0}", "d", "same"]));
    code += &statements(
        rng,
        "    ",
        1,
        &["view = e.items()", "alias = d", "out.append('a' in d.keys())"],
    );
    code += pick(
        rng,
        &["    for k in d:\n", "    for k in d.keys():\n", "    for k, v in d.items():\n"],
    );
    let before = [
        "bump(same, k)",
        "bump(e, k)",
        "e[k] = 7",
        "k = 'a'",
        "if k == 'a': continue",
        "size = d[k]",
        "out.append(lambda: d[k])",
        "for _ in 'xy':\n    out.append(d[k])\n    bump(e, k)",
    ];
    code += &statements(rng, "        ", 1, &before);
    let uses = [
        "out.append(d[k])",
        "out.append((k, d[k]))",
        "out.append(v)",
        "out.append(k)",
        "e[k] = v",
        "e[k] = len(same)",
    ];
    code += &format!("        {}\n", pick(rng, &uses));
    code += &statements(rng, "        ", 1, &["bump(d, k)", "out.append(d[k] + 1)"]);
    code += &statements(rng, "    ", 1, &["out.append(k)", "out.append(v)"]);
    code += "    return [it() if callable(it) else it for it in out], d, e, same\n";
    code + &format!("table = {{'a': 1, 'b': 2}}\nshow({index}, f{index}, table, table)\n")
}

#[test]
fn loops_over_dicts() {
    check_after(&format!("{PRELUDE}{HELPERS}"), 500, dict_loop, |_| false);
}

fn zip_call(rng: &mut Rng, index: usize) -> String {
    let derived = [
        "[x for x in a]",
        "[x for x in a if x]",
        "list(a)",
        "a",
        "a[1:]",
        "a[:-1]",
        "[0] * len(a)",
        "a[1:] + [0]",
        "sorted(set(a))",
        "tuple(b)",
        "[1, 2]",
        "iter(a)",
    ];
    let guards = [
        "assert len(a) == len(b)",
        "if len(a) != len(b):\n    return",
        "if len(a) != len(c):\n    out.append(0)",
        "if not len(b) == len(c) or not a:\n    return",
        "if len(a) != len(b) and a:\n    return",
    ];
    let changes = [
        "grow(a)",
        "grow(same)",
        "b.append(1)",
        "c = [9]",
        "a = a[1:]",
        "out.append(1)",
        "b += [1]",
    ];
    let sides =
        ["a", "a", "b", "c", "c", "a[1:]", "a[:-1]", "reversed(b)", "range(len(a))", "'xy'"];
    let zip = format!("zip({}, {})", pick(rng, &sides), pick(rng, &sides));

    let mut code = format!("def f{index}(a: list, b: list, same):\n    out = []\n");
    code += &format!("    c = {}\n", pick(rng, &derived));
    code += &statements(rng, "    ", 1, &guards);
    code += &statements(rng, "    ", 1, &changes);
    let change = pick(rng, &changes);
    code += &match rng.u8(..5) {
        0 => format!(
            "    for pair in {zip}:\n        out.append(pair)\n        if len(out) < 2: {change}\n"
        ),
        1 => format!("    for _ in 'xy':\n        out.append(list({zip}))\n        {change}\n"),
        2 => format!("    pairs = {zip}\n    {change}\n    out.extend(pairs)\n"),
        _ => format!("    out.append([pair for pair in {zip}])\n"),
    };
    code += "    return out\n";
    for (a, b) in [("[0, 1]", "[2, 3]"), ("[]", "[4]"), ("[1, 1, 2]", "[5]")] {
        code += &format!("first = {a}\nshow({index}, f{index}, first, {b}, first)\n");
    }
    code
}

#[test]
fn calls_of_zip() {
    let prelude = format!("{PRELUDE}{HELPERS}");
    check_on(&[10, 12], &prelude, 600, zip_call, |_| false);
}
