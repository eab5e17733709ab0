//! Generated logging calls, with CPython's `logging` as the oracle.

use fastrand::Rng;

use crate::properties::{PRELUDE, check_after, pick};
use crate::string_properties::{literal, sometimes, was_failing};

/// A handler that keeps each finished message. It lets an error in a template through.
const LOGGER: &str = r#"
import logging
class Keep(logging.Handler):
    def emit(self, entry):
        lines.append(self.format(entry))
lines = []
log = logging.getLogger("generated")
log.addHandler(Keep())
log.propagate = False
"#;

const ODD_TYPES: &str = r#"
class Odd(float):
    def __format__(self, spec): return "format"
class Tide(str, enum.Enum):
    LOW = "low"
"#;

const INTEGERS: &[&str] = &["n", "-n", "len(s)", "n > 2", "n * 1000", "box.pop()"];
const REALS: &[&str] = &["x", "n / 3", "1e21", "float(n) * 1e400", "-0.0", "n"];
const TEXTS: &[&str] = &["s", "s.upper()", "str(box)", "repr(s)", "s + s"];
const OTHERS: &[&str] =
    &["any_", "box", "table", "(n, s)", "(s,)", "None", "dict()", "n if s else x"];

fn number_spec(rng: &mut Rng, precisions: &[&str], kinds: &[&str]) -> String {
    let flags = [
        sometimes(rng, &["<", ">", "^", "*>", "="]),
        sometimes(rng, &["+", "-", " "]),
        sometimes(rng, &["#"]),
        sometimes(rng, &["0"]),
    ];
    let width = pick(rng, &["", "", "3", "12"]);
    let grouping = if rng.u8(..12) == 0 { "," } else { "" };
    format!(":{}{width}{grouping}{}{}", flags.concat(), pick(rng, precisions), pick(rng, kinds))
}

/// A value, and what follows it in a field.
fn field(rng: &mut Rng) -> (&'static str, String) {
    let text_spec = pick(rng, &["", "", "", ":8", ":>8", ":<8", ":.2", ":6.2s", ":s", ":"]);
    match rng.u8(..8) {
        0 => (pick(rng, INTEGERS), number_spec(rng, &[""], &["d", "d", "x", "X", "o", "", "b"])),
        1 => (
            pick(rng, REALS),
            number_spec(rng, &["", ".0", ".3"], &["f", "F", "e", "E", "g", "G", ""]),
        ),
        2 | 3 => (pick(rng, TEXTS), text_spec.to_owned()),
        4 => (pick(rng, OTHERS), format!("{}{text_spec}", pick(rng, &["!r", "!s", "!a"]))),
        5 => (pick(rng, INTEGERS), String::new()),
        _ => (pick(rng, OTHERS), String::new()),
    }
}

fn filler(rng: &mut Rng) -> &'static str {
    pick(rng, &["", " and ", "%", "%% ", "%d", "%(k)s", "{{}}", "\\x25"])
}

fn f_string(rng: &mut Rng) -> String {
    let mut pieces = Vec::new();
    for _ in 0..rng.usize(1..3) {
        let (value, rest) = field(rng);
        let shown = if rng.u8(..8) == 0 { pick(rng, &["=", " = "]) } else { "" };
        let content = format!("{{{value}{shown}{rest}}}{}", filler(rng));
        pieces.push(literal(rng, &["f", "f", "rf"], &content));
        if rng.u8(..4) == 0 {
            pieces.push(literal(rng, &[""], "{5%}"));
        }
    }
    pieces.join(pick(rng, &[" ", "\n        "]))
}

fn format_call(rng: &mut Rng) -> String {
    let (first, second) = (field(rng), field(rng));
    let keys = pick(rng, &["|", "0|1", "1|0", "0|0", "0|k"]);
    let (first_key, second_key) = keys.split_once('|').unwrap();
    let content = format!("{{{first_key}{}}}{}{{{second_key}{}}}", first.1, filler(rng), second.1);
    let label = if second_key == "k" { "k=" } else { "" };
    format!("{}.format({}, {label}{})", literal(rng, &["", "r"], &content), first.0, second.0)
}

fn percent(rng: &mut Rng) -> String {
    let (template, operands): (&str, &[&str]) = match rng.u8(..4) {
        0 => (
            "%s %%",
            &["s", "any_", "box", "table", "dict()", "(any_,)", "(table,)", "tuple(box[:1])"],
        ),
        1 => ("%r of %5.1f", &["(s, x)", "(box, box.pop())", "(s, *[n])", "pair"]),
        2 => ("%(k)s%(k)r", &["table", "{'k': n}", "dict(k=box)"]),
        _ => ("%*d", &["(n, n)", "(4,\n        len(s))"]),
    };
    format!("\"got {template}\" % {}", pick(rng, operands))
}

fn sum(rng: &mut Rng) -> String {
    let mut operands = vec![literal(rng, &["", "r"], "100%")];
    for _ in 0..rng.usize(1..4) {
        operands.push(match rng.u8(..5) {
            0 => literal(rng, &["", "f"], "{n:>3}%"),
            1 => format!("str({})", pick(rng, OTHERS)),
            _ => pick(rng, TEXTS).to_owned(),
        });
    }
    rng.shuffle(&mut operands);
    operands.join(pick(rng, &[" + ", "\n        + ", " +  # note\n        "]))
}

fn function(rng: &mut Rng, index: usize, calls: &[&str]) -> String {
    let message = [f_string, f_string, format_call, percent, sum][rng.usize(..5)](rng);
    let call = pick(
        rng,
        &[
            "log.warning(@)",
            "log.error(\n        @\n    )",
            "log.log(40, (@))",
            "log.warning(msg=@)",
            "log.critical(\n        @,\n        stacklevel=box.pop(),\n    )",
        ],
    );
    let mut code = format!("def f{index}(n: int, x: float, s: str, any_):\n");
    code += "    box, table, pair = [1, 2, 3, 4, 5, 6], {'k': s}, (s, x)\n";
    code += &format!("    {}\n    return lines.pop(), box\n", call.replace('@', &message));
    for arguments in calls {
        code += &format!("show({index}, f{index}, {arguments})\n");
    }
    code
}

#[test]
fn messages_with_ordinary_values() {
    let generate = |rng: &mut Rng, index| {
        function(
            rng,
            index,
            &["65, 2.5, '5%s', {'a': 1}", "True, -3, 'é', ('one',)", "0, 1e-7, '', {}"],
        )
    };
    check_after(&format!("{PRELUDE}{LOGGER}"), 500, generate, was_failing);
}

#[test]
fn messages_beside_odd_types() {
    let generate = |rng: &mut Rng, index| {
        function(rng, index, &["65, Odd(2), 'text', Odd(1)", "7, 2.5, Tide.LOW, Tide.LOW"])
    };
    check_after(&format!("{PRELUDE}{LOGGER}{ODD_TYPES}"), 300, generate, was_failing);
}
