use std::path::{Path, PathBuf};

use db::Snapshot;

use super::{go, python, rust, typescript};
use crate::fixture::{root, snapshot};

type Find = fn(&Snapshot, &Path, &str) -> Option<PathBuf>;

/// Each import comes with the path that it finds, which is empty if it finds none.
#[track_caller]
fn check(find: Find, files: &[(&str, &str)], from: &str, imports: &[(&str, &str)]) {
    let snapshot = snapshot(files);
    for (import, expected) in imports {
        let expected = (!expected.is_empty()).then(|| root().join(expected));
        assert_eq!(find(&snapshot, &root().join(from), import), expected, "{import}");
    }
}

#[test]
fn python_finds_modules_packages_and_namespaces() {
    let files = [
        ("pyproject.toml", "[project]\ndependencies = ['docker>=7']"),
        ("docker/build.py", ""),
        ("assets/logo.png", ""),
        ("src/app/__init__.py", ""),
        ("src/app/llm/openai.py", ""),
        ("src/app/llm/json.py", ""),
        ("src/app/llm/client.py", ""),
    ];
    let imports = [
        ("app", "src/app/__init__.py"),
        ("app.llm", "src/app/llm"),
        ("app.llm.openai", "src/app/llm/openai.py"),
        (".", "src/app/llm"),
        ("..", "src/app/__init__.py"),
        ("..llm.json", "src/app/llm/json.py"),
        (".missing", ""),
        ("openai", ""),
        ("json", ""),
        ("docker", ""),
        ("assets", ""),
        ("", ""),
        ("..........", ""),
    ];
    check(python::find, &files, "src/app/llm/client.py", &imports);
}

#[test]
fn a_python_script_sees_its_own_folder() {
    let files = [
        ("setup.py", ""),
        ("tools/prompts.py", ""),
        ("app/__init__.py", ""),
        ("app/texts.py", ""),
        ("app/run.py", "if __name__ == '__main__': pass"),
    ];
    check(python::find, &files, "tools/run.py", &[("prompts", "tools/prompts.py")]);
    check(python::find, &files, "tools/prompts.py", &[("prompts", "")]);
    check(python::find, &files, "app/run.py", &[("texts", "app/texts.py")]);
    check(python::find, &files, "app/other.py", &[("texts", "")]);
}

#[test]
fn python_finds_the_other_projects_of_a_monorepo() {
    let mut files = vec![
        ("libs/api/pyproject.toml", "[project]\ndependencies = ['Acme-Core[all]']"),
        (
            "libs/core/pyproject.toml",
            "[project]\nname = 'acme.core'\n[tool.setuptools.packages.find]\nwhere = ['lib']",
        ),
        ("libs/core/lib/core/prompts.py", ""),
        ("tools/extra/pyproject.toml", ""),
        ("tools/extra/extra/__init__.py", ""),
        ("tools/extra/loose.py", ""),
    ];
    let core = ("core.prompts", "libs/core/lib/core/prompts.py");
    check(python::find, &files, "libs/api/api/main.py", &[core, ("extra", "")]);
    files.push((".git/HEAD", ""));
    let imports = [core, ("extra", "tools/extra/extra/__init__.py"), ("loose", "")];
    check(python::find, &files, "libs/api/api/main.py", &imports);
}

#[test]
fn typescript_finds_relative_files() {
    let files = [
        "a.ts",
        "b.js",
        "b.d.ts",
        "c.mts",
        "d/index.jsx",
        "d.md",
        "index.ts",
        "node_modules/e/index.js",
    ];
    let imports = [
        ("./a.js", "a.ts"),
        ("./b", "b.js"),
        ("./c.mjs", "c.mts"),
        ("./d", "d/index.jsx"),
        ("./d.md?raw", "d.md"),
        (".", "index.ts"),
        ("./node_modules/e", ""),
        ("e", ""),
        ("a", ""),
        ("", ""),
    ];
    check(typescript::find, &files.map(|it| (it, "")), "main.ts", &imports);
}

#[test]
fn typescript_follows_the_paths_of_a_config() {
    let files = [
        (
            "base.json",
            "\u{feff}// Shared.\r\n{\"extends\": \"./app/tsconfig.json\", \"compilerOptions\": {\"paths\": {\"@/*\": [\"none/*\", \"lib/*\"], \"@/own/*\": [\"${configDir}/*\"],}}}",
        ),
        (
            "app/tsconfig.json",
            r#"{"extends": ["../base"], "references": [{"path": "./web.json"}]}"#,
        ),
        ("app/web.json", r#"{"compilerOptions": {"baseUrl": "src"}}"#),
        ("app/src/b.ts", ""),
        ("lib/a.ts", ""),
    ];
    let imports = [("@/a", "lib/a.ts"), ("@/own/src/b", "app/src/b.ts"), ("b", "app/src/b.ts")];
    check(typescript::find, &files, "app/src/main.ts", &imports);
}

#[test]
fn typescript_finds_the_packages_of_a_workspace() {
    let core = r#"{"name": "@acme/core", "exports": {
        ".": {"types": "./dist/index.d.ts", "import": "./dist/esm/index.mjs"},
        "./texts/*": "./texts/*.md", "./texts/hidden": null}}"#;
    let app =
        r##"{"imports": {"#own/*": "./src/*.js"}, "dependencies": {"far": "file:../../far"}}"##;
    let members = [
        ("packages/core/package.json", core),
        ("packages/core/src/index.ts", ""),
        ("packages/core/texts/a.md", ""),
        ("packages/core/texts/hidden.md", ""),
        ("packages/old/package.json", r#"{"name": "old", "main": "lib"}"#),
        ("packages/old/lib/index.js", ""),
        ("packages/app/package.json", app),
        ("packages/app/src/a.ts", ""),
        ("far/package.json", r#"{"name": "unlisted"}"#),
        ("far/util/index.ts", ""),
        ("far/index.ts", ""),
    ];
    let imports = [
        ("@acme/core", "packages/core/src/index.ts"),
        ("@acme/core/texts/a", "packages/core/texts/a.md"),
        ("@acme/core/texts/hidden", ""),
        ("old", "packages/old/lib/index.js"),
        ("#own/a", "packages/app/src/a.ts"),
        ("far/util", "far/util/index.ts"),
        ("unlisted", ""),
    ];
    for top in [
        ("package.json", r#"{"workspaces": ["./packages/*"]}"#),
        ("pnpm-workspace.yaml", "packages:\n  - '**'\n  - '!far'\n"),
    ] {
        check(typescript::find, &[&members[..], &[top]].concat(), "packages/app/main.ts", &imports);
    }
}

#[test]
fn go_finds_the_modules_that_are_on_disk() {
    let own = "module example.com/app // Ours.\r\nreplace (\r\n\texample.com/old v1.0.0 => ../old\r\n\texample.com/far => example.com/fork v1.0.0\r\n)\r\n";
    let files = [
        ("go.work", "use (\n\t./app\n\t./lib\n)\n"),
        ("app/go.mod", own),
        ("app/inner/a.go", ""),
        ("lib/go.mod", "module \"example.com/app/lib\""),
        ("old/deep/a.go", ""),
    ];
    let imports = [
        ("example.com/app/inner", "app/inner"),
        ("example.com/app/lib", "lib"),
        ("example.com/old/deep", "old/deep"),
        ("example.com/application", ""),
        ("example.com/far", ""),
        ("fmt", ""),
    ];
    check(go::find, &files, "app/main.go", &imports);
}

#[test]
fn rust_finds_modules_and_crates() {
    let files = [
        ("Cargo.toml", "[workspace.dependencies]\nacme-core = { path = 'core' }"),
        ("core/Cargo.toml", "[lib]\npath = 'core.rs'"),
        ("core/core.rs", "mod a;"),
        ("core/a.rs", "pub mod b;"),
        ("core/a/b/mod.rs", ""),
        (
            "app/Cargo.toml",
            "[package]\nname = 'my-app'\n[dependencies]\nacme-core.workspace = true\nserde = '1'",
        ),
        ("app/src/lib.rs", ""),
    ];
    check(rust::child, &files, "core/core.rs", &[("a", "core/a.rs"), ("b", "")]);
    check(rust::child, &files, "core/a.rs", &[("b", "core/a/b/mod.rs")]);
    check(
        |it, from, _| rust::parent(it, from),
        &files,
        "core/a/b/mod.rs",
        &[("super", "core/a.rs")],
    );
    check(
        |it, from, _| rust::own_root(it, from),
        &files,
        "core/a/b/mod.rs",
        &[("crate", "core/core.rs")],
    );
    let crates = [("acme_core", "core/core.rs"), ("my_app", "app/src/lib.rs"), ("serde", "")];
    check(rust::dependency, &files, "app/src/main.rs", &crates);
}
