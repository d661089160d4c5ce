//! Finds the prompts that reach a model with their placeholders, since nothing renders them.
//!
//! A *suspect* is a string with a placeholder that no traced call renders. In a second, smaller trace
//! each suspect is live, so it is followed forwards until it is lost or a model's client gets it.

use std::collections::BTreeMap;

use base::finding::{Finding, Note};
use base::limits::{MAX_ROUNDS_FOR_SUSPECTS, MAX_VALUE_DEPTH};
use base::markdown;
use base::rule::Rule;
use base::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use template::rules::examples::is_example;

use super::calls::Argument;
use super::leads::Leads;
use super::libraries::is_call_of_a_model;
use super::sources::{Search, Sources};
use super::tracer::Tracer;
use super::value::Value;
use crate::code::{Code, Expr, Kind, Language, Place};

/// Tells one string from all others.
pub(super) type Identity = (usize, Span);

/// The placeholders of each suspect.
pub(super) type Suspects<'a> = FxHashMap<Identity, Vec<Hole<'a>>>;

pub(super) struct Hole<'a> {
    at: Place<'a>,
    /// The variable that it names.
    name: &'a str,
}

/// What a round has seen of the placeholders.
#[derive(Default)]
pub(super) struct Sightings {
    at_hand: FxHashSet<Identity>,
    sent: BTreeMap<Identity, Finding>,
    /// The suspects that turn out to be rendered after all.
    cleared: FxHashSet<Identity>,
}

pub(super) fn find_unrendered(
    sources: &mut Sources<'_>,
    language: Language,
    rendered: &FxHashSet<Identity>,
) -> Vec<Finding> {
    let hits = sources.search(language, &Search::Suspects);
    let mut files = Vec::from_iter(hits.into_iter().map(|it| it.path));
    sources.parse(&files);
    let mut suspects = Suspects::default();
    files.retain(|path| {
        let known = suspects.len();
        suspects
            .extend(sources.code(path).into_iter().flat_map(|code| suspects_in(code, rendered)));
        suspects.len() > known
    });
    let mut leads = Leads::default();
    leads.files.extend(files);
    let mut found = BTreeMap::new();
    for _ in 0..MAX_ROUNDS_FOR_SUSPECTS {
        let mut tracer = Tracer::new(sources, leads.clone().into());
        tracer.suspects = Some(&suspects);
        tracer.run_entries();
        let Tracer { sightings: Sightings { at_hand, sent, cleared }, new_leads, .. } = tracer;
        found.extend(sent.into_iter().filter(|(hole, _)| at_hand.contains(hole)));
        found.retain(|hole, _| !cleared.contains(hole));
        if new_leads.is_empty() {
            break;
        }
        leads.follow(new_leads, sources);
    }
    found.into_values().collect()
}

fn suspects_in<'a>(
    code: &'a Code,
    rendered: &FxHashSet<Identity>,
) -> Vec<(Identity, Vec<Hole<'a>>)> {
    let mut suspects = Vec::new();
    code.body.walk(&mut |expr| {
        let Kind::Text(literal) = &expr.kind else { return };
        let string = code.at(literal.content);
        if !rendered.contains(&string.identity()) {
            suspects
                .extend(Some((string.identity(), holes_in(string))).filter(|it| !it.1.is_empty()));
        }
    });
    suspects
}

/// Reads the string as it is written, since the braces of an f-string or a template literal are escaped there.
fn holes_in(Place { code, span }: Place<'_>) -> Vec<Hole<'_>> {
    let written = &code.source.text()[span.range()];
    if !written.contains('{') || !written.contains([' ', '\n']) && written.is_ascii() {
        return Vec::new();
    }
    let open = if code.language == Language::Python { "{" } else { "${" };
    // Line breaks that are written as escapes keep their length, and so every place stays where it is.
    let text = written.replace("\\n", " \n");
    let code_spans = markdown::code_spans(&text);
    let hole = |(start, _): (usize, &str)| {
        let inside = &written[start + open.len()..];
        let (path, after) =
            inside.split_at(inside.find(|it: char| !it.is_alphanumeric() && !"_.".contains(it))?);
        let (name, own) =
            (path.split('.').next()?, Span::new(start, written.len() - after.len() + 1));
        let is_plain = after.starts_with('}') && !text[..start].ends_with(['{', '$']);
        (is_plain && !name.is_empty() && !is_example(&text, &code_spans, own)).then(|| Hole {
            at: code.at(Span::new(span.start + own.start, span.start + own.end)),
            name,
        })
    };
    written.match_indices(open).filter_map(hole).collect()
}

impl<'t, 'a> Tracer<'t, 'a> {
    pub(super) fn make_suspects_hot(&mut self, code: &'a Code) {
        let own = self.suspects.into_iter().flat_map(|it| it.values()).map(|it| it[0].at);
        let offsets =
            Vec::from_iter(own.filter(|it| std::ptr::eq(it.code, code)).map(|it| it.span.start));
        self.make_hot_at(code, &offsets);
    }

    pub(super) fn is_suspect(&self, value: &Value<'a>) -> bool {
        self.suspects.is_some() && !self.holes_of(value, 0).is_empty()
    }

    /// The placeholders that the value still has, also inside its lists and maps.
    fn holes_of(&self, value: &Value<'a>, depth: usize) -> Vec<&'t Hole<'a>> {
        let Some(suspects) = self.suspects else { return Vec::new() };
        let mut holes = Vec::new();
        for alternative in self.peek(value).alternatives() {
            match self.peek(alternative) {
                Value::Text(text) => {
                    for (string, piece) in text.places() {
                        let own = suspects.get(&string.identity()).into_iter().flatten();
                        holes.extend(own.filter(|it| piece.contains(it.at.location().text())));
                    }
                }
                _ if depth == 0 => {}
                Value::List(list) if self.heap[list].is_live => {
                    holes.extend(
                        self.heap[list].items.iter().flat_map(|it| self.holes_of(it, depth - 1)),
                    );
                }
                Value::Map(map) if self.heap[map].is_live => {
                    let slots = self.heap[map].keys.known.values();
                    holes.extend(slots.flat_map(|it| self.holes_of(&it.value, depth - 1)));
                }
                _ => {}
            }
        }
        holes
    }

    /// Notes the placeholders of a text that name variables of the running code.
    ///
    /// A constant knows nothing of that code, so there the variable must have no other use.
    pub(super) fn note_values_at_hand(&mut self, text: &Value<'a>, is_constant: bool) {
        for Hole { at, name } in self.holes_of(text, 0) {
            let (scope, Place { code, span }) = (self.scope_with(name), self.frame().body);
            let is_local = scope.is_some_and(|it| self.heap[it].outer.is_some());
            let uses = code.index.mentions.of(name).iter().filter(|it| span.contains(**it)).count();
            if is_local && (!is_constant || uses == 1) {
                self.sightings.at_hand.insert(at.identity());
            }
        }
    }

    /// Notes the suspects that a call renders, or gives to a model.
    pub(super) fn watch_suspects(
        &mut self,
        written: &'a Expr,
        callee: &Value<'a>,
        arguments: &[Argument<'a>],
    ) {
        let holes = |this: &Self| {
            Vec::from_iter(
                arguments.iter().flat_map(|it| this.holes_of(it.value(), MAX_VALUE_DEPTH)),
            )
        };
        if let Some((owner, "format" | "format_map" | "replace" | "replaceAll" | "split")) =
            self.as_member(callee)
        {
            let rendered = self.holes_of(&owner, 0).into_iter().chain(holes(self));
            return self.sightings.cleared.extend(rendered.map(|it| it.at.identity()));
        }
        let holes = holes(self);
        if holes.is_empty()
            || !is_call_of_a_model(written)
            || matches!(self.force(callee), Value::Function(_))
        {
            return;
        }
        let call = self.code().at(written.span);
        // A client that is given the value by name may fill the placeholder itself.
        let is_given = |name: &str| {
            arguments.iter().any(|it| match it {
                Argument::Keyed(Value::Text(key), ..) => key.spelled() == name,
                Argument::SpreadKeys(map) => {
                    !matches!(self.peek(map), Value::Map(_)) && !is_official(written)
                }
                _ => false,
            })
        };
        let sent = Vec::from_iter(
            holes
                .into_iter()
                .filter(|it| !is_given(it.name))
                .map(|it| (it.at.identity(), never_rendered(it.at, call))),
        );
        self.sightings.sent.extend(sent);
    }
}

fn never_rendered(placeholder: Place<'_>, call: Place<'_>) -> Finding {
    let remedy = match placeholder.code.language {
        Language::Python => "make it an f-string, or call `format` on it",
        _ => "put the string between backticks",
    };
    let at = placeholder.location();
    let message = format!("`{}` reaches the model as it stands; {remedy}", at.text());
    let mut finding = Finding::new(Rule::UnfilledPlaceholder, at, message);
    finding.related.push(Note::at(call.location(), "sent by this call"));
    finding
}

/// Only the clients of the models' makers have such a method, and none of them fills placeholders.
fn is_official(callee: &Expr) -> bool {
    callee.last_name().is_some_and(|it| it == "create")
}
