//! On generated templates, the samples reach nearly all the branches that any data can reach.
//!
//! What can be reached is measured by a random search that shares no code with the one under test.
//! It mutates the generators' own data and our samples, and builds on whatever gets somewhere new.
//! `SCALE=5` makes it five times as many templates, each with five times as many renders.

use std::collections::HashSet;
use std::env;

use fastrand::Rng;
use project::binding::Lens;
use project::claims::binding_of;
use project::render::{all_samples, render_with};
use serde_json::{Value, json};
use template::trail::{ForkKind, Trail, Way};

use crate::generate::{self, dotprompt, go, handlebars, jinja, mustache, nunjucks};
use crate::memory;

const RENDERS: usize = 100;

struct Language {
    /// The lines of `prompt-lsp.toml` that set up the engine.
    engine: &'static str,
    /// How many templates are tried.
    count: usize,
    partials: &'static [&'static str],
    template: fn(&mut Rng, &[&str]) -> String,
    data: fn(&mut Rng) -> Value,
}

const JINJA: Language = Language {
    engine: "syntax = 'jinja'\noptions = { do = true, loop-controls = true }",
    count: 12,
    partials: jinja::PARTIALS,
    template: jinja::template,
    data: jinja::data,
};

const HANDLEBARS: Language = Language {
    engine: "syntax = 'handlebars'",
    count: 6,
    partials: handlebars::PARTIALS,
    template: |rng, partials| handlebars::template(rng, partials, &[]),
    data: generate::data,
};

#[test]
fn of_jinja() {
    measure(&JINJA);
}

#[test]
fn of_minijinja() {
    measure(&Language { engine: "syntax = 'minijinja'", ..JINJA });
}

#[test]
fn of_nunjucks() {
    let (partials, template) = (nunjucks::PARTIALS, nunjucks::template);
    measure(&Language { engine: "syntax = 'nunjucks'", partials, template, ..JINJA });
}

#[test]
fn of_handlebars() {
    measure(&HANDLEBARS);
}

#[test]
fn of_the_handlebars_crate() {
    // Unoptimised, the crate takes long to compile a template, which it does for each render.
    measure(&Language { engine: "syntax = 'handlebars-rust'", count: 2, ..HANDLEBARS });
}

#[test]
fn of_dotprompt() {
    measure(&Language { engine: "host = 'dotprompt'", template: dotprompt::body, ..HANDLEBARS });
}

#[test]
fn of_mustache() {
    let (partials, template) = (mustache::PARTIALS, mustache::template);
    measure(&Language { engine: "syntax = 'mustache'", partials, template, ..HANDLEBARS });
}

#[test]
fn of_go() {
    let template = |rng: &mut Rng, _: &[&str]| go::template(rng, &[]);
    measure(&Language {
        engine: "syntax = 'go'",
        partials: &[],
        template,
        data: go::data,
        count: 12,
    });
}

fn measure(language: &Language) {
    let scale = env::var("SCALE").map_or(1, |it| it.parse().expect("SCALE is a number"));
    let (mut templates, mut samples, mut reached, mut reachable) = (0, 0, 0, 0);
    for seed in 0..(100 * language.count * scale) as u64 {
        let Some(outcome) = try_one(language, &mut Rng::with_seed(seed), RENDERS * scale) else {
            continue;
        };
        templates += 1;
        samples += outcome.samples;
        reached += outcome.reached;
        reachable += outcome.reachable;
        if templates == language.count * scale {
            break;
        }
    }
    let engine = language.engine.lines().next().unwrap();
    println!("{engine}: {samples} samples of {templates} templates reach {reached} of {reachable}");
    assert_eq!(templates, language.count * scale, "too few templates have branches and render");
    assert!(reached * 100 >= reachable * 95, "{reached} of {reachable}");
}

struct Outcome {
    samples: usize,
    reached: usize,
    reachable: usize,
}

/// Gives nothing for a template that has no branch, or that fails with the generator's own data.
fn try_one(language: &Language, rng: &mut Rng, renders: usize) -> Option<Outcome> {
    let Language { engine, partials, template, .. } = language;
    let mut files = vec![("main.txt".to_owned(), template(rng, partials))];
    // A partial calls only those after it, so there is no cycle.
    for (at, name) in partials.iter().enumerate() {
        files.push((format!("partials/{name}.txt"), template(rng, &partials[at + 1..])));
    }
    let mutator = Mutator::new(files.iter().map(|(_, text)| &**text));
    let config = format!("[[templates]]\nfiles = ['main.txt']\npartials = ['partials']\n{engine}");
    files.push(("prompt-lsp.toml".to_owned(), config));
    let snapshot = memory::workspace(files.clone()).snapshot();
    let binding = binding_of(&snapshot, &memory::path("main.txt").as_path().into()).unwrap();
    binding.parse(&snapshot).ok()?.compiled().ok()?;

    let trail = Trail::default();
    let branches_with = |data: &Value| {
        let lens = Lens { trail: Some(&trail), ..Lens::default() };
        let renders = render_with(&snapshot, &binding, data, lens).is_ok();
        let ways = trail.take().0.into_iter();
        Vec::from_iter(ways.filter(|it| renders && trail.fork_of(*it).kind == ForkKind::Branch))
    };
    // Whether a template counts must not depend on how well we do on it.
    (0..5).find(|_| !branches_with(&(language.data)(rng)).is_empty())?;
    let samples = all_samples(&snapshot, &binding.template);
    let reached: HashSet<Way> = samples.iter().flat_map(|it| branches_with(&it.data)).collect();

    let mut reachable = reached.clone();
    let mut corpus = Vec::from_iter(samples.iter().map(|it| Value::clone(&it.data)));
    let mut found = HashSet::new();
    for _ in 0..renders {
        let mut data = if rng.bool() { (language.data)(rng) } else { rng.choice(&corpus)?.clone() };
        (0..rng.u8(..4)).for_each(|_| mutator.mutate(rng, &mut data));
        let ways = branches_with(&data);
        for way in ways.iter().filter(|it| reachable.insert(**it)) {
            let location = trail.fork_of(*way).location;
            let file = location.path().file_name().unwrap().display();
            println!("missed: {:?} in {file} is never {}", location.text(), way.holds);
        }
        if ways.into_iter().filter(|it| found.insert(*it)).count() > 0 {
            corpus.push(data);
        }
    }
    Some(Outcome { samples: samples.len(), reached: reached.len(), reachable: reachable.len() })
}

/// Changes data at random, with the words and literals of the templates.
struct Mutator {
    words: Vec<String>,
    values: Vec<Value>,
}

impl Mutator {
    fn new<'t>(texts: impl Iterator<Item = &'t str>) -> Mutator {
        let text = String::from_iter(texts);
        let words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let words = Vec::from_iter(words.map(str::to_owned));
        let mut values =
            vec![json!(null), json!(true), json!(false), json!(""), json!([]), json!({})];
        let quoted = text
            .split(['\'', '"'])
            .filter(|it| it.chars().all(|it| it.is_alphanumeric() || it == ' '));
        values.extend(quoted.map(Value::from));
        values.extend(words.iter().filter_map(|it| it.parse::<u8>().ok()).map(Value::from));
        Mutator { words, values }
    }

    fn mutate(&self, rng: &mut Rng, data: &mut Value) {
        let inner = match data {
            Value::Object(fields) => {
                let key = match rng.u8(..4) {
                    0 => rng.choice(&self.words).cloned(),
                    _ => rng.choice(Vec::from_iter(fields.keys())).cloned(),
                };
                let Some(key) = key else { return };
                if rng.u8(..8) == 0 {
                    fields.shift_remove(&key);
                    return;
                }
                fields.entry(key).or_insert(Value::Null)
            }
            Value::Array(items) if !items.is_empty() => {
                let index = rng.usize(..items.len());
                &mut items[index]
            }
            _ => return,
        };
        match rng.u8(..4) {
            0 | 1 if inner.is_object() || inner.is_array() => self.mutate(rng, inner),
            0 | 2 => *inner = rng.choice(&self.values).unwrap().clone(),
            _ => {
                *inner = generate::data(rng)[rng.choice(["a", "n", "s", "xs", "o"]).unwrap()].take()
            }
        }
    }
}
