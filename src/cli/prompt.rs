//! The question that `--review` asks, and the reading of its answers.

use std::io::{BufRead, IsTerminal};
use std::sync::mpsc::{self, Receiver};

use super::console::Console;
use crate::config::Error;
use crate::files;
use crate::report::printable;
use crate::system::interrupt;

const HELP: &str = "\
y - apply this fix
n - leave this site as it is
a - apply this fix and the rest with this rule and these doubts
i - write a comment that ignores this site from now on
q - quit; the fixes accepted so far are saved
? - show this help";

pub enum Reply {
    Yes,
    No,
    All,
    Ignore,
    Quit,
}

pub struct Prompt<'a> {
    console: &'a Console,
    /// `None` is the end of input, or Ctrl-C.
    lines: Receiver<Option<Vec<u8>>>,
}

impl<'a> Prompt<'a> {
    /// Standard input is read on another thread, so that Ctrl-C can end the wait for a line.
    pub fn new(console: &'a Console) -> Self {
        let (sender, lines) = mpsc::sync_channel(16);
        let waker = sender.clone();
        // If the queue is full then nobody is waiting, and the interrupt is seen before the next line.
        interrupt::on_interrupt(move |_| _ = waker.try_send(None));
        let closer = sender.clone();
        let reader = std::thread::Builder::new().spawn(move || {
            let lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
            _ = lines.map(Some).chain([None]).try_for_each(|line| sender.send(line));
        });
        if let Err(error) = reader {
            console.error(&format!("cannot read the answers: {}", files::describe(&error)));
            _ = closer.try_send(None);
        }
        Self { console, lines }
    }

    /// An answer to a question that nobody can see is worthless, so a failure to print quits.
    pub fn ask(&self, description: &str, question: &str) -> Reply {
        self.try_to_ask(description, question).unwrap_or(Reply::Quit)
    }

    fn try_to_ask(&self, description: &str, question: &str) -> Result<Reply, Error> {
        let question = self.console.out.bold(format!("{question} [y,n,a,i,q,?]? "));
        self.show(description.trim_end_matches('\n'))?;
        loop {
            self.show(&format!("\n{question}"))?;
            let reply = match self.read_word().as_str() {
                "y" | "yes" => Reply::Yes,
                "n" | "no" => Reply::No,
                "a" => Reply::All,
                "i" => Reply::Ignore,
                "q" => Reply::Quit,
                _ => {
                    self.show(HELP)?;
                    continue;
                }
            };
            _ = self.show("\n");
            return Ok(reply);
        }
    }

    /// Ctrl-C and the end of input count as `q`. A scripted answer is echoed, as a terminal would.
    fn read_word(&self) -> String {
        let line =
            if interrupt::was_interrupted() { None } else { self.lines.recv().ok().flatten() };
        let word = match &line {
            Some(line) => String::from_utf8_lossy(line).trim().to_lowercase(),
            None => "q".to_owned(),
        };
        if line.is_none() || !std::io::stdin().is_terminal() {
            _ = self.show(&format!("{}\n", printable(&word)));
        }
        word
    }

    fn show(&self, text: &str) -> Result<(), Error> {
        self.console.print([text.as_bytes()])
    }
}
