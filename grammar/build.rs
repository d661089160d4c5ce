//! Compiles the generated parser and the scanner of each grammar.

use std::path::Path;

const GRAMMARS: &[&str] = &["go", "handlebars", "jinja"];

fn main() {
    for name in GRAMMARS {
        let sources = Path::new(name).join("src");
        cc::Build::new()
            .std("c11")
            .include(&sources)
            .files([sources.join("parser.c"), sources.join("scanner.c")])
            .flag_if_supported("-Wno-unused-parameter")
            .compile(&format!("tree-sitter-prompt-{name}"));
        println!("cargo::rerun-if-changed={}", sources.display());
    }
}
