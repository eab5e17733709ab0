//! The examples in rules/, in the README and in docs/ are true.

use crate::support::{Project, finish, fixed, python, repository_file};

/// Each fenced block whose info string is `python LABEL`.
fn examples(page: &str) -> Vec<(&str, &str)> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix("python ")?.split_once('\n'))
        .collect()
}

fn check_examples(page: &str, flags: &str) {
    let examples = examples(page);
    assert!(examples.iter().any(|(label, _)| label.starts_with("after")), "no example in:\n{page}");
    let risky = format!("{flags} --unsafe-fixes");
    for (index, &(label, code)) in examples.iter().enumerate() {
        let before = || examples[index - 1].1;
        match label {
            "before" | "before resolve" => {}
            "after resolve" => {
                assert_eq!(fixed(before(), &format!("{flags} --path-style resolve")), code);
            }
            "after" => assert_eq!(fixed(before(), flags), code),
            "after-unsafe" => assert_eq!(
                (fixed(before(), flags).as_str(), fixed(before(), &risky).as_str()),
                (before(), code)
            ),
            "unchanged" => assert_eq!(fixed(code, &risky), code),
            other => panic!("unknown label {other}"),
        }
    }
}

#[test]
fn every_rule_has_a_page_whose_examples_hold() {
    let project = Project::new();
    let listing = project.run("--list-rules").exits(0).out;
    assert_eq!(listing.lines().count(), 16);
    for rule in listing.lines().filter_map(|line| line.split(' ').next()) {
        let page = repository_file(&format!("rules/{rule}.md"));
        assert_eq!(project.run(&format!("--explain {rule}")).exits(0).out, page);
        check_examples(&page, &format!("--select {rule}"));
    }
}

#[test]
fn the_examples_of_the_manual_hold() {
    for page in ["README.md", "docs/imports.md"] {
        check_examples(&repository_file(page), "");
    }
}

/// A project from an example in which a line such as `# main.py` starts each file.
fn project_of(example: &str) -> Project {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in example.split_inclusive('\n') {
        match line.strip_prefix("# ").filter(|name| name.ends_with(".py\n")) {
            Some(name) => files.push((name.trim_end(), String::new())),
            None => files.last_mut().unwrap().1.push_str(line),
        }
    }
    let project = Project::new();
    files.iter().for_each(|(name, code)| project.write(name, code));
    project
}

#[test]
fn each_assumption_has_a_program_that_breaks_it() {
    let page = repository_file("docs/safety.md");
    let programs = examples(&page);
    assert_eq!(programs.len(), 9);
    for (_, example) in programs {
        let project = project_of(example);
        let run = || finish(project.program(python(9).unwrap()).args(["-B", "main.py"]), b"");
        let before = run().exits(0).out;
        project.run("--fix --select ALL --target-version py39");
        assert_ne!(run().out, before, "a safe fix does not change this:\n{example}");
    }
}
