//! A case's files on disk, and runs of pathfix and CPython over them.

use std::path::Path;

use crate::case::{Case, Files, PROGRAM, Suite};
use crate::support::{Project, Run, finish};

/// The folder that holds the case's files.
const HOME: &str = "pkg/sub";

/// Ways to start the program, as a working directory and a script. The last two use symlinks.
const STARTS: [(&str, &str); 5] = [
    (".", "pkg/sub/case.py"),
    ("pkg/sub", "case.py"),
    ("pkg/sub/deep", "../case.py"),
    ("..", "link/case.py"),
    ("..", "alias.py"),
];

pub struct Scratch {
    project: Project,
    rules: String,
    /// The case's own, with its target.
    flags: String,
}

/// What a run with `--fix` leaves behind.
#[derive(Debug, PartialEq)]
pub struct Fixed {
    pub files: Files,
    pub remaining_findings: String,
}

impl Scratch {
    pub fn new(suite: &Suite, case: &Case) -> Self {
        let project = Project::with(&[("pyproject.toml", "[tool.pathfix]\n")]);
        std::fs::create_dir_all(project.path("pkg/sub/deep")).unwrap();
        #[cfg(unix)]
        for (real, link) in [(HOME, "../link"), ("pkg/sub/case.py", "../alias.py")] {
            std::os::unix::fs::symlink(project.path(real), project.path(link)).unwrap();
        }
        let flags = format!("--target-version py3{} --show-skipped {}", case.minor, case.flags);
        Self { project, rules: suite.rules.clone(), flags }
    }

    fn write(&self, files: &Files) {
        for (name, text) in files {
            let path = self.project.path(HOME).join(name);
            if !std::fs::read(&path).is_ok_and(|present| present == text.as_bytes()) {
                self.project.write(path, text);
            }
        }
    }

    fn run(&self, files: &Files, rules: &str, flags: &str) -> Run {
        self.write(files);
        let run = self.project.run(&format!("--select {rules} {} {flags} {HOME}", self.flags));
        assert!(matches!(run.code, 0 | 1), "pathfix exits with {}:\n{}", run.code, run.err);
        run
    }

    fn read(&self, files: &Files) -> Files {
        let read = |name: &String| (name.clone(), self.project.read(&format!("{HOME}/{name}")));
        files.keys().map(read).collect()
    }

    /// The findings in `files`, one to a line.
    pub fn report(&self, files: &Files, more_flags: &str) -> String {
        let flags = format!("--output-format concise {more_flags}");
        self.run(files, &self.rules, &flags).out.replace("pkg/sub/", "")
    }

    /// The same in JSON.
    pub fn findings(&self, files: &Files) -> Vec<serde_json::Value> {
        let report = self.run(files, &self.rules, "--output-format json").out;
        serde_json::from_str(&report.replace("\"path\":\"pkg/sub/", "\"path\":\"")).unwrap()
    }

    pub fn fix(&self, files: &Files, more_flags: &str) -> Fixed {
        let remaining_findings = self.report(files, &format!("--fix {more_flags}"));
        Fixed { files: self.read(files), remaining_findings }
    }

    pub fn fix_by_all_rules(&self, files: &Files) -> Files {
        self.run(files, "ALL", "--fix");
        self.read(files)
    }

    /// What the program prints, when started in each of the first `ways` ways.
    pub fn behaviour(&self, python: &Path, files: &Files, ways: usize) -> Vec<Run> {
        self.write(files);
        let start = |(folder, script): &(&str, &str)| {
            let mut command = self.project.program(python);
            command.current_dir(self.project.path(folder)).args(["-SB", script]);
            finish(&mut command, b"")
        };
        STARTS[..ways].iter().map(start).collect()
    }
}

/// Only a program that uses `__file__` can tell how it was started. A `path-style` assumes the first way.
pub fn ways_to_start(case: &Case) -> usize {
    let can_tell = case.files[PROGRAM].contains("__file__") && !case.flags.contains("--path-style");
    if cfg!(unix) && can_tell { STARTS.len() } else { 1 }
}
