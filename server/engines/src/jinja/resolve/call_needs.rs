//! What filters, tests and methods need of values of unknown type, so that generated data renders.

use base::source::Span;
use template::checker::{Checker, Demand, Sort};
use template::operand::{Operand, Step};

use super::super::ast::{Argument, ArgumentKind, ExprKind};
use super::arguments;
use super::builtins::{self, Builtin};
use super::formats::{self, Slot};
use super::needs::{inside, prefer_example, search};
use super::value::{Form, Value};

/// The call of a built-in filter, method or function.
pub(super) struct Call<'c, 'r> {
    pub(super) builtin: &'c Builtin,
    /// The value before `|` or `.`.
    pub(super) input: &'c Value<'r>,
    pub(super) arguments: &'r [Argument],
    pub(super) values: &'c [Value<'r>],
    /// The field of each item that its `attribute` names.
    pub(super) picked: Option<&'c Value<'r>>,
}

impl<'r> Call<'_, 'r> {
    pub(super) fn note_needs(&self, checker: &mut Checker<'_>) {
        let Call { builtin, input, values, .. } = *self;
        for parameter in &builtin.function.parameters {
            if let Some(value) = self.argument(&parameter.name) {
                self.parameter(checker, &parameter.name, &value.operand);
            }
        }
        let name = &*builtin.function.name;
        if builtin.is_filter() {
            filter_input(checker, name, &input.operand);
        }
        let item =
            |checker: &mut Checker<'_>| self.picked.cloned().unwrap_or_else(|| input.item(checker));
        match (name, values.first()) {
            ("format" | "format_map", _) => self.format(checker),
            ("sum", _) => {
                let item = item(checker);
                checker.need(&item.operand, Sort::Integer);
            }
            ("map", Some(Value { form: Form::Text(filter), .. })) if self.picked.is_none() => {
                let item = item(checker);
                filter_input(checker, filter, &item.operand);
                if filter == "sum" {
                    let term = item.item(checker);
                    checker.need(&term.operand, Sort::Integer);
                }
            }
            ("select" | "reject" | "selectattr" | "rejectattr", _) => {
                let item = item(checker);
                self.selection(checker, &item);
            }
            ("index" | "rindex" | "remove", Some(sought)) => search(checker, input, sought),
            ("join" | "length" | "count", _) => input.need_operands(checker, Sort::Set),
            ("append", Some(added)) => added.becomes_item(checker, &input.operand, &[0, 1]),
            ("extend" | "update", Some(added))
                if self.arguments[0].kind == ArgumentKind::Positional =>
            {
                added.becomes(checker, &input.operand);
            }
            ("split" | "rsplit", Some(Value { form: Form::Text(separator), .. })) => {
                let pieces = format!("first{separator}second");
                checker.need(&input.operand, Demand::Example(pieces.into()));
            }
            _ => {}
        }
    }

    fn argument(&self, parameter: &str) -> Option<&Value<'r>> {
        let index = arguments::index_for(&self.builtin.function, self.arguments, parameter)?;
        self.values.get(index)
    }

    /// Jinja2 and Python use each name of a parameter for one sort of value, with few exceptions.
    fn parameter(&self, checker: &mut Checker<'_>, name: &str, value: &Operand) {
        match (&*self.builtin.function.name, name) {
            ("truncate", "end") | ("cycler", _) => {}
            // `truncate` fails on a length that leaves no room for its ellipsis.
            ("truncate" | "wordwrap", "length" | "width") => {
                checker.need(value, Sort::Integer);
                checker.need(value, Demand::Example(80.into()));
            }
            ("round", "method") => checker.need(value, Demand::Example("common".into())),
            ("dict" | "namespace" | "update", _) | (_, "mapping") => {
                checker.need(value, Sort::Mapping)
            }
            (_, "items" | "keys") => checker.prefer(value, Sort::List),
            (
                _,
                "count" | "end" | "indent" | "index" | "leeway" | "linecount" | "max" | "maxsplit",
            )
            | (_, "min" | "n" | "precision" | "slices" | "start" | "start_or_stop" | "step")
            | (_, "stop" | "tabsize" | "width") => checker.need(value, Sort::Integer),
            _ => {}
        }
    }

    fn format(&self, checker: &mut Checker<'_>) {
        let Form::Text(format) = &self.input.form else { return };
        let slots = match self.builtin.is_filter() {
            true => formats::percent_slots(format),
            false => formats::brace_slots(format),
        };
        for (slot, sort) in slots {
            let value = match slot {
                Slot::Position(index) => self.values.get(index).map(|it| it.operand.clone()),
                // A name that no keyword gives comes from a mapping, which is the last argument.
                Slot::Name(name) => self
                    .argument(name)
                    .map(|it| it.operand.clone())
                    .or_else(|| Some(inside(&self.values.last()?.operand, Step::Key(name.into())))),
            };
            checker.need(&value.unwrap_or_default(), sort.map_or(Demand::Exists, Demand::Sort));
        }
    }

    /// A template may read a field of the first item that is selected, so one should be.
    fn selection(&self, checker: &mut Checker<'_>, item: &Value<'r>) {
        let keeps = self.builtin.function.name.starts_with("select");
        let test = &self.values
            [usize::from(self.builtin.function.name.ends_with("attr")).min(self.values.len())..];
        match test {
            [] if !keeps => checker.prefer(&item.operand, Sort::Boolean),
            [Value { form: Form::Text(name), .. }, rest @ ..] => {
                self::test(checker, name, item, rest.first());
                let bound = rest.first().and_then(|it| it.forecast.only()?.as_i64());
                if keeps && matches!(&**name, ">" | ">=" | "gt" | "ge" | "greaterthan") {
                    prefer_example(
                        checker,
                        item,
                        bound.map(|it| it.saturating_add(1).into()).as_ref(),
                    );
                }
            }
            _ => {}
        }
    }
}

fn filter_input(checker: &mut Checker<'_>, filter: &str, input: &Operand) {
    match filter {
        "abs" | "filesizeformat" => checker.need(input, Sort::Integer),
        "round" => checker.need(input, Sort::Fraction),
        "int" => checker.prefer(input, Sort::Integer),
        "float" => checker.prefer(input, Sort::Fraction),
        "dictsort" | "items" | "xmlattr" => checker.need(input, Sort::Mapping),
        "indent" | "wordwrap" => checker.need(input, Sort::Text),
        "join" => checker.prefer(input, Sort::List),
        _ => {}
    }
}

pub(super) fn test(
    checker: &mut Checker<'_>,
    name: &str,
    value: &Value<'_>,
    argument: Option<&Value<'_>>,
) {
    match (name, builtins::comparison_for(name), argument) {
        (_, Some(how), Some(other)) => super::needs::comparison(checker, value, how, other),
        ("odd" | "even" | "divisibleby", ..) => {
            for number in argument.into_iter().chain([value]) {
                checker.need(&number.operand, Sort::Integer);
            }
        }
        (
            "string" | "mapping" | "number" | "integer" | "float" | "boolean" | "sequence"
            | "iterable",
            ..,
        ) => {
            checker.note_sort_test(&value.operand);
        }
        _ => {}
    }
}

/// Notes what `*items` and `**pairs` must be, and returns whether the argument is one of them.
pub(super) fn spread(checker: &mut Checker<'_>, argument: &Argument, value: &Value<'_>) -> bool {
    let sort = match argument.kind {
        ArgumentKind::Items => Sort::List,
        ArgumentKind::Pairs => Sort::Mapping,
        ArgumentKind::Positional | ArgumentKind::Keyword(_) => return false,
    };
    checker.need(&value.operand, sort);
    true
}

/// The method of a dict, text or list that fits this call on a value of unknown type.
///
/// Gives `None` for a method of the user's program, whose result the data holds under its name.
pub(super) fn method(
    checker: &mut Checker<'_>,
    receiver: &Operand,
    name: &str,
    (at, arguments): (Span, &[Argument]),
) -> Option<&'static Builtin> {
    let takes_index = matches!(arguments, [only] if matches!(only.value.kind, ExprKind::Int(_)));
    let fitting: Vec<(Sort, &Builtin)> = builtins::methods_named(name)
        .filter(|(sort, _)| !(name == "pop" && takes_index && *sort == Sort::Mapping))
        .filter(|(_, it)| {
            arguments::check(checker, at, &it.function, it.takes_any_keyword, arguments).is_none()
        })
        .collect();
    let &(sort, builtin) = fitting.first()?;
    if fitting.len() == 1 {
        checker.need(receiver, sort)
    } else {
        checker.prefer(receiver, sort)
    }
    if sort != Sort::Mapping {
        checker.need(receiver, Demand::Method(name.into()));
    }
    Some(builtin)
}
