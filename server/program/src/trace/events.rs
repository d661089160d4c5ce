//! Records that a template is rendered, and how sure that is.

use std::path::PathBuf;
use std::rc::Rc;

use base::limits::MAX_BLIND_HOPS;

use super::Renderer;
use super::files::Located;
use super::heap::Keys;
use super::leads::Lead;
use super::libraries::declared;
use super::text::Text;
use super::tracer::Tracer;
use super::value::{Definition, Handle, Origin, Value};
use crate::code::{Name, Place};

#[derive(Clone)]
pub(super) struct Event<'a> {
    /// The function that was being evaluated. A module's body is none.
    pub(super) entry: Origin<'a>,
    /// The calls that lead to the library's own, the outermost first. Each has the function around it.
    pub(super) chain: Vec<(Place<'a>, Place<'a>)>,
    /// The library's object that knows the engine and its options.
    pub(super) handle: Handle<'a>,
    pub(super) target: Target<'a>,
    /// The name by which the library knows the template.
    pub(super) name: Option<Text<'a>>,
    pub(super) values: Values<'a>,
    /// Otherwise the call renders some template, and this is one of those that it may be.
    pub(super) is_certain: bool,
    /// The same call renders other templates too.
    pub(super) is_shared: bool,
    /// The functions whose callers would tell more.
    pub(super) origins: Vec<Definition<'a>>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Target<'a> {
    File(PathBuf),
    /// It may be any of these files.
    Several(Rc<[PathBuf]>),
    Literal(Text<'a>),
    /// No file has the name that is written at this place.
    Missing(PathBuf, Place<'a>),
    Lost,
}

#[derive(Clone)]
pub(super) enum Values<'a> {
    Named(Keys<'a>),
    /// One object, such as a struct, whose type tells its names.
    Whole(Value<'a>),
}

/// What a library's model knows of a call that renders.
pub(super) struct Render<'a> {
    pub(super) handle: Handle<'a>,
    /// The template's text, or the content of its file.
    pub(super) source: Value<'a>,
    pub(super) name: Option<Text<'a>>,
    /// The object that holds the values.
    pub(super) data: Value<'a>,
    /// If the library takes values as keywords too, those. It then makes a map of the object.
    pub(super) keywords: Option<Keys<'a>>,
    pub(super) at: Place<'a>,
}

impl<'a> Tracer<'_, 'a> {
    fn values_of(&mut self, value: &Value<'a>, keywords: Option<Keys<'a>>) -> Values<'a> {
        if let Some(keywords) = keywords {
            let mut keys = self.keys_of(value);
            keys.update(keywords, true);
            return Values::Named(keys);
        }
        let forced = self.force(value);
        let is_object = |it: &Value<'a>| !matches!(it, Value::Map(_) | Value::Null);
        match forced.alternatives().iter().all(is_object) {
            true => Values::Whole(value.clone()),
            false => Values::Named(self.keys_of(value)),
        }
    }

    /// Records the call, and gives the text that it makes.
    pub(super) fn render(
        &mut self,
        Render { handle, source, name, data, keywords, at }: Render<'a>,
    ) -> Value<'a> {
        let rendered = Value::Text(Text::gap(None));
        if self.now.is_muted {
            return rendered;
        }
        let mut chain = Vec::from_iter(self.now.callers().filter_map(|it| it.site));
        chain.reverse();
        chain.push((at, self.frame().body));
        let source = self.force(&source);
        let sources =
            Vec::from_iter(source.alternatives().iter().filter(|it| !matches!(it, Value::Null)));
        let mut targets = Vec::from_iter(sources.iter().flat_map(|it| self.targets_of(it)));
        let is_found = |target: &Target<'a>| {
            matches!(target, Target::File(_) | Target::Several(_) | Target::Literal(_))
        };
        let found = targets.iter().filter(|(it, _)| is_found(it)).count();
        // One of several candidates may well be missing.
        if targets.iter().any(|(it, _)| !matches!(it, Target::Missing(..))) {
            targets.retain(|(it, _)| !matches!(it, Target::Missing(..)));
        }
        if targets.is_empty() {
            targets.push((Target::Lost, false));
        }

        let mut origins = Vec::from_iter(sources.iter().filter_map(|it| it.origin()));
        // A text of which nothing is known is most often a user's, and its callers are legion.
        let is_promising = found > 0 || sources.iter().any(|it| matches!(it, Value::Content(_)));
        self.entries.is_fruitful |= found > 0;
        let is_followed = is_promising || chain.len() <= MAX_BLIND_HOPS;
        let values =
            if found > 0 { self.values_of(&data, keywords) } else { Values::Whole(Value::UNKNOWN) };
        if found > 0 {
            origins.extend(match &values {
                Values::Named(keys) => Vec::from_iter(keys.gaps.iter().copied().flatten()),
                Values::Whole(value) => Vec::from_iter(self.force(value).origin()),
            });
        }
        // A caller that chooses between templates may choose its values to match, unless it spells the names itself.
        let body = chain[0].1;
        let has_callers_values = matches!(&values, Values::Named(keys) if chain.len() > 1 && keys.known.values().any(|it| it.at.is_some_and(|at| body.covers(at))));
        let is_own_choice = match found {
            1 => !has_callers_values || targets.iter().all(|(it, _)| *it != Target::Lost),
            _ => sources.len() == 1 || sources.iter().all(|it| is_written_in(it, body)),
        };
        // A subclass or a constructor's argument may change what a method renders.
        if let Some(class) = self
            .entries
            .current
            .and_then(|it| it.class)
            .filter(|_| (is_promising || chain.len() == 1) && self.entries.reads_own_class)
        {
            self.add_lead(Lead::class(class.code, class.class));
        }
        let lead = if is_promising { Lead::function } else { Lead::nearby };
        origins
            .iter()
            .copied()
            .filter(|_| is_followed)
            .filter_map(lead)
            .for_each(|it| self.add_lead(it));
        if self.steps == 0 {
            return rendered;
        }
        for (target, is_certain) in targets {
            self.events.push(Event {
                entry: self.entries.current,
                chain: chain.clone(),
                handle,
                target,
                name: name.clone(),
                values: values.clone(),
                is_certain: is_certain && is_own_choice,
                is_shared: found > 1 || !is_certain,
                origins: origins.clone(),
            });
        }
        rendered
    }

    /// Each template that `source` may be, and whether it is surely that one.
    fn targets_of(&mut self, source: &Value<'a>) -> Vec<(Target<'a>, bool)> {
        let content = match source {
            Value::Content(content) => content,
            Value::Text(text) if text.exact().is_some() => {
                let has_tags = text.spelled().contains('{');
                return Vec::from_iter(has_tags.then(|| (Target::Literal(text.clone()), true)));
            }
            _ => return vec![(Target::Lost, false)],
        };
        match self.locate(&content.path, content.at.code) {
            Located::File(file) => vec![(Target::File(file), true)],
            Located::Several(files) => vec![(Target::Several(files), false)],
            Located::Missing(file)
                if !content.is_optional
                    && !self.now.is_forgiving
                    && !self.optional_files.contains(&content.path.spelled()) =>
            {
                // The name's own string is the one that has the most of the file's name in it.
                let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let share = |text: &str| {
                    text.rsplit('/').next().filter(|it| name.contains(it)).map_or(0, |it| {
                        it.trim_start_matches('.').len() * usize::from(!it.starts_with('.'))
                    })
                };
                let at = content
                    .path
                    .places()
                    .max_by_key(|(_, text)| share(text))
                    .map_or(content.at, |(place, _)| place);
                vec![(Target::Missing(file, at), true)]
            }
            Located::Missing(_) => Vec::new(),
            Located::Lost => vec![(Target::Lost, false)],
        }
    }

    /// Runs `run` for each thing that `value` can be. The program does just one of them, so only what
    /// all of them render is sure.
    pub(super) fn for_alternatives(
        &mut self,
        value: &Value<'a>,
        mut run: impl FnMut(&mut Self, &Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Value::Any(alternatives) = value else { return run(self, value) };
        let mut starts = vec![self.events.len()];
        let results = Vec::from_iter(alternatives.iter().map(|alternative| {
            let result = self.perhaps(|this| run(this, alternative));
            starts.push(self.events.len());
            result
        }));
        self.doubt_differences(&starts, value.origin(), value.origin().is_some());
        Value::any_of(results)
    }

    /// Runs a method for each receiver. Each class surely runs it, but not each instance of one class.
    pub(super) fn for_receivers(
        &mut self,
        method: Definition<'a>,
        receivers: &[Option<Value<'a>>],
        mut run: impl FnMut(&mut Self, &Option<Value<'a>>) -> Value<'a>,
    ) -> Value<'a> {
        let is_same_class = |a: &Option<Value<'a>>, b: &Option<Value<'a>>| matches!((a, b), (Some(Value::Instance(a)), Some(Value::Instance(b))) if a.class == b.class);
        let mut results = Vec::new();
        for group in receivers.chunk_by(is_same_class) {
            let mut starts = vec![self.events.len()];
            for receiver in group {
                results.push(self.perhaps(|this| run(this, receiver)));
                starts.push(self.events.len());
            }
            self.doubt_differences(&starts, Some(method), false);
        }
        Value::any_of(results)
    }

    /// Marks as unsure each event that not all the runs have which have any. `starts` cuts the events into runs.
    fn doubt_differences(&mut self, starts: &[usize], origin: Origin<'a>, doubts_all: bool) {
        let entry = self.entries.current;
        let own = |run: &[usize]| {
            Vec::from_iter((run[0]..run[1]).filter(|it| self.events[*it].entry == entry))
        };
        let runs = Vec::from_iter(starts.windows(2).map(own).filter(|it| !it.is_empty()));
        let is_alike = |a: usize, b: usize| {
            self.events[a].chain == self.events[b].chain
                && self.events[a].target == self.events[b].target
        };
        let is_common = |event: &usize| {
            !doubts_all && runs.iter().all(|run| run.iter().any(|other| is_alike(*event, *other)))
        };
        for index in Vec::from_iter(runs.iter().flatten().copied().filter(|it| !is_common(it))) {
            let event = &mut self.events[index];
            event.is_shared = true;
            // A function that loads each of the templates itself really chooses between them.
            if origin.is_none()
                && event.chain.len() == 1
                && event.chain[0].1.covers(event.handle.at)
            {
                continue;
            }
            event.is_certain = false;
            event.origins.extend(origin);
            if event.target != Target::Lost {
                self.follow(origin);
            }
        }
    }

    pub(super) fn renderer_of(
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
    pub(super) fn render_as_declared(&mut self, definition: Definition<'a>, at: Place<'a>) -> bool {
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
        let handle = declared::engine(self, definition.place(), Name::from(&*renderer.syntax));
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

fn is_written_in<'a>(source: &Value<'a>, body: Place<'a>) -> bool {
    let text = match source {
        Value::Content(content) => &content.path,
        Value::Text(text) => text,
        _ => return false,
    };
    text.places()
        .any(|(place, text)| body.covers(place) && !text.starts_with('.') && !text.ends_with('/'))
}
