//! After any series of edits, the server says what a fresh run says of the same texts.
//! `PATHFIX_SEED` picks other edits.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::editor::{Editor, SAFE_SEVERITY, uri_of};
use crate::properties::pick;
use crate::support::{Project, seed};

const STEPS: usize = 150;
const FILES: [&str; 4] = ["main.py", "limits.py", "pkg/tools.py", "pkg/__init__.py"];
const SETTINGS: [&str; 4] =
    ["", "select = ['ALL']\n", "safe-only = true\n", "exclude = ['pkg']\nshow-skipped = true\n"];

/// Many of these change the verdict of another, in whichever file they stand.
const STATEMENTS: [&str; 18] = [
    "RETRIES = 3\n",
    "RETRIES = other()\n",
    "from limits import RETRIES\nprint('é😀', '%s tries' % RETRIES)\n",
    "import limits\nprint('%d' % limits.RETRIES)\n",
    "import limits\nlimits.RETRIES = (1,)\n",
    "def _scale(__x):\n    return __x\n",
    "from pkg.tools import _scale\n_scale(__x=1)\n",
    "from pkg.tools import *\n",
    "def size() -> 'int':\n    return 1\n",
    "from pkg import size\nprint('%s' % size())\n",
    "import os\nTOP = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))\n",
    "from unittest import mock\nmock.patch('os.path.dirname')\n",
    "def names(rows):\n    out = []\n    for row in rows:\n        out.append(row.name)\n    return out\n",
    "class Odd(int):\n    def __format__(self, spec):\n        return 'odd'\n",
    "print('%s' % value)  # noqa: UP031\n",
    "print('{} ü'.format(RETRIES))\n",
    "x = '%s and %r' % (a, b)\r\n",
    "\n",
];
const KEYS: [&str; 10] = ["(", ")", "'", ":", " ", "x", "%", "é", "😀", "\n"];

/// What a run would see if every buffer were saved.
struct World {
    rng: Rng,
    project: Project,
    editor: Editor,
    disk: BTreeMap<&'static str, String>,
    open: Vec<&'static str>,
}

impl World {
    fn program(&mut self) -> String {
        (0..self.rng.usize(1..5)).map(|_| pick(&mut self.rng, &STATEMENTS)).collect()
    }

    fn write(&mut self, name: &'static str, text: Option<String>) {
        match text {
            Some(text) => {
                self.project.write(name, &text);
                self.disk.insert(name, text);
            }
            None => {
                _ = std::fs::remove_file(self.project.path(name));
                self.disk.remove(name);
            }
        }
        let changes = json!({"changes": [{"uri": uri_of(&self.project.path(name)), "type": 2}]});
        self.editor.notify("workspace/didChangeWatchedFiles", changes);
    }

    fn step(&mut self) {
        let name = pick(&mut self.rng, &FILES);
        let program = self.program();
        match self.rng.u8(..20) {
            0 => {
                let settings = pick(&mut self.rng, &SETTINGS);
                self.write("pathfix.toml", Some(settings.to_owned()));
            }
            1 | 2 => self.write(name, Some(program)),
            3 => self.write(name, None),
            _ if !self.open.contains(&name) => {
                self.editor.open(name, self.disk.get(name).unwrap_or(&program));
                self.open.push(name);
            }
            4 => {
                self.editor.close(name);
                self.open.retain(|other| *other != name);
            }
            5..10 => self.editor.set_text(name, &program),
            10..13 => self.press_a_key(name),
            _ => {
                let end = self.editor.text(name).len();
                let at = if self.rng.bool() { 0 } else { end };
                self.editor.splice(name, at..at, pick(&mut self.rng, &STATEMENTS));
            }
        }
    }

    fn press_a_key(&mut self, name: &str) {
        let text = self.editor.text(name);
        let places =
            text.char_indices().filter(|&(at, c)| c != '\r' && !text[..at].ends_with('\r'));
        let Some((at, c)) = self.rng.choice(Vec::from_iter(places)) else { return };
        if self.rng.bool() {
            self.editor.splice(name, at..at + c.len_utf8(), "");
        } else {
            self.editor.splice(name, at..at, pick(&mut self.rng, &KEYS));
        }
    }

    /// Returns how many safe findings it has compared, and how many others.
    fn compare(&mut self) -> (usize, usize) {
        let saved = Project::new();
        self.disk.iter().for_each(|(name, text)| saved.write(name, text));
        self.open.iter().for_each(|name| saved.write(name, self.editor.text(name)));
        let run = saved.run("--output-format json");
        let findings = run.json();
        let (mut safe, mut others) = (0, 0);
        for name in self.open.clone() {
            // The command refuses such a file, where the server keeps the findings away from the mistake.
            if run.err.contains(&format!("error: {name}:")) {
                assert_eq!(self.editor.fix_all(name), self.editor.text(name));
                continue;
            }
            let own = findings.as_array().unwrap().iter().filter(|it| it["path"] == name);
            let expected: Vec<_> = own.map(as_reported).collect();
            let diagnostics = self.editor.diagnostics(name);
            let shown: Vec<_> = diagnostics.iter().map(|it| self.as_shown(name, it)).collect();
            assert_eq!(shown, expected, "{name}:\n{}", self.editor.text(name));
            safe += expected.iter().filter(|it| it["is_safe"] == true).count();
            others += expected.iter().filter(|it| it["is_safe"] == false).count();
        }
        (safe, others)
    }

    fn as_shown(&self, name: &str, diagnostic: &Value) -> Value {
        let text = self.editor.text(name);
        let place = |end: &str| {
            let before = &text[..self.editor.offset(text, &diagnostic["range"][end])];
            let line = before.rsplit('\n').next().unwrap();
            [before.matches('\n').count() + 1, line.chars().count() + 1]
        };
        let message = diagnostic["message"].as_str().unwrap();
        json!({
            "start": place("start"),
            "end": place("end"),
            "rule": diagnostic["code"],
            "is_safe": diagnostic["severity"] == SAFE_SEVERITY,
            "message": message.rsplit_once(") [").map_or(message.to_owned(), |(text, _)| format!("{text})")),
        })
    }
}

fn as_reported(finding: &Value) -> Value {
    let mut message = finding["message"].as_str().unwrap().to_owned();
    if let Some(reason) = finding["reason"].as_str() {
        message += &format!(" ({}: {reason})", finding["safety"].as_str().unwrap());
    }
    json!({
        "start": [finding["line"], finding["column"]],
        "end": [finding["end_line"], finding["end_column"]],
        "rule": finding["rule"],
        "is_safe": finding["safety"] == "safe",
        "message": message,
    })
}

#[test]
fn the_diagnostics_after_random_edits_are_those_of_a_fresh_run() {
    let (mut safe, mut others) = (0, 0);
    for (index, encoding) in ["utf-16", "utf-8"].into_iter().enumerate() {
        let project = Project::new();
        let editor = Editor::counting_in(encoding, &project);
        let rng = Rng::with_seed(seed() * 2 + index as u64);
        let mut world = World { rng, project, editor, disk: BTreeMap::new(), open: Vec::new() };
        for name in FILES {
            let program = world.program();
            world.write(name, Some(program));
        }
        for _ in 0..STEPS {
            // Several at once, as from a quick typist.
            (0..world.rng.usize(1..4)).for_each(|_| world.step());
            let compared = world.compare();
            (safe, others) = (safe + compared.0, others + compared.1);
        }
        assert!(world.editor.shown.is_empty(), "{:?}", world.editor.shown);
    }
    assert!(safe > 50 && others > 50, "{safe} and {others}");
}
