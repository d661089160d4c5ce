//! Loads cases, and runs the program on them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::project::{Outcome, Project};

/// Only there to turn a hang into a failure that names its case.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Deserialize)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) files: BTreeMap<String, String>,
    pub(crate) target: String,
    #[serde(default = "no_data")]
    pub(crate) data: Value,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// `Some(None)`: the render must fail.
    #[serde(default, deserialize_with = "present")]
    pub(crate) output: Option<Option<String>>,
    pub(crate) verdict: Option<Verdict>,
    pub(crate) line: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Error,
    Warning,
    Clean,
    Accepted,
}

/// Judges the cases of `file` in parallel, and fails with all their faults.
pub(crate) fn check_all(file: &str, faults: fn(&Case) -> Vec<String>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(file);
    let text = fs::read_to_string(path).unwrap();
    let mut cases: Vec<Case> = text.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert!(!cases.is_empty(), "{file} has no case");
    if let Ok(wanted) = std::env::var("CASE") {
        cases.retain(|case| case.name.contains(&wanted));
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

impl Case {
    pub(crate) fn project(&self) -> Project {
        let files: Vec<_> = self.files.iter().map(|(name, text)| (&**name, &**text)).collect();
        Project::new(&files)
    }

    pub(crate) fn check(&self, project: &Project) -> Outcome {
        self.run(project, &["--check", "--format", "json", &self.target])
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
