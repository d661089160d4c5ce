//! Splits a file into its settings and its body. Where that fails, Dotprompt sends the whole file.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::claims::pattern;
use super::folders::partial_name;
use crate::data::{self, Node};
use crate::finding::{Finding, Fix};
use crate::rules::{Advice, Rule};
use crate::source::{Source, Span};
use crate::syntax::handlebars::is_space;

const FENCE: &str = "---";
const BOM: char = '\u{feff}';

pub(super) struct Document {
    /// The text that Handlebars gets.
    pub(super) body: Span,
    /// `Err` holds the mistake in the YAML.
    pub(super) settings: Option<Result<Node, Finding>>,
}

pub(super) fn read(source: &Arc<Source>) -> Document {
    let text = source.text();
    let block =
        block(text).filter(|it| !it.yaml.is_empty() && partial_name(source.path()).is_none());
    let Some(Block { yaml, end }) = block else {
        return Document { body: Span::new(0, text.len()), settings: None };
    };
    let settings = data::parse_front_matter(source, yaml);
    let start = if settings.is_ok() { end } else { 0 };
    let rest = text[start..].trim_start_matches(is_space);
    let start = text.len() - rest.len();
    let body = Span::new(start, start + rest.trim_end_matches(is_space).len());
    Document { body, settings: Some(settings) }
}

/// The text between two fences, and the end of the second.
struct Block {
    yaml: Span,
    end: usize,
}

fn block(text: &str) -> Option<Block> {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let (spaces, line_end) = (r"[\s\x{feff}&&[^\x85]]*", r"(?:\r\n|\r|\n)");
        pattern(&format!("^{FENCE}{spaces}{line_end}((?s:.*?)){line_end}{FENCE}{spaces}{line_end}"))
    });
    let found = BLOCK.captures(text)?;
    Some(Block { yaml: found.get(1)?.range().into(), end: found.get(0)?.end() })
}

/// Reports front matter that the model will get to read.
pub(super) fn sent_as_text(source: &Arc<Source>, document: &Document) -> Option<Finding> {
    let warn = |span, cause: &str| {
        let message = format!("the front matter is sent to the model as text, because {cause}");
        Finding::new(Rule::FrontMatterSent, source.at(span), message)
    };
    if let Some(settings) = &document.settings {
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
