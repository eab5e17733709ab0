//! Named doubts: their pages are true, every format shows them, and `--assume` settles them.

use serde_json::json;

use crate::support::{Project, SAFE, SAFE_FIXED, finish_python, python, repository_file};

const TWO_DOUBTS: &str = "a = \"%d files\" % n\n";
const ONE_DOUBT: &str = "b = \"%r\" % m\n";
const ONE_DOUBT_FIXED: &str = "b = f\"{m!r}\"\n";

/// The content of the page's first block in this language.
fn block<'a>(page: &'a str, language: &str) -> Option<&'a str> {
    let (_, rest) = page.split_once(&format!("```{language}\n"))?;
    Some(rest.split_once("```")?.0)
}

/// What `source` prints in an empty folder, or the class of the exception that ends it.
fn behaviour(source: &str) -> String {
    let minor = if source.contains("strict=") { 10 } else { 9 };
    let project = Project::with(&[("example.py", source)]);
    let run = finish_python(project.program(python(minor).unwrap()).args(["-B", "example.py"]));
    if run.code == 0 {
        return run.out.trim_end().to_owned();
    }
    let last_line = run.err.lines().last().unwrap_or_default();
    format!("raises {}", last_line.split(':').next().unwrap_or_default())
}

/// Runs the page's command on its program. Returns what the page's `text` block should hold.
fn demonstrate(name: &str, page: &str) -> Result<String, String> {
    let program = block(page, "python").ok_or("it has no `python` block")?;
    let command = block(page, "sh").ok_or("it has no `sh` block")?;
    let flags = command.strip_prefix("pathfix ").ok_or("its command is not pathfix")?;
    let project = Project::with(&[("example.py", program)]);
    if let Some(settings) = block(page, "toml") {
        project.write("pathfix.toml", settings);
    }
    let found = project.run(&flags.replace("--fix", "--show-skipped")).out;
    if !found.contains(&format!("[{name}]")) {
        return Err(format!("its program does not raise this doubt:\n{found}"));
    }
    project.run(flags);
    let (before, after) = (behaviour(program), behaviour(&project.read("example.py")));
    if before == after {
        return Err(format!("its command does not change the result, `{before}`:\n{found}"));
    }
    Ok(format!("before: {before}\nafter:  {after}\n"))
}

/// `PATHFIX_BLESS=1` fills in the results of a new page.
#[test]
fn every_page_shows_a_program_that_the_fix_changes() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("rules/doubts");
    let is_recent = behaviour("import sys; print(sys.version_info >= (3, 13))") == "True";
    let mut problems = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let page = repository_file(&format!("rules/doubts/{name}.md"));
        assert_eq!(Project::new().run(&format!("--explain {name}")).exits(0).out, page);
        if is_recent && page.replace('\n', " ").contains("before Python 3.13") {
            continue;
        }
        // The pages show what paths do on Unix.
        if cfg!(windows) && block(&page, "python").is_some_and(|code| code.contains("path")) {
            continue;
        }
        let claimed = block(&page, "text").unwrap_or_default();
        match demonstrate(name, &page) {
            Err(problem) => problems.push(format!("{name}: {problem}")),
            Ok(results) if results == claimed => {}
            Ok(results) if std::env::var_os("PATHFIX_BLESS").is_some() => {
                let (old, new) = (format!("```text\n{claimed}"), format!("```text\n{results}"));
                std::fs::write(&path, page.replace(&old, &new)).unwrap();
            }
            Ok(results) => problems.push(format!("{name}: its results are now\n{results}")),
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_format_shows_every_doubt() {
    let project = Project::with(&[("a.py", TWO_DOUBTS)]);
    for format in ["full", "concise", "json", "github", "gitlab", "sarif", "lintrunner"] {
        let run = project.run(&format!("--output-format {format}"));
        run.prints("`n` may be a tuple").prints("`n` may not be an integer");
    }
    let finding = &project.run("--output-format json").json()[0];
    assert_eq!(finding["reason"], "`n` may be a tuple; `n` may not be an integer");
    assert_eq!(finding["doubts"][0]["name"], "not-a-tuple");
    assert_eq!(finding["doubts"][1]["name"], "is-integer");
}

#[test]
fn the_table_of_statistics_has_one_row_for_each_doubt() {
    let project = Project::with(&[("a.py", &[ONE_DOUBT, TWO_DOUBTS, ONE_DOUBT].concat())]);
    assert_eq!(
        project.run("--statistics").says("3 findings").out,
        "3  percent-format  unsafe   `...` may be a tuple [not-a-tuple]\n\
         1  percent-format  unsafe   `...` may not be an integer [is-integer]\n"
    );
}

#[test]
fn json_statistics_and_review_group_by_the_whole_set() {
    let source = [ONE_DOUBT, TWO_DOUBTS, ONE_DOUBT].concat();
    let project = Project::with(&[("a.py", &source)]);
    let rows = project.run("--statistics --output-format json").json();
    assert_eq!((&rows[0]["count"], &rows[0]["doubts"]), (&json!(2), &json!(["not-a-tuple"])));
    assert_eq!(rows[1]["doubts"], json!(["not-a-tuple", "is-integer"]));
    project.pipe("--review", "a\nn\n").exits(1);
    assert_eq!(project.read("a.py"), [ONE_DOUBT_FIXED, TWO_DOUBTS, ONE_DOUBT_FIXED].concat());
}

#[test]
fn a_site_is_fixed_once_all_its_doubts_are_assumed() {
    let project = Project::with(&[("a.py", &[SAFE, ONE_DOUBT, TWO_DOUBTS].concat())]);
    project.run("--diff --assume not-a-tuple").exits(1).prints(ONE_DOUBT_FIXED);
    let run = project.run("--fix --assume not-a-tuple").exits(1);
    run.says("2 fixed (1 assumed, not proved); 1 more with --unsafe-fixes.");
    assert_eq!(project.read("a.py"), [SAFE_FIXED, ONE_DOUBT_FIXED, TWO_DOUBTS].concat());
    project.run("--fix --assume is-integer").exits(1);
    project.run("--fix --assume is-integer,not-a-tuple").exits(0);
}

#[test]
fn an_assumed_site_is_never_called_safe() {
    let project = Project::with(&[("a.py", &[SAFE, ONE_DOUBT, TWO_DOUBTS].concat())]);
    let run = project.run("--output-format json --assume not-a-tuple");
    let grade = |index: usize| json!([run.json()[index]["safety"], run.json()[index]["evidence"]]);
    assert_eq!(grade(0), json!(["safe", "proved"]));
    assert_eq!(grade(1), json!(["unsafe", "assumed"]));
    assert_eq!(grade(2), json!(["unsafe", null]));
    run.says("2 can be fixed with --fix (1 assumed, not proved)");
}

#[test]
fn assume_is_a_setting_that_flags_add_to_or_turn_off() {
    let settings = ("pathfix.toml", "assume = [\"not-a-tuple\"]\n");
    let project = Project::with(&[settings, ("a.py", &[ONE_DOUBT, TWO_DOUBTS].concat())]);
    project.run("--diff").says("1 would be fixed");
    project.run("--diff --assume is-integer").says("2 would be fixed");
    project.run("--diff --no-unsafe-fixes").exits(0);
    project.run("--diff --safe-only").exits(0);
}

#[test]
fn a_misspelt_doubt_gets_a_suggestion() {
    let project = Project::new();
    project.run("--assume not-tuple").exits(2).says("did you mean `not-a-tuple`?");
    project.run("--explain not-tuple").exits(2).says("did you mean `not-a-tuple`?");
    project.write("pathfix.toml", "assume = [\"is-intger\"]\n");
    project.run("").exits(2).says("pathfix.toml:1:11").says("did you mean `is-integer`?");
}
