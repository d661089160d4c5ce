//! Loads cases, and runs the program on them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::project::{Outcome, Project};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
/// Only there to turn a hang into a failure that names its case.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Deserialize)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) files: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) target: String,
    /// The check is of the whole project, and not of the target.
    #[serde(default)]
    pub(crate) whole: bool,
    /// `init` runs first.
    #[serde(default)]
    init: bool,
    #[serde(default = "no_data")]
    pub(crate) data: Value,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// `Some(None)`: the render must fail.
    #[serde(default, deserialize_with = "present")]
    pub(crate) output: Option<Option<String>>,
    pub(crate) verdict: Option<Verdict>,
    pub(crate) line: Option<u64>,
    /// Files and lines, at one of which a finding stands.
    #[serde(default)]
    pub(crate) at: Vec<(String, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Error,
    Warning,
    Clean,
    Accepted,
    Found,
}

/// Judges the cases of `file` in parallel, and fails with all their faults.
pub(crate) fn check_all(file: &str, faults: fn(&Case) -> Vec<String>) {
    let mut cases = read(&Path::new(FOLDER).join(file));
    assert!(!cases.is_empty(), "{file} has no case");
    if let Ok(wanted) = std::env::var("CASE") {
        let is_wanted = |case: &Case| case.name.contains(&wanted);
        let files = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
        let mut files = files.filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
        assert!(
            files.any(|path| read(&path).iter().any(is_wanted)),
            "no case has `{wanted}` in its name"
        );
        cases.retain(is_wanted);
    }
    let failures: Vec<String> = cases
        .par_iter()
        .map(|case| (&case.name, faults(case)))
        .filter(|(_, faults)| !faults.is_empty())
        .map(|(name, faults)| format!("{name}: {}", faults.join("\n  and ")))
        .collect();
    let (failed, all) = (failures.len(), cases.len());
    assert!(failed == 0, "{failed} of {all} cases in {file} fail:\n{}", failures.join("\n"));
}

fn read(path: &Path) -> Vec<Case> {
    fs::read_to_string(path).unwrap().lines().map(|it| serde_json::from_str(it).unwrap()).collect()
}

impl Case {
    pub(crate) fn project(&self) -> Project {
        let files: Vec<_> = self.files.iter().map(|(name, text)| (&**name, &**text)).collect();
        let project = Project::new(&files);
        if self.init {
            self.run(&project, &["init"]);
        }
        project
    }

    pub(crate) fn check(&self, project: &Project) -> Outcome {
        self.run(
            project,
            &["--check", "--format", "json", if self.whole { "." } else { &self.target }],
        )
    }

    pub(crate) fn render(&self, project: &Project) -> Outcome {
        // Outside the project, where no glob can take it for a sample.
        let data = "../data.json";
        project.write(data, self.data.to_string());
        self.run(project, &["render", &self.target, "--data", data])
    }

    fn run(&self, project: &Project, arguments: &[&str]) -> Outcome {
        // A pipe would fill up while we wait.
        let (stdout, stderr) = (project.path("../stdout"), project.path("../stderr"));
        let mut command = project.command(arguments);
        command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        let mut child = command.envs(&self.env).spawn().unwrap();
        let started = Instant::now();
        while child.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().unwrap();
        let code = child.wait().unwrap().code();
        let read = |path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        Outcome { code, stdout: read(stdout), stderr: read(stderr) }
    }
}

fn no_data() -> Value {
    json!({})
}

/// Tells `null` from a missing key.
fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(value).map(Some)
}
