//! Spells out a type, for tests.

use super::{Kind, Type};

impl Type {
    /// The type with the fields of its records, to three levels.
    pub fn outline(&self) -> String {
        outline(self, 3)
    }
}

fn outline(ty: &Type, depth: usize) -> String {
    let text = match &ty.kind {
        Kind::List(_) | Kind::Record(_) if depth == 0 => "…".to_owned(),
        Kind::List(_) if let Some(parts) = ty.tuple_parts() => {
            let parts = parts.iter().map(|part| outline(part.get(), depth - 1));
            format!("({})", parts.collect::<Vec<_>>().join(", "))
        }
        Kind::List(item) if ty.is_set() => format!("set[{}]", outline(item.get(), depth - 1)),
        Kind::List(item) => format!("[{}]", outline(item.get(), depth - 1)),
        Kind::Record(record) => {
            let fields = record.fields.values().map(|field| {
                let mark = if field.optional { "?" } else { "" };
                format!("{}{mark}: {}", field.name, outline(field.ty.get(), depth - 1))
            });
            let rest =
                record.rest.iter().map(|rest| format!("*: {}", outline(rest.get(), depth - 1)));
            format!("{{{}}}", fields.chain(rest).collect::<Vec<_>>().join(", "))
        }
        Kind::Union(members) => {
            members.iter().map(|member| outline(member, depth)).collect::<Vec<_>>().join(" | ")
        }
        _ => return ty.to_string(),
    };
    if ty.nullable { text + " | null" } else { text }
}
