//! `loop pull` and `loop push`, against a server on loopback.

mod failures;
mod line_ends;
#[path = "../support/project.rs"]
mod project;
mod pull;
mod push;
mod rate_limit;
mod server;

use std::fs;

use crate::project::{Outcome, Project};
use crate::server::{Server, TOKEN};

/// A folder, and the Loop that it talks to.
struct World {
    project: Project,
    server: Server,
}

impl World {
    /// Loop has the templates `a` and `b`, and the folder is empty.
    fn new() -> World {
        let server = Server::start();
        server.database().seed("a", "A1");
        server.database().seed("b", "B1");
        World { project: Project::new(&[]), server }
    }

    fn pulled() -> World {
        let world = World::new();
        world.check("pull", 0, "wrote a.hbs");
        world
    }

    /// Runs `loop` with these words, and looks for `text` in what it prints.
    #[track_caller]
    fn check(&self, words: &str, code: i32, text: &str) {
        let arguments: Vec<&str> = ["loop"].into_iter().chain(words.split(' ')).collect();
        let mut command = self.project.command(&arguments);
        let outcome =
            Outcome::of(command.env("LOOP_URL", &self.server.url).env("LOOP_API_KEY", TOKEN));
        let printed = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(outcome.code == Some(code) && printed.contains(text), "{outcome:#?}");
        assert!(!printed.contains(TOKEN) && !printed.contains('\x1b'), "{outcome:#?}");
    }

    /// Compares the requests since the last call that could change Loop.
    #[track_caller]
    fn check_changes(&self, expected: &[&str]) {
        let requests = std::mem::take(&mut self.server.database().requests);
        let changes = requests.iter().filter(|it| !it.starts_with("GET"));
        assert_eq!(
            changes.map(|it| it.replace("/api/templates", "")).collect::<Vec<_>>(),
            expected
        );
    }

    fn active(&self, template: usize) -> String {
        let route = format!("GET /api/templates/t{template}");
        let (_, answer) = self.server.database().route(&route, serde_json::Value::Null);
        answer["data"]["activeVersion"]["content"].as_str().unwrap().to_owned()
    }

    fn replace(&self, name: &str, old: &str, new: &str) {
        self.project.write(name, self.read(name).replace(old, new));
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.project.path(name)).unwrap()
    }
}
