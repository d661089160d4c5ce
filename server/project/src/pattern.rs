//! Regular expressions that are written where they are used.

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($($part:literal)+) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!($($part),+)).expect("the pattern is valid")
        });
        &*PATTERN
    }};
}
pub(crate) use pattern;
