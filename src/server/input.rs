//! What the server waits for, and the thread that reads the editor's messages.

use std::io::{self, BufRead, ErrorKind};
use std::sync::mpsc::Sender;

use lsp_server::Message;

/// The error about a bad message quotes all of it.
const MOST_QUOTED: usize = 200;

pub enum Input {
    Message(Message),
    /// Why a message could not be read.
    Unreadable(String),
    Disk(notify::Event),
    /// The editor has closed our standard input.
    End,
}

impl Input {
    pub fn is_last(&self) -> bool {
        match self {
            Self::Message(Message::Notification(notification)) => notification.method == "exit",
            other => matches!(other, Self::End),
        }
    }
}

/// `lsp_server::Connection` has such a thread too, but that one stops at the first bad message.
pub fn listen(sender: Sender<Input>) -> io::Result<()> {
    let forward = move || {
        // `Message::read` panics on a length that no memory could have.
        _ = std::panic::catch_unwind(|| forward_messages(&mut io::stdin().lock(), &sender));
        _ = sender.send(Input::End);
    };
    std::thread::Builder::new().spawn(forward).map(drop)
}

fn forward_messages(stream: &mut impl BufRead, sender: &Sender<Input>) -> io::Result<()> {
    loop {
        match Message::read(stream) {
            Ok(Some(message)) => _ = sender.send(Input::Message(message)),
            Ok(None) => return Ok(()),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                let cause = error.to_string().chars().take(MOST_QUOTED).collect();
                _ = sender.send(Input::Unreadable(cause));
                skip_to_next_message(stream)?;
            }
            Err(error) => return Err(error),
        }
    }
}

/// After a bad header, the body is still to come, and its length is not known.
fn skip_to_next_message(stream: &mut impl BufRead) -> io::Result<()> {
    const HEADER: &[u8] = b"content-length:";
    loop {
        let available = stream.fill_buf()?;
        let common = available.len().min(HEADER.len());
        if available[..common].eq_ignore_ascii_case(&HEADER[..common]) {
            return Ok(());
        }
        stream.consume(1);
    }
}
