//! Git may store a text with LF that has CRLF in the working tree. That is no change to the text.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use super::command::Batch;
use super::repository::Repository;

pub(super) struct LineEnds {
    root: PathBuf,
    attributes: Batch,
    /// Whether Git converts a file that has no attributes.
    converts_all: bool,
    /// Whether a checkout writes CRLF in a converted file that has no `eol` attribute.
    prefers_crlf: bool,
}

/// What Git does with the line ends of one file.
#[derive(PartialEq)]
enum Checkout {
    AsStored,
    Lf,
    Crlf,
}

impl LineEnds {
    pub(super) fn new(repository: &Repository) -> LineEnds {
        let converts_all = repository.flag("core.autocrlf") == Some(true);
        let prefers_crlf = match repository.setting("core.eol") {
            _ if converts_all => repository.setting("core.autocrlf") != Some("input"),
            None | Some("native") => cfg!(windows),
            Some(eol) => eol == "crlf",
        };
        let root = repository.root().to_owned();
        let attributes = Batch::new(&root, &["check-attr", "--stdin", "-z", "text", "eol"]);
        LineEnds { root, attributes, converts_all, prefers_crlf }
    }

    pub(super) fn are_converted(&self, path: &Path) -> io::Result<bool> {
        Ok(self.checkout(path)? != Checkout::AsStored)
    }

    /// Gives a converted text the line ends of the `working` file, or else those of a checkout.
    pub(super) fn restore(
        &self,
        path: &Path,
        stored: Vec<u8>,
        working: Option<&[u8]>,
    ) -> io::Result<Vec<u8>> {
        let first_line = working.and_then(|it| it.split_inclusive(|byte| *byte == b'\n').next());
        let has_crlf = first_line.filter(|it| it.ends_with(b"\n")).map(|it| it.ends_with(b"\r\n"));
        // Git leaves alone a binary file, and a text that was stored with CRLF.
        if has_crlf == Some(false) || stored.contains(&0) || stored.contains(&b'\r') {
            return Ok(stored);
        }
        Ok(match (self.checkout(path)?, has_crlf) {
            (Checkout::AsStored, _) | (Checkout::Lf, None) => stored,
            _ => Vec::from_iter(stored.split(|byte| *byte == b'\n')).join(&b"\r\n"[..]),
        })
    }

    fn checkout(&self, path: &Path) -> io::Result<Checkout> {
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        let question = [relative.as_os_str().as_encoded_bytes(), b"\0"].concat();
        // Each attribute comes as a path, a name and a value.
        let fields: Vec<Vec<u8>> =
            self.attributes.ask(&question, |answer| answer.split(0).take(6).collect())?;
        let [_, _, text, _, _, eol] = &fields[..] else {
            return Err(io::Error::other("`git check-attr` gave no answer"));
        };
        Ok(match (&text[..], &eol[..]) {
            (b"unset", _) => Checkout::AsStored,
            (_, b"lf") => Checkout::Lf,
            (_, b"crlf") => Checkout::Crlf,
            (b"unspecified", _) if !self.converts_all => Checkout::AsStored,
            _ if self.prefers_crlf => Checkout::Crlf,
            _ => Checkout::Lf,
        })
    }
}

/// The text with LF for each CRLF, if it has any.
pub(super) fn to_lf(text: &[u8]) -> Option<Vec<u8>> {
    let mut converted = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(start) => converted.extend(start.iter().chain(b"\n")),
            None => converted.extend(line),
        }
    }
    (converted.len() < text.len()).then_some(converted)
}
