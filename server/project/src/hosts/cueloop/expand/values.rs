//! What takes the place of each placeholder.

use std::borrow::Cow;
use std::sync::Arc;

use base::limits::Limit;
use base::source::{Source, Span};
use db::FileKind;
use serde_json::Value;
use template::output::RenderError;

use super::host_text::{self, GUIDANCE_HEADING};
use super::text::{Edit, Text};
use super::{Expansion, passed};
use crate::hosts::cueloop::files::{File, PHASE_1, Slot};
use crate::hosts::cueloop::placeholders::*;

const UNTRIMMED: &[&Placeholder] = &[BASE_WORKER_PROMPT, PROJECT_TYPE_GUIDANCE, SOURCE_REQUEST];
const NEVER_BLANK: &[&Placeholder] = &[TASK_ID, USER_REQUEST, CONFLICT_FILES];
/// Double braces in these values count as leftovers. In all others the host lets them pass.
const CHECKED: &[&Placeholder] = &[
    CHECKLIST,
    CODE_REVIEW_BODY,
    COMPLETION_CHECKLIST,
    PLAN_PATH,
    TASK_ID,
    TASK_REFRESH_INSTRUCTION,
];

#[derive(Clone)]
pub(super) struct Filling {
    pub(super) placeholder: &'static Placeholder,
    pub(super) text: Text,
    /// Whether the text is that of another file.
    pub(super) is_composed: bool,
}

impl Filling {
    /// As it goes into the copy that is searched for leftovers.
    pub(super) fn for_trial(&self) -> Cow<'_, Filling> {
        if CHECKED.contains(&self.placeholder) {
            return Cow::Borrowed(self);
        }
        let spoiled = self.text.as_str().replace("{{", "{ {").replace("}}", "} }");
        Cow::Owned(Filling { text: Text::plain(spoiled), ..*self })
    }
}

impl Expansion<'_> {
    /// One for each slot, used or not: a broken sibling fails a prompt that leaves it out, too.
    pub(super) fn fillings(
        &self,
        file: &File,
        source: &Arc<Source>,
    ) -> Result<Vec<Filling>, RenderError> {
        let fillings = file.slots.iter().map(|slot| self.filling(file, slot, source));
        let mut fillings = fillings.collect::<Result<Vec<_>, _>>()?;
        let base_has_guidance = fillings.iter().any(|it| {
            it.placeholder == BASE_WORKER_PROMPT && it.text.as_str().contains(GUIDANCE_HEADING)
        });
        let review = fillings.iter_mut().find(|it| it.placeholder == CODE_REVIEW_BODY);
        if let Some(review) = review.filter(|_| base_has_guidance) {
            cut_guidance(&mut review.text).map_err(|limit| passed(source, limit))?;
        }
        Ok(fillings)
    }

    /// A block in the data shows that it is on, as a flag of the host's can turn it on.
    pub(super) fn uses_repoprompt(&self, file: &File) -> bool {
        self.settings.repoprompt_tools
            || self.plans_with_repoprompt(file)
            || self.given(REPOPROMPT_BLOCK).is_some_and(|block| !block.trim().is_empty())
    }

    fn plans_with_repoprompt(&self, file: &File) -> bool {
        self.settings.repoprompt_plan && file.name == PHASE_1
    }

    fn filling(
        &self,
        file: &File,
        slot: &Slot,
        source: &Arc<Source>,
    ) -> Result<Filling, RenderError> {
        let placeholder = slot.placeholder;
        let limit = |limit| passed(source, limit);
        let given = self.given(placeholder);
        let sibling = slot.sibling.and_then(File::named).filter(|_| given.is_none());
        let mut text = match (given, sibling) {
            (Some(given), _) => host_text::recognize(placeholder, &given),
            (None, Some(sibling)) => self.sibling(sibling, source)?,
            (None, None) => self.usual_value(file, placeholder).map_err(limit)?,
        };
        if placeholder == BASE_WORKER_PROMPT && sibling.is_some() {
            let worker = std::mem::replace(&mut text, self.instructions.clone());
            text.push(&worker).map_err(limit)?;
        }
        if !UNTRIMMED.contains(&placeholder) {
            text.trim().map_err(limit)?;
        }
        if text.as_str().is_empty() && placeholder == USER_FOCUS {
            text = Text::plain("(none)");
        }
        if text.as_str().is_empty() && NEVER_BLANK.contains(&placeholder) {
            let message =
                format!("the data's `{}` is blank, and CueLoop refuses that", placeholder.name);
            return Err(RenderError::new(source.at(Span::default()), message));
        }
        Ok(Filling { placeholder, text, is_composed: sibling.is_some() })
    }

    fn given(&self, placeholder: &Placeholder) -> Option<Cow<'_, str>> {
        match self.job.data.get(placeholder.name)? {
            Value::Null => None,
            Value::String(text) => Some(text.into()),
            other => Some(format!("{other:#}").into()),
        }
    }

    fn sibling(&self, sibling: &File, source: &Arc<Source>) -> Result<Text, RenderError> {
        let path = source.path().with_file_name(sibling.name);
        if self.snapshot.has_file(&path) || self.snapshot.kind(&path) == FileKind::Folder {
            self.file(sibling, &self.snapshot.source(&path)?)
        } else {
            host_text::built_in(sibling, self.settings).map_err(|limit| passed(source, limit))
        }
    }

    /// For a name that the data lacks: its value in a plain run of one iteration, or a stand-in.
    fn usual_value(&self, file: &File, placeholder: &Placeholder) -> Result<Text, Limit> {
        Ok(match placeholder {
            PROJECT_TYPE_GUIDANCE => host_text::guidance(self.settings)?,
            REPOPROMPT_BLOCK => host_text::repoprompt(
                self.settings.repoprompt_tools,
                self.plans_with_repoprompt(file),
            )?,
            INTERACTIVE_INSTRUCTIONS | ITERATION_CONTEXT | ITERATION_COMPLETION_BLOCK => {
                Text::default()
            }
            RUN_MODE => Text::plain("normal"),
            TOTAL_PHASES => Text::plain(match file.name {
                "worker_phase2.md" => "2",
                PHASE_1 if self.settings.phases == 2 => "2",
                _ => "3",
            }),
            PLAN_PATH => match self.given(TASK_ID) {
                Some(id) => Text::plain(format!(".cueloop/cache/plans/{}.md", id.trim())),
                None => host_text::unknown(placeholder),
            },
            _ => host_text::unknown(placeholder),
        })
    }
}

/// Drops the section of guidance, which lasts until the next heading of its level.
fn cut_guidance(review: &mut Text) -> Result<(), Limit> {
    let text = review.as_str();
    let Some((before, section)) = text.split_once(GUIDANCE_HEADING) else { return Ok(()) };
    let end = section.find("\n## ").map_or(text.len(), |at| text.len() - section.len() + at + 1);
    review.edit([Edit::plain(Span::new(before.trim_end().len(), end), "\n\n")])?;
    review.trim()
}
