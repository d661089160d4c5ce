//! Go's `time` package, for a program whose own zone is UTC.

mod layout;
mod methods;

use std::rc::Rc;

use jiff::civil::{Date, date};
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, ToSpan};

pub(in crate::go) use self::layout::has_time_element;
pub(super) use self::methods::method;
pub(in crate::go) use self::methods::methods_of;
use super::value::{IntegerType, Pointer, Value};

const SECOND: i128 = 1_000_000_000;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;
const DAY: i128 = 24 * HOUR;
/// The calendar repeats after 400 years. That takes us to years that `jiff` does not have.
const DAYS_IN_CYCLE: i128 = 146_097;
const FIRST_DAY: Date = date(1, 1, 1);
const UNIX_EPOCH: i128 = 719_162 * DAY;

const MONTHS: &str =
    "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

#[derive(Clone, Copy, PartialEq)]
pub struct Time {
    /// Since the start of the year 1 in UTC.
    nanoseconds: i128,
    zone: Zone,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    Utc,
    Local,
    /// Seconds east of UTC.
    Fixed(i32),
}

/// What a calendar and a clock show.
struct Civil {
    year: i128,
    /// The same day in a year from 1 to 400.
    date: Date,
    since_midnight: i128,
}

impl Time {
    pub(super) const ZERO: Time = Time { nanoseconds: 0, zone: Zone::Utc };

    /// Reads RFC 3339.
    pub(super) fn parse(text: &str) -> Option<Time> {
        let pieces = Pieces::parse(text).ok()?;
        let zone = match pieces.to_numeric_offset()?.seconds() {
            0 if text.ends_with(['Z', 'z']) => Zone::Utc,
            0 => Zone::Local,
            seconds => Zone::Fixed(seconds),
        };
        let shown = pieces.date().to_datetime(pieces.time()?);
        let since_first_day = shown.duration_since(FIRST_DAY.into()).as_nanos();
        Some(Time { nanoseconds: since_first_day - zone.offset() * SECOND, zone })
    }

    fn civil(self) -> Civil {
        let shown = self.nanoseconds + self.zone.offset() * SECOND;
        let days = shown.div_euclid(DAY);
        let hours = days.rem_euclid(DAYS_IN_CYCLE) as i64 * 24;
        let date = FIRST_DAY.saturating_add(SignedDuration::from_hours(hours));
        let year = days.div_euclid(DAYS_IN_CYCLE) * 400 + i128::from(date.year());
        Civil { year, date, since_midnight: shown.rem_euclid(DAY) }
    }

    /// Go counts seconds in 64 bits, and lets them wrap.
    fn plus(self, nanoseconds: i128) -> Time {
        let sum = self.nanoseconds + nanoseconds;
        let seconds = i128::from(sum.div_euclid(SECOND) as i64);
        Time { nanoseconds: seconds * SECOND + sum.rem_euclid(SECOND), ..self }
    }

    /// A day past the end of a month runs into the next one.
    fn plus_date(self, years: i128, months: i128, days: i128) -> Time {
        let Civil { year, date, .. } = self.civil();
        let first_of = |month: i128| {
            let first = FIRST_DAY.saturating_add((month.rem_euclid(4800) as i64).months());
            month.div_euclid(4800) * DAYS_IN_CYCLE * DAY
                + first.duration_since(FIRST_DAY).as_nanos()
        };
        let month = (year - 1) * 12 + i128::from(date.month()) - 1;
        self.plus(first_of(month + years * 12 + months) - first_of(month) + days * DAY)
    }

    /// What `%#v` prints.
    pub(super) fn to_source(self) -> String {
        let civil = self.civil();
        let zone = match self.zone {
            Zone::Fixed(_) => "Location(\"\")",
            zone => zone.name(),
        };
        format!(
            "time.Date({}, time.{}, {}, {}, {}, {}, {}, time.{zone})",
            civil.year,
            civil.month_name(),
            civil.date.day(),
            civil.hour(),
            civil.minute(),
            civil.second(),
            civil.nanosecond(),
        )
    }

    /// The struct that a verb such as `%d` prints.
    pub(super) fn private_fields(self) -> [(&'static str, Value); 3] {
        let zone = match self.zone {
            Zone::Utc => Value::Pointer(Rc::new(Pointer {
                target_type: "time.Location".into(),
                target: None,
            })),
            zone => Value::Zone(zone),
        };
        [
            ("wall", Value::Integer(self.nanoseconds.rem_euclid(SECOND), IntegerType("uint64"))),
            ("ext", Value::Integer(self.nanoseconds.div_euclid(SECOND), IntegerType::INT64)),
            ("loc", zone),
        ]
    }
}

impl Zone {
    fn offset(self) -> i128 {
        if let Zone::Fixed(seconds) = self { seconds.into() } else { 0 }
    }

    fn name(self) -> &'static str {
        match self {
            Zone::Utc => "UTC",
            Zone::Local => "Local",
            Zone::Fixed(_) => "",
        }
    }
}

impl Civil {
    fn month_name(&self) -> &'static str {
        word(MONTHS, i128::from(self.date.month()) - 1).unwrap_or_default()
    }

    fn weekday(&self) -> i128 {
        self.date.weekday().to_sunday_zero_offset().into()
    }

    fn weekday_name(&self) -> &'static str {
        word(WEEKDAYS, self.weekday()).unwrap_or_default()
    }

    fn hour(&self) -> i128 {
        self.since_midnight / HOUR
    }

    fn minute(&self) -> i128 {
        self.since_midnight / MINUTE % 60
    }

    fn second(&self) -> i128 {
        self.since_midnight / SECOND % 60
    }

    fn nanosecond(&self) -> i128 {
        self.since_midnight % SECOND
    }
}

/// The result of `String`, for the values that have this method.
pub(super) fn text(value: &Value) -> Option<String> {
    let name = |words, index, kind: &str, number: i128| {
        word(words, index).map_or_else(|| format!("%!{kind}({})", number as u64), str::to_owned)
    };
    Some(match *value {
        Value::Time(time) => {
            let bytes = layout::format(time, b"2006-01-02 15:04:05.999999999 -0700 MST");
            String::from_utf8_lossy(&bytes).into_owned()
        }
        Value::Zone(zone) => zone.name().to_owned(),
        Value::Integer(number, IntegerType::DURATION) => duration_text(number),
        Value::Integer(number, IntegerType::MONTH) => name(MONTHS, number - 1, "Month", number),
        Value::Integer(number, IntegerType::WEEKDAY) => name(WEEKDAYS, number, "Weekday", number),
        _ => return None,
    })
}

fn word(words: &'static str, index: i128) -> Option<&'static str> {
    words.split(' ').nth(index.try_into().ok()?)
}

fn duration_text(nanoseconds: i128) -> String {
    let size = nanoseconds.abs();
    let decimal = |number: i128, places: usize| {
        let unit = 10i128.pow(places as u32);
        let text = format!("{}.{:0places$}", number / unit, number % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let text = match size {
        1..1_000 => format!("{size}ns"),
        1_000..1_000_000 => format!("{}µs", decimal(size, 3)),
        1_000_000..SECOND => format!("{}ms", decimal(size, 6)),
        MINUTE..HOUR => format!("{}m{}s", size / MINUTE, decimal(size % MINUTE, 9)),
        HOUR.. => format!("{}h{}m{}s", size / HOUR, size / MINUTE % 60, decimal(size % MINUTE, 9)),
        _ => format!("{}s", decimal(size, 9)),
    };
    if nanoseconds < 0 { format!("-{text}") } else { text }
}
