//! Puts questions to cpython.py. One process of each version answers for all cases, since starting
//! it costs far more than a question does.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde_json::json;

use crate::case::Files;

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/cpython.py");

/// It ends with the tests, when its input closes.
struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
}

static SERVERS: Mutex<BTreeMap<&Path, Server>> = Mutex::new(BTreeMap::new());

impl Server {
    fn start(python: &Path) -> Self {
        let mut command = Command::new(python);
        command.args(["-ESB", "-Wignore", SERVER]);
        // Under Wine, Python starts only if all three are pipes.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        Self { process, answers }
    }
}

/// What is wrong with `new` as a rewrite of `old`, if anything.
pub fn complaint(python: &'static Path, old: &str, new: &str) -> Option<String> {
    ask(python, &json!(["complaint", old, new]))
}

/// The same program in other spellings, by the name of each. The lines of its sites keep their layout.
pub fn respell(
    python: &'static Path,
    files: &Files,
    site_lines: &BTreeMap<String, Vec<u64>>,
) -> BTreeMap<String, Files> {
    ask(python, &json!(["respell", files, site_lines]))
}

fn ask<Answer: DeserializeOwned>(python: &'static Path, question: &serde_json::Value) -> Answer {
    let mut servers = SERVERS.lock().unwrap_or_else(PoisonError::into_inner);
    // Taken out, so that a server that dies fails one case only.
    let mut server = servers.remove(python).unwrap_or_else(|| Server::start(python));
    let question = format!("{question}\n");
    server.process.stdin.as_ref().unwrap().write_all(question.as_bytes()).unwrap();
    let mut answer = String::new();
    server.answers.read_line(&mut answer).unwrap();
    if answer.is_empty() {
        let errors = server.process.wait_with_output().unwrap().stderr;
        panic!("CPython gave no answer:\n{}", String::from_utf8_lossy(&errors));
    }
    let answer = serde_json::from_str(&answer).unwrap();
    servers.insert(python, server);
    answer
}
