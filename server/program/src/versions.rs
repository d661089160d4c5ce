//! Which versions of a library a project may run with, from its lock file or else its manifest.

use std::path::Path;

use db::Snapshot;
use regex::Regex;

/// The nearest folder decides, and in it the first of these that names the library.
const FILES: &[&str] = &[
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "requirements.txt",
    "pyproject.toml",
    "Pipfile",
    "setup.py",
];

type Version = [u32; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Versions {
    lowest: Version,
    highest: Version,
}

impl Versions {
    const ANY: Versions = Versions { lowest: [0; 3], highest: [u32::MAX; 3] };

    /// Those of the Python distribution `name`, for the code in `file`.
    pub(crate) fn of(
        snapshot: &Snapshot,
        root: &Path,
        file: &Path,
        name: &'static str,
    ) -> Versions {
        let stated_in = |folder: &Path| {
            *snapshot.remember_with_cutoff(
                &(folder.to_owned(), name),
                |snapshot, (folder, name)| {
                    let files =
                        FILES.iter().map(|it| folder.join(it)).filter(|it| snapshot.has_file(it));
                    files
                        .filter_map(|it| snapshot.source(&it).ok())
                        .find_map(|it| stated(it.text(), name))
                },
            )
        };
        file.ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(root))
            .find_map(stated_in)
            .unwrap_or(Versions::ANY)
    }

    /// Whether every version that it allows is this one or a later one.
    pub(crate) fn are_from(self, first: Version) -> bool {
        self.lowest >= first
    }

    pub(crate) fn are_before(self, first: Version) -> bool {
        self.highest < first
    }
}

fn stated(text: &str, name: &str) -> Option<Versions> {
    let name = name.replace('-', "[-_]");
    let forms = [
        // A lock file in TOML, and one in JSON.
        format!(r#"(?mi)^name = "{name}"\s+version = "(?<locked>[\d.]+)"#),
        format!(r#""{name}": \{{[^}}]*"version": "(?<pinned>[^"]+)"#),
        // A table of dependencies, and a list of requirements.
        format!(r#"^{name} = (?:\{{[^"\n]*)?"(?<table>[^"]+)"#),
        format!(r#"(?:^|["'])\s*{name}(?:\[[^\]\n]*\])?\s*\(?(?<range>[=<>~][^"';#)\n]+)"#),
    ];
    let found = Regex::new(&forms.join("|")).ok()?.captures(text)?;
    let clauses = found.iter().skip(1).flatten().next()?.as_str().split(',');
    Some(clauses.filter_map(clause).fold(Versions::ANY, |all, it| Versions {
        lowest: all.lowest.max(it.lowest),
        highest: all.highest.min(it.highest),
    }))
}

fn clause(written: &str) -> Option<Versions> {
    let (operator, number) = written.split_at(written.find(|it: char| it.is_ascii_digit())?);
    let parts =
        Vec::from_iter(number.trim().split('.').map_while(|it| it.parse::<u32>().ok()).take(3));
    // The first `fixed` parts are as written, and the others are `rest`.
    let with = |fixed: usize, rest: u32| {
        std::array::from_fn(|at| parts.get(at).filter(|_| at < fixed).map_or(rest, |it| *it))
    };
    let lowest = with(3, 0);
    Some(match operator.trim() {
        "" | "==" | "===" => Versions { lowest, highest: with(3, u32::MAX) },
        ">=" | ">" => Versions { lowest, ..Versions::ANY },
        "~=" => Versions { lowest, highest: with(parts.len().checked_sub(1)?, u32::MAX) },
        "~" => Versions { lowest, highest: with(2, u32::MAX) },
        "^" => Versions { lowest, highest: with(if lowest[0] == 0 { 2 } else { 1 }, u32::MAX) },
        "<=" => Versions { highest: lowest, ..Versions::ANY },
        "<" => {
            let last = lowest.iter().rposition(|it| *it > 0)?;
            let mut highest: Version = with(last + 1, u32::MAX);
            highest[last] -= 1;
            Versions { highest, ..Versions::ANY }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_file_bounds_the_versions() {
        let verdict = |text: &str| {
            let versions = stated(text, "a-b").unwrap_or(Versions::ANY);
            (versions.are_before([0, 11, 0]), versions.are_from([0, 11, 0]))
        };
        for old in [
            "a-b==0.10.68.post1",
            "a_b[x] >=0.9,<0.11",
            "a-b = \"^0.10.2\"",
            "deps = [\"a-b~=0.10.1\"]",
        ] {
            assert_eq!(verdict(old), (true, false), "{old}");
        }
        for new in [
            "name = \"a-b\"\r\nversion = \"0.14.2\"",
            "a-b>=1",
            "\"a-b\": {\"version\": \"==0.11\"}",
        ] {
            assert_eq!(verdict(new), (false, true), "{new}");
        }
        for open in ["a-b", "a-b>=0.10", "a-b-c==0.10", "x-a-b==1", "a-b = \"*\""] {
            assert_eq!(verdict(open), (false, false), "{open}");
        }
    }
}
