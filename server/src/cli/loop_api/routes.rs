//! The routes below `/api/templates`, and what they answer.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::http::Method;

use super::connection::Connection;
use super::record::Record;

/// The most that Loop allows.
const PAGE_SIZE: usize = 200;
const MAX_PAGES: usize = 50;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Template {
    pub(super) id: Id,
    #[serde(flatten)]
    pub(super) record: Record,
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

#[derive(Deserialize)]
struct Page<T> {
    data: Vec<T>,
    total: usize,
}

impl Connection {
    /// The id of each template, by its slug.
    pub(super) fn slugs(&self) -> anyhow::Result<BTreeMap<String, Id>> {
        let all = self.pages("templates", |it: &Template| &it.id);
        let all = all.context("cannot list the templates")?;
        Ok(all.into_iter().map(|it| (it.record.slug, it.id)).collect())
    }

    pub(super) fn template(&self, slug: &str, id: &Id) -> anyhow::Result<Template> {
        let template = self.one::<Template>(Method::GET, &format!("templates/{}", id.0), None);
        let template = template.with_context(|| format!("cannot fetch `{slug}`"))?;
        ensure!(template.record.slug == slug, "the server sent another template for `{slug}`");
        Ok(template)
    }

    pub(super) fn create_template(&self, record: &Record) -> anyhow::Result<Template> {
        self.one(Method::POST, "templates", Some(&json!(record)))
    }

    pub(super) fn update_template(&self, old: &Template, new: &Record) -> anyhow::Result<Template> {
        let route = format!("templates/{}", old.id.0);
        self.one(Method::PATCH, &route, Some(&new.patch_over(&old.record)))
    }

    /// The newest draft that has this very text.
    pub(super) fn draft_of(&self, template: &Id, text: &str) -> anyhow::Result<Option<Version>> {
        let all =
            self.pages(&format!("templates/{}/versions", template.0), |it: &Version| &it.id)?;
        Ok(all.into_iter().find(|it| it.status == "draft" && it.content == text))
    }

    pub(super) fn create_version(&self, template: &Id, body: &Value) -> anyhow::Result<Version> {
        self.one(Method::POST, &format!("templates/{}/versions", template.0), Some(body))
    }

    pub(super) fn promote(&self, template: &Id, version: &Id) -> anyhow::Result<Version> {
        let route = format!("templates/{}/versions/{}/promote", template.0, version.0);
        self.one(Method::POST, &route, Some(&json!({})))
    }

    fn one<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> anyhow::Result<T> {
        Ok(self.request::<One<T>>(method, route, body)?.data)
    }

    fn pages<T: DeserializeOwned>(&self, route: &str, id: fn(&T) -> &Id) -> anyhow::Result<Vec<T>> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for _ in 0..MAX_PAGES {
            let route = format!("{route}?limit={PAGE_SIZE}&offset={}", all.len());
            let Page { data, total } = self.request::<Page<T>>(Method::GET, &route, None)?;
            // A row that comes twice has taken the place of one that never comes.
            let is_new = data.iter().all(|row| seen.insert(id(row).clone()));
            let ends_early = data.is_empty() && all.len() < total;
            ensure!(is_new && !ends_early, "the list changed between two pages; try again");
            all.extend(data);
            if all.len() >= total {
                return Ok(all);
            }
        }
        bail!("the list is over the limit of {MAX_PAGES} pages")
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
