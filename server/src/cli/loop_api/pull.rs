//! `prompt-lsp loop pull`

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use prompt_lsp_analysis::{
    CONFIG_NAME, LoopTemplate, MAX_FILE_BYTES, Rule, Severity, Snapshot, loop_record_path,
};

use super::connection::{Access, Connection};
use super::folder::{File, Folder};
use super::record::{Record, is_slug};
use super::routes::Version;
use super::state::{Base, Digest, State};
use crate::cli::{CANNOT_RUN, FAULT_FOUND, atomic, snapshot_of_disk, to_stderr};

#[derive(clap::Args)]
pub(crate) struct Pull {
    /// Where the templates and records go
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Overwrite local changes
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    access: Access,
}

/// A template of Loop's, and the two files that are to hold it.
struct Incoming {
    record: Record,
    active: Version,
    content_file: File,
    record_file: File,
}

/// What becomes of a file. A template is reported by the greater of its two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Same,
    Write,
    KeepLocal,
    Conflict,
}

impl Pull {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        self.access.with(|server| self.pull(server))
    }

    fn pull(&self, server: &Connection) -> anyhow::Result<ExitCode> {
        let (folder, snapshot) = (Folder::at(&self.folder)?, snapshot_of_disk());
        // A broken config hides the files that are already there.
        let mut configs = snapshot.discover(&folder.path);
        configs.retain(|path| path.ends_with(CONFIG_NAME));
        let mut problems = snapshot.check(&configs);
        problems.retain(|it| it.rule == Rule::InvalidConfig && it.severity == Severity::Error);
        if !problems.is_empty() {
            to_stderr(|out| problems.iter().try_for_each(|problem| out.finding(problem)));
            return Ok(ExitCode::from(CANNOT_RUN));
        }

        let mut state = State::read(&folder)?;
        let local = snapshot.loop_templates(&folder.path);
        let places = Places::new(&snapshot, &folder, &local, self.force)?;
        let (mut incoming, mut are_claimed) = (Vec::new(), true);
        for (slug, id) in server.slugs()? {
            ensure!(is_slug(&slug), "the server sent a slug that Loop does not allow");
            let template = server.template(&slug, &id)?;
            let Some(active) = template.active_version else {
                server.say(&format!("{slug}: skipped, as it has no active version"))?;
                continue;
            };
            let fits = active.content.len() <= MAX_FILE_BYTES;
            ensure!(fits, "`{slug}` is over the limit of {MAX_FILE_BYTES} bytes");
            let path = places.of(&slug)?;
            are_claimed &= snapshot.is_loop_template(&path);
            let record_file = folder.file(loop_record_path(&path))?;
            let content_file = folder.file(path)?;
            incoming.push(Incoming { record: template.record, active, content_file, record_file });
        }

        let applied = self.apply(server, incoming, &mut state);
        let saved = state.save();
        let conflicts = applied.context("the pull stopped halfway, and is safe to run again")?;
        saved?;
        if !are_claimed {
            claim(server, &folder)?;
        }
        if conflicts == 0 {
            return Ok(ExitCode::SUCCESS);
        }
        let advice = "local changes are in the way: commit them, pull with `--force`, and merge";
        to_stderr(|out| out.refusal(advice));
        Ok(ExitCode::from(FAULT_FOUND))
    }

    /// Writes the files, lists the templates, and counts the conflicts.
    fn apply(
        &self,
        server: &Connection,
        incoming: Vec<Incoming>,
        state: &mut State,
    ) -> anyhow::Result<usize> {
        let width = incoming.iter().map(|it| it.record.slug.len()).max().unwrap_or(0).max(8);
        server.say(&format!("{:width$}  version    uses  score", "template"))?;
        let mut conflicts = 0;
        for mut it in incoming {
            let base = state.bases.get(&it.record.slug);
            let next = Base::after(base, &it.active, it.record.digest());
            let for_content = self.verdict(
                it.content_file.bytes.as_deref().map(Digest::of),
                base.map(|base| (&base.content, base.expects(&it.active))),
                &next.content,
            );
            let for_record = self.verdict(
                it.record_file.bytes.as_deref().map(record_digest),
                base.map(|base| (&base.record, base.record == next.record)),
                &next.record,
            );
            let verdict = for_content.max(for_record);
            if verdict == Verdict::Conflict {
                conflicts += 1;
            } else {
                if for_record == Verdict::Write {
                    it.record_file.write(&it.record.to_text())?;
                }
                if for_content == Verdict::Write {
                    it.content_file.write(&it.active.content)?;
                }
                state.bases.insert(it.record.slug.clone(), next);
            }
            let File { name, .. } =
                if verdict == for_content { &it.content_file } else { &it.record_file };
            let outcome = match verdict {
                Verdict::Same => "up to date".to_owned(),
                Verdict::Write => format!("wrote {name}"),
                Verdict::KeepLocal => format!("kept your changes to {name}"),
                Verdict::Conflict => format!("not pulled: {name} has local changes"),
            };
            let Version { number, usage_count: uses, review_score, .. } = it.active;
            let score = review_score.map_or("-".to_owned(), |score| format!("{score:.2}"));
            let slug = &it.record.slug;
            server.say(&format!("{slug:width$}  {number:7}  {uses:6}  {score:>5}  {outcome}"))?;
        }
        Ok(conflicts)
    }

    /// `base` comes with whether Loop is still where the folder left it.
    fn verdict(
        &self,
        ours: Option<Digest>,
        base: Option<(&Digest, bool)>,
        theirs: &Digest,
    ) -> Verdict {
        match (ours, base) {
            (None, _) => Verdict::Write,
            (Some(ours), _) if ours == *theirs => Verdict::Same,
            _ if self.force => Verdict::Write,
            (Some(ours), Some((base, _))) if ours == *base => Verdict::Write,
            (_, Some((_, true))) => Verdict::KeepLocal,
            _ => Verdict::Conflict,
        }
    }
}

/// Layout is no change to a record, but a file that is no record differs from every record.
fn record_digest(bytes: &[u8]) -> Digest {
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice::<Record>(json).map_or_else(|_| Digest::of(bytes), |it| it.digest())
}

/// Says which file holds the template of a slug.
struct Places<'a> {
    snapshot: &'a Snapshot,
    folder: &'a Folder,
    by_slug: HashMap<&'a str, &'a Path>,
    by_record: HashMap<&'a Path, &'a LoopTemplate>,
    /// A template whose folder and extension a new one can take.
    model: Option<&'a Path>,
}

impl<'a> Places<'a> {
    fn new(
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

    fn of(&self, slug: &str) -> anyhow::Result<PathBuf> {
        if let Some(path) = self.by_slug.get(slug) {
            return Ok(path.to_path_buf());
        }
        let beside = self.model.map(|model| {
            model.with_file_name(slug).with_extension(model.extension().unwrap_or_default())
        });
        let path = beside.filter(|path| self.snapshot.is_loop_template(path));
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
fn claim(server: &Connection, folder: &Folder) -> anyhow::Result<()> {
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
