//! How the types of the standard library and of well-known crates are serialised.

use base::types::Type;

use super::super::generics::Argument;
use super::super::shape::Shape;

const CRATES: &[&str] = &[
    "std",
    "core",
    "alloc",
    "serde_json",
    "serde_yaml",
    "serde_yml",
    "toml",
    "minijinja",
    "indexmap",
    "hashbrown",
    "chrono",
    "uuid",
    "url",
    "camino",
    "smol_str",
    "compact_str",
];

pub(super) fn shape(path: &[String], given: &[Argument]) -> Option<Shape> {
    let name = match path {
        [name] => name,
        [first, .., name] if CRATES.contains(&&**first) => name,
        _ => return None,
    };
    let argument = |index: usize| given.get(index).map_or(Shape::UNKNOWN, |it| it.shape.clone());
    Some(match &**name {
        "Option" | "Box" | "Rc" | "Arc" | "Weak" | "Cow" | "Cell" | "RefCell" | "Mutex"
        | "RwLock" | "Reverse" | "Wrapping" | "NonZero" => argument(0),
        "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "HashSet" | "BTreeSet" | "IndexSet" => {
            Shape::list(argument(0))
        }
        "HashMap" | "BTreeMap" | "IndexMap" | "Map" => Shape::map(argument(1)),
        "Value" | "PhantomData" => Shape::UNKNOWN,
        "Path" | "PathBuf" | "Utf8Path" | "Utf8PathBuf" | "IpAddr" | "Ipv4Addr" | "Ipv6Addr"
        | "SocketAddr" | "Uuid" | "Url" | "DateTime" | "NaiveDate" | "NaiveTime"
        | "NaiveDateTime" | "SmolStr" | "CompactString" => Type::STRING.into(),
        "Utc" | "Local" | "FixedOffset" => Shape::UNKNOWN,
        name if name.starts_with("NonZero") => Type::INTEGER.into(),
        name => scalar(name)?.into(),
    })
}

/// Whether a name needs no import.
pub(super) fn is_everywhere(name: &str) -> bool {
    matches!(name, "Option" | "Box" | "Vec" | "std" | "core" | "serde_json")
        || scalar(name).is_some()
}

fn scalar(name: &str) -> Option<Type> {
    match name {
        "String" | "str" | "char" => Some(Type::STRING),
        "bool" => Some(Type::BOOLEAN),
        "f32" | "f64" => Some(Type::NUMBER),
        _ => matches!(name.strip_prefix(['i', 'u'])?, "8" | "16" | "32" | "64" | "128" | "size")
            .then_some(Type::INTEGER),
    }
}
