//! `diff --format human`

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use project::diff::{Change, Mark, sections};

use super::Report;
use super::excerpt::{Row, rows, sign};
use super::wording::Wording;

const HEADING: Style = Style::new().bold();
const FAILURE: Style = AnsiColor::Red.on_default().bold();

pub(super) fn write(out: &mut dyn Write, report: &Report<'_>, has_colour: bool) -> io::Result<()> {
    let (wording, changes) = (Wording::plain(report), &report.comparison.changes);
    if changes.is_empty() {
        return Ok(());
    }
    let painted = |style: Style, text: &str| match has_colour {
        true => format!("{style}{text}{style:#}"),
        false => text.to_owned(),
    };
    let line_for = |it: &Change| format!("{}: {}", wording.name(it.name()), wording.facts(it));
    for section in sections(changes) {
        if let [prompt] = section.prompts[..] {
            writeln!(out, "{}", painted(HEADING, &line_for(prompt)))?;
            wording
                .causes(&section)
                .iter()
                .try_for_each(|it| writeln!(out, "  changed by {it}"))?;
        } else {
            writeln!(out, "{}", painted(HEADING, &wording.reach(&section)))?;
            section.prompts.iter().try_for_each(|it| writeln!(out, "  {}", line_for(it)))?;
        }
        for failure in section.differences.iter().filter_map(|it| wording.failure(it)) {
            writeln!(out, "  {}", painted(FAILURE, &failure))?;
        }
        for row in rows(&section, report) {
            writeln!(out, "{}", if has_colour { coloured(&row) } else { row.plain() })?;
        }
        writeln!(out)?;
    }
    let mut listed = wording.listed().peekable();
    while let Some((word, change)) = listed.next() {
        writeln!(out, "{word:7}  {}", line_for(change))?;
        if listed.peek().is_none() {
            writeln!(out)?;
        }
    }
    writeln!(out, "{}", wording.summary())
}

/// Inside a line, the two colours also differ in their stroke, for those who cannot tell them apart.
fn coloured(row: &Row) -> String {
    let painted = |style: Style, text: &str| format!("{style}{text}{style:#}");
    let (red, green) = (AnsiColor::Red.on_default(), AnsiColor::Green.on_default());
    match row {
        Row::Break(_) => painted(AnsiColor::Cyan.on_default(), &row.plain()),
        Row::Line(Mark::Same, _) => row.plain(),
        Row::Line(Mark::Removed, _) => painted(red, &row.plain()),
        Row::Line(Mark::Added, _) => painted(green, &row.plain()),
        Row::Line(mark @ Mark::Edited, pieces) => {
            let pieces = pieces.iter().map(|piece| match piece.mark {
                Mark::Removed => painted(red.strikethrough(), &piece.text),
                Mark::Added => painted(green.underline(), &piece.text),
                Mark::Same | Mark::Edited => piece.text.clone(),
            });
            format!("{} {}", sign(*mark), String::from_iter(pieces))
        }
    }
}
