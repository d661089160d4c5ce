//! Finds the code that adds a name to a map or an engine which it has not made itself.
//!
//! No trace follows every alias: a map may be changed through a getter, a hook or another object
//! that holds it. So before a name is called missing, the source is searched for such code.

use std::path::Path;
use std::sync::LazyLock;

use base::limits::MAX_FILES_PER_MISSING_NAME;
use base::source::Location;
use db::{Snapshot, in_parallel};
use regex::Regex;
use rustc_hash::FxHashSet;

use super::sources::{Search, Sources, Store};
use super::{Exposure, Project};
use crate::code::{Assignment, Code, Expr, Item, Kind, Language, Name};
use crate::readers::{code_of, language_of};

/// Functions such as `insert(name, value)` and `registerHelper(name, helper)`.
static SETTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?i)^(add|define|insert|provide|put|register|set|store|with|(filter|global|helper|partial)$)",
    )
});
/// Functions that copy the entries of a map, or their own keywords.
static MERGER: LazyLock<Regex> = LazyLock::new(|| {
    pattern("^(assign|configure|Copy|extend|partial|safe_substitute|update)$|(?i:merge)")
});
/// The tables and methods for the values that every render of an engine or a prompt can read.
static GLOBALS: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)^(globals|(add|register|set)_?global|partial|partial_variables|safe_substitute)$")
});
/// The tables and methods for what a template calls.
static HELPERS: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)(filter|func|funcmap|function|global|helper|partial|template|test)s?$")
});

/// An assignment, a call or a result that adds the name.
#[derive(Clone, PartialEq)]
pub struct Addition {
    pub at: Location,
    /// It may reach the values that have been at least this exposed.
    pub reach: Exposure,
    /// It may register a helper or a partial.
    pub may_register: bool,
}

/// The additions of `name` in the language of the file `near`, and in the files nearest to that.
pub fn additions_of(
    snapshot: &Snapshot,
    project: &Project,
    name: &str,
    near: &Path,
) -> Vec<Addition> {
    let Some((language, folder)) = language_of(near).zip(near.parent()) else { return Vec::new() };
    let key = (project.clone(), language, Name::from(name), folder.to_owned());
    Vec::clone(&snapshot.remember(&key, |snapshot, (project, language, name, folder)| {
        search(&Sources::new(snapshot, project, &Store::default()), *language, name, folder)
    }))
}

fn search(sources: &Sources<'_>, language: Language, name: &str, near: &Path) -> Vec<Addition> {
    let (snapshot, mut hits) = (sources.snapshot, sources.search(language, &Search::of([name])));
    let nearness = |path: &Path| path.iter().zip(near).take_while(|(a, b)| a == b).count();
    hits.sort_by_cached_key(|it| std::cmp::Reverse(nearness(&it.path)));
    hits.truncate(MAX_FILES_PER_MISSING_NAME);
    let found = in_parallel(&hits, |hit| {
        snapshot.remember(&(hit.path.clone(), Name::from(name)), |snapshot, (path, name)| {
            let Some(code) = code_of(snapshot, path) else { return Vec::new() };
            let mut finder = Finder { code: &code, name, found: Vec::new() };
            code.roots().for_each(|root| finder.visit(root, &mut Fresh::default()));
            finder.found
        })
    });
    found.iter().flat_map(|it| it.iter().cloned()).collect()
}

struct Finder<'a> {
    code: &'a Code,
    name: &'a str,
    found: Vec<Addition>,
}

/// The variables of one function that hold a map which it has made. A trace sees all changes to those.
type Fresh<'a> = FxHashSet<&'a str>;

impl<'a> Finder<'a> {
    fn visit(&mut self, expr: &'a Expr, fresh: &mut Fresh<'a>) {
        let changed = match &expr.kind {
            Kind::Function(function) => {
                if self.code.at(function.body.span).text().contains(self.name) {
                    self.note(self.extension_in(&function.body), &function.body);
                    self.visit(&function.body, &mut Fresh::default());
                }
                return;
            }
            Kind::Assign(assignment) => self.changed_by_assignment(assignment, fresh),
            Kind::Call(callee, arguments) => self.changed_by_call(callee, arguments, fresh),
            Kind::Return(value) => self.extension_in(value),
            _ => None,
        };
        self.note(changed, expr);
        expr.each_child(&mut |child| self.visit(child, fresh));
    }

    fn note(&mut self, changed: Option<&Expr>, by: &Expr) {
        let Some(changed) = changed else { return };
        let is_call = |it: &Item| matches!(it, Item::SpreadKeys(Expr { kind: Kind::Call(..), .. }));
        let reach = match (&changed.kind, &by.kind) {
            _ if is_named_like(changed, &GLOBALS) => Exposure::Local,
            // It wraps another function, or takes the place of one.
            (Kind::Map(items), _) if items.iter().any(is_call) => Exposure::Returned,
            (_, Kind::Assign(it)) if it.value.as_function().is_some() => Exposure::Returned,
            _ => Exposure::Shared,
        };
        let is_function = |it: &Item| it.value().as_function().is_some();
        let may_register = is_named_like(changed, &HELPERS)
            || matches!(&by.kind, Kind::Call(_, arguments) if arguments.iter().any(is_function));
        self.found.push(Addition { at: self.code.at(by.span).location(), reach, may_register });
    }

    /// The value, if it is another map with the name added, as a decorator or a mixin gives it.
    fn extension_in<'e>(&self, value: &'e Expr) -> Option<&'e Expr> {
        let Kind::Map(items) = &value.kind else { return None };
        let has_spread = items.iter().any(|it| matches!(it, Item::SpreadKeys(_)));
        (has_spread && items.iter().any(|it| self.is_entry(it))).then_some(value)
    }

    /// The target, if the assignment adds the name to it, or replaces it with something that has the name.
    fn changed_by_assignment(
        &self,
        Assignment { target, value, declares }: &'a Assignment,
        fresh: &mut Fresh<'a>,
    ) -> Option<&'a Expr> {
        let (owner, is_named) = match &target.kind {
            Kind::Name(variable) => {
                match *declares && is_new_map(value) {
                    true => fresh.insert(variable),
                    false => fresh.remove(variable.as_str()),
                };
                return None;
            }
            Kind::Index(parts) => (&parts[0], self.is_name(&parts[1])),
            Kind::Member(owner, member) => {
                (&**owner, self.code.language == Language::TypeScript && member == self.name)
            }
            _ => return None,
        };
        let is_member = matches!(target.kind, Kind::Member(..));
        let adds = match owner.last_name().map(Name::as_str) {
            _ if is_fresh(owner, fresh) => false,
            Some("exports" | "module") => false,
            // A class sets its own fields all the time, and the trace reads those.
            Some("self" | "this") if is_member => self.extension_in(value).is_some(),
            _ => is_named || self.has_key(value),
        };
        adds.then_some(target)
    }

    /// The callee, or the first argument of a function such as `Object.assign`, if the call adds the name.
    fn changed_by_call(
        &self,
        callee: &'a Expr,
        arguments: &'a [Item],
        fresh: &Fresh<'a>,
    ) -> Option<&'a Expr> {
        let function = callee.last_name()?;
        if matches!(&callee.kind, Kind::Member(receiver, _) if is_fresh(receiver, fresh)) {
            return None;
        }
        // lodash's `set` takes an object, a path such as `user.name` and a value.
        let takes_path = function == "set" && arguments.len() == 3;
        let is_key = |it: &Item| {
            let key = if let Item::Plain(key) = it { self.spelling(key) } else { None };
            key.and_then(|it| if takes_path { it.rsplit('.').next() } else { Some(it) })
                == Some(self.name)
        };
        if arguments.split_last()?.1.iter().any(is_key) {
            return SETTER.is_match(function).then_some(callee);
        }
        let first = if let Item::Plain(first) = &arguments[0] { Some(first) } else { None };
        // With a function as its first argument, `partial` is Python's own.
        let merges = MERGER.is_match(function) && (function != "partial" || first.is_none());
        let has_key = |it: &Item| self.is_entry(it) || self.has_key(it.value());
        let changed = first
            .filter(|it| it.last_name().is_some() && matches!(function.as_str(), "assign" | "Copy"))
            .unwrap_or(callee);
        (merges && arguments.iter().any(has_key)).then_some(changed)
    }

    /// Whether a map in `value`, or one that a function there may give, has the name as a key.
    fn has_key(&self, value: &Expr) -> bool {
        let mut is_found = false;
        if self.code.at(value.span).text().contains(self.name) {
            value.walk(&mut |it| {
                if let Kind::Map(entries) | Kind::Struct(_, entries) = &it.kind {
                    is_found |= entries.iter().any(|it| self.is_entry(it));
                }
            });
        }
        is_found
    }

    fn is_entry(&self, item: &Item) -> bool {
        matches!(item, Item::Keyed(key, _) if self.is_name(key))
    }

    fn is_name(&self, key: &Expr) -> bool {
        self.spelling(key) == Some(self.name)
    }

    fn spelling<'e>(&'e self, key: &'e Expr) -> Option<&'e str> {
        match &key.kind {
            Kind::Constant(text) => Some(text),
            Kind::Text(literal) => Some(self.code.at(literal.content).text()),
            _ => None,
        }
    }
}

/// It goes by the last two names, as in `env.globals.update` or `env.globals["tone"]`.
fn is_named_like(changed: &Expr, pattern: &Regex) -> bool {
    let owner = match &changed.kind {
        Kind::Member(owner, _) => owner.last_name(),
        Kind::Index(parts) if let Kind::Call(getter, _) = &parts[0].kind => getter.last_name(),
        Kind::Index(parts) => parts[0].last_name(),
        _ => None,
    };
    changed.last_name().into_iter().chain(owner).any(|it| pattern.is_match(it))
}

fn is_fresh(owner: &Expr, fresh: &Fresh<'_>) -> bool {
    matches!(&owner.kind, Kind::Name(variable) if fresh.contains(variable.as_str()))
}

fn is_new_map(value: &Expr) -> bool {
    match &value.kind {
        Kind::Declared(value, _) | Kind::Lazy(value) => is_new_map(value),
        Kind::Call(callee, _) => callee.last_name().is_some_and(|it| {
            matches!(
                it.as_str(),
                "Clone" | "copy" | "deepcopy" | "dict" | "new" | "structuredClone"
            )
        }),
        kind => matches!(kind, Kind::Map(_) | Kind::Struct(..)),
    }
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
