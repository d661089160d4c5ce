//! Tells a project's own program from its tests and from the code of others.

use std::path::Path;

const FOREIGN_FOLDERS: &[&str] = &[
    ".venv",
    ".yarn",
    "bower_components",
    "dist",
    "node_modules",
    "site-packages",
    "third-party",
    "third_party",
    "vendor",
    "vendored",
    "venv",
];
const TEST_FOLDERS: &[&str] = &[
    "__fixtures__",
    "__mocks__",
    "__snapshots__",
    "__tests__",
    "e2e",
    "fixtures",
    "test",
    "test-data",
    "test_data",
    "testdata",
    "tests",
];

/// Whether the file at `path`, which starts at the project's root, gives neither evidence nor findings.
pub fn is_left_out(path: &Path) -> bool {
    is_foreign(path) || is_for_tests(path)
}

/// Whether it is installed, vendored or bundled.
pub fn is_foreign(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_below(path, FOREIGN_FOLDERS)
        || [".min.js", ".bundle.js", ".d.ts"].iter().any(|end| name.ends_with(end))
}

pub fn is_for_tests(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_python = path.extension().is_some_and(|it| it == "py");
    is_below(path, TEST_FOLDERS)
        || is_python && (stem.starts_with("test_") || stem == "conftest")
        || crate::readers::language_of(path).is_some()
            && (stem == "tests"
                || ["_test", "_tests", ".test", ".spec", ".vitest"]
                    .iter()
                    .any(|end| stem.ends_with(end)))
}

fn is_below(path: &Path, folders: &[&str]) -> bool {
    path.parent().into_iter().flatten().any(|folder| folders.iter().any(|known| folder == *known))
}
