//! `diff --format markdown`
//!
//! All that comes from the repository stands in code, where GitHub reads no markup and no `@name`.

use base::limits::MAX_MARKDOWN_BYTES;
use base::markdown::{block, code};
use project::diff::{Change, Section, sections};

use super::Report;
use super::excerpt::{Row, rows};
use super::wording::Wording;
use crate::cli::text::counted;

/// How much one part of the page may show.
#[derive(Clone, Copy)]
struct Room {
    /// The items of a list.
    items: usize,
    /// The bytes of an excerpt.
    bytes: usize,
}

/// Each is tried in turn, so that one huge change does not push the others off the page.
const ROOMS: [Room; 6] = [
    Room { items: usize::MAX, bytes: MAX_MARKDOWN_BYTES },
    Room { items: 300, bytes: 20_000 },
    Room { items: 200, bytes: 6000 },
    Room { items: 100, bytes: 2000 },
    Room { items: 50, bytes: 800 },
    Room { items: 20, bytes: 400 },
];
/// A longer list is folded.
const OPEN_ITEMS: usize = 10;
const HOW_TO_SEE_ALL: &str = "`prompt-lsp diff` shows all.";

pub(super) fn page(report: &Report<'_>) -> String {
    let wording = Wording { report, quote: code };
    let sections = sections(&report.comparison.changes);
    let excerpts =
        sections.iter().map(|it| Vec::from_iter(rows(it, report).iter().map(Row::plain)));
    let excerpts = Vec::from_iter(excerpts);
    let parts = |room: Room| {
        let mut parts = vec![format!("### {}\n\n", wording.summary())];
        parts.extend(wording.caveats().iter().map(|it| format!("Note: {it}.\n\n")));
        let listed = wording.listed().map(|(word, it)| format!("{word}: {}", item(wording, it)));
        parts.push(list(listed.collect(), room));
        let sections = sections.iter().zip(&excerpts);
        parts.extend(sections.map(|(it, excerpt)| section(wording, it, excerpt, room)));
        parts
    };
    let fits =
        |parts: &Vec<String>| parts.iter().map(String::len).sum::<usize>() <= MAX_MARKDOWN_BYTES;
    let [larger @ .., least] = ROOMS;
    let parts = larger.into_iter().map(parts).find(fits).unwrap_or_else(|| parts(least));
    let shown = fitting(&parts, MAX_MARKDOWN_BYTES);
    match parts.len() - shown {
        0 => parts.concat(),
        more => {
            let more = counted(more, "more change");
            format!(
                "{}This page has no room for {more}. {HOW_TO_SEE_ALL}\n",
                parts[..shown].concat()
            )
        }
    }
}

fn section(wording: Wording<'_>, section: &Section<'_>, excerpt: &[String], room: Room) -> String {
    let mut text = match section.prompts[..] {
        [prompt] => {
            let causes = wording.causes(section).map(|it| format!("; changed by {it}"));
            let (name, facts) = (wording.name(prompt.name()), wording.facts(prompt));
            format!("#### {name}\n\n{facts}{}\n\n", causes.unwrap_or_default())
        }
        _ => {
            let items = section.prompts.iter().map(|it| item(wording, it)).collect();
            format!("#### {}\n\n{}", wording.reach(section), list(items, room))
        }
    };
    let failures = section.differences.iter().filter_map(|it| wording.failure(it));
    text.extend(failures.map(|it| format!("> {it}\n\n")));
    if !excerpt.is_empty() {
        text += &fenced(excerpt, room);
    }
    text
}

fn fenced(lines: &[String], room: Room) -> String {
    let whole = lines.join("\n");
    let end = whole.floor_char_boundary(room.bytes);
    if end == whole.len() {
        return block("diff", &whole) + "\n\n";
    }
    let more = counted(whole.len() - end, "more byte");
    format!(
        "{}\n\nCut before {more}. {HOW_TO_SEE_ALL}\n\n",
        block("diff", &format!("{}…", &whole[..end]))
    )
}

fn item(wording: Wording<'_>, change: &Change) -> String {
    format!("{}: {}", wording.name(change.name()), wording.facts(change))
}

fn list(items: Vec<String>, room: Room) -> String {
    let more = items.len().checked_sub(room.items).filter(|&more| more > 0);
    let more = more.map(|it| format!("and {it} more"));
    let lines =
        String::from_iter(items.iter().take(room.items).chain(&more).map(|it| format!("- {it}\n")));
    match items.len() {
        0 => lines,
        1..=OPEN_ITEMS => lines + "\n",
        count => format!("<details><summary>{count} prompts</summary>\n\n{lines}\n</details>\n\n"),
    }
}

/// How many of the first parts have no more than this many bytes together.
fn fitting(parts: &[String], bytes: usize) -> usize {
    let left = |left: &mut usize, part: &String| left.checked_sub(part.len()).map(|it| *left = it);
    parts.iter().scan(bytes, left).count()
}
