//! Decides whether the token may be sent to an address.

use std::net::IpAddr;

use anyhow::{Context, ensure};
use ureq::http::Uri;

pub(super) struct Address {
    /// Without a final slash.
    pub(super) base: String,
    pub(super) is_loopback: bool,
}

impl Address {
    pub(super) fn parse(url: &str, allows_http: bool) -> anyhow::Result<Address> {
        // The address is not quoted, since a wrong one may hold a secret.
        let is_plain = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && !url.contains(['@', '?', '#'])
        };
        let uri = url.parse().ok().filter(is_plain).context(
            "Loop's address must start with `http://` or `https://`, and hold no user or query",
        )?;
        let is_loopback = uri.host().is_some_and(is_loopback);
        ensure!(
            uri.scheme_str() == Some("https") || is_loopback || allows_http,
            "refusing to send the token unencrypted over plain HTTP; \
             use `https://`, or pass `--allow-http` if you trust the network and any proxy on it"
        );
        Ok(Address { base: url.trim_end_matches('/').to_owned(), is_loopback })
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|it| it.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn https_and_loopback_need_no_flag() {
        for (url, is_loopback) in [
            ("https://loop.example", false),
            ("http://LocalHost:5667/", true),
            ("http://127.0.0.2", true),
            ("http://[::1]:5667", true),
            ("http://[::ffff:127.0.0.1]", true),
        ] {
            assert_eq!(Address::parse(url, false).unwrap().is_loopback, is_loopback, "{url}");
        }
    }

    #[test]
    fn plain_http_to_another_machine_needs_the_flag() {
        for url in [
            "http://loop.example",
            "HTTP://loop.example",
            "http://192.0.2.1:5667",
            "http://[2001:db8::1]",
            "http://localhost.example",
            "http://127.0.0.1.example",
            "http://loop.example/localhost",
        ] {
            let refusal = Address::parse(url, false).err().expect(url).to_string();
            assert!(refusal.contains("`--allow-http`"), "{url}: {refusal}");
            assert!(!Address::parse(url, true).unwrap().is_loopback, "{url}");
        }
    }

    #[test]
    fn the_flag_allows_no_other_kind_of_address() {
        for url in ["http://localhost@loop.example", "ftp://localhost", "localhost:5667"] {
            assert!(Address::parse(url, true).is_err(), "{url}");
        }
    }
}
