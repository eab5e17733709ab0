//! Generated `format` calls and concatenations, with CPython as the oracle.

use fastrand::Rng;

use crate::properties::{PRELUDE, check, check_after, pick};

/// Text that is valid in every kind of literal.
const TEXTS: &[&str] = &[
    "",
    " ",
    "some plain words ",
    "label: ",
    "%s",
    "\\n",
    "\\\\",
    "\\d",
    "é",
    "\\1",
    "7",
    "#",
    ":",
    "!",
    "\\'",
    "\\\"",
];

/// The contract promises nothing about code that was failing.
pub fn was_failing(line: &str) -> bool {
    line.contains(" raised ")
}

pub fn sometimes<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    if rng.u8(..4) == 0 { pick(rng, choices) } else { "" }
}

/// `content` between two texts, in some kind of quotes.
pub fn literal(rng: &mut Rng, prefixes: &[&str], content: &str) -> String {
    let quote = pick(rng, &["\"", "\"", "\"", "'", "'", "\"\"\""]);
    let other_quote = if quote == "'" { "\"" } else { "'" };
    let before = [pick(rng, TEXTS), sometimes(rng, &[other_quote])].concat();
    let after = pick(rng, TEXTS);
    format!("{}{quote}{before}{content}{after}{quote}", pick(rng, prefixes))
}

/// A function that returns `site` and the list that it may have changed, and calls of it.
fn function(rng: &mut Rng, index: usize, site: &str, calls: &[&str]) -> String {
    let place = pick(rng, &["(@)", "[0, @]", "dict(key=@)", "(@).split()", "{1: @,\n    }"]);
    let mut code = format!("def f{index}(n: int, x: float, s: str, any_):\n");
    code += "    box, table = [1, 2, 3, 4, 5, 6, 7, 8, 9], {'k': s, 0: n, '-1': x}\n";
    code += &format!("    return {}, box\n", place.replace('@', site));
    for arguments in calls {
        code += &format!("show({index}, f{index}, {arguments})\n");
    }
    code
}

/// A value, the lookups that suit it, and the format specs that suit the result.
type Value = (&'static str, &'static [&'static str], &'static [&'static str]);

const NUMBER_SPECS: &[&str] = &["5", ">+8", "08.2f", ",", "=6", "#g", "_<7", "e", ""];
const TEXT_SPECS: &[&str] = &[">9", ".2", "*^7", "é<6", "#>5", "!<5", ":>5", ""];
const VALUES: &[Value] = &[
    ("n", &["", ".real"], NUMBER_SPECS),
    ("n + 1", &["", ".imag"], NUMBER_SPECS),
    ("7", &["", ".real"], NUMBER_SPECS),
    ("-x", &[""], NUMBER_SPECS),
    ("len(box)", &[""], NUMBER_SPECS),
    ("box.pop()", &[""], NUMBER_SPECS),
    ("(n := n + 1)", &[""], NUMBER_SPECS),
    ("n if any_ else x", &["", ".real"], NUMBER_SPECS),
    ("box", &["", "[0]", "[01]"], &[""]),
    ("table", &["[k]", "[0]", "[-1]"], &["", ">9"]),
    ("table['k']", &[""], TEXT_SPECS),
    ("s", &["", "[0]", ".__class__.__name__"], TEXT_SPECS),
    ("'lit'", &["", "[1]"], TEXT_SPECS),
    ("s.strip(\"t\")", &[""], TEXT_SPECS),
    ("str(box)", &[""], TEXT_SPECS),
    ("repr(box)", &["", "[0]"], TEXT_SPECS),
    ("any_", &[""], &[""]),
    ("n != 1", &[""], &[""]),
    ("Odd()", &[""], TEXT_SPECS),
    ("Tide.LOW", &["", ".name"], TEXT_SPECS),
];

/// The arguments of a call that is being generated.
struct Arguments {
    /// `None` if its fields are numbered automatically.
    positional_count: Option<usize>,
    values: Vec<Value>,
}

impl Arguments {
    /// The name of a field that shows the value at `position`.
    fn key(&self, position: usize) -> String {
        match self.positional_count {
            None => String::new(),
            Some(count) if position < count => position.to_string(),
            Some(_) => format!("k{position}"),
        }
    }

    fn add(&mut self, value: Value) -> usize {
        self.values.push(value);
        self.values.len() - 1
    }

    fn placeholder(&mut self, rng: &mut Rng) -> String {
        let position = match self.positional_count {
            None => self.add(VALUES[rng.usize(..VALUES.len())]),
            Some(_) => rng.usize(..self.values.len()),
        };
        let (_, lookups, specs) = self.values[position];
        let conversion = sometimes(rng, &["!r", "!s", "!a"]);
        let spec = match rng.u8(..6) {
            0 | 1 => {
                format!(":{}", pick(rng, if conversion.is_empty() { specs } else { TEXT_SPECS }))
            }
            2 => {
                let width = pick(rng, &["9", "len(box)", "box.pop()", "len(s) + 4"]);
                let position = self.add((width, &[""], &[""]));
                format!(":>{{{}}}", self.key(position))
            }
            _ => String::new(),
        };
        format!("{{{}{}{conversion}{spec}}}", self.key(position), pick(rng, lookups))
    }

    fn written(&self) -> Vec<String> {
        let spell = |(position, (code, ..)): (usize, &Value)| match self.positional_count {
            Some(count) if position >= count => format!("k{position}={code}"),
            _ => (*code).to_owned(),
        };
        self.values.iter().enumerate().map(spell).collect()
    }
}

fn format_call(rng: &mut Rng, index: usize) -> String {
    let mut arguments = Arguments { positional_count: None, values: Vec::new() };
    if rng.bool() {
        arguments.positional_count = Some(rng.usize(..4));
        for _ in 0..rng.usize(1..4) {
            arguments.add(VALUES[rng.usize(..VALUES.len())]);
        }
    }
    let mut pieces = Vec::new();
    for _ in 0..rng.usize(1..3) {
        let mut content = arguments.placeholder(rng);
        if rng.bool() {
            content += pick(rng, &[" and ", "{{", "}}", "{{}}", ""]);
            content += &arguments.placeholder(rng);
        }
        pieces.push(literal(rng, &["", "", "", "r", "u"], &content));
    }
    let template = pieces.join(pick(rng, &[" ", "\n        "]));
    let written =
        arguments.written().join(pick(rng, &[", ", ",\n        ", ",  # note\n        "]));
    let site = pick(rng, &["@.format", "(@).format", "@\n        .format"]).replace('@', &template);
    let calls = ["65, 2.5, 'text', 7", "True, -3, Tide.LOW, Odd()"];
    function(rng, index, &format!("{site}({written})"), &calls)
}

#[test]
fn format_calls() {
    check(400, format_call, was_failing);
}

fn chain(rng: &mut Rng) -> String {
    let values = [
        "s",
        "s",
        "str(n)",
        "str(any_)",
        "repr(any_)",
        "ascii(s)",
        "str(box)",
        "str(box.pop())",
        "str(n := n + 1)",
        "str(table[\"k\"])",
        "', '.join(['a', s])",
        "'-' * 3",
        "('a' if n else 'b')",
        "hex(n)",
        "any_",
    ];
    let mut chain = String::new();
    for position in 0..rng.usize(3..7) {
        if position > 0 {
            chain += pick(rng, &[" + ", " + ", " + ", "+", "\n        + ", " +  # note\n        "]);
        }
        let braces = sometimes(rng, &["{", "}", "{n}"]);
        chain += &match rng.u8(..10) {
            0..4 => literal(rng, &["", "", "", "", "u", "r"], braces),
            4 => literal(rng, &["f", "f", "rf"], "-{n:>3}{{"),
            5 => format!("({} {})", literal(rng, &[""], ""), literal(rng, &[""], braces)),
            _ => pick(rng, &values).to_owned(),
        };
    }
    chain
}

#[test]
fn concatenations_of_ordinary_values() {
    let generate = |rng: &mut Rng, index| {
        let site = chain(rng);
        function(rng, index, &site, &["65, 2.5, 'text', 'any'", "True, -3, '', None"])
    };
    check_after(PRELUDE, 300, generate, was_failing);
}

#[test]
fn concatenations_beside_odd_types() {
    let generate = |rng: &mut Rng, index| {
        let site = chain(rng);
        function(rng, index, &site, &["65, 2.5, 'text', Odd()", "True, -3, Tide.LOW, Tide.LOW"])
    };
    check(300, generate, was_failing);
}
