//! Converts between URIs and paths.

use std::path::{Path, PathBuf};

use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use tower_lsp_server::ls_types::Uri;

use crate::disk::absolute;

/// The ASCII characters that the path of a URI may not hold.
const ILLEGAL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// All that may have a meaning of its own in some part of a URI.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The file that `uri` names. Other schemes, such as `untitled:` and `git:`, name none.
pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") {
        return None;
    }
    let host = uri.authority().map(|authority| authority.host());
    let host = host.filter(|host| !host.is_empty() && !host.eq_ignore_ascii_case("localhost"));
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    let path = match host {
        _ if cfg!(windows) => PathBuf::from(windows_path(host, &path)),
        Some(_) => return None,
        None => PathBuf::from(&*path),
    };
    path.is_absolute().then(|| absolute(&path))
}

pub(super) fn from_path(path: &Path) -> Option<Uri> {
    match path.to_str() {
        _ if !path.is_absolute() => None,
        Some(path) if cfg!(windows) => windows_uri(path).parse().ok(),
        _ => Uri::from_file_path(path),
    }
}

/// Encodes what some clients send raw, such as `[`, and leaves a valid URI as it is.
pub(super) fn escape(uri: &str) -> String {
    let mut escaped = String::with_capacity(uri.len());
    for (index, piece) in uri.split('%').enumerate() {
        if index > 0 {
            let is_escape = piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
            escaped.push_str(if is_escape { "%" } else { "%25" });
        }
        escaped.extend(utf8_percent_encode(piece, ILLEGAL));
    }
    escaped
}

/// Clients disagree on the case of the drive letter, so it is folded.
fn windows_path(host: Option<&str>, path: &str) -> String {
    let path = match (host, path.as_bytes()) {
        (Some(host), _) => format!("//{}{path}", percent_decode_str(host).decode_utf8_lossy()),
        (None, [b'/', drive, b':', ..]) => {
            format!("{}{}", char::from(drive.to_ascii_uppercase()), &path[2..])
        }
        (None, _) => path.to_owned(),
    };
    path.replace('/', "\\")
}

/// The server of a UNC path, such as `wsl.localhost` or `wsl$`, is the host of its URI.
fn windows_uri(path: &str) -> String {
    let path = match path.strip_prefix(r"\\?\") {
        Some(rest) => {
            rest.strip_prefix("UNC").map_or(rest.to_owned(), |share| format!(r"\{share}"))
        }
        None => path.to_owned(),
    };
    let steps = path.split(['\\', '/']).map(|step| utf8_percent_encode(step, RESERVED).to_string());
    let path = Vec::from_iter(steps).join("/");
    if path.starts_with("//") { format!("file:{path}") } else { format!("file:///{path}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn only_local_file_uris_have_a_path() {
        for (uri, path) in [
            ("file:///w/%C3%A9%20%5Ba%5D%2Bb", Some("/w/é [a]+b")),
            ("file:///w/é [a]+b", Some("/w/é [a]+b")),
            ("file:///100%/%2", Some("/100%/%2")),
            ("FILE://localhost/w/../a", Some("/a")),
            ("file:/w/a", Some("/w/a")),
            ("file:a", None),
            ("file://server/w/a", None),
            ("git:/w/a", None),
            ("untitled:Untitled-1", None),
        ] {
            assert_eq!(to_path(&escape(uri).parse().unwrap()), path.map(PathBuf::from), "{uri}");
        }
    }

    #[test]
    fn windows_paths_have_one_spelling() {
        assert_eq!(windows_path(None, "/c:/w/a"), r"C:\w\a");
        assert_eq!(windows_path(Some("server"), "/share/a"), r"\\server\share\a");
        assert_eq!(windows_path(Some("wsl%24"), "/Ubuntu/a"), r"\\wsl$\Ubuntu\a");
    }

    #[test]
    fn windows_paths_give_valid_uris() {
        for (path, uri) in [
            (r"C:\w\a #1", "file:///C%3A/w/a%20%231"),
            (r"\\?\C:\w", "file:///C%3A/w"),
            (r"\\server\share\a", "file://server/share/a"),
            (r"\\?\UNC\server\share\a", "file://server/share/a"),
            (r"\\wsl.localhost\Ubuntu\é", "file://wsl.localhost/Ubuntu/%C3%A9"),
            (r"\\wsl$\Ubuntu\a", "file://wsl%24/Ubuntu/a"),
        ] {
            assert_eq!(windows_uri(path).parse::<Uri>().unwrap().as_str(), uri);
        }
    }
}
