//! `--format human`, and all else that is written for a person to read.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title};
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use base::finding::{Finding, Severity};
use base::source::Location;
use template::output::RenderError;

use super::excerpt::Excerpt;
use super::{Report, line_and_column};
use crate::cli::paths::WorkingFolder;
use crate::cli::text::{counted, harmless, short_and_harmless};

/// Wider than any excerpt, so that none is cut a second time.
const WIDTH: usize = 1000;

/// A stream that a person reads.
pub(in crate::cli) struct Terminal<'a> {
    out: &'a mut dyn Write,
    renderer: Renderer,
    folder: WorkingFolder,
}

impl<'a> Terminal<'a> {
    pub(in crate::cli) fn new(out: &'a mut dyn Write, has_colour: bool) -> Terminal<'a> {
        let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
        Terminal { out, renderer: renderer.term_width(WIDTH), folder: WorkingFolder::current() }
    }

    pub(super) fn report(&mut self, report: &Report<'_>) -> io::Result<()> {
        report.findings.iter().try_for_each(|finding| self.finding(finding))?;
        writeln!(self.out, "{}", summary(report))
    }

    pub(in crate::cli) fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Hint => Level::HELP.with_name("hint"),
        };
        let title = title(level.clone(), &finding.message).id(finding.rule.name());
        let callers =
            finding.callers.iter().rev().map(|it| format!("called from {}", self.folder.place(it)));
        let related = finding
            .related_places()
            .map(|(place, text)| format!("{text}: {}", self.folder.place(&place)));
        self.snippet(level, title, &finding.location, &Vec::from_iter(callers.chain(related)))?;
        writeln!(self.out)
    }

    pub(in crate::cli) fn render_error(&mut self, error: &RenderError) -> io::Result<()> {
        self.snippet(Level::ERROR, title(Level::ERROR, &error.message), &error.location, &[])
    }

    /// `reason` may have several lines, so its maker has made the user's text in it harmless.
    pub(in crate::cli) fn refusal(&mut self, reason: &str) -> io::Result<()> {
        let (headline, advice) = reason.split_once('\n').unwrap_or((reason, ""));
        let group = Group::with_title(title(Level::ERROR, headline));
        write!(self.out, "{}\n{advice}", self.renderer.render(&[group]))
    }

    fn snippet(
        &mut self,
        level: Level<'_>,
        title: Title<'_>,
        location: &Location,
        notes: &[String],
    ) -> io::Result<()> {
        // The place is rendered apart from the excerpt, whose columns are not those of the file.
        let (line, column) = line_and_column(&location.source, location.span.start);
        let head = title.element(Origin::path(self.file(location)).line(line).char_column(column));
        let gutter = " ".repeat(line.to_string().len());
        let head = self.renderer.render(&[head]).replace('\n', &format!("\n{gutter}"));

        let Excerpt { text, marked } = Excerpt::new(location.source.text(), location.span);
        let mark = AnnotationKind::Primary.span(marked);
        let notes = notes.iter().map(|note| Level::NOTE.message(harmless(note)));
        let snippet = Snippet::source(text).line_start(line).annotation(mark);
        let body = Group::with_level(level).element(snippet).elements(notes);
        writeln!(self.out, "{head}\n{}", self.renderer.render(&[body]))
    }

    fn file(&self, location: &Location) -> String {
        harmless(&self.folder.relative(location.path()))
    }
}

/// True on a terminal, unless `NO_COLOR` or its relatives say otherwise.
pub(in crate::cli) fn wants_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

fn title(level: Level<'static>, message: &str) -> Title<'static> {
    level.primary_title(short_and_harmless(message))
}

pub(super) fn summary(report: &Report<'_>) -> String {
    let count = |severity| report.findings.iter().filter(|it| it.severity == severity).count();
    let mut summary = format!(
        "Checked {}: {}, {}",
        report.tally,
        counted(count(Severity::Error), "error"),
        counted(count(Severity::Warning), "warning"),
    );
    if let hints @ 1.. = count(Severity::Hint) {
        summary += &format!(", {}", counted(hints, "hint"));
    }
    if let Some((count @ 1.., revision)) = report.left_out {
        summary += &format!(
            "; left out {} that {} has too",
            counted(count, "finding"),
            harmless(revision)
        );
    }
    summary
}
