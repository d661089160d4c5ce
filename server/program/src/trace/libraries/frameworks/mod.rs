//! The prompt frameworks, and what their models share.

pub(super) mod adk;
pub(super) mod crewai;
pub(super) mod haystack;
pub(super) mod langchain;
pub(super) mod llama_index;

use base::finding::{Finding, Note};
use base::rule::Rule;
use base::source::Span;

pub(in crate::trace) use self::crewai::member_of_a_crew;
use super::Library;
use crate::code::{Language, Place};
use crate::trace::calls::Call;
use crate::trace::events::{Event, Render};
use crate::trace::heap::{Keys, Slot};
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Object, Value};
use crate::versions::Versions;

/// The kind of a render that stands for the making of a template. It counts only if no true render is found.
pub(in crate::trace) const MADE: &str = "made";
const RENDERED: &str = "rendered";
/// The syntax of a text that is sent as it stands.
const VERBATIM: &str = "replace";
/// Marks the map that stands for a message object. No program can spell it.
const FINISHED: &str = "(message)";

/// One template of a prompt object.
#[derive(Clone)]
struct Part<'a> {
    text: Value<'a>,
    syntax: &'static str,
    role: Option<Value<'a>>,
}

/// Makes a message object. It is no template, and so it is not live.
pub(super) fn message<'a>(
    tracer: &mut Tracer<'_, 'a>,
    path: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if !["langchain", "@langchain", "llama_index", "haystack"].iter().any(|it| path.starts_with(it))
    {
        return None;
    }
    // JavaScript gives the fields in one object.
    let fields = match tracer.peek(&call.get(0)) {
        Value::Map(map) => tracer.keys(map),
        _ => call.named.clone(),
    };
    let field = |name: &str| fields.known.get(name).map(|it| it.value.clone());
    let content = field("content").or_else(|| field("text")).unwrap_or_else(|| call.get(0));
    let role = match path.rsplit('.').next()? {
        "SystemMessage" | "from_system" => Value::text("system"),
        "HumanMessage" | "from_user" => Value::text("user"),
        "AIMessage" | "from_assistant" => Value::text("assistant"),
        "ChatMessage" | "from_str" => field("role").unwrap_or(Value::text("user")),
        _ => return None,
    };
    Some(Value::Map(tracer.map_of([
        (FINISHED, Value::Boolean(true)),
        ("role", role),
        ("content", content),
    ])))
}

impl<'a> Tracer<'_, 'a> {
    fn versions_of(&self, distribution: &'static str, user: Place<'a>) -> Versions {
        Versions::of(
            self.sources.snapshot,
            &self.sources.project.root,
            user.code.source.path(),
            distribution,
        )
    }

    /// The role and the content, if the value is a map that has them, and whether that is a message object.
    fn as_message(&mut self, value: &Value<'a>) -> Option<(Value<'a>, Value<'a>, bool)> {
        let Value::Map(map) = value else { return None };
        let (role, content) = (self.slot(*map, "role")?.value, self.slot(*map, "content")?.value);
        Some((role, content, self.slot(*map, FINISHED).is_some()))
    }

    /// The arguments of a constructor by name, whether they are keywords or the fields of one object.
    fn arguments_by_name(&mut self, call: &Call<'a>, positions: &[&str]) -> Keys<'a> {
        let mut keys = call.named.clone();
        match self.force(&call.get(0)) {
            Value::Map(options) if call.at.code.language != Language::Python => {
                keys = self.keys(options)
            }
            _ => positions
                .iter()
                .zip(&call.positional)
                .for_each(|(name, it)| keys.set((*name).into(), Slot::new(it.clone()))),
        }
        keys
    }

    /// Records one render of a part of `prompt`. With no `values` it only records that the part is made.
    fn render_part(
        &mut self,
        prompt: Handle<'a>,
        part: Part<'a>,
        values: Option<&Keys<'a>>,
        at: Place<'a>,
    ) -> Handle<'a> {
        let role = part.role.unwrap_or(Value::Null);
        let fields = self.map_of([
            ("syntax", Value::text(part.syntax)),
            ("role", role),
            ("environment", Value::Handle(prompt)),
        ]);
        let handle = self.sources.keep(Object {
            kind: if values.is_some() { RENDERED } else { MADE },
            fields,
            ..*prompt
        });
        let keywords =
            values.map(|it| if part.syntax == VERBATIM { Keys::default() } else { it.clone() });
        let data = if values.is_some() { Value::Null } else { Value::UNKNOWN };
        self.render(Render { handle, source: part.text, name: None, data, keywords, at });
        handle
    }

    /// The engine of a part, with no options yet.
    fn engine_of_part(&mut self, event: &Event<'a>) -> Engine<'a> {
        let [syntax, role] = ["syntax", "role"].map(|it| self.field(event.handle, it));
        let mut engine =
            Engine::new(&self.exact(&syntax).unwrap_or_default(), event.handle.at.location());
        engine.setup.role = match role {
            Value::Null => None,
            // An enum of the library's is known by its name alone.
            Value::External(name) => name.rsplit('.').next().map(|it| it.to_lowercase().into()),
            role => Some(match self.exact(&role).as_deref() {
                None | Some("human") => "user".into(),
                Some("ai") => "assistant".into(),
                Some(other) => other.into(),
            }),
        };
        engine
    }

    /// Reports each placeholder in a text that the library does not render, if the call at `at` has its value.
    fn report_unfilled(
        &mut self,
        text: &Value<'a>,
        values: &Keys<'a>,
        reason: &str,
        at: Place<'a>,
    ) {
        if self.now.is_muted {
            return;
        }
        for decoded in self.texts(text).iter().filter_map(|it| it.decoded()) {
            let spellings = |name| {
                [format!("{{{{ {name} }}}}"), format!("{{{{{name}}}}}"), format!("{{{name}}}")]
            };
            let find = |name| {
                spellings(name).into_iter().find_map(|it| Some((decoded.text.find(&it)?, it)))
            };
            for (start, placeholder) in values.known.keys().filter_map(find) {
                let location = decoded.map.locate(Span::new(start, start + placeholder.len()));
                let message = format!("`{placeholder}` is sent as it stands; {reason}");
                let mut finding = Finding::new(Rule::UnfilledPlaceholder, location, message);
                finding.related.push(Note::at(at.location(), "its value is passed here"));
                self.faults.push(finding);
            }
        }
    }

    fn object_of<const N: usize>(
        &mut self,
        library: &'static Library,
        kind: &'static str,
        at: Place<'a>,
        fields: [(&str, Value<'a>); N],
    ) -> Value<'a> {
        Value::Handle(self.handle_of(library, kind, at, fields))
    }

    /// A copy of a prompt, whose table `name` has these values too.
    fn with_bound(&mut self, prompt: Handle<'a>, name: &str, more: Keys<'a>) -> Value<'a> {
        let bound = self.field(prompt, name);
        let (mut bound, fields) = (self.keys_of(&bound), self.keys(prompt.fields));
        bound.update(more, true);
        let (copy, bound) =
            (self.new_handle(prompt.library, prompt.kind, prompt.at, fields), self.new_map(bound));
        self.set_field(copy, name, Value::Map(bound));
        Value::Handle(copy)
    }
}
