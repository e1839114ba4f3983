//! Messages as streams of bytes.
//!
//! lsp-server's own reader ends at the first message that is not JSON-RPC, and allocates whatever a
//! header asks for, so this one takes its place.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::{ErrorCode, Message};
use serde_json::json;

const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const MAX_HEADER_BYTES: u64 = 1 << 10;

pub enum Incoming {
    Message(Message),
    /// A body that is no message. The next can still be read.
    Malformed(serde_json::Error),
    /// Nothing more can be read.
    Broken(io::Error),
}

/// Reads standard input. The channel closes at its end.
pub fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::sync_channel(64);
    thread::spawn(move || messages(io::stdin().lock()).try_for_each(|it| sender.send(it).ok()));
    receiver
}

pub fn messages(mut input: impl BufRead) -> impl Iterator<Item = Incoming> {
    let parse = |body: Vec<u8>| {
        serde_json::from_slice(&body).map_or_else(Incoming::Malformed, Incoming::Message)
    };
    std::iter::from_fn(move || body(&mut input).transpose())
        .map(move |body| body.map_or_else(Incoming::Broken, parse))
}

fn body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.take(MAX_HEADER_BYTES).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.trim_end().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok().filter(|it| *it <= MAX_MESSAGE_BYTES);
            }
            Some(_) => {}
            None => break,
        }
    }
    let lacking = || io::Error::other("expected a Content-Length header of at most 256 MiB");
    let mut body = Vec::new();
    input.take(length.ok_or_else(lacking)?).read_to_end(&mut body)?;
    Ok(Some(body))
}

pub struct Output<'a>(pub &'a mut dyn Write);

impl Output<'_> {
    pub fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.0)
    }

    /// The answer has no id, which a [`Message`] cannot say.
    pub fn refuse(&mut self, error: &serde_json::Error) -> io::Result<()> {
        let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
        let error = json!({"code": code as i32, "message": error.to_string()});
        let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
        write!(self.0, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        self.0.flush()
    }
}
