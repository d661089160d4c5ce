//! `prompt-lsp explain`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::anyhow;
use base::rule::Rule;

use super::text::harmless;
use super::to_stdout;

#[derive(clap::Args)]
pub(crate) struct Explain {
    /// A rule's name, such as `unknown-variable`
    rule: Option<String>,
}

impl Explain {
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        match &self.rule {
            Some(name) => {
                let rule = Rule::from_name(name).ok_or_else(|| unknown_rule(name))?;
                to_stdout(|out| out.write_all(page(rule).as_bytes()))?;
            }
            None => to_stdout(list)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// All the documentation of a rule, in Markdown.
pub(super) fn page(rule: Rule) -> String {
    format!(
        "## {}\n\n{} Default level: {}.\n\n{}",
        rule.name(),
        rule.summary(),
        rule.default_severity().name(),
        rule.explanation(),
    )
}

fn list(out: &mut dyn Write) -> io::Result<()> {
    let width = Rule::ALL.iter().map(|rule| rule.name().len()).max().unwrap_or_default();
    Rule::ALL.iter().try_for_each(|rule| {
        let level = rule.default_severity().name();
        writeln!(out, "{:width$}  {level:7}  {}", rule.name(), rule.summary())
    })
}

fn unknown_rule(name: &str) -> anyhow::Error {
    let advice = match Rule::nearest(name) {
        Some(rule) => format!("did you mean `{}`?", rule.name()),
        None => "`prompt-lsp explain` lists the rules".to_owned(),
    };
    anyhow!("unknown rule `{}`; {advice}", harmless(name))
}
