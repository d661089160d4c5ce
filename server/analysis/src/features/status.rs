//! What an editor shows about a file as a whole.

use std::path::Path;

use crate::workspace::Snapshot;

pub struct Status {
    /// The name of the host, or else of the syntax.
    pub engine: &'static str,
    /// The default first.
    pub samples: Vec<String>,
}

impl Snapshot {
    /// `None` if the file is not claimed.
    pub fn status(&self, path: &Path) -> Option<Status> {
        let template = self.main_template(path);
        let Some(setup) = self.setup(&template) else {
            let host = self.companion_host(path)?;
            return Some(Status { engine: host.name(), samples: Vec::new() });
        };
        Some(Status { engine: setup.engine, samples: self.sample_names(&template) })
    }
}
