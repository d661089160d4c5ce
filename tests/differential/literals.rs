//! Compares the text of random strings, also after a fix, with what each real parser reads.

use std::process::Command;

use fastrand::Rng;
use litrs::Literal;

use crate::harness::{ask, seed};
use crate::strings::{self, Holder};

const COUNT: usize = 2000;

#[test]
#[ignore = "needs `python3` 3.11 or later"]
fn python_toml_and_json() {
    for holder in [&strings::PYTHON, &strings::TOML, &strings::JSON] {
        compare(holder, |files| ask(command("python3", &["literals.py", holder.name]), files));
    }
}

#[test]
#[ignore = "needs Node"]
fn javascript_and_yaml() {
    for holder in [&strings::JAVASCRIPT, &strings::YAML] {
        compare(holder, |files| ask(command("node", &["literals.mjs", holder.name]), files));
    }
}

#[test]
#[ignore = "needs Go"]
fn go() {
    compare(&strings::GO, |files| {
        let mut go = command("go", &["run", "-C", "go", "./literals"]);
        go.env("GOTOOLCHAIN", "local");
        ask(go, files)
    });
}

#[test]
fn rust() {
    let [before, after] = strings::RUST.around;
    let read = |file: &String| {
        // The compiler does this before it reads any token.
        let written = file[before.len()..file.len() - after.len()].replace("\r\n", "\n");
        match Literal::parse(written).ok()? {
            Literal::String(it) if it.suffix().is_empty() => Some(it.value().to_owned()),
            Literal::ByteString(it) if it.suffix().is_empty() => {
                Some(String::from_utf8_lossy(it.value()).into_owned())
            }
            _ => None,
        }
    };
    compare(&strings::RUST, |files| files.iter().map(read).collect());
}

/// The `oracle` gives the text of the string in each file, or nothing if that is not one valid string.
fn compare(holder: &Holder, oracle: impl Fn(&[String]) -> Vec<Option<String>>) {
    let mut rng = Rng::with_seed(seed());
    let (files, say_anything): (Vec<_>, Vec<_>) =
        (0..COUNT).map(|_| holder.generate(&mut rng)).unzip();
    let (mut valid, mut disagreements) = (0, Vec::new());
    let (mut fixed, mut meant) = (Vec::new(), Vec::new());
    for ((file, says_anything), theirs) in files.iter().zip(say_anything).zip(oracle(&files)) {
        let Some(theirs) = theirs else { continue };
        valid += 1;
        match holder.read(file) {
            Some(ours) if ours.text() == theirs => {
                let edits = strings::edits(&mut rng, &theirs);
                if let Some(file) = strings::spelled(file, &ours, &edits) {
                    fixed.push(file);
                    meant.push(ours.edited(&edits));
                } else if says_anything {
                    disagreements.push(format!("{file:?} refuses {edits:?}"));
                }
            }
            ours => {
                let ours = ours.as_ref().map(|it| it.text());
                disagreements.push(format!("{file:?} says {theirs:?}, not {ours:?}"));
            }
        }
    }
    for ((file, meant), theirs) in fixed.iter().zip(&meant).zip(oracle(&fixed)) {
        if theirs.as_ref() != Some(meant) {
            disagreements.push(format!("the fixed {file:?} says {theirs:?}, not {meant:?}"));
        }
    }
    println!("{}: {valid} valid, {} fixed", holder.name, fixed.len());
    disagreements.sort_by_key(String::len);
    disagreements.iter().take(10).for_each(|it| println!("{it}"));
    assert_eq!(disagreements.len(), 0, "disagreements; the shortest are above");
    assert!(valid >= COUNT / 2 && fixed.len() >= COUNT / 4, "too few strings are compared");
}

fn command(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}
