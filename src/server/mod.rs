//! `--server`: the language server. One thread does all the work, and sleeps until the editor or the
//! disk has news.

mod actions;
mod buffer;
mod client;
mod diagnostics;
mod half_typed;
mod handshake;
mod hover;
mod input;
mod obstacle;
mod plan;
mod positions;
mod reports;
mod session;
mod snapshot;
mod uri;
mod watcher;
mod workspace;

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use lsp_server::{ErrorCode, Message};

pub use plan::Invocation;

use crate::config::Error;
use crate::files::describe;
use client::Client;
use handshake::Handshake;
use input::Input;
use session::Session;
use watcher::Watcher;

/// Serves the editor on standard input and output. Returns whether it asked for a shutdown before it left.
pub fn serve(invocation: &Invocation) -> Result<bool, Error> {
    let (sender, inputs) = mpsc::channel();
    let watcher = Watcher::new(sender.clone());
    input::listen(sender)
        .map_err(|error| Error(format!("cannot start a thread: {}", describe(&error))))?;
    let client = Client::new(io::stdout());
    let Some(handshake) = shake_hands(&inputs, &client) else {
        return Ok(false);
    };
    let session = Session::new(invocation, handshake, &client, watcher);
    if !work_until_shutdown(session, &inputs, &client) {
        return Ok(false);
    }
    for input in inputs.iter().take_while(|input| !input.is_last()) {
        if let Input::Message(Message::Request(request)) = input {
            client.refuse(request.id, ErrorCode::InvalidRequest, "the server has shut down");
        }
    }
    Ok(true)
}

/// Answers the request `initialize`. `None` if the editor leaves before that.
fn shake_hands(inputs: &Receiver<Input>, client: &Client) -> Option<Handshake> {
    for input in inputs.iter().take_while(|input| !input.is_last()) {
        match input {
            Input::Message(Message::Request(request)) if request.method == "initialize" => {
                let handshake = Handshake::read(&request.params);
                client.answer(request.id, handshake.reply());
                return Some(handshake);
            }
            Input::Message(Message::Request(request)) => {
                let message = "`initialize` must come first";
                client.refuse(request.id, ErrorCode::ServerNotInitialized, message);
            }
            Input::Unreadable(cause) => client.tell_of_bad_message(&cause),
            _ => {}
        }
    }
    None
}

/// Takes in all the news before each step of work, so that a burst of keystrokes is checked once.
/// Returns `false` if the editor has left without a shutdown.
fn work_until_shutdown(mut session: Session, inputs: &Receiver<Input>, client: &Client) -> bool {
    loop {
        let next = match session.next_work() {
            Some(due) => inputs.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => inputs.recv().map_err(RecvTimeoutError::from),
        };
        match next {
            Ok(Input::Message(Message::Request(request))) if request.method == "shutdown" => {
                client.answer(request.id, ());
                return true;
            }
            Ok(input) if input.is_last() => return false,
            Ok(input) => session.take_in(input),
            Err(RecvTimeoutError::Timeout) => session.work(),
            Err(RecvTimeoutError::Disconnected) => return false,
        }
    }
}
