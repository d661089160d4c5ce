//! Finds the helpers, partials and schemas that a program registers with Genkit or Dotprompt.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use base::source::{Location, Span};
use db::Snapshot;
use template::checker::Registered::{self, Helper, Partial, Schema};

use crate::code::{Code, Expr, Item, Kind, Language};
use crate::constants::literals;
use crate::readers::{code_of, language_of};

pub enum Registration {
    /// The text at this place is the name.
    Named(Location),
    /// The text of the partial with this name, which is also given as `Named`.
    Text(String, PartialText),
    /// Only running the program would tell the name.
    Computed,
    /// The source has a word that registers, but cannot be read there.
    Unread,
}

/// A partial that the program writes as a string.
#[derive(Clone, PartialEq)]
pub struct PartialText {
    pub text: String,
    /// The files that spell it.
    pub files: BTreeSet<PathBuf>,
}

/// Genkit and Dotprompt exist for these too, but we have no reader for them.
const UNREAD_EXTENSIONS: &[&str] = &["dart", "java", "kt"];

/// Names are matched in any letter case, which gives the spellings of Go too. Genkit's registry has
/// `registerSchema`, but `registerHelper` is likelier another library's.
const FUNCTIONS: &[(&str, Registered)] = &[
    ("defineHelper", Helper),
    ("define_helper", Helper),
    ("definePartial", Partial),
    ("define_partial", Partial),
    ("defineSchema", Schema),
    ("define_schema", Schema),
    ("defineJsonSchema", Schema),
    ("define_json_schema", Schema),
    ("registerSchema", Schema),
    ("register_schema", Schema),
];
/// The options of Dotprompt's constructor.
const OPTIONS: &[(&str, Registered)] = &[
    ("helpers", Helper),
    ("partials", Partial),
    ("partialResolver", Partial),
    ("partial_resolver", Partial),
    ("schemas", Schema),
    ("schemaResolver", Schema),
    ("schema_resolver", Schema),
];
const CONSTRUCTORS: &[&str] = &["Dotprompt(", "DotpromptOptions"];

/// Whether the extension is that of a language in which a program can register something.
pub fn may_register(path: &Path) -> bool {
    language_of(path).is_some()
        || path.extension().is_some_and(|it| UNREAD_EXTENSIONS.iter().any(|known| it == *known))
}

/// What the source file at `path` registers. It is parsed only if a byte search gives a reason.
pub fn in_file(snapshot: &Snapshot, path: &Path) -> Vec<(Registered, Registration)> {
    let Ok(source) = snapshot.source(path) else { return Vec::new() };
    let has_constructor = CONSTRUCTORS
        .iter()
        .any(|it| memchr::memmem::find(source.text().as_bytes(), it.as_bytes()).is_some());
    let words = registering_words(source.text(), has_constructor);
    if words.is_empty() {
        return Vec::new();
    }
    let code = code_of(snapshot, path);
    let is_read = |word: Span| {
        code.as_ref().is_some_and(|it| it.damage(|it| it.span.covers(word)).is_empty())
    };
    let mut found = Vec::new();
    for (kind, word) in words.into_iter().filter(|(_, word)| !is_read(*word)) {
        found.push((kind, Registration::Unread));
        // An open kind accepts any call, but a bare `{{name}}` is a helper only if its name is known.
        let name = string_after(source.text(), word.end);
        found.extend(name.map(|it| (kind, Registration::Named(source.at(it)))));
    }
    let Some(code) = code else { return found };
    let mut search = Search { code: &code, has_constructor, found };
    for body in code.roots() {
        body.walk(&mut |it| search.see(it));
    }
    search.type_arguments();
    search.found
}

fn registering_words(text: &str, has_constructor: bool) -> Vec<(Registered, Span)> {
    fn finder(words: &[(&str, Registered)]) -> AhoCorasick {
        let words = words.iter().map(|(word, _)| word);
        AhoCorasick::builder().ascii_case_insensitive(true).build(words).expect("they are few")
    }
    static FINDERS: LazyLock<[AhoCorasick; 2]> = LazyLock::new(|| [FUNCTIONS, OPTIONS].map(finder));
    let searches = FINDERS.iter().zip([FUNCTIONS, OPTIONS]).take(1 + usize::from(has_constructor));
    let found = searches.flat_map(|(finder, words)| {
        finder.find_iter(text).map(|it| (words[it.pattern().as_usize()].1, it.range().into()))
    });
    found.collect()
}

/// The content of the string in `("name"`, if that stands at `offset`.
fn string_after(text: &str, offset: usize) -> Option<Span> {
    const QUOTES: [char; 2] = ['"', '\''];
    let content = text[offset..].strip_prefix('(')?.trim_start().strip_prefix(QUOTES)?;
    let start = text.len() - content.len();
    Some(Span::new(start, start + content.find(QUOTES)?))
}

struct Search<'a> {
    code: &'a Code,
    /// Options may be built apart from the constructor's call, so all in such a file count.
    has_constructor: bool,
    found: Vec<(Registered, Registration)>,
}

impl Search<'_> {
    fn see(&mut self, expr: &Expr) {
        let (Kind::Call(_, items) | Kind::Map(items) | Kind::Struct(_, items)) = &expr.kind else {
            return;
        };
        if let Kind::Call(callee, _) = &expr.kind
            && let Some(function) = callee.last_name()
        {
            self.call(function, items);
        }
        for item in items {
            if let (true, Item::Keyed(key, value)) = (self.has_constructor, item) {
                self.option(key, value);
            }
        }
    }

    fn call(&mut self, function: &str, arguments: &[Item]) {
        if function == "DefineSchemasFor" {
            // Each schema is named after the type of a value.
            for value in arguments.iter().skip(1) {
                self.add(Schema, plain(value).and_then(|it| self.type_name(it)));
            }
        }
        let Some(kind) = kind_in(FUNCTIONS, function) else { return };
        let by_keyword = arguments.iter().find_map(|it| match it {
            Item::Keyed(key, value) if self.text(key.span) == "name" => Some(value),
            _ => None,
        });
        // With three arguments, the first may be the registry.
        let leading = arguments.iter().take(if arguments.len() > 2 { 2 } else { 1 });
        let name = by_keyword.into_iter().chain(leading.filter_map(plain)).find_map(written_text);
        // Other libraries have a `registerSchema` too.
        if name.is_some() || !function.to_ascii_lowercase().starts_with("register") {
            self.add(kind, name);
        }
        let source = arguments.iter().rev().find_map(|it| match it {
            Item::Keyed(key, value) => (self.text(key.span) != "name").then_some(value),
            other => plain(other),
        });
        if let (Partial, Some(source)) = (kind, source) {
            self.add_text(name, source);
        }
    }

    fn option(&mut self, key: &Expr, value: &Expr) {
        let name = written_text(key).unwrap_or(key.span);
        let Some(kind) = kind_in(OPTIONS, self.text(name)) else { return };
        match &bare(value).kind {
            Kind::Null => {}
            Kind::Map(entries) => entries.iter().for_each(|entry| match entry {
                Item::Keyed(key, source) => {
                    self.add(kind, written_text(key));
                    if kind == Partial {
                        self.add_text(written_text(key), source);
                    }
                }
                _ => self.add(kind, None),
            }),
            _ => self.add(kind, None),
        }
    }

    /// Go's `DefineSchemaFor[pkg.Recipe]`. Lowering drops type arguments, but indexes their names.
    fn type_arguments(&mut self) {
        const FUNCTION: &str = "DefineSchemaFor";
        let code = self.code;
        for start in code.index.mentions.of(FUNCTION).iter().map(|at| at + FUNCTION.len()) {
            let rest = &code.source.text()[start..];
            let Some((inside, _)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) else {
                continue;
            };
            let name = self.last_step(Span::new(start + 1, start + 1 + inside.len()));
            self.add(Schema, code.at(name).mentions(self.text(name)).then_some(name));
        }
    }

    /// The name of the type of a value in Go, if the value spells it.
    fn type_name(&self, value: &Expr) -> Option<Span> {
        let ty = match &value.kind {
            Kind::Struct(annotation, _) => annotation.class.as_ref()?,
            // This is `(*Recipe)(nil)`.
            Kind::Call(ty, arguments)
                if self.code.language == Language::Go
                    && self.text(ty.span).starts_with("(*")
                    && arguments.len() == 1 =>
            {
                ty
            }
            _ => return None,
        };
        let written = self.text(ty.span).trim_end_matches(')');
        Some(self.last_step(Span::new(ty.span.start, ty.span.start + written.len())))
    }

    /// `Recipe` in `*pkg.Recipe`.
    fn last_step(&self, ty: Span) -> Span {
        Span::new(ty.start + self.text(ty).rfind(['.', '*']).map_or(0, |at| at + 1), ty.end)
    }

    fn text(&self, span: Span) -> &str {
        &self.code.source.text()[span.range()]
    }

    /// Notes the text of a partial, if `source` is a string or a global of this file that holds one.
    fn add_text(&mut self, name: Option<Span>, source: &Expr) {
        let code = self.code;
        let global = match &bare(source).kind {
            Kind::Name(name) => code.global(name),
            _ => None,
        };
        let (Some(name), Some(strings)) = (name, literals(global.unwrap_or(source))) else {
            return;
        };
        let text = strings.iter().map(|it| it.text(code.source.text())).collect();
        let text = PartialText { text, files: [code.source.path().to_owned()].into() };
        self.found.push((Partial, Registration::Text(self.text(name).to_owned(), text)));
    }

    fn add(&mut self, kind: Registered, name: Option<Span>) {
        let named = name.map(|it| Registration::Named(self.code.source.at(it)));
        self.found.push((kind, named.unwrap_or(Registration::Computed)));
    }
}

fn kind_in(words: &[(&str, Registered)], name: &str) -> Option<Registered> {
    words.iter().find(|(word, _)| word.eq_ignore_ascii_case(name)).map(|(_, kind)| *kind)
}

fn plain(item: &Item) -> Option<&Expr> {
    match item {
        Item::Plain(value) => Some(value),
        _ => None,
    }
}

/// The value without the type that the source gives it.
fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        Kind::Declared(value, _) => bare(value),
        _ => expr,
    }
}

/// Where a string or the name of a property is spelled, without quotes.
fn written_text(expr: &Expr) -> Option<Span> {
    match &bare(expr).kind {
        Kind::Text(literal) => Some(literal.content),
        Kind::Constant(_) => Some(expr.span),
        _ => None,
    }
}
