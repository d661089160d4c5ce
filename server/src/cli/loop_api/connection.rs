//! HTTP to one Loop server. Nothing else sees the token.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, thread};

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Method, Request};
use ureq::tls::TlsConfig;

use super::address::Address;
use super::limits::{MAX_ANSWER_BYTES, MAX_REASON_CHARS};
use super::retry::{Retries, asked_pause};
use crate::cli::text::harmless;
use crate::cli::to_stdout;

#[derive(clap::Args)]
pub(super) struct Access {
    /// The address of Loop's API [env: LOOP_URL, LOOP_API_URL]
    #[arg(long, alias = "api-url")]
    url: Option<String>,

    /// The API key. Other users can see a flag, so prefer the environment [env: LOOP_API_KEY, LOOP_API_TOKEN]
    #[arg(long, allow_hyphen_values = true)]
    token: Option<String>,

    /// Send the token unencrypted to an `http://` address that is not loopback
    #[arg(long)]
    allow_http: bool,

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

/// An answer that is no success.
#[derive(Debug)]
pub(super) struct Refusal {
    status: u16,
    /// How long the server asks us to wait.
    pause: Option<Duration>,
    reason: Option<String>,
}

/// Is asked before each wait for a busy server, and says whether to wait.
pub(super) type MayWait<'a> = &'a mut dyn FnMut() -> anyhow::Result<bool>;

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
        let Address { base, is_loopback } = Address::parse(&url, self.allow_http)?;
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            .timeout_global(Some(Duration::from_secs(self.timeout)))
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("prompt-lsp/", env!("CARGO_PKG_VERSION")));
        // A proxy would take the token off this machine.
        if is_loopback {
            config = config.proxy(None);
        }
        Ok(Connection { agent: config.build().into(), base, token, timeout: self.timeout })
    }
}

impl Connection {
    /// Repeats the request while the server is busy, within limits.
    pub(super) fn request<T: DeserializeOwned>(
        &self,
        method: &Method,
        route: &str,
        body: Option<&Value>,
        may_wait: MayWait<'_>,
    ) -> anyhow::Result<T> {
        let mut retries = Retries::default();
        loop {
            let error = match self.request_once(method, route, body) {
                Err(error) => error,
                answer => return answer,
            };
            // After a 503 a change may have been made all the same, so only a read is repeated.
            let is_worth_repeating =
                |it: &&Refusal| it.is_busy() && (it.status == 429 || method == Method::GET);
            let refusal = error.downcast_ref::<Refusal>().filter(is_worth_repeating);
            match refusal.and_then(|it| retries.next_pause(it.pause)) {
                Some(pause) if may_wait()? => {
                    let seconds = pause.as_secs_f64().ceil();
                    _ = writeln!(io::stderr(), "Loop is busy; waiting {seconds} s");
                    thread::sleep(pause);
                }
                _ => return Err(error),
            }
        }
    }

    fn request_once<T: DeserializeOwned>(
        &self,
        method: &Method,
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
        let (status, pause) = (answer.status().as_u16(), asked_pause(answer.headers()));
        let bytes = answer.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
        let bytes = bytes.map_err(|error| self.failure(error))?;
        if answer.status().is_success() {
            // The parser's message would quote the answer.
            let wrong = "the answer is not one of Loop's API; check the address";
            return serde_json::from_slice(&bytes).ok().context(wrong);
        }
        let shorten =
            |reason: String| self.redacted(&reason).chars().take(MAX_REASON_CHARS).collect();
        Err(Refusal { status, pause, reason: reason_in(&bytes).map(shorten) }.into())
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

impl Refusal {
    pub(super) fn is_busy(&self) -> bool {
        self.status == 429 || self.status == 503 && self.pause.is_some()
    }

    pub(super) fn is_gone(&self) -> bool {
        self.status == 404
    }
}

impl std::error::Error for Refusal {}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.status {
            300..400 => "redirects are not followed; give the final address",
            400 => "Loop finds the request invalid",
            401 => "Loop does not accept the token",
            404 => "the template is gone, or the address is not that of Loop's API",
            409 => "the slug is taken, perhaps by a deleted template; choose another",
            422 => "Loop refuses it",
            429 => "Loop limits the rate of requests",
            _ => "the server failed",
        })?;
        if let Some(pause) = self.pause {
            write!(f, ", and asks to wait {} s", pause.as_secs())?;
        }
        match &self.reason {
            Some(reason) => write!(f, " (HTTP {}: {})", self.status, harmless(reason)),
            None => write!(f, " (HTTP {})", self.status),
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
