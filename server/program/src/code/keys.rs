//! Names a string after the definitions around it, as in `Agent.SYSTEM` or `PROMPTS.review`.

use base::source::Span;

use super::{Code, Expr, Item, Kind};

impl Code {
    /// The key of the string at `literal`. Edits outside the definition that holds it do not change that.
    pub(crate) fn key_of(&self, literal: Span) -> String {
        let mut path = Vec::new();
        let detached =
            self.detached.iter().filter_map(|(owner, it)| Some((owner, it, it.value.as_ref()?)));
        let mut current = Some(&self.body);
        for (owner, member, value) in detached.filter(|(.., value)| value.span.covers(literal)) {
            (path, current) = (vec![owner.to_string(), member.name.to_string()], Some(value));
        }
        let mut is_argument = false;
        while let Some(expr) = current.take() {
            if let Some((label, inner)) = self.label_of(expr, literal) {
                // `new Prompt({ template })` is known by the name that it is stored under.
                if !(is_argument && label == "template") {
                    path.push(label);
                }
                is_argument = false;
                current = Some(inner);
                continue;
            }
            is_argument = matches!(expr.kind, Kind::Call(..));
            expr.each_child(&mut |child| {
                // The branches of a chain of conditions do not cover the later ones.
                let is_inside = child.span.covers(literal)
                    || matches!(child.kind, Kind::If(_)) && holds(child, literal);
                if is_inside && (current.is_none() || holds(child, literal)) {
                    current = Some(child);
                }
            });
        }
        if path.is_empty() { "module".to_owned() } else { path.join(".") }
    }

    /// The name under which `expr` stores the part that has `literal` in it, and that part.
    fn label_of<'a>(&self, expr: &'a Expr, literal: Span) -> Option<(String, &'a Expr)> {
        let (name, value) = match &expr.kind {
            Kind::Assign(it) => (it.target.last_name()?.to_string(), &it.value),
            Kind::Class(class) => class.members.iter().find_map(|it| {
                Some((it.name.to_string(), it.value.as_ref().filter(|it| it.span.covers(literal))?))
            })?,
            Kind::Map(items) => items.iter().find_map(|item| match item {
                Item::Keyed(key, value) if value.span.covers(literal) => match &key.kind {
                    Kind::Text(key) => Some((key.text(self.source.text()), value)),
                    Kind::Constant(key) => Some((key.to_string(), value)),
                    _ => Some((key.last_name()?.to_string(), value)),
                },
                _ => None,
            })?,
            _ => return None,
        };
        value.span.covers(literal).then_some((name, value))
    }
}

fn holds(expr: &Expr, literal: Span) -> bool {
    let mut is_found = false;
    expr.walk(&mut |it| {
        is_found |= matches!(&it.kind, Kind::Text(text) if text.content == literal)
    });
    is_found
}
