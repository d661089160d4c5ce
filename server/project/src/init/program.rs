//! What the project's source and manifests say about templates.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use base::source::Source;
use db::Snapshot;
use rayon::prelude::*;

use super::candidates::{Candidate, is_for_tests, is_vendored};
use super::marks::{Family, Marks};
use super::{extension_of, folder_of, name_of, pattern, relative};
use crate::prose::names_model_library;

#[derive(Default)]
pub(super) struct Program {
    /// Whether it depends on a library for language models.
    pub(super) calls_models: bool,
    /// The manifests, and the source files that have to do with templates.
    files: Vec<Code>,
    /// The files that name each candidate.
    readers: HashMap<PathBuf, Vec<usize>>,
}

pub(super) struct Code {
    source: Arc<Source>,
    /// The template engine that it imports or depends on.
    pub(super) engine: Option<Family>,
    pub(super) is_manifest: bool,
    /// Whether it may give helpers or partials to an engine.
    pub(super) registers: bool,
    pub(super) speaks_of_models: bool,
}

const SOURCES: &[&str] = &[
    "rs", "go", "py", "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "java", "kt", "cs",
    "rb",
];

impl Program {
    pub(super) fn read(
        snapshot: &Snapshot,
        root: &Path,
        files: &[PathBuf],
        candidates: &[Candidate],
    ) -> Program {
        let mut by_name: HashMap<&str, Vec<&Candidate>> = HashMap::new();
        for candidate in candidates {
            by_name.entry(name_of(candidate.path())).or_default().push(candidate);
        }
        by_name
            .retain(|_, all| all.iter().any(|it| it.is_named_template || it.marks != Marks::None));
        let (names, namesakes): (Vec<_>, Vec<_>) = by_name.into_iter().unzip();
        let Some(search) = AhoCorasick::new(&names).ok().filter(|_| !names.is_empty()) else {
            return Program::default();
        };

        let read = |path: &PathBuf| {
            let code = Code::read(snapshot, root, path)?;
            let found = search.find_overlapping_iter(code.text());
            let found = found.filter(|it| is_file_name(code.text(), it.start(), it.end()));
            let named = found.flat_map(|it| code.choose(&namesakes[it.pattern()]));
            let named = Vec::from_iter(named.map(Path::to_owned));
            let matters = code.is_manifest || code.engine.is_some() || code.registers;
            (matters || !named.is_empty()).then_some((code, named))
        };
        let mut program = Program::default();
        for (code, named) in files.par_iter().filter_map(read).collect::<Vec<_>>() {
            for path in named {
                program.readers.entry(path).or_default().push(program.files.len());
            }
            program.calls_models |= code.is_manifest && names_model_library(code.text());
            program.files.push(code);
        }
        program
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Code> {
        self.files.iter()
    }

    /// The source files that name `candidate`.
    pub(super) fn readers(&self, candidate: &Candidate) -> impl Iterator<Item = &Code> {
        self.readers.get(candidate.path()).into_iter().flatten().map(|index| &self.files[*index])
    }
}

impl Code {
    fn read(snapshot: &Snapshot, root: &Path, path: &Path) -> Option<Code> {
        let is_manifest = pattern!(
            r"^(?:Cargo\.toml|package\.json|go\.mod|pyproject\.toml|requirements.*\.txt|Pipfile"
            r"|setup\.(?:py|cfg)|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|.*\.csproj)$"
        )
        .is_match(name_of(path));
        if !is_manifest && !SOURCES.contains(&extension_of(path)) {
            return None;
        }
        let place = relative(root, path).to_lowercase();
        if is_vendored(&place) || is_for_tests(&place) || place.ends_with(".min.js") {
            return None;
        }
        let source = snapshot.source(path).ok()?;
        let text = source.text();
        let registers = pattern!(
            r"[rR]egister_?(?:[hH]elper|[pP]artial|[fF]ilter|[fF]unction)|FuncMap|\.Funcs\("
            r"|\.(?:filters|globals|tests)(?:\[|\.update)|add_?(?:[fF]ilter|function|[gG]lobal|test)\("
        );
        let holds_helpers =
            pattern!(r"(?:handlebars|hbs|jinja|template|prompt).*(?:helper|filter)");
        Some(Code {
            engine: engine_of(path, text, is_manifest),
            is_manifest,
            registers: !is_manifest && (registers.is_match(text) || holds_helpers.is_match(&place)),
            speaks_of_models: pattern!(r"[pP]rompt|PROMPT|LLM|llm").is_match(text)
                || names_model_library(text),
            source,
        })
    }

    pub(super) fn path(&self) -> &Path {
        self.source.path()
    }

    pub(super) fn text(&self) -> &str {
        self.source.text()
    }

    pub(super) fn is_rust(&self) -> bool {
        extension_of(self.path()) == "rs" || name_of(self.path()) == "Cargo.toml"
    }

    /// Which files of one name it means: the only one, or those whose folder it is in or names too.
    fn choose<'a>(&self, namesakes: &[&'a Candidate]) -> Vec<&'a Path> {
        let is_meant = |path: &&Path| {
            let folder = folder_of(path);
            namesakes.len() == 1
                || folder == folder_of(self.path())
                || self.text().contains(name_of(folder))
        };
        namesakes.iter().map(|it| it.path()).filter(is_meant).collect()
    }
}

/// Whether the text at this place ends a string or is embedded. A comment may merely point to a file.
fn is_file_name(text: &str, start: usize, end: usize) -> bool {
    let (before, after) = (&text[..start], &text[end..]);
    let words = before.bytes().rev().take(200).take_while(|byte| *byte != b'\n').count();
    let line = before.as_bytes()[start - words..].trim_ascii_start();
    let is_comment = line.starts_with(b"//") || line.starts_with(b"# ") || line.starts_with(b"* ");
    before.ends_with(['"', '\'', '`', '/', '\\', ' '])
        && (line.starts_with(b"//go:embed")
            || !is_comment && after.starts_with(['"', '\'', '`', '?']))
}

fn engine_of(path: &Path, text: &str, is_manifest: bool) -> Option<Family> {
    let uses = match is_manifest {
        true => pattern!(r"(?i-u)(handlebars|pybars)|(jinja|nunjucks|\btera\b)"),
        false => pattern!(
            r#"(["'/]handlebars["'/]|handlebars::|Handlebars(?:\.|::)|/raymond|import pybars)"#
            r#"|((?:import|from) jinja2|minijinja|tera::|["'/]nunjucks["']|huggingface/jinja|/gonja)"#
        ),
    };
    if extension_of(path) == "go" && text.contains("\"text/template\"") {
        return Some(Family::Go);
    }
    Some(if uses.captures(text)?.get(1).is_some() { Family::Handlebars } else { Family::Jinja })
}
