//! Makes prompts, and renders them part by part.

use base::finding::Finding;
use base::rule::Rule;
use ecow::EcoString;

use super::{LIBRARY, snake_case};
use crate::code::{Language, Place};
use crate::trace::calls::Call;
use crate::trace::heap::{Keys, Slot};
use crate::trace::libraries::frameworks::{Part, VERBATIM};
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

const STRING: &str = "string";
const CHAT: &str = "chat";
const FEW_SHOT: &str = "few shot";
/// The place of a list of messages in a chat.
const HISTORY: &str = "history";
const PARTIALS: &str = "partial_variables";

/// How a call renders a prompt.
pub(super) struct Use<'a> {
    /// With none, the prompt is only being made.
    pub(super) values: Option<Keys<'a>>,
    /// `invoke` wants every variable, and `format` only those that it comes to.
    pub(super) is_invoked: bool,
    pub(super) at: Place<'a>,
}

pub(super) fn is_prompt(handle: Handle<'_>) -> bool {
    [STRING, CHAT, FEW_SHOT].contains(&handle.kind)
}

pub(super) fn make<'a>(
    tracer: &mut Tracer<'_, 'a>,
    class: &str,
    factory: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let (kind, first) = match (class, factory) {
        ("ChatPromptTemplate", "" | "from_messages") => (CHAT, "messages"),
        ("MessagesPlaceholder", "") => (HISTORY, "variable_name"),
        ("FewShotPromptTemplate" | "FewShotChatMessagePromptTemplate", "") => (FEW_SHOT, ""),
        (_, "from_file") => (STRING, "template_file"),
        (_, "") if class.ends_with("MessagePromptTemplate") => (CHAT, "prompt"),
        ("load_prompt", "") => return load(tracer, call),
        (_, "" | "from_template")
            if class.ends_with("PromptTemplate") && !class.starts_with("Few") =>
        {
            (STRING, "template")
        }
        _ => return None,
    };
    let takes_format = call.at.code.language == Language::Python
        && matches!(factory, "from_messages" | "from_template");
    let mut given = tracer
        .arguments_by_name(call, &[first, "template_format"][..1 + usize::from(takes_format)]);
    if call.at.code.language == Language::TypeScript && !factory.is_empty() {
        given.update(tracer.keys_of(&call.get(1)), true);
    }
    let known =
        given.known.into_iter().map(|(name, slot)| (snake_case(&name).into(), slot)).collect();
    let prompt = tracer.new_handle(&LIBRARY, kind, call.at, Keys { known, ..Keys::default() });
    // Options that we cannot see may bind any variable.
    if !given.gaps.is_empty() {
        tracer.set_field(prompt, PARTIALS, Value::UNKNOWN);
    }
    let role = match class.trim_end_matches("MessagePromptTemplate") {
        "System" => Some("system"),
        "AI" => Some("assistant"),
        "Human" | "ChatPromptTemplate" => Some("user"),
        _ => None,
    };
    role.into_iter().for_each(|it| tracer.set_field(prompt, "role", Value::text(it)));
    match first {
        "template_file" => {
            let path = tracer.field(prompt, first);
            let file = tracer.read_file(&path, call.at);
            tracer.set_field(prompt, "template", file);
        }
        "prompt" => {
            let inner = tracer.field(prompt, first);
            let messages = tracer.new_list(vec![inner], false);
            tracer.set_field(prompt, "messages", messages);
        }
        _ => {}
    }
    render(tracer, prompt, &Use { values: None, is_invoked: false, at: call.at });
    Some(Value::Handle(prompt))
}

fn load<'a>(tracer: &mut Tracer<'_, 'a>, call: &Call<'a>) -> Option<Value<'a>> {
    let data = tracer.parse_data("load", call)?;
    let [template, partials] =
        ["template", PARTIALS].map(|it| tracer.index(&data, &Value::text(it)));
    let has_own_text =
        tracer.data_in(&template).is_some_and(|it| !tracer.targets_in(&it).is_empty());
    let template = if has_own_text { template } else { Value::Unknown(data.origin()) };
    let any_partial = tracer.index(&partials, &Value::UNKNOWN);
    let has_partials =
        tracer.data_in(&any_partial).is_some_and(|it| !tracer.targets_in(&it).is_empty());
    let partials = if has_partials { Value::UNKNOWN } else { Value::Null };
    Some(tracer.object_of(
        &LIBRARY,
        STRING,
        call.at,
        [("template", template), (PARTIALS, partials)],
    ))
}

/// `prompt + more`, which has the parts of both.
pub(super) fn sum<'a>(
    tracer: &mut Tracer<'_, 'a>,
    both: Vec<Value<'a>>,
    at: Place<'a>,
) -> Value<'a> {
    let mut bound = Keys::default();
    for operand in &both {
        if let Value::Handle(prompt) = tracer.force(operand) {
            let own = tracer.field(prompt, PARTIALS);
            bound.update(tracer.keys_of(&own), true);
        }
    }
    let (messages, bound) = (tracer.new_list(both, false), Value::Map(tracer.new_map(bound)));
    tracer.object_of(&LIBRARY, CHAT, at, [("messages", messages), (PARTIALS, bound)])
}

pub(super) fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    prompt: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let given = |tracer: &mut Tracer<'_, 'a>| match call.at.code.language {
        Language::Python => call.named.clone(),
        _ => tracer.keys_of(&call.get(0)),
    };
    match name.strip_prefix("aformat").map_or(name, |_| "format") {
        _ if !is_prompt(prompt) => None,
        "partial" => {
            let more = given(tracer);
            Some(tracer.with_bound(prompt, PARTIALS, more))
        }
        "format" | "format_messages" | "format_prompt" | "format_prompt_value" => {
            let values = Some(given(tracer));
            render(tracer, prompt, &Use { values, is_invoked: false, at: call.at });
            Some(Value::UNKNOWN)
        }
        "append" | "extend" => {
            let Value::List(messages) = tracer.field(prompt, "messages") else { return None };
            tracer.append(messages, call.get(0));
            Some(Value::Null)
        }
        _ => None,
    }
}

/// The names that a constructor is told, if they are all known.
pub(super) fn declared_names<'a>(
    tracer: &mut Tracer<'_, 'a>,
    prompt: Handle<'a>,
) -> Option<Vec<EcoString>> {
    let [listed, bound] = ["input_variables", PARTIALS].map(|it| tracer.field(prompt, it));
    let (Value::List(list), bound) = (listed, tracer.keys_of(&bound)) else { return None };
    let (items, _) = tracer.items(list);
    let listed: Option<Vec<_>> =
        items.iter().map(|it| tracer.exact(it).map(EcoString::from)).collect();
    Some(
        [
            listed.filter(|_| bound.gaps.is_empty() && prompt.kind == STRING)?,
            bound.known.into_keys().collect(),
        ]
        .concat(),
    )
}

pub(super) fn render<'a>(tracer: &mut Tracer<'_, 'a>, prompt: Handle<'a>, how: &Use<'a>) {
    if !tracer.now.is_muted {
        Renderer { tracer, prompt, how }.render(None);
    }
}

/// Whether the file is seen to escape some text for a template.
fn doubles_braces(at: Place<'_>) -> bool {
    ["\"{{\"", "'{{'", "escape"].iter().any(|it| at.code.source.text().contains(it))
}

struct Renderer<'r, 't, 'a> {
    tracer: &'r mut Tracer<'t, 'a>,
    prompt: Handle<'a>,
    how: &'r Use<'a>,
}

impl<'a> Renderer<'_, '_, 'a> {
    fn field(&mut self, name: &str) -> Value<'a> {
        self.tracer.field(self.prompt, name)
    }

    /// `role` is that of the message around it.
    fn render(mut self, role: Option<Value<'a>>) {
        let bound = self.field(PARTIALS);
        let values = self.how.values.clone().map(|given| {
            let mut values = self.tracer.keys_of(&bound);
            values.update(given, true);
            values
        });
        let how = &Use { values, ..*self.how };
        let mut this = Renderer { how, ..self };
        let role = Some(this.field("role")).filter(|it| !matches!(it, Value::Null)).or(role);
        match this.prompt.kind {
            STRING => {
                let text = this.field("template");
                this.content(&text, role);
            }
            HISTORY if !this.tracer.is_on(this.prompt, "optional") && how.values.is_some() => {
                let name = this.field("variable_name");
                let text = this.tracer.concatenate(&[Value::text("{"), name, Value::text("}")]);
                this.part(Part {
                    text,
                    syntax: this.usual_syntax(),
                    role: Some(Value::text("history")),
                });
            }
            CHAT => {
                let messages = this.field("messages");
                this.messages(&messages, &role);
            }
            FEW_SHOT => this.few_shot(),
            _ => {}
        }
    }

    fn usual_syntax(&self) -> &'static str {
        if self.prompt.at.code.language == Language::Python { "langchain" } else { "langchain-js" }
    }

    fn template(&mut self, text: Value<'a>, role: Option<Value<'a>>) {
        let format = self.field("template_format");
        let syntax = match self.tracer.exact(&format).as_deref() {
            Some("jinja2") => "jinja",
            Some("mustache") => "mustache",
            None if !matches!(format, Value::Null) => return,
            _ => self.usual_syntax(),
        };
        self.part(Part { text, syntax, role });
    }

    fn part(&mut self, part: Part<'a>) {
        let handle =
            self.tracer.render_part(self.prompt, part, self.how.values.as_ref(), self.how.at);
        self.tracer.set_field(handle, "is invoked", Value::Boolean(self.how.is_invoked));
    }

    fn messages(&mut self, messages: &Value<'a>, role: &Option<Value<'a>>) {
        for message in self.tracer.turns(messages).0 {
            for message in self.tracer.force(&message).alternatives() {
                let (prompt, how) = (self.prompt, self.how);
                self.tracer
                    .deeper(|tracer| Renderer { tracer, prompt, how }.message(message, role));
            }
        }
    }

    fn message(&mut self, message: &Value<'a>, role: &Option<Value<'a>>) {
        match message {
            // It was recorded when it was made.
            Value::Handle(_) if self.how.values.is_none() => {}
            &Value::Handle(prompt) => {
                Renderer { tracer: self.tracer, prompt, how: self.how }.render(role.clone())
            }
            Value::List(list) => match &self.tracer.items(*list) {
                (pair, false)
                    if pair.len() == 2
                        && matches!(
                            self.tracer.force(&pair[0]),
                            Value::Text(_)
                                | Value::Unknown(_)
                                | Value::Declared(..)
                                | Value::Content(_)
                        ) =>
                {
                    self.pair(&pair[0], &pair[1]);
                }
                _ => self.messages(message, role),
            },
            Value::Map(_) => match self.tracer.as_message(message) {
                Some((role, text, true)) => self.finished(role, text),
                Some((role, text, false)) => self.pair(&role, &text),
                None => {}
            },
            Value::Text(_) | Value::Content(_) | Value::Filled(_) => {
                self.template(message.clone(), role.clone())
            }
            _ => {}
        }
    }

    fn pair(&mut self, role: &Value<'a>, text: &Value<'a>) {
        let (name, content) = (self.tracer.exact(role), self.tracer.force(text));
        let is_of_a_turn = name.as_deref().is_none_or(|it| it == "ai" || it == "assistant");
        if is_of_a_turn
            && content.is_unknown()
            && self.how.values.is_none()
            && self.tracer.was_made_in_a_loop(text)
            && !doubles_braces(self.prompt.at)
        {
            let message = "the earlier turns of a chat are read as templates here, so one with a brace fails; \
                make message objects of them, or pass them to a `MessagesPlaceholder`";
            return self.tracer.faults.push(Finding::new(
                Rule::ValueAsTemplate,
                self.prompt.at.location(),
                message,
            ));
        }
        if name.as_deref() != Some("placeholder") {
            self.content(text, Some(role.clone()));
        }
    }

    /// A message is a text, or a list of texts and images.
    fn content(&mut self, content: &Value<'a>, role: Option<Value<'a>>) {
        if !matches!(self.tracer.force(content), Value::List(_)) {
            return self.template(content.clone(), role);
        }
        for mut block in self.tracer.turns(content).0 {
            for key in ["text", "image_url", "url"] {
                if let Value::Map(map) = self.tracer.force(&block) {
                    block = self.tracer.slot(map, key).map_or(block, |it| it.value);
                }
            }
            self.template(block, role.clone());
        }
    }

    fn finished(&mut self, role: Value<'a>, text: Value<'a>) {
        let Some(values) = &self.how.values else { return };
        let reason = "a message object is no template, so write a pair of its role and its text";
        self.tracer.report_unfilled(&text, values, reason, self.how.at);
        if matches!(self.tracer.force(&text), Value::Text(_)) {
            self.part(Part { text, syntax: VERBATIM, role: Some(role) });
        }
    }

    /// It formats each example, and then the whole text again.
    fn few_shot(&mut self) {
        let (examples, example_prompt) = (self.field("examples"), self.field("example_prompt"));
        let mut texts = vec![self.field("prefix"), self.field("suffix")];
        // A chat's examples are formatted once, and have no one text.
        let own_text = match example_prompt {
            Value::Handle(prompt) => self.tracer.field(prompt, "template"),
            _ => Value::Null,
        };
        let own_text = self
            .tracer
            .exact(&own_text)
            .filter(|_| !matches!(texts[1], Value::Null))
            .unwrap_or_default();
        for example in self.tracer.turns(&examples).0.iter().filter(|_| self.how.values.is_some()) {
            let values = self.tracer.keys_of(example);
            let has_braces = |this: &mut Self, it: &Slot<'a>| {
                this.tracer.exact(&it.value).is_some_and(|it| it.contains(['{', '}']))
            };
            texts.extend(
                values
                    .known
                    .iter()
                    .filter(|(name, it)| {
                        own_text.contains(&format!("{{{name}}}")) && has_braces(self, it)
                    })
                    .map(|(_, it)| it.value.clone()),
            );
            // An example may have keys for a selector.
            self.tracer.note_all_read(&values);
            if let Value::Handle(prompt) = example_prompt {
                render(
                    self.tracer,
                    prompt,
                    &Use { values: Some(values), is_invoked: false, at: self.prompt.at },
                );
            }
        }
        texts
            .into_iter()
            .filter(|it| !matches!(it, Value::Null))
            .for_each(|text| self.template(text, None));
    }
}
