//! The two helpers that Loop adds to Handlebars.

use base::limits::Limit;
use base::types::{Function, Type};
use engines::handlebars::{Helper, Invocation, Value};

pub(super) fn all() -> Vec<Helper> {
    vec![
        Helper::new(
            Function::new(
                "json",
                "Prints a value as JSON, indented by two spaces. A missing value prints nothing.",
            )
            .takes("value", Type::UNKNOWN)
            .returns(Type::STRING),
            json,
        ),
        Helper::new(
            Function::new(
                "priority_label",
                "Gives the word for a priority: 0 is none, 1 urgent, 2 high, 3 medium and 4 low. \
                 Any other value is unknown.",
            )
            .takes("priority", Type::INTEGER)
            .returns(Type::STRING),
            priority_label,
        ),
    ]
}

fn json<'a>(call: &mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit> {
    match call.arguments.first() {
        Some(value) => call.json(value, "  "),
        None => Ok(Value::StandIn("the engine's internals, with the whole context".into())),
    }
}

fn priority_label<'a>(call: &mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit> {
    let priority = call.arguments.first().unwrap_or(&Value::Undefined);
    Ok(Value::from(match &*call.text(priority)? {
        "0" => "none",
        "1" => "urgent",
        "2" => "high",
        "3" => "medium",
        "4" => "low",
        _ => "unknown",
    }))
}
