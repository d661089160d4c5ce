//! The rows about the program's calls, and the config that would make up for those that were lost.

use std::path::Path;

use base::limits::MAX_LISTED_NAMES;
use base::source::{Location, TemplateId};
use project::config::CONFIG_NAME;
use project::doctor::{CallProfile, Losses, Profile};

use super::Page;
use crate::cli::paths::WorkingFolder;

impl Page {
    pub(super) fn calls(&mut self, calls: &[CallProfile]) {
        for call in calls {
            let names = if call.are_names_known {
                "all its names are known"
            } else {
                "it may pass names that tracing cannot see"
            };
            let doubt = if call.is_certain { "" } else { "; it may render another template" };
            self.chain("call", &call.chain, &format!("{names}{doubt}"));
        }
        let mut setups = Vec::from_iter(calls.iter().map(|it| self.folder.place(&it.setup)));
        setups.sort();
        setups.dedup();
        self.rows("set-up", setups);
    }

    pub(super) fn losses(&mut self, losses: &Losses) {
        for chain in losses.calls.iter().take(MAX_LISTED_NAMES) {
            self.chain("lost", chain, "its template is not known");
        }
        let more = losses.calls.len().saturating_sub(MAX_LISTED_NAMES);
        self.rows("lost", (more > 0).then(|| format!("{more} more")));
        let skipped =
            losses.skipped.iter().map(|it| self.folder.relative(it) + ": it cannot be read");
        self.rows("skipped", Vec::from_iter(skipped));
    }

    /// Says what would have the names of `template` checked.
    pub(super) fn help_with_context(
        &mut self,
        template: &TemplateId,
        profile: &Profile,
        losses: &Losses,
    ) {
        let Some(file) = template.as_file() else { return };
        if profile.calls.is_empty() {
            self.losses(losses);
            self.help_with_renderer(Some(file), losses);
        } else if profile.has_entry {
            self.paragraph("To have its names checked, list those that tracing cannot see in the `variables` of its entry.");
        } else {
            self.paragraph(&format!(
                "To have its names checked, list those that tracing cannot see in `{CONFIG_NAME}`:"
            ));
            let file = WorkingFolder::at(&losses.config_folder).relative(file);
            self.snippet(&[
                "[[templates]]",
                &format!("files = [{file:?}]"),
                r#"variables = ["NAME"]"#,
            ]);
        }
    }

    /// Drafts the declaration of the function in which the nearest lost call ends.
    pub(super) fn help_with_renderer(&mut self, template: Option<&Path>, losses: &Losses) {
        let Some(chain) = losses.calls.first() else { return };
        let config = WorkingFolder::at(&losses.config_folder);
        let wrapper = config.relative(chain.get(1).unwrap_or(&chain[0]).path());
        let pattern = template.map_or("FOLDER/{PARAMETER}".to_owned(), |path| {
            let extension = path.extension().unwrap_or_default();
            config.relative(&path.with_file_name("{PARAMETER}").with_extension(extension))
        });
        self.paragraph(&format!(
            "If a function of yours renders a prompt by its name, declare it in `{CONFIG_NAME}`:"
        ));
        self.snippet(&[
            "[[renderers]]",
            &format!("function = {:?}", format!("{wrapper}#FUNCTION")),
            &format!("template = {pattern:?}"),
            r#"values = "PARAMETER""#,
            r#"syntax = "SYNTAX""#,
        ]);
    }

    fn chain(&mut self, label: &str, chain: &[Location], remark: &str) {
        let rows = chain.iter().enumerate().map(|(index, call)| match index {
            0 => format!("{}: {remark}", self.folder.place(call)),
            _ => format!("  through {}", self.folder.place(call)),
        });
        self.rows(label, Vec::from_iter(rows));
    }

    fn paragraph(&mut self, text: &str) {
        self.line("");
        self.line(text);
    }

    fn snippet(&mut self, lines: &[&str]) {
        self.line("");
        lines.iter().for_each(|line| self.line(&format!("    {line}")));
    }
}
