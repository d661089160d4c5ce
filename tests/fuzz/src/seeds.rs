//! First inputs, from the texts that the repository has anyway.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use regex::Regex;
use serde_json::Value;

/// Each seed has the texts of one or more files.
pub(crate) type Seeds = Vec<Vec<String>>;

/// The template of each case in this file of tests/cases, with its data if that is short.
pub(crate) fn cases(name: &str) -> Seeds {
    let seed = |case: Value| {
        let template = case["files"][case["target"].as_str()?].as_str()?;
        let data = case.get("data").map(Value::to_string).filter(|it| it.len() < 200);
        Some([template.to_owned()].into_iter().chain(data).collect())
    };
    cases_in(&repository(&format!("tests/cases/{name}.jsonl"))).filter_map(seed).collect()
}

/// The files of all cases and examples whose names end like this.
pub(crate) fn files(ending: &str) -> Seeds {
    let mut texts = Vec::new();
    for path in below(&repository("docs/examples")).chain(below(&repository("tests/cases"))) {
        if path.extension().is_some_and(|it| it == "jsonl") {
            for case in cases_in(&path) {
                let files = case["files"].as_object().unwrap().iter();
                let wanted = files.filter(|(name, _)| name.ends_with(ending));
                texts.extend(wanted.filter_map(|(_, text)| text.as_str()).map(str::to_owned));
            }
        } else if path.to_string_lossy().ends_with(ending) {
            texts.push(fs::read_to_string(path).unwrap());
        }
    }
    texts.sort();
    texts.dedup();
    texts.into_iter().map(|text| vec![text]).collect()
}

/// The string literals of a file of tests that have `mark` in them, roughly unescaped.
pub(crate) fn literals(tests: &str, mark: &str) -> Seeds {
    let code = fs::read_to_string(repository(tests)).unwrap();
    let literal = Regex::new(r##"(?s)r#"(.*?)"#|"((?:[^"\\]|\\.)*)""##).unwrap();
    let texts = literal.captures_iter(&code).map(|found| match found.get(1) {
        Some(raw) => raw.as_str().to_owned(),
        None => found[2].replace("\\\n", "").replace("\\n", "\n").replace("\\\"", "\""),
    });
    let texts = texts.filter(|text| text.contains(mark));
    // The Rust reader's tests shorten the derive.
    texts.map(|text| vec![text.replace("$0", "").replace("#[S]", "#[derive(Serialize)]")]).collect()
}

pub(crate) fn generated(template: impl Fn(&mut Rng) -> String) -> Seeds {
    (0..100).map(|seed| vec![template(&mut Rng::with_seed(seed))]).collect()
}

/// Single tags of generated templates, since a long template mostly fails before its end.
pub(crate) fn tags(template: impl Fn(&mut Rng) -> String) -> Seeds {
    let tag = Regex::new(r"\{\{[^{}]*[|(][^{}]*\}\}").unwrap();
    let texts: String = (0..1000).map(|seed| template(&mut Rng::with_seed(seed))).collect();
    tag.find_iter(&texts).take(1000).map(|it| vec![it.as_str().to_owned()]).collect()
}

fn cases_in(path: &Path) -> impl Iterator<Item = Value> + use<> {
    let bytes = std::io::Cursor::new(fs::read(path).unwrap());
    serde_json::Deserializer::from_reader(bytes).into_iter().map(Result::unwrap)
}

fn below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path())
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
