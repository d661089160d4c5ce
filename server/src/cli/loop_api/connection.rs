//! HTTP to one Loop server. Nothing else sees the token.

use std::env;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Method, Request, Uri};
use ureq::tls::TlsConfig;

use crate::cli::format::human::harmless;
use crate::cli::to_stdout;

const MAX_ANSWER_BYTES: u64 = 32 << 20;
const MAX_REASON_CHARS: usize = 300;

#[derive(clap::Args)]
pub(super) struct Access {
    /// The address of Loop's API [env: LOOP_URL, LOOP_API_URL]
    #[arg(long, alias = "api-url")]
    url: Option<String>,

    /// The API key. Other users can see a flag, so prefer the environment [env: LOOP_API_KEY, LOOP_API_TOKEN]
    #[arg(long, allow_hyphen_values = true)]
    token: Option<String>,

    /// How long one request may take
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

pub(super) struct Connection {
    agent: Agent,
    base: String,
    token: String,
    timeout: u64,
}

impl Access {
    /// Runs `work`, and keeps the token out of its error.
    pub(super) fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let connection = self.connection()?;
        work(&connection).map_err(|error| anyhow!(connection.redacted(&format!("{error:#}"))))
    }

    fn connection(&self) -> anyhow::Result<Connection> {
        let url = setting(self.url.as_deref(), ["LOOP_URL", "LOOP_API_URL"])
            .context("Loop's address is missing: pass `--url` or set `LOOP_URL`")?;
        let token = setting(self.token.as_deref(), ["LOOP_API_KEY", "LOOP_API_TOKEN"])
            .context("Loop's token is missing: set `LOOP_API_KEY` or pass `--token`")?;
        ensure!(
            token.bytes().all(|byte| matches!(byte, b' '..=b'~')),
            "the token holds a line break, or another character that is not printable ASCII"
        );
        // The address is not quoted, since a wrong one may hold a secret.
        let is_plain = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && !url.contains(['@', '?', '#'])
        };
        let uri = url.parse().ok().filter(is_plain).context(
            "Loop's address must start with `http://` or `https://`, and hold no user or query",
        )?;
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            .timeout_global(Some(Duration::from_secs(self.timeout)))
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("prompt-lsp/", env!("CARGO_PKG_VERSION")));
        if uri.host().is_some_and(is_loopback) {
            config = config.proxy(None);
        }
        let base = url.trim_end_matches('/').to_owned();
        Ok(Connection { agent: config.build().into(), base, token, timeout: self.timeout })
    }
}

impl Connection {
    pub(super) fn request<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> anyhow::Result<T> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/api/{route}", self.base))
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Content-Type", "application/json");
        let answer = match body {
            Some(body) => self.agent.run(request.body(body.to_string())?),
            None => self.agent.run(request.body(())?),
        };
        let mut answer = answer.map_err(|error| self.failure(error))?;
        let status = answer.status().as_u16();
        let bytes = answer.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
        let bytes = bytes.map_err(|error| self.failure(error))?;
        let summary = match status {
            // The parser's message would quote the answer.
            200..300 => {
                let wrong = "the answer is not one of Loop's API; check the address";
                return serde_json::from_slice(&bytes).ok().context(wrong);
            }
            300..400 => "redirects are not followed; give the final address",
            400 => "Loop finds the request invalid",
            401 => "Loop does not accept the token",
            404 => "the template is gone, or the address is not that of Loop's API",
            409 => "the slug is taken, perhaps by a deleted template; choose another",
            422 => "Loop refuses it",
            _ => "the server failed",
        };
        let Some(reason) = reason_in(&bytes) else { bail!("{summary} (HTTP {status})") };
        let reason: String = self.redacted(&reason).chars().take(MAX_REASON_CHARS).collect();
        bail!("{summary} (HTTP {status}: {})", harmless(&reason))
    }

    /// Prints a line that may hold the server's text.
    pub(super) fn say(&self, line: &str) -> anyhow::Result<()> {
        to_stdout(|out| writeln!(out, "{}", harmless(&self.redacted(line))))
    }

    fn redacted(&self, text: &str) -> String {
        text.replace(&self.token, "[token]")
    }

    fn failure(&self, error: ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::Timeout(_) => {
                anyhow!("timed out after {} s; `--timeout` allows more", self.timeout)
            }
            ureq::Error::BodyExceedsLimit(_) => {
                anyhow!("the answer is over the limit of {} MiB", MAX_ANSWER_BYTES >> 20)
            }
            error => anyhow!("no answer from {}: {}", self.base, harmless(&error.to_string())),
        }
    }
}

fn setting(flag: Option<&str>, variables: [&str; 2]) -> Option<String> {
    let from_environment = variables.into_iter().filter_map(|name| env::var(name).ok());
    let mut values = flag.map(str::to_owned).into_iter().chain(from_environment);
    // An empty flag, as from an unset shell variable, must not fall back on another server.
    let value = values.find(|value| flag.is_some() || !value.trim().is_empty())?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|it| it.is_loopback())
}

/// Loop's `error` is a sentence, or for a 400 an object whose `message` is a list in JSON.
fn reason_in(answer: &[u8]) -> Option<String> {
    let answer: Value = serde_json::from_slice(answer).ok()?;
    if let Some(sentence) = answer["error"].as_str() {
        return Some(sentence.to_owned());
    }
    let issues: Vec<Value> = serde_json::from_str(answer["error"]["message"].as_str()?).ok()?;
    let describe = |issue: &Value| {
        let field = issue["path"][0].as_str().unwrap_or("body");
        Some(format!("{field}: {}", issue["message"].as_str()?))
    };
    Some(issues.iter().filter_map(describe).collect::<Vec<_>>().join("; "))
}
