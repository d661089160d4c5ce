//! Contexts that Loop could give a template.

/// Each name with its JSON. The first is the default.
///
/// `full` is a task with a parent, so it has no `children`: Loop never gives an issue both.
pub(super) const SAMPLES: &[(&str, &str)] =
    &[("full", include_str!("samples/full.json")), ("sparse", include_str!("samples/sparse.json"))];

#[cfg(test)]
mod tests {
    use base::types::{Kind, Type};
    use serde_json::Value;

    use super::super::context::context;
    use super::SAMPLES;

    /// Asserts that `value` has the type, with just its keys and in their order.
    fn check(path: &str, value: &Value, ty: &Type) {
        let fits = match (&ty.kind, value) {
            (Kind::Unknown, _) | (Kind::String, Value::String(_)) => true,
            (_, Value::Null) => ty.nullable,
            (Kind::Integer, _) => value.is_i64(),
            (Kind::Number, _) => value.is_number(),
            (Kind::Time, Value::String(text)) => text.parse::<jiff::Timestamp>().is_ok(),
            (Kind::Enum(values), _) => values.contains(value),
            (Kind::List(item), Value::Array(values)) => {
                values.iter().for_each(|value| check(&format!("{path}[]"), value, item.get()));
                true
            }
            (Kind::Record(record), Value::Object(object)) => {
                for (key, value) in object {
                    let path = format!("{path}.{key}");
                    check(&path, value, record.type_of(key).expect(&path));
                }
                let fields = record.fields.values();
                let due =
                    fields.filter(|field| !field.optional || object.contains_key(&*field.name));
                record.rest.is_some() || due.map(|field| &*field.name).eq(object.keys())
            }
            _ => false,
        };
        assert!(fits, "{path} is not {ty}: {value}");
    }

    #[test]
    fn samples_fit_the_context() {
        for (name, text) in SAMPLES {
            check(name, &serde_json::from_str(text).unwrap(), &context());
        }
    }
}
