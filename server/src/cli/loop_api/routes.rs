//! The routes below `/api/templates`, and what they answer.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::http::Method;

use super::connection::{Connection, MayWait};
use super::paging::{PAGE_SIZE, all_rows};
use super::record::Record;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Template {
    pub(super) id: Id,
    #[serde(flatten)]
    pub(super) record: Record,
    pub(super) active_version_id: Option<Id>,
    /// The list of templates leaves this out.
    pub(super) active_version: Option<Version>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Version {
    pub(super) id: Id,
    #[serde(rename = "version")]
    pub(super) number: u64,
    pub(super) content: String,
    status: String,
    pub(super) usage_count: u64,
    pub(super) review_score: Option<f64>,
}

/// An id that is safe as a step of a route.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Id(String);

#[derive(Deserialize)]
struct One<T> {
    data: T,
}

impl Connection {
    /// Each template without its text, by its slug.
    pub(super) fn templates(&self) -> anyhow::Result<BTreeMap<String, Template>> {
        let all = self.pages("templates", |it: &Template| &it.id);
        let all = all.context("cannot list the templates")?;
        Ok(all.into_iter().map(|it| (it.record.slug.clone(), it)).collect())
    }

    /// The template of a `row` of the list as it is now, with its text.
    pub(super) fn template(&self, row: &Template) -> anyhow::Result<Template> {
        self.template_asking(row, &mut || Ok(true))
    }

    pub(super) fn template_asking(
        &self,
        row: &Template,
        may_wait: MayWait<'_>,
    ) -> anyhow::Result<Template> {
        let (slug, route) = (&row.record.slug, format!("templates/{}", row.id.0));
        let answer = self.request::<One<Template>>(&Method::GET, &route, None, may_wait);
        let template = answer.with_context(|| format!("cannot fetch `{slug}`"))?.data;
        ensure!(template.record.slug == *slug, "the server sent another template for `{slug}`");
        Ok(template)
    }

    pub(super) fn create_template(&self, record: &Record) -> anyhow::Result<Template> {
        self.change(Method::POST, "templates", &json!(record))
    }

    pub(super) fn update_template(&self, old: &Template, new: &Record) -> anyhow::Result<Template> {
        let route = format!("templates/{}", old.id.0);
        self.change(Method::PATCH, &route, &new.patch_over(&old.record))
    }

    /// The newest draft that has this very text.
    pub(super) fn draft_of(&self, template: &Id, text: &str) -> anyhow::Result<Option<Version>> {
        let all =
            self.pages(&format!("templates/{}/versions", template.0), |it: &Version| &it.id)?;
        Ok(all.into_iter().find(|it| it.status == "draft" && it.content == text))
    }

    pub(super) fn create_version(&self, template: &Id, body: &Value) -> anyhow::Result<Version> {
        self.change(Method::POST, &format!("templates/{}/versions", template.0), body)
    }

    pub(super) fn promote(&self, template: &Id, version: &Id) -> anyhow::Result<Version> {
        let route = format!("templates/{}/versions/{}/promote", template.0, version.0);
        self.change(Method::POST, &route, &json!({}))
    }

    fn change<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: &Value,
    ) -> anyhow::Result<T> {
        Ok(self.request::<One<T>>(&method, route, Some(body), &mut || Ok(true))?.data)
    }

    fn pages<T: DeserializeOwned>(&self, route: &str, id: fn(&T) -> &Id) -> anyhow::Result<Vec<T>> {
        all_rows(id, |offset| {
            let route = format!("{route}?limit={PAGE_SIZE}&offset={offset}");
            self.request(&Method::GET, &route, None, &mut || Ok(true))
        })
    }
}

impl Version {
    pub(super) fn is_active(&self) -> bool {
        self.status == "active"
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Id, Self::Error> {
        let is_plain = text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
        if is_plain && !text.is_empty() { Ok(Id(text)) } else { Err("not an id") }
    }
}
