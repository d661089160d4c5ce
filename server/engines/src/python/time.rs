//! `datetime.datetime` and `datetime.date`.

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::arguments::Arguments;
use super::value::{Value, stand_in, string};
use super::{Outcome, State, reserve, spend};

pub(super) const METHODS: &str = "date isoformat isoweekday strftime weekday";
/// The directives of `strftime` that jiff spells as Python does.
const DIRECTIVES: &str = "aAbBCdDeFgGhHIjklmMnpRStTuUVwWyY%";

#[derive(Clone, Copy)]
pub(crate) struct Time {
    civil: DateTime,
    offset: Option<Offset>,
    is_date: bool,
}

impl Time {
    /// Reads RFC 3339 text as an instance of the class `class`.
    pub(super) fn parse(text: &str, class: &str) -> Option<Time> {
        let pieces = Pieces::parse(text).ok()?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let time = Time { civil, offset: pieces.to_numeric_offset(), is_date: false };
        match class {
            "datetime" => Some(time),
            "date" => Some(time.date()),
            _ => None,
        }
    }

    fn date(&self) -> Time {
        Time { civil: self.civil.start_of_day(), offset: None, is_date: true }
    }

    /// A number that is larger for a later time.
    pub(super) fn nanoseconds(&self) -> i128 {
        let offset = self.offset.map_or(0, Offset::seconds);
        self.civil.duration_since(DateTime::ZERO).as_nanos() - i128::from(offset) * 1_000_000_000
    }

    fn microsecond(&self) -> i32 {
        self.civil.subsec_nanosecond() / 1000
    }

    pub(super) fn field(&self, name: &str) -> Option<Value> {
        let number: i32 = match name {
            "year" => self.civil.year().into(),
            "month" => self.civil.month().into(),
            "day" => self.civil.day().into(),
            "hour" => self.civil.hour().into(),
            "minute" => self.civil.minute().into(),
            "second" => self.civil.second().into(),
            "microsecond" => self.microsecond(),
            "astimezone" | "ctime" | "isocalendar" | "replace" | "time" | "timestamp"
            | "timetuple" | "toordinal" | "tzinfo" | "tzname" | "utcoffset" | "now" | "today" => {
                return Some(stand_in(name));
            }
            _ => return None,
        };
        Some(number.into())
    }

    pub(crate) fn method(&self, vm: &State, name: &str, arguments: Arguments) -> Outcome {
        let weekday = i32::from(self.civil.weekday().to_monday_zero_offset());
        match name {
            "strftime" => self.format(vm, string(&arguments.required(["format"])?[0])?),
            "isoformat" => match arguments.optional(["sep", "timespec"])? {
                [separator, None] => {
                    Ok(self.iso(separator.as_ref().map_or(Ok("T"), string)?).into())
                }
                _ => Ok(stand_in("isoformat(…)")),
            },
            "date" => arguments.finish().map(|()| self.date().into()),
            _ => arguments.finish().map(|()| (weekday + i32::from(name == "isoweekday")).into()),
        }
    }

    pub(super) fn format(&self, vm: &State, format: &str) -> Outcome {
        reserve(vm, format.len())?;
        let (mut out, mut rest) = (String::new(), format);
        while let Some(start) = rest.find('%') {
            spend(vm, 1)?;
            let has_flag = rest[start + 1..].starts_with(['-', '_']);
            let end = rest.ceil_char_boundary(start + 2 + usize::from(has_flag));
            let text = match &rest[start..end] {
                "%f" => Some(format!("{:06}", self.microsecond())),
                "%z" => Some(self.zone("")),
                "%Z" => Some(match self.offset {
                    Some(Offset::UTC) => "UTC".to_owned(),
                    Some(_) => format!("UTC{}", self.zone(":")),
                    None => String::new(),
                }),
                known if known.ends_with(|it| DIRECTIVES.contains(it)) => {
                    strtime::format(known, self.civil).ok()
                }
                _ => None,
            };
            let Some(text) = text else { return Ok(stand_in("strftime(…)")) };
            out.extend([&rest[..start], &text]);
            rest = &rest[end..];
        }
        Ok((out + rest).into())
    }

    fn zone(&self, separator: &str) -> String {
        let Some(minutes) = self.offset.map(|it| it.seconds() / 60) else { return String::new() };
        let sign = if minutes < 0 { '-' } else { '+' };
        format!("{sign}{:02}{separator}{:02}", minutes.abs() / 60, minutes.abs() % 60)
    }

    pub(super) fn iso(&self, separator: &str) -> String {
        let (date, time) = (self.civil.date(), self.civil.time());
        let digits = if self.microsecond() == 0 { 0 } else { 6 };
        if self.is_date {
            return date.to_string();
        }
        format!("{date}{separator}{time:.digits$}{}", self.zone(":"))
    }

    /// As Pydantic dumps it.
    pub(super) fn as_json(&self) -> String {
        self.iso("T").replace("+00:00", "Z")
    }

    pub(super) fn repr(&self) -> String {
        let time = self.civil;
        let date = format!("{}, {}, {}", time.year(), time.month(), time.day());
        if self.is_date {
            return format!("datetime.date({date})");
        }
        let rest = match (time.second(), self.microsecond()) {
            (0, 0) => String::new(),
            (second, 0) => format!(", {second}"),
            (second, microsecond) => format!(", {second}, {microsecond}"),
        };
        let zone = match self.offset.map(Offset::seconds) {
            None => String::new(),
            Some(0) => ", tzinfo=datetime.timezone.utc".to_owned(),
            Some(seconds) => {
                let days = if seconds < 0 { "days=-1, " } else { "" };
                let seconds = seconds.rem_euclid(24 * 60 * 60);
                format!(", tzinfo=datetime.timezone(datetime.timedelta({days}seconds={seconds}))")
            }
        };
        format!("datetime.datetime({date}, {}, {}{rest}{zone})", time.hour(), time.minute())
    }
}
