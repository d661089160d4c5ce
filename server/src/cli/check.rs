//! `prompt-lsp check`

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use project::check::{check_with_keyed, not_checked};
use project::claims::{is_claimed, is_rendering_source};
use project::inventory::{inventory, unsupported};

use super::format::{Format, Report, Tally};
use super::selection::Selection;
use super::since::Baseline;
use super::{
    CANNOT_RUN, FAULT_FOUND, HOW_TO_CLAIM, findings_to_stderr, paths, snapshot_for, to_stdout,
};

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The files and folders to check, or FILE#KEY for one template inside a file
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Apply the fixes that have one clear answer, and then report what is left
    #[arg(long)]
    fix: bool,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The lowest level of finding that gives exit code 1
    #[arg(long, value_enum, default_value_t, value_name = "LEVEL")]
    fail_on: FailOn,

    /// Report and fix only the findings that this Git revision does not have; `A...` is the merge base with A
    #[arg(long, value_name = "REV")]
    since: Option<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum FailOn {
    #[default]
    Warning,
    Error,
}

impl FailOn {
    pub(super) fn threshold(self) -> Severity {
        match self {
            FailOn::Warning => Severity::Warning,
            FailOn::Error => Severity::Error,
        }
    }
}

impl Check {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        if self.fix {
            super::fix::run(&self.paths, self.since.as_deref(), self.format == Format::Human)?;
        }
        // The process ends next, and frees it at once.
        let snapshot = ManuallyDrop::new(snapshot_for(&self.paths));
        let selection = Selection::of(&snapshot, &self.paths)?;
        let baseline = self.since.as_ref().map(|it| Baseline::at(it, &snapshot, &selection));
        let baseline = ManuallyDrop::new(baseline.transpose()?);
        let Selection { whole, files, keyed } = selection;
        let mut findings = check_with_keyed(&snapshot, &files, &keyed);
        let has_found_in_source = findings.iter().any(is_of_source);
        let left_out = match &*baseline {
            Some(it) => Some((it.remove_old(&snapshot, &mut findings)?, &*it.name)),
            None => None,
        };
        let tally = Tally {
            unsupported: unsupported(&snapshot, &whole).len(),
            ..Tally::of(&inventory(&snapshot, &files, &keyed))
        };
        // A host's settings are checked even where they name no template.
        let has_work = tally.templates > 0 || files.iter().any(|it| is_claimed(&snapshot, it));
        let has_work_below = |folder: &PathBuf| {
            let mut below = files.iter().filter(|it| it.starts_with(folder));
            below.any(|it| is_claimed(&snapshot, it) || is_rendering_source(&snapshot, it))
        };
        // With no work at all, the refusal below names the folders.
        let named = whole.iter().filter(|it| !it.is_dir() || has_work && !has_work_below(it));
        findings.extend(named.filter_map(|path| not_checked(&snapshot, path)));
        findings.sort_by(|a, b| a.location.path().cmp(b.location.path()));
        let config_errors = || findings.iter().filter(|finding| finding.is_config_error());
        let is_config_broken = config_errors().next().is_some();

        if has_work || has_found_in_source || !findings.is_empty() {
            let report = Report { findings: &findings, tally, left_out };
            to_stdout(|out| self.format.write(out, &report))?;
        }
        // A broken config claims nothing, and its mistake is the better explanation.
        if !has_work && !is_config_broken && !has_found_in_source {
            let places: Vec<_> = self.paths.iter().map(|path| paths::quoted(path)).collect();
            let places = places.join(", ");
            if tally.unsupported > 0 {
                bail!(
                    "nothing to check: the engines of the prompts in {places} are not supported; \
                     `prompt-lsp list` says why"
                );
            }
            bail!(
                "nothing to check: found no template in {places}\n\n{HOW_TO_CLAIM}\n\
                 `prompt-lsp doctor` shows the calls that could not be followed, and\n\
                 `prompt-lsp init` looks for templates and writes that file.\n"
            );
        }

        // These two are seldom read by a person, who should still learn why the run failed.
        if matches!(self.format, Format::Json | Format::Sarif) {
            findings_to_stderr(config_errors());
        }

        Ok(exit_code(&findings, self.fail_on.threshold()))
    }
}

pub(super) fn exit_code(findings: &[Finding], threshold: Severity) -> ExitCode {
    if findings.iter().any(Finding::is_config_error) {
        ExitCode::from(CANNOT_RUN)
    } else if findings.iter().any(|finding| finding.severity >= threshold) {
        ExitCode::from(FAULT_FOUND)
    } else {
        ExitCode::SUCCESS
    }
}

/// Whether it is about a render call, which may have no template.
fn is_of_source(finding: &Finding) -> bool {
    matches!(
        finding.rule,
        Rule::MissingTemplate | Rule::UnfilledPlaceholder | Rule::ValueAsTemplate
    )
}
