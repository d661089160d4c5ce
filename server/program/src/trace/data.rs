//! Follows a template into a YAML, JSON or TOML file by the keys that the program reads.
//!
//! Only the keys of a file bear on a trace, so an edit of a prompt in it starts no new one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base::limits::{MAX_DATA_KEYS, MAX_UNROLLED_ITEMS};
use base::source::TemplateId;
use base::suggest::fold;
use ecow::EcoString;

use super::calls::Call;
use super::events::Target;
use super::files::Located;
use super::libraries;
use super::text::{GAP, Text};
use super::tracer::Tracer;
use super::value::{Content, Value};

/// The functions by which the libraries for these formats parse a text or a file.
const PARSERS: &[&str] = &[
    "Unmarshal",
    "UnmarshalStrict",
    "from_reader",
    "from_slice",
    "from_str",
    "full_load",
    "load",
    "loads",
    "parse",
    "readJSON",
    "readJson",
    "readJsonSync",
    "safeLoad",
    "safe_load",
    "unsafe_load",
];

/// What a trace has learnt about the data files from which templates are taken.
#[derive(Default)]
pub struct DataFiles {
    pub unreadable: BTreeSet<PathBuf>,
    /// Their loader fills each `${…}` before the program gets the string.
    pub interpolated: BTreeSet<PathBuf>,
}

impl<'a> Content<'a> {
    pub(super) fn child(&self, key: Text<'a>) -> Value<'a> {
        let keys = Vec::from_iter(self.keys.iter().flatten().cloned().chain([key]));
        match keys.len() > MAX_DATA_KEYS {
            true => Value::UNKNOWN,
            false => Value::Content(Rc::new(Content { keys: Some(keys), ..self.clone() })),
        }
    }

    /// A member is taken for a key until it is called.
    pub(super) fn member(&self, name: &str, is_javascript: bool) -> Value<'a> {
        let is_module = is_javascript && self.keys.as_ref().is_some_and(Vec::is_empty);
        match is_module && name == "default" {
            true => Value::Content(Rc::new(self.clone())),
            false => self.child(Text::new(name)),
        }
    }
}

impl<'a> Tracer<'_, 'a> {
    /// The data that a function of this name gives, if it parses a file.
    pub(super) fn parse_data(&mut self, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let files = match function {
            "Dynaconf" => {
                let files = call.named.known.get("settings_files")?.value.clone();
                Value::any_of(self.turns(&files).0)
            }
            _ if PARSERS.contains(&function) => call.get(0),
            _ => return None,
        };
        let data = self.each(&files, |_, file| {
            let content = match file {
                Value::Content(content) if content.keys.is_none() => Content::clone(content),
                Value::Text(path) | Value::Path(path)
                    if is_data_file(Path::new(&path.spelled())) =>
                {
                    Content::new(path.clone(), call.at)
                }
                _ => return Value::UNKNOWN,
            };
            Value::Content(Rc::new(Content {
                keys: Some(Vec::new()),
                trims: [false; 2],
                ..content
            }))
        });
        data.alternatives().iter().any(|it| !it.is_unknown()).then_some(data)
    }

    /// The part of a data file that the value is.
    pub(super) fn data_in(&mut self, value: &Value<'a>) -> Option<Rc<Content<'a>>> {
        self.force(value).alternatives().iter().find_map(|it| match it {
            Value::Content(content) if content.keys.is_some() => Some(Rc::clone(content)),
            _ => None,
        })
    }

    /// Calls a method of some data. The last key of `member` is its name.
    pub(super) fn call_on_data(
        &mut self,
        member: &Content<'a>,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let mut data = member.clone();
        let name = data.keys.as_mut()?.pop()?.exact()?;
        let (own, item) = (Value::Content(Rc::new(data.clone())), data.child(Text::gap(None)));
        Some(match &*name {
            "get" => {
                let found = self.index(&own, &call.get(0));
                Value::any_of([found].into_iter().chain(call.find(1, "default")))
            }
            "copy" | "to_dict" => own,
            "find" => item,
            "values" => self.new_list(vec![item], true),
            "items" => {
                let entry = self.new_list(vec![Value::UNKNOWN, item], false);
                self.new_list(vec![entry], true)
            }
            _ => libraries::tidied(self, &data, &name, call)?,
        })
    }

    /// Each string that `data` may be, and whether it is surely that one.
    pub(super) fn targets_in(&mut self, data: &Content<'a>) -> Vec<(Target<'a>, bool)> {
        let (files, is_one_file) = match self.locate(&data.path, data.at.code) {
            Located::File(file) => (vec![file], true),
            Located::Several(files) if files.len() <= MAX_UNROLLED_ITEMS => (files.to_vec(), false),
            _ => return vec![(Target::Lost, false)],
        };
        let sought = Vec::from_iter(data.keys.iter().flatten().map(Text::spelled));
        let mut found = Vec::new();
        for file in files.into_iter().filter(|it| is_data_file(it)) {
            match self.strings_at(&file, &sought) {
                Some(strings) => found.extend(strings),
                None => _ = self.data_files.unreadable.insert(file),
            }
        }
        let is_exact = is_one_file && !sought.iter().any(|it| it.contains(GAP));
        match found.len() {
            0 => Vec::new(),
            1 if is_exact => vec![(Target::Datum(found.remove(0)), true)],
            _ => vec![(Target::Several(found.into()), false)],
        }
    }

    /// Notes that the loader of `data` fills each `${…}` in it.
    pub(super) fn note_interpolation(&mut self, data: &Value<'a>) {
        let Some(data) = self.data_in(data) else { return };
        match self.locate(&data.path, data.at.code) {
            Located::File(file) => _ = self.data_files.interpolated.insert(file),
            Located::Several(files) => self.data_files.interpolated.extend(files.iter().cloned()),
            Located::Missing(_) | Located::Lost => {}
        }
    }

    /// Gives nothing if the file cannot be parsed.
    fn strings_at(&mut self, file: &Path, sought: &[String]) -> Option<Vec<TemplateId>> {
        let paths = self.sources.snapshot.remember_with_cutoff(file, |snapshot, file| {
            let data = snapshot.source(file).and_then(|it| base::data::parse(&it)).ok()?;
            Some(Vec::from_iter(data.strings().into_iter().map(|(keys, _)| keys)))
        });
        let paths = Option::as_ref(&paths)?;
        _ = self.spend(paths.len() / 16);
        let matching = |is_alike: fn(&str, &str) -> bool| {
            let fits = |path: &&Vec<EcoString>| {
                path.len() == sought.len()
                    && path.iter().zip(sought).all(|(key, it)| is_alike(it, key))
            };
            Vec::from_iter(
                paths.iter().filter(fits).map(|it| TemplateId::inside(file, &it.join("."))),
            )
        };
        // The field of a struct is often spelled in another case than its key.
        let exact = matching(fits);
        Some(if exact.is_empty() {
            matching(|sought, key| fold(sought) == fold(key))
        } else {
            exact
        })
    }
}

fn fits(sought: &str, key: &str) -> bool {
    match (sought.split_once(GAP), sought.rsplit_once(GAP)) {
        (Some((start, _)), Some((_, end))) => {
            key.strip_prefix(start).is_some_and(|it| it.ends_with(end))
        }
        _ => sought == key,
    }
}

fn is_data_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| ["json", "jsonc", "toml", "yaml", "yml"].iter().any(|known| it == *known))
}
