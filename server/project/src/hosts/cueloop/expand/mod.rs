//! Builds a prompt as CueLoop does: a row of passes, each over the result of the one before.

mod draft;
mod host_text;
mod instructions;
mod samples;
mod scan;
mod text;
mod values;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use base::limits::Limit;
use base::source::{Source, Span};
use db::Snapshot;
use template::output::{RegionKind, RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

use self::draft::Draft;
pub(super) use self::samples::samples;
use self::text::{Edit, Text};
use self::values::Filling;
use super::files::{File, Need};
use super::placeholders::PROJECT_TYPE_GUIDANCE;
use super::scan::variables;
use super::settings::Settings;

/// What a prompt and the files that it embeds have in common.
struct Expansion<'a> {
    snapshot: &'a Snapshot,
    job: &'a Job<'a>,
    settings: &'a Settings,
    /// The instruction files, ready to stand in front of a prompt.
    instructions: Text,
}

/// `root` is the folder whose `.cueloop/` has the settings.
pub(super) fn render(
    snapshot: &Snapshot,
    root: &Path,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    let source = &template.source;
    let file = File::at(source.path()).ok_or_else(|| {
        RenderError::new(template.start(), "CueLoop never reads this file, so it makes no prompt")
    })?;
    let settings = Settings::read(snapshot, root);
    if let Some(problem) = settings.problems.first() {
        return Err(problem.clone().into());
    }
    let instructions = instructions::read(snapshot, root, &settings, job.is_verbatim)?;
    let expansion = Expansion { snapshot, job, settings: &settings, instructions };
    let body = expansion.file(file, source)?;
    let prompt = expansion.with_preamble(file, body).map_err(|limit| passed(source, limit))?;
    Ok(prompt.finish(&source.at(Span::empty(source.text().len()))))
}

impl Expansion<'_> {
    /// One file with all that it embeds.
    fn file(&self, file: &File, source: &Arc<Source>) -> Result<Text, RenderError> {
        let enforced = file.slots.iter().filter(|slot| slot.need == Need::Enforced);
        let mut tags = enforced.map(|slot| scan::tag(slot.placeholder));
        if let Some(tag) = tags.find(|tag| !source.text().contains(tag)) {
            let message = format!("CueLoop refuses `{}` without `{tag}`", file.name);
            return Err(RenderError::new(source.at(Span::default()), message));
        }
        let fillings = self.fillings(file, source)?;
        let limit = |limit| passed(source, limit);

        let mut draft = Draft::new(source);
        self.expand_variables(&mut draft).map_err(limit)?;
        // The host looks for leftovers in a second copy, where the braces of most values are spoiled.
        let mut trial = draft.clone();
        fill(&mut trial, fillings.iter().map(Filling::for_trial)).map_err(limit)?;
        if let Some(span) = scan::leftover(trial.text()) {
            return Err(trial.leftover_error(span));
        }
        fill(&mut draft, fillings.iter().map(Cow::Borrowed)).map_err(limit)?;

        let mut text = draft.into_text();
        if file.is_wrapper() && !self.uses_repoprompt(file) {
            text.shrink_blank_runs().map_err(limit)?;
        }
        Ok(text)
    }

    fn expand_variables(&self, draft: &mut Draft) -> Result<(), Limit> {
        let text = draft.text().to_owned();
        draft.apply(scan::escapes(&text).map(|span| Edit::plain(span, "$")))?;

        let text = draft.text().to_owned();
        draft.apply(variables(&text).map(|variable| {
            let name = &text[variable.name.range()];
            let value = match self.snapshot.env(name) {
                Some(value) if self.job.is_verbatim => Text::plain(value),
                Some(_) => Text::stand_in(format_args!("the value of {name}")),
                None => Text::plain(&text[variable.default.unwrap_or(variable.span).range()]),
            };
            Edit::value(variable.span, value)
        }))?;

        let text = draft.text().to_owned();
        draft.apply(scan::config_paths(&text).filter_map(|(span, path)| {
            Some(Edit::value(span, Text::plain(self.settings.value(path)?)))
        }))
    }

    /// Scans and tasks get in front what a worker gets through its placeholders.
    fn with_preamble(&self, file: &File, body: Text) -> Result<Text, Limit> {
        if !file.name.starts_with("scan_") && !file.name.starts_with("task_") {
            return Ok(body);
        }
        let mut prompt = self.instructions.clone();
        if self.settings.repoprompt_tools {
            prompt.push(&host_text::repoprompt(true, false)?)?;
            prompt.push_str("\n\n")?;
        }
        prompt.push(&body)?;
        Ok(prompt)
    }
}

/// Replaces one name after another, so a later name is also replaced inside an earlier value.
fn fill<'a>(
    draft: &mut Draft,
    fillings: impl Iterator<Item = Cow<'a, Filling>>,
) -> Result<(), Limit> {
    for filling in fillings {
        let tag = scan::tag(filling.placeholder);
        let mut spans: Vec<Span> = scan::occurrences(draft.text(), &tag).collect();
        let mut kind =
            Some(if filling.is_composed { RegionKind::Partial } else { RegionKind::Value });
        if spans.is_empty() && filling.placeholder == PROJECT_TYPE_GUIDANCE {
            draft.apply([Edit::plain(Span::empty(draft.text().len()), "\n")])?;
            spans.push(Span::empty(draft.text().len()));
            kind = None;
        }
        let text = Cow::Borrowed(&filling.text);
        draft.apply(spans.into_iter().map(|span| Edit { span, text: text.clone(), kind }))?;
    }
    Ok(())
}

fn passed(source: &Arc<Source>, limit: Limit) -> RenderError {
    RenderError::new(source.at(Span::default()), limit)
}
