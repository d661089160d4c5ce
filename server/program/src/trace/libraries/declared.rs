//! A function that the config declares as a renderer. Of its engine only the syntax is known.

use super::Library;
use crate::code::{Name, Place};
use crate::trace::Renderer;
use crate::trace::events::Event;
use crate::trace::events::Render;
use crate::trace::heap::Keys;
use crate::trace::report::Engine;
use crate::trace::tracer::Tracer;
use crate::trace::value::Definition;
use crate::trace::value::{Handle, Value};

const LIBRARY: Library = Library { engine: describe, ..Library::EMPTY };

impl<'a> Tracer<'_, 'a> {
    pub(in crate::trace) fn renderer_of(
        &self,
        Definition { code, function, class }: Definition<'a>,
    ) -> Option<&'a Renderer> {
        self.sources.project.renderers.iter().find(|renderer| {
            let (owner, name) = renderer
                .name
                .rsplit_once('.')
                .map_or((None, &*renderer.name), |(owner, name)| (Some(owner), name));
            function.name == name
                && renderer.file == code.source.path()
                && owner.is_none_or(|it| class.is_none_or(|class| class.class.name == it))
        })
    }

    /// Records a call of a function that the config declares to render. Its parameters are bound.
    pub(in crate::trace) fn render_as_declared(
        &mut self,
        definition: Definition<'a>,
        at: Place<'a>,
    ) -> bool {
        let Some(renderer) = self.renderer_of(definition) else { return false };
        let scope = self.frame().scope;
        let parameter = |this: &Self, name: &str| {
            this.heap[scope].variables.get(name).cloned().unwrap_or(Value::UNKNOWN)
        };
        let pieces = renderer.template.split(['{', '}']).enumerate();
        let pieces =
            Vec::from_iter(pieces.map(|(index, it)| {
                if index % 2 == 0 { Value::text(it) } else { parameter(self, it) }
            }));
        let path = self.concatenate(&pieces);
        let source = self.read_file(&path, at);
        let data = renderer.values.as_ref().map_or(Value::UNKNOWN, |name| parameter(self, name));
        let handle = engine(self, definition.place(), Name::from(&*renderer.syntax));
        self.render(Render {
            handle,
            source,
            name: None,
            data,
            keywords: None,
            at: definition.place(),
        });
        true
    }
}

fn engine<'a>(tracer: &mut Tracer<'_, 'a>, at: Place<'a>, syntax: Name) -> Handle<'a> {
    let engine = tracer.new_handle(&LIBRARY, "engine", at, Keys::default());
    tracer.set_field(engine, "syntax", Value::text(&syntax));
    engine
}

fn describe<'a>(tracer: &mut Tracer<'_, 'a>, event: &Event<'a>) -> Engine<'a> {
    let syntax = tracer.field(event.handle, "syntax");
    let mut engine =
        Engine::new(&tracer.exact(&syntax).unwrap_or_default(), event.handle.at.location());
    (engine.setup.has_unknown_helpers, engine.setup.has_unknown_partials) = (true, true);
    engine
}
