//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use crate::config::Error;
use crate::files::describe;
use crate::report::Palette;

pub struct Console {
    pub out: Palette,
    pub err: Palette,
}

impl Console {
    pub fn new() -> Self {
        let palette =
            |choice, is_terminal| Palette { has_colour: choice != ColorChoice::Never, is_terminal };
        let (out, err) = (io::stdout(), io::stderr());
        Self {
            out: palette(AutoStream::choice(&out), out.is_terminal()),
            err: palette(AutoStream::choice(&err), err.is_terminal()),
        }
    }

    /// A reader that has gone away is no error: the exit status still tells the truth.
    pub fn print<'a>(&self, pieces: impl IntoIterator<Item = &'a [u8]>) -> Result<(), Error> {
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
}
