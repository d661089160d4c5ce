//! The filters that a translation calls. A template can name none of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use minijinja::value::Rest;
use minijinja::{AutoEscape, Environment, State, Value};

use super::python::arguments::Arguments;
use super::python::value::{self, Callable, Macro, Py, Shape, first_stand_in, lock, py};
use super::python::{Outcome, access, compare, fail, operators, print, reserve, spend};
use super::recorder::Recorder;
use super::translate::file_name;
use super::{Files, Jinja, calls, library};
use crate::limits::{Limit, MAX_NESTING, MAX_PARTIAL_DEPTH};
use crate::output::{RegionKind, RenderError};
use crate::source::{Location, Source, Span};

/// What starting over costs, besides the work that is done again.
const STEPS_PER_START: usize = 2000;
/// minijinja counts twelve for one of our includes, and one or two for a scope.
const MAX_FRAMES: usize = 12 * MAX_PARTIAL_DEPTH + 5 * MAX_NESTING;
/// A name is looked for in each scope around it.
const SCOPES_PER_STEP: usize = 8;
pub(super) const REGION_KINDS: [RegionKind; 3] =
    [RegionKind::Value, RegionKind::Block, RegionKind::Partial];

/// What the filters of one run share.
pub(super) struct Run {
    declared: Vec<String>,
    files: HashMap<String, Option<Result<Arc<Source>, RenderError>>>,
    recorder: Mutex<Recorder>,
    notes: Mutex<Notes>,
}

/// What one filter leaves for another.
#[derive(Default)]
struct Notes {
    /// The middle of `a < b < c`.
    last_compared: Value,
    /// `break` or `continue`, on its way out of the blocks around it.
    jump: Option<String>,
    /// The file that starts next is to run without context.
    is_isolated: bool,
    /// A file that is not loaded, and the fuel that was left.
    wanted: Option<(String, u64)>,
    failure: Option<RenderError>,
    /// The files, macros and blocks that have called each other to get here.
    depth: usize,
    /// The depth before each call that has not returned.
    returns: Vec<usize>,
}

pub(super) fn environment(run: &Arc<Run>, engine: &Jinja, fuel: u64) -> Environment<'static> {
    let mut environment = Environment::empty();
    environment.set_debug(false);
    environment.set_fuel(Some(fuel));
    environment.set_recursion_limit(MAX_FRAMES);
    environment.add_global("_strict", engine.options.strict);
    let escape = engine.options.escape;
    environment.set_auto_escape_callback(
        move |_| if escape { AutoEscape::Html } else { AutoEscape::None },
    );
    let shared = run.clone();
    environment.set_formatter(move |out, vm, value| {
        let text = value.as_str().unwrap_or_default();
        reserve(vm, text.len())?;
        shared.recorder().print(text);
        Ok(out.write_str(text)?)
    });
    // Each file has its own filter for regions, which knows the source.
    for source in run.files.values().flatten().flatten() {
        let (run, source) = (run.clone(), source.clone());
        environment.add_filter(opener(&source), move |kind: usize, start: usize, end: usize| {
            run.recorder().open(REGION_KINDS[kind], source.at(Span::new(start, end)));
        });
    }
    for name in OPERATIONS.split(' ') {
        let run = run.clone();
        environment.add_filter(name, move |vm: &mut State, operands: Rest<Value>| {
            run.operate(vm, name, &operands)
        });
    }
    environment
}

/// The name of the filter that opens a region of `source`.
pub(super) fn opener(source: &Arc<Source>) -> String {
    format!("open_{:p}", Arc::as_ptr(source))
}

const OPERATIONS: &str = "apply as_is assign binary call capture close compare concat dict enter \
    extend field is_isolated item items jump jumps last leave list lookup macro no_else or_undefined \
    pairs print release replace_with sign slice spread stays template test truth tuple unpack unset usable watch";

impl Run {
    pub(super) fn new(engine: &Jinja, files: &Files, watched: Option<&Location>) -> Run {
        let files = files.iter().map(|(name, file)| {
            let source = file
                .as_ref()
                .map(|it| it.as_ref().map(|it| it.source.clone()).map_err(Clone::clone));
            (name.clone(), source)
        });
        let (recorder, notes) = (Recorder::new(watched).into(), Mutex::default());
        Run { declared: engine.declared.clone(), files: files.collect(), recorder, notes }
    }

    pub(super) fn recorder(&self) -> MutexGuard<'_, Recorder> {
        lock(&self.recorder)
    }

    pub(super) fn wanted(&self) -> Option<(String, u64)> {
        self.notes().wanted.take()
    }

    /// The syntax error of a file that the run needed.
    pub(super) fn failure(&self) -> Option<RenderError> {
        self.notes().failure.take()
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        lock(&self.notes)
    }

    /// Operands that group others are lists of minijinja, which no template gets to see.
    fn operate(&self, vm: &mut State, operation: &str, operands: &[Value]) -> Outcome {
        if matches!(operation, "binary" | "sign" | "slice" | "item")
            && let Some(it) = first_stand_in(operands)
        {
            return Ok(it);
        }
        Ok(match (operation, operands) {
            ("lookup", [_, local, name, data]) => {
                spend(vm, self.recorder().depth() / SCOPES_PER_STEP)?;
                self.lookup(vm, local, word(name), data)
            }
            ("enter", [it]) => self.enter().map(|()| it.clone())?,
            ("extend", [it]) => self.deepen().map(|()| it.clone())?,
            ("leave", [result]) => {
                self.leave();
                result.clone()
            }
            ("field", [owner, name]) => access::field(vm, owner, word(name))?,
            ("item", [owner, key]) => access::item(vm, owner, key)?,
            ("slice", [owner, start, stop, step]) => access::slice(vm, owner, [start, stop, step])?,
            ("binary", [left, operator, right]) => {
                operators::binary(vm, left, word(operator), right)?
            }
            ("sign", [number, sign]) => {
                operators::signed(number, if word(sign) == "-" { -1 } else { 1 })?
            }
            ("concat", [parts]) => {
                print::join(vm, &group(parts)?, &"".into(), print::is_escaping(vm))?
            }
            ("compare", [left, operator, right]) => {
                self.notes().last_compared = right.clone();
                let holds = || compare::holds(vm, left, word(operator), right).map(Value::from);
                first_stand_in(operands).map_or_else(holds, Ok)?
            }
            ("last", _) => self.notes().last_compared.clone(),
            ("truth", [it]) => value::truth(it)?.into(),
            ("usable", [it]) => value::usable(it).map(|_| it.clone())?,
            ("no_else", _) => value::no_else(),
            ("replace_with", [_, what]) => value::stand_in(word(what)),
            ("list", [items]) => value::list(group(items)?),
            ("tuple", [items]) => value::sequence(Shape::Tuple, group(items)?),
            ("dict", [entries]) => value::dict(vm, pairs(entries)?, false)?,
            ("spread", [items, more]) => [group(items)?, value::items(vm, more)?].concat().into(),
            ("pairs", [named, more]) => {
                let Py::Dict(dict) = value::defined(more)? else {
                    return Err(value::expected("a dict", more));
                };
                let more = dict.pairs(vm)?.into_iter().flat_map(<[Value; 2]>::from);
                group(named)?.into_iter().chain(more).collect()
            }
            ("call", [callee, positional, named])
                if matches!(py(callee), Py::Callable(Callable::Macro(_))) =>
            {
                self.enter()?;
                self.recorder().capture();
                let text = calls::call(vm, callee, arguments(positional, named)?)?;
                self.recorder().release();
                self.leave();
                text
            }
            ("call", [callee, positional, named]) => {
                calls::call(vm, callee, arguments(positional, named)?)?
            }
            ("apply", [input, name, positional, named]) => {
                library::filter(vm, self, word(name), input, arguments(positional, named)?)?
            }
            ("test", [input, name, positional, named]) => {
                library::test(vm, self, word(name), input, arguments(positional, named)?)?
            }
            ("macro", [body, name, parameters, specials]) => {
                let (parameters, specials) = (group(parameters)?, group(specials)?);
                Value::from_object(Callable::Macro(Macro {
                    name: name.clone(),
                    parameters,
                    specials,
                    body: body.clone(),
                }))
            }
            ("unset", [it]) => it.is_undefined().into(),
            ("or_undefined", [it, name]) if it.is_undefined() => unknown(vm, word(name)),
            ("or_undefined", [it, _]) => it.clone(),
            ("items", [items, shape]) => {
                let items = value::items(vm, items)?.into_iter().map(|it| unpack(vm, it, shape));
                items.collect::<Outcome<Vec<_>>>()?.into()
            }
            ("unpack", [it, shape]) => value::items(vm, &unpack(vm, it.clone(), shape)?)?.into(),
            ("assign", [it, owner, name]) => match py(owner) {
                Py::Namespace(namespace) => namespace.insert(vm, name.clone(), it.clone())?.into(),
                _ => return Err(value::expected("a `namespace()`", owner)),
            },
            ("print", [it]) => {
                if first_stand_in([it]).is_some() {
                    self.recorder().mark_as_stand_in();
                }
                if print::is_escaping(vm) { print::html(vm, it)? } else { print::text(vm, it)? }
                    .into()
            }
            ("as_is", [it]) if first_stand_in([it]).is_some() => it.clone(),
            ("as_is", [it]) => Value::from_safe_string(value::string(it)?.to_owned()),
            ("capture", _) => {
                self.recorder().capture();
                value::none()
            }
            ("release", [_, result]) => {
                self.recorder().release();
                result.clone()
            }
            ("close", _) => {
                self.recorder().close();
                value::none()
            }
            ("watch", [it]) => {
                let text =
                    if value::is_undefined(it) { String::new() } else { print::text(vm, it)? };
                self.recorder().watch(text);
                it.clone()
            }
            ("jump", [kind]) => self.notes().jump.replace(word(kind).to_owned()).into(),
            ("stays", _) => self.notes().jump.is_none().into(),
            ("jumps", [kind]) => (self.notes().jump.take().as_deref() == Some(word(kind))).into(),
            ("template", [names, is_optional, with_context]) => {
                self.template(vm, names, is_optional.is_true(), with_context.is_true())?
            }
            ("is_isolated", _) => std::mem::take(&mut self.notes().is_isolated).into(),
            _ => return fail(format!("the preview cannot run `{operation}`")),
        })
    }

    /// Starts a call. An error ends the whole run, so none is left after one.
    fn enter(&self) -> Outcome<()> {
        let depth = self.notes().depth;
        self.notes().returns.push(depth);
        self.deepen()
    }

    fn deepen(&self) -> Outcome<()> {
        let mut notes = self.notes();
        notes.depth += 1;
        if notes.depth > MAX_PARTIAL_DEPTH { fail(Limit::PartialDepth) } else { Ok(()) }
    }

    fn leave(&self) {
        let mut notes = self.notes();
        notes.depth = notes.returns.pop().unwrap_or(0);
    }

    fn lookup(&self, vm: &State, local: &Value, name: &str, data: &Value) -> Value {
        if !local.is_undefined() {
            return local.clone();
        }
        let field = if let Py::Dict(data) = py(data) { data.field(name) } else { None };
        (field.or_else(|| self.declares(name).then(|| value::stand_in(name))))
            .or_else(|| calls::global(name))
            .unwrap_or_else(|| unknown(vm, name))
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.declared.iter().any(|it| it == name)
    }

    /// The first of `names` that exists. minijinja includes nothing for an empty list.
    fn template(
        &self,
        vm: &State,
        names: &Value,
        is_optional: bool,
        with_context: bool,
    ) -> Outcome {
        let names = match value::defined(names)? {
            Py::StandIn(_) => return Ok(Vec::<Value>::new().into()),
            Py::Sequence(..) => value::items(vm, names)?,
            Py::Str(_) => vec![names.clone()],
            _ if names.is_true() => return Err(value::expected("the name of a template", names)),
            _ => Vec::new(),
        };
        for name in names.iter().filter(|it| !value::is_undefined(it)) {
            reserve(vm, value::string(name)?.len())?;
            let name = file_name(word(name));
            match self.files.get(&name) {
                Some(None) => continue,
                Some(Some(Ok(_))) => {
                    self.notes().is_isolated = !with_context;
                    return Ok(name.into());
                }
                Some(Some(Err(error))) => self.notes().failure = Some(error.clone()),
                None => {
                    spend(vm, STEPS_PER_START + self.files.len() * 10)?;
                    self.notes().wanted =
                        Some((name, vm.fuel_levels().map_or(0, |(_, left)| left)));
                }
            }
            return fail("the template is not loaded");
        }
        if is_optional {
            return Ok(Vec::<Value>::new().into());
        }
        fail(format!("no template is named `{:.200}`", names.first().map_or("", word)))
    }
}

fn unknown(vm: &State, name: &str) -> Value {
    value::undefined(vm, format!("`{name}` is undefined"))
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn group(values: &Value) -> Outcome<Vec<Value>> {
    Ok(values.try_iter()?.collect())
}

fn pairs(values: &Value) -> Outcome<Vec<(Value, Value)>> {
    Ok(group(values)?
        .as_chunks()
        .0
        .iter()
        .map(|[key, value]| (key.clone(), value.clone()))
        .collect())
}

fn arguments(positional: &Value, named: &Value) -> Outcome<Arguments> {
    Ok(Arguments { positional: group(positional)?, named: pairs(named)? })
}

/// Makes tuples of `value` as far as `shape` has lists.
fn unpack(vm: &State, value: Value, shape: &Value) -> Outcome {
    let Some(count) = shape.len() else { return Ok(value) };
    let items = if let Py::StandIn(_) = py(&value) {
        vec![value; count]
    } else {
        value::items(vm, &value)?
    };
    if items.len() != count {
        return fail(format!("this needs {count} values to unpack, and gets {}", items.len()));
    }
    let items = items.into_iter().zip(shape.try_iter()?).map(|(it, shape)| unpack(vm, it, &shape));
    Ok(value::sequence(Shape::Tuple, items.collect::<Outcome<_>>()?))
}
