//! Random Go templates that read the structs, pointers and times of the `loop-go` host.

use fastrand::Rng;
use serde_json::{Value, json};

use super::go::word;
use super::{pick, string};

const LAYOUT_PARTS: &str = "2006 06 January Jan Janet 1 01 Monday Mon Month 2 02 _2 __2 002 _2006 15 3 03 4 04 \
    5 05 PM pm MST -07 -0700 -07:00 -070000 -07:00:00 Z07 Z0700 Z07:00 Z07:00:00 .000 ,999 .9 \
    .0000000000 .999999999 .00 0 7 9 _ - : T Z é YYYY";
const DURATIONS: &str = "0 1 -1 1500 1e6 25e8 -6e10 36e11 864e11 9223372036854775807 1.5 .Attempt";
const OTHERS: &str = ".PR .PR.Number .PR.Nope .Previous .Attempt .Conflicts .Item.Labels .Item.Closed .Item.Extra \
    .Item.Comments .ReviewComments .Item.Recurring .Item.Title.X nil 1";

pub(crate) fn data(rng: &mut Rng) -> Value {
    let mut data = json!({
        "Project": string(rng),
        "Attempt": rng.u8(..3),
        "Item": {"Title": string(rng), "Body": " \u{a0}a\n\nb\u{200b}\u{85}\n", "Created": time(rng)},
    });
    let previous = json!({
        "Phase": word(rng, "done fix "),
        "Outcome": word(rng, "merged no-changes closed  "),
        "PRURL": word(rng, "url "),
        "Error": word(rng, "broke "),
        "Started": time(rng),
    });
    let extras = [
        ("", "PR", json!({"Number": 57, "URL": "url"})),
        ("", "Previous", previous),
        ("", "Conflicts", json!([])),
        ("", "ReviewComments", json!([{"ID": 2, "Line": 2, "Body": string(rng)}])),
        ("/Item", "Every", json!("1d")),
        ("/Item", "Labels", json!(["Bug", "ſ", "ß"])),
        ("/Item", "Extra", json!({"repo": "a/b", "id": ""})),
        ("/Item", "Comments", json!([{"Author": "a", "Created": time(rng)}, {}])),
    ];
    for (owner, key, value) in extras {
        if rng.u8(..4) > 0 {
            data.pointer_mut(owner).unwrap()[key] = value;
        }
    }
    data
}

fn time(rng: &mut Rng) -> String {
    let day = word(rng, "2026-03-04 2024-02-29 2026-01-31 1969-12-31 0001-01-01 9999-12-31");
    let clock = word(rng, "00:00:00 09:05:07.25 12:30:00.000001 23:59:59.999999999");
    format!("{day}T{clock}{}", word(rng, "Z Z +00:00 +02:00 -09:30"))
}

pub(crate) fn template(rng: &mut Rng) -> String {
    (0..rng.u8(1..3)).map(|_| format!("{{{{{}}}}} ", action(rng))).collect()
}

fn action(rng: &mut Rng) -> String {
    match rng.u8(..12) {
        0 => format!("range {}}}}}{{{{.}}}},{{{{else}}}}none{{{{end", value(rng)),
        1 => format!("with {}}}}}{{{{print .}}}}{{{{else}}}}none{{{{end", value(rng)),
        2 => format!(
            "range .ReviewComments}}}}{{{{{}}}}}{{{{end",
            pick(rng, &["eq .ID .Line", "trunc .ID .Body", "eq . ."])
        ),
        3 => format!("{} {} {}", word(rng, "eq eq lt print html and"), value(rng), value(rng)),
        4 => format!("printf \"%{}\" {}", word(rng, "v +v 6v"), value(rng)),
        5 => format!(
            "printf \"%{}\" ({}).UTC{}",
            word(rng, "s q d x #v T t"),
            moment(rng),
            word(rng, " .Month .Unix .UnixMilli .UnixNano .Location.String")
        ),
        _ => value(rng),
    }
}

fn value(rng: &mut Rng) -> String {
    let code = match rng.u8(..10) {
        0 | 1 => return word(rng, OTHERS),
        2 | 3 => text(rng),
        4 => format!(".Item.HasLabel {}", word(rng, r#""bug" "S" "SS" "ẞ" "" .Project 1"#)),
        5 => {
            let layout: String = (0..rng.u8(..8)).map(|_| word(rng, LAYOUT_PARTS)).collect();
            format!("({}).Format \"{layout}\"", moment(rng))
        }
        6 => format!(
            "({}).{} ({})",
            moment(rng),
            word(rng, "Before After Equal Compare"),
            moment(rng)
        ),
        7 => {
            let method = match rng.u8(..3) {
                0 => format!("{} {}", word(rng, "Round Truncate"), word(rng, DURATIONS)),
                _ => word(rng, "String Abs Hours Minutes Seconds Milliseconds Microseconds"),
            };
            format!("(({}).Sub ({})).{method}", moment(rng), moment(rng))
        }
        _ => {
            let methods = "Year Month Month.String Day Weekday YearDay Hour Minute Second Nanosecond \
                IsZero IsDST String GoString UTC Date Zone";
            return format!("(({}).{} | print)", moment(rng), word(rng, methods));
        }
    };
    // A `range` over a large number would not end.
    if code.contains(".Sub") { format!("({code} | print)") } else { format!("({code})") }
}

fn moment(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => format!("({}).AddDate {} {} {}", moment(rng), rng.i8(-2..3), rng.i8(..), rng.i8(..)),
        1 | 2 => format!(
            "({}).{} {}",
            moment(rng),
            word(rng, "Add Round Truncate"),
            word(rng, DURATIONS)
        ),
        3 => word(rng, ".Previous.Started .Item.Created.Local"),
        _ => ".Item.Created".to_owned(),
    }
}

fn text(rng: &mut Rng) -> String {
    let count = word(rng, "0 1 2 4 2.0 -1 .Attempt");
    match rng.u8(..12) {
        0 | 1 => format!("{} | {}", text(rng), word(rng, "quote trim")),
        2 | 3 => format!("{} {count} ({})", word(rng, "indent trunc"), text(rng)),
        4 => format!("{} | default \"none\"", text(rng)),
        5 => format!("join {} \", \"", word(rng, ".Item.Labels .Conflicts .Item.Comments nil")),
        6 => format!("index .Item.Extra {}", word(rng, "\"repo\" \"none\"")),
        7 => format!("trim {}", word(rng, OTHERS)),
        _ => word(
            rng,
            ".Project .Item.Title .Item.Body .Item.Extra.repo .Item.Extra.none .Previous.Result",
        ),
    }
}
