//! The table that holds `diff` against a check of the same project.

use std::process::Command;

use serde_json::Value;

use crate::corpus::{Project, Syntax};
use crate::measure::{check, in_turns, median, timed};
use crate::tool::Tool;
use crate::{heading, ms, row, target};

const FILES: usize = 1000;
const EDITED: usize = 10;
const TARGET: f64 = 3.0;

pub(crate) fn table() {
    heading(&["1,000 prompts, 10 of them edited", "Check", "Diff", "Times as long", "Target"]);
    for syntax in Syntax::ALL {
        let (ours, project) = (Tool::ours(), Project::generate(syntax, FILES, 4));
        commit(&project);
        (0..EDITED).for_each(|index| project.append(&project.prompt(index), "Be brief.\n"));
        let diff = || {
            let (output, time) = timed(|| ours.diff(&project).output().unwrap());
            let changes: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(changes.len(), EDITED, "{output:?}");
            time
        };
        let [check, diff] = in_turns([&|| check(&ours, &project, FILES), &|| median(diff)]);
        let ratio = diff.div_duration_f64(check);
        let target = target(&TARGET.to_string(), ratio <= TARGET);
        row(&[syntax.name(), &ms(check), &ms(diff), &format!("{ratio:.1}"), &target]);
    }
}

fn commit(project: &Project) {
    for arguments in [&["init"][..], &["add", "--all"], &["commit", "--message=Add prompts"]] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]).args(arguments);
        let output = git.current_dir(project.root()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
