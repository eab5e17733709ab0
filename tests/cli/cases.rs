//! Runs the programs in testdata/cases/ under CPython, before and after fixing.
//! testdata/README.md describes the format.

use crate::support::{Project, Run, blocks, finish, fixed, python};

const SCRIPT: &str = "pkg/sub/case.py";
/// Fails if a comment of the first file is missing from the second, or the second does not compile.
const COMPARE: &str = "
import io, sys, tokenize
old, new = (open(name, encoding='utf-8').read() for name in sys.argv[1:])
compile(new, 'new', 'exec')
for token in tokenize.generate_tokens(io.StringIO(old).readline):
    assert token.type != tokenize.COMMENT or token.string in new, token.string
";

/// What the program prints. One that uses `__file__` is started in several ways.
fn behaviour(project: &Project, python: &std::path::Path, source: &str) -> Vec<Run> {
    project.write(SCRIPT, source);
    let starts = [
        (".", SCRIPT),
        ("pkg/sub", "case.py"),
        ("pkg/sub/deep", "../case.py"),
        (".", "link/case.py"),
        (".", "alias.py"),
    ];
    let count = if source.contains("__file__") && cfg!(unix) { starts.len() } else { 1 };
    let start = |(folder, script): &(&str, &str)| {
        finish(project.program(python).current_dir(project.path(folder)).args(["-SB", script]), b"")
    };
    starts[..count].iter().map(start).collect()
}

fn check(header: &str, body: &str) {
    let fields: Vec<_> = header.split('|').map(str::trim).collect();
    let (label, target) = (fields[1], fields.get(2).unwrap_or(&"py39"));
    let marked = |mark: &'static str| body.lines().filter_map(move |line| line.strip_prefix(mark));
    let source: String = body
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("#=> ") && !line.starts_with("#?> "))
        .collect();
    let flags = format!("--select ALL --target-version {target}");
    let (safe, risky) =
        (fixed(&source, &flags), fixed(&source, &format!("{flags} --unsafe-fixes")));
    let changed = (safe != source, risky != source);
    let expected = match label {
        "fix" => (true, true),
        "unsafe" => (false, true),
        "keep" => (false, false),
        _ => changed,
    };
    assert_eq!(changed, expected, "which of --fix and --unsafe-fixes rewrite it");
    let result = if label == "fix" { &safe } else { &risky };
    marked("#=> ")
        .for_each(|wanted| assert!(result.contains(wanted), "{wanted:?} is not in:\n{result}"));
    let project = Project::with(&[("pkg/sub/deep/.keep", "")]);
    marked("#?> ").for_each(|reason| {
        _ = project.pipe(&format!("{flags} --show-skipped -"), &source).prints(reason)
    });

    let Some(python) = python(target[3..].parse().unwrap()) else { return };
    #[cfg(unix)]
    for (real, link) in [("pkg/sub", "link"), (SCRIPT, "alias.py")] {
        std::os::unix::fs::symlink(project.path(real), project.path(link)).unwrap();
    }
    let before = behaviour(&project, python, &source);
    assert!(
        before.iter().all(|run| run.code == 0 && !run.out.is_empty()),
        "the case itself fails: {before:?}"
    );
    if safe != source {
        assert_eq!(
            behaviour(&project, python, &safe),
            before,
            "it behaves differently as:\n{safe}"
        );
    }
    project.write("old.py", &source);
    for result in [safe, risky].iter().filter(|&result| *result != source) {
        project.write("new.py", result);
        finish(project.program(python).args(["-SBc", COMPARE, "old.py", "new.py"]), b"").exits(0);
    }
}

fn check_all(name: &str) {
    let cases = blocks(&format!("testdata/cases/{name}.txt"));
    let fails = |(header, body): &&(String, String)| {
        std::panic::catch_unwind(|| check(header, body)).is_err()
    };
    let failed: Vec<_> = cases.iter().filter(fails).map(|(header, _)| header).collect();
    assert!(failed.is_empty(), "failed: {failed:#?}");
}

macro_rules! suites {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check_all(stringify!($name));
        }
    )*};
}

suites!(paths, percent, loops, positional, reasons);
suites!(paths_edges, percent_edges, loops_edges, positional_edges);

#[test]
fn layout() {
    for (name, body) in blocks("testdata/layout.txt") {
        let (before, after) = body.split_once("----\n").unwrap();
        assert_eq!(fixed(before, "--select ALL"), after, "{name}");
        let crlf = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(fixed(&crlf(before), "--select ALL"), crlf(after), "{name} with CRLF");
    }
}
