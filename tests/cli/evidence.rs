//! `--evidence`: one run serves many commands, for as long as the text is the one that it saw.

use crate::observe::{LIBRARY, MAIN, grades};
use crate::support::{Project, repository_file};

fn observed() -> Project {
    let project = Project::with(&[("library.py", LIBRARY), ("main.py", MAIN)]);
    project.observe("--evidence seen.json", "PY main.py").exits(1);
    project
}

fn current_grades(project: &Project) -> Vec<String> {
    grades(&project.run("--evidence seen.json --output-format json"))
}

#[test]
fn it_holds_types_and_positions_but_no_values() {
    let saved = observed().read("seen.json");
    let content: serde_json::Value = serde_json::from_str(&saved).unwrap();
    assert_eq!(content["version"], 1);
    assert!(saved.contains("\"type\":\"tuple\"") && saved.contains("main.py:4"), "{saved}");
    assert!(!saved.contains("Ada") && !saved.contains("secret"), "{saved}");
}

#[test]
fn it_serves_another_checkout_and_any_working_directory() {
    let saved = observed().read("seen.json");
    let project = Project::with(&[("library.py", LIBRARY), ("sub/seen.json", &saved)]);
    let mut command = project.command("--evidence seen.json --output-format json ..");
    let run = crate::support::finish(command.current_dir(project.path("sub")), b"");
    assert_eq!(grades(&run), ["confirmed", "refuted", "-", "proved"]);
}

#[test]
fn it_survives_our_own_fixes() {
    let project = observed();
    project.run("--fix");
    assert_eq!(current_grades(&project), ["confirmed", "refuted", "-"]);
    project.run("--fix --evidence seen.json").says("1 confirmed");
    assert_eq!(current_grades(&project), ["refuted", "-"]);
    project.run("--fix --unsafe-fixes --evidence seen.json");
    assert_eq!(current_grades(&project), ["refuted"]);
    assert_eq!(project.output_of("main.py"), "Hello, Ada\nGot secret\n");
}

#[test]
fn it_survives_our_patch_a_partial_review_and_going_back() {
    let project = observed();
    project.git_apply(&project.run("--diff --evidence seen.json").bytes);
    assert_eq!(current_grades(&project), ["refuted", "-"]);
    project.write("library.py", LIBRARY);
    project.pipe("--review --evidence seen.json", "n\ny\nq\n");
    assert_eq!(current_grades(&project), ["confirmed", "refuted", "proved"]);
}

#[test]
fn any_other_change_makes_it_stale() {
    let project = observed();
    project.write("library.py", LIBRARY.replace("Bye", "Farewell"));
    project.run("--diff --evidence seen.json").says("The evidence for 1 changed file is stale");
    assert_eq!(current_grades(&project), ["-", "-", "-", "proved"]);
    let run = project.observe("--evidence seen.json", "PY main.py");
    assert!(!run.err.contains("stale"), "{}", run.err);
}

#[test]
fn it_merges_the_runs_of_several_commands() {
    let project = observed();
    let more = "PY -c \"from library import *; unrun(1), refuted(1), confirmed((1,))\"";
    project.observe("--evidence seen.json", more);
    assert_eq!(current_grades(&project), ["refuted", "refuted", "confirmed", "proved"]);
    // What was worked out for the fixed text must know of the second run too.
    project.run("--fix");
    assert_eq!(current_grades(&project), ["refuted", "refuted", "confirmed"]);
}

#[test]
fn a_missing_damaged_or_newer_file_is_an_error() {
    let project = observed();
    project.run("--evidence none.json").exits(2).says("none.json: cannot read the evidence");
    project.observe("--evidence no/seen.json", "PY main.py").exits(2).says("folder does not exist");
    let saved = project.read("seen.json");
    let spoilt = [
        (&saved[..saved.len() / 2], "the evidence is damaged"),
        (&saved.replace("\"saw\"", "\"seen\""), "the evidence is damaged"),
        (&saved.replace("\"version\": 1", "\"version\": 2"), "format version 2"),
    ];
    for (content, message) in spoilt {
        project.write("seen.json", content);
        project.run("--fix --evidence seen.json").exits(2).says(message);
        let run =
            project.observe("--fix --evidence seen.json", "PY main.py").exits(2).says(message);
        assert!(!run.err.contains("Hello"), "the command ran");
        assert_eq!((&*project.read("seen.json"), &*project.read("library.py")), (content, LIBRARY));
    }
}

#[test]
fn positions_past_the_end_of_the_text_are_passed_over() {
    let project = observed();
    project.write("seen.json", project.read("seen.json").replace("\"at\":[", "\"at\":[9000"));
    project.run("--fix --evidence seen.json").exits(1).says("0 confirmed");
}

#[test]
fn it_may_be_saved_with_a_byte_order_mark() {
    let project = observed();
    project.write("seen.json", format!("\u{feff}{}", project.read("seen.json")));
    assert_eq!(current_grades(&project), ["confirmed", "refuted", "-", "proved"]);
    project.observe("--evidence seen.json", "PY main.py").exits(1);
}

#[test]
fn format_1_confirms_and_refutes_the_sites_that_it_always_did() {
    let stored = |name: &str| repository_file(&format!("testdata/evidence-1/{name}"));
    let project =
        Project::with(&[("shop.py", &stored("shop.py")), ("seen.json", &stored("seen.json"))]);
    let run = project.run("--extend-select strings --evidence seen.json --output-format json");
    assert_eq!(grades(&run), ["confirmed", "confirmed", "refuted", "confirmed", "confirmed", "-"]);
}

#[test]
fn it_serves_a_checkout_with_other_line_ends() {
    let with_crlf = |text: &str| text.replace('\n', "\r\n");
    let saved = observed().read("seen.json");
    let project = Project::with(&[("library.py", &with_crlf(LIBRARY)), ("main.py", MAIN)]);
    project.observe("--evidence seen.json", "PY main.py");
    assert_eq!(project.read("seen.json"), saved);

    project.write("seen.json", with_crlf(&saved));
    assert_eq!(current_grades(&project), ["confirmed", "refuted", "-", "proved"]);
    project.run("--fix");
    assert_eq!(current_grades(&project), ["confirmed", "refuted", "-"]);
}

/// An earlier release stored the digest of the text as it was on disk.
#[test]
fn format_1_from_a_checkout_with_crlf_holds_with_either_line_end() {
    let stored = |name: &str| repository_file(&format!("testdata/evidence-1/{name}"));
    for line_end in ["\r\n", "\n"] {
        let shop = stored("shop.py").replace('\n', line_end);
        let project =
            Project::with(&[("shop.py", &shop), ("seen.json", &stored("seen-crlf.json"))]);
        let run = project.run("--extend-select strings --evidence seen.json --output-format json");
        assert_eq!(
            grades(&run),
            ["confirmed", "confirmed", "refuted", "confirmed", "confirmed", "-"]
        );
    }
}
