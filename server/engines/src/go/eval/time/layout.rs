//! Layouts, which show how Go's reference time `Mon Jan 2 15:04:05 MST 2006` would look.

use super::{Civil, Time, Zone};

/// Whether any part of `layout` depends on the time.
pub(in crate::go) fn has_time_element(layout: &[u8]) -> bool {
    (0..layout.len()).any(|at| element(&layout[at..]).is_some())
}

pub(super) fn format(time: Time, mut layout: &[u8]) -> Vec<u8> {
    let (civil, mut out) = (time.civil(), Vec::new());
    while let Some(&byte) = layout.first() {
        let element = element(layout);
        match element {
            Some(element) => out.extend_from_slice(spell(element, &civil, time.zone).as_bytes()),
            None => out.push(byte),
        }
        layout = &layout[element.map_or(1, str::len)..];
    }
    out
}

/// The element at the start of `rest`.
fn element(rest: &[u8]) -> Option<&str> {
    // Each comes before those that it starts with.
    let candidates: &[&str] = match rest {
        [b'J', ..] => &["January", "Jan"],
        [b'M', ..] => &["Monday", "Mon", "MST"],
        [b'0', ..] => &["01", "02", "03", "04", "05", "06", "002"],
        [b'1'..=b'5', ..] => &["15", "1", "2006", "2", "3", "4", "5"],
        [b'_', ..] if !rest.starts_with(b"_2006") => &["_2", "__2"],
        [b'P' | b'p', ..] => &["PM", "pm"],
        [b'-', ..] => &["-070000", "-07:00:00", "-0700", "-07:00", "-07"],
        [b'Z', ..] => &["Z070000", "Z07:00:00", "Z0700", "Z07:00", "Z07"],
        [b'.' | b',', digit @ (b'0' | b'9'), ..] => {
            let length = 1 + rest[1..].iter().take_while(|&byte| byte == digit).count();
            let is_fraction = !rest.get(length).is_some_and(u8::is_ascii_digit);
            return str::from_utf8(&rest[..length]).ok().filter(|_| is_fraction);
        }
        _ => return None,
    };
    let found = *candidates.iter().find(|candidate| rest.starts_with(candidate.as_bytes()))?;
    let starts_word =
        matches!(found, "Jan" | "Mon") && rest.get(3).is_some_and(u8::is_ascii_lowercase);
    (!starts_word).then_some(found)
}

fn spell(element: &str, civil: &Civil, zone: Zone) -> String {
    let width = element.len();
    let number = |number: i128| match element.as_bytes()[0] {
        b'_' => format!("{number:width$}"),
        _ => format!("{}{:0width$}", if number < 0 { "-" } else { "" }, number.abs()),
    };
    match element {
        "2006" => number(civil.year),
        "06" => number(civil.year.max(0) % 100),
        "January" => civil.month_name().to_owned(),
        "Jan" => civil.month_name()[..3].to_owned(),
        "1" | "01" => number(civil.date.month().into()),
        "Monday" => civil.weekday_name().to_owned(),
        "Mon" => civil.weekday_name()[..3].to_owned(),
        "2" | "02" | "_2" => number(civil.date.day().into()),
        "002" | "__2" => number(civil.date.day_of_year().into()),
        "15" => number(civil.hour()),
        "3" | "03" => number((civil.hour() + 11) % 12 + 1),
        "4" | "04" => number(civil.minute()),
        "5" | "05" => number(civil.second()),
        "PM" => if civil.hour() < 12 { "AM" } else { "PM" }.to_owned(),
        "pm" => if civil.hour() < 12 { "am" } else { "pm" }.to_owned(),
        "MST" if zone.offset() == 0 => "UTC".to_owned(),
        "MST" => offset("-0700", zone.offset()),
        _ if element.starts_with(['-', 'Z']) => offset(element, zone.offset()),
        _ => fraction(element, civil.nanosecond()),
    }
}

fn offset(element: &str, seconds: i128) -> String {
    if seconds == 0 && element.starts_with('Z') {
        return "Z".to_owned();
    }
    let (sign, size) = (if seconds < 0 { '-' } else { '+' }, seconds.abs());
    let colon = if element.contains(':') { ":" } else { "" };
    let mut text =
        format!("{sign}{:02}{colon}{:02}{colon}{:02}", size / 3600, size / 60 % 60, size % 60);
    text.truncate(element.len());
    text
}

/// `.000` keeps trailing zeros, and `.999` drops them.
fn fraction(element: &str, nanoseconds: i128) -> String {
    let mut text = format!("{}{nanoseconds:09}", &element[..1]);
    text.truncate(element.len());
    if element.ends_with('9') {
        text.truncate(text.trim_end_matches('0').trim_end_matches(['.', ',']).len());
    }
    text
}
