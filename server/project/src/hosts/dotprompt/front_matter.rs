//! Splits a file into its settings and its body. Where that fails, Dotprompt sends the whole file.

use std::sync::Arc;

use base::advice::Advice;
use base::data;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::{BOM, Source, Span};
use engines::handlebars::is_space;
use template::parse::{Split, Template};

use super::folders::partial_name;

const FENCE: &str = "---";

pub(super) fn split(source: &Arc<Source>) -> Split {
    split_from(source, 0)
}

/// The runtimes for Go and Python pass over blank lines and comments before the first fence.
pub(super) fn split_below_comments(source: &Arc<Source>) -> Split {
    let lines = source.text().split_inclusive('\n');
    split_from(
        source,
        lines.take_while(|it| it.starts_with('#') || it.trim().is_empty()).map(str::len).sum(),
    )
}

fn split_from(source: &Arc<Source>, fence: usize) -> Split {
    let text = source.text();
    let block = block(text, fence)
        .filter(|it| !it.yaml.is_empty() && partial_name(source.path()).is_none());
    let Some(Block { yaml, end }) = block else {
        return Split { body: Span::new(0, text.len()), front_matter: None };
    };
    let settings = data::parse_front_matter(source, yaml);
    let start = if settings.is_ok() { end } else { 0 };
    let rest = text[start..].trim_start_matches(is_space);
    let start = text.len() - rest.len();
    let body = Span::new(start, start + rest.trim_end_matches(is_space).len());
    Split { body, front_matter: Some(settings) }
}

/// The text between two fences, and the end of the second.
struct Block {
    yaml: Span,
    end: usize,
}

fn block(text: &str, fence: usize) -> Option<Block> {
    // The package's pattern prefers the last line that could start the YAML.
    let starts = line_starts_after(text, fence);
    let last = *starts.last()?;
    let closing = |start: usize, fence: usize| {
        let before = text.get(start..fence)?;
        let yaml = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(['\r', '\n']))?;
        let end = line_starts_after(text, fence).pop()?;
        Some(Block { yaml: Span::new(start, start + yaml.len()), end })
    };
    let mut fences = memchr::memmem::find_iter(&text.as_bytes()[last..], FENCE);
    let later = fences.find_map(|fence| closing(last, last + fence));
    later.or_else(|| starts.iter().rev().find_map(|&start| closing(start, last)))
}

/// The places after each line end in the white space that follows a fence at `fence`.
fn line_starts_after(text: &str, fence: usize) -> Vec<usize> {
    let rest = text[fence..].strip_prefix(FENCE).unwrap_or_default();
    let spaces = &rest[..rest.len() - rest.trim_start_matches(is_space).len()];
    spaces.match_indices(['\r', '\n']).map(|(at, _)| fence + FENCE.len() + at + 1).collect()
}

/// Reports front matter that the model will get to read.
pub(super) fn sent_as_text(template: &Template) -> Option<Finding> {
    let source = &template.source;
    let warn = |span, cause: &str| {
        let message = format!("the front matter is sent to the model as text, because {cause}");
        Finding::new(Rule::FrontMatterSent, source.at(span), message)
    };
    if let Some(settings) = &template.front_matter {
        let mistake = settings.as_ref().err()?;
        return Some(match mistake.message.strip_prefix("this is ") {
            Some(cause) => warn(mistake.location.span, &format!("it is {cause}")),
            None => warn(mistake.location.span, &mistake.message),
        });
    }
    let text = source.text();
    let start = opening_fence(text)?;
    let fence = Span::new(start, start + FENCE.len());
    let mut lines = text[fence.end..].lines().map(str::trim).filter(|line| !line.is_empty());
    let has_known_key = intended_keys(text).any(is_known_key);

    if partial_name(source.path()).is_some() {
        has_known_key.then(|| warn(fence, "a partial has no settings"))
    } else if start > 0 {
        let cause = match text[..start].strip_prefix(BOM) {
            Some("") => "the file starts with a byte order mark",
            _ => "`---` is not the very start of the file",
        };
        let is_blank = text[..start].chars().all(is_space);
        let fix = is_blank.then(|| Fix::new("Start the file with `---`", Span::new(0, start), ""));
        has_known_key.then(|| warn(fence, cause).with_fixes(fix))
    } else if lines.next() == Some(FENCE) {
        Some(warn(fence, "it is empty").advised(Advice::new("remove both lines, or add a setting")))
    } else if text.trim_end().ends_with(&format!("\n{FENCE}")) {
        let fix = Fix::new("End the line", Span::empty(text.len()), "\n");
        Some(warn(fence, "its closing `---` has no line end").with_fixes([fix]))
    } else {
        intended_keys(text).next().map(|_| warn(fence, "no line of just `---` closes it"))
    }
}

/// Where front matter is meant to start, though blank lines and comments may be in its way.
fn opening_fence(text: &str) -> Option<usize> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_matches(is_space);
        if content == FENCE {
            return Some(start + line.find(FENCE)?);
        }
        if !content.is_empty() && !content.starts_with('#') && !content.starts_with("{{!") {
            break;
        }
        start += line.len();
    }
    None
}

/// The top-level keys of what is meant as front matter, however broken it is.
pub(super) fn intended_keys(text: &str) -> impl Iterator<Item = &str> {
    let rest = opening_fence(text).map_or("", |start| &text[start..]);
    let lines = rest.lines().skip(1).take_while(|line| !line.starts_with(FENCE));
    lines.filter_map(|line| {
        let key = line.split_once(':')?.0.trim_matches(['"', '\'']);
        let is_word = key.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
        (is_word && key.starts_with(|c: char| c.is_ascii_lowercase())).then_some(key)
    })
}

/// The keys that the package keeps as they are.
pub(super) fn is_known_key(key: &str) -> bool {
    const KEYS: &str = "name description variant version model config tools toolDefs input output";
    KEYS.split(' ').any(|known| known == key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_is_the_one_that_the_packages_pattern_finds() {
        let pattern = r"^---\s*(?:\r\n|\r|\n)((?s:.*?))(?:\r\n|\r|\n)---\s*(?:\r\n|\r|\n)";
        let pattern = regex::Regex::new(pattern).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let pieces = (0..8).map(|_| rng.choice([FENCE, "-", "\n", "\r", " ", "a"]).unwrap());
            let text: String = [FENCE].into_iter().chain(pieces).collect();
            let expected =
                pattern.captures(&text).map(|it| (it.get(1).unwrap().range(), it[0].len()));
            assert_eq!(block(&text, 0).map(|it| (it.yaml.range(), it.end)), expected, "{text:?}");
        }
    }
}
