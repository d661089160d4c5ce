//! CrewAI, whose crews fill the texts of their agents and tasks.

use std::rc::Rc;

use super::Part;
use crate::code::{Function, Language, Member, Place};
use crate::trace::calls::Call;
use crate::trace::heap::Keys;
use crate::trace::libraries::{Library, paths};
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Content, Handle, Instance, Value};

pub(in crate::trace::libraries) static LIBRARY: Library = Library {
    languages: &[Language::Python],
    markers: &["crewai"],
    modules: &[
        "crewai.Agent",
        "crewai.Crew",
        "crewai.Task",
        "crewai.agent.Agent",
        "crewai.crew.Crew",
        "crewai.task.Task",
    ],
    exports: &["Agent", "Crew", "Task"],
    function,
    method,
    takes_prompts: true,
    engine: |tracer, event| tracer.engine_of_part(event),
    ..Library::EMPTY
};

fn function<'a>(tracer: &mut Tracer<'_, 'a>, path: &str, call: &Call<'a>) -> Value<'a> {
    let Some(kind) = ["Agent", "Crew", "Task"].into_iter().find(|it| path.ends_with(it)) else {
        return Value::UNKNOWN;
    };
    Value::Handle(tracer.new_handle(&LIBRARY, kind, call.at, call.named.clone()))
}

fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    crew: Handle<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let given = call
        .find(if name.starts_with("kickoff") { 0 } else { usize::MAX }, "inputs")
        .unwrap_or(Value::Null);
    let inputs = match name {
        _ if crew.kind != "Crew" => return Value::UNKNOWN,
        "akickoff" | "kickoff" | "kickoff_async" | "test" | "train" => given,
        "kickoff_for_each" | "kickoff_for_each_async" => Value::any_of(tracer.turns(&given).0),
        _ => return Value::UNKNOWN,
    };
    let mut values = tracer.keys_of(&inputs);
    if ["before_kickoff", "before_kickoff_callbacks"].iter().any(|it| crew.at.code.mentions(it)) {
        values.add_gap(None);
    }
    // The inputs serve the whole crew, so one that no text reads is no mistake of any.
    tracer.note_all_read(&values);
    // With no inputs, nothing is filled and nothing fails.
    let values = Some(&values).filter(|it| !it.known.is_empty() || !it.gaps.is_empty());
    for list in ["agents", "tasks"] {
        let members = tracer.field(crew, list);
        for member in tracer.turns(&members).0 {
            if let Value::Handle(member) = tracer.force(&member) {
                render(tracer, member, values, call.at);
            }
        }
    }
    Value::UNKNOWN
}

fn render<'a>(
    tracer: &mut Tracer<'_, 'a>,
    member: Handle<'a>,
    values: Option<&Keys<'a>>,
    at: Place<'a>,
) {
    let names: &[&str] = if member.kind == "Agent" {
        &["role", "goal", "backstory"]
    } else {
        &["description", "expected_output"]
    };
    let is_old = tracer.versions_of("crewai", member.at).are_before([0, 109, 0]);
    let config = tracer.field(member, "config");
    for name in names {
        let text = match tracer.field(member, name) {
            Value::Null => tracer.index(&config, &Value::text(name)),
            own => own,
        };
        let syntax = if is_old && *name != "expected_output" { "python-format" } else { "crewai" };
        if !text.alternatives().is_empty() {
            tracer.render_part(member, Part { text, syntax, role: None }, values, at);
        }
    }
}

/// What `@CrewBase` makes of a member: it loads the configs, and gathers the agents and the tasks.
pub(in crate::trace) fn member_of_a_crew<'a>(
    tracer: &mut Tracer<'_, 'a>,
    instance: Instance<'a>,
    name: &str,
) -> Option<Value<'a>> {
    let (list, class) = (name.strip_suffix("_config").unwrap_or(name), instance.class);
    if !matches!(list, "agents" | "tasks") || !class.code.mentions("CrewBase") {
        return None;
    }
    let at = class.code.at(class.class.span);
    if list != name {
        let own = tracer.class_member(class, name);
        let path = tracer.exact(&own).unwrap_or_else(|| format!("config/{list}.yaml"));
        let path = paths::parent(&Text::of_path(class.code.source.path())).slash(&Text::new(&path));
        return Some(Value::Content(Rc::new(Content {
            keys: Some(Vec::new()),
            ..Content::new(path, at)
        })));
    }
    let is_listed = |it: &&Function| {
        it.decorators
            .iter()
            .any(|it| it.last_name().is_some_and(|it| Some(&**it) == list.strip_suffix('s')))
    };
    let made =
        class.class.members.iter().filter_map(Member::function).filter(is_listed).map(|function| {
            let method = tracer.instance_member(instance, &function.name);
            tracer.call(&method, &Call::new(at, Vec::new()))
        });
    let made = Vec::from_iter(made);
    (!made.is_empty()).then(|| tracer.new_list(made, false))
}
