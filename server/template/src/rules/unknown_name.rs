//! Variables, helpers and partials that do not exist.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::Location;
use base::suggest;
use base::types::{Record, Type};

use crate::operand::{Operand, Step};
use crate::parse::Name;

/// Reports that `owner` has no field `name`. The syntax's `advice` knows the scopes, so it goes first.
pub fn variable(at: Location, name: &Name, owner: &Operand, advice: Option<Advice>) -> Finding {
    let Name { text, span } = name;
    // The syntax suggests a local name, but a field may be as likely.
    let advice = advice.map(|advice| {
        let fields = owner.ty.as_record().into_iter().flat_map(|it| it.fields.keys());
        let field = suggest::nearest(text, fields.map(|name| &**name));
        let has_rival = field.is_some_and(|field| Some(field.name) != advice.replacement());
        advice.doubted_if(has_rival)
    });
    let advice = advice.or_else(|| in_items(owner, text)).or_else(|| {
        let record = owner.ty.as_record()?;
        let names = record.fields.keys().map(|name| &**name);
        Advice::nearest(text, *span, names.clone())
            .or_else(|| further_down(record, name))
            .or_else(|| Advice::one_of(text, *span, names))
    });
    bare_variable(at, name, owner).advised(advice)
}

/// The same with no advice.
pub(crate) fn bare_variable(at: Location, name: &Name, owner: &Operand) -> Finding {
    let (subject, text) = (owner.describe(), &name.text);
    let message = match owner.ty.as_record() {
        _ if owner.is_root() => format!("the context has no `{text}`"),
        Some(_) => format!("{subject} has no field `{text}`"),
        None => format!("{subject} is {} and has no field `{text}`", owner.ty.with_article()),
    };
    Finding::new(Rule::UnknownVariable, at, message)
}

fn in_items(owner: &Operand, name: &str) -> Option<Advice> {
    let items = owner.ty.list_item()?.as_record()?;
    items.fields.contains_key(name).then(|| Advice::new("its items do, so loop over it"))
}

/// Finds a name that has moved below one of the fields.
fn further_down(record: &Record, name: &Name) -> Option<Advice> {
    let has_it = |ty: &Type| ty.as_record().is_some_and(|it| it.fields.contains_key(&name.text));
    let parent = record.fields.values().find(|field| has_it(field.ty.get()))?;
    let path = format!("{}.{}", parent.name, name.text);
    let advice = Advice::new(format!("did you mean `{path}`?"));
    let is_bare = path.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
        && name.span.len() == name.text.len();
    Some(if is_bare { advice.with_fix(Fix::replace(name.span, &path)) } else { advice })
}

/// `what` is the syntax's word for it, such as "helper" or "filter".
pub fn function(at: Location, what: &str, name: &str, advice: Option<Advice>) -> Finding {
    Finding::new(Rule::UnknownHelper, at, format!("there is no {what} `{name}`")).advised(advice)
}

/// What to do about a function that the program may well register.
pub fn declare_it() -> Advice {
    Advice::new("if your program registers it, add it to `helpers` in prompt-lsp.toml")
}

pub fn partial(at: Location, name: &Name, known: &[String]) -> Finding {
    let names = known.iter().map(String::as_str);
    let stem = name.text.rsplit_once('.').map_or(&*name.text, |(stem, _)| stem);
    let advice = if names.clone().any(|known| known == stem) {
        Some(Advice::respell("its name has no extension", name.span, stem))
    } else {
        let is_moved = |known: &&str| known.rsplit('/').next() == name.text.rsplit('/').next();
        match names.clone().find(is_moved) {
            Some(moved) => Some(Advice::respell("it is in another folder", name.span, moved)),
            None => Advice::one_of(&name.text, name.span, names),
        }
    };
    let message = format!("there is no partial `{}`", name.text);
    Finding::new(Rule::UnknownPartial, at, message).advised(advice)
}

impl Operand {
    /// Names the value in a message.
    pub fn describe(&self) -> String {
        match self.path.as_ref().map(|path| (path, path.steps())) {
            Some((_, [])) => "the context".to_owned(),
            Some((path, [.., Step::Item])) => format!("an item of `{}`", path.parent()),
            Some((path, _)) => format!("`{path}`"),
            None => self.ty.name.as_ref().map_or("this value".to_owned(), |it| format!("`{it}`")),
        }
    }
}
