//! Standard input, output and error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};

use crate::config::Error;
use crate::files::{self, describe};
use crate::report::Palette;
use crate::system::path_text;

pub struct Console {
    pub out: Palette,
    pub err: Palette,
    /// What has been read from standard input, and whether that was all of it.
    input: OnceLock<(Vec<u8>, io::Result<()>)>,
    has_printed: AtomicBool,
}

impl Console {
    pub fn new() -> Self {
        let palette =
            |choice, is_terminal| Palette { has_colour: choice != ColorChoice::Never, is_terminal };
        let (out, err) = (io::stdout(), io::stderr());
        Self {
            out: palette(AutoStream::choice(&out), out.is_terminal()),
            err: palette(AutoStream::choice(&err), err.is_terminal()),
            input: OnceLock::new(),
            has_printed: AtomicBool::new(false),
        }
    }

    /// All of standard input.
    pub fn input(&self) -> Result<&[u8], Error> {
        let (bytes, result) = self.input.get_or_init(|| {
            let mut bytes = Vec::new();
            let result = files::read_into(io::stdin(), &mut bytes);
            (bytes, result)
        });
        match result {
            Ok(()) => Ok(bytes),
            Err(error) => Err(Error(format!("standard input: {}", describe(error)))),
        }
    }

    /// Copies standard input to standard output, unless something has been printed already.
    pub fn give_input_back(&self) {
        if self.has_printed.load(Ordering::Relaxed) {
            return;
        }
        if let Some((bytes, _)) = self.input.get() {
            _ = self.print([bytes.as_slice()]);
        }
        // The input may be unread, or too large to have been read whole.
        if !io::stdin().is_terminal() {
            _ = io::copy(&mut io::stdin(), &mut io::stdout());
            _ = io::stdout().flush();
        }
    }

    /// A reader that has gone away is no error: the exit status still tells the truth.
    pub fn print<'a>(&self, pieces: impl IntoIterator<Item = &'a [u8]>) -> Result<(), Error> {
        self.has_printed.store(true, Ordering::Relaxed);
        // Only a terminal's output may be adapted; a patch must pass byte for byte.
        let choice =
            if self.out.is_terminal { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
        let mut out =
            BufWriter::with_capacity(1 << 16, AutoStream::new(io::stdout().lock(), choice));
        match pieces
            .into_iter()
            .try_for_each(|piece| out.write_all(piece))
            .and_then(|()| out.flush())
        {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error(format!("cannot write the output: {}", describe(&error))))
            }
            _ => Ok(()),
        }
    }

    pub fn say(&self, text: &[u8]) {
        _ = AutoStream::always(io::stderr().lock()).write_all(text);
    }

    pub fn error(&self, message: &str) {
        self.say(self.err.error(message).as_bytes());
    }

    pub fn warn(&self, message: &str) {
        self.say(self.err.warning(message).as_bytes());
    }

    pub fn note(&self, message: &str) {
        self.say(self.err.note(message).as_bytes());
    }

    /// Said even under `--quiet`, or the run would seem to hang.
    pub fn waiting_for(&self, locked: &Path) {
        self.note(&format!("{}: waiting for another process to unlock it", path_text(locked)));
    }
}
