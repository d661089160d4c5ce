//! Gathers the `vars` of a suite's tests, which give the context and the samples.

use std::path::Path;
use std::sync::Arc;

use base::data::{self, Node};
use base::source::{Location, Source, Span};
use base::types::{Field, Record, Type};
use db::Snapshot;
use indexmap::IndexMap;
use serde_json::{Map, Value};
use template::output::stand_in;

use super::suite::files_of;
use crate::binding::Sample;
use crate::pattern::pattern;

/// A suite may have thousands of tests, and nobody picks among so many.
const MAX_SAMPLES: usize = 50;
const OF_PROMPTFOO: &[&str] = &["__evalId", "__evalStepId", "__repeatIndex", "_conversation"];

pub(super) struct Tests {
    pub(super) context: Type,
    pub(super) samples: Vec<Sample>,
}

struct Reader<'r> {
    snapshot: &'r Snapshot,
    config: &'r Path,
    /// Each name, and where it is first given.
    names: IndexMap<String, Location>,
    rows: Vec<Map<String, Value>>,
    /// Code, or a file that we do not read, may give any other.
    is_open: bool,
    expands_lists: bool,
}

impl Tests {
    pub(super) fn read(snapshot: &Snapshot, source: &Arc<Source>, config: &Node) -> Tests {
        let mut reader = Reader {
            snapshot,
            config: source.path(),
            names: IndexMap::new(),
            rows: Vec::new(),
            is_open: false,
            expands_lists: !source.text().contains("disableVarExpansion"),
        };
        reader.note_hooks(source);
        config.get("defaultTest").into_iter().for_each(|it| reader.tests(source, it));
        let defaults = reader.rows.pop().unwrap_or_default();
        config.get("tests").into_iter().for_each(|it| reader.tests(source, it));

        let own = reader.names.iter().map(|(name, at)| Field {
            declared_at: Some(at.clone()),
            ..Field::new(name, Type::UNKNOWN)
        });
        let added = OF_PROMPTFOO.iter().map(|it| Field::new(it, Type::UNKNOWN).optional());
        let environment = Field::new("env", Type::map(Type::STRING))
            .optional()
            .doc("The environment's variables.");
        // With no tests, the command line names them.
        let rest = (reader.is_open || reader.rows.is_empty()).then(|| Type::UNKNOWN.into());
        let context = Record::new([environment].into_iter().chain(added).chain(own), rest).into();
        let sample = |(at, row): (usize, Map<String, Value>)| {
            Sample::new(
                &format!("test-{}", at + 1),
                defaults.clone().into_iter().chain(row).collect(),
            )
        };
        Tests { context, samples: reader.rows.into_iter().enumerate().map(sample).collect() }
    }
}

impl Reader<'_> {
    fn note_hooks(&mut self, source: &Source) {
        let hooks =
            pattern!(r#"(?:transformVars|storeOutputAs|scenarios|extensions|redteam|\$ref)"?\s*:"#);
        self.is_open |= hooks.is_match(source.text());
    }

    fn tests(&mut self, source: &Arc<Source>, tests: &Node) {
        match (tests.items(), tests.as_str()) {
            (Some(items), _) => items.iter().for_each(|it| self.tests(source, it)),
            // Only the config is followed to other files, so that there is no cycle.
            (_, Some(reference)) if source.path() == self.config => {
                let files = files_of(self.snapshot, self.config, reference);
                self.is_open |= files.is_empty();
                for file in files {
                    self.is_open |= file == self.config || self.file(&file).is_none();
                }
            }
            _ => self.test(source, tests),
        }
    }

    fn test(&mut self, source: &Arc<Source>, test: &Node) {
        let vars = test.get("vars");
        self.is_open |= test.entries().is_none()
            || test.get("path").is_some()
            || vars.is_some_and(|it| it.entries().is_none());
        let entries = vars.and_then(Node::entries).into_iter().flatten();
        self.add(
            entries
                .map(|(name, it)| (name.to_string(), source.at(it.key_span), it.value.to_json())),
        );
    }

    fn file(&mut self, path: &Path) -> Option<()> {
        let source = self.snapshot.source(path).ok()?;
        self.note_hooks(&source);
        match path.extension()?.to_str()? {
            "json" | "yaml" | "yml" => self.tests(&source, &data::parse(&source).ok()?),
            "csv" => {
                let mut table = csv::Reader::from_reader(source.text().as_bytes());
                let names = table.headers().ok()?.clone();
                for row in table.records().take(MAX_SAMPLES) {
                    let row = row.ok()?;
                    let cells = names
                        .iter()
                        .map(str::trim)
                        .zip(&row)
                        .filter(|(name, _)| !name.starts_with("__"));
                    self.add(cells.map(|(name, cell)| {
                        (name.to_owned(), source.at(Span::default()), cell.into())
                    }));
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn add(&mut self, vars: impl Iterator<Item = (String, Location, Value)>) {
        let (mut row, has_room) = (Map::new(), self.rows.len() < MAX_SAMPLES);
        for (name, at, value) in vars {
            row.extend(has_room.then(|| (name.clone(), self.as_passed(value))));
            self.names.entry(name).or_insert(at);
        }
        self.rows.extend(has_room.then_some(row));
    }

    /// A list of texts makes a test of each, and we take the first.
    fn as_passed(&self, value: Value) -> Value {
        match value {
            Value::Array(mut texts)
                if self.expands_lists && texts.first().is_some_and(Value::is_string) =>
            {
                self.as_passed(texts.swap_remove(0))
            }
            Value::String(text) if text.starts_with("file://") => {
                let files = files_of(self.snapshot, self.config, &text);
                let file = files
                    .first()
                    .filter(|it| it.extension().is_some_and(|it| it == "md" || it == "txt"));
                let content = file.and_then(|it| self.snapshot.source(it).ok());
                content.map_or_else(|| stand_in(&text), |it| it.text().trim().to_owned()).into()
            }
            Value::String(text) => text.strip_suffix('\n').unwrap_or(&text).into(),
            other => other,
        }
    }
}
