//! Finds a template by its name, as Jinja2's loaders do.

use crate::trace::calls::Call;
use crate::trace::events::Event;
use crate::trace::heap::MapId;
use crate::trace::libraries::paths::package_folder;
use crate::trace::report::Engine;
use crate::trace::text::Text;
use crate::trace::tracer::Tracer;
use crate::trace::value::{Handle, Value};

/// Where a loader looks for a name.
enum Shelf<'a> {
    Folder(Text<'a>),
    Table(MapId),
}

/// The first template of this name that the environment's loader has.
pub(super) fn load<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    name: &Text<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let (loader, name) =
        (tracer.field(environment, "loader"), name.part(|it| it.trim_start_matches('/')));
    let mut folders = Vec::new();
    for shelf in shelves(tracer, &loader) {
        match shelf {
            Shelf::Table(table) if folders.is_empty() => return tracer.lookup(table, &name),
            Shelf::Table(_) => folders.push(Text::gap(None)),
            Shelf::Folder(folder) => folders.push(folder),
        }
    }
    tracer.load_from(&folders, &name, environment.at, call.at)
}

fn shelves<'a>(tracer: &mut Tracer<'_, 'a>, loader: &Value<'a>) -> Vec<Shelf<'a>> {
    let loader = tracer.force(loader);
    let of_one = |loader: &Value<'a>| {
        let &Value::Handle(loader) = loader else {
            return vec![Shelf::Folder(Text::gap(loader.origin()))];
        };
        match loader.kind {
            "folders" => {
                let listed = tracer.field(loader, "searchpath");
                folders_in(tracer, &listed).into_iter().map(Shelf::Folder).collect()
            }
            "package" => {
                let [package, inside] =
                    ["package_name", "package_path"].map(|it| tracer.field(loader, it));
                let inside = if matches!(inside, Value::Null) {
                    Text::new("templates")
                } else {
                    tracer.texts(&inside).remove(0)
                };
                vec![Shelf::Folder(package_folder(tracer, &package, loader.at.code).slash(&inside))]
            }
            "loaders" => {
                let loaders = tracer.field(loader, "loaders");
                tracer
                    .turns(&loaders)
                    .0
                    .iter()
                    .flat_map(|it| tracer.deeper(|tracer| shelves(tracer, it)).unwrap_or_default())
                    .collect()
            }
            _ => {
                let table = tracer.table(loader, "mapping");
                vec![Shelf::Table(table)]
            }
        }
    };
    loader.alternatives().iter().flat_map(of_one).collect()
}

/// A search path is a list, into which a program may put a folder or another list.
fn folders_in<'a>(tracer: &mut Tracer<'_, 'a>, path: &Value<'a>) -> Vec<Text<'a>> {
    let Value::List(list) = tracer.force(path) else { return tracer.texts(path) };
    let items = tracer.items(list).0;
    items.iter().flat_map(|it| tracer.deeper(|tracer| folders_in(tracer, it))).flatten().collect()
}

pub(super) fn find_folders<'a>(
    tracer: &mut Tracer<'_, 'a>,
    environment: Handle<'a>,
    event: &Event<'a>,
    engine: &mut Engine<'a>,
) {
    let loader = tracer.field(environment, "loader");
    for shelf in shelves(tracer, &loader) {
        if let Shelf::Table(table) = shelf {
            let keys = tracer.keys(table);
            for (name, text) in tracer.partial_texts(&keys) {
                engine.setup.partial_texts.entry(name).or_insert(text);
            }
        }
        let folder = if let Shelf::Folder(folder) = &shelf { Some(folder) } else { None };
        tracer.note_folder(engine, folder, environment.at, event);
    }
}
