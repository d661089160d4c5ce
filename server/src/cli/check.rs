//! `prompt-lsp check`

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::TemplateId;
use db::Snapshot;
use project::check::{check_with_keyed, not_checked};
use project::claims::{discover, is_claimed, templates_of_source};
use rayon::prelude::*;

use super::format::{Format, Report};
use super::{
    CANNOT_RUN, FAULT_FOUND, HOW_TO_CLAIM, paths, snapshot_for, snapshot_of_disk, to_stderr,
    to_stdout,
};
use crate::disk::absolute;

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
        let (whole, keyed) = self.whole_and_keyed()?;
        if self.fix {
            let files = Check::files(&snapshot_for(&whole), &whole)?;
            super::fix::run(&files, &keyed, &whole, self.format == Format::Human)?;
        }
        // The process ends next, and frees it at once.
        let snapshot = ManuallyDrop::new(snapshot_for(&whole));
        let files = Check::files(&snapshot, &whole)?;
        let mut findings = check_with_keyed(&snapshot, &files, &keyed);
        let claimed: Vec<&PathBuf> =
            files.par_iter().filter(|it| is_claimed(&snapshot, it)).collect();
        let in_sources = files.iter().flat_map(|it| templates_of_source(&snapshot, it));
        let others = in_sources.filter(|it| {
            it.as_file()
                .is_none_or(|it| files.binary_search_by(|file| file.as_path().cmp(it)).is_err())
        });
        let templates = claimed.len()
            + std::collections::BTreeSet::from_iter(others.chain(keyed.iter().cloned())).len();
        // With no template at all, the refusal below names the folders.
        let is_passed_over = |path: &PathBuf| {
            !path.is_dir() || templates > 0 && !claimed.iter().any(|it| it.starts_with(path))
        };
        let named = whole.iter().map(|path| absolute(path)).filter(is_passed_over);
        findings.extend(named.filter_map(|path| not_checked(&snapshot, &path)));
        findings.sort_by(|a, b| a.location.path().cmp(b.location.path()));
        let config_errors = || findings.iter().filter(|finding| is_config_error(finding));
        let is_config_broken = config_errors().next().is_some();

        if templates > 0 || !findings.is_empty() {
            to_stdout(|out| self.format.write(out, &Report { findings: &findings, templates }))?;
        }
        // A broken config claims nothing, and its mistake is the better explanation.
        let has_missing = findings.iter().any(|it| it.rule == Rule::MissingTemplate);
        if templates == 0 && !is_config_broken && !has_missing {
            let places: Vec<_> = self.paths.iter().map(|path| paths::quoted(path)).collect();
            bail!(
                "nothing to check: found no template in {}\n\n{HOW_TO_CLAIM}\n\
                 Or run `prompt-lsp init`, which finds them and writes that file.\n",
                places.join(", ")
            );
        }

        // These two are seldom read by a person, who should still learn why the run failed.
        if matches!(self.format, Format::Json | Format::Sarif) {
            to_stderr(|out| config_errors().try_for_each(|finding| out.finding(finding)));
        }

        Ok(exit_code(&findings, self.fail_on.threshold()))
    }

    /// Parts the arguments into paths, as they were typed, and the templates that have a key.
    fn whole_and_keyed(&self) -> anyhow::Result<(Vec<PathBuf>, Vec<TemplateId>)> {
        let (snapshot, mut whole, mut keyed) = (snapshot_of_disk(), Vec::new(), Vec::new());
        for given in &self.paths {
            match paths::file_and_key(given)?.key {
                Some(_) => keyed.push(paths::template(&snapshot, given)?),
                None => whole.push(given.clone()),
            }
        }
        keyed.sort();
        keyed.dedup();
        Ok((whole, keyed))
    }

    fn files(snapshot: &Snapshot, whole: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for given in whole {
            let path = paths::existing(given)?;
            if path.is_dir() {
                // A walk passes over what it cannot list, but this folder was asked for.
                path.read_dir().with_context(|| format!("cannot open {}", paths::quoted(given)))?;
                files.extend(discover(snapshot, &path));
            } else {
                files.push(path);
            }
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }
}

pub(super) fn exit_code(findings: &[Finding], threshold: Severity) -> ExitCode {
    if findings.iter().any(is_config_error) {
        ExitCode::from(CANNOT_RUN)
    } else if findings.iter().any(|finding| finding.severity >= threshold) {
        ExitCode::from(FAULT_FOUND)
    } else {
        ExitCode::SUCCESS
    }
}

fn is_config_error(finding: &Finding) -> bool {
    finding.rule == Rule::InvalidConfig && finding.severity == Severity::Error
}
