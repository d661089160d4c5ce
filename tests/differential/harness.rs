//! Gives the same cases to an engine and to the analysis.
//!
//! An oracle is a program that reads one [`Case`] a line and writes one [`Answer`] a line, as JSON.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::process::Command;
use std::{env, thread};

use base::limits::STACK_BYTES;
use base::rule::Rule;
use base::source::{Source, Span};
use fastrand::Rng;
use project::render::{Data, RenderFailure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use template::output::Rendered;

use crate::memory;

#[derive(Serialize)]
pub(crate) struct Case {
    /// The line of `prompt-lsp.toml` that names the syntax or host.
    pub(crate) engine: &'static str,
    pub(crate) options: BTreeMap<&'static str, bool>,
    pub(crate) template: String,
    pub(crate) partials: BTreeMap<&'static str, String>,
    pub(crate) data: Value,
}

impl Case {
    /// Python compiles no such text. So the check gets the data as its sample, and any error that
    /// it reports must be a failure.
    fn is_format_string(&self) -> bool {
        self.engine.contains("python-") || self.engine == r#"syntax = "langchain""#
    }

    /// Mustache prints something for any data.
    fn can_fail(&self) -> bool {
        !self.engine.contains("mustache")
    }
}

#[derive(Debug, Deserialize)]
struct Answer {
    verdict: Verdict,
    /// The output, or else the message.
    text: String,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Printed,
    /// The template does not compile.
    Refused,
    Failed,
    /// A fault of the engine that we do not copy.
    Crashed,
}

/// Panics unless we agree with `oracle` on `count` cases, and they are a fair mix.
pub(crate) fn compare(oracle: Command, count: usize, mut generate: impl FnMut(&mut Rng) -> Case) {
    let seed = seed();
    let mut rng = Rng::with_seed(seed);
    let cases: Vec<Case> = (0..count).map(|_| generate(&mut rng)).collect();
    let (theirs, ours) = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let ours = builder.spawn_scoped(scope, || cases.iter().map(answer).collect::<Vec<_>>());
        (ask::<Answer>(oracle, &cases), ours.unwrap().join().unwrap())
    });

    let [printed, refused, failed, crashed] =
        [Verdict::Printed, Verdict::Refused, Verdict::Failed, Verdict::Crashed]
            .map(|verdict| theirs.iter().filter(|answer| answer.verdict == verdict).count());
    println!("seed {seed}: {printed} print, {refused} refused, {failed} fail, {crashed} crash");

    let mut disagreements: Vec<_> =
        (0..count).filter(|&at| !agree(&cases[at], &theirs[at], &ours[at])).collect();
    disagreements.sort_by_key(|&at| cases[at].template.len());
    for &at in disagreements.iter().take(10) {
        println!("\n{}\nengine: {:?}\nours:   {:?}", json!(cases[at]), theirs[at], ours[at]);
    }
    assert_eq!(disagreements.len(), 0, "disagreements; the shortest are above");
    assert!(printed >= count / 2, "too few templates render");
    assert!(refused >= count / 10, "too few templates are refused");
    assert!(failed >= count / 30 || !cases[0].can_fail(), "too few templates fail");
    assert!(crashed <= count / 200, "too many cases are not compared");
}

pub(crate) fn node(script: &str) -> Command {
    let mut oracle = Command::new("node");
    oracle.arg(script);
    oracle
}

pub(crate) fn python(script: &str) -> Command {
    let mut oracle = Command::new("python3");
    oracle.arg(script);
    oracle
}

pub(crate) fn seed() -> u64 {
    env::var("SEED").map_or(1, |seed| seed.parse().expect("SEED is a number"))
}

fn agree(case: &Case, theirs: &Answer, ours: &Answer) -> bool {
    // Of all that the oracles print, we leave out only Go's escaping for scripts and styles.
    let has_stand_ins = case.engine == r#"syntax = "go""# && case.options.contains_key("escape");
    let is_same = ours.text == theirs.text || has_stand_ins && fits(&ours.text, &theirs.text);
    match theirs.verdict {
        Verdict::Printed => ours.verdict == Verdict::Printed && is_same,
        Verdict::Crashed => ours.verdict != Verdict::Refused,
        _ if case.is_format_string() => ours.verdict != Verdict::Printed,
        verdict => ours.verdict == verdict,
    }
}

/// Whether the texts are the same, but for what a stand-in of ours takes the place of.
fn fits(ours: &str, theirs: &str) -> bool {
    let mut parts = ours.split(['⟦', '⟧']).step_by(2);
    let Some(rest) = parts.next().and_then(|first| theirs.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = Vec::from_iter(parts.clone()).pop() else { return rest.is_empty() };
    let inner = parts.clone().count() - 1;
    let rest = rest.strip_suffix(last);
    rest.and_then(|rest| {
        parts.take(inner).try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))
    })
    .is_some()
}

pub(crate) fn ask<A: DeserializeOwned>(mut oracle: Command, cases: &[impl Serialize]) -> Vec<A> {
    let mut input = tempfile::tempfile().unwrap();
    for case in cases {
        input.write_all((serde_json::to_string(case).unwrap() + "\n").as_bytes()).unwrap();
    }
    input.rewind().unwrap();
    let output = oracle
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential"))
        .stdin(input)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {oracle:?}: {error}"));
    assert!(output.status.success(), "{oracle:?}: {}", String::from_utf8_lossy(&output.stderr));
    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let answers: Vec<A> = answers.map(Result::unwrap).collect();
    assert_eq!(answers.len(), cases.len());
    answers
}

fn answer(case: &Case) -> Answer {
    let mut config = format!(
        "[[templates]]\nfiles = [\"main.txt\"]\npartials = [\"partials\"]\n{}\n",
        case.engine
    );
    config.extend(case.options.iter().map(|(name, is_on)| format!("options.{name} = {is_on}\n")));
    if case.is_format_string() {
        config.push_str("samples = [\"data.json\"]\n");
    }
    let data = case.data.to_string();
    let partials = case.partials.iter().map(|(name, text)| (format!("partials/{name}.txt"), text));
    let files = [("prompt-lsp.toml", &config), ("main.txt", &case.template), ("data.json", &data)];
    let files = files.map(|(name, text)| (name.to_owned(), text));
    let snapshot = memory::workspace(partials.chain(files)).snapshot();

    let main = memory::path("main.txt");
    let findings = project::check(&snapshot, std::slice::from_ref(&main));
    let data = Source::new(memory::path("data.json"), data);
    let result = project::render(&snapshot, &main.as_path().into(), Data::File(&data));
    let refusal = (findings.into_iter())
        .filter(|finding| finding.location.path() == main)
        .find(|it| is_refusal(it.rule, &result) || case.is_format_string() && it.is_error());
    let (verdict, text) = match (result, refusal) {
        (Ok(rendered), None) => {
            assert!(regions_nest(&rendered), "bad source map: {}", json!(case));
            let messages = rendered.json.as_ref().map(Value::to_string);
            (Verdict::Printed, messages.unwrap_or_else(|| escape_invalid(&rendered.bytes)))
        }
        (Err(RenderFailure::Template(_)), Some(finding)) => (Verdict::Refused, finding.message),
        (Err(RenderFailure::Template(error)), None) => (Verdict::Failed, error.message),
        (Err(RenderFailure::BadInput(findings)), _) => panic!("bad input: {findings:?}"),
        _ => panic!("`check` and `render` disagree: {}", json!(case)),
    };
    Answer { verdict, text }
}

fn is_refusal(rule: Rule, result: &Result<Rendered, RenderFailure>) -> bool {
    // Go looks up functions while it parses. For `.A plus .B`, we report the order of the words.
    let lacks_go_function = matches!(result, Err(RenderFailure::Template(error)) if error.message.starts_with("no function is named"));
    rule == Rule::SyntaxError
        || (lacks_go_function && matches!(rule, Rule::UnknownHelper | Rule::WrongArguments))
}

/// Spells out each byte that is not UTF-8, as an oracle must.
fn escape_invalid(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

/// Whether the regions are in order, and each lies inside or after those before it.
fn regions_nest(rendered: &Rendered) -> bool {
    let mut open = vec![Span::new(0, rendered.bytes.len())];
    rendered.regions.iter().all(|region| {
        let span = region.output;
        while open.pop_if(|last| !last.covers(span) && last.end <= span.start).is_some() {}
        let is_inside = open.last().is_some_and(|last| last.covers(span));
        open.push(span);
        is_inside && span.start <= span.end
    })
}
