//! The renders that compare one prompt: each set-up, changed call and sample of both sides.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::source::TemplateId;
use db::Snapshot;
use rustc_hash::FxHashSet;
use serde_json::Value;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::sample::merge::adapted;

use super::Sides;
use super::calls::{self, CallChange};
use super::variations::VARIATIONS;
use crate::binding::{Binding, Lens, Sample, Secrets};
use crate::check::{run_of, uses_from};
use crate::claims::bindings_of;
use crate::render::{all_samples, probes};

/// One way in which a prompt is rendered on one side.
pub(super) struct Version<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) binding: Arc<Binding>,
    pub(super) template: Result<Arc<Template>, RenderError>,
}

/// The data for one render of each side.
pub(super) struct Trial {
    pub(super) sample: Arc<str>,
    pub(super) is_default: bool,
    /// It is worth a render only if the trials before it have shown nothing.
    pub(super) is_spare: bool,
    /// Whether the sample is that side's own. One of the other side may fail for no fault of the prompt.
    pub(super) is_own: Sides<bool>,
    pub(super) data: Sides<Value>,
    pub(super) call: Arc<CallChange>,
}

impl<'a> Version<'a> {
    pub(super) fn all(snapshot: &'a Snapshot, name: &TemplateId) -> Vec<Version<'a>> {
        let version = |binding: &Arc<Binding>| {
            let (template, mut binding) = (binding.parse(snapshot), Arc::clone(binding));
            if let Ok(template) = &template {
                binding = binding.with_front_matter(template);
            }
            Version { snapshot, binding, template: template.map_err(RenderError::from) }
        };
        bindings_of(snapshot, name).iter().map(version).collect()
    }

    /// Each set-up that both sides have. One that is added or dropped changes no prompt that was there.
    pub(super) fn pairs(
        snapshots: Sides<&'a Snapshot>,
        names: Sides<&TemplateId>,
    ) -> Vec<Sides<Version<'a>>> {
        let mut versions =
            snapshots.zip(names).map(|(snapshot, name)| Version::all(snapshot, name));
        versions.take_best(|before, after| {
            let bindings = Sides { before: &*before.binding, after: &*after.binding };
            Some((calls::have_one_setup(bindings), !bindings.map(|it| it.engine).differ()))
        })
    }

    /// No secret is in it.
    pub(super) fn render(&self, data: &Value, lens: Lens<'_>) -> Result<Rendered, RenderError> {
        let template = self.template.as_ref().map_err(Clone::clone)?;
        self.binding.render(self.snapshot, template, data, lens, Secrets::Hidden)
    }
}

/// The samples of the after side, and then those that only the before side has. Never empty.
pub(super) fn trials(versions: Sides<&Version<'_>>) -> Vec<Trial> {
    let samples = versions.map(|it| all_samples(it.snapshot, &it.binding.template));
    let firsts = samples.as_ref().map(|all| &*all[0].data);
    let reread = reread_names(versions);
    // Each sample gains the values that only the other side knows of.
    let whole = samples.as_ref().zip(firsts.facing()).map(|(all, (own, other))| {
        Vec::from_iter(all.iter().map(|it: &Sample| (it, own, adapted(&it.data, own, other))))
    });
    let has = |side: &[(&Sample, &Value, Value)], data: &Value| side.iter().any(|it| it.2 == *data);
    let more = whole.before.iter().filter(|(.., data)| !has(&whole.after, data));

    let regular = Vec::from_iter(
        whole
            .after
            .iter()
            .chain(more)
            .map(|(it, first, data)| (Sample::clone(it), *first, data.clone())),
    );
    let spare = VARIATIONS.iter().flat_map(|(remark, vary)| {
        regular.iter().filter_map(move |(sample, first, shared)| {
            let (varied, name) = (vary(shared, first), format!("{}, {remark}", sample.name).into());
            (varied != *shared)
                .then(|| (Sample { name, data: Arc::clone(&sample.data) }, *first, varied))
        })
    });
    let probes = probes_of(versions).zip(firsts.facing()).both().into_iter();
    let probes = probes.flat_map(|(all, (own, other))| {
        all.into_iter().map(move |it| (it.clone(), own, adapted(&it.data, own, other)))
    });
    let spare = Vec::from_iter(spare.chain(probes));

    let mut trials = Vec::new();
    for call in calls::changes(versions.map(|it| &*it.binding)).into_iter().map(Arc::new) {
        for (index, (sample, first, shared)) in regular.iter().chain(&spare).enumerate() {
            let mut data = firsts.map(|own| {
                let mut data = shared.clone();
                for name in &reread {
                    if let (Some(value), Some(from), Some(to)) =
                        (data.get_mut(name), first.get(name), own.get(name))
                    {
                        *value = reshaped(value, from, to);
                    }
                }
                data
            });
            call.apply(&mut data, &sample.data, first);
            trials.push(Trial {
                sample: Arc::clone(&sample.name),
                is_default: index == 0,
                is_spare: index >= regular.len(),
                is_own: whole.as_ref().map(|side| has(side, shared)),
                data,
                call: Arc::clone(&call),
            });
        }
    }
    trials
}

/// The prompt's own template and its partials, as far as their texts differ.
pub(super) fn edited_templates(versions: Sides<&Version<'_>>) -> Vec<Sides<Arc<Template>>> {
    let Version { snapshot, binding, .. } = versions.after;
    let run = run_of(snapshot, &binding.template);
    let partials = run.reached.iter().filter(|it| **it != binding.template);
    let partials = BTreeSet::from_iter(partials.filter_map(|it| it.as_file()));
    let partials = partials
        .into_iter()
        .map(|path| versions.map(|it| it.binding.parse_partial(it.snapshot, path).ok()));
    let templates = [versions.map(|it| it.template.clone().ok())].into_iter().chain(partials);
    let both = templates.filter_map(Sides::transpose);
    both.filter(|it| it.as_ref().map(|it| it.source.text()).differ()).collect()
}

/// The samples for the tags that only one side has.
fn probes_of(versions: Sides<&Version<'_>>) -> Sides<Vec<Sample>> {
    let edited = edited_templates(versions);
    let mut lone = Sides::<Vec<_>>::default();
    for templates in &edited {
        let tags = templates.as_ref().map(|template| {
            Vec::from_iter(
                template.outline.tags.iter().map(|it| (template, template.source.at(*it))),
            )
        });
        let Sides { before, after } = tags.as_ref().facing().map(|(own, other)| {
            let shared = FxHashSet::from_iter(other.iter().map(|(_, tag)| tag.text()));
            own.iter().filter(move |(_, tag)| !shared.contains(tag.text())).cloned()
        });
        lone.before.extend(before);
        lone.after.extend(after);
    }
    versions.zip(lone).map(|(version, tags)| match tags.is_empty() {
        true => Vec::new(),
        false => probes(version.snapshot, &version.binding.template, &tags),
    })
}

/// The names whose values the sides read in different ways, and so may need in different shapes.
fn reread_names(versions: Sides<&Version<'_>>) -> BTreeSet<String> {
    let uses = versions.map(|it| uses_from(it.snapshot, &it.binding.template));
    let paths = uses.as_ref().map(|uses| FxHashSet::from_iter(uses.iter().map(|it| &it.path)));
    let lone = paths.before.symmetric_difference(&paths.after);
    lone.filter_map(|path| Some(path.keys().next()?.to_owned())).collect()
}

/// The paths of the values that each side reads and gets, and the other does not.
pub(super) fn own_values(versions: Sides<&Version<'_>>) -> Sides<Vec<String>> {
    let uses = versions.map(|it| uses_from(it.snapshot, &it.binding.template));
    let withheld = calls::withheld(versions.map(|it| &*it.binding));
    let paths = uses.as_ref().zip(withheld).map(|(uses, withheld)| {
        let is_passed = |name: &str| withheld.iter().all(|it| it != name);
        let named = uses.iter().filter(|it| it.path.keys().next().is_some_and(is_passed));
        BTreeSet::from_iter(named.map(|it| it.path.to_string().trim_end_matches("[]").to_owned()))
    });
    let is_inside = |inner: &str, outer: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']))
    };
    paths.as_ref().facing().map(|(own, other)| {
        let is_leaf = |path: &&String| !own.union(other).any(|it| is_inside(it, path));
        own.difference(other).filter(is_leaf).cloned().collect()
    })
}

/// `data` has the shape of `from`. Where `to` has another, as a list in the place of a text, it takes that value.
fn reshaped(data: &Value, from: &Value, to: &Value) -> Value {
    let shape = |value: &Value| (value.is_object(), value.is_array());
    match (data, from, to) {
        _ if shape(from) != shape(to) && shape(data) == shape(from) && !data.is_null() => {
            to.clone()
        }
        (Value::Object(fields), ..) => {
            let field = |(key, value): (&String, &Value)| match (from.get(key), to.get(key)) {
                (Some(from), Some(to)) => (key.clone(), reshaped(value, from, to)),
                _ => (key.clone(), value.clone()),
            };
            fields.iter().map(field).collect()
        }
        (Value::Array(items), Value::Array(from), Value::Array(to))
            if !from.is_empty() && !to.is_empty() =>
        {
            let shapes = from.iter().cycle().zip(to.iter().cycle());
            items.iter().zip(shapes).map(|(item, (from, to))| reshaped(item, from, to)).collect()
        }
        _ => data.clone(),
    }
}
