//! The examples in rules/ and in the README are true.

use crate::support::{Project, fixed, repository_file};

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
            "before" => {}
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
    assert_eq!(listing.lines().count(), 12);
    for rule in listing.lines().filter_map(|line| line.split(' ').next()) {
        let page = repository_file(&format!("rules/{rule}.md"));
        assert_eq!(project.run(&format!("--explain {rule}")).exits(0).out, page);
        check_examples(&page, &format!("--select {rule}"));
    }
}

#[test]
fn the_readme_example_holds() {
    check_examples(&repository_file("README.md"), "");
}
