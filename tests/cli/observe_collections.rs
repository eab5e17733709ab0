//! `--observe` on loggers, dicts, sets and `zip`.

use crate::support::{Project, finish_python, python, with_lf};

/// Each line that ends in a comment is a site, and the comment is what the run must make of it.
const ZIPS: &str = r#"import collections, copy, itertools, pickle, threading, traceback

def same(value): return value
def squares(count):
    for number in range(count):
        yield number * number
def counting(count):
    number = 0
    while number < count:
        yield number
        number += 1
def noisy(items):
    for item in items:
        print("giving", item)
        yield item
def tidy(items):
    yield from items
    print("tidying up")
def divisors(number):
    trial = 1
    while True:
        if number % trial == 0:
            yield trial
        trial += 1
def failing():
    yield 1
    raise KeyError

two, three = same([1, 2]), same("abc")
print(list(zip(two, same({"a": 1, "b": 2}).values())))  # confirmed
print(list(zip(two, three)))  # lengths of 2 and 3
print(list(zip(three, two, same(range(5)))))  # lengths of 3, 2 and 5
print(list(zip(*same([two, two]))))  # confirmed
print(list(zip(*[iter(two)] * 2)))  # confirmed
print(list(zip(two, map(str, enumerate(reversed(two))))))  # confirmed
print(list(zip(noisy(two), two)))  # confirmed
print(list(zip(two, noisy(two))))  # confirmed
print(list(zip(two, noisy(three))))  # lengths of 2 and 3
print(list(zip(two, (n + 1 for n in same(two) if n))))  # confirmed
print(list(zip(same([]), (n for n in same([])))))  # confirmed
print(list(zip(two, squares(2))))  # confirmed
print(list(zip(two, counting(2))))  # confirmed
print(list(zip(two, counting(9))))  # lengths of 2 and at least 3
print(list(zip(counting(9), two)))  # lengths of at least 3 and 2
print(list(zip(two, tidy(two))))  # unsafe
print(next(zip(two, three)))  # unsafe
print(list(zip(two, divisors(2))))  # unsafe
print(list(zip(two, collections.deque(two))))  # confirmed

tags = {1}
for new, old in zip(same([5]), tags):  # lengths of 1 and 2
    tags.remove(old)
    tags.add(new)

pairs, unequal = zip(same(range(99999)), range(99999)), []  # confirmed
take = lambda: unequal.extend(pair for pair in pairs if pair[0] != pair[1])
threads = [threading.Thread(target=take) for _ in range(4)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(unequal)

shared = counting(3)
print(list(zip(two, shared)), list(shared))  # unsafe
shared = itertools.chain(three)
print(list(zip(two, shared)), list(shared))  # unsafe
shared = iter(three)
print(list(zip(two, (item for item in shared))), list(shared))  # lengths of 2 and 3

pairs = zip(two, same(two))  # unsafe
print(type(pairs), list(pickle.loads(pickle.dumps(pairs))), list(copy.deepcopy(pairs)), list(pairs))
try:
    list(zip(two, failing()))  # unsafe
except KeyError:
    print([frame.name for frame in traceback.extract_tb(__import__("sys").exc_info()[2])])
"#;

/// The line and the outcome of each finding, beside those that the comments of `source` expect.
fn assert_outcomes(findings: &serde_json::Value, source: &str, minor: u32) {
    let lines = source.lines().enumerate();
    let expected: Vec<_> =
        lines.filter_map(|(at, line)| Some((at + 1, line.split_once("  # ")?.1))).collect();
    let findings = findings.as_array().unwrap();
    assert_eq!(findings.len(), expected.len(), "{findings:#?}");
    for (finding, (line, outcome)) in findings.iter().zip(expected) {
        let (evidence, reason) =
            (finding["evidence"].as_str(), finding["reason"].as_str().unwrap());
        let is_expected = match outcome {
            "confirmed" => evidence == Some("confirmed"),
            "unsafe" => evidence.is_none(),
            seen => evidence == Some("refuted") && reason.contains(seen),
        };
        assert!(finding["line"] == line && is_expected, "3.{minor}, {outcome}: {finding:#}");
    }
}

/// Also checks that the program prints the same with probes.
fn check_run(source: &str, flags: &str) {
    for minor in 8..=14 {
        let Some(interpreter) = python(minor) else { continue };
        let project = Project::with(&[("main.py", source)]);
        let plain =
            finish_python(project.program(interpreter).args(["-B", "main.py"])).exits(0).out;
        let flags = format!("{flags} --target-version py310 --output-format json");
        let run = project.observe_with(interpreter, &flags, "PY -B main.py > printed.txt");
        assert_eq!(with_lf(&project.read("printed.txt")), plain);
        assert_outcomes(&run.json(), source, minor);
    }
}

#[test]
fn a_zip_is_confirmed_if_it_ends_evenly_and_the_program_sees_no_probe() {
    check_run(ZIPS, "--select zip-strict");
}

#[test]
fn only_the_standard_logger_is_confirmed() {
    let source = r#"import logging, sys
from unittest import mock
logging.basicConfig(stream=sys.stdout, format="%(funcName)s %(lineno)d %(message)s")
class Prefixed(logging.LoggerAdapter):
    def process(self, text, keywords): return "100% " + text, keywords
def report(log, root_log, adapted_log, prefixed_log, mock_log):
    log.error(f"a {log.name}")  # confirmed
    root_log.error(f"b {log.name}")  # confirmed
    adapted_log.error(f"c {log.name}")  # confirmed
    prefixed_log.error(f"d {log.name}")  # not the standard library's own
    mock_log.error(f"e {log.name}")  # not the standard library's own
real = logging.getLogger("app")
report(real, logging, logging.LoggerAdapter(real, {}), Prefixed(real, {}), mock.Mock())
"#;
    check_run(source, "--select lazy-logging");
}

#[test]
fn only_the_builtin_methods_of_a_collection_are_confirmed() {
    let source = r#"import collections, os, xml.etree.ElementTree as xml
def read(plain, proxy, mapping, element):
    print("a" in plain.keys())  # confirmed
    print("a" in proxy.keys())  # confirmed
    print("a" in mapping.keys())  # confirmed
    print("a" in element.keys())  # Element
def fill(ordered, counts, extra: dict):
    for key, value in extra.items():  # confirmed
        ordered[key] = value
    for key, value in extra.items():  # collections.Counter
        counts[key] = value
def add(seen, listed, hashed):
    for item in listed:  # confirmed
        seen.add(item)
    for item in hashed:  # of type `frozenset`
        seen.add(item)
read({"a": 1}, vars(int), os.environ, xml.fromstring("<x a='1'/>"))
fill(collections.OrderedDict(), collections.Counter(), {"a": 1})
add(set(), [1], frozenset([1]))
"#;
    check_run(source, "--select collections");
}
