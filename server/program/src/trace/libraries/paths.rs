//! Builds paths, reads files and lists folders, as the four languages do.

use std::path::Path;
use std::rc::Rc;

use base::limits::MAX_PARENT_FOLDERS;
use db::FileKind;

use super::standard::after_first;
use super::texts;
use crate::code::{Code, Place};
use crate::modules;
use crate::trace::calls::Call;
use crate::trace::text::{GAP, Text};
use crate::trace::tracer::Tracer;
use crate::trace::value::{Content, Value};

/// In the path of a file that `include_dir!` embeds, what follows this is the file's own path there.
const EMBEDDED: &str = "/./";

impl<'a> Tracer<'_, 'a> {
    pub(in crate::trace) fn read_file(&mut self, path: &Value<'a>, at: Place<'a>) -> Value<'a> {
        let is_optional = self.now.is_forgiving;
        Value::any_of(
            self.texts(path).into_iter().map(|path| {
                Value::Content(Rc::new(Content { is_optional, ..Content::new(path, at) }))
            }),
        )
    }

    fn map_texts(
        &mut self,
        value: &Value<'a>,
        mut change: impl FnMut(&mut Self, &Text<'a>) -> Value<'a>,
    ) -> Value<'a> {
        Value::any_of(Vec::from_iter(self.texts(value).iter().map(|it| change(self, it))))
    }
}

pub(super) fn function<'a>(
    tracer: &mut Tracer<'_, 'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let name = name
        .replace("fs/promises.", "fs.")
        .replace("fs.promises.", "fs.")
        .replace("fs-extra.", "fs.")
        .replace("path.posix.", "path.");
    let (first, code) = (call.find(0, "file").unwrap_or(Value::text(".")), call.at.code);
    let all = Vec::from_iter(call.positional.iter().chain(&call.more).cloned());
    let own_folder = Value::Text(parent(&Text::of_path(code.source.path())));
    let as_method = |tracer: &mut Tracer<'_, 'a>, name: &str| {
        tracer.map_texts(&first, |tracer, path| method(tracer, path, name, &after_first(call)))
    };
    Some(match &*name {
        "os.path.join" | "posixpath.join" | "path.resolve" => {
            Value::any_of(tracer.combine(&all, Text::slash).into_iter().map(Value::Text))
        }
        "path.join" | "path.Join" | "path/filepath.Join" => {
            let join = |folder: &Text<'a>, inner: &Text<'a>| {
                folder.slash(&inner.part(|it| it.trim_start_matches('/')))
            };
            Value::any_of(tracer.combine(&all, join).into_iter().map(Value::Text))
        }
        "pathlib.Path"
        | "pathlib.PurePath"
        | "anyio.Path"
        | "std.path.Path.new"
        | "std.path.PathBuf.from"
        | "os.DirFS"
        | "io/fs.Sub" => {
            Value::any_of(tracer.combine(&all, Text::slash).into_iter().map(Value::Path))
        }
        "os.path.abspath"
        | "os.path.realpath"
        | "os.path.normpath"
        | "os.fspath"
        | "path.normalize"
        | "url.fileURLToPath"
        | "path/filepath.Abs"
        | "path/filepath.Clean"
        | "path/filepath.FromSlash"
        | "path/filepath.ToSlash" => tracer.map_texts(&first, |_, path| Value::Text(path.clone())),
        "os.getcwd" | "process.cwd" | "os.Getwd" => Value::text("."),
        "pathlib.Path.cwd" => Value::Path(Text::new(".")),
        "os.path.dirname" | "path.dirname" | "path.Dir" | "path/filepath.Dir" => {
            tracer.map_texts(&first, |_, path| Value::Text(parent(path)))
        }
        "os.path.basename" | "path.basename" | "path.Base" | "path/filepath.Base" => {
            let extension = call.find(1, "").map(|it| tracer.exact(&it));
            tracer.map_texts(&first, |_, path| match &extension {
                None => Value::Text(file_name(path)),
                Some(Some(extension)) => Value::Text(
                    file_name(path).part(|it| it.strip_suffix(&**extension).unwrap_or(it)),
                ),
                Some(None) => Value::UNKNOWN,
            })
        }
        "path.extname" | "path.Ext" | "path/filepath.Ext" => {
            tracer.map_texts(&first, |_, path| Value::Text(split_extension(path).1))
        }
        "os.path.splitext" => tracer.map_texts(&first, |tracer, path| {
            tracer.new_list(<[_; 2]>::from(split_extension(path)).map(Value::Text).into(), false)
        }),
        "path.parse" => tracer.map_texts(&first, |tracer, path| {
            let (name, extension) = split_extension(&file_name(path));
            Value::Map(
                tracer.map_of(
                    [
                        ("name", name),
                        ("ext", extension),
                        ("dir", parent(path)),
                        ("base", file_name(path)),
                    ]
                    .map(|(key, it)| (key, Value::Text(it))),
                ),
            )
        }),
        "URL" | "url.URL" if all.len() == 2 => Value::any_of(
            tracer
                .combine(&[call.get(1), first], |base, inner| parent(base).slash(inner))
                .into_iter()
                .map(Value::Path),
        ),
        "open"
        | "io.open"
        | "codecs.open"
        | "aiofiles.open"
        | "fs.readFileSync"
        | "fs.readFile"
        | "Bun.file"
        | "Deno.readTextFile"
        | "Deno.readTextFileSync"
        | "os.ReadFile"
        | "io/ioutil.ReadFile"
        | "std.fs.read_to_string"
        | "tokio.fs.read_to_string" => {
            // A callback gets the content after an error.
            let content = tracer.read_file(&first, call.at);
            if let Some(callback @ Value::Function(_)) = all.last() {
                tracer.call(callback, &Call::new(call.at, vec![Value::UNKNOWN, content.clone()]));
            }
            content
        }
        "embed.file" => {
            let path = Value::any_of(
                tracer.combine(&[own_folder, first], Text::slash).into_iter().map(Value::Text),
            );
            tracer.read_file(&path, call.at)
        }
        "env" if tracer.exact(&first)? == "CARGO_MANIFEST_DIR" => {
            Value::Text(manifest_folder(tracer, code))
        }
        "include_dir" => {
            let inside = tracer.exact(&first)?.replace("$CARGO_MANIFEST_DIR", ".");
            let folder = base::paths::normalize(
                &Path::new(&manifest_folder(tracer, code).exact()?).join(inside),
            );
            Value::Path(Text::of_path(&folder).then(&Text::new(EMBEDDED)))
        }
        "importlib.resources.files" | "importlib_resources.files" => {
            Value::Path(package_folder(tracer, &first, code))
        }
        "importlib.resources.read_text"
        | "importlib.resources.open_text"
        | "pkgutil.get_data"
        | "pkg_resources.resource_string" => {
            let folder = package_folder(tracer, &first, code);
            method(tracer, &folder, "ReadFile", &after_first(call))
        }
        "pkg_resources.resource_filename" => {
            let folder = package_folder(tracer, &first, code);
            method(tracer, &folder, "joinpath", &after_first(call))
        }
        "os.path.exists" | "os.path.isfile" | "fs.existsSync" => as_method(tracer, "exists"),
        "os.Stat" | "os.stat" | "os.access" | "fs.stat" | "fs.statSync" | "fs.access"
        | "fs.accessSync" => {
            as_method(tracer, "exists");
            Value::UNKNOWN
        }
        "io/fs.ReadFile" => as_method(tracer, "ReadFile"),
        "io/fs.ReadDir" => as_method(tracer, "ReadDir"),
        "io/fs.Glob" => tracer.map_texts(&first, |tracer, folder| {
            list(tracer, folder, &call.get(1), call.at, |_, it| Value::Text(it))
        }),
        "os.ReadDir" | "io/ioutil.ReadDir" | "os.scandir" | "std.fs.read_dir" => {
            as_method(tracer, "iterdir")
        }
        "os.listdir" | "fs.readdirSync" | "fs.readdir" if all.len() == 1 => {
            tracer.map_texts(&first, |tracer, folder| {
                list(tracer, folder, &Value::text("*"), call.at, |_, it| Value::Text(it))
            })
        }
        "glob.glob" | "path/filepath.Glob" => {
            list(tracer, &Text::new(""), &first, call.at, |_, it| Value::Text(it))
        }
        _ => return None,
    })
}

pub(super) fn member<'a>(
    tracer: &mut Tracer<'_, 'a>,
    path: &Text<'a>,
    name: &str,
) -> Option<Value<'a>> {
    let is_python = tracer.code().language == crate::code::Language::Python;
    Some(match name {
        "parent" if is_python => Value::Path(parent(path)),
        "parents" => {
            let above = std::iter::successors(Some(parent(path)), |it| Some(parent(it)))
                .take(MAX_PARENT_FOLDERS);
            tracer.new_list(above.map(Value::Path).collect(), false)
        }
        "name" => Value::Text(file_name(path)),
        "stem" => Value::Text(split_extension(&file_name(path)).0),
        "suffix" => Value::Text(split_extension(path).1),
        "pathname" => Value::Text(path.clone()),
        // A pattern takes an embedded file out of its entry.
        "0" => Value::Path(path.clone()),
        _ => return None,
    })
}

pub(super) fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    path: &Text<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let (own, first) = (Value::Path(path.clone()), call.get(0));
    let inside = |tracer: &mut Tracer<'_, 'a>| {
        let parts =
            Vec::from_iter([own.clone()].into_iter().chain(call.positional.iter().cloned()));
        Value::any_of(tracer.combine(&parts, Text::slash).into_iter().map(Value::Path))
    };
    let whole = |folder: &Text<'a>, name: Text<'a>| Value::Path(folder.slash(&name));
    match name {
        "resolve" | "absolute" | "expanduser" | "canonicalize" => own,
        "as_posix" | "toString" | "to_string" => Value::Text(path.clone()),
        "joinpath" | "join" | "get_file" => inside(tracer),
        "parent" => Value::Path(parent(path)),
        "path" => {
            Value::Path(path.part(|it| it.split_once(EMBEDDED).map_or(it, |(_, inside)| inside)))
        }
        "Name" | "file_name" => Value::Text(file_name(path)),
        "file_stem" => Value::Text(split_extension(&file_name(path)).0),
        "with_name" | "with_file_name" => {
            tracer.map_texts(&first, |_, name| Value::Path(parent(path).slash(name)))
        }
        "with_suffix" => {
            tracer.map_texts(&first, |_, suffix| Value::Path(split_extension(path).0.then(suffix)))
        }
        "read_text" | "read_bytes" | "open" | "contents" | "contents_utf8" => {
            tracer.read_file(&own, call.at)
        }
        "ReadFile" => {
            let file = inside(tracer);
            tracer.read_file(&file, call.at)
        }
        "exists" | "is_file" => Value::truth(tracer.exists(path, call.at.code)),
        "IsDir" | "is_dir" => {
            Value::truth(tracer.existing(path, call.at.code, FileKind::File).map(|_| false))
        }
        "ReadDir" => {
            let folder = inside(tracer);
            tracer.map_texts(&folder, |tracer, folder| {
                list(tracer, folder, &Value::text("*"), call.at, whole)
            })
        }
        "iterdir" => list(tracer, path, &Value::text("*"), call.at, whole),
        "glob" => list(tracer, path, &first, call.at, whole),
        "rglob" => {
            let pattern = tracer.concatenate(&[Value::text("**/"), first]);
            list(tracer, path, &pattern, call.at, whole)
        }
        // The entries of an embedded folder are given as all its files, so a file has none.
        "entries" | "files" if tracer.existing(path, call.at.code, FileKind::File).is_some() => {
            tracer.new_list(Vec::new(), false)
        }
        "entries" | "files" => list(tracer, path, &Value::text("**/*"), call.at, whole),
        _ => texts::method(tracer, path, name, call),
    }
}

/// What `make` makes of each file in `folder` that matches.
fn list<'a>(
    tracer: &mut Tracer<'_, 'a>,
    folder: &Text<'a>,
    pattern: &Value<'a>,
    at: Place<'a>,
    make: fn(&Text<'a>, Text<'a>) -> Value<'a>,
) -> Value<'a> {
    let pattern = tracer.exact(pattern);
    let Some(files) = pattern.as_ref().and_then(|it| tracer.glob(folder, it, at.code)) else {
        return Value::Unknown(folder.origin());
    };
    let mut items = Vec::from_iter(files.iter().map(|it| make(folder, Text::new(it))));
    // The program may go on into the subfolders.
    let has_folders = pattern.is_some_and(|it| it == "*")
        && tracer.glob(folder, "*/**", at.code).is_none_or(|it| !it.is_empty());
    items.extend(has_folders.then_some(Value::UNKNOWN));
    tracer.new_list(items, has_folders)
}

pub(super) fn parent<'a>(path: &Text<'a>) -> Text<'a> {
    let path = path.part(|it| it.trim_end_matches('/'));
    match path.spelled().rsplit_once('/') {
        // What is not known may be any number of folders.
        None if path.exact().is_none() => Text::gap(path.origin()),
        Some((_, "." | "..")) => path.then(&Text::new("/..")),
        Some((folder, _)) => path.slice(0..folder.len()),
        None if path.spelled().starts_with('.') => path.then(&Text::new("/..")),
        None => Text::new("."),
    }
}

pub(super) fn file_name<'a>(path: &Text<'a>) -> Text<'a> {
    path.part(|it| it.trim_end_matches('/').rsplit('/').next().unwrap_or(it))
}

fn split_extension<'a>(path: &Text<'a>) -> (Text<'a>, Text<'a>) {
    let spelled = path.spelled();
    match spelled.rfind(['.', '/', GAP]).map(|at| (at, &spelled[at..])) {
        Some((_, rest)) if rest.starts_with(GAP) => (path.clone(), Text::gap(path.origin())),
        Some((at, rest)) if rest.starts_with('.') => {
            (path.slice(0..at), path.slice(at..spelled.len()))
        }
        _ => (path.clone(), Text::new("")),
    }
}

/// The folder of a Python package, which may be given by its name.
pub(super) fn package_folder<'a>(
    tracer: &mut Tracer<'_, 'a>,
    package: &Value<'a>,
    user: &'a Code,
) -> Text<'a> {
    let module = match tracer.force(package) {
        Value::Path(folder) => return folder,
        Value::Module(path) => Some(path.to_path_buf()),
        Value::External(name) if name == "__name__" => Some(user.source.path().to_owned()),
        other => tracer.exact(&other).and_then(|name| {
            modules::python::find(tracer.sources.snapshot, user.source.path(), &name)
        }),
    };
    match module {
        Some(file) if file.extension().is_some_and(|it| it == "py") => {
            parent(&Text::of_path(&file))
        }
        Some(folder) => Text::of_path(&folder),
        None => Text::gap(tracer.force(package).origin()),
    }
}

fn manifest_folder<'a>(tracer: &Tracer<'_, 'a>, code: &Code) -> Text<'a> {
    let has_manifest =
        |folder: &&Path| tracer.sources.kind(&folder.join("Cargo.toml")) == FileKind::File;
    code.source.path().ancestors().skip(1).find(has_manifest).map_or(Text::gap(None), Text::of_path)
}
