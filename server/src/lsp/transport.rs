//! Standard input and output, for the framework.
//!
//! A thread always takes what the client sends. So a write may block without a deadlock, and needs
//! no thread of its own.

use std::io::{self, BufRead, Read};
use std::sync::LazyLock;
use std::thread;

use db::SUBSTITUTE;
use futures_util::io::AllowStdIo;
use futures_util::{TryStreamExt, stream};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio_util::compat::{FuturesAsyncReadCompatExt, FuturesAsyncWriteCompatExt};
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};

/// The method of what stands in for an invalid message. Its params are the error.
pub(super) const UNDECODABLE: &str = "$/prompt-lsp/undecodable";

pub(super) fn input() -> impl AsyncRead + Unpin {
    let (sender, mut messages) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(message) = next_message(&mut stdin).transpose() {
            let is_last = message.is_err();
            if sender.send(message).is_err() || is_last {
                break;
            }
        }
    });
    stream::poll_fn(move |context| messages.poll_recv(context)).into_async_read().compat()
}

pub(super) fn output() -> impl AsyncWrite {
    AllowStdIo::new(io::stdout()).compat_write()
}

fn next_message(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut length = None;
    for line in input.lines() {
        let line = line?;
        match (line.split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("Content-Length") => {
                length = Some(value.trim().parse().map_err(io::Error::other)?);
            }
            (_, Some(length)) if line.is_empty() => {
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body)?;
                let body = valid_message(valid_text(&body));
                return Ok(Some(format!("Content-Length: {}\r\n\r\n{body}", body.len())));
            }
            _ => {}
        }
    }
    Ok(None)
}

/// The framework stops reading at a message that it cannot decode. So such a one becomes a request
/// that the guard answers with the error.
fn valid_message(body: String) -> String {
    #[derive(Deserialize)]
    #[serde(untagged)]
    #[expect(dead_code, reason = "this only tries what the framework will do")]
    enum Message {
        Response(Response),
        Request(Request),
    }

    if serde_json::from_str::<Message>(&body).is_ok() {
        return body;
    }
    let (id, error) = match serde_json::from_str::<Value>(&body) {
        Ok(json) => (Id::deserialize(&json["id"]).unwrap_or_default(), Error::invalid_request()),
        Err(_) => (Id::Null, Error::parse_error()),
    };
    Request::build(UNDECODABLE).id(id).params(json!(error)).finish().to_string()
}

/// Neovim sends a file's bytes as they are, and VS Code half of a surrogate pair. Either would end
/// the server. What takes their place is as wide, so the client's columns still hold.
fn valid_text(json: &[u8]) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}";
        Regex::new(&format!(r"(?i-u)\\\\|{pair}|(\\ud[89a-f][0-9a-f]{{2}})")).expect("it is valid")
    });
    let mut text = String::with_capacity(json.len());
    for chunk in json.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| format!(r"\u{SUBSTITUTE:04x}")));
    }
    // Few messages have a surrogate, and the pattern takes a while to compile.
    if !text.contains(r"\ud") && !text.contains(r"\uD") {
        return text;
    }
    let mend = |it: &Captures<'_>| it.get(1).map_or(&it[0], |_| "\u{fffd}").to_owned();
    ESCAPE.replace_all(&text, mend).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_no_text_is_replaced() {
        assert_eq!(valid_text(b"a\xff\xc3b"), r"a\u001a\u001ab");
        assert_eq!(valid_text(br"\ud83d\uD83D\uDE42\ude42"), "\u{fffd}\\uD83D\\uDE42\u{fffd}");
        assert_eq!(valid_text(br"\\ud83d \ud55c"), r"\\ud83d \ud55c");
    }
}
