//! `--observe` confirms nothing that a value which it did not see could have refuted.

use crate::observe::grades;
use crate::support::Project;

const LIBRARY: &str = "def show(a): return \"%s\" % a\n";

/// A run that passes a number to the site and to one in another file, and then runs `rest`.
fn project(rest: &str) -> Project {
    let main = format!(
        "import os, resource, sys, library, other\nlibrary.show(1)\nother.show(1)\n{rest}\n"
    );
    Project::with(&[("library.py", LIBRARY), ("other.py", LIBRARY), ("main.py", &main)])
}

#[track_caller]
fn check(rest: &str, cause: &str, expected: [&str; 2]) {
    let project = project(rest);
    let run = project.observe("--evidence e.json --output-format json", "PY main.py").says(cause);
    assert!(!run.err.contains("Traceback"), "{}", run.err);
    assert_eq!(grades(&run), expected);

    // A later run that misses nothing does not make up for it.
    let run = project.observe("--evidence e.json", "PY -c 'import library; library.show(1)'");
    run.prints("a run could not record every value here");
}

#[test]
fn a_process_that_cannot_log_keeps_just_its_sites_unconfirmed() {
    for (limit, cause) in [("FSIZE", "file too large"), ("NOFILE", "too many open files")] {
        let rest = format!(
            "if not os.fork():\n    resource.setrlimit(resource.RLIMIT_{limit}, (0, 0))\n    \
             library.show((1,))\n    os._exit(0)\nos.wait()"
        );
        let warning =
            format!("could not log what it saw ({cause}), so the sites concerned in library.py");
        check(&rest, &warning, ["-", "confirmed"]);
    }
}

#[test]
fn so_does_one_that_is_out_of_stack() {
    let rest = "def dive():\n    try:\n        dive()\n    except RecursionError:\n        library.show((1,))\ndive()";
    check(rest, "out of stack", ["-", "confirmed"]);
}

#[test]
fn so_does_code_that_runs_without_its_probes() {
    let own_loader = "import importlib.machinery as m\n\
        class Loader(m.SourceFileLoader):\n    \
        def source_to_code(self, *a, **k): return super().source_to_code(*a, **k)\n\
        sys.dont_write_bytecode = True\nLoader('library', library.__file__).get_code('library')";
    check(own_loader, "an import hook compiled a file", ["-", "confirmed"]);
    let pickled = "import pickle\npickle.dumps(library.show.__code__.co_consts)";
    check(pickled, "was pickled with its code", ["-", "confirmed"]);
}

#[test]
fn nothing_is_confirmed_if_a_process_has_no_probes_or_a_log_is_gone() {
    let folder = "folder = os.environ['PYTHONPATH']\n";
    let cannot_start =
        "os.rename(folder + '/plan', folder + '/away')\nos.system(sys.executable + ' -c pass')";
    check(
        &format!("{folder}{cannot_start}"),
        "could not start in one of the processes",
        ["-", "-"],
    );
    let deleted = "if not os.fork():\n    library.show((1,))\n    \
        os.remove(f'{folder}/log/page.{os.getpid()}.0')\n    os._exit(0)\nos.wait()";
    check(&format!("{folder}{deleted}"), "log was deleted", ["-", "-"]);
}

#[test]
fn a_process_in_the_background_is_waited_for_a_little() {
    let late = |seconds: u32| {
        format!(
            "import time\nif not os.fork():\n    os.setsid()\n    os.closerange(0, 99)\n    \
             time.sleep({seconds})\n    library.show((1,))\n    os._exit(0)"
        )
    };
    assert_eq!(
        grades(&project(&late(1)).observe("--output-format json", "PY main.py")),
        ["refuted", "confirmed"]
    );
    check(&late(8), "still running after the command had ended", ["-", "-"]);
}

#[test]
fn another_python_counts_only_if_it_runs_the_code() {
    // The shim's own test of the interpreter is all that tells them apart.
    let other = |code: &str| {
        let start = "import sys; sys.implementation.name = 'other'; import site; site.main()";
        format!("import subprocess\nsubprocess.run([sys.executable, '-Sc', \"{start}; {code}\"])")
    };
    check(&other("import library"), "not CPython 3.8 or later", ["-", "-"]);
    project(&other("import json")).observe("", "PY main.py").says("2 confirmed");
}

#[test]
fn a_fork_that_sees_nothing_new_adds_nothing_to_the_log() {
    let rest = "for _ in range(50):\n    if not os.fork():\n        library.show('a')\n        os._exit(0)\n    \
        os.wait()\nprint('pages:', len(os.listdir(os.environ['PYTHONPATH'] + '/log')), 'in all')";
    project(rest).observe("", "PY main.py").says("pages: 2 in all").says("2 confirmed");
}

#[test]
fn an_evidence_file_that_cannot_be_written_stops_the_run_before_it_starts() {
    let project = project("open('ran', 'w')");
    project.write("locked.json", "");
    let mut permissions = project.path("locked.json").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("locked.json"), permissions).unwrap();
    std::os::unix::fs::symlink("nowhere/e.json", project.path("link.json")).unwrap();
    for name in ["locked.json", "link.json", &"a".repeat(300)] {
        let run = project.observe(&format!("--evidence {name}"), "PY main.py");
        run.exits(2).says("cannot write the evidence");
        assert!(!project.path("ran").exists());
    }
}
