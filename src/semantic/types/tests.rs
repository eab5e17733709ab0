//! Asserts inferred types directly, and holds the same examples against CPython.
//!
//! Each `reveal(x)  # kinds` in testdata/types.txt says what must be inferred for `x`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Type;
use crate::semantic::{Analysis, Dialect, Location, Project};
use crate::syntax::{Node, Parsing, Source, Version};
use crate::system::PYTHON;

/// Records the kind of each value that reaches a `reveal`, by line.
const RECORDER: &str = r#"
import builtins, pathlib, runpy, sys
KINDS = [(bool, "bool"), (str, "str"), (bytes, "bytes"), (int, "int"), (float, "float"),
         (type(None), "none"), (list, "list"), (set, "set"), (dict, "dict"), (tuple, "tuple"),
         (pathlib.Path, "path"), (pathlib.PurePath, "pure_path"), (object, "object")]
def reveal(value):
    cls, kind = next(pair for pair in KINDS if isinstance(value, pair[0]))
    is_subclass = kind not in ("object", "path", "pure_path") and type(value) is not cls
    print("seen", sys._getframe(1).f_lineno, kind, *["subclass"] * is_subclass)
    return value
builtins.reveal = reveal
sys.path.insert(0, "")
runpy.run_path("main.py", run_name="__main__")
"#;

struct Example {
    name: String,
    /// `main.py` comes first.
    files: Vec<(PathBuf, String)>,
}

fn examples() -> Vec<Example> {
    let example = |block: &str| {
        let (name, body) = block.split_once('\n').unwrap();
        let body = format!("main.py\n{body}");
        let file = |part: &str| {
            let (path, text) = part.split_once('\n').unwrap_or((part, ""));
            (PathBuf::from(path), format!("{text}\n"))
        };
        Example { name: name.to_owned(), files: body.split("\n#--- ").map(file).collect() }
    };
    include_str!("../../../testdata/types.txt").split("#### ").skip(1).map(example).collect()
}

fn describe(kinds: Type) -> String {
    let sign = if kinds.contains(Type::FRACTION) && kinds.is_unknown() { " fraction" } else { "" };
    if kinds.is_unknown() {
        return format!(
            "{}{sign}",
            if kinds.contains(Type::TUPLE) { "unknown" } else { "no tuple" }
        );
    }
    let names = (kinds - Type::SIGNS).iter_names().map(|(name, _)| name.to_lowercase());
    names.collect::<Vec<_>>().join(" ")
}

/// The line and the inferred kinds of each `reveal`, asked about in the order that `arrange` gives.
fn infer(example: &Example, arrange: impl FnOnce(&mut Vec<Node>)) -> Vec<(usize, Type)> {
    let project = Project::in_memory(example.files.clone(), Parsing::OnDemand);
    let source = Source::new(example.files[0].1.clone(), Parsing::OnDemand);
    let location = Location { project: &project, path: Path::new("main.py") };
    let dialect = Dialect { target: Version(11), skip_decorators: &[], format_packages: &[] };
    let analysis = Analysis::new(&source, location, dialect);
    let calls = source
        .all()
        .filter_map(|id| source.parse(id))
        .flat_map(Node::subtree)
        .filter_map(Node::as_call);
    let mut revealed: Vec<_> = calls
        .filter(|(function, _)| function.text() == "reveal")
        .map(|(_, arguments)| arguments[0])
        .collect();
    assert!(!revealed.is_empty() && source.error().is_none(), "{}", example.name);
    arrange(&mut revealed);
    let line = |node: &Node| source.position(node.span().start).line;
    let mut found: Vec<_> =
        revealed.iter().map(|node| (line(node), analysis.types.of(*node))).collect();
    found.sort_by_key(|(line, _)| *line);
    found
}

#[test]
fn each_example_has_the_types_that_its_comments_give() {
    let mut wrong = Vec::new();
    for example in examples() {
        let lines: Vec<_> = example.files[0].1.lines().collect();
        for (line, kinds) in infer(&example, |_| {}) {
            let (code, expected) = lines[line - 1].rsplit_once("  # ").unwrap();
            if describe(kinds) != expected {
                wrong.push(format!(
                    "{}: {} is {}, not {expected}",
                    example.name,
                    code.trim(),
                    describe(kinds)
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_answer_depends_on_the_order_of_the_questions() {
    for example in examples() {
        let in_order = infer(&example, |_| {});
        for seed in 0..8 {
            let shuffled = infer(&example, |nodes| fastrand::Rng::with_seed(seed).shuffle(nodes));
            assert_eq!(shuffled, in_order, "{} with seed {seed}", example.name);
        }
    }
}

#[test]
fn a_long_chain_has_the_same_answer_from_either_end() {
    let links: String = (0..3000).map(|n| format!("    a{} = a{n} + 1\n", n + 1)).collect();
    let text = format!("def f():\n    a0 = 1\n{links}    reveal(a1500)\n    reveal(a3000)\n");
    let example = Example { name: "chain".to_owned(), files: vec![("main.py".into(), text)] };
    let forwards = infer(&example, |_| {});
    assert!(forwards.iter().all(|(_, kinds)| *kinds == Type::INT));
    assert_eq!(infer(&example, |nodes| nodes.reverse()), forwards);
}

#[test]
fn cpython_gives_only_values_of_the_inferred_kinds() {
    for example in examples() {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in &example.files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let run =
            Command::new(PYTHON).args(["-Bc", RECORDER]).current_dir(&folder).output().unwrap();
        assert!(run.status.success(), "{}: {}", example.name, String::from_utf8_lossy(&run.stderr));
        let printed = String::from_utf8(run.stdout).unwrap();
        for (line, inferred) in infer(&example, |_| {}) {
            let prefix = format!("seen {line} ");
            let seen: Vec<_> =
                printed.lines().filter_map(|report| report.strip_prefix(&prefix)).collect();
            assert!(!seen.is_empty(), "{}: line {line} never runs", example.name);
            for kind in seen.iter().flat_map(|kinds| kinds.split(' ')) {
                let is_admitted = inferred.contains(Type::from_name(&kind.to_uppercase()).unwrap());
                assert!(
                    is_admitted,
                    "{}: line {line} gives {kind}, not {}",
                    example.name,
                    describe(inferred)
                );
            }
        }
    }
}
