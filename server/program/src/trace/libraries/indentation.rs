//! The functions that take the common indentation off a text. Each has rules of its own.

use super::texts::split;
use crate::trace::text::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Indentation {
    /// Python's `textwrap.dedent`, which also empties the lines that hold only white space.
    Textwrap,
    /// Python's `inspect.cleandoc`, which treats the first line apart and drops empty lines at both ends.
    Docstring,
    /// The package `dedent`, which overlooks lines with no indentation and trims the result.
    Trimming,
    /// `ts-dedent` and `outdent`, which drop the line break at each end.
    Enclosed,
    /// Rust's `indoc!` and Go's `heredoc`, which drop the first line break.
    Opened,
}

impl Indentation {
    pub(super) fn removed_by(function: &str) -> Option<Indentation> {
        Some(match function {
            "textwrap.dedent" | "github.com/lithammer/dedent.Dedent" => Indentation::Textwrap,
            "inspect.cleandoc" => Indentation::Docstring,
            "dedent" | "dedent.dedent" | "common-tags.stripIndent" => Indentation::Trimming,
            "ts-dedent" | "ts-dedent.dedent" | "outdent" | "outdent.outdent" => {
                Indentation::Enclosed
            }
            "indoc" | "github.com/MakeNowJust/heredoc.Doc" => Indentation::Opened,
            _ => return None,
        })
    }

    pub(super) fn remove<'a>(self, text: &Text<'a>) -> Text<'a> {
        let Some(lines) = split(text, "\n", usize::MAX) else { return Text::gap(None) };
        let indent = |line: &Text<'a>| line.spelled().find(|it| it != ' ' && it != '\t');
        let is_first_apart = !matches!(self, Indentation::Textwrap | Indentation::Trimming);
        let indents = lines.iter().skip(usize::from(is_first_apart)).filter_map(indent);
        let common =
            indents.filter(|it| *it > 0 || self != Indentation::Trimming).min().unwrap_or(0);
        let mut end = 0;
        let cut = Text::join(lines.iter().enumerate().map(|(index, line)| {
            let removed = match indent(line) {
                None if self == Indentation::Textwrap => line.len(),
                own if index == 0 && self == Indentation::Docstring => own.unwrap_or(line.len()),
                _ if index == 0 && is_first_apart => 0,
                own => common.min(own.unwrap_or(line.len())),
            };
            let start = end;
            end = text.len().min(start + line.len() + 1);
            text.slice(start + removed..end)
        }));
        cut.part(|it| match self {
            Indentation::Textwrap => it,
            Indentation::Docstring => it.trim_matches('\n'),
            Indentation::Trimming => it.trim(),
            Indentation::Opened => it.strip_prefix('\n').unwrap_or(it),
            Indentation::Enclosed => {
                let it = it.strip_prefix('\n').unwrap_or(it);
                it.trim_end_matches([' ', '\t']).strip_suffix('\n').unwrap_or(it)
            }
        })
    }
}
