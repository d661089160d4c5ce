//! `prompt-lsp render`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::bail;
use base::finding::Finding;
use base::source::{Source, Span, TemplateId};
use db::Snapshot;
use project::check::uses_from;
use project::claims::why_unclaimed;
use project::render::{Data, RenderFailure, render_changed, stage_of};
use serde_json::{Value, json};
use template::output::Rendered;
use template::sample::assignment::Assignment;

use super::text::harmless;
use super::{
    CANNOT_RUN, FAULT_FOUND, HOW_TO_CLAIM, data_file, findings_to_stderr, paths, snapshot_for,
    to_stderr, to_stdout,
};

#[derive(clap::Args)]
pub(crate) struct Render {
    /// The template, as FILE or FILE#KEY
    file: PathBuf,

    /// A JSON or YAML file with the whole context
    #[arg(long, value_name = "FILE", conflicts_with = "sample")]
    data: Option<PathBuf>,

    /// The sample to use as the context [default: the first]
    #[arg(long, value_name = "NAME")]
    sample: Option<String>,

    /// Change one value of the context; VALUE is JSON, or else text
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<Assignment>,

    /// How to print the prompt
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The engine's output, byte for byte
    #[default]
    Text,
    /// An array of messages; a host without roles sends one from the user
    Json,
}

impl Render {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let snapshot = snapshot_for(std::slice::from_ref(&self.file));
        let template = paths::template(&snapshot, &self.file)?;
        if template.file.is_dir() {
            bail!("{} is a folder; name one template", paths::quoted(&self.file));
        }
        let data = self.data.as_deref().map(|it| data_file::read(&snapshot, it)).transpose()?;
        match self.render(&snapshot, &template, data.transpose()) {
            Ok(rendered) => {
                note_stand_ins(&rendered);
                self.note_unread_names(&snapshot, &template);
                to_stdout(|out| match self.format {
                    Format::Text => out.write_all(&rendered.bytes),
                    Format::Json => writeln!(out, "{:#}", messages(rendered)),
                })?;
                Ok(ExitCode::SUCCESS)
            }
            Err(failure) => self.report(&snapshot, &template.file, failure),
        }
    }

    fn render(
        &self,
        snapshot: &Snapshot,
        template: &TemplateId,
        data_source: Result<Option<Arc<Source>>, Finding>,
    ) -> Result<Rendered, RenderFailure> {
        let data_source = data_source.map_err(|finding| RenderFailure::BadInput(vec![finding]))?;
        let data = match (&data_source, &self.sample) {
            (Some(source), _) => Data::File(source),
            (None, Some(name)) => Data::Sample(name),
            (None, None) => Data::DefaultSample,
        };
        render_changed(snapshot, template, data, &self.set)
    }

    /// A misspelled name would change nothing, in silence.
    fn note_unread_names(&self, snapshot: &Snapshot, template: &TemplateId) {
        for name in self.set.iter().filter_map(Assignment::name) {
            let uses =
                uses_from(snapshot, &stage_of(snapshot, template, self.sample.as_deref()).root);
            // A host that looks names up itself leaves no uses.
            if !uses.is_empty()
                && uses.iter().all(|it| it.path.keys().next().is_some_and(|it| it != name))
            {
                _ = writeln!(io::stderr(), "note: the template does not read `{}`", harmless(name));
            }
        }
    }

    fn report(
        &self,
        snapshot: &Snapshot,
        template: &Path,
        failure: RenderFailure,
    ) -> anyhow::Result<ExitCode> {
        match failure {
            RenderFailure::NotClaimed => {
                let reason =
                    why_unclaimed(snapshot, template).map(|it| format!(": {}", harmless(&it.text)));
                let (file, reason) = (paths::quoted(&self.file), reason.unwrap_or_default());
                bail!("{file} is not a known template{reason}\n\n{HOW_TO_CLAIM}")
            }
            RenderFailure::UnknownSample { known } => {
                let name = harmless(self.sample.as_deref().unwrap_or_default());
                if known.is_empty() {
                    bail!("no sample is named `{name}`; add `samples` to `prompt-lsp.toml`");
                }
                let known = harmless(&known.join("`, `"));
                bail!("no sample is named `{name}`; the samples are `{known}`")
            }
            RenderFailure::BadAssignment(reason) => bail!("{}", harmless(&reason)),
            RenderFailure::BadInput(findings) => {
                findings_to_stderr(&findings);
                let is_in_template = findings.iter().all(|it| it.location.path() == template);
                Ok(ExitCode::from(if is_in_template { FAULT_FOUND } else { CANNOT_RUN }))
            }
            RenderFailure::Template(error) => {
                to_stderr(|out| out.render_error(&error));
                Ok(ExitCode::from(FAULT_FOUND))
            }
        }
    }
}

/// A paraphrase reads like the real text, so nothing in the output gives it away.
fn note_stand_ins(rendered: &Rendered) {
    for name in rendered.paraphrased_partials(Span::new(0, rendered.bytes.len())) {
        let note = "is a stand-in: only the host has its text, and this output paraphrases it";
        _ = writeln!(io::stderr(), "note: the partial `{name}` {note}");
    }
}

fn messages(mut rendered: Rendered) -> Value {
    let one = |text| json!([{"role": "user", "content": [{"text": text}]}]);
    rendered.json.take().unwrap_or_else(|| one(rendered.text()))
}
