//! Adjusts samples until they are issues that could get the template.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use db::Snapshot;
use serde_json::{Value, json};

use super::super::samples::SAMPLES;
use super::conditions::{Issue, Miss, has_failed};
use super::files::loop_record_path;
use super::ranking::Record;
use super::reader::Reading;
use crate::binding::{Binding, Sample};

/// Lends a sample the project, hypothesis or parent that it lacks.
static FULL: LazyLock<Arc<Value>> = LazyLock::new(|| Sample::bundled("", SAMPLES[0].1).data);
/// By source, the title and payload of an issue that Loop's webhook makes.
static SIGNALS: LazyLock<Arc<Value>> =
    LazyLock::new(|| Sample::bundled("", include_str!("signals.json")).data);

pub(in super::super) fn shape_samples(snapshot: &Snapshot, template: &Path, binding: &mut Binding) {
    let path = loop_record_path(template);
    if !snapshot.has_file(&path) {
        return;
    }
    let record = &Reading::of(snapshot, &path).record;
    // The user's own samples come first, and change no more than they must.
    let own = binding.samples.len().saturating_sub(SAMPLES.len());
    let shape = |(index, sample): (usize, &Sample)| {
        let mut context = Value::clone(&sample.data);
        if index >= own {
            make_typical(&mut context, record);
        }
        for miss in record.conditions.misses(&Issue::of(&context.clone())) {
            meet(&mut context, &miss);
        }
        Sample::new(&sample.name, context)
    };
    binding.samples = binding.samples.iter().enumerate().map(shape).collect();
}

fn make_typical(context: &mut Value, record: &Record) {
    if !record.slug.is_empty() {
        *at(context, "meta.templateSlug") = json!(record.slug);
    }
    let Some(source) = &record.conditions.signal_source else { return };
    meet(context, &Miss::SignalSource(source));
    if record.conditions.issue_type.as_ref().is_none_or(|it| it == "signal") {
        meet(context, &Miss::Type("signal"));
        if let Some(signal) = SIGNALS.get(source) {
            *at(context, "issue.title") = signal["title"].clone();
        }
    }
}

fn meet(context: &mut Value, miss: &Miss<'_>) {
    match *miss {
        Miss::Type(wanted) => *at(context, "issue.type") = json!(wanted),
        Miss::SignalSource(source) => {
            *at(context, "issue.signalSource") = json!(source);
            match SIGNALS.get(source) {
                Some(signal) => *at(context, "issue.signalPayload") = signal["payload"].clone(),
                None => borrow(context, "issue.signalPayload"),
            }
        }
        Miss::Label(name) => push(at(context, "labels"), json!({"name": name, "color": "#6e7781"})),
        Miss::Project(id) => move_to_project(context, id),
        Miss::FailedSessions(true) => add_failed_sibling(context),
        Miss::FailedSessions(false) => {
            if let Some(siblings) = at(context, "siblings").as_array_mut() {
                siblings.retain(|sibling| !has_failed(sibling));
            }
            if has_failed(&context["issue"]) {
                *at(context, "issue.status") = json!("in_progress");
            }
        }
        Miss::Confidence(least) => {
            borrow(context, "issue.hypothesis");
            *at(context, "issue.hypothesis.confidence") = json!(least);
        }
    }
}

fn move_to_project(context: &mut Value, id: &str) {
    borrow(context, "project");
    *at(context, "project.id") = json!(id);
    *at(context, "issue.projectId") = json!(id);
    for key in ["parent", "goal", "siblings", "children"] {
        let rows = match context.get_mut(key) {
            Some(Value::Array(rows)) => rows.as_mut_slice(),
            Some(row) => std::slice::from_mut(row),
            None => continue,
        };
        rows.iter_mut().filter_map(|row| row.get_mut("projectId")).for_each(|it| *it = json!(id));
    }
}

fn add_failed_sibling(context: &mut Value) {
    if context["parent"].is_null() {
        borrow(context, "parent");
        *at(context, "parent.projectId") = context["issue"]["projectId"].clone();
        *at(context, "issue.parentId") = context["parent"]["id"].clone();
        *at(context, "children") = json!([]);
    }
    let mut sibling = FULL["siblings"][1].clone();
    for (key, value) in [
        ("id", json!("iss_44")),
        ("number", json!(44)),
        ("title", json!("Keep the session in local storage")),
        ("type", json!("task")),
        ("status", json!("canceled")),
        ("parentId", context["issue"]["parentId"].clone()),
        ("projectId", context["issue"]["projectId"].clone()),
        ("agentSummary", json!("Gave up: the callback runs on the server, which cannot read it.")),
    ] {
        sibling[key] = value;
    }
    push(at(context, "siblings"), sibling);
}

/// Fills a null from the full sample.
fn borrow(context: &mut Value, path: &str) {
    let place = at(context, path);
    if place.is_null() {
        place.clone_from(path.split('.').fold(&**FULL, |value, key| &value[key]));
    }
}

/// The place at a dotted path. A user's sample may have anything on the way, which becomes an object.
fn at<'a>(context: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(context, |value, key| {
        if !value.is_object() {
            *value = json!({});
        }
        &mut value[key]
    })
}

fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        other => *other = json!([item]),
    }
}
