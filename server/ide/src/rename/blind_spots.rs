//! Refuses a rename if the name may be used where no walk can see it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use base::rule::Rule;
use base::source::{Span, TemplateId};
use db::Snapshot;
use project::check::{facts_of, run_of};
use project::config::CONFIG_NAME;
use template::checker::{Facts, Purpose};
use template::symbol::Meaning;

use super::{Occurrence, Reach, Rename, Walk, occurrences, short_name};
use crate::occurrences::words;

/// One rename, and what is known about the places of its name.
struct Search<'a> {
    snapshot: &'a Snapshot,
    old: &'a str,
    rename: &'a Rename,
    is_partial: bool,
    /// The files that declare the name.
    homes: HashSet<&'a Path>,
    /// The places that the rename changes.
    renamed: HashSet<(&'a TemplateId, Span)>,
    /// The places of names that mean the same whatever else is called.
    settled: HashSet<(&'a TemplateId, Span)>,
}

pub(super) fn check_blind_spots(
    snapshot: &Snapshot,
    reach: &Reach,
    found: &[Occurrence<'_>],
    rename: &Rename,
) -> Result<(), String> {
    let symbol = &found[0].reference.symbol;
    let declarations = found.iter().filter_map(|it| it.reference.symbol.declared_at.as_ref());
    let locals = occurrences::all(&reach.walks).filter(|it| {
        matches!(it.reference.symbol.meaning, Meaning::Local(_))
            && it.reference.symbol.declared_at.is_some()
    });
    let search = Search {
        snapshot,
        old: &symbol.name,
        rename,
        is_partial: matches!(symbol.meaning, Meaning::Partial),
        homes: declarations.map(|it| it.path()).collect(),
        renamed: found.iter().map(|it| it.place()).collect(),
        settled: locals.chain(found.iter().copied()).map(|it| it.place()).collect(),
    };
    search.links(&reach.walks)?;
    search.broken_configs(reach)?;
    let near: Vec<&Walk> = reach.walks.iter().filter(|walk| search.is_near(walk)).collect();
    search.unread_files(&reach.walks, &near)?;
    near.into_iter().try_for_each(|walk| {
        let facts = facts_of(snapshot, &walk.root, Purpose::References);
        search.hidden_uses(&facts)?;
        search.computed_calls(walk, &facts)
    })
}

impl Search<'_> {
    fn is_changed(&self, walk: &Walk) -> bool {
        let mut places = walk.references.iter().map(|it| (it.location.id(), it.location.span));
        places.any(|place| self.renamed.contains(&place))
    }

    /// Whether the walk meets the name, or could call a file that declares it.
    fn is_near(&self, walk: &Walk) -> bool {
        let holds_home = |folder| self.homes.iter().any(|home| home.starts_with(folder));
        self.is_changed(walk) || walk.binding.partials.folders.iter().any(holds_home)
    }

    /// A file with two paths would be edited twice, or keep its old name under one of them.
    fn links(&self, walks: &[Walk]) -> Result<(), String> {
        let edited = self.renamed.iter().map(|(id, _)| &*id.file);
        let touched: HashSet<&Path> = edited.chain(self.homes.iter().copied()).collect();
        let by_real_path: HashMap<PathBuf, &Path> =
            touched.into_iter().map(|path| (self.snapshot.real_path(path), path)).collect();
        for path in walks
            .iter()
            .flat_map(|walk| self.files_of(walk))
            .map(|it| it.file)
            .collect::<HashSet<_>>()
        {
            if let Some(other) =
                by_real_path.get(&self.snapshot.real_path(&path)).filter(|it| ***it != *path)
            {
                let (one, other) = (short_name(&path), short_name(other));
                return Err(format!("a link makes {one} and {other} one file"));
            }
        }
        Ok(())
    }

    fn broken_configs(&self, reach: &Reach) -> Result<(), String> {
        for config in &reach.broken_configs {
            let path = config.root.join(CONFIG_NAME);
            let text = self.text_of(&path);
            let may_share = |home: &&Path| {
                let mut outside =
                    home.ancestors().skip(1).filter(|it| !config.root.starts_with(it));
                let is_named = |folder: &Path| {
                    let name = folder.file_name().unwrap_or_default().to_string_lossy();
                    words(&text, &name).next().is_some()
                };
                home.starts_with(&config.root) || outside.any(is_named)
            };
            if self.homes.iter().any(may_share) {
                let name = short_name(&path);
                return Err(format!(
                    "{name} has a mistake, which may hide a use of `{}`",
                    self.old
                ));
            }
        }
        Ok(())
    }

    /// Looks for the name in the files that no walk has understood in full.
    fn unread_files(&self, all: &[Walk], near: &[&Walk]) -> Result<(), String> {
        let walked: HashSet<TemplateId> = all.iter().flat_map(|walk| self.files_of(walk)).collect();
        let mut unread = BTreeMap::new();
        let mut listed = HashSet::new();
        for walk in near {
            let run = run_of(self.snapshot, &walk.root);
            let is_cut_short = run.findings.iter().any(|it| it.rule == Rule::LimitExceeded);
            let is_changed = self.is_changed(walk);
            for path in self.files_of(walk) {
                let reason = match walk.binding.parse_any(self.snapshot, &path) {
                    _ if is_cut_short => "is past a limit",
                    Err(_) => "cannot be read",
                    Ok(template) if !template.errors.is_empty() => "has a syntax error",
                    Ok(_) => continue,
                };
                *unread.entry((path, reason)).or_default() |= is_changed;
            }
            if listed.insert(&walk.binding.partials.folders) && self.is_partial {
                // Beside a template, a file that no config claims may be anything.
                let partials = self.partials_of(walk).filter(|path| !walked.contains(path));
                let known = || self.homes.iter().copied().chain([&*walk.root.file]);
                for path in partials
                    .filter(|path| known().any(|it| it.extension() == path.file.extension()))
                {
                    unread.insert((path, "is not called by any known template"), false);
                }
            }
        }
        for ((path, reason), is_changed) in unread {
            let text = self.text_of(&path.file);
            // Another template sees a variable or a macro only if it names the file that has it.
            let stems = self.homes.iter().filter_map(|home| home.file_stem()?.to_str());
            let sees_it =
                is_changed || self.is_partial || stems.into_iter().any(|it| text.contains(it));
            let is_unknown = |span| !self.settled.contains(&(&path, span));
            if sees_it && words(&text, self.old).any(is_unknown) {
                return Err(format!(
                    "{} may use `{}`, but {reason}",
                    short_name(&path.file),
                    self.old
                ));
            }
        }
        Ok(())
    }

    /// Code that gets hold of a macro or an object may use its parameters and members in any way.
    fn hidden_uses(&self, facts: &[Facts]) -> Result<(), String> {
        let mut uses = facts.iter().flat_map(|it| &it.hidden_uses);
        let found =
            uses.find(|it| self.renamed.contains(&(it.declared_at.id(), it.declared_at.span)));
        let Some(lost) = found.map(|it| it.lost_at.in_file()) else { return Ok(()) };
        Err(format!(
            "line {} of {} uses `{}` in a way that may hide a use of `{}`",
            lost.line(),
            short_name(lost.path()),
            lost.text(),
            self.old
        ))
    }

    /// A call whose name comes from the data may enter any partial.
    fn computed_calls(&self, walk: &Walk, facts: &[Facts]) -> Result<(), String> {
        let mut calls = facts.iter().flat_map(|it| &it.computed_calls);
        let Some(call) = calls.next().map(|call| call.location.in_file()) else { return Ok(()) };
        let refuse = |consequence: String| {
            let (line, file) = (call.line(), short_name(call.path()));
            Err(format!("line {line} of {file} computes the name of a partial, {consequence}"))
        };
        let is_changed = self.is_changed(walk);
        // A syntax that calls files by path has no inline partials for the data to name.
        let is_inline = self.is_partial && !walk.binding.syntax.calls_files_by_path();
        if self.rename.moved.is_some() || is_inline && is_changed {
            return refuse(format!("which may be `{}`", self.old));
        }
        let callees = is_changed.then(|| self.partials_of(walk)).into_iter().flatten();
        for path in self.files_of(walk).chain(callees) {
            let Ok(template) = walk.binding.parse_any(self.snapshot, &path) else { continue };
            let is_open = |span: Span| {
                template.outline.tag_at(span.start).is_some()
                    && !self.settled.contains(&(&path, span))
            };
            for name in [self.old, &self.rename.name] {
                if words(template.source.text(), name).any(is_open) {
                    return refuse(format!(
                        "so `{name}` in {} may be this name",
                        short_name(&path.file)
                    ));
                }
            }
        }
        Ok(())
    }

    fn files_of(&self, walk: &Walk) -> impl Iterator<Item = TemplateId> + use<> {
        run_of(self.snapshot, &walk.root).reached.clone().into_iter().chain([walk.root.clone()])
    }

    fn partials_of(&self, walk: &Walk) -> impl Iterator<Item = TemplateId> {
        let partials = &walk.binding.partials;
        let names = partials.names(self.snapshot).into_iter();
        names.filter_map(|name| partials.path_of(self.snapshot, &name).map(TemplateId::from))
    }

    /// A file that is not UTF-8 still shows the names in it.
    fn text_of(&self, path: &Path) -> String {
        let source = self.snapshot.source(path).unwrap_or_else(|finding| finding.location.source);
        source.text().to_owned()
    }
}
