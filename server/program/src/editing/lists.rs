//! The keywords or the map in which a call lists its values.

use std::sync::Arc;

use base::source::{Edit, Location, Source, Span};
use db::Snapshot;

use super::{
    call_at, entry_at, innermost, is_identifier, is_variable, items_of, neighbours, variable_for,
};
use crate::code::{Code, Expr, Item, Kind, Language, Takes};
use crate::readers::code_of;
use crate::trace::RenderCall;

/// The methods of Python's libraries that take values as keywords.
const TAKE_KEYWORDS: &[&str] = &[
    "format",
    "format_messages",
    "format_prompt",
    "render",
    "render_async",
    "safe_substitute",
    "substitute",
];

pub struct ValueList {
    pub source: Arc<Source>,
    language: Language,
    has_keywords: bool,
    /// What stands between its brackets.
    inside: Span,
    items: Vec<Span>,
    /// What stands before and after the name in a key, such as quotes.
    around_name: [String; 2],
}

impl ValueList {
    pub fn of(snapshot: &Snapshot, call: &RenderCall) -> Option<ValueList> {
        let code = code_of(snapshot, call.site().path())?;
        let beside_a_key = neighbours(call).find_map(|neighbour| {
            let (holder, key, _) = entry_at(&code, neighbour.at.span)?;
            let (before, after) =
                code.source.text()[key.span.range()].split_once(&*neighbour.name)?;
            ValueList::new(&code, holder, [before, after])
        });
        beside_a_key.or_else(|| ValueList::without_keys(snapshot, &code, call))
    }

    fn without_keys(snapshot: &Snapshot, code: &Code, call: &RenderCall) -> Option<ValueList> {
        let site = call_at(code, call.site().span)?;
        let mut map = None;
        site.each_child(&mut |child| {
            let child = if let Kind::Declared(inner, _) = &child.kind { &**inner } else { child };
            let is_value_of_keyword =
                |item: &Item| matches!(item, Item::Keyed(..)) && item.value().span == child.span;
            let is_spelled =
                |it: &Item| matches!(it, Item::Keyed(key, value) if key.span != value.span);
            let has_no_keys = matches!(&child.kind, Kind::Map(it) if !it.iter().any(is_spelled));
            if has_no_keys && map.is_none() && !items_of(site).iter().any(is_value_of_keyword) {
                map = Some(child);
            }
        });
        if let Some(map) = map {
            let quote = if code.language == Language::TypeScript { "" } else { "\"" };
            return ValueList::new(code, map, [quote; 2]);
        }
        let Kind::Call(callee, _) = &site.kind else { return None };
        let takes_keywords = match call.chain.get(1) {
            Some(inner) => is_in_function_with_any_keywords(snapshot, inner),
            None => callee.last_name().is_some_and(|it| TAKE_KEYWORDS.contains(&&**it)),
        };
        (takes_keywords && code.language == Language::Python)
            .then(|| ValueList::new(code, site, [""; 2]))?
    }

    fn new(code: &Code, holder: &Expr, around_name: [&str; 2]) -> Option<ValueList> {
        let span_of = |item: &Item| match item {
            Item::Keyed(key, value) => key.span.to(value.span),
            _ => item.value().span,
        };
        let items = Vec::from_iter(items_of(holder).iter().map(span_of));
        let has_keywords = matches!(holder.kind, Kind::Call(..));
        let (open, close) = if has_keywords { ('(', ')') } else { ('{', '}') };
        let (text, start) = (code.source.text(), holder.span.start);
        let end = start + text[holder.span.range()].rfind(close)?;
        let first = items.first().map_or(end, |it| it.start);
        let inside = Span::new(start + text.get(start..first)?.rfind(open)? + 1, end);
        items.iter().all(|it| inside.covers(*it)).then(|| ValueList {
            source: Arc::clone(&code.source),
            language: code.language,
            has_keywords,
            inside,
            items,
            around_name: around_name.map(str::to_owned),
        })
    }

    /// Whether a new item may start at `word`, which is what has been typed of it.
    pub fn has_room_at(&self, word: Span) -> bool {
        let is_other =
            |item: &Span| !word.covers(*item) && item.start <= word.start && word.start <= item.end;
        if !self.inside.covers(word) || self.items.iter().any(is_other) {
            return false;
        }
        let previous = self.items.iter().rfind(|it| it.end < word.start);
        let gap = &self.source.text()[previous.map_or(self.inside.start, |it| it.end)..word.start];
        let is_in_comment = gap.rsplit('\n').next().is_some_and(|it| it.contains(['#', '/']));
        (previous.is_none() || gap.contains(',')) && !is_in_comment
    }

    /// An item for `name`, up to where its value starts. A shorthand property needs no value.
    pub fn opening(&self, name: &str) -> Option<String> {
        let [before, after] = &self.around_name;
        match (self.has_keywords, before.is_empty()) {
            (_, false) => Some(format!("{before}{name}{after}: ")),
            (true, _) => is_identifier(self.language, name).then(|| format!("{name}=")),
            _ if is_variable(self.language, name) => Some(name.to_owned()),
            _ if is_identifier(self.language, name) => Some(format!("{name}: ")),
            _ => Some(format!("\"{name}\": ")),
        }
    }

    /// Adds `name` as the last item: on a line of its own, if that is how the others stand.
    pub(super) fn addition(&self, name: &str) -> Option<Edit> {
        let mut item = self.opening(name)?;
        if item != name {
            item += &variable_for(self.language, name);
        }
        let insert = |offset, text| Some(Edit { span: Span::empty(offset), text });
        let Some(last) = self.items.last() else { return insert(self.inside.start, item) };
        let (text, newline) = (self.source.text(), self.source.newline());
        let indent = text[..last.start].rsplit('\n').next().unwrap_or_default();
        if !indent.trim().is_empty() {
            return insert(last.end, format!(", {item}"));
        }
        let rest = &text[last.end..self.inside.end];
        match rest.find(['\r', '\n']).filter(|_| rest.starts_with(',')) {
            Some(line_end) => insert(last.end + line_end, format!("{newline}{indent}{item},")),
            None => insert(last.end, format!(",{newline}{indent}{item}")),
        }
    }
}

fn is_in_function_with_any_keywords(snapshot: &Snapshot, place: &Location) -> bool {
    let is_it = |expr: &Expr| {
        let function = expr.as_function().filter(|it| it.span.covers(place.span));
        function.is_some_and(|it| it.parameters.iter().any(|it| it.takes == Takes::RestByName))
    };
    code_of(snapshot, place.path()).is_some_and(|code| innermost(&code, is_it).is_some())
}
