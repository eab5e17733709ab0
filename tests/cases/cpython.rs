//! Asks CPython whether a result compiles and keeps its comments. One process of each version
//! answers for all cases, since starting it costs far more than a question does.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// Reads `[old, new]` from each line, and prints a complaint or `null`.
const SERVER: &str = "
import io, json, sys, tokenize

def complaint(old, new):
    try:
        compile(new.encode(), 'result', 'exec')
    except (SyntaxError, ValueError) as error:
        return f'does not compile: {error}'
    for token in tokenize.generate_tokens(io.StringIO(old).readline):
        if token.type == tokenize.COMMENT and token.string not in new:
            return f'loses the comment {token.string!r}'

for line in sys.stdin.buffer:
    print(json.dumps(complaint(*json.loads(line))), flush=True)
";

/// It ends with the tests, when its input closes.
struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
}

static SERVERS: Mutex<BTreeMap<&Path, Server>> = Mutex::new(BTreeMap::new());

impl Server {
    fn start(python: &Path) -> Self {
        let mut command = Command::new(python);
        command.args(["-ISB", "-Wignore", "-c", SERVER]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        Self { process, answers }
    }
}

/// What is wrong with `new` as a rewrite of `old`, if anything.
pub fn complaint(python: &'static Path, old: &str, new: &str) -> Option<String> {
    let mut servers = SERVERS.lock().unwrap_or_else(PoisonError::into_inner);
    // Taken out, so that a server that dies fails one case only.
    let mut server = servers.remove(python).unwrap_or_else(|| Server::start(python));
    let question = format!("{}\n", serde_json::json!([old, new]));
    server.process.stdin.as_ref().unwrap().write_all(question.as_bytes()).unwrap();
    let mut answer = String::new();
    server.answers.read_line(&mut answer).unwrap();
    let complaint = serde_json::from_str(&answer).expect("CPython should answer");
    servers.insert(python, server);
    complaint
}
