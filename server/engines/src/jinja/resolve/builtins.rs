//! Reads the tables of filters, tests, functions and methods.

use std::sync::{Arc, LazyLock};

use base::types::{Field, Function, Kind, Record, Type};
use indexmap::IndexMap;
use template::checker::Sort;
use template::symbol::{Meaning, Symbol};

use super::super::ast::Comparison;
use super::super::dialect::Dialect;
use super::other_tables::{self, Variant};
use super::tables::{self, Row};
use super::value::is_text;

static JINJA2: Library = Library {
    filters: LazyLock::new(|| read(tables::FILTERS)),
    tests: LazyLock::new(|| read(tables::TESTS)),
    globals: LazyLock::new(|| read(tables::GLOBALS)),
};
static TRANSFORMERS: Library = Library {
    filters: LazyLock::new(|| vary(tables::FILTERS, other_tables::TRANSFORMERS_FILTERS)),
    tests: LazyLock::new(|| read(tables::TESTS)),
    globals: LazyLock::new(|| vary(tables::GLOBALS, other_tables::TRANSFORMERS_GLOBALS)),
};
static MINIJINJA: Library = Library {
    filters: LazyLock::new(|| vary(tables::FILTERS, other_tables::MINIJINJA_FILTERS)),
    tests: LazyLock::new(|| vary(tables::TESTS, other_tables::MINIJINJA_TESTS)),
    globals: LazyLock::new(|| vary(tables::GLOBALS, other_tables::MINIJINJA_GLOBALS)),
};
static NUNJUCKS: Library = Library {
    filters: LazyLock::new(|| vary(tables::FILTERS, other_tables::NUNJUCKS_FILTERS)),
    tests: LazyLock::new(|| vary(tables::TESTS, other_tables::NUNJUCKS_TESTS)),
    globals: LazyLock::new(|| vary(tables::GLOBALS, other_tables::NUNJUCKS_GLOBALS)),
};
static STRING_METHODS: Table = LazyLock::new(|| read(tables::STRING_METHODS));
static LIST_METHODS: Table = LazyLock::new(|| read(tables::LIST_METHODS));
static SET_METHODS: Table = LazyLock::new(|| read(tables::SET_METHODS));
static DICT_METHODS: Table = LazyLock::new(|| read(tables::DICT_METHODS));

pub(super) type Table = LazyLock<IndexMap<&'static str, Builtin>>;

/// What one dialect has built in.
pub(super) struct Library {
    pub(super) filters: Table,
    pub(super) tests: Table,
    pub(super) globals: Table,
}

pub(super) struct Builtin {
    pub(super) function: Arc<Function>,
    pub(super) gives: Gives,
    pub(super) takes_any_keyword: bool,
}

/// How a result follows from the value before `|` or `.`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gives {
    Any,
    Boolean,
    Integer,
    Number,
    Text,
    Integers,
    Texts,
    Item,
    /// Some or all of its items.
    Items,
    /// A set of some or all of its items.
    Subset,
    /// A set that may have items from the arguments.
    Set,
    /// Its items, or a text if it is one.
    Reversed,
    /// Lists of its items.
    Batches,
    Groups,
    Mapped,
    Keys,
    Values,
    Pairs,
    /// The value under the first argument.
    Lookup,
    /// Itself, or the first argument.
    Fallback,
    Namespace,
}

impl Library {
    pub(super) fn of(dialect: Dialect) -> &'static Library {
        match dialect {
            Dialect::Jinja2 => &JINJA2,
            Dialect::Transformers => &TRANSFORMERS,
            Dialect::MiniJinja => &MINIJINJA,
            Dialect::Nunjucks => &NUNJUCKS,
        }
    }
}

impl Builtin {
    pub(super) fn is_filter(&self) -> bool {
        let mut filters = [&JINJA2, &TRANSFORMERS, &MINIJINJA, &NUNJUCKS]
            .into_iter()
            .filter_map(|it| it.filters.get(&*self.function.name));
        filters.any(|filter| std::ptr::eq(filter, self))
    }

    pub(super) fn symbol(&self) -> Symbol {
        let Function { name, doc, .. } = &*self.function;
        Symbol::new(name, Meaning::Function(Arc::clone(&self.function))).doc(doc.clone())
    }
}

impl Gives {
    /// What is known of the result, whatever the call.
    pub(super) fn ty(self) -> Type {
        match self {
            Gives::Boolean => Type::BOOLEAN,
            Gives::Integer => Type::INTEGER,
            Gives::Number => Type::NUMBER,
            Gives::Text => Type::STRING,
            Gives::Integers => Type::list(Type::INTEGER),
            Gives::Texts => Type::list(Type::STRING),
            Gives::Set => Type::set(Type::UNKNOWN),
            _ => Type::UNKNOWN,
        }
    }
}

/// The tables of the methods that a value can have.
pub(super) fn methods(ty: &Type) -> impl Iterator<Item = &'static Table> {
    ty.alternatives().iter().filter_map(|ty| match &ty.kind {
        Kind::List(_) if ty.is_set() => Some(&SET_METHODS),
        Kind::List(_) => Some(&LIST_METHODS),
        Kind::Record(record) if !record.is_struct => Some(&DICT_METHODS),
        _ => is_text(ty).then_some(&STRING_METHODS),
    })
}

/// The methods that a value of an unknown type may have under this name, the likeliest first.
pub(super) fn methods_named(name: &str) -> impl Iterator<Item = (Sort, &'static Builtin)> {
    let tables = [
        (Sort::Mapping, &DICT_METHODS),
        (Sort::Text, &STRING_METHODS),
        (Sort::List, &LIST_METHODS),
    ];
    tables.into_iter().filter_map(move |(sort, table)| Some((sort, table.get(name)?)))
}

/// The operator that a test spells as a word.
pub(super) fn comparison_for(test: &str) -> Option<Comparison> {
    Some(match test {
        "eq" | "equalto" | "==" | "sameas" => Comparison::Equal,
        "ne" | "!=" => Comparison::NotEqual,
        "lt" | "lessthan" | "<" => Comparison::Less,
        "le" | "<=" => Comparison::LessOrEqual,
        "gt" | "greaterthan" | ">" => Comparison::Greater,
        "ge" | ">=" => Comparison::GreaterOrEqual,
        "in" => Comparison::In,
        _ => return None,
    })
}

/// The type of `loop` in a loop over such items.
pub(super) fn loop_type(item: &Type) -> Type {
    static FIXED: LazyLock<Record> = LazyLock::new(|| {
        let count = |name, doc| Field::new(name, Type::INTEGER).doc(doc);
        let method =
            |name, doc| Field::method(Function::new(name, doc).rest("values", Type::UNKNOWN));
        let fields = [
            count("index", "The number of this run, from 1."),
            count("index0", "The number of this run, from 0."),
            Field::new("first", Type::BOOLEAN).doc("Whether this is the first run."),
            Field::new("last", Type::BOOLEAN).doc("Whether this is the last run."),
            count("length", "The number of runs."),
            count("revindex", "The number of runs that are left, with this one."),
            count("revindex0", "The number of runs after this one."),
            count("depth", "The level of a recursive loop, from 1."),
            count("depth0", "The level of a recursive loop, from 0."),
            method("cycle", "One of the values, the next in each run."),
            method("changed", "Whether the values differ from those of the last call."),
        ];
        Record { is_struct: true, ..Record::new(fields, None) }
    });
    let mut record = FIXED.clone();
    for (name, doc) in [
        ("previtem", "The item before this one. Undefined in the first run."),
        ("nextitem", "The item after this one. Undefined in the last run."),
    ] {
        record.fields.insert(name.into(), Arc::new(Field::new(name, item.clone()).doc(doc)));
    }
    Type::from(record).named("loop")
}

fn vary(of_jinja2: &[Row], (shared, own): Variant) -> IndexMap<&'static str, Builtin> {
    let mut table = read(of_jinja2);
    table.retain(|name, _| {
        shared == other_tables::ALL || shared.split_whitespace().any(|it| it == *name)
    });
    table.extend(read(own));
    table
}

fn read(rows: &[Row]) -> IndexMap<&'static str, Builtin> {
    let builtins = rows.iter().flat_map(|&(signature, gives, doc)| {
        let (names, parameters) = signature.split_once('(').unwrap_or((signature, ""));
        let parameters = parameters.split([',', ' ', ')']).filter(|it| !matches!(*it, "" | "**"));
        names.split('|').map(move |name| {
            let function = parameters.clone().fold(Function::new(name, doc), with_parameter);
            let function = Arc::new(function.returns(gives.ty()));
            (name, Builtin { function, gives, takes_any_keyword: signature.contains("**") })
        })
    });
    builtins.collect()
}

fn with_parameter(function: Function, parameter: &str) -> Function {
    match (parameter.strip_prefix('*'), parameter.strip_suffix('?')) {
        (Some(name), _) => function.rest(name, Type::UNKNOWN),
        (_, Some(name)) => function.may_take(name, Type::UNKNOWN),
        _ => function.takes(parameter, Type::UNKNOWN),
    }
}
