//! The order of the modules inside each crate. Cargo itself keeps the order of the crates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each top-level module of a crate, and the others that it names.
type Graph = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_crate_has_a_cycle_of_top_level_modules() {
    let folders = fs::read_dir(server()).unwrap().map(|it| it.unwrap().path().join("src"));
    let roots = Vec::from_iter(folders.filter(|it| it.is_dir()).chain([server().join("src")]));
    assert!(roots.len() >= 8, "found only {roots:?}");
    let mut cycles = Vec::new();
    for root in roots {
        let graph = graph(&sources(&root));
        assert!(graph.len() > 1, "found no modules in {}", root.display());
        let tangled = in_cycles(graph);
        cycles.extend((!tangled.is_empty()).then(|| format!("{}: {tangled:?}", root.display())));
    }
    assert!(cycles.is_empty(), "these modules use each other:\n{}", cycles.join("\n"));
}

#[test]
fn a_cycle_is_found_however_it_is_spelled() {
    let cycle = |file: &str, text: &str| {
        let root = ("lib.rs", "pub use self::a::{Other, Thing};");
        let files = [root, ("a.rs", "use crate::b::B;"), ("c.rs", "use crate::a;"), (file, text)];
        let sources = files.map(|(file, text)| (PathBuf::from(file), text.to_owned()));
        Vec::from_iter(in_cycles(graph(&sources)).into_keys())
    };
    assert_eq!(cycle("b.rs", "fn f() { crate::a::g() }"), ["a", "b"]);
    assert_eq!(cycle("b.rs", "use crate::{b::{x, y}, Thing};"), ["a", "b"]);
    assert_eq!(cycle("b/mod.rs", "use super::c;"), ["a", "b", "c"]);
    assert_eq!(cycle("b/inner.rs", "use super::super::a::A;"), ["a", "b"]);
    assert!(cycle("b/inner.rs", "use super::a; // crate::a").is_empty());
}

#[test]
fn only_its_own_folder_and_the_list_name_a_host() {
    let sources = sources(&server().join("project/src"));
    let folders = sources.iter().filter_map(|(path, _)| path.strip_prefix("hosts").ok());
    let hosts: BTreeSet<&Path> = folders.filter_map(|it| it.ancestors().nth(1)).collect();
    let hosts = hosts.into_iter().filter(|it| it.iter().count() == 1);
    let hosts = Vec::from_iter(hosts.map(|it| it.to_str().unwrap()));
    assert!(hosts.len() >= 4, "found only {hosts:?}");
    for host in hosts {
        let mention = Regex::new(&format!(r#"\b{host}::|"{}""#, host.replace('_', "-"))).unwrap();
        for (path, text) in sources.iter().filter(|(path, _)| !path.starts_with("hosts")) {
            assert!(!mention.is_match(text), "{} names the host {host}", path.display());
        }
    }
}

fn server() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("server")
}

/// The code below `root` by relative path, less its tests, which may use any module.
fn sources(root: &Path) -> Vec<(PathBuf, String)> {
    let inline_tests = Regex::new(r"#\[cfg\((all\()?test.*\s+mod \w+ \{").unwrap();
    let files = ignore::Walk::new(root).map(|it| it.unwrap().into_path());
    let is_code = |name: &str| name.ends_with(".rs") && !name.ends_with("tests.rs");
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = inline_tests.split(&text).next().unwrap().to_owned();
        (path.strip_prefix(root).unwrap().to_owned(), code)
    };
    files.filter(|path| is_code(&path.to_string_lossy())).map(read).collect()
}

fn graph(sources: &[(PathBuf, String)]) -> Graph {
    let comment = Regex::new(r"(?m)(^|\s)//.*").unwrap();
    let path_start = Regex::new(r"\bcrate::|\b(super::)+").unwrap();
    let export = Regex::new(r"use (?:crate::|self::)?(\w+)::([^;]+);").unwrap();
    let is_root = |path: &Path| path == "lib.rs" || path == "main.rs";
    let root = &sources.iter().find(|(path, _)| is_root(path)).unwrap().1;
    let mut exporters = BTreeMap::new();
    for (_, [module, names]) in export.captures_iter(root).map(|it| it.extract()) {
        exporters.extend(names.split(|it| !is_in_name(it)).map(|name| (name, module)));
    }

    let mut named = Graph::new();
    for (path, text) in sources.iter().filter(|(path, _)| !is_root(path)) {
        let module = path.with_extension("");
        let depth = module.iter().filter(|step| *step != "mod").count();
        let text = comment.replace_all(text, "");
        let from_root = path_start
            .find_iter(&text)
            .filter(|it| it.as_str() == "crate::" || it.len() == depth * "super::".len());
        let top = module.iter().next().unwrap().to_str().unwrap().to_owned();
        let names = from_root.flat_map(|it| first_names(&text[it.end()..]));
        named.entry(top).or_default().extend(names.map(str::to_owned));
    }
    let module_of = |name: &String| match named.contains_key(name) {
        true => Some(name.clone()),
        false => exporters.get(name.as_str()).map(|it| (*it).to_owned()),
    };
    let edges = |(module, names): (&String, &BTreeSet<String>)| {
        (module.clone(), names.iter().filter_map(module_of).filter(|it| it != module).collect())
    };
    named.iter().map(edges).collect()
}

/// The first name of the path that starts `text`, or of each path in the braces that start it.
fn first_names(text: &str) -> Vec<&str> {
    let name_at = |at: usize| text[at..].trim_start().split(|it| !is_in_name(it)).next().unwrap();
    let (mut names, mut depth) = (vec![name_at(0)], 0);
    for (at, character) in text.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match depth {
            ..=0 => break,
            1 if matches!(character, '{' | ',') => names.push(name_at(at + 1)),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Takes away the modules that use no other or that no other uses, until only cycles are left.
fn in_cycles(mut graph: Graph) -> Graph {
    loop {
        let before = graph.clone();
        graph.retain(|module, used| {
            used.retain(|it| before.contains_key(it));
            !used.is_empty() && before.values().any(|it| it.contains(module))
        });
        if graph == before {
            return graph;
        }
    }
}
