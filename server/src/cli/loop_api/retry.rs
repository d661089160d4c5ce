//! Decides how long to wait for a server that is busy.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::HeaderMap;

use super::limits::{MAX_BLIND_RETRIES, MAX_RETRIES, MAX_WAIT};

/// The retries of one request so far.
#[derive(Default)]
pub(super) struct Retries {
    count: u32,
    waited: Duration,
}

impl Retries {
    /// The pause before the next try, or `None` if it is time to give up.
    pub(super) fn next_pause(&mut self, asked: Option<Duration>) -> Option<Duration> {
        let most = if asked.is_some() { MAX_RETRIES } else { MAX_BLIND_RETRIES };
        let pause = asked.unwrap_or(Duration::from_secs(1 << self.count));
        self.count += 1;
        self.waited = self.waited.saturating_add(pause);
        (self.count <= most && self.waited <= MAX_WAIT).then_some(pause)
    }
}

/// Reads `Retry-After`, which is a number of seconds or a date.
pub(super) fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let date = |text| DateTimeParser::new().parse_timestamp(text).ok();
    let asked = header("retry-after")?;
    if let Ok(seconds) = asked.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    // The date is by the server's clock, which may differ from ours.
    let now = header("date").and_then(date).unwrap_or_else(Timestamp::now);
    Some(date(asked)?.duration_since(now).try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        for (asked, expected) in [
            ("7", Some(7)),
            ("Wed, 21 Oct 2015 07:28:30 GMT", Some(30)),
            ("Wed, 21 Oct 2015 07:00:00 GMT", Some(0)),
            ("-1", None),
            ("soon", None),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert("date", "Wed, 21 Oct 2015 07:28:00 GMT".parse().unwrap());
            headers.insert("retry-after", asked.parse().unwrap());
            assert_eq!(asked_pause(&headers), expected.map(Duration::from_secs), "{asked}");
        }
    }

    #[test]
    fn waiting_ends() {
        let pauses = |asked: Option<u64>| {
            let mut retries = Retries::default();
            let next = || retries.next_pause(asked.map(Duration::from_secs));
            std::iter::from_fn(next).map(|pause| pause.as_secs()).collect::<Vec<_>>()
        };
        assert_eq!(pauses(None), [1, 2, 4]);
        assert_eq!(pauses(Some(0)), [0; 10]);
        assert_eq!(pauses(Some(60)), [60, 60]);
        assert_eq!(pauses(Some(u64::MAX)), [0; 0]);
    }
}
