//! Records that a template is rendered.

use std::path::PathBuf;
use std::rc::Rc;

use base::limits::MAX_BLIND_HOPS;
use base::source::{Location, TemplateId};

use super::certainty::follows_second_test;
use super::files::Located;
use super::heap::Keys;
use super::leads::Lead;
use super::libraries::AppliedSteps;
use super::text::{GAP, Text};
use super::tracer::{Site, Tracer};
use super::value::{Definition, Handle, Origin, Value};
use crate::code::Place;

/// A function with one of these names may write a template, or ask which ones there are.
const PROVIDERS: &[&str] =
    &["WriteFile", "list_templates", "write", "writeFile", "writeFileSync", "write_text"];

#[derive(Clone)]
pub(super) struct Event<'a> {
    /// The function that was being evaluated. A module's body is none.
    pub(super) entry: Origin<'a>,
    /// The calls that lead to the library's own, the outermost first.
    pub(super) chain: Vec<Site<'a>>,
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
    /// A condition that was not decided stands between the innermost loop and the call.
    pub(super) is_in_branch: bool,
    /// The functions whose callers would tell more.
    pub(super) origins: Vec<&'a Definition<'a>>,
    /// Whether the program trims white space from the template's start, and from its end.
    pub(super) trims: [bool; 2],
    /// The steps of a home-made engine.
    pub(super) stage: Option<AppliedSteps<'a>>,
    /// The call whose result the program throws away.
    pub(super) discarded: Option<Place<'a>>,
}

impl<'a> Event<'a> {
    pub(super) fn site(&self) -> Site<'a> {
        self.chain[0]
    }

    pub(super) fn locations(&self) -> Vec<Location> {
        self.chain.iter().map(|it| it.call.location()).collect()
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Target<'a> {
    File(PathBuf),
    /// A value in a data file.
    Datum(TemplateId),
    /// It may be any of these.
    Several(Rc<[TemplateId]>),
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
        if self.now.is_muted || self.suspects.is_some() {
            return rendered;
        }
        let mut chain = Vec::from_iter(self.now.callers().filter_map(|it| it.site));
        chain.reverse();
        chain.push(Site { call: at, body: self.frame().body });
        let source = self.each(&source, |this, it| match it {
            Value::Filled(_) => Value::any_of(this.texts(it).into_iter().map(Value::Text)),
            _ => it.clone(),
        });
        let sources =
            Vec::from_iter(source.alternatives().iter().filter(|it| !matches!(it, Value::Null)));
        let mut targets = Vec::from_iter(sources.iter().flat_map(|it| match it {
            Value::Text(text) if handle.library.takes_prompts && !text.has_gaps() => {
                vec![(Target::Literal(text.clone()), true)]
            }
            _ => self.targets_of(it),
        }));
        let found = targets
            .iter()
            .filter(|(it, _)| !matches!(it, Target::Missing(..) | Target::Lost))
            .count();
        // One of several candidates may well be missing, and so may a file that is yet to be written.
        let may_provide =
            chain.iter().any(|site| PROVIDERS.iter().any(|it| site.body.mentions(it)));
        if may_provide || targets.iter().any(|(it, _)| !matches!(it, Target::Missing(..))) {
            targets.retain(|(it, _)| !matches!(it, Target::Missing(..)));
        }
        if targets.is_empty() {
            targets.push((Target::Lost, false));
        }

        // What a gap in a template holds is a value, so it is not worth a search for callers.
        let is_vague = |it: &&&Value<'a>| !matches!(it, Value::Text(text) if is_checkable(text));
        let mut origins =
            Vec::from_iter(sources.iter().filter(is_vague).filter_map(|it| it.origin()));
        // A text of which nothing is known is most often a user's, and its callers are legion.
        let is_promising = found > 0 || sources.iter().any(|it| matches!(it, Value::Content(_)));
        self.entries.is_fruitful |= found > 0;
        let is_followed = is_promising || chain.len() <= MAX_BLIND_HOPS;
        let values = match keywords {
            _ if found > 0 => self.values_of(&data, keywords),
            // They may fill what an earlier stage has left.
            Some(keywords) => Values::Named(keywords),
            None => Values::Whole(Value::UNKNOWN),
        };
        if found > 0 {
            origins.extend(match &values {
                Values::Named(keys) => Vec::from_iter(keys.gaps.iter().copied().flatten()),
                Values::Whole(value) => Vec::from_iter(self.force(value).origin()),
            });
        }
        // A caller that chooses between templates may choose its values to match, unless it spells the names itself.
        let Site { call, body } = chain[0];
        let has_callers_values = match &values {
            Values::Named(keys) if chain.len() > 1 => {
                keys.known.values().filter_map(|it| it.at).any(|at| body.covers(at))
            }
            _ => false,
        };
        let is_own_choice = match found {
            1 => !has_callers_values || targets.iter().all(|(it, _)| *it != Target::Lost),
            _ => {
                let is_chosen_here = |it: &&Value<'a>| {
                    is_written_in(it, body) || !self.now.is_in_branch && is_named_in(it, body)
                };
                sources.len() == 1
                    || sources.iter().all(is_chosen_here) && !follows_second_test(call, body)
            }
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
        let lead =
            |it| if is_promising { Lead::function(it) } else { Lead::nearby(it, chain.len() > 1) };
        origins
            .iter()
            .copied()
            .filter(|_| is_followed)
            .filter_map(lead)
            .for_each(|it| self.add_lead(it));
        if self.steps == 0 {
            return rendered;
        }
        let trims = |side: usize| {
            sources.iter().any(|it| matches!(it, Value::Content(content) if content.trims[side]))
        };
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
                is_in_branch: self.now.is_in_branch,
                origins: origins.clone(),
                trims: [trims(0), trims(1)],
                stage: None,
                discarded: None,
            });
        }
        rendered
    }

    /// Each template that `source` may be, and whether it is surely that one.
    fn targets_of(&mut self, source: &Value<'a>) -> Vec<(Target<'a>, bool)> {
        let content = match source {
            Value::Content(content) if content.keys.is_some() => return self.targets_in(content),
            Value::Content(content) => content,
            Value::Text(text) if is_checkable(text) => {
                return vec![(Target::Literal(text.clone()), true)];
            }
            Value::Text(text) if !text.has_gaps() => return Vec::new(),
            _ => return vec![(Target::Lost, false)],
        };
        match self.locate(&content.path, content.at.code) {
            Located::File(file) => vec![(Target::File(file), true)],
            Located::Several(files) => {
                vec![(Target::Several(files.iter().map(|it| it.as_path().into()).collect()), false)]
            }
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
}

/// Whether enough of a text is known to check it: it has tags or sentences, and no gap stands inside a tag.
fn is_checkable(text: &Text<'_>) -> bool {
    let spelled = text.spelled();
    let is_inside_tag = |(at, _): (usize, &str)| {
        let line = spelled[..at].rsplit('\n').next().unwrap_or_default();
        line.rfind('{') > line.rfind('}') || line.ends_with(['$', '%']) || line.ends_with("%(")
    };
    let has_tags = spelled.contains('{') || spelled.contains("%(");
    (has_tags || text.is_prose() && (!text.has_gaps() || spelled.contains(['$', '<', '[', '_'])))
        && !spelled.match_indices(GAP).any(is_inside_tag)
}

/// Whether `body` names the constant that holds the template.
fn is_named_in<'a>(source: &Value<'a>, body: Place<'a>) -> bool {
    let place = match source {
        Value::Content(content) if content.keys.is_none() => Some(content.at),
        Value::Text(text) => text.place(),
        _ => None,
    };
    let key = place.map(|it| it.code.key_of(it.span));
    key.is_some_and(|it| !it.contains('.') && body.mentions(&it))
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
