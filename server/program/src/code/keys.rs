//! Names a string after the definitions around it, as in `Agent.SYSTEM` or `PROMPTS.review`.

use base::source::Span;

use super::{Code, Expr, Item, Kind, Name, Place};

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
            current = child_with(expr, literal);
        }
        if path.is_empty() { "module".to_owned() } else { path.join(".") }
    }

    /// The names under which the string at `literal` is stored, the outermost first. What one of
    /// the `renders` gives is another text, so the names around those calls do not count.
    pub(crate) fn holders_of(&self, literal: Span, renders: &[Place<'_>]) -> Vec<String> {
        let (mut names, mut current) = (Vec::new(), Some(&self.body));
        for (owner, member) in &self.detached {
            if let Some(value) = member.value.as_ref().filter(|it| it.span.covers(literal)) {
                (names, current) = (vec![owner.to_string(), member.name.to_string()], Some(value));
            }
        }
        let mut function_name = None;
        while let Some(expr) = current.take() {
            match &expr.kind {
                Kind::Function(function) => {
                    function_name = names.pop();
                    names.clear();
                    for parameter in &function.parameters {
                        if parameter.default.as_ref().is_some_and(|it| it.span.covers(literal)) {
                            names.extend(parameter.target.last_name().map(Name::to_string));
                        }
                    }
                }
                Kind::Return(value) if matches!(value.kind, Kind::Text(_)) => {
                    names.extend(function_name.take());
                }
                Kind::Call(_, items) | Kind::Struct(_, items) => {
                    if renders.iter().any(|it| self.at(expr.span).covers(*it)) {
                        names.clear();
                    }
                    names.extend(self.entry_with(items, literal).map(|(name, _)| name));
                }
                _ => {}
            }
            current = match self.label_of(expr, literal) {
                Some((label, inner)) => {
                    names.push(label);
                    Some(inner)
                }
                None => child_with(expr, literal),
            };
        }
        names
    }

    /// The name under which `expr` stores the part that has `literal` in it, and that part.
    fn label_of<'a>(&self, expr: &'a Expr, literal: Span) -> Option<(String, &'a Expr)> {
        let (name, value) = match &expr.kind {
            Kind::Assign(it) => (it.target.last_name()?.to_string(), &it.value),
            Kind::Class(class) => class.members.iter().find_map(|it| {
                Some((it.name.to_string(), it.value.as_ref().filter(|it| it.span.covers(literal))?))
            })?,
            Kind::Map(items) => self.entry_with(items, literal)?,
            _ => return None,
        };
        value.span.covers(literal).then_some((name, value))
    }

    fn entry_with<'a>(&self, items: &'a [Item], literal: Span) -> Option<(String, &'a Expr)> {
        items.iter().find_map(|item| match item {
            Item::Keyed(key, value) if value.span.covers(literal) => match &key.kind {
                Kind::Text(key) => Some((key.text(self.source.text()), value)),
                Kind::Constant(key) => Some((key.to_string(), value)),
                _ => Some((key.last_name()?.to_string(), value)),
            },
            _ => None,
        })
    }
}

fn child_with(expr: &Expr, literal: Span) -> Option<&Expr> {
    let mut current = None;
    expr.each_child(&mut |child| {
        // The branches of a chain of conditions do not cover the later ones.
        let is_inside = child.span.covers(literal)
            || matches!(child.kind, Kind::If(_)) && holds(child, literal);
        if is_inside && (current.is_none() || holds(child, literal)) {
            current = Some(child);
        }
    });
    current
}

fn holds(expr: &Expr, literal: Span) -> bool {
    let mut is_found = false;
    expr.walk(&mut |it| {
        is_found |= matches!(&it.kind, Kind::Text(text) if text.content == literal)
    });
    is_found
}
