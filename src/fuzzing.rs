//! What the targets in fuzz/ check. Each function panics if a property fails.

use std::path::Path;

use crate::engine::{self, Choice, Document, Failure, Job};
use crate::evidence::Seen;
use crate::rules::{RULES, RuleSettings};
use crate::semantic::{Location, Project};
use crate::syntax::{Parsing, Source, Version, tokens};
use crate::text::decode;

/// Statements are in order, nest properly and split into tokens; parsing them never panics.
pub fn outline(text: &str) {
    let source = Source::new(text.to_owned(), Parsing::Everything);
    for id in source.all() {
        let statement = &source[id];
        assert!(
            statement.span().len() > 0
                && (id == 0 || source[id - 1].span().end <= statement.span().start)
        );
        assert!(
            statement
                .parent()
                .is_none_or(|parent| parent < id && statement.end() <= source[parent].end())
        );
        assert_eq!(statement.kind.is_header(), statement.end() > id + 1);
        let found = tokens(text, statement.span());
        assert!(source.error().is_some() || found.is_ok_and(|found| !found.is_empty()));
    }
}

/// Whatever can be decoded is encoded as the same bytes, or not at all.
pub fn coding_line(bytes: &[u8]) {
    if let Ok((text, encoding)) = decode(bytes) {
        assert!(encoding.encode(&text).ok().is_none_or(|again| again == bytes));
    }
}

/// Treats the input as the body of a template, in each kind of quotes.
pub fn format_string(body: &str) {
    let arguments = "n, ".repeat(body.replace("%%", "").matches('%').count());
    let operand = if body.contains("%(") { "mapping".to_owned() } else { format!("({arguments})") };
    for (prefix, quote) in [("", "\""), ("r", "'"), ("", "'''")] {
        engine(format!("n = 1\nx = {prefix}{quote}{body}{quote} % {operand}\n").as_bytes());
    }
}

/// No fix is refused by our own last check, a second run changes nothing, and parsing less changes no answer.
pub fn engine(bytes: &[u8]) {
    let Some(whole) = fixed(bytes, Parsing::Everything) else {
        fixed_or_refused(bytes, Parsing::OnDemand);
        return;
    };
    assert_eq!(fixed(bytes, Parsing::OnDemand).as_ref(), Some(&whole));
    assert_eq!(fixed(&whole, Parsing::Everything).as_ref(), Some(&whole));
}

fn fixed(bytes: &[u8], parsing: Parsing) -> Option<Vec<u8>> {
    match fixed_or_refused(bytes, parsing)? {
        Ok(new) => Some(new),
        Err(Failure::Syntax(_)) => None,
        Err(failure) => panic!("{failure:?}"),
    }
}

fn fixed_or_refused(bytes: &[u8], parsing: Parsing) -> Option<Result<Vec<u8>, Failure>> {
    let document = Document::open(bytes, false, parsing, None).ok()?;
    let settings = RuleSettings {
        target: Version(11),
        line_length: 60,
        import_style: Default::default(),
        unsafe_fixes: true,
        assumed: Default::default(),
        finishes_chains: true,
        plain_fields: None,
        format_packages: Vec::new(),
        lints: Vec::new(),
        path_style: None,
        enforces_line_length: Some(true),
        min_parent_chain: 2,
        skip_decorators: vec!["numba.njit".to_owned()],
    };
    let seen = Seen::default();
    let project =
        Project::in_memory(vec![("main.py".into(), document.source.text().into())], parsing);
    let job = Job {
        settings: &settings,
        project_rules: &[],
        selected: &vec![true; RULES.len()],
        keeps_imports: false,
        is_notebook: false,
        location: Location { project: &project, path: Path::new("main.py") },
    };
    let outcome = engine::find(&document.source, &job, &seen).and_then(|findings| {
        engine::rewrite(&document.source, &findings, &seen, &job, |_, _| Choice::Fix)
    });
    match outcome {
        Ok(rewritten) => {
            let text = rewritten.source.as_ref().unwrap_or(&document.source).text();
            document.bytes_with(text).ok().map(Ok)
        }
        Err(failure) => Some(Err(failure)),
    }
}
