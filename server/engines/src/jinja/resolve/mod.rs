//! Walks a Jinja template by its scope rules, and tells the checker what it meets.

mod arguments;
mod builtins;
mod call_needs;
mod calls;
mod computed;
mod conditions;
mod escaping;
mod expressions;
mod fields;
mod files;
mod forecast;
mod formats;
mod inheritance;
mod keywords;
mod loop_sets;
mod lost;
mod macros;
mod members;
mod mismatches;
mod names;
mod needs;
mod other_tables;
mod scopes;
mod statements;
mod tables;
mod value;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use base::source::{Location, Span};
use ecow::EcoString;
use template::checker::{Absence, Checker};
use template::operand::DataPath;
use template::parse::Template;

use self::builtins::Library;
pub(super) use self::computed::may_compute_file;
use self::files::Shelf;
use self::forecast::Forecast;
use self::inheritance::Page;
use self::lost::Lost;
use self::macros::Routines;
use self::scopes::{Outside, ScopeId, Scopes};
use super::Jinja;

pub(super) fn resolve(engine: &Jinja, template: &Template, checker: &mut Checker<'_>) {
    let shelf = &Shelf::default();
    let mut scopes = Scopes::default();
    let scope = scopes.outermost(Outside::Context);
    let mut resolver = Resolver {
        engine,
        library: Library::of(engine.dialect),
        sets_in_loops: HashMap::new(),
        shelf,
        scopes,
        place: Place {
            file: template,
            scope,
            page: 0,
            block_scope: scope,
            entry: None,
            escapes: engine.options.escape,
        },
        pages: Vec::new(),
        routines: Routines::default(),
        conditions: 0,
        is_ruled_out: false,
        narrowed: Vec::new(),
        sampled: HashMap::new(),
        may_lack_names: false,
        has_changed_a_list: false,
        tolerated: HashSet::new(),
        changed: HashSet::new(),
        lost: Vec::new(),
    };
    resolver.page(checker, template, scope);
    resolver.uncalled(checker);
    resolver.note_hidden_uses(checker);
}

/// One walk from one outermost template.
struct Resolver<'r> {
    engine: &'r Jinja,
    library: &'static Library,
    shelf: &'r Shelf,
    scopes: Scopes<'r>,
    place: Place<'r>,
    pages: Vec<Page<'r>>,
    routines: Routines<'r>,
    /// The number of conditions and loops around the walk.
    conditions: usize,
    /// The values of this call never take this branch, so their types say nothing about it.
    is_ruled_out: bool,
    /// What the comparisons around the walk have left of the values that some places can hold.
    narrowed: Vec<Rc<(DataPath, Forecast)>>,
    /// The texts that the samples have at the places that were compared.
    sampled: HashMap<DataPath, Forecast>,
    /// Code that we cannot see may define any name.
    may_lack_names: bool,
    /// Fields that were asked for where no condition can remember it, with the path of their owner.
    tolerated: HashSet<(Option<DataPath>, EcoString)>,
    /// Once the template has changed a list, the walk stops predicting the items of any list.
    has_changed_a_list: bool,
    /// The dicts of the context to which the template adds keys.
    changed: HashSet<DataPath>,
    lost: Vec<Lost<'r>>,
    /// The names that a loop has set to no effect, each with the place and the end of the loop.
    sets_in_loops: HashMap<EcoString, (Location, usize)>,
}

/// Where the walk is.
#[derive(Clone, Copy)]
struct Place<'r> {
    file: &'r Template,
    scope: ScopeId,
    /// An index into [`Resolver::pages`].
    page: usize,
    /// What a block sees here, unless it is `scoped`.
    block_scope: ScopeId,
    /// The tag of the outermost template that led into another file.
    entry: Option<Span>,
    /// The program has `autoescape` on, and no tag around the place may turn it off.
    escapes: bool,
}

/// What becomes of a value, which decides what it costs if it is undefined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// The template provides for its absence, as with `is defined`.
    Guarded,
    /// It is given a name, or handed on.
    Passed,
    Tested,
    /// It is printed or filtered.
    Read,
    Looped,
    /// A field, a subscript or arithmetic needs it.
    Needed,
    Called,
}

impl<'r> Resolver<'r> {
    fn at<T>(&mut self, place: Place<'r>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let result = walk(self);
        self.place = outer;
        result
    }

    /// Walks code whose names end with it.
    fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, routines) = (self.scopes.inside(self.place.scope), self.routines.count());
        let result = self.at(Place { scope, ..self.place }, walk);
        // Only a macro or block that it defines can look into it later.
        if self.routines.count() == routines {
            self.scopes.release(scope);
        }
        result
    }

    fn absence(&self, usage: Usage) -> Absence {
        let options = self.engine.options;
        match usage {
            // Its strictness is only about what is printed.
            Usage::Needed | Usage::Looped if self.engine.is_nunjucks() => Absence::Passes,
            Usage::Tested if self.engine.is_nunjucks() => Absence::IsTested,
            Usage::Needed | Usage::Called => Absence::Fails,
            Usage::Read | Usage::Looped if options.semi_strict => Absence::Fails,
            Usage::Guarded | Usage::Passed => Absence::Passes,
            _ if options.strict => Absence::Fails,
            Usage::Tested => Absence::IsTested,
            Usage::Read | Usage::Looped => Absence::Passes,
        }
    }
}
