//! Compares our trees with CPython's `ast` on random statements, valid and invalid.

use std::io::{Seek, Write};
use std::process::Command;

use super::{Access, Kind, Node, Parsing, Source};
use crate::system::PYTHON;

/// Each `§` is filled with another expression, without parentheses.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "a", "b", "1", "'s'", "a", "b", "(§)", "(§)", "§, §", "§,", "[§]", "{§}", "{§: §}", "{**§}",
    "§ | §", "§ ^ §", "§ & §", "§ << §", "§ + §", "§ * §", "§ % §", "§ @ §", "§ ** §", "§ ** §",
    "-§", "~§", "not §", "await §", "await §", "§ < §", "§ not in §", "§ is not §",
    "§ and §", "§ or §", "§ if § else §", "lambda: §", "lambda x, *y, z=§: §", "lambda x=1, y: §",
    "n := §", "*§", "**§", "yield", "yield §", "yield from §",
    "§ .c", "§(§)", "§(k=§)", "f(§, k=§, §)", "f(§, §)", "§[§]", "§[§:§]",
    "§()", "§(§,)", "§(§,, §)", "§(k=)", "§[]", "§[§, §]", "()", "{}", "[§, §,]", "{§, §}",
    "{§: §, §}", "{§: §, **§}", "{§: }", "{§, §: §}", "a.b.c", "f(§).g(§)[§]",
    "[§ for x in §]", "{§: § for x in § if §}", "f(§ for x, y in §)", "(§ for § in a)",
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "§", "§", "x = §", "x = §", "§ = a", "x += §", "§ += a", "x: § = §", "return §", "del §",
    "assert §", "raise § from §", "if §: pass", "for x in §: pass", "for § in a: pass",
    "with § as x: pass", "class A(§): pass", "def f(x: § = §) -> §: pass",
];

/// Prints `invalid` for each line of input, or the spans of its compound expressions.
const SPANS: &str = "
import ast, sys
UNLISTED = ast.Name, ast.Constant, ast.Tuple, ast.Slice
for line in sys.stdin:
    try:
        nodes = [n for n in ast.walk(ast.parse(line)) if isinstance(n, ast.expr)]
        print(sorted((n.col_offset, n.end_col_offset) for n in nodes if not isinstance(n, UNLISTED)))
    except SyntaxError:
        print('invalid')
";

/// Fills each `§` of `template` with one of `expressions`.
pub(super) fn fill(
    template: &str,
    expressions: &[&str],
    depth: usize,
    random: &mut fastrand::Rng,
) -> String {
    let mut pieces = template.split('§');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        if depth == 0 || random.u8(..4) == 0 {
            text += "a";
        } else {
            text += &fill(random.choice(expressions).unwrap(), expressions, depth - 1, random);
        }
        text += piece;
    }
    text
}

/// Whether `ast` has a node for this that [`SPANS`] lists.
fn is_listed(node: Node) -> bool {
    use Kind::*;
    match node.kind() {
        // `a or b or c` is one node there.
        And | Or => !node.parent().unwrap().is(node.kind()),
        Starred => node.operand().unwrap().access() != Access::Parameter,
        Unary | Not | Binary | Comparison | Conditional | Lambda | Walrus | Await | Yield => true,
        List | Set | Dict | Attribute | Subscript | Call => true,
        _ => node.is_comprehension(),
    }
}

/// Whether this is valid only in versions after 3.9, which the CPython at hand may not be.
fn is_recent(node: Node) -> bool {
    let Some(parent) = node.parent() else {
        return false;
    };
    matches!(node.kind(), Kind::Starred | Kind::DoubleStarred | Kind::Walrus)
        && (parent.is(Kind::Subscript) || parent.is_comprehension())
}

/// What `script` prints, given a statement on each line of its input.
pub(super) fn ask_cpython(script: &str, statements: &[String]) -> String {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(statements.join("\n").as_bytes()).unwrap();
    input.rewind().unwrap();
    let output = Command::new(PYTHON).args(["-Wignore", "-c", script]).stdin(input).output();
    String::from_utf8(output.expect("this test needs CPython on PATH").stdout).unwrap()
}

#[test]
fn trees_and_errors_agree_with_cpython() {
    let count = std::env::var("PATHFIX_STATEMENTS").map_or(6_000, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(0);
    let mut statements =
        ["a ^ b & c", "a & b ^ c", "await a ** b", "(not lambda: c)"].map(String::from).to_vec();
    while statements.len() < count {
        let template = random.choice(STATEMENTS).unwrap();
        statements.push(fill(template, EXPRESSIONS, random.usize(1..=3), &mut random));
    }
    let theirs = ask_cpython(SPANS, &statements);
    assert_eq!(theirs.lines().count(), count);

    let mut differences = Vec::new();
    for (text, theirs) in statements.iter().zip(theirs.lines()) {
        let source = Source::new(text.clone(), Parsing::Everything);
        let nodes: Vec<_> = source.candidates([]).flat_map(Node::subtree).collect();
        if theirs == "invalid" && nodes.iter().any(|node| is_recent(*node)) {
            continue;
        }
        let listed = nodes.into_iter().filter(|node| is_listed(*node));
        let mut spans: Vec<_> = listed.map(|node| (node.span().start, node.span().end)).collect();
        spans.sort();
        let ours = if source.error().is_some() { "invalid".into() } else { format!("{spans:?}") };
        if ours != theirs {
            differences.push(format!("{text}    ours: {ours}, CPython's: {theirs}"));
        }
    }
    differences.sort_by_key(String::len);
    let shortest = &differences[..differences.len().min(40)];
    assert!(shortest.is_empty(), "{} differ:\n{}", differences.len(), shortest.join("\n"));
}
