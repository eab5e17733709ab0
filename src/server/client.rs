//! All that the server sends to the editor.

use std::cell::RefCell;
use std::io::Write;

use lsp_server::{ErrorCode, Message, RequestId, Response};
use lsp_types::{
    LogMessageNotification, LogMessageParams, MessageType, Notification, Request,
    ShowMessageNotification, ShowMessageParams,
};
use serde::Serialize;

pub struct Client {
    stream: RefCell<Box<dyn Write>>,
}

impl Client {
    pub fn new(stream: impl Write + 'static) -> Self {
        Self { stream: RefCell::new(Box::new(stream)) }
    }

    /// If the editor has gone, the end of its input stops the server.
    fn send(&self, message: impl Into<Message>) {
        _ = message.into().write(&mut *self.stream.borrow_mut());
    }

    pub fn answer(&self, id: RequestId, result: impl Serialize) {
        self.send(Response::new_ok(id, result));
    }

    pub fn refuse(&self, id: RequestId, code: ErrorCode, message: &str) {
        self.send(Response::new_err(id, code as i32, message.to_owned()));
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.into(), params));
    }

    /// For a request that is sent once, and whose answer does not matter.
    pub fn ask<R: Request>(&self, params: R::Params) {
        let method = String::from(R::METHOD);
        self.send(lsp_server::Request::new(method.clone().into(), method, params));
    }

    /// The user sees this at once.
    pub fn show_error(&self, message: &str) {
        let message = format!("pathfix: {message}");
        self.notify::<ShowMessageNotification>(ShowMessageParams {
            kind: MessageType::Error,
            message,
        });
    }

    pub fn log(&self, message: &str) {
        let message = message.to_owned();
        self.notify::<LogMessageNotification>(LogMessageParams {
            kind: MessageType::Warning,
            message,
        });
    }

    pub fn tell_of_bad_message(&self, cause: &str) {
        self.show_error(&format!("ignored a bad message from the editor: {cause}"));
    }
}
