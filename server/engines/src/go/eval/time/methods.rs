//! The methods of times, durations, months, weekdays and zones that a template can call.

use std::sync::LazyLock;

use base::types::{Function, Type};

use super::super::function::{HostFunction, Run};
use super::super::value::{IntegerType, List, Value, type_name};
use super::{HOUR, MINUTE, SECOND, Time, UNIX_EPOCH, Zone, layout, text};

const ZONE: &str = "*time.Location";
const RFC_3339: &[u8] = b"2006-01-02T15:04:05.999999999Z07:00";

/// The methods of `ty`, if it is a type of the `time` package.
pub(in crate::go) fn methods_of(ty: &Type) -> impl Iterator<Item = &'static Function> + use<> {
    let methods =
        if ty.name.as_deref() == Some(ZONE) { table(ZONE) } else { table(&type_name(ty)) };
    methods.iter().map(|method| &method.signature)
}

/// Its code takes `receiver` before the other arguments.
pub(in crate::go::eval) fn method(receiver: &Value, name: &str) -> Option<&'static HostFunction> {
    table(&receiver.type_name()).iter().find(|method| *method.signature.name == *name)
}

fn table(type_name: &str) -> &'static [HostFunction] {
    static TIME: LazyLock<Vec<HostFunction>> = LazyLock::new(|| {
        [readings(), conversions(), arithmetic(), vec![string_method()]]
            .into_iter()
            .flatten()
            .collect()
    });
    static DURATION: LazyLock<Vec<HostFunction>> = LazyLock::new(duration_methods);
    static NAMED: LazyLock<[HostFunction; 1]> = LazyLock::new(|| [string_method()]);
    match type_name {
        "time.Time" => &TIME,
        "time.Duration" => &DURATION,
        "time.Month" | "time.Weekday" | ZONE => &*NAMED,
        _ => &[],
    }
}

fn define(
    name: &str,
    parameters: &[(&str, Type)],
    returns: Type,
    doc: &str,
    run: Run,
) -> HostFunction {
    let signature = Function::new(name, doc).returns(returns);
    let signature =
        parameters.iter().fold(signature, |so_far, (name, ty)| so_far.takes(name, ty.clone()));
    HostFunction { signature, run }
}

fn string_method() -> HostFunction {
    define("String", &[], Type::STRING, "The text that printing the value gives.", |a| {
        Ok(Value::string(text(&a[0]).unwrap_or_default()))
    })
}

fn readings() -> Vec<HostFunction> {
    let int = |name, doc, run| define(name, &[], Type::INTEGER, doc, run);
    let int64 = |name, doc, run| define(name, &[], IntegerType::INT64.declared(), doc, run);
    vec![
        int("Year", "The year.", |a| Ok(Value::int(time(&a[0]).civil().year))),
        define(
            "Month",
            &[],
            IntegerType::MONTH.declared(),
            "The month. It prints as its name.",
            |a| Ok(Value::Integer(time(&a[0]).civil().date.month().into(), IntegerType::MONTH)),
        ),
        int("Day", "The day of the month.", |a| Ok(Value::int(time(&a[0]).civil().date.day()))),
        define(
            "Weekday",
            &[],
            IntegerType::WEEKDAY.declared(),
            "The day of the week. It prints as its name.",
            |a| Ok(Value::Integer(time(&a[0]).civil().weekday(), IntegerType::WEEKDAY)),
        ),
        int("YearDay", "The day of the year, from 1.", |a| {
            Ok(Value::int(time(&a[0]).civil().date.day_of_year()))
        }),
        int("Hour", "The hour, from 0 to 23.", |a| Ok(Value::int(time(&a[0]).civil().hour()))),
        int("Minute", "The minute of the hour.", |a| Ok(Value::int(time(&a[0]).civil().minute()))),
        int("Second", "The second of the minute.", |a| {
            Ok(Value::int(time(&a[0]).civil().second()))
        }),
        int("Nanosecond", "The nanosecond of the second.", |a| {
            Ok(Value::int(time(&a[0]).civil().nanosecond()))
        }),
        int64("Unix", "Seconds since 1970 began in UTC.", |a| Ok(unix(&a[0], SECOND))),
        int64("UnixMilli", "Milliseconds since 1970 began in UTC.", |a| Ok(unix(&a[0], 1_000_000))),
        int64("UnixMicro", "Microseconds since 1970 began in UTC.", |a| Ok(unix(&a[0], 1_000))),
        int64("UnixNano", "Nanoseconds since 1970 began in UTC.", |a| Ok(unix(&a[0], 1))),
        define("IsZero", &[], Type::BOOLEAN, "Whether the time was never set.", |a| {
            Ok(Value::Bool(time(&a[0]).nanoseconds == 0))
        }),
        // Neither UTC nor a fixed offset has summer time.
        define("IsDST", &[], Type::BOOLEAN, "Whether summer time applies.", |_| {
            Ok(Value::Bool(false))
        }),
    ]
}

fn conversions() -> Vec<HostFunction> {
    let zone = || Type::UNKNOWN.named(ZONE);
    let bytes = || Type::list(IntegerType::BYTE.declared());
    let format_doc = "The time in the form of a layout, which shows how Mon Jan 2 15:04:05 MST 2006 \
        would look. For example, \"2006-01-02\" gives the date.";
    vec![
        define("Format", &[("layout", Type::STRING)], Type::STRING, format_doc, |a| {
            Ok(Value::string(layout::format(time(&a[0]), a[1].bytes())))
        }),
        define("GoString", &[], Type::STRING, "The time as Go code.", |a| {
            Ok(Value::string(time(&a[0]).to_source()))
        }),
        define("MarshalText", &[], bytes(), "The bytes of the time in RFC 3339.", |a| {
            Ok(marshal(&a[0], b""))
        }),
        define("MarshalJSON", &[], bytes(), "The bytes of the time as a JSON string.", |a| {
            Ok(marshal(&a[0], b"\""))
        }),
        define("UTC", &[], Type::TIME, "The same moment in UTC.", |a| {
            Ok(in_zone(&a[0], Zone::Utc))
        }),
        define(
            "Local",
            &[],
            Type::TIME,
            "The same moment in the program's zone. A preview uses UTC.",
            |a| Ok(in_zone(&a[0], Zone::Local)),
        ),
        define("Location", &[], zone(), "The time zone.", |a| Ok(Value::Zone(time(&a[0]).zone))),
        define("In", &[("zone", zone())], Type::TIME, "The same moment in another zone.", |a| {
            match a[1] {
                Value::Zone(zone) => Ok(in_zone(&a[0], zone)),
                _ => Err(format!("{} is not a time zone", a[1].describe()).into()),
            }
        }),
    ]
}

fn arithmetic() -> Vec<HostFunction> {
    let other = &[("other", Type::TIME)];
    let span = &[("duration", IntegerType::DURATION.declared())];
    let date = &["years", "months", "days"].map(|name| (name, Type::INTEGER));
    vec![
        define("Before", other, Type::BOOLEAN, "Whether this time is the earlier one.", |a| {
            Ok(Value::Bool(gap(a) < 0))
        }),
        define("After", other, Type::BOOLEAN, "Whether this time is the later one.", |a| {
            Ok(Value::Bool(gap(a) > 0))
        }),
        define(
            "Equal",
            other,
            Type::BOOLEAN,
            "Whether both are the same moment, in any zones.",
            |a| Ok(Value::Bool(gap(a) == 0)),
        ),
        define(
            "Compare",
            other,
            Type::INTEGER,
            "-1 if this time is earlier, 1 if it is later, or else 0.",
            |a| Ok(Value::int(gap(a).signum())),
        ),
        define(
            "Sub",
            other,
            IntegerType::DURATION.declared(),
            "The duration from the other time to this one.",
            |a| Ok(duration(gap(a))),
        ),
        define(
            "Add",
            span,
            Type::TIME,
            "The time after a duration. A constant counts nanoseconds.",
            |a| Ok(Value::Time(time(&a[0]).plus(a[1].integer()))),
        ),
        define(
            "AddDate",
            date,
            Type::TIME,
            "The time after so many years, months and days.",
            |a| {
                Ok(Value::Time(time(&a[0]).plus_date(
                    a[1].integer(),
                    a[2].integer(),
                    a[3].integer(),
                )))
            },
        ),
        define(
            "Truncate",
            span,
            Type::TIME,
            "The time, rounded down to a multiple of the duration.",
            |a| Ok(round_time(a, 0)),
        ),
        define(
            "Round",
            span,
            Type::TIME,
            "The time, rounded to the nearest multiple of the duration.",
            |a| Ok(round_time(a, a[1].integer() / 2)),
        ),
    ]
}

fn duration_methods() -> Vec<HostFunction> {
    let ty = || IntegerType::DURATION.declared();
    let float = |name, doc, run| define(name, &[], Type::NUMBER, doc, run);
    let int64 = |name, doc, run| define(name, &[], IntegerType::INT64.declared(), doc, run);
    vec![
        float("Hours", "The length in hours, with a fraction.", |a| Ok(in_units(&a[0], HOUR))),
        float("Minutes", "The length in minutes, with a fraction.", |a| {
            Ok(in_units(&a[0], MINUTE))
        }),
        float("Seconds", "The length in seconds, with a fraction.", |a| {
            Ok(in_units(&a[0], SECOND))
        }),
        int64("Milliseconds", "The length in whole milliseconds.", |a| {
            Ok(wrapped(a[0].integer() / 1_000_000))
        }),
        int64("Microseconds", "The length in whole microseconds.", |a| {
            Ok(wrapped(a[0].integer() / 1_000))
        }),
        int64("Nanoseconds", "The length in nanoseconds.", |a| Ok(wrapped(a[0].integer()))),
        define("Abs", &[], ty(), "The duration without its sign.", |a| {
            Ok(duration(a[0].integer().abs()))
        }),
        define(
            "Truncate",
            &[("unit", ty())],
            ty(),
            "The duration, cut to a multiple of the unit.",
            |a| Ok(round_duration(a, 0)),
        ),
        define("Round", &[("unit", ty())], ty(), "The nearest multiple of the unit.", |a| {
            Ok(round_duration(a, a[1].integer() / 2))
        }),
        string_method(),
    ]
}

fn time(value: &Value) -> Time {
    if let Value::Time(time) = value { *time } else { Time::ZERO }
}

fn in_zone(value: &Value, zone: Zone) -> Value {
    Value::Time(Time { zone, ..time(value) })
}

fn gap(times: &[Value]) -> i128 {
    time(&times[0]).nanoseconds - time(&times[1]).nanoseconds
}

fn unix(value: &Value, unit: i128) -> Value {
    wrapped((time(value).nanoseconds - UNIX_EPOCH).div_euclid(unit))
}

fn wrapped(number: i128) -> Value {
    Value::Integer((number as i64).into(), IntegerType::INT64)
}

fn duration(nanoseconds: i128) -> Value {
    Value::Integer(nanoseconds.clamp(i64::MIN.into(), i64::MAX.into()), IntegerType::DURATION)
}

fn in_units(duration: &Value, unit: i128) -> Value {
    let length = duration.integer();
    Value::Float((length / unit) as f64 + (length % unit) as f64 / unit as f64)
}

/// The multiple of `unit` at or below `number + lift`. A unit below 1 changes nothing.
fn round(number: i128, unit: i128, lift: i128) -> i128 {
    if unit > 0 { (number + lift).div_euclid(unit) * unit } else { number }
}

fn round_time(arguments: &[Value], lift: i128) -> Value {
    let time = time(&arguments[0]);
    Value::Time(Time { nanoseconds: round(time.nanoseconds, arguments[1].integer(), lift), ..time })
}

fn round_duration(arguments: &[Value], lift: i128) -> Value {
    let length = arguments[0].integer();
    duration(length.signum() * round(length.abs(), arguments[1].integer(), lift))
}

fn marshal(value: &Value, mark: &[u8]) -> Value {
    let text = [mark, &layout::format(time(value), RFC_3339), mark].concat();
    let bytes = text.into_iter().map(|byte| Value::Integer(byte.into(), IntegerType::BYTE));
    Value::List(List::new(IntegerType::BYTE.0.into(), bytes.collect()))
}
