//! Says which file holds the template of a slug, and sees that the config claims it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use db::Snapshot;
use project::config::CONFIG_NAME;
use project::hosts::loop_records::{LoopTemplate, is_loop_template, loop_record_path};

use super::connection::Connection;
use super::folder::Folder;
use crate::cli::atomic;

pub(super) struct Places<'a> {
    snapshot: &'a Snapshot,
    folder: &'a Folder,
    by_slug: HashMap<&'a str, &'a Path>,
    by_record: HashMap<&'a Path, &'a LoopTemplate>,
    /// A template whose folder and extension a new one can take.
    model: Option<&'a Path>,
}

impl<'a> Places<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        folder: &'a Folder,
        local: &'a [LoopTemplate],
        force: bool,
    ) -> anyhow::Result<Places<'a>> {
        let mut by_slug = HashMap::new();
        for template in local.iter().filter(|it| it.record.is_some()) {
            let name = folder.name_of(&template.record_path);
            let Some(slug) = slug_of(template) else {
                // It may be the record of any template, which would then be written twice.
                ensure!(force, "cannot read the slug in `{name}`; mend it, or pull with `--force`");
                continue;
            };
            let is_first = by_slug.insert(slug, &*template.path).is_none();
            ensure!(is_first, "`{name}` repeats the slug `{slug}`");
        }
        let by_record = local.iter().map(|it| (&*it.record_path, it)).collect();
        Ok(Places {
            snapshot,
            folder,
            by_slug,
            by_record,
            model: local.first().map(|it| &*it.path),
        })
    }

    pub(super) fn existing(&self, slug: &str) -> Option<&Path> {
        self.by_slug.get(slug).copied()
    }

    pub(super) fn of(&self, slug: &str) -> anyhow::Result<PathBuf> {
        if let Some(path) = self.existing(slug) {
            return Ok(path.to_path_buf());
        }
        let beside = self.model.map(|model| {
            model.with_file_name(slug).with_extension(model.extension().unwrap_or_default())
        });
        let path = beside.filter(|path| is_loop_template(self.snapshot, path));
        let path = path.unwrap_or_else(|| self.folder.path.join(format!("{slug}.hbs")));
        let Some(namesake) = self.by_record.get(&*loop_record_path(&path)) else { return Ok(path) };
        ensure!(
            slug_of(namesake).is_none(),
            "`{slug}` needs the name of `{}`, which has another slug; rename it and its record",
            self.folder.name_of(&namesake.path)
        );
        Ok(namesake.path.clone())
    }
}

fn slug_of(template: &LoopTemplate) -> Option<&str> {
    template.record.as_ref()?.as_ref().ok()?["slug"].as_str()
}

/// Makes the pulled files checkable, or says how. A config that exists is the user's to edit.
pub(super) fn claim(server: &Connection, folder: &Folder) -> anyhow::Result<()> {
    let entry = |glob: &str| {
        format!(
            "[[templates]]\nfiles = [{}]\nhost = \"loop-handlebars\"\n",
            serde_json::json!(glob)
        )
    };
    let mut configs = folder.path.ancestors().map(|it| it.join(CONFIG_NAME));
    let Some(config) = configs.find(|it| it.is_file()) else {
        let path = folder.path.join(CONFIG_NAME);
        let name = folder.name_of(&path);
        atomic::create(&path, &entry("*.hbs")).with_context(|| format!("cannot write `{name}`"))?;
        return server.say(&format!("wrote {name}"));
    };
    let below = config.parent().and_then(|home| folder.path.strip_prefix(home).ok());
    let steps = below.into_iter().flatten().map(|step| step.to_string_lossy() + "/");
    server.say(&format!("To check and push these files, add to {}:", folder.name_of(&config)))?;
    entry(&(steps.collect::<String>() + "*.hbs")).lines().try_for_each(|line| server.say(line))
}
